//! The ranges of an alloca that can live apart.

use smallvec::SmallVec;

use super::slices::Slice;

/// A range of bytes that no access crosses, unless it can be split.
pub(super) struct Partition<'a> {
    pub start: u64,
    pub end: u64,
    /// The slices that start in it.
    pub slices: &'a [Slice],
    /// The position of the first of them among all slices, which names the new alloca.
    pub index: usize,
    /// The slices that started earlier, and reach into it.
    pub tails: SmallVec<[Slice; 4]>,
}

impl Partition<'_> {
    pub fn size(&self) -> u64 {
        self.end - self.start
    }

    pub fn all_slices(&self) -> impl Iterator<Item = &Slice> {
        self.tails.iter().chain(self.slices)
    }

    pub fn is_exactly(&self, slice: &Slice) -> bool {
        (slice.start, slice.end) == (self.start, self.end)
    }
}

/// `slices` must be sorted.
pub(super) fn partitions(slices: &[Slice]) -> impl Iterator<Item = Partition<'_>> {
    let (mut index, mut reached) = (0, 0);
    let mut tails: SmallVec<[Slice; 4]> = SmallVec::new();
    std::iter::from_fn(move || {
        tails.retain(|tail| tail.end > reached);
        let rest = &slices[index..];
        let (start, end, count) = match rest.first() {
            None => (reached, tails.iter().map(|tail| tail.end).max()?, 0),
            Some(next) if tails.is_empty() => extent(next.start, rest),
            // Only tails cover the gap before a slice that must start a partition.
            Some(next) if !next.splittable && next.start > reached => (reached, next.start, 0),
            Some(_) => extent(reached, rest),
        };
        let partition =
            Partition { start, end, slices: &rest[..count], index, tails: tails.clone() };
        tails.extend(partition.slices.iter().copied().filter(|slice| slice.splittable));
        (index, reached) = (index + count, end);
        Some(partition)
    })
}

/// The bounds of the partition that the first of `slices` opens, and how many start in it.
fn extent(start: u64, slices: &[Slice]) -> (u64, u64, usize) {
    let first = slices[0];
    let (mut end, mut count) = (first.end, 1);
    while let Some(next) = slices.get(count).filter(|next| next.start < end) {
        if first.splittable && !next.splittable {
            return (start, next.start, count);
        } else if first.splittable || !next.splittable {
            end = end.max(next.end);
        }
        count += 1;
    }
    (start, end, count)
}
