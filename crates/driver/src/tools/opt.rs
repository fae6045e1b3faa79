//! The tool `opt`, from its arguments to its output.

use wavepass_api::{Diagnostic, OutputFile, Report, Request, Topic};
use wavepass_ir::Module;
use wavepass_passes::Pipeline;

use super::Encoder;
use crate::arguments::switches::{
    DISABLE_OUTPUT, DISABLE_VERIFY, HELP, PRINT_PIPELINE, TEXT, VERSION,
};
use crate::arguments::{Arguments, STANDARD_STREAM};
use crate::catalogue::{help_text, passes_text, version_text};
use crate::input::load::Loader;
use crate::input::spans::Spans;
use crate::input::{bitcode, paste, target};
use crate::passes::optimize::Optimizer;
use crate::passes::printing::Printing;
use crate::{diff, passes};

/// Runs `opt` for another tool.
pub(super) fn report(request: &Request) -> Report {
    let mut report = Report::default();
    let outcome =
        Arguments::parse(&request.args).and_then(|it| run(request, &it, None, &mut report));
    report.diagnostics.extend(outcome.err());
    report
}

/// Returns the module, if the run has one, for the caller to drop.
pub(crate) fn run(
    request: &Request,
    arguments: &Arguments,
    encoder: Option<Encoder>,
    report: &mut Report,
) -> Result<Option<Module>, Diagnostic> {
    let options = &arguments.options;
    if !arguments.reads_input() {
        report.output = match (options.flag(&HELP), options.flag(&VERSION)) {
            (true, _) => help_text(),
            (_, true) => version_text(),
            _ => passes_text(),
        };
        return Ok(None);
    }
    report.diagnostics.extend(arguments.notes());
    // A bad pipeline is refused before the input, which names the target, is read.
    passes::pipeline(request, arguments, b"")?;

    let text = paste::decode(&request.ir, report)?;
    let spans = Spans::new(&text);
    let loader =
        Loader { request, arguments, spans: &spans, runs_passes: !arguments.passes.is_empty() };
    let mut module = loader.load(&text, report)?;
    target::apply(&mut module, arguments, report);
    let pipeline = passes::pipeline(request, arguments, &module.triple)?;
    if options.flag(&PRINT_PIPELINE) {
        return print_pipeline(&pipeline, arguments, report).map(|()| Some(module));
    }
    passes::note_if_partial(&pipeline, report);
    if !arguments.passes.is_empty() {
        report.diagnostics.extend(passes::note_optnone(&module, &spans));
    }

    let printing = Printing::new(options);
    let extras = &request.extras;
    let baseline = (extras.baseline || extras.diff).then(|| printing.unit(&module, None));
    Optimizer::new(options, extras, &printing, &spans, report)?.run(&pipeline, &mut module)?;
    if arguments.stands_for_bitcode {
        bitcode::upgrade_layout_of(&mut module);
    }
    match encoder.filter(|_| !options.flag(&TEXT)) {
        _ if options.flag(&DISABLE_OUTPUT) => {}
        Some(encode) => {
            let name = arguments.output().unwrap_or(STANDARD_STREAM);
            report.bitcode.push((name.to_owned(), encode(&mut module)));
        }
        None => {
            report.output = printing.unit(&module, None);
            if !options.flag(&TEXT) {
                let note = "only the command line writes bitcode, so this is text, as with -S";
                report.diagnostics.push(Diagnostic::note(Topic::Output, note));
            }
        }
    }
    if let Some(before) = baseline.as_ref().filter(|_| extras.diff) {
        let unprinted = report.output.is_empty().then(|| printing.unit(&module, None));
        report.diff = Some(diff::steady(before, unprinted.as_ref().unwrap_or(&report.output)));
    }
    report.baseline = baseline.filter(|_| extras.baseline);
    Ok(Some(module))
}

/// LLVM lists the passes that check and write the module too, and fails if it cannot read the list.
fn print_pipeline(
    pipeline: &Pipeline,
    arguments: &Arguments,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    const BITCODE_WRITER: &str = "BitcodeWriterPass";
    let options = &arguments.options;
    let verifier = (!options.flag(&DISABLE_VERIFY)).then_some("verify");
    let writer = (!options.flag(&DISABLE_OUTPUT))
        .then(|| if options.flag(&TEXT) { "print" } else { BITCODE_WRITER });
    let passes = pipeline.to_string();
    let all =
        Some(passes.as_str()).filter(|it| !it.is_empty()).into_iter().chain(verifier).chain(writer);
    let line = all.collect::<Vec<_>>().join(",") + "\n";
    match arguments.output() {
        None => report.output = line,
        Some(_) => report.files.push(OutputFile::new(STANDARD_STREAM, line)),
    }
    pipeline.misprinted().or(writer.filter(|&it| it == BITCODE_WRITER)).map_or(Ok(()), |name| {
        let message =
            format!("this pipeline cannot be read back, as in LLVM: no pass is named '{name}'");
        Err(Diagnostic::error(Topic::Pipeline, message))
    })
}
