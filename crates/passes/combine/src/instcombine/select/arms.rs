//! Rules that move what the arms of a `select` have in common out of it.

use crate::instcombine::prelude::*;

/// A choice on the condition of the current `select`: `instead` where that chooses `arm`, and
/// `otherwise` elsewhere.
fn choose(
    c: &mut Combiner,
    arm: Value,
    instead: Value,
    otherwise: Value,
    name: impl AsRef<[u8]>,
) -> Value {
    let (p, yes) = c.pair(c.current.into());
    if arm == yes {
        c.select(p, instead, otherwise, name)
    } else {
        c.select(p, otherwise, instead, name)
    }
}

/// `p ? x + y : x - z` → `x + (p ? y : -z)`
#[rule]
pub fn select_the_addend(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            _,
            sum @ once(commuted(op @ (Add | FAdd), x, y)),
            difference @ once(binary(Sub | FSub, x, z)),
        )
        | select(
            _,
            difference @ once(binary(Sub | FSub, x, z)),
            sum @ once(commuted(op @ (Add | FAdd), x, y)),
        ) => {
            let flags = (c.flags(sum) & c.flags(difference)).fast_math();
            let negation = if op == Add { c.emit(Sub, 0, z) } else { c.fneg(z, flags) };
            let addend = choose(c, sum, y, negation, c.suffixed(value, ".p"));
            c.make((op, flags), x, addend)
        }
    }
}

/// `p ? x + a : x + b` → `x + (p ? a : b)`, and the same for casts
#[rule]
pub fn hoist_from_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes @ once(_), no @ once(_))
            if yes.as_inst().and(no.as_inst()).is_some() && c.op(yes) == c.op(no) =>
        {
            let (op, flags, name) =
                (c.op(yes)?, c.flags(yes) & c.flags(no), c.suffixed(value, ".v"));
            let commutes = match op {
                Op::Cast(_) | Op::FNeg => {
                    let (a, b) = (c.operand(yes, 0), c.operand(no, 0));
                    let fits = c.ty(p) == Type::I1 || c.ty(p) == c.compare_type(c.ty(a));
                    let chosen = (fits && c.ty(a) == c.ty(b)).then(|| c.select(p, a, b, name))?;
                    return c.make_op(op, flags.fast_math(), c.ty(value), &[chosen]);
                }
                Op::Binary(op) if !op.is_int_div_rem() => op.is_commutative(),
                Op::Gep(_) if c.as_indexing(yes).and(c.as_indexing(no)).is_some() => false,
                Op::Call(_)
                    if is!(c, value, select(_, min_max(kind, _, _), min_max(kind, _, _))) =>
                {
                    true
                }
                _ => return None,
            };
            let ((a, b), (x, y)) = (c.pair(yes), c.pair(no));
            let (shared, first, second, is_left) = match () {
                () if a == x => (a, b, y, true),
                () if b == y => (b, a, x, false),
                () if commutes && a == y => (a, b, x, true),
                () if commutes && b == x => (b, a, y, true),
                () => return None,
            };
            if let Some(intrinsic) = c.called_intrinsic(yes) {
                let chosen = c.select(p, first, second, "minmaxop");
                return c.make_call(intrinsic, &[chosen, shared], flags);
            }
            let chosen = c.select(p, first, second, name);
            c.make_op(
                op,
                flags,
                c.ty(value),
                &if is_left { [shared, chosen] } else { [chosen, shared] },
            )
        }
    }
}

/// `p ? zext q : c` → `zext (p ? q : c)`, where the narrow type is that of the condition's operands
#[rule]
pub fn select_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, extended @ once(cast(cast @ (ZExt | SExt), x)), constant(wide))
        | select(p, constant(wide), extended @ once(cast(cast @ (ZExt | SExt), x)))
            if c.is_bool(x) || (c.is_compare(p) && c.ty(c.operand(p, 0)) == c.ty(x)) =>
        {
            let narrow = c.narrowed_constant(wide, c.ty(x), cast)?;
            let chosen = choose(c, extended, x, narrow, "narrow");
            c.make_cast(cast, chosen)
        }
    }
}

/// `p ? gep q, i : q` → `gep q, (p ? i : 0)`
#[rule]
pub fn select_the_index(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, address @ once(gep(source, base, index)), base)
        | select(_, base, address @ once(gep(source, base, index)))
            if c.as_indexing(address).is_some() =>
        {
            let zero = c.int(index, 0);
            let chosen = choose(c, address, index, zero, c.suffixed(value, ".idx"));
            c.make_op(Op::Gep(source), c.flags(address), c.ty(address), &[base, chosen])
        }
    }
}

/// `p ? x + y : x` → `x + (p ? y : 0)`
#[rule]
pub fn select_the_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, changed @ once(commuted(op, x, y)), x)
        | select(_, x, changed @ once(commuted(op, x, y)))
            if !x.is_constant() && !op.is_int_div_rem() && !op.is_float() =>
        {
            let identity = c.right_identity(op, c.ty(x))?;
            let is_bit = |a: Value, b: Value| c.is_zero(a) && is!(c, b, 1 | -1);
            (!y.is_constant() || is_bit(y, identity) || is_bit(identity, y)).then_some(())?;
            let chosen = choose(c, changed, y, identity, "");
            c.take_name(chosen, changed);
            c.make((op, c.flags(changed)), x, chosen)
        }
    }
}
