//! Rules that move a shuffle ahead of what it shuffles, or merge it with that.

use wavepass_analysis::lane_wise::{is_lane_wise, scaled_mask};
use wavepass_ir::POISON_LANE;

use super::tools::is_identity;
use crate::rewriter::prelude::*;

/// A shuffle that has not been made yet.
#[derive(PartialEq)]
struct Plan {
    sources: [Value; 2],
    mask: Vec<u32>,
}

impl Plan {
    fn cost(&self, r: &Rewriter) -> u32 {
        r.shuffle_cost(self.sources[0], &self.mask)
    }

    fn make(&self, r: &mut Rewriter) -> Value {
        let made = r.shuffle(self.sources[0], Some(self.sources[1]), &self.mask);
        r.revisit(made)
    }
}

/// `shuffle(shuffle(a, b) + shuffle(c, d))` → `shuffle(a, b) + shuffle(c, d)`, by other masks
#[rule]
pub fn permute_operands(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, inner @ binary(op, x, y), blank @ UNDEF)
            if r.as_shuffle(x).or(r.as_shuffle(y)).is_some() =>
        {
            let (count, outer, ty) = (r.lanes(inner)?, r[mask].to_vec(), r.ty(value));
            let reads_blank = outer.iter().any(|&lane| lane >= count && lane != POISON_LANE);
            (!(op.is_int_div_rem() && outer.iter().any(|&lane| lane >= count))
                && (r.is_poison(blank) || !reads_blank))
                .then_some(())?;
            let own = r.operation_cost(Op::Binary(op), r.ty(inner));
            let (mut old, mut new) = (
                own + r.shuffle_cost(inner, &outer),
                r.operation_cost(Op::Binary(op), ty) + r.if_shared(inner, own),
            );
            let plans = [x, y].map(|operand| {
                let Some((a, b, earlier)) = r.as_shuffle(operand) else {
                    let mask = outer
                        .iter()
                        .map(|&lane| if lane < count { lane } else { POISON_LANE })
                        .collect();
                    return Plan { sources: [operand; 2], mask };
                };
                let cost = r.shuffle_cost(a, earlier);
                old += cost;
                new += r.if_shared(operand, cost).max(r.if_shared(inner, cost));
                Plan {
                    sources: [a, b],
                    mask: outer
                        .iter()
                        .map(|&lane| *earlier.get(lane as usize).unwrap_or(&POISON_LANE))
                        .collect(),
                }
            });
            let is_free = |r: &Rewriter, plan: &Plan| {
                r.ty(plan.sources[0]) == ty && is_identity(&plan.mask, outer.len() as u32)
            };
            new +=
                plans.iter().filter(|plan| !is_free(r, plan)).map(|plan| plan.cost(r)).sum::<u32>();
            let flags = (new <= old).then(|| r.flags(inner))?;
            let operands = plans.map(|plan| {
                if is_free(r, &plan) { r.revisit(plan.sources[0]) } else { plan.make(r) }
            });
            Some(r.operate(Op::Binary(op), flags, &operands))
        }
    }
}

/// `shuffle(a + b, c + d)` → `shuffle(a, c) + shuffle(b, d)`, and the same for comparisons
#[rule]
pub fn merge_operations(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, once(left), once(right))
            if !left.is_constant() && !right.is_constant() && r.op(left) == r.op(right) =>
        {
            let (op, outer) = (r.op(left)?, r[mask].to_vec());
            let commutes = match op {
                Op::Binary(op) if op.is_int_div_rem() && outer.contains(&POISON_LANE) => {
                    return None;
                }
                Op::Binary(op) => op.is_commutative(),
                Op::ICmp(predicate) => predicate.is_equality(),
                Op::FCmp(predicate) => predicate == predicate.swapped(),
                _ => return None,
            };
            let ((mut a, mut b), (c, d)) = (r.pair(left), r.pair(right));
            let (source_type, count) = (r.ty(a), r.lanes(a).filter(|_| r.ty(a) == r.ty(c))?);
            if commutes && a != c && b != d && (a == d || b == c) {
                (a, b) = (b, a);
            }
            let (poison, mut is_shorter) = (r.poison(source_type), false);
            let mut old = r.cost(left) + r.cost(right) + r.shuffle_cost(left, &outer);
            let plans = [[a, c], [b, d]].map(|sources| {
                let mut plan = Plan { sources, mask: outer.clone() };
                if sources[0] == sources[1] {
                    plan.sources[1] = poison;
                    plan.mask.iter_mut().filter(|lane| **lane != POISON_LANE).for_each(|lane| *lane %= count);
                }
                for (source, first) in plan.sources.iter_mut().zip([0, count]) {
                    let Some((x, inner)) = find!(r, *source, once(shuffle(inner, x, UNDEF))
                        if r.ty(x) == source_type && r[inner].iter().all(|&lane| lane < count || lane == POISON_LANE) => (x, inner))
                    else {
                        continue;
                    };
                    for lane in plan.mask.iter_mut().filter(|lane| (first..first + count).contains(lane)) {
                        *lane = r[inner][(*lane - first) as usize].saturating_add(first);
                    }
                    (old, is_shorter, *source) = (old + r.cost(*source), true, x);
                }
                is_shorter |= plan.sources.iter().all(|source| source.is_constant());
                plan
            });
            let is_twice = plans[0] == plans[1];
            let new = plans[0].cost(r)
                + if is_twice { 0 } else { plans[1].cost(r) }
                + r.operation_cost(op, r.shuffle_type(source_type, outer.len()));
            let flags = (new < old || (new == old && (is_shorter || is_twice)))
                .then(|| r.flags(left) & r.flags(right))?;
            let x = plans[0].make(r);
            let y = if is_twice { x } else { plans[1].make(r) };
            Some(r.operate(op, flags, &[x, y]))
        }
    }
}

/// The shuffles that put each of the first `count` operands of `left` beside that of `right`.
fn operand_plans(r: &Rewriter, [left, right]: [Value; 2], count: usize, mask: &[u32]) -> Vec<Plan> {
    let pairs = r.operands(left).iter().zip(r.operands(right)).take(count);
    pairs.map(|(&x, &y)| Plan { sources: [x, y], mask: mask.to_vec() }).collect()
}

/// `shuffle(p ? a : b, q ? c : d)` → `shuffle(p, q) ? shuffle(a, c) : shuffle(b, d)`
#[rule]
pub fn merge_selects(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, left @ select(p, _, _), right @ select(q, _, _))
            if r.lanes(p).is_some() && r.ty(p) == r.ty(q) && r.flags(left) == r.flags(right) =>
        {
            let (plans, each, flags) = (
                operand_plans(r, [left, right], 3, &r[mask]),
                r.operation_cost(Op::Select, r.ty(left)),
                r.flags(left),
            );
            let kept = r.if_shared(left, each) + r.if_shared(right, each);
            let new = plans.iter().map(|plan| plan.cost(r)).sum::<u32>()
                + r.operation_cost(Op::Select, r.ty(value))
                + kept;
            (new <= 2 * each + r.shuffle_cost(left, &r[mask])).then_some(())?;
            let operands: Values = plans.iter().map(|plan| plan.make(r)).collect();
            Some(r.operate(Op::Select, flags, &operands))
        }
    }
}

/// `shuffle(cast a, cast b)` → `cast shuffle(a, b)`, also with only one source
#[rule]
pub fn merge_casts(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, left @ cast(first, a), right) if !left.is_constant() => {
            let (from, to, ty) = (r.lanes(a)?, r.lanes(left)?, r.ty(value));
            let is_unary = r.is_undef_or_poison(right);
            let (second, b) = if is_unary {
                (first, a)
            } else {
                r.as_cast(right).filter(|&(_, b)| r.ty(b) == r.ty(a))?
            };
            let is_signed = |cast| is!(r, cast, sext(_) | nneg(zext(_)));
            let op = if first == second {
                first
            } else {
                (is_signed(left) && is_signed(right)).then_some(SExt)?
            };
            // `cast_before_shuffle` would undo it, and undefined lanes must not become poison.
            (!is_unary
                || (op != BitCast && r[mask].iter().all(|&lane| lane < to || lane == POISON_LANE)))
            .then_some(())?;
            let bits = r[mask].len() as u32 * from;
            (from.max(to).is_multiple_of(from.min(to)) && bits.is_multiple_of(to)).then_some(())?;
            let scaled = scaled_mask(&r[mask], bits / to)?;
            let mut old = r.shuffle_cost(left, &r[mask]);
            let mut new = r.shuffle_cost(a, &scaled)
                + r.cast_cost(op, r.shuffle_type(r.ty(a), scaled.len()), ty);
            let mut flags = r.flags(left);
            for (cast, op) in
                [(left, first), (right, second)].into_iter().take(if is_unary { 1 } else { 2 })
            {
                let cost = r.cast_cost(op, r.ty(a), r.ty(left));
                (old, new, flags) =
                    (old + cost, new + r.if_shared(cast, cost), flags & r.flags(cast));
            }
            let early = (new <= old).then(|| r.shuffle(a, (!is_unary).then_some(b), &scaled))?;
            r.revisit(early);
            Some(r.emit(Op::Cast(op), flags, ty, &[early]))
        }
    }
}

/// `shuffle(shuffle(a, b), shuffle(b, a))` → `shuffle(a, b)`, if no more than two vectors are read
#[rule]
pub fn merge_shuffles(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, left, right) if r.as_shuffle(left).or(r.as_shuffle(right)).is_some() => {
            let origin = |side| r.as_shuffle(side).map_or(side, |(source, ..)| source);
            let (ty, middle, count) = (r.ty(origin(left)), r.lanes(left)?, r.lanes(origin(left))?);
            (r.is_poison(right) || r.ty(origin(right)) == ty).then_some(())?;
            let (mut sources, mut merged) = (Values::new(), r[mask].to_vec());
            for lane in merged.iter_mut().filter(|lane| **lane != POISON_LANE) {
                let (mut source, mut from) =
                    (if *lane < middle { left } else { right }, *lane % middle);
                if let Some((a, b, inner)) = r.as_shuffle(source) {
                    from = inner[from as usize];
                    source = if from < count { a } else { b };
                }
                if from == POISON_LANE || r.is_poison(source) {
                    *lane = POISON_LANE;
                    continue;
                }
                if !sources.contains(&source) {
                    (sources.len() < 2 && !r.is_undef_or_poison(source))
                        .then(|| sources.push(source))?;
                }
                *lane = from % count + if source == sources[0] { 0 } else { count };
            }
            let first = *sources.first()?;
            if is_identity(&merged, count) {
                return Some(first);
            }
            let inner = [left, right]
                .map(|side| if r.as_shuffle(side).is_some() { r.cost(side) } else { 0 });
            let new = r.shuffle_cost(first, &merged)
                + r.if_shared(left, inner[0])
                + r.if_shared(right, inner[1]);
            (new <= inner[0] + inner[1] + r.cost(value))
                .then(|| r.shuffle(first, sources.get(1).copied(), &merged))
        }
    }
}

/// `shuffle(f(a), f(b))` → `f(shuffle(a, b))`, also with only one source
#[rule]
pub fn merge_calls(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, left @ call(intrinsic), right) if is_lane_wise(intrinsic) => {
            let (count, ty, arity) =
                (r.lanes(left)?, r.ty(value), r.call_args(left.as_inst()?).len());
            let is_unary = r.is_poison(right)
                && r[mask].iter().all(|&lane| lane < count || lane == POISON_LANE);
            let other = if is_unary {
                left
            } else {
                (r.called_intrinsic(right) == Some(intrinsic)).then_some(right)?
            };
            let plans = operand_plans(r, [left, other], arity, &r[mask]);
            let is_scalar = |r: &Rewriter, plan: &Plan| !r.is_vector(r.ty(plan.sources[0]));
            let fit = |plan: &Plan| {
                if is_scalar(r, plan) {
                    plan.sources[0] == plan.sources[1]
                } else {
                    r.ty(plan.sources[0]) == r.ty(plan.sources[1])
                }
            };
            plans.iter().all(fit).then_some(())?;
            let calls = if is_unary { &[left][..] } else { &[left, right] };
            let distinct = plans.iter().enumerate().filter(|&(index, plan)| {
                !is_scalar(r, plan) && (is_unary || !plans[..index].contains(plan))
            });
            let new = distinct.map(|(_, plan)| plan.cost(r)).sum::<u32>()
                + r.costs.intrinsic_cost(r, intrinsic, ty, arity as u32)
                + calls.iter().map(|&call| r.if_shared(call, r.cost(call))).sum::<u32>();
            (new <= calls.iter().map(|&call| r.cost(call)).sum::<u32>()
                + r.shuffle_cost(left, &r[mask]))
            .then_some(())?;
            let mut args = Values::new();
            for (index, plan) in plans.iter().enumerate() {
                args.push(match plans[..index].iter().position(|earlier| earlier == plan) {
                    _ if is_scalar(r, plan) => plan.sources[0],
                    _ if is_unary => {
                        let made = r.shuffle(plan.sources[0], None, &plan.mask);
                        r.revisit(made)
                    }
                    Some(earlier) => args[earlier],
                    None => plan.make(r),
                });
            }
            let flags = r.flags(left) & r.flags(other);
            r.call_like(left, flags, ty, &args)
        }
    }
}
