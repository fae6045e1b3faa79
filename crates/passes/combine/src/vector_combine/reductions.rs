//! Rules for reductions of a vector of integers to one.

use wavepass_analysis::lane_wise::is_splat;
use wavepass_ir::POISON_LANE;

use crate::rewriter::prelude::*;

const REDUCTIONS: [(BinOp, Intrinsic); 5] = [
    (Add, Intrinsic::VECTOR_REDUCE_ADD),
    (Mul, Intrinsic::VECTOR_REDUCE_MUL),
    (And, Intrinsic::VECTOR_REDUCE_AND),
    (Or, Intrinsic::VECTOR_REDUCE_OR),
    (Xor, Intrinsic::VECTOR_REDUCE_XOR),
];

/// The operation by which `value` reduces a vector of fixed length, and that vector.
fn as_reduction(m: &Module, value: Value) -> Option<(BinOp, Value)> {
    let (op, _) = REDUCTIONS
        .into_iter()
        .find(|&(_, intrinsic)| m.called_intrinsic(value) == Some(intrinsic))?;
    m.fixed_lanes(m.ty(m.operand(value, 0))).and(Some((op, m.operand(value, 0))))
}

/// `reduce(shuffle(a, b, m) + splat)` → the same with `m` in ascending order
#[rule]
pub fn sort_reduced_lanes(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        call(intrinsic, vector)
            if as_reduction(r, value).is_some()
                || matches!(
                    intrinsic,
                    Intrinsic::VECTOR_REDUCE_SMIN
                        | Intrinsic::VECTOR_REDUCE_SMAX
                        | Intrinsic::VECTOR_REDUCE_UMIN
                        | Intrinsic::VECTOR_REDUCE_UMAX
                ) =>
        {
            let (mut pending, mut seen, mut shuffle) = (vec![vector], vec![value], None);
            while let Some(part) = pending.pop() {
                if !seen.contains(&part) && !is_splat(r, part) {
                    (seen.len() < 256).then(|| seen.push(part))?;
                    match r[part.as_inst()?].op {
                        Op::Binary(_) => pending.extend(r.operands(part)),
                        Op::ShuffleVector(_) if shuffle.is_none() => shuffle = part.as_inst(),
                        _ => return None,
                    }
                }
            }
            let shuffle = shuffle.filter(|_| {
                seen[1..].iter().all(|&part| r.users(part).all(|user| seen.contains(&user)))
            })?;
            let (a, b, mask) = r.as_shuffle(shuffle.into())?;
            let mut sorted = mask.to_vec();
            sorted.sort_unstable();
            (r.shuffle_cost(a, &sorted) < r.shuffle_cost(a, mask)).then_some(())?;
            r.current = shuffle;
            let new = r.shuffle(a, Some(b), &sorted);
            r.replace(shuffle, new);
            Some(value)
        }
    }
}

/// `reduce(trunc v)` → `trunc reduce(v)`, and the same for extensions under a bitwise operation
#[rule]
pub fn reduce_before_cast(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        call(_, vector @ once(cast(kind @ (Trunc | ZExt | SExt), source))) => {
            let (op, _) =
                as_reduction(r, value).filter(|(op, _)| kind == Trunc || op.is_bitwise())?;
            let (ty, price) = (r.ty(value), |vector| r.costs.reduction_cost(r, op, r.ty(vector)));
            (price(source) + r.cast_cost(kind, ty, ty) < price(vector) + r.cost(vector))
                .then_some(())?;
            let lane_type = r.scalar_type(r.ty(source));
            let reduced = r.call_like(value, Flags::empty(), lane_type, &[source])?;
            Some(r.cast(kind, reduced, ty))
        }
    }
}

/// `reduce a + reduce b` → `reduce (a + b)`
#[rule]
pub fn merge_reductions(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        binary(op, x @ once(call(intrinsic, a)), once(call(intrinsic, b)))
            if r.ty(a) == r.ty(b) =>
        {
            let (step, _) =
                as_reduction(r, x).filter(|&(step, _)| step == if op == Sub { Add } else { op })?;
            let (op, ty) = (Op::Binary(op), r.ty(value));
            (r.operation_cost(op, r.ty(a))
                < r.costs.reduction_cost(r, step, r.ty(a)) + r.cost(value))
            .then_some(())?;
            let flags = r.flags(value) & Flags::DISJOINT;
            let merged = r.operate(op, flags, &[a, b]);
            r.call_like(x, Flags::empty(), ty, &[merged])
        }
    }
}

/// `(v + upper half of v)[0]`, repeated until one lane is left → `reduce v`
#[rule]
pub fn recognize_halving(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        extract(last @ binary(op, _, _), 0) => {
            let (_, intrinsic) = REDUCTIONS.into_iter().find(|&(known, _)| known == op)?;
            let (ty, count) =
                (r.ty(last), r.lanes(last).filter(|&count| count > 1 && count.is_power_of_two())?);
            let (mut vector, mut old) = (last, 0);
            for half in (0..count.ilog2()).map(|level| 1 << level) {
                let upper: Vec<u32> = (0..count)
                    .map(|lane| if lane < half { half + lane } else { POISON_LANE })
                    .collect();
                vector = find!(r, vector, commuted(step, whole, shuffle(mask, whole, _)) if step == op && r[mask] == upper[..] => whole)?;
                old += r.operation_cost(Op::Binary(op), ty) + r.shuffle_cost(vector, &upper);
            }
            (r.costs.reduction_cost(r, op, ty) < old)
                .then(|| r.build().call_intrinsic(intrinsic, &[ty], &[vector], "").into())
        }
    }
}
