//! The options that more than one pass reads.

use wavepass_target::Ptx;

use crate::{Options, Switch};

pub const KEEP_AMDGPU_LOAD_METADATA: Switch = Switch::flag(
    "wavepass-keep-amdgpu-load-metadata",
    "A rewritten load keeps !amdgpu.last.use, !amdgpu.no.remote.memory and !amdgpu.no.fine.grained.memory",
).departing();

pub const FP_CONTRACT: Switch = Switch::choice(
    "fp-contract",
    "fast|on|off",
    "With fast, costs count on fusing every product into its sum",
);

pub(crate) const SIMULATED_TRIPS: Switch = Switch::count(
    "scalar-evolution-max-iterations",
    "How many trips of a loop are tried one by one to find its count",
);

pub(crate) const FLATTENED_TERMS: Switch = Switch::count(
    "scev-addops-inline-threshold",
    "The most terms that a sum of evolutions takes over from sums in it",
);

pub(crate) const HUGE_EXPRESSION: Switch = Switch::count(
    "scalar-evolution-huge-expr-threshold",
    "The size from which an evolution is no longer simplified",
);

pub const PROCESSOR: Switch =
    Switch::text("mcpu", "processor", "The processor of functions that name none");

pub const FEATURES: Switch =
    Switch::text("mattr", "+a,-b", "Features to append to those of every function");

pub const INTERNALIZE_SYMBOLS: Switch = Switch::flag(
    "amdgpu-internalize-symbols",
    "Makes -O1 and above drop the functions that no kernel needs, and unused variables",
);

pub const COPY_ARGUMENTS_EARLY: Switch = Switch::flag(
    "nvptx-early-byval-copy",
    "Makes the default pipelines start with nvptx-copy-byval-args",
);

impl Options {
    /// LLVM's NVPTX passes take the processor from the options alone, and not from a function.
    pub fn ptx(&self) -> Ptx {
        Ptx::new(self.text(&PROCESSOR).unwrap_or_default(), &mut self.list(&FEATURES))
    }
}
