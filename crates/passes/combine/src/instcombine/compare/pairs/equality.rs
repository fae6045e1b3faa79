//! Rules for `==` and `!=` between two operations.

use wavepass_analysis::tracking::implies_poison;

use crate::instcombine::compare::in_place_of;
use crate::instcombine::prelude::*;

/// `x ^ y == x` → `y == 0`, and `x ^ z == y ^ z` → `x == y`
#[rule]
pub fn cancel_xor(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, xor(x, y), x) => c.make(predicate, y, 0),
        icmp(predicate, xor(x, int(first)), once(xor(y, int(second)))) if c.is_int(c.ty(x)) => {
            let y = c.emit(Xor, y, first.xor(&second));
            c.make(predicate, x, y)
        }
        icmp(predicate, xor(z, x), xor(z, y)) => c.make(predicate, x, y),
        icmp(predicate, x, xor(x, y)) => c.make(predicate, y, 0),
    }
}

/// `x & z == y & z` → `(x ^ y) & z == 0`, and `x & 255 == zext y` → `y == trunc x`
#[rule]
pub fn compare_under_mask(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ and(z, x), b @ and(z, y)) => {
            let savings =
                [c.has_one_use(a), c.has_one_use(b), c.is_immediate(x) && c.is_immediate(y)];
            let is_high =
                is!(c, x, int(x) if is!(c, y, int(y) if x.xor(&y).is_negated_power_of_two()));
            (is_high || savings.into_iter().filter(|&saves| saves).count() >= 2).then_some(())?;
            let differing = c.emit(Xor, x, y);
            let masked = c.emit(And, differing, z);
            c.make(predicate, masked, 0)
        }
        icmp(predicate, once(binary(Or, x, constant(set))), once(binary(Or, y, set))) => {
            let (differing, mask) = (c.emit(Xor, x, y), c.emit(Xor, set, -1));
            let masked = c.emit(And, differing, mask);
            c.make(predicate, masked, 0)
        }
        compare(predicate, a @ and(x, low), b @ zext(y))
            if (c.has_one_use(a) || c.has_one_use(b))
                && c.every_int(low, &|low| low.is_mask() && low.count_ones() == c.width(y)) =>
        {
            let cut = c.cast(Trunc, x, c.ty(y), "");
            c.make(predicate, y, cut)
        }
    }
}

/// `x >> 4 == y >> 4` → `x ^ y <u 16`, and `trunc (x >> 8) == c` → `x & 0xff00 == c << 8`
#[rule]
pub fn compare_shifted_alike(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(
            predicate,
            once(binary(op @ (Shl | LShr | AShr), x, first)),
            once(binary(op, y, second)),
        ) if op != Shl || c.is_int(c.ty(x)) => {
            let (bits, amount) = (c.width(x), c.int_allowing_poison(first)?);
            let is_alike = c.int_allowing_poison(second)? == amount;
            let amount = amount.to_u32().filter(|amount| is_alike && (1..bits).contains(amount))?;
            let differing = c.emit_named(Xor, x, y, c.suffixed(test, ".unshifted"));
            if op != Shl {
                return c.make(
                    in_place_of(predicate, Ult),
                    differing,
                    ApInt::one_bit_set(bits, amount),
                );
            }
            let kept = c.emit_named(
                And,
                differing,
                ApInt::low_bits_set(bits, bits - amount),
                c.suffixed(test, ".mask"),
            );
            c.make(predicate, kept, 0)
        }
        icmp(predicate, once(trunc(once(lshr(x, int(amount))))), int(bound))
            if c.is_int(c.ty(x)) && !c.has_one_use(x) =>
        {
            let bits = c.width(x);
            let amount = amount.to_u32().filter(|&amount| amount + bound.bits() <= bits)?;
            let field = c.emit(And, x, ApInt::low_bits_set(bits, bound.bits()).shl(amount));
            c.make(predicate, field, bound.zext(bits).shl(amount))
        }
    }
}

/// `bswap(x) == bswap(y)` → `x == y`, and `rotl(x, a) == rotl(y, b)` → `y == rotl(x, a - b)`
#[rule]
pub fn compare_permuted_alike(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, call(kind @ (BSWAP | BITREVERSE), x), call(kind, y))
        | icmp(predicate, call(kind @ (FSHL | FSHR), x, x, amount), call(kind, y, y, amount)) => {
            c.make(predicate, x, y)
        }
        icmp(
            predicate,
            a @ call(kind @ (FSHL | FSHR), x, x, first),
            b @ call(kind, y, y, second),
        ) => {
            let sole = [a, b].map(|side| c.has_one_use(side));
            (sole == [true, true]
                || (sole.contains(&true) && c.is_immediate(first) && c.is_immediate(second)))
            .then_some(())?;
            let amount = c.emit(Sub, first, second);
            let rotated = c.call(kind, &[x, x, amount], Flags::empty());
            c.make(predicate, y, rotated)
        }
    }
}

/// `trunc x >>s 31 == trunc (x >> 32)` → `x + 2³¹ <u 2³²`
#[rule]
pub fn test_sign_halves(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, a @ ashr(trunc(x), splat(last)), b @ trunc(lshr(x, splat(half))))
            if c.has_one_use(a) || c.has_one_use(b) =>
        {
            let bits = c.width(a);
            (c.width(x) == 2 * bits && c.is_number(last, bits - 1) && c.is_number(half, bits))
                .then_some(())?;
            let shifted = c.emit(Add, x, ApInt::one_bit_set(2 * bits, bits - 1));
            c.make(in_place_of(predicate, Ult), shifted, ApInt::one_bit_set(2 * bits, bits))
        }
    }
}

/// `x & bit == bit` → `x & bit != 0`
#[rule]
pub fn test_single_bit(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, masked @ and(bit, _), bit) if c.facts().is_power_of_two(bit, false) => {
            c.make(predicate.inverse(), masked, 0)
        }
    }
}

/// `rotr(x, n) == x` → `x == rotl(x, n)`, and `x ^ c == y` → `x ^ y == c`
#[rule]
pub fn gather_constant(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, once(call(FSHR, x, x, amount)), x) => {
            let rotated = c.call(Intrinsic::FSHL, &[x, x, amount], Flags::empty());
            c.make(predicate, x, rotated)
        }
        compare(predicate, once(xor(x, imm(flipped))), y) if !c.is_immediate(y) => {
            let differing = c.emit(Xor, x, y);
            c.make(predicate, differing, flipped)
        }
    }
}

/// `(x + bit) & bit == 0` → `x & bit == bit`
#[rule]
pub fn test_flipped_bit(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, once(and(bit, commuted(Add | Xor | Sub, x, bit))), bound)
            if (bound == bit || c.is_zero(bound)) && c.facts().is_power_of_two(bit, true) =>
        {
            let masked = c.emit(And, x, bit);
            if bound == bit { c.make(predicate, masked, 0) } else { c.make(predicate, masked, bit) }
        }
    }
}

/// The operations that would undo a step in computing `value`.
fn undoings(c: &Combiner, value: Value) -> Vec<(BinOp, Value)> {
    match find!(c, value, once(binary(op, x, y)) => (op, x, y)) {
        Some((Add, x, y)) => vec![(Sub, y), (Sub, x)],
        Some((Sub, _, y)) => vec![(Add, y)],
        Some((Xor, x, y)) => vec![(Xor, y), (Xor, x)],
        Some((Shl, _, y)) if c.has_flags(value, Flags::NSW) => vec![(AShr, y)],
        Some((Shl, _, y)) if c.has_flags(value, Flags::NUW) => vec![(LShr, y)],
        _ => Vec::new(),
    }
}

/// The values that `side` may be: its arms if it is a `select`, and otherwise itself.
fn cases(c: &Combiner, side: Value) -> Vec<Value> {
    find!(c, side, once(select(_, yes, no)) => vec![yes, no]).unwrap_or_else(|| vec![side])
}

/// `x + z == (p ? y + z : z)` → `x == (p ? y : 0)`
#[rule]
pub fn cancel_offset(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, once(binary(Add | Sub | Xor | Shl, _, _) | select(_, _, _)), other)
            if c.is_int_like(c.ty(other)) =>
        {
            let sides = <[Value; 2]>::from(c.pair(test));
            let cases = sides.map(|side| cases(c, side));
            let candidates: Vec<_> =
                cases.iter().flatten().flat_map(|&case| undoings(c, case)).collect();
            candidates.into_iter().find_map(|(op, offset)| {
                let mut undo = |&case: &Value| {
                    let flag = if op == AShr { Flags::NSW } else { Flags::NUW };
                    let is_reversible = !op.is_shift()
                        || is!(c, case, shl(_, _) if c.has_flags(case, flag))
                        || is!(c, case, int(n) if is!(c, offset, int(by) if by.limited(u64::MAX) <= n.trailing_zeros().into()));
                    c.simplified(Op::Binary(op), Flags::empty(), c.ty(case), &[case, offset])
                        .filter(|&plain| is_reversible && plain != case && !c.is_const_expr(plain) && implies_poison(c, offset, case))
                };
                let left: Vec<Value> = cases[0].iter().map(&mut undo).collect::<Option<_>>()?;
                let right: Vec<Value> = cases[1].iter().map(&mut undo).collect::<Option<_>>()?;
                let [x, y] = [(sides[0], left), (sides[1], right)].map(|(side, plain)| match plain[..] {
                    [yes, no] => c.select(c.operand(side, 0), yes, no, ""),
                    _ => plain[0],
                });
                c.make(predicate, x, y)
            })
        }
    }
}
