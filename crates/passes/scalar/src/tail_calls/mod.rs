//! `tailcallelim`: marks the calls that cannot see their caller's stack as `tail`, and turns
//! recursion in tail position into a loop.

mod marks;
mod recursion;

use wavepass_ir::{DomTree, Function, Inst, PostDomTree};
use wavepass_pipeline::{
    Context, PassEntry, PassResult, Preserved, Remark, RemarkKind, SourceLocation, Switch,
};

pub const PASS: PassEntry = PassEntry::function("tailcallelim", "TailCallElimPass", run)
    .describe("Marks tail calls, and turns tail recursion into a loop")
    .switches(&[&KEEP_COUNT]);

const KEEP_COUNT: Switch = Switch::flag(
    "tre-disable-entrycount-recompute",
    "Leaves the calls that became trips of a loop in the function's entry count",
);

fn run(cx: &mut Context, function: Function) -> PassResult {
    if cx.module.function_string_attr(function, "disable-tail-calls") == Some(b"true") {
        return Ok(Preserved::all());
    }
    let has_marked = marks::mark_tail_calls(cx, function);
    let has_rewired = recursion::eliminate(cx, function);
    if has_rewired && cx.analyses.cached::<DomTree>(function).is_some() {
        cx.analyses.put(function, DomTree::new(cx.module, function));
    }
    if has_rewired && cx.analyses.cached::<PostDomTree>(function).is_some() {
        cx.analyses.put(function, PostDomTree::new(cx.module, function));
    }
    let trees = Preserved::none().and::<DomTree>().and::<PostDomTree>();
    Ok(trees.if_changed(has_marked || has_rewired))
}

fn remark(cx: &mut Context, call: Inst, name: &str, text: &str) {
    let m = &*cx.module;
    let is_wanted = cx.host.wants_remarks(RemarkKind::Passed, PASS.name);
    if let Some(function) = m.function_of(call).filter(|_| is_wanted) {
        let location = m[call].loc.and_then(|loc| SourceLocation::of(m, loc));
        let remark = Remark::new(RemarkKind::Passed, PASS.name, name, function);
        cx.host.remark(remark.at(m[call].origin, location).text(text), m);
    }
}
