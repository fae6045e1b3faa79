//! Doubly linked lists of ids, kept apart from what the ids stand for.

use cranelift_entity::EntityRef;

/// The ends of one list.
#[derive(Clone, Copy)]
pub(crate) struct Ends<T> {
    pub first: Option<T>,
    pub last: Option<T>,
}

impl<T> Default for Ends<T> {
    fn default() -> Self {
        Ends { first: None, last: None }
    }
}

#[derive(Clone, Copy)]
struct Links<T> {
    prev: Option<T>,
    next: Option<T>,
}

/// The neighbours of every id of one kind, whichever list it is in.
#[derive(Clone)]
pub(crate) struct Chain<T>(Vec<Links<T>>);

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Chain(Vec::new())
    }
}

impl<T: EntityRef> Chain<T> {
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve(count);
    }

    /// Makes room for the next id, in no list.
    #[inline(always)]
    pub fn grow(&mut self) {
        self.0.push(Links { prev: None, next: None });
    }

    #[inline(always)]
    pub fn next(&self, id: T) -> Option<T> {
        self.0[id.index()].next
    }

    #[inline(always)]
    pub fn prev(&self, id: T) -> Option<T> {
        self.0[id.index()].prev
    }

    /// Links `id` before `next`, or at the end.
    #[inline]
    pub fn insert(&mut self, ends: &mut Ends<T>, id: T, next: Option<T>) {
        let prev = self.link_back_from(ends, next).replace(id);
        *self.link_on_from(ends, prev) = Some(id);
        self.0[id.index()] = Links { prev, next };
    }

    pub fn remove(&mut self, ends: &mut Ends<T>, id: T) {
        let unlinked = Links { prev: None, next: None };
        let Links { prev, next } = std::mem::replace(&mut self.0[id.index()], unlinked);
        *self.link_on_from(ends, prev) = next;
        *self.link_back_from(ends, next) = prev;
    }

    #[inline(always)]
    fn link_on_from<'a>(&'a mut self, ends: &'a mut Ends<T>, id: Option<T>) -> &'a mut Option<T> {
        id.map_or(&mut ends.first, |id| &mut self.0[id.index()].next)
    }

    #[inline(always)]
    fn link_back_from<'a>(&'a mut self, ends: &'a mut Ends<T>, id: Option<T>) -> &'a mut Option<T> {
        id.map_or(&mut ends.last, |id| &mut self.0[id.index()].prev)
    }

    #[inline]
    pub fn iter(&self, ends: Ends<T>) -> ListIter<'_, T> {
        ListIter { chain: self, left: ends }
    }
}

/// Walks instructions, blocks or globals in order.
#[derive(Clone)]
pub struct ListIter<'a, T> {
    chain: &'a Chain<T>,
    left: Ends<T>,
}

impl<T: EntityRef> Iterator for ListIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let id = self.left.first?;
        if self.left.last == Some(id) {
            self.left = Ends::default();
        } else {
            self.left.first = self.chain.next(id);
        }
        Some(id)
    }
}

impl<T: EntityRef> DoubleEndedIterator for ListIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let id = self.left.last?;
        if self.left.first == Some(id) {
            self.left = Ends::default();
        } else {
            self.left.last = self.chain.prev(id);
        }
        Some(id)
    }
}
