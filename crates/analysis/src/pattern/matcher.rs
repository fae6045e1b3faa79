//! The backtracking matcher behind the pattern macros.

pub use wavepass_ir as ir;
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, IntPredicate, Intrinsic, Module, Op, Value};

use super::{Inspect, MinMax};

#[derive(Clone, Copy)]
pub enum Pattern<'a> {
    Variable(u8),
    Is(Value),
    Int,
    Either(&'a [Pattern<'a>; 2]),
    /// A value of some shape, whose parts match in turn.
    Node(Shape, &'a [Pattern<'a>]),
}

impl Pattern<'_> {
    pub const fn variable(name: &str) -> Self {
        assert!(name.len() == 1, "a pattern variable is one letter");
        Pattern::Variable(name.as_bytes()[0])
    }

    pub const fn total(parts: &[(u32, usize)]) -> (u32, usize) {
        let [first, rest @ ..] = parts else { return (0, 0) };
        let rest = Self::total(rest);
        (first.0 | rest.0, first.1 + rest.1)
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Zero,
    One,
    Ones,
    Sign,
    Undef,
    FloatZero,
    PositiveZero,
    NegativeZero,
    FloatOne,
    Immediate,
    Once,
    Both,
    Flagged(Flags),
    Binary(BinOp),
    Cast(CastOp),
    Compare(IntPredicate),
    MinMax(MinMax),
    Call(Intrinsic),
    Logical(BinOp),
    Extension,
    RightShift,
    Sum,
    FNeg,
    Select,
    Freeze,
    Extract,
    Insert,
}

macro_rules! heads {
    ($($variant:ident($kind:ident): $($head:ident = $detail:ident),*;)*) => {
        /// The words that may open a pattern.
        #[expect(non_upper_case_globals)]
        impl Shape {
            $($(pub const $head: Shape = Shape::$variant($kind::$detail);)*)*
        }
    };
}

heads! {
    Binary(BinOp): add = Add, sub = Sub, mul = Mul, udiv = UDiv, sdiv = SDiv, urem = URem,
        srem = SRem, shl = Shl, lshr = LShr, ashr = AShr, and = And, or = Or, xor = Xor,
        fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv;
    Cast(CastOp): trunc = Trunc, zext = ZExt, sext = SExt, bitcast = BitCast, fpext = FPExt,
        fptrunc = FPTrunc, sitofp = SIToFP, uitofp = UIToFP, ptrtoint = PtrToInt,
        inttoptr = IntToPtr;
    Compare(IntPredicate): eq = Eq, ne = Ne, ult = Ult, ule = Ule, ugt = Ugt, uge = Uge,
        slt = Slt, sle = Sle, sgt = Sgt, sge = Sge;
    MinMax(MinMax): umin = UMin, umax = UMax, smin = SMin, smax = SMax;
    Logical(BinOp): land = And, lor = Or;
    Flagged(Flags): nsw = NSW, nuw = NUW, exact = EXACT, disjoint = DISJOINT, nneg = NNEG,
        reassoc = REASSOC;
    Call(Intrinsic): fabs = FABS;
}

#[expect(non_upper_case_globals)]
impl Shape {
    pub const imm: Shape = Shape::Immediate;
    pub const once: Shape = Shape::Once;
    pub const ext: Shape = Shape::Extension;
    pub const shr: Shape = Shape::RightShift;
    pub const sum: Shape = Shape::Sum;
    pub const fneg: Shape = Shape::FNeg;
    pub const select: Shape = Shape::Select;
    pub const freeze: Shape = Shape::Freeze;
    pub const extract: Shape = Shape::Extract;
    pub const insert: Shape = Shape::Insert;
}

/// The parts of a value, and whether the first two may change places.
type Parts = ([Value; 3], bool);

impl Shape {
    fn parts(self, m: &Module, value: Value) -> Option<Parts> {
        let itself = |holds: bool| holds.then_some(([value; 3], false));
        let pair = |left, right, commutes| Some(([left, right, value], commutes));
        let operands = |holds: bool, commutes: bool| {
            let operands = holds.then(|| m.operands(value))?;
            let at = |index: usize| operands.get(index).copied().unwrap_or(value);
            Some(([at(0), at(1), at(2)], commutes))
        };
        match self {
            Shape::Any | Shape::Both => itself(true),
            Shape::Zero => itself(m.is_zero(value)),
            Shape::One => itself(m.is_one(value)),
            Shape::Ones => itself(m.is_ones(value)),
            Shape::Sign => itself(m.every_int(value, &ApInt::is_signed_min)),
            Shape::Undef => itself(m.is_undef_like(value)),
            Shape::FloatZero => itself(m.every_float(value, &|x| x.is_zero())),
            Shape::PositiveZero => itself(m.every_float(value, &|x| x.is_positive_zero())),
            Shape::NegativeZero => itself(m.every_float(value, &|x| x.is_negative_zero())),
            Shape::FloatOne => itself(m.float_or_splat(value).is_some_and(|x| x.is_exactly(1.0))),
            Shape::Immediate => itself(m.is_immediate(value)),
            Shape::Once => itself(m.has_one_use(value)),
            Shape::Flagged(flags) => itself(m.has_flags(value, flags)),
            Shape::Binary(op) => operands(m.is_binary(value, op), op.is_commutative()),
            Shape::Cast(op) => operands(m.as_cast(value)?.0 == op, false),
            Shape::Compare(wanted) => match m.as_icmp(value)? {
                (found, left, right) if found == wanted => pair(left, right, found.is_equality()),
                (found, left, right) if found.swapped() == wanted => pair(right, left, false),
                _ => None,
            },
            Shape::MinMax(wanted) => {
                let (_, left, right) = m.as_min_max(value).filter(|found| found.0 == wanted)?;
                pair(left, right, true)
            }
            Shape::Call(intrinsic) => operands(m.called_intrinsic(value)? == intrinsic, false),
            Shape::Logical(wanted) => {
                let (_, left, right) = m.as_logical(value).filter(|found| found.0 == wanted)?;
                pair(left, right, true)
            }
            Shape::Extension => {
                operands(matches!(m.as_cast(value)?.0, CastOp::ZExt | CastOp::SExt), false)
            }
            Shape::RightShift => {
                operands(matches!(m.as_binary(value)?.0, BinOp::LShr | BinOp::AShr), false)
            }
            Shape::Sum => operands(
                m.is_binary(value, BinOp::Add) || m.has_flags(value, Flags::DISJOINT),
                true,
            ),
            Shape::FNeg => pair(m.as_fneg(value)?, value, false),
            Shape::Select => operands(matches!(m.op(value)?, Op::Select), false),
            Shape::Freeze => operands(matches!(m.op(value)?, Op::Freeze), false),
            Shape::Extract => operands(matches!(m.op(value)?, Op::ExtractElement), false),
            Shape::Insert => operands(matches!(m.op(value)?, Op::InsertElement), false),
        }
    }
}

const MAX_BINDINGS: usize = 8;
/// The name under which integers are bound.
const INT: u8 = 0;

/// What a match has bound, in the order of the pattern.
pub struct Found {
    bindings: [(u8, Value); MAX_BINDINGS],
    len: usize,
}

/// What is left to match: each pattern against the value beside it, and then `rest`.
#[derive(Clone, Copy)]
struct Goals<'a> {
    patterns: &'a [Pattern<'a>],
    values: &'a [Value],
    rest: Option<&'a Goals<'a>>,
}

pub fn search(m: &Module, value: Value, pattern: &Pattern<'_>) -> Option<Found> {
    let mut found = Found { bindings: [(INT, value); MAX_BINDINGS], len: 0 };
    let goals = Goals { patterns: std::slice::from_ref(pattern), values: &[value], rest: None };
    found.solve(m, goals).then_some(found)
}

impl Found {
    fn solve(&mut self, m: &Module, goals: Goals<'_>) -> bool {
        let [pattern, patterns @ ..] = goals.patterns else {
            return goals.rest.is_none_or(|&rest| self.solve(m, rest));
        };
        let value = goals.values[0];
        let rest = Goals { patterns, values: &goals.values[1..], rest: goals.rest };
        match *pattern {
            Pattern::Is(wanted) => value == wanted && self.solve(m, rest),
            Pattern::Int => m.int_or_splat(value).is_some() && self.bind(m, INT, value, rest),
            Pattern::Variable(name) => match self.bound().find(|binding| binding.0 == name) {
                Some((_, wanted)) => value == wanted && self.solve(m, rest),
                None => self.bind(m, name, value, rest),
            },
            Pattern::Either(options) => options.chunks(1).any(|patterns| {
                self.solve(m, Goals { patterns, values: &[value], rest: Some(&rest) })
            }),
            Pattern::Node(shape, patterns) => {
                let Some(([a, b, c], commutes)) = shape.parts(m, value) else { return false };
                let rest = Some(&rest);
                self.solve(m, Goals { patterns, values: &[a, b, c], rest })
                    || (commutes && self.solve(m, Goals { patterns, values: &[b, a, c], rest }))
            }
        }
    }

    fn bind(&mut self, m: &Module, name: u8, value: Value, rest: Goals<'_>) -> bool {
        self.bindings[self.len] = (name, value);
        self.len += 1;
        let solved = self.solve(m, rest);
        self.len -= usize::from(!solved);
        solved
    }

    fn bound(&self) -> std::iter::Copied<std::slice::Iter<'_, (u8, Value)>> {
        self.bindings[..self.len].iter().copied()
    }

    #[inline(never)]
    pub fn values<const N: usize>(&self) -> [Value; N] {
        let mut values = self.bound().filter(|binding| binding.0 != INT);
        std::array::from_fn(|_| values.next().expect("every variable is bound").1)
    }

    #[inline(never)]
    pub fn ints<const N: usize>(&self, m: &Module) -> [ApInt; N] {
        let bound = self.bound().filter(|binding| binding.0 == INT);
        let mut ints = bound.filter_map(|binding| m.int_or_splat(binding.1));
        std::array::from_fn(|_| ints.next().expect("every integer is bound"))
    }
}
