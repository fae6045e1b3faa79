//! MemorySSA: all of memory as one variable, which each write defines anew.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Block, DomTree, Inst, Module};

use super::chain::{Chains, Ends};
use crate::alias::AliasStack;

/// A read, a write, a phi, or the state in which the function finds memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemoryNode(pub(super) u32);

impl MemoryNode {
    pub const ENTRY: MemoryNode = MemoryNode(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Entry,
    Phi,
    Read(Inst),
    /// Also a fence, or a load that is ordered or volatile.
    Write(Inst),
    Removed,
}

#[derive(Clone)]
pub(super) struct Node {
    pub role: Role,
    pub block: Block,
    /// What LLVM prints. Reads have none.
    pub number: u32,
    /// A phi has an operand for each edge. Others have the state before them, and a write may have
    /// its clobber next.
    pub operands: SmallVec<[u32; 2]>,
    /// What the walker found. It holds for as long as the last operand still names it.
    pub clobber: Option<MemoryNode>,
    pub users: Ends,
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub user: MemoryNode,
    pub state: MemoryNode,
    /// Where the edge comes from, in a phi.
    pub from: Option<Block>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lists {
    pub all: Ends,
    /// The phi and the writes.
    pub states: Ends,
}

/// A pass that keeps this tells it of each access that it adds, moves or erases, and changes the
/// graph of blocks through a `CfgEditor` that has borrowed it.
#[derive(Clone)]
pub struct MemorySsa {
    pub(super) aliases: AliasStack,
    pub(super) nodes: Vec<Node>,
    pub(super) operands: Vec<Operand>,
    pub(super) by_inst: FxHashMap<Inst, MemoryNode>,
    pub(super) blocks: FxHashMap<Block, Lists>,
    pub(super) all: Chains,
    pub(super) states: Chains,
    pub(super) users: Chains,
    pub(super) numbers_used: u32,
    pub(super) are_reads_resolved: bool,
}

impl MemorySsa {
    pub fn node_of(&self, inst: Inst) -> Option<MemoryNode> {
        self.by_inst.get(&inst).copied()
    }

    pub fn phi_of(&self, block: Block) -> Option<MemoryNode> {
        self.nodes_in(block).next().filter(|&first| self.role(first) == Role::Phi)
    }

    pub fn role(&self, node: MemoryNode) -> Role {
        self.node(node).role
    }

    pub fn inst(&self, node: MemoryNode) -> Option<Inst> {
        match self.role(node) {
            Role::Read(inst) | Role::Write(inst) => Some(inst),
            Role::Entry | Role::Phi | Role::Removed => None,
        }
    }

    /// The instruction, if `node` is a write.
    pub fn writer(&self, node: MemoryNode) -> Option<Inst> {
        if let Role::Write(inst) = self.role(node) { Some(inst) } else { None }
    }

    pub fn is_read(&self, node: MemoryNode) -> bool {
        matches!(self.role(node), Role::Read(_))
    }

    pub fn block(&self, node: MemoryNode) -> Block {
        self.node(node).block
    }

    pub fn number(&self, node: MemoryNode) -> u32 {
        self.node(node).number
    }

    /// The state that a write changes, or that a read sees. A read may skip harmless writes.
    pub fn input(&self, node: MemoryNode) -> MemoryNode {
        self.operands[self.node(node).operands[0] as usize].state
    }

    /// The clobber of a read or a write, if the walker has found it.
    pub fn known_clobber(&self, node: MemoryNode) -> Option<MemoryNode> {
        let Node { operands, clobber, .. } = self.node(node);
        clobber.filter(|&it| {
            operands.last().map(|&last| self.operands[last as usize].state) == Some(it)
        })
    }

    pub fn incoming(&self, phi: MemoryNode) -> impl Iterator<Item = (MemoryNode, Block)> {
        let operands = self.node(phi).operands.iter().map(|&it| self.operands[it as usize]);
        operands.filter_map(|it| Some((it.state, it.from?)))
    }

    /// One for each use, newest first. A write uses its known clobber too.
    pub fn users(&self, state: MemoryNode) -> impl Iterator<Item = MemoryNode> {
        self.uses(state).map(|it| self.operands[it as usize].user)
    }

    /// In order, from the phi on.
    pub fn nodes_in(&self, block: Block) -> impl Iterator<Item = MemoryNode> {
        self.all.from(self.lists(block).all.first).map(MemoryNode)
    }

    /// The phi and the writes.
    pub fn states_in(&self, block: Block) -> impl Iterator<Item = MemoryNode> {
        self.states.from(self.lists(block).states.first).map(MemoryNode)
    }

    /// Those that follow `node` in its block.
    pub fn nodes_after(&self, node: MemoryNode) -> impl Iterator<Item = MemoryNode> {
        self.all.from(self.all.next(node.0)).map(MemoryNode)
    }

    /// Whether every path to `later` passes `earlier`, or they are one.
    pub fn dominates(
        &self,
        m: &Module,
        dominators: &DomTree,
        earlier: MemoryNode,
        later: MemoryNode,
    ) -> bool {
        if earlier == later || earlier == MemoryNode::ENTRY {
            return true;
        } else if self.block(earlier) != self.block(later) {
            return dominators.dominates(self.block(earlier), self.block(later));
        }
        match (self.inst(earlier), self.inst(later)) {
            (Some(earlier), Some(later)) => m.comes_before(earlier, later),
            (_, later) => later.is_some(),
        }
    }

    /// The state in which `block` leaves memory.
    pub fn state_after(&self, dominators: &DomTree, block: Block) -> MemoryNode {
        let last = |block| self.lists(block).states.last;
        let reachable = Some(block).filter(|&it| dominators.is_reachable(it));
        let mut ancestors = std::iter::successors(reachable, |&it| dominators.idom(it));
        ancestors.find_map(last).map_or(MemoryNode::ENTRY, MemoryNode)
    }

    /// The state in which the immediate dominator of `block` leaves memory.
    pub(super) fn state_above(&self, dominators: &DomTree, block: Block) -> MemoryNode {
        dominators.idom(block).map_or(MemoryNode::ENTRY, |it| self.state_after(dominators, it))
    }

    /// The state right before a read or a write.
    pub(super) fn state_before(&self, dominators: &DomTree, node: MemoryNode) -> MemoryNode {
        let block = self.block(node);
        let local = match self.lists(block).states.last {
            _ if !dominators.is_reachable(block) => return MemoryNode::ENTRY,
            _ if !self.is_read(node) => self.states.prev(node.0),
            last if last.is_none() || self.all.next(node.0).is_none() => last,
            _ => std::iter::successors(Some(node.0), |&it| self.all.prev(it))
                .find(|&it| !self.is_read(MemoryNode(it))),
        };
        local.map_or_else(|| self.state_above(dominators, block), MemoryNode)
    }

    pub(super) fn node(&self, node: MemoryNode) -> &Node {
        &self.nodes[node.0 as usize]
    }

    pub(super) fn node_mut(&mut self, node: MemoryNode) -> &mut Node {
        &mut self.nodes[node.0 as usize]
    }

    pub(super) fn lists(&self, block: Block) -> Lists {
        self.blocks.get(&block).copied().unwrap_or_default()
    }

    pub(super) fn uses(&self, state: MemoryNode) -> impl Iterator<Item = u32> {
        self.users.from(self.node(state).users.first)
    }
}

/// The steps of every edit.
impl MemorySsa {
    /// A node that is in no list yet, and has no operand.
    pub(super) fn add_node(&mut self, role: Role, block: Block) -> MemoryNode {
        let node = MemoryNode(self.nodes.len() as u32);
        let number = if matches!(role, Role::Read(_)) { 0 } else { self.numbers_used };
        self.numbers_used += u32::from(!matches!(role, Role::Read(_)));
        let (operands, users) = Default::default();
        self.nodes.push(Node { role, block, number, operands, clobber: None, users });
        self.by_inst.extend(self.inst(node).zip(Some(node)));
        node
    }

    pub(super) fn add_phi(&mut self, block: Block) -> MemoryNode {
        let first = self.nodes_in(block).next();
        let phi = self.add_node(Role::Phi, block);
        self.enlist(phi, block, first);
        phi
    }

    /// Puts `node` before `next`, or else at the end of `block`.
    pub(super) fn enlist(&mut self, node: MemoryNode, block: Block, next: Option<MemoryNode>) {
        let mut lists = self.lists(block);
        if !self.is_read(node) {
            let next_state = match self.role(node) {
                Role::Phi => lists.states.first,
                _ => self.all.from(next.map(|it| it.0)).find(|&it| !self.is_read(MemoryNode(it))),
            };
            self.states.insert(&mut lists.states, node.0, next_state);
        }
        self.all.insert(&mut lists.all, node.0, next.map(|it| it.0));
        self.blocks.insert(block, lists);
        self.node_mut(node).block = block;
    }

    pub(super) fn delist(&mut self, node: MemoryNode) {
        let (block, is_read) = (self.block(node), self.is_read(node));
        let lists = self.blocks.entry(block).or_default();
        self.all.remove(&mut lists.all, node.0);
        if !is_read {
            self.states.remove(&mut lists.states, node.0);
        }
    }

    pub(super) fn add_operand(&mut self, user: MemoryNode, state: MemoryNode, from: Option<Block>) {
        let operand = self.operands.len() as u32;
        self.operands.push(Operand { user, state, from });
        self.node_mut(user).operands.push(operand);
        self.link(operand, state);
    }

    /// The last operand takes its place.
    pub(super) fn remove_operand(&mut self, user: MemoryNode, index: usize) {
        let operand = self.node_mut(user).operands.swap_remove(index);
        self.unlink(operand);
    }

    pub(super) fn set_operand(&mut self, operand: u32, state: MemoryNode) {
        self.unlink(operand);
        self.link(operand, state);
    }

    pub(super) fn set_input(&mut self, node: MemoryNode, state: MemoryNode) {
        match self.node(node).operands.first() {
            Some(&operand) => self.set_operand(operand, state),
            None => self.add_operand(node, state, None),
        }
    }

    /// Records that nothing between `clobber` and `node` bears on it.
    pub fn set_clobber(&mut self, node: MemoryNode, clobber: MemoryNode) {
        self.forget_clobber(node);
        match self.role(node) {
            Role::Read(_) => self.set_input(node, clobber),
            _ => self.add_operand(node, clobber, None),
        }
        self.node_mut(node).clobber = Some(clobber);
    }

    pub(super) fn forget_clobber(&mut self, node: MemoryNode) {
        self.node_mut(node).clobber = None;
        if self.writer(node).is_some() && self.node(node).operands.len() > 1 {
            self.remove_operand(node, 1);
        }
    }

    fn link(&mut self, operand: u32, state: MemoryNode) {
        self.operands[operand as usize].state = state;
        let users = &mut self.nodes[state.0 as usize].users;
        self.users.insert(users, operand, users.first);
    }

    fn unlink(&mut self, operand: u32) {
        let state = self.operands[operand as usize].state;
        self.users.remove(&mut self.nodes[state.0 as usize].users, operand);
    }
}
