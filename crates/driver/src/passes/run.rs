//! Loads a module, and lets a tool watch the pipeline run on it.

use std::ops::ControlFlow;

use wavepass_api::{Diagnostic, Extras, Remark, Report, Request};
use wavepass_ir::{Function, Module};
use wavepass_passes::{Event, Options, Pipeline, Step, Unit};

use super::explanations::Explanations;
use super::optimize::Optimizer;
use super::printing::Printing;
use crate::arguments::Arguments;
use crate::input::load::Loader;
use crate::input::spans::Spans;
use crate::input::target;

/// A decoded text.
pub(crate) struct Input<'a> {
    request: &'a Request,
    text: &'a [u8],
    pub spans: Spans<'a>,
}

impl<'a> Input<'a> {
    pub fn new(request: &'a Request, text: &'a [u8]) -> Self {
        Self { request, text, spans: Spans::new(text) }
    }

    pub fn start(&self, arguments: Arguments, report: &mut Report) -> Result<Run<'_>, Diagnostic> {
        let Self { request, text, spans } = self;
        let loader = Loader { request, arguments: &arguments, spans, runs_passes: true };
        let mut module = loader.load(text, report)?;
        target::apply(&mut module, &arguments, report);
        let pipeline = super::pipeline(request, &arguments, &module.triple)?;
        let (extras, explained, last_step, ends) = Default::default();
        Ok(Run { module, pipeline, arguments, spans, extras, explained, last_step, ends })
    }
}

/// A loaded module, and the passes to run on it.
pub(crate) struct Run<'a> {
    pub module: Module,
    pipeline: Pipeline,
    pub arguments: Arguments,
    pub spans: &'a Spans<'a>,
    pub extras: Extras,
    /// The function to explain in a watched run, with the answers so far.
    pub explained: Option<(Function, Explanations)>,
    /// The step after which a watched run is given up.
    pub last_step: Option<u32>,
    /// How many steps had run when each manager of a watched run ended, and LLVM's class for it.
    pub ends: Vec<(u32, &'static str)>,
}

/// Just before or just after a step.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub index: u32,
    pub step: Step<'a>,
    /// The function that the step ran on or in, if there is just one.
    pub function: Option<Function>,
    /// Present before the step.
    pub starts_on: Option<Unit<'a>>,
    pub is_after: bool,
    /// Whether the pass says that it changed something.
    pub changed: bool,
    /// Those that the step made, if the run asks for remarks.
    pub remarks: &'a [Remark],
}

impl Run<'_> {
    pub fn watch(&mut self, watcher: &mut dyn FnMut(Moment, &Module)) -> Result<(), Diagnostic> {
        let (mut index, mut function) = (0, None);
        let is_done = |index| self.last_step.is_some_and(|last| index > last);
        let mut on_event = |event: Event, module: &Module, remarks: &mut Vec<Remark>| {
            let (step, starts_on, changed) = match event {
                Event::Before(step, unit) => (step, Some(unit), false),
                Event::After { step, changed, .. } => (step, None, changed),
                Event::Managed { class, .. } => {
                    self.ends.push((index, class));
                    return ControlFlow::Continue(());
                }
            };
            if step.entry.is_some() {
                if let Some(unit) = starts_on {
                    function = unit.functions().filter(|all| all.len() == 1).map(|all| all[0]);
                }
                let is_after = starts_on.is_none();
                let moment =
                    Moment { index, step, function, starts_on, is_after, changed, remarks };
                watcher(moment, module);
                if is_after {
                    remarks.clear();
                    index += 1;
                }
            }
            if is_done(index) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let (options, report) = (&self.arguments.options, &mut Report::default());
        let printing = Printing::new(&Options::default());
        let optimizer = Optimizer::new(options, &self.extras, &printing, self.spans, report)?;
        let explained = self.explained.as_mut().map(|(function, answers)| (*function, answers));
        let optimizer = optimizer.explaining(explained).watched_by(&mut on_event);
        let outcome = optimizer.run(&self.pipeline, &mut self.module);
        if is_done(index) { Ok(()) } else { outcome }
    }

    /// Runs the passes, and reports what they say.
    pub fn finish_into(&mut self, report: &mut Report) -> Result<(), Diagnostic> {
        super::note_if_partial(&self.pipeline, report);
        let (options, printing) = (&self.arguments.options, Printing::new(&self.arguments.options));
        Optimizer::new(options, &self.extras, &printing, self.spans, report)?
            .run(&self.pipeline, &mut self.module)
    }

    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        self.watch(&mut |_, _| {})
    }
}
