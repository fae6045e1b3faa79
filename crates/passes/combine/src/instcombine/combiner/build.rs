//! Making instructions for rules.
//!
//! A `make*` method gives a rule's result. A `new_*` method gives an instruction in no block. The
//! others fold if they can, and otherwise put an instruction at the cursor.

use wavepass_analysis::fold::fold_operation;
use wavepass_ir::{Block, CallSite, FloatPredicate, Md, MdKind, POISON_LANE, Position};

use crate::instcombine::prelude::*;

/// An operand, or a number that takes the type of the operand beside it.
pub enum Operand {
    Value(Value),
    Int(ApInt),
    Small(i64),
}

macro_rules! operands {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Operand {
            fn from(operand: $kind) -> Self {
                Operand::$variant(operand.into())
            }
        }
    )*};
}

operands!(Value => Value, ApInt => Int, i32 => Small, u32 => Small, i64 => Small);

/// An operation with its flags.
#[derive(Clone, Copy)]
pub struct Flagged(pub(super) Op, pub(super) Flags);

/// Flags that hold only under a condition.
pub trait When {
    fn when(self, holds: bool) -> Flags;
}

impl When for Flags {
    fn when(self, holds: bool) -> Flags {
        if holds { self } else { Flags::empty() }
    }
}

macro_rules! operations {
    ($($kind:ident => $variant:ident),*) => {$(
        impl From<$kind> for Flagged {
            fn from(op: $kind) -> Self {
                Flagged(Op::$variant(op), Flags::empty())
            }
        }

        impl From<($kind, Flags)> for Flagged {
            fn from((op, flags): ($kind, Flags)) -> Self {
                Flagged(Op::$variant(op), flags)
            }
        }
    )*};
}

operations!(BinOp => Binary, CastOp => Cast, IntPredicate => ICmp, FloatPredicate => FCmp);

impl Combiner<'_> {
    /// Makes new instructions go to `position`, with the debug location of what stands there.
    pub fn go_to(&mut self, position: impl Into<Position>) {
        let position = position.into();
        self.cursor = (position, position.next_inst().map_or(self.cursor.1, |next| self[next].loc));
    }

    /// Makes new instructions go to `position`, with the debug location `loc`.
    pub fn go_to_with(&mut self, position: impl Into<Position>, loc: Option<Md>) {
        self.cursor = (position.into(), loc);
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

    /// Puts an instruction from a `new_*` method before `next`, with the location that it has.
    pub fn place_before(&mut self, value: Value, next: Inst) -> Value {
        let saved = std::mem::replace(&mut self.cursor, (next.into(), None));
        self.place(value, self.suffixed(value, ""));
        self.cursor = saved;
        value
    }

    /// Any operation but a phi or a switch. Flags that it cannot carry are left off.
    pub fn new_op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let inst = self.m.new_inst(op, ty, operands);
        self.m[inst].flags =
            flags & if self.is_fp_math(inst) { Flags::FAST } else { op.allowed_flags() };
        inst.into()
    }

    pub fn make_op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Outcome {
        Some(Made(self.new_op(op, flags, ty, operands)))
    }

    pub fn emit_op(
        &mut self,
        op: Op,
        flags: Flags,
        ty: Type,
        operands: &[Value],
        name: &[u8],
    ) -> Value {
        fold_operation(self.m, op, flags & op.allowed_flags(), ty, operands).unwrap_or_else(|| {
            let made = self.new_op(op, flags, ty, operands);
            self.place(made, name)
        })
    }

    /// A copy of `inst`, in no block, with these operands in place of its own.
    pub fn new_copy(&mut self, inst: Inst, operands: &[Value]) -> Inst {
        let copy = self.m.clone_inst(inst);
        for (index, &operand) in operands.iter().enumerate() {
            if self.operand(copy, index) != operand {
                self.m.set_operand(copy, index, operand);
            }
        }
        copy
    }

    /// A phi with room for `count` entries.
    pub fn new_phi(&mut self, ty: Type, count: usize) -> Inst {
        self.m.new_phi(ty, count)
    }

    pub fn new_phi_of(&mut self, ty: Type, entries: &[(Value, Block)]) -> Value {
        let phi = self.new_phi(ty, entries.len());
        entries.iter().for_each(|&(value, from)| self.add_incoming(phi, value, from));
        phi.into()
    }

    /// Numbers take the type of the other side, or else of the current instruction.
    pub(super) fn typed_pair(&mut self, left: Operand, right: Operand) -> (Type, [Value; 2]) {
        let ty = match (&left, &right) {
            (&Operand::Value(value), _) | (_, &Operand::Value(value)) => self.ty(value),
            _ => self.ty(self.current),
        };
        (ty, [self.typed(ty, left), self.typed(ty, right)])
    }

    /// A binary operation or a comparison.
    pub fn make(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Outcome {
        Some(Made(self.build_pair(op.into(), left.into(), right.into(), None)))
    }

    /// A binary operation or a comparison.
    pub fn emit(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Value {
        self.build_pair(op.into(), left.into(), right.into(), Some(b""))
    }

    pub fn emit_named(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.build_pair(op.into(), left.into(), right.into(), Some(name.as_ref()))
    }

    /// A cast to the type of the current instruction.
    pub fn make_cast(&mut self, op: impl Into<Flagged>, value: Value) -> Outcome {
        let Flagged(op, flags) = op.into();
        self.make_op(op, flags, self.ty(self.current), &[value])
    }

    /// Gives `value` back if it has the type already.
    pub fn cast(
        &mut self,
        op: impl Into<Flagged>,
        value: Value,
        to: Type,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let Flagged(op, flags) = op.into();
        if self.ty(value) == to {
            value
        } else {
            self.emit_op(op, flags, to, &[value], name.as_ref())
        }
    }

    /// The cast that gives an integer the width of `to`.
    pub fn resizing(&self, value: Value, to: Type, signed: bool) -> CastOp {
        match self.width(value).cmp(&self.scalar_bits(to)) {
            std::cmp::Ordering::Greater => Trunc,
            std::cmp::Ordering::Equal => BitCast,
            std::cmp::Ordering::Less if signed => SExt,
            std::cmp::Ordering::Less => ZExt,
        }
    }

    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        self.cast(self.resizing(value, to, signed), value, to, "")
    }

    pub fn make_fneg(&mut self, value: Value, flags: Flags) -> Outcome {
        self.make_op(Op::FNeg, flags, self.ty(value), &[value])
    }

    pub fn fneg(&mut self, value: Value, flags: Flags) -> Value {
        self.emit_op(Op::FNeg, flags, self.ty(value), &[value], b"")
    }

    pub fn make_select(
        &mut self,
        condition: Value,
        yes: impl Into<Operand>,
        no: impl Into<Operand>,
    ) -> Outcome {
        let (ty, [yes, no]) = self.typed_pair(yes.into(), no.into());
        self.make_op(Op::Select, Flags::empty(), ty, &[condition, yes, no])
    }

    pub fn select(
        &mut self,
        condition: Value,
        yes: Value,
        no: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.emit_op(Op::Select, Flags::empty(), self.ty(yes), &[condition, yes, no], name.as_ref())
    }

    /// `p && q` or `p || q`, as a `select` if it `is_lazy`.
    pub fn logical(&mut self, op: BinOp, p: Value, q: Value, is_lazy: bool, name: &[u8]) -> Value {
        let decided = self.int(p, i64::from(op == Or));
        match op {
            _ if !is_lazy => self.emit_named(op, p, q, name),
            And => self.select(p, q, decided, name),
            _ => self.select(p, decided, q, name),
        }
    }

    /// `!p`, named after `p`.
    pub fn not(&mut self, p: Value) -> Value {
        self.emit_named(Xor, p, -1, [b"not.", self.name(p)].concat())
    }

    /// `value`, made safe to use twice.
    pub fn frozen(&mut self, value: Value, name: &[u8]) -> Value {
        if self.facts().is_never_undef(value) {
            value
        } else {
            self.emit_op(Op::Freeze, Flags::empty(), self.ty(value), &[value], name)
        }
    }

    pub fn declare(&mut self, intrinsic: Intrinsic, overloads: &[Type]) -> wavepass_ir::Function {
        self.m.declare_intrinsic(intrinsic, overloads)
    }

    pub fn new_call(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
        args: &[Value],
        flags: Flags,
    ) -> Value {
        let callee = self.declare(intrinsic, overloads);
        let operands: Values = args.iter().copied().chain([callee.into()]).collect();
        self.new_op(
            Op::Call(CallSite::new(self[callee].ty)),
            flags,
            self.return_type(callee),
            &operands,
        )
    }

    /// Gives a call that is in no block yet the operand bundles of `old`.
    pub fn with_bundles_of(&mut self, call: Inst, old: Inst) -> Value {
        let (mut site, mut operands) =
            (self.call_site(call), Values::from_slice(self.call_args(call)));
        site.bundles = self.call_site(old).bundles;
        operands.extend(self.bundles(old).flat_map(|(_, inputs)| inputs.iter().copied()));
        operands.push(self.callee(call));
        let bundled = self.new_op(Op::Call(site), self[call].flags, self.ty(call), &operands);
        self.m.erase_inst(call);
        bundled
    }

    /// A call of an intrinsic that is overloaded on the type of its first argument.
    pub fn make_call(&mut self, intrinsic: Intrinsic, args: &[Value], flags: Flags) -> Outcome {
        Some(Made(self.new_call(intrinsic, &[self.ty(args[0])], args, flags)))
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    pub fn call(&mut self, intrinsic: Intrinsic, args: &[Value], flags: Flags) -> Value {
        let call = self.new_call(intrinsic, &[self.ty(args[0])], args, flags);
        self.place(call, "")
    }

    pub fn extract(&mut self, vector: Value, index: Value, name: impl AsRef<[u8]>) -> Value {
        self.emit_op(
            Op::ExtractElement,
            Flags::empty(),
            self.scalar_type(self.ty(vector)),
            &[vector, index],
            name.as_ref(),
        )
    }

    pub fn make_extract(&mut self, vector: Value, index: Value) -> Outcome {
        self.make_op(Op::ExtractElement, Flags::empty(), self.ty(self.current), &[vector, index])
    }

    pub fn make_insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Outcome {
        let index = self.const_u64(Type::I64, lane.into());
        self.make_op(Op::InsertElement, Flags::empty(), self.ty(vector), &[vector, scalar, index])
    }

    pub fn insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        let index = self.const_u64(Type::I64, lane.into());
        self.emit_op(
            Op::InsertElement,
            Flags::empty(),
            self.ty(vector),
            &[vector, scalar, index],
            b"",
        )
    }

    /// The operation, type and operands of a shuffle, whose second vector is poison if left out.
    fn shuffle_parts(
        &mut self,
        left: Value,
        right: Option<Value>,
        mask: &[u32],
    ) -> (Op, Type, [Value; 2]) {
        debug_assert!(
            mask.iter().all(|&lane| lane == POISON_LANE
                || lane / 2 < self.fixed_lanes(self.ty(left)).unwrap_or(1))
        );
        let right = right.unwrap_or_else(|| self.poison_like(left));
        (
            Op::ShuffleVector(self.indices(mask)),
            self.shuffle_type(self.ty(left), mask.len()),
            [left, right],
        )
    }

    pub fn make_shuffle(&mut self, left: Value, right: Option<Value>, mask: &[u32]) -> Outcome {
        let (op, ty, operands) = self.shuffle_parts(left, right, mask);
        self.make_op(op, Flags::empty(), ty, &operands)
    }

    pub fn shuffle(&mut self, left: Value, right: Option<Value>, mask: &[u32]) -> Value {
        let (op, ty, operands) = self.shuffle_parts(left, right, mask);
        self.emit_op(op, Flags::empty(), ty, &operands, b"")
    }
}
