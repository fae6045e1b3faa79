//! The tool `check`: runs two versions of each function on the same inputs.

mod culprit;
mod wording;

use wavepass_api::{Agreement, Diagnostic, Report, Request, Tool, Topic};
use wavepass_interp::check::{Judgement, Pair, Plan, Verdict};
use wavepass_ir::{Function, Module};
use wavepass_passes::Switch;

use self::wording::Wording;
use crate::arguments::Arguments;
use crate::catalogue::option_list;
use crate::input::spans::Spans;
use crate::input::{other_file, paste};
use crate::launch::{self, Names};
use crate::passes::run::{Input, Run};

const INPUTS: Switch = Switch::count("inputs", "How many inputs to make for each function");
const SEED: Switch = Switch::count("seed", "Make other inputs");
const OWN: &[&Switch] = &[&INPUTS, &SEED];

pub(super) fn arguments(request: &Request) -> Result<Arguments, Diagnostic> {
    launch::arguments(Tool::Check, OWN, &request.args)
}

/// One version of the module.
#[derive(Clone, Copy)]
struct Version<'a> {
    m: &'a Module,
    spans: &'a Spans<'a>,
    file: Option<&'a str>,
}

pub(super) fn run(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    let arguments = arguments(request)?;
    if !arguments.reads_input() {
        report.output = format!(
            "Runs two versions of each kernel and function on the same inputs.\n\
             Exits with 0 for no difference, 1 for a difference, and 2 if it cannot tell.\n\n\
             usage: wavepass check BEFORE AFTER [OPTION]... [OPTION OF OPT]...\n       \
             wavepass check FILE -passes=PIPELINE [OPTION]... [OPTION OF OPT]...\n\n{}",
            option_list(&[launch::SWITCHES, OWN].concat())
        );
        return Ok(());
    } else if arguments.second_input.is_none() && arguments.passes.is_empty() {
        return Err(launch::error("there is nothing to compare with")
            .with_hint("give a second file, or passes"));
    }
    report.diagnostics.extend(arguments.notes());
    let text = paste::decode(&request.ir, report)?;
    let first = Input::new(request, &text);
    let second_file = arguments.second_input.as_deref();
    let second_text =
        second_file.map(|name| paste::decode(other_file(request, name)?, report)).transpose()?;
    let second = second_text.as_ref().map(|text| Input::new(request, text));
    let input = second.as_ref().unwrap_or(&first);

    let before = first.start(self::arguments(request)?, report)?.module;
    let mut said = Report::default();
    let after = optimised(input, request, &mut said);
    // What was said of the first file is not said again.
    said.diagnostics.retain(|it| !report.diagnostics.contains(it));
    report.diagnostics.extend(said.diagnostics.into_iter().map(|it| placed_in(second_file, it)));
    let after = after.map_err(|error| placed_in(second_file, error))?;

    let first_file = request.file_name.as_deref().or(arguments.input_file());
    let versions = [
        Version { m: &before, spans: &first.spans, file: first_file },
        Version { m: &after.module, spans: &input.spans, file: second_file.or(first_file) },
    ];
    let mut findings = Vec::new();
    for (old, new) in counterparts(&before, &after.module, &arguments)? {
        findings.push(judge(request, &arguments, versions, old, new)?);
    }
    if !arguments.passes.is_empty() && findings.iter().any(|it| it.case().is_some()) {
        culprit::find(
            input.start(self::arguments(request)?, &mut Report::default())?,
            &before,
            &mut findings,
        )?;
    }
    for finding in &findings {
        Wording::new(finding, versions, &arguments).add_to(report);
    }
    conclude(report)
}

fn optimised<'a>(
    input: &'a Input,
    request: &Request,
    report: &mut Report,
) -> Result<Run<'a>, Diagnostic> {
    let mut run = input.start(arguments(request)?, report)?;
    run.finish_into(report).map(|()| run)
}

/// A span is of the request's input, so a place in the second file goes into the message.
fn placed_in(file: Option<&str>, mut diagnostic: Diagnostic) -> Diagnostic {
    if let Some(file) = file {
        let place =
            diagnostic.span.take().map(|it| format!(":{}:{}", it.start.line, it.start.column));
        diagnostic.message = format!("{file}{}: {}", place.unwrap_or_default(), diagnostic.message);
    }
    diagnostic
}

/// The function of `m` that stands for one of `other`.
fn counterpart(m: &Module, other: &Module, function: Function) -> Option<Function> {
    if other.has_name(function) {
        return m.find_function(other.name(function)).filter(|&it| m.has_body(it));
    }
    let unnamed = |m: &Module| m.definitions().filter(|&it| !m.has_name(it)).collect::<Vec<_>>();
    unnamed(m).get(unnamed(other).iter().position(|&it| it == function)?).copied()
}

/// The functions to check, each with its second version.
fn counterparts(
    before: &Module,
    after: &Module,
    arguments: &Arguments,
) -> Result<Vec<(Function, Option<Function>)>, Diagnostic> {
    let paired = |function| (function, counterpart(after, before, function));
    if let Some(named) = launch::named_function(before, &arguments.options)? {
        return Ok(vec![paired(named)]);
    } else if launch::has_arguments(&arguments.options) {
        let [only] = launch::likely_functions(before)[..] else {
            return Err(
                launch::error("--arg is for one function").with_hint("name it with --kernel")
            );
        };
        return Ok(vec![paired(only)]);
    }
    // A pass may fit such a function to its callers, so it is checked through them.
    let is_private = |m: &Module, function: Function| {
        m.global(function).linkage.is_local() && !m.is_unused(function)
    };
    let is_due = |&(old, new): &(Function, Option<Function>)| match new {
        Some(new) => !is_private(before, old) && !is_private(after, new),
        None => {
            arguments.second_input.is_some()
                && !before.global(old).linkage.is_discardable_if_unused()
        }
    };
    let all: Vec<_> = before.definitions().map(paired).collect();
    let due: Vec<_> = all.iter().copied().filter(is_due).collect();
    [due, all].into_iter().find(|it| !it.is_empty()).ok_or_else(launch::no_function)
}

/// What became of one function.
struct Finding<'a> {
    functions: (Function, Option<Function>),
    /// Absent if the two could not be run side by side.
    pair: Option<Pair<'a, 'a>>,
    plan: Plan,
    /// Absent if the second side lacks the function.
    judgement: Option<Judgement>,
    culprit: Option<culprit::Culprit>,
}

impl Finding<'_> {
    fn case(&self) -> Option<&wavepass_interp::check::Case> {
        match &self.judgement.as_ref()?.verdict {
            Verdict::Differs(case) => Some(case),
            _ => None,
        }
    }
}

fn judge<'a>(
    request: &Request,
    arguments: &Arguments,
    [before, after]: [Version<'a>; 2],
    old: Function,
    new: Option<Function>,
) -> Result<Finding<'a>, Diagnostic> {
    let options = &arguments.options;
    let plan = Plan {
        inputs: options.count(&INPUTS),
        seed: options.count(&SEED).unwrap_or(0).into(),
        step_limit: launch::step_limit(options)?,
        ..Plan::default()
    };
    let mut finding =
        Finding { functions: (old, new), pair: None, plan, judgement: None, culprit: None };
    match new.map(|new| Pair::new((before.m, old), (after.m, new))) {
        None => {}
        Some(Err(doubt)) => finding.judgement = Some(doubt.into()),
        Some(Ok(mut pair)) => {
            let mut names = Names::new(before.m, old, before.spans);
            finding.plan.wishes = launch::wishes(request, options, &pair.interface, &mut names)?;
            finding.judgement = Some(pair.check(&finding.plan));
            finding.pair = Some(pair);
        }
    }
    Ok(finding)
}

fn conclude(report: &Report) -> Result<(), Diagnostic> {
    let summary = |agreement, verb: &str| {
        let names: Vec<&str> = report
            .verdicts
            .iter()
            .filter(|it| it.agreement == agreement)
            .map(|it| &*it.function)
            .collect();
        let more =
            if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        names.first().map(|name| format!("{verb} {name}{more}"))
    };
    match (
        summary(Agreement::Differs, "the result differs in"),
        summary(Agreement::Unsure, "cannot tell for"),
    ) {
        (Some(message), _) => Err(Diagnostic::error(Topic::Check, message)),
        (_, Some(message)) => Err(Diagnostic::error(Topic::Undecided, message)),
        _ => Ok(()),
    }
}
