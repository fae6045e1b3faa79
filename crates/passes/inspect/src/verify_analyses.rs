//! `verify<...>`: stops the run if a cached analysis is no longer true.

use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Analysis, Cycles, Loops};
use wavepass_ir::{DomTree, Function};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};

pub const DOMINATORS: PassEntry =
    PassEntry::function("verify<domtree>", "DominatorTreeVerifierPass", check::<DomTree>)
        .describe("Checks the cached dominator tree")
        .required();

pub const LOOPS: PassEntry =
    PassEntry::function("verify<loops>", "LoopVerifierPass", check::<Loops>)
        .describe("Checks the cached loops")
        .required();

pub const CYCLES: PassEntry =
    PassEntry::function("verify<cycles>", "CycleInfoVerifierPass", check::<Cycles>)
        .describe("Checks the cached cycles")
        .required();

pub const MEMORY_SSA: PassEntry =
    PassEntry::function("verify<memoryssa>", "MemorySSAVerifierPass", check::<MemorySsa>)
        .describe("Checks the cached MemorySSA")
        .required();

pub const REGIONS: PassEntry =
    PassEntry::function("verify<regions>", "RegionInfoVerifierPass", check::<DomTree>)
        .describe("Checks the dominator tree, since no regions are cached")
        .required();

pub const EVOLUTIONS: PassEntry =
    PassEntry::function("verify<scalar-evolution>", "ScalarEvolutionVerifierPass", check::<Loops>)
        .describe("Checks the loops that evolutions rest on")
        .required();

fn check<A: Analysis<Of = Function>>(cx: &mut Context, function: Function) -> PassResult {
    drop(cx.analysis::<A>(function));
    match cx.analyses.find_stale(cx.module, Some(function), &|name| name == A::NAME) {
        None => Ok(Preserved::all()),
        Some(name) => Err(Message::new(format!("the cached '{name}' is no longer true"))
            .at(cx.module.origin(function))
            .with_hint("this is a bug in wavepass; -verify-analysis-invalidation names the pass")),
    }
}
