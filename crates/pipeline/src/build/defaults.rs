//! Spells out `default<O3>` and its like for a target, from the outline in `default-pipelines.txt`.

use wavepass_ir::Triple;

use super::syntax::parameters_of;
use crate::{Options, PROCESSOR, Switch};

const OUTLINE: &str = include_str!("default-pipelines.txt");

const KINDS: [&str; 5] = ["default", "lto-pre-link", "lto", "thinlto-pre-link", "thinlto"];
const LEVELS: [&str; 6] = ["O0", "O1", "O2", "O3", "Os", "Oz"];

/// The flags that only the outline reads.
pub(crate) const SWITCHES: &[&Switch] = &[
    &Switch::flag("disable-loop-unrolling", "Makes -O1 and above unroll only for a pragma"),
    &Switch::flag("vectorize-loops", "Whether LLVM vectorises loops without a pragma (true)"),
    &Switch::flag("interleave-loops", "Whether LLVM interleaves loops without a pragma (true)"),
    &Switch::flag("enable-constraint-elimination", "Whether -O2 runs that pass (true)"),
    &Switch::flag("no-kernel-info-end-lto", "Makes lto<On> end without kernel-info"),
    &Switch::flag("amdgpu-attributor-enable", "Whether -O1 runs amdgpu-attributor (true)"),
    &Switch::flag("amdgpu-early-inline-all", "Runs amdgpu-always-inline early, if calls are off"),
    &Switch::flag("amdgpu-enable-lower-exec-sync", "Whether lto<On> runs that pass (true)"),
    &Switch::flag("amdgpu-enable-promote-kernel-arguments", "Whether -O2 runs that pass (true)"),
    &Switch::flag("amdgpu-enable-sw-lower-lds", "Whether lto<On> holds that pass (true)"),
    &Switch::flag("amdgpu-enable-uniform-intrinsic-combine", "Whether -O1 runs that pass (true)"),
    &Switch::flag("amdgpu-link-time-closed-world", "Tells lto<On> that it sees every function"),
    &Switch::flag("amdgpu-simplify-libcall", "Whether -O1 runs amdgpu-simplifylib (true)"),
];

/// The passes that `text` stands for, if it names a part of the outline that a user may name.
pub(super) fn spell_out(text: &str, triple: &Triple, options: &Options) -> Option<String> {
    let (kind, level) = match text {
        "inliner-wrapper" | "inliner-wrapper-no-mandatory-first" => (text, ""),
        _ => KINDS.into_iter().find_map(|kind| {
            Some((kind, parameters_of(text, kind).filter(|it| LEVELS.contains(it))?))
        })?,
    };
    let mut speller = Speller { kind, level, triple, options, text: String::new() };
    speller.add_part(kind);
    Some(speller.text.replace("$level", level))
}

struct Speller<'a> {
    kind: &'a str,
    level: &'a str,
    triple: &'a Triple,
    options: &'a Options,
    text: String,
}

impl Speller<'_> {
    fn add_part(&mut self, name: &str) {
        let (_, part) = OUTLINE.split_once(&format!("\n[{name}]\n")).expect("the outline has it");
        let mut has_pass = false;
        for line in part.lines().take_while(|line| !line.is_empty()) {
            let mut words = line.split_ascii_whitespace();
            let passes = words.next().unwrap_or_default();
            let counts = words.all(|either| either.split('|').any(|it| self.holds(it)));
            if !passes.starts_with([';', '+']) {
                has_pass = counts;
            }
            if counts && has_pass {
                passes.split_inclusive([',', '(', ')']).for_each(|piece| self.add(piece));
            }
        }
    }

    /// `piece` is a name, with the comma or the parenthesis that follows it.
    fn add(&mut self, piece: &str) {
        let piece = piece.trim_end_matches(',');
        if let Some(part) = piece.strip_prefix('@') {
            self.add_part(part.trim_end_matches(')'));
            self.text.extend(part.ends_with(')').then_some(')'));
        } else if !piece.is_empty() {
            let is_first = self.text.is_empty() || self.text.ends_with('(');
            self.text.extend((!is_first && !piece.starts_with([';', '+', ')'])).then_some(','));
            self.text += piece;
        }
    }

    fn holds(&self, condition: &str) -> bool {
        if let Some(opposite) = condition.strip_prefix('!') {
            return !self.holds(opposite);
        } else if let Some(flag) = condition.strip_prefix('-') {
            let name = flag.trim_end_matches("=false");
            return self.options.given_flag(name) == Some(name == flag);
        }
        match condition {
            "amdgpu" => self.triple.is_amdgpu(),
            "amdgcn" => self.triple.is_amdgcn(),
            "nvptx" => self.triple.is_nvptx(),
            "mcpu" => self.options.text(&PROCESSOR).is_some_and(|it| !it.is_empty()),
            "pre-link" => self.kind.ends_with(condition),
            _ => condition == self.kind || condition == self.level,
        }
    }
}
