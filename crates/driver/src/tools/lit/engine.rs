//! Runs `opt` and its kin for a RUN line, and says how far the outcome is LLVM's.

use wavepass_api::{Diagnostic, Report, Request, Severity, Tool, Topic};
use wavepass_filecheck::is_own_limit;

use super::files::Data;
use super::machine::{Exit, Machine, Unjudged};
use super::programs::Call;
use crate::arguments::switches::USE_ORDER;
use crate::arguments::{Arguments, STANDARD_STREAM};
use crate::render;
use crate::tools::{opt, split};

impl Machine<'_> {
    pub(super) fn engine(&mut self, call: &Call, input: &Data) -> Result<Exit, Unjudged> {
        let mut arguments = call.arguments()?;
        call.liberty(&arguments).map_or(Ok(()), Err)?;
        let writes_bitcode = call.writes_bitcode(&arguments);
        if writes_bitcode && arguments.tool == Tool::Opt {
            // Bitcode keeps the order of uses.
            arguments.options.add(&USE_ORDER, None)?;
            arguments.stands_for_bitcode = true;
        }
        let source = self.read(arguments.input_file().unwrap_or(STANDARD_STREAM), input)?;
        let Some(module) = module_in(source, call.program)? else {
            let errors = Data { has_messages: true, ..Data::default() };
            return Ok(Exit { failed: true, errors, ..Exit::default() });
        };
        let (request, mut report) = (Request::new(module, call.args), Report::default());
        let run = if arguments.tool == Tool::Split { split::run } else { opt::run };
        let outcome = run(&request, &arguments, None, &mut report);
        report.diagnostics.extend(outcome.err());

        let inherited = source.doubt.clone();
        self.keep_diagnostics(&report, request.ir == self.test);
        let doubt = judge(&report, call)?.or(inherited);
        let wrap = |text: String, is_bitcode: bool| match is_bitcode && !text.is_empty() {
            true => Data { bitcode: Some(text.into()), doubt: doubt.clone(), ..Data::default() },
            false => Data { doubt: doubt.clone(), ..Data::text(text) },
        };
        let failed = !report.succeeded();
        let mut exit =
            Exit { failed, errors: wrap(render::findings(&report), false), ..Exit::default() };
        exit.errors.has_messages = failed || report.diagnostics.iter().any(is_warning_of_llvm);
        exit.doubt = doubt.clone().filter(|_| call.must_crash || call.is_negated && !failed);
        if !failed {
            self.write(call, &arguments, report, &mut exit.output, &|text, is_module| {
                wrap(text, is_module && writes_bitcode)
            })?;
        }
        Ok(exit)
    }

    /// Sends what a run made to the files that its arguments name, or else to `output`.
    fn write(
        &mut self,
        call: &Call,
        arguments: &Arguments,
        report: Report,
        output: &mut Data,
        wrap: &dyn Fn(String, bool) -> Data,
    ) -> Result<(), String> {
        let is_split = arguments.tool == Tool::Split;
        let mut written = Vec::new();
        for file in report.files {
            let is_part = is_split && file.text.starts_with("; ModuleID");
            written.push((file.name, wrap(file.text, is_part)));
        }
        if !is_split {
            let named = arguments.output().map(str::to_owned);
            let name = named.or_else(|| call.default_output(arguments.input_file()?));
            written.push((name.unwrap_or(STANDARD_STREAM.into()), wrap(report.output, true)));
        }
        for (name, data) in written {
            match name.as_str() {
                STANDARD_STREAM => output.append(&data)?,
                name => self.files.write(name, data),
            }
        }
        Ok(())
    }
}

/// The module that `program` finds in `source`, or `None` if that has the wrong form for it.
fn module_in<'a>(source: &'a Data, program: &str) -> Result<Option<&'a [u8]>, String> {
    let is_mixed = source.has_messages || source.bitcode.is_some() && !source.text.is_empty();
    match (program, &source.bitcode) {
        _ if is_mixed => Err("it reads a module with messages in it".to_owned()),
        ("llvm-dis", None) if wavepass_bitcode::is_bitcode(&source.text) => Ok(Some(&source.text)),
        ("llvm-as", Some(_)) | ("llvm-dis", None) => Ok(None),
        (_, bitcode) => Ok(Some(bitcode.as_ref().unwrap_or(&source.text))),
    }
}

/// Why LLVM's program might have made something else of this run, if it can be judged at all.
fn judge(report: &Report, call: &Call) -> Result<Option<String>, Unjudged> {
    let mut doubt = None;
    for diagnostic in &report.diagnostics {
        let message = diagnostic.message.clone();
        match (diagnostic.topic, diagnostic.severity) {
            (Topic::LlvmAborts, _) if call.must_crash => return Err(Unjudged::Skipped(message)),
            (Topic::LlvmAborts, _) => return Err(Unjudged::InDoubt(message)),
            (Topic::Partial, _) => {
                return Err("wavepass has only part of this pipeline".to_owned().into());
            }
            // LLVM refuses the same input and the same pipelines, but these are our own refusals.
            (Topic::Pass | Topic::Input | Topic::Arguments, Severity::Error) => {
                return Err(Unjudged::InDoubt(message));
            }
            (_, Severity::Error) if is_own_limit(&message) => {
                return Err(Unjudged::InDoubt(message));
            }
            (Topic::Subset, _) | (Topic::Input, Severity::Warning) => doubt = Some(message),
            // What was set aside may be the very error that the test is after.
            (Topic::Input, _) if call.is_negated => doubt = Some(message),
            _ => {}
        }
    }
    Ok(doubt)
}

fn is_warning_of_llvm(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Warning
        && matches!(diagnostic.topic, Topic::Verifier | Topic::Target)
}
