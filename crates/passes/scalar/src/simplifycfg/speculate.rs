//! Runs the cheap side of an `if` whatever its condition, and picks the result with selects.

use wavepass_analysis::alias::{captures, objects};
use wavepass_analysis::tracking::{is_dereferenceable, underlying_object};
use wavepass_ir::{
    Align, AttrKind, Block, Captured, Inst, MdKind, Module, Op, Position, Type, Value,
};
use wavepass_transform::{
    Flattener, drop_location, drop_undefined_behaviour_promises, is_undefined_for, merge_locations,
    replace_record_value,
};

use super::edges::{Insts, body, is_likely, only_for_assumptions, select_at};
use super::{Next, Simplifier, require};

impl Simplifier<'_> {
    pub(super) fn phis_to_selects(&mut self, join: Block) -> Option<()> {
        require(self.options.speculate)?;
        let flattener = Flattener {
            costs: &self.costs,
            assumptions: &self.assumptions,
            budget: self.limits.if_budget,
            depth: self.limits.speculation_depth,
            one_expensive: self.limits.one_expensive,
        };
        flattener.phis_to_selects(self.m, join)
    }

    /// `br c, side, join; side: x = op; br join` runs `op` before the branch.
    pub(super) fn speculate_side_block(&mut self, branch: Inst) -> Option<Next> {
        let m = &*self.m;
        let (head, (condition, yes, no)) = (m.block_of(branch), m.as_conditional_branch(branch)?);
        let (side, join) = match [yes, no].map(|target| m.single_predecessor(target).is_some()) {
            [true, false] => (yes, no),
            [false, true] => (no, yes),
            _ => return None,
        };
        require(self.options.speculate && m.as_jump(m.terminator(side)) == Some(join))?;
        require(
            !matches!(m.op(condition), Some(Op::FCmp(_)))
                && !is_likely(m, branch, usize::from(side == yes)),
        )?;

        let assuming = only_for_assumptions(m, side);
        let mut work = body(m, side).filter(|inst| !assuming.contains(inst));
        let inst = work.next();
        require(work.next().is_none())?;
        drop(work);
        let store = inst.filter(|_| self.limits.hoist_stores);
        let overwritten = store.and_then(|store| overwritten_value(m, store, head));
        if let Some(inst) = inst {
            require(
                overwritten.is_some()
                    || (self.facts_at(branch).may_speculate(inst)
                        && self.costs.cost(m, inst) <= self.limits.side_budget),
            )?;
            // An operand that only this instruction needs could have been sunk to it instead.
            let could_sink = |operand: Inst| {
                m.block_of(operand) == head
                    && !m.may_have_side_effects(operand)
                    && m.inst_users(operand).all(|user| user == inst)
            };
            require(
                !m.operands(inst).iter().filter_map(|operand| operand.as_inst()).any(could_sink),
            )?;
        }
        let values = |m: &Module, phi: Inst| {
            [side, head].map(|from| m.incoming_value(phi, from).unwrap_or(phi.into()))
        };
        let phis: Insts =
            m.phis(join).filter(|&phi| values(m, phi)[0] != values(m, phi)[1]).collect();
        require(
            !phis
                .iter()
                .any(|&phi| values(m, phi).iter().any(|&value| is_undefined_for(m, value, phi))),
        )?;
        require(
            phis.iter().map(|&phi| self.added_costs.select_cost(m, m.ty(phi))).sum::<u32>()
                <= self.limits.side_budget,
        )?;
        require(overwritten.is_some() || !phis.is_empty())?;
        // A constant expression has to be computed too.
        let has_expression =
            |&&phi: &&Inst| values(m, phi).iter().any(|&value| m.is_const_expr(value));
        require(
            overwritten.is_some()
                || usize::from(inst.is_some()) + phis.iter().filter(has_expression).count() <= 1,
        )?;

        let m = &mut *self.m;
        let by_condition = |[taken, skipped]: [Value; 2]| {
            if side == yes { [taken, skipped] } else { [skipped, taken] }
        };
        if let Some(inst) = inst {
            if let Some(old) = overwritten {
                let select = select_at(
                    m,
                    branch,
                    by_condition([m.operand(inst, 0), old]),
                    "spec.store.select",
                );
                for record in m.records_using(m.operand(inst, 0)) {
                    let id = m[record].assignment.as_ref().map(|assignment| assignment.id);
                    if id.is_some() && id == m.attachment(inst, MdKind::ASSIGN_ID) {
                        replace_record_value(m, record, m.operand(inst, 0), select.into());
                    }
                }
                m.set_operand(inst, 0, select);
                m[inst].loc = merge_locations(m, m[branch].loc, m[inst].loc);
            } else {
                drop_location(m, inst);
            }
            drop_undefined_behaviour_promises(m, inst, &[]);
            keep_only_assignments(m, inst);
            m.move_records(inst, Position::Before(branch));
            m.move_inst(inst, Position::Before(branch));
        }
        for inst in body(m, side).rev().collect::<Insts>() {
            m.erase_inst(inst);
        }
        keep_only_assignments(m, m.terminator(side));
        m.move_records(m.terminator(side), Position::Before(branch));
        for phi in phis {
            let select = select_at(m, branch, by_condition(values(m, phi)), "spec.select");
            [head, side]
                .into_iter()
                .for_each(|from| m.set_incoming_value(phi, from, select.into()));
        }
        Some(Next::SameBlock)
    }
}

/// What `store` overwrites, if the end of `head` has just stored that to the same place, or
/// loaded it.
fn overwritten_value(m: &Module, store: Inst, head: Block) -> Option<Value> {
    const LOOK_BACK: usize = 9;
    let simple_store = |inst: Inst| match m[inst].op {
        Op::Store(access) if access.is_simple() => {
            Some((m.operand(inst, 1), m.ty(m.operand(inst, 0)), access.align))
        }
        _ => None,
    };
    let (pointer, ty, align) = simple_store(store)?;
    // No other thread can see a store to a local whose address is kept to itself.
    let reads_local = |inst: Inst| {
        matches!(m[inst].op, Op::Load(access) if access.is_simple() && access.align >= align)
            && (m.operand(inst, 0), m.ty(inst)) == (pointer, ty)
            && is_own_and_writable(m, pointer, ty)
    };
    let earlier = m
        .insts(head)
        .rev()
        .take(LOOK_BACK)
        .find(|&inst| m.may_write_memory(inst) || reads_local(inst))?;
    if !m.may_write_memory(earlier) {
        return Some(earlier.into());
    }
    let same_place = simple_store(earlier)
        .is_some_and(|other| (other.0, other.1) == (pointer, ty) && other.2 >= align);
    same_place.then(|| m.operand(earlier, 0))
}

/// Whether a `ty` may be stored at `pointer` without any other thread being able to see it.
fn is_own_and_writable(m: &Module, pointer: Value, ty: Type) -> bool {
    let object = underlying_object(m, pointer);
    let is_writable = object.as_arg().map(|arg| m.arg_attrs(arg)).is_none_or(|attrs| {
        attrs.has(AttrKind::ByVal)
            || (attrs.has(AttrKind::Writable)
                && is_dereferenceable(m, pointer, Align::ONE, m.store_size(ty)))
    });
    objects::is_local(m, object)
        && is_writable
        && !captures::while_running(m, object).intersects(Captured::PROVENANCE)
}

/// A `#dbg_assign` stays true wherever its store runs. Other records would not.
fn keep_only_assignments(m: &mut Module, inst: Inst) {
    for record in
        m.records(inst).filter(|&record| m[record].assignment.is_none()).collect::<Vec<_>>()
    {
        m.erase_record(record);
    }
}
