//! Rules that move a cast out of an integer comparison.

use wavepass_analysis::tracking::{class_of, sign_test};
use wavepass_ir::{ApFloat, FloatKind};

use super::bit_test::BitTest;
use super::constant::compare_count;
use super::{decided, in_place_of, test_sign};
use crate::instcombine::prelude::*;

/// `trunc nuw x < trunc nuw y` → `x < y`, and the same against an extension
#[rule]
pub fn compare_before_truncation(c: &mut Combiner, test: Value) -> Outcome {
    let is_handy = |c: &Combiner, x| {
        matches!(c.width(x), 8 | 16 | 32) || c.data_layout.is_legal_int(c.width(x))
    };
    let widened = |c: &mut Combiner, predicate: IntPredicate, x: Value, y: Value, signed| {
        (is_handy(c, x) || !is_handy(c, c.operand(test, 0))).then_some(())?;
        let y = c.resize(y, c.ty(x), signed);
        c.make(predicate, x, y)
    };
    match test {
        icmp(predicate, a @ trunc(x), b @ trunc(y))
            if c.ty(x) == c.ty(y) || (c.has_one_use(a) && c.has_one_use(b)) =>
        {
            let shared = c.flags(a) & c.flags(b);
            let signed = !shared.contains(Flags::NUW);
            match shared.contains(Flags::NSW) || (!signed && !predicate.is_signed()) {
                true if !is_handy(c, x) && is_handy(c, y) => {
                    widened(c, predicate.swapped(), y, x, signed)
                }
                true => widened(c, predicate, x, y, signed),
                false => None,
            }
        }
        compare(predicate, nuw(trunc(x)), once(zext(y))) if !predicate.is_signed() => {
            widened(c, predicate, x, y, false)
        }
        compare(predicate, nsw(trunc(x)), once(cast(cast @ (ZExt | SExt), y))) => {
            widened(c, predicate, x, y, cast == SExt)
        }
    }
}

/// `x <u zext p` → `x == 0 & p`, and `x == zext (x != 0)` → `x == 0 | x == 1`
#[rule]
pub fn compare_with_extended_boolean(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ Ult, x, once(zext(boolean(p))))
        | compare(predicate @ Ule, x, once(sext(boolean(p)))) => {
            let is_zero = c.emit(Eq, x, 0);
            c.make(if predicate == Ult { And } else { Or }, is_zero, p)
        }
        compare(
            predicate @ (Eq | Ne),
            x,
            extended @ cast(cast @ (ZExt | SExt), p @ icmp(inner @ (Eq | Ne), x, int(bound))),
        ) => {
            let set = ApInt::from_i64(bound.bits(), if cast == SExt { -1 } else { 1 });
            // `x` can only be equal as one of the two values of the extension.
            match (!inner.holds(&ApInt::zero(bound.bits()), &bound), inner.holds(&set, &bound)) {
                (false, false) => decided(c, predicate == Ne),
                (true, false) => c.make(predicate, x, 0),
                (false, true) => c.make(predicate, x, set),
                (true, true) if cast == ZExt || (c.has_one_use(extended) && c.has_one_use(p)) => {
                    let (is_zero, is_set) = (c.emit(predicate, x, 0), c.emit(predicate, x, set));
                    c.make(if predicate == Eq { Or } else { And }, is_zero, is_set)
                }
                (true, true) => None,
            }
        }
    }
}

/// `trunc nuw x <u c` → `x <u c`, `trunc x == c` → `x & low == c`, and a sign test through a shift
#[rule]
pub fn compare_truncation(c: &mut Combiner, test: Value) -> Outcome {
    let prefers_wide = |c: &Combiner, x| c.prefers_type(c.ty(c.operand(test, 0)), c.ty(x));
    match test {
        icmp(predicate, nsw(trunc(x)), int(bound)) if prefers_wide(c, x) => {
            c.make(predicate, x, bound.sext(c.width(x)))
        }
        icmp(predicate, nuw(trunc(x)), int(bound))
            if prefers_wide(c, x) && !predicate.is_signed() =>
        {
            c.make(predicate, x, bound.zext(c.width(x)))
        }
        icmp(predicate @ (Eq | Ne), trunc(shl(lax_int(bit), amount)), int(bound)) => {
            let start = bit.exact_log2().filter(|&start| start < bound.bits())?;
            match bound.is_zero() {
                true => c.make(in_place_of(predicate, Uge), amount, bound.bits() - start),
                false => c.make(predicate, amount, bound.exact_log2()?.checked_sub(start)?),
            }
        }
        icmp(predicate @ (Eq | Ne), once(trunc(x)), int(bound)) => {
            let (low, bound) =
                (ApInt::low_bits_set(c.width(x), bound.bits()), bound.zext(c.width(x)));
            if prefers_wide(c, x) {
                let masked = c.emit(And, x, low);
                return c.make(predicate, masked, bound);
            }
            let known = c.facts().known_bits(x);
            known
                .known()
                .or(&low)
                .is_all_ones()
                .then(|| c.make(predicate, x, bound.or(&known.one.and(&low.not()))))?
        }
        icmp(predicate, trunc(shr(x, int(amount))), int(bound))
            if amount.to_u32() == Some(c.width(x) - bound.bits()) =>
        {
            test_sign(c, x, sign_test(predicate, &bound)?)
        }
    }
}

/// `inttoptr x == null` → `x == 0`
#[rule]
pub fn compare_made_pointer(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, inttoptr(x), constant(null))
            if c.is_null(null) && c.width(x) == c.width(null) =>
        {
            c.make(predicate, x, 0)
        }
    }
}

/// `bitcast (sitofp x) < 0` → `x < 0`, and `bitcast x == bits` → `is.fpclass(x, class)`
#[rule]
pub fn compare_float_bits(c: &mut Combiner, test: Value) -> Outcome {
    let is_lanewise = |c: &Combiner, float| c.compare_type(c.ty(float)) == c.ty(test);
    let is_pair =
        |c: &Combiner, float| c.float_kind(c.scalar_type(c.ty(float))) == Some(FloatKind::PpcFp128);
    match test {
        icmp(predicate @ (Eq | Ne | Slt | Sgt), bitcast(sitofp(x)), bound @ 0)
        | icmp(predicate @ (Eq | Ne), bitcast(uitofp(x)), bound @ 0)
        | icmp(predicate @ Slt, bitcast(sitofp(x)), bound @ 1)
        | icmp(predicate @ Sgt, bitcast(sitofp(x)), bound @ -1)
            if is_lanewise(c, x) =>
        {
            c.make(predicate, x, c.int_allowing_poison(bound)?.to_i64()?)
        }
        icmp(predicate, once(bitcast(resized @ cast(FPExt | FPTrunc, x))), int(bound))
            if is_lanewise(c, x) && !is_pair(c, x) && !is_pair(c, resized) =>
        {
            let is_negative = sign_test(predicate, &bound)?;
            let bits = c.cast(BitCast, x, c.with_scalar_type(c.ty(x), c.int_type(c.width(x))), "");
            test_sign(c, bits, is_negative)
        }
        icmp(predicate @ (Eq | Ne), once(bitcast(x)), int(bits))
            if c.may_treat_bits_as_float(x) && is_lanewise(c, x) =>
        {
            let number = ApFloat::from_bits(c.float_kind(c.scalar_type(c.ty(x)))?, bits.low_u128());
            let class = (number.is_zero() || number.is_infinite()).then(|| class_of(number))?;
            let mask = c.class_mask(if predicate == Eq { class } else { !class });
            Some(Replaced(c.call(Intrinsic::IS_FPCLASS, &[x, mask], Flags::empty())))
        }
    }
}

/// `bitcast ~v == -1` → `bitcast v == 0`, and `bitcast (splat x) == cc` → `x == c`
#[rule]
pub fn compare_vector_bits(c: &mut Combiner, test: Value) -> Outcome {
    let is_packed = |c: &Combiner, vector| c.ty(test) == Type::I1 && c.is_int_like(c.ty(vector));
    match test {
        icmp(predicate @ (Eq | Ne), whole @ once(bitcast(vector)), -1) if is_packed(c, vector) => {
            let complement = c.inverse(vector)?;
            let whole = c.cast(BitCast, complement, c.ty(whole), "");
            c.make(predicate, whole, 0)
        }
        icmp(predicate @ (Eq | Ne), once(bitcast(ext(vector))), 0) if is_packed(c, vector) => {
            let whole = c.cast(
                BitCast,
                vector,
                c.int_type(c.fixed_lanes(c.ty(vector))? * c.width(vector)),
                "",
            );
            c.make(predicate, whole, 0)
        }
        icmp(predicate, bitcast(shuffle(mask, vector, UNDEF)), int(bound))
            if is_packed(c, vector) =>
        {
            let (source, lane) = (c[mask][0], bound.zext_or_trunc(c.width(vector)));
            (c[mask].iter().all(|&other| other == source)
                && ApInt::splat(bound.bits(), &lane) == bound)
                .then_some(())?;
            let index = c.const_u64(Type::I32, source.into());
            let scalar = c.extract(vector, index, "");
            c.make(predicate, scalar, lane)
        }
    }
}

/// `ptrtoint p == ptrtoint q` → `p == q`, and the same for `inttoptr` and for a constant
#[rule]
pub fn compare_before_pointer_cast(c: &mut Combiner, test: Value) -> Outcome {
    let original = |c: &Combiner, side: Value| {
        find!(c, side, inttoptr(bits @ ptrtoint(p)) if c.ty(p) == c.ty(side) && c.width(bits) == c.width(p) => p).unwrap_or(side)
    };
    match test {
        compare(_, side @ inttoptr(_), _) if original(c, side) != side => {
            let (predicate, a, b) = c.as_icmp(test)?;
            c.make(predicate, original(c, a), original(c, b))
        }
        icmp(predicate, a @ cast(cast @ (PtrToInt | IntToPtr), x), b)
            if !a.is_constant() && c.width(x) == c.width(a) =>
        {
            let back = if cast == PtrToInt { IntToPtr } else { PtrToInt };
            let y = match find!(c, b, cast(&cast, y) => y) {
                Some(y) => (c.ty(y) == c.ty(x)).then_some(y)?,
                None => c.fold_cast_to(back, b, c.ty(x)).map(|y| c.fold_fully(y))?,
            };
            c.make(predicate, x, y)
        }
    }
}

/// `trunc x <u 8` → `x & 248 == 0`, and a test of a count that loses nothing to `trunc`
#[rule]
pub fn compare_low_bits(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, once(trunc(_)), int(_)) if !predicate.is_equality() => {
            let BitTest { value, mask, predicate, bound } = BitTest::of(c, test)?;
            let masked = c.emit(And, value, mask);
            c.make(predicate, masked, bound)
        }
        icmp(predicate, once(trunc(count @ call(CTLZ | CTTZ, _, zero_is_poison))), int(bound)) => {
            let most = c.width(count) - u32::from(zero_is_poison == Value::TRUE);
            (most.checked_ilog2()? < bound.bits())
                .then(|| compare_count(c, predicate, count, &bound.zext(c.width(count))))?
        }
    }
}

/// `sext x < sext y` → `x < y`, and the same for `zext` and for a constant
#[rule]
pub fn compare_before_extension(c: &mut Combiner, test: Value) -> Outcome {
    let narrowed =
        |predicate: IntPredicate, cast| if cast == SExt { predicate } else { predicate.unsigned() };
    match test {
        icmp(
            predicate @ (Eq | Ne),
            cast(first @ (ZExt | SExt), boolean(p)),
            cast(second @ (ZExt | SExt), boolean(q)),
        ) if first != second => {
            let either = c.emit(Or, p, q);
            c.make(predicate, either, 0)
        }
        icmp(
            predicate,
            a @ cast(first @ (ZExt | SExt), x),
            b @ cast(second @ (ZExt | SExt), y),
        ) if (first == second || (c.flags(a) | c.flags(b)).contains(Flags::NNEG))
            && (c.ty(x) == c.ty(y) || c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let cast = if first == second { first } else { SExt };
            let ty = if c.width(x) < c.width(y) { c.ty(y) } else { c.ty(x) };
            let [x, y] = [x, y].map(|side| c.cast(cast, side, ty, ""));
            c.make(narrowed(predicate, cast), x, y)
        }
        icmp(predicate, cast(cast @ (ZExt | SExt), x), constant(bound)) => {
            match c.narrowed_constant(bound, c.ty(x), cast) {
                Some(bound) => c.make(narrowed(predicate, cast), x, bound),
                // The bound lies in the gap between the positive and the negative values.
                None if cast == SExt
                    && matches!(predicate, Ult | Ugt)
                    && c.as_int(bound).is_some() =>
                {
                    test_sign(c, x, predicate == Ugt)
                }
                None => None,
            }
        }
    }
}

/// `x >> 31 == zext p` → `(x < 0) == p`
#[rule]
pub fn compare_sign_with_boolean(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ lshr(x, amount), b @ zext(boolean(p)))
        | icmp(predicate, a @ ashr(x, amount), b @ sext(boolean(p)))
            if !predicate.is_signed()
                && (c.has_one_use(a) || c.has_one_use(b))
                && c.is_number(amount, c.width(x) - 1) =>
        {
            let is_negative = c.emit(Slt, x, 0);
            Some(Replaced(c.emit_named(predicate, is_negative, p, c.suffixed(test, ""))))
        }
    }
}

/// `sext x & c1 == c2` → `x & c1 == c2`, where the sign stands for the bits above it
#[rule]
pub fn mask_before_extension(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), and(sext(x), int(mask)), int(bound))
            if bound.active_bits() < c.width(x) =>
        {
            let (bits, mut narrow) = (c.width(x), mask.trunc(c.width(x)));
            narrow.set_bit(bits - 1, mask.active_bits() >= bits);
            let masked = c.emit(And, x, narrow);
            c.make(predicate, masked, bound.trunc(bits))
        }
    }
}
