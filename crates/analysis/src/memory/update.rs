//! Keeps MemorySSA true as accesses come, move and go.

use rustc_hash::FxHashSet;
use wavepass_ir::{Block, DomTree, Inst, Module};

use super::{MemoryNode, MemorySsa, Role};
use crate::{Query, iterated_frontier};

impl MemorySsa {
    /// Takes note of `inst`, which is new or has moved, and is in its place.
    pub fn place(&mut self, m: &Module, dominators: &DomTree, inst: Inst) {
        let block = m.block_of(inst);
        let node = match self.node_of(inst) {
            Some(node) => {
                self.replace_uses(node, self.input(node));
                self.delist(node);
                node
            }
            None => {
                let Some(node) = self.add_new(m, inst) else { return };
                node
            }
        };
        let following = std::iter::successors(m.next_inst(inst), |&it| m.next_inst(it));
        let next = following.filter_map(|it| self.node_of(it)).find(|&it| self.block(it) == block);
        self.enlist(node, block, next);
        let before = self.state_before(dominators, node);
        self.set_input(node, before);
        if !self.is_read(node) {
            self.forget_clobber(node);
            if dominators.is_reachable(block) {
                self.spread(m, dominators, node, before);
            }
        }
    }

    pub(super) fn add_new(&mut self, m: &Module, inst: Inst) -> Option<MemoryNode> {
        let aliases = self.aliases.clone();
        self.add_access(m, &aliases.ask(m, m.function_of(inst)?, Query::default()), inst)
    }

    /// Lets all that follows the new `write` see it. Reads there lose what the walker had found.
    fn spread(&mut self, m: &Module, dominators: &DomTree, write: MemoryNode, before: MemoryNode) {
        let (block, mut new_phis) = (self.block(write), Vec::new());
        let mut roots = vec![block];
        if before != MemoryNode::ENTRY && self.block(before) == block {
            for operand in self.uses(before).collect::<Vec<_>>() {
                let user = self.operands[operand as usize].user;
                if user != write && self.writer(user).is_some() {
                    self.set_operand(operand, write);
                }
            }
        } else {
            roots.extend(iterated_frontier(dominators, [block], |it| m.successors(it), |_| true));
            new_phis = self.add_missing_phis(&roots[1..]);
            new_phis.iter().for_each(|&phi| self.match_edges(m, dominators, phi));
        }
        let mut done = FxHashSet::default();
        roots.into_iter().for_each(|root| self.reconnect_below(m, dominators, root, &mut done));
        self.remove_trivial_phis(new_phis);
    }

    pub(super) fn add_missing_phis(&mut self, blocks: &[Block]) -> Vec<MemoryNode> {
        let mut added = Vec::new();
        for &block in blocks {
            if self.phi_of(block).is_none() {
                added.push(self.add_phi(block));
            }
        }
        added
    }

    /// Gives each node that `root` dominates the state right before it.
    fn reconnect_below(
        &mut self,
        m: &Module,
        dominators: &DomTree,
        root: Block,
        done: &mut FxHashSet<Block>,
    ) {
        let mut pending = vec![(root, self.state_above(dominators, root))];
        while let Some((block, mut state)) = pending.pop() {
            if !done.insert(block) {
                continue;
            }
            let mut next = self.lists(block).all.first;
            while let Some(node) = next.map(MemoryNode) {
                next = self.all.next(node.0);
                if self.role(node) != Role::Phi {
                    self.set_input(node, state);
                }
                state = if self.is_read(node) { state } else { node };
            }
            for successor in m.successors(block) {
                let Some(phi) = self.phi_of(successor) else { continue };
                for operand in self.node(phi).operands.clone() {
                    if self.operands[operand as usize].from == Some(block) {
                        self.set_operand(operand, state);
                    }
                }
            }
            pending.extend(dominators.children(block).iter().rev().map(|&it| (it, state)));
        }
    }

    /// Forgets `inst`, which may have been erased already.
    pub fn remove(&mut self, inst: Inst) {
        self.unhook(inst);
    }

    /// As [`remove`](Self::remove), with the phis that this leaves needless.
    pub fn remove_with_phis(&mut self, inst: Inst) {
        let phis = self.unhook(inst);
        self.remove_trivial_phis(phis);
    }

    /// Returns the phis that used the node.
    fn unhook(&mut self, inst: Inst) -> Vec<MemoryNode> {
        let Some(node) = self.node_of(inst) else { return Vec::new() };
        let mut phis = Vec::new();
        while let Some(operand) = self.node(node).users.first {
            let user = self.operands[operand as usize].user;
            self.set_operand(operand, self.input(node));
            match self.role(user) {
                Role::Phi => phis.push(user),
                _ => self.forget_clobber(user),
            }
        }
        self.discard(node);
        phis
    }

    /// Takes out a node that nothing uses, or only such as go too.
    pub(super) fn discard(&mut self, node: MemoryNode) {
        while let Some(last) = self.node(node).operands.len().checked_sub(1) {
            self.remove_operand(node, last);
        }
        self.delist(node);
        self.inst(node).map(|inst| self.by_inst.remove(&inst));
        self.node_mut(node).role = Role::Removed;
    }

    pub(super) fn replace_uses(&mut self, old: MemoryNode, new: MemoryNode) {
        while let Some(operand) = self.node(old).users.first.filter(|_| old != new) {
            self.set_operand(operand, new);
        }
    }

    /// Removes those of `pending` that merge one state alone, and the phis that then do.
    pub(super) fn remove_trivial_phis(&mut self, mut pending: Vec<MemoryNode>) {
        pending.reverse();
        while let Some(phi) = pending.pop() {
            let mut states = self.incoming(phi).map(|(state, _)| state).filter(|&it| it != phi);
            let only = states.next().filter(|&first| states.all(|it| it == first));
            drop(states);
            if let Some(only) = only {
                pending.extend(self.users(phi).filter(|&it| self.role(it) == Role::Phi));
                self.replace_uses(phi, only);
                self.discard(phi);
            }
        }
    }
}
