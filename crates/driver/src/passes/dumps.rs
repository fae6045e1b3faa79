//! The IR dumps of `-print-before`, `-print-after` and `-print-changed`, with LLVM's banners.

use wavepass_api::{Diagnostic, Printout, Topic};
use wavepass_ir::{Function, Module};
use wavepass_passes::{Event, Options, Step, Switch};

use crate::arguments::switches::{
    PRINT_AFTER, PRINT_AFTER_ALL, PRINT_BEFORE, PRINT_BEFORE_ALL, PRINT_CHANGED,
};
use crate::passes::printing::{Printing, name_of};

pub(crate) struct Dumps<'a> {
    options: &'a Options,
    printing: &'a Printing,
    changes: Option<Changes>,
}

/// The state of `-print-changed`.
struct Changes {
    verbose: bool,
    /// The text of the unit that the running pass was given.
    before: String,
}

impl<'a> Dumps<'a> {
    pub fn new(options: &'a Options, printing: &'a Printing) -> Result<Self, Diagnostic> {
        let verbose = match options.text(&PRINT_CHANGED) {
            None => None,
            Some("") => Some(true),
            Some("quiet") => Some(false),
            Some(mode) => {
                let message = format!("wavepass has no -print-changed={mode}");
                return Err(Diagnostic::error(Topic::Arguments, message)
                    .with_hint("use -print-changed or -print-changed=quiet"));
            }
        };
        let changes = verbose.map(|verbose| Changes { verbose, before: String::new() });
        Ok(Self { options, printing, changes })
    }

    pub fn start(&self, module: &Module, out: &mut Vec<Printout>) {
        if self.is_verbose() {
            let text = format!("*** IR Dump At Start ***\n{}", self.printing.unit(module, None));
            out.push(Printout::new("", text));
        }
    }

    pub fn observe(&mut self, event: Event, module: &Module, out: &mut Vec<Printout>) {
        match event {
            Event::Before(step) | Event::After { step, .. } if step.entry.name == "verify" => {
                if matches!(event, Event::After { .. }) {
                    self.ignore(step.entry.class, module, step.function, out);
                }
            }
            Event::Before(step) => {
                out.extend(self.dump("Before", &PRINT_BEFORE_ALL, &PRINT_BEFORE, step, module));
                if let Some(changes) = &mut self.changes {
                    changes.before = self.printing.unit(module, step.function);
                }
            }
            Event::After { step, .. } => {
                out.extend(self.dump("After", &PRINT_AFTER_ALL, &PRINT_AFTER, step, module));
                out.extend(self.change(step, module));
            }
            Event::FunctionDone(function) => {
                self.ignore("PassManager<Function>", module, Some(function), out);
            }
            Event::FunctionsDone => self.ignore("ModuleToFunctionPassAdaptor", module, None, out),
        }
    }

    /// Reports a step that `-print-changed` never compares, such as the closing verification.
    pub fn ignore(
        &self,
        class: &str,
        module: &Module,
        function: Option<Function>,
        out: &mut Vec<Printout>,
    ) {
        if self.is_verbose() {
            let unit = unit_name(module, function);
            out.push(Printout::new("", format!("*** IR Pass {class} on {unit} ignored ***\n")));
        }
    }

    fn dump(
        &self,
        when: &str,
        all: &Switch,
        named: &Switch,
        step: Step,
        module: &Module,
    ) -> Option<Printout> {
        let pass = step.entry.name;
        (self.options.flag(all) || self.options.list(named).any(|name| name == pass)).then(|| {
            let text = self.printing.unit(module, step.function);
            Printout::new(pass, format!("; {} ***\n{text}", banner(when, step, module)))
        })
    }

    fn change(&self, step: Step, module: &Module) -> Option<Printout> {
        let changes = self.changes.as_ref()?;
        let after = self.printing.unit(module, step.function);
        let banner = banner("After", step, module);
        let text = match after == changes.before {
            false => format!("{banner} ***\n{after}"),
            true if changes.verbose => format!("{banner} omitted because no change ***\n"),
            true => return None,
        };
        Some(Printout::new(step.entry.name, text))
    }

    fn is_verbose(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.verbose)
    }
}

fn banner(when: &str, step: Step, module: &Module) -> String {
    format!("*** IR Dump {when} {} on {}", step.entry.class, unit_name(module, step.function))
}

fn unit_name(module: &Module, function: Option<Function>) -> String {
    function.map_or_else(|| "[module]".to_owned(), |function| name_of(module, function))
}
