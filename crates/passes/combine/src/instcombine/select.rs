//! Rules for `select`.

use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::simplify::simplify_with_replacement;
use wavepass_analysis::tracking::{implies_poison, is_safe_to_speculate, sign_test};
use wavepass_ir::FloatPredicate;
use wavepass_transform::{drop_poison_promises, drop_undefined_behaviour_promises};

use super::cases::into_phi;
use super::conditions::{invert_other_side, join_compares};
use super::prelude::*;
use super::select_bits::*;
use super::select_floats::*;

pub fn visit(c: &mut Combiner, select: Value) -> Option<Value> {
    rules!(c, select;
        select_on_not, use_condition_in_arms, select_as_logic, join_compares, select_de_morgan,
        select_as_extension, order_float_choice, recognize_float_extreme, recognize_magnitude,
        select_on_equality, recognize_min_max, recognize_clamp, recognize_abs, reuse_arm_as_bound, select_on_negative,
        extreme_with_offset, count_with_zero, count_without_zero, saturate_difference,
        absolute_difference, move_tested_bit, select_the_addend, hoist_common_operation,
        select_before_extension, select_the_index, select_the_operand, select_on_phi,
        skip_inner_select, join_conditions, select_as_shuffle, recognize_copysign, split_condition, invert_other_side)
}

/// `!p ? a : b` → `p ? b : a`
fn select_on_not(c: &mut Combiner, select: Value) -> Option<Value> {
    let [p] = find!(c, select, (select (not p) _ _)).filter(|_| c.as_logical(select).is_none())?;
    c.swap_operands(select.as_inst()?, 1, 2);
    c.swap_branch_weights(select.as_inst()?);
    c.set(select, 0, p)
}

/// `p ? f(p) : x` → `p ? f(true) : x`
fn use_condition_in_arms(c: &mut Combiner, select: Value) -> Option<Value> {
    let condition = Some(c.operand(select, 0)).filter(|&condition| c.ty(condition) == Type::I1)?;
    [(1, Value::TRUE), (2, Value::FALSE)].into_iter().find_map(|(index, known)| {
        let arm = c.operand(select, index);
        let simpler = c.with_query(|m, query| {
            simplify_with_replacement(m, arm, (condition, known), None, query)
        })?;
        c.set(select, index, simpler)
    })
}

/// `p ? q : false` → `p & q` if that adds no poison, and `p ? false : q` → `!p ? q : false`
fn select_as_logic(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) = c
        .as_select(select)
        .filter(|found| c.ty(found.0) == c.ty(select) && !found.0.is_constant())?;
    if let Some((op, _, q)) = c.as_logical(select) {
        if implies_poison(c, q, p) {
            return c.new_pair(op, p, q);
        }
        // `(a && b) && q` → `a && (b & q)`, on the same terms
        let (_, a, b) = c.as_logical(p).filter(|found| {
            found.0 == op
                && c.as_select(p).is_some()
                && c.has_one_use(p)
                && implies_poison(c, q, found.2)
        })?;
        let rest = c.emit(op, b, q);
        return Some(c.logical(op, a, rest, true, b""));
    }
    let not = (c.is_null(yes) || c.is_all_ones(no))
        .then(|| c.emit_named(Xor, p, -1, [b"not.", c.name(p)].concat()))?;
    c.new_select(not, no, yes)
}

/// `p ? 1 : 0` → `zext p`, `p ? -1 : 0` → `sext p`, and the same with `!p`
fn select_as_extension(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) = c.as_select(select).filter(|found| {
        !c.is_bool(select) && c.is_vector(c.ty(found.0)) == c.is_vector(c.ty(select))
    })?;
    let set = if c.is_zero(no) { yes } else { c.is_zero(yes).then_some(no)? };
    let cast = if c.is_one(set) { ZExt } else { c.is_ones(set).then_some(SExt)? };
    let p = if set == yes { p } else { c.emit_named(Xor, p, -1, [b"not.", c.name(p)].concat()) };
    c.new_cast(cast, p, select)
}

/// `x ugt y ? x : y` → `x ole y ? y : x`
fn order_float_choice(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (predicate, x, y) = c
        .as_fcmp(condition)
        .filter(|found| FloatPredicate::is_unordered(found.0) && c.has_one_use(condition))?;
    let flags = ((yes, no) == (x, y) || (yes, no) == (y, x)).then(|| c.flags(condition))?;
    let inverse = c.emit_named((predicate.inverse(), flags), x, y, c.suffixed(condition, ".inv"));
    Some(c.new_op(
        Op::Select,
        (flags & (Flags::NNAN | Flags::NINF)) | c.flags(select),
        c.ty(select),
        &[inverse, no, yes],
    ))
}

/// `x == c ? f(x) : y` → `x == c ? f(c) : y`, and `x == y ? f(y) : f(x)` → `f(x)`
fn select_on_equality(c: &mut Combiner, select: Value) -> Option<Value> {
    let condition = c.operand(select, 0);
    // Equal floats are the same only if they are not zeros, which a subnormal number may count as.
    let is_unique = |y: Value| c.as_float(y).is_some_and(|y| y.is_normal() || y.is_infinite());
    let index = match c.op(condition)? {
        Op::ICmp(predicate @ (Eq | Ne)) if c.is_int(c.ty(c.operand(condition, 0))) => {
            1 + usize::from(predicate == Ne)
        }
        Op::FCmp(FloatPredicate::Oeq) if is_unique(c.operand(condition, 1)) => 1,
        Op::FCmp(FloatPredicate::Une) if is_unique(c.operand(condition, 1)) => 2,
        _ => return None,
    };
    let ((x, y), equal, different) =
        (c.pair(condition), c.operand(select, index), c.operand(select, 3 - index));
    if c.is_immediate(y) && !c.is_undef_or_poison(y) && !x.is_constant() {
        let simpler =
            c.with_query(|m, query| simplify_with_replacement(m, equal, (x, y), None, query));
        if let Some(simpler) = simpler.filter(|&simpler| simpler != equal) {
            return c.set(select, index, simpler);
        }
        if substitute_within(c, equal, (x, y), 2) {
            return Some(select);
        }
    }
    [(x, y), (y, x)].into_iter().find_map(|replacement| {
        let mut weakened = Vec::new();
        let is_same = c.with_query(|m, query| {
            simplify_with_replacement(m, different, replacement, Some(&mut weakened), query)
        })? == equal;
        is_same
            .then(|| weakened.into_iter().for_each(|inst| drop_poison_promises(c.m, inst)))
            .and(Some(different))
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
            c.worklist.push(inst);
        }
        changed |= operand == old || substitute_within(c, operand, (old, new), depth - 1);
    }
    changed
}

/// `!p && !q` → `!(p || q)`
fn select_de_morgan(c: &mut Combiner, select: Value) -> Option<Value> {
    let (op, a, b) =
        c.as_logical(select).filter(|found| c.has_one_use(found.1) || c.has_one_use(found.2))?;
    let ([p], [q]) = find!(c, a, (not x)).zip(find!(c, b, (not x)))?;
    let dual = c.logical(if op == And { Or } else { And }, p, q, true, b"");
    c.new_pair(Xor, dual, -1)
}

/// `p ? x + y : x - z` → `x + (p ? y : -z)`
fn select_the_addend(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) =
        c.as_select(select).filter(|found| c.has_one_use(found.1) && c.has_one_use(found.2))?;
    [(yes, no), (no, yes)].into_iter().find_map(|(sum, difference)| {
        let [x, z] = find!(c, difference, (either (sub x z) (fsub x z)))?;
        let [y] = find!(c, sum, (either (add {x} y) (fadd {x} y)))?;
        let (op, flags) = (c.as_binary(sum)?.0, (c.flags(sum) & c.flags(difference)).fast_math());
        let negation = if op == Add { c.emit(Sub, 0, z) } else { c.fneg(z, flags) };
        let (yes, no) = if sum == yes { (y, negation) } else { (negation, y) };
        let chosen = c.select(p, yes, no, c.suffixed(select, ".p"));
        c.new_pair((op, flags), x, chosen)
    })
}

/// `p ? gep q, i : q` → `gep q, (p ? i : 0)`
fn select_the_index(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) = c.as_select(select)?;
    [(yes, no), (no, yes)].into_iter().find_map(|(gep, base)| {
        let (source, _, index) =
            c.as_indexing(gep).filter(|found| found.1 == base && c.has_one_use(gep))?;
        let zero = c.int(index, 0);
        let (yes, no) = if gep == yes { (index, zero) } else { (zero, index) };
        let chosen = c.select(p, yes, no, c.suffixed(select, ".idx"));
        Some(c.new_op(Op::Gep(source), c.flags(gep), c.ty(gep), &[base, chosen]))
    })
}

/// `x < y ? x : y` → `smin(x, y)`, also where the bound is one off the constant arm
fn recognize_min_max(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select).filter(|_| c.is_int_like(c.ty(select)))?;
    let (kind, x, y) = c.as_min_max(select).or_else(|| {
        let (predicate, x, bound) = c.as_icmp_with_int(condition)?;
        let (kind, other) = (
            MinMax::of_predicate(predicate)?,
            if yes == x { no } else { (no == x).then_some(yes)? },
        );
        let last = bound.add_i64(if matches!(predicate, Ult | Slt) { -1 } else { 1 });
        (c.int_or_splat(other)? == last && predicate.holds(&last, &bound)).then_some((
            if yes == x { kind } else { kind.inverse() },
            x,
            other,
        ))
    })?;
    Some(c.call(kind.intrinsic(), &[x, y], Flags::empty()))
}

/// `x < 0 ? -x : x` → `abs(x)`
fn recognize_abs(c: &mut Combiner, select: Value) -> Option<Value> {
    let (negation, is_negated) = c.facts().as_abs_select(select)?;
    let (_, yes, no) =
        c.as_select(select).filter(|found| c.has_one_use(found.0) || c.has_one_use(negation))?;
    let min_is_poison = Value::bool(!is_negated && is!(c, negation, (nsw (neg _))));
    let abs = c.call(
        Intrinsic::ABS,
        &[if yes == negation { no } else { yes }, min_is_poison],
        Flags::empty(),
    );
    if is_negated { c.new_pair(Sub, 0, abs) } else { Some(abs) }
}

/// `x > -1 ? a : b` → `x < 0 ? b : a`
fn select_on_negative(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, ..) = c.as_select(select).filter(|found| {
        c.has_one_use(found.0) && !found.1.is_constant() && !found.2.is_constant()
    })?;
    let (_, x, _) = c
        .as_icmp_with_int(condition)
        .filter(|found| found.0 == Sgt && sign_test(Sgt, &found.2).is_some())?;
    let is_negative = c.emit_named(Slt, x, 0, c.suffixed(condition, ""));
    c.swap_operands(select.as_inst()?, 1, 2);
    c.swap_branch_weights(select.as_inst()?);
    c.set(select, 0, is_negative)
}

/// `p ? x + a : x + b` → `x + (p ? a : b)`, and the same for casts
fn hoist_common_operation(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) = c.as_select(select).filter(|found| {
        [found.1, found.2].iter().all(|&arm| arm.as_inst().is_some() && c.has_one_use(arm))
    })?;
    let (op, flags, name) = (
        c.op(yes).filter(|&op| c.op(no) == Some(op))?,
        c.flags(yes) & c.flags(no),
        c.suffixed(select, ".v"),
    );
    if let Op::Cast(_) | Op::FNeg = op {
        let (a, b) = (c.operand(yes, 0), c.operand(no, 0));
        let fits = c.ty(p) == Type::I1 || c.ty(p) == c.compare_type(c.ty(a));
        let chosen = (fits && c.ty(a) == c.ty(b)).then(|| c.select(p, a, b, name))?;
        return Some(c.new_op(op, flags.fast_math(), c.ty(select), &[chosen]));
    }
    let commutes = match op {
        Op::Binary(op) if !op.is_int_div_rem() => op.is_commutative(),
        Op::Gep(_) if c.as_indexing(yes).and(c.as_indexing(no)).is_some() => false,
        Op::Call(_) if c.as_min_max_call(yes)?.0 == c.as_min_max_call(no)?.0 => true,
        _ => return None,
    };
    let ((a, b), (x, y)) = (c.pair(yes), c.pair(no));
    let options = [
        (a == x, a, b, y, true),
        (b == y, b, a, x, false),
        (commutes && a == y, a, b, x, true),
        (commutes && b == x, b, a, y, true),
    ];
    let (_, shared, first, second, is_left) = options.into_iter().find(|option| option.0)?;
    if let Some((kind, ..)) = c.as_min_max_call(yes) {
        let chosen = c.select(p, first, second, "minmaxop");
        return Some(c.new_call(kind.intrinsic(), &[c.ty(select)], &[chosen, shared], flags));
    }
    let chosen = c.select(p, first, second, name);
    Some(c.new_op(
        op,
        flags,
        c.ty(select),
        &if is_left { [shared, chosen] } else { [chosen, shared] },
    ))
}

/// `p ? x + y : x` → `x + (p ? y : 0)`
fn select_the_operand(c: &mut Combiner, select: Value) -> Option<Value> {
    let (p, yes, no) = c.as_select(select)?;
    [(yes, no), (no, yes)].into_iter().find_map(|(changed, x)| {
        let (op, a, b) = c.as_binary(changed).filter(|found| {
            c.has_one_use(changed)
                && !x.is_constant()
                && !found.0.is_int_div_rem()
                && !found.0.is_float()
        })?;
        let y = if a == x { b } else { (b == x && op.is_commutative()).then_some(a)? };
        let identity = c.m.right_identity(op, c.m.ty(x))?;
        let is_bit = |a: Value, b: Value| c.is_zero(a) && (c.is_one(b) || c.is_ones(b));
        (!y.is_constant() || is_bit(y, identity) || is_bit(identity, y)).then_some(())?;
        let chosen = if changed == yes {
            c.select(p, y, identity, "")
        } else {
            c.select(p, identity, y, "")
        };
        if chosen.as_inst().is_some() {
            c.take_name(chosen, changed);
        }
        c.new_pair((op, c.flags(changed)), x, chosen)
    })
}

/// `p ? (q ? a : b) : x` → `p ? a : x`, if `p` implies `q`
fn skip_inner_select(c: &mut Combiner, select: Value) -> Option<Value> {
    [1, 2].into_iter().find_map(|index| {
        let (q, yes, no) = c.as_select(c.operand(select, index))?;
        let holds = c.facts().implied(c.operand(select, 0), index == 1, q)?;
        c.set(select, index, if holds { yes } else { no })
    })
}

/// `p ? (q ? a : b) : b` → `p && q ? a : b`, and `p ? a : (q ? a : b)` → `p || q ? a : b`
fn join_conditions(c: &mut Combiner, select: Value) -> Option<Value> {
    let [p, q, a, b] = find!(c, select, (select p (once (select q a b)) b)).or_else(|| {
        find!(c, select, (select p a (once (select q a b)))).map(|[p, a, q, b]| [p, q, a, b])
    })?;
    let is_and = (c.ty(p) == Type::I1 && c.ty(q) == Type::I1).then(|| c.operand(select, 2) == b)?;
    let joined =
        if is_and { c.select(p, q, Value::FALSE, "") } else { c.select(p, Value::TRUE, q, "") };
    c.set(select, 0, joined);
    if is_and { c.set(select, 1, a) } else { c.set(select, 2, b) }
}

/// `<true, false> ? a : b` → `shuffle(a, b, <0, 3>)`
fn select_as_shuffle(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let count = c.fixed_lanes(c.ty(condition))?;
    let source =
        |(lane, index): (Value, u32)| Some(index + count * u32::from(c.as_int(lane)?.is_zero()));
    let mask: Vec<u32> = c
        .operands(condition.as_const()?)
        .iter()
        .copied()
        .zip(0..)
        .map(source)
        .collect::<Option<_>>()?;
    (mask.len() == count as usize).then(|| c.new_shuffle(yes, Some(no), &mask))?
}

/// `phi(true, p) ? a : b` → `phi(a, p ? a : b)`
fn select_on_phi(c: &mut Combiner, select: Value) -> Option<Value> {
    into_phi(c, select, c.operand(select, 0))
}

/// `x == 0 ? y : ctlz(x, false)` → `x == 0 ? y : ctlz(x, true)`
fn count_without_zero(c: &mut Combiner, select: Value) -> Option<Value> {
    let [_, count] = find!(c, select, (select (eq x 0) _ (as n (once (either (call CTLZ x 0) (call CTTZ x 0))))))?;
    drop_undefined_behaviour_promises(c.m, count.as_inst()?, &[]);
    c.set(count, 1, Value::TRUE).and(Some(select))
}

/// `p || q ? (p ? a : b) : x` → `p ? a : (q ? b : x)`, and the same for `&&`
fn split_condition(c: &mut Combiner, select: Value) -> Option<Value> {
    let (condition, yes, no) = c.as_select(select)?;
    let (op, first, second) = c.as_logical(condition)?;
    let inner = if op == And { no } else { yes };
    let (p, a, b) =
        c.as_select(inner).filter(|_| c.has_one_use(condition) || c.has_one_use(inner))?;
    let q = if first == p { second } else { (second == p).then_some(first)? };
    let rest = if op == And { c.select(q, yes, a, "") } else { c.select(q, b, no, "") };
    if rest.as_inst().is_some() {
        c.take_name(rest, inner);
    }
    if op == And { c.new_select(p, rest, b) } else { c.new_select(p, a, rest) }
}
