//! Moves what all successors of a branch or a switch start with to before it.

use rustc_hash::FxHashMap;
use wavepass_analysis::tracking::{always_continues, is_safe_to_speculate};
use wavepass_ir::{
    AttrKind, Block, Inst, Intrinsic, Module, Op, Position, Record, TailKind, Type, Value,
};
use wavepass_transform::{
    add_edge, are_alike, combine_metadata, common_attributes, intersect_flags, is_undefined_for,
    merge_locations,
};

use super::edges::{Blocks, Insts, body, distinct, erase_terminator, select_at};
use super::{Next, Simplifier, require};

/// What the instructions that were stepped over may do.
#[derive(Default)]
struct Skipped {
    count: usize,
    reads: bool,
    has_effects: bool,
    may_leave: bool,
}

impl Skipped {
    fn add(&mut self, m: &Module, inst: Inst) {
        self.reads |= m.may_read_memory(inst);
        self.has_effects |=
            m.may_have_side_effects(inst) || matches!(m[inst].op, Op::Alloca { .. });
        self.may_leave |= !always_continues(m, inst);
    }

    fn lets_pass(&self, m: &Module, inst: Inst) -> bool {
        let is_ordered = m.may_read_memory(inst)
            || m.may_have_side_effects(inst)
            || matches!(m[inst].op, Op::Alloca { .. });
        let is_local = |operand: &Value| {
            operand.as_inst().is_some_and(|operand| m.block_of(operand) == m.block_of(inst))
        };
        let is_blocked = (self.reads && m.may_write_memory(inst))
            || (self.has_effects && is_ordered)
            || (self.may_leave && !is_safe_to_speculate(m, inst));
        !is_blocked && !m.operands(inst).iter().any(is_local)
    }
}

pub(super) fn can_merge(m: &Module, inst: Inst) -> bool {
    m[inst].op.call_site().is_none_or(|site| {
        site.tail != Some(TailKind::MustTail)
            && m.called_intrinsic(inst) != Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE)
            && !m.is_convergent(inst)
            && !m.call_has_attr(inst, AttrKind::NoMerge)
    })
}

impl Simplifier<'_> {
    pub(super) fn hoist_common_code(&mut self, fork: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let sides = distinct(m.targets(fork));
        let is_own = |&side: &Block| {
            m.unique_predecessor(side).is_some()
                && side != m.block_of(fork)
                && m.block_address_of(side).is_none()
                && m.phis(side).next().is_none()
        };
        require(self.limits.may_hoist && sides.len() > 1 && sides.iter().all(is_own))?;
        require(self.options.hoist || sides[1..].iter().all(|&side| are_twins(m, sides[0], side)))?;

        let mut row: Insts = sides.iter().filter_map(|&side| m.first_inst(side)).collect();
        if row.len() > 2 {
            row.retain(|first| m[*first].op != Op::Unreachable);
            require(row.len() > 1)?;
        }
        let (mut skipped, mut changed) = (Skipped::default(), None);
        loop {
            let alike = row[1..].iter().all(|&other| are_alike(m, row[0], other));
            if row.iter().any(|&inst| m[inst].op.is_terminator()) {
                if alike && skipped.count == 0 {
                    return hoist_terminator(m, fork, &row).or(changed);
                }
                hoist_records(m, fork, &row);
                return changed;
            }
            let next: Insts = row.iter().filter_map(|&inst| m.next_inst(inst)).collect();
            if alike && row.iter().all(|&inst| skipped.lets_pass(m, inst) && can_merge(m, inst)) {
                hoist_records(m, fork, &row);
                m.move_inst(row[0], Position::Before(fork));
                merge_into_first(m, &row);
                changed = Some(Next::SameBlock);
            } else if skipped.count < self.limits.max_skipped {
                skipped.count += 1;
                row.iter().for_each(|&inst| skipped.add(m, inst));
            } else {
                hoist_records(m, fork, &row);
                return changed;
            }
            row = next;
        }
    }
}

/// Whether two blocks are the same throughout, so that hoisting removes the branch.
fn are_twins(m: &Module, a: Block, b: Block) -> bool {
    body(m, a).count() == body(m, b).count()
        && m.insts(a).zip(m.insts(b)).all(|(a, b)| are_alike(m, a, b))
}

/// Debug records that all sides have, in the same places, go along.
fn hoist_records(m: &mut Module, fork: Inst, row: &[Inst]) {
    let lists: Vec<Vec<Record>> = row.iter().map(|&inst| m.records(inst).collect()).collect();
    for index in 0..lists.iter().map(Vec::len).min().unwrap_or(0) {
        let said = |list: &Vec<Record>| {
            let data = &m[list[index]];
            (data.kind, &data.place, data.variable, data.expression)
        };
        if lists.iter().all(|list| said(list) == said(&lists[0])) {
            for list in &lists {
                m.remove_record(list[index]);
                m.insert_record(list[index], Position::Before(fork));
            }
        }
    }
}

/// Makes the first of `row`, which has moved, stand for all of them.
pub(super) fn merge_into_first(m: &mut Module, row: &[Inst]) {
    let kept = row[0];
    for &other in &row[1..] {
        m.replace_all_uses(other, kept);
        intersect_flags(m, kept, other.into());
        if let Some(attrs) = m[kept].op.call_site().and_then(|_| common_attributes(m, kept, other))
        {
            m.call_site_mut(kept).attrs = attrs;
        }
        combine_metadata(m, kept, other, true);
        m[kept].loc = merge_locations(m, m[kept].loc, m[other].loc);
        m.erase_inst(other);
    }
}

/// Phis that told the sides of a branch apart get selects instead.
fn hoist_terminator(m: &mut Module, fork: Inst, row: &[Inst]) -> Option<Next> {
    let sides: Blocks = row.iter().map(|&inst| m.block_of(inst)).collect();
    let targets: Blocks = m.targets(row[0]).collect();
    let phis: Insts =
        distinct(targets.iter().copied()).into_iter().flat_map(|target| m.phis(target)).collect();
    let differs = |m: &Module, phi: Inst| {
        sides.iter().any(|&side| m.incoming_value(phi, side) != m.incoming_value(phi, sides[0]))
    };
    require(m.ty(row[0]) == Type::VOID && m[row[0]].op.call_site().is_none())?;
    let takes_select = |phi: Inst| {
        let mut values = sides.iter().filter_map(|&side| m.incoming_value(phi, side));
        m[fork].op == Op::Br && !values.any(|value| is_undefined_for(m, value, phi))
    };
    require(phis.iter().all(|&phi| !differs(m, phi) || takes_select(phi)))?;

    let loc = row.iter().fold(m[row[0]].loc, |loc, &other| merge_locations(m, loc, m[other].loc));
    hoist_records(m, fork, row);
    let mut selects: FxHashMap<[Value; 2], Inst> = FxHashMap::default();
    for phi in phis {
        if !differs(m, phi) {
            continue;
        }
        let values = [m.incoming_value(phi, sides[0])?, m.incoming_value(phi, sides[1])?];
        let select = *selects.entry(values).or_insert_with(|| {
            let select =
                select_at(m, fork, values, [m.name(values[0]), b".", m.name(values[1])].concat());
            (m[select].flags, m[select].loc) = (m[phi].flags, loc);
            select
        });
        sides.iter().for_each(|&side| m.set_incoming_value(phi, side, select.into()));
    }
    let hoisted = m.clone_inst(row[0]);
    m[hoisted].loc = loc;
    m.insert_inst(hoisted, Position::Before(fork));
    targets.into_iter().for_each(|target| add_edge(m, target, m.block_of(fork), sides[0]));
    erase_terminator(m, fork);
    Some(Next::SameBlock)
}
