//! Finding intrinsics by name.
//!
//! `names.txt` has the sorted names without `llvm.`. A line starts with the number of bytes that it
//! shares with the one above, as a character counted from `0`. Each block starts afresh.

use smallvec::SmallVec;

use super::Intrinsic;
use super::tables::NAME_BLOCKS;

static NAMES: &[u8] = include_bytes!("generated/names.txt");
const NAMES_PER_BLOCK: usize = 32;

type Name = SmallVec<[u8; 128]>;

fn lines_from(offset: u32) -> impl Iterator<Item = (usize, &'static [u8])> {
    let lines = NAMES[offset as usize..].split(|&byte| byte == b'\n');
    lines.filter_map(<[u8]>::split_first).map(|(shared, rest)| (usize::from(shared - b'0'), rest))
}

/// The first name from the start of `block` on that `wanted` accepts.
fn scan(block: usize, wanted: impl Fn(usize, &[u8]) -> bool) -> Option<(Intrinsic, Name)> {
    let mut name = Name::new();
    for (index, (shared, rest)) in (block * NAMES_PER_BLOCK..).zip(lines_from(NAME_BLOCKS[block])) {
        name.truncate(shared);
        name.extend_from_slice(rest);
        if wanted(index, &name) {
            return Some((Intrinsic(index as u16), name));
        }
    }
    None
}

fn first_starting_with(prefix: &[u8]) -> Option<(Intrinsic, Name)> {
    let before = |&offset: &u32| lines_from(offset).next().is_some_and(|(_, name)| name < prefix);
    let block = NAME_BLOCKS.partition_point(before).saturating_sub(1);
    scan(block, |_, name| name >= prefix).filter(|(_, name)| name.starts_with(prefix))
}

impl Intrinsic {
    /// The intrinsic that a function of this name is. An overloaded one may have any suffix.
    pub fn lookup(name: &[u8]) -> Option<Intrinsic> {
        let name = name.strip_prefix(b"llvm.")?;
        // LLVM follows the dotted parts for as long as any name does, and never backs up.
        let ends = (1..=name.len()).filter(|&end| name.get(end).is_none_or(|&byte| byte == b'.'));
        let (found, stem) = ends.map_while(|end| first_starting_with(&name[..end])).last()?;
        let suffix = name.strip_prefix(&*stem)?;
        (suffix.is_empty() || suffix[0] == b'.' && found.is_overloaded()).then_some(found)
    }

    /// The name with no type suffixes, such as `llvm.memcpy`.
    pub fn name(self) -> String {
        let found = scan(self.index() / NAMES_PER_BLOCK, |index, _| index == self.index());
        let stem = found.map(|(_, name)| name).unwrap_or_default();
        ["llvm.", &String::from_utf8_lossy(&stem)].concat()
    }
}
