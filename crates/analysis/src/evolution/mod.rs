//! Scalar evolution: integers and pointers as closed expressions of the loops around them.
//!
//! Expressions are uniqued, so equal ones are the same [`Expr`]. What a question proves about
//! wrapping is kept on the expression for good. Answers therefore depend on what was asked before,
//! and passes ask what LLVM's do, in the same order.

mod build;
mod compare;
mod expr;
mod forget;
mod guards;
mod multiples;
mod phis;
mod placement;
mod poison;
mod ranges;
mod rewrite;
mod scope;
mod selects;
mod spell;
mod trips;
mod values;

use std::cell::{RefCell, RefMut};
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{DomTree, Function, Inst, Intrinsic, Journal, Module, Value};

pub use self::compare::Test;
pub use self::expr::{Expr, Kind, Node, Terms, Wrap};
use self::expr::{Extension, Shape};
pub use self::guards::Guards;
pub use self::placement::Variance;
pub use self::spell::Token;
use self::trips::Trips;
pub use self::trips::{Count, Limit, Proviso};
use crate::{Analyses, Analysis, Conditions, Cycle, Facts, Loops, Query, Reads};

/// How deep questions may nest, and how tall an expression may grow, before the stack is at risk.
const MAX_NESTING: u32 = 64;
const MAX_HEIGHT: u32 = 150;

/// What has been worked out so far of one function. Ask it through a [`Solver`].
///
/// It follows replacements and erasures by itself. A pass that changes a loop or an operand in any
/// other way says so with the `forget_` methods.
pub struct Evolutions(RefCell<Store>);

/// The bounds that LLVM's options set.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many trips of a loop are tried one by one.
    pub simulated_trips: u32,
    /// The most terms that a sum takes over from sums in it.
    pub flattened_terms: usize,
    /// The size from which an expression is no longer simplified.
    pub huge_size: u32,
}

impl Default for Effort {
    fn default() -> Self {
        Self { simulated_trips: 100, flattened_terms: 500, huge_size: 4096 }
    }
}

#[derive(Default)]
struct Store {
    function: Option<Function>,
    effort: Effort,
    nodes: Vec<Node>,
    by_shape: FxHashMap<Shape, Expr>,
    opaques: FxHashMap<Value, Expr>,
    by_value: FxHashMap<Value, Expr>,
    extensions: FxHashMap<Extension, Expr>,
    recurrences: FxHashMap<Cycle, Vec<Expr>>,
    /// By loop, and whether provisos are allowed.
    trips: FxHashMap<(Cycle, bool), Trips>,
    /// The constants that header phis were simulated to end at.
    last_values: FxHashMap<Value, Option<Value>>,
    habits: FxHashMap<Cycle, trips::Habits>,
    assumes: Vec<Inst>,
    conditions: Rc<Conditions>,
    /// How many of the module's instructions have been searched for assumptions.
    searched: usize,
    journal: Rc<Journal>,
    has_given_up: bool,
}

impl Analysis for Evolutions {
    type Of = Function;
    const NAME: &'static str = "scalar-evolution";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        analyses.get::<DomTree>(m, function);
        analyses.get::<Loops>(m, function);
        let mut store = Store { function: Some(function), ..Store::default() };
        if m.find_function("llvm.assume").is_some() {
            store.note_assumptions(m, &mut m.function_insts(function));
        }
        store.searched = m.inst_count();
        Self(RefCell::new(store))
    }

    /// A fresh one is empty, and answers may differ by their order, so there is nothing to compare.
    /// The refinement test is what finds a stale answer.
    fn agrees_with(&self, _: &Self, _: &Module, _: Function) -> bool {
        true
    }
}

impl Evolutions {
    pub fn solver<'a>(
        &'a self,
        m: &'a mut Module,
        dominators: &'a DomTree,
        loops: &'a Loops,
    ) -> Solver<'a> {
        let mut store = self.0.borrow_mut();
        let function = store.function.expect("it was computed for a function");
        m.keep_journal(function, &store.journal);
        store.catch_up(m);
        Solver { m, dominators, loops, function, store, busy: Busy::default() }
    }

    pub fn set_effort(&self, effort: Effort) {
        self.0.borrow_mut().effort = effort;
    }

    /// Whether an answer since the last call is weaker than LLVM's, to spare the stack.
    pub fn take_has_given_up(&self) -> bool {
        std::mem::take(&mut self.0.borrow_mut().has_given_up)
    }
}

impl Store {
    fn note_assumptions(&mut self, m: &Module, insts: &mut dyn Iterator<Item = Inst>) {
        for inst in insts {
            if !m.is_erased(inst)
                && m.called_intrinsic(inst) == Some(Intrinsic::ASSUME)
                && m.function_of(inst) == self.function
                && let Some(conditions) = Rc::get_mut(&mut self.conditions)
            {
                self.assumes.push(inst);
                conditions.add(m, inst);
            }
        }
    }
}

/// Builds expressions and answers questions on them. Instructions may be edited through `m`.
pub struct Solver<'a> {
    pub m: &'a mut Module,
    pub dominators: &'a DomTree,
    pub loops: &'a Loops,
    pub function: Function,
    store: RefMut<'a, Store>,
    busy: Busy,
}

/// The questions that are under way, which must not be asked again from within themselves.
#[derive(Default)]
struct Busy {
    nesting: u32,
    conditions: FxHashSet<Value>,
    phi_ranges: FxHashSet<Value>,
    listed_phis: FxHashSet<Value>,
    merges: FxHashSet<Value>,
    is_walking_to_latch: bool,
    is_splitting_test: bool,
}

impl Index<Expr> for Solver<'_> {
    type Output = Node;

    fn index(&self, expr: Expr) -> &Node {
        &self.store.nodes[expr.index()]
    }
}

impl Solver<'_> {
    /// What the function's assumptions and dominators add to a question on a value.
    pub fn facts(&self) -> Facts<'_> {
        Query::new(self.dominators, &self.store.conditions).facts(self.m)
    }

    /// As [`simplify_inst`](crate::simplify_inst), with the function's assumptions.
    pub fn simplify(&mut self, inst: Inst) -> Option<Value> {
        let conditions = self.store.conditions.clone();
        crate::simplify_inst(self.m, inst, &Query::new(self.dominators, &conditions))
    }

    /// Runs a question that may lead to others of its kind, unless those have nested too deep.
    fn nested<R>(&mut self, ask: impl FnOnce(&mut Self) -> R) -> Option<R> {
        if self.busy.nesting >= MAX_NESTING {
            self.store.has_given_up = true;
            return None;
        }
        self.busy.nesting += 1;
        let answer = ask(self);
        self.busy.nesting -= 1;
        Some(answer)
    }

    fn assumptions(&self) -> Vec<Inst> {
        let is_live = |&call: &Inst| !self.m.is_erased(call) && self.m.is_placed(call);
        self.store.assumes.iter().copied().filter(is_live).collect()
    }
}
