//! `recompute-globalsaa`: looks anew at who touches the module's own variables.

use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::module("recompute-globalsaa", "RecomputeGlobalsAAPass", run)
    .describe("Refreshes what aliasing knows of globals, after `require<globals-aa>`");

fn run(cx: &mut Context) -> PassResult {
    if cx.aliases.knows_globals() {
        cx.aliases.survey_globals(cx.module);
    }
    Ok(Preserved::all())
}
