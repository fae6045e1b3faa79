//! A test for a range with a `select` for the values outside it, as two plain bounds.

use super::choosing;
use crate::instcombine::prelude::*;

/// `x + 16 <u 144 ? x : (x < 0 ? low : high)` → `x > 127 ? high : (x < -16 ? low : x)`
#[rule]
pub fn order_clamp(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            once(icmp(predicate, shifted, imm(size))),
            kept,
            once(select(side @ icmp(order @ (Slt | Sgt | Sge), x, imm(split)), a, b)),
        )
        | select(
            once(icmp(predicate, shifted, imm(size))),
            once(select(side @ icmp(order @ (Slt | Sgt | Sge), x, imm(split)), a, b)),
            kept,
        ) if predicate.is_unsigned()
            && c.is_int_like(c.ty(x))
            && (kept == x || is!(c, kept, once(trunc(&x)))) =>
        {
            let start = if shifted == x {
                c.int(x, 0)
            } else {
                find!(c, shifted, binary(Add, &x, imm(start)) => start)?
            };
            let is_cheap = c.has_one_use(side) || (shifted != x && c.has_one_use(shifted));
            (is_cheap && (kept == x || (c.is_immediate(a) && c.is_immediate(b)))).then_some(())?;
            let (keeping, is_inclusive) =
                (choosing(c, kept, predicate), matches!(choosing(c, kept, predicate), Ule | Ugt));
            c.every_int(size, &|lane| !lane.add_i64(is_inclusive.into()).is_zero()).then_some(())?;
            let size = c.emit(Add, size, i64::from(is_inclusive));
            let split = if order == Sgt {
                c.every_int(split, &|lane| !lane.is_signed_max()).then(|| c.emit(Add, split, 1))?
            } else {
                split
            };
            let ends = (c.emit(Sub, 0, start), c.emit(Sub, size, start));
            let (first, after) = if matches!(keeping, Ult | Ule) { ends } else { (ends.1, ends.0) };
            for (low, high) in [(first, split), (split, after)] {
                c.fold_icmp(Sle, low, high).filter(|&holds| c.is_one(holds))?;
            }
            let [low, high] = if order == Slt { [a, b] } else { [b, a] }
                .map(|arm| c.cast(SExt, arm, c.ty(x), ""));
            let (is_low, is_high) = (c.emit(Slt, x, first), c.emit(Sge, x, after));
            replace!(c, trunc(select(is_high, high, select(is_low, low, x))))
        }
    }
}
