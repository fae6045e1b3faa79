//! Rules for `insertelement`.

use wavepass_ir::POISON_LANE;

use super::shuffle::is_lane_select;
use super::{MAX_CHAIN, as_insertion, lane_of, widen_index};
use crate::instcombine::casts;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes;

pub static RULES: Rules = rules! {
    widen_index,
    sort_insertions,
    casts::insert_before_cast,
    widen_source,
    gather_into_shuffle,
    demanded_lanes::simplify_lanes,
    merge_constant_lanes,
    insert_constant_first,
    recognize_splat,
    extend_shuffle,
};

/// Whether the chain of insertions goes on after `insert`.
fn is_inner_link(m: &Module, insert: Value) -> bool {
    m.sole_use(insert).is_some_and(|slot| is!(m, m.user(slot), insert(_, _, _)))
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

/// `insert(v, a[0], 0)` → `insert(v, widen(a)[0], 0)`, so that the chain can become a shuffle
#[rule]
fn widen_source(c: &mut Combiner, insert: Value) -> Outcome {
    match insert {
        insert(_, extract @ extract(source, int(_)), int(_)) if !is_inner_link(c, insert) => {
            let (narrow, wide) = (c.fixed_lanes(c.ty(source))?, c.fixed_lanes(c.ty(insert))?);
            let block = c.block_of(c.current);
            let position = match source.as_inst().filter(|&inst| c[inst].op != Op::Phi) {
                Some(inst) => c.after(inst),
                None => c.first_insertion_point(c.block_of(extract.as_inst()?)),
            };
            (narrow < wide && c.block_at(position) == block && !source.is_constant())
                .then_some(())?;
            let mask: Vec<u32> =
                (0..wide).map(|lane| if lane < narrow { lane } else { POISON_LANE }).collect();
            let widened = c.at(position, |c| c.shuffle(source, None, &mask));
            if source.as_inst().is_some_and(|inst| c[inst].op != Op::Phi) {
                c.set_location(widened, None);
            }
            for old in c
                .inst_users(source)
                .filter(|&user| c[user].op == Op::ExtractElement && c.block_of(user) == block)
                .collect::<Vec<_>>()
            {
                let new = c.at(old, |c| c.extract(widened, c.operand(old, 1), ""));
                c.replace(old.into(), new);
                c.requeue(old);
            }
            gather_into_shuffle(c, insert).or(Some(Changed))
        }
    }
}

/// `insert(insert(v, a[0], 0), a[1], 1)` → `shuffle(v, a, ...)`
#[rule]
fn gather_into_shuffle(c: &mut Combiner, insert: Value) -> Outcome {
    match insert {
        insert(_, extract(_, _), _) => {
            let count = c.fixed_lanes(c.ty(insert)).filter(|_| !is_inner_link(c, insert))?;
            let moved = |link: Value| {
                let (rest, scalar, to) = as_insertion(c, link)?;
                let (source, from) =
                    find!(c, scalar, extract(source, int(from)) => (source, from))?;
                Some((rest, source, lane_of(c, source, &from)?, to))
            };
            // The last link names the right side. The chain ends at the left side, or takes lanes from it.
            let ((_, right, ..), mut left, mut link) = (moved(insert)?, None, insert);
            let (width, mut mask) = (c.fixed_lanes(c.ty(right))?, vec![None; count as usize]);
            let mut first_from_left = None;
            for _ in 0..MAX_CHAIN {
                let Some((rest, source, from, to)) = moved(link) else { break };
                if source != right && *left.get_or_insert(source) != source {
                    break;
                }
                if source != right {
                    first_from_left.get_or_insert((link, mask.clone()));
                }
                mask[to as usize].get_or_insert(from + if source == right { width } else { 0 });
                link = rest;
            }
            let is_complete =
                c.is_poison(link) || link == right || left.is_none_or(|left| left == link);
            if let Some((start, early)) = first_from_left
                .filter(|_| !is_complete || left.map(|left| c.ty(left)) != Some(c.ty(right)))
            {
                (link, mask, left) = (start, early, None);
            }
            let rest = |lane: u32| {
                if c.is_poison(link) {
                    POISON_LANE
                } else if link == right && left.is_some() {
                    lane + width
                } else {
                    lane
                }
            };
            let mask: Vec<u32> =
                mask.iter().zip(0..).map(|(source, lane)| source.unwrap_or(rest(lane))).collect();
            let left =
                left.unwrap_or_else(|| if c.is_poison(link) { c.poison_like(right) } else { link });
            (c.ty(left) == c.ty(right)).then(|| c.make_shuffle(left, Some(right), &mask))?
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
            let is_splat = all(&|_| 0) && is!(c, source, insert(UNDEF, &scalar, 0));
            let is_own_lane = find!(c, scalar, extract(&source, int(i)) => lane_of(c, source, &i))
                == Some(Some(lane));
            (is_splat || (is_own_lane && all(&|place| place) && c.ty(source) != c.ty(value)))
                .then_some(())?;
            mask[lane as usize] = if is_splat { 0 } else { lane };
            c.make_shuffle(source, None, &mask)
        }
    }
}
