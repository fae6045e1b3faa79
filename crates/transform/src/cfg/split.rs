//! Puts new blocks on edges.

use rustc_hash::FxHashSet;
use wavepass_analysis::{Analyses, Cycle, Loops};
use wavepass_ir::{Block, DomTree, Function, Inst, MdKind, Module, Op, Position};

/// The analyses to keep up to date while splitting.
pub struct LoopNest {
    pub dominators: DomTree,
    pub loops: Loops,
}

/// LLVM's `SplitBlockPredecessors`: sends the edges from `sources` through a new block, which is
/// named after `block` and placed before it. `None` if `block` is a funclet pad.
pub fn split_predecessors(
    m: &mut Module,
    block: Block,
    sources: &[Block],
    suffix: &str,
    mut nest: Option<&mut LoopNest>,
) -> Option<Block> {
    let first = m.first_non_phi(block)?;
    match m[first].op {
        Op::LandingPad { .. } => return Some(split_landing_pad(m, first, sources, suffix, nest)),
        op if op.is_eh_pad() => return None,
        _ => {}
    }
    let new = add_forwarder(m, block, suffix);
    let mut old_latch = None;
    if let Some(LoopNest { loops, .. }) = nest.as_deref()
        && let Some(cycle) = loops.headed_by(block)
    {
        let jump = m.terminator(new);
        m[jump].loc = loops.start_location(m, cycle);
        old_latch = loops.latch(m, cycle).map(|latch| (cycle, latch));
    }
    reroute(m, block, new, sources, nest.as_deref_mut());
    if let Some((nest, (cycle, latch))) = nest.zip(old_latch) {
        move_loop_metadata(m, &nest.loops, cycle, latch);
    }
    Some(new)
}

fn add_forwarder(m: &mut Module, block: Block, suffix: &str) -> Block {
    let function = m.function_of(block).expect("the block is in a function");
    let new = m.add_block(function, m.suffixed(block, suffix), Some(block));
    m.set_block_origin(new, m.origin(block));
    let jump = m.build_raw(Position::End(new)).jump(block);
    m[jump].loc = m.first_non_phi(block).and_then(|first| m[first].loc);
    new
}

fn reroute(
    m: &mut Module,
    block: Block,
    new: Block,
    sources: &[Block],
    nest: Option<&mut LoopNest>,
) {
    for &from in sources {
        m.replace_successor(m.terminator(from), block, new);
    }
    if let Some(nest) = nest {
        nest.add_forwarder(m, block, new, sources);
    }
    let moved: FxHashSet<Block> = sources.iter().copied().collect();
    for phi in m.phis(block).collect::<Vec<_>>() {
        let mut values =
            m.incoming(phi).filter(|entry| moved.contains(&entry.1)).map(|entry| entry.0);
        let first = values.next();
        let common = values.all(|value| Some(value) == first);
        drop(values);
        let value = match first {
            None => m.poison(m.ty(phi)),
            Some(value) if common => {
                m.remove_incoming_if(phi, |_, from| moved.contains(&from));
                value
            }
            Some(_) => move_entries(m, phi, new, &moved, sources.len()).into(),
        };
        m.add_incoming(phi, value, new);
    }
}

/// Moves the entries for `moved`, last first, to a new phi in `block`.
fn move_entries(
    m: &mut Module,
    phi: Inst,
    block: Block,
    moved: &FxHashSet<Block>,
    count: usize,
) -> Inst {
    let (ty, name, end) = (m.ty(phi), m.suffixed(phi, ".ph"), m.terminator(block));
    let merged = m.build_raw(end).phi(ty, count, name);
    for index in (0..m.operands(phi).len()).rev() {
        let from = m.incoming_block(phi, index);
        if moved.contains(&from) {
            let value = m.remove_incoming(phi, index);
            m.add_incoming(merged, value, from);
        }
    }
    merged
}

impl LoopNest {
    pub fn take(m: &Module, function: Function, analyses: &mut Analyses) -> LoopNest {
        LoopNest { loops: analyses.take(m, function), dominators: analyses.take(m, function) }
    }

    /// Gives both analyses back to the cache.
    pub fn put(self, function: Function, analyses: &mut Analyses) {
        analyses.put(function, self.dominators);
        analyses.put(function, self.loops);
    }

    /// `new` has just taken over the edges from `sources` to `block`.
    fn add_forwarder(&mut self, m: &Module, block: Block, new: Block, sources: &[Block]) {
        let LoopNest { dominators, loops } = self;
        dominators.split_block(m, new);
        let Some(home) = loops.innermost(block) else { return };
        let reachable = || sources.iter().copied().filter(|&from| dominators.is_reachable(from));
        let shared = reachable().filter_map(|from| loops.common(block, from));
        let deepest = shared.max_by_key(|&cycle| loops.depth(cycle));
        loops.add_block(new, deepest);
        if deepest == Some(home) && reachable().any(|from| !loops.contains(home, from)) {
            loops.move_to_header(home, new);
        }
    }
}

fn move_loop_metadata(m: &mut Module, loops: &Loops, cycle: Cycle, old_latch: Block) {
    let Some(latch) = loops.latch(m, cycle).filter(|&latch| latch != old_latch) else { return };
    let old = m.terminator(old_latch);
    m.set_attachment(m.terminator(latch), MdKind::LOOP, m.attachment(old, MdKind::LOOP));
    // The block may still close an inner loop.
    if loops.innermost(old_latch).is_some_and(|inner| loops.latch(m, inner) != Some(old_latch)) {
        m.set_attachment(old, MdKind::LOOP, None);
    }
}

/// Only a landing pad may be unwound to, so the other predecessors get a block of their own too.
fn split_landing_pad(
    m: &mut Module,
    pad: Inst,
    sources: &[Block],
    suffix: &str,
    mut nest: Option<&mut LoopNest>,
) -> Block {
    let block = m.block_of(pad);
    let first = add_forwarder(m, block, suffix);
    reroute(m, block, first, sources, nest.as_deref_mut());
    let others: Vec<Block> = m.predecessors(block).filter(|&from| from != first).collect();
    let other_suffix = format!("{suffix}.split-lp");
    let second = (!others.is_empty()).then(|| add_forwarder(m, block, &other_suffix));
    second.inspect(|&second| reroute(m, block, second, &others, nest));

    let copy_pad = |m: &mut Module, to: Block, suffix: &str| {
        let (copy, start) = (m.clone_inst(pad), m.first_insertion_point(to));
        m.build_raw(start).insert(copy, format!("lpad{suffix}"))
    };
    let mut merged = copy_pad(m, first, suffix);
    if let Some(second) = second {
        let copies = [(merged, first), (copy_pad(m, second, &other_suffix), second)];
        if !m.is_unused(pad) {
            let ty = m.ty(pad);
            merged = m.build_raw(pad).phi(ty, 2, "lpad.phi");
            copies.into_iter().for_each(|(copy, from)| m.add_incoming(merged, copy, from));
        }
    }
    m.replace_all_uses(pad, merged);
    m.erase_inst(pad);
    first
}

/// Whether successor `index` of `terminator` is one of several, and has several edges into it.
pub fn is_critical_edge(m: &Module, terminator: Inst, index: usize) -> bool {
    m.successor_count(terminator) > 1
        && m.single_predecessor(m.successor(terminator, index)).is_none()
}

/// LLVM's `SplitCriticalEdge`. `None` if the edge is not critical, or leads to an exception pad.
pub fn split_critical_edge(m: &mut Module, terminator: Inst, index: usize) -> Option<Block> {
    let (from, to) = (m.block_of(terminator), m.successor(terminator, index));
    if !is_critical_edge(m, terminator, index) || m.is_eh_pad(to) {
        return None;
    }
    let name = [m.name(from), b".", m.name(to), b"_crit_edge"].concat();
    let new = m.add_block(m.function_of(from)?, name, m.next_block(from));
    m.set_block_origin(new, m.origin(terminator));
    let jump = m.build_raw(Position::End(new)).jump(to);
    m[jump].loc = m[terminator].loc;
    m.copy_attachments(jump, terminator, &[MdKind::LOOP]);
    m.set_successor(terminator, index, new);
    redirect_one_entry(m, to, from, new);
    Some(new)
}

/// In each phi of `block`, makes the first entry for `old` one for `new`.
pub fn redirect_one_entry(m: &mut Module, block: Block, old: Block, new: Block) {
    for phi in m.phis(block).collect::<Vec<_>>() {
        if let Some(entry) = m.incoming_index(phi, old) {
            m.set_incoming_block(phi, entry, new);
        }
    }
}

/// LLVM's `SplitEdge`: a block that runs just when the first edge from `from` to `to` is taken.
pub fn split_edge(m: &mut Module, from: Block, to: Block) -> Option<Block> {
    let terminator = m.terminator(from);
    let index = m.targets(terminator).position(|target| target == to)?;
    if is_critical_edge(m, terminator, index) {
        split_critical_edge(m, terminator, index)
    } else if m.single_predecessor(to).is_some() {
        let at = Position::Before(m.first_insertion_point(to).next_inst()?);
        Some(m.split_block_before(at, m.suffixed(to, ".split")))
    } else {
        Some(m.split_block(terminator.into(), m.suffixed(from, ".split")))
    }
}
