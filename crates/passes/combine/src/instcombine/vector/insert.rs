//! Rules for `insertelement`.

use wavepass_ir::POISON_LANE;

use super::{MAX_CHAIN, as_insertion, gather, is_inner_link, lane_of, widen_index};
use crate::instcombine::casts;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes;

pub static RULES: Rules = rules! {
    widen_index,
    sort_insertions,
    casts::insert_before_cast,
    gather::gather_into_shuffle,
    demanded_lanes::simplify_lanes,
    merge_constant_lanes,
    insert_constant_first,
    recognize_splat,
    extend_shuffle,
    insert_before_extension,
    insert_both_halves,
};

fn is_lane_select(mask: &[u32], count: u32) -> bool {
    mask.len() == count as usize
        && mask.iter().zip(0..).all(|(&lane, index)| lane == POISON_LANE || lane % count == index)
}

/// `insert(insert(v, x, 1), y, 0)` → `insert(insert(v, y, 0), x, 1)`
#[rule]
fn sort_insertions(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(once(insert(vector, x, int(first))), y, int(second)) if !x.is_constant() => {
            let (first, second) = (lane_of(c, vector, &first)?, lane_of(c, vector, &second)?);
            let sorted = (first > second).then(|| c.insert(vector, y, second))?;
            c.make_insert(sorted, x, first)
        }
    }
}

/// `insert(insert(v, c1, 0), c2, 1)` → `shuffle(v, <c1, c2, ...>)`, also onto such a shuffle
#[rule]
fn merge_constant_lanes(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(once(shuffle(mask, vector, constant(constants))), constant(scalar), int(index))
            if is_lane_select(&c[mask], c.fixed_lanes(c.ty(vector))?) =>
        {
            take_constant_lane(c, [vector, constants], c[mask].to_vec(), scalar, &index)
        }
        insert(once(insert(vector, constant(first), int(place))), constant(scalar), int(index)) => {
            let (count, place) = (c.fixed_lanes(c.ty(vector))?, lane_of(c, vector, &place)?);
            let mask =
                (0..count).map(|lane| if lane == place { lane + count } else { lane }).collect();
            let blank = c.poison_like(vector);
            let constants = c.insert(blank, first, place);
            take_constant_lane(c, [vector, constants], mask, scalar, &index)
        }
    }
}

/// The shuffle of `vector` and `constants` by `mask`, with `scalar` in one more lane.
fn take_constant_lane(
    c: &mut Combiner,
    [vector, constants]: [Value; 2],
    mut mask: Vec<u32>,
    scalar: Value,
    index: &ApInt,
) -> Outcome {
    let lane = lane_of(c, vector, index)?;
    mask[lane as usize] = lane + mask.len() as u32;
    let constants = c.insert(constants, scalar, lane);
    c.make_shuffle(vector, Some(constants), &mask)
}

/// `insert(insert(v, x, 0), c, 1)` → `insert(insert(v, c, 1), x, 0)`
#[rule]
fn insert_constant_first(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(once(insert(vector, x, int(first))), constant(scalar), int(second))
            if !x.is_constant() =>
        {
            let (first, second) = (lane_of(c, vector, &first)?, lane_of(c, vector, &second)?);
            let sorted = (first != second).then(|| c.insert(vector, scalar, second))?;
            c.make_insert(sorted, x, first)
        }
    }
}

/// `insert(insert(poison, x, 0), x, 1)` → `shuffle(insert(poison, x, 0), <0, 0>)`
#[rule]
fn recognize_splat(c: &mut Combiner, insert: Value) -> Outcome {
    match insert {
        insert(insert(_, x, _), x, _) => {
            let (mut rest, scalar, lane) =
                as_insertion(c, insert).filter(|_| !is_inner_link(c, insert))?;
            let (mut mask, mut first) =
                (vec![POISON_LANE; c.fixed_lanes(c.ty(insert))? as usize], None);
            mask[lane as usize] = 0;
            for _ in 0..MAX_CHAIN {
                let Some((inner, other, lane)) = as_insertion(c, rest) else { break };
                (other == scalar
                    && (c.has_one_use(rest) || (lane == 0 && as_insertion(c, inner).is_none())))
                .then_some(())?;
                (mask[lane as usize], first, rest) = (0, Some((rest, lane)), inner);
            }
            let (first, lane) = first.filter(|_| {
                mask.len() > 1 && (c.is_poison(rest) || !mask.contains(&POISON_LANE))
            })?;
            let blank = c.poison_like(insert);
            let source = if lane == 0 { first } else { c.insert(blank, scalar, 0) };
            c.make_shuffle(source, None, &mask)
        }
    }
}

/// `insert(splat x, x, i)` and `insert(shuffle(v, identity), v[i], i)` → the shuffle with one more lane
#[rule]
fn extend_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(shuffle(mask, source, POISON), scalar, int(index)) => {
            let (lane, mut mask) = (lane_of(c, value, &index)?, c[mask].to_vec());
            let all = |wanted: &dyn Fn(u32) -> u32| {
                mask.iter()
                    .zip(0..)
                    .all(|(&from, place)| from == POISON_LANE || from == wanted(place))
            };
            let is_splat = c.ty(source) == c.ty(value)
                && all(&|_| 0)
                && is!(c, source, insert(UNDEF, &scalar, 0));
            let is_own_lane = find!(c, scalar, extract(&source, int(i)) => lane_of(c, source, &i))
                == Some(Some(lane));
            (is_splat
                || (is_own_lane
                    && mask[lane as usize] != lane
                    && all(&|place| place)
                    && c.ty(source) != c.ty(value)))
            .then_some(())?;
            mask[lane as usize] = if is_splat { 0 } else { lane };
            c.make_shuffle(source, None, &mask)
        }
    }
}

/// `insert(ext v, ext x, i)` → `ext insert(v, x, i)`
#[rule]
fn insert_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(once(cast(op @ (FPExt | SExt | ZExt), vector)), cast(op, x), index)
            if c.scalar_type(c.ty(vector)) == c.ty(x) =>
        {
            let narrow = c.emit_op(
                Op::InsertElement,
                Flags::empty(),
                c.ty(vector),
                &[vector, x, index],
                b"",
            );
            c.make_cast(op, narrow)
        }
    }
}

/// `insert(insert(undef, trunc x, 0), trunc (x >> half), 1)` → `bitcast insert(undef, x, 0)`
#[rule]
fn insert_both_halves(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(insert(blank @ UNDEF, trunc(a), int(first)), trunc(b), int(second)) => {
            let count = c.fixed_lanes(c.ty(value)).filter(|count| count.is_multiple_of(2))?;
            let (first, half) = (lane_of(c, value, &first)?, c.width(value));
            let (low, high) = if c.data_layout.is_big_endian() { (b, a) } else { (a, b) };
            (first.is_multiple_of(2)
                && second.to_u32() == Some(first + 1)
                && c.width(low) == 2 * half
                && is!(c, high, lshr(&low, int(amount)) if amount.to_u32() == Some(half)))
            .then_some(())?;
            let blank = c.cast(BitCast, blank, c.vector_type(c.ty(low), count / 2), "");
            let whole = c.insert(blank, low, first / 2);
            c.make_cast(BitCast, whole)
        }
    }
}
