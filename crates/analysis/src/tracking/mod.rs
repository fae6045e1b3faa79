//! What can be told about a value from how it is computed and where it is used.
//!
//! Start from a [`Query`]: `Query::default().at(inst).facts(module).known_bits(value)`. Like LLVM, every
//! question looks at most [`MAX_DEPTH`] operations deep, which decides what gets folded.

mod conditions;
mod different;
mod fp_class;
mod fp_test;
mod implied;
mod intrinsic_bits;
mod known_bits;
mod non_zero;
mod pointers;
mod poison;
mod power_of_two;
mod ranges;
mod readable;
mod relations;
mod scrambled;
mod sign_bits;
mod speculate;
mod tested_bits;

use std::ops::Deref;

use smallvec::SmallVec;
use wavepass_ir::{
    AttrKind, AttrPlace, Attributes, BinOp, Block, Def, DomTree, Flags, Inst, IntPredicate, Md,
    MdKind, Module, Op, POISON_LANE, Value,
};

pub use self::conditions::Conditions;
pub use self::fp_class::{Denormals, KnownFpClass, class_of, denormal_mode, negated_classes};
pub use self::fp_test::{ClassTest, classes_implied};
pub use self::pointers::{
    GepIndex, allocated_bytes, constant_gep_offset, dereferenceable_bytes, gep_indices,
    is_interchangeable, is_null_defined, measured_size, object_size, parent_pointer,
    pointer_alignment, pointer_distance, renames_pointer, strip_constant_offsets,
    underlying_object,
};
pub use self::poison::{
    Undefined, can_create, checked_operation, has_poison_annotations, implies_poison,
    intrinsic_propagates_poison, propagates_poison, traps_on,
};
pub use self::ranges::{declared_range, range_by_attributes_first, range_by_metadata_first};
pub use self::readable::{are_loads_watched, is_dereferenceable, is_safe_to_load, is_same_address};
pub use self::relations::{are_negations, sign_test};
pub use self::speculate::{
    Hazards, always_continues, is_safe_to_speculate, is_safe_with_any_operands,
};
use crate::pattern::Inspect;

pub const MAX_DEPTH: u32 = 6;

/// What a question may draw on besides the value itself.
#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    pub dominators: Option<&'a DomTree>,
    pub conditions: Option<&'a Conditions>,
    /// The place at which the answer must hold.
    pub context: Option<Inst>,
    /// Set when the flags and metadata of instructions may yet be dropped.
    pub ignore_flags: bool,
    /// Set when `undef` must not be taken for whichever value is convenient.
    pub fixed_undef: bool,
}

impl<'a> Query<'a> {
    pub fn new(dominators: &'a DomTree, conditions: &'a Conditions) -> Self {
        Query { dominators: Some(dominators), conditions: Some(conditions), ..Query::default() }
    }

    pub fn at(self, context: Inst) -> Self {
        Query { context: Some(context), ..self }
    }

    pub fn facts(self, m: &'a Module) -> Facts<'a> {
        Facts { m, query: self, depth: 0, uses_branches: true, premise: None }
    }
}

/// A [`Query`] on a module, which answers questions about its values.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    m: &'a Module,
    query: Query<'a>,
    depth: u32,
    uses_branches: bool,
    /// A condition, and the outcome that it is taken to have.
    premise: Option<(Value, bool)>,
}

impl Deref for Facts<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.m
    }
}

/// A phi that steps by one operation on each trip round a loop.
pub(crate) struct Recurrence {
    pub next: Value,
    pub op: BinOp,
    pub start: Value,
    pub step: Value,
    /// The entry of the phi that holds `start`.
    start_index: usize,
}

impl<'a> Facts<'a> {
    /// For a question that is asked from `depth` operations down.
    pub fn at_depth(self, depth: u32) -> Self {
        Facts { depth: depth.min(MAX_DEPTH), ..self }
    }

    pub fn at(self, context: Inst) -> Self {
        Facts { query: self.query.at(context), ..self }
    }

    /// Leaves out what dominating branches say, but not the assumptions.
    pub fn without_branches(self) -> Self {
        Facts { uses_branches: false, ..self }
    }

    /// Takes `condition` to have this outcome, as it has in an arm of a `select`.
    pub fn given(self, condition: Value, holds: bool) -> Self {
        Facts { premise: Some((condition, holds)), ..self }
    }

    fn deeper(self) -> Self {
        self.at_depth(self.depth + 1)
    }

    fn is_too_deep(&self) -> bool {
        self.depth >= MAX_DEPTH
    }

    fn at_end_of(self, block: Block) -> Self {
        let context = self.find_terminator(block);
        // The premise may speak of another trip round a loop.
        Facts { query: Query { context, ..self.query }, premise: None, ..self }
    }

    /// With no place given, a question about an instruction is asked at that instruction.
    fn about(self, value: Value) -> Self {
        let placed = |inst: &Inst| self.is_placed(*inst);
        let context = self.query.context.filter(placed).or(value.as_inst().filter(placed));
        Facts { query: Query { context, ..self.query }, ..self }
    }

    fn trusted_flags(&self, value: Value) -> Flags {
        if self.query.ignore_flags { Flags::empty() } else { self.flags(value) }
    }

    fn has_no_wrap_flag(&self, value: Value) -> bool {
        self.trusted_flags(value).intersects(Flags::NUW | Flags::NSW)
    }

    fn trusted_metadata(&self, value: Value, kind: MdKind) -> Option<Md> {
        self.attachment(value.as_inst()?, kind).filter(|_| !self.query.ignore_flags)
    }

    pub(crate) fn recurrence(&self, phi: Value) -> Option<Recurrence> {
        let &[first, second] = self.operands(self.as_phi(phi)?) else { return None };
        [(first, second, 1), (second, first, 0)].into_iter().find_map(
            |(next, start, start_index)| {
                let (op, left, right) = self.as_binary(next)?;
                let step = if left == phi { right } else { (right == phi).then_some(left)? };
                Some(Recurrence { next, op, start, step, start_index })
            },
        )
    }

    /// The comparison of `value` that holds on the edge by which `from` enters `block`.
    fn edge_condition(
        &self,
        value: Value,
        from: Block,
        block: Block,
    ) -> Option<(IntPredicate, Value)> {
        let (condition, yes, no) = self.as_conditional_branch(self.find_terminator(from)?)?;
        let (predicate, other) = compared_with(self, condition, value)?;
        (yes != no).then(|| (if yes == block { predicate } else { predicate.inverse() }, other))
    }
}

/// `condition` as `value predicate other`.
pub fn compared_with(m: &Module, condition: Value, value: Value) -> Option<(IntPredicate, Value)> {
    match m.as_icmp(condition)? {
        (predicate, left, right) if left == value => Some((predicate, right)),
        (predicate, left, right) if right == value => Some((predicate.swapped(), left)),
        _ => None,
    }
}

/// The attributes on a parameter, or on the result of a call and of its callee.
fn value_attrs(m: &Module, value: Value) -> impl Iterator<Item = &Attributes> {
    let sets = match value.def() {
        Def::Arg(arg) => Some([m.arg_attrs(arg); 2]),
        Def::Inst(inst) => m[inst].op.call_site().map(|_| m.call_attrs(inst, AttrPlace::Return)),
        _ => None,
    };
    sets.into_iter().flatten()
}

fn has_value_attr(m: &Module, value: Value, kind: AttrKind) -> bool {
    value_attrs(m, value).any(|attrs| attrs.has(kind))
}

/// The lanes of a vector that a question is about. Past 64 lanes, it is about all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Lanes(u64);

impl Lanes {
    const ALL: Lanes = Lanes(u64::MAX);

    fn only(index: u64) -> Lanes {
        if index < 64 { Lanes(1 << index) } else { Lanes::ALL }
    }

    fn has(self, index: usize) -> bool {
        if index < 64 { self.0 >> index & 1 != 0 } else { self == Lanes::ALL }
    }

    /// The operands that these lanes of a vector operation or constant come from, with their lanes.
    fn sources(self, m: &Module, value: Value) -> Option<SmallVec<[(Value, Lanes); 4]>> {
        let moves_lanes =
            |op| matches!(op, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_));
        m.op(value).is_none_or(moves_lanes).then_some(())?;
        let operands = m.operands(value);
        let count = m.fixed_lanes(m.ty(*operands.first()?));
        let index =
            |at: usize| m.as_u64(operands[at]).filter(|&i| count.is_some_and(|n| i < n.into()));
        let mut sources: SmallVec<_> = match m.op(value) {
            None if value.as_const().is_some() && m.is_vector(m.ty(value)) => {
                let wanted = operands.iter().enumerate().filter(|&(place, _)| self.has(place));
                wanted.map(|(_, &lane)| (lane, Lanes::ALL)).collect()
            }
            Some(Op::ExtractElement) => {
                [(operands[0], index(1).map_or(Lanes::ALL, Lanes::only))].into_iter().collect()
            }
            Some(Op::InsertElement) => {
                let (rest, inserted) = match index(2).zip(count.filter(|&count| count <= 64)) {
                    Some((i, count)) => {
                        (Lanes(self.0 & u64::MAX >> (64 - count) & !(1 << i)), self.has(i as usize))
                    }
                    None => (self, true),
                };
                let scalar = if inserted { Lanes::ALL } else { Lanes(0) };
                [(operands[1], scalar), (operands[0], rest)].into_iter().collect()
            }
            Some(Op::ShuffleVector(mask)) => {
                let count = count.unwrap_or(u32::MAX);
                let mut sides = [(operands[0], Lanes(0)), (operands[1], Lanes(0))];
                for (_, &lane) in m[mask].iter().enumerate().filter(|&(place, _)| self.has(place)) {
                    if lane == POISON_LANE {
                        return None;
                    }
                    sides[usize::from(lane >= count)].1.0 |= Lanes::only((lane % count).into()).0;
                }
                sides.into_iter().collect()
            }
            _ => return None,
        };
        sources.retain(|source: &mut (Value, Lanes)| source.1.0 != 0 && !m.is_poison(source.0));
        Some(sources)
    }
}
