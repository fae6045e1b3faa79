//! What an instruction yields, given the beliefs about its operands.

use wavepass_analysis::Belief;
use wavepass_analysis::fold::{
    can_fold_call, fold_call, fold_load, fold_operation, fold_with_operands,
};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{ConstantRange, Overflow, Query, simplify_op};
use wavepass_ir::{
    ApInt, BinOp, CastOp, Flags, Inst, IntPredicate, Intrinsic, Module, Op, Value, Values,
};

use super::solver::Solver;

impl Solver<'_> {
    pub(super) fn constant(&mut self, value: Value) -> Option<Value> {
        self.belief(value).constant(self.m, self.m.ty(value))
    }

    pub(super) fn range(&mut self, value: Value) -> ConstantRange {
        self.belief(value).range(self.m, self.m.width(value))
    }

    /// The belief about one field of the result. `Unknown` waits for the operands.
    pub(super) fn evaluate(&mut self, inst: Inst, field: u32) -> Belief {
        let operands = Values::from_slice(self.m.operands(inst));
        let is_struct = |value: Value| self.m.as_struct(self.m.ty(value)).is_some();
        match (self.m[inst].op, &operands[..]) {
            (Op::Freeze, &[value, other]) => self.narrowed(value, self.copies[&inst], other),
            (Op::InsertValue(path), &[whole, part]) if is_struct(whole) => match self.m[path] {
                [index] if index != field => self.field_belief((whole, field)),
                [_] if !is_struct(part) => self.belief(part),
                _ => Belief::Overdefined,
            },
            _ if is_struct(inst.into()) => Belief::Overdefined,
            (Op::ExtractValue(path), &[whole]) if is_struct(whole) && self.m[path].len() == 1 => {
                self.extract(whole, self.m[path][0])
            }
            (Op::Select, &[condition, yes, no]) => match self.belief(condition) {
                belief if belief.is_pending() => Belief::Unknown,
                Belief::Range { range, .. } => {
                    self.belief(if range.lower.is_zero() { no } else { yes })
                }
                _ => {
                    let (mut either, no) = (self.belief(yes), self.belief(no));
                    either.absorb(self.m, &no, None);
                    either
                }
            },
            (Op::Alloca { .. }, _) if !self.allows_null(inst.into(), inst.into()) => {
                Belief::NotNull
            }
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.call(inst),
            (Op::Load(access), _) if access.volatile => Belief::Overdefined,
            (
                Op::Load(_)
                | Op::Cast(_)
                | Op::FNeg
                | Op::Freeze
                | Op::Binary(_)
                | Op::ICmp(_)
                | Op::FCmp(_)
                | Op::Gep(_),
                _,
            ) => self.operation(inst, &operands),
            _ => Belief::Overdefined,
        }
    }

    /// The belief about `value`, given that `value predicate other` holds.
    fn narrowed(&mut self, value: Value, predicate: IntPredicate, other: Value) -> Belief {
        match (self.belief(value), self.belief(other)) {
            (_, Belief::Unknown) => Belief::Unknown,
            (before, Belief::Range { range: bounds, .. }) => {
                let known = match before {
                    Belief::Range { range, .. } => range,
                    _ => ConstantRange::full(bounds.bits()),
                };
                let narrower = bounds.allowed(predicate).intersect(&known);
                // Knowing one excluded value tends to be worth more than a range that loses it.
                let loses_exclusion =
                    known.inverse().single().is_some() && !known.contains_range(&narrower);
                if loses_exclusion { known } else { narrower }.into()
            }
            (_, equal @ (Belief::Constant(_) | Belief::NotNull | Belief::Not(_)))
                if predicate == IntPredicate::Eq =>
            {
                equal
            }
            (_, Belief::Constant(other)) if predicate == IntPredicate::Ne => {
                let is_null = self.m.is_null(other) && self.m.is_ptr(self.m.ty(other));
                if is_null { Belief::NotNull } else { Belief::Not(other) }
            }
            (before, _) => before,
        }
    }

    fn operation(&mut self, inst: Inst, operands: &[Value]) -> Belief {
        let (op, flags, ty) = (self.m[inst].op, self.m[inst].flags, self.m.ty(inst));
        if matches!(op, Op::Gep(_)) && self.belief(operands[0]) == Belief::NotNull {
            let stays = flags.contains(Flags::NUW)
                || (flags.contains(Flags::INBOUNDS) && !self.allows_null(inst.into(), inst.into()));
            return if stays && self.m.is_ptr(ty) { Belief::NotNull } else { Belief::Overdefined };
        }
        if operands.iter().any(|&operand| self.belief(operand).is_pending()) {
            return Belief::Unknown;
        }
        if let Op::Binary(op) = op {
            return self.binary(inst, op, operands[0], operands[1]);
        }
        let constants: Option<Values> =
            operands.iter().map(|&operand| self.constant(operand)).collect();
        let folded = match (op, constants) {
            (Op::Load(_), Some(pointer))
                if self.m.is_null(pointer[0]) && !self.allows_null(pointer[0], inst.into()) =>
            {
                return Belief::Unknown;
            }
            (Op::Load(_), Some(pointer)) => fold_load(self.m, pointer[0], ty),
            // What a denormal compares as depends on the function's mode, which LLVM does not ask.
            (Op::FCmp(_), Some(constants))
                if constants.iter().any(|&it| self.m.any_lane(it, is_denormal)) =>
            {
                None
            }
            (Op::FCmp(_), Some(constants)) => fold_operation(self.m, op, flags, ty, &constants),
            (_, constants) => {
                constants.and_then(|constants| fold_with_operands(self.m, inst, &constants))
            }
        };
        match (folded, op) {
            (Some(constant), _) => Belief::of_constant(self.m, constant),
            (_, Op::Load(_)) => self.declared(inst.into()),
            (_, Op::ICmp(predicate)) => self.compare(predicate, operands[0], operands[1]).map_or(
                Belief::Overdefined,
                |holds| {
                    let verdict = self.m.const_bool(ty, holds);
                    Belief::of_constant(self.m, verdict)
                },
            ),
            (_, Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt))) => {
                let (mut range, bits) = (self.range(operands[0]), self.m.scalar_bits(ty));
                if flags.contains(Flags::NUW) {
                    range = range
                        .intersect(&ConstantRange::full(bits).cast(CastOp::ZExt, range.bits()));
                }
                range.cast(op, bits).into()
            }
            _ => Belief::Overdefined,
        }
    }

    fn binary(&mut self, inst: Inst, op: BinOp, left: Value, right: Value) -> Belief {
        let (beliefs, ty) = ([self.belief(left), self.belief(right)], self.m.ty(inst));
        if beliefs == [Belief::Overdefined, Belief::Overdefined] {
            return Belief::Overdefined;
        }
        if beliefs.iter().any(|belief| matches!(belief, Belief::Constant(_))) {
            let operands = [left, right].map(|operand| self.constant(operand).unwrap_or(operand));
            let result = simplify_op(
                self.m,
                Op::Binary(op),
                Flags::empty(),
                ty,
                &operands,
                &Query::default().at(inst),
            );
            if let Some(constant) = result.filter(|result| result.is_constant()) {
                let mut belief = Belief::of_constant(self.m, constant);
                belief.absorb(self.m, &Belief::Undef, None);
                return belief;
            }
        }
        if op.is_float() {
            Belief::Overdefined
        } else {
            self.range(left).binary(op, self.m[inst].flags, &self.range(right)).into()
        }
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.belief(left), self.belief(right));
        left.compare(self.m, predicate, &right)
    }

    fn extract(&mut self, whole: Value, field: u32) -> Belief {
        let Some((op, signed, left, right)) =
            Query::default().facts(self.m).as_checked_arithmetic(whole)
        else {
            return self.field_belief((whole, field));
        };
        if self.belief(left).is_pending() || self.belief(right).is_pending() {
            return Belief::Unknown;
        }
        let (a, b) = (self.range(left), self.range(right));
        match (field, a.overflow(op, signed, &b)) {
            (0, _) => a.binary(op, Flags::empty(), &b).into(),
            (_, Overflow::Never) => ConstantRange::from(ApInt::zero(1)).into(),
            _ => Belief::Overdefined,
        }
    }

    fn call(&mut self, call: Inst) -> Belief {
        let args = Values::from_slice(self.m.call_args(call));
        let intrinsic = self.m.called_intrinsic(call);
        if intrinsic == Some(Intrinsic::VSCALE) {
            return Query::default().facts(self.m).vscale_range(call.into()).into();
        }
        let Some(callee) = self
            .m
            .called_function(call)
            .filter(|&callee| !self.m.has_body(callee) && can_fold_call(self.m, call))
        else {
            return self.declared(call.into());
        };
        if args.iter().any(|&arg| self.belief(arg).is_pending()) {
            return Belief::Unknown;
        }
        if let Some(intrinsic) =
            intrinsic.filter(|_| args.iter().all(|&arg| self.m.is_int_like(self.m.ty(arg))))
        {
            let ranges: Vec<ConstantRange> = args.iter().map(|&arg| self.range(arg)).collect();
            if let Some(range) = ConstantRange::of_intrinsic(intrinsic, &ranges) {
                return range.into();
            }
        }
        let constants: Option<Values> = args
            .iter()
            .map(
                |&arg| if arg.as_metadata_arg().is_some() { Some(arg) } else { self.constant(arg) },
            )
            .collect();
        let folded = constants.and_then(|constants| fold_call(self.m, call, callee, &constants));
        folded.map_or_else(
            || self.declared(call.into()),
            |constant| Belief::of_constant(self.m, constant),
        )
    }
}

fn is_denormal(m: &Module, value: Value) -> bool {
    m.as_float(value).is_some_and(|float| float.is_denormal())
}
