//! The order in which `cgscc(...)` visits functions: that of LLVM's lazy call graph.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Function, Module, Value, strongly_connected};

/// The groups of mutually recursive definitions, callees first. A function that nothing visible
/// outside the module leads to is left out.
pub fn bottom_up_components(module: &Module) -> Vec<Vec<Function>> {
    let edges: FxHashMap<Function, Edges> =
        module.definitions().map(|function| (function, Edges::of(module, function))).collect();
    let mut ordered = Vec::new();
    for group in strongly_connected(&entries(module), &|function| edges[&function].all.clone()) {
        let members: FxHashSet<Function> = group.iter().copied().collect();
        ordered.extend(strongly_connected(&group, &|function| {
            let calls = edges[&function].calls().iter().copied();
            calls.filter(|callee| members.contains(callee)).collect()
        }));
    }
    ordered
}

/// The definitions that a function calls, then those that it only mentions.
struct Edges {
    all: Vec<Function>,
    call_count: usize,
}

impl Edges {
    fn of(module: &Module, function: Function) -> Self {
        let mut mentions = Mentions::default();
        let mut all = Vec::new();
        let mut called = FxHashSet::default();
        for inst in module.function_insts(function) {
            let callee = module.called_function(inst).filter(|&callee| module.has_body(callee));
            if let Some(callee) = callee.filter(|&callee| called.insert(callee)) {
                mentions.seen.insert(callee.into());
                all.push(callee);
            }
            mentions.extend(module.operands(inst));
        }
        let call_count = all.len();
        all.extend(mentions.definitions(module));
        Self { all, call_count }
    }

    fn calls(&self) -> &[Function] {
        &self.all[..self.call_count]
    }
}

fn entries(module: &Module) -> Vec<Function> {
    let exported = module.definitions().filter(|&it| !module.global(it).linkage.is_local());
    let aliases = module.aliases().filter(|&alias| !module.global(alias).linkage.is_local());
    let aliased = aliases.filter_map(|alias| module.operand(alias, 0).as_function());
    let mut mentions = Mentions::default();
    for variable in module.variables() {
        mentions.extend(module.initializer(variable).as_slice());
    }
    let all = exported.chain(aliased).chain(mentions.definitions(module));
    all.filter(|&function| module.has_body(function)).collect()
}

/// Constants in which to look for functions.
#[derive(Default)]
struct Mentions {
    seen: FxHashSet<Value>,
    pending: Vec<Value>,
}

impl Mentions {
    fn extend(&mut self, values: &[Value]) {
        let new = |value: &&Value| value.is_constant() && self.seen.insert(**value);
        self.pending.extend(values.iter().filter(new));
    }

    fn definitions(mut self, module: &Module) -> Vec<Function> {
        let mut found = Vec::new();
        while let Some(value) = self.pending.pop() {
            match value.as_function() {
                Some(function) => found.extend(module.has_body(function).then_some(function)),
                None => self.extend(module.operands(value)),
            }
        }
        found
    }
}
