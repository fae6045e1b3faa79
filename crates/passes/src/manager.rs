//! Runs a pipeline on a module.

use wavepass_analysis::{Analyses, Preserved, bottom_up_components};
use wavepass_ir::{AttrKind, Function, Module};

use super::pipeline::{Instance, Stage};
use super::{Context, Event, FunctionPass, Host, Message, Options, PassResult, Pipeline, Step};

impl Pipeline {
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Runs the passes on a valid module, until one fails.
    pub fn run(
        &self,
        module: &mut Module,
        options: &Options,
        host: &mut dyn Host,
    ) -> Result<(), Message> {
        let cx = &mut Context { module, analyses: Analyses::default(), options, host };
        for stage in &self.stages {
            match stage {
                Stage::Module(pass) => {
                    let preserved = observed(cx, pass, None, &pass.run)?;
                    cx.analyses.invalidate_all(&preserved);
                }
                Stage::Functions(passes) => {
                    let functions: Vec<Function> = cx.module.functions().collect();
                    run_on_each(cx, passes, &functions)?;
                    cx.host.observe(Event::FunctionsDone, cx.module)?;
                }
                Stage::Components(groups) => {
                    for component in bottom_up_components(cx.module) {
                        groups.iter().try_for_each(|passes| run_on_each(cx, passes, &component))?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn run_on_each(
    cx: &mut Context,
    passes: &[Instance<FunctionPass>],
    functions: &[Function],
) -> Result<(), Message> {
    for &function in functions {
        if cx.module.is_declaration(function) {
            continue;
        }
        let optnone = cx.module.function_attrs(function).has(AttrKind::OptimizeNone);
        let runs = |pass: &&Instance<_>| !optnone || pass.entry.is_none_or(|entry| entry.required);
        for pass in passes.iter().filter(runs) {
            let preserved = observed(cx, pass, Some(function), &|cx| (pass.run)(cx, function))?;
            cx.analyses.invalidate(function, &preserved);
        }
        cx.host.observe(Event::FunctionDone(function), cx.module)?;
    }
    Ok(())
}

fn observed<P>(
    cx: &mut Context,
    pass: &Instance<P>,
    function: Option<Function>,
    run: &dyn Fn(&mut Context) -> PassResult,
) -> Result<Preserved, Message> {
    let Some(entry) = pass.entry else { return run(cx) };
    let step = Step { entry, text: &pass.text, function };
    cx.host.observe(Event::Before(step), cx.module)?;
    let preserved = run(cx)?;
    cx.host.observe(Event::After { step, changed: !preserved.is_all() }, cx.module)?;
    Ok(preserved)
}
