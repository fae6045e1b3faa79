//! Rules for `shufflevector`.

use wavepass_ir::POISON_LANE;

use super::masks::Shuffle;
use super::{as_insertion, blends, hoisted, subvectors};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_entries, into_select};
use crate::instcombine::shared::demanded_lanes;
use crate::instcombine::shared::shuffles::is_first_lane_splat;

pub static RULES: Rules = rules! {
    hoisted::drop_inner_splat,
    splat_from_one_source,
    hoisted::shuffle_before_bitcasts,
    hoisted::simplify_through_bitcast,
    use_one_source,
    splat_from_first_lane,
    blends::blend_first_from_left,
    blends::merge_blends,
    blends::blend_into_constant,
    blends::blend_before_operation,
    subvectors::truncate_lanes,
    subvectors::narrow_select,
    hoisted::shuffle_before_sign_change,
    hoisted::shuffle_before_cast,
    demanded_lanes::simplify_lanes,
    subvectors::narrow_to_inserted_scalar,
    subvectors::shorten_inner_mask,
    bypass_insertion,
    subvectors::join_widened_sources,
    shuffle_cases,
    hoisted::reorder_expression,
    subvectors::read_slice_as_scalar,
    merge_shuffles,
};

/// `shuffle(x, y, <0, 0>)` → `shuffle(x, poison, <0, 0>)`
#[rule]
fn splat_from_one_source(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, _, unread) if !c.is_poison(unread) && is_first_lane_splat(&c[mask]) => {
            let poison = c.poison_like(unread);
            c.change(1, poison)
        }
    }
}

/// `shuffle(x, x)` and `shuffle(undef, x)` → `shuffle(x, poison)`
#[rule]
fn use_one_source(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, x, x) => {
            let shuffle = Shuffle::of(c, value)?;
            c.make_shuffle(x, None, &shuffle.remapped(|lane| lane % shuffle.count))
        }
        shuffle(_, UNDEF, x) if !x.is_constant() => Shuffle::of(c, value)?.commute(c),
    }
}

/// `shuffle(insert(poison, x, 2), <2, 2>)` → `shuffle(insert(poison, x, 0), <0, 0>)`
#[rule]
fn splat_from_first_lane(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, once(insert(POISON, scalar, int(lane))), POISON) if !lane.is_zero() => {
            let splat =
                Some(Shuffle::of(c, value)?.remapped(|_| 0)).filter(|splat| *splat != c[mask])?;
            let blank = c.poison_like(value);
            let source = c.insert(blank, scalar, 0);
            c.make_shuffle(source, None, &splat)
        }
    }
}

/// A shuffle that ignores an inserted lane skips it; one that takes only that lane is an insertion
#[rule]
fn bypass_insertion(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, insert(_, _, _), _) | shuffle(_, _, insert(_, _, _)) => {
            let shuffle = Shuffle::of(c, value)?;
            for side in 0..2 {
                if let Some((rest, _, lane)) = as_insertion(c, shuffle.sources[side])
                    && !shuffle.mask.contains(&(lane + side as u32 * shuffle.count))
                {
                    return c.change(side, rest);
                }
            }
            let commuted = shuffle.commuted();
            [shuffle, commuted].into_iter().find_map(
                |Shuffle { sources: [insert, other], mask, count }| {
                    let (_, scalar, lane) =
                        as_insertion(c, insert).filter(|_| mask.len() == count as usize)?;
                    let mut moved = mask
                        .iter()
                        .zip(0..)
                        .filter(|&(&from, index)| from != POISON_LANE && from != index + count);
                    let (_, place) = moved
                        .next()
                        .filter(|&(&from, _)| from == lane && moved.next().is_none())?;
                    c.make_insert(other, scalar, place)
                },
            )
        }
    }
}

/// `shuffle(phi(a, b), c)` → `phi(shuffle(a, c), shuffle(b, c))`, and the same for a `select`
#[rule]
fn shuffle_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, cases @ select(p, _, _), constant(other))
            if c.ty(p) == Type::I1 && (c.is_poison(other) || c.facts().is_never_poison(p)) =>
        {
            into_select(c, cases, false)
        }
        shuffle(_, cases @ phi(_), constant(_)) => into_entries(c, cases, true),
    }
}

/// `shuffle(shuffle(a, m1), m2)` → `shuffle(a, m)`, if `m` is a splat or one of the two masks
#[rule]
fn merge_shuffles(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, shuffle(_, _, _), _) | shuffle(_, _, shuffle(_, _, _)) => {
            let outer = Shuffle::of(c, value)?;
            let is_unary = c.is_poison(outer.sources[1]);
            let mut left = if is_unary {
                Shuffle::of(c, outer.sources[0])
            } else {
                Shuffle::unary(c, outer.sources[0])
            };
            let mut right = Shuffle::unary(c, outer.sources[1]);
            let is_shared = left
                .as_ref()
                .zip(right.as_ref())
                .is_some_and(|(a, b)| a.sources[0] == b.sources[0]);
            if !is_shared {
                left = left.filter(|inner| is_unary || inner.count == outer.count);
                right = right.filter(|inner| inner.count == outer.count);
            }
            let count = left.as_ref().or(right.as_ref())?.count;
            let through = |inner: &Option<Shuffle>, lane: u32| {
                inner.as_ref().map_or(lane, |inner| {
                    Some(inner.mask[lane as usize])
                        .filter(|&from| from < count || !c.is_poison(inner.sources[1]))
                        .unwrap_or(POISON_LANE)
                })
            };
            let origin = |inner: &Option<Shuffle>, side: usize| {
                inner.as_ref().map_or(outer.sources[side], |inner| inner.sources[0])
            };
            let is_one_source = origin(&left, 0) == origin(&right, 1);
            let mask = outer.remapped(|lane| match lane.checked_sub(outer.count) {
                None => through(&left, lane),
                Some(_) if is_unary => POISON_LANE,
                Some(lane) => {
                    through(&right, lane).saturating_add(if is_one_source { 0 } else { count })
                }
            });
            let mut defined = mask.iter().filter(|&&lane| lane != POISON_LANE);
            let is_splat = defined.next().is_none_or(|first| defined.all(|lane| lane == first));
            (is_splat
                || mask == outer.mask
                || [&left, &right].into_iter().flatten().any(|inner| inner.mask == mask))
            .then_some(())?;
            let second = match (&left, &right) {
                (Some(inner), _) if is_unary || is_shared => inner.sources[1],
                (_, inner) => inner.as_ref().map_or(outer.sources[1], |inner| inner.sources[0]),
            };
            c.make_shuffle(
                left.map_or(outer.sources[0], |inner| inner.sources[0]),
                Some(second),
                &mask,
            )
        }
    }
}
