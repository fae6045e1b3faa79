//! A set of instructions that needs no hashing.

use crate::Inst;

const WORD: usize = u64::BITS as usize;
const WORDS_PER_PAGE: usize = 64;

/// Ids are module-wide, but those of one function come in runs. So the bits lie in pages, and a
/// page is made when it is first needed.
#[derive(Default)]
pub struct InstSet {
    pages: Vec<Option<Box<[u64; WORDS_PER_PAGE]>>>,
}

/// The page, the word in that, and the bit in that.
fn place(inst: Inst) -> (usize, usize, u64) {
    let word = inst.index() / WORD;
    (word / WORDS_PER_PAGE, word % WORDS_PER_PAGE, 1 << (inst.index() % WORD))
}

impl InstSet {
    pub fn contains(&self, inst: Inst) -> bool {
        let (page, word, bit) = place(inst);
        matches!(self.pages.get(page), Some(Some(words)) if words[word] & bit != 0)
    }

    /// Returns whether `inst` is new to the set.
    pub fn insert(&mut self, inst: Inst) -> bool {
        let (page, word, bit) = place(inst);
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let words = self.pages[page].get_or_insert_with(|| Box::new([0; WORDS_PER_PAGE]));
        let is_new = words[word] & bit == 0;
        words[word] |= bit;
        is_new
    }

    pub fn remove(&mut self, inst: Inst) {
        let (page, word, bit) = place(inst);
        if let Some(Some(words)) = self.pages.get_mut(page) {
            words[word] &= !bit;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_on_different_pages_stay_apart() {
        let page = WORD * WORDS_PER_PAGE;
        let [near, beside, far] = [5, 6, 5 + 3 * page].map(Inst::at);
        let mut set = InstSet::default();
        assert!(set.insert(far) && set.insert(near) && !set.insert(far));
        assert!(!set.contains(beside) && !set.contains(Inst::at(5 + page)));
        set.remove(far);
        set.remove(Inst::at(9 * page));
        assert!(set.contains(near) && !set.contains(far));
    }
}
