//! Rules that move a binary operation ahead of the shuffles of its operands.

use wavepass_analysis::lane_wise::{is_blend, is_splat, is_splat_of_lane, splat_lane};
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::{Indices, POISON_LANE};

use crate::instcombine::prelude::*;

static BEFORE_SHUFFLE: Rules = rules! {
    operate_on_halves,
    operate_before_reverse,
    operate_on_sources,
    undo_opposite_blends,
    unshuffle_constant,
};

pub fn is_first_lane_splat(mask: &[u32]) -> bool {
    mask.iter().all(|&lane| lane == 0 || lane == POISON_LANE)
}

/// A constant operand of `op`, with a value that cannot trap in each undefined lane.
pub fn harmless_operand(
    c: &mut Combiner,
    op: BinOp,
    constant: Value,
    is_right: bool,
) -> Option<Value> {
    let lane_type = c.scalar_type(c.ty(constant));
    c.with_lanes_defined(constant, |c, _| {
        Some(c.const_u64(lane_type, (is_right && op.is_int_div_rem()).into()))
    })
}

/// `shuffle(x, m) op shuffle(y, m)` → `shuffle(x op y, m)`, and the like
#[rule]
pub fn operate_before_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(_, shuffle(_, _, _) | call(VECTOR_REVERSE), _)
        | binary(_, _, shuffle(_, _, _) | call(VECTOR_REVERSE))
            if c.fixed_lanes(c.ty(value)).is_some() =>
        {
            c.apply(&BEFORE_SHUFFLE, value)
        }
    }
}

/// `concat(a, b) op concat(x, y)` → `concat(a op x, b op y)`
#[rule]
fn operate_on_halves(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, once(shuffle(mask, a, b)), once(shuffle(mask, x, y)))
            if c.ty(a) == c.ty(x)
                && c[mask].len() as u32 == 2 * c.fixed_lanes(c.ty(a))?
                && c[mask]
                    .iter()
                    .zip(0..)
                    .all(|(&lane, index)| lane == index || lane == POISON_LANE)
                && ![a, b, x, y].iter().any(|&half| c.is_undef_or_poison(half)) =>
        {
            let [low, high] = [(a, x), (b, y)].map(|(x, y)| c.emit((op, c.flags(value)), x, y));
            c.make_shuffle(low, Some(high), &c.mask(mask))
        }
    }
}

/// `reverse x op reverse y` → `reverse (x op y)`, also where one side is a splat
#[rule]
fn operate_before_reverse(c: &mut Combiner, value: Value) -> Outcome {
    let (op, a, b) = c.as_binary(value)?;
    let [x, y] = [a, b].map(|side| find!(c, side, call(VECTOR_REVERSE, x) => x));
    let is_cheaper = match (x, y) {
        (Some(_), Some(_)) => c.has_one_user(a) || c.has_one_user(b),
        (Some(_), None) => c.has_one_use(a) && is_splat(c, b),
        (None, Some(_)) => c.has_one_use(b) && is_splat(c, a),
        (None, None) => false,
    };
    is_cheaper.then_some(())?;
    let result =
        c.emit_named((op, c.flags(value)), x.unwrap_or(a), y.unwrap_or(b), c.suffixed(value, ""));
    c.make_call(Intrinsic::VECTOR_REVERSE, &[result], Flags::empty())
}

/// `shuffle(x, m) op shuffle(y, m)` → `shuffle(x op y, m)`
#[rule]
fn operate_on_sources(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ shuffle(mask, x, POISON), b @ shuffle(mask, y, POISON))
            if !op.is_int_div_rem()
                && c.ty(x) == c.ty(y)
                && (c.has_one_use(a) || c.has_one_use(b) || a == b) =>
        {
            shuffle_result(c, op, [x, y], mask)
        }
    }
}

/// `blend(x, y) + blend(y, x)` → `x + y`
#[rule]
fn undo_opposite_blends(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, shuffle(mask, x, y), shuffle(mask, y, x))
            if op.is_commutative()
                && is_blend(&c[mask], c.fixed_lanes(c.ty(x))?)
                && !c[mask].contains(&POISON_LANE) =>
        {
            c.make((op, c.flags(value)), x, y)
        }
    }
}

/// `shuffle(x, m) op c` → `shuffle(x op d, m)`, where `m` shuffles `d` into `c`
#[rule]
fn unshuffle_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, once(shuffle(mask, x, POISON)), imm(constant))
            if is_safe_to_speculate(c, c.current) =>
        {
            let y = unshuffled(c, constant, &c.mask(mask), x)?;
            let y = if op.is_int_div_rem() { harmless_operand(c, op, y, true)? } else { y };
            shuffle_result(c, op, [x, y], mask)
        }
        binary(op, imm(constant), once(shuffle(mask, y, POISON))) if !op.is_int_div_rem() => {
            let x = unshuffled(c, constant, &c.mask(mask), y)?;
            shuffle_result(c, op, [x, y], mask)
        }
    }
}

fn shuffle_result(c: &mut Combiner, op: BinOp, [x, y]: [Value; 2], mask: Indices) -> Outcome {
    let result = c.emit((op, c.flags(c.current)), x, y);
    c.make_shuffle(result, None, &c.mask(mask))
}

/// The constant like `source` that `mask` would shuffle into `constant`.
pub fn unshuffled(c: &mut Combiner, constant: Value, mask: &[u32], source: Value) -> Option<Value> {
    let count = c.fixed_lanes(c.ty(source)).filter(|&count| count as usize <= mask.len())? as usize;
    let mut lanes = vec![c.poison(c.scalar_type(c.ty(constant))); count];
    for (index, (&from, lane)) in mask.iter().zip(c.const_elements(constant)?).enumerate() {
        if from != POISON_LANE {
            let earlier = std::mem::replace(lanes.get_mut(from as usize)?, lane);
            (index < count && (earlier == lane || c.is_poison(earlier))).then_some(())?;
        }
    }
    Some(c.const_vector(&lanes))
}

/// `splat x + (splat y + z)` → `splat (x + y) + z`
#[rule]
pub fn join_splats(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, once(shuffle(mask, x, UNDEF)), inner @ once(binary(op, a, b)))
            if op.is_commutative()
                && (!op.is_float() || c.has_flags(value, Flags::REASSOC | Flags::NSZ))
                && c.ty(x) == c.ty(value) =>
        {
            let (count, lane) = (c.fixed_lanes(c.ty(value))?, splat_lane(&c[mask])?);
            let (y, z) =
                [(b, a), (a, b)].into_iter().find(|&(y, _)| is_splat_of_lane(c, y, lane))?;
            let flags = (c.flags(value) & c.flags(inner)).fast_math();
            let joined = c.emit((op, flags), x, y);
            let spread = c.shuffle(joined, None, &vec![lane; count as usize]);
            c.make((op, flags), spread, z)
        }
    }
}
