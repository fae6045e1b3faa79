//! NVVM intrinsics on scalar constants. Their names say how they round and whether they flush.

use std::cmp::Ordering;

use wavepass_ir::{ApFloat, ApInt, FloatKind, Intrinsic, Module, Round, Type, Value};

/// What the words of a name ask for.
struct Mode<'a> {
    words: Vec<&'a str>,
}

impl Mode<'_> {
    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn rounding(&self) -> Option<Round> {
        let roundings = [
            ("rn", Round::NearestTiesToEven),
            ("rz", Round::TowardZero),
            ("rm", Round::TowardNegative),
            ("rp", Round::TowardPositive),
        ];
        roundings.into_iter().find_map(|(word, round)| self.has(word).then_some(round))
    }

    fn flushed(&self, x: ApFloat) -> ApFloat {
        if x.is_denormal() && self.has("ftz") { ApFloat::zero(x.kind()).copy_sign(x) } else { x }
    }
}

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    let name = intrinsic.name();
    let mode = Mode { words: name.strip_prefix("llvm.nvvm.")?.split('.').collect() };
    let operation = mode.words[0];
    let is_plain = |&arg: &Value| matches!(m.ty(arg), Type::FLOAT | Type::DOUBLE);
    if ["approx", "sat", "relu"].iter().any(|word| mode.has(word))
        || !(operation == "fabs" || args.iter().all(is_plain))
    {
        return None;
    }
    if let ("fmin" | "fmax", &[a, b]) = (operation, args) {
        return extreme(m, &mode, ty, a, b);
    }
    let numbers: Vec<ApFloat> =
        args.iter().map(|&arg| Some(mode.flushed(m.as_float(arg)?))).collect::<Option<_>>()?;
    let (one, idle) = (ApFloat::one(numbers.first()?.kind()), ApFloat::zero(numbers[0].kind()));
    let result = match (operation, &numbers[..]) {
        ("f2i" | "f2ui" | "f2ll" | "f2ull" | "d2i" | "d2ui" | "d2ll" | "d2ull", &[x]) => {
            let bits = m.int_bits(ty)?;
            let int = match x.is_nan() && (bits == 64 || x.kind() == FloatKind::Double) {
                true => ApInt::signed_min(bits),
                false => x
                    .round_to_integral(mode.rounding()?)
                    .to_int_saturating(bits, !operation.contains('u')),
            };
            return Some(m.const_ap_int(int));
        }
        ("add", &[x, y]) => fused(x, one, Some(y), mode.rounding()?)?,
        ("mul", &[x, y]) => fused(x, y, None, mode.rounding()?)?,
        ("fma", &[x, y, z]) => fused(x, y, Some(z), mode.rounding()?)?,
        ("div", &[x, y]) => quotient(x, y, mode.rounding()?)?,
        (_, &[x]) if !x.is_finite() => return None,
        ("rcp", &[x]) => quotient(one, x, mode.rounding()?)?,
        ("ceil", &[x]) => x.round_to_integral(Round::TowardPositive),
        ("floor", &[x]) => x.round_to_integral(Round::TowardNegative),
        ("round", &[x]) => x.round_to_integral(Round::NearestTiesToEven),
        ("fabs", &[x]) => x.abs(),
        ("saturate", &[x]) => {
            if x.is_negative() {
                idle
            } else {
                x.minimum(one)
            }
        }
        ("sqrt", &[x])
            if !x.is_negative()
                && mode.rounding().is_none_or(|round| round == Round::NearestTiesToEven) =>
        {
            ApFloat::from_f64(x.kind(), libm::sqrt(x.to_f64()))
        }
        _ => return None,
    };
    Some(m.const_float(ty, mode.flushed(result)))
}

fn extreme(m: &mut Module, mode: &Mode, ty: Type, a: Value, b: Value) -> Option<Value> {
    let canonical_nan = ApFloat::from_bits(FloatKind::Float, 0x7fff_ffff);
    if let Some(other) =
        [(a, b), (b, a)].into_iter().find_map(|(x, y)| m.is_undef_or_poison(x).then_some(y))
    {
        let Some(x) = m.as_float(other).filter(|_| ty == Type::FLOAT) else { return Some(other) };
        return Some(m.const_float(ty, if x.is_nan() { canonical_nan } else { mode.flushed(x) }));
    }
    let (x, y) = (mode.flushed(m.as_float(a)?), mode.flushed(m.as_float(b)?));
    let sign = mode.has("xorsign").then(|| x.negated_if(y.is_negative()));
    let (x, y) = if sign.is_some() { (x.abs(), y.abs()) } else { (x, y) };
    let result = match (x.is_nan(), y.is_nan()) {
        (true, true) if ty == Type::DOUBLE => return Some(b),
        (true, true) => return Some(m.const_float(ty, canonical_nan)),
        (true, _) | (_, true) if mode.has("nan") => return Some(m.const_float(ty, canonical_nan)),
        (true, _) => y,
        (_, true) => x,
        _ if mode.has("fmax") => x.maximum(y),
        _ => x.minimum(y),
    };
    Some(m.const_float(ty, sign.map_or(result, |sign| result.copy_sign(sign))))
}

/// A finite double is a whole number of these steps.
const STEP_EXPONENT: i32 = -1074;

/// Enough for a sum of products of two doubles, counted in squared steps.
const EXACT_BITS: u32 = 4224;

/// The sign of a sum of products of finite numbers, without any rounding.
fn exact_sign(products: &[(ApFloat, ApFloat)]) -> Ordering {
    let in_steps = |x: ApFloat| {
        let (fraction, exponent) = x.convert(FloatKind::Double).0.frexp();
        let digits = fraction.scalbn(53).to_int_saturating(64, true).sext(EXACT_BITS);
        let place = exponent - 53 - STEP_EXPONENT;
        if place >= 0 {
            digits.shl(place.unsigned_abs())
        } else {
            digits.ashr(place.unsigned_abs())
        }
    };
    let zero = ApInt::zero(EXACT_BITS);
    products
        .iter()
        .fold(zero.clone(), |sum, &(x, y)| sum.add(&in_steps(x).mul(&in_steps(y))))
        .cmp_signed(&zero)
}

/// Rounds anew a result whose `nearest` value is known, given how the true one compares with a
/// number. An overflow, an underflow and an invalid operation are left to run time.
fn rounded(
    nearest: ApFloat,
    round: Round,
    compare_with: &dyn Fn(ApFloat) -> Ordering,
) -> Option<ApFloat> {
    let near = if nearest.is_infinite() {
        ApFloat::largest(nearest.kind()).copy_sign(nearest)
    } else {
        nearest
    };
    let error = compare_with(near);
    let goes_outward = match round {
        _ if error == Ordering::Equal => return Some(near),
        Round::TowardZero => false,
        Round::TowardPositive => !near.is_negative(),
        Round::TowardNegative => near.is_negative(),
        _ => return Some(nearest).filter(|result| result.is_normal()),
    };
    let lies_outward = (error == Ordering::Greater) != near.is_negative();
    let bits = near.to_bits() + u128::from(goes_outward && lies_outward)
        - u128::from(!goes_outward && !lies_outward);
    Some(ApFloat::from_bits(near.kind(), bits)).filter(|result| result.is_normal())
}

/// `x * y + z`, rounded once.
fn fused(x: ApFloat, y: ApFloat, z: Option<ApFloat>, round: Round) -> Option<ApFloat> {
    let (one, addend) = (ApFloat::one(x.kind()), z.unwrap_or(ApFloat::zero(x.kind()).neg()));
    let nearest = Some(x.fma(y, addend)).filter(|result| !result.is_nan())?;
    if [x, y, addend].iter().any(|operand| !operand.is_finite()) {
        return Some(nearest);
    }
    let result =
        rounded(nearest, round, &|near| exact_sign(&[(x, y), (addend, one), (near.neg(), one)]))?;
    // Terms that cancel give a negative zero only when rounding down.
    let cancels = result.is_zero() && z.is_some() && round == Round::TowardNegative;
    Some(if cancels { x.neg().fma(y, addend.neg()).neg() } else { result })
}

fn quotient(x: ApFloat, y: ApFloat, round: Round) -> Option<ApFloat> {
    let nearest =
        Some(x.div(y)).filter(|result| !result.is_nan() && (!y.is_zero() || x.is_infinite()))?;
    if !x.is_finite() || !y.is_finite() {
        return Some(nearest);
    }
    rounded(nearest, round, &|near| {
        exact_sign(&[(x, ApFloat::one(x.kind()).copy_sign(y)), (near.neg(), y.abs())])
    })
}
