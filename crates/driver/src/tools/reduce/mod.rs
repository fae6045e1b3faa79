//! The tool `reduce`: shrinks a module while a condition holds.

mod check;
mod condition;
mod edits;
mod search;
mod signature;
mod stages;

use wavepass_api::{Diagnostic, Reduction, Report, Request, Settings, Tool, Topic};
use wavepass_passes::Switch;

use self::condition::Condition;
use self::search::Search;
use crate::arguments::Arguments;
use crate::arguments::switches::{ALLOW_INCOMPLETE, DUMP, DUMP_PATTERN, HELP, OUTPUT};
use crate::catalogue::option_list;
use crate::input::load::Loader;
use crate::input::paste;
use crate::input::spans::Spans;

const OUTPUT_FILE: Switch = Switch::text(OUTPUT.name, "file", "Where the result goes (reduced.ll)");
const STEPS: Switch = Switch::count("steps", "Stop after this many candidates");
const RESUME: Switch = Switch::text("resume", "place", "Carry on where --steps stopped");

/// What a reduction asks of the program that runs it.
#[doc(hidden)]
pub trait ReduceHost {
    /// Whether the program of `--test`, with its arguments, finds `candidate` interesting.
    fn test(&mut self, _program: &str, _args: &[&str], _candidate: &str) -> Result<bool, String> {
        Err("--test runs a program, which only the command line can do".to_owned())
    }

    /// Takes each smaller module as it is found.
    fn improved(&mut self, _best: &str, _progress: &Reduction) -> Result<(), String> {
        Ok(())
    }
}

impl ReduceHost for () {}

fn switches() -> Vec<&'static Switch> {
    [
        condition::SWITCHES,
        &[&OUTPUT_FILE, &STEPS, &RESUME, &ALLOW_INCOMPLETE, &DUMP, &DUMP_PATTERN, &HELP],
    ]
    .concat()
}

/// The tool's own arguments, and those for `opt`, which follow `--`.
fn arguments(request: &Request) -> Result<(Arguments, &[String]), Diagnostic> {
    let end = request.args.iter().position(|word| word == "--").unwrap_or(request.args.len());
    let own = Arguments::parse_for(Tool::Reduce, &switches(), &request.args[..end])
        .map_err(|error| error.with_hint("--help lists the options; those of opt go after --"))?;
    Ok((own, request.args.get(end + 1..).unwrap_or_default()))
}

pub(crate) fn settings(request: &Request) -> Result<Settings, Diagnostic> {
    let (arguments, _) = arguments(request)?;
    let mut settings = arguments.settings(None);
    settings.command.clear();
    if settings.reads_input {
        settings.other_files.extend(arguments.options.text(&condition::CHECK).map(str::to_owned));
        if arguments.output().is_none() {
            settings.output_file = Some("reduced.ll".to_owned());
        }
    }
    Ok(settings)
}

pub(crate) fn run(
    request: &Request,
    host: &mut dyn ReduceHost,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let (arguments, opt_args) = arguments(request)?;
    let options = &arguments.options;
    if !arguments.reads_input() {
        report.output = format!(
            "Shrinks a module while every condition holds.\n\n\
             usage: wavepass reduce [FILE] CONDITION... [OPTION]... [-- ARGUMENTS OF OPT]\n\n{}",
            option_list(&switches())
        );
        return Ok(());
    }
    let mut condition = Condition::new(request, options, opt_args)?;
    let text = paste::decode(&request.ir, report)?;
    let spans = Spans::new(&text);
    let loader = Loader { request, arguments: &arguments, spans: &spans, runs_passes: true };
    let mut search = Search::new(loader.load(&text, report)?, options.text(&RESUME))?;
    condition.start(search.best(), host, report)?;

    let steps = options.count(&STEPS).unwrap_or(u32::MAX);
    while !search.is_finished() && search.candidates() < steps {
        if search.step(&mut |candidate| condition.holds(candidate, host))? {
            host.improved(search.best(), &search.progress()).map_err(error)?;
        }
    }
    search.best().clone_into(&mut report.output);
    report.reduction = Some(search.progress());
    Ok(())
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Topic::Arguments, message)
}
