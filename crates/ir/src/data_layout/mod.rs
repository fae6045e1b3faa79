//! The data layout: sizes and alignments as a target's layout string states them.

mod parse;
mod sizes;
#[cfg(test)]
mod tests;

use self::sizes::KnownSizes;
pub use self::sizes::StructLayout;
use crate::Align;

#[derive(Clone, Copy, Debug)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

impl Alignments {
    const fn both(align: Align) -> Self {
        Alignments { abi: align, preferred: align }
    }
}

#[derive(Clone, Debug)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    align: Alignments,
    /// The bits of such a pointer may change while it points to the same thing.
    unstable: bool,
    /// Such a pointer has state that is not in its bits.
    external_state: bool,
    name: Box<str>,
}

/// Entries sorted by their key, which is a width or an address space.
#[derive(Clone, Debug)]
struct Specs<T>(Vec<(u32, T)>);

impl<T> Specs<T> {
    fn position(&self, key: u32) -> Result<usize, usize> {
        // Address spaces are mostly numbered without gaps.
        match self.0.get(key as usize) {
            Some(&(listed, _)) if listed == key => Ok(key as usize),
            _ => self.0.binary_search_by_key(&key, |&(listed, _)| listed),
        }
    }

    fn get(&self, key: u32) -> Option<&T> {
        self.position(key).ok().map(|index| &self.0[index].1)
    }

    fn set(&mut self, key: u32, value: T) {
        match self.position(key) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (key, value)),
        }
    }
}

/// A parsed layout string. The sizes of types are methods of [`crate::Module`].
#[derive(Clone)]
pub struct DataLayout {
    text: Box<[u8]>,
    big_endian: bool,
    program_space: u32,
    alloca_space: u32,
    globals_space: u32,
    stack_align: Option<Align>,
    function_pointer_align: Option<Align>,
    function_pointers_follow_functions: bool,
    legal_ints: Vec<u32>,
    ints: Specs<Alignments>,
    floats: Specs<Alignments>,
    vectors: Specs<Alignments>,
    pointers: Specs<PointerSpec>,
    aggregates: Alignments,
    known: KnownSizes,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |widths: &[u32]| {
            let entry = |&bits: &u32| (bits, Alignments::both(Align::from_log2(bits.ilog2() - 3)));
            Specs(widths.iter().map(entry).collect())
        };
        let mut ints = natural(&[8, 16, 32]);
        ints.set(64, Alignments { abi: Align::from_log2(2), preferred: Align::from_log2(3) });
        let pointer = PointerSpec {
            bits: 64,
            index_bits: 64,
            align: Alignments::both(Align::from_log2(3)),
            unstable: false,
            external_state: false,
            name: Box::default(),
        };
        DataLayout {
            text: Box::default(),
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            globals_space: 0,
            stack_align: None,
            function_pointer_align: None,
            function_pointers_follow_functions: false,
            legal_ints: Vec::new(),
            ints,
            floats: natural(&[16, 32, 64, 128]),
            vectors: natural(&[64, 128]),
            pointers: Specs(vec![(0, pointer)]),
            aggregates: Alignments { abi: Align::ONE, preferred: Align::from_log2(3) },
            known: KnownSizes::default(),
        }
    }
}

impl DataLayout {
    /// The string as it was written; empty for the default layout.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    pub fn program_address_space(&self) -> u32 {
        self.program_space
    }

    pub fn alloca_address_space(&self) -> u32 {
        self.alloca_space
    }

    pub fn globals_address_space(&self) -> u32 {
        self.globals_space
    }

    /// The space that `addrspace("name")` means: `A`, `G`, `P` or a name that the layout gives.
    pub fn named_address_space(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"" => None,
            b"A" => Some(self.alloca_space),
            b"G" => Some(self.globals_space),
            b"P" => Some(self.program_space),
            _ => self.pointers.0.iter().find(|(_, p)| p.name.as_bytes() == name).map(|p| p.0),
        }
    }

    pub fn stack_align(&self) -> Option<Align> {
        self.stack_align
    }

    /// The alignment of a pointer to a function that states `function_align`.
    pub fn function_pointer_align(&self, function_align: Option<Align>) -> Align {
        let own = function_align.filter(|_| self.function_pointers_follow_functions);
        self.function_pointer_align.max(own).unwrap_or_default()
    }

    /// A space that the layout does not mention is like space 0.
    fn pointer(&self, space: u32) -> &PointerSpec {
        self.pointers.get(space).unwrap_or(&self.pointers.0[0].1)
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// Whether a pointer is more than an address that always stays the same.
    pub fn is_non_integral(&self, space: u32) -> bool {
        let pointer = self.pointer(space);
        pointer.bits != pointer.index_bits || pointer.unstable || pointer.external_state
    }

    /// Whether the bits of a pointer may change while it points to the same thing.
    pub fn is_unstable(&self, space: u32) -> bool {
        self.pointer(space).unstable
    }

    /// The widths of the target's integer registers, as listed.
    pub fn legal_ints(&self) -> &[u32] {
        &self.legal_ints
    }

    pub fn is_legal_int(&self, bits: u32) -> bool {
        self.legal_ints.contains(&bits)
    }

    /// The widest legal integer, or 0 if there is none.
    pub fn largest_legal_int(&self) -> u32 {
        self.legal_ints.iter().copied().max().unwrap_or(0)
    }

    /// A width with no entry takes the next larger one's, or else the largest's.
    fn int_alignments(&self, bits: u32) -> Alignments {
        let (Ok(index) | Err(index)) = self.ints.position(bits);
        self.ints.0[index.min(self.ints.0.len() - 1)].1
    }
}
