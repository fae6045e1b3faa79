//! Natural loops: cycles whose header dominates all their blocks.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;
use wavepass_ir::{
    AttrKind, Block, DomTree, Function, Inst, Md, MdKind, Module, NodeKind, Op, Value, Visit,
    depth_first,
};

use super::forest::{Cycle, CycleForest, Outermost};
use crate::{Analyses, Analysis, Reads};

/// At first, blocks and nested loops are in reverse postorder, and the outermost loops in postorder.
#[derive(Clone, Debug)]
pub struct Loops(pub(super) CycleForest);

/// The blocks that make a loop's form the standard one.
#[derive(Clone, Copy)]
pub struct SimpleLoop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
}

impl Analysis for Loops {
    type Of = Function;
    const NAME: &'static str = "loops";
    const READS: Reads = Reads::Cfg;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        Loops::new(m, function, &analyses.consult(m, function))
    }

    fn agrees_with(&self, fresh: &Self, m: &Module, function: Function) -> bool {
        let headers = |loops: &Self, block| -> Vec<_> {
            loops
                .ancestors(loops.innermost(block))
                .map(|it| (loops.header(it), loops.blocks(it).len()))
                .collect()
        };
        m.blocks(function).all(|block| headers(self, block) == headers(fresh, block))
    }
}

impl Loops {
    pub fn new(m: &Module, function: Function, dominators: &DomTree) -> Loops {
        let (mut forest, mut outermost) = (CycleForest::default(), Outermost::default());
        let order = m.reverse_postorder(function);
        for &header in order.iter().rev() {
            claim_blocks(m, dominators, header, &mut forest, &mut outermost);
        }
        for block in order {
            let Some(home) = forest.innermost(block) else { continue };
            if forest.header(home) == block {
                forest.adopt(forest.parent(home), home);
                forest.list_block(block, forest.parent(home));
            } else {
                forest.list_block(block, Some(home));
            }
        }
        forest.tops.reverse();
        forest.renumber();
        Loops(forest)
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: Block) -> Option<Cycle> {
        self.innermost(block).filter(|&home| self.header(home) == block)
    }

    /// The source of the back edge, if there is only one.
    pub fn latch(&self, m: &Module, cycle: Cycle) -> Option<Block> {
        let mut latches = self.latches(m, cycle);
        latches.next().filter(|_| latches.next().is_none())
    }

    /// The only block outside that leads to the header.
    pub fn sole_way_in(&self, m: &Module, cycle: Cycle) -> Option<Block> {
        let mut outside =
            m.predecessors(self.header(cycle)).filter(|&from| !self.contains(cycle, from));
        outside.next().filter(|&first| outside.all(|from| from == first))
    }

    /// The only block that enters the loop, if it leads nowhere else.
    pub fn preheader(&self, m: &Module, cycle: Cycle) -> Option<Block> {
        let block = self.sole_way_in(m, cycle)?;
        let is_plain = matches!(m[m.terminator(block)].op, Op::Br | Op::Switch | Op::IndirectBr);
        m.single_successor(block).filter(|_| is_plain).map(|_| block)
    }

    /// Whether only the loop leads to the blocks that it exits to.
    pub fn has_dedicated_exits(&self, m: &Module, cycle: Cycle) -> bool {
        self.exits(m, cycle)
            .into_iter()
            .all(|exit| m.predecessors(exit).all(|from| self.contains(cycle, from)))
    }

    /// If it has a preheader, one latch and exits of its own.
    pub fn simple_form(&self, m: &Module, cycle: Cycle) -> Option<SimpleLoop> {
        let (preheader, latch) = self.preheader(m, cycle).zip(self.latch(m, cycle))?;
        self.has_dedicated_exits(m, cycle).then(|| SimpleLoop {
            preheader,
            header: self.header(cycle),
            latch,
        })
    }

    /// Whether no irreducible cycle lies in the loop.
    pub fn holds_only_loops(&self, m: &Module, cycle: Cycle) -> bool {
        let mut seen = FxHashSet::default();
        self.reverse_postorder(m, cycle).into_iter().all(|block| {
            seen.insert(block);
            let is_back_edge = |to| self.headed_by(to).is_some_and(|it| self.contains(it, block));
            m.successors(block).all(|to| !seen.contains(&to) || is_back_edge(to))
        })
    }

    /// The `!llvm.loop` node, if every latch has the same one.
    pub fn metadata(&self, m: &Module, cycle: Cycle) -> Option<Md> {
        let mut nodes =
            self.latches(m, cycle).map(|latch| m.attachment(m.terminator(latch), MdKind::LOOP));
        let node = nodes.next()??;
        (nodes.all(|other| other == Some(node)) && m.md_operands(node).first() == Some(&Some(node)))
            .then_some(node)
    }

    /// The entry of the loop's metadata that starts with this name.
    pub fn hint(&self, m: &Module, cycle: Cycle, name: &str) -> Option<Md> {
        hint_in(m, self.metadata(m, cycle)?, name)
    }

    pub fn hinted_number(&self, m: &Module, cycle: Cycle, name: &str) -> Option<i64> {
        m.md_as_int((*m.md_operands(self.hint(m, cycle, name)?).get(1)?)?)?.to_i64()
    }

    /// Whether the hint is there, and not set to zero.
    pub fn has_hint(&self, m: &Module, cycle: Cycle, name: &str) -> bool {
        self.hint(m, cycle, name).is_some() && self.hinted_number(m, cycle, name) != Some(0)
    }

    /// Whether it is undefined for the loop to go on for ever with no effect.
    pub fn must_progress(&self, m: &Module, cycle: Cycle) -> bool {
        let function = m.function_of(self.header(cycle));
        let promises = [AttrKind::MustProgress, AttrKind::WillReturn];
        function.is_some_and(|it| promises.iter().any(|&kind| m.function_has_attr(it, kind)))
            || self.has_hint(m, cycle, "llvm.loop.mustprogress")
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, m: &Module, cycle: Cycle, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(cycle, m.block_of(inst)))
    }

    /// Whether the loop's metadata says that no trip depends on the memory accesses of another.
    pub fn is_marked_parallel(&self, m: &Module, cycle: Cycle) -> bool {
        let Some(id) = self.metadata(m, cycle) else { return false };
        let members = |node: Md| m.md_operands(node).iter().flatten().copied();
        let groups =
            || self.hint(m, cycle, "llvm.loop.parallel_accesses").into_iter().flat_map(members);
        let is_marked = |inst| {
            let own = m.attachment(inst, MdKind::ACCESS_GROUP).into_iter();
            own.flat_map(|it| members(it).chain([it])).any(|group| groups().any(|it| it == group))
                || m.attachment(inst, MdKind::PARALLEL_LOOP_ACCESS)
                    .is_some_and(|it| members(it).any(|it| it == id))
        };
        let insts = self.blocks(cycle).iter().flat_map(|&block| m.insts(block));
        insts.filter(|&inst| m.may_access_memory(inst)).all(is_marked)
    }

    /// The loop's blocks, from its header on.
    pub fn reverse_postorder(&self, m: &Module, cycle: Cycle) -> Vec<Block> {
        let inside = |block| m.successors(block).filter(move |&next| self.contains(cycle, next));
        let mut order: Vec<Block> =
            depth_first([self.header(cycle)], inside).filter_map(Visit::left).collect();
        order.reverse();
        order
    }

    /// Whether the function is in LCSSA form: each value leaves its loop only through a phi.
    pub fn are_closed(&self, m: &Module, function: Function, dominators: &DomTree) -> bool {
        let mut defs = m.function_insts(function).filter(|&def| !m.is_token_like(m.ty(def)));
        defs.all(|def| {
            let Some(home) = self.innermost(m.block_of(def)) else { return true };
            let is_marker =
                |slot| m.user(slot).as_inst().is_some_and(|it| m.is_lifetime_marker(it));
            let mut places = m
                .uses(def)
                .filter(|&slot| !is_marker(slot))
                .filter_map(|slot| m.block_of_use(slot));
            places.all(|block| self.contains(home, block) || !dominators.is_reachable(block))
        })
    }

    /// Whether LCSSA form survives if `value` takes the place of `inst`.
    pub fn stays_closed_on_replacing(&self, m: &Module, inst: Inst, value: Value) -> bool {
        let home = value.as_inst().and_then(|def| self.innermost(m.block_of(def)));
        home.is_none_or(|home| self.contains(home, m.block_of(inst)))
    }

    /// Where the loop begins in the source.
    pub fn start_location(&self, m: &Module, cycle: Cycle) -> Option<Md> {
        let listed =
            self.metadata(m, cycle).into_iter().flat_map(|node| m.md_operands(node)).flatten();
        let at_end = |block| m[m.terminator(block)].loc;
        listed
            .copied()
            .find(|&node| m.node_kind(node) == Some(NodeKind::Location))
            .or_else(|| self.preheader(m, cycle).and_then(at_end))
            .or_else(|| at_end(self.header(cycle)))
    }
}

/// The entry of the loop metadata `id` that starts with this name.
pub fn hint_in(m: &Module, id: Md, name: &str) -> Option<Md> {
    let entries = m.md_operands(id).iter().skip(1).flatten();
    entries.copied().find(|&entry| {
        let first = m.md_tuple_operands(entry).and_then(|operands| *operands.first()?);
        first.and_then(|it| m.md_text(it)) == Some(name.as_bytes())
    })
}

/// If `header` has back edges, makes a loop of all that leads to them. Inner loops must come first.
fn claim_blocks(
    m: &Module,
    dominators: &DomTree,
    header: Block,
    forest: &mut CycleForest,
    outermost: &mut Outermost,
) {
    let reachable_sources =
        |block| m.predecessors(block).filter(|&from| dominators.is_reachable(from));
    let mut pending: Vec<Block> =
        reachable_sources(header).filter(|&from| dominators.dominates(header, from)).collect();
    if pending.is_empty() {
        return;
    }
    let cycle = forest.new_cycle(header);
    while let Some(block) = pending.pop() {
        match forest.innermost(block).map(|home| outermost.around(home)) {
            Some(found) if found == cycle => {}
            Some(inner) => {
                forest.node_mut(inner).parent = Some(cycle);
                outermost.nest(inner, cycle);
                pending.extend(reachable_sources(forest.header(inner)));
            }
            None => {
                forest.innermost.insert(block, cycle);
                pending.extend(reachable_sources(block));
            }
        }
    }
}

impl Deref for Loops {
    type Target = CycleForest;

    fn deref(&self) -> &CycleForest {
        &self.0
    }
}

impl DerefMut for Loops {
    fn deref_mut(&mut self) -> &mut CycleForest {
        &mut self.0
    }
}
