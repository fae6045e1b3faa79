//! The passes that ready symbols for link-time optimisation.

use rustc_hash::FxHashMap;
use wavepass_ir::{Alias, Global, Module, Value, Values, Visit, depth_first};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

use wavepass_transform::md5;

pub const NAME_ANONYMOUS: PassEntry =
    PassEntry::module("name-anon-globals", "NameAnonGlobalPass", name_anonymous)
        .describe("Names each unnamed global after a hash of what the module exports")
        .required();

pub const FLATTEN_ALIASES: PassEntry =
    PassEntry::module("canonicalize-aliases", "CanonicalizeAliasesPass", flatten_aliases)
        .describe("Points each alias straight at its object, and not at another alias");

fn name_anonymous(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let unnamed: Vec<Global> = m.globals().filter(|&it| !m.has_name(it)).collect();
    let is_exported = |&it: &Global| {
        it.value().as_alias().is_none() && !m.is_declaration(it) && !m.global(it).linkage.is_local()
    };
    let names: Vec<u8> =
        m.globals().filter(is_exported).flat_map(|it| m.name(it)).copied().collect();
    let hash = md5::digest(&names);
    for (index, &global) in unnamed.iter().enumerate() {
        m.set_name(global, format!("anon.{hash:032x}.{index}"));
    }
    Ok(Preserved::none().if_changed(!unnamed.is_empty()))
}

fn flatten_aliases(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let as_alias =
        |m: &Module, value: Value| value.as_alias().filter(|&it: &Alias| !m[it].is_ifunc);
    let is_transparent = |it: &Value| m.is_const_expr(*it) || as_alias(m, *it).is_some();
    let walk = depth_first(m.aliases().map(Value::from), |it| {
        m.operands(it).iter().copied().filter(is_transparent)
    });
    let inner_first: Vec<Value> = walk.filter_map(Visit::left).collect();
    let (mut flat, mut changed) = (FxHashMap::default(), false);
    for value in inner_first {
        let operands: Values =
            m.operands(value).iter().map(|it| *flat.get(it).unwrap_or(it)).collect();
        if as_alias(m, value).is_none() {
            flat.insert(value, m.const_with_operands(value, &operands));
            continue;
        }
        flat.insert(value, operands[0]);
        changed |= m.operand(value, 0) != operands[0];
        m.set_operand(value, 0, operands[0]);
    }
    Ok(Preserved::none().if_changed(changed))
}
