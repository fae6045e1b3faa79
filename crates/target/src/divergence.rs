//! Which values differ between the lanes of a wave whatever their operands, and which never do.

use wavepass_ir::{
    Arg, AttrKind, BinOp, CallingConv, CastOp, Function, Inst, Intrinsic, Module, Op, Type, Value,
};

use crate::address_space::{amdgpu, nvptx};
use crate::divergence_tables::{DIVERGENT, UNIFORM};
use crate::launch_bounds::required_group_size;
use crate::{Amdgcn, Feature, Subtarget, is_amdgpu_graphics};

/// Why a value differs between lanes even if its operands do not.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DivergenceSource {
    /// Each lane is passed its own.
    Argument,
    /// A load from memory that is, or may be, private to a lane.
    PrivateLoad,
    /// A flat address of private memory, where each lane has its own.
    PrivateAddress,
    /// Lanes take turns, and each sees what the last one did.
    Atomic,
    /// The target lists it, as it does the lane's id.
    Intrinsic,
    /// A vector register, by inline assembly or `llvm.read_register`.
    Register,
    /// The callee might do anything.
    Call,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LaneVerdict {
    AsOperands,
    Uniform,
    Divergent(DivergenceSource),
}

impl LaneVerdict {
    fn divergent_if(condition: bool, source: DivergenceSource) -> Self {
        if condition { Self::Divergent(source) } else { Self::AsOperands }
    }
}

/// Whether all lanes get the same result from `intrinsic`, whatever its operands.
pub fn is_always_uniform(intrinsic: Intrinsic) -> bool {
    UNIFORM.contains(&intrinsic)
}

/// The rules for one function.
pub struct LaneRules<'m> {
    m: &'m Module,
    conv: CallingConv,
    /// `None` for NVPTX.
    gpu: Option<Amdgcn>,
    group_size: Option<[u64; 3]>,
}

impl<'m> LaneRules<'m> {
    /// `None` if nothing in the function can diverge.
    pub fn of(m: &'m Module, function: Function) -> Option<Self> {
        let gpu = match Subtarget::of(m, function) {
            Subtarget::Amdgcn(gpu) => Some(gpu),
            Subtarget::Nvptx => None,
            _ => return None,
        };
        let group_size = required_group_size(m, function);
        let has_one_lane = gpu.is_some_and(|gpu| match group_size {
            Some(size) => size == [1; 3],
            None => gpu.work_group_sizes(m, function).is_ok_and(|sizes| sizes.max == 1),
        });
        (!has_one_lane).then_some(Self { m, conv: m[function].conv, gpu, group_size })
    }

    pub fn is_divergent_argument(&self, arg: Arg) -> bool {
        let has = |kind| self.m.arg_attrs(arg).has(kind);
        match self.conv {
            conv if self.gpu.is_none() => conv != CallingConv::PTX_KERNEL,
            CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL => false,
            conv => {
                let is_graphics =
                    is_amdgpu_graphics(conv) && conv != CallingConv::AMDGPU_GFX_WHOLE_WAVE;
                !(has(AttrKind::InReg) || is_graphics && has(AttrKind::ByVal))
            }
        }
    }

    /// `low_zeros` tells how many low bits of a value are known to be zero.
    pub fn verdict(&self, inst: Inst, low_zeros: &dyn Fn(Value) -> u32) -> LaneVerdict {
        match &self.gpu {
            Some(gpu) if self.is_wave_number(gpu, inst, low_zeros) => LaneVerdict::Uniform,
            Some(gpu) => self.amdgcn_verdict(gpu, inst),
            None => self.nvptx_verdict(inst),
        }
    }

    fn space_of_operand(&self, inst: Inst) -> Option<u32> {
        self.m.address_space(self.m.scalar_type(self.m.ty(self.m.operand(inst, 0))))
    }

    fn nvptx_verdict(&self, inst: Inst) -> LaneVerdict {
        use DivergenceSource::*;
        match self.m[inst].op {
            Op::Load(_) => {
                let is_private =
                    matches!(self.space_of_operand(inst), Some(nvptx::GENERIC | nvptx::LOCAL));
                LaneVerdict::divergent_if(is_private, PrivateLoad)
            }
            Op::Call(_) if self.m.called_intrinsic(inst).is_some() => {
                LaneVerdict::Divergent(Intrinsic)
            }
            Op::Call(_) => LaneVerdict::Divergent(Call),
            _ => LaneVerdict::divergent_if(self.m.is_atomic(inst), Atomic),
        }
    }

    fn amdgcn_verdict(&self, gpu: &Amdgcn, inst: Inst) -> LaneVerdict {
        use DivergenceSource::{Atomic, Call, PrivateLoad, Register};
        let m = self.m;
        match m[inst].op {
            Op::Load(_) => {
                let is_private =
                    matches!(self.space_of_operand(inst), Some(amdgpu::FLAT | amdgpu::PRIVATE));
                LaneVerdict::divergent_if(is_private, PrivateLoad)
            }
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => LaneVerdict::Divergent(Atomic),
            Op::Cast(CastOp::AddrSpaceCast) => self.cast_verdict(gpu, inst),
            Op::ExtractValue(path) if self.is_scalar_field(m.operand(inst, 0), &m[path]) => {
                LaneVerdict::Uniform
            }
            Op::Call(_) => match (m.called_function(inst), has_scalar_outputs(m, inst, None)) {
                (Some(callee), _) if m.has_intrinsic_name(callee) => m[callee]
                    .intrinsic()
                    .map_or(LaneVerdict::AsOperands, |it| self.intrinsic_verdict(gpu, inst, it)),
                (_, Some(true)) => LaneVerdict::Uniform,
                (_, Some(false)) => LaneVerdict::Divergent(Register),
                (_, None) => LaneVerdict::Divergent(Call),
            },
            Op::Invoke(_) => LaneVerdict::Divergent(Call),
            _ => LaneVerdict::AsOperands,
        }
    }

    fn cast_verdict(&self, gpu: &Amdgcn, cast: Inst) -> LaneVerdict {
        let is_per_lane = gpu.has(Feature::GLOBALLY_ADDRESSABLE_SCRATCH)
            && self.space_of_operand(cast) == Some(amdgpu::PRIVATE)
            && self.m.address_space(self.m.scalar_type(self.m.ty(cast))) == Some(amdgpu::FLAT);
        LaneVerdict::divergent_if(is_per_lane, DivergenceSource::PrivateAddress)
    }

    fn intrinsic_verdict(&self, gpu: &Amdgcn, call: Inst, intrinsic: Intrinsic) -> LaneVerdict {
        let varies_along = |axis: usize| {
            let is_fixed =
                |size: [u64; 3]| size[axis] == 1 || self.rows_align(gpu.wave_size.into());
            !self.group_size.is_some_and(is_fixed)
        };
        let is_listed = match intrinsic {
            Intrinsic::READ_REGISTER => {
                return LaneVerdict::divergent_if(
                    reads_vector_register(self.m, call),
                    DivergenceSource::Register,
                );
            }
            Intrinsic::AMDGCN_ADDRSPACECAST_NONNULL => return self.cast_verdict(gpu, call),
            _ if UNIFORM.binary_search(&intrinsic).is_ok() => return LaneVerdict::Uniform,
            Intrinsic::AMDGCN_WORKITEM_ID_Y => varies_along(1),
            Intrinsic::AMDGCN_WORKITEM_ID_Z => varies_along(2),
            _ => DIVERGENT.binary_search(&intrinsic).is_ok(),
        };
        LaneVerdict::divergent_if(is_listed, DivergenceSource::Intrinsic)
    }

    /// Whether the work-group is one row, or has rows of a power of two no less than `min_length`.
    fn rows_align(&self, min_length: u64) -> bool {
        self.group_size
            .is_some_and(|[x, y, z]| y <= 1 && z <= 1 || x.is_power_of_two() && x >= min_length)
    }

    /// Whether `inst` keeps only those bits of the x id that all lanes of a wave share.
    fn is_wave_number(&self, gpu: &Amdgcn, inst: Inst, low_zeros: &dyn Fn(Value) -> u32) -> bool {
        let is_id = |value| self.m.called_intrinsic(value) == Some(Intrinsic::AMDGCN_WORKITEM_ID_X);
        let dropped_bits = match (self.m[inst].op, self.m.operands(inst)) {
            _ if !self.rows_align(1) => None,
            (Op::Binary(BinOp::LShr | BinOp::AShr), &[id, amount]) if is_id(id) => {
                self.m.as_u64(amount)
            }
            (Op::Binary(BinOp::And), &[id, mask]) if is_id(id) => Some(low_zeros(mask).into()),
            (Op::Binary(BinOp::And), &[mask, id]) if is_id(id) => Some(low_zeros(mask).into()),
            _ => None,
        };
        dropped_bits >= Some(gpu.wave_size.ilog2().into())
    }

    /// Whether a field of a call's result is in a scalar register, though others may not be.
    fn is_scalar_field(&self, aggregate: Value, path: &[u32]) -> bool {
        let call = aggregate.as_inst().filter(|&inst| matches!(self.m[inst].op, Op::Call(_)));
        let (Some(call), &[field]) = (call, path) else { return false };
        match self.m.called_intrinsic(call) {
            Some(Intrinsic::AMDGCN_IF | Intrinsic::AMDGCN_ELSE) => field == 1,
            _ => has_scalar_outputs(self.m, call, Some(field)) == Some(true),
        }
    }
}

fn reads_vector_register(m: &Module, call: Inst) -> bool {
    let name = m.as_metadata(m.operand(call, 0)).and_then(|node| m.md_text(m.md_operand(node, 0)?));
    let is_vector = |name: &[u8]| matches!(name, [b'v' | b'a', ..]) && !name.starts_with(b"vcc");
    m.ty(call) == Type::I1 || name.is_some_and(is_vector)
}

/// Whether all the outputs of inline assembly, or `only` one, are scalar registers. `None` for any
/// other call.
fn has_scalar_outputs(m: &Module, call: Inst, only: Option<u32>) -> Option<bool> {
    let constraints = &m[m[m.callee(call).as_asm()?].constraints];
    let outputs =
        constraints.split(|&byte| byte == b',').filter_map(|part| part.strip_prefix(b"="));
    let mut chosen = (0..).zip(outputs).filter(|output| only.is_none_or(|only| only == output.0));
    Some(chosen.all(|(index, code)| {
        let result = m.ty(call);
        let ty = m
            .as_struct(result)
            .and_then(|_| m.element_type(result, index.into()))
            .unwrap_or(result);
        match code.strip_prefix(b"&").unwrap_or(code) {
            [b's' | b'r', ..] => {
                m.is_sized(ty)
                    && matches!(
                        m.size_in_bits(ty),
                        16 | 32
                            | 64
                            | 96
                            | 128
                            | 160
                            | 192
                            | 224
                            | 256
                            | 288
                            | 320
                            | 352
                            | 384
                            | 512
                            | 1024
                    )
            }
            [b'{', name @ ..] => is_scalar_register(name),
            _ => false,
        }
    }))
}

fn is_scalar_register(name: &[u8]) -> bool {
    let special = ["vcc", "exec", "m0", "scc", "ttmp", "flat_scr"];
    matches!(name, [b's', b'0'..=b'9' | b'[', ..])
        || special.iter().any(|it| name.starts_with(it.as_bytes()))
}
