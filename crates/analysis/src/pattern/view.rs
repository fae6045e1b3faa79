//! What compiled patterns call: for each head, the label and the operands of a value of that shape.

pub use wavepass_ir::{BinOp, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic};

use wavepass_ir::{Access, ApFloat, ApInt, Indices, Inst, Module, Op, Type, Value};

use super::Inspect;
pub use super::MinMax;

/// What stands at the root of a pattern: a value, or an operation that is no instruction yet.
pub trait Subject: Copy {
    fn op(self, m: &Module) -> Option<Op>;
    fn flags(self, m: &Module) -> Flags;
    fn ty(self, m: &Module) -> Type;
    fn with_operands<T>(self, m: &Module, read: impl FnOnce(&[Value]) -> T) -> T;

    /// The leading operands, if `label` takes the operation.
    #[inline]
    fn view<Label, const N: usize>(
        self,
        m: &Module,
        label: impl Fn(&Op) -> Option<Label>,
    ) -> View<Label, N> {
        leading(m, self, label(&self.op(m)?)?)
    }

    #[inline]
    fn intrinsic(self, m: &Module) -> Option<Intrinsic> {
        let Op::Call(site) = self.op(m)? else { return None };
        let callee = self.with_operands(m, |operands| operands.last()?.as_function())?;
        m[callee].intrinsic().filter(|_| m[callee].ty == site.ty)
    }
}

impl Subject for Value {
    #[inline]
    fn op(self, m: &Module) -> Option<Op> {
        m.op(self)
    }

    #[inline]
    fn flags(self, m: &Module) -> Flags {
        m.flags(self)
    }

    #[inline]
    fn ty(self, m: &Module) -> Type {
        m.ty(self)
    }

    #[inline]
    fn with_operands<T>(self, m: &Module, read: impl FnOnce(&[Value]) -> T) -> T {
        read(m.operands(self))
    }

    #[inline(always)]
    fn intrinsic(self, m: &Module) -> Option<Intrinsic> {
        m.called_intrinsic(self)
    }

    /// Patterns spend most of their time here, and nearly never on a constant expression.
    #[inline(always)]
    fn view<Label, const N: usize>(
        self,
        m: &Module,
        label: impl Fn(&Op) -> Option<Label>,
    ) -> View<Label, N> {
        #[cold]
        #[inline(never)]
        fn of_expression<Label, const N: usize>(
            m: &Module,
            value: Value,
            label: impl Fn(&Op) -> Option<Label>,
        ) -> View<Label, N> {
            leading(m, value, label(&m.op(value)?)?)
        }
        match self.as_inst() {
            Some(inst) => {
                let label = label(&m[inst].op)?;
                let (_, operands) = m.parts(inst);
                Some((label, *operands.first_chunk()?))
            }
            None if m.is_const_expr(self) => of_expression(m, self, label),
            None => None,
        }
    }
}

type View<Label, const N: usize> = Option<(Label, [Value; N])>;

/// The label of an operation that patterns try in both orders.
pub trait Swap: Sized {
    /// The label for the other order, if there is one.
    #[inline(always)]
    fn other_order(self) -> Option<Self> {
        Some(self)
    }
}

impl Swap for () {}
impl Swap for MinMax {}

impl Swap for BinOp {
    #[inline]
    fn other_order(self) -> Option<Self> {
        self.is_commutative().then_some(self)
    }
}

impl Swap for IntPredicate {
    #[inline]
    fn other_order(self) -> Option<Self> {
        Some(self.swapped())
    }
}

#[inline]
pub fn value(value: impl Into<Value>) -> Value {
    value.into()
}

#[inline]
pub fn attempt<T>(body: impl FnOnce() -> Option<T>) -> Option<T> {
    body()
}

#[inline]
fn leading<Label, const N: usize>(
    m: &Module,
    subject: impl Subject,
    label: Label,
) -> View<Label, N> {
    Some((label, subject.with_operands(m, |operands| operands.first_chunk().copied())?))
}

/// The heads that are one opcode, with what follows as their label and their leading operands.
macro_rules! opcodes {
    ($($head:ident: $op:pat => $label:expr, View<$kind:ty, $count:literal>;)*) => {$(
        #[inline]
        pub fn $head(m: &Module, subject: impl Subject) -> View<$kind, $count> {
            subject.view(m, |op| if let $op = *op { Some($label) } else { None })
        }
    )*};
}

opcodes! {
    binary: Op::Binary(op) => op, View<BinOp, 2>;
    cast: Op::Cast(op) => op, View<CastOp, 1>;
    icmp: Op::ICmp(predicate) => predicate, View<IntPredicate, 2>;
    fcmp: Op::FCmp(predicate) => predicate, View<FloatPredicate, 2>;
    select: Op::Select => (), View<(), 3>;
    freeze: Op::Freeze => (), View<(), 1>;
    any_gep: Op::Gep(source) => source, View<Type, 1>;
    load: Op::Load(access) => access, View<Access, 1>;
    store: Op::Store(access) => access, View<Access, 2>;
    extract: Op::ExtractElement => (), View<(), 2>;
    insert: Op::InsertElement => (), View<(), 3>;
    shuffle: Op::ShuffleVector(mask) => mask, View<Indices, 2>;
    extractvalue: Op::ExtractValue(path) => path, View<Indices, 1>;
    insertvalue: Op::InsertValue(path) => path, View<Indices, 2>;
    switch: Op::Switch => (), View<(), 1>;
}

pub use self::{binary as commuted, icmp as compare, logical as commuted_logical};

/// Most patterns ask for one opcode. With no label to return, the answer fits a register.
#[inline]
pub fn binary_of(m: &Module, subject: impl Subject, wanted: BinOp) -> Option<[Value; 2]> {
    let is_wanted = |op: &Op| matches!(*op, Op::Binary(op) if op == wanted).then_some(());
    subject.view(m, is_wanted).map(|((), operands)| operands)
}

#[inline]
pub fn cast_of(m: &Module, subject: impl Subject, wanted: CastOp) -> Option<[Value; 1]> {
    let is_wanted = |op: &Op| matches!(*op, Op::Cast(op) if op == wanted).then_some(());
    subject.view(m, is_wanted).map(|((), operands)| operands)
}

pub fn sum(m: &Module, subject: impl Subject) -> View<(), 2> {
    let (op, terms) = binary(m, subject)?;
    (op == BinOp::Add || subject.flags(m).contains(Flags::DISJOINT)).then_some(((), terms))
}

pub fn nuw_sum(m: &Module, subject: impl Subject) -> View<(), 2> {
    sum(m, subject).filter(|_| subject.flags(m).intersects(Flags::NUW | Flags::DISJOINT))
}

pub fn nsw_sum(m: &Module, subject: impl Subject) -> View<(), 2> {
    sum(m, subject).filter(|_| subject.flags(m).intersects(Flags::NSW | Flags::DISJOINT))
}

pub fn signext(m: &Module, value: Value) -> View<(), 1> {
    let (op, x) = m.as_cast(value)?;
    let is_signed = op == CastOp::SExt || (op == CastOp::ZExt && m.has_flags(value, Flags::NNEG));
    is_signed.then_some(((), [x]))
}

pub fn lanewise(m: &Module, value: Value) -> View<(), 1> {
    let (op, x) = m.as_cast(value)?;
    let keeps_lanes =
        m.is_vector(m.ty(x)) == m.is_vector(m.ty(value)) && m.width(x) == m.width(value);
    (op == CastOp::BitCast && keeps_lanes).then_some(((), [x]))
}

pub fn maybe_zext(m: &Module, value: Value) -> View<(), 1> {
    Some(((), [m.before_cast(value, CastOp::ZExt)]))
}

pub fn maybe_sext(m: &Module, value: Value) -> View<(), 1> {
    Some(((), [m.before_cast(value, CastOp::SExt)]))
}

pub fn maybe_trunc(m: &Module, value: Value) -> View<(), 1> {
    Some(((), [m.before_cast(value, CastOp::Trunc)]))
}

pub fn fneg(m: &Module, value: Value) -> View<(), 1> {
    Some(((), [m.as_fneg(value)?]))
}

pub fn logical(m: &Module, value: Value) -> View<BinOp, 2> {
    m.as_logical(value).map(|(op, p, q)| (op, [p, q]))
}

pub fn min_max(m: &Module, subject: impl Subject) -> View<MinMax, 2> {
    leading(m, subject, MinMax::of_intrinsic(subject.intrinsic(m)?)?)
}

pub fn extreme(m: &Module, value: Value) -> View<MinMax, 2> {
    m.as_min_max(value).map(|(kind, x, y)| (kind, [x, y]))
}

pub fn call<const N: usize>(m: &Module, subject: impl Subject) -> View<Intrinsic, N> {
    leading(m, subject, subject.intrinsic(m)?)
}

#[inline]
pub fn phi(m: &Module, value: Value) -> View<Inst, 0> {
    Some((m.as_phi(value)?, []))
}

pub fn gep(m: &Module, subject: impl Subject) -> View<Type, 2> {
    let Op::Gep(source) = subject.op(m)? else { return None };
    Some((source, subject.with_operands(m, |operands| operands.try_into().ok())?))
}

pub fn br(m: &Module, value: Value) -> View<(), 1> {
    m.as_conditional_branch(value.as_inst()?).map(|(condition, ..)| ((), [condition]))
}

#[inline]
pub fn int(m: &Module, value: Value) -> View<ApInt, 0> {
    Some((m.int_or_splat(value)?, []))
}

pub fn lax_int(m: &Module, value: Value) -> View<ApInt, 0> {
    Some((m.int_allowing_poison(value)?, []))
}

#[inline]
pub fn float(m: &Module, value: Value) -> View<ApFloat, 0> {
    Some((m.float_or_splat(value)?, []))
}

/// What each lane of a constant holds.
#[derive(Clone, Copy)]
pub enum Lanes {
    Zero,
    One,
    Ones,
    Sign,
    Width,
    Top,
    LaxTop,
    Undef,
    Poison,
    PositiveZero,
    NegativeZero,
    FloatZero,
    FloatOne,
}

impl Lanes {
    fn describes(self, m: &Module, constant: Value) -> bool {
        let is_top = |place: &ApInt| place.to_u32() == Some(place.bits() - 1);
        match self {
            Lanes::Zero => m.is_zero(constant),
            Lanes::One => m.is_one(constant),
            Lanes::Ones => m.is_ones(constant),
            Lanes::Sign => m.every_int(constant, &ApInt::is_signed_min),
            Lanes::Width => m.int_or_splat(constant).is_some_and(|n| n.to_u32() == Some(n.bits())),
            Lanes::Top => m.int_or_splat(constant).is_some_and(|n| is_top(&n)),
            Lanes::LaxTop => m.every_int(constant, &is_top),
            Lanes::Undef => m.is_undef_like(constant),
            Lanes::Poison => m.is_poison(constant),
            Lanes::PositiveZero => m.every_float(constant, &ApFloat::is_positive_zero),
            Lanes::NegativeZero => m.every_float(constant, &ApFloat::is_negative_zero),
            Lanes::FloatZero => m.every_float(constant, &ApFloat::is_zero),
            Lanes::FloatOne => m.float_or_splat(constant).is_some_and(|x| x.is_exactly(1.0)),
        }
    }
}

#[inline]
pub fn lanes(m: &Module, value: Value, wanted: Lanes) -> View<(), 0> {
    (value.is_constant() && wanted.describes(m, value)).then_some(((), []))
}

#[inline]
pub fn constant(_: &Module, value: Value) -> View<(), 1> {
    value.is_constant().then_some(((), [value]))
}

#[inline]
pub fn imm(m: &Module, value: Value) -> View<(), 1> {
    m.is_immediate(value).then_some(((), [value]))
}

pub fn splat(m: &Module, value: Value) -> View<(), 1> {
    (m.int_or_splat(value).is_some() || m.float_or_splat(value).is_some()).then_some(((), [value]))
}

#[inline]
pub fn once(m: &Module, value: Value) -> View<(), 1> {
    m.has_one_use(value).then_some(((), [value]))
}

#[inline]
pub fn boolean<S: Subject>(m: &Module, subject: S) -> Option<((), [S; 1])> {
    m.is_bool_like(subject.ty(m)).then_some(((), [subject]))
}

#[inline]
pub fn flagged<S: Subject>(m: &Module, subject: S, flag: Flags) -> Option<((), [S; 1])> {
    subject.flags(m).contains(flag).then_some(((), [subject]))
}
