//! The parts of a condition that a loop does not change, and the test of them before the loop.

use rustc_hash::FxHashSet;
use wavepass_analysis::Query;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, Block, Inst, MdKind, Module, Op, Value};
use wavepass_transform::branch_weights;

use super::{ESTIMATE_WEIGHTS, FREEZE, Unswitcher};

/// Looks through `select %condition, true, false`.
pub(super) fn bare(m: &Module, mut value: Value) -> Value {
    while let Some((condition, yes, no)) = m.as_select(value)
        && m.is_one(yes)
        && m.is_zero(no)
    {
        value = condition;
    }
    value
}

/// What a branch, a switch or a select decides on.
pub(super) fn condition_of(m: &Module, inst: Inst) -> Value {
    let value = m.operand(inst, 0);
    if m[inst].op == Op::Switch { value } else { bare(m, value) }
}

/// The value of a term that decides an `or` or an `and` alone.
pub(super) fn deciding_value(m: &Module, condition: Value) -> Option<bool> {
    m.as_logical(condition).map(|(op, ..)| op == BinOp::Or)
}

/// Makes `branch` go to `target` if its condition is `outcome`, and else to `other`.
pub(super) fn sides(outcome: bool, target: Block, other: Block) -> (Block, Block) {
    if outcome { (target, other) } else { (other, target) }
}

/// In a function with a profile, says that the weights of a new branch are not known.
pub(super) fn mark_unweighted(m: &mut Module, branch: Inst) {
    let profile = m.function_of(branch).and_then(|it| m.attachment(it, MdKind::PROF));
    let entries = profile.and_then(|it| m.md_as_int(m.md_operand(it, 1)?));
    if entries.is_some_and(|it| !it.is_zero()) {
        let words = ["unknown", super::PASS.name].map(|it| Some(m.md_string(it)));
        let unknown = m.md_tuple(&words);
        m.set_attachment(branch, MdKind::PROF, Some(unknown));
    }
}

impl Unswitcher<'_> {
    /// The condition itself if it is invariant, or else the invariant terms of its tree of `and`s
    /// or of `or`s. Constants do not count.
    pub(super) fn invariant_terms(&self, condition: Value) -> Vec<Value> {
        let m = &*self.m;
        if self.is_invariant(condition) {
            return Vec::from_iter((!condition.is_constant()).then_some(condition));
        }
        let Some(kind) = deciding_value(m, condition) else { return Vec::new() };
        let (mut terms, mut pending, mut seen) =
            (Vec::new(), vec![condition], FxHashSet::default());
        while let Some(node) = pending.pop() {
            for &operand in m.operands(node).iter().filter(|it| !it.is_constant()) {
                let inner = bare(m, operand);
                if self.is_invariant(operand) {
                    terms.push(operand);
                } else if deciding_value(m, inner) == Some(kind) && seen.insert(inner) {
                    pending.push(inner);
                }
            }
        }
        terms
    }

    pub(super) fn may_freeze(&self) -> bool {
        self.options.flag_or(&FREEZE, true)
    }
}

/// A test of whether some of the terms of a branch's condition decide it.
pub(super) struct EarlyTest {
    /// Each with whether it must be frozen.
    terms: Vec<(Value, bool)>,
    outcome: bool,
    weighted_like: Option<Inst>,
}

impl EarlyTest {
    pub fn new(
        this: &Unswitcher,
        branch: Inst,
        terms: &[Value],
        outcome: bool,
        query: Query,
    ) -> Self {
        let needs_freeze = |term| this.may_freeze() && !query.facts(this.m).is_well_defined(term);
        // Some terms decide at most as often as all, which says something only if that is seldom.
        let is_seldom = |it: Vec<u64>| it[usize::from(!outcome)] <= it[usize::from(outcome)];
        let has_weights = this.options.flag_or(&ESTIMATE_WEIGHTS, true)
            && branch_weights(this.m, branch).is_some_and(is_seldom);
        let terms = terms.iter().map(|&term| (term, needs_freeze(term))).collect();
        Self { terms, outcome, weighted_like: has_weights.then_some(branch) }
    }

    /// Replaces `jump` by a branch that goes to `decided` if the terms decide, and else to `open`.
    pub fn replace(self, m: &mut Module, jump: Inst, decided: Block, open: Block) {
        let mut b = m.build_raw(jump);
        let mut terms = Vec::new();
        for (term, needs_freeze) in self.terms {
            let name = b.suffixed(term, ".fr");
            terms.push(if needs_freeze { b.freeze(term, name).into() } else { term });
        }
        let op = if self.outcome { BinOp::Or } else { BinOp::And };
        let all = terms.into_iter().reduce(|all, term| b.binary(op, all, term, ""));
        let (yes, no) = sides(self.outcome, decided, open);
        let branch = b.branch(all.expect("there is a term"), yes, no);
        m.erase_inst(jump);
        match self.weighted_like {
            Some(original) => m.copy_attachments(branch, original, &[MdKind::PROF]),
            None => mark_unweighted(m, branch),
        }
    }
}
