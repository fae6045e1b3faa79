//! Floating-point intrinsics and C library functions on scalar constants.
//!
//! LLVM asks the host's library for transcendental functions, in double precision. So do we, of
//! `libm`, which may differ from it in the last bit of a `double`.

use wavepass_ir::{ApFloat, FloatKind, FpClass, Inst, Intrinsic, Module, Round, Type, Value};

use super::flush;
use crate::tracking::class_of;

type Unary = fn(f64) -> f64;

/// The functions of one argument that go through `double`.
const TRANSCENDENTAL: &[(&str, Option<Intrinsic>, Unary)] = &[
    ("acos", None, libm::acos),
    ("asin", None, libm::asin),
    ("atan", Some(Intrinsic::ATAN), libm::atan),
    ("cos", Some(Intrinsic::COS), libm::cos),
    ("cosh", Some(Intrinsic::COSH), libm::cosh),
    ("erf", None, libm::erf),
    ("exp", Some(Intrinsic::EXP), libm::exp),
    ("exp2", Some(Intrinsic::EXP2), libm::exp2),
    ("", Some(Intrinsic::EXP10), |x| libm::pow(10.0, x)),
    ("log", Some(Intrinsic::LOG), libm::log),
    ("log10", Some(Intrinsic::LOG10), libm::log10),
    ("log1p", None, libm::log1p),
    ("log2", Some(Intrinsic::LOG2), libm::log2),
    ("sin", Some(Intrinsic::SIN), libm::sin),
    ("sinh", Some(Intrinsic::SINH), libm::sinh),
    ("sqrt", Some(Intrinsic::SQRT), libm::sqrt),
    ("tan", None, libm::tan),
    ("tanh", None, libm::tanh),
];

/// The library functions that do what an intrinsic does, and never fail.
const INFALLIBLE: &[(&str, Intrinsic)] = &[
    ("ceil", Intrinsic::CEIL),
    ("fabs", Intrinsic::FABS),
    ("floor", Intrinsic::FLOOR),
    ("nearbyint", Intrinsic::NEARBYINT),
    ("rint", Intrinsic::RINT),
    ("round", Intrinsic::ROUND),
    ("roundeven", Intrinsic::ROUNDEVEN),
    ("trunc", Intrinsic::TRUNC),
];

/// The `double` name of a function that folds, given that or its `float` name.
pub(super) fn library_name(name: &[u8]) -> Option<&'static str> {
    let names =
        TRANSCENDENTAL.iter().map(|entry| entry.0).chain(INFALLIBLE.iter().map(|entry| entry.0));
    let mut names = names.chain(["pow", "fmod", "atan2"]).filter(|known| !known.is_empty());
    names.find(|known| matches!(name.strip_prefix(known.as_bytes()), Some(b"" | b"f")))
}

/// Whether the result is the same in every floating-point environment.
pub(super) fn is_exact(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    matches!(intrinsic, I::COPYSIGN | I::CANONICALIZE | I::IS_FPCLASS)
        || INFALLIBLE.iter().any(|entry| entry.1 == intrinsic)
}

pub(super) fn fold_library_call(
    m: &mut Module,
    name: &str,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    let floats: Vec<ApFloat> = args
        .iter()
        .map(|&arg| m.as_float(arg).filter(|_| m.ty(arg) == ty))
        .collect::<Option<_>>()?;
    let result = match (name, &floats[..]) {
        ("pow", &[x, y]) => through_double(&[x, y], libm::pow(x.to_f64(), y.to_f64()))?,
        ("atan2", &[y, x]) if !(x.is_zero() && y.is_zero()) => {
            through_double(&[y, x], libm::atan2(y.to_f64(), x.to_f64()))?
        }
        ("fmod", &[x, y]) => {
            Some(x.rem(y)).filter(|result| !result.is_nan() || x.is_nan() || y.is_nan())?
        }
        (_, &[x]) if x.is_finite() => match INFALLIBLE.iter().find(|entry| entry.0 == name) {
            Some(&(_, intrinsic)) => unary(intrinsic, x)?,
            None => through_double(
                &[x],
                TRANSCENDENTAL.iter().find(|entry| entry.0 == name)?.2(x.to_f64()),
            )?,
        },
        _ => return None,
    };
    Some(m.const_float(ty, result))
}

/// `result` in the format of the arguments, unless computing it raised an exception.
fn through_double(args: &[ApFloat], result: f64) -> Option<ApFloat> {
    let (first, kind) = (args[0], args[0].kind());
    let is_ordinary = args.iter().all(|arg| arg.is_finite());
    let is_invalid = result.is_nan() && !args.iter().any(|arg| arg.is_nan());
    // Exact zeros come from 0 and 1; any other is an underflow.
    let underflows =
        result.is_subnormal() || (result == 0.0 && !first.is_zero() && !first.is_exactly(1.0));
    let fails = is_invalid || (is_ordinary && (result.is_infinite() || underflows));
    (!fails && matches!(kind, FloatKind::Half | FloatKind::Float | FloatKind::Double))
        .then(|| ApFloat::from_f64(kind, result))
}

fn unary(intrinsic: Intrinsic, x: ApFloat) -> Option<ApFloat> {
    let round = match intrinsic {
        Intrinsic::FABS => return Some(x.abs()),
        Intrinsic::FLOOR => Round::TowardNegative,
        Intrinsic::CEIL => Round::TowardPositive,
        Intrinsic::TRUNC => Round::TowardZero,
        Intrinsic::ROUND => Round::NearestTiesToAway,
        Intrinsic::RINT | Intrinsic::NEARBYINT | Intrinsic::ROUNDEVEN => Round::NearestTiesToEven,
        _ => {
            let function = TRANSCENDENTAL.iter().find(|entry| entry.1 == Some(intrinsic))?.2;
            return through_double(&[x], function(x.to_f64())).filter(|_| x.is_finite());
        }
    };
    Some(x.round_to_integral(round))
}

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
    context: Option<Inst>,
) -> Option<Value> {
    use Intrinsic as I;
    if args.iter().any(|&arg| m.is_undef_or_poison(arg)) {
        return fold_undefined(m, intrinsic, ty, args);
    }
    if intrinsic == I::CONVERT_FROM_FP16 {
        let half = ApFloat::from_bits(FloatKind::Half, m.as_u64(args[0])?.into());
        return Some(m.const_float(ty, half.convert(m.float_kind(ty)?).0));
    }
    let x = m.as_float(args[0])?;
    let float = |index: usize| m.as_float(*args.get(index)?);
    let result = match intrinsic {
        I::FPTOUI_SAT | I::FPTOSI_SAT => {
            return Some(
                m.const_int(ty, x.to_int_saturating(m.int_bits(ty)?, intrinsic == I::FPTOSI_SAT)),
            );
        }
        I::IS_FPCLASS => {
            return Some(Value::bool(
                class_of(x).intersects(FpClass::from_bits_truncate(m.as_u64(args[1])? as u16)),
            ));
        }
        I::FREXP => {
            let (fraction, exponent) = x.frexp();
            let exponent = m
                .const_i64(m.element_type(ty, 1)?, if x.is_finite() { exponent.into() } else { 0 });
            let fraction = m.const_float(x.kind().into(), fraction);
            return Some(m.const_aggregate(ty, &[fraction, exponent]));
        }
        I::SINCOS => {
            let parts = [unary(I::SIN, x)?, unary(I::COS, x)?]
                .map(|part| m.const_float(x.kind().into(), part));
            return Some(m.const_aggregate(ty, &parts));
        }
        I::CONVERT_TO_FP16 => {
            return Some(m.const_u64(ty, x.convert(FloatKind::Half).0.to_bits() as u64));
        }
        I::CANONICALIZE
            if x.is_nan()
                || (matches!(x.kind(), FloatKind::X86Fp80 | FloatKind::PpcFp128)
                    && !x.is_zero()) =>
        {
            return None;
        }
        I::CANONICALIZE => {
            return flush(m, args[0], context, false).and_then(|x| flush(m, x, context, true));
        }
        I::MINNUM | I::MAXNUM if x.is_signaling() || float(1)?.is_signaling() => return None,
        I::COPYSIGN => x.copy_sign(float(1)?),
        I::MINNUM => x.minnum(float(1)?),
        I::MAXNUM => x.maxnum(float(1)?),
        I::MINIMUM => x.minimum(float(1)?),
        I::MAXIMUM => x.maximum(float(1)?),
        I::MINIMUMNUM => x.minimumnum(float(1)?),
        I::MAXIMUMNUM => x.maximumnum(float(1)?),
        I::FMA | I::FMULADD => x.fma(float(1)?, float(2)?),
        I::LDEXP => x.scalbn(m.as_int(args[1])?.to_i64()?.clamp(-(1 << 20), 1 << 20) as i32),
        I::POW => through_double(&[x, float(1)?], libm::pow(x.to_f64(), float(1)?.to_f64()))?,
        I::POWI if x.kind().bits() <= 64 => {
            ApFloat::from_f64(x.kind(), libm::pow(x.to_f64(), m.as_int(args[1])?.to_i64()? as f64))
        }
        _ if !matches!(x.kind(), FloatKind::Half | FloatKind::Float | FloatKind::Double) => {
            return None;
        }
        I::LOG | I::LOG2 | I::LOG10 if x.is_zero() => ApFloat::infinity(x.kind()).neg(),
        I::LOG | I::LOG2 | I::LOG10 if x.is_finite() && x.is_negative() => ApFloat::nan(x.kind()),
        _ => unary(intrinsic, x)?,
    };
    Some(m.const_float(ty, result))
}

fn fold_undefined(m: &mut Module, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    use Intrinsic as I;
    match intrinsic {
        I::COS | I::FPTOUI_SAT | I::FPTOSI_SAT | I::CANONICALIZE => Some(m.null(ty)),
        I::MINNUM | I::MAXNUM | I::MINIMUM | I::MAXIMUM | I::MINIMUMNUM | I::MAXIMUMNUM => {
            Some(args[usize::from(m.is_undef_or_poison(args[0]))])
        }
        _ => None,
    }
}
