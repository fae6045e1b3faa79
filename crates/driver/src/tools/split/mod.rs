//! The tool `split`, from its arguments to its files.

mod listings;
mod report;

use wavepass_api::{Diagnostic, OutputFile, Report, Request, Tool, Topic};
use wavepass_ir::{Function, Module, Triple};
use wavepass_passes::split::{self, Plan};
use wavepass_passes::{Message, Options, Switch};
use wavepass_target::{Amdgcn, CPU_ATTRIBUTE, FEATURES_ATTRIBUTE, Family, TargetFlags};

use super::Encoder;
use crate::arguments::Arguments;
use crate::arguments::switches::{
    DUMP, DUMP_PATTERN, HELP, OUTPUT, PROCESSOR, TEXT, TRIPLE, VERSION,
};
use crate::catalogue::{option_list, version_text};
use crate::input::load::Loader;
use crate::input::spans::Spans;
use crate::input::{bitcode, paste, target};
use crate::passes::printing::Printing;

const COUNT: Switch = Switch::count("j", "The most parts to make (2)");
const PREFIX: Switch =
    Switch::text(OUTPUT.name, "prefix", "Name the parts PREFIX0, PREFIX1, ... (x)");
const TARGET: Switch = Switch::text(TRIPLE.name, "triple", "An amdgcn triple; required");
const GRAPH_FILE: Switch = Switch::text(
    "amdgpu-module-splitting-print-module-dotcfg",
    "file",
    "Write the call graph for Graphviz",
);
const SUMMARY_FILE: Switch = Switch::text(
    "amdgpu-module-splitting-print-partition-summaries",
    "file",
    "Write a list of what each part defines",
);

pub(crate) fn arguments(words: &[String]) -> Result<Arguments, Diagnostic> {
    Arguments::parse_for(Tool::Split, &switches(), words)
}

fn switches() -> Vec<&'static Switch> {
    let first: &[&Switch] =
        &[&TARGET, &PROCESSOR, &COUNT, &PREFIX, &TEXT, &GRAPH_FILE, &SUMMARY_FILE];
    [first, split::SWITCHES, &[&DUMP, &DUMP_PATTERN, &HELP, &VERSION]].concat()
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
        report.output = if options.flag(&HELP) { help_text() } else { version_text() };
        return Ok(None);
    }
    report.diagnostics.extend(arguments.notes());
    let (triple, count) = (triple(options)?, options.count(&COUNT).unwrap_or(2));
    if count == 0 {
        return Err(Diagnostic::error(Topic::Arguments, "-j must be at least 1"));
    }
    let processor = options.text(&PROCESSOR).unwrap_or_default();
    report
        .diagnostics
        .extend(target::unknown_names(Family::Amdgcn, &TargetFlags::new(processor, [])));

    let text = paste::decode(&request.ir, report)?;
    let spans = Spans::new(&text);
    let mut module =
        Loader { request, arguments, spans: &spans, runs_passes: true }.load(&text, report)?;
    report.input_target = Some(target::input_target(&module));
    let processor_of = |m: &Module, function: Function| {
        let own = |key| m.function_string_attr(function, key).map(String::from_utf8_lossy);
        let (name, features) = (own(CPU_ATTRIBUTE), own(FEATURES_ATTRIBUTE).unwrap_or_default());
        Amdgcn::new(triple.os, name.as_deref().unwrap_or(processor), &features)
    };
    let error = |message| spans.diagnostic(Diagnostic::error, message);
    let mut plan = split::plan(&mut module, count, options, &processor_of).map_err(error)?;
    bitcode::upgrade_layout_of(&mut module);
    let encoder = encoder.filter(|_| !options.flag(&TEXT));
    write_files(&module, &mut plan, options, encoder, report).map_err(error)?;
    let warnings = plan.warnings.drain(..).map(|it| spans.diagnostic(Diagnostic::warning, it));
    report.diagnostics.extend(warnings);
    if encoder.is_none() {
        report.split = Some(report::describe(&module, &plan, &report.files, &spans));
    }
    Ok(Some(module))
}

fn help_text() -> String {
    let about = "Divides an AMDGPU module, from FILE or standard input, into parts.";
    let usage = "usage: wavepass split -mtriple=amdgcn-amd-amdhsa [OPTION]... [FILE]";
    format!("{about}\n\n{usage}\n\n{}", option_list(&switches()))
}

fn triple(options: &Options) -> Result<Triple, Diagnostic> {
    let triple = Triple::parse(options.text(&TARGET).unwrap_or_default().as_bytes());
    if triple.is_amdgcn() {
        return Ok(triple);
    }
    let message = "split needs an amdgcn -mtriple: without one LLVM runs its generic splitter, \
                   whatever the module says, and wavepass does not have that";
    Err(Diagnostic::error(Topic::Arguments, message).with_hint("add -mtriple=amdgcn-amd-amdhsa"))
}

/// The parts, then the listings that the options ask for.
fn write_files(
    whole: &Module,
    plan: &mut Plan,
    options: &Options,
    encoder: Option<Encoder>,
    report: &mut Report,
) -> Result<(), Message> {
    let (prefix, printing) = (options.text(&PREFIX).unwrap_or("x"), Printing::new(options));
    let (mut files, mut encoded, mut summaries) = (Vec::new(), Vec::new(), String::new());
    let mut write = |index: usize, mut part: Module| match encoder {
        Some(encode) => encoded.push((format!("{prefix}{index}"), encode(&mut part))),
        None => files.push(OutputFile::new(format!("{prefix}{index}"), printing.unit(&part, None))),
    };
    if plan.graph.nodes.is_empty() {
        write(0, whole.clone());
    } else {
        let mut lost_aliases: Vec<_> = whole.aliases().collect();
        for (index, partition) in plan.partitions.iter().enumerate() {
            let part = split::extract(whole, &plan.graph, partition, index == 0)?;
            lost_aliases.retain(|&alias| part.is_erased(alias));
            listings::write_summary(&mut summaries, &part, partition, plan.graph.cost);
            write(index, part);
        }
        plan.warnings
            .extend(lost_aliases.into_iter().filter_map(|it| split::lost_alias(whole, it)));
        let named = |switch| options.text(switch).filter(|name| !name.is_empty());
        let graph = |name| OutputFile::new(name, listings::dot(whole, &plan.graph));
        files.extend(named(&GRAPH_FILE).map(graph));
        files.extend(named(&SUMMARY_FILE).map(|name| OutputFile::new(name, summaries)));
    }
    (report.files, report.bitcode) = (files, encoded);
    Ok(())
}
