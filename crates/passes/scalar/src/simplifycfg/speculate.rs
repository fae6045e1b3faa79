//! Runs the cheap sides of an `if` whatever its condition, and picks the result with selects.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::{captures, objects};
use wavepass_analysis::pattern::find;
use wavepass_analysis::tracking::{checked_operation, is_dereferenceable, underlying_object};
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{
    Align, AttrKind, BinOp, Block, Captured, Inst, MdKind, Module, Op, Position, Type, Value,
    Values,
};
use wavepass_transform::{
    drop_location, drop_undefined_behaviour_promises, merge_locations, replace_record_value,
};

use super::dead_ends::is_undefined_for;
use super::edges::{Blocks, Insts, body, is_likely, only_for_assumptions, select_at};
use super::{Next, Simplifier, require};

const MAX_PHIS: usize = 3;

/// A branch whose two ways meet at once, each through at most one block.
struct If {
    branch: Inst,
    /// The predecessors of the join, if the condition is true and if it is false.
    ways: [Block; 2],
}

impl If {
    fn ending_in(m: &Module, phi: Inst) -> Option<If> {
        let [a, b] =
            <[Block; 2]>::try_from(&m.incoming_blocks(phi).take(3).collect::<Blocks>()[..]).ok()?;
        let head_of = |way: Block| match m[m.terminator(way)].op {
            Op::Br if m.as_jump(m.terminator(way)).is_some() => m.single_predecessor(way),
            _ => Some(way),
        };
        let head = head_of(a).filter(|&head| a != b && head_of(b) == Some(head))?;
        let (_, yes, no) = m.as_conditional_branch(m.terminator(head))?;
        let way = |target| if target == m.block_of(phi) { head } else { target };
        Some(If { branch: m.terminator(head), ways: [way(yes), way(no)] })
    }
}

/// The instructions that have been found worth running early, and what they cost.
#[derive(Default)]
struct Hoistable {
    insts: FxHashSet<Inst>,
    cost: u32,
    /// Those whose cost is part of a user's.
    paid: Values,
}

impl Simplifier<'_> {
    /// `br c, a, b; a: br j; b: br j; j: phi [x, a], [y, b]` becomes `select c, x, y`.
    pub(super) fn phis_to_selects(&mut self, join: Block) -> Option<()> {
        let first = self.m.phis(join).next().filter(|_| self.options.speculate)?;
        let If { branch, ways } = If::ending_in(self.m, first)?;
        let (head, condition) = (self.m.block_of(branch), self.m.operand(branch, 0));
        let sides: Blocks = self.m.incoming_blocks(first).filter(|&way| way != head).collect();
        let skips_work = |index: usize| {
            (ways[index] == head || sides.len() == 2) && is_likely(self.m, branch, index)
        };
        require(self.m.as_int(condition).is_none() && !skips_work(0) && !skips_work(1))?;
        require(
            self.m.phis(join).nth(MAX_PHIS).is_none()
                && !self.m.phis(join).any(|phi| condition == phi),
        )?;

        let (mut hoistable, mut simplified) = (Hoistable::default(), None);
        for phi in self.m.phis(join).collect::<Insts>() {
            if let Some(value) = simplify_inst(self.m, phi, &Query::default().at(phi)) {
                self.m.replace_all_uses(phi, value);
                self.m.erase_inst(phi);
                simplified = Some(());
            } else if !self
                .m
                .operands(phi)
                .iter()
                .all(|&value| self.is_available(value, (branch, join), &mut hoistable, 0))
            {
                return simplified;
            }
        }
        let m = &mut *self.m;
        let Some(first) = m.phis(join).next() else { return Some(()) };
        let is_emptied = |&side: &Block| {
            body(m, side).all(|inst| hoistable.insts.contains(&inst))
                && m.block_address_of(side).is_none()
        };
        if may_become_switch(m, first, condition) || !sides.iter().all(is_emptied) {
            return simplified;
        }

        sides.iter().for_each(|&side| hoist_all(m, side, branch));
        for phi in m.phis(join).collect::<Insts>() {
            let values = ways.map(|way| m.incoming_value(phi, way).unwrap_or(phi.into()));
            let select = select_at(m, branch, values, "");
            m[select].flags = m[phi].flags;
            m.replace_all_uses(phi, select);
            m.take_name(select, phi);
            m.erase_inst(phi);
        }
        m.build_at(branch).jump(join);
        m.erase_inst(branch);
        Some(())
    }

    /// Whether `value` is there before the branch that leads to `join`, or can be moved there.
    fn is_available(
        &self,
        value: Value,
        (branch, join): (Inst, Block),
        hoistable: &mut Hoistable,
        depth: u32,
    ) -> bool {
        let m = &*self.m;
        let is_shallow = depth < self.limits.speculation_depth;
        let Some(inst) = value.as_inst().filter(|_| is_shallow) else {
            return is_shallow;
        };
        if m.block_of(inst) == join {
            return false;
        } else if m.as_jump(m.terminator(m.block_of(inst))) != Some(join)
            || hoistable.insts.contains(&inst)
        {
            return true;
        } else if !self.facts_at(branch).may_speculate(inst) {
            return false;
        }
        // A test for overflow, of which the result is not used, is one instruction in all.
        let tested = find!(m, inst, extractvalue(path, checked @ once(call(intrinsic)))
            if m[path] == [1] && checked_operation(intrinsic).is_some() => checked);
        let cost = match tested {
            Some(_) => 1,
            None if hoistable.paid.contains(&inst.into()) => 0,
            None => self.costs.cost(m, inst),
        };
        hoistable.paid.extend(tested);
        hoistable.cost = hoistable.cost.saturating_add(cost);
        // One expensive instruction alone is let through: a later pass can sink it again.
        let is_alone = self.limits.one_expensive && hoistable.insts.is_empty() && depth == 0;
        (hoistable.cost <= self.limits.if_budget || is_alone)
            && m.operands(inst)
                .iter()
                .all(|&operand| self.is_available(operand, (branch, join), hoistable, depth + 1))
            && hoistable.insts.insert(inst)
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

/// Boolean phis of logic are left to the rules that make switches, unless a `not` can be saved.
fn may_become_switch(m: &Module, phi: Inst, condition: Value) -> bool {
    let is_logic = |&value: &Value| match m.op(value) {
        Some(Op::Select) => m.operands(value)[1..].iter().any(|side| side.is_constant()),
        op => matches!(op, Some(Op::Binary(_))),
    };
    let is_not = |&value: &Value| {
        m.op(value) == Some(Op::Binary(BinOp::Xor)) && m.operands(value).contains(&Value::TRUE)
    };
    let values = m.operands(phi);
    let saves_not = values.iter().any(is_not)
        && values.iter().all(|value| is_not(value) || m.as_int(*value).is_some());
    m.ty(phi) == Type::I1 && values.iter().chain([&condition]).any(is_logic) && !saves_not
}

/// Moves the body of `side` before `branch`. What debug info said there would now be wrong.
fn hoist_all(m: &mut Module, side: Block, branch: Inst) {
    m.erase_records(m.terminator(side));
    for inst in body(m, side).collect::<Insts>() {
        drop_undefined_behaviour_promises(m, inst, &[]);
        m.records_using(inst).into_iter().for_each(|record| m.erase_record(record));
        m.erase_records(inst);
        m[inst].loc = m[branch].loc;
        m.move_inst(inst, Position::Before(branch));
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
