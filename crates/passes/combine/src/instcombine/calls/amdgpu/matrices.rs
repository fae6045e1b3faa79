//! Rules for AMDGPU's matrix intrinsics.

use super::call_again;
use crate::instcombine::prelude::*;

/// How many bits an element has in the format with this number.
fn element_bits(format: &ApInt) -> Option<u32> {
    [8, 8, 6, 6, 4].get(format.to_u32()? as usize).copied()
}

/// Cuts each matrix, given by its place and format, to `registers_per_bit` for each bit of an element.
fn narrow_matrices(
    c: &mut Combiner,
    matrices: [(usize, ApInt); 2],
    registers_per_bit: u32,
) -> Outcome {
    let (call, mut args) = (Value::from(c.current), Values::from_slice(c.call_args(c.current)));
    let needs = [element_bits(&matrices[0].1)?, element_bits(&matrices[1].1)?];
    for ((index, _), bits) in matrices.into_iter().zip(needs) {
        let (matrix, needed) = (args[index], bits * registers_per_bit);
        if c.fixed_lanes(c.ty(matrix))? > needed {
            let (narrow, start) =
                (c.vector_type(c.scalar_type(c.ty(matrix)), needed), c.const_u64(Type::I64, 0));
            let part = c.new_call(
                Intrinsic::VECTOR_EXTRACT,
                &[narrow, c.ty(matrix)],
                &[matrix, start],
                Flags::empty(),
            );
            args[index] = c.place(part, "");
        }
    }
    (args[..] != *c.call_args(c.current)).then_some(())?;
    call_again(c, call, c.called_intrinsic(call)?, c.ty(call), &args).map(Replaced)
}

/// `mfma.f8f6f4(<8 x i32> a, ..., fp4)` → `mfma.f8f6f4(<4 x i32> a, ..., fp4)`
#[rule]
pub fn drop_unread_registers(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            AMDGCN_MFMA_SCALE_F32_16X16X128_F8F6F4 | AMDGCN_MFMA_SCALE_F32_32X32X64_F8F6F4,
            _,
            _,
            _,
            int(first),
            int(second),
        ) => narrow_matrices(c, [(0, first), (1, second)], 1),
        call(
            AMDGCN_WMMA_F32_16X16X128_F8F6F4
            | AMDGCN_WMMA_SCALE_F32_16X16X128_F8F6F4
            | AMDGCN_WMMA_SCALE16_F32_16X16X128_F8F6F4,
            int(first),
            _,
            int(second),
        ) => narrow_matrices(c, [(1, first), (3, second)], 2),
    }
}
