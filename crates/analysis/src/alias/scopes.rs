//! Answers from `!alias.scope` and `!noalias`.

use wavepass_ir::{Md, Module};

use super::Tags;

pub(super) fn are_apart(m: &Module, a: Tags, b: Tags) -> bool {
    let excludes = |own: Tags, other: Tags| {
        own.apart_from.zip(other.scopes).is_some_and(|(it, scopes)| covers(m, it, scopes))
    };
    excludes(a, b) || excludes(b, a)
}

/// Whether, in some domain, all of `scopes` are among the `excluded`.
fn covers(m: &Module, excluded: Md, scopes: Md) -> bool {
    let [excluded, scopes] = [excluded, scopes].map(|list| m.md_operands(list));
    let domain_of = |scope: &Option<Md>| m.md_operand((*scope)?, 1);
    let mut unsettled: Vec<Md> = scopes.iter().filter_map(domain_of).collect();
    unsettled.dedup();
    for scope in scopes.iter().filter(|scope| !excluded.contains(scope)) {
        unsettled.retain(|&domain| Some(domain) != domain_of(scope));
    }
    !unsettled.is_empty()
}
