//! A builder for long sequences of unnamed instructions, which can heed `strictfp`.

use std::ops::{Deref, DerefMut};

use wavepass_ir::{
    AttrKind, AttrPlace, BinOp, Block, Builder, CastOp, FloatPredicate, Inst, IntPredicate,
    Intrinsic, Module, Position, Type, Value,
};

pub(crate) struct Emitter<'m> {
    builder: Builder<'m>,
    /// Whether arithmetic on floats is by the constrained intrinsics.
    is_strict: bool,
}

impl<'m> Deref for Emitter<'m> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'m> Emitter<'m> {
    pub fn at(m: &'m mut Module, position: impl Into<Position>) -> Self {
        Self { builder: m.build_at(position), is_strict: false }
    }

    /// Before `inst`, and with its fast-math flags.
    pub fn with_flags_of(m: &'m mut Module, inst: Inst) -> Self {
        let mut e = Self::at(m, inst);
        e.fast_math = e[inst].flags.fast_math();
        e
    }

    /// Before `inst`, and strict if its function is.
    pub fn heeding_strictness(m: &'m mut Module, inst: Inst) -> Self {
        let is_strict =
            m.function_of(inst).is_some_and(|it| m.function_has_attr(it, AttrKind::StrictFP));
        Self { is_strict, ..Self::at(m, inst) }
    }

    pub fn append_to(&mut self, block: Block) {
        self.position = Some(Position::End(block));
    }

    /// A new empty block before `next`.
    pub fn block_before(&mut self, next: Block, name: &str) -> Block {
        let (function, origin) = (self.function_of(next), self.origin);
        let block = self.add_block(function.expect("the block is placed"), name, Some(next));
        self.set_block_origin(block, origin);
        block
    }

    /// Moves `first` and all after it to a new block, and goes on at the open end of the old one.
    pub fn cut_before(&mut self, first: Inst, name: &str) -> Block {
        let head = self.block_of(first);
        let tail = self.split_block(first.into(), name);
        let jump = self.terminator(head);
        self.erase_inst(jump);
        self.append_to(head);
        tail
    }

    pub fn word(&mut self, value: i32) -> Value {
        self.const_i64(Type::I32, value.into())
    }

    /// `op` without a name.
    pub fn apply(&mut self, op: BinOp, left: Value, right: Value) -> Value {
        self.apply_named(op, left, right, "")
    }

    pub fn apply_named(&mut self, op: BinOp, left: Value, right: Value, name: &str) -> Value {
        let intrinsic = match op {
            BinOp::FAdd if self.is_strict => Intrinsic::EXPERIMENTAL_CONSTRAINED_FADD,
            BinOp::FSub if self.is_strict => Intrinsic::EXPERIMENTAL_CONSTRAINED_FSUB,
            BinOp::FMul if self.is_strict => Intrinsic::EXPERIMENTAL_CONSTRAINED_FMUL,
            _ => return self.binary(op, left, right, name),
        };
        let args = [left, right, self.text("round.dynamic"), self.text("fpexcept.strict")];
        self.intrinsic_named(intrinsic, &[self.ty(left)], &args, name)
    }

    /// With an integer constant on the right.
    pub fn apply_const(&mut self, op: BinOp, left: Value, right: i64) -> Value {
        let ty = self.ty(left);
        let right = self.const_i64(ty, right);
        self.apply(op, left, right)
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.icmp(predicate, left, right, "")
    }

    pub fn compare_to_zero(&mut self, predicate: IntPredicate, value: Value) -> Value {
        let ty = self.ty(value);
        let zero = self.null(ty);
        self.compare(predicate, value, zero)
    }

    pub fn compare_to_float(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: f64,
    ) -> Value {
        let right = self.float_like(left, right);
        self.fcmp(predicate, left, right, "")
    }

    /// A constant of the type of `model`.
    pub fn float_like(&mut self, model: Value, value: f64) -> Value {
        let ty = self.ty(model);
        self.const_f64(ty, value)
    }

    pub fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.select(condition, yes, no, "")
    }

    pub fn convert(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if !(self.is_strict && op == CastOp::UIToFP) {
            return self.cast(op, value, to, "");
        }
        let args = [value, self.text("round.dynamic"), self.text("fpexcept.strict")];
        self.intrinsic(Intrinsic::EXPERIMENTAL_CONSTRAINED_UITOFP, &[to, self.ty(value)], &args)
    }

    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        self.int_cast(value, to, signed, "")
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type], args: &[Value]) -> Value {
        self.intrinsic_named(intrinsic, overloads, args, "")
    }

    pub fn intrinsic_named(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
        args: &[Value],
        name: &str,
    ) -> Value {
        let call = self.call_intrinsic(intrinsic, overloads, args, name);
        if self.is_strict {
            self.add_call_attr(call, AttrPlace::Function, AttrKind::StrictFP);
        }
        call.into()
    }

    /// An intrinsic that is overloaded on the type of its first argument alone.
    pub fn math(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Value {
        let constrained = match intrinsic {
            Intrinsic::MAXNUM if self.is_strict => Intrinsic::EXPERIMENTAL_CONSTRAINED_MAXNUM,
            Intrinsic::MINNUM if self.is_strict => Intrinsic::EXPERIMENTAL_CONSTRAINED_MINNUM,
            _ => return self.intrinsic(intrinsic, &[self.ty(args[0])], args),
        };
        let args = [args[0], args[1], self.text("fpexcept.strict")];
        self.intrinsic(constrained, &[self.ty(args[0])], &args)
    }

    fn text(&mut self, text: &str) -> Value {
        let md = self.md_string(text);
        self.metadata_arg(md)
    }

    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        let index = self.const_u64(Type::I64, index.into());
        self.extract_element(vector, index, "")
    }

    pub fn with_lane(&mut self, vector: Value, index: u32, lane: Value) -> Value {
        let index = self.const_u64(Type::I64, index.into());
        self.insert_element(vector, lane, index, "")
    }

    /// The lanes of a vector, or a scalar as it is.
    pub fn scatter(&mut self, value: Value) -> Vec<Value> {
        match self.fixed_lanes(self.ty(value)) {
            Some(count) => (0..count).map(|index| self.lane(value, index)).collect(),
            None => vec![value],
        }
    }

    /// The reverse of [`Self::scatter`].
    pub fn gather(&mut self, ty: Type, lanes: &[Value]) -> Value {
        if !self.is_vector(ty) {
            return lanes[0];
        }
        let empty = self.poison(ty);
        (0..).zip(lanes).fold(empty, |vector, (index, &lane)| self.with_lane(vector, index, lane))
    }

    pub fn map_lanes_of(
        &mut self,
        value: Value,
        each: &dyn Fn(&mut Self, Value) -> Value,
    ) -> Value {
        let lanes: Vec<Value> = self.scatter(value).into_iter().map(|it| each(self, it)).collect();
        self.gather(self.ty(value), &lanes)
    }

    /// A shuffle of one vector.
    pub fn pick_lanes(&mut self, vector: Value, mask: &[u32], name: &str) -> Value {
        let ty = self.ty(vector);
        let nothing = self.poison(ty);
        self.shuffle(vector, nothing, mask, name)
    }
}
