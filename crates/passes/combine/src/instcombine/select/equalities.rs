//! Rules that use within an arm of a `select` what its condition says there.

use wavepass_analysis::Conditions;
use wavepass_analysis::lane_wise::keeps_lanes_apart;
use wavepass_analysis::tracking::{MAX_DEPTH, is_safe_to_speculate};
use wavepass_ir::{FloatPredicate, FpClass};

use crate::instcombine::prelude::*;

/// `p ? f(p) : x` → `p ? f(true) : x`
#[rule]
pub fn use_condition_in_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes, no)
            if !p.is_constant()
                && c.is_int_like(c.ty(value))
                && c.compare_type(c.ty(value)) == c.ty(p) =>
        {
            let cases = [(1, yes, c.int(p, 1)), (2, no, c.int(p, 0))];
            let simplified = cases.into_iter().find_map(|(index, arm, known)| {
                let simpler = c.simplified_where(arm, (p, known), None)?;
                c.change(index, simpler)
            });
            simplified.or_else(|| {
                cases
                    .into_iter()
                    .any(|(_, arm, known)| substitute_within(c, arm, (p, known), 2))
                    .then_some(Changed)
            })
        }
    }
}

/// `x == c ? f(x) : y` → `x == c ? f(c) : y`, and `x == y ? f(y) : f(x)` → `f(x)`
#[rule]
pub fn select_on_equality(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(predicate @ (Eq | Ne), x, y), _, _) => {
            use_equality(c, (x, y), if predicate == Eq { 1 } else { 2 })
        }
        select(test @ fcmp(predicate @ (Oeq | Une | Ueq | One), x, y), _, _) => {
            // Equal floats are the same only if they are not zeros, which a subnormal may count as.
            let is_unique =
                |side| c.every_float(side, &|number| !number.is_zero() && !number.is_denormal());
            let excludes_nan = matches!(predicate, FloatPredicate::Oeq | FloatPredicate::Une)
                || c.has_flags(test, Flags::NNAN);
            let arm = if predicate.holds(Some(std::cmp::Ordering::Equal)) { 1 } else { 2 };
            (excludes_nan && (is_unique(x) || is_unique(y)))
                .then(|| use_equality(c, (x, y), arm))?
        }
    }
}

/// `x` is `y` wherever the operand `arm` of the current `select` is chosen.
fn use_equality(c: &mut Combiner, (x, y): (Value, Value), arm: usize) -> Outcome {
    let (equal, different) = (c.operand(c.current, arm), c.operand(c.current, 3 - arm));
    let is_defined = |c: &Combiner, value| c.facts().is_never_undef(value);
    for (old, new) in [(x, y), (y, x)] {
        let is_foreign = c.is_ptr_like(c.ty(old))
            && !wavepass_analysis::tracking::is_interchangeable(c, old, new);
        if is_foreign || (equal == old && (old.is_constant() || !new.is_constant())) {
            continue;
        }
        if let Some(simpler) =
            c.simplified_where(equal, (old, new), None).filter(|&simpler| simpler != equal)
        {
            let is_progress = c.is_immediate(new)
                || (equal.as_inst().is_some() && c.operands(equal).contains(&simpler));
            if (c.is_immediate(simpler) && is_defined(c, simpler))
                || (is_progress && is_defined(c, new))
            {
                return c.change(arm, simpler);
            }
        }
        if old == x
            && c.is_immediate(y)
            && !x.is_constant()
            && is_defined(c, y)
            && substitute_within(c, equal, (x, y), 2)
        {
            return Some(Changed);
        }
    }
    different.as_inst()?;
    [(x, y), (y, x)].into_iter().find_map(|replacement| {
        let mut weakened = Vec::new();
        c.simplified_where(different, replacement, Some(&mut weakened))
            .filter(|&same| same == equal)?;
        for inst in weakened {
            c.drop_poison_promises(inst);
            c.revisit(inst.into());
        }
        Some(Replaced(different))
    })
}

/// Replaces `old` in the harmless instructions that serve only to compute `value`.
fn substitute_within(
    c: &mut Combiner,
    value: Value,
    (old, new): (Value, Value),
    depth: u32,
) -> bool {
    let is_harmless = |&inst: &Inst| {
        c.has_one_use(inst)
            && is_safe_to_speculate(c, inst)
            && !is!(c, inst, load(_, _))
            && !c.has_undefined_behaviour_promises(inst)
            && (!c.is_vector(c.ty(old)) || keeps_lanes_apart(c, value))
    };
    let Some(inst) = value.as_inst().filter(|inst| depth > 0 && is_harmless(inst)) else {
        return false;
    };
    let mut changed = false;
    for index in 0..c.operands(inst).len() {
        let operand = c.operand(inst, index);
        if operand == old {
            c.set(value, index, new);
            c.revisit(value);
        }
        changed |= operand == old || substitute_within(c, operand, (old, new), depth - 1);
    }
    changed
}

/// `x == min ? y != min : x < y` → `x < y`
#[rule]
pub fn compare_with_limit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            icmp(Eq, x, int(limit)),
            icmp(Ne, y, int(limit)),
            compare(predicate @ (Ult | Ugt | Slt | Sgt), x, y),
        )
        | select(
            icmp(Ne, x, int(limit)),
            compare(predicate @ (Ult | Ugt | Slt | Sgt), x, y),
            icmp(Ne, y, int(limit)),
        ) if wavepass_analysis::ConstantRange::where_holds(predicate, &limit).is_empty() => {
            c.make(predicate, x, y)
        }
    }
}

/// `x == 0 ? 0 : x * y` → `x * freeze y`, and the same for what else keeps a zero
#[rule]
pub fn skip_test_for_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, x, tested @ 0), constant(zero), result)
        | select(icmp(Ne, x, tested @ 0), result, constant(zero))
            if result.as_inst().is_some() =>
        {
            let zero =
                if c.ty(zero) == c.ty(tested) { c.undefined_like(zero, tested) } else { zero };
            (c.is_undef_like(zero)
                || c.every_lane(zero, &|lane| c.is_null(lane) || c.is_undef_or_poison(lane)))
            .then_some(())?;
            if !is!(c, result, binary(UDiv | SDiv | URem | SRem, &x, _)) {
                let y = find!(c, result,
                    commuted(Mul | And, &x, y) | call(FSHL | FSHR, &x, &x, y) | call(UMIN, &x, y) | call(UMIN, y, &x) => y)?;
                c.freeze_operand(
                    result.as_inst()?,
                    c.operands(result).iter().position(|&operand| operand == y)?,
                );
            }
            Some(Replaced(result))
        }
    }
}

/// `exchanged ? old : expected` → `expected`, and the reverse → `old`
#[rule]
pub fn select_exchanged_value(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            p @ extractvalue(_, exchange),
            yes @ extractvalue(path, exchange),
            no @ expected,
        )
        | select(
            p @ extractvalue(_, exchange),
            yes @ expected,
            no @ extractvalue(path, exchange),
        ) if matches!(c.op(exchange), Some(Op::CmpXchg { .. }))
            && c[path] == [0]
            && c.operand(exchange, 1) == expected =>
        {
            let folds_into_user =
                is!(c, c.user(c.first_use(value)?), select(&p, _, &yes) | select(&p, &no, _));
            (!folds_into_user || !c.has_one_use(value)).then_some(Replaced(no))
        }
    }
}

/// `x == 0 ? y + x : z` → `x == 0 ? y : z`
#[rule]
pub fn drop_identity_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            icmp(Eq, x, constant(known)) | fcmp(Oeq, x, constant(known)),
            arm @ commuted(op, y, x),
            _,
        )
        | select(
            icmp(Ne, x, constant(known)) | fcmp(Une, x, constant(known)),
            _,
            arm @ commuted(op, y, x),
        ) => {
            let identity = c.right_identity(op, c.ty(x))?;
            let are_zeros = is!(c, identity, ANY_ZERO) && is!(c, known, ANY_ZERO);
            let keeps_sign = !are_zeros
                || c.has_flags(arm, Flags::NSZ)
                || c.facts().fp_class(y).is_never(FpClass::NEG_ZERO);
            let index =
                if is!(c, value, select(icmp(Eq, _, _) | fcmp(Oeq, _, _), _, _)) { 1 } else { 2 };
            ((identity == known || are_zeros) && keeps_sign).then(|| c.change(index, y))?
        }
    }
}

/// `freeze (x == y) ? x : y` → `y`
#[rule]
pub fn select_on_frozen_equality(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(freeze(eq(x, y))), x, y) | select(once(freeze(ne(x, y))), y, x) => {
            Some(Replaced(y))
        }
    }
}

/// `x == z ? y == z : y != z && x == y` → `x == y`
#[rule]
pub fn chain_equalities(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(eq(x, z), second @ eq(y, z), land(not(second), direct @ eq(x, y))) => {
            c.set_flags(direct, Flags::empty());
            Some(Replaced(direct))
        }
    }
}

/// Whether one of `tested` is an operand of `value`, or of what it is computed from.
fn depends_on(c: &Combiner, value: Value, tested: &[Value], depth: u32) -> bool {
    let below = match c.as_phi(value) {
        Some(_) => (depth + 1).max(MAX_DEPTH - 1),
        None => depth + 1,
    };
    let mut operands = c.operands(value).iter().filter(|&&operand| c.is_int_like(c.ty(operand)));
    value.as_inst().is_some()
        && below < MAX_DEPTH
        && operands
            .any(|&operand| tested.contains(&operand) || depends_on(c, operand, tested, below))
}

/// `x <u 8 ? x >> 3 : y` → `x <u 8 ? 0 : y`, and `trunc nuw x ? x : y` → `trunc nuw x ? 1 : y`
#[rule]
pub fn settle_arm_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes, no) if c.is_int(c.ty(value)) && yes.as_inst().or(no.as_inst()).is_some() => {
            let tested =
                Some(Conditions::tested_in(c, p, false)).filter(|tested| !tested.is_empty())?;
            [(1, yes), (2, no)].into_iter().find_map(|(index, arm)| {
                let known = depends_on(c, arm, &tested, 0)
                    .then(|| c.facts().given(p, index == 1).known_bits(arm))?;
                let constant = c.int(arm, known.constant()?.clone());
                c.change(index, constant)
            })
        }
        select(p @ trunc(x), x, _) | select(p @ trunc(x), _, x) if !c.flags(p).is_empty() => {
            let (index, set) = (
                if c.operand(value, 1) == x { 1 } else { 2 },
                if c.has_flags(p, Flags::NUW) { 1 } else { -1 },
            );
            let known = c.int(x, if index == 1 { set } else { 0 });
            c.change(index, known)
        }
    }
}
