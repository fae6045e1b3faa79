//! `slp-vectorizer`, which is absent: could a block's scalars have become vectors?

use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{BinOp, Block, Flags, Function, Inst, Intrinsic, Module, Op, Type};
use wavepass_pipeline::{Context, PassEntry, PassResult, Switch};
use wavepass_target::Subtarget;

use super::pass_over;

pub const PASS: PassEntry =
    PassEntry::function("slp-vectorizer", "SLPVectorizerPass", run).absent().switches(&[&ENABLED]);

const ENABLED: Switch = Switch::flag("vectorize-slp", "Whether LLVM vectorises blocks (true)");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (m, target) = (&*cx.module, Subtarget::of(cx.module, function));
    let is_seed = |it| ends_fold(m, it) || target != Subtarget::Nvptx && joins_loads(m, it);
    let has_work = |block| has_pair(m, target, block) || m.insts(block).any(is_seed);
    pass_over(cx, cx.options.flag_or(&ENABLED, true) && m.blocks(function).any(has_work))
}

/// Whether one of the target's registers holds two values of this type.
pub fn packs(m: &Module, target: Subtarget, ty: Type) -> bool {
    let widest = match target {
        Subtarget::Amdgcn(gpu) if gpu.has(wavepass_target::Feature::PACKED_FP32_OPS) => 32,
        Subtarget::Other => 64,
        _ => 16,
    };
    !m.is_vector(ty) && (2..=widest).contains(&m.scalar_bits(ty))
}

/// Whether two instructions do the same to values that fit in one register.
fn has_pair(m: &Module, target: Subtarget, block: Block) -> bool {
    let mut seen = Vec::new();
    m.insts(block).any(|inst| {
        let ty = m.accessed_type(inst).unwrap_or(m.ty(inst));
        let kind = (std::mem::discriminant(&m[inst].op), ty);
        let is_repeat = seen.contains(&kind);
        seen.extend((!is_repeat && packs(m, target, ty)).then_some(kind));
        is_repeat
    })
}

/// Whether both operands of `inst` are loaded from one object, so that one load may do for both.
fn joins_loads(m: &Module, inst: Inst) -> bool {
    let source = |index| {
        let load = m.operand(inst, index).as_inst().filter(|&it| !m.is_vector(m.ty(it)))?;
        matches!(m[load].op, Op::Load(_)).then(|| underlying_object(m, m.operand(load, 0)))
    };
    matches!(m[inst].op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_))
        && m.operand(inst, 0) != m.operand(inst, 1)
        && source(0).is_some_and(|it| source(1) == Some(it))
}

/// Whether `inst` is the last of three like steps that fold four values, in any order, into one.
fn ends_fold(m: &Module, inst: Inst) -> bool {
    let Some(step) = folding_step(m, inst) else { return false };
    let earlier = |of| {
        let operands = m.operands(of).iter().filter_map(|it| it.as_inst());
        operands.filter(move |&it| m.has_one_use(it) && folding_step(m, it) == Some(step))
    };
    earlier(inst).map(|it| 1 + earlier(it).count()).sum::<usize>() >= 2
}

#[derive(Clone, Copy, PartialEq)]
enum FoldingStep {
    Arithmetic(BinOp),
    Logic,
    Extreme(Intrinsic),
}

fn folding_step(m: &Module, inst: Inst) -> Option<FoldingStep> {
    use Intrinsic as I;
    const EXTREMES: [I; 8] =
        [I::SMIN, I::SMAX, I::UMIN, I::UMAX, I::MINNUM, I::MAXNUM, I::MINIMUM, I::MAXIMUM];
    let ty = m.ty(inst);
    match m[inst].op {
        _ if m.is_vector(ty) => None,
        Op::Select | Op::Binary(BinOp::And | BinOp::Or) if ty == Type::I1 => {
            Some(FoldingStep::Logic)
        }
        Op::Binary(op @ (BinOp::FAdd | BinOp::FMul)) => {
            m[inst].flags.contains(Flags::REASSOC).then_some(FoldingStep::Arithmetic(op))
        }
        Op::Binary(op) => op.is_associative().then_some(FoldingStep::Arithmetic(op)),
        _ => m.called_intrinsic(inst).filter(|it| EXTREMES.contains(it)).map(FoldingStep::Extreme),
    }
}
