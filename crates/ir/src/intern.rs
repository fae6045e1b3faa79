//! An interner that can grow behind a shared reference, so that read-only code can name types.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use elsa::FrozenVec;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub(crate) struct Interner<T: ?Sized> {
    items: FrozenVec<Box<T>>,
    by_hash: RefCell<HashTable<u32>>,
}

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self { items: FrozenVec::new(), by_hash: RefCell::default() }
    }
}

impl<T: ?Sized> Clone for Interner<T>
where
    Box<T>: Clone,
{
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), by_hash: self.by_hash.clone() }
    }
}

impl<T: ?Sized + Hash + Eq> Interner<T> {
    pub fn find(&self, item: &T) -> Option<usize> {
        let table = self.by_hash.borrow();
        let found = table.find(hash(item), |&index| self.get(index as usize) == item);
        found.map(|&index| index as usize)
    }

    pub fn intern<K: Borrow<T> + Into<Box<T>>>(&self, item: K) -> usize {
        self.find(item.borrow()).unwrap_or_else(|| {
            let index = self.push_unique(item.into());
            let rehash = |&index: &u32| hash(self.get(index as usize));
            self.by_hash.borrow_mut().insert_unique(rehash(&(index as u32)), index as u32, rehash);
            index
        })
    }

    /// Adds an item that equals no other, whatever it holds.
    pub fn push_unique(&self, item: Box<T>) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        match self.items.get(index) {
            Some(item) => item,
            None => foreign_id(),
        }
    }

    /// Only for items added by [`Self::push_unique`].
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut self.items.as_mut()[index]
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }
}

#[cold]
fn foreign_id() -> ! {
    panic!("an id was used with another module than its own")
}

#[inline]
pub(crate) fn hash(item: &(impl Hash + ?Sized)) -> u64 {
    FxBuildHasher.hash_one(item)
}
