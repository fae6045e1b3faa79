//! What an instruction costs on a target: LLVM's `TargetTransformInfo::getInstructionCost`.
//!
//! The figures for `amdgcn` follow LLVM's. Any other target gets those of a module with no triple,
//! except that NVPTX has its own list of what is free.

mod addressing;
mod arithmetic;
mod casts;
mod intrinsics;
mod lanes;
mod nvptx;
mod registers;

use std::cell::Cell;

use wavepass_ir::{BinOp, CastOp, Function, Inst, Module, Op, Type, Value};
use wavepass_target::{Amdgcn, Feature, Subtarget, address_space::amdgpu};

use self::registers::Shape;

/// LLVM's `TCC_Expensive`. A plain instruction costs 1.
pub const EXPENSIVE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    CodeSize,
    /// What speculation is judged by.
    SizeAndLatency,
}

/// Prices the instructions of one function.
pub struct CostModel {
    gpu: Option<Amdgcn>,
    is_nvptx: bool,
    function: Function,
    kind: CostKind,
}

impl CostModel {
    pub fn new(module: &Module, function: Function, kind: CostKind) -> Self {
        let target = Subtarget::of(module, function);
        Self {
            gpu: target.as_amdgcn().cloned(),
            is_nvptx: target == Subtarget::Nvptx,
            function,
            kind,
        }
    }

    /// For a processor other than the one that the function names.
    pub fn on(gpu: Amdgcn, function: Function, kind: CostKind) -> Self {
        Self { gpu: Some(gpu), is_nvptx: false, function, kind }
    }

    pub fn cost(&self, module: &Module, inst: Inst) -> u32 {
        self.quote(module, inst).cost
    }

    pub fn quote(&self, m: &Module, inst: Inst) -> Quote {
        let Some(gpu) = &self.gpu else {
            let is_free = self.is_nvptx.then(|| nvptx::is_free(m, inst)).flatten();
            let cost =
                is_free.map_or_else(|| untargeted_cost(m, inst), |is_free| u32::from(!is_free));
            return Quote { cost, is_estimate: false };
        };
        let (function, kind, estimated) = (self.function, self.kind, Cell::new(false));
        let pricer = Pricer { m, gpu, function, kind, estimated };
        Quote { cost: pricer.instruction(inst), is_estimate: pricer.estimated.get() }
    }

    /// Whether the target has a register for exactly this type.
    pub fn is_legal(&self, m: &Module, ty: Type) -> bool {
        let Some((gpu, shape)) = self.gpu.as_ref().zip(Shape::of(m, ty)) else {
            return self.is_nvptx
                && !m.is_vector(ty)
                && matches!(m.size_in_bits(ty), 1 | 16 | 32 | 64);
        };
        let (function, kind, estimated) = (self.function, self.kind, Cell::new(false));
        Pricer { m, gpu, function, kind, estimated }.registers(shape).shape == shape
    }

    /// The cost of a `select` between two values of type `ty` that does not exist yet.
    pub fn select_cost(&self, m: &Module, ty: Type) -> u32 {
        let (function, kind, estimated) = (self.function, self.kind, Cell::new(false));
        self.gpu.as_ref().map_or(1, |gpu| {
            let pricer = Pricer { m, gpu, function, kind, estimated };
            Shape::of(m, ty).map_or(1, |shape| pricer.select(shape))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Quote {
    pub cost: u32,
    /// Whether this is a rare operation, for which LLVM's figure may differ.
    pub is_estimate: bool,
}

fn untargeted_cost(m: &Module, inst: Inst) -> u32 {
    match m[inst].op {
        Op::Phi | Op::Freeze | Op::ExtractValue(_) => 0,
        Op::Alloca { .. } => u32::from(!m.is_static_alloca(inst)),
        Op::ShuffleVector(mask) => {
            let len = m.fixed_lanes(m.ty(m.operand(inst, 0)));
            u32::from(!len.is_some_and(|len| lanes::passes_one_operand(len, &m[mask])))
        }
        Op::Binary(op) if is_division(op) => EXPENSIVE,
        Op::Cast(op) => u32::from(!casts::is_free_anywhere(m, op, inst)),
        Op::Gep(_) => u32::from(!addressing::Address::of(m, inst).is_some_and(|it| it.is_plain())),
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => match m.called_intrinsic(inst) {
            Some(intrinsic) => u32::from(!intrinsics::leaves_no_code(intrinsic)),
            None => call_cost(m, inst),
        },
        _ => 1,
    }
}

fn is_division(op: BinOp) -> bool {
    op.is_int_div_rem() || matches!(op, BinOp::FDiv | BinOp::FRem)
}

fn call_cost(m: &Module, call: Inst) -> u32 {
    let Some(callee) = m.called_function(call) else { return m.call_args(call).len() as u32 + 1 };
    let is_builtin = !m.global(callee).linkage.is_local() && is_c_builtin(m.name(callee));
    if is_builtin || m.has_intrinsic_name(callee) { 1 } else { m.args(callee).len() as u32 + 1 }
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

struct Pricer<'a> {
    m: &'a Module,
    gpu: &'a Amdgcn,
    function: Function,
    kind: CostKind,
    estimated: Cell<bool>,
}

const FULL_RATE: u32 = 1;
const HALF_RATE: u32 = 2;
/// A divergent branch takes several instructions to update the execution mask.
const CONDITIONAL_BRANCH: u32 = 5;

impl Pricer<'_> {
    fn instruction(&self, inst: Inst) -> u32 {
        let m = self.m;
        let shape = |value: Value| Shape::of(m, m.ty(value));
        let (result, operands) = (shape(inst.into()), m.operands(inst));
        let cost = match m[inst].op {
            Op::Br if operands.len() > 1 => Some(CONDITIONAL_BRANCH),
            Op::Switch => Some(m.successor_count(inst) as u32 * (CONDITIONAL_BRANCH + 1)),
            Op::InsertValue(_) => Some(1),
            Op::FNeg => result.map(|shape| self.negation(shape)),
            Op::Binary(op) => result.map(|shape| self.binary(op, shape, Some(inst))),
            Op::Cast(op) => self.cast_instruction(op, inst),
            Op::ICmp(_) | Op::FCmp(_) => shape(operands[0]).map(|shape| self.lane_by_lane(shape)),
            Op::Select => result.map(|shape| self.select_instruction(inst, shape)),
            Op::Load(_) => Some(self.transfer(inst, self.loaded_type(inst))),
            Op::Store(_) => Some(self.transfer(inst, m.ty(operands[0]))),
            Op::Gep(_) => Some(u32::from(!self.folds_into_access(inst))),
            Op::ExtractElement | Op::InsertElement => {
                let index = m.as_u64(operands[operands.len() - 1]);
                shape(operands[0]).map(|shape| self.lane_access(shape, index))
            }
            Op::ShuffleVector(mask) => shape(operands[0]).map(|from| self.shuffle(from, &m[mask])),
            Op::Call(_) => m.called_intrinsic(inst).map(|id| self.intrinsic(id, inst)),
            _ => None,
        };
        cost.unwrap_or_else(|| untargeted_cost(m, inst))
    }

    fn estimate(&self, cost: u32) -> u32 {
        self.estimated.set(true);
        cost
    }

    fn quarter_rate(&self) -> u32 {
        if self.kind == CostKind::CodeSize { 2 } else { 4 }
    }

    fn double_rate(&self) -> u32 {
        match (self.gpu.has(Feature::FULL_RATE_64_OPS), self.gpu.has(Feature::HALF_RATE_64_OPS)) {
            (true, _) => FULL_RATE,
            (_, true) => HALF_RATE,
            _ => self.quarter_rate(),
        }
    }

    fn has_16_bit(&self) -> bool {
        self.gpu.has(Feature::HAS_16_BIT_INSTS)
    }

    /// A load that is only truncated counts as a narrower one.
    fn loaded_type(&self, load: Inst) -> Type {
        let m = self.m;
        let narrowed = m.sole_use(load).map(|slot| m.user(slot)).filter(|&user| {
            self.kind == CostKind::CodeSize
                && m.op(user) == Some(Op::Cast(CastOp::Trunc))
                && !m.is_vector(m.ty(load))
        });
        m.ty(narrowed.unwrap_or(load.into()))
    }

    /// A load or a store.
    fn transfer(&self, inst: Inst, ty: Type) -> u32 {
        let m = self.m;
        let Some(shape) = Shape::of(m, ty) else { return EXPENSIVE };
        if !(shape.is_vector() && m.scalar_type(ty) == Type::I8) {
            return self.registers(shape).count;
        }
        let widest = match m.accessed_pointer(inst).and_then(|it| m.address_space(m.ty(it))) {
            Some(amdgpu::GLOBAL | amdgpu::CONSTANT | amdgpu::CONSTANT_32_BIT) => 512,
            Some(amdgpu::BUFFER_FAT_POINTER..=amdgpu::BUFFER_STRIDED_POINTER) => 512,
            Some(amdgpu::PRIVATE) => 32,
            _ => 128,
        };
        (shape.total_bits() - 1).div_ceil(widest)
    }
}
