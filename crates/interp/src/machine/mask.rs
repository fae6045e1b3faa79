//! A set of the lanes of one wave.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(pub u64);

impl Mask {
    /// The lowest `count` lanes.
    pub fn below(count: u32) -> Self {
        Self(u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0))
    }

    pub fn has(self, lane: u32) -> bool {
        self.0.checked_shr(lane).is_some_and(|rest| rest & 1 == 1)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn first(self) -> u32 {
        self.0.trailing_zeros()
    }

    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = u32> + Clone {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros)
    }

    /// Those of its lanes for which `holds`.
    pub fn such_that(self, mut holds: impl FnMut(u32) -> bool) -> Self {
        Self(self.lanes().filter(|&lane| holds(lane)).fold(0, |bits, lane| bits | 1 << lane))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Mask {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
