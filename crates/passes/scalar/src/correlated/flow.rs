//! Selects, phis and switches.

use smallvec::SmallVec;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{ConstantRange, Query, simplify_inst};
use wavepass_ir::{Edge, Inst, IntPredicate, MdKind, Module, Op, Position, Use, Value};
use wavepass_transform::{
    branch_weights, fold_terminator, keep_branch_weights, remove_predecessor,
};

use super::Propagation;

const EQUAL: Op = Op::ICmp(IntPredicate::Eq);

impl Propagation<'_> {
    /// A comparison is also decided if what is known at `context` decides it.
    pub(super) fn constant_at(&mut self, value: Value, context: Inst) -> Option<Value> {
        self.ranges.constant_at(self.m, value, context).or_else(|| {
            let test = self.m[value.as_inst().filter(|_| self.m.is_compare(value))?].op;
            let (left, right) = self.m.pair(value);
            right.is_constant().then_some(())?;
            self.ranges.compare_by_edges(self.m, (test, left, right), context)
        })
    }

    /// Gives each user that knows the condition the arm itself.
    pub(super) fn select(&mut self, select: Inst) -> bool {
        let condition = self.m.operand(select, 0);
        if self.m.is_vector(self.m.ty(select)) || condition.is_constant() {
            return false;
        }
        let mut changed = false;
        for slot in self.m.uses(select).collect::<SmallVec<[Use; 8]>>() {
            let Some(user) = self.m.user(slot).as_inst() else { continue };
            let known = if self.m[user].op == Op::Phi {
                let edge = edge_into(self.m, user, self.m.operand_index(slot));
                self.ranges.constant_on(self.m, condition, edge, Some(user))
            } else {
                self.constant_at(condition, user)
            };
            if let Some(arm) = picked_arm(self.m, select.into(), known) {
                self.m.set_use(slot, arm);
                changed = true;
            }
        }
        if changed && self.m.is_unused(select) {
            self.m.erase_inst(select);
        }
        changed
    }

    pub(super) fn phi(&mut self, phi: Inst) -> bool {
        let mut changed = false;
        for index in 0..self.m.operands(phi).len() {
            if let Some(value) = self.simpler_entry(phi, index) {
                self.m.set_operand(phi, index, value);
                changed = true;
            }
        }
        let tree = self.editor.dominators();
        let mut replacement =
            simplify_inst(self.m, phi, &Query::new(tree, &self.ranges.assumptions()).at(phi));
        if replacement.is_none() && !changed {
            replacement = self.common_value(phi);
        }
        replacement.is_some_and(|value| self.replace(phi, value)) || changed
    }

    fn simpler_entry(&mut self, phi: Inst, index: usize) -> Option<Value> {
        let (m, ranges) = (&mut *self.m, &mut self.ranges);
        let value = Some(m.operand(phi, index)).filter(|value| !value.is_constant())?;
        let edge = edge_into(m, phi, index);
        if let Some(constant) = ranges.constant_on(m, value, edge, Some(phi)) {
            return Some(constant);
        }
        let (condition, yes, no) = m.as_select(value)?;
        if !m.is_vector(m.ty(condition)) {
            let known = ranges.constant_on(m, condition, edge, Some(phi));
            if let Some(arm) = picked_arm(m, value, known) {
                return Some(arm);
            }
        }
        // A select that is known to differ from one arm is the other.
        [(no, yes), (yes, no)].into_iter().find_map(|(excluded, other)| {
            let question = Some((EQUAL, value, excluded)).filter(|_| excluded.is_constant())?;
            (ranges.compare_on(m, question, edge, phi)? == Value::FALSE).then_some(other)
        })
    }

    /// The one variable of `phi`, if each constant entry is what that variable is on its edge.
    fn common_value(&mut self, phi: Inst) -> Option<Value> {
        let (m, dominators) = (&mut *self.m, self.editor.dominators());
        let entries = m.operands(phi).to_vec();
        let common = *entries.iter().find(|value| !value.is_constant())?;
        let is_available = |inst| dominators.dominates_block(m, inst, m.block_of(phi));
        let fits = entries.iter().all(|&value| value.is_constant() || value == common)
            && entries.iter().any(|value| value.is_constant())
            && common.as_inst().is_none_or(is_available);
        fits.then_some(())?;
        for (index, &constant) in entries.iter().enumerate().filter(|(_, it)| it.is_constant()) {
            let edge = edge_into(m, phi, index);
            (self.ranges.constant_on(m, common, edge, Some(phi))? == constant).then_some(())?;
        }
        let query = Query { dominators: Some(dominators), ..Query::default() };
        query.at(phi).facts(m).is_never_poison(common).then_some(common)
    }

    /// Removes the cases that cannot occur, and the default if the cases cover all that can.
    pub(super) fn switch(&mut self, switch: Inst) -> bool {
        let (block, range) = (self.m.block_of(switch), self.operand(switch, 0));
        let ranges = &mut self.ranges;
        self.editor.rewire(self.m, &[block], |m| {
            let (old_weights, mut live, mut changed) = (branch_weights(m, switch), 0, false);
            let mut weights = old_weights.clone();
            while let Some(&case) = m.case_values(switch).get(live) {
                let matches = match m.as_int(case) {
                    Some(int) if !range.contains(int) => Some(Value::FALSE),
                    _ if range.single().is_some() => Some(Value::TRUE),
                    _ => ranges.compare_at(m, (EQUAL, m.operand(switch, 0), case), switch),
                };
                match matches {
                    Some(Value::FALSE) => {
                        remove_predecessor(m, m.successor(switch, live + 1), block);
                        m.remove_case(switch, live);
                        weights.iter_mut().for_each(|weights| _ = weights.swap_remove(live + 1));
                        changed = true;
                    }
                    Some(Value::TRUE) => {
                        m.set_operand(switch, 0, case);
                        changed = true;
                        break;
                    }
                    _ => live += 1,
                }
            }
            match weights.filter(|weights| Some(weights) != old_weights.as_ref()) {
                Some(weights) if weights.len() > 1 => keep_branch_weights(m, switch, &weights),
                Some(_) => m.set_attachment(switch, MdKind::PROF, None),
                None => {}
            }
            changed |= has_at_most(&range, live) && drop_default(m, switch);
            if changed {
                fold_terminator(m, block, false);
            }
            changed
        })
    }
}

fn edge_into(m: &Module, phi: Inst, index: usize) -> Edge {
    Edge { from: m.incoming_block(phi, index), to: m.block_of(phi) }
}

fn picked_arm(m: &Module, select: Value, condition: Option<Value>) -> Option<Value> {
    Some(m.operand(select, if m.as_int(condition?)?.is_one() { 1 } else { 2 }))
}

fn has_at_most(range: &ConstantRange, count: usize) -> bool {
    let size = if range.is_full() { 1u64.checked_shl(range.bits()) } else { range.size().to_u64() };
    size.is_some_and(|size| size <= count as u64)
}

fn drop_default(m: &mut Module, switch: Inst) -> bool {
    let (block, default) = (m.block_of(switch), m.successor(switch, 0));
    let is_live = m.first_non_phi(default).is_some_and(|first| m[first].op != Op::Unreachable);
    let Some(function) = m.function_of(block).filter(|_| is_live) else { return false };
    let dead = m.add_block(function, "default.unreachable", Some(default));
    m.set_block_origin(dead, m.origin(switch));
    m.build_raw(Position::End(dead)).unreachable();
    remove_predecessor(m, default, block);
    m.set_successor(switch, 0, dead);
    true
}
