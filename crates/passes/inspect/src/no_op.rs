//! Passes that do nothing, for trying out pipelines. `no-op-loop` still puts loops into shape.

use wavepass_pipeline::{PassEntry, Preserved};

pub const MODULE: PassEntry =
    PassEntry::module("no-op-module", "NoOpModulePass", |_| Ok(Preserved::all()))
        .describe("Does nothing to the module");

pub const COMPONENT: PassEntry =
    PassEntry::on_components_with("no-op-cgscc", "NoOpCGSCCPass", &[], |_| {
        Ok(Box::new(|_, _| Ok(Preserved::all())))
    })
    .describe("Does nothing to each component of the call graph");

pub const FUNCTION: PassEntry =
    PassEntry::function("no-op-function", "NoOpFunctionPass", |_, _| Ok(Preserved::all()))
        .describe("Does nothing to each function");

pub const LOOP: PassEntry =
    PassEntry::on_loops("no-op-loop", "NoOpLoopPass", |_, _| Ok(Preserved::all()))
        .describe("Does nothing to each loop");
