//! Rules for `pow`, `exp2`, `log` and `sqrt`.

use wavepass_ir::{ApFloat, Round, TailKind};

use crate::instcombine::prelude::*;
use Intrinsic as I;

/// Whether the current call may become another.
fn is_replaceable(c: &Combiner) -> bool {
    !matches!(c.call_site(c.current).tail, Some(TailKind::MustTail | TailKind::NoTail))
        && !c.is_no_builtin(c.current)
}

/// Whether LLVM counts on the functions of a C library. Some rules ask for one that they never call.
fn has_library(c: &Combiner) -> bool {
    c.target().has_c_library()
}

/// Gives `value`, if it is a call, the `tail` marker of the current one.
fn as_tail(c: &mut Combiner, value: Value) -> Value {
    if let Some(Op::Call(mut site)) = c.op(value) {
        site.tail = c.call_site(c.current).tail;
        c.set_op(value, Op::Call(site));
    }
    value
}

fn by_call(c: &mut Combiner, call: Value) -> Outcome {
    Some(Replaced(as_tail(c, call)))
}

/// The `i32` that a float was converted from.
fn as_integer(c: &mut Combiner, float: Value) -> Option<Value> {
    let (signed, x) = find!(c, float, cast(cast @ (SIToFP | UIToFP), x) => (cast == SIToFP, x))?;
    (c.width(x) < 32 + u32::from(signed))
        .then(|| c.resize(x, c.with_scalar_type(c.ty(x), Type::I32), signed))
}

/// `pow(x, 2.0)` → `x * x`, `pow(4.0, x)` → `exp2(2.0 * x)`, `pow(x, 0.5)` → `sqrt(x)`, and the like
#[rule]
pub fn simplify_power(c: &mut Combiner, value: Value) -> Outcome {
    let flags = c.flags(value);
    match value {
        pow(x @ 1.0, _) | pow(x, 1.0) if is_replaceable(c) => Some(Replaced(x)),
        pow(float(base), y) if is_replaceable(c) => power_of_constant(c, base, y),
        pow(x, ANY_ZERO) if is_replaceable(c) => Some(Replaced(c.const_f64(c.ty(x), 1.0))),
        pow(x, float(exponent)) if is_replaceable(c) => match exponent.to_f64() {
            _ if !exponent.is_exactly(exponent.to_f64()) => None,
            -1.0 => replace!(c, fdiv(c.const_f64(c.ty(x), 1.0), x).named("reciprocal"), flags),
            2.0 => replace!(c, fmul(x, x).named("square"), flags),
            0.5 | -0.5 => power_as_root(c, x, exponent.is_negative()),
            _ if flags.contains(Flags::AFN) && exponent.add(exponent).is_integer() => {
                let whole = c.const_ap_int(
                    exponent.round_to_integral(Round::TowardNegative).to_int(32, true)?,
                );
                let root = (!exponent.is_integer()).then(|| emit!(c, sqrt(x).named("sqrt"), flags));
                let power = emit!(c, powi(x, whole), flags);
                let power = as_tail(c, power);
                Some(Replaced(root.map_or(power, |root| c.emit((FMul, flags), power, root))))
            }
            _ => None,
        },
        pow(x, y) if flags.contains(Flags::AFN) && !c.is_vector(c.ty(x)) && is_replaceable(c) => {
            let power = emit!(c, powi(x, as_integer(c, y)?), flags);
            by_call(c, power)
        }
    }
}

fn power_of_constant(c: &mut Combiner, base: ApFloat, y: Value) -> Outcome {
    let (flags, ty) = (c[c.current].flags, c.ty(y));
    if base.is_exactly(2.0)
        && let Some(count) = as_integer(c, y)
    {
        let scaled = emit!(c, call(I::LDEXP, c.const_f64(ty, 1.0), count).named("exp2"), flags);
        return by_call(c, scaled);
    }
    let (fraction, exponent) = base.frexp();
    let product = if fraction.is_exactly(0.5)
        && (1..64).contains(&(exponent - 1).abs())
        && has_library(c)
        && ty != Type::HALF
    {
        emit!(c, fmul(y, c.const_f64(ty, f64::from(exponent - 1))).named("mul"), flags)
    } else {
        let is_loose =
            flags.contains(Flags::AFN | Flags::NNAN) && matches!(ty, Type::FLOAT | Type::DOUBLE);
        let base = (is_loose && base.is_finite() && !base.is_zero() && !base.is_negative())
            .then(|| c.float(y, base))?;
        emit!(c, fmul(c.fold_call(I::LOG2, &[base])?, y).named("mul"), flags)
    };
    let power = emit!(c, call(I::EXP2, product).named("exp2"), flags);
    by_call(c, power)
}

/// `sqrt(x)` or its reciprocal, mended where `pow` differs: at `-0.0` and at `-inf`.
fn power_as_root(c: &mut Combiner, x: Value, is_reciprocal: bool) -> Outcome {
    let (flags, ty) = (c[c.current].flags, c.ty(x));
    (!is_reciprocal || flags.intersects(Flags::AFN | Flags::REASSOC)).then_some(())?;
    let mut root = emit!(c, sqrt(x).named("sqrt"), flags);
    if !flags.contains(Flags::NSZ) {
        root = emit!(c, fabs(root).named("abs"), flags);
    }
    root = as_tail(c, root);
    if !flags.contains(Flags::NINF) {
        let [low, high] = [f64::NEG_INFINITY, f64::INFINITY].map(|end| c.const_f64(ty, end));
        root = emit!(
            c,
            select(fcmp(wavepass_ir::FloatPredicate::Oeq, x, low).named("isinf"), high, root),
            flags
        );
    }
    if is_reciprocal {
        replace!(c, fdiv(c.const_f64(ty, 1.0), root).named("reciprocal"), flags)
    } else {
        Some(Replaced(root))
    }
}

/// `exp2(sitofp n)` → `ldexp(1.0, n)`
#[rule]
pub fn power_of_two_by_scaling(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(EXP2, x) if is_replaceable(c) => {
            let scaled = emit!(
                c,
                call(I::LDEXP, c.const_f64(c.ty(x), 1.0), as_integer(c, x)?),
                c.flags(value)
            );
            by_call(c, scaled)
        }
    }
}

fn is_float_or_double(c: &Combiner, value: Value) -> bool {
    matches!(c.scalar_type(c.ty(value)), Type::FLOAT | Type::DOUBLE)
}

/// `log(pow(x, y))` → `y * log(x)`, and `log(exp2(y))` → `y * log(2.0)`, under `fast`
#[rule]
pub fn logarithm_of_power(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            log @ (LOG | LOG2 | LOG10),
            power @ once(call(kind @ (POW | POWI | EXP | EXP2), x)),
        ) if (c.flags(value) & c.flags(power)).contains(Flags::FAST)
            && is_float_or_double(c, value)
            && is_replaceable(c) =>
        {
            let (base, y) = match kind {
                I::EXP => (c.const_f64(c.ty(x), std::f64::consts::E), x),
                I::EXP2 => (c.const_f64(c.ty(x), 2.0), x),
                _ => (x, c.operand(power, 1)),
            };
            let factor = emit!(c, call(log, base).named("log"), Flags::FAST);
            replace!(c, fmul(sitofp(y).named("cast"), factor).named("mul"), Flags::FAST)
        }
    }
}

/// `sqrt(exp(x))` → `exp(x * 0.5)`, `sqrt(x * x)` → `fabs(x)`, and a root that only `float` needs
#[rule]
pub fn simplify_root(c: &mut Combiner, value: Value) -> Outcome {
    let is_fast = |c: &Combiner, x| c.has_flags(x, Flags::FAST);
    match value {
        reassoc(sqrt(power @ once(reassoc(call(EXP | EXP2, x)))))
            if is_float_or_double(c, value) && is_replaceable(c) =>
        {
            let half = c.const_f64(c.ty(x), 0.5);
            let halved = c.at(power.as_inst()?, |c| {
                c.emit_named((FMul, c.flags(value)), x, half, "merged.sqrt")
            });
            c.set(power, 0, halved);
            Some(Replaced(power))
        }
        sqrt(square @ fmul(x, x))
            if is_fast(c, value) && is_fast(c, square) && is_replaceable(c) =>
        {
            let magnitude = emit!(c, fabs(x).named("fabs"), Flags::FAST);
            by_call(c, magnitude)
        }
        sqrt(product @ fmul(square @ fmul(x, x), y))
            if [value, product, square].iter().all(|&step| is_fast(c, step))
                && is_replaceable(c) =>
        {
            replace!(c, fmul(fabs(x).named("fabs"), sqrt(y).named("sqrt")), Flags::FAST)
        }
        sqrt(fpext(x))
            if (c.ty(x), c.ty(value)) == (Type::FLOAT, Type::DOUBLE)
                && c.users(value)
                    .all(|user| is!(c, user, fptrunc(_)) && c.ty(user) == Type::FLOAT)
                && has_library(c)
                && is_replaceable(c) =>
        {
            replace!(c, fpext(sqrt(x)), c.flags(value))
        }
    }
}
