//! The steps of a pipeline, and what one of them did.

use wavepass_api::Diagnostic;
use wavepass_api::views::{Finding, Step};
use wavepass_ir::{Function, Module};

use super::{Clock, Run, printed_name};
use crate::diff;
use crate::passes::printing::Printing;

pub(super) fn steps(mut run: Run, clock: Clock) -> Result<Finding, Diagnostic> {
    let (mut steps, mut size_before, mut started) = (Vec::new(), 0, 0.0);
    run.watch(&mut |moment, module| {
        let function = moment.function;
        if !moment.is_after {
            size_before = size(module, function);
            started = clock();
            return;
        }
        let microseconds = Some(((clock() - started) * 1000.0) as u32);
        steps.push(Step {
            pass: moment.step.text.to_owned(),
            unit: function.map_or_else(|| "[module]".to_owned(), |it| printed_name(module, it)),
            changed: moment.changed,
            growth: Some(size(module, function) - size_before),
            microseconds,
        });
    })?;
    Ok(Finding::Timeline(steps))
}

pub(super) fn step(mut run: Run, index: u32) -> Result<Finding, Diagnostic> {
    let printing = Printing::new(&run.arguments.options);
    let (mut texts, mut whole, mut remarks) = <([String; 2], String, Vec<_>)>::default();
    run.extras.all_remarks = true;
    run.watch(&mut |moment, module| {
        if moment.index == index {
            texts[usize::from(moment.is_after)] = printing.unit(module, moment.function);
            if moment.is_after {
                whole = printing.unit(module, None);
                remarks = moment.remarks.to_vec();
            }
        }
    })?;
    Ok(Finding::Step(diff::steady(&texts[0], &texts[1]), whole, remarks))
}

fn size(module: &Module, function: Option<Function>) -> i32 {
    let of = |function| module.function_insts(function).count() as i32;
    function.map_or_else(|| module.definitions().map(of).sum(), of)
}
