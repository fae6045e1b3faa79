//! Comparisons of two values that went through the same operation.

use crate::instcombine::prelude::*;

/// `x * z < y * z` → `x < y`, or a test of `z` if it is known how `x` and `y` compare
#[rule]
pub fn cancel_factor(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, nsw(mul(x, z)), nsw(mul(z, y))) if predicate.is_signed() => {
            let factor = c.facts().known_bits(z);
            match () {
                () if factor.is_strictly_positive() => c.make(predicate, x, y),
                () if factor.is_negative() => c.make(predicate.swapped(), x, y),
                () if c.known_outcome(Slt, x, y) == Some(true) => c.make(predicate.swapped(), z, 0),
                () => c.known_outcome(Sgt, x, y)?.then(|| c.make(predicate, z, 0))?,
            }
        }
        icmp(predicate @ (Eq | Ne), a @ mul(x, z), b @ mul(z, y)) => {
            let (facts, is_lossless) = (c.facts(), !(c.flags(a) & c.flags(b)).is_empty());
            if is_lossless && facts.are_different(x, y) {
                return c.make(predicate, z, 0);
            }
            (facts.known_bits(z).one.bit(0) || (is_lossless && facts.is_non_zero(z)))
                .then(|| c.make(predicate, x, y))?
        }
        icmp(predicate, nuw(mul(x, z)), nuw(mul(z, y)))
            if predicate.is_unsigned() && c.facts().is_non_zero(z) =>
        {
            c.make(predicate, x, y)
        }
    }
}

/// `x op z < y op z` → `x < y`, for each operation that keeps or reverses order
#[rule]
pub fn compare_like_operations(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ binary(op, x, z), b @ binary(op, y, z))
            if c.has_one_use(a) || c.has_one_use(b) =>
        {
            let (shared, constant) = (c.flags(a) & c.flags(b), c.int_or_splat(z));
            let is_exact = shared.contains(Flags::EXACT);
            let keeps_order = match op {
                Add | Sub | Xor if predicate.is_equality() => true,
                Add | Sub | Xor if constant.as_ref()?.is_signed_min() => {
                    return c.make(predicate.flip_signedness(), x, y);
                }
                Xor if constant.as_ref()?.is_signed_max() => {
                    return c.make(predicate.flip_signedness().swapped(), x, y);
                }
                Mul if predicate.is_equality() => {
                    let factor = constant.filter(|factor| !factor.is_zero() && !factor.bit(0))?;
                    let kept = ApInt::all_ones(factor.bits()).lshr(factor.trailing_zeros());
                    let [x, y] = [x, y].map(|side| c.emit(And, side, kept.clone()));
                    return c.make(predicate, x, y);
                }
                UDiv | LShr => is_exact && !predicate.is_signed(),
                SDiv => {
                    is_exact && (predicate.is_equality() || c.every_int(z, &|n| !n.is_negative()))
                }
                AShr => is_exact,
                Shl => {
                    shared.contains(Flags::NSW)
                        || (shared.contains(Flags::NUW) && !predicate.is_signed())
                }
                _ => false,
            };
            keeps_order.then(|| c.make(predicate, x, y))?
        }
    }
}
