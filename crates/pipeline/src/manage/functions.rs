//! `function(...)`: every pass on one function, then every pass on the next.

use wavepass_analysis::{Analyses, Analysis, Preserved, Reads};
use wavepass_ir::{Function, Module};

use super::{Runner, misplaced};
use crate::entry::Run;
use crate::tree::{FunctionMode, Instance, Nested, Node};
use crate::{PassResult, Unit};

/// Stays in the cache until a function changes, which tells `function<no-rerun>` to pass it over.
pub struct Settled;

impl Analysis for Settled {
    type Of = Function;
    const NAME: &'static str = "should-not-run-function-passes";
    const READS: Reads = Reads::Function;

    fn compute(_: &Module, _: Function, _: &mut Analyses) -> Self {
        Self
    }

    fn agrees_with(&self, _: &Self, _: &Module, _: Function) -> bool {
        true
    }
}

impl Runner<'_> {
    /// A definition that a pass adds at the end gets its turn too.
    pub(super) fn over_functions(&mut self, nested: &Nested, mode: FunctionMode) -> PassResult {
        let mut preserved = Preserved::all();
        let mut next = self.cx.module.functions().next();
        while let Some(function) = next {
            if self.cx.module.has_body(function) {
                preserved.intersect(&self.visit_function(nested, mode, function)?);
            }
            next = self.cx.module.next_function(function);
        }
        Ok(preserved.with_functions())
    }

    pub(super) fn visit_function(
        &mut self,
        nested: &Nested,
        mode: FunctionMode,
        function: Function,
    ) -> PassResult {
        if mode.skips_settled && self.cx.analyses.cached::<Settled>(function).is_some() {
            return Ok(Preserved::all());
        }
        let preserved = self.on_function(&nested.nodes, nested.is_listed, function)?;
        if mode.forgets {
            self.cx.analyses.invalidate(function, &Preserved::none());
        }
        Ok(preserved)
    }

    pub(super) fn on_function(
        &mut self,
        nodes: &[Node],
        is_listed: bool,
        function: Function,
    ) -> PassResult {
        let (mut all, unit) = (Preserved::all(), Unit::Function(function));
        for node in nodes {
            all.intersect(&match node {
                Node::Pass(pass @ Instance { run: Run::Function(run), .. }) => {
                    if !self.begin(pass, unit)? {
                        continue;
                    }
                    let asks_again = pass.entry.is_some_and(|it| it.counts_twice);
                    let preserved = if asks_again
                        && !self.gate.admits_again(&pass.name, function, &mut self.cx)
                    {
                        Preserved::all()
                    } else {
                        run(&mut self.cx, function)?
                    };
                    self.cx.analyses.invalidate(function, &preserved);
                    self.end(pass, Some(unit), &preserved)?;
                    preserved
                }
                Node::Nested(nested) => {
                    let preserved = self.over_loops(nested, function)?;
                    self.managed("FunctionToLoopPassAdaptor", Some(unit))?;
                    preserved
                }
                _ => misplaced(),
            });
        }
        if is_listed {
            self.managed("PassManager<Function>", Some(unit))?;
        }
        Ok(all)
    }
}
