//! Applies `-mcpu`, `-mattr` and `-wavepass-retarget`, and says when they will not do what they seem to.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_api::{Diagnostic, InputTarget, Report, Topic};
use wavepass_ir::{Arch, Module, Triple};
use wavepass_passes::closest;
use wavepass_target::{CPU_ATTRIBUTE, FEATURES_ATTRIBUTE, Family, TargetFlags};
use wavepass_text::{PrintOptions, print};

use crate::arguments::Arguments;
use crate::arguments::switches::{DENORMALS, FLOAT_DENORMALS, PROCESSOR, RETARGET};

pub(crate) fn apply(module: &mut Module, arguments: &Arguments, report: &mut Report) {
    let processor = arguments.options.text(&PROCESSOR).unwrap_or_default();
    let mut flags = TargetFlags::new(processor, arguments.features());
    for switch in [&DENORMALS, &FLOAT_DENORMALS] {
        let mode = arguments.options.text(switch);
        flags.defaults.extend(mode.map(|mode| (switch.name, format!("{mode},{mode}"))));
    }
    let (triple, own) = (Triple::parse(&module.triple), input_target(module));
    if arguments.options.flag(&RETARGET) {
        retarget(module, report);
    } else if !processor.is_empty() {
        report.diagnostics.extend(overridden(&own, processor));
    }
    report.input_target = Some(own);

    if triple.arch == Arch::default() && !(flags.processor.is_empty() && flags.features.is_empty())
    {
        let warning =
            Diagnostic::warning(Topic::Target, "without a triple, -mcpu and -mattr do nothing");
        report.diagnostics.push(warning.with_hint("add one, such as -mtriple=amdgcn-amd-amdhsa"));
        flags.processor.clear();
        flags.features.clear();
    }
    flags.stamp(module);
    if triple.is_empty() {
        report.diagnostics.extend(offer_a_triple(&arguments.passes));
    }
    if let Some(family) = Family::of(&triple) {
        report.diagnostics.extend(unknown_names(family, &flags));
    }
}

/// LLVM has no such switch, so the input that it is to read must have lost the attributes too.
fn retarget(module: &mut Module, report: &mut Report) {
    let mut has_changed = false;
    for function in module.functions().collect::<Vec<_>>() {
        let before = module[function].attrs;
        TargetFlags::unstamp(module, function);
        has_changed |= module[function].attrs != before;
    }
    if let Some(input) = report.bare_input.as_mut().filter(|_| has_changed) {
        let options = PrintOptions { preserve_use_order: true, module_id: false };
        *input = String::from_utf8_lossy(&print(module, &options)).into_owned();
    }
}

pub(crate) fn input_target(module: &Module) -> InputTarget {
    let values = |key| {
        let all = module.definitions().filter_map(|it| module.function_string_attr(it, key));
        let distinct: IndexSet<&[u8], FxBuildHasher> = all.collect();
        distinct.into_iter().map(|value| String::from_utf8_lossy(value).into_owned()).collect()
    };
    let mut target = InputTarget::default();
    target.triple = String::from_utf8_lossy(&module.triple).into_owned();
    target.processors = values(CPU_ATTRIBUTE);
    target.features = values(FEATURES_ATTRIBUTE);
    target
}

/// A GPU pass asks the target what to do, so without one it does little.
fn offer_a_triple(pipeline: &str) -> Option<Diagnostic> {
    const FOR_GPUS: [&str; 5] = ["amdgpu-", "nvptx-", "nvvm-", "infer-address-", "print<uniform"];
    let mut passes = pipeline.split([',', '(', ')']);
    let pass = passes.find(|pass| FOR_GPUS.iter().any(|start| pass.starts_with(start)))?;
    let triple = if pass.starts_with("nv") { "nvptx64-nvidia-cuda" } else { "amdgcn-amd-amdhsa" };
    let note =
        Diagnostic::note(Topic::Target, format!("{pass} is for GPUs, but there is no triple"));
    Some(note.with_hint(format!("add -mtriple={triple}")))
}

fn overridden(own: &InputTarget, processor: &str) -> Option<Diagnostic> {
    let winner = own.processors.iter().find(|&name| name != processor)?;
    let message = format!("the input's \"target-cpu\"=\"{winner}\" beats -mcpu={processor}");
    let hint = "-wavepass-retarget drops the input's processor and features first";
    Some(Diagnostic::note(Topic::TargetOverridden, message).with_hint(hint))
}

/// LLVM writes an unknown name on the functions all the same, and then ignores it.
pub(crate) fn unknown_names(
    family: Family,
    flags: &TargetFlags,
) -> impl Iterator<Item = Diagnostic> {
    let warn = move |kind: &str, name: &str, known: &[&str]| {
        let message = format!("{} has no {kind} '{name}', so it is ignored", family.name());
        let mut warning = Diagnostic::warning(Topic::Target, message);
        warning.hint =
            closest(name, known.iter().copied()).map(|it| format!("did you mean '{it}'?"));
        warning
    };
    let (processor, processors) = (flags.processor.as_str(), family.processor_names());
    let is_unknown = !processor.is_empty() && !processors.contains(&processor);
    let features =
        family.unknown_features(&flags.features).filter(move |_| family != Family::Spirv);
    (is_unknown.then(|| warn("processor", processor, processors)).into_iter())
        .chain(features.map(move |name| warn("feature", name, family.feature_names())))
}
