//! Rules for AMDGPU's arithmetic intrinsics.

use std::cmp::Ordering;

use wavepass_ir::{ApFloat, AttrKind, FloatKind, FpClass, MdKind};
use wavepass_target::Generation;

use super::gpu;
use crate::instcombine::float::classes::classes_of;
use crate::instcombine::prelude::*;
use Intrinsic as I;

fn is_strict(c: &Combiner) -> bool {
    c.call_has_attr(c.current, AttrKind::StrictFP)
}

/// `rcp(undef)` → NaN
#[rule]
pub fn nan_of_undefined(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            AMDGCN_RCP | AMDGCN_SQRT | AMDGCN_RSQ | AMDGCN_TANH | AMDGCN_TRIG_PREOP | AMDGCN_LOG
            | AMDGCN_EXP2,
            UNDEF,
        ) => Some(Replaced(c.float(value, ApFloat::nan(c.float_kind(c.ty(value))?)))),
    }
}

/// `rcp(c)` → `1 / c`
#[rule]
pub fn reciprocal_of_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_RCP, x) if !is_strict(c) => {
            let x = c.as_float(x)?;
            Some(Replaced(c.float(value, ApFloat::one(x.kind()).div(x))))
        }
    }
}

/// `rcp(sqrt(x))` → `rsq(x)`, under `contract`, if the root need not be correctly rounded
#[rule]
pub fn reciprocal_of_root(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(AMDGCN_RCP, root @ once(call(AMDGCN_SQRT | SQRT, x))) => {
            let ulps = c
                .attachment(root, MdKind::FPMATH)
                .and_then(|node| c.as_float(c.md_as_value(c.md_operand(node, 0)?)?));
            let is_loose =
                c.has_flags(root, Flags::AFN) || ulps.is_some_and(|ulps| ulps.to_f64() >= 1.0);
            let may_fuse = is!(c, root, call(AMDGCN_SQRT))
                || c.ty(x) == Type::HALF
                || (c.ty(x) == Type::FLOAT && is_loose);
            (may_fuse
                && (c.flags(call) & c.flags(root)).contains(Flags::CONTRACT)
                && !is_strict(c))
            .then_some(())?;
            c.add_flags(c.flags(root));
            c.set(call, 0, x);
            c.change_callee(I::AMDGCN_RSQ)
        }
    }
}

/// `amdgcn.sqrt(x)` → `sqrt(x)`, on `half`
#[rule]
pub fn generic_half_root(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_SQRT, x) if c.ty(x) == Type::HALF => c.change_callee(I::SQRT),
    }
}

/// `log(0.0)` → `-inf`, `exp2(0.0)` → `1.0`, and the other results that need no rounding
#[rule]
pub fn special_logarithm_or_power(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(intrinsic @ (AMDGCN_LOG | AMDGCN_EXP2), arg) => {
            let (x, is_log) = (c.as_float(arg)?, intrinsic == I::AMDGCN_LOG);
            let is_flushed = x.is_zero() || (x.is_denormal() && c.ty(call) == Type::FLOAT);
            let result = match () {
                () if x.is_infinite() && !x.is_negative() => x,
                () if x.is_infinite() && !is_log => ApFloat::zero(x.kind()),
                () if is_strict(c) => return None,
                () if x.is_nan() => x.quieted(),
                () if is_flushed && is_log => ApFloat::infinity(x.kind()).neg(),
                () if is_flushed => ApFloat::one(x.kind()),
                () => (is_log && x.is_negative()).then(|| ApFloat::nan(x.kind()))?,
            };
            Some(Replaced(c.float(call, result)))
        }
    }
}

/// `frexp.mant(6.0)` → `0.75`, and `frexp.exp(6.0)` → `3`
#[rule]
pub fn split_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (AMDGCN_FREXP_MANT | AMDGCN_FREXP_EXP), arg) => {
            let x = c.as_float(arg)?;
            let (fraction, exponent) = x.frexp();
            Some(Replaced(match intrinsic {
                I::AMDGCN_FREXP_MANT => c.float(value, fraction),
                _ => c.int(value, if x.is_finite() { exponent } else { 0 }),
            }))
        }
    }
}

/// `class(x, c)` → `is.fpclass(x, c)`
#[rule]
pub fn generic_class_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_CLASS, _, int(mask)) => {
            let mask = c.class_mask(classes_of(&mask));
            c.set(value, 1, mask);
            c.change_callee(I::IS_FPCLASS)
        }
    }
}

/// `class(x, undef)` → `false`, and `class(undef, mask)` → `mask != 0`
#[rule]
pub fn class_of_undefined(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_CLASS, _, UNDEF) => Some(Replaced(Value::FALSE)),
        call(AMDGCN_CLASS, UNDEF, mask) => Some(Replaced(c.emit(Ne, mask, 0))),
    }
}

/// `x` as a `half` that is rounded towards zero, if that takes no instruction.
fn truncated_half(c: &mut Combiner, x: Value) -> Option<Value> {
    let Some(number) = c.as_float(x) else { return c.narrowed_float(x, Type::HALF) };
    let (nearest, _) = number.convert(FloatKind::Half);
    let overshoots = nearest.to_f64().abs() > number.to_f64().abs();
    let half = ApFloat::from_bits(FloatKind::Half, nearest.to_bits() - u128::from(overshoots));
    Some(c.const_float(Type::HALF, half))
}

/// `cvt.pkrtz(fpext x, c)` → `<x, c>`
#[rule]
pub fn pack_known_halves(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(AMDGCN_CVT_PKRTZ, a, b) => {
            let (low, high, blank) =
                (truncated_half(c, a)?, truncated_half(c, b)?, c.poison_like(call));
            let first = c.insert(blank, low, 0);
            Some(Replaced(c.insert(first, high, 1)))
        }
    }
}

/// `cvt.off.f32.i4(c)` → `c / 16`, for the signed number in the low four bits
#[rule]
pub fn sixteenths_of_constant(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(AMDGCN_CVT_OFF_F32_I4, x) => {
            let count = if c.is_undef_or_poison(x) { 0 } else { c.as_int(x)?.trunc(4).to_i64()? };
            Some(Replaced(c.const_f64(Type::FLOAT, count as f64 / 16.0)))
        }
    }
}

/// `ubfe(x, 33, 40)` → `ubfe(x, 1, 8)`, and an empty field → `0`
#[rule]
pub fn wrap_field_bounds(c: &mut Combiner, value: Value) -> Outcome {
    let bits = u64::from(c.width(value));
    match value {
        call(AMDGCN_UBFE | AMDGCN_SBFE, x @ UNDEF) => Some(Replaced(x)),
        call(AMDGCN_UBFE | AMDGCN_SBFE, _, _, int(width))
            if width.to_u64()?.is_multiple_of(bits) =>
        {
            Some(Replaced(c.int(value, 0)))
        }
        call(AMDGCN_UBFE | AMDGCN_SBFE) => [2, 1].into_iter().find_map(|index| {
            let bound = c.as_u64(c.operand(value, index)).filter(|&bound| bound >= bits)?;
            let wrapped = c.const_u64(Type::I32, bound % bits);
            c.change(index, wrapped)
        }),
    }
}

/// `ubfe(x, 4, 8)` → `(x << 20) >> 24`
#[rule]
pub fn field_as_shifts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (AMDGCN_UBFE | AMDGCN_SBFE), x, int(offset), int(width)) => {
            let (offset, width) = (offset.to_u32()?, width.to_u32()?);
            let above = c.width(x).saturating_sub(offset + width);
            let raised = if above > 0 { c.emit(Shl, x, above) } else { x };
            Some(Replaced(c.emit(
                if intrinsic == I::AMDGCN_SBFE { AShr } else { LShr },
                raised,
                offset + above,
            )))
        }
    }
}

/// Whether the function runs in the mode that tells signalling NaNs from quiet ones.
fn is_ieee_mode(c: &Combiner) -> bool {
    gpu(c).is_none_or(|gpu| gpu.is_in_ieee_mode(c, c.function))
}

/// The current `fmed3` is about to be rewritten in a way that is wrong for a NaN among `args`.
fn check_no_nan(c: &mut Combiner, args: &[Value]) {
    if !args.iter().all(|&arg| c.facts().fp_class_under(arg, c.flags(c.current)).is_never_nan()) {
        c.warn_of_miscompile("a NaN operand would have chosen another of the three");
    }
}

/// `fmed3(x, y, inf)` → `max(x, y)`, and → `min(x, y)` beside a NaN or `-inf`
///
/// Outside IEEE mode, a NaN in the last place gives the maximum.
#[rule]
pub fn median_with_extreme(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(AMDGCN_FMED3, x, y, z) if !is_strict(c) => {
            let mut args = vec![x, y, z];
            let index = args.iter().position(|&arg| {
                c.is_undef_or_poison(arg) || is!(c, arg, float(x) if !x.is_finite())
            })?;
            let (extreme, is_ieee) = (c.float_or_splat(args.remove(index)), is_ieee_mode(c));
            if let Some(nan) = extreme.filter(|x| x.is_signaling() && is_ieee) {
                return Some(Replaced(if index == 2 { c.float(call, nan.quieted()) } else { z }));
            }
            let is_top = match extreme.filter(|x| x.is_infinite()) {
                Some(infinity) => {
                    if infinity.is_negative() || (index != 2 && !is_ieee) {
                        check_no_nan(c, &args);
                    }
                    !infinity.is_negative()
                }
                None => index == 2 && !is_ieee,
            };
            let choices =
                if is_ieee { [I::MINNUM, I::MAXNUM] } else { [I::MINIMUMNUM, I::MAXIMUMNUM] };
            Some(Replaced(c.call(choices[usize::from(is_top)], &args, c.flags(call))))
        }
    }
}

/// `fmed3(c, x, y)` → `fmed3(x, y, c)`, and the median of three numbers
#[rule]
pub fn median_of_constants(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_FMED3, float(x), float(y), float(z))
            if !is_strict(c) && !c.is_vector(c.ty(value)) =>
        {
            // The greater of what is left without the greatest, which settles the sign of a zero.
            let is_greatest = |arg| x.maxnum(y).maxnum(z).compare(arg).is_some_and(Ordering::is_eq);
            let median = if is_greatest(x) {
                y.maxnum(z)
            } else {
                x.maxnum(if is_greatest(y) { z } else { y })
            };
            Some(Replaced(c.float(value, median)))
        }
        call(AMDGCN_FMED3) if !is_strict(c) => {
            let is_constant = |index| c.operand(value, index).is_constant();
            let index = (0..2).find(|&index| is_constant(index) && !is_constant(index + 1))?;
            if index == 1 && !is_ieee_mode(c) {
                check_no_nan(c, &[1, 2].map(|index| c.operand(value, index)));
            }
            c.swap_operands(index, index + 1);
            Some(Changed)
        }
    }
}

/// `fmed3(fpext x, fpext y, c)` → `fpext fmed3(x, y, c)`, where the processor has it for `half`
#[rule]
pub fn median_in_half(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_FMED3, x, y, z)
            if c.is_float(c.ty(x))
                && c.ty(x) != Type::HALF
                && !is_strict(c)
                && gpu(c)?.generation >= Generation::Gfx9 =>
        {
            let mut args = [x, y, z];
            for arg in &mut args {
                *arg = (arg.is_constant() || c.has_one_use(*arg))
                    .then(|| c.narrowed_float(*arg, Type::HALF))??;
            }
            let narrow = c.call(I::AMDGCN_FMED3, &args, c.flags(value));
            c.rename(narrow, c.suffixed(value, ""));
            c.make_cast(FPExt, narrow)
        }
    }
}

/// `fmul.legacy(x, 0.0)` → `0.0`, and → `x * y` where zero cannot meet an infinity or a NaN
#[rule]
pub fn ordinary_product(c: &mut Combiner, value: Value) -> Outcome {
    let is_plain = |c: &Combiner, factors: [Value; 2]| {
        factors.iter().any(|&x| c.every_float(x, &|x| x.is_finite() && !x.is_zero()))
            || factors.iter().all(|&x| c.facts().fp_class(x).is_never(FpClass::NAN | FpClass::INF))
    };
    match value {
        call(AMDGCN_FMUL_LEGACY, ANY_ZERO, _) | call(AMDGCN_FMUL_LEGACY, _, ANY_ZERO) => {
            Some(Replaced(c.int(value, 0)))
        }
        call(AMDGCN_FMA_LEGACY, ANY_ZERO, _, z) | call(AMDGCN_FMA_LEGACY, _, ANY_ZERO, z) => {
            Some(Replaced(c.emit((FAdd, c.flags(value)), 0, z)))
        }
        call(AMDGCN_FMUL_LEGACY, x, y) if is_plain(c, [x, y]) => {
            Some(Replaced(c.emit((FMul, c.flags(value)), x, y)))
        }
        call(AMDGCN_FMA_LEGACY, x, y) if is_plain(c, [x, y]) => c.change_callee(I::FMA),
    }
}

/// The binary digits of 2/π, as far as the hardware has them.
#[rustfmt::skip]
const TWO_OVER_PI: [u32; 37] = [
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
];

/// `trig.preop(c, n)` → the `n`th run of 53 digits of 2/π that matter to an angle as large as `c`
#[rule]
pub fn digits_of_two_over_pi(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(AMDGCN_TRIG_PREOP, float(angle), segment)
            if c.ty(value) == Type::DOUBLE && !is_strict(c) =>
        {
            let exponent = (angle.to_bits() >> 52) as u32 & 0x7ff;
            let skipped = (c.as_u64(segment)? % 32) as u32 * 53 + exponent.saturating_sub(1077);
            let words =
                TWO_OVER_PI.get(skipped as usize / 32..).and_then(|rest| rest.first_chunk::<3>());
            let window =
                words.into_iter().flatten().fold(0, |all, &word| all << 32 | u128::from(word));
            let digits = (window >> (96 - 53 - skipped % 32)) & ((1 << 53) - 1);
            // For the largest angles the result is scaled up, so as to stay a normal number.
            let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32;
            Some(Replaced(
                c.float(value, ApFloat::from_f64(FloatKind::Double, digits as f64).scalbn(scale)),
            ))
        }
    }
}
