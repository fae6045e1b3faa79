//! Whether an expression may be expanded, and whether that is worth it.

use rustc_hash::FxHashSet;
use wavepass_analysis::Cycle;
use wavepass_analysis::evolution::{Expr, Kind, Solver};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{ApInt, AttrKind, BinOp, CastOp, Inst, IntPredicate, Op};
use wavepass_target::{CostKind, CostModel};

use super::Expander;

/// What may be spent on new code that saves a loop some work.
#[derive(Clone, Copy)]
pub struct Budget {
    pub costs: CostModel,
    pub units: u32,
}

impl Expander {
    /// It is not if it may divide by zero, or needs a preheader that a loop lacks.
    pub fn is_safe(&self, s: &mut Solver, expr: Expr) -> bool {
        s.all_parts(expr).into_iter().all(|part| {
            match (s[part].pair(Kind::Quotient), s[part].cycle()) {
                (Some((_, divisor)), _) => s.is_non_zero(divisor),
                (_, Some(cycle)) => {
                    (self.has_one_counter && s[part].linear().is_some())
                        || s.loops.preheader(s.m, cycle).is_some()
                }
                _ => true,
            }
        })
    }

    /// Also, all that it needs must be there before `place`.
    pub fn is_safe_at(&self, s: &mut Solver, expr: Expr, place: Inst) -> bool {
        let block = s.m.block_of(place);
        let is_operand = s[expr].value().is_some_and(|value| s.m.operands(place).contains(&value));
        self.is_safe(s, expr)
            && (s.is_ready_at_start(expr, block)
                || (s.is_ready_at_end(expr, block)
                    && (s.m[place].op.is_terminator() || is_operand)))
    }

    /// What is there before `place` already, or is tested at an exit of `cycle`, is free.
    pub fn is_cheap(
        &self,
        s: &mut Solver,
        exprs: &[Expr],
        cycle: Cycle,
        place: Inst,
        budget: Budget,
    ) -> bool {
        let is_small = s.m.function_has_attr(s.function, AttrKind::MinSize);
        let costs = CostModel {
            kind: if is_small { CostKind::CodeSize } else { CostKind::Throughput },
            ..budget.costs
        };
        let exiting = s.loops.exiting_blocks(s.m, cycle).into_iter();
        let tests = exiting
            .filter_map(|block| s.m.as_icmp(s.m.as_conditional_branch(s.m.terminator(block))?.0));
        let tested: Vec<Inst> = tests
            .filter_map(|(_, left, right)| Some([left.as_inst()?, right.as_inst()?]))
            .flatten()
            .collect();
        let exists = |s: &mut Solver, expr| {
            tested.iter().any(|&side| {
                s.of(side.into()) == expr && s.dominators.dominates_inst(s.m, side, place)
            }) || self.reusable(s, expr, place).is_some()
        };
        let (mut pending, mut seen, mut total) = (exprs.to_vec(), FxHashSet::default(), 0);
        while let Some(expr) = pending.pop().filter(|_| total <= budget.units) {
            // A quotient from a count of back edges is often there as the count of trips.
            let is_free = !seen.insert(expr)
                || exists(s, expr)
                || (s[expr].kind == Kind::Quotient && {
                    let trips = s.plus_number(expr, 1);
                    exists(s, trips)
                });
            if !is_free {
                total += own_cost(s, expr, costs);
                pending.extend(s.terms(expr));
            }
        }
        total <= budget.units
    }
}

fn own_cost(s: &Solver, expr: Expr, costs: CostModel) -> u32 {
    let (node, m, ty) = (&s[expr], &*s.m, s.ty(expr));
    let steps = node.terms.len().saturating_sub(1) as u32;
    let cast = |op| costs.cast_cost(m, op, s.ty(node.terms[0]), ty);
    let binary = |op| costs.binary_cost(m, op, ty);
    let (compare, select) =
        (|| costs.operation_cost(m, Op::ICmp(IntPredicate::Eq), ty), || costs.select_cost(m, ty));
    match node.kind {
        Kind::Constant | Kind::Opaque => 0,
        Kind::Trunc => cast(CastOp::Trunc),
        Kind::ZExt => cast(CastOp::ZExt),
        Kind::SExt => cast(CastOp::SExt),
        Kind::PtrToInt => cast(CastOp::PtrToInt),
        Kind::Sum => steps * binary(BinOp::Add),
        Kind::Product => steps * binary(BinOp::Mul),
        Kind::Quotient if s[node.terms[1]].int().is_some_and(ApInt::is_power_of_two) => {
            binary(BinOp::LShr)
        }
        Kind::Quotient => binary(BinOp::UDiv),
        Kind::Recurrence => {
            steps * (u32::from(costs.kind == CostKind::Throughput) + binary(BinOp::Add))
        }
        Kind::LazyUMin => {
            steps * (2 * compare() + select()) + (steps - 1) * binary(BinOp::Or) + select()
        }
        _ => steps * (compare() + select()),
    }
}
