//! The figures of `kernel-info`, for the input and for the output.

use rustc_hash::FxHashMap;
use wavepass_api::views::{FIGURES, Finding, Kernel};
use wavepass_api::{Diagnostic, Extras, Remark, Report, Topic};
use wavepass_ir::{Function, Module, Triple};
use wavepass_passes::{Options, REGISTRY};
use wavepass_target::{Subtarget, WaveSizeSource};

use super::{Run, position, printed_name};
use crate::passes::optimize::Optimizer;
use crate::passes::printing::Printing;

pub(super) fn find(mut run: Run, detailed: Option<&str>) -> Result<Finding, Diagnostic> {
    let (mut kernels, mut rows) = (Vec::new(), FxHashMap::default());
    for side in 0..2 {
        if side == 1 {
            run.finish()?;
        }
        let remarks = survey(&mut run)?;
        // Each function's remarks end with the same figure.
        let groups = remarks.split_inclusive(|remark| remark.name == "FlatAddrspaceAccesses");
        for (function, remarks) in run.module.definitions().zip(groups) {
            let row = *rows.entry(function).or_insert_with(|| {
                kernels.push(describe(&run, function));
                kernels.len() - 1
            });
            let kernel: &mut Kernel = &mut kernels[row];
            let figure = |name| remarks.iter().rfind(|remark| remark.name == name)?.figure;
            kernel.figures[side] = FIGURES.map(figure).into();
            if detailed == Some(&kernel.name) {
                kernel.remarks[side] = remarks.to_vec();
            }
        }
    }
    Ok(Finding::Kernels(kernels))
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
