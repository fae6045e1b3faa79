//! Runs both sides of a cheap `if` whatever its condition, and picks the result with selects.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavepass_analysis::pattern::find;
use wavepass_analysis::tracking::checked_operation;
use wavepass_analysis::{Conditions, Query, simplify_inst};
use wavepass_ir::{BinOp, Block, Inst, Module, Op, Position, Type, Value, Values};
use wavepass_target::CostModel;

use super::{body, is_likely, select_at};
use crate::drop_undefined_behaviour_promises;

type Insts = SmallVec<[Inst; 8]>;
type Blocks = SmallVec<[Block; 8]>;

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

pub struct Flattener<'a> {
    pub costs: &'a CostModel,
    pub assumptions: &'a Conditions,
    /// What the instructions of both sides may cost together.
    pub budget: u32,
    /// How long a chain of them may be.
    pub depth: u32,
    /// Whether an instruction that is alone may cost more.
    pub one_expensive: bool,
}

impl Flattener<'_> {
    pub const BUDGET: u32 = 4;
    pub const DEPTH: u32 = 10;

    /// `br c, a, b; a: br j; b: br j; j: phi [x, a], [y, b]` becomes `select c, x, y`.
    pub fn phis_to_selects(&self, m: &mut Module, join: Block) -> Option<()> {
        let first = m.phis(join).next()?;
        let If { branch, ways } = If::ending_in(m, first)?;
        let (head, condition) = (m.block_of(branch), m.operand(branch, 0));
        let sides: Blocks = m.incoming_blocks(first).filter(|&way| way != head).collect();
        let skips_work =
            |index: usize| (ways[index] == head || sides.len() == 2) && is_likely(m, branch, index);
        if m.as_int(condition).is_some() || skips_work(0) || skips_work(1) {
            return None;
        }
        if m.phis(join).nth(MAX_PHIS).is_some() || m.phis(join).any(|phi| condition == phi) {
            return None;
        }

        let (mut hoistable, mut simplified) = (Hoistable::default(), None);
        for phi in m.phis(join).collect::<Insts>() {
            if let Some(value) = simplify_inst(m, phi, &Query::default().at(phi)) {
                m.replace_all_uses(phi, value);
                m.erase_inst(phi);
                simplified = Some(());
            } else if !m
                .operands(phi)
                .iter()
                .all(|&value| self.is_available(m, value, (branch, join), &mut hoistable, 0))
            {
                return simplified;
            }
        }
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
        m: &Module,
        value: Value,
        (branch, join): (Inst, Block),
        hoistable: &mut Hoistable,
        depth: u32,
    ) -> bool {
        let is_shallow = depth < self.depth;
        let Some(inst) = value.as_inst().filter(|_| is_shallow) else {
            return is_shallow;
        };
        let query = Query { conditions: Some(self.assumptions), ..Query::default() };
        if m.block_of(inst) == join {
            return false;
        } else if m.as_jump(m.terminator(m.block_of(inst))) != Some(join)
            || hoistable.insts.contains(&inst)
        {
            return true;
        } else if !query.at(branch).facts(m).may_speculate(inst) {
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
        let is_alone = self.one_expensive && hoistable.insts.is_empty() && depth == 0;
        (hoistable.cost <= self.budget || is_alone)
            && m.operands(inst)
                .iter()
                .all(|&operand| self.is_available(m, operand, (branch, join), hoistable, depth + 1))
            && hoistable.insts.insert(inst)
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
