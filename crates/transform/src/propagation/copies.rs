//! Gives a tested value a new name wherever the outcome of the test is known.
//!
//! The solver holds one belief for each value, so these copies let it believe more below a branch.
//! A copy is a `freeze` of the value with, as a second operand, what it was compared to. All of
//! them are gone before the pass ends.

use rustc_hash::FxHashMap;
use wavepass_analysis::ScopedMap;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{
    Arrange, BinOp, Block, DomTree, Inst, IntPredicate, Intrinsic, Module, Op, Position, Value,
};

/// How many parts of one condition are looked at.
const MAX_PARTS: usize = 8;

/// Each copy, with how its first operand compares to its second.
pub type Copies = FxHashMap<Inst, IntPredicate>;

/// `value predicate other`.
type Fact = (Value, IntPredicate, Value);

struct Renamer<'a> {
    m: &'a mut Module,
    copies: &'a mut Copies,
    /// The innermost copy of each original value.
    current: ScopedMap<Value, Value>,
    originals: FxHashMap<Value, Value>,
    /// The copies that hold on an edge, each with the ends of that edge.
    on_edges: Vec<(Value, Block, Block)>,
}

pub fn insert_copies(m: &mut Module, dominators: &DomTree, copies: &mut Copies) {
    let mut renamer = Renamer {
        m,
        copies,
        current: ScopedMap::default(),
        originals: FxHashMap::default(),
        on_edges: Vec::new(),
    };
    let mut pending = vec![(dominators.entry(), 0, Vec::new())];
    while let Some((block, depth, names)) = pending.pop() {
        renamer.current.leave(depth);
        names
            .into_iter()
            .for_each(|(original, copy)| renamer.current.insert(depth, original, copy));
        renamer.rename_in(block, depth);
        let mut below = renamer.rename_on_edges(block, depth + 1);
        for &child in dominators.children(block).iter().rev() {
            let names =
                below.remove(&child).filter(|_| renamer.m.single_predecessor(child).is_some());
            pending.push((child, depth + 1, names.unwrap_or_default()));
        }
    }
    renamer.name_copies(dominators);
}

impl Renamer<'_> {
    fn original(&self, value: Value) -> Value {
        self.originals.get(&value).copied().unwrap_or(value)
    }

    fn rename_operand(&mut self, inst: Inst, index: usize) {
        if let Some(copy) = self.current.get(&self.m.operand(inst, index)) {
            self.m.set_operand(inst, index, copy);
        }
    }

    fn rename_in(&mut self, block: Block, depth: usize) {
        let mut next = self.m.first_non_phi(block);
        while let Some(inst) = next {
            next = self.m.next_inst(inst);
            if !self.current.is_empty() {
                (0..self.m.operands(inst).len()).for_each(|index| self.rename_operand(inst, index));
            }
            if let Some(next) =
                next.filter(|_| self.m.called_intrinsic(inst) == Some(Intrinsic::ASSUME))
            {
                self.copy_all(self.facts(self.m.operand(inst, 0), true), next, depth);
            }
        }
    }

    /// Returns the copies that hold on each edge out of `block`.
    fn rename_on_edges(
        &mut self,
        block: Block,
        depth: usize,
    ) -> FxHashMap<Block, Vec<(Value, Value)>> {
        let terminator = self.m.terminator(block);
        let mut edges: FxHashMap<Block, u32> = FxHashMap::default();
        self.m.targets(terminator).for_each(|to| *edges.entry(to).or_default() += 1);
        let mut names = FxHashMap::default();
        for index in 0..self.m.successor_count(terminator) {
            let to = self.m.successor(terminator, index);
            if names.contains_key(&to) {
                continue;
            }
            let facts = match self.m[terminator].op {
                _ if edges[&to] > 1 => Vec::new(),
                Op::Br if edges.len() == 2 && to != block => {
                    self.facts(self.m.operand(terminator, 0), index == 0)
                }
                Op::Switch if index > 0 => vec![(
                    self.m.operand(terminator, 0),
                    IntPredicate::Eq,
                    self.m.case_values(terminator)[index - 1],
                )],
                _ => Vec::new(),
            };
            let made = self.copy_all(facts, terminator, depth);
            self.on_edges.extend(made.iter().map(|&(_, copy)| (copy, block, to)));
            names.insert(to, made);
            let phis = self.m.phis(to).filter(|_| !self.current.is_empty());
            for phi in phis.collect::<Vec<_>>() {
                let entries =
                    self.m.incoming_blocks(phi).enumerate().filter(|&(_, from)| from == block);
                for (entry, _) in entries.collect::<Vec<_>>() {
                    self.rename_operand(phi, entry);
                }
            }
            self.current.leave(depth);
        }
        names
    }

    /// Names the copies that are needed as LLVM does, since a name that clashes uses up a number.
    fn name_copies(&mut self, dominators: &DomTree) {
        let mut needed = Vec::new();
        for (index, &(copy, from, to)) in self.on_edges.iter().enumerate().rev() {
            if let Some(inst) = copy.as_inst().filter(|&inst| self.m.is_unused(inst)) {
                self.m.erase_inst(inst);
                continue;
            }
            let is_edge_only = self.m.single_predecessor(to).is_none();
            let place = |block| dominators.dfs_numbers(block).unwrap_or_default().0 as usize;
            needed.push([
                place(if is_edge_only { from } else { to }),
                is_edge_only.into(),
                place(to),
                index,
            ]);
        }
        needed.arrange();
        let mut counts: FxHashMap<Value, u32> = FxHashMap::default();
        for [.., index] in needed {
            let (copy, from, _) = self.on_edges[index];
            if let Some(inst) = copy.as_inst() {
                self.m.move_inst(inst, Position::Ahead(self.m.terminator(from)));
            }
            let count = counts.entry(self.original(copy)).or_default();
            self.m.set_name(copy, self.m.suffixed(self.m.operand(copy, 0), format!(".{count}")));
            *count += 1;
        }
    }

    /// What follows from `condition` being `holds`.
    fn facts(&self, condition: Value, holds: bool) -> Vec<Fact> {
        let (mut parts, mut facts) = (vec![condition], Vec::new());
        for _ in 0..MAX_PARTS {
            let Some(part) = parts.pop().map(|part| self.original(part)) else { break };
            if let Some((_, a, b)) =
                self.m.as_logical(part).filter(|found| holds == (found.0 == BinOp::And))
            {
                parts.extend([b, a]);
            }
            facts.push((part, IntPredicate::Eq, Value::bool(holds)));
            if let Some((predicate, a, b)) = self.m.as_icmp(part).filter(|found| found.1 != found.2)
            {
                let predicate = if holds { predicate } else { predicate.inverse() };
                facts.extend([(a, predicate, b), (b, predicate.swapped(), a)]);
            } else if let Some((_, a, b)) = self.m.as_fcmp(part).filter(|found| found.1 != found.2)
            {
                // These say nothing, but LLVM makes and names copies for them too.
                facts.extend([a, b].map(|side| (side, IntPredicate::Uge, side)));
            }
        }
        facts
    }

    /// Makes the copies before `next`, and returns them with their originals.
    fn copy_all(&mut self, facts: Vec<Fact>, next: Inst, depth: usize) -> Vec<(Value, Value)> {
        let mut made = Vec::new();
        for (tested, predicate, other) in facts {
            let original = self.original(tested);
            let latest = self.current.get(&original).unwrap_or(original);
            if original.is_local() && (latest != original || !self.m.has_one_use(original)) {
                let copy = self.m.new_inst(Op::Freeze, self.m.ty(original), &[latest, other]);
                self.m.insert_inst(copy, Position::Ahead(next));
                self.copies.insert(copy, predicate);
                self.originals.insert(copy.into(), original);
                self.current.insert(depth, original, copy.into());
                made.push((original, copy.into()));
            }
        }
        made
    }
}
