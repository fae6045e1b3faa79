//! The callee's stack: copies of `byval` arguments, allocas, and how long they live.

use wavepass_ir::{
    Align, AttrKind, AttrPlace, Attribute, Inst, Intrinsic, Module, Op, Position, Type, Value,
    Values,
};

use super::join::follows_must_tail_call;
use super::{Copy, Site};

#[derive(Default)]
pub(super) struct Frame {
    /// The allocas that the caller's entry block has gained.
    allocas: Vec<Inst>,
    /// Each with the number of the argument that it copies.
    by_value: Vec<(Inst, usize)>,
}

pub(super) fn has_constant_size(m: &Module, inst: Inst) -> bool {
    matches!(m[inst].op, Op::Alloca { in_alloca: false, .. }) && m.operand(inst, 0).is_constant()
}

impl Frame {
    /// Also gives what stands for each parameter.
    pub fn pass_arguments(m: &mut Module, site: Site) -> (Frame, Values) {
        let (mut frame, mut args) = (Frame::default(), Values::from_slice(m.call_args(site.call)));
        for (index, param) in m.args(site.callee).enumerate() {
            let attrs = m.call_attrs(site.call, AttrPlace::Param(index));
            let Some(ty) = attrs.iter().find_map(|it| it.ty(AttrKind::ByVal)) else { continue };
            let (arg, align) = (args[index], m.arg_attrs(param).align().unwrap_or(Align::ONE));
            if !m.function_attrs(site.callee).memory().may_write()
                && crate::ensure_alignment(m, arg, align)
            {
                continue;
            }
            let (space, align) =
                (m.address_space(m.ty(arg)).unwrap_or(0), align.max(m.preferred_align(ty)));
            let (name, start) = (m.suffixed(arg, ""), m.block_start(m.entry_block(site.caller)));
            let slot = m.build_raw(start).alloca(ty, space, align, name);
            frame.allocas.push(slot);
            frame.by_value.push((slot, index));
            args[index] = slot.into();
        }
        (frame, args)
    }

    pub fn fill_by_value_copies(&self, m: &mut Module, site: Site, copy: &Copy) {
        for &(slot, index) in &self.by_value {
            let Op::Alloca { ty, align, .. } = m[slot].op else { continue };
            let (source, size) =
                (m.operand(site.call, index), m.const_u64(Type::I64, m.store_size(ty)));
            let source_align = m.call_attrs(site.call, AttrPlace::Param(index))[0].align();
            let (types, start) = ([m.ty(slot), m.ty(source), Type::I64], m.block_start(copy.entry));
            let args = [slot.into(), source, size, Value::FALSE];
            let fill = m.build_at(start).call_intrinsic(Intrinsic::MEMCPY, &types, &args, "");
            for (index, align) in [Some(align), source_align].into_iter().flatten().enumerate() {
                m.add_call_attr(fill, AttrPlace::Param(index), Attribute::align(align));
            }
            if let (None, Some(_), Some(scope)) =
                (m[fill].loc, m.subprogram(site.caller), m.subprogram(site.callee))
            {
                m[fill].loc = Some(m.location(0, 0, scope, None));
            }
        }
    }

    /// Moves the allocas of fixed size to the caller's entry, with the debug records among them.
    pub fn hoist_allocas(&mut self, m: &mut Module, site: Site, copy: &Copy) {
        let start = m.block_start(m.entry_block(site.caller));
        let mut is_within_run = false;
        m.for_each_inst_mut(copy.entry, |m, inst| {
            let is_hoisted = has_constant_size(m, inst) && !m.is_unused(inst);
            match (is_hoisted, is_within_run) {
                (true, true) => m.move_inst_with_records(inst, start),
                (true, false) => m.move_inst(inst, start),
                _ if matches!(m[inst].op, Op::Alloca { .. }) && m.is_unused(inst) => {
                    m.erase_inst(inst)
                }
                _ => {}
            }
            self.allocas.extend(is_hoisted.then_some(inst));
            is_within_run = is_hoisted;
        });
    }

    /// Ends the life of the callee's allocas where it returns.
    pub fn bound_lifetimes(&self, m: &mut Module, copy: &Copy, mark_lifetimes: bool) {
        let exits: Vec<Inst> =
            copy.returns.iter().copied().filter(|&it| !follows_must_tail_call(m, it)).collect();
        let start = m.block_start(copy.entry);
        for &slot in self.allocas.iter().filter(|_| mark_lifetimes) {
            if needs_markers(m, slot) {
                call_on(m, start, Intrinsic::LIFETIME_START, slot);
                exits.iter().for_each(|&ret| call_on(m, ret.into(), Intrinsic::LIFETIME_END, slot));
            }
        }
        if copy.has_dynamic_allocas {
            let (pointer, start) =
                (m.ptr_type(m.data_layout.alloca_address_space()), m.block_start(copy.entry));
            let saved = m.build_at(start).call_intrinsic(
                Intrinsic::STACKSAVE,
                &[pointer],
                &[],
                "savedstack",
            );
            exits.iter().for_each(|&ret| call_on(m, ret.into(), Intrinsic::STACKRESTORE, saved));
        }
    }
}

fn call_on(m: &mut Module, at: Position, intrinsic: Intrinsic, pointer: Inst) {
    let ty = m.ty(pointer);
    m.build_at(at).call_intrinsic(intrinsic, &[ty], &[pointer.into()], "");
}

fn needs_markers(m: &Module, slot: Inst) -> bool {
    let Op::Alloca { ty, swift_error: false, .. } = m[slot].op else { return false };
    let is_empty = m.alloc_size(ty) == 0 || m.is_null(m.operand(slot, 0));
    !is_empty && !m.inst_users(slot).any(|user| m.is_lifetime_marker(user))
}
