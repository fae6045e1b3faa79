//! Changes that wait until all has been decided.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{AttrKind, AttrPlace, Inst, Module, Op, TailKind, Use, Value};
use wavepass_transform::{
    change_to_unreachable, erase_if_dead, fold_terminator, is_trivially_dead,
};

#[derive(Default)]
pub(super) struct Edits {
    pub uses: IndexMap<Use, Value, FxBuildHasher>,
    pub values: IndexMap<Value, Value, FxBuildHasher>,
    pub unreachable: Vec<Inst>,
    pub erased: Vec<Inst>,
    /// Branches whose condition has become a constant.
    decided: Vec<Inst>,
    dead: Vec<Inst>,
}

impl Edits {
    pub fn apply(mut self, m: &mut Module) {
        for (slot, new) in std::mem::take(&mut self.uses) {
            self.set(m, slot, new);
        }
        for (old, new) in self.values.clone() {
            m.uses(old).collect::<Vec<_>>().into_iter().for_each(|slot| self.set(m, slot, new));
        }
        for branch in self.decided {
            if !m.is_erased(branch) {
                fold_terminator(m, m.block_of(branch), false);
            }
        }
        for inst in self.unreachable {
            if !m.is_erased(inst) {
                change_to_unreachable(m, inst);
            }
        }
        for call in self.erased {
            match () {
                () if m.is_erased(call) => {}
                () if is_trivially_dead(m, call) => self.dead.push(call),
                () => m.erase_inst(call),
            }
        }
        for inst in self.dead.into_iter().rev() {
            if !m.is_erased(inst) {
                erase_if_dead(m, inst);
            }
        }
    }

    fn set(&mut self, m: &mut Module, slot: Use, new: Value) {
        let successors = std::iter::successors(Some(new), |it| self.values.get(it).copied());
        let new = successors.take(self.values.len() + 1).last().unwrap_or(new);
        let (old, Some(user)) = (m.used_value(slot), m.user(slot).as_inst()) else { return };
        let is_undefined = m.is_undef_or_poison(new);
        match m[user].op {
            Op::Ret => {
                let site = m.op(m.strip_pointer_casts(old)).and_then(Op::call_site);
                if site.is_some_and(|it| it.tail == Some(TailKind::MustTail)) {
                    return;
                }
                if let Some(function) = m.function_of(user).filter(|_| new.as_arg().is_none()) {
                    let places = (0..m.args(function).len()).map(AttrPlace::Param);
                    places.for_each(|it| m.remove_attr(function, it, AttrKind::Returned));
                }
            }
            Op::Br if is_undefined => self.unreachable.push(user),
            Op::Br if new.is_constant() => self.decided.push(user),
            op if op.call_site().is_some() && is_undefined => {
                allow_undef(m, user, m.operand_index(slot));
            }
            _ => {}
        }
        m.set_use(slot, new);
        let is_dead = |&it: &Inst| m[it].op != Op::Phi && is_trivially_dead(m, it);
        self.dead.extend(old.as_inst().filter(is_dead));
    }
}

fn allow_undef(m: &mut Module, call: Inst, index: usize) {
    if index >= m.call_args(call).len() {
        return;
    }
    let (attrs, place) = (m.call_site(call).attrs, AttrPlace::Param(index));
    m.call_site_mut(call).attrs =
        m.without_attrs(attrs, place, |it| it.kind() == Some(AttrKind::NoUndef));
    if let Some(callee) = m.callee(call).as_function().filter(|&it| index < m.args(it).len()) {
        m.remove_attr(callee, place, AttrKind::NoUndef);
    }
}
