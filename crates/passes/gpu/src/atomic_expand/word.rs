//! A byte or a half, as a field of the word that holds it.

use wavepass_ir::{Access, Align, BinOp, CastOp, Flags, Inst, Intrinsic, Op, RmwOp, Type, Value};
use wavepass_target::atomics::ATOMIC_WORD;

use super::{Replacement, Update, copy_memory_hints};
use crate::emit::Emitter;

pub(super) const WORD: Type = Type::I32;

pub(super) struct Field {
    ty: Type,
    /// The integer of the same size.
    bits: Type,
    /// The address of the word.
    pub address: Value,
    pub align: Align,
    offset: Value,
    pub mask: Value,
    /// The mask of the other bits.
    pub rest: Value,
}

impl Field {
    pub fn locate(e: &mut Emitter, ty: Type, pointer: Value, align: Align) -> Self {
        let (size, pointer_type) = (e.store_size(ty), e.ty(pointer));
        let index_type = e.index_type(pointer_type);
        let (mut address, mut byte) = (pointer, e.null(index_type));
        if align.bytes() < ATOMIC_WORD {
            let low = e.const_u64(index_type, ATOMIC_WORD - 1);
            let high = e.const_i64(index_type, -(ATOMIC_WORD as i64));
            let types = [pointer_type, index_type];
            address =
                e.intrinsic_named(Intrinsic::PTRMASK, &types, &[pointer, high], "AlignedAddr");
            let number = e.convert(CastOp::PtrToInt, pointer, index_type);
            byte = e.binary(BinOp::And, number, low, "PtrLSB");
        }
        if e.data_layout.is_big_endian() {
            byte = e.apply_const(BinOp::Xor, byte, (ATOMIC_WORD - size) as i64);
        }
        let offset = e.apply_const(BinOp::Shl, byte, 3);
        let offset = e.int_cast(offset, WORD, false, "ShiftAmt");
        let ones = e.const_u64(WORD, (1 << (size * 8)) - 1);
        let mask = e.binary(BinOp::Shl, ones, offset, "Mask");
        Self {
            ty,
            bits: e.int_type(e.size_in_bits(ty) as u32),
            address,
            align: Align::from_log2(ATOMIC_WORD.ilog2()),
            offset,
            mask,
            rest: e.not(mask, "Inv_Mask"),
        }
    }

    /// A word that has `value` in the field, and zeros elsewhere.
    pub fn place(&self, e: &mut Emitter, value: Value, name: &str) -> Value {
        let bits = e.convert(CastOp::BitCast, value, self.bits);
        let wide = e.convert(CastOp::ZExt, bits, WORD);
        e.binary(BinOp::Shl, wide, self.offset, name)
    }

    pub fn read(&self, e: &mut Emitter, word: Value) -> Value {
        let low = e.binary(BinOp::LShr, word, self.offset, "shifted");
        let bits = e.cast(CastOp::Trunc, low, self.bits, "extracted");
        e.convert(CastOp::BitCast, bits, self.ty)
    }

    pub fn write(&self, e: &mut Emitter, word: Value, value: Value) -> Value {
        let bits = e.convert(CastOp::BitCast, value, self.bits);
        let wide = e.cast(CastOp::ZExt, bits, WORD, "extended");
        let placed = e.binary_with(BinOp::Shl, Flags::NUW, wide, self.offset, "shifted");
        let others = e.binary(BinOp::And, word, self.rest, "unmasked");
        e.binary(BinOp::Or, others, placed, "inserted")
    }
}

/// A bitwise update can take in the whole word, with an operand that spares the other bits.
pub(super) fn widen_bitwise(e: &mut Emitter, inst: Inst) -> Replacement {
    let Update { op, access, pointer, operand } = Update::of(e, inst);
    let field = Field::locate(e, e.ty(inst), pointer, access.align);
    let mut operand = field.place(e, operand, "ValOperand_Shifted");
    if op == RmwOp::And {
        operand = e.binary(BinOp::Or, operand, field.rest, "AndOperand");
    }
    let op = Op::AtomicRmw(op, Access { align: field.align, volatile: false, ..access });
    let atomic = e.inst(op, WORD, &[field.address, operand], "");
    copy_memory_hints(e, atomic, inst);
    Replacement { result: field.read(e, atomic.into()), atomic }
}
