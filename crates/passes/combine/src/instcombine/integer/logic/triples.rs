//! Rules for `and` and `or` over three values.

use super::dual;
use crate::instcombine::prelude::*;

/// `(~(x | y) & z) | (~(x | z) & y)` → `(y ^ z) & ~x`, and other sums of two products; also their duals
#[rule]
pub fn simplify_three_terms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(
            op,
            left @ commuted(other @ (And | Or), not(either @ commuted(op, x, y)), z),
            right,
        ) if other == dual(op) => {
            if is!(c, right, once(commuted(&other, once(not(commuted(&op, &x, &z))), &y))) {
                let differ = c.emit(Xor, y, z);
                return if op == Or {
                    make!(c, and(differ, not(x)))
                } else {
                    make!(c, not(and(differ, x)))
                };
            }
            if is!(c, right, once(not(once(commuted(&op, &x, &z))))) {
                return make!(c, not(binary(op, binary(other, y, z), x)));
            }
            let rest = find!(c, right, once(not(rest @ or(&z, xor(&x, &y)))) if op == Or && c.has_one_use(left) => rest)?;
            make!(c, not(and(either, rest)))
        }
        binary(
            op,
            once(
                commuted(other @ (And | Or), binary(other, y, z), inverse @ not(x))
                | commuted(other @ (And | Or), commuted(other, z, inverse @ not(x)), y),
            ),
            once(not(all @ binary(op, _, _))),
        ) if other == dual(op) => {
            let joins =
                |p: Value, q: Value, r: Value| is!(c, all, commuted(_, commuted(&op, &p, &q), &r));
            if joins(x, y, z) || joins(y, z, x) || joins(x, z, y) {
                let differ = c.emit(Xor, y, z);
                return if op == Or {
                    make!(c, not(or(differ, x)))
                } else {
                    make!(c, or(differ, inverse))
                };
            }
            let (paired, lone) = find!(c, all, once(commuted(_, &x, w)) if w == y || w == z => (w, if w == y { z } else { y }))?;
            make!(c, binary(other, binary(op, lone, not(paired)), inverse))
        }
    }
}
