//! Rules that move a `bitcast` towards the ends of an expression.

use crate::instcombine::prelude::*;

/// `bitcast (trunc (bitcast v))` → `shuffle v`, and the same for `zext`
#[rule]
pub fn resize_as_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(resized @ cast(Trunc | ZExt, bitcast(vector)))
            if c.is_int(c.ty(resized))
                && c.width(vector) == c.width(value)
                && !c.data_layout.is_big_endian() =>
        {
            let (from, to) = c.fixed_lanes(c.ty(vector)).zip(c.fixed_lanes(c.ty(value)))?;
            let lanes =
                c.cast(BitCast, vector, c.vector_type(c.scalar_type(c.ty(value)), from), "");
            let zeros = (to > from).then(|| c.int(lanes, 0));
            c.make_shuffle(lanes, zeros, &(0..to).map(|lane| lane.min(from)).collect::<Vec<_>>())
        }
    }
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
        bitcast(once(insert(once(bitcast(x)), y, 0)))
            if c.ty(x) == c.ty(value) && !c.data_layout.is_big_endian() =>
        {
            let (wide, narrow) = c.int_bits(c.ty(x)).zip(c.int_bits(c.ty(y)))?;
            let is_native = matches!(wide, 8 | 16 | 32) || c.data_layout.is_legal_int(wide);
            let high =
                is_native.then(|| c.emit(And, x, ApInt::high_bits_set(wide, wide - narrow)))?;
            let low = c.cast(ZExt, y, c.ty(x), "");
            c.make(Or, high, low)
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
    }
}

/// Both `sides` in the type of the current cast, if that undoes a cast or it `is_free` anyway.
fn cast_both(c: &mut Combiner, sides: [Value; 2], is_free: bool) -> Option<[Value; 2]> {
    let ty = c.ty(c.current);
    let is_source = |x: Value| c.ty(x) == ty && !x.is_constant();
    let known = sides.map(|side| find!(c, side, once(bitcast(x)) if is_source(x) => x));
    (is_free || known != [None, None]).then(|| {
        [0, 1].map(|index| known[index].unwrap_or_else(|| c.cast(BitCast, sides[index], ty, "")))
    })
}

/// `bitcast (bitcast x & y)` → `x & bitcast y`, on vectors of integers, also for a constant `y`
#[rule]
pub fn cast_operands_of_logic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(once(binary(op @ (And | Or | Xor), a, b)))
            if c.is_vector(c.ty(a)) && c.is_vector(c.ty(value)) && c.is_int_like(c.ty(value)) =>
        {
            let [x, y] = cast_both(c, [a, b], b.is_constant())?;
            c.make(op, x, y)
        }
    }
}

/// `bitcast (p ? bitcast x : y)` → `p ? x : bitcast y`
#[rule]
pub fn cast_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(once(select(p, yes, no)))
            if c.is_vector(c.ty(value)) == c.is_vector(c.ty(yes))
                && (c.ty(p) == Type::I1 || c.ty(p) == c.compare_type(c.ty(value))) =>
        {
            let [yes, no] = cast_both(c, [yes, no], false)?;
            c.make_select(p, yes, no)
        }
    }
}

/// `insert(undef, bitcast x, i)` and `insert(bitcast v, bitcast x, i)` → `bitcast insert(v, x, i)`
#[rule]
pub fn insert_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        insert(vector, lane @ bitcast(x), index) if !c.is_vector(c.ty(x)) => {
            let ty = c.with_scalar_type(c.ty(value), c.ty(x));
            let source = match find!(c, vector, bitcast(source) if c.ty(source) == ty => source) {
                Some(source) if c.has_one_use(vector) || c.has_one_use(lane) => source,
                None if c.has_one_use(lane) && c.is_poison(vector) => c.poison(ty),
                None if c.has_one_use(lane) && c.is_undef_like(vector) => c.undef(ty),
                _ => return None,
            };
            let early = c.emit_op(Op::InsertElement, Flags::empty(), ty, &[source, x, index], b"");
            c.make_cast(BitCast, early)
        }
    }
}
