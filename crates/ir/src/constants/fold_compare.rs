//! Folding comparisons and selects of constants.

use super::Constant;
use crate::{
    BinOp, Flags, FloatPredicate, Global, IntPredicate, Linkage, Module, Op, Type, UnnamedAddr,
    Value,
};

impl Module {
    pub fn fold_icmp(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        if let (Some(left), Some(right)) = (self.as_int(left), self.as_int(right)) {
            return Some(Value::bool(predicate.holds(left, right)));
        }
        let ty = self.compare_type(self.ty(left));
        if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(ty));
        }
        if self.is_undef_or_poison(left) || self.is_undef_or_poison(right) {
            return Some(if predicate.is_equality() || left == right {
                self.undef(ty)
            } else {
                self.const_bool(ty, predicate.is_true_when_equal())
            });
        }
        if self.is_null(right) && matches!(predicate, IntPredicate::Uge | IntPredicate::Ult) {
            return Some(self.const_bool(ty, predicate == IntPredicate::Uge));
        }
        if self.is_bool_like(self.ty(left)) && predicate.is_equality() {
            let xor = |module: &mut Module, operands: [Value; 2]| {
                module.fold_op(Op::Binary(BinOp::Xor), Flags::empty(), ty, &operands)
            };
            let flip = self.const_bool(ty, predicate == IntPredicate::Eq);
            let operands = match self.as_int(right) {
                Some(_) => [left, xor(self, [right, flip])?],
                None => [xor(self, [left, flip])?, right],
            };
            return xor(self, operands);
        }
        if self.is_vector(ty) {
            return self.map_lanes(&[left, right], &mut |module, lanes| {
                module.fold_icmp(predicate, lanes[0], lanes[1])
            });
        }
        if left == right {
            return Some(Value::bool(predicate.is_true_when_equal()));
        }
        let answer = self
            .compare_addresses(predicate, left, right)
            .or_else(|| self.compare_addresses(predicate.swapped(), right, left));
        answer.map(Value::bool)
    }

    /// What can be said of two different pointer constants, without their addresses.
    fn compare_addresses(
        &self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        use IntPredicate::*;
        let is_label = |value| self.constant(value) == Some(&Constant::BlockAddress);
        let differ = if self.is_null(right) && self.is_above_null(left) {
            return (!predicate.is_signed()).then_some(matches!(predicate, Ne | Ugt | Uge));
        } else if is_label(left) && is_label(right) {
            self.function_of(self.operand(left, 0)) != self.function_of(self.operand(right, 0))
        } else if is_label(left) {
            self.is_null(right) || right.as_global().is_some()
        } else {
            self.has_own_address(left.as_global()?) && self.has_own_address(right.as_global()?)
        };
        (differ && predicate.is_equality()).then_some(predicate == Ne)
    }

    fn is_above_null(&self, value: Value) -> bool {
        let is_strong = |value: Value| {
            value
                .as_global()
                .is_some_and(|global| self.global(global).linkage != Linkage::ExternWeak)
        };
        match self.op(value) {
            Some(Op::Gep(_)) => {
                self.flags(value).contains(Flags::INBOUNDS) && is_strong(self.operand(value, 0))
            }
            _ => is_strong(value) && value.as_alias().is_none() && self.ty(value) == Type::PTR,
        }
    }

    /// Whether no other global can share its address.
    fn has_own_address(&self, global: Global) -> bool {
        let may_be_empty = global.value().as_variable().is_some_and(|variable| {
            !self.is_sized(self[variable].ty) || self.is_empty_type(self[variable].ty)
        });
        global.value().as_alias().is_none()
            && !self.is_interposable(global)
            && self.global(global).unnamed_addr != Some(UnnamedAddr::Global)
            && !may_be_empty
    }

    fn is_empty_type(&self, ty: Type) -> bool {
        self.is_aggregate(ty) && self.alloc_size(ty) == 0
    }

    pub fn fold_fcmp(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use FloatPredicate::{False, One, True, Ueq};
        let ty = self.compare_type(self.ty(left));
        let answer = if matches!(predicate, False | True) {
            predicate == True
        } else if self.is_poison(left) || self.is_poison(right) {
            return Some(self.poison(ty));
        } else if self.is_undef_or_poison(left) || self.is_undef_or_poison(right) {
            predicate.is_unordered()
        } else if let (Some(left), Some(right)) = (self.as_float(left), self.as_float(right)) {
            predicate.holds(left.compare(right))
        } else if self.is_vector(ty) {
            return self.map_lanes(&[left, right], &mut |module, lanes| {
                module.fold_fcmp(predicate, lanes[0], lanes[1])
            });
        } else if left == right && matches!(predicate, One | Ueq) {
            predicate == Ueq
        } else {
            return None;
        };
        Some(self.const_bool(ty, answer))
    }

    pub fn fold_select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if self.is_null(condition) {
            return Some(no);
        } else if self.is_all_ones(condition) {
            return Some(yes);
        }
        if self.constant(condition) == Some(&Constant::Aggregate) {
            let pick = &mut |module: &mut Module, lanes: &[Value]| {
                let decided = !module.is_const_expr(lanes[0]) || lanes[1] == lanes[2];
                decided.then(|| module.fold_select(lanes[0], lanes[1], lanes[2]))?
            };
            if let Some(folded) = self.map_lanes(&[condition, yes, no], pick) {
                return Some(folded);
            }
        }
        let never_poison = |value: Value| {
            let ty = self.ty(value);
            !self.is_aggregate(ty)
                && value.as_alias().is_none()
                && !self.any_lane(value, |module, x| module.is_poison(x) || module.is_const_expr(x))
        };
        if self.is_poison(condition) {
            Some(self.poison(self.ty(yes)))
        } else if self.is_undef_or_poison(condition) {
            Some(if self.is_undef_or_poison(yes) { yes } else { no })
        } else if yes == no || self.is_poison(yes) {
            Some(no)
        } else if self.is_poison(no) {
            Some(yes)
        } else if self.is_undef_or_poison(yes) && never_poison(no) {
            Some(no)
        } else {
            (self.is_undef_or_poison(no) && never_poison(yes)).then_some(yes)
        }
    }
}
