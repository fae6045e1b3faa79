//! The old way to name passes, as flags such as `-instcombine`, which bug reports are full of.

use wavepass_passes::{Level, REGISTRY};

/// Flags whose pass has another name in a pipeline.
const RENAMED: &[(&str, &str)] = &[
    ("O0", "default<O0>"),
    ("O1", "default<O1>"),
    ("O2", "default<O2>"),
    ("O3", "default<O3>"),
    ("Os", "default<Os>"),
    ("Oz", "default<Oz>"),
    ("divergence", "print<uniformity>"),
    ("early-cse-memssa", "early-cse<memssa>"),
    ("flattencfg", "flatten-cfg"),
    ("functionattrs", "function-attrs"),
    ("loweratomic", "lower-atomic"),
    ("lowerinvoke", "lower-invoke"),
    ("lowerswitch", "lower-switch"),
    ("uniformity", "print<uniformity>"),
];

/// Passes of a back end whose flags LLVM 22 refuses.
const ONLY_IN_PIPELINES: &[&str] = &[
    "amdgpu-always-inline",
    "amdgpu-atomic-optimizer",
    "amdgpu-attributor",
    "amdgpu-image-intrinsic-opt",
    "amdgpu-lower-kernel-attributes",
    "amdgpu-printf-runtime-binding",
    "amdgpu-promote-alloca",
    "amdgpu-promote-alloca-to-vector",
    "amdgpu-simplifylib",
    "amdgpu-usenative",
];

/// Passes whose flags LLVM 22 takes once another flag has started its old pass manager.
const JOIN_OLD_MANAGER: &[&str] = &[
    "check-debugify",
    "infer-address-spaces",
    "load-store-vectorizer",
    "lower-switch",
    "nary-reassociate",
    "separate-const-offset-from-gep",
    "slsr",
    "verify",
];

/// The flags that give the old manager more than `basic-aa`. AMDGPU's takes both of its two.
pub(super) const ALIAS_FLAGS: [&str; 5] =
    ["basic-aa", "scoped-noalias-aa", "tbaa", "amdgpu-aa", "amdgpu-aa-wrapper"];

/// A pass that was named by a flag.
#[derive(Clone, Copy)]
pub(super) struct PassFlag<'a> {
    pass: &'a str,
    level: Level,
}

impl<'a> PassFlag<'a> {
    /// `name` is the flag without its dash.
    pub fn parse(name: &'a str) -> Option<Self> {
        let pass = RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new);
        Some(Self { pass, level: REGISTRY.level_of(pass)? })
    }

    /// Whether the flag makes LLVM 22 run its old pass manager, as the back ends do.
    fn starts_old_manager(&self) -> bool {
        let is_of_back_end =
            ["amdgpu-", "nvptx-", "si-"].iter().any(|it| self.pass.starts_with(it));
        is_of_back_end && !ONLY_IN_PIPELINES.contains(&self.pass)
            || [
                "atomic-expand",
                "fix-irreducible",
                "generic-to-nvvm",
                "scalarize-masked-mem-intrin",
                "structurizecfg",
            ]
            .contains(&self.pass)
    }

    /// The old manager verifies each function as it goes.
    fn runs_per_function(&self, in_old_manager: bool) -> bool {
        self.level >= Level::Function || in_old_manager && self.pass == "verify"
    }

    fn spell(&self) -> String {
        match (self.level, self.pass) {
            (Level::Loop, "licm" | "lnicm") => format!("loop-mssa({})", self.pass),
            (Level::Loop | Level::Cgscc, _) => format!("{}({})", self.level.name(), self.pass),
            _ => self.pass.to_owned(),
        }
    }
}

/// The same passes in the syntax of `-passes=`. Neighbouring function passes run together, as they
/// did under the old pass manager.
pub(super) fn pipeline(flags: &[PassFlag]) -> String {
    let in_old_manager = flags.iter().any(PassFlag::starts_old_manager);
    let per_function = |flag: &PassFlag| flag.runs_per_function(in_old_manager);
    let mixed = !flags.iter().all(|flag| flag.level >= Level::Function);
    let runs = flags.chunk_by(|a, b| per_function(a) == per_function(b));
    let spelt = runs.map(|run| {
        let list = run.iter().map(PassFlag::spell).collect::<Vec<_>>().join(",");
        if mixed && per_function(&run[0]) { format!("function({list})") } else { list }
    });
    spelt.collect::<Vec<_>>().join(",")
}

/// Whether LLVM 22 still takes all the flags.
pub(super) fn are_current(flags: &[PassFlag]) -> bool {
    let in_old_manager = flags.iter().any(PassFlag::starts_old_manager);
    flags.iter().all(|flag| {
        flag.pass.starts_with("default<")
            || flag.starts_old_manager()
            || in_old_manager && JOIN_OLD_MANAGER.contains(&flag.pass)
    })
}

/// The `-aa-pipeline` that the old manager runs `flags` with, if any of them asks about aliasing.
pub(super) fn alias_pipeline(flags: &[PassFlag], alias_flags: &[&str]) -> Option<String> {
    let asks = |flag: &PassFlag| {
        matches!(flag.pass, "amdgpu-annotate-uniform" | "amdgpu-promote-kernel-arguments")
            || flag.pass == "load-store-vectorizer"
                && flags.iter().any(PassFlag::starts_old_manager)
    };
    let is_on = |name: &&str| match *name {
        "basic-aa" => true,
        "amdgpu-aa" => alias_flags.contains(name) && alias_flags.contains(&"amdgpu-aa-wrapper"),
        "amdgpu-aa-wrapper" => false,
        _ => alias_flags.contains(name),
    };
    let layers: Vec<&str> = ALIAS_FLAGS.into_iter().filter(is_on).collect();
    flags.iter().any(asks).then(|| layers.join(","))
}

/// What to do about a flag of older releases that LLVM 22 no longer has.
pub(super) fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "enable-new-pm" | "bugpoint-enable-legacy-pm" => "leave it out: there is one pass manager",
        "opaque-pointers" => "leave it out: pointers are always opaque",
        "analyze" => "name the printing pass instead, as in -passes='print<uniformity>'",
        _ => return None,
    })
}
