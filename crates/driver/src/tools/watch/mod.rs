//! Answers the questions of the page's views, by running the pipeline and watching it.

mod calls;
mod compare;
mod flow;
mod kernels;
mod log;
mod reasons;
mod timeline;

use wavepass_api::views::{Finding, Question};
use wavepass_api::{Diagnostic, Extras, Position, Remark, Report, Request};
use wavepass_ir::{Function, Module, Value};
use wavepass_passes::{Event, Options, Pipeline, Step};
use wavepass_text::Printer;

use crate::arguments::Arguments;
use crate::input::load::Loader;
use crate::input::spans::Spans;
use crate::input::{paste, target};
use crate::passes;
use crate::passes::optimize::Optimizer;
use crate::passes::printing::Printing;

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
    let input = Input { request, text: &text, spans: Spans::new(&text) };
    let run = input.start(&request.args)?;
    match question {
        Question::Timeline => timeline::steps(run, clock),
        Question::Step(index) => timeline::step(run, *index),
        Question::Kernels(function) => kernels::find(run, function.as_deref()),
        Question::Compare(args) => compare::find([run, input.start(args)?]),
        Question::Flow(function, step) => flow::find(run, function.as_deref(), *step),
        Question::Calls => calls::find(run),
    }
}

struct Input<'a> {
    request: &'a Request,
    text: &'a [u8],
    spans: Spans<'a>,
}

impl Input<'_> {
    fn start(&self, args: &[String]) -> Result<Run<'_>, Diagnostic> {
        let Self { request, text, spans } = self;
        let (arguments, report) = (Arguments::parse(args)?, &mut Report::default());
        let loader = Loader { request, arguments: &arguments, spans, runs_passes: true };
        let mut module = loader.load(text, report)?;
        target::apply(&mut module, &arguments, report);
        let pipeline = passes::pipeline(request, &arguments, &module.triple)?;
        Ok(Run { module, pipeline, arguments, spans, extras: Extras::default() })
    }
}

/// A loaded module, and the passes to run on it.
struct Run<'a> {
    module: Module,
    pipeline: Pipeline,
    arguments: Arguments,
    spans: &'a Spans<'a>,
    extras: Extras,
}

/// Just before or just after a step.
#[derive(Clone, Copy)]
struct Moment<'a> {
    index: u32,
    step: Step<'a>,
    /// The function that the step ran on or in, if there is just one.
    function: Option<Function>,
    is_after: bool,
    /// Whether the pass says that it changed something.
    changed: bool,
    /// Those that the step made, if the run asks for remarks.
    remarks: &'a [Remark],
}

impl Run<'_> {
    fn watch(&mut self, watcher: &mut dyn FnMut(Moment, &Module)) -> Result<(), Diagnostic> {
        let (mut index, mut function) = (0, None);
        let mut on_event = |event: Event, module: &Module, remarks: &mut Vec<Remark>| match event {
            Event::Before(step, unit) if step.entry.is_some() => {
                function = unit
                    .functions()
                    .and_then(|all| all.first().copied().filter(|_| all.len() == 1));
                watcher(
                    Moment { index, step, function, is_after: false, changed: false, remarks },
                    module,
                );
            }
            Event::After { step, changed, .. } if step.entry.is_some() => {
                watcher(Moment { index, step, function, is_after: true, changed, remarks }, module);
                remarks.clear();
                index += 1;
            }
            _ => {}
        };
        let (options, report) = (&self.arguments.options, &mut Report::default());
        let printing = Printing::new(&Options::default());
        let optimizer = Optimizer::new(options, &self.extras, &printing, self.spans, report)?;
        optimizer.watched_by(&mut on_event).run(&self.pipeline, &mut self.module)
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        self.watch(&mut |_, _| {})
    }
}

fn printed_name(module: &Module, function: Function) -> String {
    Printer::new(module).operand_text(function.into())
}

fn position(module: &Module, value: Value, spans: &Spans) -> Option<Position> {
    Some(spans.of_origin(module.origin(value))?.start)
}
