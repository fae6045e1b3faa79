//! What a value is in one block, from the branches that lead there: LLVM's `LazyValueInfo`.
//!
//! Answers are worked out on demand and remembered. A question that leads back to itself is
//! answered "anything", so the order of questions shows in the answers.

mod conditions;
mod edges;
mod questions;
mod solve;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, Function, Module, Value};

use crate::{Analyses, Analysis, Belief, Conditions, Reads};

/// Edits to the function must keep the meaning of every value, or be reported.
#[derive(Clone, Default)]
pub struct LazyRanges {
    assumptions: Rc<Conditions>,
    has_guards: bool,
    blocks: FxHashMap<Block, Known>,
    /// The open questions. Each waits for the one after it.
    stack: Vec<(Value, Block)>,
    open: FxHashSet<(Value, Block)>,
}

/// The answers for one block.
#[derive(Clone, Default)]
struct Known {
    bounded: FxHashMap<Value, Belief>,
    /// Most answers are "anything", and need no room for a range.
    unbounded: FxHashSet<Value>,
    /// The pointers that the block would be undefined for if they were null.
    accessed: Option<FxHashSet<Value>>,
}

impl Analysis for LazyRanges {
    type Of = Function;
    const NAME: &'static str = "lazy-value-info";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, _: &mut Analyses) -> Self {
        let guard = m.find_function("llvm.experimental.guard");
        LazyRanges {
            assumptions: Rc::new(Conditions::assumed_in(m, function)),
            has_guards: guard.is_some_and(|guard| !m.is_unused(guard)),
            ..LazyRanges::default()
        }
    }

    /// The answers depend on the order of the questions, so only the blocks can be checked.
    fn agrees_with(&self, _: &Self, m: &Module, _: Function) -> bool {
        self.blocks.keys().all(|&block| !m.is_erased(block))
    }
}

impl LazyRanges {
    pub fn assumptions(&self) -> Rc<Conditions> {
        self.assumptions.clone()
    }

    /// Call it before `new` takes the place of `old`.
    pub fn note_replacement(&mut self, m: &Module, old: Value, new: Value) {
        Rc::make_mut(&mut self.assumptions).note_replacement(m, old, new);
    }

    /// For a value that has lost a promise.
    pub fn forget_value(&mut self, value: Value) {
        self.blocks.values_mut().for_each(|known| _ = known.bounded.remove(&value));
    }

    pub fn forget_block(&mut self, block: Block) {
        self.blocks.remove(&block);
    }

    /// An edge into `bypassed` now leads straight to `target`. Whatever could be anything in
    /// `bypassed` may now be bounded, there and further on, but not by way of `target`.
    pub fn note_bypass(&mut self, m: &Module, bypassed: Block, target: Block) {
        let Some(values) = self.blocks.get(&bypassed).map(|known| known.unbounded.clone()) else {
            return;
        };
        let mut pending = vec![bypassed];
        while let Some(block) = pending.pop() {
            let Some(known) = self.blocks.get_mut(&block).filter(|_| block != target) else {
                continue;
            };
            let before = known.unbounded.len();
            values.iter().for_each(|value| _ = known.unbounded.remove(value));
            if known.unbounded.len() < before {
                pending.extend(m.successors(block));
            }
        }
    }

    fn recall(&self, value: Value, block: Block) -> Option<Belief> {
        let known = self.blocks.get(&block)?;
        match known.unbounded.contains(&value) {
            true => Some(Belief::Overdefined),
            false => known.bounded.get(&value).cloned(),
        }
    }

    fn remember(&mut self, value: Value, block: Block, belief: Belief) {
        let known = self.blocks.entry(block).or_default();
        match belief {
            Belief::Overdefined => _ = known.unbounded.insert(value),
            _ => _ = known.bounded.insert(value, belief),
        }
    }
}
