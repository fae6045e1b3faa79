//! An interpreter for straight-line integer code that shares no arithmetic with the passes.

use std::collections::HashMap;

use wavepass_ir::{BinOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Module, Op, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    Number(i64),
    Poison,
    Undefined,
}

/// An integer, read both ways.
#[derive(Clone, Copy)]
struct Int {
    unsigned: i64,
    signed: i64,
}

fn wrap(value: i64, bits: u32) -> Int {
    Int { unsigned: value & ((1 << bits) - 1), signed: value << (64 - bits) >> (64 - bits) }
}

/// Runs the first function. `None` is poison.
pub fn evaluate(m: &Module, args: [Option<i64>; 2]) -> Outcome {
    let function = m.definitions().next().unwrap();
    let mut values: HashMap<Value, Option<i64>> =
        m.args(function).map(Value::from).zip(args).collect();
    for inst in m.function_insts(function) {
        let read = |&operand: &Value| {
            let number = values.get(&operand).copied().unwrap_or_else(|| {
                (!m.is_poison(operand)).then(|| m.as_u64(operand).unwrap_or(0) as i64)
            });
            number.map(|number| wrap(number, m.scalar_bits(m.ty(operand)).max(1)))
        };
        let operands: Vec<Option<Int>> = m.operands(inst).iter().map(read).collect();
        let result = match (m[inst].op, &operands[..]) {
            (Op::Ret, [result]) => {
                return result.map_or(Outcome::Poison, |int| Outcome::Number(int.unsigned));
            }
            (Op::Binary(op), &[a, b])
                if op.is_int_div_rem() && traps(op, a, b, m.scalar_bits(m.ty(inst))) =>
            {
                return Outcome::Undefined;
            }
            (Op::Select, &[condition, yes, no]) => condition
                .and_then(|condition| if condition.unsigned == 1 { yes } else { no })
                .map(|int| int.unsigned),
            (Op::Freeze, [value]) => Some(value.map_or(0, |int| int.unsigned)),
            _ => operands
                .into_iter()
                .collect::<Option<Vec<Int>>>()
                .and_then(|operands| compute(m, inst, &operands)),
        };
        values.insert(inst.into(), result);
    }
    unreachable!("the function returns")
}

fn traps(op: BinOp, a: Option<Int>, b: Option<Int>, bits: u32) -> bool {
    let may_be_min = a.is_none_or(|a| a.signed == -(1 << (bits - 1)));
    b.is_none_or(|b| {
        b.unsigned == 0 || (matches!(op, BinOp::SDiv | BinOp::SRem) && b.signed == -1 && may_be_min)
    })
}

fn compute(m: &Module, inst: Inst, operands: &[Int]) -> Option<i64> {
    let (bits, flags, a) = (m.scalar_bits(m.ty(inst)), m[inst].flags, operands[0]);
    let keeping = |flag: Flags, holds: bool| (holds || !flags.contains(flag)).then_some(());
    // The exact results on the unsigned and on the signed reading.
    let wrapping = |unsigned: i64, signed: i64| {
        keeping(Flags::NUW, wrap(unsigned, bits).unsigned == unsigned)
            .and(keeping(Flags::NSW, wrap(signed, bits).signed == signed))
            .map(|()| unsigned)
    };
    let b = *operands.get(1).unwrap_or(&a);
    let ((x, y), (s, t)) = ((a.unsigned, b.unsigned), (a.signed, b.signed));
    match m[inst].op {
        Op::Cast(CastOp::Trunc) => wrapping(x, s),
        Op::Cast(CastOp::ZExt) => keeping(Flags::NNEG, s >= 0).map(|()| x),
        Op::Cast(_) => Some(s),
        Op::ICmp(predicate) => {
            keeping(Flags::SAMESIGN, (s < 0) == (t < 0)).map(|()| compare(predicate, a, b).into())
        }
        Op::Binary(op) if op.is_shift() && y >= bits.into() => None,
        Op::Binary(op) => match op {
            BinOp::Add => wrapping(x + y, s + t),
            BinOp::Sub => wrapping(x - y, s - t),
            BinOp::Mul => wrapping(x * y, s * t),
            BinOp::Shl => wrapping(x << y, s << y),
            BinOp::LShr | BinOp::AShr => keeping(Flags::EXACT, x >> y << y == x)
                .map(|()| if op == BinOp::LShr { x } else { s } >> y),
            BinOp::UDiv => keeping(Flags::EXACT, x % y == 0).map(|()| x / y),
            BinOp::SDiv => keeping(Flags::EXACT, s % t == 0).map(|()| s / t),
            BinOp::URem => Some(x % y),
            BinOp::SRem => Some(s % t),
            BinOp::And => Some(x & y),
            BinOp::Or => keeping(Flags::DISJOINT, x & y == 0).map(|()| x | y),
            _ => Some(x ^ y),
        },
        _ => match m.called_intrinsic(inst).unwrap() {
            Intrinsic::UMIN => Some(x.min(y)),
            Intrinsic::UMAX => Some(x.max(y)),
            Intrinsic::SMIN => Some(s.min(t)),
            Intrinsic::SMAX => Some(s.max(t)),
            Intrinsic::ABS => (y == 0 || wrap(s.abs(), bits).signed >= 0).then_some(s.abs()),
            Intrinsic::FSHL => {
                Some((x << bits | y) << (operands[2].unsigned % i64::from(bits)) >> bits)
            }
            Intrinsic::FSHR => Some((x << bits | y) >> (operands[2].unsigned % i64::from(bits))),
            other => panic!("the interpreter lacks {other:?}"),
        },
    }
}

fn compare(predicate: IntPredicate, a: Int, b: Int) -> bool {
    use IntPredicate::*;
    let order =
        if predicate.is_signed() { a.signed.cmp(&b.signed) } else { a.unsigned.cmp(&b.unsigned) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}
