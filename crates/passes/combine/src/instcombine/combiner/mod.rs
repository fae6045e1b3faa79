//! The state of one round over a function. Only this folder holds the module mutably, so that no
//! edit gets past the worklist.

mod build;
mod composite;
mod constants;
mod debug;
mod driver;
mod edit;
mod expression;
mod metadata;
mod questions;
mod reachability;
mod sink;
mod worklist;

use std::cell::OnceCell;
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Conditions;
use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::pattern::{Keys, RuleList};
use wavepass_ir::{Block, DomTree, Function, Inst, Md, Module, Position, Value};
use wavepass_pipeline::{Context, Host, Message};
use wavepass_target::Subtarget;

pub use self::build::{Operand, When};
pub use self::debug::lower_declares;
use self::worklist::Stack;
use super::settings::Settings;
use crate::remarks::describe;

/// What a rule did with the instruction that is being visited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewrite {
    /// It made an instruction, in no block yet, that takes its place and its name.
    Made(Value),
    /// It changed the instruction, or others around it.
    Changed,
    /// It found a value that takes over its uses.
    Replaced(Value),
    /// The instruction goes, and any users that are left get poison.
    Erased,
    /// The instruction is best as it is, and no later rule is tried.
    Kept,
}

/// `None` if the rule does not apply.
pub type Outcome = Option<Rewrite>;

pub type Rules = RuleList<fn(&mut Combiner, Value) -> Outcome>;

pub struct Combiner<'a> {
    pub function: Function,
    pub dominators: &'a DomTree,
    pub settings: Settings,
    /// The instruction being visited.
    pub current: Inst,
    m: &'a mut Module,
    host: &'a mut dyn Host,
    aliases: &'a AliasStack,
    conditions: Conditions,
    /// Worked out when a rule first asks.
    target: OnceCell<Subtarget>,
    /// Where new instructions go, and their debug location.
    cursor: (Position, Option<Md>),
    worklist: Stack,
    /// What a rule has made or may have left dead. It joins the worklist in order of arrival.
    deferred: Stack,
    dead_edges: FxHashSet<(Block, Block)>,
    /// Each reachable block's place in reverse postorder.
    order: FxHashMap<Block, usize>,
    /// The order in which the first phi visited in each block lists its predecessors.
    entry_order: FxHashMap<Block, Vec<Block>>,
    changed: bool,
    /// The innermost rule that applied to the current instruction.
    rule: Option<&'static str>,
}

impl Deref for Combiner<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.m
    }
}

impl<'a> Combiner<'a> {
    pub fn new(
        context: &'a mut Context,
        function: Function,
        dominators: &'a DomTree,
        settings: Settings,
    ) -> Self {
        let m = &mut *context.module;
        let current = m.terminator(m.entry_block(function));
        Combiner {
            conditions: Conditions::assumed_in(m, function),
            m,
            host: context.host,
            aliases: &context.aliases,
            function,
            dominators,
            settings,
            target: OnceCell::new(),
            current,
            cursor: (Position::Before(current), None),
            worklist: Stack::default(),
            deferred: Stack::default(),
            dead_edges: FxHashSet::default(),
            order: FxHashMap::default(),
            entry_order: FxHashMap::default(),
            changed: false,
            rule: None,
        }
    }

    pub fn target(&self) -> &Subtarget {
        self.target.get_or_init(|| Subtarget::of(self.m, self.function))
    }

    /// Tries `rules` in turn on `value`, until one applies.
    pub fn apply(&mut self, rules: &Rules, value: Value) -> Outcome {
        self.apply_lists(&[rules], value)
    }

    /// The same, for one list after another.
    pub fn apply_lists(&mut self, lists: &[&Rules], value: Value) -> Outcome {
        let keys = Keys::of(self.m, value);
        for rules in lists {
            for rule in rules.candidates(keys) {
                let Some(rewrite) = (rule.apply)(self, value) else { continue };
                if rewrite != Rewrite::Kept {
                    self.rule.get_or_insert(rule.name);
                }
                return Some(rewrite);
            }
        }
        None
    }

    /// Says that the current rule is wrong here, as it is in LLVM, whose output is kept.
    pub fn warn_of_miscompile(&mut self, effect: &str) {
        let text = format!(
            "instcombine miscompiles {}, as LLVM 22 does: {effect}",
            describe(self.m, self.current)
        );
        self.host.warn(Message::new(text).at(self.m[self.current].origin));
    }

    /// For a helper that gives back the current instruction if it changed that in place.
    pub fn changed_or_replaced(&self, result: Value) -> Rewrite {
        if result == self.current { Rewrite::Changed } else { Rewrite::Replaced(result) }
    }
}
