//! Rules for arithmetic that reports overflow, or saturates.

use wavepass_analysis::Overflow;
use wavepass_analysis::fold::evaluate_checked;
use wavepass_analysis::tracking::checked_operation;

use crate::instcombine::prelude::*;
use Intrinsic as I;

fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

/// Whether an assumption says that the current call does not overflow.
fn is_assumed_exact(c: &Combiner, call: Value) -> bool {
    let is_denied = |flag: Value| {
        c.facts()
            .known_conditions(flag)
            .any(|(condition, holds)| holds && is!(c, condition, not(&flag)))
    };
    c.users(call)
        .any(|user| is!(c, user, extractvalue(path, _) if c[path] == [1]) && is_denied(user))
}

/// `sadd.with.overflow(x, y)` → `{x +nsw y, false}`, if it is known whether it overflows
#[rule]
pub fn settle_overflow(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            kind @ (SADD_WITH_OVERFLOW | UADD_WITH_OVERFLOW | SSUB_WITH_OVERFLOW
            | USUB_WITH_OVERFLOW | SMUL_WITH_OVERFLOW | UMUL_WITH_OVERFLOW),
            x,
            y,
        ) => {
            let (op, signed) = checked_operation(kind)?;
            let is_idle =
                if op == Mul { c.is_one(y) && !(signed && c.is_bool(y)) } else { c.is_zero(y) };
            let overflows = !is_idle
                && match c.facts().overflow(op, signed, x, y) {
                    Overflow::Maybe if is_assumed_exact(c, value) => false,
                    Overflow::Maybe => return None,
                    known => known != Overflow::Never,
                };
            let result =
                if is_idle { x } else { c.emit((op, no_wrap(signed).when(!overflows)), x, y) };
            if !is_idle {
                c.take_name(result, value);
            }
            let fields = [c.poison_like(x), c.const_u64(c.compare_type(c.ty(x)), overflows.into())];
            let pair = c.const_aggregate(c.ty(value), &fields);
            c.make_op(
                Op::InsertValue(c.indices(&[0])),
                Flags::empty(),
                c.ty(value),
                &[pair, result],
            )
        }
    }
}

/// `uadd.sat(x, y)` → `x +nuw y`, or the limit, if it is known whether it overflows
#[rule]
pub fn settle_saturation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (UADD_SAT | SADD_SAT | USUB_SAT | SSUB_SAT), x, y) => {
            let op = if matches!(kind, I::UADD_SAT | I::SADD_SAT) { Add } else { Sub };
            let signed = matches!(kind, I::SADD_SAT | I::SSUB_SAT);
            let least =
                if signed { ApInt::signed_min(c.width(x)) } else { ApInt::zero(c.width(x)) };
            match c.facts().overflow(op, signed, x, y) {
                Overflow::Never => c.make((op, no_wrap(signed)), x, y),
                Overflow::AlwaysLow => Some(Replaced(c.int(x, least))),
                Overflow::AlwaysHigh => Some(Replaced(c.int(x, least.not()))),
                Overflow::Maybe => None,
            }
        }
    }
}

/// `ssub.sat(x, c)` → `sadd.sat(x, -c)`, and the same with a report of overflow
#[rule]
pub fn add_the_negation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (SSUB_SAT | SSUB_WITH_OVERFLOW), x, imm(term))
            if !c.has_undefined_lane(term) && c.every_int(term, &|lane| !lane.is_signed_min()) =>
        {
            replace!(
                c,
                call(
                    if kind == I::SSUB_SAT { I::SADD_SAT } else { I::SADD_WITH_OVERFLOW },
                    x,
                    neg(term)
                )
            )
        }
    }
}

/// `uadd.sat(uadd.sat(x, c1), c2)` → `uadd.sat(x, c)`, and the same for a sum that cannot wrap
#[rule]
pub fn join_constant_steps(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ SADD_WITH_OVERFLOW, nsw_sum(x, int(first)), int(second))
        | call(kind @ UADD_WITH_OVERFLOW, nuw_sum(x, int(first)), int(second))
        | call(kind @ SADD_SAT, call(SADD_SAT, x, int(first)), int(second))
            if kind != I::SADD_SAT || first.is_negative() == second.is_negative() =>
        {
            let (total, overflows) =
                evaluate_checked(Add, kind != I::UADD_WITH_OVERFLOW, &first, &second);
            (!overflows).then(|| replace!(c, call(kind, x, total)))?
        }
        usub_sat(nuw(sub(imm(minuend), x)), imm(term)) => {
            replace!(c, usub_sat(c.fold_call(I::USUB_SAT, &[minuend, term])?, x))
        }
        call(kind @ (UADD_SAT | USUB_SAT), call(kind, x, int(first)), int(second)) => {
            replace!(c, call(kind, x, first.uadd_saturating(&second)))
        }
    }
}
