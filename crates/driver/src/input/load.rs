//! Turns text or bitcode into a valid module as `opt` does: reads it, drops bad debug info, and verifies it.

use wavepass_api::{Diagnostic, Report, Request, Tool, Topic};
use wavepass_bitcode::is_bitcode;
use wavepass_ir::{Arch, DataLayout, Module, Triple};
use wavepass_text::{ParseError, ParseErrorKind, ParseOptions, Translation, parse_translating};
use wavepass_transform::strip_debug_info;
use wavepass_verify::{Fault, verify_module};

use crate::arguments::Arguments;
use crate::arguments::switches::{
    ALLOW_INCOMPLETE, ARCHITECTURE, DATA_LAYOUT, DISABLE_VERIFY, DUMP, DUMP_PATTERN, PROCESSOR,
    STRIP_DEBUG, TRIPLE,
};
use crate::input::paste::{Found, Reading};
use crate::input::spans::Spans;
use crate::input::{bitcode, newer};

const DEBUG_INFO_VERSION: u64 = 3;

pub(crate) struct Loader<'a> {
    pub request: &'a Request,
    pub arguments: &'a Arguments,
    pub spans: &'a Spans<'a>,
    /// Passes rely on valid IR, so with any of them `-disable-verify` cannot let a fault through.
    pub runs_passes: bool,
}

impl Loader<'_> {
    pub fn load(&self, text: &[u8], report: &mut Report) -> Result<Module, Diagnostic> {
        let options = &self.arguments.options;
        let dump = options.count(&DUMP).map(|number| number as usize);
        let pattern = options.text(&DUMP_PATTERN);
        let reading = Reading { dump, pattern, lenient: self.request.accept_fragments };
        let (mut module, translations) = match is_bitcode(text) {
            true => (bitcode::read(text, &self.parse_options()?)?, Vec::new()),
            false => {
                reading.parse(text, self.spans, report, |it, report| self.parse(it, report))?
            }
        };
        let names_processor = options.text(&PROCESSOR).is_some_and(|name| !name.is_empty());
        let translated = newer::translate(&mut module, translations, names_processor, self.spans)?;
        if self.request.extras.bare_input && (is_bitcode(text) || !translated.is_empty()) {
            report.bare_input = Some(bitcode::as_text(&module));
        }
        report.diagnostics.extend(translated);
        report.diagnostics.extend(self.old_cpu_intrinsic(&module));
        report
            .diagnostics
            .extend(is_bitcode(text).then(|| bitcode::old_objective_c(&module)).flatten());
        let mut is_verified = self.drop_bad_debug_info(&mut module, report)?;
        if options.flag(&STRIP_DEBUG) {
            is_verified &= !strip_debug_info(&mut module);
        }
        check_architecture(&module)?;
        report.diagnostics.extend(check_named_architecture(&module, options.text(&ARCHITECTURE))?);
        let must_verify = self.runs_passes || !options.flag(&DISABLE_VERIFY);
        match (must_verify && !is_verified).then(|| verify_module(&module).into_first()).flatten() {
            Some(fault) => Err(self.invalid(fault)),
            None => Ok(module),
        }
    }

    /// LLVM upgrades the old intrinsics of some CPUs, and we do not.
    fn old_cpu_intrinsic(&self, module: &Module) -> Option<Diagnostic> {
        const CPUS: [&str; 5] =
            ["llvm.aarch64.", "llvm.arm.", "llvm.riscv.", "llvm.wasm.", "llvm.x86."];
        let function = module.functions().find(|&function| {
            let (name, data) = (module.name(function), &module[function]);
            let is_current = |id| module.match_intrinsic_signature(id, data.ty).is_ok();
            CPUS.iter().any(|cpu| name.starts_with(cpu.as_bytes()))
                && !data.intrinsic().is_some_and(is_current)
        })?;
        let name = String::from_utf8_lossy(module.name(function));
        let message =
            format!("LLVM may upgrade `@{name}`, but wavepass leaves old CPU intrinsics alone");
        let mut warning = Diagnostic::warning(Topic::Input, message);
        warning.span = self.spans.of_origin(module.origin(function));
        Some(warning.with_hint("pass the file through `opt -S` once to bring it up to date"))
    }

    fn parse(
        &self,
        found: Found,
        report: &mut Report,
    ) -> Result<(Module, Vec<Translation>), Diagnostic> {
        let text = found.ir;
        if self.request.extras.bare_input {
            report.bare_input = Some(String::from_utf8_lossy(text).into());
        }
        let mut options = self.parse_options()?;
        options.allow_incomplete |= found.is_assembled;
        let error = match parse_translating(text, &options) {
            Ok(module) => return Ok(module),
            Err(error) => error,
        };
        let may_be_fragment = error.kind == ParseErrorKind::Incomplete && !options.allow_incomplete;
        let lenient = ParseOptions { allow_incomplete: true, ..options };
        match may_be_fragment.then(|| parse_translating(text, &lenient).ok()).flatten() {
            None => Err(self.syntax_error(error)),
            Some(module) if self.request.accept_fragments => {
                let note = "this is part of a module, so it was read as with -allow-incomplete-ir";
                report.diagnostics.push(Diagnostic::note(Topic::Input, note));
                // A reduction has no command.
                if let Some(settings) = &mut report.settings {
                    settings.command = settings.command.replacen(' ', " -allow-incomplete-ir ", 1);
                }
                Ok(module)
            }
            Some(_) => {
                let hint = "if this was cut out of a module, add -allow-incomplete-ir";
                Err(self.syntax_error(error).with_hint(hint))
            }
        }
    }

    fn parse_options(&self) -> Result<ParseOptions, Diagnostic> {
        let options = &self.arguments.options;
        let text = |switch| options.text(switch).filter(|text| !text.is_empty());
        if let Some(Err(problem)) = text(&DATA_LAYOUT).map(|it| DataLayout::parse(it.as_bytes())) {
            return Err(Diagnostic::error(Topic::Arguments, format!("in -data-layout: {problem}")));
        }
        let file_name = match self.arguments.tool {
            // A resumed reduction must not get back the `source_filename` that it removed.
            Tool::Reduce => Some(""),
            _ => self.request.file_name.as_deref().or(self.arguments.input_file()),
        };
        // llvm-split reads the module as it is, whatever the target.
        let is_split = self.arguments.tool == Tool::Split;
        Ok(ParseOptions {
            keep_missing_layout: !self.arguments.infers_layout,
            file_name: file_name.unwrap_or("<stdin>").into(),
            triple: text(&TRIPLE).filter(|_| !is_split).map(Into::into),
            data_layout: text(&DATA_LAYOUT).map(Into::into),
            allow_incomplete: options.flag(&ALLOW_INCOMPLETE),
        })
    }

    /// Returns whether that has shown the module, as it now is, to be valid.
    fn drop_bad_debug_info(
        &self,
        module: &mut Module,
        report: &mut Report,
    ) -> Result<bool, Diagnostic> {
        let version = module.module_flag_int("Debug Info Version").unwrap_or(0);
        if version != DEBUG_INFO_VERSION {
            if strip_debug_info(module) {
                let message =
                    format!("the debug info was dropped: its version is {version}, not 3");
                let hint = r#"list !{i32 2, !"Debug Info Version", i32 3} in !llvm.module.flags"#;
                report
                    .diagnostics
                    .push(Diagnostic::warning(Topic::Verifier, message).with_hint(hint));
            }
            return Ok(false);
        }
        let verdict = verify_module(module);
        if let Some(fault) = verdict.ir {
            let note = "LLVM 22 aborts on an invalid module that has debug info";
            report.diagnostics.push(Diagnostic::note(Topic::LlvmAborts, note));
            return Err(self.invalid(fault));
        }
        let Some(fault) = verdict.debug_info else { return Ok(true) };
        let message = format!("the debug info was dropped, because {}", fault.message);
        let mut warning = Diagnostic::warning(Topic::Verifier, message);
        warning.span = self.spans.of_origin(fault.origin);
        report.diagnostics.push(warning);
        strip_debug_info(module);
        Ok(false)
    }

    fn syntax_error(&self, error: ParseError) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(Topic::Syntax, error.message);
        diagnostic.hint = error.hint;
        diagnostic.with_span(self.spans.of_range(error.span))
    }

    fn invalid(&self, fault: Fault) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(Topic::Verifier, fault.message);
        diagnostic.span = self.spans.of_origin(fault.origin);
        if self.runs_passes && self.arguments.options.flag(&DISABLE_VERIFY) {
            diagnostic.hint =
                Some("wavepass runs no pass on invalid IR, even with -disable-verify".into());
        }
        diagnostic
    }
}

fn check_architecture(module: &Module) -> Result<(), Diagnostic> {
    let triple = Triple::parse(&module.triple);
    if !triple.has_unrecognized_arch() {
        return Ok(());
    }
    let arch = String::from_utf8_lossy(triple.arch_name());
    let error = Diagnostic::error(Topic::Target, format!("LLVM 22 has no architecture '{arch}'"));
    Err(error.with_hint(
        match wavepass_passes::closest(&arch, ["amdgcn", "nvptx64", "spirv64"].into_iter()) {
            Some(meant) => format!("did you mean '{meant}'?"),
            None => {
                "-mtriple replaces the module's triple, as in -mtriple=amdgcn-amd-amdhsa".to_owned()
            }
        },
    ))
}

/// `-march` picks the back end without changing the triple, and only if there is a triple.
fn check_named_architecture(
    module: &Module,
    name: Option<&str>,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(None) };
    let triple = Triple::parse(&module.triple);
    let hint = format!("name the target with -mtriple={name}");
    if triple.arch == Arch::default() {
        let warning =
            Diagnostic::warning(Topic::Arguments, "without a triple, -march does nothing");
        return Ok(Some(warning.with_hint(hint)));
    }
    let named = Triple::parse(name.replace('-', "_").as_bytes());
    if named.arch == triple.arch || (named.is_nvptx() && triple.is_nvptx()) {
        return Ok(None);
    }
    let message =
        format!("wavepass cannot follow -march={name} on a module for another architecture");
    Err(Diagnostic::error(Topic::Arguments, message).with_hint(hint))
}
