//! Mathematical functions by name, for the intrinsics and for each vendor's library.

use std::f64::consts::PI;

use wavepass_ir::{ApFloat, FloatKind};

#[derive(Clone, Copy)]
pub enum Math {
    /// Its result is the correctly rounded one, or exact.
    Exact(fn(&[f64]) -> f64),
    /// Implementations differ in the last digits.
    Approximate(fn(&[f64]) -> f64),
    /// The lesser or greater of two, in which either zero may count as the lesser.
    Extreme(fn(f64, f64) -> f64),
    /// `a * b + c` with one rounding; two are allowed unless it is `fused`.
    MultiplyAdd { fused: bool },
}

impl Math {
    /// The result, and whether no other is allowed.
    #[inline]
    pub fn evaluate(self, kind: FloatKind, x: &[f64]) -> (f64, bool) {
        match self {
            Self::Exact(compute) => (compute(x), true),
            Self::Approximate(compute) => (compute(x), false),
            Self::Extreme(choose) => {
                (choose(x[0], x[1]), x[0] != x[1] || x[0].to_bits() == x[1].to_bits())
            }
            Self::MultiplyAdd { fused } => (multiply_add(kind, x[0], x[1], x[2]), fused),
        }
    }

    /// With the number of its operands.
    pub fn named(name: &str) -> Option<(Self, usize)> {
        let ternary = match name {
            "fma" => Self::MultiplyAdd { fused: true },
            "fmuladd" | "mad" => Self::MultiplyAdd { fused: false },
            "clamp" => Self::Exact(|x| least(greatest(x[0], x[1]), x[2])),
            "mix" => Self::Approximate(|x| x[0] + (x[1] - x[0]) * x[2]),
            "smoothstep" => Self::Approximate(|x| {
                let t = least(greatest((x[2] - x[0]) / (x[1] - x[0]), 0.0), 1.0);
                t * t * (3.0 - 2.0 * t)
            }),
            _ => return unary(name).map(|it| (it, 1)).or_else(|| Some((binary(name)?, 2))),
        };
        Some((ternary, 3))
    }

    pub fn approximated(self) -> Self {
        if let Self::Exact(compute) = self { Self::Approximate(compute) } else { self }
    }
}

pub fn multiply_add(kind: FloatKind, a: f64, b: f64, c: f64) -> f64 {
    match kind {
        FloatKind::Float => libm::fmaf(a as f32, b as f32, c as f32).into(),
        FloatKind::Double => libm::fma(a, b, c),
        _ => {
            let [a, b, c] = [a, b, c].map(|it| ApFloat::from_f64(kind, it));
            a.fma(b, c).to_f64()
        }
    }
}

/// Of two numbers, with -0 below +0; if one is a NaN, the other.
pub fn least(a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

pub fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

fn unless_nan(x: &[f64], choose: fn(f64, f64) -> f64) -> f64 {
    if x[0].is_nan() || x[1].is_nan() { f64::NAN } else { choose(x[0], x[1]) }
}

fn by_size(x: &[f64], choose: fn(f64, f64) -> f64) -> f64 {
    if choose(x[0].abs(), x[1].abs()) == x[0].abs() { x[0] } else { x[1] }
}

fn binary(name: &str) -> Option<Math> {
    use Math::{Approximate, Exact, Extreme};
    Some(match name {
        "fadd" => Exact(|x| x[0] + x[1]),
        "fsub" => Exact(|x| x[0] - x[1]),
        "fmul" => Exact(|x| x[0] * x[1]),
        "fdiv" | "divide" | "fdivide" => Exact(|x| x[0] / x[1]),
        "frem" | "fmod" => Exact(|x| libm::fmod(x[0], x[1])),
        "remainder" => Exact(|x| libm::remainder(x[0], x[1])),
        "minnum" | "fmin" | "min" => Extreme(least),
        "maxnum" | "fmax" | "max" => Extreme(greatest),
        "minimumnum" => Exact(|x| least(x[0], x[1])),
        "maximumnum" => Exact(|x| greatest(x[0], x[1])),
        "minimum" | "fminimum" => Exact(|x| unless_nan(x, least)),
        "maximum" | "fmaximum" => Exact(|x| unless_nan(x, greatest)),
        "fdim" => Exact(|x| libm::fdim(x[0], x[1])),
        "step" => Exact(|x| if x[1] < x[0] { 0.0 } else { 1.0 }),
        "maxmag" => Exact(|x| {
            if x[0].abs() == x[1].abs() { greatest(x[0], x[1]) } else { by_size(x, greatest) }
        }),
        "minmag" => {
            Exact(|x| if x[0].abs() == x[1].abs() { least(x[0], x[1]) } else { by_size(x, least) })
        }
        "pow" => Approximate(|x| libm::pow(x[0], x[1])),
        "powr" => Approximate(|x| if x[0] < 0.0 { f64::NAN } else { libm::pow(x[0], x[1]) }),
        "atan2" => Approximate(|x| libm::atan2(x[0], x[1])),
        "atan2pi" => Approximate(|x| libm::atan2(x[0], x[1]) / PI),
        "hypot" => Approximate(|x| libm::hypot(x[0], x[1])),
        _ => return None,
    })
}

fn unary(name: &str) -> Option<Math> {
    use Math::{Approximate, Exact};
    Some(match name {
        "canonicalize" => Exact(|x| x[0]),
        "sqrt" => Exact(|x| libm::sqrt(x[0])),
        "floor" => Exact(|x| libm::floor(x[0])),
        "ceil" => Exact(|x| libm::ceil(x[0])),
        "trunc" => Exact(|x| libm::trunc(x[0])),
        "round" => Exact(|x| libm::round(x[0])),
        "rint" | "nearbyint" | "roundeven" => Exact(|x| libm::rint(x[0])),
        "rcp" | "recip" => Exact(|x| 1.0 / x[0]),
        "saturate" => Exact(|x| least(greatest(x[0], 0.0), 1.0)),
        "sign" => Exact(|x| {
            if x[0].is_nan() {
                0.0
            } else if x[0] == 0.0 {
                x[0]
            } else {
                x[0].signum()
            }
        }),
        "rsqrt" | "rsq" => Approximate(|x| 1.0 / libm::sqrt(x[0])),
        "cbrt" => Approximate(|x| libm::cbrt(x[0])),
        "exp" => Approximate(|x| libm::exp(x[0])),
        "exp2" | "ex2" => Approximate(|x| libm::exp2(x[0])),
        "exp10" => Approximate(|x| libm::exp10(x[0])),
        "expm1" => Approximate(|x| libm::expm1(x[0])),
        "log" => Approximate(|x| libm::log(x[0])),
        "log2" | "lg2" => Approximate(|x| libm::log2(x[0])),
        "log10" => Approximate(|x| libm::log10(x[0])),
        "log1p" => Approximate(|x| libm::log1p(x[0])),
        "sin" => Approximate(|x| libm::sin(x[0])),
        "cos" => Approximate(|x| libm::cos(x[0])),
        "tan" => Approximate(|x| libm::tan(x[0])),
        "sinpi" => Approximate(|x| libm::sin(libm::fmod(x[0], 2.0) * PI)),
        "cospi" => Approximate(|x| libm::cos(libm::fmod(x[0], 2.0) * PI)),
        "tanpi" => Approximate(|x| libm::tan(libm::fmod(x[0], 2.0) * PI)),
        "asinpi" => Approximate(|x| libm::asin(x[0]) / PI),
        "acospi" => Approximate(|x| libm::acos(x[0]) / PI),
        "atanpi" => Approximate(|x| libm::atan(x[0]) / PI),
        "asin" => Approximate(|x| libm::asin(x[0])),
        "acos" => Approximate(|x| libm::acos(x[0])),
        "atan" => Approximate(|x| libm::atan(x[0])),
        "sinh" => Approximate(|x| libm::sinh(x[0])),
        "cosh" => Approximate(|x| libm::cosh(x[0])),
        "tanh" => Approximate(|x| libm::tanh(x[0])),
        "asinh" => Approximate(|x| libm::asinh(x[0])),
        "acosh" => Approximate(|x| libm::acosh(x[0])),
        "atanh" => Approximate(|x| libm::atanh(x[0])),
        "erf" => Approximate(|x| libm::erf(x[0])),
        "erfc" => Approximate(|x| libm::erfc(x[0])),
        "tgamma" => Approximate(|x| libm::tgamma(x[0])),
        "lgamma" => Approximate(|x| libm::lgamma(x[0])),
        "degrees" => Approximate(|x| x[0].to_degrees()),
        "radians" => Approximate(|x| x[0].to_radians()),
        _ => return None,
    })
}

/// What is left of `number` above its floor, which is never rounded up to one.
pub fn fraction(kind: FloatKind, number: f64) -> f64 {
    let below_one = 1.0 - libm::exp2(-f64::from(kind.precision()));
    let rest = number - libm::floor(number);
    if rest > below_one { below_one } else { rest }
}
