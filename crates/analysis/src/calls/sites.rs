//! The functions that one function calls or mentions.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_ir::{Constant, Function, Inst, MdKind, Module, Value};

/// Where a call goes.
pub enum Callee {
    /// To this function, by name and with its own type.
    Direct(Function),
    /// To one of those that `!callees` lists.
    Listed(Vec<Function>),
    Assembly,
    Unknown,
}

/// Each call in `function`, in order.
pub fn call_sites(m: &Module, function: Function) -> impl Iterator<Item = (Inst, Callee)> {
    let calls = m.function_insts(function).filter(|&inst| m[inst].op.call_site().is_some());
    calls.map(|call| match m.called_function(call) {
        Some(callee) => (call, Callee::Direct(callee)),
        None if m.callee(call).as_asm().is_some() => (call, Callee::Assembly),
        None => (call, listed_callees(m, call).map_or(Callee::Unknown, Callee::Listed)),
    })
}

fn listed_callees(m: &Module, call: Inst) -> Option<Vec<Function>> {
    let entries = m.md_operands(m.attachment(call, MdKind::CALLEES)?);
    entries.iter().map(|&entry| m.md_as_value(entry?)?.as_function()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Call,
    /// The function's address is used, so a pass may yet make a call of it.
    Reference,
}

pub(super) type Links = IndexMap<Function, Link, FxBuildHasher>;

/// The definitions that `function` calls, then those that it only mentions.
pub(super) fn links(m: &Module, function: Function) -> Links {
    let (mut links, mut mentions) = (Links::default(), Mentions::default());
    for (_, callee) in call_sites(m, function) {
        if let Callee::Direct(callee) = callee {
            mentions.seen.insert(callee.into());
            links.extend(m.has_body(callee).then_some((callee, Link::Call)));
        }
    }
    m.function_insts(function).for_each(|inst| mentions.extend(m, m.operands(inst)));
    links.extend(mentions.definitions(m).into_iter().map(|it| (it, Link::Reference)));
    links
}

/// The definitions that code outside the module can reach in one step.
pub(super) fn entries(m: &Module) -> Vec<Function> {
    let exported = m.definitions().filter(|&it| !m.global(it).linkage.is_local());
    let aliases = m.aliases().filter(|&alias| !m.global(alias).linkage.is_local());
    let aliased = aliases.filter_map(|alias| m.operand(alias, 0).as_function());
    let mut mentions = Mentions::default();
    for variable in m.variables() {
        mentions.extend(m, m.initializer(variable).as_slice());
    }
    let all = exported.chain(aliased).chain(mentions.definitions(m));
    all.filter(|&function| m.has_body(function)).collect()
}

/// Constants in which to look for functions.
#[derive(Default)]
struct Mentions {
    seen: FxHashSet<Value>,
    pending: Vec<Value>,
}

impl Mentions {
    fn extend(&mut self, m: &Module, values: &[Value]) {
        for &value in values {
            // Plain data, whose uses are not listed, mentions nothing.
            if value.is_constant() && m.lists_uses(value) && self.seen.insert(value) {
                self.pending.push(value);
            }
        }
    }

    fn definitions(mut self, m: &Module) -> Vec<Function> {
        let mut found = Vec::new();
        while let Some(value) = self.pending.pop() {
            match value.as_function() {
                Some(function) => found.extend(m.has_body(function).then_some(function)),
                None if m.constant(value) == Some(&Constant::BlockAddress) => {}
                None => self.extend(m, m.operands(value)),
            }
        }
        found
    }
}
