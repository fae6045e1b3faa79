//! Gives objects addresses so far apart that a stray pointer still shows which one it came from.

use std::collections::VecDeque;

use super::ObjectId;

/// With 64-bit pointers, each object lies in the middle of a window of this many bits.
const WINDOW_BITS: u32 = 40;
const MAX_OBJECTS: usize = 1 << 22;
/// With 32-bit pointers, each has pages of this many bits, and an empty one on either side.
const PAGE_BITS: u32 = 16;
const PAGES: usize = 1 << (32 - PAGE_BITS);
/// Where the 32-bit addresses lie among the 64-bit ones.
const APERTURE: u64 = 1 << 32;
/// A freed address rests for this many others, so that a use after its end is seen.
const RESTING: usize = 64;

#[derive(Default)]
pub(super) struct Addresses {
    count: usize,
    free_ids: VecDeque<ObjectId>,
    pages: Vec<Option<ObjectId>>,
    /// The first page of each freed range that had one page of its own.
    free_pages: VecDeque<usize>,
}

pub fn widened(address: u64) -> u64 {
    APERTURE | address
}

/// `None` unless it is the 64-bit form of a 32-bit address.
pub fn narrowed(address: u64) -> Option<u64> {
    address.checked_sub(APERTURE).filter(|&short| short < APERTURE)
}

fn page_count(size: u64) -> usize {
    2 + (size >> PAGE_BITS) as usize + 1
}

impl Addresses {
    pub fn reserve(&mut self, size: u64, align: u64, pointer_bits: u32) -> Option<(ObjectId, u64)> {
        let reused = (self.free_ids.len() > RESTING).then(|| self.free_ids.pop_front()).flatten();
        let id = reused.unwrap_or(ObjectId(self.count));
        self.count = Some(self.count.max(id.0 + 1)).filter(|&it| it <= MAX_OBJECTS)?;
        // Without this, a stride that is a power of two could lead from one start to another.
        let skew = ((id.0 as u64 * 37 % 127) << 8) & !(align - 1);
        if pointer_bits > 32 {
            return Some((id, ((2 * id.0 as u64 + 3) << (WINDOW_BITS - 1)) + skew));
        }
        let count = page_count(size);
        let is_small = count == page_count(0) && self.free_pages.len() > RESTING;
        let first = is_small
            .then(|| self.free_pages.pop_front())
            .flatten()
            .unwrap_or(self.pages.len().max(1));
        self.pages
            .resize(self.pages.len().max(Some(first + count).filter(|&end| end < PAGES)?), None);
        self.pages[first..first + count].fill(Some(id));
        Some((id, ((first as u64 + 1) << PAGE_BITS) + skew))
    }

    /// Gives the first object the page that null is in.
    pub fn extend_to_zero(&mut self, id: ObjectId) {
        self.pages[0] = Some(id);
    }

    pub fn release(&mut self, id: ObjectId, address: u64, size: u64) {
        self.free_ids.push_back(id);
        if address < APERTURE {
            let (first, count) = ((address >> PAGE_BITS) as usize - 1, page_count(size));
            self.pages[first..first + count].fill(None);
            self.free_pages.extend((count == page_count(0)).then_some(first));
        }
    }

    /// Whose surroundings `address` lies in, and the address as that object has it.
    #[inline]
    pub fn owner(&self, address: u64) -> Option<(ObjectId, u64)> {
        match narrowed(address).unwrap_or(address) {
            short if short < APERTURE => {
                Some(((*self.pages.get((short >> PAGE_BITS) as usize)?)?, short))
            }
            long => {
                Some((ObjectId(usize::try_from(long >> WINDOW_BITS).ok()?.checked_sub(1)?), long))
            }
        }
    }
}
