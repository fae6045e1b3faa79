//! The cost of intrinsics on AMDGPU.

use smallvec::SmallVec;
use wavepass_ir::{Arrange, BinOp, Inst, Intrinsic as I, Value};
use wavepass_target::{Feature, Generation, is_amdgpu_shader};

use super::registers::{Lane, Lowering, Shape};
use super::{CostKind, EXPENSIVE, FULL_RATE, HALF_RATE, Pricer};

#[rustfmt::skip]
pub(super) fn leaves_no_code(intrinsic: I) -> bool {
    matches!(
        intrinsic,
        I::ALLOW_RUNTIME_CHECK | I::ALLOW_UBSAN_CHECK | I::ANNOTATION | I::ARITHMETIC_FENCE
            | I::ASSUME | I::EXPERIMENTAL_NOALIAS_SCOPE_DECL
            | I::EXPERIMENTAL_WIDENABLE_CONDITION | I::INVARIANT_END | I::INVARIANT_START
            | I::IS_CONSTANT | I::LAUNDER_INVARIANT_GROUP | I::LIFETIME_END | I::LIFETIME_START
            | I::OBJECTSIZE | I::PSEUDOPROBE | I::PTR_ANNOTATION | I::SIDEEFFECT
            | I::STRIP_INVARIANT_GROUP | I::THREADLOCAL_ADDRESS | I::VAR_ANNOTATION
    )
}

#[rustfmt::skip]
fn reads_preloaded_register(intrinsic: I) -> bool {
    matches!(
        intrinsic,
        I::AMDGCN_WORKITEM_ID_X | I::AMDGCN_WORKITEM_ID_Y | I::AMDGCN_WORKITEM_ID_Z
            | I::AMDGCN_WORKGROUP_ID_X | I::AMDGCN_WORKGROUP_ID_Y | I::AMDGCN_WORKGROUP_ID_Z
            | I::AMDGCN_LDS_KERNEL_ID | I::AMDGCN_DISPATCH_PTR | I::AMDGCN_DISPATCH_ID
            | I::AMDGCN_IMPLICITARG_PTR | I::AMDGCN_QUEUE_PTR
    )
}

impl Pricer<'_> {
    pub fn intrinsic(&self, intrinsic: I, call: Inst) -> u32 {
        let m = self.m;
        if intrinsic == I::FABS || leaves_no_code(intrinsic) || reads_preloaded_register(intrinsic)
        {
            return 0;
        }
        if m.called_function(call).is_some_and(|it| m.name(it).starts_with(b"llvm.amdgcn.")) {
            return 1;
        }
        match (intrinsic, Shape::of(m, m.ty(call))) {
            (I::MEMCPY, _) => EXPENSIVE,
            (I::MEMSET | I::MEMMOVE | I::TRAP | I::DEBUGTRAP, _) => 1,
            (I::FSHL | I::FSHR, Some(shape)) => self.funnel_shift(shape, m.call_args(call)),
            (I::CTLZ | I::CTTZ, Some(shape)) if !shape.is_vector() => 1,
            (_, Some(shape)) => self
                .packed(intrinsic, shape)
                .unwrap_or_else(|| self.lowered(intrinsic, shape, call)),
            _ => self.estimate(1),
        }
    }

    fn library_call(&self) -> u32 {
        if self.kind == CostKind::CodeSize { 1 } else { 10 }
    }

    fn funnel_shift(&self, shape: Shape, args: &[Value]) -> u32 {
        let price = |op| self.binary(op, shape, None);
        let shifts =
            [BinOp::Or, BinOp::Sub, BinOp::Shl, BinOp::LShr].map(price).iter().sum::<u32>();
        let modulo = if shape.lane_bits().is_power_of_two() { BinOp::And } else { BinOp::URem };
        let amount = if args[2].is_constant() { 0 } else { price(modulo) };
        let zero_guard = if args[0] == args[1] { 0 } else { 2 * self.lane_by_lane(shape) };
        shifts + amount + zero_guard
    }

    /// The intrinsics that are priced by their issue rate, since they gain from packed instructions.
    fn packed(&self, intrinsic: I, shape: Shape) -> Option<u32> {
        let registers = self.registers(shape);
        let (lane, mut steps) = (registers.shape.lane, self.packed_steps(registers.shape));
        if registers.shape.lane_bits() == 16 && !self.gpu.has(Feature::VOP3P) {
            steps = registers.shape.len();
        }
        let is_word = matches!(lane, Lane::Int(16 | 32));
        let plain = if lane == Lane::Float(64) { self.double_rate() } else { FULL_RATE };
        let has_fast_fma = self.gpu.has(Feature::FAST_FMAF);
        let rate = match intrinsic {
            I::COPYSIGN => return Some(steps),
            I::CANONICALIZE => plain,
            I::MINIMUMNUM | I::MAXIMUMNUM if self.quiets_nans() => 3 * plain,
            I::MINIMUMNUM | I::MAXIMUMNUM => plain,
            I::FMA | I::FMULADD => match lane {
                Lane::Float(16 | 64) => plain,
                Lane::Float(32) if has_fast_fma => plain,
                _ => self.quarter_rate(),
            },
            I::UADD_SAT | I::USUB_SAT | I::SADD_SAT | I::SSUB_SAT if is_word => {
                steps = if lane == Lane::Int(16) && registers.shape.len() <= 4 { 1 } else { steps };
                FULL_RATE
            }
            I::ABS if is_word => HALF_RATE,
            I::UADD_SAT | I::USUB_SAT | I::SADD_SAT | I::SSUB_SAT | I::ABS | I::ROUND => {
                self.quarter_rate()
            }
            _ => return None,
        };
        Some(registers.weight() * steps * rate)
    }

    /// Whether the function runs in IEEE mode, where both inputs of a minimum need quieting.
    fn quiets_nans(&self) -> bool {
        match self.m.function_string_attr(self.function, "amdgpu-ieee") {
            _ if self.gpu.generation >= Generation::Gfx12 => true,
            Some(value) => value == b"true",
            None => !is_amdgpu_shader(self.m[self.function].conv),
        }
    }

    fn lowered(&self, intrinsic: I, shape: Shape, call: Inst) -> u32 {
        let registers = self.registers(shape);
        match self.lowering(intrinsic, registers.shape) {
            Lowering::Native if registers.count == 1 => 1,
            Lowering::Native | Lowering::Custom => 2 * registers.count,
            Lowering::Expanded if matches!(intrinsic, I::SMIN | I::SMAX | I::UMIN | I::UMAX) => {
                2 * self.lane_by_lane(shape)
            }
            Lowering::Expanded if shape.is_vector() => {
                let each = self.lowered(intrinsic, shape.scalar(), call);
                self.every_lane(shape) + self.unpacking(call) + shape.len() * each
            }
            Lowering::Expanded if intrinsic == I::CTPOP => EXPENSIVE,
            Lowering::Expanded => self.library_call(),
        }
    }

    /// Taking apart each distinct vector that `call` is passed, constants aside.
    fn unpacking(&self, call: Inst) -> u32 {
        let mut args = SmallVec::<[Value; 4]>::from_slice(self.m.call_args(call));
        args.arrange();
        args.dedup();
        let variable = args.into_iter().filter(|arg| !arg.is_constant());
        variable
            .filter_map(|arg| Shape::of(self.m, self.m.ty(arg)))
            .map(|it| self.every_lane(it))
            .sum()
    }

    fn lowering(&self, intrinsic: I, legal: Shape) -> Lowering {
        use Lowering::*;
        let (lane, is_gfx6) = (legal.lane, self.gpu.generation == Generation::Gfx6);
        let is_min_or_max = matches!(intrinsic, I::SMIN | I::SMAX | I::UMIN | I::UMAX);
        if let Some(len) = legal.lanes {
            return match (intrinsic, lane) {
                _ if !self.gpu.has(Feature::VOP3P) => Expanded,
                (_, Lane::Int(16)) if is_min_or_max && len == 2 => Native,
                (_, Lane::Int(16)) if is_min_or_max => Custom,
                (I::MINNUM | I::MAXNUM, Lane::Float(16)) if len <= 4 => Custom,
                (I::MINIMUM | I::MAXIMUM, Lane::Float(16)) if len > 2 => Custom,
                (I::EXP, Lane::Float(16)) if len == 2 => Custom,
                _ => Expanded,
            };
        }
        match (intrinsic, lane) {
            (_, Lane::Int(1 | 64)) if is_min_or_max => Expanded,
            _ if is_min_or_max => Native,
            (I::CTLZ | I::CTTZ, Lane::Int(32 | 64)) | (I::LDEXP, Lane::Float(16)) => Custom,
            (I::CTPOP | I::BITREVERSE | I::BSWAP | I::CTLZ | I::CTTZ | I::LDEXP, _) => Native,
            (_, Lane::BFloat) => Native,
            (I::CEIL | I::TRUNC | I::ROUNDEVEN, Lane::Float(64))
                if is_gfx6 || !self.gpu.has(Feature::CI_INSTS) =>
            {
                Custom
            }
            (I::FLOOR | I::CEIL | I::TRUNC | I::ROUNDEVEN, _) => Native,
            (I::SQRT | I::EXP2 | I::LOG2, Lane::Float(16)) => Native,
            (I::SQRT | I::RINT | I::NEARBYINT | I::MINNUM | I::MAXNUM, _) => Custom,
            (I::EXP | I::EXP2 | I::EXP10 | I::LOG | I::LOG2 | I::LOG10 | I::SIN | I::COS, _) => {
                if lane == Lane::Float(64) {
                    Expanded
                } else {
                    Custom
                }
            }
            (I::POW, Lane::Float(16 | 32)) => Native,
            (I::POW | I::TAN | I::MINIMUM | I::MAXIMUM, _) => Expanded,
            _ => {
                self.estimated.set(true);
                Native
            }
        }
    }
}
