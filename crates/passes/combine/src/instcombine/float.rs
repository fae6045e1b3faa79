//! Rules for floating-point arithmetic.

use wavepass_ir::{ApFloat, FpClass};

use super::binary::{join_selects, operate_before_shuffle, reorder_operands};
use super::cases::{into_cases, into_select, merge_complementary_phis};
use super::prelude::*;

pub fn visit_binary(c: &mut Combiner, value: Value) -> Option<Value> {
    rules!(c, value; reorder_operands, operate_before_shuffle, merge_complementary_phis).or_else(|| match c.as_binary(value)?.0 {
        FAdd => rules!(c, value; into_cases, add_negation, add_exact_integers, join_selects, factor_sum, join_constant_terms),
        FSub => rules!(c, value; subtract_from_zero, subtract_difference, subtract_from_negation, constant_with_select,
            subtract_constant, subtract_negation, join_selects, cancel_term, factor_sum, join_subtrahends, join_constant_terms),
        FMul => rules!(c, value; into_cases, cancel_signs, multiply_by_sign, multiply_by_chosen_sign, join_selects, regroup_product, square_first, multiply_by_boolean),
        FDiv => rules!(c, value; divide_by_constant, cancel_signs, constant_with_select, regroup_quotient),
        _ => None,
    })
}

/// `y` if `value` is `-y`, or is a product or a quotient that holds one negation; without it.
fn without_negation(c: &mut Combiner, value: Value, flags: Flags) -> Option<Value> {
    if let Some(y) = c.as_fneg(value) {
        return Some(y);
    }
    if let Some([x, y]) = find!(c, value, (once (either (fmul (fneg x) y) (either (fdiv (fneg x) y) (fdiv x (fneg y))))))
    {
        return Some(c.emit((c.as_binary(value)?.0, flags), x, y));
    }
    None
}

/// `x + -y` → `x - y`, also through a product or a quotient
fn add_negation(c: &mut Combiner, add: Value) -> Option<Value> {
    let ((a, b), flags) = (c.pair(add), c.flags(add));
    let order = if c.as_fneg(b).is_some() && c.as_fneg(a).is_none() {
        [(b, a), (a, b)]
    } else {
        [(a, b), (b, a)]
    };
    let (y, x) = order
        .into_iter()
        .find_map(|(negation, x)| Some((without_negation(c, negation, flags)?, x)))?;
    c.new_pair((FSub, flags), x, y)
}

/// `sitofp x + sitofp y` → `sitofp (x + y)`, if all of it is exact
fn add_exact_integers(c: &mut Combiner, add: Value) -> Option<Value> {
    let (a, b) = c.pair(add);
    let (cast, x) = c.as_exact_integer(a)?;
    let y = match c.as_exact_integer(b) {
        Some((same, y)) if same == cast && c.ty(y) == c.ty(x) => y,
        _ => {
            let int = c.fold_cast_to(if cast == SIToFP { FPToSI } else { FPToUI }, b, c.ty(x))?;
            (c.fold_cast_to(cast, int, c.ty(b))? == b).then_some(int)?
        }
    };
    let signed = cast == SIToFP;
    let sum = c
        .cannot_overflow(Add, signed, x, y)
        .then(|| c.emit((Add, if signed { Flags::NSW } else { Flags::NUW }), x, y))?;
    c.new_cast(cast, sum, add)
}

/// `x * z + y * z` → `(x + y) * z`, and `x * c + x` → `x * (c + 1)`, under `reassoc nsz`
fn factor_sum(c: &mut Combiner, value: Value) -> Option<Value> {
    let ((op, a, b), flags) = (c.as_binary(value)?, c.flags(value));
    flags.contains(Flags::REASSOC | Flags::NSZ).then_some(())?;
    if let Some([x, factor]) =
        find!(c, value, (either (fadd (fmul x (imm c)) x) (fsub (fmul x (imm c)) x)))
    {
        let one = c.m.const_f64(c.m.ty(x), 1.0);
        let factor = c.fold(op, factor, one)?;
        return c.new_pair((FMul, flags), x, factor);
    }
    if let Some([x, factor]) = find!(c, value, (fsub x (fmul x (imm c)))) {
        let one = c.m.const_f64(c.m.ty(x), 1.0);
        let factor = c.fold(FSub, one, factor)?;
        return c.new_pair((FMul, flags), x, factor);
    }
    let (inner, p, q) = c.as_binary(a).filter(|found| {
        matches!(found.0, FMul | FDiv)
            && c.is_binary(b, found.0)
            && c.has_one_use(a)
            && c.has_one_use(b)
    })?;
    let (x, z, [y]) = match inner {
        FMul => [(p, q), (q, p)]
            .into_iter()
            .find_map(|(x, z)| Some((x, z, find!(c, b, (fmul y {z}))?)))?,
        _ => (p, q, find!(c, b, (fdiv y {q}))?),
    };
    let joined = c.emit((op, flags), x, y);
    (!joined.is_constant() || is_normal(c, joined))
        .then(|| c.new_pair((inner, flags), joined, z))?
}

/// Whether each lane of a constant is a number that no denormal mode changes, and is not zero.
fn is_normal(m: &Module, constant: Value) -> bool {
    !m.has_undefined_lane(constant) && m.every_float(constant, &ApFloat::is_normal)
}

/// The flags of `value`, if they let terms be regrouped.
fn regrouping_flags(m: &Module, value: Value) -> Option<Flags> {
    Some(m.flags(value)).filter(|flags| flags.contains(Flags::REASSOC | Flags::NSZ))
}

/// `(c1 - x) + c2` → `(c1 + c2) - x`, and `c1 - (x + c2)` → `(c1 - c2) - x`, under `reassoc nsz`
fn join_constant_terms(c: &mut Combiner, value: Value) -> Option<Value> {
    let flags = regrouping_flags(c, value).filter(|_| c.is_float(c.ty(value)))?;
    let (op, first, x, second) = match find!(c, value, (fadd (fsub (imm a) x) (imm b))) {
        Some([first, x, second]) => (FAdd, first, x, second),
        None => find!(c, value, (fsub (imm a) (fadd x (imm b))))
            .map(|[first, x, second]| (FSub, first, x, second))?,
    };
    let total = c.fold(op, first, second)?;
    Some(c.emit((FSub, flags), total, x))
}

/// `(y - x) - y` and `y - (x + y)` → `-x`, under `reassoc nsz`
fn cancel_term(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [_, x] = find!(c, sub, (either (fsub (fsub y x) y) (fsub y (fadd y x))))?;
    c.new_fneg(x, regrouping_flags(c, sub)?)
}

/// `(x - y) - w` → `x - (y + w)`, and `((x - y) + z) - w` → `(x + z) - (y + w)`, under `reassoc nsz`
fn join_subtrahends(c: &mut Combiner, sub: Value) -> Option<Value> {
    let flags = regrouping_flags(c, sub)?;
    let [x, y, w] = match find!(c, sub, (fsub (once (fadd (once (fsub x y)) z)) w)) {
        Some([x, y, z, w]) => [c.emit((FAdd, flags), x, z), y, w],
        None => find!(c, sub, (fsub (once (fsub x y)) w))?,
    };
    let subtrahend = c.emit((FAdd, flags), y, w);
    c.new_pair((FSub, flags), x, subtrahend)
}

/// `-0.0 - x` → `fneg x`
fn subtract_from_zero(c: &mut Combiner, sub: Value) -> Option<Value> {
    let x = c.as_fneg(sub)?;
    c.new_fneg(x, c.flags(sub))
}

/// `z - (x - y)` → `z + (y - x)`, if the sign of zero cannot change
fn subtract_difference(c: &mut Combiner, sub: Value) -> Option<Value> {
    let ([z, x, y], flags) = (find!(c, sub, (fsub z (once (fsub x y))))?, c.flags(sub));
    let reversed = (flags.contains(Flags::NSZ)
        || c.facts().fp_class(z).is_never(FpClass::NEG_ZERO))
    .then(|| c.emit((FSub, flags), y, x))?;
    c.new_pair((FAdd, flags), z, reversed)
}

/// `-x - y` → `-(x + y)`, under `nsz`
fn subtract_from_negation(c: &mut Combiner, sub: Value) -> Option<Value> {
    let ([x, y], flags) = (find!(c, sub, (fsub (once (fneg x)) y))?, c.flags(sub));
    let sum = flags.contains(Flags::NSZ).then(|| c.emit((FAdd, flags), x, y))?;
    c.new_fneg(sum, flags)
}

/// `c - (p ? a : b)` → `p ? c - a : c - b`, and the same for a quotient either way round
fn constant_with_select(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    let select = if a.is_constant() { b } else { (op == FDiv && b.is_constant()).then_some(a)? };
    into_select(c, value, select, false)
}

/// `x - c` → `x + -c`
fn subtract_constant(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [x, constant] = find!(c, sub, (fsub x (imm c)))?;
    let negation = c.fold_fneg(constant)?;
    c.new_pair((FAdd, c.flags(sub)), x, negation)
}

/// `x - -y` → `x + y`, also through a product or a quotient
fn subtract_negation(c: &mut Combiner, sub: Value) -> Option<Value> {
    let ((x, negation), flags) = (c.pair(sub), c.flags(sub));
    let y = without_negation(c, negation, flags)?;
    c.new_pair((FAdd, flags), x, y)
}

/// `-x * -y` → `x * y`, `-x * c` → `x * -c`, and `|x| * |y|` → `|x * y|`; the same for quotients
fn cancel_signs(c: &mut Combiner, value: Value) -> Option<Value> {
    let ((op, a, b), flags) = (c.as_binary(value)?, c.flags(value));
    if let Some(([x], [y])) = find!(c, a, (fabs x)).zip(find!(c, b, (fabs y))) {
        let plain =
            (x == y || c.has_one_use(a) || c.has_one_use(b)).then(|| c.emit((op, flags), x, y))?;
        if x == y {
            return Some(plain);
        }
        let magnitude = c.new_call(Intrinsic::FABS, &[c.ty(x)], &[plain], flags);
        return Some(c.place(magnitude, c.suffixed(value, "")));
    }
    c.as_fneg(a).or(c.as_fneg(b))?;
    let mut flipped = |side: Value| {
        c.as_fneg(side).or_else(|| c.is_immediate(side).then(|| c.fold_fneg(side))?)
    };
    let (x, y) = (flipped(a)?, flipped(b)?);
    c.new_pair((op, flags), x, y)
}

/// `x * -1.0` → `-x`, and `x * 0.0` → `copysign(0.0, x)` if `x` is finite
fn multiply_by_sign(c: &mut Combiner, mul: Value) -> Option<Value> {
    let ((x, factor), flags) = (c.pair(mul), c.flags(mul));
    let constant = c.float_or_splat(factor)?;
    if constant.is_exactly(-1.0) {
        return c.new_fneg(x, flags);
    }
    (constant.is_zero()
        && c.facts().fp_class_under(x, flags).is_never(FpClass::NAN | FpClass::INF))
    .then_some(())?;
    let sign = if constant.is_negative() { c.fneg(x, flags) } else { x };
    Some(c.new_call(Intrinsic::COPYSIGN, &[c.ty(x)], &[factor, sign], flags))
}

/// `(p ? 1.0 : -1.0) * x` → `p ? x : -x`
fn multiply_by_chosen_sign(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [p, yes, no, x] = find!(c, mul, (fmul (once (select p (imm a) (imm b))) x))?;
    let (first, second) = (c.float_or_splat(yes)?, c.float_or_splat(no)?);
    let (flags, is_sign) = (c.flags(mul), first.abs().is_exactly(1.0) && second == first.neg());
    let negation = is_sign.then(|| c.fneg(x, flags))?;
    Some(c.new_op(
        Op::Select,
        flags,
        c.ty(mul),
        &if first.is_negative() { [p, negation, x] } else { [p, x, negation] },
    ))
}

/// `(x + c1) * c2` → `x * c2 + c1 * c2`, and `(x / y) * z` → `(x * z) / y`, under `reassoc`
fn regroup_product(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [inner, other] = find!(c, mul, (reassoc (fmul (as i (reassoc (once (either (fdiv _ _) (either (fadd _ (imm _)) (fsub (imm _) _)))))) z)))?;
    let ((op, x, y), flags) = (c.as_binary(inner)?, c.flags(mul) & c.flags(inner));
    if op == FDiv && y.is_constant() && other.is_constant() {
        let factor = c.fold(FDiv, other, y).filter(|&factor| is_normal(c, factor))?;
        return c.new_pair((FMul, flags), x, factor);
    }
    (op == FDiv || c.every_float(other, &|factor| factor.is_finite() && !factor.is_zero()))
        .then_some(())?;
    let (x, y) = (
        c.emit((FMul, flags), x, other),
        if op == FDiv { y } else { c.emit((FMul, flags), y, other) },
    );
    c.new_pair((op, flags), x, y)
}

/// `(x * y) * x` → `(x * x) * y`, under `reassoc`
fn square_first(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [x, y] = find!(c, mul, (reassoc (fmul (once (fmul x y)) x)))
        .filter(|&[x, y]| x != y && !x.is_constant())?;
    let square = c.emit((FMul, c.flags(mul)), x, x);
    c.new_pair((FMul, c.flags(mul)), square, y)
}

/// `uitofp p * x` → `p ? x : 0.0`, under `nnan nsz`
fn multiply_by_boolean(c: &mut Combiner, mul: Value) -> Option<Value> {
    let [p, x] = find!(c, mul, (fmul (uitofp p) x))
        .filter(|found| c.is_bool(found[0]) && c.has_flags(mul, Flags::NNAN | Flags::NSZ))?;
    let zero = c.int(x, 0);
    Some(c.new_op(Op::Select, c.flags(mul), c.ty(mul), &[p, x, zero]))
}

/// `x / c` → `x * (1 / c)`, if that is exact or `arcp` allows it
fn divide_by_constant(c: &mut Combiner, div: Value) -> Option<Value> {
    let ([x, divisor], flags) = (
        find!(c, div, (fdiv x (imm c))).filter(|found| c.as_fneg(found[0]).is_none())?,
        c.flags(div),
    );
    let allows = |divisor: ApFloat| {
        divisor.exact_inverse().is_some() || (flags.contains(Flags::ARCP) && divisor.is_normal())
    };
    let one = c.every_float(divisor, &allows).then(|| c.m.const_f64(c.m.ty(x), 1.0))?;
    let inverse = c.fold(FDiv, one, divisor).filter(|&inverse| is_normal(c, inverse))?;
    c.new_pair((FMul, flags), x, inverse)
}

/// `(x / y) / z` → `x / (y * z)`, and `z / (x / y)` → `(y * z) / x`, under `reassoc arcp`
fn regroup_quotient(c: &mut Combiner, div: Value) -> Option<Value> {
    let flags = Some(c.flags(div)).filter(|flags| flags.contains(Flags::REASSOC | Flags::ARCP))?;
    if let Some([x, y, z]) = find!(c, div, (fdiv (once (fdiv x y)) z))
        .filter(|found| !(found[1].is_constant() && found[2].is_constant()))
    {
        let divisor = c.emit((FMul, flags), y, z);
        return c.new_pair((FDiv, flags), x, divisor);
    }
    let [z, x, y] = find!(c, div, (fdiv z (once (fdiv x y))))?;
    let dividend = c.emit((FMul, flags), y, z);
    c.new_pair((FDiv, flags), dividend, x)
}

pub fn visit_fneg(c: &mut Combiner, fneg: Value) -> Option<Value> {
    rules!(c, fneg; negate_constant_operand, negate_constant_sum, reverse_difference, negate_factor, negate_arms, negate_before_shuffle)
}

/// `-(x * c)` → `x * -c`, and the same for either side of a quotient
fn negate_constant_operand(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let inner = c.operand(fneg, 0);
    let (op, a, b) = c
        .as_binary(inner)
        .filter(|found| matches!(found.0, FMul | FDiv) && c.has_one_use(inner))?;
    let (outer, own) = (c.flags(fneg), c.flags(inner));
    if c.is_immediate(b) {
        let flags = (outer & own) | ((outer | own) & (Flags::NNAN | Flags::NSZ));
        let negation = c.fold_fneg(b)?;
        return c.new_pair((op, if op == FMul { flags } else { outer }), a, negation);
    }
    let negation = c.is_immediate(a).then(|| c.fold_fneg(a))??;
    c.new_pair((op, outer - (!own & (Flags::NSZ | Flags::NINF))), negation, b)
}

/// `-(x + c)` → `-c - x`, under `nsz`
fn negate_constant_sum(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let [x, addend] =
        find!(c, fneg, (fneg (once (fadd x (imm c))))).filter(|_| c.has_flags(fneg, Flags::NSZ))?;
    let negation = c.fold_fneg(addend)?;
    c.new_pair((FSub, c.flags(fneg)), negation, x)
}

/// `-(x - y)` → `y - x`, under `nsz`
fn reverse_difference(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let [x, y] =
        find!(c, fneg, (fneg (once (fsub x y)))).filter(|_| c.has_flags(fneg, Flags::NSZ))?;
    c.new_pair((FSub, c.flags(fneg)), y, x)
}

/// `-(x * y)` → `x * -y`, and `-(x / y)` → `-x / y`
fn negate_factor(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let (inner, flags) = (c.operand(fneg, 0), c.flags(fneg));
    let (op, x, y) = c
        .as_binary(inner)
        .filter(|found| matches!(found.0, FMul | FDiv) && c.has_one_use(inner))?;
    let (x, y) = if op == FMul { (x, c.fneg(y, flags)) } else { (c.fneg(x, flags), y) };
    let result = c.emit((op, flags), x, y);
    if op == FDiv
        && let Some(inst) = result.as_inst()
    {
        c.copy_metadata(inst, inner.as_inst()?);
    }
    Some(result)
}

/// `-(p ? -x : y)` → `p ? x : -y`, and the same where an arm is a constant
fn negate_arms(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let ([select, p, yes, no], flags) =
        (find!(c, fneg, (fneg (as s (once (select p a b)))))?, c.flags(fneg));
    [yes, no].iter().any(|&arm| c.as_fneg(arm).is_some() || c.is_immediate(arm)).then_some(())?;
    let [yes, no] = [yes, no].map(|arm| {
        c.as_fneg(arm).unwrap_or_else(|| {
            c.emit_op(Op::FNeg, flags, c.ty(arm), &[arm], &c.suffixed(arm, ".neg"))
        })
    });
    Some(c.new_op(Op::Select, c.flags(select) | (flags - Flags::NSZ), c.ty(fneg), &[p, yes, no]))
}

/// `-shuffle(x, m)` → `shuffle(-x, m)`
fn negate_before_shuffle(c: &mut Combiner, fneg: Value) -> Option<Value> {
    let shuffle = c.operand(fneg, 0);
    let (x, _, mask) =
        c.as_shuffle(shuffle).filter(|found| c.is_poison(found.1) && c.has_one_use(shuffle))?;
    let (mask, negation) = (mask.to_vec(), c.fneg(x, c.flags(fneg)));
    c.new_shuffle(negation, None, &mask)
}
