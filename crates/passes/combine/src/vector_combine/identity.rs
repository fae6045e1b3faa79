//! Finds expressions that take vectors apart only to put each lane back where it was.

use wavepass_analysis::lane_wise::is_lane_wise;
use wavepass_ir::POISON_LANE;

use super::tools::without_bitcasts;
use crate::rewriter::prelude::*;

/// For each lane of the result, the vector and the lane that it comes from; `None` for poison.
type Origins = Vec<Option<(Value, u32)>>;

/// How to compute a vector without the shuffles.
enum Recipe {
    Whole(Value),
    Splat(Value, u32),
    Concatenation(Values),
    /// An operation like this one, with these flags, on other operands.
    Operation(Value, Flags, Vec<Recipe>),
}

fn origin(m: &Module, mut vector: Value, mut lane: u32) -> Option<(Value, u32)> {
    while let Some((a, b, mask)) = m.as_shuffle(vector) {
        let (from, count) = (
            Some(mask[lane as usize]).filter(|&from| from != POISON_LANE)?,
            m.fixed_lanes(m.ty(a))?,
        );
        (vector, lane) = (if from < count { a } else { b }, from % count);
    }
    Some((vector, lane))
}

/// How many operands `value` has, if it works on each lane by itself and cannot trap.
fn arity(m: &Module, value: Value) -> Option<usize> {
    let inst = value.as_inst()?;
    match m[inst].op {
        Op::Binary(op) => (!op.is_int_div_rem()).then_some(2),
        Op::ICmp(_) | Op::FCmp(_) => Some(2),
        Op::FNeg | Op::Cast(Trunc | ZExt | SExt | FPToSI | FPToUI | SIToFP | UIToFP) => Some(1),
        Op::Cast(BitCast) => {
            (m.fixed_lanes(m.ty(m.operand(inst, 0))) == m.fixed_lanes(m.ty(inst))).then_some(1)
        }
        Op::Select => m.is_vector(m.ty(m.operand(inst, 0))).then_some(3),
        _ => (is_lane_wise(m.called_intrinsic(inst)?) && m.bundles(inst).next().is_none())
            .then(|| m.call_args(inst).len()),
    }
}

/// Whether `other` does to its lanes what `first` does.
fn is_alike(m: &Module, first: Value, other: Value, count: usize) -> bool {
    let agree = |index| {
        let [a, b] = [first, other].map(|value| m.operand(value, index));
        if m.is_vector(m.ty(a)) { m.scalar_type(m.ty(a)) == m.scalar_type(m.ty(b)) } else { a == b }
    };
    let is_same = match m.called_intrinsic(first) {
        Some(intrinsic) => m.called_intrinsic(other) == Some(intrinsic),
        None => m.op(first) == m.op(other),
    };
    let has_one_user = m.users(other).all(|user| Some(user) == m.users(other).next());
    is_same
        && other.as_inst().is_some()
        && has_one_user
        && arity(m, other) == Some(count)
        && (0..count).all(agree)
}

/// `budget` is how many more steps the recipe may have.
fn recipe(r: &mut Rewriter, origins: &Origins, budget: &mut usize) -> Option<Recipe> {
    *budget = budget.checked_sub(1)?;
    let (first, lane) = origins[0]?;
    let others = || {
        origins
            .iter()
            .zip(0..)
            .skip(1)
            .filter_map(|(origin, place)| origin.map(|(vector, lane)| (vector, lane, place)))
    };
    let is_first = |other| {
        r.ty(other) == r.ty(first) && without_bitcasts(r, other) == without_bitcasts(r, first)
    };
    if lane == 0
        && r.lanes(first)? as usize == origins.len()
        && others().all(|(other, from, place)| is_first(other) && from == place)
    {
        return Some(Recipe::Whole(first));
    }
    let constant = first.is_constant().then(|| r.splat_value(first)).flatten();
    if others().all(|(other, from, _)| {
        (other, from) == (first, lane)
            || (constant.is_some() && other.is_constant() && r.splat_value(other) == constant)
    }) {
        return Some(Recipe::Splat(first, lane));
    }
    let Some(count) = arity(r, first)
        .filter(|&count| others().all(|(other, ..)| is_alike(r, first, other, count)))
    else {
        return concatenation(r, origins, first);
    };
    let flags = others().fold(r.flags(first), |flags, (other, ..)| flags & r.flags(other));
    let operand = |index| {
        if !r.is_vector(r.ty(r.operand(first, index))) {
            return Some(Recipe::Whole(r.operand(first, index)));
        }
        let inner = origins.iter().map(|&it| origin(r, r.operand(it?.0, index), it?.1)).collect();
        recipe(r, &inner, budget)
    };
    Some(Recipe::Operation(first, flags, (0..count).map(operand).collect::<Option<_>>()?))
}

/// Whole vectors like `first` end to end, if the target joins them for free.
fn concatenation(r: &Rewriter, origins: &Origins, first: Value) -> Option<Recipe> {
    let count = r.lanes(first)?;
    let parts = origins.len() / count as usize;
    (count > 1 && parts > 1 && parts.is_power_of_two() && parts * count as usize == origins.len())
        .then_some(())?;
    (r.shuffle_cost(first, &(0..2 * count).collect::<Vec<_>>()) == 0).then_some(())?;
    let whole = |part: &[Option<(Value, u32)>]| {
        let (vector, _) = part[0].filter(|&(vector, _)| r.ty(vector) == r.ty(first))?;
        part.iter().copied().eq((0..count).map(|lane| Some((vector, lane)))).then_some(vector)
    };
    origins.chunks(count as usize).map(whole).collect::<Option<_>>().map(Recipe::Concatenation)
}

fn make(r: &mut Rewriter, recipe: Recipe, len: usize) -> Option<Value> {
    Some(match recipe {
        Recipe::Whole(value) => value,
        Recipe::Splat(vector, lane) => r.shuffle(vector, None, &vec![lane; len]),
        Recipe::Concatenation(mut parts) => {
            while parts.len() > 1 {
                let mask: Vec<u32> = (0..2 * r.lanes(parts[0])?).collect();
                parts =
                    parts.chunks(2).map(|pair| r.shuffle(pair[0], Some(pair[1]), &mask)).collect();
            }
            parts[0]
        }
        Recipe::Operation(like, flags, operands) => {
            let operands: Values =
                operands.into_iter().map(|operand| make(r, operand, len)).collect::<Option<_>>()?;
            match (r.op(like)?, r.shuffle_type(r.ty(like), len)) {
                (Op::Call(_), ty) => r.call_like(like, flags, ty, &operands)?,
                (op, ty) => r.emit(op, flags, ty, &operands),
            }
        }
    })
}

/// `concat(low a + low b, high a + high b)` → `a + b`, for an expression of any depth
#[rule]
pub fn cancel_shuffles(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(_, _, _) if !r.is_unused(value) => {
            let origins: Origins =
                (0..r.lanes(value)?).map(|lane| origin(r, value, lane)).collect();
            let mut budget = r.max_scan.min(256);
            let recipe = recipe(r, &origins, &mut budget)
                .filter(|recipe| matches!(recipe, Recipe::Operation(..)))?;
            make(r, recipe, origins.len())
        }
    }
}
