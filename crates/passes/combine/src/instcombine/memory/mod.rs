//! Rules for addresses and for accesses to memory.

pub mod allocas;
pub mod gep;
pub mod loads;
pub mod stores;
pub mod transfers;

use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Access, MdKind};
use wavepass_transform::are_identical;

use crate::instcombine::prelude::*;

/// How far back a load or a store looks for another access to its address.
const MAX_SCAN: usize = 6;

/// The metadata that describes the memory rather than the value.
pub const ALIASING: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NOALIAS_ADDRSPACE,
];

fn can_be_atomic(m: &Module, ty: Type) -> bool {
    m.is_int(ty) || m.is_ptr(ty) || m.is_float(ty)
}

/// The number of parts in which a simple access of type `ty` is done.
fn unpacked_count(c: &Combiner, ty: Type, access: Access) -> Option<u64> {
    let count = c.element_count(ty).filter(|_| access.is_simple() && c.is_aggregate(ty))?;
    let splits = match c.as_struct(ty) {
        Some(_) => !c.is_scalable(ty) && !c.struct_layout(ty).has_padding,
        None => count <= c.settings.max_unpacked_elements,
    };
    (count == 1 || splits).then_some(count)
}

/// The address of one part of an aggregate, and how to access it.
fn part_address(
    c: &mut Combiner,
    ty: Type,
    pointer: Value,
    access: Access,
    index: u64,
    name: &[u8],
) -> Option<(Value, Access)> {
    let (index_type, offset) = match c.as_struct(ty) {
        Some(_) => (Type::I32, c.struct_layout(ty).offsets[index as usize]),
        None => (Type::I64, index * c.alloc_size(c.element_type(ty, 0)?)),
    };
    let operands = [pointer, c.null(index_type), c.const_u64(index_type, index)];
    let address = c.emit_op(Op::Gep(ty), Flags::INBOUNDS, c.ty(pointer), &operands, name);
    Some((address, Access::simple(access.align.at_offset(offset))))
}

/// Whether two pointers are one value, or the same computation.
fn is_same_address(c: &Combiner, a: Value, b: Value) -> bool {
    let is_twin = |(a, b): (Inst, Inst)| {
        matches!(c[a].op, Op::Gep(_) | Op::Cast(_) | Op::Phi) && are_identical(c, a, b)
    };
    a == b || a.as_inst().zip(b.as_inst()).is_some_and(is_twin)
}

fn is_invalid_null(c: &Combiner, pointer: Value) -> bool {
    c.is_null(pointer) && !is_null_defined(c, Some(c.function), c.ty(pointer))
}

/// The instructions before `inst` in its block, nearest first.
fn earlier(m: &Module, inst: Inst) -> impl Iterator<Item = Inst> {
    std::iter::successors(m.prev_inst(inst), |&at| m.prev_inst(at))
}

impl Combiner<'_> {
    /// The cast that reads the same bits as another type.
    pub fn reinterpreting_cast(&self, from: Type, to: Type) -> Option<CastOp> {
        let is_address = |pointer: Type, int: Type| {
            self.address_space(pointer).is_some_and(|space| {
                !self.data_layout.is_non_integral(space)
                    && self.int_bits(int) == Some(self.data_layout.pointer_bits(space))
            })
        };
        if from == to || self.is_valid_cast(BitCast, from, to) {
            return Some(BitCast);
        }
        is_address(from, to).then_some(PtrToInt).or(is_address(to, from).then_some(IntToPtr))
    }
}
