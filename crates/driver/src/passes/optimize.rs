//! Runs a pipeline, and puts what its passes say into the report.

use std::ops::ControlFlow;

use wavepass_api::{self as api, Diagnostic, OutputFile, Printout, Report, Topic};
use wavepass_ir::{Function, Module};
use wavepass_passes::{
    Event, Explanation, Host, Message, Options, Pipeline, Remark, RemarkKind, SourceLocation, Step,
    Unit, ValuePrinter,
};
use wavepass_verify::{Fault, verify_function, verify_module};

use crate::arguments::switches::{
    DISABLE_OUTPUT, DISABLE_VERIFY, EXPLAIN, REMARKS_OUTPUT, TEXT, VERIFY_EACH,
};
use crate::input::spans::Spans;
use crate::passes::absences;
use crate::passes::dumps::Dumps;
use crate::passes::explanations::Explanations;
use crate::passes::printing::{LentPrinter, Printing, name_of};
use crate::passes::remarks::{RemarkFilter, write_yaml};

/// The passes' host for one run.
pub(crate) struct Optimizer<'a> {
    options: &'a Options,
    spans: &'a Spans<'a>,
    report: &'a mut Report,
    dumps: Dumps<'a>,
    filter: RemarkFilter,
    all_remarks: bool,
    yaml: Option<OutputFile>,
    subsets_run: Vec<&'static str>,
    /// The absent passes that could have applied.
    missed: Vec<&'static str>,
    last_words: Vec<Printout>,
    changed: bool,
    watcher: Option<Watcher<'a>>,
    /// The function that a view wants explained, and where it collects the answers.
    explained: Option<(Function, &'a mut Explanations)>,
    /// The answers that `-wavepass-explain` asks for.
    spoken: Explanations,
    running: &'static str,
}

/// It may take the remarks that have been made so far, and may stop the run.
type Watcher<'a> = &'a mut dyn FnMut(Event, &Module, &mut Vec<api::Remark>) -> ControlFlow<()>;

impl<'a> Optimizer<'a> {
    pub fn new(
        options: &'a Options,
        extras: &api::Extras,
        printing: &'a Printing,
        spans: &'a Spans,
        report: &'a mut Report,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            options,
            spans,
            report,
            dumps: Dumps::new(options, printing)?,
            filter: RemarkFilter::new(options)?,
            all_remarks: extras.all_remarks,
            yaml: options.text(&REMARKS_OUTPUT).map(|name| OutputFile::new(name, "")),
            subsets_run: Vec::new(),
            missed: Vec::new(),
            last_words: Vec::new(),
            changed: false,
            watcher: None,
            explained: None,
            spoken: Explanations::default(),
            running: "",
        })
    }

    pub fn watched_by(self, watcher: Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    pub fn explaining(self, explained: Option<(Function, &'a mut Explanations)>) -> Self {
        Self { explained, ..self }
    }

    pub fn run(mut self, pipeline: &Pipeline, module: &mut Module) -> Result<(), Diagnostic> {
        self.dumps.start(module, &mut self.report.printouts);
        let outcome =
            pipeline.run(module, self.options, &mut self).and_then(|()| self.close(module));
        self.report.printouts.append(&mut self.last_words);
        self.report.diagnostics.extend(self.spoken.notes(self.spans));
        absences::note(&self.missed, self.options, self.report);
        self.note_subsets();
        outcome.map_err(|message| self.spans.diagnostic(Diagnostic::error, message))?;
        self.report.files.extend(self.yaml);
        Ok(())
    }

    fn close(&mut self, module: &Module) -> Result<(), Message> {
        self.verify(module)?;
        if self.options.flag(&TEXT) && !self.options.flag(&DISABLE_OUTPUT) {
            self.dumps.ignore(
                "PrintModulePass",
                module,
                Some(Unit::Module),
                &mut self.report.printouts,
            );
        }
        Ok(())
    }

    fn verify(&mut self, module: &Module) -> Result<(), Message> {
        if self.options.flag(&DISABLE_VERIFY) {
            return Ok(());
        }
        self.dumps.ignore("VerifierPass", module, Some(Unit::Module), &mut self.report.printouts);
        let fault = self.changed.then(|| verify_module(module).into_first()).flatten();
        fault.map_or(Ok(()), |fault| {
            Err(invalid_after("the passes", fault).with_hint("-verify-each names the pass"))
        })
    }

    fn after(&mut self, step: Step, unit: Option<Unit>, module: &Module) -> Result<(), Message> {
        let Some(entry) = step.entry else { return Ok(()) };
        if entry.left_out.is_some() && !self.subsets_run.contains(&entry.name) {
            self.subsets_run.push(entry.name);
        }
        if !self.options.flag(&VERIFY_EACH) {
            return Ok(());
        }
        let fault = match unit.as_ref().and_then(Unit::functions) {
            Some(functions) => {
                functions.iter().find_map(|&it| verify_function(module, it).into_first())
            }
            None => verify_module(module).into_first(),
        };
        fault.map_or(Ok(()), |fault| Err(invalid_after(step.text, fault)))
    }

    fn note_subsets(&mut self) {
        let message = match self.subsets_run.as_slice() {
            [] => return,
            [one] => format!("{one} is a subset of LLVM's pass, which may do more"),
            [most @ .., last] => {
                let most = most.join(", ");
                format!("{most} and {last} are subsets of LLVM's passes, which may do more")
            }
        };
        self.report.diagnostics.push(Diagnostic::note(Topic::Subset, message));
    }
}

fn invalid_after(culprit: &str, fault: Fault) -> Message {
    Message::new(format!("the IR is invalid after {culprit}: {}", fault.message)).at(fault.origin)
}

impl Host for Optimizer<'_> {
    fn observe(&mut self, event: Event, module: &Module) -> Result<(), Message> {
        if let Some(watcher) = &mut self.watcher
            && watcher(event, module, &mut self.report.remarks).is_break()
        {
            return Err(Message::new("the run was stopped"));
        }
        self.dumps.observe(event, module, &mut self.report.printouts);
        if let Event::Before(Step { entry: Some(entry), .. }, _) = event {
            self.running = entry.name;
        }
        let Event::After { step, unit, changed } = event else { return Ok(()) };
        self.changed |= changed;
        self.after(step, unit, module)
    }

    fn selects_remarks(&self, kind: RemarkKind, pass: &str) -> bool {
        self.all_remarks || self.filter.selects(kind, pass)
    }

    fn wants_remarks(&self, kind: RemarkKind, pass: &str) -> bool {
        self.yaml.is_some() || self.selects_remarks(kind, pass)
    }

    fn remark(&mut self, remark: Remark, module: &Module) {
        let function = name_of(module, remark.function);
        if let Some(yaml) = &mut self.yaml {
            write_yaml(&mut yaml.text, &remark, &function);
        }
        if remark.is_verbose || !self.selects_remarks(remark.kind, remark.pass) {
            return;
        }
        let place = |SourceLocation { file, line, column }| format!("{file}:{line}:{column}");
        let mut reported = api::Remark::default();
        reported.kind = match remark.kind {
            RemarkKind::Passed => api::RemarkKind::Passed,
            RemarkKind::Missed => api::RemarkKind::Missed,
            RemarkKind::Analysis => api::RemarkKind::Analysis,
        };
        reported.message = remark.message();
        reported.pass = remark.pass.to_owned();
        reported.name = remark.name;
        reported.function = function;
        // JavaScript cannot hold a larger integer, and the whole report would fail to cross over.
        reported.figure = remark.figure.filter(|figure| figure.unsigned_abs() < 1 << 53);
        reported.debug_location = remark.location.map(place);
        reported.span = self.spans.of_origin(remark.origin);
        self.report.remarks.push(reported);
    }

    fn wants_explanations(&self, function: Function) -> bool {
        match self.explained {
            Some((wanted, _)) => wanted == function,
            None => self.options.flag(&EXPLAIN),
        }
    }

    fn explain(&mut self, explanation: Explanation, module: &Module) {
        let answers = self.explained.as_mut().map_or(&mut self.spoken, |(_, answers)| answers);
        answers.add(self.running, explanation, module);
    }

    fn miss_pass(&mut self) {
        if !self.missed.contains(&self.running) {
            self.missed.push(self.running);
        }
    }

    fn warn(&mut self, message: Message) {
        let diagnostic = self.spans.diagnostic(Diagnostic::warning, message);
        self.report.diagnostics.push(diagnostic);
    }

    fn note(&mut self, message: Message) {
        let diagnostic = self.spans.diagnostic(Diagnostic::note, message);
        self.report.diagnostics.push(diagnostic);
    }

    fn print(&mut self, pass: &str, text: String) {
        self.report.printouts.push(Printout::new(pass, text));
    }

    fn print_at_exit(&mut self, pass: &str, text: String) {
        self.last_words.retain(|earlier| earlier.pass != pass);
        self.last_words.push(Printout::new(pass, text));
    }

    fn printer<'m>(&self, module: &'m Module, function: Function) -> Box<dyn ValuePrinter + 'm> {
        Box::new(LentPrinter::new(module, function))
    }
}
