//! Rules for AMDGPU's arithmetic intrinsics.

use wavepass_ir::{ApFloat, AttrKind, FloatKind, FpClass, MdKind};
use wavepass_target::{Generation, is_amdgpu_shader};

use super::super::prelude::*;
use super::{gpu, redirect};

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call)? {
        I::AMDGCN_RCP => {
            rules!(c, call; nan_of_undefined, reciprocal_of_constant, reciprocal_of_root)
        }
        I::AMDGCN_SQRT => rules!(c, call; nan_of_undefined, generic_half_root),
        I::AMDGCN_RSQ | I::AMDGCN_TANH | I::AMDGCN_TRIG_PREOP => rules!(c, call; nan_of_undefined),
        I::AMDGCN_LOG | I::AMDGCN_EXP2 => {
            rules!(c, call; nan_of_undefined, special_logarithm_or_power)
        }
        I::AMDGCN_FREXP_MANT | I::AMDGCN_FREXP_EXP => rules!(c, call; split_constant, of_undefined),
        I::AMDGCN_CLASS => rules!(c, call; generic_class_test, of_poison, class_of_undefined),
        I::AMDGCN_CVT_PKRTZ => rules!(c, call; pack_known_halves),
        I::AMDGCN_CVT_PKNORM_I16
        | I::AMDGCN_CVT_PKNORM_U16
        | I::AMDGCN_CVT_PK_I16
        | I::AMDGCN_CVT_PK_U16
        | I::AMDGCN_PRNG_B32 => rules!(c, call; of_undefined),
        I::AMDGCN_CVT_OFF_F32_I4 => rules!(c, call; of_poison, sixteenths_of_constant),
        I::AMDGCN_UBFE | I::AMDGCN_SBFE => rules!(c, call; wrap_field_bounds, field_as_shifts),
        I::AMDGCN_FMED3 => {
            rules!(c, call; of_poison, median_with_extreme, median_of_constants, median_in_half)
        }
        I::AMDGCN_FMUL_LEGACY | I::AMDGCN_FMA_LEGACY => {
            rules!(c, call; of_poison, ordinary_product)
        }
        _ => None,
    }
}

fn is_strict(c: &Combiner, call: Value) -> bool {
    call.as_inst().is_some_and(|call| c.call_has_attr(call, AttrKind::StrictFP))
}

/// `f(x, poison)` → `poison`
pub fn of_poison(c: &mut Combiner, call: Value) -> Option<Value> {
    c.operands(call).iter().any(|&arg| c.is_poison(arg)).then(|| c.poison_like(call))
}

/// `f(undef, undef)` → `undef`, and the same for `poison`
pub fn of_undefined(c: &mut Combiner, call: Value) -> Option<Value> {
    let args = c.call_args(call.as_inst()?);
    if args.iter().all(|&arg| c.is_poison(arg)) {
        return Some(c.poison_like(call));
    }
    args.iter().all(|&arg| c.is_undef_or_poison(arg)).then(|| c.m.undef(c.m.ty(call)))
}

/// `rcp(undef)` → NaN
fn nan_of_undefined(c: &mut Combiner, call: Value) -> Option<Value> {
    let kind = c.float_kind(c.ty(call))?;
    of_poison(c, call).or_else(|| {
        c.is_undef_or_poison(c.operand(call, 0)).then(|| c.float(call, ApFloat::nan(kind)))
    })
}

/// `rcp(c)` → `1 / c`
fn reciprocal_of_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    let x = c.as_float(c.operand(call, 0)).filter(|_| !is_strict(c, call))?;
    Some(c.float(call, ApFloat::one(x.kind()).div(x)))
}

/// `rcp(sqrt(x))` → `rsq(x)`, under `contract`, if the root need not be correctly rounded
fn reciprocal_of_root(c: &mut Combiner, call: Value) -> Option<Value> {
    let root = c.operand(call, 0);
    let [x] = find!(c, root, (once (either (call AMDGCN_SQRT x) (call SQRT x))))?;
    let ulps = c
        .attachment(root, MdKind::FPMATH)
        .and_then(|node| c.as_float(c.md_as_value(c.md_operand(node, 0)?)?));
    let is_loose = c.has_flags(root, Flags::AFN) || ulps.is_some_and(|ulps| ulps.to_f64() >= 1.0);
    let may_fuse = is!(c, root, (call AMDGCN_SQRT))
        || c.ty(x) == Type::HALF
        || (c.ty(x) == Type::FLOAT && is_loose);
    (may_fuse && (c.flags(call) & c.flags(root)).contains(Flags::CONTRACT) && !is_strict(c, call))
        .then_some(())?;
    c.add_flags(call, c.flags(root));
    c.set(call, 0, x);
    redirect(c, call, I::AMDGCN_RSQ)
}

/// `amdgcn.sqrt(x)` → `sqrt(x)`, on `half`
fn generic_half_root(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.ty(call) == Type::HALF).then(|| redirect(c, call, I::SQRT))?
}

/// `log(0.0)` → `-inf`, `exp2(0.0)` → `1.0`, and the other results that need no rounding
fn special_logarithm_or_power(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, is_log) = (c.as_float(c.operand(call, 0))?, is!(c, call, (call AMDGCN_LOG)));
    let is_flushed = x.is_zero() || (x.is_denormal() && c.ty(call) == Type::FLOAT);
    let result = match () {
        () if x.is_infinite() && !x.is_negative() => x,
        () if x.is_infinite() && !is_log => ApFloat::zero(x.kind()),
        () if is_strict(c, call) => return None,
        () if x.is_nan() => x.quieted(),
        () if is_flushed && is_log => ApFloat::infinity(x.kind()).neg(),
        () if is_flushed => ApFloat::one(x.kind()),
        () => (is_log && x.is_negative()).then(|| ApFloat::nan(x.kind()))?,
    };
    Some(c.float(call, result))
}

/// `frexp.mant(6.0)` → `0.75`, and `frexp.exp(6.0)` → `3`
fn split_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    let x = c.as_float(c.operand(call, 0))?;
    let (fraction, exponent) = x.frexp();
    Some(match c.is_int(c.ty(call)) {
        true => c.int(call, if x.is_finite() { i64::from(exponent) } else { 0 }),
        false => c.float(call, fraction),
    })
}

/// `class(x, c)` → `is.fpclass(x, c)`
fn generic_class_test(c: &mut Combiner, call: Value) -> Option<Value> {
    let classes = c.as_u64(c.operand(call, 1))? & u64::from(FpClass::all().bits());
    let mask = c.const_u64(Type::I32, classes);
    c.set(call, 1, mask);
    redirect(c, call, I::IS_FPCLASS)
}

/// `class(x, undef)` → `false`, and `class(undef, mask)` → `mask != 0`
fn class_of_undefined(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, mask) = c.pair(call);
    if c.is_undef_or_poison(mask) {
        return Some(Value::FALSE);
    }
    c.is_undef_or_poison(x).then(|| c.emit(Ne, mask, 0))
}

/// `x` as a `half` that is rounded towards zero, if that takes no instruction.
fn truncated_half(c: &mut Combiner, x: Value) -> Option<Value> {
    let Some(number) = c.as_float(x) else { return c.narrowed_float(x, Type::HALF) };
    let nearest = number.convert(FloatKind::Half).0;
    let overshoots = nearest.to_f64().abs() > number.to_f64().abs();
    let half = ApFloat::from_bits(FloatKind::Half, nearest.to_bits() - u128::from(overshoots));
    Some(c.const_float(Type::HALF, half))
}

/// `cvt.pkrtz(fpext x, c)` → `<x, c>`
fn pack_known_halves(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let (low, high, blank) = (truncated_half(c, a)?, truncated_half(c, b)?, c.poison_like(call));
    let first = c.insert(blank, low, 0);
    Some(c.insert(first, high, 1))
}

/// `cvt.off.f32.i4(c)` → `c / 16`, for the signed number in the low four bits
fn sixteenths_of_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    let x = c.operand(call, 0);
    let count = if c.is_undef_or_poison(x) { 0 } else { c.as_int(x)?.trunc(4).to_i64()? };
    Some(c.const_f64(Type::FLOAT, count as f64 / 16.0))
}

/// `ubfe(x, 33, 40)` → `ubfe(x, 1, 8)`, and an empty field → `0`
fn wrap_field_bounds(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, bits) = (c.operand(call, 0), u64::from(c.width(call)));
    if c.is_undef_or_poison(x) {
        return Some(x);
    }
    if c.as_u64(c.operand(call, 2)).is_some_and(|width| width.is_multiple_of(bits)) {
        return Some(c.int(call, 0));
    }
    [2, 1].into_iter().find_map(|index| {
        let bound = c.as_u64(c.operand(call, index)).filter(|&bound| bound >= bits)?;
        let wrapped = c.const_u64(Type::I32, bound % bits);
        c.set(call, index, wrapped)
    })
}

/// `ubfe(x, 4, 8)` → `(x << 20) >> 24`
fn field_as_shifts(c: &mut Combiner, call: Value) -> Option<Value> {
    let (offset, width) =
        (c.as_u64(c.operand(call, 1))? as i64, c.as_u64(c.operand(call, 2))? as i64);
    let above = (i64::from(c.width(call)) - offset - width).max(0);
    let raised =
        if above > 0 { c.emit(Shl, c.operand(call, 0), above) } else { c.operand(call, 0) };
    Some(c.emit(if is!(c, call, (call AMDGCN_SBFE)) { AShr } else { LShr }, raised, offset + above))
}

/// Whether the function runs in the mode that tells signalling NaNs from quiet ones.
fn is_ieee_mode(c: &Combiner) -> bool {
    let asked = c.function_string_attr(c.function, "amdgpu-ieee").map(|value| value == b"true");
    gpu(c).is_some_and(|gpu| gpu.generation >= Generation::Gfx12)
        || asked.unwrap_or(!is_amdgpu_shader(c[c.function].conv))
}

/// `fmed3(x, y, inf)` → `max(x, y)`, and → `min(x, y)` beside a NaN or `-inf`
///
/// Outside IEEE mode, a NaN in the last place gives the maximum.
fn median_with_extreme(c: &mut Combiner, call: Value) -> Option<Value> {
    let mut args = Values::from_slice(c.call_args(call.as_inst().filter(|_| !is_strict(c, call))?));
    let index = args.iter().position(|&arg| {
        c.is_undef_or_poison(arg) || c.as_float(arg).is_some_and(|x| !x.is_finite())
    })?;
    let (extreme, is_ieee) = (c.as_float(args.remove(index)), is_ieee_mode(c));
    if let Some(nan) = extreme.filter(|x| x.is_signaling() && is_ieee) {
        return Some(if index == 2 { c.float(call, nan.quieted()) } else { args[1] });
    }
    let is_top = match extreme.filter(|x| x.is_infinite()) {
        Some(infinity) => !infinity.is_negative(),
        None => index == 2 && !is_ieee,
    };
    let choices = if is_ieee { [I::MINNUM, I::MAXNUM] } else { [I::MINIMUMNUM, I::MAXIMUMNUM] };
    Some(c.call(choices[usize::from(is_top)], &args, c.flags(call)))
}

/// `fmed3(c, x, y)` → `fmed3(x, y, c)`, and the median of three numbers
fn median_of_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let inst = call.as_inst().filter(|_| !is_strict(c, call))?;
    let number = |index| c.as_float(c.operand(call, index));
    if let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(number) {
        return Some(c.float(call, x.minnum(y).maxnum(x.maxnum(y).minnum(z))));
    }
    let is_early =
        |index| c.operand(call, index).is_constant() && !c.operand(call, index + 1).is_constant();
    let index = (0..2).find(|&index| is_early(index))?;
    c.swap_operands(inst, index, index + 1);
    Some(call)
}

/// `fmed3(fpext x, fpext y, c)` → `fpext fmed3(x, y, c)`, where the processor has it for `half`
fn median_in_half(c: &mut Combiner, call: Value) -> Option<Value> {
    (gpu(c)?.generation >= Generation::Gfx9 && c.ty(call) != Type::HALF && !is_strict(c, call))
        .then_some(())?;
    let mut args = Values::from_slice(c.call_args(call.as_inst()?));
    for arg in &mut args {
        *arg = (arg.is_constant() || c.has_one_use(*arg))
            .then(|| c.narrowed_float(*arg, Type::HALF))??;
    }
    let narrow = c.new_call(I::AMDGCN_FMED3, &[Type::HALF], &args, c.flags(call));
    c.place(narrow, c.suffixed(call, ""));
    c.new_cast(FPExt, narrow, call)
}

/// `fmul.legacy(x, 0.0)` → `0.0`, and → `x * y` where zero cannot meet an infinity or a NaN
fn ordinary_product(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((a, b), flags) = (c.pair(call), c.flags(call));
    let addend = is!(c, call, (call AMDGCN_FMA_LEGACY)).then(|| c.operand(call, 2));
    if is!(c, a, fzero) || is!(c, b, fzero) {
        let zero = c.int(call, 0);
        return Some(addend.map_or(zero, |addend| c.emit((FAdd, flags), zero, addend)));
    }
    let is_plain = [a, b].iter().any(|&x| c.every_float(x, &ApFloat::is_finite))
        || [a, b].iter().all(|&x| c.facts().fp_class(x).is_never(FpClass::NAN | FpClass::INF));
    match addend {
        Some(_) => is_plain.then(|| redirect(c, call, I::FMA))?,
        None => is_plain.then(|| c.emit((FMul, flags), a, b)),
    }
}
