//! Folding arithmetic on constants.

use super::Constant;
use crate::BinOp::{self, *};
use crate::{ApFloat, ApInt, CastOp, Flags, Module, Op, Type, Value};

impl BinOp {
    /// The result on two integers, or `None` where it is poison or undefined.
    pub fn evaluate(self, left: &ApInt, right: &ApInt) -> Option<ApInt> {
        let shift = || right.to_u32().filter(|&amount| amount < left.bits());
        Some(match self {
            UDiv | URem | SDiv | SRem if right.is_zero() => return None,
            SDiv | SRem if left.is_signed_min() && right.is_all_ones() => return None,
            Add => left.add(right),
            Sub => left.sub(right),
            Mul => left.mul(right),
            UDiv => left.udiv(right),
            SDiv => left.sdiv(right),
            URem => left.urem(right),
            SRem => left.srem(right),
            Shl => left.shl(shift()?),
            LShr => left.lshr(shift()?),
            AShr => left.ashr(shift()?),
            And => left.and(right),
            Or => left.or(right),
            Xor => left.xor(right),
            FAdd | FSub | FMul | FDiv | FRem => return None,
        })
    }

    /// The result on two floats, or `None` for an integer operation.
    pub fn evaluate_float(self, left: ApFloat, right: ApFloat) -> Option<ApFloat> {
        Some(match self {
            FAdd => left.add(right),
            FSub => left.sub(right),
            FMul => left.mul(right),
            FDiv => left.div(right),
            FRem => left.rem(right),
            _ => return None,
        })
    }
}

impl Module {
    /// The constant that leaves the left operand of `op` as it is. If `op` is commutative, it does
    /// so on either side.
    pub fn right_identity(&mut self, op: BinOp, ty: Type) -> Option<Value> {
        Some(match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr | FSub => self.null(ty),
            Mul | UDiv | SDiv => self.const_u64(ty, 1),
            And => self.all_ones(ty),
            FAdd => self.const_f64(ty, -0.0),
            FMul | FDiv => self.const_f64(ty, 1.0),
            URem | SRem | FRem => return None,
        })
    }

    pub fn fold_fneg(&mut self, value: Value) -> Option<Value> {
        match self.constant(value)? {
            Constant::Undef | Constant::Poison => Some(value),
            Constant::Float(float) => Some(self.const_float(self.ty(value), float.neg())),
            _ if !self.is_vector(self.ty(value)) => None,
            _ => self.map_lanes(&[value], &mut |module, lanes| module.fold_fneg(lanes[0])),
        }
    }

    pub fn fold_binary(&mut self, op: BinOp, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        if let (Some(left), Some(right)) = (self.as_int(left), self.as_int(right)) {
            return Some(match op.evaluate(left, right) {
                Some(result) => self.const_int(ty, result),
                None => self.poison(ty),
            });
        }
        let identity = self.right_identity(op, ty);
        if op.is_commutative() && identity == Some(left) {
            return Some(right);
        } else if identity == Some(right) {
            return Some(left);
        } else if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(ty));
        }
        let is_undef = [left, right].map(|operand| self.is_undef_or_poison(operand));
        if is_undef.contains(&true) && self.fixed_lanes(ty).is_none() {
            return Some(self.fold_with_undef(op, [left, right], is_undef));
        }
        if let (Some(left), Some(right)) = (self.as_float(left), self.as_float(right)) {
            return Some(self.const_float(ty, op.evaluate_float(left, right)?));
        }
        if self.is_vector(ty) {
            if op.is_int_div_rem() && self.is_null(right) {
                return Some(self.poison(ty));
            }
            return self.map_lanes(&[left, right], &mut |module, lanes| {
                module.binary_or_fold(op, lanes[0], lanes[1])
            });
        }
        self.fold_with_expression(op, left, right)
    }

    fn binary_or_fold(&mut self, op: BinOp, left: Value, right: Value) -> Option<Value> {
        self.fold_op(Op::Binary(op), Flags::empty(), self.ty(left), &[left, right])
    }

    /// Each undef is given the value that makes the result simplest.
    fn fold_with_undef(&mut self, op: BinOp, [left, right]: [Value; 2], undef: [bool; 2]) -> Value {
        let ty = self.ty(left);
        let both = undef == [true; 2];
        let is_odd = |value| self.int_or_splat(value).is_some_and(|int| int.bit(0));
        let is_negative_zero = self.float_or_splat(left).is_some_and(ApFloat::is_negative_zero);
        match op {
            Xor if both => self.null(ty),
            Xor | Add | Sub => self.undef(ty),
            UDiv | SDiv | URem | SRem if undef[1] || self.is_null(right) => self.poison(ty),
            Shl | LShr | AShr if undef[1] => self.poison(ty),
            _ if both => left,
            Mul if is_odd(left) || is_odd(right) => self.undef(ty),
            Or => self.all_ones(ty),
            FSub if is_negative_zero => right,
            _ => match self.float_kind(self.scalar_type(ty)) {
                Some(kind) => self.const_float(ty, ApFloat::nan(kind)),
                None => self.null(ty),
            },
        }
    }

    /// At least one of the scalar operands is an expression.
    fn fold_with_expression(&mut self, op: BinOp, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        if op.is_commutative() && self.as_int(left).is_some() {
            return self.binary_or_fold(op, right, left);
        }
        if let Some(int) = self.as_int(right) {
            match op {
                Mul | And if int.is_zero() => return Some(right),
                Or if int.is_all_ones() => return Some(right),
                UDiv | SDiv | URem | SRem if int.is_zero() => return Some(self.poison(ty)),
                URem | SRem if int.is_one() => return Some(self.null(ty)),
                And if int.active_bits() <= self.zero_bits_of_address(left) => {
                    return Some(self.null(ty));
                }
                _ => {}
            }
        }
        if op.is_associative() && self.op(left) == Some(Op::Binary(op)) {
            let inner = self.binary_or_fold(op, self.operand(left, 1), right)?;
            if self.op(inner) != Some(Op::Binary(op)) {
                return self.binary_or_fold(op, self.operand(left, 0), inner);
            }
        } else if op.is_commutative() && !self.is_const_expr(left) && self.is_const_expr(right) {
            return self.fold_binary(op, right, left);
        }
        match op {
            _ if ty != Type::I1 => None,
            Add | Sub => self.binary_or_fold(Xor, left, right),
            Shl | LShr | AShr | UDiv | SDiv => Some(left),
            URem | SRem => Some(Value::FALSE),
            _ => None,
        }
    }

    /// How many low bits are zero, if `value` is the address of an aligned variable.
    fn zero_bits_of_address(&self, value: Value) -> u32 {
        let Some(Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr)) = self.op(value) else { return 0 };
        let variable = self.operand(value, 0).as_variable();
        variable.and_then(|variable| self.global(variable).align).map_or(0, |align| align.log2())
    }
}
