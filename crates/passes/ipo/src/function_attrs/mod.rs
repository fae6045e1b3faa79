//! `function-attrs`: deduces the attributes of functions from their bodies, callees first.
//!
//! Within a component, each function is assumed to have an attribute until one of them is seen to
//! break it.

mod arguments;
mod behaviour;
mod initializes;
mod memory;
mod results;
mod runtime;
pub mod whole_module;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::calls::has_exact_body;
use wavepass_ir::{AttrKind, AttrPlace, Attribute, DomTree, Function, Inst, Module};
use wavepass_pipeline::{
    ComponentPass, ComponentVisit, Context, Parameters, PassEntry, PassResult, Preserved, Switch,
};

const ONLY_RECURSIVE: &str = "skip-non-recursive-function-attrs";

pub const PASS: PassEntry = PassEntry::on_components_with("function-attrs", "PostOrderFunctionAttrsPass", &[ONLY_RECURSIVE], build)
    .describe("Deduces attributes such as memory(...), nounwind and captures(...) from the bodies of functions")
    .subset("some exception handling")
    .switches(&[&NON_NULL_ARGUMENTS, &NO_UNWIND_OFF, &NO_FREE_OFF]);

const NON_NULL_ARGUMENTS: Switch = Switch::flag(
    "enable-nonnull-arg-prop",
    "Mark an argument nonnull if it is sure to be passed as such (true)",
);
const NO_UNWIND_OFF: Switch = Switch::flag("disable-nounwind-inference", "Do not deduce nounwind");
const NO_FREE_OFF: Switch = Switch::flag("disable-nofree-inference", "Do not deduce nofree");

fn build(parameters: &Parameters) -> Result<ComponentPass, String> {
    let only_recursive = parameters.has(ONLY_RECURSIVE);
    Ok(Box::new(move |cx, visit| run(cx, visit, only_recursive)))
}

/// The members of a component that may be looked into.
struct Members<'m> {
    m: &'m mut Module,
    functions: IndexSet<Function, FxBuildHasher>,
}

fn run(cx: &mut Context, visit: &ComponentVisit, only_recursive: bool) -> PassResult {
    let is_opaque = |function| {
        let kinds = [AttrKind::OptimizeNone, AttrKind::Naked, AttrKind::PresplitCoroutine];
        kinds.into_iter().any(|kind| cx.module.function_has_attr(function, kind))
    };
    let functions: IndexSet<_, _> =
        visit.functions().iter().copied().filter(|&it| !is_opaque(it)).collect();
    let before: Vec<_> = functions.iter().map(|&function| cx.module[function].attrs).collect();
    let is_lone = matches!(*visit.functions(), [only] if !visit.graph().is_linked(only, only));
    let marks_non_null = cx.options.flag_or(&NON_NULL_ARGUMENTS, true);
    let mut members = Members { m: cx.module, functions };
    if only_recursive && is_lone {
        members.deduce_arguments(marks_non_null, false);
    } else {
        // Alias analysis needs them in LLVM, and what is cached can change later passes.
        members.functions.iter().for_each(|&it| drop(cx.analyses.get::<DomTree>(members.m, it)));
        members.deduce_returned_arguments();
        members.deduce_memory(&cx.aliases);
        members.deduce_arguments(marks_non_null, true);
        members.deduce_control();
        members.deduce_results();
        members.deduce_absences(!cx.options.flag(&NO_UNWIND_OFF), !cx.options.flag(&NO_FREE_OFF));
    }
    let Members { m, functions } = members;
    let mut changed = false;
    for (function, _) in
        functions.into_iter().zip(before).filter(|&(it, attrs)| m[it].attrs != attrs)
    {
        let calls =
            m.inst_users(function).filter(|&user| m.called_function(user) == Some(function));
        for affected in calls.filter_map(|call| m.function_of(call)).chain([function]) {
            cx.analyses.invalidate(affected, &Preserved::cfg());
        }
        changed = true;
    }
    Ok(Preserved::functions().if_changed(changed))
}

impl Members<'_> {
    fn all(&self) -> Vec<Function> {
        self.functions.iter().copied().collect()
    }

    /// Those whose body is the one that will run.
    fn exact(&self) -> Vec<Function> {
        self.functions.iter().copied().filter(|&it| self.is_exact(it)).collect()
    }

    fn is_exact(&self, function: Function) -> bool {
        has_exact_body(self.m, function)
    }

    fn has(&self, function: Function, kind: AttrKind) -> bool {
        self.m.function_has_attr(function, kind)
    }

    fn add(&mut self, function: Function, attribute: impl Into<Attribute>) {
        self.m.add_attr(function, AttrPlace::Function, attribute);
    }

    fn calls_member(&self, inst: Inst) -> bool {
        self.m.called_function(inst).is_some_and(|callee| self.functions.contains(&callee))
    }
}
