//! Lists of rules, with an index from opcodes to the few rules that can match.
//!
//! A subject has five keys: its own opcode, those of three operands, and its intrinsic. For each
//! key the index holds the set of rules that allow it, so choosing costs the same however long
//! the list is.

use wavepass_ir::{BinOp, CastOp, Intrinsic, Module, Op, Value};

use super::Subject;

const KEY_COUNT: usize = 5;
const KIND_COUNT: usize = u64::BITS as usize;

/// A set of opcodes. Intrinsics share its bits among them, so a set of those may hold too many.
#[derive(Clone, Copy)]
pub struct Kinds(u64);

impl Kinds {
    const FIRST_CAST: u32 = BinOp::ALL.len() as u32;
    const FIRST_OTHER: u32 = Self::FIRST_CAST + CastOp::ALL.len() as u32;

    pub const NONE: Kinds = Kinds(0);
    pub const ANY: Kinds = Kinds(u64::MAX);
    pub const BINARY: Kinds = Kinds((1 << Self::FIRST_CAST) - 1);
    pub const CAST: Kinds = Kinds((1 << Self::FIRST_OTHER) - (1 << Self::FIRST_CAST));
    pub const ICMP: Kinds = Self::other(0);
    pub const FCMP: Kinds = Self::other(1);
    pub const SELECT: Kinds = Self::other(2);
    pub const CALL: Kinds = Self::other(3);
    pub const PHI: Kinds = Self::other(4);
    pub const FREEZE: Kinds = Self::other(5);
    pub const GEP: Kinds = Self::other(6);
    pub const LOAD: Kinds = Self::other(7);
    pub const STORE: Kinds = Self::other(8);
    pub const EXTRACT: Kinds = Self::other(9);
    pub const INSERT: Kinds = Self::other(10);
    pub const SHUFFLE: Kinds = Self::other(11);
    pub const EXTRACT_VALUE: Kinds = Self::other(12);
    pub const INSERT_VALUE: Kinds = Self::other(13);
    pub const BRANCH: Kinds = Self::other(14);
    pub const SWITCH: Kinds = Self::other(15);
    pub const CONSTANT: Kinds = Self::other(16);
    const UNARY_MINUS: Kinds = Self::other(17);
    /// Both a constant and an operation, so every rule allows it.
    const EXPRESSION: Kinds = Self::other(18);
    const UNLISTED: Kinds = Self::other(19);

    pub const SUM: Kinds = Self::binary(BinOp::Add).or(Self::binary(BinOp::Or));
    pub const FNEG: Kinds = Self::UNARY_MINUS.or(Self::binary(BinOp::FSub));
    pub const LOGICAL: Kinds =
        Self::SELECT.or(Self::binary(BinOp::And)).or(Self::binary(BinOp::Or));
    pub const EXTREME: Kinds = Self::SELECT.or(Self::CALL);

    /// The last bit of the key for callees stands for all that calls no intrinsic.
    pub const NO_INTRINSIC: Kinds = Kinds(1 << (KIND_COUNT - 1));
    pub const ANY_INTRINSIC: Kinds = Kinds(!Self::NO_INTRINSIC.0);
    pub const MIN_MAX: Kinds = Self::intrinsic(Intrinsic::UMIN)
        .or(Self::intrinsic(Intrinsic::UMAX))
        .or(Self::intrinsic(Intrinsic::SMIN))
        .or(Self::intrinsic(Intrinsic::SMAX));
    pub const MIN_MAX_OR_NONE: Kinds = Self::MIN_MAX.or(Self::NO_INTRINSIC);

    pub const fn binary(op: BinOp) -> Kinds {
        Kinds(1 << op as u32)
    }

    pub const fn cast(op: CastOp) -> Kinds {
        Kinds(1 << (Self::FIRST_CAST + op as u32))
    }

    pub const fn intrinsic(intrinsic: Intrinsic) -> Kinds {
        Kinds(1 << (intrinsic.index() % (KIND_COUNT - 1)))
    }

    const fn other(number: u32) -> Kinds {
        Kinds(1 << (Self::FIRST_OTHER + number))
    }

    pub const fn or(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    /// The number of the one kind that `op` has.
    #[inline(always)]
    fn number_of(op: &Op) -> usize {
        let member = match *op {
            Op::Binary(op) => op as usize,
            Op::Cast(op) => op as usize,
            _ => 0,
        };
        Self::family_of(op).number() + member
    }

    /// On its own this is a table. Inlined, it becomes a jump that is hard to predict.
    #[inline(never)]
    fn family_of(op: &Op) -> Kinds {
        match op {
            Op::Binary(_) => Self::BINARY,
            Op::Cast(_) => Self::CAST,
            Op::FNeg => Self::UNARY_MINUS,
            Op::ICmp(_) => Self::ICMP,
            Op::FCmp(_) => Self::FCMP,
            Op::Select => Self::SELECT,
            Op::Call(_) => Self::CALL,
            Op::Phi => Self::PHI,
            Op::Freeze => Self::FREEZE,
            Op::Gep(_) => Self::GEP,
            Op::Load(_) => Self::LOAD,
            Op::Store(_) => Self::STORE,
            Op::ExtractElement => Self::EXTRACT,
            Op::InsertElement => Self::INSERT,
            Op::ShuffleVector(_) => Self::SHUFFLE,
            Op::ExtractValue(_) => Self::EXTRACT_VALUE,
            Op::InsertValue(_) => Self::INSERT_VALUE,
            Op::Br => Self::BRANCH,
            Op::Switch => Self::SWITCH,
            _ => Self::UNLISTED,
        }
    }

    #[inline(always)]
    fn number_of_operand(m: &Module, operand: Option<&Value>) -> usize {
        match operand.copied() {
            Some(operand) if let Some(inst) = operand.as_inst() => Self::number_of(&m[inst].op),
            Some(operand) if m.is_const_expr(operand) => Self::EXPRESSION.number(),
            Some(operand) if operand.is_constant() => Self::CONSTANT.number(),
            _ => Self::UNLISTED.number(),
        }
    }

    /// The number of the first kind in this set.
    #[inline(always)]
    const fn number(self) -> usize {
        self.0.trailing_zeros() as usize % KIND_COUNT
    }
}

/// The keys that a rule allows. It is derived from the patterns, and may pass more than they match.
#[derive(Clone, Copy)]
pub struct Filter {
    keys: [Kinds; KEY_COUNT],
    /// Whether the first two operands may also come the other way round.
    commutes: bool,
}

impl Filter {
    pub const NONE: Filter = Filter { keys: [Kinds::NONE; KEY_COUNT], commutes: false };
    pub const ANY: Filter = Filter { keys: [Kinds::ANY; KEY_COUNT], commutes: false };

    pub const fn new(
        subject: Kinds,
        [a, b, c]: [Kinds; 3],
        callees: Kinds,
        commutes: bool,
    ) -> Filter {
        let also = Kinds::EXPRESSION;
        Filter { keys: [subject, a.or(also), b.or(also), c.or(also), callees], commutes }
    }

    /// Passes what either passes. "The first operand is this, or the second is" would pass
    /// everything if it were joined place by place, and so is tried as a commuted pair too.
    pub const fn or(self, other: Filter) -> Filter {
        let [subject, a, b, c, callees] = other.keys;
        let swapped = Filter { keys: [subject, b, a, c, callees], commutes: true };
        let (straight, crossed) = (self.join(other), self.join(swapped));
        if crossed.pair_count() < straight.pair_count() { crossed } else { straight }
    }

    /// How many pairs of kinds pass as the first two operands.
    const fn pair_count(self) -> u32 {
        let [_, Kinds(a), Kinds(b), ..] = self.keys;
        let (in_place, symmetric) = (a.count_ones() * b.count_ones(), (a & b).count_ones().pow(2));
        if self.commutes { 2 * in_place - symmetric } else { in_place }
    }

    const fn join(mut self, other: Filter) -> Filter {
        let mut key = 0;
        while key < KEY_COUNT {
            self.keys[key] = self.keys[key].or(other.keys[key]);
            key += 1;
        }
        Filter { commutes: self.commutes || other.commutes, ..self }
    }
}

pub struct Rule<F> {
    pub name: &'static str,
    pub apply: F,
}

/// Rules in the order in which they are tried, with an index that picks those that may match.
pub struct RuleList<F: 'static> {
    pub rules: &'static [Rule<F>],
    /// Held apart from the pointers, which the loader must write, so that its pages stay untouched.
    pub index: &'static Index,
}

pub struct Index {
    /// For each key and each kind, a bit for every rule that allows it.
    allowing: [[u64; KIND_COUNT]; KEY_COUNT],
    commuting: u64,
}

impl Index {
    pub const fn of(filters: &[Filter]) -> Self {
        assert!(
            filters.len() <= u64::BITS as usize,
            "move some rules to a list that one rule applies"
        );
        let (mut allowing, mut commuting) = ([[0; KIND_COUNT]; KEY_COUNT], 0);
        let mut rule = 0;
        while rule < filters.len() {
            let filter = filters[rule];
            commuting |= (filter.commutes as u64) << rule;
            let mut cell = 0;
            while cell < KEY_COUNT * KIND_COUNT {
                let (key, kind) = (cell / KIND_COUNT, cell % KIND_COUNT);
                allowing[key][kind] |= (filter.keys[key].0 >> kind & 1) << rule;
                cell += 1;
            }
            rule += 1;
        }
        Index { allowing, commuting }
    }
}

/// The kinds of one subject, by which any list picks its rules.
#[derive(Clone, Copy)]
pub struct Keys([u8; KEY_COUNT]);

impl Keys {
    #[inline]
    pub fn of(m: &Module, subject: impl Subject) -> Keys {
        let (op, callee) = (subject.op(m), subject.intrinsic(m));
        subject.with_operands(m, |operands| Self::of_parts(m, op.as_ref(), operands, callee))
    }

    fn of_parts(
        m: &Module,
        op: Option<&Op>,
        operands: &[Value],
        callee: Option<Intrinsic>,
    ) -> Keys {
        Keys([
            op.map_or(Kinds::UNLISTED.number(), Kinds::number_of) as u8,
            Kinds::number_of_operand(m, operands.first()) as u8,
            Kinds::number_of_operand(m, operands.get(1)) as u8,
            Kinds::number_of_operand(m, operands.get(2)) as u8,
            callee.map_or(Kinds::NO_INTRINSIC, Kinds::intrinsic).number() as u8,
        ])
    }
}

impl Index {
    fn pick(&self, Keys([own, a, b, c, callee]): Keys) -> u64 {
        let allowing = |key: usize, kind: u8| self.allowing[key][usize::from(kind) % KIND_COUNT];
        let in_place = allowing(1, a) & allowing(2, b);
        let swapped = allowing(1, b) & allowing(2, a) & self.commuting;
        allowing(0, own) & (in_place | swapped) & allowing(3, c) & allowing(4, callee)
    }
}

impl<F> RuleList<F> {
    /// The rules that may match a subject with these keys, in order.
    #[inline(always)]
    pub fn candidates(&self, keys: Keys) -> Candidates<F> {
        Candidates { rules: self.rules, left: self.index.pick(keys) }
    }
}

pub struct Candidates<F: 'static> {
    rules: &'static [Rule<F>],
    left: u64,
}

impl<F> Iterator for Candidates<F> {
    type Item = &'static Rule<F>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let rule = self.rules.get(self.left.trailing_zeros() as usize)?;
        self.left &= self.left - 1;
        Some(rule)
    }
}

/// A [`RuleList`](crate::pattern::RuleList) of functions that are marked `#[rule]`.
#[macro_export]
macro_rules! rules {
    ($($rule:path),+ $(,)?) => {
        $crate::pattern::RuleList {
            rules: &[$($crate::pattern::Rule { name: <$rule>::NAME, apply: $rule }),+],
            index: &$crate::pattern::Index::of(&[$(<$rule>::FILTER),+]),
        }
    };
}
