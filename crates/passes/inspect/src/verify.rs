//! `verify`: stops the run if the IR is invalid.

use wavepass_ir::Function;
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_verify::{Fault, verify_function, verify_module};

const DESCRIPTION: &str = "Checks that the IR is valid";

pub const PASS: PassEntry =
    PassEntry::module("verify", "VerifierPass", on_module).describe(DESCRIPTION).required();

pub const FUNCTION_PASS: PassEntry =
    PassEntry::function("verify", "VerifierPass", on_function).describe(DESCRIPTION).required();

fn on_module(cx: &mut Context) -> PassResult {
    outcome(verify_module(cx.module).into_first())
}

fn on_function(cx: &mut Context, function: Function) -> PassResult {
    outcome(verify_function(cx.module, function).into_first())
}

fn outcome(fault: Option<Fault>) -> PassResult {
    fault.map_or(Ok(Preserved::all()), |fault| Err(Message::new(fault.message).at(fault.origin)))
}
