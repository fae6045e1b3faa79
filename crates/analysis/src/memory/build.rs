//! Builds MemorySSA, and checks one that passes have kept.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, DomTree, Function, Inst, Intrinsic, MdKind, ModRef, Module, Op};

use super::{MemoryNode, MemorySsa, Role};
use crate::alias::{AliasStack, Aliasing, Location};
use crate::{Analyses, Analysis, Query, Reads, iterated_frontier};

impl Analysis for MemorySsa {
    type Of = Function;
    const NAME: &'static str = "memoryssa";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let dominators = analyses.get::<DomTree>(m, function);
        MemorySsa::of_part(
            m,
            function,
            &dominators,
            &analyses.aliases,
            &mut m.function_insts(function),
        )
    }

    /// The fresh one is of no use, since passes may leave needless phis and skip harmless writes.
    fn agrees_with(&self, _: &Self, m: &Module, function: Function) -> bool {
        let dominators = DomTree::new(m, function);
        let count = m.function_insts(function).filter_map(|it| self.node_of(it)).count();
        count == self.by_inst.len()
            && dominators.preorder().all(|block| self.is_sound_in(m, &dominators, block))
    }
}

impl MemorySsa {
    /// As if nothing but `insts`, which come block by block, touched memory.
    pub fn of_part(
        m: &Module,
        function: Function,
        dominators: &DomTree,
        aliases: &AliasStack,
        insts: &mut dyn Iterator<Item = Inst>,
    ) -> Self {
        let mut memory = MemorySsa {
            aliases: aliases.clone(),
            nodes: Vec::new(),
            operands: Vec::new(),
            by_inst: Default::default(),
            blocks: Default::default(),
            all: Default::default(),
            states: Default::default(),
            users: Default::default(),
            numbers_used: 0,
            are_reads_resolved: false,
        };
        memory.add_node(Role::Entry, dominators.entry());
        let aliasing = aliases.ask(m, function, Query::default());
        for inst in insts {
            if let Some(node) = memory.add_access(m, &aliasing, inst) {
                memory.enlist(node, m.block_of(inst), None);
            }
        }
        let writing = m.blocks(function).filter(|&it| memory.states_in(it).next().is_some());
        for block in iterated_frontier(dominators, writing, |it| m.successors(it), |_| true) {
            memory.add_phi(block);
        }
        let mut at_end = FxHashMap::default();
        for block in dominators.preorder() {
            let above = dominators.idom(block).map_or(MemoryNode::ENTRY, |it| at_end[&it]);
            memory.connect(m, block, Some(above));
            at_end.insert(block, memory.lists(block).states.last.map_or(above, MemoryNode));
        }
        for block in m.blocks(function).filter(|&it| !dominators.is_reachable(it)) {
            memory.connect(m, block, None);
        }
        memory
    }

    /// A node for `inst` that is in no list yet, if it touches memory.
    pub(super) fn add_access(
        &mut self,
        m: &Module,
        aliasing: &Aliasing,
        inst: Inst,
    ) -> Option<MemoryNode> {
        let node = self.add_node(role_of(m, aliasing, inst)?, m.block_of(inst));
        if self.is_read(node) && reads_what_never_changes(m, aliasing, inst) {
            self.set_clobber(node, MemoryNode::ENTRY);
        }
        Some(node)
    }

    /// Gives the nodes of `block` their inputs, and the phis after it their entries. A block that
    /// cannot be reached has no `state`.
    fn connect(&mut self, m: &Module, block: Block, mut state: Option<MemoryNode>) {
        let mut next = self.lists(block).all.first;
        while let Some(node) = next.map(MemoryNode) {
            next = self.all.next(node.0);
            if self.role(node) != Role::Phi && self.node(node).operands.is_empty() {
                self.set_input(node, state.unwrap_or(MemoryNode::ENTRY));
            }
            state = state.map(|it| if self.is_read(node) { it } else { node });
        }
        for successor in m.successors(block) {
            if let Some(phi) = self.phi_of(successor) {
                self.add_operand(phi, state.unwrap_or(MemoryNode::ENTRY), Some(block));
            }
        }
    }

    fn is_sound_in(&self, m: &Module, dominators: &DomTree, block: Block) -> bool {
        let listed = self.nodes_in(block).filter(|&it| self.role(it) != Role::Phi);
        if !listed.eq(m.insts(block).filter_map(|it| self.node_of(it))) {
            return false;
        }
        let (phi, above) = (self.phi_of(block), self.state_above(dominators, block));
        let is_merged =
            m.predecessors(block).filter(|&it| dominators.is_reachable(it)).all(|from| {
                let state = self.state_after(dominators, from);
                phi.map_or(state == above, |phi| self.incoming(phi).any(|it| it == (state, from)))
            });
        let has_no_stray_entry = phi.is_none_or(|phi| {
            self.incoming(phi).all(|(_, from)| m.successors(from).any(|to| to == block))
        });
        let is_fed = |inst: Inst| match self.node_of(inst) {
            Some(node) if self.is_read(node) => {
                self.role(self.input(node)) != Role::Removed
                    && self.dominates(m, dominators, self.input(node), node)
            }
            Some(node) => self.input(node) == self.state_before(dominators, node),
            None => m[inst].op.access().is_none(),
        };
        is_merged && has_no_stray_entry && m.insts(block).all(is_fed)
    }
}

fn role_of(m: &Module, aliasing: &Aliasing, inst: Inst) -> Option<Role> {
    let effect = match m[inst].op {
        op if op.call_site().is_none() => m.may_write_memory(inst).then_some(ModRef::WRITE),
        _ if only_pretends(m, inst) || !m.may_access_memory(inst) => return None,
        _ => Some(aliasing.call_effects(inst).overall()),
    };
    match effect.unwrap_or_else(|| ModRef::READ.only_if(m.may_read_memory(inst))) {
        ModRef::READ => Some(Role::Read(inst)),
        effect => effect.contains(ModRef::WRITE).then_some(Role::Write(inst)),
    }
}

/// These claim to write, so that they stay where they are.
fn only_pretends(m: &Module, call: Inst) -> bool {
    matches!(
        m.called_intrinsic(call),
        Some(
            Intrinsic::ALLOW_RUNTIME_CHECK
                | Intrinsic::ALLOW_UBSAN_CHECK
                | Intrinsic::ASSUME
                | Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL
                | Intrinsic::PSEUDOPROBE
        )
    )
}

pub(super) fn reads_what_never_changes(m: &Module, aliasing: &Aliasing, inst: Inst) -> bool {
    let is_fixed = |location| !aliasing.possible_on(location).contains(ModRef::WRITE);
    matches!(m[inst].op, Op::Load(_))
        && (m.attachment(inst, MdKind::INVARIANT_LOAD).is_some()
            || Location::of(m, inst).is_some_and(is_fixed))
}
