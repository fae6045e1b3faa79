//! Alignments.

/// A power-of-two alignment in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    /// The largest alignment that the IR can state.
    pub const MAX: Align = Align(32);

    /// `None` unless `bytes` is a power of two.
    pub const fn new(bytes: u64) -> Option<Align> {
        if bytes.is_power_of_two() { Some(Align(bytes.trailing_zeros() as u8)) } else { None }
    }

    pub const fn from_log2(log2: u32) -> Align {
        Align(if log2 < 63 { log2 as u8 } else { 63 })
    }

    pub const fn log2(self) -> u32 {
        self.0 as u32
    }

    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment of an address `offset` bytes past one with this alignment.
    pub fn at_offset(self, offset: u64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }

    /// `size`, rounded up to a multiple of this alignment.
    pub const fn round_up(self, size: u64) -> u64 {
        size.wrapping_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}
