//! Which atomics a processor has an instruction for, and what stands in for the others.

use wavepass_ir::{Inst, MdKind, Module, Op, RmwOp, Type};

use crate::address_space::amdgpu;
use crate::{Amdgcn, Feature, Generation, Ptx, Subtarget};

pub const NO_FINE_GRAINED_MEMORY: &str = "amdgpu.no.fine.grained.memory";
pub const NO_REMOTE_MEMORY: &str = "amdgpu.no.remote.memory";
pub const IGNORE_DENORMAL_MODE: &str = "amdgpu.ignore.denormal.mode";

/// The size of the narrowest `cmpxchg` of every GPU, in bytes.
pub const ATOMIC_WORD: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub enum AtomicRules {
    Amdgcn(Amdgcn),
    R600,
    Nvptx(Ptx),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AtomicPlan {
    Native,
    /// Native for a float, because of what its scope or its metadata promises.
    NativeOnRequest,
    /// No other lane can see the memory.
    Plain,
    /// The atomic goes through a flat pointer.
    MakeFlat,
    /// The atomic changes nothing, so an addition, which every bus carries, will do.
    AddZero,
    /// What the flat pointer points into is tested at run time.
    TestSpace,
    Loop(Vec<Obstacle>),
}

/// What keeps an `atomicrmw` from being one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NoInstruction,
    /// The instruction gives no result.
    ResultIsUsed,
    /// The instruction flushes denormals, and the function does not.
    Denormals,
    /// The memory may be that of the host or of another device, where the instruction fails.
    /// [`NO_FINE_GRAINED_MEMORY`] always rules that out, and the fields say what else would.
    DistantMemory {
        by_narrower_scope: bool,
        by_no_remote_memory: bool,
    },
}

impl AtomicRules {
    /// `ptx` is what the command line asks for, which only NVPTX goes by.
    pub fn new(target: Subtarget, ptx: Ptx) -> Option<Self> {
        match target {
            Subtarget::Amdgcn(gpu) => Some(Self::Amdgcn(gpu)),
            Subtarget::R600 => Some(Self::R600),
            Subtarget::Nvptx => Some(Self::Nvptx(ptx)),
            Subtarget::Spirv { .. } | Subtarget::Other => None,
        }
    }

    /// The size of the widest atomic, in bytes.
    pub fn widest(&self) -> u64 {
        if matches!(self, Self::Nvptx(Ptx { model: 90.., version: 83.. })) { 16 } else { 8 }
    }

    /// Whether floats and pointers are exchanged as integers.
    pub fn exchanges_only_integers(&self) -> bool {
        matches!(self, Self::Nvptx(_))
    }

    /// Whether a `cmpxchg` that is narrow or `seq_cst` gets its ordering from fences.
    pub fn orders_with_fences(&self) -> bool {
        matches!(self, Self::Nvptx(_))
    }

    /// Whether an update that changes nothing may be a load.
    pub fn loads_for_idle_updates(&self) -> bool {
        matches!(self, Self::Amdgcn(_))
    }

    /// Whether a test of the space of `inst` also looks for LDS, and so leaves only global memory.
    pub fn tests_every_space(&self, m: &Module, inst: Inst) -> bool {
        let (Self::Amdgcn(gpu), Op::AtomicRmw(RmwOp::FAdd, _)) = (self, m[inst].op) else {
            return false;
        };
        match m.ty(inst) {
            Type::FLOAT => {
                gpu.has(Feature::ATOMIC_FADD_RTN_INSTS)
                    || gpu.has(Feature::ATOMIC_FADD_NO_RTN_INSTS)
            }
            ty => ty == Type::DOUBLE && gpu.has(Feature::FLAT_BUFFER_GLOBAL_FADD_F64_INST),
        }
    }

    /// For an atomic access of `ty` in `space`, in a function that `flushes` denormal floats or not.
    pub fn plan(&self, m: &Module, inst: Inst, ty: Type, space: u32, flushes: bool) -> AtomicPlan {
        let is_native = match (*self, m[inst].op) {
            (Self::Amdgcn(gpu), _) => return Case { m, gpu, inst, ty, space }.plan(flushes),
            (Self::Nvptx(ptx), Op::AtomicRmw(op, _)) => is_in_ptx(m, op, ty, ptx),
            (Self::R600, Op::AtomicRmw(op, _)) => {
                op != RmwOp::Nand && op <= RmwOp::UMin && matches!(m.size_in_bits(ty), 32 | 64)
            }
            _ => true,
        };
        native_if(is_native)
    }
}

fn native_if(has_instruction: bool) -> AtomicPlan {
    if has_instruction {
        AtomicPlan::Native
    } else {
        AtomicPlan::Loop(vec![Obstacle::NoInstruction])
    }
}

fn is_in_ptx(m: &Module, op: RmwOp, ty: Type, Ptx { model: sm, version: ptx }: Ptx) -> bool {
    match (op, ty) {
        (RmwOp::FAdd, Type::HALF) => sm >= 70 && ptx >= 63,
        (RmwOp::FAdd, Type::BFLOAT) => sm >= 90 && ptx >= 78,
        (RmwOp::FAdd, Type::FLOAT) => true,
        (RmwOp::FAdd, Type::DOUBLE) => sm >= 60,
        (RmwOp::Nand | RmwOp::USubCond | RmwOp::USubSat, _) => false,
        (_, Type::I32) => true,
        (RmwOp::UIncWrap | RmwOp::UDecWrap, _) => false,
        (_, Type::I64) => sm >= 32,
        _ => op == RmwOp::Xchg && m.int_bits(ty) == Some(128),
    }
}

/// One atomic on `amdgcn`.
struct Case<'m> {
    m: &'m Module,
    gpu: Amdgcn,
    inst: Inst,
    ty: Type,
    space: u32,
}

impl Case<'_> {
    fn plan(&self, flushes: bool) -> AtomicPlan {
        let (m, op) = (self.m, self.m[self.inst].op);
        if self.space == amdgpu::PRIVATE {
            let is_shared = self.gpu.has(Feature::GLOBALLY_ADDRESSABLE_SCRATCH);
            return if is_shared { AtomicPlan::MakeFlat } else { AtomicPlan::Plain };
        }
        let bits = m.size_in_bits(self.ty);
        match op {
            Op::Load(_) | Op::Store(_) => AtomicPlan::Native,
            // The hardware drops a flat atomic of 64 bits that lands in scratch memory.
            _ if self.space == amdgpu::FLAT && bits == 64 && self.may_be_private() => {
                AtomicPlan::TestSpace
            }
            Op::AtomicRmw(RmwOp::Xchg, _) => native_if(matches!(bits, 32 | 64)),
            Op::AtomicRmw(op, _) if op.is_float() => self.plan_for_float(op, flushes),
            Op::AtomicRmw(op, _) => self.plan_for_integer(op),
            _ => AtomicPlan::Native,
        }
    }

    fn may_be_private(&self) -> bool {
        let m = self.m;
        let Some(excluded) = m.attachment(self.inst, MdKind::NOALIAS_ADDRSPACE) else {
            return true;
        };
        let bound = |md: Option<_>| m.md_as_int(md?)?.to_u32();
        !m.md_operands(excluded).chunks_exact(2).any(|range| {
            let range = bound(range[0]).zip(bound(range[1]));
            range.is_some_and(|(low, high)| (low..high).contains(&amdgpu::PRIVATE))
        })
    }

    fn has_hint(&self, name: &str) -> bool {
        self.m.find_md_kind(name).and_then(|kind| self.m.attachment(self.inst, kind)).is_some()
    }

    fn has_system_scope(&self) -> bool {
        let scope = self.m[self.inst].op.access().and_then(|it| it.scope);
        scope.is_none_or(|name| &self.m[name] == b"one-as")
    }

    /// Numbers that the target gives no meaning count as global.
    fn is_global(&self) -> bool {
        matches!(self.space, amdgpu::GLOBAL | amdgpu::CONSTANT)
            || self.space > amdgpu::BUFFER_STRIDED_POINTER
    }

    fn plan_for_integer(&self, op: RmwOp) -> AtomicPlan {
        let (gpu, is_word) = (&self.gpu, self.ty == Type::I32);
        let has_instruction = match op {
            RmwOp::Nand => false,
            RmwOp::USubCond => is_word && gpu.generation >= Generation::Gfx12,
            RmwOp::USubSat => is_word && gpu.has(Feature::GFX10_3_INSTS),
            _ => is_word || self.ty == Type::I64,
        };
        let may_cross_bus = op != RmwOp::Add
            && (self.is_global()
                || matches!(self.space, amdgpu::FLAT | amdgpu::BUFFER_FAT_POINTER))
            && !gpu.has(Feature::EMULATED_SYSTEM_SCOPE_ATOMICS);
        let reaches_far = gpu.has(Feature::AGENT_SCOPE_FINE_GRAINED_REMOTE_MEMORY_ATOMICS);
        if !may_cross_bus
            || reaches_far && !self.has_system_scope()
            || self.has_hint(NO_REMOTE_MEMORY)
            || self.has_hint(NO_FINE_GRAINED_MEMORY)
        {
            return native_if(has_instruction);
        }
        if matches!(op, RmwOp::Sub | RmwOp::Or | RmwOp::Xor)
            && self.m.is_null(self.m.operand(self.inst, 1))
        {
            return AtomicPlan::AddZero;
        }
        if !has_instruction {
            return native_if(false);
        }
        AtomicPlan::Loop(vec![Obstacle::DistantMemory {
            by_narrower_scope: reaches_far,
            by_no_remote_memory: true,
        }])
    }

    fn plan_for_float(&self, op: RmwOp, flushes: bool) -> AtomicPlan {
        let has = |feature| self.gpu.has(feature);
        if self.space == amdgpu::LOCAL {
            return native_if(match (op, self.ty) {
                (RmwOp::FAdd, Type::FLOAT) => has(Feature::GFX8_INSTS),
                (RmwOp::FAdd, Type::DOUBLE) => {
                    has(Feature::GFX90A_INSTS) || has(Feature::GFX1250_INSTS)
                }
                (RmwOp::FAdd, _) => {
                    self.pair().is_some() && has(Feature::ATOMIC_DS_PK_ADD_16_INSTS)
                }
                (RmwOp::FMin | RmwOp::FMax, ty) => matches!(ty, Type::FLOAT | Type::DOUBLE),
                _ => false,
            });
        }
        let is_used = !self.m.is_unused(self.inst);
        let Some(plan) = self.float_instruction(op, is_used) else {
            let only_silent = self.float_instruction(op, false).is_some();
            let obstacle =
                if only_silent { Obstacle::ResultIsUsed } else { Obstacle::NoInstruction };
            return AtomicPlan::Loop(vec![obstacle]);
        };
        let mut obstacles = Vec::new();
        if (op, self.ty) == (RmwOp::FAdd, Type::FLOAT)
            && !has(Feature::MEMORY_ATOMIC_FADD_F32_DENORMAL_SUPPORT)
            && !(flushes || self.has_hint(IGNORE_DENORMAL_MODE))
        {
            obstacles.push(Obstacle::Denormals);
        }
        let reaches_far = has(Feature::AGENT_SCOPE_FINE_GRAINED_REMOTE_MEMORY_ATOMICS);
        let is_reached = match self.has_system_scope() {
            true => {
                reaches_far && self.has_hint(NO_REMOTE_MEMORY)
                    || has(Feature::EMULATED_SYSTEM_SCOPE_ATOMICS)
            }
            false => reaches_far,
        };
        if !is_reached && !self.has_hint(NO_FINE_GRAINED_MEMORY) {
            obstacles.push(Obstacle::DistantMemory {
                by_narrower_scope: reaches_far,
                by_no_remote_memory: reaches_far,
            });
        }
        if obstacles.is_empty() { plan } else { AtomicPlan::Loop(obstacles) }
    }

    /// The lane type, if two 16-bit floats are updated at once.
    fn pair(&self) -> Option<Type> {
        let lane = self.m.scalar_type(self.ty);
        (self.m.fixed_lanes(self.ty) == Some(2) && matches!(lane, Type::HALF | Type::BFLOAT))
            .then_some(lane)
    }

    /// How the processor can do `op` outside LDS, if it can.
    fn float_instruction(&self, op: RmwOp, is_used: bool) -> Option<AtomicPlan> {
        let has = |feature| self.gpu.has(feature);
        let (is_flat, is_buffer) =
            (self.space == amdgpu::FLAT, self.space == amdgpu::BUFFER_FAT_POINTER);
        let is_global = self.is_global() || self.space == amdgpu::CONSTANT_32_BIT;
        let choose = |flat, global, buffer| {
            is_flat && has(flat) || is_global && has(global) || is_buffer && has(buffer)
        };
        let adds_global_floats = has(match is_used {
            true => Feature::ATOMIC_FADD_RTN_INSTS,
            false => Feature::ATOMIC_FADD_NO_RTN_INSTS,
        });
        let is_native = match (op, self.ty, self.pair()) {
            (RmwOp::FMin | RmwOp::FMax, Type::FLOAT, _) => {
                let global = Feature::ATOMIC_FMIN_FMAX_GLOBAL_F32;
                choose(Feature::ATOMIC_FMIN_FMAX_FLAT_F32, global, global)
            }
            (RmwOp::FMin | RmwOp::FMax, Type::DOUBLE, _) => {
                let global = Feature::ATOMIC_FMIN_FMAX_GLOBAL_F64;
                choose(Feature::ATOMIC_FMIN_FMAX_FLAT_F64, global, global)
            }
            (RmwOp::FAdd, Type::FLOAT, _)
                if is_flat && !has(Feature::FLAT_ATOMIC_FADD_F32_INST) =>
            {
                let by_parts = has(Feature::GFX8_INSTS) && adds_global_floats;
                return by_parts.then_some(AtomicPlan::TestSpace);
            }
            (RmwOp::FAdd, Type::FLOAT, _) => is_flat || adds_global_floats,
            (RmwOp::FAdd, Type::DOUBLE, _) => has(Feature::FLAT_BUFFER_GLOBAL_FADD_F64_INST),
            (RmwOp::FAdd, _, Some(Type::HALF)) => {
                let global = Feature::ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_INSTS;
                choose(Feature::ATOMIC_FLAT_PK_ADD_16_INSTS, global, global)
                    || !is_flat
                        && !is_used
                        && has(Feature::ATOMIC_BUFFER_GLOBAL_PK_ADD_F16_NO_RTN_INSTS)
            }
            (RmwOp::FAdd, _, Some(_)) => choose(
                Feature::ATOMIC_FLAT_PK_ADD_16_INSTS,
                Feature::ATOMIC_GLOBAL_PK_ADD_BF16_INST,
                Feature::ATOMIC_BUFFER_PK_ADD_BF16_INST,
            ),
            _ => false,
        };
        is_native.then_some(AtomicPlan::NativeOnRequest)
    }
}
