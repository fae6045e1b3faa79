//! Prices and instructions that the rules have in common.

use wavepass_ir::{CastOp, POISON_LANE};

use crate::rewriter::prelude::*;

/// Gives `new` the uses and the name of `old`.
pub fn hand_over(m: &mut Module, old: Inst, new: Value) {
    if m.ty(old) != Type::VOID {
        m.replace_all_uses(old, new);
        if new.as_inst().is_some() {
            m.take_name(new, old);
        }
    }
}

pub fn without_bitcasts(m: &Module, value: Value) -> Value {
    let source = |&value: &Value| find!(m, value, bitcast(x) if !value.is_constant() => x);
    std::iter::successors(Some(value), source).last().unwrap_or(value)
}

/// A mask of `len` lanes that only moves lane `from` to lane `to`.
pub fn one_lane_mask(len: u32, from: u32, to: u32) -> Vec<u32> {
    (0..len).map(|place| if place == to { from } else { POISON_LANE }).collect()
}

pub fn is_identity(mask: &[u32], count: u32) -> bool {
    mask.len() == count as usize
        && mask.iter().any(|&lane| lane != POISON_LANE)
        && mask.iter().zip(0..).all(|(&lane, place)| lane == place || lane == POISON_LANE)
}

impl Rewriter<'_> {
    pub(super) fn lanes(&self, vector: Value) -> Option<u32> {
        self.fixed_lanes(self.ty(vector))
    }

    /// The number of a lane that `vector` has.
    pub(super) fn lane(&self, vector: Value, index: Value) -> Option<u32> {
        self.as_int(index)?.to_u32().filter(|&lane| Some(lane) < self.lanes(vector))
    }

    /// What `value` costs to compute from its operands.
    pub(super) fn cost(&self, value: Value) -> u32 {
        value.as_inst().map_or(0, |inst| self.costs.cost(self, inst))
    }

    /// `cost`, if `value` has other users and so will stay.
    pub(super) fn if_shared(&self, value: Value, cost: u32) -> u32 {
        if self.has_one_use(value) { 0 } else { cost }
    }

    pub(super) fn operation_cost(&self, op: Op, ty: Type) -> u32 {
        self.costs.operation_cost(self, op, ty)
    }

    pub(super) fn cast_cost(&self, op: CastOp, from: Type, to: Type) -> u32 {
        self.costs.cast_cost(self, op, from, to)
    }

    pub(super) fn lane_cost(&self, vector: Value, lane: u32) -> u32 {
        self.costs.lane_cost(self, self.ty(vector), Some(lane))
    }

    pub(super) fn shuffle_cost(&self, source: Value, mask: &[u32]) -> u32 {
        self.costs.shuffle_cost(self, self.ty(source), mask)
    }

    /// A negation, a binary operation, a comparison or a `select`.
    pub(super) fn operate(&mut self, op: Op, flags: Flags, operands: &[Value]) -> Value {
        let ty = self.ty(operands[operands.len() - 1]);
        let ty = if let Op::ICmp(_) | Op::FCmp(_) = op { self.compare_type(ty) } else { ty };
        self.emit(op, flags, ty, operands)
    }

    /// An intrinsic that works lane by lane, and whose result has type `ty`.
    pub(super) fn call_like(
        &mut self,
        like: Value,
        flags: Flags,
        ty: Type,
        args: &[Value],
    ) -> Option<Value> {
        let (intrinsic, params): (_, Vec<Type>) =
            (self.called_intrinsic(like)?, args.iter().map(|&arg| self.ty(arg)).collect());
        let overloads = self
            .match_intrinsic_signature(intrinsic, self.function_type(ty, &params, false))
            .ok()?;
        let call = self.build().call_intrinsic(intrinsic, &overloads, args, "");
        self[call].flags = flags;
        Some(call.into())
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to {
            value
        } else {
            self.emit(Op::Cast(op), Flags::empty(), to, &[value])
        }
    }

    /// The second vector is poison if it is left out.
    pub(super) fn shuffle(&mut self, left: Value, right: Option<Value>, mask: &[u32]) -> Value {
        let ty = self.ty(left);
        let right = right.unwrap_or_else(|| self.poison(ty));
        let (op, ty) = (Op::ShuffleVector(self.indices(mask)), self.shuffle_type(ty, mask.len()));
        self.emit(op, Flags::empty(), ty, &[left, right])
    }

    pub(super) fn insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        let index = self.const_u64(Type::I64, lane.into());
        self.emit(Op::InsertElement, Flags::empty(), self.ty(vector), &[vector, scalar, index])
    }

    /// Names `value` if it is an instruction that has just been made.
    pub(super) fn named(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        if value.as_inst().is_some() && self.is_unused(value) && !self.has_name(value) {
            self.set_name(value, name);
        }
        value
    }

    /// Has the pass visit `value` later.
    pub(super) fn revisit(&mut self, value: Value) -> Value {
        self.touched.push(value);
        value
    }

    /// Replaces another instruction than the current one.
    pub(super) fn replace(&mut self, old: Inst, new: Value) {
        hand_over(self, old, new);
        let users: Vec<Value> = new.as_inst().into_iter().flat_map(|new| self.users(new)).collect();
        self.touched.extend(users.into_iter().chain([new, old.into()]));
    }
}
