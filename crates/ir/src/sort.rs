//! Stable sorting through one shared copy of the standard algorithm.
//!
//! `slice::sort_by` is compiled anew for each closure, at about 1 kB of download a time. Call it
//! only where a profile asks for it.

use std::cmp::Ordering;

pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.arrange_by(|a, b| key(a).cmp(&key(b)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        sort(self.len(), &mut Slice { items: self, compare });
    }
}

trait Sortable {
    fn compare(&mut self, a: usize, b: usize) -> Ordering;
    fn swap(&mut self, a: usize, b: usize);
}

struct Slice<'a, T, F> {
    items: &'a mut [T],
    compare: F,
}

impl<T, F: FnMut(&T, &T) -> Ordering> Sortable for Slice<'_, T, F> {
    fn compare(&mut self, a: usize, b: usize) -> Ordering {
        (self.compare)(&self.items[a], &self.items[b])
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.items.swap(a, b);
    }
}

#[inline(never)]
fn sort(len: usize, items: &mut dyn Sortable) {
    if (1..len).all(|at| items.compare(at - 1, at).is_le()) {
        return;
    }
    let mut sources: smallvec::SmallVec<[usize; 16]> = (0..len).collect();
    sources.sort_by(|&a, &b| items.compare(a, b));
    // Follows each cycle of the permutation once, and marks a settled place as its own source.
    for first in 0..len {
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == first {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arrange;

    #[test]
    fn equals_the_standard_stable_sort() {
        for len in 0..60 {
            let mut ours: Vec<(u32, u32)> = (0..len).map(|at| (at * at * 7 % 11, at)).collect();
            let mut theirs = ours.clone();
            ours.arrange_by_key(|pair| pair.0);
            theirs.sort_by_key(|pair| pair.0);
            assert_eq!(ours, theirs);
        }
    }
}
