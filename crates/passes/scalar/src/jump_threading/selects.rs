//! Turns a `select` into a branch, where that gives an edge to thread.

use wavepass_analysis::Query;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{AttrKind, Block, Edge, Inst, MdKind, Module, Op, Position, Type, Use, Value};
use wavepass_transform::merge_locations;

use super::Threader;
use super::branches::{defined_in, phi_in};

impl Threader<'_, '_> {
    /// `tested` is what `block` switches on, or what `test` compares with a constant. If it is a
    /// phi of a `select`, that gets an edge for each arm.
    pub(super) fn unfold_incoming_select(
        &mut self,
        block: Block,
        tested: Value,
        test: Option<Inst>,
    ) -> bool {
        let m = &mut *self.cx.module;
        let Some(phi) = phi_in(m, tested, block) else { return false };
        for (index, (value, from)) in m.incoming(phi).enumerate().collect::<Vec<_>>() {
            let Some((select, (_, yes, no))) = defined_in(m, value, from).zip(m.as_select(value))
            else {
                continue;
            };
            let is_free = m.has_one_use(select) && m.as_jump(m.terminator(from)).is_some();
            let mut tells_arms_apart = |test: Inst| {
                let [if_true, if_false] = [yes, no].map(|arm| {
                    let question = (m[test].op, arm, m.operand(test, 1));
                    self.ranges.compare_on(m, question, Edge { from, to: block }, test)
                });
                if_true != if_false
            };
            if is_free && test.is_none_or(&mut tells_arms_apart) {
                self.unfold_before(phi, index, select);
                return true;
            }
        }
        false
    }

    /// `select` is entry `index` of `phi`.
    fn unfold_before(&mut self, phi: Inst, index: usize, select: Inst) {
        let m = &mut *self.cx.module;
        let (source, block) = (m.block_of(select), m.block_of(phi));
        let [condition, yes, no] = [0, 1, 2].map(|index| m.operand(select, index));
        let (jump, side) =
            (m.terminator(source), m.add_block(self.function, "select.unfold", Some(block)));
        m.set_block_origin(side, m.origin(select));
        m.remove_inst(jump);
        m.insert_inst(jump, Position::End(side));
        let branch = m.build_raw(Position::End(source)).branch(condition, side, block);
        m[branch].loc = merge_locations(m, m[jump].loc, m[select].loc);
        m.copy_attachments(branch, select, &[MdKind::PROF]);
        m.set_operand(phi, index, no);
        m.add_incoming(phi, yes, side);
        self.profile.note_unfolding(m, branch, side);
        m.erase_inst(select);
        for other in m.phis(block).filter(|&other| other != phi).collect::<Vec<_>>() {
            m.incoming_value(other, source)
                .into_iter()
                .for_each(|it| m.add_incoming(other, it, side));
        }
    }

    /// Unfolds a `select` of `block` whose condition some predecessor decides.
    pub(super) fn unfold_own_select(&mut self, block: Block) -> bool {
        let m = &mut *self.cx.module;
        let has_constant = |&phi: &Inst| m.operands(phi).iter().any(|&it| m.as_int(it).is_some());
        let uses = m.phis(block).filter(has_constant).flat_map(|phi| m.uses(phi));
        let select = uses.filter_map(|slot| decided_select(m, slot, block)).next();
        let is_watched = m.function_has_attr(self.function, AttrKind::SanitizeMemory);
        let Some(select) = select.filter(|_| !is_watched && !self.headers.contains(&block)) else {
            return false;
        };
        let [mut condition, yes, no] = [0, 1, 2].map(|index| m.operand(select, index));
        // A branch on poison is undefined, where the select only gave poison.
        if !Query::default().at(select).facts(m).is_well_defined(condition) {
            condition = m.build_raw(select).freeze(condition, "cond.fr").into();
        }
        let tail = m.split_block(select.into(), "");
        let (jump, side) = (m.terminator(block), m.add_block(self.function, "", Some(tail)));
        m.set_block_origin(side, m.origin(select));
        let onward = m.build_raw(Position::End(side)).jump(tail);
        m[onward].loc = m[select].loc;
        let branch = m.build_at(jump).branch(condition, side, tail);
        m.copy_attachments(branch, select, &[MdKind::PROF]);
        m.erase_inst(jump);
        let ty = m.ty(select);
        let phi = m.build_at(select).phi(ty, 2, "");
        m.add_incoming(phi, yes, side);
        m.add_incoming(phi, no, block);
        m.replace_all_uses(select, phi);
        m.erase_inst(select);
        true
    }
}

/// The `select` of `block` whose condition is the value in `slot`, or compares it with a number.
fn decided_select(m: &Module, mut slot: Use, block: Block) -> Option<Inst> {
    let user = defined_in(m, m.user(slot), block)?;
    if let Op::ICmp(_) = m[user].op {
        m.as_int(m.operand(user, 1 - m.operand_index(slot)))?;
        slot = m.sole_use(user)?;
    }
    let (condition, ..) = m.as_select(m.user(slot))?;
    let is_choice = m.ty(condition) == Type::I1 && m.as_logical(m.user(slot)).is_none();
    defined_in(m, m.user(slot), block).filter(|_| is_choice && condition == m.used_value(slot))
}
