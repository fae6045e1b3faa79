//! `globaldce`: erases the globals that nothing outside the module can reach.

mod vtables;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::comdat_of;
use wavepass_ir::{Comdat, Function, Global, Module, Op, Value, Visit, depth_first};
use wavepass_pipeline::{
    Context, ModulePass, Parameters, PassEntry, PassResult, Preserved, Switch,
};

use self::vtables::VirtualCalls;
use crate::constructors::remove_constructors;

const LINKED: &str = "vfe-linkage-unit-visibility";

pub const PASS: PassEntry = PassEntry::module_with("globaldce", "GlobalDCEPass", &[LINKED], build)
    .describe("Erases functions, variables and aliases that nothing reaches")
    .switches(&[&VIRTUAL_FUNCTIONS]);

const VIRTUAL_FUNCTIONS: Switch =
    Switch::flag("enable-vfe", "Lets globaldce erase virtual functions that are never called (on)");

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let is_linked = parameters.has(LINKED);
    Ok(Box::new(move |cx| run(cx, is_linked)))
}

fn run(cx: &mut Context, is_linked: bool) -> PassResult {
    let m = &mut *cx.module;
    let lost_constructors = remove_constructors(m, &mut |m, _, it| does_nothing(m, it)).is_some();
    let virtual_calls =
        cx.options.flag_or(&VIRTUAL_FUNCTIONS, true).then(|| VirtualCalls::of(m, is_linked));
    let live = live_values(m, &virtual_calls.unwrap_or_default());
    let dead: Vec<Global> = m.globals().filter(|it| !live.contains(&it.value())).collect();
    for &global in &dead {
        match global.value().as_function() {
            Some(function) => m.drop_body(function),
            None => m.drop_operands(global),
        }
    }
    for &global in &dead {
        m.remove_dead_constant_users(global);
        if let Some(function) = global.value().as_function().filter(|&it| !m.is_unused(it)) {
            vtables::clear_entries(m, function);
        }
        m.erase_global(global);
    }
    Ok(Preserved::none().if_changed(lost_constructors || !dead.is_empty()))
}

/// The globals that must stay, and the constants on the way to them.
fn live_values(m: &Module, virtual_calls: &VirtualCalls) -> FxHashSet<Value> {
    let mut groups = FxHashMap::<Comdat, Vec<Value>>::default();
    for global in m.globals() {
        if let Some(comdat) = comdat_of(m, global) {
            groups.entry(comdat).or_default().push(global.value());
        }
    }
    let is_root =
        |&it: &Global| !m.is_declaration(it) && !m.global(it).linkage.is_discardable_if_unused();
    let mut pending: Vec<Value> = m.globals().filter(is_root).map(Value::from).collect();
    let mut live: FxHashSet<Value> = pending.iter().copied().collect();
    while let Some(value) = pending.pop() {
        let mut more =
            value.as_global().and_then(|it| groups.remove(&comdat_of(m, it)?)).unwrap_or_default();
        more.extend(virtual_calls.callees.get(&value).into_iter().flatten());
        if virtual_calls.closed_tables.contains(&value) {
            more.extend(data_in(m, value));
        } else {
            more.extend(m.operands(value));
        }
        let code = value.as_function().into_iter().flat_map(|it| m.function_insts(it));
        let mentioned = code.flat_map(|it| m.operands(it)).chain(&more);
        pending.extend(mentioned.filter(|it| it.is_constant() && live.insert(**it)));
    }
    live
}

/// The globals other than functions that the initializer of `table` mentions.
fn data_in(m: &Module, table: Value) -> impl Iterator<Item = Value> {
    let inside =
        move |it: Value| if it == table || it.as_global().is_none() { m.operands(it) } else { &[] };
    let mentioned =
        depth_first([table], move |it| inside(it).iter().copied()).filter_map(Visit::entered);
    mentioned.filter(|it| it.as_global().is_some() && it.as_function().is_none())
}

fn does_nothing(m: &Module, function: Function) -> bool {
    m.function_insts(function)
        .next()
        .is_some_and(|it| m[it].op == Op::Ret && m.operands(it).is_empty())
}
