//! Answers the questions of the page's views, by running the pipeline and watching it.

mod answers;
mod calls;
mod compare;
mod flow;
mod footprints;
mod kernels;
mod lanes;
mod log;
mod reasons;
mod timeline;
mod trips;

use wavepass_api::views::{Finding, Question};
use wavepass_api::{Diagnostic, Position, Report, Request};
use wavepass_ir::{Module, Value};

use crate::arguments::Arguments;
use crate::input::paste;
use crate::input::spans::Spans;
use crate::passes::printing::printed_name;
use crate::passes::run::{Input, Run};

/// Reads milliseconds from any fixed moment.
pub type Clock = fn() -> f64;

pub(crate) fn answer(
    question: &Question,
    request: &Request,
    clock: Clock,
) -> Result<Finding, Diagnostic> {
    let text = paste::decode(&request.ir, &mut Report::default())?;
    if let Some(finding) = log::answer(question, &text) {
        return Ok(finding);
    }
    let input = Input::new(request, &text);
    let start = |args| input.start(Arguments::parse(args)?, &mut Report::default());
    let run = start(&request.args)?;
    match question {
        Question::Timeline => timeline::steps(run, clock),
        Question::Step(index) => timeline::step(run, *index),
        Question::Kernels(function) => kernels::find(run, function.as_deref()),
        Question::Sightings(text) => timeline::sightings(run, text),
        Question::Compare(args, only) => compare::runs([run, start(args)?], only.as_deref()),
        Question::CompareModules(only) => compare::modules(run, request, only.as_deref()),
        Question::Flow(function, step) => flow::find(run, function.as_deref(), *step),
        Question::Calls => calls::find(run),
        Question::Lanes(question) => lanes::find(request, run, question),
    }
}

fn position(module: &Module, value: Value, spans: &Spans) -> Option<Position> {
    Some(spans.of_origin(module.origin(value))?.start)
}
