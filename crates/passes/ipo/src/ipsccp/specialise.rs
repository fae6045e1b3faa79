//! Copies a function for the constants that some of its calls pass, where much would then fold.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::alias::access_through;
use wavepass_analysis::calls::direct_calls;
use wavepass_analysis::tracking::underlying_object;
use wavepass_analysis::{Analyses, BlockFrequencies, ephemeral_values};
use wavepass_ir::{
    Arg, Arrange, AttrKind, Function, Inst, Linkage, ModRef, Module, Op, Type, Value,
};
use wavepass_pipeline::{Options, Switch};
use wavepass_target::{CostKind, CostModel, Subtarget};
use wavepass_transform::duplicate_function;
use wavepass_transform::propagation::Solver;

use super::savings::Savings;
use crate::inline_cost::{Candidate, DEVIRTUALISED_THRESHOLD, Heat, Settings, Verdict};

const FORCE: Switch =
    Switch::flag("force-specialization", "Specialise a function for every constant argument");
const ROUNDS: Switch =
    Switch::count("funcspec-max-iters", "How many rounds of specialising there may be (10)");
const COPIES: Switch =
    Switch::count("funcspec-max-clones", "How many copies a round may make for each function (3)");
const LEAST_SIZE: Switch =
    Switch::count("funcspec-min-function-size", "Specialise no function smaller than this (500)");
const GROWTH: Switch = Switch::count(
    "funcspec-max-codesize-growth",
    "How many times its size a function's copies may be (3)",
);
const SIZE_SAVED: Switch = Switch::count(
    "funcspec-min-codesize-savings",
    "The percentage of code that a copy must save (20)",
);
const TIME_SAVED: Switch = Switch::count(
    "funcspec-min-latency-savings",
    "The latency that it must save, in percent of its size (20)",
);
const INLINING: Switch = Switch::count(
    "funcspec-min-inlining-bonus",
    "Or else what it must gain by inlining, in percent of its size (300)",
);
const ON_ADDRESS: Switch = Switch::flag(
    "funcspec-on-address",
    "Specialise for the address of a variable that is not constant",
);
const LITERALS: Switch =
    Switch::flag("funcspec-for-literal-constant", "Specialise for numbers too (true)");
pub(super) const SWITCHES: &[&Switch] = &[
    &FORCE,
    &ROUNDS,
    &COPIES,
    &LEAST_SIZE,
    &GROWTH,
    &SIZE_SAVED,
    &TIME_SAVED,
    &INLINING,
    &ON_ADDRESS,
    &LITERALS,
];

/// A copy that is worth making.
struct Plan {
    function: Function,
    constants: Vec<(Arg, Value)>,
    calls: Vec<Inst>,
    score: u64,
    size: u64,
    copy: Option<Function>,
}

#[derive(Clone, Copy)]
struct Measure {
    costs: CostModel,
    /// Zero if the function may not be copied.
    size: u64,
    is_recursive: bool,
    /// The size of its copies so far.
    copied: u64,
}

struct Specialiser<'a, 'm> {
    solver: &'a mut Solver<'m>,
    analyses: &'a mut Analyses,
    options: &'a Options,
    measures: FxHashMap<Function, Measure>,
    copies: FxHashSet<Function>,
    new_variables: u32,
    replaced: Vec<Function>,
}

/// Returns the functions that have lost all their calls to copies.
pub(super) fn specialise(
    solver: &mut Solver,
    analyses: &mut Analyses,
    options: &Options,
) -> Vec<Function> {
    let (measures, copies, replaced) = Default::default();
    let mut specialiser =
        Specialiser { solver, analyses, options, measures, copies, new_variables: 0, replaced };
    (0..options.count(&ROUNDS).unwrap_or(10)).all(|_| specialiser.round());
    specialiser.replaced
}

impl Specialiser<'_, '_> {
    fn limit(&self, switch: &Switch, usual: u32) -> u64 {
        self.options.count(switch).unwrap_or(usual).into()
    }

    fn round(&mut self) -> bool {
        let (mut plans, mut allowed) = (Vec::new(), 0);
        for function in self.solver.m.definitions().collect::<Vec<_>>() {
            let found =
                self.measure(function).map(|it| self.plans_for(function, it)).unwrap_or_default();
            allowed += if found.is_empty() { 0 } else { self.limit(&COPIES, 3) };
            plans.extend(found);
        }
        let scores: Vec<u64> = plans.iter().map(|it| it.score).collect();
        let (mut copies, mut originals) = (Vec::new(), Vec::new());
        for index in best(&scores, allowed.min(scores.len() as u64) as usize) {
            let plan = &mut plans[index];
            plan.copy = Some(self.carry_out(plan));
            copies.extend(plan.copy);
            originals.extend((!originals.contains(&plan.function)).then_some(plan.function));
        }
        self.solver.solve(&copies);
        originals.iter().for_each(|&function| self.redirect_calls(function, &plans));
        let has_known_result = |&&it: &&Function| {
            let results = self.solver.contents(it);
            !results.is_empty() && results.iter().all(|it| !it.is_varying())
        };
        let calls: Vec<Inst> = copies
            .iter()
            .filter(has_known_result)
            .flat_map(|&it| direct_calls(self.solver.m, it))
            .collect();
        self.solver.solve_anew(&calls);
        for function in originals {
            if self.measures[&function].is_recursive {
                self.pass_constants_in_variables(function);
            }
        }
        !copies.is_empty()
    }

    /// `None` unless the function is one to specialise.
    fn measure(&mut self, function: Function) -> Option<Measure> {
        use AttrKind::*;
        let m = &*self.solver.m;
        let has = |kind| m.function_has_attr(function, kind);
        if [NoDuplicate, OptimizeForSize, MinSize, AlwaysInline, OptimizeNone].into_iter().any(has)
            || m.args(function).len() == 0
            || m.is_unused(function)
            || self.copies.contains(&function)
            || !self.solver.is_live(m.entry_block(function))
        {
            return None;
        }
        let is_new = !self.measures.contains_key(&function);
        let measure = *self.measures.entry(function).or_insert_with(|| take_measure(m, function));
        let takes_literals = self.options.flag_or(&LITERALS, true);
        let may_be_small = self.options.flag(&FORCE) || !takes_literals && has(NoInline);
        let least = if may_be_small { 1 } else { self.limit(&LEAST_SIZE, 500).max(1) };
        if measure.size < least || !(takes_literals || is_new || measure.is_recursive) {
            return None;
        }
        if is_new && measure.is_recursive {
            self.pass_constants_in_variables(function);
        }
        Some(measure)
    }

    fn live_calls(&self, function: Function) -> Vec<Inst> {
        let mut calls = direct_calls(self.solver.m, function);
        calls.retain(|&call| self.solver.is_live(self.solver.m.block_of(call)));
        calls
    }

    fn is_worth_knowing(&mut self, function: Function, param: Arg) -> bool {
        let (m, ty) = (&*self.solver.m, self.solver.m.ty(param));
        let is_literal = m.is_int(ty) || m.is_float(ty) || m.as_struct(ty).is_some();
        let is_copied = m.arg_attrs(param).has(AttrKind::ByVal)
            && m.function_attrs(function).memory().may_write();
        (m.is_ptr(ty) || is_literal && self.options.flag_or(&LITERALS, true))
            && !m.is_unused(param)
            && !is_copied
            && self.solver.solved_constant(param.into()).is_none()
    }

    fn usable_constant(&mut self, value: Value) -> Option<Value> {
        let constant =
            if value.is_constant() { value } else { self.solver.solved_constant(value)? };
        let m = &*self.solver.m;
        let object = m.is_ptr(m.ty(constant)).then(|| underlying_object(m, constant).as_variable());
        let is_mutable = object.flatten().is_some_and(|it| !m[it].constant);
        (!m.is_poison(value) && (!is_mutable || self.options.flag(&ON_ADDRESS))).then_some(constant)
    }

    fn passed_for(&mut self, call: Inst, param: Arg) -> Option<Value> {
        self.usable_constant(self.solver.m.operand(call, self.solver.m.arg_index(param)))
    }

    fn plans_for(&mut self, function: Function, measure: Measure) -> Vec<Plan> {
        let params: Vec<Arg> = self
            .solver
            .m
            .args(function)
            .filter(|&it| self.is_worth_knowing(function, it))
            .collect();
        let (mut plans, mut places) =
            (Vec::new(), FxHashMap::<Vec<(Arg, Value)>, Option<usize>>::default());
        for call in self.live_calls(function) {
            let constants: Vec<_> =
                params.iter().filter_map(|&it| Some((it, self.passed_for(call, it)?))).collect();
            if constants.is_empty() || self.solver.m.call_has_attr(call, AttrKind::MinSize) {
                continue;
            }
            let place = *places.entry(constants.clone()).or_insert_with(|| {
                let (score, size) = self.weigh(function, measure, &constants)?;
                plans.push(Plan {
                    function,
                    constants,
                    calls: Vec::new(),
                    score,
                    size,
                    copy: None,
                });
                Some(plans.len() - 1)
            });
            // A recursive call is matched later, as each copy of it may pass other constants.
            if let Some(place) = place.filter(|_| self.solver.m.function_of(call) != Some(function))
            {
                plans[place].calls.push(call);
            }
        }
        plans
    }

    /// The score and the size of a copy, if it is worth making.
    fn weigh(
        &mut self,
        function: Function,
        measure: Measure,
        constants: &[(Arg, Value)],
    ) -> Option<(u64, u64)> {
        let bonus: u64 = constants.iter().map(|&(param, it)| self.inlining_bonus(param, it)).sum();
        let [for_inlining, of_size, of_time] =
            [(&INLINING, 300), (&SIZE_SAVED, 20), (&TIME_SAVED, 20)]
                .map(|(switch, usual)| self.limit(switch, usual) * measure.size / 100);
        let growth = self.limit(&GROWTH, 3);
        let frequencies = self.analyses.get::<BlockFrequencies>(self.solver.m, function);
        let savings = Savings::of(self.solver, measure.costs, constants);
        let size = measure.size.saturating_sub(savings.size());
        if self.options.flag(&FORCE) || bonus > for_inlining {
            return Some((bonus, size));
        }
        let latency = savings.latency(&frequencies);
        let pays = savings.size() >= of_size
            && latency >= of_time
            && (measure.copied + size) / measure.size <= growth;
        pays.then(|| (bonus.saturating_add(latency.max(savings.size())), size))
    }

    /// What it is worth that calls through `param` become calls of `constant`.
    fn inlining_bonus(&mut self, param: Arg, constant: Value) -> u64 {
        let m = &mut *self.solver.m;
        let Some(callee) = m.strip_pointer_casts(constant).as_function() else { return 0 };
        let mut settings = Settings::new(self.options, "");
        settings.threshold = settings.threshold.saturating_add(DEVIRTUALISED_THRESHOLD);
        let calls =
            m.uses(param).filter(|&it| m.is_callee_use(it)).filter_map(|it| m.user(it).as_inst());
        let calls: Vec<Inst> = calls.filter(|&it| m.call_site(it).ty == m[callee].ty).collect();
        let gain = |call| match Candidate::new(m, call, callee, Heat::Usual, &settings).judge(
            m,
            self.analyses,
            &settings,
        ) {
            Verdict::Always(_) => settings.threshold,
            Verdict::Weighed(_) if !m.has_body(callee) => settings.threshold,
            Verdict::Weighed(ledger) => ledger.threshold.saturating_sub(ledger.cost),
            _ => 0,
        };
        calls.into_iter().map(gain).map(|it| it.max(0) as u64).sum()
    }

    fn carry_out(&mut self, plan: &Plan) -> Function {
        let (copy, values) = duplicate_function(self.solver.m, plan.function);
        self.solver.remove_duplicated_copies(plan.function, &values);
        self.copies.insert(copy);
        let m = &mut *self.solver.m;
        m.set_name(copy, m.suffixed(plan.function, format!(".specialized.{}", self.copies.len())));
        m.set_linkage(copy, Linkage::Internal);
        self.solver.add_copy(copy, plan.function, &plan.constants);
        plan.calls.iter().for_each(|&call| self.solver.m.set_callee(call, copy));
        self.measures.entry(plan.function).and_modify(|it| it.copied += plan.size);
        copy
    }

    /// Gives each remaining call of `function` the best copy that fits it.
    fn redirect_calls(&mut self, function: Function, plans: &[Plan]) {
        let mut is_needed = !self.solver.is_closed(function);
        for call in self.live_calls(function) {
            let mut made: Vec<&Plan> =
                plans.iter().filter(|it| it.function == function && it.copy.is_some()).collect();
            made.arrange_by_key(|it| u64::MAX - it.score);
            let fits = |plan: &&Plan| {
                plan.constants.iter().all(|&(param, it)| self.passed_for(call, param) == Some(it))
            };
            match made.into_iter().find(fits).and_then(|it| it.copy) {
                Some(copy) => self.solver.m.set_callee(call, copy),
                None => is_needed |= self.solver.m.function_of(call) != Some(function),
            }
        }
        if !is_needed {
            self.solver.abandon(function);
            self.replaced.push(function);
        }
    }

    /// An alloca that only hands a constant to a call becomes a constant variable, which is one to
    /// specialise for.
    fn pass_constants_in_variables(&mut self, function: Function) {
        for call in self.live_calls(function) {
            for index in 0..self.solver.m.call_args(call).len() {
                let Some(constant) =
                    sole_stored(self.solver.m, call, index).and_then(|it| self.usable_constant(it))
                else {
                    continue;
                };
                self.new_variables += 1;
                let (m, name) =
                    (&mut *self.solver.m, format!("specialized.arg.{}", self.new_variables));
                let space = m.address_space(m.ty(m.operand(call, index))).unwrap_or(0);
                let variable = m.add_variable(name, m.ty(constant), space);
                m[variable].constant = true;
                m.set_linkage(variable, Linkage::Internal);
                m.set_initializer(variable, Some(constant));
                m.set_operand(call, index, variable);
            }
        }
    }
}

/// The one value stored to the integer alloca that `call` reads through an argument.
fn sole_stored(m: &Module, call: Inst, index: usize) -> Option<Value> {
    let alloca = m.strip_pointer_casts(m.operand(call, index));
    let holds_int = matches!(m.op(alloca), Some(Op::Alloca { ty, .. }) if m.is_int(ty));
    if !holds_int || access_through(m, call, index).contains(ModRef::WRITE) {
        return None;
    }
    let mut others = m.inst_users(alloca).filter(|&it| it != call);
    let store =
        others.next().filter(|&it| matches!(m[it].op, Op::Store(access) if !access.volatile))?;
    others.next().is_none().then(|| m.operand(store, 0))
}

fn take_measure(m: &Module, function: Function) -> Measure {
    let costs = Subtarget::of(m, function).costs(function, CostKind::CodeSize);
    let mut measure = Measure { costs, size: 0, is_recursive: false, copied: 0 };
    let codeless = ephemeral_values(m, &mut m.function_insts(function));
    for inst in m.function_insts(function).filter(|it| !codeless.contains(it)) {
        let is_call = m[inst].op.call_site().is_some();
        let is_foreign_token = m.ty(inst) == Type::TOKEN && !m.is_convergent(inst);
        if m[inst].op == Op::IndirectBr
            || is_call && m.call_has_attr(inst, AttrKind::NoDuplicate)
            || is_foreign_token && m.inst_users(inst).any(|it| m.block_of(it) != m.block_of(inst))
        {
            return Measure { size: 0, ..measure };
        }
        measure.is_recursive |= m.called_function(inst) == Some(function);
        measure.size += u64::from(costs.cost(m, inst));
    }
    measure
}

/// The places of the `count` highest scores. Copies are numbered in this order, which is that of
/// the heap that LLVM finds them with.
fn best(scores: &[u64], count: usize) -> Vec<usize> {
    let mut heap: Vec<usize> = (0..count).collect();
    if count == scores.len() || count == 0 {
        return heap;
    }
    let is_better = |a: usize, b: usize| (scores[a], a) > (scores[b], b);
    let rise = |heap: &mut [usize], top: usize, mut at: usize| {
        while at > top && is_better(heap[(at - 1) / 2], heap[at]) {
            heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    };
    let sink = |heap: &mut [usize], mut at: usize| {
        while let Some(&left) = heap.get(2 * at + 1) {
            let child = 2 * at
                + 1
                + usize::from(heap.get(2 * at + 2).is_some_and(|&it| is_better(left, it)));
            if is_better(heap[child], heap[at]) {
                break;
            }
            heap.swap(at, child);
            at = child;
        }
    };
    (0..count / 2).rev().for_each(|at| sink(&mut heap, at));
    for index in count..scores.len() {
        heap.push(index);
        rise(&mut heap, 0, count);
        heap.swap_remove(0);
        sink(&mut heap, 0);
    }
    heap
}
