//! Makes the debug info of the copy say where it was inlined.

use rustc_hash::FxHashMap;
use wavepass_ir::{Field, Inst, Md, MdKind, Module, NodeKind, Record};

use super::frame::has_constant_size;
use super::{Copy, Site};

pub(super) fn mark_as_inlined(m: &mut Module, site: Site, copy: &Copy) {
    renew_assignment_ids(m, copy);
    let Some(call_loc) = m[site.call].loc else { return };
    let call_loc = m.location_without_atom(call_loc);
    let outer = m.field(call_loc, Field::InlinedAt);
    let mut chains = Chains { call: call_site(m, call_loc, outer), rebuilt: FxHashMap::default() };
    let hides_lines = m.function_string_attr(site.caller, "no-inline-line-tables").is_some();
    let keeps_gaps = m.subprogram(site.callee).is_some() && !hides_lines;
    for inst in copy.insts(m) {
        chains.mark_loop(m, inst);
        match m[inst].loc.filter(|_| !hides_lines) {
            Some(loc) => m[inst].loc = Some(chains.inlined(m, loc)),
            None if keeps_gaps || has_constant_size(m, inst) => {}
            None => m[inst].loc = Some(call_loc),
        }
        if hides_lines {
            m.erase_records(inst);
        }
        for record in m.records(inst).collect::<Vec<Record>>() {
            let loc = chains.inlined(m, m[record].loc);
            m.edit_record(record, |data| data.loc = loc);
        }
    }
}

/// A distinct location, so that two calls from one place stay apart.
fn call_site(m: &mut Module, like: Md, inlined_at: Option<Md>) -> Md {
    let mut draft = m.draft(like);
    for field in [Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank] {
        draft.set_scalar(field, 0);
    }
    m.md_node(draft.set(Field::InlinedAt, inlined_at).parts(), true)
}

/// Hangs chains of `inlinedAt` below the call.
struct Chains {
    call: Md,
    rebuilt: FxHashMap<Md, Md>,
}

impl Chains {
    fn inlined(&mut self, m: &mut Module, loc: Md) -> Md {
        let (mut outer, mut new_links) = (self.call, Vec::new());
        for link in m.field_chain(loc, Field::InlinedAt).skip(1) {
            if let Some(&known) = self.rebuilt.get(&link) {
                outer = known;
                break;
            }
            new_links.push(link);
        }
        for link in new_links.into_iter().rev() {
            outer = call_site(m, link, Some(outer));
            self.rebuilt.insert(link, outer);
        }
        let mut draft = m.draft(loc);
        m.md_node(draft.set(Field::InlinedAt, Some(outer)).parts(), false)
    }

    fn mark_loop(&mut self, m: &mut Module, inst: Inst) {
        let Some(id) = m.attachment(inst, MdKind::LOOP) else { return };
        let mut properties: Vec<Option<Md>> = m.md_operands(id).iter().skip(1).copied().collect();
        for property in properties.iter_mut().flatten() {
            if m.node_kind(*property) == Some(NodeKind::Location) {
                *property = self.inlined(m, *property);
            }
        }
        let id = m.md_self_referential(&properties);
        m.set_attachment(inst, MdKind::LOOP, Some(id));
    }
}

/// Each copy of a store is an assignment of its own.
fn renew_assignment_ids(m: &mut Module, copy: &Copy) {
    if m.module_flag_int("debug-info-assignment-tracking").is_none_or(|it| it == 0) {
        return;
    }
    let mut renewed = FxHashMap::default();
    let mut renew = |m: &mut Module, id: Md| {
        let draft = m.draft(id);
        *renewed.entry(id).or_insert_with(|| m.md_node(draft.parts(), true))
    };
    for inst in copy.insts(m) {
        for record in m.records(inst).collect::<Vec<Record>>() {
            if let Some(id) = m[record].assignment.as_ref().map(|it| it.id) {
                let id = renew(m, id);
                m.edit_record(record, |data| data.assignment.iter_mut().for_each(|it| it.id = id));
            }
        }
        let id = m.attachment(inst, MdKind::ASSIGN_ID).map(|id| renew(m, id));
        m.set_attachment(inst, MdKind::ASSIGN_ID, id);
    }
}
