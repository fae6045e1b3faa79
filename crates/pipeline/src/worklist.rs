//! A stack on which each item stands once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Pushing an item that is waiting already moves it to the top.
pub(crate) struct Worklist<T> {
    stack: Vec<T>,
    /// Where each waiting item stands. Its other places on the stack are stale.
    places: FxHashMap<T, usize>,
}

impl<T> Default for Worklist<T> {
    fn default() -> Self {
        Self { stack: Vec::new(), places: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Worklist<T> {
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        for item in items {
            self.places.insert(item, self.stack.len());
            self.stack.push(item);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        loop {
            let item = self.stack.pop()?;
            if self.places.get(&item) == Some(&self.stack.len()) {
                self.places.remove(&item);
                return Some(item);
            }
        }
    }

    pub fn contains(&self, item: T) -> bool {
        self.places.contains_key(&item)
    }

    pub fn remove(&mut self, item: T) {
        self.places.remove(&item);
    }
}
