//! The cost of intrinsics.

use wavepass_ir::{AttrKind, BinOp, CastOp, Flags, Inst, Intrinsic as I, Value};

use super::amdgpu::Rates;
use super::vectors::Movement;
use super::{CostKind, EXPENSIVE, Pricer};
use crate::Subtarget;
use crate::lowering::{Action, Node};
use crate::shape::{Lane, Shape};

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

/// The families that LLVM prices in ways that are not modelled.
const NOT_MODELLED: [&[u8]; 5] = [
    b"llvm.vp.",
    b"llvm.experimental.vp.",
    b"llvm.experimental.vector.",
    b"llvm.loop.dep",
    b"llvm.coro.",
];

/// A call of an intrinsic, which need not exist.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub intrinsic: I,
    /// The result, or its first field.
    pub result: Shape,
    /// The first operand.
    pub operand: Shape,
    /// What it costs to take the operands apart and put the result together, lane by lane.
    pub overhead: u32,
    pub exists: bool,
}

impl Pricer<'_> {
    pub fn intrinsic_call(&self, intrinsic: I, inst: Inst) -> u32 {
        let (m, args) = (self.m, self.m.call_args(inst));
        let name = m.name(m.callee(inst));
        if leaves_no_code(intrinsic) || self.amdgpu().is_some() && Rates::is_free(intrinsic) {
            return 0;
        } else if [&b"llvm.amdgcn."[..], b"llvm.nvvm.", b"llvm.spv."]
            .iter()
            .any(|it| name.starts_with(it))
        {
            return 1;
        } else if NOT_MODELLED.iter().any(|family| name.starts_with(family)) {
            return self.estimate(1);
        } else if let Some(cost) = self.by_operands(intrinsic, inst) {
            return cost;
        }
        let fields = m.as_struct(m.ty(inst)).map(|it| &it.fields[..]);
        let results: Vec<Shape> =
            fields.unwrap_or(&[m.ty(inst)]).iter().filter_map(|&ty| Shape::of(m, ty)).collect();
        let operands: Vec<Shape> = args.iter().filter_map(|&arg| self.shape(arg)).collect();
        let unpacking = match results.first().is_some_and(|result| result.len() > 1) {
            true => self.unpacking_all(args),
            false => operands.iter().map(|&it| self.unpacking(it)).sum(),
        };
        let overhead = unpacking + results.iter().map(|&it| self.packing(it)).sum::<u32>();
        match (Node::of_intrinsic(intrinsic), &results[..], &operands[..]) {
            (Some(_), &[result, ..], &[operand, ..]) => {
                self.intrinsic(Call { intrinsic, result, operand, overhead, exists: true })
            }
            // Any other is one instruction for each lane.
            _ => match results.iter().chain(&operands).map(|shape| shape.len()).max() {
                Some(lanes @ 2..) => lanes + overhead,
                _ => 1,
            },
        }
    }

    /// The intrinsics whose cost depends on more than their types, or that are not arithmetic.
    fn by_operands(&self, intrinsic: I, inst: Inst) -> Option<u32> {
        let (m, args) = (self.m, self.m.call_args(inst));
        let (result, arg) = (|| self.shape(inst.into()), |index: usize| self.shape(args[index]));
        let number = |index: usize| m.as_int(args[index])?.to_u32().filter(|&it| it < 1 << 16);
        let varies = |index: usize| !args[index].is_constant();
        Some(match intrinsic {
            I::MEMCPY | I::EXPERIMENTAL_MEMSET_PATTERN => EXPENSIVE,
            I::STEPVECTOR => 1,
            I::CTLZ if result()?.len() == 1 && self.model.target == Subtarget::Nvptx => 1,
            I::CTLZ | I::CTTZ if result()?.len() == 1 && self.amdgpu().is_some() => 1,
            I::POWI => self.power(result()?, args[1])?,
            I::FSHL | I::FSHR => self.funnel_shift(result()?, args),
            I::MASKED_LOAD => self.masked_access(result()?, false, false, true),
            I::MASKED_STORE => self.masked_access(arg(0)?, true, false, true),
            I::MASKED_GATHER | I::MASKED_EXPANDLOAD => {
                self.masked_access(result()?, false, true, varies(1))
            }
            I::MASKED_SCATTER | I::MASKED_COMPRESSSTORE => {
                self.masked_access(arg(0)?, true, true, varies(2))
            }
            I::VECTOR_REVERSE => {
                self.movement(result()?, &Movement::Reverse { len: result()?.len() })
            }
            I::VECTOR_EXTRACT => {
                self.movement(arg(0)?, &Movement::Extract(number(1)?..number(1)? + result()?.len()))
            }
            I::VECTOR_INSERT => {
                let (places, len) = (number(2)?..number(2)? + arg(1)?.len(), result()?.len());
                self.movement(result()?, &Movement::Insert { places, len })
            }
            I::VECTOR_SPLICE_LEFT
            | I::VECTOR_SPLICE_RIGHT
            | I::GET_ACTIVE_LANE_MASK
            | I::EXPERIMENTAL_CTTZ_ELTS => self.estimate(result()?.len()),
            _ => self.reduction(intrinsic, m.flags(inst), *args.last()?)?,
        })
    }

    /// `powi` with a constant exponent is a chain of products, if that is short enough.
    fn power(&self, shape: Shape, exponent: Value) -> Option<u32> {
        let exponent = self.m.as_int(exponent)?;
        let (bits, ones) = (exponent.abs().active_bits(), exponent.abs().count_ones());
        let has = |kind| self.m.function_has_attr(self.model.function, kind);
        let inversion = if exponent.is_negative() { self.binary(BinOp::FDiv, shape) } else { 0 };
        let is_short =
            !(has(AttrKind::OptimizeForSize) || has(AttrKind::MinSize)) || bits + ones < 8;
        let products = (bits + ones).checked_sub(2).unwrap_or_else(|| self.estimate(0));
        is_short.then(|| products * self.binary(BinOp::FMul, shape) + inversion)
    }

    fn funnel_shift(&self, shape: Shape, args: &[Value]) -> u32 {
        let shifts = self.sum_of(&[BinOp::Or, BinOp::Sub, BinOp::Shl, BinOp::LShr], shape);
        let modulo = if shape.lane.bits().is_power_of_two() { BinOp::And } else { BinOp::URem };
        let is_known = args[2].is_constant() && !self.m.is_undef_or_poison(args[2]);
        let amount = if is_known { 0 } else { self.binary(modulo, shape) };
        shifts + amount + if args[0] == args[1] { 0 } else { self.compare_and_pick(shape) }
    }

    fn reduction(&self, intrinsic: I, flags: Flags, vector: Value) -> Option<u32> {
        let step = match intrinsic {
            I::VECTOR_REDUCE_ADD => Ok(BinOp::Add),
            I::VECTOR_REDUCE_MUL => Ok(BinOp::Mul),
            I::VECTOR_REDUCE_AND => Ok(BinOp::And),
            I::VECTOR_REDUCE_OR => Ok(BinOp::Or),
            I::VECTOR_REDUCE_XOR => Ok(BinOp::Xor),
            I::VECTOR_REDUCE_FADD => Ok(BinOp::FAdd),
            I::VECTOR_REDUCE_FMUL => Ok(BinOp::FMul),
            I::VECTOR_REDUCE_SMAX => Err(I::SMAX),
            I::VECTOR_REDUCE_SMIN => Err(I::SMIN),
            I::VECTOR_REDUCE_UMAX => Err(I::UMAX),
            I::VECTOR_REDUCE_UMIN => Err(I::UMIN),
            I::VECTOR_REDUCE_FMAX => Err(I::MAXNUM),
            I::VECTOR_REDUCE_FMIN => Err(I::MINNUM),
            I::VECTOR_REDUCE_FMAXIMUM => Err(I::MAXIMUM),
            I::VECTOR_REDUCE_FMINIMUM => Err(I::MINIMUM),
            _ => return None,
        };
        let shape = self.shape(vector)?;
        Some(match step {
            Ok(op) if op.is_float() && !flags.contains(Flags::REASSOC) => {
                self.unpacking(shape) + shape.len() * self.binary(op, shape.scalar())
            }
            Ok(op) => self.reduction_by(op, shape),
            Err(extreme) => {
                let packed = self.amdgpu().and_then(|gpu| gpu.reduction(shape, true));
                packed.unwrap_or_else(|| {
                    self.tree_reduction(shape, |part| self.on_operands(extreme, part, 2))
                })
            }
        })
    }

    /// Combining the lanes of a vector by `op`, in any order.
    pub fn reduction_by(&self, op: BinOp, shape: Shape) -> u32 {
        if let Some(cost) = self.amdgpu().and_then(|gpu| gpu.reduction(shape, false)) {
            cost
        } else if matches!(op, BinOp::And | BinOp::Or)
            && shape.lane == Lane::Int(1)
            && shape.len() > 1
        {
            let whole = Shape { lane: Lane::Int(shape.len()), lanes: None };
            self.cast(CastOp::BitCast, shape, whole) + self.compare(whole)
        } else {
            self.tree_reduction(shape, |part| self.binary(op, part))
        }
    }

    /// A call that does not exist, whose result and `count` operands all have one shape.
    pub fn on_operands(&self, intrinsic: I, shape: Shape, count: u32) -> u32 {
        let overhead = self.packing(shape) + count * self.unpacking(shape);
        self.intrinsic(Call { intrinsic, result: shape, operand: shape, overhead, exists: false })
    }

    /// For an intrinsic that is a [`Node`].
    pub fn intrinsic(&self, call: Call) -> u32 {
        let Call { intrinsic, result, operand, overhead, exists } = call;
        if let Some(cost) = self.amdgpu().and_then(|gpu| gpu.intrinsic(intrinsic, result, exists)) {
            return cost;
        }
        let registers = self.registers(result);
        let action =
            Node::of_intrinsic(intrinsic).map(|it| self.lowering.action(it, registers.shape));
        match action.unwrap_or(Action::Expanded) {
            Action::Native | Action::Promoted if registers.count == 1 => 1,
            Action::Native | Action::Promoted | Action::Custom => 2 * registers.count,
            _ if let Some(cost) = self.expansion(call) => cost,
            _ if result.is_vector() => {
                let (lane, operand) = (result.scalar(), operand.scalar());
                let each = Call { intrinsic, result: lane, operand, overhead: 0, exists: false };
                result.len() * self.intrinsic(each) + overhead
            }
            _ if intrinsic == I::CTPOP => EXPENSIVE,
            // A call of the library.
            _ if self.is(CostKind::CodeSize) => 1,
            _ => 10,
        }
    }
}
