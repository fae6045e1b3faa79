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

    /// Whether LLVM 22 still takes the flag.
    pub fn is_current(&self) -> bool {
        self.pass.starts_with("default<")
            || matches!(self.pass, "structurizecfg" | "fix-irreducible")
    }

    fn runs_per_function(&self) -> bool {
        self.level >= Level::Function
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
    let mixed = !flags.iter().all(PassFlag::runs_per_function);
    let runs = flags.chunk_by(|a, b| a.runs_per_function() == b.runs_per_function());
    let spelt = runs.map(|run| {
        let list = run.iter().map(PassFlag::spell).collect::<Vec<_>>().join(",");
        if mixed && run[0].runs_per_function() { format!("function({list})") } else { list }
    });
    spelt.collect::<Vec<_>>().join(",")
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
