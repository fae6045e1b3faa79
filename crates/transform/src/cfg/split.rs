//! Puts new blocks on edges.

use rustc_hash::FxHashSet;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, Inst, MdKind, Module, Op, Position};

use super::{CfgEditor, redirect_one_entry};

impl CfgEditor {
    /// Sends the edges from `sources` through a new block, which is named after `block` and placed
    /// before it. `None` if `block` is a funclet pad.
    pub fn split_predecessors(
        &mut self,
        m: &mut Module,
        block: Block,
        sources: &[Block],
        suffix: &str,
    ) -> Option<Block> {
        let first = m.first_non_phi(block)?;
        match m[first].op {
            Op::LandingPad { .. } => {
                return Some(self.split_landing_pad(m, first, sources, suffix));
            }
            op if op.is_eh_pad() => return None,
            _ => {}
        }
        let new = add_forwarder(m, block, suffix);
        let mut old_latch = None;
        if let Some(loops) = &self.loops
            && let Some(cycle) = loops.headed_by(block)
        {
            let jump = m.terminator(new);
            m[jump].loc = loops.start_location(m, cycle);
            old_latch = loops.latch(m, cycle).map(|latch| (cycle, latch));
        }
        self.reroute(m, block, new, sources);
        if let Some((cycle, latch)) = old_latch {
            move_loop_metadata(m, self.loops(), cycle, latch);
        }
        Some(new)
    }

    /// Puts a block on successor `index` of a `callbr`, so that a [`Hub`](super::Hub) has a `br`
    /// to work with.
    pub fn split_callbr_edge(&mut self, m: &mut Module, call: Inst, index: usize) -> Block {
        let (from, to) = (m.block_of(call), m.successor(call, index));
        let function = m.function_of(from).expect("the call is in a function");
        self.rewire(m, &[from], |m| {
            let new = m.add_block(function, [m.name(from), b".target.", m.name(to)].concat(), None);
            m.set_block_origin(new, m.origin(call));
            redirect_one_entry(m, to, from, new);
            m.set_successor(call, index, new);
            m.build_raw(Position::End(new)).jump(to);
            new
        })
    }

    fn reroute(&mut self, m: &mut Module, block: Block, new: Block, sources: &[Block]) {
        for &from in sources {
            m.replace_successor(m.terminator(from), block, new);
        }
        let leaves_loop = |loops: &Loops, from| {
            loops.innermost(from).is_some_and(|it| !loops.contains(it, block))
        };
        let needs_phis =
            self.keeps_lcssa && sources.iter().any(|&from| leaves_loop(self.loops(), from));
        self.note_forwarder(m, block, new, sources);
        let moved: FxHashSet<Block> = sources.iter().copied().collect();
        for phi in m.phis(block).collect::<Vec<_>>() {
            let mut values =
                m.incoming(phi).filter_map(|(value, from)| moved.contains(&from).then_some(value));
            let first = values.next();
            let is_common = values.all(|value| Some(value) == first);
            drop(values);
            let value = match first {
                None => m.poison(m.ty(phi)),
                Some(value) if is_common && !needs_phis => {
                    m.remove_incoming_if(phi, |_, from| moved.contains(&from));
                    value
                }
                Some(_) => move_entries(m, phi, new, &moved, sources.len()).into(),
            };
            m.add_incoming(phi, value, new);
        }
    }

    /// `new` has just taken over the edges from `sources` to `block`.
    pub(super) fn note_forwarder(
        &mut self,
        m: &Module,
        block: Block,
        new: Block,
        sources: &[Block],
    ) {
        self.has_edited = true;
        self.memory.iter_mut().for_each(|memory| memory.note_forwarder(m, block, new));
        let Some(dominators) = &mut self.dominators else { return };
        dominators.split_block(m, new);
        let reachable = || sources.iter().copied().filter(|&from| dominators.is_reachable(from));
        let Some((home, loops)) =
            self.loops.as_mut().and_then(|it| Some((it.innermost(block)?, it)))
        else {
            return;
        };
        let shared = reachable().filter_map(|from| loops.common(block, from));
        let deepest = shared.max_by_key(|&cycle| loops.depth(cycle));
        loops.add_block(new, deepest);
        if deepest == Some(home) && reachable().any(|from| !loops.contains(home, from)) {
            loops.move_to_header(home, new);
        }
    }

    /// Only a landing pad may be unwound to, so the other predecessors get a block of their own too.
    fn split_landing_pad(
        &mut self,
        m: &mut Module,
        pad: Inst,
        sources: &[Block],
        suffix: &str,
    ) -> Block {
        let block = m.block_of(pad);
        let first = add_forwarder(m, block, suffix);
        self.reroute(m, block, first, sources);
        let others: Vec<Block> = m.predecessors(block).filter(|&from| from != first).collect();
        let other_suffix = format!("{suffix}.split-lp");
        let second = (!others.is_empty()).then(|| add_forwarder(m, block, &other_suffix));
        second.inspect(|&second| self.reroute(m, block, second, &others));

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
}

fn add_forwarder(m: &mut Module, block: Block, suffix: &str) -> Block {
    let function = m.function_of(block).expect("the block is in a function");
    let new = m.add_block(function, m.suffixed(block, suffix), Some(block));
    m.set_block_origin(new, m.origin(block));
    let jump = m.build_raw(Position::End(new)).jump(block);
    m[jump].loc = m.first_non_phi(block).and_then(|first| m[first].loc);
    new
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

fn move_loop_metadata(m: &mut Module, loops: &Loops, cycle: Cycle, old_latch: Block) {
    let Some(latch) = loops.latch(m, cycle).filter(|&latch| latch != old_latch) else { return };
    let old = m.terminator(old_latch);
    m.set_attachment(m.terminator(latch), MdKind::LOOP, m.attachment(old, MdKind::LOOP));
    // The block may still close an inner loop.
    if loops.innermost(old_latch).is_some_and(|inner| loops.latch(m, inner) != Some(old_latch)) {
        m.set_attachment(old, MdKind::LOOP, None);
    }
}
