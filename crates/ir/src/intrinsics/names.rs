//! Finding intrinsics by name.
//!
//! `names.txt` has the sorted names without `llvm.`. A line starts with the number of bytes that it
//! shares with the one above, as a character counted from `0`. Each block starts afresh.

use std::sync::OnceLock;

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

/// Every name from the start of `block` on.
fn names_from(block: usize) -> impl Iterator<Item = Name> {
    lines_from(NAME_BLOCKS[block]).scan(Name::new(), |name, (shared, rest)| {
        name.truncate(shared);
        name.extend_from_slice(rest);
        Some(Name::from_slice(name))
    })
}

fn first_starting_with(prefix: &[u8]) -> Option<(Intrinsic, Name)> {
    let before = |&offset: &u32| lines_from(offset).next().is_some_and(|(_, name)| name < prefix);
    let block = NAME_BLOCKS.partition_point(before).saturating_sub(1);
    let mut numbered = (block * NAMES_PER_BLOCK..).zip(names_from(block));
    let (index, name) = numbered.find(|(_, name)| &name[..] >= prefix)?;
    name.starts_with(prefix).then_some((Intrinsic(index as u16), name))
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
    pub fn name(self) -> &'static str {
        // Passes ask for the same few again and again, so a block is spelt out once.
        static SPELT: [OnceLock<Vec<String>>; NAME_BLOCKS.len()] = [const { OnceLock::new() }; _];
        let block = self.index() / NAMES_PER_BLOCK;
        let spell = |stem: Name| ["llvm.", &String::from_utf8_lossy(&stem)].concat();
        let names = SPELT[block]
            .get_or_init(|| names_from(block).take(NAMES_PER_BLOCK).map(spell).collect());
        &names[self.index() % NAMES_PER_BLOCK]
    }
}
