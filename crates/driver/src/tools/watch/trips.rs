//! How often each loop of a function runs, or why that is not known.

use rustc_hash::FxHashMap;
use wavepass_analysis::evolution::{Count, Evolutions, Expr, Solver, Token};
use wavepass_analysis::{Analyses, Cycle, Loops};
use wavepass_api::views::{Answer, Flow, Reason};
use wavepass_ir::{DomTree, Function, Module, Value, Visit};
use wavepass_text::Printer;

/// An expression with more parts than this would tell a reader nothing.
const LARGEST_SHOWN: u32 = 40;

struct Counter<'a, 'm> {
    s: Solver<'a>,
    printer: &'a mut Printer<'m>,
    line_of: &'a FxHashMap<Value, u32>,
}

pub(super) fn attach(
    module: &Module,
    function: Function,
    analyses: &mut Analyses,
    printer: &mut Printer,
    line_of: &FxHashMap<Value, u32>,
    flow: &mut Flow,
) {
    let (loops, dominators) =
        (analyses.get::<Loops>(module, function), analyses.get::<DomTree>(module, function));
    if loops.tops().is_empty() {
        return;
    }
    // Counting makes constants, and a view must leave the module as it is.
    let (mut scratch, evolutions) = (module.clone(), analyses.get::<Evolutions>(module, function));
    let mut counter =
        Counter { s: evolutions.solver(&mut scratch, &dominators, &loops), printer, line_of };
    for cycle in loops.walk(loops.tops().iter().copied()).filter_map(Visit::entered) {
        let (label, summary) = (line_of[&loops.header(cycle).into()], counter.summary(cycle));
        let points = counter.details(cycle, &summary);
        let question = "How many trips this loop makes".to_owned();
        flow.lines[label as usize].answers.push(Answer {
            pass: "scalar-evolution".to_owned(),
            question,
            points,
        });
        let header = flow.blocks.partition_point(|block| block.lines.0 < label);
        flow.blocks[header].trips = Some(summary);
    }
}

impl Counter<'_, '_> {
    fn summary(&mut self, cycle: Cycle) -> String {
        let exact = self.s.back_edges(cycle);
        match (exact.and_then(|it| self.s.as_small_trips(it)), exact, self.s.most_trips(cycle)) {
            (Some(1), ..) => "1 trip".to_owned(),
            (Some(trips), ..) => format!("{trips} trips"),
            (_, Some(_), _) => "trips counted at run time".to_owned(),
            (_, None, Some(most)) => format!("at most {most} trips"),
            (_, None, None) => "no trip count".to_owned(),
        }
    }

    fn details(&mut self, cycle: Cycle, summary: &str) -> Vec<Reason> {
        let (loops, mut points) =
            (self.s.loops, vec![Reason { text: summary.to_owned(), next: None }]);
        let (latch, exiting) =
            (loops.latch(self.s.m, cycle), loops.exiting_blocks(self.s.m, cycle));
        if latch.is_none() || exiting.is_empty() {
            let text = if exiting.is_empty() {
                "nothing leaves it"
            } else {
                "it has several back edges, which loop-simplify would join"
            };
            points.push(Reason { text: text.to_owned(), next: None });
            return points;
        }
        for block in exiting {
            let is_on_every_trip =
                latch.is_some_and(|latch| self.s.dominators.dominates(block, latch));
            let text = match self.s.exit_count(cycle, block, Count::Exact) {
                Some(back_edges) => format!("leaves on trip {}", self.trip_after(back_edges)),
                None if is_on_every_trip => "leaves by a test of something other than a counter and a fixed bound, or of a counter that may wrap".to_owned(),
                None => "may leave, but is not reached on every trip".to_owned(),
            };
            points.push(Reason {
                text,
                next: self.line_of.get(&self.s.m.terminator(block).into()).copied(),
            });
        }
        points
    }

    fn trip_after(&mut self, back_edges: Expr) -> String {
        if let Some(trips) = self.s.as_small_trips(back_edges) {
            return trips.to_string();
        }
        let trips = self.s.plus_number(back_edges, 1);
        if self.s[trips].size > LARGEST_SHOWN {
            return "N, for an expression N that is too long to show".to_owned();
        }
        let mut printer = Printer::new(self.s.m);
        let write = |token| match token {
            Token::Text(text) => text.into_owned(),
            Token::Value(value) if self.line_of.contains_key(&value) => {
                self.printer.operand_text(value)
            }
            Token::Value(constant) => printer.operand_text(constant),
            Token::Type(ty) => printer.type_text(ty),
        };
        self.s.spell(trips).into_iter().map(write).collect()
    }
}
