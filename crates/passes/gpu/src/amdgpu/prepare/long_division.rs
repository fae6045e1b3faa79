//! A division of 64 bits as a loop that finds one bit of the quotient on each trip.

use wavepass_ir::{BinOp, CastOp, Inst, IntPredicate, Intrinsic, Module, Op, Type, Value};

use crate::emit::Emitter;

const TOP: i64 = 63;

/// Each step leaves a simpler division in the place of the last.
pub(super) fn expand(m: &mut Module, division: Inst) {
    let mut next = Some(division);
    while let Some(inst) = next {
        let Op::Binary(op) = m[inst].op else { break };
        let (operands, ty) = ([0, 1].map(|it| m.operand(inst, it)), m.ty(inst));
        let e = &mut Emitter::at(m, inst);
        let (result, simpler) = match op {
            _ if ty != Type::I64 => {
                let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
                let [dividend, divisor] = operands.map(|it| e.resize(it, Type::I64, signed));
                let wide = e.apply(op, dividend, divisor);
                (e.convert(CastOp::Trunc, wide, ty), wide.as_inst())
            }
            BinOp::UDiv => (bit_by_bit(e, inst, operands), None),
            _ => {
                let frozen = operands.map(|it| e.freeze(it, "").into());
                let (result, simpler) = from_unsigned_quotient(e, op, frozen);
                (result, simpler.as_inst())
            }
        };
        m.replace_all_uses(inst, result);
        m.erase_inst(inst);
        next = simpler;
    }
}

/// The result of `op`, and the division that it is made from.
fn from_unsigned_quotient(e: &mut Emitter, op: BinOp, operands: [Value; 2]) -> (Value, Value) {
    if op == BinOp::URem {
        let [dividend, divisor] = operands;
        let quotient = e.apply(BinOp::UDiv, dividend, divisor);
        let multiple = e.apply(BinOp::Mul, divisor, quotient);
        return (e.apply(BinOp::Sub, dividend, multiple), quotient);
    }
    let signs = operands.map(|it| e.apply_const(BinOp::AShr, it, TOP));
    let (magnitude, sign) = if op == BinOp::SRem {
        let flipped = [0, 1].map(|it| e.apply(BinOp::Xor, operands[it], signs[it]));
        let [dividend, divisor] = [0, 1].map(|it| e.apply(BinOp::Sub, flipped[it], signs[it]));
        (e.apply(BinOp::URem, dividend, divisor), signs[0])
    } else {
        let [dividend, divisor] = [0, 1].map(|it| {
            let flipped = e.apply(BinOp::Xor, signs[it], operands[it]);
            e.apply(BinOp::Sub, flipped, signs[it])
        });
        let sign = e.apply(BinOp::Xor, signs[1], signs[0]);
        (e.apply(BinOp::UDiv, dividend, divisor), sign)
    };
    let flipped = e.apply(BinOp::Xor, magnitude, sign);
    (e.apply(BinOp::Sub, flipped, sign), magnitude)
}

fn bit_by_bit(e: &mut Emitter, inst: Inst, [dividend, divisor]: [Value; 2]) -> Value {
    use BinOp::*;
    use IntPredicate::{Eq, Ugt};
    let head = e.block_of(inst);
    let name = e.suffixed(head, "_udiv-special-cases");
    e.set_name(head, name);
    let end = e.cut_before(inst, "udiv-end");
    let [exit, body, preheader, aligning] =
        ["udiv-loop-exit", "udiv-do-while", "udiv-preheader", "udiv-bb1"]
            .map(|name| e.block_before(end, name));
    let [zero, top] = [0, TOP].map(|it| e.const_i64(Type::I64, it));

    let [divisor, dividend]: [Value; 2] = [divisor, dividend].map(|it| e.freeze(it, "").into());
    let [by_zero, of_zero] = [divisor, dividend].map(|it| e.compare(Eq, it, zero));
    let has_zero = e.apply(Or, by_zero, of_zero);
    let zeros = [divisor, dividend].map(|it| e.math(Intrinsic::CTLZ, &[it, Value::TRUE]));
    let lead = e.apply(Sub, zeros[0], zeros[1]);
    let is_smaller = e.compare(Ugt, lead, top);
    let gives_zero = e.choose(has_zero, Value::TRUE, is_smaller);
    let is_by_one = e.compare(Eq, lead, top);
    let at_once = e.choose(gives_zero, zero, dividend);
    let is_settled = e.choose(gives_zero, Value::TRUE, is_by_one);
    e.branch(is_settled, end, aligning);

    e.append_to(aligning);
    let (trips, spare) = (e.apply_const(Add, lead, 1), e.apply(Sub, top, lead));
    let first_bits = e.apply(Shl, dividend, spare);
    let skips = e.compare(Eq, trips, zero);
    e.branch(skips, exit, preheader);

    e.append_to(preheader);
    let (first_rest, limit) = (e.apply(LShr, dividend, trips), e.apply_const(Add, divisor, -1));
    e.jump(body);

    // The dividend's bits leave `bits` at the top, as those of the quotient enter at the bottom.
    e.append_to(body);
    let [found, left, rest, bits] = [(); 4].map(|()| e.phi(Type::I64, 2, ""));
    let (doubled, brought) = (e.apply_const(Shl, rest.into(), 1), e.apply(LShr, bits.into(), top));
    let (partial, shifted) = (e.apply(Or, doubled, brought), e.apply_const(Shl, bits.into(), 1));
    let (next_bits, room) = (e.apply(Or, found.into(), shifted), e.apply(Sub, limit, partial));
    let fits = e.apply(AShr, room, top);
    let (next_found, taken) = (e.apply_const(And, fits, 1), e.apply(And, fits, divisor));
    let (next_rest, next_left) =
        (e.apply(Sub, partial, taken), e.apply_const(Add, left.into(), -1));
    let is_last = e.compare(Eq, next_left, zero);
    e.branch(is_last, exit, body);

    e.append_to(exit);
    let [last_found, last_bits] = [(); 2].map(|()| e.phi(Type::I64, 2, ""));
    let shifted = e.apply_const(Shl, last_bits.into(), 1);
    let quotient = e.apply(Or, last_found.into(), shifted);
    e.jump(end);

    let start = e.block_start(end);
    e.go_to(start);
    let result = e.phi(Type::I64, 2, "");
    for (phi, entries) in [
        (found, [(zero, preheader), (next_found, body)]),
        (left, [(trips, preheader), (next_left, body)]),
        (rest, [(first_rest, preheader), (next_rest, body)]),
        (bits, [(first_bits, preheader), (next_bits, body)]),
        (last_found, [(zero, aligning), (next_found, body)]),
        (last_bits, [(first_bits, aligning), (next_bits, body)]),
        (result, [(quotient, exit), (at_once, head)]),
    ] {
        entries.into_iter().for_each(|(value, from)| e.add_incoming(phi, value, from));
    }
    result.into()
}
