//! `globaldce`: erases the globals that nothing outside the module can reach.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Comdat, Constant, Function, Global, Linkage, Module, Op, Value, Values};

use crate::internalize::comdat_of;
use crate::{Context, Message, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::module("globaldce", "GlobalDCEPass", run)
    .describe("Erases functions, variables and aliases that nothing reaches")
    .subset("the removal of C++ virtual functions, which the module flag \"Virtual Function Elim\" asks for");

fn run(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    if m.module_flag_int("Virtual Function Elim").is_some_and(|it| it != 0) {
        cx.host.warn(Message::new(
            "globaldce keeps the virtual functions that LLVM would find to be unused",
        ));
    }
    let lost_constructors = drop_empty_constructors(m).is_some();
    let live = live_values(m);
    let dead: Vec<Global> = m.globals().filter(|it| !live.contains(&it.value())).collect();
    for &global in &dead {
        match global.value().as_function() {
            Some(function) => m.drop_body(function),
            None => m.drop_operands(global),
        }
    }
    for &global in &dead {
        m.remove_dead_constant_users(global);
        m.erase_global(global);
    }
    Ok(Preserved::none().if_changed(lost_constructors || !dead.is_empty()))
}

/// The globals that must stay, and the constants on the way to them.
fn live_values(m: &Module) -> FxHashSet<Value> {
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
        let group =
            value.as_global().and_then(|it| groups.remove(&comdat_of(m, it)?)).unwrap_or_default();
        let code = value.as_function().into_iter().flat_map(|it| m.function_insts(it));
        let mentioned =
            m.operands(value).iter().chain(code.flat_map(|it| m.operands(it))).chain(&group);
        pending.extend(mentioned.filter(|it| it.is_constant() && live.insert(**it)));
    }
    live
}

/// Takes the functions that do nothing off `llvm.global_ctors`. `None` if there are none.
fn drop_empty_constructors(m: &mut Module) -> Option<()> {
    let list = m.find_global("llvm.global_ctors")?.value().as_variable()?;
    let array = m.initializer(list).filter(|&it| m.constant(it) == Some(&Constant::Aggregate))?;
    let mut kept = Values::new();
    for &entry in m.operands(array) {
        let function = match m.operands(entry).get(1).filter(|&&it| !m.is_null(it)) {
            Some(callee) => Some(callee.as_function().filter(|&it| m.args(it).len() == 0)?),
            None => None,
        };
        kept.extend(function.is_none_or(|it| !does_nothing(m, it)).then_some(entry));
    }
    if kept.len() == m.operands(array).len() {
        return None;
    }
    let ty = m.array_type(m.element_type(m.ty(array), 0)?, kept.len() as u64);
    let (shorter, array) =
        (m.add_variable("", ty, m.address_space(m.ty(list))?), m.const_aggregate(ty, &kept));
    m[shorter].constant = m[list].constant;
    m.set_linkage(shorter, Linkage::Appending);
    m.set_initializer(shorter, Some(array));
    m.move_variable(shorter, Some(list));
    m.take_name(shorter, list);
    m.replace_all_uses(list, shorter);
    m.erase_global(list);
    Some(())
}

fn does_nothing(m: &Module, function: Function) -> bool {
    m.function_insts(function)
        .next()
        .is_some_and(|it| m[it].op == Op::Ret && m.operands(it).is_empty())
}
