//! Doubly linked lists of small numbers, whose links lie in one table.

#[derive(Clone, Copy, Default)]
pub(super) struct Ends {
    pub first: Option<u32>,
    pub last: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    prev: Option<u32>,
    next: Option<u32>,
}

#[derive(Clone, Default)]
pub(super) struct Chains(Vec<Link>);

impl Chains {
    pub fn next(&self, item: u32) -> Option<u32> {
        self.0[item as usize].next
    }

    pub fn prev(&self, item: u32) -> Option<u32> {
        self.0[item as usize].prev
    }

    pub fn from(&self, first: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(first, |&item| self.next(item))
    }

    /// Puts `item` before `next`, or else at the end.
    pub fn insert(&mut self, ends: &mut Ends, item: u32, next: Option<u32>) {
        if self.0.len() <= item as usize {
            self.0.resize(item as usize + 1, Link::default());
        }
        let prev = next.map_or(ends.last, |it| self.prev(it));
        self.join(ends, prev, Some(item));
        self.join(ends, Some(item), next);
    }

    pub fn remove(&mut self, ends: &mut Ends, item: u32) {
        let Link { prev, next } = self.0[item as usize];
        self.join(ends, prev, next);
    }

    fn join(&mut self, ends: &mut Ends, prev: Option<u32>, next: Option<u32>) {
        *prev.map_or(&mut ends.first, |it| &mut self.0[it as usize].next) = next;
        *next.map_or(&mut ends.last, |it| &mut self.0[it as usize].prev) = prev;
    }
}
