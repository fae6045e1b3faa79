//! Rules for shuffles that make a vector shorter or longer.

use wavepass_ir::POISON_LANE;

use super::masks::Shuffle;
use crate::instcombine::prelude::*;

/// `shuffle(bitcast x, <0, 2, 4>)` → `trunc x`
#[rule]
pub fn truncate_lanes(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, bitcast(x), POISON)
            if c.is_int_like(c.ty(value))
                && c.is_int_like(c.ty(x))
                && c.fixed_lanes(c.ty(x))? == c.fixed_lanes(c.ty(value))? =>
        {
            let ratio = Some(c.width(x) / c.width(value))
                .filter(|&ratio| ratio > 1 && ratio * c.width(value) == c.width(x))?;
            let lowest = if c.data_layout.is_big_endian() { ratio - 1 } else { 0 };
            let is_lowest =
                |(&lane, index): (&u32, u32)| lane == POISON_LANE || lane == index * ratio + lowest;
            c[mask].iter().zip(0..).all(is_lowest).then(|| c.make_cast(Trunc, x))?
        }
    }
}

/// `narrow(widen p ? a : b)` → `p ? narrow a : narrow b`
#[rule]
pub fn narrow_select(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, once(select(wide @ once(shuffle(_, p, POISON)), yes, no)), POISON) => {
            let outer = Shuffle::narrowing(c, value)?;
            Shuffle::widening(c, wide).filter(|inner| inner.count == outer.len())?;
            let [yes, no] = [yes, no].map(|arm| c.shuffle(arm, None, &outer.mask));
            c.make_select(p, yes, no)
        }
    }
}

/// `narrow(bitcast insert(v, x, 0))` → `bitcast x`
#[rule]
pub fn narrow_to_inserted_scalar(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, bitcast(insert(_, x, 0)), POISON)
            if c.is_valid_cast(BitCast, c.ty(x), c.ty(value)) =>
        {
            Shuffle::narrowing(c, value)?;
            c.make_cast(BitCast, x)
        }
    }
}

/// `narrow(shuffle(a, b, m))` → `shuffle(a, b, the first lanes of m)`
#[rule]
pub fn shorten_inner_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, source @ once(shuffle(_, _, _)), POISON) => {
            let (outer, inner) = (Shuffle::narrowing(c, value)?, Shuffle::of(c, source)?);
            Shuffle { mask: outer.remapped(|lane| inner.mask[lane as usize]), ..inner }.make(c)
        }
    }
}

/// `shuffle(widen x, widen y)` → `shuffle(x, y)`
#[rule]
pub fn join_widened_sources(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, left @ shuffle(_, _, _), right @ shuffle(_, _, _)) => {
            let (outer, a, b) =
                (Shuffle::of(c, value)?, Shuffle::widening(c, left)?, Shuffle::widening(c, right)?);
            (a.count == b.count
                && [a.count, outer.count, outer.len()].iter().all(|count| count.is_power_of_two()))
            .then_some(())?;
            let mask = outer.remapped(|lane| match lane.checked_sub(outer.count) {
                None => a.mask[lane as usize],
                Some(lane) => b.mask[lane as usize].saturating_add(a.count),
            });
            c.make_shuffle(a.sources[0], Some(b.sources[0]), &mask)
        }
    }
}

/// `bitcast (adjacent lanes of v) to T` → `(bitcast v to <n x T>)[i]`
#[rule]
pub fn read_slice_as_scalar(c: &mut Combiner, value: Value) -> Outcome {
    let is_worth_it = |&cast: &Value| {
        let joins_next = |next| is!(c, next, bitcast(_));
        is!(c, cast, bitcast(_))
            && !c.is_vector(c.ty(cast))
            && c.ty(cast) != Type::X86_AMX
            && !c.is_unused(cast)
            && !c.sole_use(cast).map(|slot| c.user(slot)).is_some_and(joins_next)
    };
    let casts: Values = c.users(value).filter(is_worth_it).collect();
    let slice = casts.first().and_then(|_| Shuffle::of(c, value))?;
    let (first, len, count) = (slice.mask[0], slice.len(), slice.count);
    (first.checked_add(len)? <= count
        && slice.mask.iter().copied().eq(first..first + len)
        && count.is_multiple_of(len)
        && !c.is_ptr_like(c.ty(value)))
    .then_some(())?;
    let (mut source, mut lane) = (slice.sources[0], first / len);
    if !first.is_multiple_of(len) {
        let mut mask = slice.mask;
        mask.resize(count as usize, POISON_LANE);
        (source, lane) = (c.shuffle(source, None, &mask), 0);
        c.rename(source, c.suffixed(value, ".extract"));
    }
    let (index, mut views) = (c.const_u64(Type::I64, lane.into()), Values::new());
    for cast in casts {
        let ty = c.vector_type(c.ty(cast), count / len);
        let known = views.iter().copied().find(|&view| c.ty(view) == ty);
        let view = known.unwrap_or_else(|| c.cast(BitCast, source, ty, c.suffixed(value, ".bc")));
        views.push(view);
        let scalar = c.extract(view, index, c.suffixed(value, ".extract"));
        c.replace(cast, scalar);
    }
    Some(Changed)
}
