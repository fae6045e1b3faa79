//! The classes of the results of intrinsics.

use wavepass_ir::{Flags, FpClass, Intrinsic, Value};

use super::{ABOVE_ZERO, BELOW_ZERO, Denormals, KnownFpClass, denormal_mode};
use crate::Facts;

impl Facts<'_> {
    pub(super) fn fp_class_of_intrinsic(
        self,
        call: Value,
        arg: &dyn Fn(usize) -> KnownFpClass,
    ) -> Option<KnownFpClass> {
        use Intrinsic as I;
        let (intrinsic, known) = (self.called_intrinsic(call)?, KnownFpClass::UNKNOWN);
        let kind = self.float_kind(self.scalar_type(self.ty(call)))?;
        let modes = || denormal_mode(self.m, self.function(call), kind);
        let flushed_arg = |index| {
            let (input, _) = modes();
            arg(index).flushed(input)
        };
        let is_number_at_least_zero = |x: KnownFpClass| x.is_never_nan() && x.is_never_below_zero();
        Some(match intrinsic {
            I::FABS => arg(0).with_sign(Some(false)),
            I::COPYSIGN => arg(0).with_sign(arg(1).sign),
            I::ARITHMETIC_FENCE => arg(0),
            I::VECTOR_REVERSE
            | I::VECTOR_REDUCE_FMAX
            | I::VECTOR_REDUCE_FMIN
            | I::VECTOR_REDUCE_FMAXIMUM
            | I::VECTOR_REDUCE_FMINIMUM => {
                let lanes = self.fp_class_under(self.operand(call, 0), self.flags(call));
                KnownFpClass {
                    sign: lanes
                        .sign
                        .filter(|_| lanes.is_never_nan() || intrinsic == I::VECTOR_REVERSE),
                    ..lanes
                }
            }
            I::AMDGCN_TRIG_PREOP => known.without(FpClass::NAN | FpClass::INF),
            I::FMA | I::FMULADD if self.operand(call, 0) == self.operand(call, 1) => known
                .without(FpClass::NEG_ZERO)
                .without_if(arg(2).is_never_below_zero(), FpClass::NEGATIVE),
            I::SQRT | I::EXPERIMENTAL_CONSTRAINED_SQRT => {
                let x = flushed_arg(0);
                known
                    .without(BELOW_ZERO | FpClass::POS_SUBNORMAL)
                    .like(x, &[FpClass::POS_INF, FpClass::SIGNALING_NAN, FpClass::NEG_ZERO])
                    .without_if(self.trusted_flags(call).contains(Flags::NSZ), FpClass::NEG_ZERO)
                    .without_if(is_number_at_least_zero(x), FpClass::NAN)
            }
            I::SIN | I::COS => known
                .without(FpClass::INF)
                .without_if(arg(0).is_never(FpClass::NAN | FpClass::INF), FpClass::NAN),
            I::MAXNUM | I::MINNUM | I::MAXIMUM | I::MINIMUM | I::MAXIMUMNUM | I::MINIMUMNUM => {
                let (a, b) = (flushed_arg(0), flushed_arg(1));
                let skips_nan = !matches!(intrinsic, I::MAXIMUM | I::MINIMUM);
                let side = if matches!(intrinsic, I::MAXNUM | I::MAXIMUM | I::MAXIMUMNUM) {
                    BELOW_ZERO
                } else {
                    ABOVE_ZERO
                };
                let bounds = |x: KnownFpClass| x.is_never(side) && (!skips_nan || x.is_never_nan());
                let orders_zeros = !matches!(intrinsic, I::MAXNUM | I::MINNUM)
                    || [(a, b), (b, a)].iter().all(|(x, y)| {
                        x.is_never(FpClass::NEG_ZERO) || y.is_never(FpClass::POS_ZERO)
                    });
                let winning_sign = Some(side == ABOVE_ZERO);
                let settles_sign = orders_zeros
                    && [a, b].iter().any(|x| x.is_never_nan() && x.sign == winning_sign)
                    && (skips_nan || a.or(b).is_never_nan());
                a.or(b)
                    .knowing_sign(winning_sign.filter(|_| settles_sign))
                    .without(if bounds(a) || bounds(b) { side } else { FpClass::empty() })
                    .without_if(skips_nan && (a.is_never_nan() || b.is_never_nan()), FpClass::NAN)
            }
            I::CANONICALIZE => {
                let (input, output) = modes();
                let x = arg(0).flushed(input).flushed(output);
                let flushes = [input, output]
                    .iter()
                    .any(|mode| matches!(mode, Denormals::PreserveSign | Denormals::PositiveZero));
                KnownFpClass { sign: None, ..x }
                    .with_quiet_nans()
                    .without(FpClass::SIGNALING_NAN)
                    .without_if(flushes, FpClass::SUBNORMAL)
            }
            I::TRUNC | I::FLOOR | I::CEIL | I::RINT | I::NEARBYINT | I::ROUND | I::ROUNDEVEN => {
                let groups = [
                    FpClass::NAN,
                    FpClass::SIGNALING_NAN,
                    FpClass::POS_INF,
                    FpClass::NEG_INF,
                    FpClass::POSITIVE - FpClass::POS_INF,
                    FpClass::NEGATIVE - FpClass::NEG_INF,
                ];
                known.without(FpClass::SUBNORMAL).like(flushed_arg(0), &groups)
            }
            I::EXP | I::EXP2 | I::EXP10 | I::AMDGCN_EXP2 => {
                let x = arg(0);
                known
                    .without(FpClass::NEGATIVE)
                    .like(x, &[FpClass::NAN, FpClass::SIGNALING_NAN])
                    .without_if(x.is_never_below_zero(), FpClass::ZERO | FpClass::SUBNORMAL)
                    .without_if(x.is_never_above_zero(), FpClass::INF)
            }
            I::LOG
            | I::LOG2
            | I::LOG10
            | I::AMDGCN_LOG
            | I::EXPERIMENTAL_CONSTRAINED_LOG
            | I::EXPERIMENTAL_CONSTRAINED_LOG2
            | I::EXPERIMENTAL_CONSTRAINED_LOG10 => {
                let x = flushed_arg(0);
                known
                    .like(x, &[FpClass::POS_INF])
                    .without_if(is_number_at_least_zero(x), FpClass::NAN)
                    .without_if(
                        x.is_never(FpClass::ZERO) && intrinsic != I::AMDGCN_LOG,
                        FpClass::NEG_INF,
                    )
            }
            I::POWI => known.without_if(
                self.known_bits(self.operand(call, 1)).zero.bit(0)
                    || arg(0).is_never(FpClass::NEGATIVE),
                FpClass::NEGATIVE,
            ),
            I::LDEXP => {
                let (x, exponents) = (arg(0), self.range(self.operand(call, 1), true));
                let ((input, output), precision) = (modes(), i64::from(kind.precision()));
                let kept: &[FpClass] = match () {
                    () if exponents.single().is_some_and(|exponent| exponent.is_zero()) => {
                        return Some(
                            KnownFpClass { sign: None, ..x.flushed(input).flushed(output) }
                                .with_quiet_nans(),
                        );
                    }
                    () if exponents.is_all_negative() => &[FpClass::POS_INF, FpClass::NEG_INF],
                    () if exponents.is_all_non_negative() => &[
                        FpClass::POS_SUBNORMAL,
                        FpClass::NEG_SUBNORMAL,
                        FpClass::POS_ZERO,
                        FpClass::NEG_ZERO,
                    ],
                    () => &[],
                };
                known
                    .like(
                        x,
                        &[
                            FpClass::NAN,
                            FpClass::SIGNALING_NAN,
                            BELOW_ZERO,
                            ABOVE_ZERO,
                            FpClass::NEGATIVE,
                            FpClass::POSITIVE,
                        ],
                    )
                    .like(x.flushed(input), kept)
                    .without_if(
                        exponents.smin().to_i64().is_some_and(|least| least >= precision - 1),
                        FpClass::SUBNORMAL,
                    )
            }
            I::FPTRUNC_ROUND => known.like(arg(0), &[BELOW_ZERO, FpClass::NAN]),
            I::EXPERIMENTAL_CONSTRAINED_SITOFP | I::EXPERIMENTAL_CONSTRAINED_UITOFP => known
                .without(FpClass::NAN | FpClass::SUBNORMAL | FpClass::NEG_ZERO)
                .without_if(intrinsic == I::EXPERIMENTAL_CONSTRAINED_UITOFP, FpClass::NEGATIVE),
            _ => return None,
        })
    }
}
