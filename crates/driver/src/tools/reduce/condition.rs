//! What makes a candidate interesting.

use wavepass_api::{Diagnostic, Printout, Remark, Report, Request, Severity, Topic, Verdict};
use wavepass_filecheck::Regex;
use wavepass_passes::{Options, Switch};

use super::check::FailingCheck;
use super::{ReduceHost, error};
use crate::tools::{check, filecheck, opt};
use crate::{input, render};

const MATCHES: Switch =
    Switch::text("output-matches", "regex", "Condition: opt's output or messages match");
const REMARK: Switch =
    Switch::text("remark", "regex", "Condition: a remark's name or text matches");
pub(super) const CHECK: Switch =
    Switch::text("check-fails", "file", "Condition: the same check of this file fails first");
const CHECK_ARG: Switch = Switch::text("check-arg", "argument", "An argument for FileCheck");
const DIFFERS: Switch =
    Switch::text("differs-with", "argument", "Condition: this argument of opt changes the code");
const CHANGES: Switch =
    Switch::flag("changes-result", "Condition: `check` finds that the same pass changes a result");
const TEST: Switch = Switch::text("test", "program", "Condition: the program exits with 0");
const TEST_ARG: Switch = Switch::text("test-arg", "argument", "An argument to put before the file");

pub(super) const SWITCHES: &[&Switch] =
    &[&MATCHES, &REMARK, &CHECK, &CHECK_ARG, &DIFFERS, &CHANGES, &TEST, &TEST_ARG];

pub(super) struct Condition<'a> {
    options: &'a Options,
    opt_args: &'a [String],
    patterns: Vec<Regex>,
    remarks: Vec<Regex>,
    check: Option<FailingCheck<'a>>,
    /// The first change of a result in the input.
    change: Option<Verdict>,
}

impl<'a> Condition<'a> {
    pub fn new(
        request: &'a Request,
        options: &'a Options,
        opt_args: &'a [String],
    ) -> Result<Self, Diagnostic> {
        let regexes = |switch| options.every(switch).map(|it| Regex::strict(it).map_err(error));
        let mut condition = Self {
            options,
            opt_args,
            patterns: regexes(&MATCHES).collect::<Result<_, _>>()?,
            remarks: regexes(&REMARK).collect::<Result<_, _>>()?,
            check: None,
            change: None,
        };
        if let Some(name) = options.text(&CHECK) {
            let args: Vec<String> = options.every(&CHECK_ARG).map(str::to_owned).collect();
            let (file, options) = (input::other_file(request, name)?, filecheck::options(&args)?);
            condition.check = Some(FailingCheck::new(file, options));
        }
        match (condition.runs_opt() || options.flag(&CHANGES), options.text(&TEST)) {
            (false, None) => Err(error("reduce needs a condition").with_hint("--help lists them")),
            (false, _) if !opt_args.is_empty() => {
                Err(error("--test does not use the arguments after --").with_hint("use --test-arg"))
            }
            _ => Ok(condition),
        }
    }

    fn runs_opt(&self) -> bool {
        [&MATCHES, &REMARK, &CHECK, &DIFFERS].iter().any(|it| self.options.text(it).is_some())
    }

    /// Makes sure that the condition holds for the input.
    pub fn start(
        &mut self,
        input: &str,
        host: &mut dyn ReduceHost,
        report: &mut Report,
    ) -> Result<(), Diagnostic> {
        let holds = self.holds(input, host)?;
        if self.runs_opt() {
            // An error of opt's is either what the condition looks for, or why it does not hold.
            let said = self.opt(input, true).diagnostics.into_iter();
            for mut diagnostic in said.filter(|it| !holds || it.severity != Severity::Error) {
                diagnostic.span = None;
                report.diagnostics.push(diagnostic);
            }
        }
        if !holds && self.options.flag(&CHANGES) {
            let (checked, outcome) = self.checked(input);
            report.printouts.push(Printout::new("check", checked.output));
            outcome.or_else(
                |error| if error.topic == Topic::Undecided { Ok(()) } else { Err(error) },
            )?;
        }
        let message = "the condition does not hold for the input, so there is nothing to keep";
        if holds { Ok(()) } else { Err(Diagnostic::error(Topic::Check, message)) }
    }

    pub fn holds(&mut self, ir: &str, host: &mut dyn ReduceHost) -> Result<bool, Diagnostic> {
        if self.runs_opt() && !self.holds_for_opt(ir).map_err(error)? {
            return Ok(false);
        }
        if self.options.flag(&CHANGES) && !self.changes_result(ir) {
            return Ok(false);
        }
        let args: Vec<&str> = self.options.every(&TEST_ARG).collect();
        self.options.text(&TEST).map_or(Ok(true), |it| host.test(it, &args, ir).map_err(error))
    }

    fn checked(&self, ir: &str) -> (Report, Result<(), Diagnostic>) {
        let mut report = Report::default();
        let limits = self.change.iter().flat_map(|it| &it.quick_check);
        let outcome =
            check::run(&Request::new(ir, self.opt_args.iter().chain(limits)), &mut report);
        (report, outcome)
    }

    fn changes_result(&mut self, ir: &str) -> bool {
        let (report, _) = self.checked(ir);
        let mut changes = report.verdicts.iter().filter(|verdict| verdict.pass.is_some());
        changes.any(|change| self.change.get_or_insert_with(|| change.clone()).pass == change.pass)
    }

    fn holds_for_opt(&mut self, ir: &str) -> Result<bool, String> {
        let mut report = self.opt(ir, false);
        report.diagnostics.retain(|it| it.severity != Severity::Note && it.topic != Topic::Partial);
        let mut holds = true;
        for pattern in &self.patterns {
            holds &= pattern.is_match(report.output.as_bytes())?
                || pattern.is_match(render::messages(&report, "<stdin>").as_bytes())?;
        }
        let line = |remark: &Remark| format!("{}\n{}\n", remark.name, remark.message);
        let remarks: String = report.remarks.iter().map(line).collect();
        for pattern in &self.remarks {
            holds &= !remarks.is_empty() && pattern.is_match(remarks.as_bytes())?;
        }
        if let Some(check) = &mut self.check {
            let printed = render::messages(&report, "<stdin>") + &report.output;
            holds = holds && report.succeeded() && check.holds(ir, &printed)?;
        }
        if holds && self.options.text(&DIFFERS).is_some() {
            let other = self.opt(ir, true);
            holds = report.succeeded() && other.succeeded() && code(&report) != code(&other);
        }
        Ok(holds)
    }

    fn opt(&self, ir: &str, as_other_target: bool) -> Report {
        let extra = self.options.every(&DIFFERS).filter(|_| as_other_target);
        let args = ["-S"].into_iter().chain(self.opt_args.iter().map(String::as_str)).chain(extra);
        let mut request = Request::new(ir, args);
        request.extras.all_remarks = !self.remarks.is_empty();
        opt::report(&request)
    }
}

/// The instructions and the messages of a run. The rest of the module, and the numbers of
/// attribute groups, differ between any two targets.
fn code(report: &Report) -> Vec<&str> {
    let instructions = report.output.lines().filter(|line| line.starts_with(' '));
    let words = instructions.flat_map(str::split_whitespace).filter(|word| {
        !word.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    });
    let printouts = report.printouts.iter().map(|printout| printout.text.as_str());
    words.chain(printouts).chain(report.remarks.iter().map(|it| it.message.as_str())).collect()
}
