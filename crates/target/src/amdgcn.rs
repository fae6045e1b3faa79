//! An `amdgcn` processor with a function's features applied.

use wavepass_ir::{Function, Module, Os};

use crate::tables::AMDGCN_PROCESSORS;
use crate::{Feature, FeatureSet, is_amdgpu_shader};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    /// Southern Islands.
    Gfx6,
    /// Sea Islands.
    Gfx7,
    /// Volcanic Islands.
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

const GENERATIONS: [(Feature, Generation); 7] = [
    (Feature::GFX12, Generation::Gfx12),
    (Feature::GFX11, Generation::Gfx11),
    (Feature::GFX10, Generation::Gfx10),
    (Feature::GFX9, Generation::Gfx9),
    (Feature::VOLCANIC_ISLANDS, Generation::Gfx8),
    (Feature::SEA_ISLANDS, Generation::Gfx7),
    (Feature::SOUTHERN_ISLANDS, Generation::Gfx6),
];

const WAVE_SIZES: [(Feature, u32); 3] = [
    (Feature::WAVEFRONTSIZE64, 64),
    (Feature::WAVEFRONTSIZE32, 32),
    (Feature::WAVEFRONTSIZE16, 16),
];

/// What settled the wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveSizeSource {
    /// `+wavefrontsize32` or `+wavefrontsize64`.
    Features,
    Processor,
    /// Nothing did. LLVM plans for 64 lanes, but folds nothing on that.
    Assumed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amdgcn {
    pub features: FeatureSet,
    pub generation: Generation,
    /// See [`Amdgcn::known_wave_size`] before folding on this.
    pub wave_size: u32,
    pub wave_size_source: WaveSizeSource,
    /// The processor's place in the tables; that of `generic` if LLVM does not know it.
    pub(crate) processor: usize,
}

impl Amdgcn {
    pub fn new(os: Os, processor: &str, feature_string: &str) -> Amdgcn {
        let lower_case = feature_string.to_ascii_lowercase();
        let mut features = FeatureSet::of_processor(processor);
        features.apply("+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null");
        if os == Os::AmdHsa {
            features.apply("+flat-for-global,+unaligned-access-mode,+trap-handler");
        }
        // Asking for one wave size turns off those that the string does not mention.
        let asks_for_size = lower_case.contains("+wavefrontsize");
        for (feature, _) in WAVE_SIZES {
            if asks_for_size && !lower_case.contains(feature.name()) {
                features.disable(feature);
            }
        }
        features.apply(feature_string);

        let generation = GENERATIONS.iter().find(|row| features.has(row.0)).map(|row| row.1);
        let stated =
            features.has(Feature::WAVEFRONTSIZE32) || features.has(Feature::WAVEFRONTSIZE64);
        let wave_size_source = match generation {
            _ if stated && asks_for_size => WaveSizeSource::Features,
            None if !stated => WaveSizeSource::Assumed,
            _ => WaveSizeSource::Processor,
        };
        if generation.is_some() && !stated {
            features.enable(Feature::WAVEFRONTSIZE32);
        }
        let oldest = if os == Os::AmdHsa { Generation::Gfx7 } else { Generation::Gfx6 };
        let place = |name: &str| AMDGCN_PROCESSORS.binary_search(&name).ok();
        Amdgcn {
            features,
            generation: generation.unwrap_or(oldest),
            wave_size: WAVE_SIZES.iter().find(|row| features.has(row.0)).map_or(64, |row| row.1),
            wave_size_source,
            processor: place(processor).or(place("generic")).unwrap_or_default(),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Whether `function` runs in the mode that tells signalling NaNs from quiet ones.
    pub fn is_in_ieee_mode(&self, m: &Module, function: Function) -> bool {
        let asked = m.function_string_attr(function, "amdgpu-ieee").map(|value| value == b"true");
        self.generation >= Generation::Gfx12 || asked.unwrap_or(!is_amdgpu_shader(m[function].conv))
    }

    /// What `llvm.amdgcn.wavefrontsize` folds to.
    pub fn known_wave_size(&self) -> Option<u32> {
        (self.wave_size_source != WaveSizeSource::Assumed).then_some(self.wave_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each size is what `opt` 22 folds `llvm.amdgcn.wavefrontsize` to.
    #[test]
    fn wave_sizes() {
        for (processor, features, size) in [
            ("", "", None),
            ("generic", "+wavefrontsize32", Some(32)),
            ("gfx900", "", Some(64)),
            ("gfx900", "+wavefrontsize32", Some(32)),
            ("gfx900", "-wavefrontsize64", None),
            ("gfx1010", "-wavefrontsize32", Some(32)),
            ("gfx1100", "", Some(32)),
            ("gfx1100", "+wavefrontsize64,+wavefrontsize32", Some(64)),
            ("gfx1100", "+wavefrontsize64,+wavefrontsize32,-wavefrontsize64", Some(32)),
        ] {
            let gpu = Amdgcn::new(Os::AmdHsa, processor, features);
            assert_eq!(gpu.known_wave_size(), size, "{processor} {features}");
        }
    }
}
