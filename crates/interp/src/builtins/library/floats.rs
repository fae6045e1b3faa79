//! The mathematical functions of OpenCL, ROCm's OCML, CUDA's libdevice and C.

use smallvec::smallvec;
use wavepass_ir::{ApInt, FloatPredicate};

use super::Call;
use crate::builtins::generic;
use crate::machine::{Action, Manner, elementwise, lanewise};
use crate::ops::float::Floats;
use crate::ops::math::{Math, fraction};
use crate::scalar::Scalars;
use crate::{Leaf, Scalar};

pub fn action(call: &Call) -> Option<Action> {
    call.args.first()?[0].float?;
    let (site, floats) = (call.site, call.site.floats(call.site.operand(0)));
    let rough = ["native_", "half_", "fast_"].iter().find_map(|it| call.name.strip_prefix(it));
    let name = rough.unwrap_or(call.name);
    if call.result.first()?.is_int() {
        return test(call, floats);
    }
    match name {
        "fabs" | "abs" if call.takes("T") => generic::floats::action(site, "fabs"),
        "copysign" if call.takes("TT") => generic::floats::action(site, name),
        "ldexp" | "scalbn" if call.takes("TI") => generic::floats::action(site, "ldexp"),
        "pown" | "powi" if call.takes("TI") => generic::floats::action(site, "powi"),
        "rootn" if call.takes("TI") => Some(elementwise(move |x| {
            let (base, degree) = (floats.read(x[0]), x[1].signed());
            let root = match degree % 2 {
                0 if degree == 0 || base < 0.0 => f64::NAN,
                0 => libm::pow(base, 1.0 / degree as f64),
                _ => libm::pow(base.abs(), 1.0 / degree as f64).copysign(base),
            };
            floats.result(root, x).loosened_if(true)
        })),
        "fract" | "modf" | "frexp" | "sincos" if call.takes("Tp") => {
            with_second_result(call, floats)
        }
        "dot" | "length" | "distance" | "normalize" | "cross" => geometric(call, name, floats),
        _ => {
            let (math, arity) =
                Math::named(name).filter(|&(_, arity)| call.takes(&"TTT"[..arity]))?;
            // OpenCL promises no correctly rounded root.
            let math = if rough.is_some() || (name, arity) == ("sqrt", 1) {
                math.approximated()
            } else {
                math
            };
            Some(elementwise(move |operands| floats.apply(math, operands)))
        }
    }
}

/// True is 1 in a scalar, and -1 in a vector.
fn test(call: &Call, floats: Floats) -> Option<Action> {
    let (width, yes) = (call.result[0].width, if call.result.len() > 1 { -1 } else { 1 });
    let answer = move |verdict: Scalar| {
        Scalar::derived(
            ApInt::from_i64(width, if verdict.bits.is_one() { yes } else { 0 }),
            &[&verdict],
        )
    };
    let classes = |mask| {
        let mask = Scalar::int(32, mask);
        call.takes("A").then(|| elementwise(move |x| answer(floats.is_in_classes(x[0], &mask))))
    };
    let comparison = |keyword| {
        let &predicate = FloatPredicate::ALL.iter().find(|it| it.keyword() == keyword)?;
        call.takes("AA")
            .then(|| elementwise(move |x| answer(floats.compare(predicate, x[0], x[1]))))
    };
    match call.name {
        _ if call.args[0].len() != call.result.len() => None,
        "isnan" => classes(0x003),
        "isinf" => classes(0x204),
        "isfinite" => classes(0x1F8),
        "isnormal" => classes(0x108),
        "signbit" => Some(elementwise(move |x| {
            answer(x[0].clone().as_bits().rearranged(|it| ApInt::from_bool(it.is_negative())))
        })),
        "isequal" => comparison("oeq"),
        "isnotequal" => comparison("une"),
        "isgreater" => comparison("ogt"),
        "isgreaterequal" => comparison("oge"),
        "isless" => comparison("olt"),
        "islessequal" => comparison("ole"),
        "isordered" => comparison("ord"),
        "isunordered" => comparison("uno"),
        _ => None,
    }
}

/// The second result goes through a pointer.
fn with_second_result(call: &Call, floats: Floats) -> Option<Action> {
    let compute: fn(Floats, &Scalar) -> (Scalar, Scalar) = match call.name {
        _ if call.args[0].len() != call.result.len() => return None,
        "frexp" => |floats, x| floats.split(x, 32),
        "modf" => |floats, x| both(floats, x, libm::modf(floats.read(x))),
        "fract" => |floats, x| {
            let number = floats.read(x);
            let rest = if number.is_infinite() {
                0f64.copysign(number)
            } else {
                fraction(floats.kind, number)
            };
            both(floats, x, (rest, libm::floor(number)))
        },
        _ => |floats, x| {
            both(Floats { is_approximate: true, ..floats }, x, libm::sincos(floats.read(x)))
        },
    };
    let element = if call.name == "frexp" { Leaf::int(32) } else { call.result[0] };
    let shape: Vec<Leaf> = (0..call.result.len() as u64).map(|index| element.at(index)).collect();
    let manner = Manner::plain(call.site.space(1), 1);
    Some(lanewise(move |turn, lane| {
        let (first, second): (Scalars, Scalars) =
            turn.arg(0, lane).iter().map(|x| compute(floats, x)).unzip();
        turn.store(lane, &turn.scalar(1, lane).clone(), &shape, &second, manner).map(|()| first)
    }))
}

fn both(floats: Floats, input: &Scalar, (first, second): (f64, f64)) -> (Scalar, Scalar) {
    (floats.result(first, &[input]), floats.result(second, &[input]))
}

fn geometric(call: &Call, name: &str, floats: Floats) -> Option<Action> {
    type Numbers = smallvec::SmallVec<[f64; 4]>;
    type Compute = fn(&[f64], &[f64]) -> Numbers;
    fn length(vector: impl Iterator<Item = f64>) -> f64 {
        vector.fold(0.0, libm::hypot)
    }
    let len = call.args[0].len();
    let (pattern, result_len, compute): (_, _, Compute) = match name {
        "dot" => ("AA", 1, |a, b| smallvec![a.iter().zip(b).map(|(a, b)| a * b).sum()]),
        "length" => ("A", 1, |a, _| smallvec![length(a.iter().copied())]),
        "distance" => ("AA", 1, |a, b| smallvec![length(a.iter().zip(b).map(|(a, b)| a - b))]),
        "normalize" => ("A", len, |a, _| {
            let length = length(a.iter().copied());
            a.iter().map(|&it| if length == 0.0 { it } else { it / length }).collect()
        }),
        _ => ("AA", len.clamp(3, 4), |a, b| {
            let along = |i: usize, j: usize| a[i] * b[j] - a[j] * b[i];
            smallvec![along(1, 2), along(2, 0), along(0, 1), 0.0]
        }),
    };
    let fits = call.takes(pattern)
        && call.result.len() == result_len
        && call.result[0].is_like(call.args[0][0]);
    (fits && (result_len == 1 || result_len == len)).then(|| {
        lanewise(move |turn, lane| {
            let inputs: Vec<&Scalar> =
                (0..pattern.len()).flat_map(|index| turn.arg(index, lane)).collect();
            let numbers = floats.read_all(&inputs);
            let (a, b) = numbers.split_at(len);
            Ok(compute(a, b)
                .into_iter()
                .map(|it| floats.result(it, &inputs).loosened_if(true))
                .collect())
        })
    })
}
