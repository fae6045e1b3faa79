//! Calls whose arguments are constants: exact results from a table, and under `fast` any result.

use std::f64::consts::{E, FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LN_10, PI, SQRT_2};

use libm::{log, pow, sqrt};
use wavepass_ir::{Access, ApFloat, FloatKind, Module, Value, Values};
use wavepass_pipeline::Message;

use super::rewrite::Rewrite;

/// The inputs at which a function's value is taken to be known, each with that value.
fn known_points(name: &str) -> &'static [(f64, f64)] {
    match name {
        "acos" => &[(0.0, FRAC_PI_2), (-0.0, FRAC_PI_2), (1.0, 0.0), (-1.0, PI)],
        "acosh" => &[(1.0, 0.0)],
        "acospi" => &[(0.0, 0.5), (-0.0, 0.5), (1.0, 0.0), (-1.0, 1.0)],
        "asin" => &[(0.0, 0.0), (-0.0, -0.0), (1.0, FRAC_PI_2), (-1.0, -FRAC_PI_2)],
        "asinpi" => &[(0.0, 0.0), (-0.0, -0.0), (1.0, 0.5), (-1.0, -0.5)],
        "atan" => &[(0.0, 0.0), (-0.0, -0.0), (1.0, FRAC_PI_4), (-1.0, -FRAC_PI_4)],
        "atanpi" => &[(0.0, 0.0), (-0.0, -0.0), (1.0, 0.25), (-1.0, -0.25)],
        "cbrt" => &[(0.0, 0.0), (-0.0, -0.0), (1.0, 1.0), (-1.0, -1.0)],
        "cos" | "cosh" | "cospi" | "erfc" => &[(0.0, 1.0), (-0.0, 1.0)],
        "exp" => &[(0.0, 1.0), (-0.0, 1.0), (1.0, E)],
        "exp2" => &[(0.0, 1.0), (-0.0, 1.0), (1.0, 2.0)],
        "exp10" => &[(0.0, 1.0), (-0.0, 1.0), (1.0, 10.0)],
        "log" => &[(1.0, 0.0), (E, 1.0)],
        "log2" => &[(1.0, 0.0), (2.0, 1.0)],
        "log10" => &[(1.0, 0.0), (10.0, 1.0)],
        "rsqrt" => &[(1.0, 1.0), (2.0, FRAC_1_SQRT_2)],
        "sqrt" => &[(0.0, 0.0), (1.0, 1.0), (2.0, SQRT_2)],
        "tgamma" => &[(1.0, 1.0), (2.0, 1.0), (3.0, 2.0), (4.0, 6.0)],
        "asinh" | "atanh" | "erf" | "expm1" | "sin" | "sinh" | "sinpi" | "tan" | "tanh"
        | "tanpi" => &[(0.0, 0.0), (-0.0, -0.0)],
        _ => &[],
    }
}

/// By LLVM's formulas, which decide the last bits. Its `atanh` is wrong, and so is this one.
fn compute(name: &str, x: f64, y: f64) -> Option<f64> {
    let result = match name {
        "acos" => libm::acos(x),
        "acosh" => log(x + sqrt(x * x - 1.0)),
        "acospi" => libm::acos(x) / PI,
        "asin" => libm::asin(x),
        "asinh" => log(x + sqrt(x * x + 1.0)),
        "asinpi" => libm::asin(x) / PI,
        "atan" => libm::atan(x),
        "atanh" => (log(x + 1.0) - log(x - 1.0)) / 2.0,
        "atanpi" => libm::atan(x) / PI,
        "cbrt" if x < 0.0 => -pow(-x, 1.0 / 3.0),
        "cbrt" => pow(x, 1.0 / 3.0),
        "cos" => libm::cos(x),
        "cosh" => libm::cosh(x),
        "cospi" => libm::cos(PI * x),
        "exp" => libm::exp(x),
        "exp2" => pow(2.0, x),
        "exp10" => pow(10.0, x),
        "log" => log(x),
        "log2" => log(x) / LN_2,
        "log10" => log(x) / LN_10,
        "pow" | "powr" | "pown" => pow(x, y),
        "rootn" => pow(x, 1.0 / y),
        "rsqrt" => 1.0 / sqrt(x),
        "sin" | "sincos" => libm::sin(x),
        "sinh" => libm::sinh(x),
        "sinpi" => libm::sin(PI * x),
        "tan" => libm::tan(x),
        "tanh" => libm::tanh(x),
        "tanpi" => libm::tan(PI * x),
        _ => return None,
    };
    // The sign of a new NaN is up to the machine. These are the signs that glibc gives on x86-64.
    let is_positive = matches!(name, "acos" | "acospi" | "asin" | "asinpi");
    let invalid = f64::from_bits(if is_positive { 0x7ff8 << 48 } else { 0xfff8 << 48 });
    Some(if result.is_nan() {
        [x, y].into_iter().find(|it| it.is_nan()).unwrap_or(invalid)
    } else {
        result
    })
}

/// A scalar constant, or the lanes of a vector. LLVM sees none in `zeroinitializer`, nor where
/// one lane is undefined.
fn plain_lanes(m: &mut Module, value: Value) -> Option<Values> {
    let lanes = match m.is_vector(m.ty(value)) {
        true if m.is_null(value) => return None,
        true => m.const_elements(value)?,
        false => Values::from_slice(&[value]),
    };
    lanes.iter().all(|&it| m.as_float(it).is_some() || m.as_int(it).is_some()).then_some(lanes)
}

pub(super) fn plain_floats(m: &mut Module, value: Value) -> Option<Vec<ApFloat>> {
    plain_lanes(m, value)?.into_iter().map(|lane| m.as_float(lane)).collect()
}

fn plain_numbers(m: &mut Module, value: Value) -> Option<Vec<f64>> {
    let lanes = plain_lanes(m, value)?;
    let int = |lane| Some(m.as_int(lane)?.to_i64()? as f64);
    lanes
        .into_iter()
        .map(|lane| m.as_float(lane).map(ApFloat::to_f64).or_else(|| int(lane)))
        .collect()
}

impl Rewrite<'_> {
    pub fn look_up(&mut self) -> Option<()> {
        let (points, arg) = (known_points(self.builtin.name), self.arg(0));
        let at = |x: ApFloat| Some(points.iter().find(|(input, _)| x.is_exactly(*input))?.1);
        let results: Option<Vec<f64>> =
            plain_floats(&mut self.b, arg)?.into_iter().map(at).collect();
        let result = self.constant_of_lanes(&results?);
        self.replace(result)
    }

    pub fn evaluate(&mut self) -> Option<()> {
        let (name, first) = (self.builtin.name, self.arg(0));
        let second = self.b.call_args(self.call).get(1).copied().filter(|_| name != "sincos");
        if !first.is_constant() || second.is_some_and(|it| !it.is_constant()) {
            return None;
        }
        // A constant that has no plain lanes is read as zeros, unless it is an integer.
        let zeros = vec![0.0; self.builtin.real.lanes.unwrap_or(1) as usize];
        let xs = plain_numbers(&mut self.b, first).unwrap_or_else(|| zeros.clone());
        let ys = second.and_then(|it| plain_numbers(&mut self.b, it));
        let ys = ys.or((!matches!(name, "pown" | "rootn")).then_some(zeros))?;
        let lanes = |name| {
            xs.iter().zip(&ys).map(|(&x, &y)| compute(name, x, y)).collect::<Option<Vec<_>>>()
        };
        let result = self.constant_of_lanes(&lanes(name)?);
        let is_misread = |m: &mut Module, arg: Value| {
            !m.is_null(arg) && !m.is_undef_or_poison(arg) && plain_lanes(m, arg).is_none()
        };
        if name == "atanh" {
            self.warn(Message::new("this atanh is evaluated by a wrong formula, as in LLVM 22"));
        } else if [first].into_iter().chain(second).any(|arg| is_misread(&mut self.b, arg)) {
            self.warn(Message::new("an argument of this call is read as zeros, as in LLVM 22"));
        }
        self.warn_if_vector_of(FloatKind::Double);
        if name == "sincos" {
            let cosine = self.constant_of_lanes(&lanes("cos")?);
            self.store_cosine(cosine);
        }
        self.replace(result)
    }

    /// Does what a call of `sincos` does with its pointer.
    pub fn store_cosine(&mut self, cosine: Value) {
        let (pointer, access) = (self.arg(1), Access::simple(self.b.abi_align(self.ty())));
        self.b.build_raw(self.call).store(cosine, pointer, access);
    }

    fn warn_if_vector_of(&self, kind: FloatKind) {
        if self.builtin.real.lanes.is_some() && self.builtin.real.kind == kind {
            self.warn(Message::llvm_aborts("it gives this call a constant of the wrong type"));
        }
    }

    /// A constant of the call's type.
    pub fn constant_of_lanes(&mut self, lanes: &[f64]) -> Value {
        self.warn_if_vector_of(FloatKind::Half);
        let real = self.builtin.real;
        let lanes: Values =
            lanes.iter().map(|&it| self.b.const_f64(real.kind.into(), it)).collect();
        if real.lanes.is_some() { self.b.const_vector(&lanes) } else { lanes[0] }
    }
}
