//! The expressions themselves, and how they are uniqued.

use bitflags::bitflags;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavepass_ir::{ApInt, Block, Flags, Inst, Type, Value};

use super::placement::{Availability, Variance};
use super::{Solver, Store};
use crate::pattern::MinMax;
use crate::{ConstantRange, Cycle};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Expr(u32);

impl Expr {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Terms = SmallVec<[Expr; 4]>;

/// In the order that the terms of a sum or a product take.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub enum Kind {
    Constant,
    Trunc,
    ZExt,
    SExt,
    Sum,
    Product,
    /// Unsigned.
    Quotient,
    /// `{start,+,step,+,...}`: on each trip round its loop, every term grows by the next.
    Recurrence,
    UMax,
    SMax,
    UMin,
    SMin,
    /// An unsigned minimum that stops at the first zero, and so hides poison after it.
    LazyUMin,
    PtrToInt,
    /// A value of the IR that is not looked into.
    Opaque,
}

impl Kind {
    /// For the four plain ones.
    pub fn as_min_max(self) -> Option<MinMax> {
        [MinMax::UMin, MinMax::UMax, MinMax::SMin, MinMax::SMax]
            .into_iter()
            .find(|&it| Self::from(it) == self)
    }

    pub fn extension(signed: bool) -> Self {
        if signed { Self::SExt } else { Self::ZExt }
    }

    pub(super) fn is_resize(self) -> bool {
        matches!(self, Self::Trunc | Self::ZExt | Self::SExt)
    }
}

impl From<MinMax> for Kind {
    fn from(kind: MinMax) -> Self {
        [Self::UMin, Self::UMax, Self::SMin, Self::SMax][kind as usize]
    }
}

bitflags! {
    /// The ways in which an expression is known not to wrap.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Wrap: u8 {
        /// A recurrence never comes round to its start. Either of the others implies it.
        const NW = 1;
        const NUW = 2;
        const NSW = 4;
    }
}

impl Wrap {
    pub const ANY: Self = Self::empty();
    pub const BOTH: Self = Self::NUW.union(Self::NSW);

    pub fn of_sign(signed: bool) -> Self {
        if signed { Self::NSW } else { Self::NUW }
    }

    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::ANY }
    }

    pub fn of_flags(flags: Flags) -> Self {
        Self::NUW.when(flags.contains(Flags::NUW)) | Self::NSW.when(flags.contains(Flags::NSW))
    }

    pub fn flags(self) -> Flags {
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, self.contains(Self::NUW));
        flags.set(Flags::NSW, self.contains(Self::NSW));
        flags
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Detail {
    None,
    Int(ApInt),
    Value(Value),
    Loop(Cycle),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    kind: Kind,
    bits: u32,
    detail: Detail,
    terms: Terms,
}

/// An expression, whether it is sign-extended, and to how many bits.
pub(super) type Extension = (Expr, bool, u32);

pub struct Node {
    pub kind: Kind,
    /// For a pointer, those of its index.
    pub bits: u32,
    /// The type, if it is a pointer's.
    pub pointer: Option<Type>,
    pub terms: Terms,
    pub wrap: Wrap,
    /// How many nodes it has when it is written out.
    pub size: u32,
    pub(super) height: u32,
    pub(super) detail: Detail,
    pub has_recurrence: bool,
    pub(super) users: Vec<Expr>,
    pub(super) memo: Memo,
}

/// What has been worked out of an expression, and goes when it is forgotten.
#[derive(Default)]
pub(super) struct Memo {
    pub values: SmallVec<[Value; 2]>,
    /// Unsigned, then signed.
    pub ranges: [Option<ConstantRange>; 2],
    pub multiple: Option<ApInt>,
    pub tried_by_induction: Wrap,
    /// `None` while it is being worked out.
    pub seen_from: Vec<(Option<Cycle>, Option<Expr>)>,
    pub dependents: Vec<Dependent>,
    /// The last answers, each with the version of the function that it is for.
    pub variance: Option<(u32, Cycle, Variance)>,
    pub availability: Option<(u32, Block, Availability)>,
}

/// A remembered answer that is the expression.
pub(super) enum Dependent {
    SeenFrom(Expr, Option<Cycle>),
    Trips(Cycle, bool),
    Extension(Extension),
}

impl Node {
    pub fn int(&self) -> Option<&ApInt> {
        if let Detail::Int(int) = &self.detail { Some(int) } else { None }
    }

    pub fn value(&self) -> Option<Value> {
        if let Detail::Value(value) = self.detail { Some(value) } else { None }
    }

    pub fn inst(&self) -> Option<Inst> {
        self.value()?.as_inst()
    }

    /// The loop of a recurrence.
    pub fn cycle(&self) -> Option<Cycle> {
        if let Detail::Loop(cycle) = self.detail { Some(cycle) } else { None }
    }

    pub fn is_constant(&self) -> bool {
        self.kind == Kind::Constant
    }

    pub fn is_zero(&self) -> bool {
        self.int().is_some_and(ApInt::is_zero)
    }

    pub fn is_one(&self) -> bool {
        self.int().is_some_and(ApInt::is_one)
    }

    pub fn is_minus_one(&self) -> bool {
        self.int().is_some_and(ApInt::is_all_ones)
    }

    pub fn is_pointer(&self) -> bool {
        self.pointer.is_some()
    }

    /// What a cast of this kind is of.
    pub fn under(&self, kind: Kind) -> Option<Expr> {
        (self.kind == kind).then(|| self.terms[0])
    }

    /// The terms, if there are just two and it is of this kind.
    pub fn pair(&self, kind: Kind) -> Option<(Expr, Expr)> {
        (self.kind == kind && self.terms.len() == 2).then(|| (self.terms[0], self.terms[1]))
    }

    /// The start, the step and the loop of a recurrence whose step does not grow.
    pub fn linear(&self) -> Option<(Expr, Expr, Cycle)> {
        let (start, step) = self.pair(Kind::Recurrence)?;
        Some((start, step, self.cycle()?))
    }

    /// The start and the step, if it is linear in this loop.
    pub fn linear_in(&self, cycle: Cycle) -> Option<(Expr, Expr)> {
        self.pair(Kind::Recurrence).filter(|_| self.cycle() == Some(cycle))
    }
}

impl Store {
    pub(super) fn memo(&mut self, expr: Expr) -> &mut Memo {
        &mut self.nodes[expr.index()].memo
    }

    fn add(&mut self, shape: Shape, pointer: Option<Type>) -> Expr {
        let expr = Expr(self.nodes.len() as u32);
        let Shape { kind, bits, detail, terms } = shape;
        let (wrap, users, memo) = Default::default();
        let has_recurrence = kind == Kind::Recurrence;
        let (size, height) = (1, 1);
        let mut node = Node {
            kind,
            bits,
            pointer,
            terms,
            wrap,
            size,
            height,
            detail,
            has_recurrence,
            users,
            memo,
        };
        for term in &node.terms {
            let term = &mut self.nodes[term.index()];
            node.size = node.size.saturating_add(term.size);
            node.height = node.height.max(term.height + 1);
            node.has_recurrence |= term.has_recurrence;
            if kind != Kind::PtrToInt {
                node.pointer = node.pointer.or(term.pointer);
            }
            if !term.is_constant() {
                term.users.push(expr);
            }
        }
        if let Some(cycle) = node.cycle() {
            self.recurrences.entry(cycle).or_default().push(expr);
        }
        self.nodes.push(node);
        expr
    }

    fn intern(&mut self, shape: Shape) -> Expr {
        if let Some(&expr) = self.by_shape.get(&shape) {
            return expr;
        }
        let expr = self.add(shape.clone(), None);
        self.by_shape.insert(shape, expr);
        expr
    }
}

impl Solver<'_> {
    /// Whether values of this type have expressions.
    pub fn covers(&self, ty: Type) -> bool {
        self.m.is_int(ty) || self.m.is_ptr(ty)
    }

    pub fn bits_of(&self, ty: Type) -> u32 {
        match self.m.address_space(ty) {
            Some(space) => self.m.data_layout.index_bits(space),
            None => self.m.int_bits(ty).unwrap_or(1),
        }
    }

    pub fn ty(&self, expr: Expr) -> Type {
        self[expr].pointer.unwrap_or_else(|| self.m.int_type(self[expr].bits))
    }

    pub fn terms(&self, expr: Expr) -> Terms {
        self[expr].terms.clone()
    }

    pub fn int(&self, expr: Expr) -> Option<ApInt> {
        self[expr].int().cloned()
    }

    /// The constant and the rest of `C + x` or `C * x`.
    pub fn with_constant(&self, kind: Kind, expr: Expr) -> Option<(ApInt, Expr)> {
        let (first, rest) = self[expr].pair(kind)?;
        Some((self.int(first)?, rest))
    }

    pub fn constant(&mut self, int: ApInt) -> Expr {
        let (kind, bits) = (Kind::Constant, int.bits());
        self.store.intern(Shape { kind, bits, detail: Detail::Int(int), terms: Terms::new() })
    }

    /// A constant as wide as `like`.
    pub fn number(&mut self, like: Expr, number: i64) -> Expr {
        self.constant(ApInt::from_i64(self[like].bits, number))
    }

    pub fn opaque(&mut self, value: Value) -> Expr {
        self.store.catch_up(self.m);
        if let Some(&expr) = self.store.opaques.get(&value) {
            return expr;
        }
        let ty = self.m.ty(value);
        let (bits, detail) = (self.bits_of(ty), Detail::Value(value));
        let shape = Shape { kind: Kind::Opaque, bits, detail, terms: Terms::new() };
        let expr = self.store.add(shape, self.m.is_ptr(ty).then_some(ty));
        self.store.opaques.insert(value, expr);
        expr
    }

    fn shape(&self, kind: Kind, terms: &[Expr], cycle: Option<Cycle>) -> Shape {
        let detail = cycle.map_or(Detail::None, Detail::Loop);
        Shape { kind, bits: self[terms[0]].bits, detail, terms: terms.into() }
    }

    /// The expression of just these terms, if it has been made.
    pub(super) fn find(&self, kind: Kind, terms: &[Expr], cycle: Option<Cycle>) -> Option<Expr> {
        self.store.by_shape.get(&self.shape(kind, terms, cycle)).copied()
    }

    pub(super) fn find_cast(&self, kind: Kind, of: Expr, bits: u32) -> Option<Expr> {
        self.store.by_shape.get(&Shape { bits, ..self.shape(kind, &[of], None) }).copied()
    }

    /// The expression of just these terms, with no simplifying.
    pub(super) fn verbatim(&mut self, kind: Kind, terms: &[Expr], cycle: Option<Cycle>) -> Expr {
        let shape = self.shape(kind, terms, cycle);
        self.store.intern(shape)
    }

    pub(super) fn verbatim_cast(&mut self, kind: Kind, of: Expr, bits: u32) -> Expr {
        let shape = Shape { bits, ..self.shape(kind, &[of], None) };
        self.store.intern(shape)
    }

    /// Records for good that `expr` does not wrap in these ways.
    pub fn promise(&mut self, expr: Expr, wrap: Wrap) {
        let node = &mut self.store.nodes[expr.index()];
        if node.kind == Kind::Recurrence && !node.wrap.contains(wrap) {
            node.wrap |= Wrap::NW;
            (node.memo.ranges, node.memo.multiple) = Default::default();
        }
        node.wrap |= wrap;
    }

    /// `root` and the expressions in it, each once, but none from within those that `enter` refuses.
    pub fn parts(&self, root: Expr, enter: &dyn Fn(&Node) -> bool) -> Vec<Expr> {
        let (mut parts, mut seen, mut next) = (vec![root], FxHashSet::default(), 0);
        while let Some(&part) = parts.get(next) {
            next += 1;
            if enter(&self[part]) {
                parts.extend(self[part].terms.iter().filter(|&&term| seen.insert(term)));
            }
        }
        parts
    }

    pub fn all_parts(&self, root: Expr) -> Vec<Expr> {
        self.parts(root, &|_| true)
    }
}
