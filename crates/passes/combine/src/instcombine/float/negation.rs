//! Rules for `fneg`.

use super::check_moved_flags;
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    negate_constant_operand,
    negate_constant_sum,
    reverse_difference,
    negate_factor,
    negate_scaled,
    negate_arms,
    negate_copied_sign,
    negate_before_shuffle,
};

/// `-(x * c)` → `x * -c`, and the same for either side of a quotient
#[rule]
fn negate_constant_operand(c: &mut Combiner, negation: Value) -> Outcome {
    let outer = c.flags(negation);
    match negation {
        fneg(inner @ once(binary(op @ (FMul | FDiv), x, imm(constant)))) => {
            let (own, constant) = (c.flags(inner), c.fold_fneg(constant)?);
            let of_product = (outer & own) | ((outer | own) & (Flags::NNAN | Flags::NSZ));
            c.make((op, if op == FMul { of_product } else { outer }), x, constant)
        }
        fneg(inner @ once(binary(op @ (FMul | FDiv), imm(constant), x))) => {
            let (lost, constant) =
                ((Flags::NSZ | Flags::NINF) - c.flags(inner), c.fold_fneg(constant)?);
            c.make((op, outer - lost), constant, x)
        }
    }
}

/// `-(x + c)` → `-c - x`, under `nsz`
#[rule]
fn negate_constant_sum(c: &mut Combiner, negation: Value) -> Outcome {
    match negation {
        nsz(fneg(once(fadd(x, imm(addend))))) => {
            let minuend = c.fold_fneg(addend)?;
            c.make((FSub, c.flags(negation)), minuend, x)
        }
    }
}

/// `-(x - y)` → `y - x`, under `nsz`
#[rule]
fn reverse_difference(c: &mut Combiner, negation: Value) -> Outcome {
    match negation {
        nsz(fneg(old @ once(fsub(x, y)))) => {
            check_moved_flags(c, old);
            c.make((FSub, c.flags(negation)), y, x)
        }
    }
}

/// `-(x * y)` → `x * -y`, and `-(x / y)` → `-x / y`
#[rule]
fn negate_factor(c: &mut Combiner, negation: Value) -> Outcome {
    let flags = c.flags(negation);
    match negation {
        fneg(old @ once(fmul(x, y))) => {
            check_moved_flags(c, old);
            let y = c.fneg(y, flags);
            Some(Replaced(c.emit((FMul, flags), x, y)))
        }
        fneg(old @ once(fdiv(x, y))) => {
            check_moved_flags(c, old);
            let x = c.fneg(x, flags);
            let quotient = c.emit((FDiv, flags), x, y);
            c.copy_metadata(quotient, old.as_inst()?);
            Some(Replaced(quotient))
        }
    }
}

/// `-ldexp(x, n)` → `ldexp(-x, n)`
#[rule]
fn negate_scaled(c: &mut Combiner, negation: Value) -> Outcome {
    match negation {
        fneg(old @ once(call(LDEXP, x, n))) => {
            let scaled =
                emit!(c, call(Intrinsic::LDEXP, fneg(x), n), c.flags(negation) | c.flags(old));
            c.copy_metadata(scaled, old.as_inst()?);
            Some(Replaced(scaled))
        }
    }
}

/// `-(p ? -x : y)` → `p ? x : -y`, and the same where an arm is a constant
#[rule]
fn negate_arms(c: &mut Combiner, negation: Value) -> Outcome {
    let flags = c.flags(negation);
    let negated = |c: &mut Combiner, arm| emit!(c, fneg(arm).named(c.suffixed(arm, ".neg")), flags);
    match negation {
        fneg(chosen @ once(select(p, yes, no))) => {
            // Whether the sign of a zero result is the same, or as free, whichever arm is taken.
            let (arms, is_alike) = match (c.as_fneg(yes), c.as_fneg(no)) {
                (Some(x), _) => ([x, negated(c, no)], x == no),
                (_, Some(y)) => ([negated(c, yes), y], y == yes),
                _ if c.is_immediate(yes) || c.is_immediate(no) => {
                    ([negated(c, yes), negated(c, no)], true)
                }
                _ => return None,
            };
            let lost = Flags::NSZ.when(!is_alike && !c.facts().is_well_defined(p));
            make!(c, select(p, arms[0], arms[1]), c.flags(chosen) | (flags - lost))
        }
    }
}

/// `-copysign(x, y)` → `copysign(x, -y)`
#[rule]
fn negate_copied_sign(c: &mut Combiner, negation: Value) -> Outcome {
    match negation {
        fneg(old @ once(copysign(x, y))) => {
            replace!(c, copysign(x, fneg(y)), c.flags(negation) & c.flags(old))
        }
    }
}

/// `-shuffle(x, m)` → `shuffle(-x, m)`
#[rule]
fn negate_before_shuffle(c: &mut Combiner, negation: Value) -> Outcome {
    match negation {
        fneg(once(shuffle(mask, x, POISON))) => {
            let early = c.fneg(x, c.flags(negation));
            c.make_shuffle(early, None, &c.mask(mask))
        }
    }
}
