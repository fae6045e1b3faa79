//! Replaces the edges of a region with the structured ones. Conditions and phis are filled in later.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Region;
use wavepass_ir::{Block, Inst, Md, Position, Type, Value};

use super::conditions::Predicates;
use super::{Node, Site};

/// What is left to do once the edges are in place.
#[derive(Default)]
pub(super) struct Flow {
    /// The blocks that were added.
    pub blocks: FxHashSet<Block>,
    /// Branches that enter a part if true, and skip it if false.
    pub branches: Vec<Inst>,
    /// Branches that leave a loop if true, and go back if false.
    pub loop_branches: Vec<Inst>,
    /// The phis that lost entries, once for each lost predecessor.
    pub touched_phis: Vec<Inst>,
    pub lost_entries: FxHashMap<Inst, Vec<(Block, Value)>>,
    /// The blocks that gained predecessors, in order. Their phis have poison for those.
    pub targets: Vec<Block>,
    pub new_sources: FxHashMap<Block, Vec<Block>>,
}

/// A construct that has been opened, and takes in parts until it is closed.
#[derive(Clone, Copy)]
enum Open {
    If { first: Block, after: Block, loop_end: Option<Block> },
    Loop { start: Block, end: Block, may_use_exit: bool },
}

struct Wiring<'s, 'a> {
    site: &'s mut Site<'a>,
    predicates: &'s Predicates,
    /// The parts not yet placed, the next one last.
    order: Vec<Node>,
    placed: FxHashSet<Block>,
    /// The last part of the row, unless the row is empty or has reached the exit.
    tail: Option<Node>,
    open: Vec<Open>,
    flow: Flow,
}

impl Site<'_> {
    pub(super) fn create_flow(&mut self, order: Vec<Node>, predicates: &Predicates) -> Flow {
        let (placed, open, flow) = Default::default();
        Wiring { site: self, predicates, order, placed, tail: None, open, flow }.run()
    }
}

impl Wiring<'_, '_> {
    fn run(mut self) -> Flow {
        let exit = self.site.exit();
        let owns_exit = self.site.dominators.dominates(self.site.entry(), exit);
        loop {
            match (self.open.last().copied(), self.order.last().copied()) {
                (None, None) => break,
                (None, Some(next)) => self.place(next, owns_exit, None),
                (Some(Open::Loop { end, .. }), Some(next)) if !self.placed.contains(&end) => {
                    self.place(next, false, Some(end))
                }
                (Some(Open::If { first, loop_end, .. }), Some(next))
                    if loop_end.is_none_or(|end| !self.placed.contains(&end))
                        && self.is_entered_only_under(first, next) =>
                {
                    self.place(next, false, loop_end);
                }
                (Some(open), _) => self.close(open),
            }
        }
        self.lead_tail_to(exit, owns_exit);
        self.flow
    }

    fn place(&mut self, node: Node, mut may_use_exit: bool, mut loop_end: Option<Block>) {
        if let Some(&end) = self.predicates.loop_ends.get(&node.entry) {
            let start = if self.always_runs(node) { node.entry } else { self.open_tail(true).0 };
            self.open.push(Open::Loop { start, end, may_use_exit });
            (may_use_exit, loop_end) = (false, Some(end));
        }
        self.order.pop();
        self.placed.insert(node.entry);
        if self.always_runs(node) {
            self.lead_tail_to(node.entry, true);
        } else {
            let (block, loc) = self.open_tail(false);
            let after = self.block_after(block, may_use_exit);
            let branch = self.add_branch(block, node.entry, after, loc);
            self.flow.branches.push(branch);
            self.add_entries(block, node.entry);
            self.site.dominators.reach_through(node.entry, block);
            self.open.push(Open::If { first: node.entry, after, loop_end });
        }
        self.tail = Some(node);
    }

    fn close(&mut self, open: Open) {
        self.open.pop();
        let after = match open {
            Open::If { after, .. } => {
                self.lead_tail_to(after, false);
                after
            }
            Open::Loop { start, may_use_exit, .. } => {
                let (block, loc) = self.open_tail(false);
                let after = self.block_after(block, may_use_exit);
                let branch = self.add_branch(block, after, start, loc);
                self.flow.loop_branches.push(branch);
                self.add_entries(block, start);
                after
            }
        };
        self.tail = (after != self.site.exit()).then_some(Node { entry: after, nested: None });
    }

    fn is_entered_only_under(&self, block: Block, node: Node) -> bool {
        self.predicates.enter[&node.entry]
            .keys()
            .all(|&from| self.site.dominators.dominates(block, from))
    }

    /// Whether `node` is sure to run once the tail has.
    fn always_runs(&self, node: Node) -> bool {
        let sources = &self.predicates.enter[&node.entry];
        self.tail.is_none_or(|tail| {
            sources.values().all(|predicate| predicate.value == Value::TRUE)
                && sources.keys().any(|&from| self.site.dominators.dominates(from, tail.entry))
        })
    }

    /// Ends the row with a block that has no terminator. Returns it, and its old one's location.
    fn open_tail(&mut self, must_be_empty: bool) -> (Block, Option<Md>) {
        let tail = self.tail.expect("the entry is placed first");
        if tail.nested.is_none() {
            let loc = self.remove_terminator(tail.entry);
            let m = &self.site.m;
            if !must_be_empty || m.first_insertion_point(tail.entry).next_inst().is_none() {
                return (tail.entry, loc);
            }
        }
        let block = self.add_flow_block(tail.entry);
        self.lead_tail_to(block, true);
        self.tail = Some(Node { entry: block, nested: None });
        (block, None)
    }

    /// Where the branch that will end `block` goes on to: the exit if possible, or a new block.
    fn block_after(&mut self, block: Block, may_use_exit: bool) -> Block {
        if !may_use_exit || !self.order.is_empty() {
            return self.add_flow_block(block);
        }
        let exit = self.site.exit();
        self.site.dominators.reach_through(exit, block);
        self.add_entries(block, exit);
        exit
    }

    fn add_flow_block(&mut self, idom: Block) -> Block {
        let next = self.order.last().map_or(self.site.exit(), |node| node.entry);
        let Site { m, dominators, regions, region, .. } = &mut *self.site;
        let block = dominators.add_block(m, "Flow", next, idom);
        regions.add_block(block, *region);
        self.flow.blocks.insert(block);
        block
    }

    fn add_branch(&mut self, block: Block, yes: Block, no: Block, loc: Option<Md>) -> Inst {
        let m = &mut *self.site.m;
        let unknown = m.poison(Type::I1);
        let branch = m.build_raw(Position::End(block)).branch(unknown, yes, no);
        m[branch].loc = loc;
        branch
    }

    /// Makes `target` the only successor of the tail, which then `dominates` it or not.
    fn lead_tail_to(&mut self, target: Block, dominates: bool) {
        let idom = match self.tail {
            None => None,
            Some(Node { nested: Some(nested), .. }) => self.move_exit(nested, target),
            Some(Node { entry, nested: None }) => {
                let loc = self.remove_terminator(entry);
                let jump = self.site.m.build_raw(Position::End(entry)).jump(target);
                self.site.m[jump].loc = loc;
                self.add_entries(entry, target);
                Some(entry)
            }
        };
        if let Some(idom) = idom.filter(|_| dominates) {
            self.site.dominators.reach_through(target, idom);
        }
    }

    /// Returns the common dominator of the blocks that leave `nested`.
    fn move_exit(&mut self, nested: Region, exit: Block) -> Option<Block> {
        let Site { m, dominators, regions, .. } = &*self.site;
        let old = regions.exit(nested);
        let leaving: Vec<Block> = m
            .predecessors(old)
            .filter(|&from| regions.contains(dominators, nested, from))
            .collect();
        for &from in &leaving {
            self.remove_entries(from, old);
            self.site.m.replace_operand(self.site.m.terminator(from), old, exit);
            self.add_entries(from, exit);
        }
        self.site.regions.set_exit(nested, exit);
        leaving
            .into_iter()
            .reduce(|a, b| self.site.dominators.nearest_common_dominator(a, b).unwrap_or(a))
    }

    fn remove_terminator(&mut self, block: Block) -> Option<Md> {
        let terminator = self.site.m.find_terminator(block)?;
        for index in 0..self.site.m.successor_count(terminator) {
            self.remove_entries(block, self.site.m.successor(terminator, index));
        }
        self.site.m.erase_inst(terminator);
        self.site.m[terminator].loc
    }

    fn remove_entries(&mut self, from: Block, to: Block) {
        let m = &mut *self.site.m;
        for phi in m.phis(to).collect::<Vec<_>>() {
            self.flow.touched_phis.extend(m.incoming_index(phi, from).map(|_| phi));
            while let Some(index) = m.incoming_index(phi, from) {
                self.flow
                    .lost_entries
                    .entry(phi)
                    .or_default()
                    .push((from, m.remove_incoming(phi, index)));
            }
        }
    }

    fn add_entries(&mut self, from: Block, to: Block) {
        let m = &mut *self.site.m;
        for phi in m.phis(to).collect::<Vec<_>>() {
            let poison = m.poison(m.ty(phi));
            m.add_incoming(phi, poison, from);
        }
        let sources = self.flow.new_sources.entry(to).or_default();
        self.flow.targets.extend(sources.is_empty().then_some(to));
        sources.push(from);
    }
}
