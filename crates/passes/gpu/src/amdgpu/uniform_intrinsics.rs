//! `amdgpu-uniform-intrinsic-combine`: lanes need not ask each other for what they all have.

use rustc_hash::FxHashSet;
use wavepass_analysis::Uniformity;
use wavepass_ir::{DomTree, Function, Inst, IntPredicate, Intrinsic, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

use super::abi::require_amdgcn;

pub const PASS: PassEntry = PassEntry::function(
    "amdgpu-uniform-intrinsic-combine",
    "AMDGPUUniformIntrinsicCombinePass",
    run,
)
.describe("Removes ballots and reads of other lanes where all lanes have the same value");

const ACROSS_LANES: [Intrinsic; 3] =
    [Intrinsic::AMDGCN_BALLOT, Intrinsic::AMDGCN_READLANE, Intrinsic::AMDGCN_PERMLANE64];

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    // Later passes go by whether the dominators are cached.
    cx.analysis::<DomTree>(function);
    let m = &*cx.module;
    let is_candidate =
        |&it: &Inst| m.called_intrinsic(it).is_some_and(|it| ACROSS_LANES.contains(&it));
    let calls: Vec<Inst> = m.function_insts(function).filter(is_candidate).collect();
    if calls.is_empty() {
        return Ok(Preserved::all());
    }
    let (uniformity, m) = (cx.analysis::<Uniformity>(function), &mut *cx.module);
    let (mut negations, mut replaced, mut erased) = (FxHashSet::default(), false, false);
    for call in calls {
        let source = m.operand(call, 0);
        if !negations.contains(&source) && uniformity.is_divergent_at(m, source, call) {
            continue;
        }
        if m.called_intrinsic(call) == Some(Intrinsic::AMDGCN_BALLOT) {
            replaced |= answer_tests(m, call, &mut negations);
        } else {
            m.replace_all_uses(call, source);
            replaced = true;
        }
        if m.is_unused(call) {
            m.erase_inst(call);
            erased = true;
        }
    }
    Ok(if replaced { Preserved::none() } else { Preserved::cfg().if_changed(erased) })
}

/// Some lane votes yes exactly if this one does. The tests are left behind, unused.
fn answer_tests(m: &mut Module, ballot: Inst, negations: &mut FxHashSet<Value>) -> bool {
    let (vote, mut changed) = (m.operand(ballot, 0), false);
    for test in m.inst_users(ballot).collect::<Vec<_>>() {
        let is_against_zero = m.operands(test).iter().any(|&it| m.is_null(it));
        let answer = match m[test].op {
            Op::ICmp(IntPredicate::Ne) if is_against_zero => vote,
            Op::ICmp(IntPredicate::Eq) if is_against_zero => {
                let negation = m.build_raw(test).not(vote, "");
                negations.insert(negation);
                negation
            }
            _ => continue,
        };
        m.replace_all_uses(test, answer);
        changed = true;
    }
    changed
}
