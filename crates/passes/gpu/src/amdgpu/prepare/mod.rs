//! `amdgpu-codegenprepare`: picks the processor's own operations where that takes more knowledge
//! than one block holds.

mod division;
mod floats;
mod integers;
mod lane_ids;
mod long_division;
mod phis;
mod pointers;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_analysis::{Conditions, Facts, Query, Uniformity};
use wavepass_ir::{
    BinOp, Block, CastOp, DomTree, FloatKind, Function, Inst, Intrinsic, Module, Op, Value,
};
use wavepass_pipeline::{Context, Host, Options, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::{Amdgcn, CostKind, CostModel};
use wavepass_transform::{erase_if_dead, is_trivially_dead};

use super::abi::gpu_of;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-codegenprepare", "AMDGPUCodeGenPreparePass", run)
        .describe("Expands divisions and roots, narrows products, and splits phis of wide vectors")
        .switches(&[
            &WIDEN_LOADS,
            &SPLIT_PHIS,
            &ALWAYS_SPLIT_PHIS,
            &WIDEST_PHI,
            &MUL24,
            &LONG_DIVISION,
            &KEEP_DIVISIONS,
            &KEEP_FLOAT_DIVISIONS,
            &GLOBAL_ISEL,
            &BYPASS_DIVISIONS,
        ]);

const WIDEN_LOADS: Switch = Switch::flag(
    "amdgpu-codegenprepare-widen-constant-loads",
    "An aligned uniform load of a few constant bytes loads a whole word",
);
const SPLIT_PHIS: Switch =
    Switch::flag("amdgpu-codegenprepare-break-large-phis", "Splits phis of wide vectors (on)");
const ALWAYS_SPLIT_PHIS: Switch = Switch::flag(
    "amdgpu-codegenprepare-force-break-large-phis",
    "Splits phis of wide vectors even where nothing is gained",
);
const WIDEST_PHI: Switch = Switch::count(
    "amdgpu-codegenprepare-break-large-phis-threshold",
    "The most bits of a phi that is never split (32)",
);
const MUL24: Switch =
    Switch::flag("amdgpu-codegenprepare-mul24", "Multiplies small numbers in 24 bits (on)");
const LONG_DIVISION: Switch =
    Switch::flag("amdgpu-codegenprepare-expand-div64", "Turns divisions of 64 bits into loops");
const KEEP_DIVISIONS: Switch = Switch::flag(
    "amdgpu-codegenprepare-disable-idiv-expansion",
    "Leaves divisions of integers as they are",
);
const KEEP_FLOAT_DIVISIONS: Switch = Switch::flag(
    "amdgpu-codegenprepare-disable-fdiv-expansion",
    "Leaves divisions of floats as they are",
);
const GLOBAL_ISEL: Switch =
    Switch::flag("global-isel", "Prepares for GlobalISel, which needs no phi split");
const BYPASS_DIVISIONS: Switch =
    Switch::flag("amdgpu-bypass-slow-div", "Has no effect on this pass");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let gpu = gpu_of(cx.module, function, PASS.name)?;
    let dominators = cx.analyses.cached::<DomTree>(function);
    let uniformity = cx.analysis::<Uniformity>(function);
    let costs = cx.costs(function, CostKind::Throughput);
    let m = &mut *cx.module;
    let (version, blocks) = (m[function].version(), m.block_number_limit(function));
    let mut preparer = Preparer {
        assumptions: Conditions::assumed_in(m, function),
        flushes: denormal_mode(m, Some(function), FloatKind::Float)
            == (Denormals::PreserveSign, Denormals::PreserveSign),
        m,
        function,
        gpu,
        costs,
        options: cx.options,
        host: cx.host,
        dominators,
        uniformity,
        worth_splitting: FxHashMap::default(),
        replaced: Vec::new(),
    };
    // Users come first, so that they see their operands as they were written.
    let before = |m: &Module, done: Option<Block>| {
        done.map_or_else(|| m.blocks(function).next_back(), |it| m.prev_block(it))
    };
    let mut done = None;
    while let Some(block) = before(preparer.m, done) {
        let mut next = preparer.m.last_inst(block);
        while let Some(inst) = next {
            next = preparer.m.prev_inst(inst);
            if !is_trivially_dead(preparer.m, inst) {
                preparer.visit(inst);
            }
        }
        // If the block has been split, all its parts but the last get a turn.
        done = before(preparer.m, done);
    }
    let Preparer { m, replaced, .. } = preparer;
    for inst in replaced.into_iter().rev() {
        if !m.is_erased(inst) {
            erase_if_dead(m, inst);
        }
    }
    let keeps_cfg = m.block_number_limit(function) == blocks;
    let preserved = if keeps_cfg { Preserved::cfg() } else { Preserved::none() };
    Ok(preserved.if_changed(m[function].version() != version))
}

struct Preparer<'a> {
    m: &'a mut Module,
    function: Function,
    gpu: Amdgcn,
    costs: CostModel,
    options: &'a Options,
    host: &'a mut dyn Host,
    /// Only if an earlier pass has left them.
    dominators: Option<Rc<DomTree>>,
    assumptions: Conditions,
    uniformity: Rc<Uniformity>,
    /// Whether the function flushes denormal `float`s.
    flushes: bool,
    worth_splitting: FxHashMap<Inst, bool>,
    /// Erased at the end. Until then they count as users of their operands.
    replaced: Vec<Inst>,
}

/// What is known from `assumptions` alone.
fn assuming<'a>(m: &'a Module, assumptions: &'a Conditions) -> Facts<'a> {
    Query { conditions: Some(assumptions), ..Query::default() }.facts(m)
}

impl Preparer<'_> {
    /// Like the rules that it tries, `None` if nothing changed.
    fn visit(&mut self, inst: Inst) -> Option<()> {
        match self.m[inst].op {
            Op::Binary(BinOp::FDiv) => self.divide_floats(inst),
            Op::Binary(op) => self.fold_into_select(inst, op).or_else(|| match op {
                BinOp::Mul => self.multiply_in_24_bits(inst).or_else(|| self.narrow(inst, op)),
                BinOp::Add => self.narrow(inst, op),
                _ if op.is_int_div_rem() => self.divide(inst, op),
                _ => None,
            }),
            Op::Load(access) => self.widen_load(inst, access),
            Op::Select => self.fraction_from_select(inst),
            Op::Phi => self.split_phi(inst),
            Op::Cast(CastOp::AddrSpaceCast) => self.cast_without_null_test(inst),
            _ => match self.m.called_intrinsic(inst)? {
                Intrinsic::MINNUM | Intrinsic::MINIMUM | Intrinsic::MINIMUMNUM => {
                    self.fraction_from_minimum(inst)
                }
                Intrinsic::SQRT => self.square_root(inst),
                Intrinsic::AMDGCN_MBCNT_LO | Intrinsic::AMDGCN_MBCNT_HI => self.lane_id(inst),
                _ => None,
            },
        }
    }

    fn replace(&mut self, inst: Inst, value: Value) -> Option<()> {
        self.assumptions.note_replacement(self.m, inst.into(), value);
        self.m.replace_all_uses(inst, value);
        self.replaced.push(inst);
        Some(())
    }

    fn replace_and_name(&mut self, inst: Inst, value: Value) -> Option<()> {
        self.m.take_name(value, inst);
        self.replace(inst, value)
    }
}
