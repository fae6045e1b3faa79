//! Moves one binary operation through another, or through a `select`.

use crate::instcombine::prelude::*;

/// Whether `x outer (y inner z)` is `(x outer y) inner (x outer z)`.
fn distributes(outer: BinOp, inner: BinOp) -> bool {
    matches!((outer, inner), (And, Or | Xor) | (Or, And) | (Mul, Add | Sub))
}

/// `side` as an operation that `top` may be factored out of.
fn as_product(
    c: &mut Combiner,
    top: BinOp,
    side: Value,
    other: Value,
) -> Option<(BinOp, Value, Value)> {
    let (op, x, y) = match c.as_binary(side)? {
        (Shl, x, amount) if matches!(top, Add | Sub) && c.is_immediate(amount) => {
            (Mul, x, c.emit(Shl, 1, amount))
        }
        (LShr, x, amount) if c.is_binary(other, AShr) && c.every_int(x, &|x| !x.is_negative()) => {
            (AShr, x, amount)
        }
        plain => plain,
    };
    (distributes(op, top) || (op.is_shift() && top.is_bitwise())).then_some((op, x, y))
}

/// `(x * y) + (x * z)` → `x * (y + z)`, and the like
#[rule]
pub fn factor_out(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(top, a, b) => {
            let (left, right) = (as_product(c, top, a, b), as_product(c, top, b, a));
            if let Some(((inner, p, q), (other, x, y))) = left.zip(right)
                && inner == other
                && let Some(factored) = factor_pair(c, inner, (p, q), (x, y))
            {
                return Some(factored);
            }
            // A lone operand is a product with the identity.
            [(left, b), (right, a)].into_iter().find_map(|(product, lone)| {
                let (inner, x, y) =
                    product.filter(|(op, ..)| op.is_commutative() && !lone.is_constant())?;
                let padded = (lone, c.right_identity(inner, c.ty(value))?);
                if lone == b {
                    factor_pair(c, inner, (x, y), padded)
                } else {
                    factor_pair(c, inner, padded, (x, y))
                }
            })
        }
    }
}

fn factor_pair(
    c: &mut Combiner,
    inner: BinOp,
    (p, q): (Value, Value),
    (x, y): (Value, Value),
) -> Outcome {
    let value = c.current.into();
    let (top, a, b) = c.as_binary(value)?;
    let commutes = inner.is_commutative();
    let options = [
        (commutes && (p == x || p == y)).then_some((p, q, if p == x { y } else { x }, true)),
        (q == y || (commutes && q == x)).then_some((q, p, if q == y { x } else { y }, false)),
    ];
    let (shared, joined, is_first) =
        options.into_iter().flatten().find_map(|(shared, s, t, is_first)| {
            let joined = c.simplified_pair(top, s, t).or_else(|| {
                let name = c.suffixed(if is_first { b } else { a }, "");
                c.either_is_sole(a, b).then(|| c.emit_named(top, s, t, name))
            })?;
            Some((shared, joined, is_first))
        })?;
    let wraps = |side: Value| {
        let has_flags = is!(c, side, binary(Add | Sub | Mul | Shl, _, _));
        if has_flags { c.flags(side) } else { Flags::all() }
    };
    let keeps_sign = c.int_or_splat(joined).is_some_and(|factor| !factor.is_signed_min());
    let flags = c.flags(value) & wraps(a) & wraps(b) & (Flags::NUW | Flags::NSW.when(keeps_sign));
    let (x, y) = if is_first { (shared, joined) } else { (joined, shared) };
    replace!(c, binary(inner, x, y), flags.when((top, inner) == (Add, Mul)))
}

/// `(x | y) & z` → `(x & z) | (y & z)`, if both halves simplify or one vanishes
#[rule]
pub fn multiply_out(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(top, whole @ binary(inner @ (And | Or | Xor | Add | Sub), x, y), other)
            if distributes(top, inner) =>
        {
            let is_left = whole == c.operand(value, 0);
            let [first, second] =
                [x, y].map(|part| if is_left { [part, other] } else { [other, part] });
            let halves = [first, second].map(|half| c.simplified_copy(top, half));
            let identity = c.right_identity(inner, c.ty(value)).filter(|_| inner.is_commutative());
            let [a, b] = match halves {
                [Some(p), Some(q)] => return replace!(c, binary(inner, p, q)),
                [half @ Some(_), _] if half == identity => second,
                [_, half @ Some(_)] if half == identity => first,
                _ => return None,
            };
            replace!(c, binary(top, a, b))
        }
    }
}

/// `(p ? a : b) op (p ? x : y)` → `p ? a op x : b op y`, if the arms simplify
#[rule]
pub fn join_selects(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ select(p, w, x), b @ select(p, y, z)) => {
            let may_build = c.has_one_use(a) && c.has_one_use(b) && !op.is_int_div_rem();
            let (flags, pairs) = (c.flags(value).fast_math(), [[w, y], [x, z]]);
            let (yes, no) = match simplified_arms(c, op, pairs) {
                [Some(yes), Some(no)] => (yes, no),
                [None, Some(no)] if may_build => (c.emit((op, flags), w, y), no),
                [Some(yes), None] if may_build => (yes, c.emit((op, flags), x, z)),
                _ => return None,
            };
            choose_under_same_name(c, p, yes, no)
        }
        binary(op, chosen @ once(select(p, yes, no)), b) if !is!(c, b, select(&p, _, _)) => {
            let known = simplified_arms(c, op, [[yes, b], [no, b]]);
            choose_results(c, chosen, known, b)
        }
        binary(op, a, chosen @ once(select(p, yes, no)))
            if !is!(c, a, once(select(_, _, _)) | select(&p, _, _)) =>
        {
            let known = simplified_arms(c, op, [[a, yes], [a, no]]);
            choose_results(c, chosen, known, a)
        }
    }
}

fn simplified_arms(c: &mut Combiner, op: BinOp, pairs: [[Value; 2]; 2]) -> [Option<Value>; 2] {
    let (flags, ty) = (c.flags(c.current).fast_math(), c.ty(c.current));
    pairs.map(|pair| c.simplified(Op::Binary(op), flags, ty, &pair))
}

/// The `select` first clashes with the name that it then takes over, which uses up a number.
fn choose_under_same_name(c: &mut Combiner, p: Value, yes: Value, no: Value) -> Outcome {
    let (old, name) = (c.current, c.suffixed(Value::from(c.current), ""));
    let outcome = replace!(c, select(p, yes, no).named(name), c.flags(old).fast_math());
    if let Some(Replaced(new)) = outcome
        && ![yes, no].contains(&new)
    {
        c.take_name(new, old);
    }
    outcome
}

/// A choice between what the arms of `chosen` give with `other`. In a sum, one may be a negation.
fn choose_results(
    c: &mut Combiner,
    chosen: Value,
    known: [Option<Value>; 2],
    other: Value,
) -> Outcome {
    let ((p, yes, no), value) = (c.as_select(chosen)?, c.current.into());
    let negated = |arm| find!(c, arm, neg(x) if c.is_binary(value, Add) => x);
    let name = c.suffixed(value, "");
    match known {
        [Some(yes), Some(no)] => choose_under_same_name(c, p, yes, no),
        [Some(yes), None] => replace!(c, select(p, yes, sub(other, negated(no)?)).named(name)),
        [None, Some(no)] => replace!(c, select(p, sub(other, negated(yes)?), no).named(name)),
        [None, None] => None,
    }
}

/// `((x << n) + z) + (y << n)` → `((x + y) << n) + z`, and the like where `z` can be shifted back
#[rule]
pub fn join_shifts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(top @ (And | Or | Xor), once(ashr(y, n)), not(once(ashr(x, n)))) => {
            make!(c, ashr(binary(top, y, not(x)), n))
        }
        commuted(
            top,
            once(binary(shift @ (Shl | LShr), y, n)),
            commuted(inner @ (And | Or | Xor | Add), once(binary(shift, x, n)), z),
        ) => {
            let commutes = shift == Shl || (top != Add && inner != Add);
            if inner == top && commutes {
                return make!(c, binary(top, binary(shift, binary(top, x, y), n), z));
            }
            let back = c.fold(if shift == Shl { LShr } else { Shl }, z, n)?;
            let is_exact =
                top == And || (commutes && (inner == And || c.fold(shift, back, n) == Some(z)));
            is_exact.then(|| make!(c, binary(shift, binary(top, y, binary(inner, x, back)), n)))?
        }
    }
}

/// `(x << n) - (y << n)` → `(x - y) << n`
#[rule]
pub fn factor_out_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ shl(x, n), b @ shl(y, n)) if c.either_is_sole(a, b) => {
            make!(c, shl(binary(op, x, y), n), c.flags(value) & c.flags(a) & c.flags(b))
        }
    }
}

/// `(c1 << n) | (c2 << (n + c3))` → `(c1 | (c2 << c3)) << n`
#[rule]
pub fn join_displaced_shifts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(
            op,
            binary(shift @ (Shl | LShr | AShr), imm(first), n),
            binary(shift, imm(second), sum(n, imm(more))),
        ) if c.every_int_below(more, c.width(value)) && (op != Add || shift == Shl) => {
            make!(c, binary(shift, binary(op, first, binary(shift, second, more)), n))
        }
    }
}
