//! The tool `run`: runs one kernel or function, and prints its buffers.

use wavepass_api::{Diagnostic, Printout, Report, Request, Tool, Topic, shell_line};
use wavepass_interp::{Interface, Program, STEP_LIMIT, Settings};
use wavepass_ir::{Function, Module};
use wavepass_passes::{Options, Switch};

use crate::arguments::Arguments;
use crate::catalogue::option_list;
use crate::input::paste;
use crate::launch::{self, GLOBALS, Names};
use crate::passes::printing::printed_name;
use crate::passes::run::Input;

const COUNT: Switch = Switch::flag("count-steps", "Say how many lane-instructions the run took");
const OWN: &[&Switch] = &[&GLOBALS, &COUNT];
/// How many functions a hint names.
const FEW: usize = 8;

pub(super) fn arguments(request: &Request) -> Result<Arguments, Diagnostic> {
    launch::arguments(Tool::Run, OWN, &request.args)
}

pub(super) fn run(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    let arguments = arguments(request)?;
    if !arguments.reads_input() {
        report.output = format!(
            "Runs a kernel or a function as the waves of a GPU do, and prints its buffers.\n\n\
             usage: wavepass run [FILE] [OPTION]... [OPTION OF OPT]...\n\n{}",
            option_list(&[launch::SWITCHES, OWN].concat())
        );
        return Ok(());
    }
    report.diagnostics.extend(arguments.notes());
    let text = paste::decode(&request.ir, report)?;
    let input = Input::new(request, &text);
    let mut passes = input.start(arguments, report)?;
    passes.finish_into(report)?;
    let (m, options) = (&passes.module, &passes.arguments.options);
    let function = choose(m, options)?;
    let mut names = Names::new(m, function, &input.spans);
    let interface = Interface::of(m, function).map_err(|stop| names.diagnostics(&stop, None).1)?;
    let wishes = launch::wishes(request, options, &interface, &mut names)?;
    let settings = Settings {
        step_limit: launch::step_limit(options)?.unwrap_or(STEP_LIMIT),
        variables: if options.flag(&GLOBALS) { interface.variables.clone() } else { Vec::new() },
        ..Settings::default()
    };
    let (launched, outcome) =
        Program::new(m, function).run_with_defaults(&interface, &wishes, &settings);

    let words = launch::spell(&launched, &interface, &wishes, options);
    // Arguments go by their order, so one default is stated with them all.
    let has_default_argument =
        words.iter().any(|(word, is_default)| *is_default && word.starts_with("--arg="));
    let is_stated = |(word, is_default): &&(String, bool)| {
        *is_default || has_default_argument && word.starts_with("--arg=")
    };
    let stated = shell_line(words.iter().filter(is_stated).map(|(word, _)| word));
    if !stated.is_empty() {
        report.diagnostics.push(Diagnostic::note(
            Topic::Launch,
            format!("by default, {} runs with {stated}", names.function()),
        ));
    }
    if options.flag(&COUNT) {
        report.diagnostics.push(Diagnostic::note(
            Topic::Launch,
            format!("the run took {} lane-instructions", outcome.steps),
        ));
    }
    if !outcome.printed.is_empty() {
        let text = String::from_utf8_lossy(&outcome.printed);
        report
            .printouts
            .push(Printout::new("printf", if text.ends_with('\n') { text } else { text + "\n" }));
    }
    if let Some(stop) = &outcome.stop {
        let (note, error) = names.diagnostics(stop, Some(launched.geometry));
        report.diagnostics.push(error);
        report.diagnostics.extend(note);
        return Ok(());
    }
    report.diagnostics.extend(names.lockstep_warning(&outcome));
    for (name, values) in names.results(&outcome, &interface, usize::MAX) {
        report.output += &format!("{name} = {values}\n");
    }
    Ok(())
}

fn choose(m: &Module, options: &Options) -> Result<Function, Diagnostic> {
    if let Some(named) = launch::named_function(m, options)? {
        return Ok(named);
    }
    match launch::likely_functions(m)[..] {
        [] => Err(launch::no_function()),
        [only] => Ok(only),
        ref all => {
            let names: Vec<String> = all.iter().take(FEW).map(|&it| printed_name(m, it)).collect();
            let more = if all.len() > FEW { ", …" } else { "" };
            let error =
                launch::error(format!("the module has {} functions that could be run", all.len()));
            Err(error.with_hint(format!("name one with --kernel: {}{more}", names.join(", "))))
        }
    }
}
