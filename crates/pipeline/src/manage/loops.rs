//! `loop(...)`: gives a function's loops their standard form, and visits them from the inside out.

use std::rc::Rc;

use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Loops, Preserved};
use wavepass_ir::{DomTree, Function};

use super::{Runner, misplaced};
use crate::entry::Run;
use crate::tree::{Instance, Manager, Nested, Node};
use crate::worklist::Worklist;
use crate::{LoopVisit, PassResult, Unit};

const LIST_CLASS: &str =
    "PassManager<Loop, LoopAnalysisManager, LoopStandardAnalysisResults &, LPMUpdater &>";
const INVITED_CLASS: &str = "ExtraLoopPassManager<llvm::ShouldRunExtraSimpleLoopUnswitch>";

impl Runner<'_> {
    pub(super) fn over_loops(&mut self, nested: &Nested, function: Function) -> PassResult {
        let mut preserved = self.on_function(&nested.preparation, true, function)?;
        let loops = self.cx.analysis::<Loops>(function);
        let Some(&cycle) = loops.tops().first() else { return Ok(preserved) };
        drop(self.cx.analysis::<DomTree>(function));
        let keeps_memory_ssa = nested.manager == Manager::Loops { keeps_memory_ssa: true };
        let waiting = Worklist::default();
        let mut visit = LoopVisit {
            function,
            cycle,
            keeps_memory_ssa,
            invites_unswitching: false,
            waiting,
            is_over: false,
        };
        visit.queue(&loops, loops.tops().iter().copied());
        drop(loops);

        while let Some(cycle) = visit.waiting.pop() {
            (visit.cycle, visit.is_over, visit.invites_unswitching) = (cycle, false, false);
            for node in &nested.nodes {
                preserved.intersect(&self.on_loop(node, &mut visit)?);
                if visit.is_over {
                    break;
                }
            }
            if nested.is_listed {
                let loops = self.loops_of(&visit);
                self.managed(LIST_CLASS, unit(&visit, &loops))?;
            }
        }
        Ok(preserved)
    }

    fn on_loop(&mut self, node: &Node, visit: &mut LoopVisit) -> PassResult {
        let (pass, run) = match node {
            Node::Pass(pass @ Instance { run: Run::Loop(run), .. }) => (pass, run),
            Node::Nested(nested) => return self.when_invited(nested, visit),
            Node::Pass(_) => misplaced(),
        };
        let (function, cycle) = (visit.function, visit.cycle);
        // The pass may take the loops out of the cache, which must then be their only holder.
        let is_admitted = {
            let loops = &self.loops_of(visit);
            self.begin(pass, Unit::Loop { function, loops, cycle })?
        };
        if !is_admitted {
            return Ok(Preserved::all());
        }
        if visit.keeps_memory_ssa {
            drop(self.cx.analysis::<MemorySsa>(function));
        }
        let preserved =
            run(&mut self.cx, visit)?.and::<DomTree>().and::<Loops>().and::<Evolutions>();
        self.cx.analyses.invalidate(function, &preserved);
        let loops = self.loops_of(visit);
        self.end(pass, unit(visit, &loops), &preserved)?;
        Ok(preserved)
    }

    fn when_invited(&mut self, nested: &Nested, visit: &mut LoopVisit) -> PassResult {
        let mut preserved = Preserved::all();
        if std::mem::take(&mut visit.invites_unswitching) {
            for node in &nested.nodes {
                preserved.intersect(&self.on_loop(node, visit)?);
            }
        }
        let loops = self.loops_of(visit);
        self.managed(INVITED_CLASS, unit(visit, &loops))?;
        Ok(preserved)
    }

    fn loops_of(&mut self, visit: &LoopVisit) -> Rc<Loops> {
        self.cx.analysis::<Loops>(visit.function)
    }
}

fn unit<'a>(visit: &LoopVisit, loops: &'a Loops) -> Option<Unit<'a>> {
    (!visit.is_over).then_some(Unit::Loop { function: visit.function, loops, cycle: visit.cycle })
}
