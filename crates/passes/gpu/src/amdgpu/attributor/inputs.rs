//! The `"amdgpu-no-..."` attributes: which of a kernel's implicit inputs each function does without.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_ir::{
    AttrKind, AttrPlace, CastOp, Function, Inst, Intrinsic, Module, Op, Value, Visit, depth_first,
    strongly_connected,
};
use wavepass_pipeline::{Context, Explanation};
use wavepass_target::address_space::amdgpu::{LOCAL, PRIVATE, REGION};
use wavepass_target::kernel_abi::{RuntimePointer, is_kernel};
use wavepass_target::{Amdgcn, Feature, is_amdgpu_entry_point, is_amdgpu_graphics};

use super::flow::Flow;
use super::{Subject, Subjects};

/// One bit for each of [`NAMES`].
type Inputs = u32;

#[rustfmt::skip]
const NAMES: [&str; 20] = [
    "dispatch-ptr", "queue-ptr", "dispatch-id", "implicitarg-ptr", "multigrid-sync-arg",
    "hostcall-ptr", "heap-ptr", "default-queue", "completion-action", "lds-kernel-id",
    "flat-scratch-init", "workitem-id-x", "workitem-id-y", "workitem-id-z", "workgroup-id-x",
    "workgroup-id-y", "workgroup-id-z", "cluster-id-x", "cluster-id-y", "cluster-id-z",
];
const DISPATCH: Inputs = 1;
const QUEUE: Inputs = 1 << 1;
const DISPATCH_ID: Inputs = 1 << 2;
const IMPLICIT: Inputs = 1 << 3;
const HOSTCALL: Inputs = 1 << 5;
const KERNEL_ID: Inputs = 1 << 9;
const SCRATCH: Inputs = 1 << 10;
/// Each of these is for x, and the next two bits are for y and z.
const ITEM_ID: Inputs = 1 << 11;
const GROUP_ID: Inputs = 1 << 14;
const CLUSTER_ID: Inputs = 1 << 17;
const ALL: Inputs = (1 << NAMES.len()) - 1;

const RUNTIME_POINTERS: [(RuntimePointer, Inputs); 6] = [
    (RuntimePointer::Queue, QUEUE),
    (RuntimePointer::MultigridSync, 1 << 4),
    (RuntimePointer::Hostcall, HOSTCALL),
    (RuntimePointer::Heap, 1 << 6),
    (RuntimePointer::DefaultQueue, 1 << 7),
    (RuntimePointer::CompletionAction, 1 << 8),
];

const SANITIZERS: [AttrKind; 5] = [
    AttrKind::SanitizeAddress,
    AttrKind::SanitizeThread,
    AttrKind::SanitizeMemory,
    AttrKind::SanitizeHWAddress,
    AttrKind::SanitizeMemTag,
];

/// Something about a function that may need inputs.
#[derive(Clone, Copy)]
pub(super) struct Step {
    place: Value,
    effect: Effect,
    /// It goes on from the place.
    words: &'static str,
}

#[derive(Clone, Copy)]
enum Effect {
    Needs(Inputs),
    /// The base of a memory is in the queue, so with the queue nothing else is needed.
    NeedsBase(Inputs),
    Calls(Function),
    Unknown,
}

/// What constants are made of: in LDS, cast from LDS, cast from scratch memory.
type Traits = [bool; 3];

pub(super) struct Survey {
    code_object_version: u32,
    constants: FxHashMap<Value, Traits>,
}

impl Survey {
    pub fn new(code_object_version: u32) -> Self {
        Self { code_object_version, constants: FxHashMap::default() }
    }

    pub fn steps(&mut self, flow: &mut Flow, function: Function, subject: &Subject) -> Vec<Step> {
        let (m, gpu) = (&*flow.m, &subject.gpu);
        let unknown = |place, words| vec![Step { place, effect: Effect::Unknown, words }];
        let calls = match &subject.calls {
            _ if !m.has_body(function) => {
                return unknown(function.into(), "has no body here, so it may need anything");
            }
            _ if is_amdgpu_graphics(m[function].conv) => {
                return unknown(function.into(), "is for graphics, and is not examined");
            }
            None => return unknown(function.into(), "may be replaced when it is linked"),
            Some(calls) => calls,
        };
        if let Some(call) = calls.iter().find(|it| it.is_open) {
            return unknown(call.inst.into(), "calls an unknown function, which may need anything");
        }
        let is_entry = is_amdgpu_entry_point(m[function].conv);
        let (mut steps, mut seen) = (Vec::new(), FxHashSet::default());
        for call in calls {
            for &callee in call.callees.iter().filter(|&&it| seen.insert(it)) {
                let (effect, words) = match m[callee].intrinsic() {
                    Some(it) => (Effect::Needs(self.needed_by(it, gpu, is_entry)), "uses it"),
                    None => (Effect::Calls(callee), "leads to a use of it"),
                };
                steps.push(Step { place: call.inst.into(), effect, words });
            }
        }
        self.add_casts(m, function, gpu, &mut steps);
        for call in calls {
            if flow.m.called_intrinsic(call.inst) == Some(Intrinsic::AMDGCN_IMPLICITARG_PTR) {
                self.add_reads(flow, call.inst, &mut steps);
            }
        }
        steps
    }

    /// Where the bases of LDS and scratch memory are, if not in registers.
    fn home_of_bases(&self) -> Inputs {
        if self.code_object_version >= 5 { IMPLICIT } else { QUEUE }
    }

    fn needed_by(&self, intrinsic: Intrinsic, gpu: &Amdgcn, is_entry: bool) -> Inputs {
        use Intrinsic as I;
        let queue = QUEUE | self.home_of_bases();
        match intrinsic {
            // A kernel is always given these.
            I::AMDGCN_WORKITEM_ID_X | I::AMDGCN_WORKGROUP_ID_X | I::AMDGCN_CLUSTER_ID_X
                if is_entry =>
            {
                0
            }
            I::AMDGCN_WORKITEM_ID_X => ITEM_ID,
            I::AMDGCN_WORKITEM_ID_Y | I::R600_READ_TIDIG_Y => ITEM_ID << 1,
            I::AMDGCN_WORKITEM_ID_Z | I::R600_READ_TIDIG_Z => ITEM_ID << 2,
            I::AMDGCN_WORKGROUP_ID_X => GROUP_ID,
            I::AMDGCN_WORKGROUP_ID_Y | I::R600_READ_TGID_Y => GROUP_ID << 1,
            I::AMDGCN_WORKGROUP_ID_Z | I::R600_READ_TGID_Z => GROUP_ID << 2,
            I::AMDGCN_CLUSTER_ID_X => CLUSTER_ID,
            I::AMDGCN_CLUSTER_ID_Y => CLUSTER_ID << 1,
            I::AMDGCN_CLUSTER_ID_Z => CLUSTER_ID << 2,
            I::AMDGCN_LDS_KERNEL_ID => KERNEL_ID,
            I::AMDGCN_DISPATCH_PTR => DISPATCH,
            I::AMDGCN_DISPATCH_ID => DISPATCH_ID,
            I::AMDGCN_IMPLICITARG_PTR => IMPLICIT,
            I::AMDGCN_QUEUE_PTR => queue,
            I::AMDGCN_ADDRSPACECAST_NONNULL => SCRATCH,
            I::AMDGCN_IS_SHARED | I::AMDGCN_IS_PRIVATE if !gpu.has(Feature::APERTURE_REGS) => {
                self.home_of_bases()
            }
            I::TRAP | I::DEBUGTRAP | I::UBSANTRAP
                if !gpu.reads_doorbell() || self.code_object_version < 4 =>
            {
                queue
            }
            _ => 0,
        }
    }

    fn add_casts(&mut self, m: &Module, function: Function, gpu: &Amdgcn, steps: &mut Vec<Step>) {
        let is_entry = is_amdgpu_entry_point(m[function].conv);
        let (mut base, mut scratch) = (None, None);
        for inst in m.function_insts(function) {
            let constants = m.operands(inst).iter().filter(|it| it.is_constant());
            let [names_lds, from_lds, from_scratch] = constants
                .fold(own_traits(m, inst.into()), |all, &it| either(all, self.traits(m, it)));
            if names_lds && !is_entry {
                base.get_or_insert((inst, "uses LDS outside a kernel, for which LLVM may trap"));
            } else if (from_lds || from_scratch) && !gpu.has(Feature::APERTURE_REGS) {
                base.get_or_insert((
                    inst,
                    "makes a flat pointer, from a base that is in no register",
                ));
            }
            if from_scratch {
                scratch.get_or_insert((inst, "makes a flat pointer to scratch memory"));
            }
        }
        let effects = [Effect::NeedsBase(self.home_of_bases()), Effect::Needs(SCRATCH)];
        for (found, effect) in [base, scratch].into_iter().zip(effects) {
            steps.extend(found.map(|(inst, words)| Step { place: inst.into(), effect, words }));
        }
    }

    fn traits(&mut self, m: &Module, constant: Value) -> Traits {
        if m.operands(constant).is_empty() {
            return own_traits(m, constant);
        }
        *self.constants.entry(constant).or_insert_with(|| {
            let parts = |it: Value| m.operands(it).iter().copied().filter(|it| it.is_constant());
            let all = depth_first([constant], parts).filter_map(Visit::entered);
            all.map(|it| own_traits(m, it)).fold([false; 3], either)
        })
    }

    fn add_reads(&self, flow: &mut Flow, base: Inst, steps: &mut Vec<Step>) {
        let spans = flow.spans_from(base.into());
        for (pointer, input) in RUNTIME_POINTERS {
            let Some(offset) = pointer.offset(self.code_object_version) else { continue };
            let found = match &spans {
                Ok(spans) => spans.iter().find(|it| it.overlaps(offset as i64, 8)).map(|span| {
                    let words = match span.offset {
                        Some(_) => "reads it from the implicit arguments",
                        None => "reads the implicit arguments at an unknown offset",
                    };
                    (span.inst.into(), words)
                }),
                Err(user) => {
                    Some((*user, "takes the address of the implicit arguments out of sight"))
                }
            };
            let effect = Effect::Needs(input);
            steps.extend(found.map(|(place, words)| Step { place, effect, words }));
        }
    }
}

fn own_traits(m: &Module, value: Value) -> Traits {
    let space = |it: Value| m.address_space(m.scalar_type(m.ty(it)));
    let is_cast = m.op(value) == Some(Op::Cast(CastOp::AddrSpaceCast));
    let source = is_cast.then(|| space(m.operand(value, 0))).flatten();
    let is_shared = value.as_global().is_some() && matches!(space(value), Some(LOCAL | REGION));
    [is_shared, source == Some(LOCAL), source == Some(PRIVATE)]
}

fn either(a: Traits, b: Traits) -> Traits {
    std::array::from_fn(|index| a[index] || b[index])
}

struct State {
    unneeded: Inputs,
    /// What attributes say. The function's own code does not overrule them.
    promised: Inputs,
    is_final: bool,
    /// The first reason for each input that is needed.
    reasons: Vec<(Inputs, Step)>,
}

pub(super) struct Needs(IndexMap<Function, State, FxBuildHasher>);

impl Needs {
    /// `steps` are in the order of `subjects`.
    pub fn settle(m: &Module, subjects: &Subjects, steps: &[Vec<Step>]) -> Self {
        let mut needs = Self(subjects.keys().map(|&it| (it, State::new(m, it))).collect());
        let callees = |function| {
            let own = subjects.get_index_of(&function).map_or(&[][..], |it| &steps[it]);
            let callee =
                |it: &Step| if let Effect::Calls(it) = it.effect { Some(it) } else { None };
            own.iter().filter_map(callee).filter(|it| subjects.contains_key(it)).collect()
        };
        let functions: Vec<Function> = subjects.keys().copied().collect();
        for component in strongly_connected(&functions, &callees) {
            let members: Vec<usize> =
                component.iter().rev().filter_map(|it| subjects.get_index_of(it)).collect();
            while members.iter().filter(|&&it| needs.update(it, &steps[it])).count() > 0 {}
            members.into_iter().for_each(|it| needs.0[it].promised = needs.0[it].unneeded);
        }
        needs
    }

    /// Returns whether the function at `index` turned out to need more.
    fn update(&mut self, index: usize, steps: &[Step]) -> bool {
        let before = self.0[index].unneeded;
        for &step in steps {
            let callee = match step.effect {
                Effect::Calls(it) => self.0.get(&it).map(|it| (it.unneeded, it.promised)),
                _ => None,
            };
            let state = &mut self.0[index];
            let kept = match (step.effect, callee) {
                _ if state.is_final => break,
                (Effect::NeedsBase(_), _) if state.unneeded & QUEUE == 0 => ALL,
                (Effect::Needs(inputs) | Effect::NeedsBase(inputs), _) => !inputs | state.promised,
                (_, Some((unneeded @ 1.., promised))) => {
                    state.promised &= promised;
                    unneeded
                }
                _ => {
                    state.is_final = true;
                    state.promised
                }
            };
            state.keep(kept, step);
        }
        self.0[index].unneeded != before
    }

    pub fn write(&self, m: &mut Module) {
        let all = NAMES.map(|name| m.string_attribute(format!("amdgpu-no-{name}"), ""));
        for (&function, state) in &self.0 {
            let added = each_of(state.unneeded).map(|index| all[index].clone());
            m[function].attrs = m.with_attrs(m[function].attrs, AttrPlace::Function, added);
        }
    }

    pub fn explain(&self, cx: &mut Context) {
        for (&kernel, state) in &self.0 {
            if !is_kernel(cx.module, kernel) || !cx.host.wants_explanations(kernel) {
                continue;
            }
            let mut chains: Vec<(Vec<Step>, Vec<&str>)> = Vec::new();
            for index in each_of(!state.unneeded) {
                let chain = self.chain(kernel, 1 << index);
                let places =
                    |it: &[Step]| it.iter().map(|it| (it.place, it.words)).collect::<Vec<_>>();
                match chains.iter_mut().find(|(known, _)| places(known) == places(&chain)) {
                    Some((_, names)) => names.push(NAMES[index]),
                    None => chains.push((chain, vec![NAMES[index]])),
                }
            }
            let mut answer = Explanation::new(kernel, "Why this kernel needs implicit inputs");
            if chains.is_empty() {
                answer = answer.say("it needs none");
            }
            for (chain, names) in chains {
                answer = answer.say(format!("it needs {}", names.join(", ")));
                answer = chain
                    .into_iter()
                    .fold(answer, |so_far, it| so_far.point_at(it.place, it.words));
            }
            cx.host.explain(answer, cx.module);
        }
    }

    /// The calls that lead from `function` to what needs `input`, and then that.
    fn chain(&self, mut function: Function, input: Inputs) -> Vec<Step> {
        let mut chain = Vec::new();
        while chain.len() <= self.0.len() {
            let Some(state) = self.0.get(&function) else {
                let words = "is optnone or naked, and is not examined";
                chain.push(Step { place: function.into(), effect: Effect::Unknown, words });
                break;
            };
            let reason = state.reasons.iter().find(|(inputs, _)| inputs & input != 0);
            chain.extend(reason.map(|&(_, step)| step));
            let Some((_, Step { effect: Effect::Calls(callee), .. })) = reason else { break };
            function = *callee;
        }
        chain
    }
}

fn each_of(inputs: Inputs) -> impl Iterator<Item = usize> {
    (0..NAMES.len()).filter(move |index| inputs >> index & 1 != 0)
}

impl State {
    fn new(m: &Module, function: Function) -> Self {
        let is_given = |&index: &usize| {
            m.function_string_attr(function, &format!("amdgpu-no-{}", NAMES[index])).is_some()
        };
        let promised = each_of(ALL).filter(is_given).map(|index| 1 << index).sum();
        let mut state = Self { unneeded: ALL, promised, is_final: false, reasons: Vec::new() };
        if SANITIZERS.into_iter().any(|it| m.function_has_attr(function, it)) {
            let (inputs, words) = (IMPLICIT | HOSTCALL | SCRATCH, "is sanitised, which needs it");
            state.promised &= !inputs;
            state.keep(
                !inputs,
                Step { place: function.into(), effect: Effect::Needs(inputs), words },
            );
        }
        state
    }

    fn keep(&mut self, kept: Inputs, reason: Step) {
        if self.unneeded & !kept != 0 {
            self.reasons.push((self.unneeded & !kept, reason));
            self.unneeded &= kept;
        }
    }
}
