//! Constant expressions, which are built only when they do not fold.
//!
//! The `fold_*` methods know nothing of the data layout, like LLVM's `ConstantFold`. They take
//! constants, and give `None` where the result would have to be an instruction.

use super::{ConstExpr, Constant};
use crate::{BinOp, CastOp, Flags, MAX_NESTING, Module, Op, Type, Value, Values};

impl Module {
    /// The expression, or what it folds to. Only casts, `add`, `sub`, `xor`, `getelementptr` and
    /// the vector operations exist as expressions.
    pub fn const_expr(&mut self, expr: ConstExpr, ty: Type, operands: &[Value]) -> Value {
        if let Some(folded) = self.fold_expr(&expr, ty, operands) {
            return folded;
        }
        let mut operands = Values::from_slice(operands);
        if let Op::Gep(source) = expr.op {
            self.normalize_gep_indices(source, ty, &mut operands[1..]);
        }
        self.intern_constant(ty, Constant::Expr(expr), &operands)
    }

    pub(super) fn intern_expr(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.intern_constant(ty, Constant::Expr(ConstExpr::new(op, Flags::empty())), operands)
    }

    pub(super) fn fold_expr(
        &mut self,
        expr: &ConstExpr,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        match (expr.op, operands) {
            (Op::Gep(_), _) => self.fold_gep(operands, expr.in_range.is_some()),
            (Op::FNeg, &[value]) => self.fold_fneg(value),
            (Op::Cast(op), &[value]) => self.fold_cast(op, value, ty),
            (Op::Binary(op), &[left, right]) => self.fold_binary(op, left, right),
            (Op::ICmp(predicate), &[left, right]) => self.fold_icmp(predicate, left, right),
            (Op::FCmp(predicate), &[left, right]) => self.fold_fcmp(predicate, left, right),
            (Op::Select, &[condition, yes, no]) => self.fold_select(condition, yes, no),
            (Op::ExtractElement, &[vector, index]) => self.fold_extract_element(vector, index),
            (Op::InsertElement, &[vector, lane, index]) => {
                self.fold_insert_element(vector, lane, index)
            }
            (Op::ShuffleVector(mask), &[left, right]) => self.fold_shuffle(left, right, mask),
            (Op::ExtractValue(path), &[aggregate]) => {
                self.fold_extract_value(aggregate, &Vec::from(&self[path]))
            }
            (Op::InsertValue(path), &[aggregate, part]) => {
                self.fold_insert_value(aggregate, part, &Vec::from(&self[path]))
            }
            _ => None,
        }
    }

    /// What LLVM's `ConstantFolder` makes of an operation: a constant if all operands are
    /// constants and it folds or exists as an expression.
    pub fn fold_op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        // A long chain of instructions must not fold into an expression too deep to print.
        let can_fold = |&operand: &Value| {
            operand.is_constant() && self.expression_count(operand) < MAX_NESTING
        };
        if !operands.iter().all(can_fold) {
            return None;
        }
        let expr = ConstExpr::new(op, flags);
        match op {
            Op::Gep(source) if self.is_scalable(source) => None,
            _ if op.has_const_expr() => Some(self.const_expr(expr, ty, operands)),
            _ => self.fold_expr(&expr, ty, operands),
        }
    }

    /// For the casts that exist as expressions. See [`Self::fold_op`] for the others.
    pub fn const_cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        debug_assert!(Op::Cast(op).has_const_expr());
        self.const_expr(ConstExpr::new(Op::Cast(op), Flags::empty()), to, &[value])
    }

    /// `operands` are the base, then the indices.
    pub fn const_gep(&mut self, source: Type, operands: &[Value], flags: Flags) -> Value {
        self.const_expr(ConstExpr::new(Op::Gep(source), flags), self.gep_type(operands), operands)
    }

    /// A constant like `like`, which has operands, but with these. Its type may follow them.
    pub fn const_with_operands(&mut self, like: Value, operands: &[Value]) -> Value {
        let ty = self.ty(like);
        match self.constant(like).cloned() {
            _ if self.operands(like) == operands => like,
            Some(Constant::Expr(expr @ ConstExpr { op: Op::Gep(_), .. })) => {
                self.const_expr(expr, self.gep_type(operands), operands)
            }
            Some(Constant::Expr(expr)) => self.const_expr(expr, ty, operands),
            Some(Constant::Aggregate) => self.const_aggregate(ty, operands),
            Some(Constant::Splat) => self.splat_like(ty, operands[0]),
            Some(kind) => self.intern_constant(ty, kind, operands),
            None => like,
        }
    }

    fn fold_gep(&mut self, operands: &[Value], has_range: bool) -> Option<Value> {
        let (&base, indices) = operands.split_first()?;
        let ty = self.gep_type(operands);
        let adds_nothing = |&index: &Value| self.is_null(index) || self.is_undef_or_poison(index);
        match self.constant(base) {
            _ if indices.is_empty() => Some(base),
            Some(Constant::Poison) => Some(self.poison(ty)),
            Some(Constant::Undef) => Some(self.undef(ty)),
            _ if has_range || !indices.iter().all(adds_nothing) => None,
            _ if self.ty(base) == ty => Some(base),
            _ => Some(self.splat_like(ty, base)),
        }
    }

    /// In a vector expression, array indices are vectors; struct indices are always scalars.
    fn normalize_gep_indices(&mut self, source: Type, result: Type, indices: &mut [Value]) {
        let mut outer = None;
        for index in indices {
            let is_field = outer.is_some_and(|ty| self.as_struct(ty).is_some());
            outer = outer.map_or(Some(source), |ty| self.gep_step(ty, *index));
            match (is_field, self.is_vector(self.ty(*index))) {
                (true, true) => *index = self.splat_value(*index).unwrap_or(*index),
                (false, false) => *index = self.splat_like(result, *index),
                _ => {}
            }
        }
    }
}

impl ConstExpr {
    pub fn new(op: Op, flags: Flags) -> ConstExpr {
        ConstExpr { op, flags, in_range: None }
    }
}

impl Op {
    /// Whether LLVM 22 has a constant expression for this operation.
    pub fn has_const_expr(self) -> bool {
        use CastOp::*;
        matches!(
            self,
            Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
                | Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor)
                | Op::Gep(_)
                | Op::ExtractElement
                | Op::InsertElement
                | Op::ShuffleVector(_)
        )
    }
}
