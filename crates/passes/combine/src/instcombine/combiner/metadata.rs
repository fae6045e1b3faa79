//! Changes to attributes, attachments and debug locations. They touch no use, so nothing is queued.

use wavepass_ir::{Align, AttrList, AttrPlace, Attribute, Md, MdKind, Variable};
use wavepass_pipeline::Message;
use wavepass_transform::{
    combine_metadata, common_promise, copy_load_metadata, drop_poison_promises,
    drop_undefined_behaviour_promises, merge_locations,
};

use crate::instcombine::prelude::*;
use crate::remarks::describe;

impl Combiner<'_> {
    pub fn add_call_attr(&mut self, call: Inst, place: AttrPlace, attribute: impl Into<Attribute>) {
        self.m.add_call_attr(call, place, attribute);
    }

    pub fn set_call_attrs(&mut self, call: Inst, attrs: AttrList) {
        self.m.call_site_mut(call).attrs = attrs;
    }

    pub fn set_alignment(&mut self, variable: Variable, align: Align) {
        self.m.global_mut(variable).align = Some(align);
    }

    pub fn drop_poison_promises(&mut self, inst: Inst) {
        drop_poison_promises(self.m, inst);
    }

    pub fn drop_undefined_behaviour_promises(&mut self, inst: Inst) {
        drop_undefined_behaviour_promises(self.m, inst, &[]);
    }

    pub fn copy_attachments(&mut self, to: Value, from: Inst, kinds: &[MdKind]) {
        if let Some(to) = to.as_inst() {
            self.m.copy_attachments(to, from, kinds);
        }
    }

    /// All attachments, and the debug location.
    pub fn copy_metadata(&mut self, to: Value, from: Inst) {
        if let Some(to) = to.as_inst() {
            self.m.copy_metadata(to, from);
        }
    }

    /// Copies what holds of a load of another type, and reports what that leaves out.
    pub fn copy_load_metadata(&mut self, new: Value, old: Inst) {
        let Some(new) = new.as_inst() else { return };
        for kind in copy_load_metadata(self.m, new, old, self.settings.keeps_amdgpu_hints) {
            if self.attachment(new, kind).is_none() {
                let kind = String::from_utf8_lossy(self.md_kind_name(kind));
                let text = format!("instcombine dropped !{kind} from {}", describe(self.m, old));
                self.host.note(Message::new(text).at(self.m[old].origin));
            }
        }
    }

    /// Weakens the attachments of `kept` to what also holds of `replaced`.
    pub fn combine_metadata(&mut self, kept: Inst, replaced: Inst, kept_moves: bool) {
        combine_metadata(self.m, kept, replaced, kept_moves);
    }

    /// Attaches to `merged` what both `a` and `b` promise.
    pub fn copy_common_attachments(&mut self, merged: Value, [a, b]: [Inst; 2], kinds: &[MdKind]) {
        for &kind in kinds {
            let both = self.attachment(a, kind).zip(self.attachment(b, kind));
            let shared = both.and_then(|(a, b)| common_promise(self.m, kind, a, b));
            self.m.set_attachment(merged, kind, shared);
        }
    }

    /// Makes `merged` the assignment that the two `stores` were.
    pub fn merge_assignments(&mut self, merged: Value, stores: [Inst; 2]) {
        if let Some(merged) = merged.as_inst() {
            self.m.set_attachment(merged, MdKind::ASSIGN_ID, None);
            wavepass_transform::merge_assignment_ids(self.m, merged, &stores);
        }
    }

    /// Gives a load or a store the alias tags of the transfer that it replaces.
    pub fn copy_alias_tags(&mut self, access: Value, transfer: Inst) {
        if let Some(access) = access.as_inst() {
            wavepass_transform::copy_alias_tags(self.m, access, transfer, 0);
        }
    }

    pub fn set_location(&mut self, value: Value, loc: Option<Md>) {
        if let Some(inst) = value.as_inst() {
            self.m[inst].loc = loc;
        }
    }

    /// The debug location of one instruction that stands for all of `insts`.
    pub fn merged_location(&mut self, insts: impl IntoIterator<Item = Inst>) -> Option<Md> {
        let locs: Vec<_> = insts.into_iter().map(|inst| self[inst].loc).collect();
        locs.into_iter().reduce(|a, b| merge_locations(self.m, a, b))?
    }
}
