//! The assumptions and branches that say something about each value.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_ir::{
    ApInt, BinOp, Block, CastOp, Edge, Flags, Function, Inst, Intrinsic, Module, Op, Value,
};

use super::{Facts, always_continues, sign_test};
use crate::pattern::{Inspect, find, is};

/// How far past the context an assumption may stand.
const MAX_LOOKAHEAD: usize = 15;
/// With this many assumptions in the module, searching the function is cheaper than their list.
const MAX_LISTED: usize = 128;

/// For each value, the calls of `llvm.assume` and the conditional branches that test it.
#[derive(Clone, Default)]
pub struct Conditions {
    tests: FxHashMap<Value, SmallVec<[Inst; 2]>>,
    has_assumptions: bool,
}

impl Conditions {
    /// The assumptions of `function`. Branches count only once they are [added](Self::add).
    pub fn assumed_in(m: &Module, function: Function) -> Conditions {
        let mut conditions = Conditions::default();
        let Some(assume) = m.find_function("llvm.assume") else { return conditions };
        // A loop pass asks once for each loop, so blocks without a call are not searched.
        let calls: Vec<Inst> = m.inst_users(assume).take(MAX_LISTED).collect();
        let own = calls.iter().filter(|&&it| m.function_of(it) == Some(function));
        let homes: FxHashSet<Block> = own.map(|&it| m.block_of(it)).collect();
        let is_listed = calls.len() < MAX_LISTED;
        if !is_listed || !homes.is_empty() {
            let blocks = m.blocks(function).filter(|it| !is_listed || homes.contains(it));
            let is_assume = |&inst: &Inst| m.called_intrinsic(inst) == Some(Intrinsic::ASSUME);
            blocks
                .flat_map(|it| m.insts(it))
                .filter(is_assume)
                .for_each(|it| conditions.add(m, it));
        }
        conditions
    }

    /// Takes note of an assumption or a conditional branch, and of its current condition.
    pub fn add(&mut self, m: &Module, test: Inst) {
        self.has_assumptions |= m[test].op != Op::Br;
        for value in Self::affected_by(m, test) {
            let tests = self.tests.entry(value).or_default();
            if !tests.iter().rev().take(8).any(|&known| known == test) {
                tests.push(test);
            }
        }
    }

    /// The assumptions about `old` are from now on about `new`, which is to take its place.
    pub fn note_replacement(&mut self, m: &Module, old: Value, new: Value) {
        let Some(tests) = self.tests.get(&old).filter(|_| self.has_assumptions && new.is_local())
        else {
            return;
        };
        let moved: SmallVec<[Inst; 2]> =
            tests.iter().copied().filter(|&it| m[it].op != Op::Br).collect();
        let tests = self.tests.entry(new).or_default();
        for assume in moved {
            if !tests.contains(&assume) {
                tests.push(assume);
            }
        }
    }

    /// The values about which `test` may tell something.
    pub fn affected_by(m: &Module, test: Inst) -> SmallVec<[Value; 8]> {
        let is_assume = m[test].op != Op::Br;
        let mut affected = Self::tested_in(m, m.operand(test, 0), is_assume);
        if is_assume {
            let subjects = m.bundles(test).filter_map(|(_, inputs)| inputs.first().copied());
            affected.extend(subjects.filter(|subject| subject.as_const().is_none()));
            let separated = m.bundles(test).filter(|&(tag, _)| &m[tag] == b"separate_storage");
            let pointers = separated.flat_map(|(_, inputs)| inputs);
            affected.extend(pointers.map(|&it| super::underlying_object(m, it)));
        }
        affected
    }

    /// The values about which `condition` may tell something, if it is assumed or branched on.
    pub fn tested_in(m: &Module, condition: Value, is_assume: bool) -> SmallVec<[Value; 8]> {
        let mut affected: SmallVec<[Value; 8]> = SmallVec::new();
        let mut parts: SmallVec<[Value; 8]> = SmallVec::from_slice(&[condition]);
        let mut next = 0;
        // Deeper parts than these are out of the reach of any question.
        while let Some(&part) = parts.get(next).filter(|_| next < 1 << super::MAX_DEPTH) {
            next += 1;
            affected.extend(is_assume.then_some(part));
            if let Some((_, a, b)) = m.as_logical(part) {
                parts.extend([a, b].into_iter().filter(|_| !is_assume));
            } else if let Some(inner) = find!(m, part, not(inner) => inner) {
                if is_assume { affected.push(inner) } else { parts.push(inner) }
            } else {
                tested_values(m, part, is_assume, &mut affected);
            }
        }

        let narrowed = |&value: &Value| match m.as_cast(value)? {
            (CastOp::Trunc | CastOp::PtrToInt, source) => Some(source),
            _ => None,
        };
        let sources: SmallVec<[Value; 4]> = affected.iter().filter_map(narrowed).collect();
        affected.extend(sources);
        affected.retain(|value| value.as_const().is_none());
        affected
    }
}

fn tested_values(m: &Module, test: Value, is_assume: bool, affected: &mut SmallVec<[Value; 8]>) {
    use BinOp::*;
    if !m.is_compare(test) {
        affected.extend(find!(m, test, trunc(x) | call(IS_FPCLASS, x) => x));
        return;
    }
    let (left, right) = m.pair(test);
    let is_equality = is!(m, test, icmp(Eq | Ne, _, _));
    affected.extend((is_assume || is_equality || right.is_constant()).then_some(left));
    affected.extend(is_assume.then_some(right));
    affected.extend(find!(m, left, fneg(fabs(x)) | fneg(x) | fabs(x) | call(CTPOP, x) => x));
    let Some((predicate, bound)) = m.as_icmp_with_int(test).map(|(it, _, bound)| (it, bound))
    else {
        return;
    };
    affected.extend(find!(m, left, bitcast(x) if sign_test(predicate, &bound).is_some() => x));
    let Some((op, x, y)) = m.as_binary(left).filter(|_| m.as_int(right).is_some()) else { return };
    let is_ordered = predicate.is_unsigned() && (op.is_bitwise() || m.has_flags(left, Flags::NUW));
    match op {
        Shl | LShr | AShr if is_equality && y.is_constant() => affected.push(x),
        And | Or | Sub if is_equality => affected.extend([x, y]),
        And | Or | Add if is_ordered => affected.extend([x, y]),
        // The difference with a constant is soon a sum.
        Sub if is_ordered || y.is_constant() => affected.push(x),
        _ if is_equality => {}
        _ => affected.extend(find!(m, left, sum(x, int(_)) => x)),
    }
}

impl<'a> Facts<'a> {
    pub(crate) fn tests_of(self, value: Value) -> impl Iterator<Item = Inst> + use<'a> {
        let conditions = self.query.conditions.filter(|all| !all.tests.is_empty());
        let tests = conditions
            .filter(|_| self.query.context.is_some())
            .and_then(|all| all.tests.get(&value));
        tests.into_iter().flatten().copied().filter(move |&test| self.is_placed(test))
    }

    /// Whether any condition may be about `value`.
    pub(super) fn may_be_tested(&self, value: Value) -> bool {
        self.query.conditions.is_some_and(|all| {
            self.premise.is_some() || (!all.tests.is_empty() && all.tests.contains_key(&value))
        })
    }

    /// The calls of `llvm.assume` about `value` that hold at the context.
    pub fn assumptions(self, value: Value) -> impl Iterator<Item = Inst> + use<'a> {
        self.tests_of(value).filter(move |&test| self[test].op != Op::Br && self.holds_here(test))
    }

    /// Each condition about `value` whose outcome is known at the context, with that outcome.
    pub fn known_conditions(self, value: Value) -> impl Iterator<Item = (Value, bool)> + use<'a> {
        let tested =
            self.tests_of(value).filter_map(move |test| match self.as_conditional_branch(test) {
                Some(_) if !self.uses_branches => None,
                Some((condition, ..)) => Some((condition, self.taken_edge(test)?)),
                None => (self[test].op != Op::Br && self.holds_here(test))
                    .then(|| (self.operand(test, 0), true)),
            });
        self.premise.into_iter().chain(tested)
    }

    /// The same, from branches alone.
    pub fn branch_conditions(self, value: Value) -> impl Iterator<Item = (Value, bool)> + use<'a> {
        self.tests_of(value).filter_map(move |test| {
            Some((self.as_conditional_branch(test)?.0, self.taken_edge(test)?))
        })
    }

    pub fn has_assumptions(&self) -> bool {
        self.query.conditions.is_some_and(|conditions| conditions.has_assumptions)
    }

    /// Which way `branch` must have gone for the context to be reached.
    pub fn taken_edge(self, branch: Inst) -> Option<bool> {
        let (_, yes, no) = self.as_conditional_branch(branch)?;
        let (tree, here) = (self.query.dominators?, self.context_block()?);
        let passes =
            |to: Block| tree.edge_dominates(self.m, Edge { from: self.block_of(branch), to }, here);
        if yes == no {
            None
        } else if passes(yes) {
            Some(true)
        } else {
            passes(no).then_some(false)
        }
    }

    fn context_block(&self) -> Option<Block> {
        self.query.context.filter(|&inst| self.is_placed(inst)).map(|inst| self.block_of(inst))
    }

    /// Whether `assume` is executed whenever the context is, and may be used there.
    pub fn holds_here(self, assume: Inst) -> bool {
        let Some((context, here)) = self.query.context.zip(self.context_block()) else {
            return false;
        };
        let block = self.block_of(assume);
        if block != here {
            return match self.query.dominators {
                Some(tree) => tree.dominates(block, here),
                None => self.single_predecessor(here) == Some(block) || self.is_entry_block(block),
            };
        }
        if assume == context || self.comes_before(assume, context) {
            return assume != context;
        }
        let between = std::iter::successors(Some(context), |&inst| self.next_inst(inst));
        let reached = between
            .take(MAX_LOOKAHEAD)
            .find(|&inst| inst == assume || !always_continues(&self, inst));
        reached == Some(assume) && !self.only_feeds(context, assume)
    }

    /// Whether `inst` exists only to compute what `assume` assumes, which must not fold it away.
    fn only_feeds(&self, inst: Inst, assume: Inst) -> bool {
        let (mut seen, mut feeding) = (FxHashSet::default(), FxHashSet::from_iter([assume]));
        let mut pending: SmallVec<[Inst; 8]> =
            self.operands(assume).iter().filter_map(|it| it.as_inst()).collect();
        if pending.contains(&inst) {
            return true;
        }
        // As in LLVM, a value is judged once, though some of its users may not have been yet.
        while let Some(next) = pending.pop() {
            if seen.insert(next) && self.inst_users(next).all(|user| feeding.contains(&user)) {
                if next == inst {
                    return true;
                }
                if !self.may_have_side_effects(next) && !self[next].op.is_terminator() {
                    feeding.insert(next);
                    pending.extend(self.operands(next).iter().filter_map(|it| it.as_inst()));
                }
            }
        }
        false
    }

    /// The arguments after `value` of each `tag` bundle that is assumed of it.
    pub(super) fn assumed_bundles(
        self,
        value: Value,
        tag: &'a str,
    ) -> impl Iterator<Item = &'a [Value]> {
        let m = self.m;
        let bundles = self.assumptions(value).flat_map(move |assume| m.bundles(assume));
        let relevant = bundles.filter(move |&(found, inputs)| {
            &m[found] == tag.as_bytes() && inputs.first() == Some(&value)
        });
        relevant.map(|(_, inputs)| &inputs[1..])
    }

    /// Whether an assumption promises that `pointer` is not null.
    pub(super) fn is_assumed_non_null(self, pointer: Value) -> bool {
        let is_positive = |bytes: &[Value]| {
            bytes.first().is_some_and(|&n| self.every_int(n, &ApInt::is_strictly_positive))
        };
        self.assumed_bundles(pointer, "nonnull").next().is_some()
            || (!self.allows_null(pointer)
                && self.assumed_bundles(pointer, "dereferenceable").any(is_positive))
    }
}
