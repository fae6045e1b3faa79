//! The costs that LLVM assumes when it knows nothing of the target.

use wavepass_ir::{BinOp, CastOp, Function, Inst, Module, Op};

use super::addressing::Address;
use super::intrinsics::leaves_no_code;
use super::vectors::Movement;
use super::{CostKind, EXPENSIVE};
use crate::shape::Shape;

pub(super) const LOAD_LATENCY: u32 = 4;
const FLOAT_LATENCY: u32 = 3;

pub(super) fn cost(m: &Module, inst: Inst, kind: CostKind) -> u32 {
    let source = || m.ty(m.operand(inst, 0));
    match m[inst].op {
        Op::Freeze | Op::ExtractValue(_) => 0,
        Op::Phi => u32::from(kind == CostKind::Throughput),
        Op::InsertValue(_) => u32::from(kind != CostKind::Throughput),
        Op::Alloca { .. } => u32::from(!m.is_static_alloca(inst)),
        Op::Load(_) if kind == CostKind::Latency => LOAD_LATENCY,
        Op::FNeg => binary(BinOp::FSub, kind),
        Op::Binary(op) => binary(op, kind),
        Op::ShuffleVector(mask) => m.fixed_lanes(source()).map_or(1, |len| {
            let is_unary = m.is_undef_or_poison(m.operand(inst, 1));
            Movement::of_shuffle(len, &m[mask], is_unary).len() as u32
        }),
        Op::Cast(op) => {
            let shapes = Shape::of(m, source()).zip(Shape::of(m, m.ty(inst)));
            let is_free = shapes.is_some_and(|(from, to)| is_free_cast(m, op, from, to));
            u32::from(!is_free && source() != m.ty(inst))
        }
        Op::Gep(_) => {
            u32::from(!Address::of(m, inst, m.operands(inst)).is_some_and(Address::is_plain))
        }
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => match m.called_intrinsic(inst) {
            Some(intrinsic) => u32::from(!leaves_no_code(intrinsic)),
            None => call(m, inst),
        },
        _ => 1,
    }
}

pub(super) fn binary(op: BinOp, kind: CostKind) -> u32 {
    match op {
        BinOp::FDiv | BinOp::FRem => EXPENSIVE,
        _ if op.is_int_div_rem() => EXPENSIVE,
        _ if op.is_float() && kind == CostKind::Latency => FLOAT_LATENCY,
        _ => 1,
    }
}

/// Whether the data layout alone shows that the cast needs no code.
pub(super) fn is_free_cast(m: &Module, op: CastOp, from: Shape, to: Shape) -> bool {
    let is_native = |bits| m.data_layout.is_legal_int(bits);
    let (from_bits, to_bits) = (from.lane.bits(), to.lane.bits());
    match op {
        CastOp::IntToPtr => is_native(from_bits) && from_bits <= to_bits,
        CastOp::PtrToInt => is_native(to_bits) && to_bits >= from_bits,
        CastOp::PtrToAddr => is_native(to_bits),
        CastOp::BitCast => from == to,
        CastOp::Trunc => is_native(to.bits()),
        _ => false,
    }
}

fn call(m: &Module, call: Inst) -> u32 {
    let Some(callee) = m.called_function(call) else { return m.call_args(call).len() as u32 + 1 };
    if stays_a_call(m, callee) { m.args(callee).len() as u32 + 1 } else { 1 }
}

/// Whether a call of `callee` is still a call in machine code.
pub fn stays_a_call(m: &Module, callee: Function) -> bool {
    let is_builtin = !m.global(callee).linkage.is_local() && is_c_builtin(m.name(callee));
    !is_builtin && !m.has_intrinsic_name(callee)
}

/// Functions of the C library that are expected to become one instruction.
fn is_c_builtin(name: &[u8]) -> bool {
    const IN_THREE_WIDTHS: &str = "copysign fabs fmin fmax sin cos tan asin acos atan atan2 sinh \
                                   cosh tanh sqrt exp10 pow exp2";
    const OTHERS: &str = "floor floorf ceil round ffs ffsl abs labs llabs";
    let is_form_of =
        |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some(b"" | b"f" | b"l"));
    name.len() <= "copysignf".len()
        && (IN_THREE_WIDTHS.split(' ').any(is_form_of)
            || OTHERS.split(' ').any(|other| other.as_bytes() == name))
}
