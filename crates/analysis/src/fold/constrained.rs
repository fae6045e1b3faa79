//! Constrained floating-point intrinsics, which name a rounding mode and may have to trap.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, Status};
use wavepass_ir::{
    ApFloat, BinOp, FloatKind, FloatPredicate, Intrinsic, Module, Round, Type, Value,
};

/// The floating-point environment of an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Environment {
    /// `None` if it is chosen at run time.
    pub rounding: Option<Round>,
    pub ignores_exceptions: bool,
    /// Whether each exception must be raised.
    pub is_strict: bool,
}

impl Environment {
    pub const DEFAULT: Self = Self {
        rounding: Some(Round::NearestTiesToEven),
        ignores_exceptions: true,
        is_strict: false,
    };

    /// The one that the metadata among the arguments of a constrained intrinsic name.
    pub fn of(m: &Module, args: &[Value]) -> Self {
        let mut environment = Self { ignores_exceptions: false, ..Self::DEFAULT };
        for word in args.iter().filter_map(|&arg| m.md_text(m.as_metadata(arg)?)) {
            match word {
                b"round.dynamic" => environment.rounding = None,
                b"round.downward" => environment.rounding = Some(Round::TowardNegative),
                b"round.upward" => environment.rounding = Some(Round::TowardPositive),
                b"round.towardzero" => environment.rounding = Some(Round::TowardZero),
                b"round.tonearestaway" => environment.rounding = Some(Round::NearestTiesToAway),
                b"fpexcept.ignore" => environment.ignores_exceptions = true,
                b"fpexcept.strict" => environment.is_strict = true,
                _ => {}
            }
        }
        environment
    }
}

/// The ordinary operation behind a constrained one.
pub fn constrained_operation(intrinsic: Intrinsic) -> Option<BinOp> {
    Some(match intrinsic {
        Intrinsic::EXPERIMENTAL_CONSTRAINED_FADD => BinOp::FAdd,
        Intrinsic::EXPERIMENTAL_CONSTRAINED_FSUB => BinOp::FSub,
        Intrinsic::EXPERIMENTAL_CONSTRAINED_FMUL => BinOp::FMul,
        Intrinsic::EXPERIMENTAL_CONSTRAINED_FDIV => BinOp::FDiv,
        Intrinsic::EXPERIMENTAL_CONSTRAINED_FREM => BinOp::FRem,
        _ => return None,
    })
}

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    use Intrinsic as I;
    let environment = Environment::of(m, args);
    let floats: Vec<ApFloat> = args
        .iter()
        .filter(|arg| arg.is_constant())
        .map(|&arg| m.as_float(arg))
        .collect::<Option<_>>()?;
    let (&x, round) = (floats.first()?, environment.rounding.unwrap_or(Round::NearestTiesToEven));
    let integral = |round| (x.round_to_integral(round), x.is_signaling());
    let (result, raises) = match intrinsic {
        I::EXPERIMENTAL_CONSTRAINED_FCMP | I::EXPERIMENTAL_CONSTRAINED_FCMPS => {
            let word = m.md_text(m.as_metadata(args[2])?)?;
            let predicate = FloatPredicate::ALL
                .iter()
                .find(|predicate| predicate.keyword().as_bytes() == word)?;
            let raises = floats.iter().any(|x| {
                x.is_signaling() || (x.is_nan() && intrinsic == I::EXPERIMENTAL_CONSTRAINED_FCMPS)
            });
            return (!raises || !environment.is_strict)
                .then(|| Value::bool(predicate.holds(x.compare(floats[1]))));
        }
        I::EXPERIMENTAL_CONSTRAINED_CEIL => integral(Round::TowardPositive),
        I::EXPERIMENTAL_CONSTRAINED_FLOOR => integral(Round::TowardNegative),
        I::EXPERIMENTAL_CONSTRAINED_TRUNC => integral(Round::TowardZero),
        I::EXPERIMENTAL_CONSTRAINED_ROUND => integral(Round::NearestTiesToAway),
        I::EXPERIMENTAL_CONSTRAINED_NEARBYINT => integral(environment.rounding?),
        I::EXPERIMENTAL_CONSTRAINED_RINT => (
            integral(environment.rounding?).0,
            x.is_signaling() || (x.is_finite() && !x.is_integer()),
        ),
        _ => match x.kind() {
            FloatKind::Half => arithmetic::<Half>(intrinsic, &floats, round)?,
            FloatKind::Float => arithmetic::<Single>(intrinsic, &floats, round)?,
            FloatKind::Double => arithmetic::<Double>(intrinsic, &floats, round)?,
            _ => return None,
        },
    };
    (!raises || (environment.rounding.is_some() && !environment.is_strict))
        .then(|| m.const_float(ty, result))
}

/// The result, and whether computing it raises an exception.
fn arithmetic<F: Float>(
    intrinsic: Intrinsic,
    args: &[ApFloat],
    round: Round,
) -> Option<(ApFloat, bool)> {
    let arg = |index: usize| args.get(index).map(|arg| F::from_bits(arg.to_bits()));
    let (a, b) = (arg(0)?, arg(1)?);
    let result = match constrained_operation(intrinsic) {
        Some(BinOp::FAdd) => a.add_r(b, round),
        Some(BinOp::FSub) => a.sub_r(b, round),
        Some(BinOp::FMul) => a.mul_r(b, round),
        Some(BinOp::FDiv) => a.div_r(b, round),
        Some(_) => a.c_fmod(b),
        None if matches!(
            intrinsic,
            Intrinsic::EXPERIMENTAL_CONSTRAINED_FMA | Intrinsic::EXPERIMENTAL_CONSTRAINED_FMULADD
        ) =>
        {
            a.mul_add_r(b, arg(2)?, round)
        }
        None => return None,
    };
    Some((ApFloat::from_bits(args[0].kind(), result.value.to_bits()), result.status != Status::OK))
}
