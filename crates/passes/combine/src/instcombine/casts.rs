//! Rules for casts.

use wavepass_analysis::tracking::sign_test;

use super::cases::{into_phi, into_select};
use super::demanded_bits::simplify_bits;
use super::prelude::*;

pub fn visit(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, _) = c.as_cast(cast)?;
    // The truncation goes first, and takes the extension with it.
    if matches!(op, ZExt | SExt)
        && c.sole_use(cast).is_some_and(|slot| is!(c, c.user(slot), (trunc _)))
    {
        return None;
    }
    rules!(c, cast; through_native_integer, join_casts, cast_cases, cast_before_shuffle).or_else(|| match op {
        Trunc => rules!(c, cast; compute_narrow, simplify_bits, truncate_to_test, truncate_operands, truncate_lane, infer_lossless),
        ZExt => rules!(c, cast; compute_wide, mask_for_round_trip, extend_bit_test, infer_non_negative),
        SExt => rules!(c, cast; extend_unsigned, compute_wide, shift_for_round_trip, extend_bit_test, spread_tested_bit),
        SIToFP => rules!(c, cast; extend_unsigned),
        UIToFP => rules!(c, cast; infer_non_negative),
        FPToSI | FPToUI => rules!(c, cast; skip_exact_float),
        FPTrunc => rules!(c, cast; round_in_narrow_float, choose_in_narrow_float, compute_in_narrow_float),
        FPExt => rules!(c, cast; convert_exact_integer),
BitCast => super::bitcasts::visit(c, cast),
PtrToInt => rules!(c, cast; add_to_integer_address),
        _ => None,
    })
}

/// `inttoptr i32 x` → `inttoptr (zext x to intptr)`, and the reverse for `ptrtoint`
fn through_native_integer(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, x) = c.as_cast(cast).filter(|found| {
        matches!(found.0, IntToPtr | PtrToInt) && c.width(found.1) != c.width(cast)
    })?;
    if op == IntToPtr {
        let native = c.resize(x, c.int_ptr_type(c.ty(cast)), false);
        return c.new_cast(op, native, cast);
    }
    let native = c.cast(op, x, c.int_ptr_type(c.ty(x)), "");
    c.new_cast(c.resizing(native, c.ty(cast), false), native, cast)
}

/// `cast (cast x)` → `cast x`
fn join_casts(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (second, middle) = c.as_cast(cast)?;
    let (first, x) = c.as_cast(middle)?;
    let joined = c.joined_cast(first, second, [c.ty(x), c.ty(middle), c.ty(cast)], true)?;
    (!matches!(joined, IntToPtr | PtrToInt) || c.width(x) == c.width(cast)).then_some(())?;
    let direct = c.new_cast(joined, x, cast)?;
    if c.has_one_use(middle) {
        c.describe_by_cast_result(direct);
    }
    Some(direct)
}

/// `cast (p ? a : b)` → `p ? cast a : cast b`, and the same for a phi
fn cast_cases(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, x) = c.as_cast(cast)?;
    let is_preferred = c.prefers_type(c.ty(x), c.ty(cast));
    if let Some((condition, ..)) = c.as_select(x) {
        // A select is best kept as wide as what its condition compares.
        let is_matched = c.is_compare(condition) && c.ty(c.operand(condition, 0)) == c.ty(x);
        let keeps_lanes = c.fixed_lanes(c.ty(x)) == c.fixed_lanes(c.ty(cast));
        return (keeps_lanes && (!is_matched || (op == Trunc && is_preferred)))
            .then(|| into_select(c, cast, x, false))?
            .inspect(|&chosen| c.describe_by_cast_result(chosen));
    }
    (is_preferred || !c.is_int(c.ty(x)) || !c.is_int(c.ty(cast))).then(|| into_phi(c, cast, x))?
}

/// `cast (shuffle x, m)` → `shuffle (cast x), m`, where no size changes
fn cast_before_shuffle(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, shuffle) = c.as_cast(cast)?;
    let (x, _, mask) =
        c.as_shuffle(shuffle).filter(|found| c.is_undef_like(found.1) && c.has_one_use(shuffle))?;
    let shape = |value: Value| Some((c.fixed_lanes(c.ty(value))?, c.primitive_bits(c.ty(value))));
    let mask = (shape(x)? == shape(cast)?).then(|| mask.to_vec())?;
    let early = c.cast(op, x, c.ty(cast), "");
    c.new_shuffle(early, None, &mask)
}

/// `trunc (zext x + zext y)` → `x + y`, for any expression that allows it
fn compute_narrow(c: &mut Combiner, trunc: Value) -> Option<Value> {
    let (x, ty) = (c.operand(trunc, 0), c.ty(trunc));
    c.can_retype(x, ty, Trunc, 0).filter(|_| c.is_vector(ty) || c.prefers_type(c.ty(x), ty))?;
    Some(c.retyped(x, ty, false))
}

/// `trunc (x >> n) to i1` → `x & (1 << n) != 0`
fn truncate_to_test(c: &mut Combiner, trunc: Value) -> Option<Value> {
    let ([x], [amount]) =
        find_ints!(c, trunc, (trunc (once (shr x [n])))).filter(|_| c.is_bool(trunc))?;
    let bit = c.emit(And, x, ApInt::one(amount.bits()).shl(amount.to_u32()?));
    c.new_pair(Ne, bit, 0)
}

/// `trunc (x + c)` → `trunc x + c`, and the same where an operand is extended from that type
fn truncate_operands(c: &mut Combiner, trunc: Value) -> Option<Value> {
    let (source, ty) = (c.operand(trunc, 0), c.ty(trunc));
    let (op, a, b) = c.as_binary(source).filter(|_| {
        c.has_one_use(source) && (c.is_vector(ty) || c.prefers_type(c.ty(source), ty))
    })?;
    if op == Shl
        && c.int_or_splat(b)?.limited(u64::MAX) < c.width(trunc).into()
        && !is!(c, a, (shr _ (imm _)))
    {
        let (x, amount) = (c.cast(Trunc, a, ty, c.suffixed(a, ".tr")), c.cast(Trunc, b, ty, ""));
        return c.new_pair(Shl, x, amount);
    }
    let extended = |x: Value| find!(c, x, (ext y)).map(|[y]| y).filter(|&y| c.ty(y) == ty);
    let known = [extended(a), extended(b)];
    let is_cheap = a.is_constant() || b.is_constant() || known != [None, None];
    (is_cheap && (op.is_bitwise() || matches!(op, Add | Sub | Mul))).then_some(())?;
    let [x, y] = [(a, known[0]), (b, known[1])]
        .map(|(wide, known)| known.unwrap_or_else(|| c.cast(Trunc, wide, ty, "")));
    c.new_pair(op, x, y)
}

/// `trunc (extractelement v, i)` → `extractelement (bitcast v), j`
fn truncate_lane(c: &mut Combiner, trunc: Value) -> Option<Value> {
    let (source, ty) = (c.operand(trunc, 0), c.ty(trunc));
    let (wide, narrow) = (c.width(source), c.int_bits(ty)?);
    let (whole, skipped) = find_ints!(c, source, (lshr x [n]))
        .map_or(Some((source, 0)), |([x], [n])| Some((x, n.to_u32()?)))?;
    let (vector, lane) = match find_ints!(c, whole, (extract v [i])) {
        Some(([vector], [lane])) => (vector, lane.to_u32()?),
        None => (find!(c, whole, (bitcast v))?[0], 0),
    };
    let total = u32::try_from(c.primitive_bits(c.ty(vector)))
        .ok()
        .filter(|_| c.fixed_lanes(c.ty(vector)).is_some())?;
    (c.has_one_use(source)
        && wide.is_multiple_of(narrow)
        && skipped.is_multiple_of(narrow)
        && skipped < wide)
        .then_some(())?;
    let part = if c.data_layout.is_big_endian() { wide - narrow - skipped } else { skipped };
    let lanes = c.cast(
        BitCast,
        vector,
        c.vector_type(ty, total / narrow),
        if is!(c, whole, (bitcast _)) { "bc" } else { "" },
    );
    let index =
        c.const_u64(Type::I32, (lane.checked_mul(wide)?.checked_add(part)? / narrow).into());
    Some(c.new_op(Op::ExtractElement, Flags::empty(), ty, &[lanes, index]))
}

/// `trunc x` → `trunc nuw nsw x`, as far as no bits are lost
fn infer_lossless(c: &mut Combiner, trunc: Value) -> Option<Value> {
    let (x, bits, mut flags) = (c.operand(trunc, 0), c.width(trunc), Flags::empty());
    flags.set(Flags::NSW, c.facts().without_branches().significant_bits(x) <= bits);
    flags.set(Flags::NUW, c.facts().known_bits(x).active_bits() <= bits);
    c.add_flags(trunc, flags)
}

/// `zext (trunc x + c)` → `(x + c) & mask`, for any expression that allows it; `sext` shifts instead
fn compute_wide(c: &mut Combiner, cast: Value) -> Option<Value> {
    let ((op, x), ty, bits) = (c.as_cast(cast)?, c.ty(cast), c.width(cast));
    let kept = c.width(x) - c.prefers_type(c.ty(x), ty).then(|| c.can_retype(x, ty, op, 0))??;
    let wide = c.retyped(x, ty, op == SExt);
    if op == ZExt {
        if c.has_one_use(x) {
            c.describe_by_cast_result(wide);
        }
        return if c.facts().known_bits(wide).active_bits() <= kept {
            Some(wide)
        } else {
            c.new_pair(And, wide, ApInt::low_bits_set(bits, kept))
        };
    }
    if c.facts().significant_bits(wide) <= kept {
        return Some(wide);
    }
    let raised = c.emit_named(Shl, wide, i64::from(bits - kept), "sext");
    c.new_pair(AShr, raised, i64::from(bits - kept))
}

/// `zext (trunc x)` → `x & mask`
fn mask_for_round_trip(c: &mut Combiner, zext: Value) -> Option<Value> {
    let [middle, x] = find!(c, zext, (zext (as t (trunc x))))?;
    let mask = |bits| ApInt::low_bits_set(bits, c.width(middle));
    let (narrow, wide) = (mask(c.width(x)), mask(c.width(zext)));
    if c.width(x) < c.width(zext) {
        let masked = c.emit_named(And, x, narrow, c.suffixed(middle, ".mask"));
        return c.new_cast(ZExt, masked, zext);
    }
    let resized = c.resize(x, c.ty(zext), false);
    c.new_pair(And, resized, wide)
}

/// `sext (trunc x)` → `(x << n) >>s n`, or a plain cast if the truncation lost nothing
fn shift_for_round_trip(c: &mut Combiner, sext: Value) -> Option<Value> {
    let [middle, x] = find!(c, sext, (sext (as t (trunc x))))?;
    if c.has_flags(middle, Flags::NSW) || c.facts().significant_bits(x) <= c.width(middle) {
        return c.new_cast((c.resizing(x, c.ty(sext), true), Flags::NSW), x, sext);
    }
    let amount = i64::from(c.width(sext) - c.width(middle));
    let raised =
        (c.has_one_use(middle) && c.ty(x) == c.ty(sext)).then(|| c.emit(Shl, x, amount))?;
    c.new_pair(AShr, raised, amount)
}

/// `zext (x < 0)` → `x >>u 31`, and `zext (x != 0)` → `x >>u n` if only bit `n` can be set
fn extend_bit_test(c: &mut Combiner, cast: Value) -> Option<Value> {
    let ((op, test), ty) = (c.as_cast(cast)?, c.ty(cast));
    let (predicate, x, bound) = c.as_icmp_with_int(test)?;
    let top = bound.bits() - 1;
    let bit = match sign_test(predicate, &bound) {
        Some(true) if predicate == Slt => top,
        _ if op == ZExt && predicate.is_equality() && bound.is_zero() => {
            let bit = c
                .facts()
                .known_bits(x)
                .max()
                .exact_log2()
                .filter(|&bit| bit + 1 != c.width(cast))?;
            (c.ty(x) == ty || predicate == Ne || bit == 0).then_some(bit)?
        }
        _ => return None,
    };
    let mut result = if bit == 0 {
        x
    } else {
        c.emit_named(
            if op == ZExt { LShr } else { AShr },
            x,
            i64::from(bit),
            c.suffixed(x, ".lobit"),
        )
    };
    if predicate == Eq {
        result = c.emit(Xor, result, 1);
    }
    Some(c.resize(result, ty, op == SExt))
}

/// `zext x` → `zext nneg x`, if `x` is not negative
fn infer_non_negative(c: &mut Combiner, cast: Value) -> Option<Value> {
    let x = c.operand(cast, 0);
    let is_shift_amount = c.sole_use(cast).is_some_and(|slot| {
        c.operand_index(slot) == 1
            && c.as_binary(c.user(slot)).is_some_and(|found| found.0.is_shift())
            && c.width(x) > c.width(cast).next_power_of_two().ilog2()
    });
    (!c.has_flags(cast, Flags::NNEG) && (is_shift_amount || c.facts().is_non_negative(x)))
        .then(|| c.add_flags(cast, Flags::NNEG))?
}

/// `sext x` → `zext nneg x`, and `sitofp x` → `uitofp nneg x`, if `x` is not negative
fn extend_unsigned(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, x) = c.as_cast(cast)?;
    c.facts()
        .is_non_negative(x)
        .then(|| c.new_cast((if op == SExt { ZExt } else { UIToFP }, Flags::NNEG), x, cast))?
}

impl Combiner<'_> {
    /// The cast and the integer, if `float` is an integer that was converted without rounding.
    pub fn as_exact_integer(&self, float: Value) -> Option<(CastOp, Value)> {
        let (op, x) = self.as_cast(float).filter(|found| matches!(found.0, SIToFP | UIToFP))?;
        let (precision, known) = (
            self.float_kind(self.scalar_type(self.ty(float)))?.precision(),
            self.facts().known_bits(x),
        );
        let needed = (self.width(x) - u32::from(op == SIToFP))
            .min(known.active_bits().saturating_sub(known.trailing_zeros()));
        (needed <= precision).then_some((op, x))
    }

    /// Whether work on the bits of `float` may become an operation on it.
    pub fn may_treat_bits_as_float(&self, float: Value) -> bool {
        let ieee = [Type::HALF, Type::BFLOAT, Type::FLOAT, Type::DOUBLE, Type::FP128];
        ieee.contains(&self.scalar_type(self.ty(float)))
            && !self.function_has_attr(self.function, wavepass_ir::AttrKind::NoImplicitFloat)
    }

    /// `value` in the narrower type `ty`, if it is an extension from that or a constant that fits.
    pub fn narrowed_float(&mut self, value: Value, ty: Type) -> Option<Value> {
        if let Some([x]) = find!(self, value, (fpext x)) {
            return (self.ty(x) == ty).then_some(x);
        }
        let cut = self.fold_cast_to(FPTrunc, value, ty)?;
        (self.fold_cast_to(FPExt, cut, self.ty(value))? == value).then_some(cut)
    }
}

/// `fptosi (sitofp x)` → `x`, if the conversion is exact
fn skip_exact_float(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, float) = c.as_cast(cast)?;
    let (first, x) = c.as_exact_integer(float)?;
    c.new_cast(c.resizing(x, c.ty(cast), (first, op) == (SIToFP, FPToSI)), x, cast)
}

/// `fpext (sitofp x)` → `sitofp x`, if the first conversion is exact
fn convert_exact_integer(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (op, x) = c.as_exact_integer(c.operand(cast, 0))?;
    c.new_cast(op, x, cast)
}

/// `fptrunc (fpext x + fpext y)` → `x + y`, where rounding twice cannot differ from rounding once
fn compute_in_narrow_float(c: &mut Combiner, cast: Value) -> Option<Value> {
    let (wide, ty) = (c.operand(cast, 0), c.ty(cast));
    if let Some([x]) = find!(c, wide, (once (fneg x))) {
        let flags = c.flags(cast) & c.flags(wide);
        let narrow = c.cast((FPTrunc, flags), x, ty, "");
        return c.new_fneg(narrow, flags);
    }
    let Some((op, a, b)) = c.as_binary(wide).filter(|_| c.has_one_use(wide)) else {
        return convert_exact_integer(c, cast);
    };
    let precision =
        |value: Value| c.float_kind(c.scalar_type(c.ty(value))).map(|kind| kind.precision());
    (op != FRem && precision(wide)? > 2 * precision(cast)?).then_some(())?;
    let (x, y) = (c.narrowed_float(a, ty)?, c.narrowed_float(b, ty)?);
    c.new_pair((op, c.flags(wide)), x, y)
}

/// `ptrtoint (gep (inttoptr x), i)` → `x + i * size`
fn add_to_integer_address(c: &mut Combiner, cast: Value) -> Option<Value> {
    let gep = Some(c.operand(cast, 0)).filter(|&gep| c.has_one_use(gep))?;
    let (_, base, index) = c.as_indexing(gep)?;
    let [x] = find!(c, base, (once (inttoptr x)))
        .filter(|&[x]| c.ty(x) == c.ty(cast) && c.ty(index) == c.ty(x))?;
    let offset = c.byte_offset(gep)?;
    c.new_pair((Add, c.flags(gep) & Flags::NUW), x, offset)
}

/// `fptrunc fabs(x)` → `fabs(fptrunc x)`, and `fptrunc floor(fpext x)` → `floor(x)`
fn round_in_narrow_float(c: &mut Combiner, cast: Value) -> Option<Value> {
    use Intrinsic as I;
    let (call, ty) = (c.operand(cast, 0), c.ty(cast));
    let intrinsic = c.called_intrinsic(call)?;
    let x = c.operand(call, 0);
    let rounds = matches!(
        intrinsic,
        I::CEIL | I::FLOOR | I::NEARBYINT | I::RINT | I::ROUND | I::ROUNDEVEN | I::TRUNC
    );
    let is_narrow = find!(c, x, (fpext y)).is_some_and(|[y]| c.ty(y) == ty);
    (c.has_one_use(x) && (intrinsic == I::FABS || (rounds && is_narrow))).then_some(())?;
    let narrow = c.cast(FPTrunc, x, ty, "");
    Some(c.new_call(intrinsic, &[ty], &[narrow], c.flags(cast)))
}

/// `fptrunc (p ? fpext x : y)` → `p ? x : fptrunc y`
fn choose_in_narrow_float(c: &mut Combiner, cast: Value) -> Option<Value> {
    let ([select, p, yes, no], ty) =
        (find!(c, cast, (fptrunc (as s (once (select p a b)))))?, c.ty(cast));
    let source = |arm: Value| find!(c, arm, (fpext x)).map(|[x]| x).filter(|&x| c.ty(x) == ty);
    let known = Some([source(yes), source(no)]).filter(|&known| known != [None, None])?;
    let [yes, no] = [(known[0], yes), (known[1], no)]
        .map(|(known, arm)| known.unwrap_or_else(|| c.cast((FPTrunc, c.flags(cast)), arm, ty, "")));
    Some(c.emit_op(Op::Select, c.flags(select) - Flags::NINF, ty, &[p, yes, no], b"narrow.sel"))
}

/// `sext (x == 0)` → `(x >> n) - 1`, and `sext (x != 0)` → two shifts, if only bit `n` can be set
fn spread_tested_bit(c: &mut Combiner, sext: Value) -> Option<Value> {
    let [test, x] = find!(c, sext, (sext (as t (once (either (eq x 0) (ne x 0))))))?;
    let bit =
        i64::from(c.facts().known_bits(x).max().exact_log2().filter(|_| c.is_int_like(c.ty(x)))?);
    let top = i64::from(c.width(x) - 1);
    let spread = if is!(c, test, (eq _ _)) {
        let low = if bit == 0 { x } else { c.emit(LShr, x, bit) };
        c.emit_named(Add, low, -1, "sext")
    } else {
        let high = if bit == top { x } else { c.emit(Shl, x, top - bit) };
        c.emit_named(AShr, high, top, "sext")
    };
    Some(c.resize(spread, c.ty(sext), true))
}
