//! Shifts that cost nothing, because they sink into the expression.

use super::in_range;
use crate::instcombine::prelude::*;

/// `((x >> a) & c) >> b` → `(x >> (a + b)) & (c >> b)`, for any expression that absorbs the shift
#[rule]
pub fn shift_in_place(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (Shl | LShr), x, int(amount)) => {
            let amount =
                in_range(&amount).filter(|&amount| absorbs_shift(c, x, (op, amount), 0))?;
            absorb_shift(c, x, (op, amount)).map(Replaced)
        }
    }
}

/// The operation, the shifted value and the constant amount of a `shl` or an `lshr`.
fn as_logical_shift(m: &Module, value: Value) -> Option<(BinOp, Value, u32)> {
    find!(m, value, binary(op @ (Shl | LShr), x, int(amount)) => (op, x, in_range(&amount)?))
}

/// The places of the operands that a shift of `value` passes on to.
fn shifted_operands(m: &Module, value: Value) -> Option<std::ops::Range<usize>> {
    match m.op(value)? {
        Op::Binary(And | Or | Xor) | Op::Phi => Some(0..m.operands(value).len()),
        Op::Select => Some(1..3),
        _ => None,
    }
}

fn absorbs_shift(c: &Combiner, value: Value, (op, amount): (BinOp, u32), depth: u32) -> bool {
    const MAX_DEPTH: u32 = 32;
    if value.is_constant() || !c.has_one_use(value) || depth == MAX_DEPTH {
        return c.is_immediate(value);
    }
    if let Some(factor) = find!(c, value, mul(_, int(factor)) => factor) {
        return op == LShr && factor.is_negated_power_of_two() && factor.trailing_zeros() == amount;
    }
    let Some((inner, x, first)) = as_logical_shift(c, value) else {
        return shifted_operands(c, value).is_some_and(|mut places| {
            places.all(|index| absorbs_shift(c, c.operand(value, index), (op, amount), depth + 1))
        });
    };
    let lost = || {
        ApInt::low_bits_set(c.width(x), amount).shl(if inner == Shl {
            c.width(x) - first
        } else {
            first - amount
        })
    };
    inner == op || first == amount || (first > amount && c.facts().is_masked_zero(x, &lost()))
}

fn absorb_shift(c: &mut Combiner, value: Value, (op, amount): (BinOp, u32)) -> Option<Value> {
    let Some(inst) = value.as_inst() else { return Some(c.emit(op, value, i64::from(amount))) };
    c.requeue(inst);
    if let Some((Mul, x, _)) = c.as_binary(value) {
        let masked = c.at(inst, |c| emit!(c, and(neg(x), lshr(-1, amount))));
        c.take_name(masked, value);
        return Some(masked);
    }
    let Some((inner, x, first)) = as_logical_shift(c, value) else {
        for index in shifted_operands(c, value)? {
            let shifted = absorb_shift(c, c.operand(value, index), (op, amount))?;
            c.set(value, index, shifted);
        }
        return Some(value);
    };
    let total = match if inner == op { first + amount } else { first - amount } {
        total if total >= c.width(x) => return Some(c.int(x, 0)),
        0 => {
            let mask = c.emit(op, -1, i64::from(amount));
            let masked = c.at(inst, |c| c.emit(And, x, mask));
            c.set_location(masked, c[c.current].loc);
            c.take_name(masked, value);
            return Some(masked);
        }
        total => c.int(x, i64::from(total)),
    };
    c.set_flags(value, Flags::empty());
    c.set(value, 1, total);
    Some(value)
}
