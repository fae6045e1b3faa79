//! Folding casts of constants.

use super::{Constant, MAX_EXPANDED_ELEMENTS};
use crate::CastOp::{self, *};
use crate::{ApFloat, ApInt, FloatKind, Module, Op, Type, Value, Values};

impl Module {
    pub fn fold_cast(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        let from = self.ty(value);
        if op == BitCast && from == to {
            return Some(value);
        }
        match self.constant(value)? {
            Constant::Poison => return Some(self.poison(to)),
            // Not every result is possible, so the result cannot be undef.
            Constant::Undef if matches!(op, ZExt | SExt | UIToFP | SIToFP) => {
                return Some(self.null(to));
            }
            Constant::Undef => return Some(self.undef(to)),
            _ if self.is_null(value) && op != AddrSpaceCast && to != Type::X86_AMX => {
                return Some(self.null(to));
            }
            Constant::Expr(expr) => {
                let source = self.operand(value, 0);
                let types = [self.ty(source), from, to];
                return match expr.op {
                    Op::Cast(first) if let Some(op) = self.joined_cast(first, op, types, false) => {
                        self.cast_or_fold(op, source, to)
                    }
                    _ => self.cast_lanes_of_expression(op, value, to),
                };
            }
            _ => {}
        }
        let lanes = |ty| self.as_vector(ty).map(|vector| (vector.len, vector.scalable));
        if lanes(from).is_some() && lanes(from) == lanes(to) {
            let lane = self.scalar_type(to);
            return self.map_lanes(&[value], &mut |module, x| module.cast_or_fold(op, x[0], lane));
        }
        if op == BitCast {
            self.fold_bitcast(value, to)
        } else {
            self.convert_number(op, value, to)
        }
    }

    fn cast_lanes_of_expression(&mut self, op: CastOp, vector: Value, to: Type) -> Option<Value> {
        let count =
            self.fixed_lanes(to).filter(|&count| u64::from(count) <= MAX_EXPANDED_ELEMENTS)?;
        self.fixed_lanes(self.ty(vector)).filter(|&own| own == count)?;
        let cast = |index| {
            let lane = self.lane_of(vector, index)?;
            self.cast_or_fold(op, lane, self.scalar_type(to))
        };
        let lanes: Values = (0..count).map(cast).collect::<Option<_>>()?;
        Some(self.const_vector(&lanes))
    }

    fn cast_or_fold(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        match Op::Cast(op).has_const_expr() {
            true => Some(self.const_cast(op, value, to)),
            false => self.fold_cast(op, value, to),
        }
    }

    fn convert_number(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        let bits = self.scalar_bits(to);
        let result = match (op, self.constant(value)?) {
            (Trunc | ZExt, Constant::Int(int)) => int.zext_or_trunc(bits),
            (SExt, Constant::Int(int)) => int.sext(bits),
            (UIToFP | SIToFP, Constant::Int(int)) => {
                let float = ApFloat::from_int(self.float_kind(to)?, int, op == SIToFP);
                return Some(self.const_float(to, float));
            }
            (FPTrunc | FPExt, Constant::Float(float)) => {
                return Some(self.const_float(to, float.convert(self.float_kind(to)?).0));
            }
            (FPToUI | FPToSI, Constant::Float(float)) => match float.to_int(bits, op == FPToSI) {
                Some(int) => int,
                None => return Some(self.poison(to)),
            },
            _ => return None,
        };
        Some(self.const_int(to, result))
    }

    fn fold_bitcast(&mut self, value: Value, to: Type) -> Option<Value> {
        if self.is_all_ones(value) && (self.is_int_like(to) || self.is_float_like(to)) {
            return Some(self.all_ones(to));
        }
        if self.is_vector(self.ty(value)) {
            return None;
        }
        let bits = match self.constant(value)? {
            // How lanes are laid out depends on the target, so go no further than a vector of one.
            Constant::Int(_) | Constant::Float(_) if self.is_vector(to) => {
                let vector = self.const_vector(&[value]);
                return Some(self.const_cast(BitCast, vector, to));
            }
            Constant::Int(int) => int.low_u128(),
            Constant::Float(float) if float.kind() != FloatKind::PpcFp128 => float.to_bits(),
            _ => return None,
        };
        match self.float_kind(to) {
            Some(FloatKind::PpcFp128) => None,
            Some(kind) => Some(self.const_float(to, ApFloat::from_bits(kind, bits))),
            None => Some(self.const_int(to, ApInt::from_u128(self.int_bits(to)?, bits))),
        }
    }
}
