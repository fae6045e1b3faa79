//! `nary-reassociate`: regroups `(a + b) + c` as `(a + c) + b` where `a + c` is at hand.
//!
//! It does the same for products, minima, maxima and the indices of addresses.

use rustc_hash::FxHashMap;
use wavepass_analysis::evolution::{Evolutions, Expr, Kind, Solver};
use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_analysis::{Conditions, Facts, KnownBits, Loops, Overflow, Query};
use wavepass_ir::{BinOp, CastOp, DomTree, Flags, Function, Inst, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::{CostKind, CostModel};
use wavepass_transform::expand::Expander;
use wavepass_transform::{drop_poison_promises, erase_and_find_dead_operands, is_trivially_dead};

pub const PASS: PassEntry = PassEntry::function("nary-reassociate", "NaryReassociatePass", run)
    .describe("Regroups sums, products and addresses so that they reuse earlier values");

struct Regrouper<'a> {
    s: Solver<'a>,
    costs: CostModel,
    assumptions: Conditions,
    /// The instructions so far that compute each expression. Each is reused once in a round.
    seen: FxHashMap<Expr, Vec<Inst>>,
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let evolutions = cx.evolutions(function);
    let (tree, loops) = (cx.analysis::<DomTree>(function), cx.analysis::<Loops>(function));
    let mut regrouper = Regrouper {
        costs: cx.costs(function, CostKind::SizeAndLatency),
        assumptions: Conditions::assumed_in(cx.module, function),
        s: evolutions.solver(cx.module, &tree, &loops),
        seen: FxHashMap::default(),
    };
    let mut changed = false;
    while regrouper.round() {
        changed = true;
    }
    Ok(Preserved::cfg().and::<Evolutions>().if_changed(changed))
}

impl Regrouper<'_> {
    fn round(&mut self) -> bool {
        self.seen.clear();
        let (m, mut dead) = (&*self.s.m, Vec::new());
        let is_candidate = |&inst: &Inst| match m[inst].op {
            Op::Gep(_) => m.is_ptr(m.ty(inst)),
            Op::Binary(op) => matches!(op, BinOp::Add | BinOp::Mul) && m.is_int(m.ty(inst)),
            _ => m.is_int(m.ty(inst)) && as_extreme(m, inst.into()).is_some(),
        };
        let insts = self.s.dominators.preorder().flat_map(|it| m.insts(it));
        for inst in insts.filter(is_candidate).collect::<Vec<_>>() {
            let expr = self.s.of(inst.into());
            let Some(new) = self.regroup(inst, expr) else {
                self.seen.entry(expr).or_default().push(inst);
                continue;
            };
            self.s.m.replace_all_uses(inst, new);
            dead.push(inst);
            // Without the old flags, the new instruction may get another expression.
            let new_expr = self.s.of(new.into());
            for expr in [new_expr, expr].into_iter().take(1 + usize::from(new_expr != expr)) {
                self.seen.entry(expr).or_default().push(new);
            }
        }
        let changed = !dead.is_empty();
        dead.retain(|&it| is_trivially_dead(self.s.m, it));
        while let Some(inst) = dead.pop() {
            self.s.forget_value(inst);
            erase_and_find_dead_operands(self.s.m, inst, |operand| dead.push(operand));
        }
        changed
    }

    fn regroup(&mut self, inst: Inst, expr: Expr) -> Option<Inst> {
        let m = &*self.s.m;
        match m[inst].op {
            Op::Gep(_) if self.costs.folds_into_own_access(m, inst) => None,
            Op::Gep(_) => {
                (0..m.operands(inst).len() - 1).find_map(|at| self.regroup_index(inst, at))
            }
            Op::Binary(_) if self.s[expr].is_zero() => None,
            Op::Binary(op) => {
                let (a, b) = (m.operand(inst, 0), m.operand(inst, 1));
                self.regroup_binary(inst, op, a, b).or_else(|| self.regroup_binary(inst, op, b, a))
            }
            _ => {
                let (kind, a, b) = as_extreme(m, inst.into())?;
                self.regroup_extreme(inst, kind, a, b)
                    .or_else(|| self.regroup_extreme(inst, kind, b, a))
            }
        }
    }

    fn take_earlier(&mut self, expr: Expr, user: Inst) -> Option<Inst> {
        let earlier = self.seen.get_mut(&expr)?;
        let (inst, flagged) = std::iter::from_fn(|| earlier.pop())
            .filter(|&it| self.s.dominators.dominates_inst(self.s.m, it, user))
            .find_map(|it| Some((it, self.s.flags_to_drop_for_reuse(expr, it)?)))?;
        flagged.into_iter().for_each(|it| drop_poison_promises(self.s.m, it));
        Some(inst)
    }

    /// For each operand of an inner operation, its expression and the operand that is then left.
    fn pairings(&mut self, a: Value, b: Value, outer: Value) -> (Expr, [Option<(Expr, Value)>; 2]) {
        let [first, second, outer] = [a, b, outer].map(|it| self.s.of(it));
        (outer, [(second != outer).then_some((first, b)), (first != outer).then_some((second, a))])
    }

    fn regroup_binary(
        &mut self,
        inst: Inst,
        op: BinOp,
        inner: Value,
        outer: Value,
    ) -> Option<Inst> {
        let m = &*self.s.m;
        let inner =
            inner.as_inst().filter(|&it| m[it].op == Op::Binary(op) && m.has_one_use(it))?;
        let (outer, pairings) = self.pairings(m.operand(inner, 0), m.operand(inner, 1), outer);
        let (earlier, rest) = pairings.into_iter().flatten().find_map(|(partner, rest)| {
            let pair = if op == BinOp::Add {
                self.s.plus(partner, outer)
            } else {
                self.s.times(partner, outer)
            };
            Some((self.take_earlier(pair, inst)?, rest))
        })?;
        let (m, operands) = (&mut *self.s.m, [earlier.into(), rest]);
        let ty = m.ty(inst);
        let new = m.build_at(inst).inst(Op::Binary(op), ty, &operands, "");
        m.take_name(new, inst);
        Some(new)
    }

    fn regroup_extreme(
        &mut self,
        inst: Inst,
        kind: Kind,
        inner: Value,
        outer: Value,
    ) -> Option<Inst> {
        let m = &*self.s.m;
        let (_, a, b) = as_extreme(m, inner).filter(|&(its, ..)| its == kind)?;
        let only_serves =
            |user: Value| user == inst || !m.is_unused(user) && m.users(user).all(|it| it == inst);
        (m.uses(inner).nth(2).is_none() && m.users(inner).all(only_serves)).then_some(())?;
        let (outer, pairings) = self.pairings(a, b, outer);
        let (earlier, rest) = pairings.into_iter().flatten().find_map(|(partner, rest)| {
            let pair = self.s.extreme(kind, &[outer, partner]);
            Some((self.take_earlier(pair, inst)?, rest))
        })?;
        let terms = [rest, earlier.into()].map(|it| self.s.opaque(it));
        let whole = self.s.extreme(kind, &terms);
        let new = Expander::with_one_counter().expand(&mut self.s, whole, inst).as_inst()?;
        self.s.m.set_name(new, self.s.m.suffixed(inst, ".nary"));
        Some(new)
    }

    fn facts_at(&self, inst: Inst) -> Facts<'_> {
        Query::new(self.s.dominators, &self.assumptions).at(inst).facts(self.s.m)
    }

    /// `&p[a + b]` → `&(&p[a])[b]`
    fn regroup_index(&mut self, gep: Inst, at: usize) -> Option<Inst> {
        let (m, facts) = (&*self.s.m, self.facts_at(gep));
        let GepIndex::Element { index, stride, .. } = gep_indices(m, gep.into()).nth(at)? else {
            return None;
        };
        let sum = match m.op(index)? {
            Op::Cast(CastOp::SExt) => m.operand(index, 0),
            Op::Cast(CastOp::ZExt) if facts.is_non_negative(m.operand(index, 0)) => {
                m.operand(index, 0)
            }
            _ => index,
        };
        (m.op(sum)? == Op::Binary(BinOp::Add)).then_some(())?;
        let (a, b) = (m.operand(sum, 0), m.operand(sum, 1));
        let is_exact = m.scalar_bits(m.ty(sum)) >= m.scalar_bits(m.index_type(m.ty(gep)))
            || m.flags(sum).contains(Flags::NSW)
            || facts.overflow(BinOp::Add, true, a, b) == Overflow::Never
            || is_assumed_exact(facts, sum, [a, b]);
        is_exact.then_some(())?;
        self.step_from_earlier(gep, at, stride, a, b)
            .or_else(|| self.step_from_earlier(gep, at, stride, b, (a != b).then_some(a)?))
    }

    fn step_from_earlier(
        &mut self,
        gep: Inst,
        at: usize,
        stride: u64,
        kept: Value,
        rest: Value,
    ) -> Option<Inst> {
        let (mut index, m) = (self.s.of(kept), &*self.s.m);
        let Op::Gep(source) = m[gep].op else { return None };
        let element = m.gep_element_type(source, &m.operands(gep)[1..])?;
        let (size, index_ty) = (m.alloc_size(element), m.index_type(m.ty(gep)));
        // `instcombine` writes the extension of such a value as `zext`.
        let bits = m.scalar_bits(m.ty(m.operand(gep, at + 1)));
        if m.scalar_bits(m.ty(kept)) < bits && self.facts_at(gep).is_non_negative(kept) {
            index = self.s.resize(index, bits, false);
        }
        let wanted = self.s.gep_with(gep.into(), Some((at, index)))?;
        let earlier = self.take_earlier(wanted, gep)?;
        (stride.checked_rem(size)? == 0).then_some(())?;

        let mut b = self.s.m.build_at(gep);
        let mut count = b.int_cast(rest, index_ty, true, "");
        if stride != size {
            let factor = b.const_u64(index_ty, stride / size);
            count = b.binary(BinOp::Mul, count, factor, "");
        }
        let flags =
            if b[gep].flags.contains(Flags::INBOUNDS) { Flags::INBOUNDS } else { Flags::empty() };
        let new = b.gep(element, &[earlier.into(), count], flags, "");
        b.take_name(new, gep);
        new.as_inst()
    }
}

/// A sum cannot have wrapped if it is assumed to have the sign of one of its terms.
fn is_assumed_exact(facts: Facts, sum: Value, terms: [Value; 2]) -> bool {
    let mut assumed = KnownBits::unknown(facts.known_bits(sum).bits());
    facts.learn_from_context(sum, &mut assumed);
    terms.map(|it| facts.range_with_bits(it, true)).iter().any(|term| {
        assumed.is_non_negative() && term.is_all_non_negative()
            || assumed.is_negative() && term.is_all_negative()
    })
}

/// A minimum or a maximum, as an intrinsic or as a select.
fn as_extreme(m: &Module, value: Value) -> Option<(Kind, Value, Value)> {
    let inst = value.as_inst()?;
    let (which, compared) = match (m[inst].op, m.operands(inst)) {
        (Op::Select, &[test, yes, no]) => {
            let Op::ICmp(predicate) = m.op(test)? else { return None };
            let predicate = match m.operands(test) {
                sides if sides == [yes, no] => predicate,
                sides if sides == [no, yes] => predicate.inverse(),
                _ => return None,
            };
            (MinMax::of_predicate(predicate)?, test)
        }
        _ => (MinMax::of_intrinsic(m.called_intrinsic(inst)?)?, value),
    };
    let kinds = [Kind::UMin, Kind::SMin, Kind::UMax, Kind::SMax];
    let kind = kinds.into_iter().find(|it| it.as_min_max() == Some(which))?;
    Some((kind, m.operand(compared, 0), m.operand(compared, 1)))
}
