//! Rules for the arithmetic intrinsics of all targets.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{ApFloat, AttrPlace, Attribute};

use super::prelude::*;

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call)? {
        I::FMA | I::FMULADD => rules!(c, call; cancel_factor_signs, split_trivial_product),
        I::FABS => rules!(c, call; ignore_sign, magnitude_of_arms, round_before_extension),
        I::COS | I::AMDGCN_COS => rules!(c, call; ignore_sign),
        I::SIN => rules!(c, call; negate_after_odd_function),
        I::CEIL | I::FLOOR | I::ROUND | I::ROUNDEVEN | I::NEARBYINT | I::RINT | I::TRUNC => {
            rules!(c, call; round_before_extension)
        }
        I::MINNUM | I::MAXNUM | I::MINIMUM | I::MAXIMUM => {
            rules!(c, call; extreme_of_negations, float_extreme_of_constants, float_extreme_before_extension)
        }
        I::COPYSIGN => rules!(c, call; copy_known_sign, skip_inner_sign),
        I::LDEXP => rules!(c, call; scale_by_multiplying),
        I::POWI => rules!(c, call; small_power),
        I::IS_FPCLASS => super::float_classes::visit(c, call),
        I::CTLZ | I::CTTZ | I::CTPOP => rules!(c, call; count_before_extension, count_known_bits),
        I::FSHL | I::FSHR => rules!(c, call; funnel_left, funnel_with_zero, wrap_funnel_amount),
        I::SMIN | I::SMAX | I::UMIN | I::UMAX => {
            rules!(c, call; least_of_one, extreme_before_extension, add_after_extreme, order_clamp, extreme_as_abs, clamp_to_two_values, extreme_of_constants, move_bound_outwards)
        }
        I::ABS => rules!(c, call; ignore_negation),
        _ => None,
    }
}

/// `sin(-x)` → `-sin(x)`
fn negate_after_odd_function(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(call, 0), (once (fneg x)))?;
    let plain = c.call(c.called_intrinsic(call)?, &[x], c.flags(call));
    c.new_fneg(plain, c.flags(call))
}

/// `floor(fpext x)` → `fpext floor(x)`
fn round_before_extension(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(call, 0), (once (fpext x)))?;
    let narrow = c.call(c.called_intrinsic(call)?, &[x], c.flags(call));
    c.new_cast(FPExt, narrow, call)
}

/// `minnum(-x, -y)` → `-maxnum(x, y)`
fn extreme_of_negations(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let (x, y) = c.as_fneg(a).zip(c.as_fneg(b)).filter(|_| c.has_one_use(a) || c.has_one_use(b))?;
    let kinds = [I::MINNUM, I::MAXNUM, I::MINIMUM, I::MAXIMUM];
    let index = kinds.iter().position(|&kind| c.called_intrinsic(call) == Some(kind))?;
    let opposite = c.call(kinds[index ^ 1], &[x, y], c.flags(call));
    c.new_fneg(opposite, c.flags(call))
}

/// `maxnum(maxnum(x, c1), c2)` → `maxnum(x, c)`
fn float_extreme_of_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((inner, second), intrinsic) = (c.pair(call), c.called_intrinsic(call)?);
    let (x, first) = (c.called_intrinsic(inner) == Some(intrinsic)).then(|| c.pair(inner))?;
    c.float_or_splat(first).and(c.float_or_splat(second))?;
    let bound =
        wavepass_analysis::fold::fold_intrinsic(c.m, intrinsic, c.m.ty(x), &[first, second], None)?;
    Some(c.call(intrinsic, &[x, bound], c.flags(call) & c.flags(inner)))
}

/// `maxnum(fpext x, fpext y)` → `fpext maxnum(x, y)`
fn float_extreme_before_extension(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let ([x], [y]) = find!(c, a, (once (fpext x))).zip(find!(c, b, (once (fpext y))))?;
    let intrinsic = c.called_intrinsic(call).filter(|_| c.ty(x) == c.ty(y))?;
    let narrow = c.call(intrinsic, &[x, y], c.flags(call));
    c.m.set_name(narrow, c.m.suffixed(call, ""));
    c.new_cast(FPExt, narrow, call)
}

/// `copysign(x, y)` → `fabs(x)` or `-fabs(x)`, if the sign of `y` is known
fn copy_known_sign(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((x, y), flags) = (c.pair(call), c.flags(call));
    let is_negative = c.facts().fp_class(y).sign?;
    let magnitude = c.call(I::FABS, &[x], flags);
    Some(if is_negative { c.fneg(magnitude, flags) } else { magnitude })
}

/// `copysign(-x, y)` and `copysign(x, copysign(z, y))` → `copysign(x, y)`
fn skip_inner_sign(c: &mut Combiner, call: Value) -> Option<Value> {
    let (magnitude, sign) = c.pair(call);
    if let Some([y]) = find!(c, sign, (call COPYSIGN _ y)) {
        return Some(c.call(I::COPYSIGN, &[magnitude, y], c.flags(call) & c.flags(sign)));
    }
    let x = match c.float_or_splat(magnitude) {
        Some(number) => number.is_negative().then(|| c.float(call, number.abs()))?,
        None => find!(c, magnitude, (either (fneg x) (fabs x)))?[0],
    };
    c.set(call, 0, x)
}

/// `ldexp(x, 3)` → `x * 8.0`, and `ldexp(x, zext p)` → `x * (p ? 2.0 : 1.0)`
fn scale_by_multiplying(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((x, exponent), one) =
        (c.pair(call), ApFloat::one(c.float_kind(c.scalar_type(c.ty(call)))?));
    let factor = match find!(c, exponent, (ext p)).filter(|&[p]| c.is_bool(p)) {
        Some([p]) => {
            let step = one.scalbn(if is!(c, exponent, (zext _)) { 1 } else { -1 });
            let [yes, no] = [step, one].map(|factor| c.float(x, factor));
            c.select(p, yes, no, "")
        }
        None => {
            let power = one.scalbn(c.int_or_splat(exponent)?.to_i64()?.try_into().ok()?);
            power.is_normal().then(|| c.float(x, power))?
        }
    };
    c.new_pair((FMul, c.flags(call)), x, factor)
}

/// `powi(x, 2)` → `x * x`, and `powi(x, -1)` → `1.0 / x`
fn small_power(c: &mut Combiner, call: Value) -> Option<Value> {
    let (x, exponent) = c.pair(call);
    let (op, left) = match c.as_int(exponent)?.to_i64()? {
        2 => (FMul, x),
        -1 => (FDiv, c.m.const_f64(c.m.ty(x), 1.0)),
        _ => return None,
    };
    c.new_pair((op, c.flags(call)), left, x)
}

/// `ctpop(zext x)` → `zext ctpop(x)`, and the same for `cttz` where zero is poison
fn count_before_extension(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, call, (either (call CTPOP (once (zext x))) (call CTTZ (once (zext x)) 1)))?;
    let args = &[x, Value::TRUE][..c.call_args(call.as_inst()?).len()];
    let narrow = c.call(c.called_intrinsic(call)?, args, Flags::empty());
    Some(c.cast(ZExt, narrow, c.ty(call), ""))
}

/// `fshl(x, 0, c)` → `x << c`, and `fshl(0, x, c)` → `x >> (width - c)`
fn funnel_with_zero(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x, y, amount] = find!(c, call, (call FSHL x y (imm c)))?;
    let bits = u64::from(c.width(call));
    c.every_int(amount, &|lane| lane.limited(bits) < bits).then_some(())?;
    if is!(c, y, (either 0 undef)) {
        return c.new_pair(Shl, x, amount);
    }
    // A lane that is shifted by nothing would be shifted by the whole width.
    let rest = (is!(c, x, (either 0 undef)) && c.every_int(amount, &|lane| !lane.is_zero()))
        .then(|| c.emit(Sub, bits as i64, amount))?;
    c.new_pair(LShr, y, rest)
}

/// `umin(x, 1)` → `zext (x != 0)`
fn least_of_one(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, call, (call UMIN x 1)).filter(|_| !c.is_bool(call))?;
    let is_set = c.emit(Ne, x, 0);
    c.new_cast(ZExt, is_set, call)
}

/// `smax(x +nsw c1, c2)` → `smax(x, c2 - c1) +nsw c1`
fn add_after_extreme(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, sum, bound) = c.as_min_max_call(call)?;
    let flag = if kind.is_signed() { Flags::NSW } else { Flags::NUW };
    let ([x], [addend]) =
        find_ints!(c, sum, (once (add x [c]))).filter(|_| c.has_flags(sum, flag))?;
    let (bound, overflows) = wavepass_analysis::fold::evaluate_checked(
        Sub,
        kind.is_signed(),
        &c.int_or_splat(bound)?,
        &addend,
    );
    let bound = (!overflows).then(|| c.int(x, bound))?;
    let early = c.call(kind.intrinsic(), &[x, bound], Flags::empty());
    c.new_pair((Add, flag), early, addend)
}

/// `smax(smin(x, high), low)` → `smin(smax(x, low), high)`
fn order_clamp(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x, high, low] = find!(c, call, (call SMAX (once (call SMIN x (imm h))) (imm l)))?;
    c.int_or_splat(low)?.sle(&c.int_or_splat(high)?).then_some(())?;
    let raised = c.call(I::SMAX, &[x, low], Flags::empty());
    Some(c.call(I::SMIN, &[raised, high], Flags::empty()))
}

/// `smax(x, -x)` → `abs(x)`
fn extreme_as_abs(c: &mut Combiner, call: Value) -> Option<Value> {
    let [negation, x] = find!(c, call, (smax (as n (once (neg x))) x))?;
    Some(c.call(I::ABS, &[x, Value::bool(c.has_flags(negation, Flags::NSW))], Flags::empty()))
}

/// `smin(smax(x, 4), 5)` → `x < 5 ? 4 : 5`
fn clamp_to_two_values(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, inner, outer) = c.as_min_max_call(call)?;
    let (_, x, bound) = c
        .as_min_max_call(inner)
        .filter(|found| found.0 == kind.inverse() && c.has_one_use(inner))?;
    let step = if matches!(kind, MinMax::SMin | MinMax::UMin) { 1 } else { -1 };
    let (first, second) = (c.int_or_splat(bound)?, c.int_or_splat(outer)?);
    (first.add_i64(step) == second && kind.predicate().holds(&first, &second)).then_some(())?;
    let is_cut = c.emit(kind.predicate(), x, outer);
    c.new_select(is_cut, bound, outer)
}

/// `smax(smax(x, c), y)` → `smax(smax(x, y), c)`
fn move_bound_outwards(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, a, b) = c.as_min_max_call(call)?;
    [(a, b), (b, a)].into_iter().find_map(|(inner, y)| {
        let (_, x, bound) =
            c.as_min_max_call(inner).filter(|found| found.0 == kind && c.has_one_use(inner))?;
        (c.is_immediate(bound) && !x.is_constant() && !y.is_constant()).then_some(())?;
        let variables = c.call(kind.intrinsic(), &[x, y], Flags::empty());
        c.take_name(variables, inner);
        Some(c.new_call(kind.intrinsic(), &[c.ty(x)], &[variables, bound], Flags::empty()))
    })
}

/// `fma(-x, -y, z)` → `fma(x, y, z)`
fn cancel_factor_signs(c: &mut Combiner, call: Value) -> Option<Value> {
    let (a, b) = c.pair(call);
    let (x, y) = c.as_fneg(a).zip(c.as_fneg(b)).or_else(|| {
        find!(c, a, (fabs x)).filter(|&[x]| is!(c, b, (fabs { x }))).map(|[x]| (x, x))
    })?;
    c.set(call, 0, x);
    c.set(call, 1, y)
}

/// `fma(x, 1.0, z)` → `x + z`, `fma(x, y, -0.0)` → `x * y`, and `fma(x, -1.0, z)` → `z - x`
fn split_trivial_product(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((x, y), z, flags) = (c.pair(call), c.operand(call, 2), c.flags(call));
    // Only `fmuladd` may round a product of constants.
    let may_round = is!(c, call, (call FMULADD)) || !x.is_constant() || is!(c, y, fone);
    if let Some(product) =
        may_round.then(|| c.simplified(Op::Binary(FMul), flags, c.ty(call), &[x, y])).flatten()
    {
        return c.new_pair((FAdd, flags), product, z);
    }
    if is!(c, z, nzero) || (is!(c, z, pzero) && flags.contains(Flags::NSZ)) {
        return c.new_pair((FMul, flags), x, y);
    }
    c.float_or_splat(y)?.is_exactly(-1.0).then(|| c.new_pair((FSub, flags), z, x))?
}

/// `fabs(-x)` and `cos(copysign(x, y))` → the same of `x`
fn ignore_sign(c: &mut Combiner, call: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(call, 0), (either (fneg x) (either (fabs x) (call COPYSIGN x))))?;
    c.set(call, 0, x)
}

/// `abs(-x)` → `abs(x)`, and `abs(x)` → `x` if that is not negative
fn ignore_negation(c: &mut Combiner, call: Value) -> Option<Value> {
    let arg = c.operand(call, 0);
    match find!(c, arg, (neg x)) {
        Some([x]) => c.set(call, 0, x),
        None => c.facts().is_non_negative(arg).then_some(arg),
    }
}

/// `ctlz(x)` → a constant, or the same call with the range that the known bits allow
fn count_known_bits(c: &mut Combiner, call: Value) -> Option<Value> {
    let (inst, x, intrinsic) = (call.as_inst()?, c.operand(call, 0), c.called_intrinsic(call)?);
    let (known, bits) = (c.facts().known_bits(x), c.width(x));
    let (least, most) = match intrinsic {
        I::CTLZ => (known.leading_zeros(), known.one.leading_zeros()),
        I::CTTZ => (known.trailing_zeros(), known.one.trailing_zeros()),
        _ => {
            (known.one.count_ones().max(c.facts().is_non_zero(x).into()), known.max().count_ones())
        }
    };
    if least == most {
        return Some(c.int(call, i64::from(least)));
    }
    if bits == 1 {
        return None;
    }
    if intrinsic != I::CTPOP && c.operand(call, 1) == Value::FALSE && c.facts().is_non_zero(x) {
        return c.set(call, 1, Value::TRUE);
    }
    let [lower, upper] = [least, most + 1].map(|count| ApInt::new(bits, count.into()));
    let mut range = ConstantRange::new(lower, upper);
    if intrinsic != I::CTPOP {
        declared_range(c, call).is_none().then_some(())?;
    } else if let Some((lower, upper)) =
        c.attrs_at(c.call_site(inst).attrs, AttrPlace::Return).range()
    {
        let old = ConstantRange::new(lower.clone(), upper.clone());
        range = Some(range.intersect(&old))
            .filter(|new| new.is_smaller_than(&old) && !new.is_empty())?;
    }
    c.add_call_attr(
        inst,
        AttrPlace::Return,
        Attribute::Range { lower: range.lower, upper: range.upper },
    );
    Some(call)
}

/// `fshr(x, y, c)` → `fshl(x, y, width - c)`, with `c` below the width
fn funnel_left(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((x, y), amount) = (c.pair(call), c.operand(call, 2));
    let width = c.is_immediate(amount).then(|| c.int(x, i64::from(c.width(call))))?;
    let reduced = c.fold(URem, amount, width)?;
    if reduced != amount {
        return c.set(call, 2, reduced);
    }
    let left = (is!(c, call, (call FSHR)) && c.facts().is_non_zero(amount))
        .then(|| c.emit(Sub, width, amount))?;
    Some(c.new_call(I::FSHL, &[c.ty(x)], &[x, y, left], Flags::empty()))
}

/// `fabs(p ? c : x)` → `p ? fabs(c) : fabs(x)`
fn magnitude_of_arms(c: &mut Combiner, call: Value) -> Option<Value> {
    let [select, p, yes, no] = find!(c, call, (fabs (as s (select p a b))))?;
    let constants = usize::from(yes.is_constant()) + usize::from(no.is_constant());
    (constants + usize::from(c.has_one_use(select)) >= 2).then_some(())?;
    let [yes, no] = [yes, no].map(|arm| c.call(I::FABS, &[arm], Flags::empty()));
    let flags = c.flags(call) | (c.flags(select) - Flags::NSZ);
    Some(c.new_op(Op::Select, flags, c.ty(call), &[p, yes, no]))
}

/// `smax(smax(x, c1), c2)` → `smax(x, c)`
fn extreme_of_constants(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, inner, outer) = c.as_min_max_call(call)?;
    let (inner_kind, x, bound) = c.as_min_max_call(inner)?;
    let (first, second) = (c.int_or_splat(bound)?, c.int_or_splat(outer)?);
    (inner_kind == kind).then(|| {
        let bound = c.int(x, MinMax::pick(kind, &first, &second));
        c.call(kind.intrinsic(), &[x, bound], Flags::empty())
    })
}

/// `umax(zext x, zext y)` → `zext umax(x, y)`, and the same for a constant that fits
fn extreme_before_extension(c: &mut Combiner, call: Value) -> Option<Value> {
    let (kind, a, b) = c.as_min_max_call(call)?;
    let (cast, x) = c.as_cast(a).filter(|found| {
        found.0 == if kind.is_signed() { SExt } else { ZExt } && c.has_one_use(a)
    })?;
    let y = c
        .as_cast(b)
        .filter(|found| found.0 == cast && c.ty(found.1) == c.ty(x))
        .map(|found| found.1)
        .or_else(|| c.narrowed_constant(b, c.ty(x), cast))?;
    let narrow = c.call(kind.intrinsic(), &[x, y], Flags::empty());
    c.new_cast(cast, narrow, call)
}

/// `fshl(x, y, n & 31)` → `fshl(x, y, n)`
fn wrap_funnel_amount(c: &mut Combiner, call: Value) -> Option<Value> {
    let bits = Some(c.width(call)).filter(|bits| bits.is_power_of_two())?;
    let mut demand = super::demanded_bits::Demand { c, depth: 0, uses_branches: true };
    demand.operand(call, 2, &ApInt::low_bits_set(bits, bits.ilog2())).err()
}
