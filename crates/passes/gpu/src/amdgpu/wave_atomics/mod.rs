//! `amdgpu-atomic-optimizer`: where all lanes update one address, one lane does so for the wave.
//!
//! Each lane then works out what it would have seen, had the lanes gone in order.

mod scan;

use wavepass_analysis::Uniformity;
use wavepass_ir::{
    ApFloat, ApInt, BinOp, Block, CallingConv, CastOp, Function, Inst, IntPredicate, Intrinsic,
    Module, Op, RmwOp, Type, Value,
};
use wavepass_pipeline::{
    Context, FunctionPass, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_target::address_space::amdgpu::{GLOBAL, LOCAL};
use wavepass_target::{Amdgcn, Feature};
use wavepass_transform::CfgEditor;

use self::scan::{Scan, Sums};
use super::abi::gpu_of;
use crate::emit::Emitter;

pub const PASS: PassEntry = PassEntry::function_with(
    "amdgpu-atomic-optimizer",
    "AMDGPUAtomicOptimizerPass",
    &["strategy=dpp|iterative|none", "dpp", "iterative", "none"],
    build,
)
.describe("Lets one lane do an atomic for the whole wave")
.switches(&[&BACK_END_STRATEGY]);

const BACK_END_STRATEGY: Switch = Switch::choice(
    "amdgpu-atomic-optimizer-strategy",
    "DPP|Iterative|None",
    "Has no effect in opt: write amdgpu-atomic-optimizer<strategy=dpp>",
);

/// How values that differ between lanes are combined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    /// In a few steps, each of which moves values between all lanes.
    Dpp,
    /// In a loop over the active lanes.
    Iterative,
}

fn build(parameters: &Parameters) -> Result<FunctionPass, String> {
    let bare = ["dpp", "none"].into_iter().find(|word| parameters.has(word));
    let strategy = match parameters.values("strategy").last().or(bare) {
        None | Some("" | "iterative") => Strategy::Iterative,
        Some("dpp") => Strategy::Dpp,
        Some("none") => return Ok(Box::new(|_, _| Ok(Preserved::all()))),
        Some(other) => return Err(format!("'strategy' is dpp, iterative or none, not '{other}'")),
    };
    Ok(Box::new(move |cx, function| run(cx, function, strategy)))
}

fn run(cx: &mut Context, function: Function, strategy: Strategy) -> PassResult {
    let (gpu, m) = (gpu_of(cx.module, function, PASS.name)?, &*cx.module);
    let mut atomics: Vec<_> =
        m.function_insts(function).filter_map(|it| Atomic::of(m, it)).collect();
    if !atomics.is_empty() {
        let (uniformity, m) = (cx.analysis::<Uniformity>(function), &*cx.module);
        let can_scan = strategy == Strategy::Iterative || gpu.has(Feature::DPP);
        atomics.retain_mut(|atomic| {
            let diverges =
                |at| uniformity.is_divergent_at(m, m.operand(atomic.inst, at), atomic.inst);
            let mut others = (0..m.operands(atomic.inst).len()).filter(|&it| it != atomic.operand);
            let (has_one_address, needs_scan) = (!others.any(diverges), diverges(atomic.operand));
            atomic.scan = needs_scan.then_some(strategy);
            has_one_address
                && (!needs_scan || can_scan && matches!(m.size_in_bits(m.ty(atomic.inst)), 32 | 64))
        });
    }
    let mut cfg = CfgEditor::keeping_dominators(cx.module, function, &mut cx.analyses);
    for atomic in &atomics {
        let block = cx.module.block_of(atomic.inst);
        cfg.rewire(cx.module, &[block], |m| atomic.delegate(m, function, &gpu));
    }
    Ok(cfg.finish(function, &mut cx.analyses).if_changed(!atomics.is_empty()))
}

struct Atomic {
    inst: Inst,
    op: RmwOp,
    /// The index of the operand that goes into memory.
    operand: usize,
    /// `None` if all lanes have the same operand.
    scan: Option<Strategy>,
}

fn buffer_operation(intrinsic: Intrinsic) -> Option<RmwOp> {
    use Intrinsic as I;
    #[rustfmt::skip]
    const FORMS: [(RmwOp, [Intrinsic; 4]); 9] = [
        (RmwOp::Add, [I::AMDGCN_RAW_BUFFER_ATOMIC_ADD, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_ADD, I::AMDGCN_STRUCT_BUFFER_ATOMIC_ADD, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_ADD]),
        (RmwOp::Sub, [I::AMDGCN_RAW_BUFFER_ATOMIC_SUB, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SUB, I::AMDGCN_STRUCT_BUFFER_ATOMIC_SUB, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_SUB]),
        (RmwOp::And, [I::AMDGCN_RAW_BUFFER_ATOMIC_AND, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_AND, I::AMDGCN_STRUCT_BUFFER_ATOMIC_AND, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_AND]),
        (RmwOp::Or, [I::AMDGCN_RAW_BUFFER_ATOMIC_OR, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_OR, I::AMDGCN_STRUCT_BUFFER_ATOMIC_OR, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_OR]),
        (RmwOp::Xor, [I::AMDGCN_RAW_BUFFER_ATOMIC_XOR, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_XOR, I::AMDGCN_STRUCT_BUFFER_ATOMIC_XOR, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_XOR]),
        (RmwOp::Min, [I::AMDGCN_RAW_BUFFER_ATOMIC_SMIN, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMIN, I::AMDGCN_STRUCT_BUFFER_ATOMIC_SMIN, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_SMIN]),
        (RmwOp::UMin, [I::AMDGCN_RAW_BUFFER_ATOMIC_UMIN, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMIN, I::AMDGCN_STRUCT_BUFFER_ATOMIC_UMIN, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_UMIN]),
        (RmwOp::Max, [I::AMDGCN_RAW_BUFFER_ATOMIC_SMAX, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMAX, I::AMDGCN_STRUCT_BUFFER_ATOMIC_SMAX, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_SMAX]),
        (RmwOp::UMax, [I::AMDGCN_RAW_BUFFER_ATOMIC_UMAX, I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMAX, I::AMDGCN_STRUCT_BUFFER_ATOMIC_UMAX, I::AMDGCN_STRUCT_PTR_BUFFER_ATOMIC_UMAX]),
    ];
    FORMS.iter().find(|(_, forms)| forms.contains(&intrinsic)).map(|&(op, _)| op)
}

impl Atomic {
    fn of(m: &Module, inst: Inst) -> Option<Self> {
        use RmwOp::*;
        let Op::AtomicRmw(op, _) = m[inst].op else {
            let op =
                buffer_operation(m.called_intrinsic(inst)?).filter(|_| m.is_int(m.ty(inst)))?;
            return Some(Self { inst, op, operand: 0, scan: None });
        };
        let can_combine = match op {
            Add | Sub | And | Or | Xor | Max | Min | UMax | UMin => true,
            FAdd | FSub | FMax | FMin => matches!(m.ty(inst), Type::FLOAT | Type::DOUBLE),
            _ => false,
        };
        let is_shared = matches!(m.address_space(m.ty(m.operand(inst, 0))), Some(GLOBAL | LOCAL));
        (can_combine && is_shared).then_some(Self { inst, op, operand: 1, scan: None })
    }

    /// What the operands of several lanes are combined by.
    fn gathering_op(&self) -> RmwOp {
        match self.op {
            RmwOp::Sub => RmwOp::Add,
            RmwOp::FSub => RmwOp::FAdd,
            op => op,
        }
    }

    fn delegate(&self, m: &mut Module, function: Function, gpu: &Amdgcn) {
        let (inst, ty, is_used) = (self.inst, m.ty(self.inst), !m.is_unused(self.inst));
        let is_in_pixel_shader = m[function].conv == CallingConv::AMDGPU_PS;
        let e = &mut match self.op.is_float() {
            true => Emitter::heeding_strictness(m, inst),
            false => Emitter::at(m, inst),
        };
        let helpers = is_in_pixel_shader.then(|| shut_out_helper_lanes(e, inst));
        let (head, operand) = (e.block_of(inst), e.operand(inst, self.operand));
        let active = active_lanes(e, gpu);
        let rank = lanes_below(e, active);
        let identity = identity(e, self.gathering_op(), ty);
        let scan = Scan { gpu, op: self.gathering_op(), identity, needs_prefixes: is_used };
        let (sums, detour) = match self.scan {
            Some(Strategy::Dpp) => (scan.across_lanes(e, operand), None),
            Some(Strategy::Iterative) => {
                let blocks =
                    ["ComputeLoop", "ComputeEnd"].map(|it| e.add_block(function, it, None));
                (scan.lane_by_lane(e, operand, head, blocks), Some(blocks))
            }
            None => (Sums { total: self.repeated_for(e, operand, active), prefix: None }, None),
        };
        let is_first = e.compare_to_zero(IntPredicate::Eq, rank);

        let (alone, tail) = open_side_block(e, inst);
        let copy = e.clone_inst(inst);
        e.insert(copy, "");
        e.set_operand(copy, self.operand, sums.total);
        let fork = detour.map_or(head, |[_, end]| end);
        e.append_to(fork);
        e.branch(is_first, alone, tail);
        if let Some([start, _]) = detour {
            e.append_to(head);
            e.jump(start);
        }

        if is_used {
            e.go_to(inst.into());
            let seen = merge_with_poison(e, fork, copy.into(), alone);
            let old = broadcast(e, seen);
            let before = match (sums.prefix, self.scan) {
                (Some(prefix), Some(Strategy::Dpp)) => {
                    e.math(Intrinsic::AMDGCN_STRICT_WWM, &[prefix])
                }
                (Some(prefix), _) => prefix,
                (None, _) => {
                    let count = as_count(e, rank, ty);
                    self.repeated(e, operand, count)
                        .unwrap_or_else(|| e.choose(is_first, identity, operand))
                }
            };
            let mut result = scan::combine(e, self.op, old, before);
            // Even an identity may change a NaN or the sign of a zero.
            if self.op.is_float() {
                result = e.choose(is_first, old, result);
            }
            if let Some((entry, exit)) = helpers {
                let start = e.after_phis(exit);
                e.go_to(start);
                result = merge_with_poison(e, entry, result, tail);
            }
            e.replace_all_uses(inst, result);
        }
        e.erase_inst(inst);
    }

    /// The operand that does the work of each of `lanes` applying `operand`.
    fn repeated_for(&self, e: &mut Emitter, operand: Value, lanes: Value) -> Value {
        if !matches!(self.gathering_op(), RmwOp::Add | RmwOp::FAdd | RmwOp::Xor) {
            return operand;
        }
        let (mut count, ty) = (e.math(Intrinsic::CTPOP, &[lanes]), e.ty(operand));
        if self.op.is_float() {
            count = e.resize(count, Type::I32, false);
        }
        let count = as_count(e, count, ty);
        self.repeated(e, operand, count).unwrap_or(operand)
    }

    /// `None` for an operation that does nothing more the second time.
    fn repeated(&self, e: &mut Emitter, operand: Value, count: Value) -> Option<Value> {
        let factor = match self.gathering_op() {
            RmwOp::FAdd => return Some(e.apply(BinOp::FMul, operand, count)),
            RmwOp::Add => count,
            RmwOp::Xor => e.apply_const(BinOp::And, count, 1),
            _ => return None,
        };
        let is_one = e.as_int(operand).is_some_and(ApInt::is_one);
        Some(if is_one { factor } else { e.apply(BinOp::Mul, operand, factor) })
    }
}

fn as_count(e: &mut Emitter, count: Value, ty: Type) -> Value {
    if e.is_float(ty) { e.convert(CastOp::UIToFP, count, ty) } else { e.resize(count, ty, false) }
}

fn identity(m: &mut Module, op: RmwOp, ty: Type) -> Value {
    if let Some(kind) = m.float_kind(ty) {
        let value = if op == RmwOp::FAdd { ApFloat::zero(kind).neg() } else { ApFloat::nan(kind) };
        return m.const_float(ty, value);
    }
    let of_width = match op {
        RmwOp::And | RmwOp::UMin => ApInt::all_ones,
        RmwOp::Max => ApInt::signed_min,
        RmwOp::Min => ApInt::signed_max,
        _ => ApInt::zero,
    };
    m.const_int(ty, of_width(m.scalar_bits(ty)))
}

fn active_lanes(e: &mut Emitter, gpu: &Amdgcn) -> Value {
    let mask_type = e.int_type(gpu.mask_bits());
    e.intrinsic(Intrinsic::AMDGCN_BALLOT, &[mask_type], &[Value::TRUE])
}

/// How many of `lanes` come before this one.
fn lanes_below(e: &mut Emitter, lanes: Value) -> Value {
    let (low, zero) = (e.resize(lanes, Type::I32, false), e.word(0));
    let high = (low != lanes).then(|| {
        let shifted = e.apply_const(BinOp::LShr, lanes, 32);
        e.resize(shifted, Type::I32, false)
    });
    let count = e.intrinsic(Intrinsic::AMDGCN_MBCNT_LO, &[], &[low, zero]);
    high.map_or(count, |high| e.intrinsic(Intrinsic::AMDGCN_MBCNT_HI, &[], &[high, count]))
}

/// Cuts the block before `inst`, and leaves its head open. Gives a new block that leads to the
/// tail, with `e` in it, and the tail.
fn open_side_block(e: &mut Emitter, inst: Inst) -> (Block, Block) {
    let tail = e.cut_before(inst, "");
    let side = e.block_before(tail, "");
    e.append_to(side);
    e.position = Some(e.jump(tail).into());
    (side, tail)
}

/// Lanes that only run for derivatives must not count. Gives the blocks where they part and return.
fn shut_out_helper_lanes(e: &mut Emitter, inst: Inst) -> (Block, Block) {
    let (head, is_live) = (e.block_of(inst), e.intrinsic(Intrinsic::AMDGCN_PS_LIVE, &[], &[]));
    let (side, tail) = open_side_block(e, inst);
    e.append_to(head);
    e.branch(is_live, side, tail);
    let end = e.terminator(side);
    e.move_inst(inst, end.into());
    e.go_to(inst.into());
    (head, tail)
}

fn merge_with_poison(e: &mut Emitter, skipping: Block, value: Value, from: Block) -> Value {
    let ty = e.ty(value);
    let (phi, poison) = (e.phi(ty, 2, ""), e.poison(ty));
    e.add_incoming(phi, poison, skipping);
    e.add_incoming(phi, value, from);
    phi.into()
}

fn broadcast(e: &mut Emitter, value: Value) -> Value {
    let ty = e.ty(value);
    let register = if e.size_in_bits(ty) < 32 { Type::I32 } else { ty };
    let wide = e.convert(CastOp::ZExt, value, register);
    let first = e.math(Intrinsic::AMDGCN_READFIRSTLANE, &[wide]);
    e.convert(CastOp::Trunc, first, ty)
}
