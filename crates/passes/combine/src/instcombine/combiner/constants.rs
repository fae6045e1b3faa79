//! Making and folding constants for rules.

use wavepass_analysis::fold::{fold_intrinsic, fold_operation};
use wavepass_ir::ApFloat;

use crate::instcombine::prelude::*;

/// Methods of the module that need it mutably only to intern a constant.
macro_rules! interning {
    ($($name:ident($($parameter:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        pub fn $name(&mut self, $($parameter: $kind),*) -> $result {
            self.m.$name($($parameter),*)
        }
    )*};
}

impl Combiner<'_> {
    interning! {
        null(ty: Type) -> Value;
        undef(ty: Type) -> Value;
        poison(ty: Type) -> Value;
        const_u64(ty: Type, value: u64) -> Value;
        const_ap_int(value: ApInt) -> Value;
        const_f64(ty: Type, value: f64) -> Value;
        const_float(ty: Type, value: ApFloat) -> Value;
        const_vector(lanes: &[Value]) -> Value;
        const_elements(value: Value) -> Option<Values>;
        splat_value(value: Value) -> Option<Value>;
        splat_like(shape: Type, scalar: Value) -> Value;
        right_identity(op: BinOp, ty: Type) -> Option<Value>;
        fold_fneg(value: Value) -> Option<Value>;
        fold_icmp(predicate: IntPredicate, left: Value, right: Value) -> Option<Value>;
    }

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

    pub(super) fn typed(&mut self, ty: Type, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Int(int) => self.m.const_int(ty, int),
            Operand::Small(0) => self.m.null(ty),
            Operand::Small(int) => self.m.const_i64(ty, int),
        }
    }

    /// The result of the current comparison, in every lane.
    pub fn verdict(&mut self, holds: bool) -> Value {
        self.m.const_bool(self.m.ty(self.current), holds)
    }

    /// The argument by which an intrinsic names a register.
    pub fn register(&mut self, name: &str) -> Value {
        let name = self.m.md_string(name);
        let node = self.m.md_tuple(&[Some(name)]);
        self.m.metadata_arg(node)
    }

    /// A binary operation on two constants, unless it would remain an expression.
    pub fn fold(&mut self, op: BinOp, left: Value, right: Value) -> Option<Value> {
        fold_operation(self.m, Op::Binary(op), Flags::empty(), self.m.ty(left), &[left, right])
            .filter(|&x| self.is_immediate(x))
    }

    /// A cast of a constant.
    pub fn fold_cast_to(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        fold_operation(self.m, Op::Cast(op), Flags::empty(), to, &[value])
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

    /// A constant with a stand-in for each undefined lane, which `choose` picks given all lanes.
    pub fn with_lanes_defined(
        &mut self,
        constant: Value,
        choose: impl FnOnce(&mut Self, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        if !self.has_undefined_lane(constant) {
            return Some(constant);
        }
        let lanes = self.m.const_elements(constant)?;
        let stand_in = choose(self, &lanes)?;
        let defined = |&lane: &Value| if self.is_undef_or_poison(lane) { stand_in } else { lane };
        let lanes: Values = lanes.iter().map(defined).collect();
        Some(self.m.const_vector(&lanes))
    }

    /// A constant, with `undef` in each lane in which `other` is undefined.
    pub fn undefined_like(&mut self, constant: Value, other: Value) -> Value {
        let merge = &mut |m: &mut Module, pair: &[Value]| {
            let is_lost = m.is_undef_or_poison(pair[1]) && !m.is_undef_or_poison(pair[0]);
            Some(if is_lost { m.undef(m.ty(pair[0])) } else { pair[0] })
        };
        let has_gaps = self.is_vector(self.ty(other)) && self.has_undefined_lane(other);
        has_gaps.then(|| self.m.map_lanes(&[constant, other], merge)).flatten().unwrap_or(constant)
    }

    /// Whether two integer constants agree in each lane in which neither is poison.
    pub fn are_equal_lanes(&mut self, a: Value, b: Value) -> bool {
        a == b
            || self
                .fold_icmp(Eq, a, b)
                .is_some_and(|same| self.is_poison(same) || self.is_one(same))
    }

    /// A constant with `stand_in` in each lane that is undefined.
    pub fn filled(&mut self, constant: Value, stand_in: i64) -> Option<Value> {
        let ty = self.scalar_type(self.ty(constant));
        self.with_lanes_defined(constant, |c, _| Some(c.m.const_i64(ty, stand_in)))
    }

    /// The constant of type `narrow` that `extension` turns into `constant`.
    pub fn narrowed_constant(
        &mut self,
        constant: Value,
        narrow: Type,
        extension: CastOp,
    ) -> Option<Value> {
        let cut = self.fold_cast_to(Trunc, constant, narrow)?;
        (self.fold_cast_to(extension, cut, self.ty(constant))? == constant).then_some(cut)
    }

    pub fn fold_op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        fold_operation(self.m, op, Flags::empty(), ty, operands)
    }

    /// An intrinsic on constants, whose result has the type of the first.
    pub fn fold_call(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Value> {
        fold_intrinsic(self.m, intrinsic, self.m.ty(args[0]), args, None)
    }
}
