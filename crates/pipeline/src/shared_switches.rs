//! The options that more than one pass reads.

use crate::Switch;

pub const KEEP_AMDGPU_LOAD_METADATA: Switch = Switch::flag(
    "wavepass-keep-amdgpu-load-metadata",
    "A rewritten load keeps !amdgpu.last.use, !amdgpu.no.remote.memory and !amdgpu.no.fine.grained.memory",
).departing();

pub const FP_CONTRACT: Switch = Switch::choice(
    "fp-contract",
    "fast|on|off",
    "With fast, costs count on fusing every product into its sum",
);
