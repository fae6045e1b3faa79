//! Casts that work on the lanes of a vector.

use wavepass_ir::POISON_LANE;

use crate::instcombine::prelude::*;

/// `bitcast (trunc (bitcast v))` → `shuffle v`, and the same for `zext`
#[rule]
pub fn resize_as_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(resized @ cast(Trunc | ZExt, bitcast(vector)))
            if c.is_int(c.ty(resized)) && c.width(vector) == c.width(value) =>
        {
            let (from, to) = c.fixed_lanes(c.ty(vector)).zip(c.fixed_lanes(c.ty(value)))?;
            let lanes =
                c.cast(BitCast, vector, c.vector_type(c.scalar_type(c.ty(value)), from), "");
            let zeros = (to > from).then(|| c.int(lanes, 0));
            let source = |lane: u32| match c.data_layout.is_big_endian() {
                true => (lane + from).checked_sub(to).unwrap_or(from),
                false => lane.min(from),
            };
            let mask: Vec<u32> = (0..to).map(source).collect();
            c.make_shuffle(lanes, zeros, &mask)
        }
    }
}

/// `bitcast (zext x | zext y << 32)` → `<x, y>`
#[rule]
pub fn pack_as_insertions(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(packed) if c.is_int(c.ty(packed)) && !packed.is_constant() => {
            let mut lanes = vec![None; c.fixed_lanes(c.ty(value))? as usize];
            place_in_lanes(c, packed, 0, &mut lanes, 0)?;
            if c.data_layout.is_big_endian() {
                lanes.reverse();
            }
            let filled = (0..).zip(lanes).filter_map(|(index, lane)| Some((index, lane?)));
            let zeros = c.int(value, 0);
            Some(Replaced(filled.fold(zeros, |vector, (index, lane)| {
                let index = c.const_u64(Type::I32, index);
                c.emit_op(
                    Op::InsertElement,
                    Flags::empty(),
                    c.ty(value),
                    &[vector, lane, index],
                    b"",
                )
            })))
        }
    }
}

/// Enters the pieces of `part` in `lanes`, from `first` on, if each fills a lane that is still empty.
fn place_in_lanes(
    c: &mut Combiner,
    part: Value,
    first: usize,
    lanes: &mut [Option<Value>],
    depth: u32,
) -> Option<()> {
    const MAX_DEPTH: u32 = 64;
    let lane_type = c.scalar_type(c.ty(c.current));
    let bits = c.scalar_bits(lane_type);
    if c.is_undef_or_poison(part) || c.is_null(part) {
        return Some(());
    }
    if c.ty(part) == lane_type {
        return lanes.get_mut(first)?.replace(part).is_none().then_some(());
    }
    if let Some(whole) = c.as_int(part).cloned() {
        return (0..whole.bits() / bits).try_for_each(|index| {
            let piece = c.const_ap_int(whole.extract_bits(bits, index * bits));
            let piece = c.cast(BitCast, piece, lane_type, "");
            place_in_lanes(c, piece, first + index as usize, lanes, depth)
        });
    }
    (part.as_inst().is_some() && c.has_one_use(part) && depth < MAX_DEPTH).then_some(())?;
    let (x, skipped) = match (c.op(part)?, c.operands(part)) {
        (Op::Cast(BitCast), &[x]) if !c.is_vector(c.ty(x)) => (x, 0),
        (Op::Cast(ZExt), &[x]) if c.width(x).is_multiple_of(bits) => (x, 0),
        (Op::Binary(Shl), &[x, n]) => {
            (x, c.as_int(n)?.to_u32().filter(|n| n.is_multiple_of(bits))? / bits)
        }
        (Op::Binary(Or), &[x, y]) => {
            (place_in_lanes(c, x, first, lanes, depth + 1).map(|()| y)?, 0)
        }
        _ => return None,
    };
    // What a shift moves out of a narrower part must not turn up in a later lane.
    let end = lanes.len().min(first + (c.width(part) / bits) as usize);
    place_in_lanes(c, x, first.checked_add(skipped as usize)?, &mut lanes[..end], depth + 1)
}

/// `bitcast <1 x T> v` → `bitcast v[0]`
#[rule]
pub fn unwrap_single_lane(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(vector) if c.fixed_lanes(c.ty(vector)) == Some(1) => {
            let first = c.null(Type::I32);
            let scalar = match c.is_vector(c.ty(value)) {
                true => find!(c, vector, insert(_, x, _) => x)?,
                false => c.extract(vector, first, ""),
            };
            c.make_cast(BitCast, scalar)
        }
    }
}

/// `bitcast insert(bitcast x, y, 0)` → `x & high | zext y`
#[rule]
pub fn insert_as_logic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(once(insert(once(bitcast(x)), y, int(index)))) if c.ty(x) == c.ty(value) => {
            let (wide, narrow) = c.int_bits(c.ty(x)).zip(c.int_bits(c.ty(y)))?;
            let lowest = if c.data_layout.is_big_endian() { wide / narrow - 1 } else { 0 };
            let is_native = matches!(wide, 8 | 16 | 32) || c.data_layout.is_legal_int(wide);
            (is_native && index.to_u32()? == lowest)
                .then(|| make!(c, or(and(x, ApInt::high_bits_set(wide, wide - narrow)), zext(y))))?
        }
    }
}

/// `bitcast shuffle(bitcast x, y)` → `shuffle(x, bitcast y)`, and `bitcast reverse(v)` → `bswap(bitcast v)`
#[rule]
pub fn cast_shuffled(c: &mut Combiner, value: Value) -> Outcome {
    let ty = c.ty(value);
    match value {
        bitcast(shuffled @ once(shuffle(mask, a, b))) if c.ty(a) == c.ty(shuffled) => {
            let (count, mask) = (c.fixed_lanes(c.ty(a))?, c.mask(mask));
            if c.fixed_lanes(ty) == Some(count)
                && [a, b].iter().any(|&side| is!(c, side, bitcast(x) if c.ty(x) == ty))
            {
                let [x, y] = [a, b].map(|side| emit!(c, bitcast(side)));
                return c.make_shuffle(x, Some(y), &mask);
            }
            let is_reversal = count.is_multiple_of(2)
                && (0..count)
                    .rev()
                    .zip(mask)
                    .all(|(mirror, lane)| lane == mirror || lane == POISON_LANE);
            let reversal = match (c.width(a), c.int_bits(ty).filter(|_| is_reversal)?) {
                (8, bits) if c.data_layout.is_legal_int(bits) => Intrinsic::BSWAP,
                (1, _) => Intrinsic::BITREVERSE,
                _ => return None,
            };
            make!(c, call(reversal, bitcast(a)))
        }
    }
}

/// `bitcast v[i]` → `(bitcast v)[i]`
#[rule]
pub fn cast_before_extraction(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(once(extract(vector, index))) if !c.is_vector(c.ty(value)) => {
            let lanes =
                c.cast(BitCast, vector, c.with_scalar_type(c.ty(vector), c.ty(value)), "bc");
            c.make_extract(lanes, index)
        }
        bitcast(once(extract(vector, _))) if c.fixed_lanes(c.ty(vector)) == Some(1) => {
            make!(c, bitcast(vector))
        }
    }
}

/// `trunc (splat x)` → `splat (trunc x)`
#[rule]
pub fn truncate_before_splat(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(once(shuffle(mask, x, UNDEF)))
            if c[mask].windows(2).all(|pair| pair[0] == pair[1])
                && c.fixed_lanes(c.ty(x))? <= c.fixed_lanes(c.ty(value))? =>
        {
            let narrow =
                emit!(c, trunc(x).to(c.with_scalar_type(c.ty(x), c.scalar_type(c.ty(value)))));
            c.make_shuffle(narrow, None, &c.mask(mask))
        }
    }
}

/// `trunc insert(undef, x, i)` → `insert(undef, trunc x, i)`, and the same for floats
#[rule]
pub fn truncate_before_insertion(c: &mut Combiner, value: Value) -> Outcome {
    let ty = c.ty(value);
    match value {
        cast(op @ (Trunc | FPTrunc), once(insert(base @ UNDEF, x, index))) => {
            let (base, narrow) =
                (c.fold_cast_to(op, base, ty)?, c.cast(op, x, c.scalar_type(ty), ""));
            c.make_op(Op::InsertElement, Flags::empty(), ty, &[base, narrow, index])
        }
    }
}

/// `trunc (extractelement v, i)` → `extractelement (bitcast v), j`
#[rule]
pub fn truncate_lane(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        trunc(source @ once(lshr(_, _) | extract(_, _) | bitcast(_))) => {
            let (wide, narrow) = (c.width(source), c.int_bits(c.ty(value))?);
            let (whole, skipped) = find!(c, source, lshr(x, int(amount)) => (x, amount.to_u32()?))
                .unwrap_or((source, 0));
            let (vector, lane, name) =
                find!(c, whole, extract(vector, int(lane)) => (vector, lane.to_u32()?, ""))
                    .or_else(|| find!(c, whole, bitcast(vector) => (vector, 0, "bc")))?;
            let total = c
                .fixed_lanes(c.ty(vector))
                .and(u32::try_from(c.primitive_bits(c.ty(vector))).ok())?;
            (wide.is_multiple_of(narrow) && skipped.is_multiple_of(narrow) && skipped < wide)
                .then_some(())?;
            let part =
                if c.data_layout.is_big_endian() { wide - narrow - skipped } else { skipped };
            let index = c
                .const_u64(Type::I32, (lane.checked_mul(wide)?.checked_add(part)? / narrow).into());
            let lanes = c.cast(BitCast, vector, c.vector_type(c.ty(value), total / narrow), name);
            c.make_extract(lanes, index)
        }
    }
}
