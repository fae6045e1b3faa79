//! An NVPTX processor, and the version of PTX that is written for it.

use wavepass_ir::{Module, Os, Triple};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ptx {
    /// 90 for `sm_90` and `sm_90a`.
    pub model: u32,
    /// 78 for PTX 7.8.
    pub(crate) version: u32,
}

/// The first version of PTX that knows each processor, from the first that needs 6.0.
#[rustfmt::skip]
const FIRST_VERSIONS: [(u8, u8); 15] = [
    (70, 60), (72, 61), (75, 63), (80, 70), (86, 71), (87, 74), (88, 90), (89, 78), (90, 78),
    (100, 86), (101, 86), (103, 88), (110, 90), (120, 87), (121, 88),
];

impl Ptx {
    /// Takes the values of `-mcpu` and `-mattr`.
    pub fn new(processor: &str, features: &mut dyn Iterator<Item = &str>) -> Ptx {
        let number = |text: &str, prefix| {
            text.strip_prefix(prefix)?.trim_end_matches(['a', 'f']).parse::<u32>().ok()
        };
        let model = number(processor, "sm_").unwrap_or(30);
        let row = FIRST_VERSIONS.iter().find(|&&(known, _)| u32::from(known) == model);
        let of_family = if processor.ends_with('f') { 88 } else { 0 };
        let first = row.map_or(32, |&(_, version)| version.max(of_family).into());
        let asked = features.filter_map(|it| number(it.trim_start_matches('+'), "ptx")).max();
        Ptx { model, version: asked.unwrap_or(first) }
    }

    /// Whether a switch can jump through a table.
    pub fn has_indexed_branch(self) -> bool {
        self.model >= 70 || self.model >= 30 && self.version >= 60
    }

    /// Whether a generic pointer can point at a kernel's parameter.
    pub fn addresses_parameters(self) -> bool {
        self.model >= 70 && self.version >= 77
    }

    /// Whether one instruction can move 256 bits of global memory.
    pub(crate) fn has_wide_accesses(self) -> bool {
        self.model >= 100 && self.version >= 88
    }

    /// Whether kernels are started by CUDA, which gives them pointers to global memory only.
    pub fn is_for_cuda(m: &Module) -> bool {
        Triple::parse(&m.triple).os != Os::Nvcl
    }
}
