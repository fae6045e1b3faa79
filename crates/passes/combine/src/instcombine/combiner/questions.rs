//! What rules ask about values, at the current instruction.

use wavepass_analysis::alias::{Aliasing, Location};
use wavepass_analysis::simplify::{
    scalar_in_lane, simplify_with_operands, simplify_with_replacement,
};
use wavepass_analysis::{Facts, Overflow, Query, simplify_op};
use wavepass_ir::{Block, Indices, ModRef};

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// What is known at the current instruction.
    pub fn facts(&self) -> Facts<'_> {
        Query::new(self.dominators, &self.conditions).at(self.current).facts(self.m)
    }

    /// What holds without the help of any branch or assumption, as at the start of the function.
    pub fn facts_anywhere(&self) -> Facts<'_> {
        let start = self.first_inst(self.dominators.entry()).unwrap_or(self.current);
        self.facts().at(start)
    }

    pub(super) fn with_query<T>(&mut self, ask: impl FnOnce(&mut Module, &Query) -> T) -> T {
        ask(self.m, &Query::new(self.dominators, &self.conditions).at(self.current))
    }

    fn aliasing(&self) -> Aliasing<'_> {
        self.aliases.ask(self.m, self.function, Query::new(self.dominators, &self.conditions))
    }

    /// Whether one of `insts` may change what `load` reads.
    pub fn may_overwrite(&self, insts: &[Inst], load: Inst) -> bool {
        let mut aliasing = self.aliasing();
        Location::of(self, load).is_none_or(|location| {
            let mut writers = insts.iter().filter(|&&inst| self.may_write_memory(inst));
            writers.any(|&writer| aliasing.effect_on(writer, location).contains(ModRef::WRITE))
        })
    }

    /// Whether nothing writes to where `pointer` points.
    pub fn is_constant_memory(&self, pointer: Value) -> bool {
        !self.aliasing().possible_on(Location::around(pointer)).contains(ModRef::WRITE)
    }

    /// Lets later questions draw on an assumption or a conditional branch.
    pub fn learn_from(&mut self, test: Inst) {
        self.conditions.add(self.m, test);
    }

    /// What an operation would simplify to, were it at the current instruction.
    pub fn simplified(
        &mut self,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        self.with_query(|m, query| simplify_op(m, op, flags, ty, operands, query))
    }

    /// The same for a binary operation without flags.
    pub fn simplified_pair(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        self.simplified(Op::Binary(op), Flags::empty(), self.ty(a), &[a, b])
    }

    /// The same for one of several copies of an operation, which must agree on what `undef` is.
    pub fn simplified_copy(&mut self, op: BinOp, operands: [Value; 2]) -> Option<Value> {
        self.with_query(|m, query| {
            let query = Query { fixed_undef: true, ..*query };
            simplify_op(m, Op::Binary(op), Flags::empty(), m.ty(operands[0]), &operands, &query)
        })
    }

    /// What the current instruction would simplify to with these operands, by those alone.
    pub fn simplified_with(&mut self, operands: &[Value]) -> Option<Value> {
        simplify_with_operands(self.m, self.current, operands, &Query::default())
    }

    /// The same, with all that is known at `place`.
    pub fn simplified_at(&mut self, place: Inst, operands: &[Value]) -> Option<Value> {
        let inst = self.current;
        self.with_query(|m, query| simplify_with_operands(m, inst, operands, &query.at(place)))
    }

    /// See [`simplify_with_replacement`].
    pub fn simplified_where(
        &mut self,
        value: Value,
        replacement: (Value, Value),
        exact: Option<&mut Vec<Inst>>,
    ) -> Option<Value> {
        self.with_query(|m, query| simplify_with_replacement(m, value, replacement, exact, query))
    }

    /// The scalar that is known to be in one lane of `vector`.
    pub fn scalar_in_lane(&mut self, vector: Value, lane: u64) -> Option<Value> {
        scalar_in_lane(self.m, vector, lane)
    }

    /// A copy of a shuffle's mask, which may be held while instructions are made.
    pub fn mask(&self, mask: Indices) -> Vec<u32> {
        self[mask].to_vec()
    }

    pub fn cannot_overflow(&self, op: BinOp, signed: bool, a: Value, b: Value) -> bool {
        self.facts().overflow(op, signed, a, b) == Overflow::Never
    }

    /// Whether `from` is reachable and its edge to `to` closes no cycle.
    pub fn is_forward_edge(&self, from: Block, to: Block) -> bool {
        self.order.get(&from).is_some_and(|place| Some(place) < self.order.get(&to))
    }

    /// The order in which the phis of its block should list their predecessors.
    pub fn entry_order(&mut self, phi: Inst) -> Vec<Block> {
        let known = self.entry_order.entry(self.m.block_of(phi));
        known.or_insert_with(|| self.m.incoming_blocks(phi).collect()).clone()
    }

    pub fn is_bool(&self, value: Value) -> bool {
        self.is_bool_like(self.ty(value))
    }

    pub fn has_one_user(&self, value: Value) -> bool {
        let mut users = self.users(value);
        users.next().is_some_and(|first| users.all(|other| other == first))
    }
}
