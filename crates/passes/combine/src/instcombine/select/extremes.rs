//! Rules that find a minimum, a maximum, a magnitude or an ordering in a `select`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::pattern::MinMax;

use super::{choose_on, choosing, select_on_inverse};
use crate::instcombine::compare::picks::{Pick, Picked};
use crate::instcombine::compare::strict;
use crate::instcombine::prelude::*;

/// The call that does what `test ? yes : no` does.
pub fn as_intrinsic(c: &mut Combiner, test: Value, yes: Value, no: Value) -> Option<Value> {
    let Picked { pick, left, right } =
        Picked::of(c, test, (yes, no), Flags::empty()).filter(|_| c.is_int_like(c.ty(yes)))?;
    match pick {
        Pick::Integer(kind) => Some(emit!(c, call(kind.intrinsic(), left, right))),
        Pick::Magnitude { is_negated } if c.either_is_sole(test, right) => {
            let min_is_poison = Value::bool(!is_negated && is!(c, right, nsw(neg(&left))));
            let magnitude = emit!(c, abs(left, min_is_poison));
            Some(if is_negated { emit!(c, neg(magnitude)) } else { magnitude })
        }
        _ => None,
    }
}

/// `x < y ? x : y` → `smin(x, y)`, and `x < 0 ? -x : x` → `abs(x)`
#[rule]
pub fn recognize_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(test, yes, no) => as_intrinsic(c, test, yes, no).map(Replaced),
    }
}

/// `x == 0 ? 1 : x` → `umax(x, 1)`, and the same at the other limits
#[rule]
pub fn step_off_limit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, x, int(limit)), next @ int(step), x) => {
            let kinds =
                [(MinMax::UMax, 1), (MinMax::UMin, -1), (MinMax::SMax, 1), (MinMax::SMin, -1)];
            let (kind, _) = kinds.into_iter().find(|&(kind, by)| {
                kind.inverse().limit(limit.bits()) == limit && limit.add_i64(by) == step
            })?;
            replace!(c, call(kind.intrinsic(), x, next))
        }
    }
}

/// `x <u 8 ? 0 : x >> 3` → `x >> 3`: the operation gives the constant anyway
#[rule]
pub fn extend_to_other_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(predicate, x, int(bound)), arm @ int(fixed), other)
        | select(icmp(predicate, x, int(bound)), other, arm @ int(fixed)) => {
            let inputs = || ConstantRange::where_holds(choosing(c, arm, predicate), &bound);
            let results = find!(c, other, binary(op, &x, int(n)) => inputs().binary(op, Flags::empty(), &n.into()))
                .or_else(|| find!(c, other, min_max(kind, &x, int(n)) => inputs().min_max(kind, &n.into())))?;
            c.drop_poison_promises(other.as_inst().filter(|_| results.single() == Some(&fixed))?);
            Some(Replaced(other))
        }
    }
}

/// `x < 5 ? 4 : y` → `x > 4 ? y : 4`: a bound that is one off an arm becomes that arm
#[rule]
pub fn reuse_arm_as_bound(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        // A test for a range has its own form, which would be restored.
        select(
            condition @ once(icmp(predicate @ (Ult | Ugt | Slt | Sgt), x, imm(bound))),
            yes,
            no,
        ) if c.ty(x) == c.ty(value)
            && c.is_int_like(c.ty(x))
            && !(predicate == Ult && is!(c, x, add(_, constant(_)))) =>
        {
            let is_arm = |c: &mut Combiner, constant: Value| {
                [yes, no].into_iter().filter(|arm| arm.is_constant()).any(|arm| {
                    c.fold_icmp(Eq, constant, arm)
                        .is_some_and(|same| c.is_one(same) || c.is_poison(same))
                })
            };
            (yes.is_constant() || no.is_constant()).then_some(())?;
            let last = c.neighbouring_bound(predicate, bound)?;
            (is_arm(c, last) && !is_arm(c, bound)).then_some(())?;
            let inverse = c.emit_named(predicate.swapped(), x, last, c.suffixed(condition, ".inv"));
            select_on_inverse(c, inverse)
        }
    }
}

/// `x < y ? x : y -nsw 1` → `smin(x, y - 1)`, and the like
#[rule]
pub fn extreme_with_offset(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(compare(predicate @ Sgt, x, y), x, next @ nsw(add(y, 1)))
        | select(compare(predicate @ Slt, x, y), x, next @ nsw(add(y, -1)))
        | select(compare(predicate @ Ugt, x, y), x, next @ nuw(add(y, 1)))
        | select(compare(predicate @ Ult, x, y), x, next @ add(y, -1))
            if predicate != Ult || c.facts().is_non_zero(y) =>
        {
            if c.operands(next).iter().any(|&term| c.has_undefined_lane(term)) {
                c.warn_of_miscompile(
                    "a poison lane of the arm that is not chosen reaches the result",
                );
            }
            c.set_flags(
                next,
                Flags::NSW.when(predicate.is_signed()) | Flags::NUW.when(predicate == Ugt),
            );
            replace!(c, call(MinMax::of_predicate(predicate)?.intrinsic(), x, next))
        }
    }
}

/// `x > y ? x -nsw y : y -nsw x` → `abs(x - y)`
#[rule]
pub fn absolute_difference(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(compare(Sgt | Sge, x, y), difference @ sub(x, y), reverse @ sub(y, x))
            if !c.flags(difference).is_empty() && !c.flags(reverse).is_empty() =>
        {
            let (first, _) = c.pair(c.operand(value, 0));
            let kept = if first == x { difference } else { reverse };
            c.set_flags(
                kept,
                Flags::NSW.when(c.has_flags(kept, Flags::NSW) || c.has_one_use(kept)),
            );
            replace!(c, abs(kept, Value::TRUE))
        }
        select(compare(Sgt | Sge, x, y), difference @ nsw(sub(x, y)), neg(difference))
        | select(compare(Slt | Sle, x, y), neg(difference), difference @ nsw(sub(x, y))) => {
            replace!(c, abs(difference, Value::FALSE))
        }
    }
}

/// `x < 5 ? x + 2 : 7` → `smin(x, 5) + 2`
#[rule]
pub fn clamp_before_operation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            icmp(predicate, x, imm(bound)),
            arm @ once(binary(_, x, imm(k)) | min_max(_, x, imm(k))),
            constant(fixed),
        )
        | select(
            icmp(predicate, x, imm(bound)),
            constant(fixed),
            arm @ once(binary(_, x, imm(k)) | min_max(_, x, imm(k))),
        ) if !is!(c, arm, binary(UDiv | SDiv | URem | SRem, _, _)) => {
            let predicate = choosing(c, arm, predicate);
            let (kind, op) =
                (MinMax::of_predicate(predicate)?, c.as_binary(arm).map(|(op, ..)| op));
            let limit = [Some(bound), c.neighbouring_bound(predicate, bound)]
                .into_iter()
                .flatten()
                .find(|&limit| {
                    Some(fixed)
                        == match op {
                            Some(op) => c.fold(op, limit, k),
                            None => c
                                .called_intrinsic(arm)
                                .and_then(|outer| c.fold_call(outer, &[limit, k])),
                        }
                })?;
            let clamped = emit!(c, call(kind.intrinsic(), x, limit));
            let Some(op) = op else {
                return replace!(c, call(c.called_intrinsic(arm)?, clamped, k));
            };
            let holds = |flag: Flags| {
                flag.when(
                    matches!(op, Add | Sub | Mul)
                        && c.has_flags(arm, flag)
                        && c.cannot_overflow(op, flag == Flags::NSW, limit, k),
                )
            };
            let flags = holds(Flags::NSW) | holds(Flags::NUW);
            replace!(c, binary(op, clamped, k), flags)
        }
    }
}

/// `min(min(x, y), x)` → `min(x, y)`, where both are selects
#[rule]
pub fn drop_repeated_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(fcmp(_, _, _), select(_, _, _), _) | select(fcmp(_, _, _), _, select(_, _, _)) => {
            let direction = |picked: Picked| match picked.pick {
                Pick::Float(predicate) => Some(predicate.holds(Some(std::cmp::Ordering::Greater))),
                _ => None,
            };
            let outer = Picked::by_select(c, value)?;
            [(outer.left, outer.right), (outer.right, outer.left)].into_iter().find_map(
                |(side, other)| {
                    let inner = Picked::by_select(c, side)?;
                    (direction(inner)? == direction(outer)?
                        && [inner.left, inner.right].contains(&other))
                    .then_some(Replaced(side))
                },
            )
        }
    }
}

/// What `other` was before `cast`, which made its fellow arm from a value of type `ty`.
fn before_cast(
    c: &mut Combiner,
    test: Value,
    cast: CastOp,
    ty: Type,
    other: Value,
) -> Option<Value> {
    let (bound, predicate) = (c.operand(test, 1), c.as_icmp(test).map(|(predicate, ..)| predicate));
    if !other.is_constant() {
        return match c.as_cast(other) {
            Some((same, source)) => (same == cast && c.ty(source) == ty).then_some(source),
            None => (cast == Trunc && is!(c, bound, ext(&other))).then_some(bound),
        };
    }
    let is_signed = predicate.is_some_and(IntPredicate::is_signed);
    let back = match cast {
        ZExt if predicate?.is_unsigned() => Trunc,
        SExt if is_signed => Trunc,
        Trunc if is_signed => SExt,
        Trunc => ZExt,
        FPTrunc => FPExt,
        FPExt => FPTrunc,
        FPToUI => UIToFP,
        FPToSI => SIToFP,
        UIToFP => FPToUI,
        SIToFP => FPToSI,
        _ => return None,
    };
    let source = if cast == Trunc && bound.is_constant() && c.ty(bound) == ty {
        bound
    } else {
        c.fold_cast_to(back, other, ty)?
    };
    (c.fold_cast_to(cast, source, c.ty(other))? == other).then_some(source)
}

/// `x < 5 ? sext x : 5` → `sext (x < 5 ? x : 5)`, and a clamp of floats as a plain maximum
#[rule]
pub fn pick_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(test @ (icmp(_, x, y) | fcmp(_, x, y)), yes, no) if !c.is_ptr_like(c.ty(value)) => {
            let (cast, arms) = match c.ty(x) == c.ty(value) {
                true => (None, c.is_float_like(c.ty(x)).then_some((yes, no))?),
                false => [(yes, no), (no, yes)].into_iter().find_map(|(arm, other)| {
                    let (cast, source) = c.as_cast(arm)?;
                    let other = before_cast(c, test, cast, c.ty(source), other)?;
                    Some((Some(cast), if arm == yes { (source, other) } else { (other, source) }))
                })?,
            };
            let flags = c.flags(value) | Flags::NSZ.when(matches!(cast, Some(FPToSI | FPToUI)));
            let Picked { pick, left, right } = Picked::of(c, test, arms, flags)?;
            if cast.is_none() && [x, y].iter().all(|side| [left, right].contains(side)) {
                return None;
            }
            let test = match pick {
                Pick::Integer(kind) => c.emit(kind.predicate(), left, right),
                Pick::Float(predicate) => c.emit((predicate, c.flags(test)), left, right),
                Pick::Magnitude { .. } => return None,
            };
            let picked = choose_on(c, test, left, right, c.suffixed(value, ""));
            Some(Replaced(cast.map_or(picked, |cast| c.cast(cast, picked, c.ty(value), ""))))
        }
    }
}

/// `x < y ? -1 : zext (x != y)` → `scmp(x, y)`, and the other ways to write that
#[rule]
pub fn recognize_three_way(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(predicate, x, y), fixed @ (0 | 1 | -1), rest)
        | select(icmp(predicate, x, y), rest, fixed @ (0 | 1 | -1))
            if c.is_int_like(c.ty(x))
                && !rest.is_constant()
                && c.width(value) > 1
                && c.compare_type(c.ty(value)) == c.compare_type(c.ty(x)) =>
        {
            let predicate = choosing(c, fixed, predicate);
            let y = if strict(predicate) == predicate {
                y
            } else {
                c.neighbouring_bound(predicate, y.is_constant().then_some(y)?)?
            };
            let (order, x, y) = match strict(predicate) {
                Eq if c.is_zero(fixed) => find!(c, rest,
                    select(compare(order @ (Ugt | Sgt), a, b), splat(1), splat(-1)) | select(compare(order @ (Ugt | Sgt), b, a), splat(-1), splat(1))
                        if (a, b) == (x, y) || (a, b) == (y, x) => (order, a, b))?,
                Eq | Ne => return None,
                _ if c.is_zero(fixed) => return None,
                order => {
                    let is_reversed = matches!(order, Ugt | Sgt) != c.is_one(fixed);
                    let (order, x, y) =
                        if is_reversed { (order.swapped(), y, x) } else { (order, x, y) };
                    let extension = if c.is_one(fixed) { SExt } else { ZExt };
                    is!(c, rest, cast(&extension, compare(other, &x, &y)) if other == Ne || other == order.swapped()).then_some((order, x, y))?
                }
            };
            Some(Replaced(c.three_way(order.is_signed(), x, y)))
        }
    }
}
