//! `amdgpu-unify-divergent-exit-nodes`: a wave ends only once, so lanes that have parted must meet
//! at one `ret`. An endless loop gets an exit that is never taken.

use wavepass_analysis::{Conditions, Uniformity};
use wavepass_ir::{
    Block, Builder, Function, Intrinsic, Module, Op, Position, PostDomTree, TailKind, Type, Value,
    Visit, depth_first,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::CostKind;
use wavepass_transform::{
    Flattener, MAX_NEW_PHI_ENTRIES, Revisit, bypass_empty_block, cut_undefined_edge,
    erase_dead_blocks, merge_into_predecessor, move_test_into_switch, remove_duplicate_phis,
};

use super::abi::require_amdgcn;
use crate::redirect::unsupported_terminator;

pub const PASS: PassEntry = PassEntry::function(
    "amdgpu-unify-divergent-exit-nodes",
    "AMDGPUUnifyDivergentExitNodesPass",
    run,
)
.describe("Gives a function whose lanes may leave it at different places a single exit");

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let ends = cx.analysis::<PostDomTree>(function).roots().to_vec();
    let last_op = |m: &Module, block| m[m.terminator(block)].op;
    if let [only] = ends[..]
        && !matches!(last_op(cx.module, only), Op::Br | Op::CallBr(_))
    {
        return Ok(Preserved::all());
    }
    let uniformity = cx.analysis::<Uniformity>(function);
    let costs = cx.costs(function, CostKind::SizeAndLatency);
    let m = &mut *cx.module;
    let version = m[function].version();
    let diverges =
        depth_first(ends.iter().flat_map(|&it| m.predecessors(it)), |it| m.predecessors(it))
            .filter_map(Visit::entered)
            .any(|block| uniformity.has_divergent_branch(block));

    let (mut returns, mut dead_ends, mut never_reached) = (Vec::new(), Vec::new(), None);
    for block in ends {
        match last_op(m, block) {
            Op::Ret if diverges && !ends_in_tail_call(m, block) => returns.push(block),
            Op::Unreachable if diverges => dead_ends.push(block),
            Op::Ret | Op::Unreachable => {}
            Op::Br | Op::CallBr(_) => {
                let exit = *never_reached.get_or_insert_with(|| {
                    let exit = m.add_block(function, "DummyReturnBlock", None);
                    return_poison(&mut m.build_raw(Position::End(exit)), function);
                    returns.push(exit);
                    exit
                });
                add_false_exit(m, block, exit);
            }
            Op::Switch | Op::IndirectBr => return Err(unsupported_terminator(m, PASS.name, block)),
            _ => {}
        }
    }
    if let Some(dead_end) = join_dead_ends(m, function, &dead_ends).filter(|_| !returns.is_empty())
    {
        replace_terminator(m, dead_end, &|b| {
            b.call_intrinsic(Intrinsic::AMDGCN_UNREACHABLE, &[], &[], "");
            return_poison(b, function);
        });
        returns.push(dead_end);
    }
    if returns.len() > 1 {
        join_returns(m, function, &returns);
        let flattener = Flattener {
            costs: &costs,
            assumptions: &Conditions::default(),
            budget: Flattener::BUDGET,
            depth: Flattener::DEPTH,
            one_expensive: true,
        };
        for block in returns {
            while !m.is_erased(block) && tidy(m, block, &flattener) == Some(Revisit::Yes) {}
        }
    }
    Ok(Preserved::none().if_changed(m[function].version() != version))
}

fn ends_in_tail_call(m: &Module, block: Block) -> bool {
    let call = m.prev_inst(m.terminator(block)).and_then(|it| m[it].op.call_site());
    call.is_some_and(|it| it.tail == Some(TailKind::MustTail))
}

fn return_poison(b: &mut Builder, function: Function) {
    let ty = b.return_type(function);
    let value = (ty != Type::VOID).then(|| b.poison(ty));
    b.ret(value);
}

fn replace_terminator(m: &mut Module, block: Block, build: &dyn Fn(&mut Builder)) {
    let old = m.terminator(block);
    build(&mut m.build_raw(old));
    m.erase_inst(old);
}

fn lead_to(m: &mut Module, block: Block, target: Block) {
    replace_terminator(m, block, &|b| _ = b.jump(target));
}

fn add_false_exit(m: &mut Module, block: Block, exit: Block) {
    let last = m.terminator(block);
    let onward = m.as_jump(last).unwrap_or_else(|| m.split_block(last.into(), "TransitionBlock"));
    replace_terminator(m, block, &|b| _ = b.branch(Value::TRUE, onward, exit));
}

fn join_dead_ends(m: &mut Module, function: Function, blocks: &[Block]) -> Option<Block> {
    if blocks.len() < 2 {
        return blocks.first().copied();
    }
    let joint = m.add_block(function, "UnifiedUnreachableBlock", None);
    m.build_raw(Position::End(joint)).unreachable();
    blocks.iter().for_each(|&block| lead_to(m, block, joint));
    Some(joint)
}

fn join_returns(m: &mut Module, function: Function, blocks: &[Block]) {
    let (joint, ty) = (m.add_block(function, "UnifiedReturnBlock", None), m.return_type(function));
    let mut b = m.build_raw(Position::End(joint));
    let result = (ty != Type::VOID).then(|| b.phi(ty, blocks.len(), "UnifiedRetVal"));
    b.ret(result.map(Value::from));
    for &block in blocks {
        if let Some(phi) = result {
            m.add_incoming(phi, m.operand(m.terminator(block), 0), block);
        }
        lead_to(m, block, joint);
    }
}

/// What `simplifycfg` does to a block that ends in a jump.
fn tidy(m: &mut Module, block: Block, flattener: &Flattener) -> Option<Revisit> {
    if !m.is_entry_block(block) && m.predecessors(block).next().is_none() {
        erase_dead_blocks(m, &[block]);
        return None;
    }
    remove_duplicate_phis(m, block);
    if cut_undefined_edge(m, block) {
        return Some(Revisit::Yes);
    }
    let jump = m.terminator(block);
    let is_done = merge_into_predecessor(m, block)
        || flattener.phis_to_selects(m, block).is_some()
        || bypass_empty_block(m, jump, MAX_NEW_PHI_ENTRIES as usize).is_some();
    if is_done { None } else { move_test_into_switch(m, jump) }
}
