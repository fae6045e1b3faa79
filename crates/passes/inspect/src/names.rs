//! `strip`, which takes names away, and `instnamer`, which hands them out.

use wavepass_analysis::used_globals;
use wavepass_ir::{Function, Module, Type, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::strip_debug_info;

pub const STRIP_PASS: PassEntry = PassEntry::module("strip", "StripSymbolsPass", strip)
    .describe("Drops the debug info and every name that linking does not need");

pub const NAMER_PASS: PassEntry =
    PassEntry::function("instnamer", "InstructionNamerPass", name_values)
        .describe("Names every unnamed parameter, block and instruction");

fn strip(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    strip_debug_info(m);
    let used = [used_globals(m, "llvm.used"), used_globals(m, "llvm.compiler.used")];
    let is_private = |&global: &_| {
        m.global(global).linkage.is_local() && !used.iter().any(|it| it.contains(&global))
    };
    let globals =
        m.globals().filter(is_private).map(Value::from).filter(|it| it.as_alias().is_none());
    for value in globals.chain(m.functions().flat_map(|it| locals(m, it))).collect::<Vec<_>>() {
        m.set_name(value, "");
    }
    for ty in m.all_types() {
        if m.as_struct(ty).is_some_and(|it| it.name.is_some()) {
            m.set_struct_name(ty, None);
        }
    }
    Ok(Preserved::cfg())
}

fn name_values(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let is_unnamed = |&value: &Value| !m.has_name(value) && m.ty(value) != Type::VOID;
    let unnamed: Vec<Value> = locals(m, function).filter(is_unnamed).collect();
    for &value in &unnamed {
        let stem = value.as_arg().map(|_| "arg").or(value.as_block().map(|_| "bb"));
        m.set_name(value, stem.unwrap_or("i"));
    }
    Ok(Preserved::cfg().if_changed(!unnamed.is_empty()))
}

/// The parameters, then each block followed by its instructions.
fn locals(m: &Module, function: Function) -> impl Iterator<Item = Value> {
    let body = m
        .blocks(function)
        .flat_map(|it| std::iter::once(it.into()).chain(m.insts(it).map(Value::from)));
    m.args(function).map(Value::from).chain(body)
}
