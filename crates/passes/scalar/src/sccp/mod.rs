//! `sccp`: propagates constants and ranges along the edges that can be taken.

mod copies;
mod lattice;
mod rewrite;
mod solver;
mod transfer;

use rustc_hash::FxHashSet;
use wavepass_analysis::ConstantRange;
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, Block, Function, Inst, MdKind, Module, Op, Position, Type,
};
use wavepass_pipeline::{Context, PassEntry, PassResult};
use wavepass_transform::{
    CfgEditor, branch_weights, change_to_unreachable, remove_predecessor, set_branch_weights,
};

use self::lattice::Belief;
use self::solver::Solver;

pub const PASS: PassEntry = PassEntry::function("sccp", "SCCPPass", run)
    .describe("Propagates constants and ranges, and removes the branches that they rule out")
    .subset("the results of recursive calls, the folding of CPU intrinsics, and the point at which LLVM gives up on a range in some loops");

fn run(context: &mut Context, function: Function) -> PassResult {
    let mut cfg = CfgEditor::keeping_dominators(context.module, function, &mut context.analyses);
    let copies = copies::insert_copies(context.module, cfg.dominators());
    let mut solver = Solver::solve(context.module, function, &copies);
    let (live, dead): (Vec<Block>, Vec<Block>) =
        solver.m.blocks(function).partition(|block| solver.live_blocks.contains(block));
    let insts: Vec<Inst> = live.iter().flat_map(|&block| solver.m.insts(block)).collect();
    let mut changed = false;
    insts.into_iter().for_each(|inst| changed |= solver.rewrite(inst));
    let Solver { m, live_edges, returned, .. } = solver;
    for copy in
        m.function_insts(function).filter(|inst| copies.contains_key(inst)).collect::<Vec<_>>()
    {
        m.replace_all_uses(copy, m.operand(copy, 0));
        m.erase_inst(copy);
    }
    let version = m[function].version();
    let loses_edge = |&from: &Block| m.successors(from).any(|to| !live_edges.contains(&(from, to)));
    let pruned: Vec<Block> = live.into_iter().filter(loses_edge).collect();
    cfg.rewire(m, &[&dead[..], &pruned].concat(), |m| {
        for &block in &dead {
            change_to_unreachable(m, m.first_non_phi(block).unwrap_or(m.terminator(block)));
        }
        let mut trap = None;
        for &block in &pruned {
            remove_dead_edges(m, block, &|to| live_edges.contains(&(block, to)), &mut trap);
        }
    });
    for block in dead {
        if m.block_address_of(block).is_none() {
            cfg.erase_bypassed(m, block);
        }
    }
    describe_result(m, function, returned);
    Ok(cfg
        .finish(function, &mut context.analyses)
        .if_changed(changed || m[function].version() != version))
}

/// `trap` is the one block that all impossible defaults of switches lead to.
fn remove_dead_edges(
    m: &mut Module,
    block: Block,
    is_live: &dyn Fn(Block) -> bool,
    trap: &mut Option<Block>,
) {
    let terminator = m.terminator(block);
    let targets: Vec<Block> = m.targets(terminator).collect();
    let live: FxHashSet<Block> = targets.iter().copied().filter(|&to| is_live(to)).collect();
    if live.len() > 1 {
        return prune_switch(m, terminator, is_live, trap);
    }
    let kept = targets.iter().position(|&to| is_live(to));
    for (_, &to) in targets.iter().enumerate().filter(|edge| Some(edge.0) != kept) {
        remove_predecessor(m, to, block);
    }
    let op = if kept.is_some() { Op::Br } else { Op::Unreachable };
    let new = m.build_raw(Position::End(block)).inst(
        op,
        Type::VOID,
        kept.map(|index| targets[index].into()).as_slice(),
        "",
    );
    m[new].loc = m[terminator].loc.filter(|_| kept.is_some());
    m.erase_inst(terminator);
}

fn prune_switch(
    m: &mut Module,
    switch: Inst,
    is_live: &dyn Fn(Block) -> bool,
    trap: &mut Option<Block>,
) {
    let (block, default) = (m.block_of(switch), m.successor(switch, 0));
    if !is_live(default)
        && let Some(function) = m.function_of(block)
    {
        let trap = *trap.get_or_insert_with(|| {
            let trap = m.add_block(function, "default.unreachable", Some(default));
            m.build_raw(Position::End(trap)).unreachable();
            trap
        });
        remove_predecessor(m, default, block);
        m.set_successor(switch, 0, trap);
    }
    let mut weights =
        branch_weights(m, switch).filter(|weights| weights.len() == m.successor_count(switch));
    let mut index = 1;
    while index < m.successor_count(switch) {
        let target = m.successor(switch, index);
        if is_live(target) {
            index += 1;
            continue;
        }
        remove_predecessor(m, target, block);
        m.remove_case(switch, index - 1);
        if let Some(weights) = &mut weights {
            weights.swap_remove(index);
        }
    }
    match weights {
        Some(weights) if weights.iter().any(|&weight| weight != 0) => {
            set_branch_weights(m, switch, &weights)
        }
        _ => m.set_attachment(switch, MdKind::PROF, None),
    }
}

/// Gives the function's result a `range` or `nonnull` attribute.
fn describe_result(m: &mut Module, function: Function, returned: Option<Belief>) {
    let attribute = match returned {
        Some(Belief::NotNull) => AttrKind::NonNull.into(),
        Some(Belief::Range { range, or_undef: false }) if range.single().is_none() => {
            let declared = m.attrs_at(m[function].attrs, AttrPlace::Return).range();
            let range = declared.map_or(range.clone(), |(lower, upper)| {
                range.intersect(&ConstantRange::new(lower.clone(), upper.clone()))
            });
            Attribute::Range { lower: range.lower, upper: range.upper }
        }
        _ => return,
    };
    let attrs = m.with_attrs(m[function].attrs, AttrPlace::Return, [attribute]);
    if attrs != m[function].attrs {
        m[function].attrs = attrs;
    }
}
