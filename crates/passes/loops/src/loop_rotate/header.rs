//! Copies the header into the preheader, and gives each use of its values the right one of the two.

use rustc_hash::FxHashMap;
use wavepass_analysis::{Conditions, Query, simplify_inst};
use wavepass_ir::{AttrKind, Block, Inst, Intrinsic, Module, Op, Record, RecordKind, Value};
use wavepass_transform::{
    Copies, SsaUpdater, add_edge, copy_inst, remove_predecessor_keeping_phis,
    renew_declared_scopes, replace_record_value,
};

use super::{Rotator, Shape};

impl Rotator<'_> {
    /// Leaves the graph changed, and the editor not yet told.
    pub(super) fn copy_header(&mut self, shape: Shape, mut conditions: Conditions) {
        let (Shape { preheader, header, .. }, m) = (shape, &*self.m);
        let on_entry = |phi: Inst| Some((phi.into(), m.incoming_value(phi, preheader)?));
        let mut copies: Copies = m.phis(header).filter_map(on_entry).collect();
        let (jump, insts) =
            (m.terminator(preheader), Vec::from_iter(m.insts(header).skip(copies.len())));
        let known: Vec<Record> = m.records(jump).collect();
        let mut records: Vec<Record> = m.records(insts[0]).collect();
        for &inst in &insts {
            if self.can_move_up(inst) {
                copy_records(self.m, &records, jump, &copies, &known);
                records =
                    self.m.next_inst(inst).into_iter().flat_map(|it| self.m.records(it)).collect();
                self.m.move_inst(inst, jump.into());
            } else {
                let copy = copy_inst(self.m, inst, jump.into(), &copies);
                copy_records(self.m, &std::mem::take(&mut records), copy, &copies, &known);
                copies.insert(inst.into(), self.settle(inst, copy, &mut conditions));
            }
        }
        let m = &mut *self.m;
        separate_scopes(m, shape, &insts, &copies);
        m.successors(header)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|to| add_edge(m, to, preheader, header));
        m.erase_inst(jump);
        remove_predecessor_keeping_phis(m, header, preheader);
        let mut phis = Vec::new();
        for inst in m.insts(header).collect::<Vec<_>>() {
            if let Some(&copy) = copies.get(&inst.into()).filter(|_| !m.is_unused(inst)) {
                self.evolutions.inspect(|it| it.forget_value(m, inst));
                phis.extend(rewrite_uses(m, inst, copy, shape));
            }
        }
        describe_phis(m, header, &phis);
    }

    fn can_move_up(&self, inst: Inst) -> bool {
        let (m, op) = (&*self.m, self.m[inst].op);
        m.operands(inst).iter().all(|&it| self.cfg.loops().is_invariant(m, self.cycle, it))
            && !m.may_access_memory(inst)
            && !op.is_terminator()
            && !matches!(op, Op::Alloca { .. })
            && !m.function_has_attr(self.function, AttrKind::PresplitCoroutine)
    }

    /// What stands for `inst` on the way in: its new `copy`, or what that comes to.
    fn settle(&mut self, inst: Inst, copy: Inst, conditions: &mut Conditions) -> Value {
        let m = &mut *self.m;
        let simpler = simplify_inst(m, copy, &Query::new(self.cfg.dominators(), conditions))
            .filter(|&it| self.cfg.loops().stays_closed_on_replacing(m, copy, it));
        if simpler.is_some() && !m.may_have_side_effects(copy) {
            m.erase_inst(copy);
        } else {
            m.set_name(copy, m.suffixed(inst, ""));
            if m.called_intrinsic(copy) == Some(Intrinsic::ASSUME) {
                conditions.add(m, copy);
            }
        }
        simpler.unwrap_or(copy.into())
    }
}

/// Copies `records` to before `place`, but for those that say what a `known` one does.
fn copy_records(
    m: &mut Module,
    records: &[Record],
    place: Inst,
    copies: &Copies,
    known: &[Record],
) {
    for &record in records {
        let mut data = m[record].clone();
        let address = data.assignment.iter_mut().flat_map(|it| it.address.values_mut());
        data.place
            .values_mut()
            .iter_mut()
            .chain(address)
            .for_each(|it| *it = *copies.get(it).unwrap_or(it));
        let repeats = |&it: &Record| {
            (m[it].place.values(), m[it].variable, m[it].expression)
                == (data.place.values(), data.variable, data.expression)
        };
        if data.kind == RecordKind::Label || !known.iter().any(repeats) {
            m.add_record(data, place.into());
        }
    }
}

/// A scope that the header declares is about one trip. Its three parts now get one each: the copy
/// before the loop, the body, and the header that has become the end of the trip before.
fn separate_scopes(
    m: &mut Module,
    Shape { header, body, .. }: Shape,
    insts: &[Inst],
    copies: &Copies,
) -> Option<()> {
    let declares = |m: &Module, it: Inst| {
        m.called_intrinsic(it) == Some(Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL)
    };
    let declarations: Vec<Inst> = insts.iter().copied().filter(|&it| declares(m, it)).collect();
    let (first_copy, start) =
        (copies.get(&(*declarations.first()?).into())?.as_inst(), m.after_phis(body));
    for declaration in declarations {
        copy_inst(m, declaration, start, &Copies::default());
    }
    renew_declared_scopes(m, &Vec::from_iter(m.insts(header)), "h.rot");
    renew_declared_scopes(
        m,
        &Vec::from_iter(std::iter::successors(first_copy, |&it| m.next_inst(it))),
        "pre.rot",
    );
    Some(())
}

/// Returns the new phis that join `inst` and its `copy`.
fn rewrite_uses(
    m: &mut Module,
    inst: Inst,
    copy: Value,
    Shape { preheader, header, .. }: Shape,
) -> Vec<Inst> {
    let mut updater = SsaUpdater::new(m.ty(inst), m.name(inst));
    updater.define(header, inst);
    updater.define(preheader, copy);
    for slot in m.uses(inst).collect::<Vec<_>>() {
        let user = m.user(slot).as_inst().filter(|&it| m[it].op != Op::Phi);
        match user.map(|it| m.block_of(it)) {
            Some(block) if block == header => {}
            Some(block) if block == preheader => m.set_use(slot, copy),
            _ => updater.rewrite(m, slot),
        }
    }
    for record in m.records_using(inst) {
        let home = m.record_inst(record).map(|it| m.block_of(it));
        let Some(block) = home.filter(|&it| it != header && m[record].kind != RecordKind::Declare)
        else {
            continue;
        };
        let value = match updater.known_at_end(block) {
            _ if block == preheader => copy,
            Some(_) => updater.value_at_start(m, block),
            None => m.poison(m.ty(inst)),
        };
        replace_record_value(m, record, inst.into(), value);
    }
    updater.new_phis
}

/// A variable that `header` finds in one of its phis is also in the new phi that takes that in.
fn describe_phis(m: &mut Module, header: Block, phis: &[Inst]) {
    let mut described: FxHashMap<Value, Record> = FxHashMap::default();
    for record in m.insts(header).flat_map(|it| m.records(it)) {
        for &value in m[record].place.values().iter().filter(|&&it| m.as_phi(it).is_some()) {
            described.entry(value).or_insert(record);
        }
    }
    let mut copies: FxHashMap<(Block, Record), Record> = FxHashMap::default();
    for &phi in phis.iter().filter(|_| !described.is_empty()) {
        let block = m.block_of(phi);
        for value in m.operands(phi).to_vec() {
            let Some(&model) = described.get(&value).filter(|_| !m.is_eh_pad(block)) else {
                continue;
            };
            let add = || m.add_record(m[model].clone(), m.first_insertion_point(block));
            let copy = *copies.entry((block, model)).or_insert_with(add);
            if m[copy].place.values().contains(&value) {
                replace_record_value(m, copy, value, phi.into());
            }
        }
    }
}
