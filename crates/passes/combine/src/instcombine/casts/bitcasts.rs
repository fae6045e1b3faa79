//! Rules that move a `bitcast` towards the ends of an expression.

use wavepass_ir::MdKind;

use crate::instcombine::prelude::*;

/// Both `sides` in the type of the current cast, if that undoes a cast of one or it `is_free` anyway.
fn cast_both(c: &mut Combiner, [a, b]: [Value; 2], is_free: bool) -> Option<[Value; 2]> {
    let ty = c.ty(c.current);
    let sides = match [a, b]
        .map(|side| find!(c, side, once(bitcast(x)) if c.ty(x) == ty && !x.is_constant() => x))
    {
        [Some(x), _] => [x, b],
        [_, Some(y)] => [a, y],
        _ => is_free.then_some([a, b])?,
    };
    Some(sides.map(|side| emit!(c, bitcast(side))))
}

/// `bitcast (bitcast x & y)` → `x & bitcast y`, on vectors, also for a constant `y`
#[rule]
pub fn cast_operands_of_logic(c: &mut Combiner, value: Value) -> Outcome {
    let are_vectors =
        |c: &Combiner, operand| c.is_vector(c.ty(operand)) && c.is_vector(c.ty(value));
    match value {
        bitcast(once(binary(op @ (And | Or | Xor), a, b)))
            if are_vectors(c, a) && c.is_int_like(c.ty(value)) =>
        {
            let [x, y] = cast_both(c, [a, b], b.is_constant())?;
            c.make(op, x, y)
        }
        bitcast(once(commuted(
            op @ (And | Or | Xor),
            bits @ once(bitcast(float)),
            once(bitcast(y)),
        ))) if are_vectors(c, bits)
            && c.is_float_like(c.ty(value))
            && c.is_float_like(c.ty(float))
            && c.is_int_like(c.ty(y)) =>
        {
            make!(c, bitcast(binary(op, bitcast(bits).to(c.ty(y)), y)))
        }
    }
}

/// `bitcast (p ? bitcast x : y)` → `p ? x : bitcast y`
#[rule]
pub fn cast_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(old @ once(select(p, yes, no)))
            if c.is_vector(c.ty(value)) == c.is_vector(c.ty(yes))
                && (c.ty(p) == Type::I1 || c.ty(p) == c.compare_type(c.ty(value))) =>
        {
            let [yes, no] = cast_both(c, [yes, no], false)?;
            let new = c.new_op(Op::Select, Flags::empty(), c.ty(value), &[p, yes, no]);
            c.copy_attachments(new, old.as_inst()?, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
            Some(Made(new))
        }
    }
}

/// `bitcast ((bitcast x & sign) | y)` → `copysign(bitcast y, x)`, if `y` has no sign
#[rule]
pub fn recognize_copysign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        bitcast(or(and(lanewise(x), SIGN), y))
            if c.ty(x) == c.ty(value)
                && c.is_float_like(c.ty(x))
                && c.facts().is_non_negative(y) =>
        {
            replace!(c, copysign(bitcast(y), x))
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
