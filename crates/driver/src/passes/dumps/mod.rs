//! The IR dumps of `-print-before`, `-print-after` and `-print-changed`, with LLVM's banners.

mod blockwise;
mod scope;

use wavepass_api::{Diagnostic, Printout, Topic};
use wavepass_ir::Module;
use wavepass_passes::{Event, Options, Step, Switch, Unit};

use self::blockwise::Blockwise;
use self::scope::Scope;
use super::printing::Printing;
use crate::arguments::switches::{
    FILTER_PASSES, PRINT_AFTER, PRINT_AFTER_ALL, PRINT_BEFORE, PRINT_BEFORE_ALL, PRINT_CHANGED,
};

pub(crate) struct Dumps<'a> {
    options: &'a Options,
    scope: Scope<'a>,
    changes: Option<Changes>,
    /// Whether no option asks for any dump.
    is_idle: bool,
    prints_after: bool,
    /// The name of the running pass's unit, if it is to be shown, in case the pass does away with it.
    doomed: Option<String>,
}

/// The state of `-print-changed`.
struct Changes {
    is_verbose: bool,
    is_diff: bool,
    /// What the running pass was given, unless it is filtered out.
    before: Option<Snapshot>,
}

#[derive(PartialEq)]
enum Snapshot {
    Text(String),
    Blocks(Blockwise),
}

impl<'a> Dumps<'a> {
    pub fn new(options: &'a Options, printing: &'a Printing) -> Result<Self, Diagnostic> {
        let changes = match options.text(&PRINT_CHANGED) {
            None => None,
            Some(mode @ ("" | "quiet" | "diff" | "diff-quiet")) => Some(Changes {
                is_verbose: !mode.ends_with("quiet"),
                is_diff: mode.starts_with("diff"),
                before: None,
            }),
            Some(mode) => {
                let message = format!("wavepass has no -print-changed={mode}");
                return Err(Diagnostic::error(Topic::Arguments, message)
                    .with_hint("use -print-changed alone, or with =quiet, =diff or =diff-quiet"));
            }
        };
        let prints_before =
            options.flag(&PRINT_BEFORE_ALL) || options.text(&PRINT_BEFORE).is_some();
        let prints_after = options.flag(&PRINT_AFTER_ALL) || options.text(&PRINT_AFTER).is_some();
        Ok(Self {
            options,
            scope: Scope::new(options, printing),
            is_idle: !prints_before && !prints_after && changes.is_none(),
            changes,
            prints_after,
            doomed: None,
        })
    }

    pub fn start(&self, module: &Module, out: &mut Vec<Printout>) {
        if self.is_verbose() {
            out.push(Printout::new(
                "",
                format!("*** IR Dump At Start ***\n{}", self.scope.whole(module)),
            ));
        }
    }

    pub fn observe(&mut self, event: Event, module: &Module, out: &mut Vec<Printout>) {
        match event {
            _ if self.is_idle => {}
            Event::Before(step, _) if is_never_shown(step) => {}
            Event::After { step, unit, .. } if is_never_shown(step) => {
                self.ignore(step.class, module, unit, out)
            }
            Event::Managed { class, unit } => self.ignore(class, module, unit, out),
            Event::Before(step, unit) => {
                if self.selects(step, &PRINT_BEFORE_ALL, &PRINT_BEFORE) {
                    out.extend(self.dump("Before", step, unit, module));
                }
                self.doomed = (self.prints_after && self.scope.shows(module, unit))
                    .then(|| unit.name(module));
                let before = self.snapshot(step, unit, module);
                self.changes
                    .iter_mut()
                    .zip([before])
                    .for_each(|(changes, before)| changes.before = before);
            }
            Event::After { step, unit, .. } => {
                if self.selects(step, &PRINT_AFTER_ALL, &PRINT_AFTER) {
                    out.extend(unit.map_or_else(
                        || self.last_dump(step, module),
                        |unit| self.dump("After", step, unit, module),
                    ));
                }
                match unit {
                    Some(unit) => out.extend(self.change(step, unit, module)),
                    None => self.ignore(step.class, module, None, out),
                }
            }
        }
    }

    /// Reports a step that `-print-changed` never compares, or one that did away with its unit.
    pub fn ignore(
        &self,
        class: &str,
        module: &Module,
        unit: Option<Unit>,
        out: &mut Vec<Printout>,
    ) {
        if self.is_verbose() {
            let fate = unit
                .map_or("invalidated".to_owned(), |it| format!("on {} ignored", it.name(module)));
            out.push(Printout::new("", format!("*** IR Pass {class} {fate} ***\n")));
        }
    }

    fn selects(&self, step: Step, all: &Switch, named: &Switch) -> bool {
        self.options.flag(all) || self.options.list(named).any(|name| is_named(step, name))
    }

    fn dump(&self, when: &str, step: Step, unit: Unit, module: &Module) -> Option<Printout> {
        self.scope.shows(module, unit).then(|| {
            let banner = banner(when, step, &unit.name(module));
            printout(step, format!("; {banner} ***\n{}", self.scope.text(module, unit)))
        })
    }

    /// In place of a unit that is gone, LLVM shows the module.
    fn last_dump(&self, step: Step, module: &Module) -> Option<Printout> {
        let banner = banner("After", step, self.doomed.as_ref()?);
        Some(printout(
            step,
            format!("; {banner} (invalidated) ***\n{}", self.scope.text(module, Unit::Module)),
        ))
    }

    fn snapshot(&self, step: Step, unit: Unit, module: &Module) -> Option<Snapshot> {
        let is_diff = self.changes.as_ref()?.is_diff;
        let mut wanted = self.options.list(&FILTER_PASSES).peekable();
        let is_wanted = wanted.peek().is_none() || wanted.any(|name| is_named(step, name));
        let is_hidden = matches!(unit, Unit::Function(_)) && !self.scope.shows(module, unit);
        (is_wanted && !is_hidden).then(|| match is_diff {
            true => Snapshot::Blocks(Blockwise::of(module, unit, &self.scope)),
            false => Snapshot::Text(self.scope.text(module, unit)),
        })
    }

    fn change(&self, step: Step, unit: Unit, module: &Module) -> Option<Printout> {
        let (changes, name) = (self.changes.as_ref()?, unit.name(module));
        let banner = banner("After", step, &name);
        let text = match (&changes.before, self.snapshot(step, unit, module)) {
            (Some(Snapshot::Blocks(before)), Some(Snapshot::Blocks(after))) if *before != after => {
                let heading = unit.function().is_none().then_some(name.as_str());
                format!("{banner} ***\n{}\n", before.diff(&after, heading))
            }
            (before, Some(Snapshot::Text(after))) if !matches!(before, Some(Snapshot::Text(it)) if *it == after) => {
                match after.as_str() {
                    "" => format!("*** IR Deleted After {} on {name} ***\n", step.class),
                    _ => format!("{banner} ***\n{after}"),
                }
            }
            _ if !changes.is_verbose => return None,
            (_, None) => format!("{banner} filtered out ***\n"),
            (_, Some(_)) => format!("{banner} omitted because no change ***\n"),
        };
        Some(printout(step, text))
    }

    fn is_verbose(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.is_verbose)
    }
}

fn is_never_shown(step: Step) -> bool {
    step.class.ends_with("VerifierPass") || step.class.contains("PassManager<")
}

/// Where LLVM knows a pass only by its class, its name in a pipeline serves too.
fn is_named(step: Step, name: &str) -> bool {
    step.name == name || step.entry.is_some_and(|entry| entry.name == name)
}

fn printout(step: Step, text: String) -> Printout {
    Printout::new(step.entry.map_or(step.text, |entry| entry.name), text)
}

fn banner(when: &str, step: Step, unit: &str) -> String {
    format!("*** IR Dump {when} {} on {unit}", step.class)
}
