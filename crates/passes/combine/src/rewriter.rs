//! What the rules of `aggressive-instcombine` and `vector-combine` work with.

use std::ops::{Deref, DerefMut};

use wavepass_analysis::alias::{AliasStack, Location};
use wavepass_analysis::pattern::{Keys, RuleList};
use wavepass_analysis::{Conditions, Facts, Query, simplify_op};
use wavepass_ir::{Builder, DomTree, Flags, Function, Inst, ModRef, Module, Op, Type, Value};
use wavepass_pipeline::{Context, Host, RemarkKind};
use wavepass_target::{CostKind, CostModel};

use crate::remarks::{describe, rule_remark};

/// What every file of rules needs.
pub mod prelude {
    pub use wavepass_analysis::pattern::{Inspect, find, is, rule};
    pub use wavepass_ir::BinOp::{self, *};
    pub use wavepass_ir::CastOp::*;
    pub use wavepass_ir::{Flags, Inst, Intrinsic, Module, Op, Type, Value, Values};

    pub use super::Rewriter;
}

/// A rule gives the value that replaces the instruction, or the instruction itself if it has
/// seen to that.
pub type Rules = RuleList<fn(&mut Rewriter, Value) -> Option<Value>>;

pub struct Rewriter<'a> {
    pub function: Function,
    pub dominators: &'a DomTree,
    pub costs: CostModel,
    /// The instruction being visited, before which new ones go.
    pub current: Inst,
    /// How many instructions a rule may look through.
    pub max_scan: usize,
    /// What rules have made or changed, for a pass that looks at such things again.
    pub touched: Vec<Value>,
    m: &'a mut Module,
    host: &'a mut dyn Host,
    aliases: &'a AliasStack,
    conditions: Conditions,
    pass: &'static str,
    reports: bool,
}

impl Deref for Rewriter<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.m
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.m
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(
        context: &'a mut Context,
        function: Function,
        dominators: &'a DomTree,
        pass: &'static str,
        max_scan: u32,
    ) -> Self {
        let costs = context.costs(function, CostKind::Throughput);
        let m = &mut *context.module;
        Rewriter {
            function,
            dominators,
            costs,
            current: m.terminator(m.entry_block(function)),
            max_scan: max_scan as usize,
            touched: Vec::new(),
            conditions: Conditions::assumed_in(m, function),
            m,
            reports: context.host.selects_remarks(RemarkKind::Passed, pass),
            host: context.host,
            aliases: &context.aliases,
            pass,
        }
    }

    /// Tries `rules` in turn on `inst`, until one applies.
    pub fn apply(&mut self, rules: &Rules, inst: Inst) -> Option<Value> {
        self.current = inst;
        let subject = self.reports.then(|| describe(self.m, inst));
        let (result, rule) = rules
            .candidates(Keys::of(self.m, Value::from(inst)))
            .find_map(|rule| Some(((rule.apply)(self, inst.into())?, rule.name)))?;
        if let Some(subject) = subject {
            self.host.remark(
                rule_remark(self.m, self.pass, self.function, inst, &subject, rule),
                self.m,
            );
        }
        Some(result)
    }

    /// The blocks that can run, in the order of the function.
    pub fn live_blocks(&self) -> Vec<wavepass_ir::Block> {
        self.blocks(self.function).filter(|&block| self.dominators.is_reachable(block)).collect()
    }

    /// What is known at the current instruction.
    pub fn facts(&self) -> Facts<'_> {
        Query::new(self.dominators, &self.conditions).at(self.current).facts(self.m)
    }

    /// Whether `location` is unchanged from `first` to just before `last`, which is later in its block.
    pub fn is_untouched(&self, location: Location, first: Inst, last: Inst) -> bool {
        let mut aliasing =
            self.aliases.ask(self.m, self.function, Query::new(self.dominators, &self.conditions));
        let between = std::iter::successors(Some(first), |&inst| self.next_inst(inst))
            .take_while(|&inst| inst != last);
        between.enumerate().all(|(index, inst)| {
            index < self.max_scan
                && !(self.may_write_memory(inst)
                    && aliasing.effect_on(inst, location).contains(ModRef::WRITE))
        })
    }

    /// Builds before the current instruction, and folds constants.
    pub fn build(&mut self) -> Builder<'_> {
        self.m.build_at(self.current)
    }

    /// What an operation simplifies to, or else a new instruction before the current one.
    pub fn emit(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        simplify_op(self.m, op, Flags::empty(), ty, operands, &Query::default()).unwrap_or_else(
            || {
                let new = self.build().inst(op, ty, operands, "");
                self.m[new].flags =
                    flags & if self.is_fp_math(new) { Flags::FAST } else { op.allowed_flags() };
                new.into()
            },
        )
    }
}
