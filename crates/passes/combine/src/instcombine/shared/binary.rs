//! Rules that many binary operations share: operand order, regrouping and factoring.

use wavepass_analysis::fold::evaluate_checked;

use crate::instcombine::prelude::*;

/// Operands are ordered by this, highest first, so that rules need to look on one side only.
pub fn rank(m: &Module, value: Value) -> u8 {
    if value.is_constant() {
        return u8::from(!m.is_undef_or_poison(value));
    }
    if is!(m, value, cast(_, _) | neg(_) | not(_) | fneg(_)) { 2 } else { 3 }
}

/// `c op x` → `x op c`, and `(x op c1) op c2` → `x op (c1 op c2)`
#[rule]
pub fn reorder_operands(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a, b) if op.is_commutative() && rank(c, a) < rank(c, b) => {
            c.swap_operands(0, 1);
            regroup(c, op, value).or(Some(Changed))
        }
        binary(op, _, _) if op.is_commutative() => regroup(c, op, value),
    }
}

fn regroup(c: &mut Combiner, op: BinOp, value: Value) -> Outcome {
    let ((a, b), flags) = (c.pair(value), c.flags(value));
    if op.is_float() && !flags.contains(Flags::REASSOC | Flags::NSZ) {
        return None;
    }
    let parts = |whole: Value| find!(c, whole, binary(&op, x, y) => (x, y));
    let (left, right) = (parts(a), parts(b));
    // The two operands that may join, the one left over, and on which side the joint goes.
    let attempts = [
        left.map(|(x, y)| (y, b, x, 1)),
        right.map(|(x, y)| (a, x, y, 0)),
        left.map(|(x, y)| (b, x, y, 0)),
        right.map(|(x, y)| (y, a, x, 1)),
    ];
    for (index, attempt) in attempts.into_iter().enumerate() {
        let Some((p, q, rest, side)) = attempt else { continue };
        let Some(joined) = c.simplified(Op::Binary(op), Flags::empty(), c.ty(value), &[p, q])
        else {
            continue;
        };
        let mut kept = if index == 0 {
            flags & c.flags(a) & (Flags::NUW | Flags::NSW)
        } else {
            Flags::empty()
        };
        if c.int_or_splat(p)
            .zip(c.int_or_splat(q))
            .is_none_or(|(p, q)| evaluate_checked(op, true, &p, &q).1)
        {
            kept.remove(Flags::NSW);
        }
        c.set_flags(value, kept | flags.fast_math());
        let operands = if side == 1 { [rest, joined] } else { [joined, rest] };
        c.set(value, 0, operands[0]);
        return c.change(1, operands[1]);
    }
    let ((x, first), (y, second)) =
        left.zip(right).filter(|_| c.has_one_use(a) && c.has_one_use(b))?;
    let total = c.fold(op, first, second)?;
    let shared = flags & c.flags(a) & c.flags(b) & if op == Add { Flags::NUW } else { Flags::FAST };
    let variables = c.emit((op, shared), x, y);
    c.take_name(variables, b);
    c.set_flags(value, shared | flags.fast_math());
    c.set(value, 0, variables);
    c.change(1, total)
}

/// Whether `x outer (y inner z)` is `(x outer y) inner (x outer z)`.
fn distributes(outer: BinOp, inner: BinOp) -> bool {
    matches!((outer, inner), (And, Or | Xor) | (Or, And) | (Mul, Add | Sub))
}

/// `(x * y) + (x * z)` → `x * (y + z)`, and the like
#[rule]
pub fn factor_out(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(top, a, b) => {
            let mut view = |side: Value| match find!(c, side, shl(x, imm(amount)) => (x, amount)) {
                Some((x, amount)) if matches!(top, Add | Sub) => {
                    Some((Mul, x, c.emit(Shl, 1, amount)))
                }
                _ => c.as_binary(side),
            };
            let (left, right) = (view(a), view(b));
            let inner = [left, right]
                .into_iter()
                .flatten()
                .map(|(op, ..)| op)
                .find(|&op| distributes(op, top) || (op.is_shift() && top.is_bitwise()))?;
            let identity = c.right_identity(inner, c.ty(value))?;
            let views = |side: Option<(BinOp, Value, Value)>, whole: Value| {
                [
                    side.and_then(|(op, x, y)| (op == inner).then_some((x, y))),
                    (inner.is_commutative() && !whole.is_constant()).then_some((whole, identity)),
                ]
            };
            let (left, right) = (views(left, a), views(right, b));
            let pairs =
                [(0, 0), (0, 1), (1, 0)].into_iter().filter_map(|(i, j)| left[i].zip(right[j]));
            pairs.into_iter().find_map(|(left, right)| factor_pair(c, value, inner, left, right))
        }
    }
}

fn factor_pair(
    c: &mut Combiner,
    value: Value,
    inner: BinOp,
    (p, q): (Value, Value),
    (x, y): (Value, Value),
) -> Outcome {
    let (top, a, b) = c.as_binary(value)?;
    let commutes = inner.is_commutative();
    let (shared, rest, is_first) = match () {
        () if commutes && (p == x || p == y) => (p, [q, if p == x { y } else { x }], true),
        () if q == y || (commutes && q == x) => (q, [p, if q == y { x } else { y }], false),
        () => return None,
    };
    let joined = match c.simplified(Op::Binary(top), Flags::empty(), c.ty(value), &rest) {
        Some(joined) => joined,
        None if c.has_one_use(a) || c.has_one_use(b) => {
            c.emit_named(top, rest[0], rest[1], c.suffixed(if is_first { b } else { a }, ""))
        }
        None => return None,
    };
    let wraps = |side: Value| {
        if c.op(side).is_some_and(|op| op.allowed_flags().contains(Flags::NUW)) {
            c.flags(side)
        } else {
            Flags::all()
        }
    };
    let mut flags = if (top, inner) == (Add, Mul) {
        c.flags(value) & wraps(a) & wraps(b)
    } else {
        Flags::empty()
    };
    if c.int_or_splat(joined).is_none_or(|factor| factor.is_signed_min()) {
        flags.remove(Flags::NSW);
    }
    if is_first {
        c.make((inner, flags), shared, joined)
    } else {
        c.make((inner, flags), joined, shared)
    }
}

/// `(x | y) & z` → `(x & z) | (y & z)`, if both halves simplify or one vanishes
#[rule]
pub fn multiply_out(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(top, whole @ binary(inner, x, y), other) if distributes(top, inner) => {
            let is_left = whole == c.operand(value, 0);
            let [first, second] =
                [x, y].map(|part| if is_left { [part, other] } else { [other, part] });
            let halves = [first, second].map(|half| c.simplified_copy(top, half));
            let identity = c.right_identity(inner, c.ty(value)).filter(|_| inner.is_commutative());
            let [a, b] = match halves {
                [Some(p), Some(q)] => return c.make(inner, p, q),
                [half @ Some(_), _] if half == identity => second,
                [_, half @ Some(_)] if half == identity => first,
                _ => return None,
            };
            c.make(top, a, b)
        }
    }
}

/// `(p ? a : b) op (p ? x : y)` → `p ? a op x : b op y`, if the arms simplify
#[rule]
pub fn join_selects(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ select(p, w, x), b @ select(p, y, z)) => {
            let may_build = c.has_one_use(a) && c.has_one_use(b) && !op.is_int_div_rem();
            select_results(c, op, p, [[w, y], [x, z]], may_build)
        }
        binary(op, once(select(p, yes, no)), b) if !is!(c, b, select(&p, _, _)) => {
            select_results(c, op, p, [[yes, b], [no, b]], false)
        }
        binary(op, a, once(select(p, yes, no)))
            if !is!(c, a, once(select(_, _, _)) | select(&p, _, _)) =>
        {
            select_results(c, op, p, [[a, yes], [a, no]], false)
        }
    }
}

/// A choice between `op` of two pairs, if both simplify, or if one does and it `may_build` the other.
fn select_results(
    c: &mut Combiner,
    op: BinOp,
    condition: Value,
    pairs: [[Value; 2]; 2],
    may_build: bool,
) -> Outcome {
    let (flags, ty) = (c.flags(c.current).fast_math(), c.ty(c.current));
    let known = pairs.map(|pair| c.simplified(Op::Binary(op), flags, ty, &pair));
    if known.iter().flatten().count() + usize::from(may_build) < 2 {
        return None;
    }
    let [yes, no] = [0, 1]
        .map(|arm| known[arm].unwrap_or_else(|| c.emit((op, flags), pairs[arm][0], pairs[arm][1])));
    c.make_op(Op::Select, flags, ty, &[condition, yes, no])
}

/// `ext x op ext y` → `ext (x op y)`, if the narrow operation cannot overflow
#[rule]
pub fn narrow_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ (Add | Mul), extended @ cast(cast @ (ZExt | SExt), x), other)
        | binary(op @ Sub, other, extended @ cast(cast @ (ZExt | SExt), x)) => {
            let y = match find!(c, other, cast(&cast, y) if c.ty(y) == c.ty(x) => y) {
                Some(y) if c.has_one_use(extended) || c.has_one_use(other) => y,
                _ if c.has_one_use(extended) => c.narrowed_constant(other, c.ty(x), cast)?,
                _ => return None,
            };
            let (x, y) = if op == Sub { (y, x) } else { (x, y) };
            let flag = if cast == SExt { Flags::NSW } else { Flags::NUW };
            let narrow = c
                .cannot_overflow(op, cast == SExt, x, y)
                .then(|| c.emit_named((op, flag), x, y, "narrow"))?;
            c.make_cast(cast, narrow)
        }
    }
}

/// `x op y` → `x op nsw nuw y`, as far as it cannot overflow
#[rule]
pub fn infer_no_wrap(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a, b) => {
            let mut flags = c.flags(value);
            flags.set(Flags::NSW, flags.contains(Flags::NSW) || c.cannot_overflow(op, true, a, b));
            let is_positive_product = op == Mul
                && flags.contains(Flags::NSW)
                && c.facts().is_non_negative(b)
                && c.facts().is_non_negative(a);
            flags.set(
                Flags::NUW,
                flags.contains(Flags::NUW)
                    || is_positive_product
                    || c.cannot_overflow(op, false, a, b),
            );
            c.add_flags(flags)?;
            // What tests a loop's counter may now know its sign.
            let is_counter = |phi| c.operands(phi).len() == 2 && c.operands(phi).contains(&value);
            if let Some(counter) = find!(c, value, add(x @ phi(_), _) if is_counter(x) => x) {
                c.requeue_users(counter);
            }
            Some(Changed)
        }
    }
}

/// `((x << n) + z) + (y << n)` → `((x + y) << n) + z`, and the like where `z` can be shifted back
#[rule]
pub fn join_shifts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(
            top,
            once(binary(shift @ (Shl | LShr), y, amount)),
            commuted(inner @ (And | Or | Xor | Add), once(binary(shift, x, amount)), z),
        ) => {
            let commutes = shift == Shl || (top != Add && inner != Add);
            if inner == top && commutes {
                let joined = c.emit(top, x, y);
                let shifted = c.emit(shift, joined, amount);
                return c.make(top, shifted, z);
            }
            let back = c.fold(if shift == Shl { LShr } else { Shl }, z, amount)?;
            let is_exact = top == And
                || (commutes && (inner == And || c.fold(shift, back, amount) == Some(z)));
            let first = is_exact.then(|| c.emit(inner, x, back))?;
            let joined = c.emit(top, y, first);
            c.make(shift, joined, amount)
        }
    }
}

/// `(x << n) - (y << n)` → `(x - y) << n`
#[rule]
pub fn factor_out_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ shl(x, amount), b @ shl(y, amount))
            if c.has_one_use(a) || c.has_one_use(b) =>
        {
            let flags = c.flags(value) & c.flags(a) & c.flags(b);
            let joined = c.emit((op, flags), x, y);
            c.make((Shl, flags), joined, amount)
        }
    }
}
