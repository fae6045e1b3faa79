//! Simplifies a floating-point value, given that only some of its classes matter to its user.

use wavepass_analysis::tracking::{MAX_DEPTH, negated_classes};
use wavepass_ir::{ApFloat, AttrPlace, FpClass};

use crate::instcombine::prelude::*;

/// The classes of a value that stays as it is, or else what takes its place: itself if it was changed.
type Step = Result<FpClass, Value>;

/// `ret x` → `ret` of something simpler, which differs only in classes that `nofpclass` rules out
#[rule]
pub fn simplify_returned_classes(c: &mut Combiner, ret: Value) -> Outcome {
    c.operands(ret).first().filter(|&&result| c.takes_fast_math(c.ty(result)))?;
    let ruled_out = c.attrs_at(c[c.function].attrs, AttrPlace::Return).no_fp_class();
    (!ruled_out.is_empty()).then_some(())?;
    operand(c, ret, 0, !ruled_out, 0).err().map(|_| Changed)
}

/// Fails with `user` if it changed.
fn operand(c: &mut Combiner, user: Value, index: usize, demanded: FpClass, depth: u32) -> Step {
    let value = c.operand(user, index);
    simplify(c, value, demanded, depth).map_err(|new| {
        c.salvage(value);
        c.set(user, index, new);
        user
    })
}

fn simplify(c: &mut Combiner, value: Value, mut demanded: FpClass, depth: u32) -> Step {
    if demanded.is_empty() {
        return if c.is_undef_or_poison(value) {
            Ok(FpClass::all())
        } else {
            Err(c.poison_like(value))
        };
    }
    if depth == MAX_DEPTH {
        return Ok(FpClass::all());
    }
    let mut known = c.facts().at_depth(depth + 1).fp_class(value).classes;
    if value.as_inst().is_some() && c.has_one_use(value) {
        for (flag, classes) in [(Flags::NNAN, FpClass::NAN), (Flags::NINF, FpClass::INF)] {
            demanded.set(demanded & classes, !c.has_flags(value, flag));
        }
        known &= simplify_operands(c, value, demanded, depth + 1)?;
    } else if let Some((_, yes, no)) = c.as_select(value) {
        // A value with other users cannot change, but this one may bypass it.
        let is_unwanted = |arm| c.facts().at_depth(depth + 1).fp_class(arm).is_never(demanded);
        if let Some((_, other)) =
            [(yes, no), (no, yes)].into_iter().find(|&(arm, _)| is_unwanted(arm))
        {
            return Err(other);
        }
    }
    only_member(c, value, demanded & known)
        .filter(|&constant| constant != value)
        .map_or(Ok(known), Err)
}

fn simplify_operands(c: &mut Combiner, value: Value, demanded: FpClass, depth: u32) -> Step {
    let either_sign = |classes: FpClass| classes | negated_classes(classes);
    match (c.op(value), c.called_intrinsic(value)) {
        (Some(Op::FNeg), _) => {
            operand(c, value, 0, negated_classes(demanded), depth).map(negated_classes)
        }
        (Some(Op::Select), _) => {
            let (no, yes) =
                (operand(c, value, 2, demanded, depth)?, operand(c, value, 1, demanded, depth)?);
            match (yes.intersects(demanded), no.intersects(demanded)) {
                (false, _) => Err(c.operand(value, 2)),
                (_, false) => Err(c.operand(value, 1)),
                _ => Ok(yes | no),
            }
        }
        (_, Some(Intrinsic::FABS)) => {
            operand(c, value, 0, either_sign(demanded - FpClass::NEGATIVE), depth).map(either_sign)
        }
        (_, Some(Intrinsic::ARITHMETIC_FENCE)) => operand(c, value, 0, demanded, depth),
        (_, Some(Intrinsic::COPYSIGN)) => {
            let magnitude = operand(c, value, 0, either_sign(demanded), depth)?;
            let only_sign = [(FpClass::NEGATIVE, -1.0), (FpClass::POSITIVE, 0.0)]
                .into_iter()
                .find(|(half, _)| half.contains(demanded));
            match only_sign
                .map(|(_, sign)| c.const_f64(c.ty(value), sign))
                .filter(|&sign| sign != c.operand(value, 1))
            {
                Some(sign) => {
                    c.set(value, 1, sign);
                    Err(value)
                }
                None => Ok(either_sign(magnitude)),
            }
        }
        _ => Ok(FpClass::all()),
    }
}

/// The constant like `value` that alone is in `classes`, or poison if nothing is.
fn only_member(c: &mut Combiner, value: Value, classes: FpClass) -> Option<Value> {
    if classes.is_empty() {
        return Some(c.poison_like(value));
    }
    if classes == FpClass::POS_ZERO {
        return Some(c.null(c.ty(value)));
    }
    let kind = c.float_kind(c.scalar_type(c.ty(value)))?;
    let member = match classes {
        FpClass::NEG_ZERO => ApFloat::zero(kind).neg(),
        FpClass::POS_INF => ApFloat::infinity(kind),
        FpClass::NEG_INF => ApFloat::infinity(kind).neg(),
        _ => return None,
    };
    Some(c.float(value, member))
}
