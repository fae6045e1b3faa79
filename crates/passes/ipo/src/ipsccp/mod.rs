//! `ipsccp`: propagates constants and ranges through calls, results and local variables, and copies
//! a large function for the constants that it is called with.

mod savings;
mod specialise;

use wavepass_analysis::calls::{direct_calls, is_address_taken};
use wavepass_ir::{
    AttrKind, AttrPlace, Attribute, CastOp, DomTree, Field, Function, Inst, MdKind, MemoryEffects,
    MemoryKind, Module, Op, Value, Variable, expression,
};
use wavepass_pipeline::{Context, ModulePass, Parameters, PassEntry, PassResult, Preserved};
use wavepass_transform::CfgEditor;
use wavepass_transform::propagation::{Belief, Solver, is_only_loaded_and_stored};

use crate::signature::{UNDEFINED_IF_BROKEN, has_must_tail_call, is_must_tail, without_kinds};

pub const PASS: PassEntry =
    PassEntry::module_with("ipsccp", "IPSCCPPass", &["[no-]func-spec"], build)
        .describe(
            "Propagates constants and ranges across functions, and specialises functions for them",
        )
        .subset("the folding of CPU intrinsics")
        .switches(specialise::SWITCHES);

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let specialises = parameters.flag("func-spec", true);
    Ok(Box::new(move |cx| run(cx, specialises)))
}

fn run(cx: &mut Context, specialises: bool) -> PassResult {
    let mut solver = Solver::new(cx.module);
    let functions: Vec<Function> = solver.m.definitions().collect();
    for &function in &functions {
        let m = &*solver.m;
        let is_closed = m.global(function).linkage.is_local() && !is_address_taken(m, function);
        let dominators = cx.analyses.get::<DomTree>(m, function);
        solver.add_function(function, &dominators, is_closed);
    }
    let variables: Vec<Variable> = solver.m.variables().collect();
    for &variable in &variables {
        let m = &mut *solver.m;
        m.remove_dead_constant_users(variable);
        if let Some(initial) = m.initializer(variable)
            && m.is_single_value(m[variable].ty)
            && is_only_loaded_and_stored(m, variable)
        {
            solver.add_variable(variable, initial);
        }
    }
    solver.solve(&functions);
    let replaced = match specialises {
        true => specialise::specialise(&mut solver, &mut cx.analyses, cx.options),
        false => Vec::new(),
    };

    let (count, functions): (_, Vec<Function>) =
        (functions.len(), solver.m.definitions().collect());
    let mut changed = functions.len() != count;
    for &function in &functions {
        let version = solver.m[function].version();
        let mut cfg = CfgEditor::keeping_dominators(solver.m, function, &mut cx.analyses);
        replace_parameters(&mut solver, function);
        changed |= solver.m[function].version() != version;
        changed |= solver.apply(function, &mut cfg);
        _ = cfg.finish(function, &mut cx.analyses);
    }
    for &function in &functions {
        let attrs = solver.m[function].attrs;
        solver.describe_result(function);
        if solver.is_closed(function) {
            if solver.is_live(solver.m.entry_block(function)) {
                solver.describe_parameters(function);
            }
            changed |= drop_known_result(&mut solver, function);
        }
        changed |= solver.m[function].attrs != attrs;
    }
    for variable in variables {
        if solver.contents(variable).first().is_some_and(|it| !it.is_varying()) {
            erase_variable(solver.m, variable);
            changed = true;
        }
    }
    for &function in functions.iter().filter(|_| changed) {
        cx.analyses.invalidate(function, &Preserved::none().and::<DomTree>());
    }
    for function in replaced {
        cx.analyses.invalidate(function, &Preserved::none());
        cx.module.erase_global(function);
    }
    Ok(Preserved::functions().if_changed(changed))
}

fn replace_parameters(solver: &mut Solver, function: Function) {
    if !solver.is_live(solver.m.entry_block(function)) {
        return;
    }
    let mut has_lost_pointer = false;
    for param in solver.m.args(function) {
        if !solver.m.is_unused(param)
            && let Some(constant) = solver.solved_constant(param.into())
        {
            solver.m.replace_all_uses(param, constant);
            has_lost_pointer |= solver.m.is_ptr(solver.m.ty(param));
        }
    }
    if !has_lost_pointer {
        return;
    }
    // What was reached through the parameter is now reached by its own name.
    let m = &mut *solver.m;
    let widened = |m: &Module, list| {
        let effects = m.attrs_at(list, AttrPlace::Function).memory();
        let [errno, other] = [MemoryKind::Errno, MemoryKind::Other]
            .map(|kind| MemoryEffects::only(kind, effects.get(MemoryKind::Argument)));
        let wider = effects | errno | other;
        m.with_attrs(
            list,
            AttrPlace::Function,
            (wider != effects).then(|| Attribute::memory(wider)),
        )
    };
    m[function].attrs = widened(m, m[function].attrs);
    for call in direct_calls(m, function) {
        m.call_site_mut(call).attrs = widened(m, m.call_site(call).attrs);
    }
}

/// Once every call has been given the result, the function may as well return poison.
fn drop_known_result(solver: &mut Solver, function: Function) -> bool {
    let (results, m) = (solver.contents(function), &mut *solver.m);
    let is_struct = m.as_struct(m.return_type(function)).is_some();
    let is_known = |it: &Belief| !(it.is_varying() || is_struct && it.is_pending());
    if !results.iter().all(is_known)
        || results.is_empty() && !is_struct
        || has_must_tail_call(m, function)
    {
        return false;
    }
    let calls = direct_calls(m, function);
    let is_valued = |&it: &Inst| m[it].op == Op::Ret && !m.is_undef_or_poison(m.operand(it, 0));
    let returns: Vec<Inst> =
        m.blocks(function).map(|it| m.terminator(it)).filter(is_valued).collect();
    if returns.is_empty() || calls.iter().any(|&call| !m.is_unused(call) || is_must_tail(m, call)) {
        return false;
    }
    let poison = m.poison(m.return_type(function));
    returns.into_iter().for_each(|ret| m.set_operand(ret, 0, poison));
    let weakened = |m: &Module, list| {
        let list = without_kinds(m, list, AttrPlace::Return, UNDEFINED_IF_BROKEN);
        let params = (0..m[list].params().len()).map(AttrPlace::Param);
        params.fold(list, |list, place| without_kinds(m, list, place, &[AttrKind::Returned]))
    };
    m[function].attrs = weakened(m, m[function].attrs);
    for call in calls {
        m.call_site_mut(call).attrs = weakened(m, m.call_site(call).attrs);
    }
    true
}

/// For a variable that always holds one value, which its debug info then states.
fn erase_variable(m: &mut Module, variable: Variable) {
    while let Some(access) = m.first_use(variable).and_then(|it| m.user(it).as_inst()) {
        if !m.is_unused(access) {
            let poison = m.poison(m.ty(access));
            m.replace_all_uses(access, poison);
        }
        m.erase_inst(access);
    }
    let described: Vec<_> =
        m.attachments(variable).iter().filter(|it| it.0 == MdKind::DBG).collect();
    if let [&(_, node)] = described[..]
        && let Some(bits) = m.initializer(variable).and_then(|it| debug_constant(m, it))
        && let Some(spec) = m.node_kind(node).and_then(|it| it.spec(Field::Expr))
    {
        let value = m.expression(&[expression::CONSTU, bits, expression::STACK_VALUE]);
        m.set_md_operand(node, spec.slot.into(), Some(value));
    }
    m.erase_global(variable);
}

fn debug_constant(m: &Module, constant: Value) -> Option<u64> {
    match m.as_float(constant) {
        Some(float) => (m.size_in_bits(m.ty(constant)) <= 64).then(|| float.to_bits() as u64),
        None if m.is_ptr(m.ty(constant)) && m.is_null(constant) => Some(0),
        None if m.op(constant) == Some(Op::Cast(CastOp::IntToPtr)) => {
            debug_constant(m, m.operand(constant, 0))
        }
        None => m.as_int(constant)?.to_i64().map(|it| it as u64),
    }
}
