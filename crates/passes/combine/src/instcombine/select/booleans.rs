//! Rules for a `select` of booleans, which is often `&&` or `||`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::implies_poison;

use crate::instcombine::integer::conditions::join_compares;
use crate::instcombine::integer::dual;
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    select_as_logic,
    factor_condition,
    move_constant_arm,
    select_de_morgan,
    drop_repeated_side,
    select_on_own_arm,
    skip_test_before_product,
    join_compares,
    drop_implied_side,
    recognize_choice,
};

/// Whether `second` can only be poison where `first` is, or where `first` is `passing`.
fn adds_no_poison(c: &Combiner, second: Value, first: Value, passing: bool) -> bool {
    implies_poison(c, second, first)
        || is!(c, second, icmp(_, x, int(bound)) if c.has_flags(second, Flags::SAMESIGN) && {
            let negative = ConstantRange::where_holds(Slt, &ApInt::zero(bound.bits()));
            let poisoning = if bound.is_negative() { negative.inverse() } else { negative };
            is!(c, first, icmp(predicate, &x, lax_int(limit))
                if poisoning.always(if passing { predicate } else { predicate.inverse() }, &limit.clone().into()))
        })
}

/// `p && q` → `p & q`, and `(a && b) && q` → `a && (b & q)`, if that adds no poison
#[rule]
fn select_as_logic(c: &mut Combiner, value: Value) -> Outcome {
    let is_safe = |c: &Combiner, op, first, second| adds_no_poison(c, second, first, op == And);
    match value {
        select(p, 1, q) if is_safe(c, Or, p, q) => c.make(Or, p, q),
        select(once(select(a, 1, b)), 1, q) if is_safe(c, Or, b, q) => {
            replace!(c, select(a, 1, or(b, q)))
        }
        select(p, q, 0) if is_safe(c, And, p, q) => c.make(And, p, q),
        select(once(select(a, b, 0)), q, 0) if is_safe(c, And, b, q) => {
            replace!(c, select(a, and(b, q), 0))
        }
    }
}

/// `(a && b) || (a && d)` → `a && (b || d)`, and its dual
#[rule]
fn factor_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p @ logical(inner @ And, a, b), 1, q @ logical(And, x, y))
        | select(p @ logical(inner @ Or, a, b), q @ logical(Or, x, y), 0)
            if c.either_is_sole(p, q) && c.ty(p) == c.ty(value) =>
        {
            let [first_is_lazy, second_is_lazy] = [p, q].map(|side| c.as_select(side).is_some());
            let orders = [(a, b, x, y), (a, b, y, x), (b, a, x, y), (b, a, y, x)];
            let (shared, first, _, second) =
                orders.into_iter().find(|(shared, _, same, _)| shared == same)?;
            let rest = if inner == Or {
                emit!(c, select(first, second, 0))
            } else {
                emit!(c, select(first, 1, second))
            };
            let comes_last = first_is_lazy && second_is_lazy && shared != a && shared != x;
            let (left, right) = if comes_last { (rest, shared) } else { (shared, rest) };
            match inner {
                _ if !(second_is_lazy || (first_is_lazy && shared == a)) => {
                    c.make(inner, left, right)
                }
                And => c.make_select(left, right, 0),
                _ => c.make_select(left, 1, right),
            }
        }
    }
}

/// `p ? false : q` → `!p && q`, and `p ? q : true` → `!p || q`
#[rule]
fn move_constant_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes, no) if c.is_null(yes) || c.is_all_ones(no) => {
            let not = c.not(p);
            let swapped = c.new_op(Op::Select, Flags::empty(), c.ty(value), &[not, no, yes]);
            c.copy_swapped_weights(swapped, c.current);
            Some(Made(swapped))
        }
    }
}

/// `!p && !q` → `!(p || q)`
#[rule]
fn select_de_morgan(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        logical(op, a @ not(p), b @ not(q))
            if c.either_is_sole(a, b) && !c.is_const_expr(p) && !c.is_const_expr(q) =>
        {
            let inverse = c.logical(dual(op), p, q, true, b"");
            c.copy_swapped_weights(inverse, c.current);
            c.make(Xor, inverse, -1)
        }
    }
}

/// `(a || b) || b` → `a || b`, and `!(a && b) && (a || b)` → `a ^ b`
#[rule]
fn drop_repeated_side(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(select(a, 1, b), 1, b) | select(select(a, b, 0), b, 0) => c.change(0, a),
        land(not(logical(And, a, b)), lor(a, b)) => c.make(Xor, a, b),
    }
}

/// `(!a | q) ? a : b` → `a && (q || b)`, and the like
#[rule]
fn select_on_own_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(once(or(not(a), q)), a, b) => make!(c, select(a, select(q, 1, b), 0)),
        select(once(and(q, b)), a, b) => make!(c, select(b, select(c.inverse(q)?, 1, a), 0)),
        select(once(or(a, q)), a, b) => make!(c, select(a, 1, select(c.inverse(q)?, b, 0))),
        select(once(and(q, not(b))), a, b) => make!(c, select(b, 1, select(q, a, 0))),
    }
}

/// `x != 0 && overflows(x * y)` → `overflows(x * freeze y)`
#[rule]
fn skip_test_before_product(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            icmp(Ne, x, 0),
            check @ extractvalue(
                path,
                product @ call(UMUL_WITH_OVERFLOW | SMUL_WITH_OVERFLOW, a, b),
            ),
            0,
        )
        | select(
            icmp(Eq, x, 0),
            1,
            check @ not(extractvalue(
                path,
                product @ call(UMUL_WITH_OVERFLOW | SMUL_WITH_OVERFLOW, a, b),
            )),
        ) if c[path] == [1] && (x == a || x == b) => {
            c.freeze_operand(product.as_inst()?, usize::from(x == a));
            Some(Replaced(check))
        }
    }
}

/// `(a || b) && q` → `a && q`, if `q` rules `b` out, and the like
#[rule]
fn drop_implied_side(c: &mut Combiner, value: Value) -> Outcome {
    let is_idle =
        |c: &Combiner, op, other, side| c.facts().implied(other, op == And, side) == Some(op == Or);
    match value {
        logical(And, logical(Or, a, b), q) if is_idle(c, And, q, b) => c.change(0, a),
        logical(And, p, logical(Or, a, b)) if is_idle(c, And, p, b) => c.change(1, a),
        logical(Or, p, logical(And, a, b)) if is_idle(c, Or, p, b) => c.change(2, a),
        logical(Or, logical(And, a, b), q) if is_idle(c, Or, q, b) => c.change(0, a),
    }
}

/// `(p && a) || (!p && b)` → `p ? a : b`
#[rule]
fn recognize_choice(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(taken @ land(p, a), 1, other @ land(inverse @ not(p), b))
        | select(other @ land(inverse @ not(p), b), 1, taken @ land(p, a)) => {
            let is_guarded =
                is!(c, taken, select(_, &p, _)) && is!(c, other, select(_, &inverse, _));
            let p = if is_guarded { c.freeze(p, "") } else { p };
            c.make_select(p, a, b)
        }
    }
}

/// `p ? !q : q` → `p ^ q`, for two comparisons that are each other's inverse
#[rule]
pub fn select_between_inverses(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes @ compare(first, x, y), no @ icmp(second, x, z))
            if c.ty(p) == c.ty(value) && c.flags(yes) == c.flags(no) =>
        {
            let are_inverse = match c.int_or_splat(y).zip(c.int_or_splat(z)) {
                Some((y, z)) => {
                    (c.flags(no).is_empty() || y.is_negative() == z.is_negative())
                        && ConstantRange::where_holds(first, &y).inverse()
                            == ConstantRange::where_holds(second, &z)
                }
                None => y == z && first == second.inverse(),
            };
            are_inverse.then(|| c.make(Xor, p, no))?
        }
    }
}
