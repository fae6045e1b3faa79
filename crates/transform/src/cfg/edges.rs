//! Splits one edge or one block in two, and makes one block of two.

use wavepass_ir::{Block, EdgeChange, MdKind, Module, Op, Position};

use super::{CfgEditor, fold_single_entry_phis, merge_into_predecessor, redirect_one_entry};

/// Whether the edge is neither the only one out of `from` nor the only one into `to`.
pub fn is_critical_edge(m: &Module, from: Block, to: Block) -> bool {
    m.single_successor(from).is_none() && m.single_predecessor(to).is_none()
}

impl CfgEditor {
    /// Puts a block on the first edge from `from` to `to`, if that is critical and can take one.
    /// A loop exit that had only edges from its loop is left so.
    pub fn split_critical_edge(&mut self, m: &mut Module, from: Block, to: Block) -> Option<Block> {
        let (branch, function) = (m.terminator(from), m.function_of(from)?);
        let index = m.targets(branch).position(|it| it == to)?;
        if !is_critical_edge(m, from, to) || m.is_eh_pad(to) || m[branch].op == Op::IndirectBr {
            return None;
        }
        let others = self.other_exits_to(m, from, to);
        let name = [m.name(from), b".", m.name(to), b"_crit_edge"].concat();
        let new = m.add_block(function, name, m.next_block(from));
        m.set_block_origin(new, m.origin(branch));
        let jump = m.build_raw(Position::End(new)).jump(to);
        m[jump].loc = m[branch].loc;
        m.copy_attachments(jump, branch, &[MdKind::LOOP]);
        m.set_successor(branch, index, new);
        redirect_one_entry(m, to, from, new);

        self.has_edited = true;
        self.memory.iter_mut().for_each(|memory| memory.note_forwarder(m, to, new));
        let mut changes = vec![EdgeChange::added(from, new), EdgeChange::added(new, to)];
        changes
            .extend(m.successors(from).all(|it| it != to).then(|| EdgeChange::removed(from, to)));
        self.dominators.iter_mut().for_each(|tree| tree.update(m, function, &changes));
        self.forests().for_each(|forest| forest.add_block(new, forest.common(from, to)));
        if let Some(others) = others {
            self.close_exit(m, &[from], new, to);
            if !others.is_empty()
                && let Some(exit) = self.split_predecessors(m, to, &others, "split")
            {
                self.close_exit(m, &others, exit, to);
            }
        }
        Some(new)
    }

    /// `Some` if the edge leaves a loop: the other predecessors of `to`, if all are in that loop.
    fn other_exits_to(&self, m: &Module, from: Block, to: Block) -> Option<Vec<Block>> {
        let loops = self.loops.as_ref()?;
        let cycle = loops.innermost(from).filter(|&it| !loops.contains(it, to))?;
        let others: Vec<Block> = m.predecessors(to).filter(|&it| it != from).collect();
        let can_move = |&it: &Block| {
            loops.innermost(it) == Some(cycle) && m[m.terminator(it)].op != Op::IndirectBr
        };
        Some(if others.iter().all(can_move) { others } else { Vec::new() })
    }

    /// Gives the new `exit` a phi for each value that it hands on to `next`.
    fn close_exit(&self, m: &mut Module, sources: &[Block], exit: Block, next: Block) {
        for phi in m.phis(next).filter(|_| self.keeps_lcssa).collect::<Vec<_>>() {
            let Some(index) = m.incoming_index(phi, exit) else { continue };
            let (value, ty, end) = (m.operand(phi, index), m.ty(phi), m.terminator(exit));
            if m.as_phi(value).is_none_or(|it| m.block_of(it) != exit) {
                let closing = m.build_raw(end).phi(ty, sources.len(), "split");
                sources.iter().for_each(|&from| m.add_incoming(closing, value, from));
                m.set_operand(phi, index, closing);
            }
        }
    }

    /// Moves `first`, which is no phi, and all after it into a new block that follows.
    pub fn split_before(
        &mut self,
        m: &mut Module,
        first: impl Into<Position>,
        name: impl AsRef<[u8]>,
    ) -> Block {
        self.split_at(m, first.into(), name.as_ref())
    }

    fn split_at(&mut self, m: &mut Module, first: Position, name: &[u8]) -> Block {
        let old = m.block_at(first);
        let new = m.split_block(first, name);
        self.has_edited = true;
        self.forests().for_each(|forest| forest.add_block(new, forest.innermost(old)));
        if let Some(tree) = self.dominators.as_mut().filter(|it| it.is_reachable(old)) {
            let children = tree.children(old).to_vec();
            tree.add_block(new, old);
            children.into_iter().for_each(|child| tree.set_idom(child, new));
        }
        if let Some(memory) = &mut self.memory {
            memory.adopt(m, new);
            memory.note_new_source(m, old, new);
        }
        new
    }

    /// As the free [`merge_into_predecessor`].
    pub fn merge_into_predecessor(&mut self, m: &mut Module, block: Block) -> bool {
        let Some(predecessor) = m.unique_predecessor(block) else { return false };
        if !merge_into_predecessor(m, block) {
            return false;
        }
        self.note_merged(m, block, predecessor);
        true
    }

    /// Moves the code of `block`, which touches no memory and only jumps on, above the branch that
    /// is the one way to it. That branch must not lead to the block's successor already.
    pub fn absorb_jump_block(&mut self, m: &mut Module, block: Block) {
        let Some((from, to)) = m.single_predecessor(block).zip(m.single_successor(block)) else {
            return;
        };
        let (branch, jump) = (m.terminator(from), m.terminator(block));
        fold_single_entry_phis(m, block);
        m.splice(branch.into(), m.block_start(block), Some(jump));
        m.move_records(jump, branch.into());
        m.redirect_phis(to, block, from);
        m.erase_inst(jump);
        m.replace_successor(branch, block, to);
        if !m.has_name(from) {
            m.take_name(from, block);
        }
        m.erase_block(block);
        self.note_merged(m, block, from);
    }

    fn note_merged(&mut self, m: &Module, block: Block, predecessor: Block) {
        self.has_edited = true;
        self.forests().for_each(|forest| forest.remove_block(block));
        self.memory.iter_mut().for_each(|memory| memory.note_merge(m, block, predecessor));
        if let Some(tree) = self.dominators.as_mut().filter(|it| it.is_reachable(block)) {
            let children = tree.children(block).to_vec();
            children.into_iter().for_each(|child| tree.set_idom(child, predecessor));
            tree.remove_block(block);
        }
    }
}
