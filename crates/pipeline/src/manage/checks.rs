//! Holds each pass to what it claims to have preserved.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use wavepass_analysis::{Loops, Preserved};
use wavepass_ir::{DomTree, Function, Module};

use crate::{Context, Options, Switch, Unit};

const ALL: Switch = Switch::flag(
    "verify-analysis-invalidation",
    "After every pass, check all that it claims to have preserved",
);
const DOMINATORS: Switch =
    Switch::flag("verify-dom-info", "Check the dominator trees after every pass");
const LOOPS: Switch = Switch::flag("verify-loop-info", "Check the loops after every pass");
const MEMORY: Switch = Switch::flag("verify-memoryssa", "Check MemorySSA after every pass");
const LOOP_FORM: Switch =
    Switch::flag("verify-loop-lcssa", "Check the LCSSA form after every loop pass");

const fn accepted(name: &'static str) -> Switch {
    Switch::flag(name, "Makes LLVM check itself; here there is nothing to check")
}

pub(super) const SWITCHES: &[&Switch] = &[
    &ALL,
    &DOMINATORS,
    &LOOPS,
    &LOOP_FORM,
    &MEMORY,
    &accepted("earlycse-debug-hash"),
    &accepted("instcombine-verify-known-bits"),
    &accepted("phicse-debug-hash"),
    &accepted("scev-verify-ir"),
    &accepted("unroll-verify-domtree"),
    &accepted("unroll-verify-loopinfo"),
    &accepted("verify-assumption-cache"),
    &accepted("verify-machineinstrs"),
    &accepted("verify-region-info"),
    &accepted("verify-scev"),
    &accepted("verify-scev-strict"),
];

pub(super) struct Checks {
    all: bool,
    /// The names of the analyses to check otherwise.
    named: Vec<&'static str>,
    loop_form: bool,
    /// What the running pass was given; `None` for the module.
    functions: Option<Vec<Function>>,
    before: Option<Fingerprint>,
    /// The function in which the running pass must keep LCSSA form.
    closed: Option<Function>,
}

impl Checks {
    pub fn new(options: &Options) -> Self {
        let switched = [
            (&DOMINATORS, "domtree"),
            (&DOMINATORS, "postdomtree"),
            (&LOOPS, "loops"),
            (&MEMORY, "memoryssa"),
        ];
        let named = switched.into_iter().filter(|(switch, _)| options.flag(switch));
        let all = options.flag(&ALL);
        Self {
            all,
            named: named.map(|(_, name)| name).collect(),
            loop_form: all || options.flag(&LOOP_FORM),
            functions: None,
            before: None,
            closed: None,
        }
    }

    fn are_off(&self) -> bool {
        self.named.is_empty() && !self.loop_form
    }

    pub fn before(&mut self, m: &Module, unit: Unit) {
        if self.are_off() {
            return;
        }
        self.functions = unit.functions().map(<[_]>::to_vec);
        self.before = unit.function().filter(|_| self.all).map(|it| Fingerprint::of(m, it));
        // Bisection may have skipped the passes that make the form.
        let is_loop = matches!(unit, Unit::Loop { .. });
        self.closed = unit.function().filter(|&it| is_loop && self.loop_form && is_closed(m, it));
    }

    /// What the pass that has just run got wrong.
    pub fn after(&self, cx: &Context, preserved: &Preserved) -> Option<String> {
        if self.are_off() {
            return None;
        }
        let m = &*cx.module;
        let functions = self.functions.clone().unwrap_or_else(|| m.definitions().collect());
        if let Some((before, &function)) = self.before.as_ref().zip(functions.first()) {
            let after = Fingerprint::of(m, function);
            if preserved.is_all() && before.code != after.code {
                return Some("claims to have changed nothing, but it has".to_owned());
            } else if preserved.keeps_cfg() && before.cfg != after.cfg {
                return Some("claims to have kept the control flow, but has not".to_owned());
            }
        }
        if self.closed.is_some_and(|function| !is_closed(m, function)) {
            return Some("has broken the LCSSA form".to_owned());
        }
        let wanted = |name: &str| self.all || self.named.contains(&name);
        let defined = functions.into_iter().filter(|&it| !m.is_erased(it) && m.has_body(it));
        // The module's own analyses are dropped only once a manager has seen every function.
        let mut subjects = defined.map(Some).chain(self.functions.is_none().then_some(None));
        let stale = subjects.find_map(|subject| cx.analyses.find_stale(m, subject, &wanted))?;
        Some(format!("claims to have preserved '{stale}', but has not"))
    }
}

fn is_closed(m: &Module, function: Function) -> bool {
    let dominators = DomTree::new(m, function);
    Loops::new(m, function, &dominators).are_closed(m, function, &dominators)
}

struct Fingerprint {
    cfg: u64,
    code: u64,
}

impl Fingerprint {
    fn of(m: &Module, function: Function) -> Self {
        let (mut cfg, mut code) = (0u64, FxHasher::default());
        for block in m.blocks(function) {
            // The order of blocks and of successors is no part of the graph.
            let edges = m.successors(block).map(Some).chain([None]);
            cfg = edges.fold(cfg, |sum, to| sum.wrapping_add(scrambled((block, to))));
            m.insts(block).for_each(|inst| (inst, m.operands(inst)).hash(&mut code));
        }
        Self { cfg, code: code.finish() }
    }
}

fn scrambled(item: impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}
