//! Rules that simplify the condition of a `select`, or use what it says within the arms.

use wavepass_analysis::tracking::{implies_poison, is_safe_to_speculate, sign_test};

use super::select_on_inverse;
use crate::instcombine::integer::logic::dual;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;

/// `!p ? a : b` → `p ? b : a`
#[rule]
pub fn select_on_not(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(not(p), _, _) if c.as_logical(value).is_none() => select_on_inverse(c, p),
    }
}

/// `p ? f(p) : x` → `p ? f(true) : x`
#[rule]
pub fn use_condition_in_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, _, _) if c.ty(p) == Type::I1 => {
            [(1, Value::TRUE), (2, Value::FALSE)].into_iter().find_map(|(arm, known)| {
                let simpler = c.simplified_where(c.operand(value, arm), (p, known), None)?;
                c.change(arm, simpler)
            })
        }
    }
}

/// `p ? q : false` → `p & q` if that adds no poison, and `p ? false : q` → `!p ? q : false`
#[rule]
pub fn select_as_logic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        logical(op, p, q) if !p.is_constant() && implies_poison(c, q, p) => c.make(op, p, q),
        // `(a && b) && q` → `a && (b & q)`, on the same terms
        logical(op, p @ once(logical(op, a, b)), q)
            if is!(c, p, select(_, _, _)) && implies_poison(c, q, b) =>
        {
            let rest = c.emit(op, b, q);
            Some(Replaced(c.logical(op, a, rest, true, b"")))
        }
        select(p, yes, no)
            if c.ty(p) == c.ty(value)
                && !p.is_constant()
                && c.as_logical(value).is_none()
                && (c.is_null(yes) || c.is_all_ones(no)) =>
        {
            let not = c.not(p);
            c.make_select(not, no, yes)
        }
    }
}

/// `!p && !q` → `!(p || q)`
#[rule]
pub fn select_de_morgan(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        logical(op, a @ not(p), b @ not(q)) if c.has_one_use(a) || c.has_one_use(b) => {
            let inverse = c.logical(dual(op), p, q, true, b"");
            c.make(Xor, inverse, -1)
        }
    }
}

/// `x == c ? f(x) : y` → `x == c ? f(c) : y`, and `x == y ? f(y) : f(x)` → `f(x)`
#[rule]
pub fn select_on_equality(c: &mut Combiner, value: Value) -> Outcome {
    // Equal floats are the same only if they are not zeros, which a subnormal number may count as.
    let is_unique =
        |c: &Combiner, y| c.as_float(y).is_some_and(|y| y.is_normal() || y.is_infinite());
    match value {
        select(icmp(predicate @ (Eq | Ne), x, y), _, _) if c.is_int(c.ty(x)) => {
            use_equality(c, (x, y), if predicate == Eq { 1 } else { 2 })
        }
        select(fcmp(Oeq, x, y), _, _) if is_unique(c, y) => use_equality(c, (x, y), 1),
        select(fcmp(Une, x, y), _, _) if is_unique(c, y) => use_equality(c, (x, y), 2),
    }
}

/// `x` is `y` wherever the operand `arm` of the current `select` is chosen.
fn use_equality(c: &mut Combiner, (x, y): (Value, Value), arm: usize) -> Outcome {
    let (equal, different) = (c.operand(c.current, arm), c.operand(c.current, 3 - arm));
    if c.is_immediate(y) && !c.is_undef_or_poison(y) && !x.is_constant() {
        if let Some(simpler) = c.simplified_where(equal, (x, y), None).filter(|&new| new != equal) {
            return c.change(arm, simpler);
        }
        if substitute_within(c, equal, (x, y), 2) {
            return Some(Changed);
        }
    }
    [(x, y), (y, x)].into_iter().find_map(|replacement| {
        let mut weakened = Vec::new();
        c.simplified_where(different, replacement, Some(&mut weakened))
            .filter(|&same| same == equal)?;
        weakened.into_iter().for_each(|inst| c.drop_poison_promises(inst));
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
        c.has_one_use(inst) && is_safe_to_speculate(c, inst) && !c.may_read_memory(inst)
    };
    let Some(inst) = value.as_inst().filter(|inst| depth > 0 && is_harmless(inst)) else {
        return false;
    };
    let mut changed = false;
    for index in 0..c.operands(inst).len() {
        let operand = c.operand(inst, index);
        if operand == old {
            c.set(value, index, new);
            c.requeue(inst);
        }
        changed |= operand == old || substitute_within(c, operand, (old, new), depth - 1);
    }
    changed
}

/// `x > -1 ? a : b` → `x < 0 ? b : a`
#[rule]
pub fn select_on_negative(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ once(icmp(Sgt, x, int(bound))), yes, no)
            if !yes.is_constant() && !no.is_constant() && sign_test(Sgt, &bound).is_some() =>
        {
            let is_negative = c.emit_named(Slt, x, 0, c.suffixed(condition, ""));
            select_on_inverse(c, is_negative)
        }
    }
}

/// `phi(true, p) ? a : b` → `phi(a, p ? a : b)`
#[rule]
pub fn select_on_phi(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(cases @ phi(_), _, _) => into_phi(c, cases),
    }
}

/// `p ? (q ? a : b) : x` → `p ? a : x`, if `p` implies `q`
#[rule]
pub fn skip_inner_select(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, select(q, yes, no), _) => {
            c.change(1, if c.facts().implied(p, true, q)? { yes } else { no })
        }
        select(p, _, select(q, yes, no)) => {
            c.change(2, if c.facts().implied(p, false, q)? { yes } else { no })
        }
    }
}

/// `p ? (q ? a : b) : b` → `p && q ? a : b`, and `p ? a : (q ? a : b)` → `p || q ? a : b`
#[rule]
pub fn join_conditions(c: &mut Combiner, value: Value) -> Outcome {
    let are_scalar = |c: &Combiner, p, q| c.ty(p) == Type::I1 && c.ty(q) == Type::I1;
    match value {
        select(p, once(select(q, a, b)), b) if are_scalar(c, p, q) => {
            let both = c.logical(And, p, q, true, b"");
            c.set(value, 0, both);
            c.change(1, a)
        }
        select(p, a, once(select(q, a, b))) if are_scalar(c, p, q) => {
            let either = c.logical(Or, p, q, true, b"");
            c.set(value, 0, either);
            c.change(2, b)
        }
    }
}

/// `<true, false> ? a : b` → `shuffle(a, b, <0, 3>)`
#[rule]
pub fn select_as_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(imm(condition), yes, no) => {
            let count = c.fixed_lanes(c.ty(condition))?;
            let lanes = c.const_elements(condition)?.into_iter().zip(0..);
            let source = |(lane, index): (Value, u32)| {
                Some(index + count * u32::from(c.as_int(lane)?.is_zero()))
            };
            let mask: Vec<u32> = lanes.map(source).collect::<Option<_>>()?;
            c.make_shuffle(yes, Some(no), &mask)
        }
    }
}

/// `p || q ? (p ? a : b) : x` → `p ? a : (q ? b : x)`, and the same for `&&`
#[rule]
pub fn split_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ land(p, q), x, inner @ select(p, a, b))
            if c.has_one_use(condition) || c.has_one_use(inner) =>
        {
            let rest = c.select(q, x, a, "");
            c.take_name(rest, inner);
            c.make_select(p, rest, b)
        }
        select(condition @ lor(p, q), inner @ select(p, a, b), x)
            if c.has_one_use(condition) || c.has_one_use(inner) =>
        {
            let rest = c.select(q, b, x, "");
            c.take_name(rest, inner);
            c.make_select(p, a, rest)
        }
    }
}
