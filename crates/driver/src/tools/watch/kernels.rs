//! The figures of `kernel-info` and the memory of each kernel, for the input and for the output.

use rustc_hash::FxHashMap;
use wavepass_api::views::{FIGURES, Finding, Kernel, LDS_BYTES, PRIVATE_BYTES};
use wavepass_api::{Diagnostic, Extras, Remark, Report, Topic};
use wavepass_ir::{Function, Module, Triple};
use wavepass_passes::{Options, REGISTRY, lds};
use wavepass_target::{Subtarget, WaveSizeSource};

use super::footprints::{Footprints, of_lds, of_stacks};
use super::{Run, position, printed_name};
use crate::passes::optimize::Optimizer;
use crate::passes::printing::Printing;

pub(super) fn find(mut run: Run, detailed: Option<&str>) -> Result<Finding, Diagnostic> {
    let (mut kernels, mut rows) = (Vec::new(), FxHashMap::default());
    for side in 0..2 {
        let mut chosen =
            if side == 1 { finish(&mut run, detailed)? } else { Footprints::default() };
        let mut lds = of_lds(&run.module, &run.arguments.options, run.spans, detailed);
        let mut stacks = of_stacks(&run.module, run.spans, detailed);
        let remarks = survey(&mut run)?;
        // Each function's remarks end with the same figure.
        let groups = remarks.split_inclusive(|remark| remark.name == "FlatAddrspaceAccesses");
        for (function, remarks) in run.module.definitions().zip(groups) {
            let row = *rows.entry(function).or_insert_with(|| {
                kernels.push(describe(&run, function));
                kernels.len() - 1
            });
            let kernel: &mut Kernel = &mut kernels[row];
            let found = lds
                .as_mut()
                .filter(|_| kernel.is_kernel)
                .map(|it| it.remove(&function).unwrap_or_default());
            let is_still_true =
                |(bytes, _): &(u64, _)| found.as_ref().is_some_and(|(now, _)| now == bytes);
            let (lds_bytes, layout) =
                chosen.remove(&function).filter(is_still_true).or(found).unzip();
            let (private_bytes, frames) = stacks.remove(&function).unzip();
            (kernel.lds[side], kernel.private[side]) =
                (layout.unwrap_or_default(), frames.unwrap_or_default());
            let figure = |name| match name {
                LDS_BYTES => i64::try_from(lds_bytes?).ok(),
                PRIVATE_BYTES => i64::try_from(private_bytes?).ok(),
                _ => remarks.iter().rfind(|remark| remark.name == name)?.figure,
            };
            kernel.figures[side] = FIGURES.map(figure).into();
            if detailed == Some(&kernel.name) {
                kernel.remarks[side] = remarks.to_vec();
            }
        }
    }
    Ok(Finding::Kernels(kernels))
}

/// Runs the passes. Gives the LDS that was first laid out, since its variables then lose their names.
fn finish(run: &mut Run, detailed: Option<&str>) -> Result<Footprints, Diagnostic> {
    let (options, spans, mut chosen) = (run.arguments.options.clone(), run.spans, None);
    run.watch(&mut |moment, module| {
        if chosen.is_none() && !moment.is_after && moment.step.name == lds::PASS.name {
            chosen = of_lds(module, &options, spans, detailed);
        }
    })?;
    Ok(chosen.unwrap_or_default())
}

fn survey(run: &mut Run) -> Result<Vec<Remark>, Diagnostic> {
    let pipeline = REGISTRY
        .pipeline("kernel-info", &Triple::parse(b""))
        .map_err(|error| Diagnostic::error(Topic::Pipeline, error.message))?;
    let (options, mut extras, mut report) =
        (Options::default(), Extras::default(), Report::default());
    extras.all_remarks = true;
    let printing = Printing::new(&options);
    Optimizer::new(&options, &extras, &printing, run.spans, &mut report)?
        .run(&pipeline, &mut run.module)?;
    Ok(report.remarks)
}

fn describe(run: &Run, function: Function) -> Kernel {
    let module = &run.module;
    let has_flag =
        run.arguments.features().any(|it| it.trim_start_matches('+').starts_with("wavefrontsize"));
    Kernel {
        name: printed_name(module, function),
        is_kernel: module[function].conv.is_kernel(),
        position: position(module, function.into(), run.spans),
        wave_size: wave_size(module, function, has_flag),
        ..Kernel::default()
    }
}

fn wave_size(module: &Module, function: Function, has_flag: bool) -> Option<(u32, String)> {
    let gpu = *Subtarget::of(module, function).as_amdgcn()?;
    let source = match gpu.wave_size_source {
        WaveSizeSource::Features if has_flag => "flag",
        WaveSizeSource::Features => "attribute",
        _ => "processor default",
    };
    Some((gpu.known_wave_size()?, source.to_owned()))
}
