//! Lists what can be learnt and what can be asked, in the order of a walk down the dominator tree.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use wavepass_analysis::Query;
use wavepass_analysis::pattern::{Inspect, MinMax};
use wavepass_analysis::tracking::{
    allocated_bytes, always_continues, object_size, pointer_alignment,
};
use wavepass_ir::IntPredicate::{Eq, Ule};
use wavepass_ir::{
    ApInt, Arrange, BinOp, Block, Def, DomTree, Edge, Flags, Inst, Intrinsic, Module, Op, Use,
    Value,
};

use super::Test;
use super::linear::Address;

#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub test: Test,
    /// Whether it holds for signed and unsigned numbers alike.
    pub has_same_sign: bool,
    pub proviso: Option<Test>,
}

impl From<Test> for Fact {
    fn from(test: Test) -> Fact {
        Fact { test, has_same_sign: false, proviso: None }
    }
}

impl Fact {
    /// That `condition`, if it is an `icmp`, has this outcome.
    pub fn of(m: &Module, condition: Value, holds: bool) -> Option<Fact> {
        let (predicate, left, right) = m.as_icmp(condition.as_inst()?.into())?;
        let test = Test::new(if holds { predicate } else { predicate.inverse() }, left, right);
        Some(Fact { has_same_sign: m.has_flags(condition, Flags::SAMESIGN), ..test.into() })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    /// Holds in the whole block.
    Given(Fact),
    /// Something holds from this assumption, access or intrinsic on.
    Effect(Inst),
    /// An intrinsic that may be decided.
    Call(Inst),
    /// A use of an `icmp`, with the instruction at which it happens.
    Check(Use, Inst),
}

pub(super) struct Events<'a> {
    pub tree: &'a DomTree,
    pub list: Vec<(Block, Event)>,
}

/// A phi uses its value at the end of the predecessor.
pub(super) fn place_of(m: &Module, slot: Use) -> Option<Inst> {
    let user = m.user(slot).as_inst()?;
    Some(if m[user].op == Op::Phi { m.terminator(m.block_of_use(slot)?) } else { user })
}

impl Events<'_> {
    pub fn give(&mut self, block: Block, fact: Fact) {
        self.list.push((block, Event::Given(fact)));
    }

    pub fn scan(&mut self, m: &mut Module, block: Block) {
        let (mut is_sure, mut next) = (true, m.first_inst(block));
        while let Some(inst) = next {
            if let Op::ICmp(_) = m[inst].op {
                let places = m.uses(inst).filter_map(|slot| Some((slot, place_of(m, slot)?)));
                let checks = places.map(|(slot, at)| (m.block_of(at), Event::Check(slot, at)));
                self.list.extend(checks.filter(|&(block, _)| self.tree.is_reachable(block)));
            } else if let Some(fact) = promise(m, inst) {
                self.list
                    .push((block, if is_sure { Event::Given(fact) } else { Event::Effect(inst) }));
            } else if let Some(intrinsic) = m.called_intrinsic(inst) {
                self.scan_call(m, inst, intrinsic);
            }
            (is_sure, next) = (is_sure && always_continues(m, inst), m.next_inst(inst));
        }
        self.scan_edges(m, block);
    }

    fn scan_call(&mut self, m: &Module, call: Inst, intrinsic: Intrinsic) {
        use Intrinsic as I;
        let (block, is_extreme) = (m.block_of(call), MinMax::of_intrinsic(intrinsic).is_some());
        if is_extreme || matches!(intrinsic, I::SSUB_WITH_OVERFLOW | I::UCMP | I::SCMP) {
            self.list.push((block, Event::Call(call)));
        }
        // The bounds of a result that is poison would be taken for bounds of its operands.
        let bounds_operands = is_extreme || matches!(intrinsic, I::UADD_SAT | I::USUB_SAT);
        if intrinsic == I::ABS
            || (bounds_operands && Query::default().facts(m).is_never_poison(call.into()))
        {
            self.list.push((block, Event::Effect(call)));
        }
    }

    fn scan_edges(&mut self, m: &Module, from: Block) {
        let (branch, tree) = (m.terminator(from), self.tree);
        let is_only_way = |to: Block| tree.edge_dominates(m, Edge { from, to }, to);
        if m[branch].op == Op::Switch {
            for (case, to) in m.cases(branch).filter(|&(_, to)| is_only_way(to)) {
                self.give(to, Test::new(Eq, m.operand(branch, 0), case).into());
            }
        }
        let Some((condition, yes, no)) = m.as_conditional_branch(branch) else { return };
        for (to, holds) in [(yes, true), (no, false)] {
            if yes != no && is_only_way(to) {
                let facts = conjuncts(m, condition, holds, false).into_iter();
                self.list.extend(facts.map(|fact| (to, Event::Given(fact))));
            }
        }
    }

    /// In a block, what is given comes first, and of that what bounds a value by a constant.
    pub fn sorted(mut self, m: &Module) -> Vec<(Block, Event)> {
        let place = |event: &Event| match *event {
            Event::Given(Fact { test, .. }) => {
                Err(m.as_int(test.left).is_none() && m.as_int(test.right).is_none())
            }
            Event::Effect(inst) | Event::Call(inst) | Event::Check(_, inst) => Ok(inst),
        };
        self.list.arrange_by(|(a, first), (b, second)| match (place(first), place(second)) {
            _ if a != b => self.tree.dfs_numbers(*a).cmp(&self.tree.dfs_numbers(*b)),
            (Err(a), Err(b)) => a.cmp(&b),
            (Ok(a), Ok(b)) if a == b => Ordering::Equal,
            (Ok(a), Ok(b)) => m.comes_before(b, a).cmp(&true).then(Ordering::Greater),
            (a, b) => a.is_ok().cmp(&b.is_ok()),
        });
        self.list
    }
}

/// As in LLVM, `select c, true, false` counts as an `||`.
pub(super) fn as_join(m: &Module, value: Value) -> Option<(BinOp, Value, Value)> {
    match m.as_select(value) {
        Some((left, Value::TRUE, right)) => Some((BinOp::Or, left, right)),
        _ => m.as_logical(value),
    }
}

/// The comparisons that all have the outcome of `condition`, from the left or from the right.
pub(super) fn conjuncts(m: &Module, condition: Value, holds: bool, from_right: bool) -> Vec<Fact> {
    let joining = if holds { BinOp::And } else { BinOp::Or };
    let (mut pending, mut seen, mut facts) = (Vec::new(), FxHashSet::default(), Vec::new());
    let mut next = Some(condition);
    while let Some(part) = next {
        facts.extend(Fact::of(m, part, holds));
        if let Some((_, left, right)) = as_join(m, part).filter(|&(op, ..)| op == joining) {
            let sides = if from_right { [left, right] } else { [right, left] };
            pending.extend(sides.into_iter().filter(|&side| seen.insert(side)));
        }
        next = pending.pop();
    }
    facts
}

/// What must hold for an assumption, a load or a store to be defined.
pub(super) fn promise(m: &mut Module, inst: Inst) -> Option<Fact> {
    match m[inst].op {
        Op::Load(access) | Op::Store(access) if !access.volatile => bounded_index(m, inst),
        _ if m.called_intrinsic(inst)? == Intrinsic::ASSUME => {
            Fact::of(m, m.operand(inst, 0), true)
        }
        _ => None,
    }
}

/// An access stays within its object, which limits the index.
fn bounded_index(m: &mut Module, access: Inst) -> Option<Fact> {
    let (pointer, ty) = (m.accessed_pointer(access)?, m.accessed_type(access)?);
    (pointer.as_inst().is_some() && m.has_flags(pointer, Flags::NUW) && !m.is_scalable(ty))
        .then_some(())?;
    let Address { base, constant, indices, flags } = Address::of(m, pointer)?;
    let [(index, stride)] = &indices[..] else { return None };
    (flags.contains(Flags::NUW) && m.width(*index) == constant.bits()).then_some(())?;
    // The padding up to the alignment counts as part of the object.
    let size = match base.def() {
        Def::Variable(it) if m.initializer(it).is_none() || m.is_interposable(it) => return None,
        Def::Variable(it) => m
            .global(it)
            .align
            .map_or(object_size(m, base), |align| Some(align.round_up(object_size(m, base)?)))?,
        Def::Inst(call) if m[call].op.call_site().is_some() => allocated_bytes(m, call)?,
        _ => pointer_alignment(m, base).round_up(object_size(m, base)?),
    };
    let room = ApInt::new(constant.bits(), size.wrapping_sub(m.store_size(ty))).sub(&constant);
    let most = m.const_ap_int(Some(stride).filter(|it| !it.is_zero()).map(|it| room.udiv(it))?);
    Some(Test::new(Ule, *index, most).into())
}
