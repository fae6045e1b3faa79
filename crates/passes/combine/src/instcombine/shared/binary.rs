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
    /// In unreachable code, an operation that is its own operand could be regrouped for ever.
    const MAX_STEPS: usize = 64;
    match value {
        binary(op, _, _) if op.is_commutative() => {
            let mut outcome = None;
            for _ in 0..MAX_STEPS {
                let (a, b) = c.pair(value);
                if rank(c, a) < rank(c, b) {
                    c.swap_operands(0, 1);
                    outcome = Some(Changed);
                }
                let (a, b) = c.pair(value);
                if let Some((x, y)) = unordered_pair(c, a, b) {
                    outcome = set_both(c, x, y);
                }
                let Some(regrouped) = regroup(c, op, value) else { break };
                outcome = Some(regrouped);
            }
            outcome
        }
    }
}

/// Gives the current instruction these two operands.
pub fn set_both(c: &mut Combiner, a: Value, b: Value) -> Outcome {
    c.change(0, a);
    c.change(1, b)
}

/// Two values such that `a` and `b` are always those two, in one order or the other.
pub fn unordered_pair(m: &Module, a: Value, b: Value) -> Option<(Value, Value)> {
    match m.op(a)? {
        Op::Select => find!(m, a, select(p, x, y) if is!(m, b, select(&p, &y, &x)) => (x, y)),
        Op::Call(_) => {
            let ((kind, x, y), (other, z, w)) = (m.as_min_max_call(a)?, m.as_min_max_call(b)?);
            (other == kind.inverse() && [(x, y), (y, x)].contains(&(z, w))).then_some((x, y))
        }
        Op::Phi => {
            let (first, second) = (m.as_phi(a)?, m.as_phi(b)?);
            let (&[x, _, ..], &[y, ..]) = (m.operands(a), m.operands(b)) else { return None };
            let mut entries = m.incoming(first).zip(m.incoming(second));
            let are_mirrored = m.block_of(first) == m.block_of(second)
                && entries.all(|((z, from), (w, other))| {
                    from == other && [(x, y), (y, x)].contains(&(z, w))
                });
            are_mirrored.then_some((x, y))
        }
        _ => None,
    }
}

/// Whether the operands of this commutative operation may be grouped in another way.
pub fn may_regroup(m: &Module, op: BinOp, value: Value) -> bool {
    !op.is_float() || m.has_flags(value, Flags::REASSOC | Flags::NSZ.when(op != FMul))
}

fn regroup(c: &mut Combiner, op: BinOp, value: Value) -> Outcome {
    let ((a, b), flags) = (c.pair(value), c.flags(value));
    may_regroup(c, op, value).then_some(())?;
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
        let Some(joined) = c.simplified_pair(op, p, q) else { continue };
        let constants = c.int_or_splat(p).zip(c.int_or_splat(q));
        let fits = constants.is_some_and(|(p, q)| !evaluate_checked(op, true, &p, &q).1);
        let kept = flags & c.flags(a) & (Flags::NUW | Flags::NSW.when(fits));
        c.set_flags(value, kept.when(index == 0) | flags.fast_math());
        return if side == 1 { set_both(c, rest, joined) } else { set_both(c, joined, rest) };
    }
    if let Some((x, narrow)) = find!(c, a, once(zext(once(binary(&op, x, constant(k))))) => (x, k))
        && op.is_bitwise()
        && b.is_constant()
    {
        let wide = c.fold_cast_to(ZExt, narrow, c.ty(b))?;
        let total = c.fold(op, b, wide)?;
        c.set(a, 0, x);
        c.set_flags(a, Flags::empty());
        c.set_flags(value, Flags::empty());
        return c.change(1, total);
    }
    let ((x, first), (y, second)) =
        left.zip(right).filter(|_| c.has_one_use(a) && c.has_one_use(b))?;
    let total = c.fold(op, first, second)?;
    let shared = flags & c.flags(a) & c.flags(b) & (Flags::NUW | Flags::FAST);
    let variables = c.emit((op, shared.when(op != Mul)), x, y);
    c.take_name(variables, b);
    c.set_flags(value, shared | flags.fast_math());
    set_both(c, variables, total)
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

/// `(p ? x : y) + zext p` → `p ? x + 1 : y + 0`
#[rule]
pub fn operate_on_own_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, flag @ ext(boolean(q)), select(p, yes, no))
        | binary(op, select(p, yes, no), flag @ ext(boolean(q)))
            if p == q || is!(c, q, not(&p)) =>
        {
            let set = if is!(c, flag, zext(_)) { 1 } else { -1 };
            let mut apply = |arm, is_set: bool| {
                let number = if is_set { set } else { 0 };
                if flag == c.operand(value, 0) {
                    c.emit(op, number, arm)
                } else {
                    c.emit(op, arm, number)
                }
            };
            let (yes, no) = (apply(yes, p == q), apply(no, p != q));
            make!(c, select(p, yes, no))
        }
    }
}

/// `c - ctpop(~x)` → `ctpop(x) + (c - width)`, and `ctpop(~x) + c` → `(c + width) - ctpop(x)`
#[rule]
pub fn count_complement(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    match value {
        sub(imm(k), once(ctpop(x))) if c.sheds_not(x) => {
            replace!(c, add(ctpop(c.inverse(x)?), sub(k, bits)))
        }
        sum(once(ctpop(x)), imm(k)) if c.sheds_not(x) => {
            replace!(c, sub(add(k, bits), ctpop(c.inverse(x)?)))
        }
    }
}
