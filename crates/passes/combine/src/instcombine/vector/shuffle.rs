//! Rules for `shufflevector`.

use wavepass_ir::POISON_LANE;

use super::as_insertion;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;
use crate::instcombine::shared::demanded_lanes;

/// How deep an expression is rebuilt with its lanes in another order.
const MAX_REORDER_DEPTH: u32 = 5;

pub static RULES: Rules = rules! {
    use_one_source,
    splat_from_first_lane,
    select_first_from_left,
    merge_lane_selects,
    select_into_constant,
    demanded_lanes::simplify_lanes,
    shorten_inner_mask,
    bypass_insertion,
    join_widened_sources,
    shuffle_entries,
    reorder_expression,
    merge_shuffles,
};

/// A shuffle of vectors of fixed length, taken apart.
struct Shuffle {
    sources: [Value; 2],
    mask: Vec<u32>,
    /// The lanes of each source.
    count: u32,
}

impl Shuffle {
    fn of(m: &Module, value: Value) -> Option<Shuffle> {
        let (a, b, mask) = m.as_shuffle(value)?;
        Some(Shuffle { sources: [a, b], mask: mask.to_vec(), count: m.fixed_lanes(m.ty(a))? })
    }

    fn unary(m: &Module, value: Value) -> Option<Shuffle> {
        Self::of(m, value).filter(|shuffle| m.is_poison(shuffle.sources[1]))
    }

    fn remapped(&self, change: impl Fn(u32) -> u32) -> Vec<u32> {
        self.mask
            .iter()
            .map(|&lane| if lane == POISON_LANE { lane } else { change(lane) })
            .collect()
    }

    fn commuted(&self) -> Shuffle {
        Shuffle {
            sources: [self.sources[1], self.sources[0]],
            mask: self.remapped(|lane| (lane + self.count) % (2 * self.count)),
            count: self.count,
        }
    }

    /// Whether each lane stays in place, and some come from either source.
    fn is_select(&self) -> bool {
        is_lane_select(&self.mask, self.count)
            && self.mask.iter().any(|&lane| lane < self.count)
            && self.commuted().mask.iter().any(|&lane| lane < self.count)
    }

    /// Whether each lane of the first source stays in place, or is left out.
    fn is_identity(&self) -> bool {
        self.mask
            .iter()
            .zip(0..)
            .all(|(&lane, index)| lane == POISON_LANE || (lane == index && index < self.count))
    }

    fn make(&self, c: &mut Combiner) -> Outcome {
        c.make_shuffle(self.sources[0], Some(self.sources[1]), &self.mask)
    }
}

pub fn is_lane_select(mask: &[u32], count: u32) -> bool {
    mask.len() == count as usize
        && mask.iter().zip(0..).all(|(&lane, index)| lane == POISON_LANE || lane % count == index)
}

/// `shuffle(x, x)` and `shuffle(undef, x)` → `shuffle(x, poison)`
#[rule]
fn use_one_source(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, x, x) => {
            let shuffle = Shuffle::of(c, value)?;
            c.make_shuffle(x, None, &shuffle.remapped(|lane| lane % shuffle.count))
        }
        shuffle(_, UNDEF, x) if !x.is_constant() => Shuffle::of(c, value)?.commuted().make(c),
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

/// `shuffle(a, b, <4, 1>)` → `shuffle(b, a, <0, 5>)`
#[rule]
fn select_first_from_left(c: &mut Combiner, value: Value) -> Outcome {
    let shuffle = Shuffle::of(c, value)
        .filter(|shuffle| shuffle.is_select() && !c.is_undef_like(shuffle.sources[1]))?;
    (shuffle.mask[0] >= shuffle.count && shuffle.mask[0] != POISON_LANE).then_some(())?;
    c.set_op(value, Op::ShuffleVector(c.indices(&shuffle.commuted().mask)));
    c.swap_operands(0, 1);
    Some(Changed)
}

/// `select(x, select(x, y))` → `select(x, y)`, for shuffles that keep lanes in place
#[rule]
fn merge_lane_selects(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, _, shuffle(_, _, _)) | shuffle(_, shuffle(_, _, _), _) => {
            let shuffle = Shuffle::of(c, value).filter(Shuffle::is_select)?;
            [shuffle.commuted(), shuffle].into_iter().find_map(|outer| {
                let inner = Shuffle::of(c, outer.sources[1]).filter(|inner| {
                    inner.is_select() && inner.sources.contains(&outer.sources[0])
                })?;
                let inner =
                    if inner.sources[0] == outer.sources[0] { inner } else { inner.commuted() };
                let mask = outer.remapped(|lane| {
                    if lane < outer.count {
                        lane
                    } else {
                        inner.mask[(lane - outer.count) as usize]
                    }
                });
                Shuffle { mask, ..inner }.make(c)
            })
        }
    }
}

/// `select(x * c, x)` → `x * select(c, 1)`, for a shuffle that keeps lanes in place
#[rule]
fn select_into_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, binary(_, x, _), x) | shuffle(_, x, binary(_, x, _)) => {
            let shuffle = Shuffle::of(c, value)
                .filter(|shuffle| shuffle.is_select() && !shuffle.mask.contains(&POISON_LANE))?;
            [shuffle.commuted(), shuffle].into_iter().find_map(
                |Shuffle { sources: [changed, x], mask, .. }| {
                    let (op, constant) =
                        find!(c, changed, binary(op, &x, imm(constant)) => (op, constant))?;
                    let identity = c
                        .right_identity(op, c.ty(x))
                        .filter(|_| !op.is_float() || c.facts().fp_class(x).is_never_nan())?;
                    if op.is_float() && c.flags(changed).contains(Flags::NINF) {
                        c.warn_of_miscompile("`ninf` spreads to lanes that may be infinite");
                    }
                    let mixed = c.shuffle(constant, Some(identity), &mask);
                    c.make((op, c.flags(changed)), x, mixed)
                },
            )
        }
    }
}

/// The first lanes of `shuffle(a, b, m)` → `shuffle(a, b, the first lanes of m)`
#[rule]
fn shorten_inner_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, source @ once(shuffle(_, _, _)), POISON) => {
            let outer = Shuffle::of(c, value)
                .filter(|outer| outer.is_identity() && outer.mask.len() < outer.count as usize)?;
            let inner = Shuffle::of(c, source)?;
            Shuffle { mask: outer.remapped(|lane| inner.mask[lane as usize]), ..inner }.make(c)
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

/// `shuffle(widen x, widen y)` → `shuffle(x, y)`
#[rule]
fn join_widened_sources(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, left @ shuffle(_, _, _), right @ shuffle(_, _, _)) => {
            let outer = Shuffle::of(c, value)?;
            let widening = |source| {
                Shuffle::unary(c, source).filter(|inner| {
                    inner.is_identity()
                        && inner.count < outer.count
                        && inner.count.is_power_of_two()
                })
            };
            let (a, b) = (widening(left)?, widening(right)?);
            (a.count == b.count
                && outer.count.is_power_of_two()
                && outer.mask.len().is_power_of_two())
            .then_some(())?;
            let mask = outer.remapped(|lane| {
                if lane < outer.count {
                    a.mask[lane as usize]
                } else {
                    b.mask[(lane - outer.count) as usize].saturating_add(a.count)
                }
            });
            c.make_shuffle(a.sources[0], Some(b.sources[0]), &mask)
        }
    }
}

/// `shuffle(phi(a, b), c)` → `phi(shuffle(a, c), shuffle(b, c))`
#[rule]
fn shuffle_entries(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, cases @ phi(_), constant(_)) => into_phi(c, cases),
    }
}

/// `shuffle(insert(c, x, 0) + d, m)` → the same expression, built in that order
#[rule]
fn reorder_expression(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, source, POISON)
            if c.fixed_lanes(c.ty(source)).is_some()
                && can_reorder(c, source, &c[mask], MAX_REORDER_DEPTH) =>
        {
            reordered(c, source, &c.mask(mask)).map(Replaced)
        }
    }
}

fn can_reorder(c: &Combiner, value: Value, mask: &[u32], depth: u32) -> bool {
    let operands =
        || c.operands(value).iter().all(|&operand| can_reorder(c, operand, mask, depth - 1));
    match c.op(value) {
        _ if value.is_constant() => c.is_immediate(value),
        _ if depth == 0 || !c.has_one_use(value) => false,
        Some(Op::InsertElement) => as_insertion(c, value).is_some_and(|(rest, _, lane)| {
            mask.iter().filter(|&&from| from == lane).count() <= 1
                && can_reorder(c, rest, mask, depth - 1)
        }),
        Some(Op::Binary(op)) if op.is_int_div_rem() && mask.contains(&POISON_LANE) => false,
        Some(Op::Cast(BitCast | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast)) => false,
        Some(Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_)) => {
            Some(mask.len() as u32) <= c.fixed_lanes(c.ty(value)) && operands()
        }
        _ => false,
    }
}

fn reordered(c: &mut Combiner, value: Value, mask: &[u32]) -> Option<Value> {
    let Some(inst) = value.as_inst() else { return Some(c.shuffle(value, None, mask)) };
    if let Some((rest, scalar, lane)) = as_insertion(c, value) {
        let rest = reordered(c, rest, mask)?;
        return Some(
            mask.iter()
                .position(|&from| from == lane)
                .map_or(rest, |place| c.at(inst, |c| c.insert(rest, scalar, place as u32))),
        );
    }
    let operands: Values = Values::from_slice(c.operands(inst))
        .into_iter()
        .map(|operand| reordered(c, operand, mask))
        .collect::<Option<_>>()?;
    Some(c.at(inst, |c| {
        c.emit_op(
            c[inst].op,
            if let Op::Cast(_) = c[inst].op { Flags::empty() } else { c[inst].flags },
            c.shuffle_type(c.ty(value), mask.len()),
            &operands,
            b"",
        )
    }))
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
            let mask = outer.remapped(|lane| match lane.checked_sub(outer.count) {
                None => through(&left, lane),
                Some(_) if is_unary => POISON_LANE,
                Some(lane) => {
                    through(&right, lane).saturating_add(if is_shared { 0 } else { count })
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
