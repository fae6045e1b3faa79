//! A map whose changes can be undone, for facts that hold only below a node of the dominator tree.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub struct ScopedMap<K, V> {
    current: FxHashMap<K, V>,
    /// The depth of each insertion, with what it hid.
    hidden: Vec<(usize, K, Option<V>)>,
}

impl<K, V> Default for ScopedMap<K, V> {
    fn default() -> Self {
        Self { current: FxHashMap::default(), hidden: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> ScopedMap<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        let current = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        Self { current, hidden: Vec::with_capacity(capacity) }
    }

    pub fn is_empty(&self) -> bool {
        self.current.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.current.get(key).copied()
    }

    pub fn insert(&mut self, depth: usize, key: K, value: V) {
        self.hidden.push((depth, key.clone(), self.current.insert(key, value)));
    }

    /// Undoes the insertions at `depth` and below.
    pub fn leave(&mut self, depth: usize) {
        while let Some((_, key, value)) = self.hidden.pop_if(|entry| entry.0 >= depth) {
            match value {
                Some(value) => self.current.insert(key, value),
                None => self.current.remove(&key),
            };
        }
    }
}
