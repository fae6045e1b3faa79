//! Intrinsics of AMDGPU and NVPTX.

use wavepass_ir::AttrKind::InReg;
use wavepass_ir::{AttrPlace, Bundles, CallingConv as C, Inst, Intrinsic as I, Module, Op, Type};

use super::Call;
use crate::{Check, nodes, require};

const FLAT: u32 = 0;
const GLOBAL: u32 = 1;
const CONSTANT: u32 = 4;
const LAST_KNOWN_SPACE: u32 = 9;

pub(super) fn check(call: &Call) -> Check {
    let &Call { m, args, .. } = call;
    let space = || m.address_space(call.ty(0)).unwrap_or(FLAT);
    match call.id {
        I::AMDGCN_KILL if matches!(m[call.inst].op, Op::CallBr(_)) => check_kill(m, call.inst)?,
        I::AMDGCN_CS_CHAIN => check_chain(call)?,
        I::AMDGCN_INIT_EXEC_FROM_INPUT => require!(
            args[0].as_arg().is_some_and(|arg| m.arg_attrs(arg).has(InReg)),
            "the input must be an 'inreg' parameter of the caller"
        ),
        I::AMDGCN_SET_INACTIVE_CHAIN_ARG => {
            require!(is_chain(m[call.caller].conv), "the caller must have a chain convention");
            require!(
                !call.has_attr(1, InReg)
                    && args[1].as_arg().is_some_and(|it| !m.arg_attrs(it).has(InReg)),
                "the value for inactive lanes must be a parameter of the caller, and not 'inreg'"
            );
        }
        I::AMDGCN_CALL_WHOLE_WAVE => check_whole_wave(call)?,
        I::AMDGCN_S_PREFETCH_DATA => require!(
            matches!(space(), FLAT | GLOBAL | CONSTANT) || space() > LAST_KNOWN_SPACE,
            "the pointer must be flat, global or constant"
        ),
        I::AMDGCN_MFMA_SCALE_F32_16X16X128_F8F6F4 | I::AMDGCN_MFMA_SCALE_F32_32X32X64_F8F6F4 => {
            check_formats(call, [(0, 3), (1, 4)], 1)?;
        }
        I::AMDGCN_WMMA_F32_16X16X128_F8F6F4
        | I::AMDGCN_WMMA_SCALE_F32_16X16X128_F8F6F4
        | I::AMDGCN_WMMA_SCALE16_F32_16X16X128_F8F6F4 => check_formats(call, [(1, 0), (3, 2)], 2)?,
        I::NVVM_SETMAXNREG_INC_SYNC_ALIGNED_U32 | I::NVVM_SETMAXNREG_DEC_SYNC_ALIGNED_U32 => {
            require!(
                call.number(0).is_multiple_of(8),
                "the register count must be a multiple of 8"
            );
        }
        _ if call.name.starts_with(b"amdgcn.cooperative.atomic.") => {
            require!(matches!(space(), FLAT | GLOBAL), "the pointer must be flat or global");
            let scope = nodes::operands(m, call.metadata(args.len() - 1));
            require!(
                matches!(*scope, [name] if nodes::string(m, name).is_some()),
                "the last argument must be a node that holds one string"
            );
        }
        _ => {}
    }
    Ok(())
}

fn is_chain(conv: C) -> bool {
    matches!(conv, C::AMDGPU_CS_CHAIN | C::AMDGPU_CS_CHAIN_PRESERVE)
}

fn is_unreachable(m: &Module, inst: Option<Inst>) -> bool {
    inst.is_some_and(|inst| {
        m[inst].op == Op::Unreachable || m.called_intrinsic(inst) == Some(I::AMDGCN_UNREACHABLE)
    })
}

fn check_kill(m: &Module, callbr: Inst) -> Check {
    require!(m.call_site(callbr).bundles == Bundles::NONE, "'callbr' takes no operand bundle");
    require!(
        m.successor_count(callbr) == 2 && is_unreachable(m, m.first_inst(m.successor(callbr, 1))),
        "'callbr' needs one indirect target, which starts with 'unreachable'"
    );
    Ok(())
}

fn check_chain(call: &Call) -> Check {
    let (m, conv) = (call.m, call.m[call.caller].conv);
    let shaders =
        [C::AMDGPU_CS, C::AMDGPU_ES, C::AMDGPU_GS, C::AMDGPU_HS, C::AMDGPU_LS, C::AMDGPU_VS];
    require!(
        is_chain(conv) || shaders.contains(&conv),
        "the caller must be a chain function, or a shader other than a pixel shader"
    );
    require!(
        call.has_attr(2, InReg) && !call.has_attr(3, InReg),
        "the SGPR arguments must be 'inreg', and the VGPR arguments must not"
    );
    require!(is_unreachable(m, m.next_inst(call.inst)), "'unreachable' must follow");
    Ok(())
}

fn check_whole_wave(call: &Call) -> Check {
    let m = call.m;
    let callee = call.args[0].as_function().filter(|&it| m[it].conv == C::AMDGPU_GFX_WHOLE_WAVE);
    let Some(callee) = callee else {
        return Err("the first argument must be an 'amdgpu_gfx_whole_wave' function".to_owned());
    };
    let params = &m.signature(m[callee].ty).params;
    let agrees = |index: usize| {
        let in_register = m.attrs_at(m[callee].attrs, AttrPlace::Param(index)).has(InReg);
        call.ty(index) == params[index] && call.has_attr(index, InReg) == in_register
    };
    require!(
        params.len() == call.args.len() && (1..params.len()).all(agrees),
        "the arguments must match the callee's parameters after its first, in type and in 'inreg'"
    );
    Ok(())
}

/// Checks each matrix against the argument that gives its format.
fn check_formats(call: &Call, matrices: [(usize, usize); 2], scale: u32) -> Check {
    const REGISTERS: [u32; 5] = [8, 8, 6, 6, 4];
    for (matrix, format) in matrices {
        call.check_limits(format, &[4])?;
        let (ty, needed) = (call.ty(matrix), REGISTERS[call.number(format) as usize] * scale);
        let lanes = call.m.fixed_lanes(ty).filter(|_| call.m.scalar_type(ty) == Type::I32);
        require!(
            lanes.is_some_and(
                |lanes| lanes >= needed && REGISTERS.map(|it| it * scale).contains(&lanes)
            ),
            "argument {} must be <{needed} x i32>, or the vector of a wider format",
            matrix + 1
        );
    }
    Ok(())
}
