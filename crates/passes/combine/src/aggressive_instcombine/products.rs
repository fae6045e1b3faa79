//! Recognises the high half of a product, worked out by long multiplication on halves.
//!
//! With `x = xh:xl` and `y = yh:yl`, it is `xh * yh` plus what `xh * yl`, `xl * yh` and `xl * yl`
//! carry into it. The four forms differ in how they add those up.

use wavepass_ir::ApInt;

use crate::rewriter::prelude::*;

/// The two factors, and the width of half of one.
struct Halves<'a> {
    m: &'a Module,
    factors: [Value; 2],
    half: u32,
}

impl Halves<'_> {
    /// `v >> half` → `v`
    fn high_of(&self, value: Value) -> Option<Value> {
        find!(self.m, value, lshr(v, int(amount)) if amount.to_u32() == Some(self.half) => v)
    }

    /// `v & mask` → `v`
    fn low_of(&self, value: Value) -> Option<Value> {
        find!(self.m, value, and(v, int(mask)) if mask == ApInt::low_bits_set(2 * self.half, self.half) => v)
    }

    /// Whether `value` is the product of the chosen half of each factor.
    fn is_product(&self, value: Value, is_high: [bool; 2]) -> bool {
        let is_half = |term, side: usize| {
            (if is_high[side] { self.high_of(term) } else { self.low_of(term) })
                == Some(self.factors[side])
        };
        is!(self.m, value, mul(a, b) if is_half(a, 0) && is_half(b, 1))
    }

    fn are_cross_products(&self, a: Value, b: Value) -> bool {
        [true, false]
            .into_iter()
            .any(|first| self.is_product(a, [first, !first]) && self.is_product(b, [!first, first]))
    }

    fn is_carry_of_lows(&self, value: Value) -> bool {
        self.high_of(value).is_some_and(|lows| self.is_product(lows, [false; 2]))
    }

    /// The terms of a sum of three.
    fn three_terms(&self, sum: Value, test: impl Fn(Value, Value, Value) -> bool) -> bool {
        is!(self.m, sum, add(add(a, b), c) if test(a, b, c) || test(c, a, b) || test(a, c, b))
    }

    /// `sum < addend ? 1 << half : 0` → `sum`, with the other operand of that sum and `addend`
    fn overflow_of(&self, carry: Value) -> Option<(Value, Value, Value)> {
        find!(self.m, carry, once(select(once(ult(sum @ add(other, addend), addend)), int(bit), 0))
            if bit.exact_log2() == Some(self.half) => (sum, other, addend))
    }

    /// `cross = xh * yl + xl * yh`: its high half, its overflow, and the carry of its low half.
    fn is_summed_first(&self, carry: Value, a: Value, b: Value) -> bool {
        let (Some((cross, x, y)), Some(lower)) = (self.overflow_of(carry), self.high_of(b)) else {
            return false;
        };
        self.are_cross_products(x, y)
            && self.high_of(a) == Some(cross)
            && is!(self.m, lower, add(low, lows) if self.low_of(low) == Some(cross) && self.is_carry_of_lows(lows))
    }

    /// The high half of each cross product, and the carry of their low halves.
    fn is_summed_by_halves(&self, a: Value, b: Value, carry: Value) -> bool {
        let (Some(x), Some(y), Some(lower)) =
            (self.high_of(a), self.high_of(b), self.high_of(carry))
        else {
            return false;
        };
        self.are_cross_products(x, y)
            && self.three_terms(lower, |p, q, lows| {
                self.low_of(p) == Some(x)
                    && self.low_of(q) == Some(y)
                    && self.is_carry_of_lows(lows)
            })
    }

    /// `first = xh * yl + carry`, `second = low(first) + xl * yh`: the high half of each.
    fn is_ladder(&self, a: Value, b: Value) -> bool {
        let (Some(first), Some(second)) = (self.high_of(a), self.high_of(b)) else { return false };
        is!(self.m, second, add(low, y) if self.low_of(low) == Some(first)
            && is!(self.m, first, add(x, lows) if self.is_carry_of_lows(lows) && self.are_cross_products(x, y)))
    }

    /// `sum = xl * yh + carry + xh * yl`: its high half, and its overflow.
    fn is_one_sum(&self, carry: Value, high: Value) -> bool {
        self.overflow_of(carry).is_some_and(|(sum, other, y)| {
            self.high_of(high) == Some(sum)
                && is!(self.m, other, add(x, lows) if self.is_carry_of_lows(lows) && self.is_product(x, [false, true]))
                && self.is_product(y, [true, false])
        })
    }

    fn complete_the_product(&self, terms: &[Value]) -> bool {
        match *terms {
            [a, b] => [(a, b), (b, a)]
                .into_iter()
                .any(|(a, b)| self.is_ladder(a, b) || self.is_one_sum(a, b)),
            [a, b, c] => {
                [(a, b, c), (a, c, b), (b, a, c), (b, c, a), (c, a, b), (c, b, a)].into_iter().any(
                    |(a, b, c)| self.is_summed_first(a, b, c) || self.is_summed_by_halves(a, b, c),
                )
            }
            _ => false,
        }
    }
}

/// `xh * yh + ...` → `trunc (zext x * zext y >> width)`
#[rule]
pub fn recognize_high_product(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        add(once(add(_, _)), _) if r.width(value).is_multiple_of(2) => {
            let (bits, mut terms) = (r.width(value), Values::from_slice(r.operands(value)));
            while let Some(place) = terms.iter().position(|&term| is!(r, term, once(add(_, _)))) {
                let sum = terms.remove(place);
                (terms.len() < 3).then(|| terms.extend_from_slice(r.operands(sum)))?;
            }
            let factors = (0..terms.len()).find_map(|place| {
                let (x, y) = find!(r, terms[place], once(mul(lshr(x, _), lshr(y, _))) => (x, y))?;
                let others = [&terms[..place], &terms[place + 1..]].concat();
                [[x, y], [y, x]].into_iter().find(|&factors| {
                    let halves = Halves { m: r, factors, half: bits / 2 };
                    halves.is_product(terms[place], [true; 2])
                        && halves.complete_the_product(&others)
                })
            })?;
            let (ty, wide, mut b) =
                (r.ty(value), r.with_scalar_type(r.ty(value), r.int_type(2 * bits)), r.build());
            let [x, y] = factors.map(|factor| b.int_cast(factor, wide, false, ""));
            let (product, amount) =
                (b.binary_with(Mul, Flags::NUW, x, y, ""), b.const_u64(wide, bits.into()));
            let high = b.binary(LShr, product, amount, "");
            let result = b.op(Op::Cast(Trunc), Flags::NUW, ty, &[high], b"");
            if result.as_inst().is_some() {
                b.take_name(result, value);
            }
            Some(result)
        }
    }
}
