//! An interpreter for loop-free integer code that shares no arithmetic with the passes.

use std::collections::HashMap;

use wavepass_ir::{BinOp, Block, CastOp, Flags, Inst, IntPredicate, Intrinsic, Module, Op, Value};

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

/// Runs the first function, which has no loop. `None` is poison.
pub fn evaluate(m: &Module, args: [Option<i64>; 2]) -> Outcome {
    let function = m.definitions().next().unwrap();
    // What an alloca holds is kept as its value.
    let mut values: HashMap<Value, Option<i64>> =
        m.args(function).map(Value::from).zip(args).collect();
    let (mut from, mut next) = (None, m.first_inst(m.entry_block(function)));
    while let Some(inst) = next {
        next = m.next_inst(inst);
        let read = |&operand: &Value| {
            let number = values.get(&operand).copied().unwrap_or_else(|| {
                (!m.is_poison(operand)).then(|| m.as_u64(operand).unwrap_or(0) as i64)
            });
            number.map(|number| {
                wrap(
                    number,
                    Some(m.scalar_bits(m.ty(operand))).filter(|&bits| bits > 0).unwrap_or(4),
                )
            })
        };
        let operands: Vec<Option<Int>> = m.operands(inst).iter().map(read).collect();
        let number = |int: &Option<Int>| int.map(|int| int.unsigned);
        let result = match (m[inst].op, &operands[..]) {
            (Op::Ret, [result]) => return number(result).map_or(Outcome::Poison, Outcome::Number),
            (Op::Br | Op::Switch, [tested, ..]) => {
                let Some(target) = successor(m, inst, number(tested)) else { break };
                (from, next) = (Some(m.block_of(inst)), m.first_inst(target));
                continue;
            }
            (Op::Unreachable, _) => break,
            (_, [holds, _]) if m.called_intrinsic(inst) == Some(Intrinsic::ASSUME) => {
                match number(holds) {
                    Some(1) => continue,
                    _ => break,
                }
            }
            (Op::Binary(op), &[a, b])
                if op.is_int_div_rem() && traps(op, a, b, m.scalar_bits(m.ty(inst))) =>
            {
                break;
            }
            (Op::Phi, _) => number(&operands[m.incoming_index(inst, from.unwrap()).unwrap()]),
            (Op::Alloca { .. }, _) => None,
            (Op::Load(_), [held]) => number(held),
            (Op::Store(_), [value, _]) => {
                values.insert(m.operand(inst, 1), number(value));
                continue;
            }
            (Op::Select, [condition, yes, no]) => number(condition)
                .and_then(|condition| number(if condition == 1 { yes } else { no })),
            (Op::Freeze, [value]) => number(value).or(Some(0)),
            _ => operands
                .into_iter()
                .collect::<Option<Vec<Int>>>()
                .and_then(|operands| compute(m, inst, &operands)),
        };
        values.insert(inst.into(), result);
    }
    Outcome::Undefined
}

/// `None` for a branch on poison.
fn successor(m: &Module, terminator: Inst, tested: Option<i64>) -> Option<Block> {
    if let Some((_, yes, no)) = m.as_conditional_branch(terminator) {
        return Some(if tested? == 1 { yes } else { no });
    }
    m.as_jump(terminator).or_else(|| {
        let tested = tested? as u64;
        let case = m.cases(terminator).find(|case| m.as_u64(case.0) == Some(tested));
        Some(case.map_or(m.successor(terminator, 0), |case| case.1))
    })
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
            Intrinsic::USUB_SAT => Some((x - y).max(0)),
            Intrinsic::CTPOP => Some(x.count_ones().into()),
            Intrinsic::CTLZ => (x != 0 || y == 0).then_some((x.leading_zeros() + bits - 64).into()),
            Intrinsic::CTTZ => (x != 0 || y == 0).then_some(x.trailing_zeros().min(bits).into()),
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
