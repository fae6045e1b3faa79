//! Rules that turn a `select` on an integer comparison into arithmetic.

use super::icmp_constant::{BitTest, as_bit_test};
use super::prelude::*;

/// `x & 4 == 0 ? 0 : 16` → `(x & 4) << 2`, and `x & 4 == 0 ? y : y | 16` → `y | (x & 4) << 2`
pub fn move_tested_bit(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) =
        c.as_select(select).filter(|found| c.compare_type(c.ty(select)) == c.ty(found.0))?;
    let bit = TestedBit::of(c, condition)?;
    let (clear, set) = if bit.holds_if_set { (no, yes) } else { (yes, no) };
    let saved = u32::from(c.has_one_use(condition));
    if let Some((clear, set)) = c.int_or_splat(clear).zip(c.int_or_splat(set)) {
        if clear.is_zero() || set.is_zero() {
            return bit.moved(c, &clear.or(&set), set.is_zero(), 1 + saved);
        }
        (clear.bits() == bit.mask.bits() && (!bit.needs_mask || saved > 0)).then_some(())?;
        let op = [Or, Xor, Add, Sub]
            .into_iter()
            .find(|op| op.evaluate(&clear, &bit.mask).as_ref() == Some(&set))?;
        let masked = bit.moved(c, &bit.mask, false, 1)?;
        return Some(c.emit(op, clear, masked));
    }
    [(clear, set, false), (set, clear, true)].into_iter().find_map(|(y, changed, inverts)| {
        let (op, _, by) = c.as_binary(changed).filter(|found| found.1 == y)?;
        let target =
            c.int_or_splat(by).filter(|_| op.is_shift() || matches!(op, Or | Xor | Add | Sub))?;
        let moved = bit.moved(c, &target, inverts, saved + u32::from(c.has_one_use(changed)))?;
        Some(c.emit((op, c.flags(changed)), y, moved))
    })
}

/// A condition that looks at one bit of `value`.
struct TestedBit {
    value: Value,
    mask: ApInt,
    /// Whether `value` may have other bits set.
    needs_mask: bool,
    holds_if_set: bool,
}

impl TestedBit {
    fn of(c: &Combiner, condition: Value) -> Option<TestedBit> {
        if let Some([value]) = find!(c, condition, (trunc x)) {
            let (mask, needs_mask) =
                (ApInt::one(c.width(value)), !c.has_flags(condition, Flags::NUW));
            return Some(TestedBit { value, mask, needs_mask, holds_if_set: true });
        }
        let BitTest { mut value, mut mask, bound, predicate } = as_bit_test(c, condition)?;
        let needs_mask = !c.as_icmp(condition)?.0.is_equality();
        if needs_mask {
            mask = mask.and(&c.facts().known_bits(value).max());
        } else {
            value = Some(c.operand(condition, 0)).filter(|&masked| masked != value)?;
        }
        (mask.is_power_of_two() && bound.is_zero()).then_some(TestedBit {
            value,
            mask,
            needs_mask,
            holds_if_set: predicate == Ne,
        })
    }

    /// The bit, or its inverse, moved to `target`, if that takes no more than `budget` instructions.
    fn moved(&self, c: &mut Combiner, target: &ApInt, inverts: bool, budget: u32) -> Option<Value> {
        let (from, to, ty) = (self.mask.exact_log2()?, target.exact_log2()?, c.ty(c.current));
        let steps = [self.needs_mask, inverts, from != to, self.mask.bits() != target.bits()];
        (steps.into_iter().map(u32::from).sum::<u32>() <= budget).then_some(())?;
        let mut bit =
            if self.needs_mask { c.emit(And, self.value, self.mask.clone()) } else { self.value };
        if to < from {
            bit = c.emit(LShr, bit, i64::from(from - to));
        }
        bit = c.resize(bit, ty, false);
        if to > from {
            bit = c.emit(Shl, bit, i64::from(to - from));
        }
        Some(if inverts { c.emit(Xor, bit, target.clone()) } else { bit })
    }
}

/// `x < y ? x : y -nsw 1` → `smin(x, y - 1)`, and the like
pub fn extreme_with_offset(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (predicate, a, b) = c.as_icmp(condition)?;
    let (predicate, y) =
        if a == yes { (predicate, b) } else { (b == yes).then(|| (predicate.swapped(), a))? };
    let (intrinsic, flag) = match predicate {
        Sgt if is!(c, no, (nsw (add {y} 1))) => (Intrinsic::SMAX, Flags::NSW),
        Slt if is!(c, no, (nsw (add {y} ones))) => (Intrinsic::SMIN, Flags::NSW),
        Ugt if is!(c, no, (nuw (add {y} 1))) => (Intrinsic::UMAX, Flags::NUW),
        _ => return None,
    };
    c.set_flags(no, flag);
    Some(c.call(intrinsic, &[yes, no], Flags::empty()))
}

/// `x >u y ? x - y : 0` → `usub.sat(x, y)`
pub fn saturate_difference(c: &mut Combiner, select: Value) -> Option<Value> {
    let [x, y] = find!(c, select, (either (select (either (ugt x y) (uge x y)) (sub x y) 0) (select (either (ult x y) (ule x y)) 0 (sub x y))))?;
    Some(c.call(Intrinsic::USUB_SAT, &[x, y], Flags::empty()))
}

/// `x > y ? x -nsw y : y -nsw x` → `abs(x - y)`
pub fn absolute_difference(c: &mut Combiner, select: Value) -> Option<Value> {
    let [_, _, difference] = find!(c, select, (select (either (sgt x y) (sge x y)) (as d (nsw (sub x y))) (nsw (sub y x))))?;
    c.set_flags(difference, Flags::NSW);
    Some(c.call(Intrinsic::ABS, &[difference, Value::TRUE], Flags::empty()))
}

/// `x == 0 ? 32 : ctlz(x, true)` → `ctlz(x, false)`
pub fn count_with_zero(c: &mut Combiner, select: Value) -> Option<Value> {
    let ([x, arm], [width]) = find_ints!(c, select, (select (eq x 0) [w] n))?;
    let count = find!(c, arm, (either (zext n) (trunc n))).map_or(arm, |[count]| count);
    (is!(c, count, (either (call CTLZ {x}) (call CTTZ {x}))) && width.to_u32() == Some(c.width(x)))
        .then_some(())?;
    for inst in [count.as_inst()?, arm.as_inst()?] {
        wavepass_transform::drop_poison_promises(c.m, inst);
        c.worklist.push(inst);
    }
    c.set(count, 1, Value::FALSE).and(Some(arm))
}

/// `p ? zext q : c` → `zext (p ? q : c)`, where the narrow type is that of the condition's operands
pub fn select_before_extension(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (extended, constant) = if no.is_constant() { (yes, no) } else { (no, yes) };
    let (cast, x) = c
        .as_cast(extended)
        .filter(|found| matches!(found.0, ZExt | SExt) && c.has_one_use(extended))?;
    let is_matched =
        c.is_bool(x) || (c.is_compare(condition) && c.ty(c.operand(condition, 0)) == c.ty(x));
    let narrow = is_matched.then(|| c.narrowed_constant(constant, c.ty(x), cast))??;
    let (yes, no) = if extended == yes { (x, narrow) } else { (narrow, x) };
    let chosen = c.select(condition, yes, no, "narrow");
    c.new_cast(cast, chosen, select)
}

/// `x < 5 ? 4 : y` → `x > 4 ? y : 4`: a bound that is one off an arm becomes that arm
pub fn reuse_arm_as_bound(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select).filter(|found| c.has_one_use(found.0))?;
    let (predicate, x, bound) = c.as_icmp_with_int(condition).filter(|found| {
        matches!(found.0, Ult | Ugt | Slt | Sgt) && c.ty(found.1) == c.ty(select)
    })?;
    // A test for a range has its own form, which would be restored.
    (predicate != Ult || !is!(c, x, (add _ (imm _)))).then_some(())?;
    let last = bound.add_i64(if matches!(predicate, Ult | Slt) { -1 } else { 1 });
    let is_arm =
        |int: &ApInt| [yes, no].iter().any(|&arm| c.int_or_splat(arm).as_ref() == Some(int));
    let is_sign_test = wavepass_analysis::tracking::sign_test(predicate, &bound).is_some();
    (!is_arm(&bound)
        && is_arm(&last)
        && predicate.holds(&last, &bound)
        && !(is_sign_test && predicate.is_unsigned()))
    .then_some(())?;

    let inverse = c.emit_named(predicate.swapped(), x, last, c.suffixed(condition, ".inv"));
    c.swap_operands(select.as_inst()?, 1, 2);
    c.swap_branch_weights(select.as_inst()?);
    c.set(select, 0, inverse)
}

/// `x < high ? smax(x, low) : high` → `smin(smax(x, low), high)`
pub fn recognize_clamp(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (predicate, x, limit) = c.as_icmp(condition)?;
    let (predicate, inner) = if limit == no {
        (predicate, yes)
    } else {
        (limit == yes).then(|| (predicate.inverse(), no))?
    };
    let kind = wavepass_analysis::pattern::MinMax::of_predicate(predicate)?;
    let (_, _, bound) =
        c.as_min_max_call(inner).filter(|found| (found.0, found.1) == (kind.inverse(), x))?;
    let is_ordered = kind.predicate().holds(&c.int_or_splat(bound)?, &c.int_or_splat(limit)?);
    is_ordered.then(|| c.call(kind.intrinsic(), &[inner, limit], Flags::empty()))
}
