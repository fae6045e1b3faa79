//! The families of GPU, and the processors and features that each has.

use wavepass_ir::{Arch, Arrange, Os, Triple};

use crate::features::name_in;
use crate::{Amdgcn, Feature, Generation, WaveSizeSource, tables};

/// The usual GPU triples, each with who uses it.
pub const COMMON_TRIPLES: &[(&str, &str)] = &[
    ("amdgcn-amd-amdhsa", "AMD compute: HIP, OpenCL and OpenMP on ROCm"),
    ("amdgcn-amd-amdpal", "AMD graphics: Vulkan and Direct3D drivers"),
    ("amdgcn-mesa-mesa3d", "AMD graphics: Mesa"),
    ("nvptx64-nvidia-cuda", "NVIDIA: CUDA"),
    ("nvptx64-nvidia-nvcl", "NVIDIA: OpenCL"),
    ("spirv64-unknown-unknown", "SPIR-V for OpenCL"),
    ("spirv-unknown-vulkan", "SPIR-V for Vulkan"),
    ("r600-unknown-unknown", "AMD before GCN"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amdgcn,
    R600,
    Nvptx,
    Spirv,
}

/// A value for `-mcpu`, as a menu shows it.
#[derive(Clone, Debug)]
pub struct Processor {
    pub name: &'static str,
    pub generation: &'static str,
    /// The default first. Empty where LLVM does not model one.
    pub wave_sizes: &'static [u32],
}

impl Family {
    pub const ALL: [Family; 4] = [Family::Amdgcn, Family::R600, Family::Nvptx, Family::Spirv];

    pub fn of(triple: &Triple) -> Option<Family> {
        match triple.arch {
            Arch::Amdgcn => Some(Family::Amdgcn),
            Arch::R600 => Some(Family::R600),
            _ if triple.is_nvptx() => Some(Family::Nvptx),
            _ => triple.is_spirv().then_some(Family::Spirv),
        }
    }

    pub fn name(self) -> &'static str {
        ["amdgcn", "r600", "nvptx", "spirv"][self as usize]
    }

    /// Sorted as strings.
    pub fn processor_names(self) -> &'static [&'static str] {
        match self {
            Family::Amdgcn => tables::AMDGCN_PROCESSORS,
            Family::R600 => tables::R600_PROCESSORS,
            Family::Nvptx => tables::NVPTX_PROCESSORS,
            Family::Spirv => &["generic"],
        }
    }

    /// Sorted as strings.
    pub fn feature_names(self) -> &'static [&'static str] {
        match self {
            Family::Amdgcn => tables::AMDGCN_FEATURES,
            Family::R600 => tables::R600_FEATURES,
            Family::Nvptx => tables::NVPTX_FEATURES,
            Family::Spirv => &[],
        }
    }

    /// The names in a feature string that the family does not have.
    pub fn unknown_features(self, string: &str) -> impl Iterator<Item = &str> {
        let names = string.split(',').filter(|entry| !entry.is_empty()).map(name_in);
        names.filter(move |name| self.feature_names().binary_search(name).is_err())
    }

    /// Every processor, oldest generation first.
    pub fn processors(self) -> Vec<Processor> {
        let describe = |&name: &&'static str| {
            let (rank, generation, wave_sizes) = match self {
                Family::Amdgcn => describe_amdgcn(name),
                Family::R600 => (0, "TeraScale", &[][..]),
                Family::Nvptx => describe_nvptx(name),
                Family::Spirv => (0, "SPIR-V", &[][..]),
            };
            (rank, Processor { name, generation, wave_sizes })
        };
        let mut ranked: Vec<_> = self.processor_names().iter().map(describe).collect();
        ranked.arrange_by_key(|(rank, processor)| (*rank, !processor.name.starts_with("gfx")));
        ranked.into_iter().map(|(_, processor)| processor).collect()
    }
}

/// A rank to sort by, the name of the generation, and the wave sizes.
type Description = (u32, &'static str, &'static [u32]);

fn describe_amdgcn(name: &str) -> Description {
    let gpu = Amdgcn::new(Os::AmdHsa, name, "");
    match gpu.generation {
        _ if gpu.wave_size_source == WaveSizeSource::Assumed => (0, "Generic", &[64, 32]),
        Generation::Gfx6 => (1, "GFX6 (Southern Islands)", &[64]),
        Generation::Gfx7 => (2, "GFX7 (Sea Islands)", &[64]),
        Generation::Gfx8 => (3, "GFX8 (Volcanic Islands)", &[64]),
        Generation::Gfx9 if !gpu.has(Feature::MAI_INSTS) => (4, "GFX9 (Vega)", &[64]),
        Generation::Gfx9 => (5, "GFX9 (CDNA)", &[64]),
        Generation::Gfx10 if !gpu.has(Feature::GFX10_3_INSTS) => (6, "GFX10.1 (RDNA 1)", &[32, 64]),
        Generation::Gfx10 => (7, "GFX10.3 (RDNA 2)", &[32, 64]),
        Generation::Gfx11 => (8, "GFX11 (RDNA 3)", &[32, 64]),
        Generation::Gfx12 if !gpu.has(Feature::GFX1250_INSTS) => (9, "GFX12 (RDNA 4)", &[32, 64]),
        Generation::Gfx12 => (10, "GFX12.5", &[32]),
    }
}

fn describe_nvptx(name: &str) -> Description {
    let version = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0);
    let generation = match version {
        ..30 => "Fermi",
        30..50 => "Kepler",
        50..60 => "Maxwell",
        60..70 => "Pascal",
        70..75 => "Volta",
        75..80 => "Turing",
        80..89 => "Ampere",
        89 => "Ada",
        90..100 => "Hopper",
        100.. => "Blackwell",
    };
    (version, generation, &[32])
}
