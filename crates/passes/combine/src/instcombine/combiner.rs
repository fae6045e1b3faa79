//! The state of one round over a function, and the edits that keep its worklist up to date.

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::{Conditions, Facts, Query};
use wavepass_ir::{
    Access, Align, Block, DomTree, Flags, Function, Inst, Md, MdKind, Module, Op, Position, Type,
    Value, Values,
};
use wavepass_pipeline::{Context, Host};
use wavepass_transform::erase_with_salvage;

use super::worklist::Stack;
use super::{KEEP_AMDGPU_LOAD_METADATA, Rule};

pub struct Combiner<'a> {
    pub m: &'a mut Module,
    pub host: &'a mut dyn Host,
    pub function: Function,
    pub dominators: &'a DomTree,
    pub conditions: Conditions,
    pub keeps_amdgpu_hints: bool,
    /// The instruction being visited.
    pub current: Inst,
    /// Where new instructions go, and their debug location.
    pub cursor: (Position, Option<Md>),
    pub worklist: Stack,
    /// What a rule has made or may have left dead. It joins the worklist in order of arrival.
    pub deferred: Stack,
    pub dead_edges: FxHashSet<(Block, Block)>,
    /// Each reachable block's place in reverse postorder.
    pub order: FxHashMap<Block, usize>,
    /// The order in which the first phi visited in each block lists its predecessors.
    pub entry_order: FxHashMap<Block, Vec<Block>>,
    pub changed: bool,
    /// The innermost rule that applied to the current instruction.
    pub rule: Option<&'static str>,
}

impl Deref for Combiner<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.m
    }
}

impl DerefMut for Combiner<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.m
    }
}

impl<'a> Combiner<'a> {
    pub fn new(context: &'a mut Context, function: Function, dominators: &'a DomTree) -> Self {
        let m = &mut *context.module;
        let current = m.terminator(m.entry_block(function));
        Combiner {
            conditions: Conditions::assumed_in(m, function),
            m,
            host: context.host,
            function,
            dominators,
            keeps_amdgpu_hints: context.options.flag(&KEEP_AMDGPU_LOAD_METADATA),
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

    pub fn try_rules(&mut self, value: Value, rules: &[(&'static str, Rule)]) -> Option<Value> {
        rules.iter().find_map(|&(name, rule)| {
            let result = rule(self, value)?;
            self.rule.get_or_insert(name);
            Some(result)
        })
    }

    /// What is known at the current instruction.
    pub fn facts(&self) -> Facts<'_> {
        Query::new(self.dominators, &self.conditions).at(self.current).facts(self.m)
    }

    pub fn with_query<T>(&mut self, ask: impl FnOnce(&mut Module, &Query) -> T) -> T {
        ask(self.m, &Query::new(self.dominators, &self.conditions).at(self.current))
    }

    /// What an operation would simplify to, were it at the current instruction.
    pub fn simplified(
        &mut self,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        self.with_query(|m, query| {
            wavepass_analysis::simplify_op(m, op, flags, ty, operands, query)
        })
    }

    /// Makes new instructions go to `position`, with the debug location of what stands there.
    pub fn go_to(&mut self, position: impl Into<Position>) {
        let position = position.into();
        self.cursor = (position, position.next_inst().map_or(self.cursor.1, |next| self[next].loc));
    }

    /// Runs `make` with the cursor at `position`.
    pub fn at<T>(&mut self, position: impl Into<Position>, make: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.cursor;
        self.go_to(position);
        let made = make(self);
        self.cursor = saved;
        made
    }

    /// Puts an instruction from a `new_*` method at the cursor, without folding it.
    pub fn place(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        self.place_named(value, name.as_ref())
    }

    fn place_named(&mut self, value: Value, name: &[u8]) -> Value {
        let Some(inst) = value.as_inst() else { return value };
        self.m.insert_inst(inst, self.cursor.0);
        self.m.set_name(inst, name);
        self.m[inst].loc = self.cursor.1.or(self[inst].loc);
        self.m[inst].origin = self[self.current].origin;
        self.m.copy_attachments(inst, self.current, &[MdKind::ANNOTATION]);
        self.deferred.push(inst);
        value
    }

    pub fn revisit(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            self.deferred.push(inst);
        }
    }

    pub fn push_users(&mut self, value: Value) {
        self.m.inst_users(value).for_each(|user| self.worklist.push(user));
    }

    /// A value with fewer uses may be dead, and many rules need a single use.
    fn lost_use(&mut self, value: Value) {
        self.revisit(value);
        if let Some(slot) = self.sole_use(value).filter(|_| value.as_inst().is_some()) {
            self.revisit(self.user(slot));
        }
    }

    /// Returns `user`, as a rule does that has changed it.
    pub fn set(&mut self, user: Value, index: usize, operand: Value) -> Option<Value> {
        let old = self.operand(user, index);
        self.m.set_operand(user, index, operand);
        self.lost_use(old);
        Some(user)
    }

    pub fn set_op(&mut self, value: Value, op: Op) {
        if let Some(inst) = value.as_inst() {
            self.m[inst].op = op;
        }
    }

    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        if let Some(inst) = value.as_inst() {
            self.m[inst].flags = flags;
        }
    }

    /// Returns `value` if it lacked some of `flags`.
    pub fn add_flags(&mut self, value: Value, flags: Flags) -> Option<Value> {
        (!self.flags(value).contains(flags)).then(|| {
            self.set_flags(value, self.flags(value) | flags);
            value
        })
    }

    /// Hands the uses of `old` to `new`, and its name too if `new` is fresh and has none.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.push_users(old);
        if new.as_inst().is_some() && self.is_unused(new) && !self.has_name(new) {
            self.m.take_name(new, old);
        }
        self.m.replace_all_uses(old, new);
        self.changed = true;
    }

    /// Erases `value`, and leaves its users with poison.
    pub fn discard(&mut self, value: Value) -> Option<Value> {
        if !self.is_unused(value) {
            let poison = self.poison_like(value);
            self.replace(value, poison);
        }
        self.erase(value)
    }

    /// Erases `value`, which cannot run, and leaves `store true, poison` to say so.
    pub fn mark_unreachable(&mut self, value: Value) -> Option<Value> {
        let (store, nowhere) =
            (Op::Store(Access::simple(Align::ONE)), self.m.poison(self.m.ptr_type(0)));
        self.emit_op(store, Flags::empty(), Type::VOID, &[Value::TRUE, nowhere], b"");
        self.discard(value)
    }

    /// Returns `value`, as a rule does that has erased it.
    pub fn erase(&mut self, value: Value) -> Option<Value> {
        let operands = Values::from_slice(self.operands(value));
        erase_with_salvage(self.m, value.as_inst()?);
        operands.into_iter().for_each(|operand| self.lost_use(operand));
        self.changed = true;
        Some(value)
    }
}
