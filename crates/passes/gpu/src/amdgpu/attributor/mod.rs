//! `amdgpu-attributor`: says what each function does without, and how it can be launched.
//!
//! To know where calls go and where flat pointers lead, it follows values across functions. What it
//! learns on the way it also uses: constants are put in, and uncalled local functions go.

mod accumulators;
mod alignment;
mod callers;
mod calls;
mod edits;
mod flow;
mod inputs;
mod launch;
mod spaces;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_analysis::calls::is_address_taken;
use wavepass_ir::{Function, MdKind, Module, Visit, depth_first};
use wavepass_pipeline::{
    Context, Message, ModulePass, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_target::{Amdgcn, Feature, is_amdgpu_graphics};

use self::callers::{all_calls, is_examined, is_left_alone};
use self::calls::Call;
use self::edits::Edits;
use self::flow::Flow;
use super::abi::{CODE_OBJECT_VERSION, code_object_version, gpu_of, require_amdgcn};

pub const PASS: PassEntry =
    PassEntry::module_with("amdgpu-attributor", "AMDGPUAttributorPass", &["closed-world"], build)
        .describe("Infers which implicit inputs functions do without, and their launch bounds")
        .switches(&[&MOST_CALLEES, &CODE_OBJECT_VERSION]);

const MOST_CALLEES: Switch = Switch::count(
    "amdgpu-indirect-call-specialization-threshold",
    "The most functions into whose direct calls an indirect call is split (3)",
);

/// A function that gets attributes.
struct Subject {
    gpu: Amdgcn,
    /// Absent if its body cannot be relied on.
    calls: Option<Vec<Call>>,
}

type Subjects = IndexMap<Function, Subject, FxBuildHasher>;

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let is_closed = parameters.has("closed-world");
    Ok(Box::new(move |cx| run(cx, is_closed)))
}

fn run(cx: &mut Context, is_closed: bool) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let (version, m) = (code_object_version(cx), &*cx.module);
    let functions: Vec<Function> = m.functions().filter(|&it| !m.has_intrinsic_name(it)).collect();
    let world: Option<Vec<Function>> = is_closed
        .then(|| functions.iter().copied().filter(|&it| is_address_taken(m, it)).collect());

    let takes_callback =
        |&&it: &&Function| m.attachment(it, MdKind::CALLBACK).is_some() && !m.is_unused(it);
    if let Some(&broker) = functions.iter().find(takes_callback) {
        let text = "amdgpu-attributor does not follow !callback, so LLVM may infer otherwise";
        cx.host.warn(Message::new(text).at(m.origin(broker)));
    }

    let mut flow = Flow::new(cx.module, &mut cx.analyses);
    let (mut subjects, mut own_needs) = (Subjects::default(), Vec::new());
    let mut survey = inputs::Survey::new(version);
    for &function in &functions {
        if is_left_alone(flow.m, function) {
            continue;
        }
        let gpu = gpu_of(flow.m, function, PASS.name)?;
        let follows_calls = is_examined(flow.m, function)
            && (!is_amdgpu_graphics(flow.m[function].conv) || gpu.has(Feature::GFX90A_INSTS));
        let calls = follows_calls.then(|| calls::of(&mut flow, function, world.as_deref()));
        let subject = Subject { gpu, calls };
        own_needs.push(survey.steps(&mut flow, function, &subject));
        subjects.insert(function, subject);
    }
    let accesses = spaces::Accesses::find(&mut flow, &functions);
    let alignments = alignment::of_buffers(flow.m, &functions);
    let mut edits = Edits::default();
    flow.put_in(&mut edits);

    let needs = inputs::Needs::settle(cx.module, &subjects, &own_needs);
    needs.explain(cx);
    needs.write(cx.module);
    launch::inherit(cx.module, &subjects)?;
    accumulators::count(cx.module, &subjects)?;
    alignment::raise(cx, &alignments);
    accesses.narrow(cx, &mut edits);
    let most_callees = cx.options.count(&MOST_CALLEES).unwrap_or(3) as usize;
    for call in subjects.values().flat_map(|it| it.calls.iter().flatten()) {
        call.make_direct(cx.module, most_callees, &mut edits);
    }
    edits.apply(cx.module);
    erase_uncalled(cx.module, &functions);
    Ok(Preserved::none().if_changed(!functions.is_empty()))
}

/// Erases the local functions that only each other call.
fn erase_uncalled(m: &mut Module, functions: &[Function]) {
    let roots = functions.iter().copied().filter(|&it| all_calls(m, it).is_none());
    let callees = |function| {
        let calls = m.function_insts(function).filter(|&it| m[it].op.call_site().is_some());
        calls.filter_map(|call| m.strip_pointer_casts(m.callee(call)).as_function())
    };
    let live: FxHashSet<Function> =
        depth_first(roots, callees).filter_map(Visit::entered).collect();
    let dead = functions.iter().filter(|it| !live.contains(it));
    dead.clone().for_each(|&function| m.drop_body(function));
    dead.for_each(|&function| m.erase_global(function));
}
