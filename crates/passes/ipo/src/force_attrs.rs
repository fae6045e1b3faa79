//! `forceattrs`: adds and removes the function attributes that the command line names.

use wavepass_ir::{AttrKind, AttrPlace, Attribute, Function, Module};
use wavepass_pipeline::{Context, Message, Options, PassEntry, PassResult, Preserved, Switch};

pub const PASS: PassEntry = PassEntry::module("forceattrs", "ForceFunctionAttrsPass", run)
    .describe("Adds and removes the function attributes that its options name")
    .switches(&[&ADD, &REMOVE]);

const ADD: Switch = Switch::text(
    "force-attribute",
    "[function:]attribute",
    "Give one function, or all, an attribute",
);
const REMOVE: Switch = Switch::text(
    "force-remove-attribute",
    "[function:]attribute",
    "Take an attribute from one function, or all",
);

/// The value of `uwtable(sync)`.
const SYNCHRONOUS: u64 = 1;

fn run(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    for text in [&ADD, &REMOVE].into_iter().flat_map(|switch| cx.options.every(switch)) {
        if kind_named(text).is_none() {
            cx.host.note(Message::new(format!(
                "forceattrs ignores '{text}', as LLVM does: it names no attribute"
            )));
        }
    }
    for function in m.functions().collect::<Vec<_>>() {
        for kind in chosen(m, function, cx.options, &ADD) {
            if !m.function_has_attr(function, kind) {
                m.add_function_attr(function, forced(kind)?);
            }
        }
        for kind in chosen(m, function, cx.options, &REMOVE) {
            m.remove_attr(function, AttrPlace::Function, kind);
        }
    }
    let is_asked = [&ADD, &REMOVE].iter().any(|switch| cx.options.text(switch).is_some());
    Ok(Preserved::none().if_changed(is_asked))
}

fn kind_named(text: &str) -> Option<AttrKind> {
    AttrKind::from_keyword(text.split_once(':').map_or(text, |(_, kind)| kind))
}

fn chosen(m: &Module, function: Function, options: &Options, switch: &Switch) -> Vec<AttrKind> {
    let is_meant = |text: &&str| {
        text.split_once(':').is_none_or(|(name, _)| name.as_bytes() == m.name(function))
    };
    options.every(switch).filter(is_meant).filter_map(kind_named).collect()
}

fn forced(kind: AttrKind) -> Result<Attribute, Message> {
    match kind {
        AttrKind::UWTable => Ok(Attribute::Int(kind, SYNCHRONOUS)),
        _ if kind.is_flag() => Ok(kind.into()),
        _ => Err(Message::new(format!(
            "-force-attribute cannot give '{}' the value that it needs",
            kind.keyword()
        ))),
    }
}
