//! `-print-changed=diff`: pairs functions and blocks by name, and compares their lines.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use similar::{Algorithm, DiffTag};
use wavepass_ir::{Function, Module};
use wavepass_passes::Unit;
use wavepass_text::Printer;

use super::scope::Scope;
use crate::diff::compare;

/// Two of these are equal if they have the same items, in any order.
type Named<T> = IndexMap<Vec<u8>, T, FxBuildHasher>;

/// The text of each block of each function.
#[derive(PartialEq)]
pub(super) struct Blockwise(Named<Named<String>>);

impl Blockwise {
    /// A pass on a component may change its callers, so that is compared as the whole module.
    pub fn of(m: &Module, unit: Unit, scope: &Scope) -> Self {
        let functions = unit.function().map_or_else(|| m.definitions().collect(), |it| vec![it]);
        let shown = functions.into_iter().filter(|&function| scope.includes(m, function));
        Self(shown.map(|function| (m.name(function).to_vec(), blocks(m, function))).collect())
    }

    /// Each function gets a banner if there is a `heading`.
    pub fn diff(&self, after: &Self, heading: Option<&str>) -> String {
        let (mut text, no_blocks) = (String::new(), Named::default());
        for [old, new] in pair_up(&self.0, &after.0) {
            text.extend(heading.map(|name| format!("\n*** IR for function {name} ***\n")));
            for bodies in pair_up(old.unwrap_or(&no_blocks), new.unwrap_or(&no_blocks)) {
                let [old, new] = bodies.map(|body| body.map_or("\n", String::as_str));
                write_lines(&mut text, old, new);
            }
        }
        text
    }
}

/// Blocks without a name are known by their rank among such.
fn blocks(m: &Module, function: Function) -> Named<String> {
    let (mut printer, mut ranks) = (Printer::within(m, function), 0u32..);
    let named = m.blocks(function).map(|block| {
        let name = match m.name(block) {
            [] => ranks.next().unwrap_or_default().to_string().into_bytes(),
            name => name.to_vec(),
        };
        (name, printer.block_text(block))
    });
    named.collect()
}

/// In the order of `new`. What has gone stands near its old place, ahead of what has come.
fn pair_up<'a, T>(old: &'a Named<T>, new: &'a Named<T>) -> Vec<[Option<&'a T>; 2]> {
    let (mut pairs, mut added, mut unpassed) = (Vec::new(), Vec::new(), old.iter());
    let gone =
        |(name, item): (&Vec<u8>, &'a T)| (!new.contains_key(name)).then_some([Some(item), None]);
    for (name, item) in new {
        let Some(before) = old.get(name) else {
            added.push([None, Some(item)]);
            continue;
        };
        pairs.extend(unpassed.by_ref().take_while(|(other, _)| *other != name).filter_map(gone));
        pairs.append(&mut added);
        pairs.push([Some(before), Some(item)]);
    }
    pairs.extend(unpassed.filter_map(gone).chain(added));
    pairs
}

/// LLVM runs `diff -w`, so white space makes no difference.
fn write_lines(text: &mut String, old: &str, new: &str) {
    let [old, new] = [old, new].map(|body| body.lines().collect::<Vec<_>>());
    let keys = [&old, &new].map(|lines| lines.iter().map(|it| it.replace(' ', "")));
    for op in compare(Algorithm::Myers, keys) {
        let (tag, removed, inserted) = op.as_tag_tuple();
        let is_equal = tag == DiffTag::Equal;
        text.extend(
            old[removed].iter().flat_map(|line| [if is_equal { " " } else { "-" }, line, "\n"]),
        );
        text.extend(new[inserted].iter().filter(|_| !is_equal).flat_map(|line| ["+", line, "\n"]));
    }
}
