//! Making instructions and constants for rules.
//!
//! A `new_*` method gives an instruction in no block, for a rule to return. The others fold if
//! they can, and otherwise put an instruction at the cursor.

use wavepass_analysis::fold::fold_operation;
use wavepass_ir::{ApFloat, CallSite, FloatPredicate, POISON_LANE};

use super::prelude::*;

/// An operand, or a number that takes the type of the operand beside it.
pub enum Operand {
    Value(Value),
    Int(ApInt),
    Small(i64),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Operand::Value(value)
    }
}

impl From<ApInt> for Operand {
    fn from(int: ApInt) -> Self {
        Operand::Int(int)
    }
}

impl From<i64> for Operand {
    fn from(int: i64) -> Self {
        Operand::Small(int)
    }
}

/// An operation with its flags.
#[derive(Clone, Copy)]
pub struct Flagged(Op, Flags);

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
    /// A number with the type of `like`.
    pub fn int(&mut self, like: Value, number: impl Into<Operand>) -> Value {
        self.typed(self.ty(like), number.into())
    }

    pub fn float(&mut self, like: Value, number: ApFloat) -> Value {
        self.m.const_float(self.m.ty(like), number)
    }

    pub fn poison_like(&mut self, like: Value) -> Value {
        self.m.poison(self.m.ty(like))
    }

    pub fn typed(&mut self, ty: Type, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Int(int) => self.m.const_int(ty, int),
            Operand::Small(0) => self.m.null(ty),
            Operand::Small(int) => self.m.const_i64(ty, int),
        }
    }

    /// Any operation but a phi or a switch. Flags that it cannot carry are left off.
    pub fn new_op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let inst = self.m.new_inst(op, ty, operands);
        self.m[inst].flags =
            flags & if self.is_fp_math(inst) { Flags::FAST } else { op.allowed_flags() };
        inst.into()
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

    fn make_pair(
        &mut self,
        Flagged(op, flags): Flagged,
        left: Operand,
        right: Operand,
        name: Option<&[u8]>,
    ) -> Value {
        let ty = match (&left, &right) {
            (&Operand::Value(value), _) | (_, &Operand::Value(value)) => self.ty(value),
            _ => self.ty(self.current),
        };
        let operands = [self.typed(ty, left), self.typed(ty, right)];
        let ty = if let Op::Binary(_) = op { ty } else { self.compare_type(ty) };
        match name {
            Some(name) => self.emit_op(op, flags, ty, &operands, name),
            None => self.new_op(op, flags, ty, &operands),
        }
    }

    /// A binary operation or a comparison.
    pub fn new_pair(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Option<Value> {
        Some(self.make_pair(op.into(), left.into(), right.into(), None))
    }

    /// A binary operation or a comparison.
    pub fn emit(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Value {
        self.make_pair(op.into(), left.into(), right.into(), Some(b""))
    }

    pub fn emit_named(
        &mut self,
        op: impl Into<Flagged>,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.make_pair(op.into(), left.into(), right.into(), Some(name.as_ref()))
    }

    /// A cast to the type of `like`.
    pub fn new_cast(&mut self, op: impl Into<Flagged>, value: Value, like: Value) -> Option<Value> {
        let Flagged(op, flags) = op.into();
        Some(self.new_op(op, flags, self.ty(like), &[value]))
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

    pub fn new_fneg(&mut self, value: Value, flags: Flags) -> Option<Value> {
        Some(self.new_op(Op::FNeg, flags, self.ty(value), &[value]))
    }

    pub fn fneg(&mut self, value: Value, flags: Flags) -> Value {
        self.emit_op(Op::FNeg, flags, self.ty(value), &[value], b"")
    }

    /// Numbers take the type of the other arm, or else of the current instruction.
    pub fn new_select(
        &mut self,
        condition: Value,
        yes: impl Into<Operand>,
        no: impl Into<Operand>,
    ) -> Option<Value> {
        let (yes, no) = (yes.into(), no.into());
        let ty = match (&yes, &no) {
            (&Operand::Value(value), _) | (_, &Operand::Value(value)) => self.ty(value),
            _ => self.ty(self.current),
        };
        let operands = [condition, self.typed(ty, yes), self.typed(ty, no)];
        Some(self.new_op(Op::Select, Flags::empty(), ty, &operands))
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

    pub fn new_call(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
        args: &[Value],
        flags: Flags,
    ) -> Value {
        let callee = self.m.declare_intrinsic(intrinsic, overloads);
        let operands: Values = args.iter().copied().chain([callee.into()]).collect();
        self.new_op(
            Op::Call(CallSite::new(self[callee].ty)),
            flags,
            self.return_type(callee),
            &operands,
        )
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

    /// The operation, type and operands of a shuffle, whose second vector is poison if left out.
    fn shuffle_parts(
        &mut self,
        left: Value,
        right: Option<Value>,
        mask: &[u32],
    ) -> (Op, Type, [Value; 2]) {
        debug_assert!(
            mask.iter().all(
                |&lane| lane == POISON_LANE || Some(lane / 2) < self.fixed_lanes(self.ty(left))
            )
        );
        let right = right.unwrap_or_else(|| self.poison_like(left));
        (
            Op::ShuffleVector(self.indices(mask)),
            self.shuffle_type(self.ty(left), mask.len()),
            [left, right],
        )
    }

    pub fn new_shuffle(
        &mut self,
        left: Value,
        right: Option<Value>,
        mask: &[u32],
    ) -> Option<Value> {
        let (op, ty, operands) = self.shuffle_parts(left, right, mask);
        Some(self.new_op(op, Flags::empty(), ty, &operands))
    }

    pub fn shuffle(&mut self, left: Value, right: Option<Value>, mask: &[u32]) -> Value {
        let (op, ty, operands) = self.shuffle_parts(left, right, mask);
        self.emit_op(op, Flags::empty(), ty, &operands, b"")
    }

    /// A binary operation on two constants, unless it would remain an expression.
    pub fn fold(&mut self, op: BinOp, left: Value, right: Value) -> Option<Value> {
        fold_operation(self.m, Op::Binary(op), Flags::empty(), self.m.ty(left), &[left, right])
            .filter(|&x| self.is_immediate(x))
    }

    /// An integer constant with each lane changed, unless a lane is undefined or is refused.
    pub fn map_ints(
        &mut self,
        constant: Value,
        change: &dyn Fn(&ApInt) -> Option<ApInt>,
    ) -> Option<Value> {
        let lane = &mut |m: &mut Module, lanes: &[Value]| {
            change(m.as_int(lanes[0])?).map(|changed| m.const_ap_int(changed))
        };
        match self.is_vector(self.ty(constant)) {
            true => self.m.map_lanes(&[constant], lane),
            false => lane(self.m, &[constant]),
        }
    }

    /// A constant with its first defined lane in place of each undefined one.
    pub fn with_lanes_defined(&mut self, constant: Value) -> Option<Value> {
        if !self.has_undefined_lane(constant) {
            return Some(constant);
        }
        let mut lanes = self.m.const_elements(constant)?;
        let first = lanes.iter().copied().find(|&lane| !self.is_undef_or_poison(lane))?;
        lanes
            .iter_mut()
            .filter(|lane| self.is_undef_or_poison(**lane))
            .for_each(|lane| *lane = first);
        Some(self.m.const_vector(&lanes))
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

    /// A cast of a constant.
    pub fn fold_cast_to(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        fold_operation(self.m, Op::Cast(op), Flags::empty(), to, &[value])
    }
}
