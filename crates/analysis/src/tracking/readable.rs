//! Whether memory may be read at a place where the program did not read it.

use wavepass_ir::{Align, AttrKind, Def, Inst, Module, Op, Type, Value};

use super::pointers::{cast_source, renames_pointer};
use super::{Facts, Query, constant_gep_offset, dereferenceable_bytes, pointer_alignment};
use crate::pattern::Inspect;

/// Whether `size` bytes at `pointer` may be read anywhere, with alignment `align`.
pub fn is_dereferenceable(m: &Module, pointer: Value, align: Align, size: u64) -> bool {
    Query::default().facts(m).is_readable(pointer, align, size)
}

/// Whether a sanitizer would report a load beside `inst` that the source does not have.
pub fn are_loads_watched(m: &Module, inst: Inst) -> bool {
    let sanitizers =
        [AttrKind::SanitizeThread, AttrKind::SanitizeAddress, AttrKind::SanitizeHWAddress];
    m.function_of(inst)
        .is_some_and(|it| sanitizers.iter().any(|&kind| m.function_has_attr(it, kind)))
}

/// Whether a `ty` may be loaded from `pointer` right before `at`, even where none was before.
pub fn is_safe_to_load(m: &Module, pointer: Value, ty: Type, align: Align, at: Inst) -> bool {
    Query::default().facts(m).may_load_before(pointer, ty, align, at)
}

impl Facts<'_> {
    /// As [`is_safe_to_load`], with what is known at the context.
    pub fn may_load_before(self, pointer: Value, ty: Type, align: Align, at: Inst) -> bool {
        let m = self.m;
        if m.is_scalable(ty) {
            return false;
        }
        // An earlier access in the block shows it too, unless a call may have freed the memory since.
        let (size, address) = (m.store_size(ty), m.strip_pointer_casts(pointer));
        let may_free = |inst: Inst| {
            m[inst].op.call_site().is_some()
                && m.may_write_memory(inst)
                && !m.is_lifetime_marker(inst)
        };
        let covers = |inst: Inst| match m[inst].op {
            Op::Load(access) | Op::Store(access) if !access.volatile && access.align >= align => {
                m.accessed_type(inst).is_some_and(|ty| m.store_size(ty) >= size)
                    && m.accessed_pointer(inst).is_some_and(|other| {
                        is_same_address(m, m.strip_pointer_casts(other), address)
                    })
            }
            _ => false,
        };
        let earlier = std::iter::successors(m.prev_inst(at), |&inst| m.prev_inst(inst));
        (self.is_readable(pointer, align, size) && !are_loads_watched(m, at))
            || earlier.take_while(|&inst| !may_free(inst)).any(covers)
    }

    /// Whether `size` bytes at `pointer` may be read at the context, with alignment `align`.
    pub fn is_readable(self, pointer: Value, align: Align, size: u64) -> bool {
        self.search_readable(pointer, align, size, &mut Vec::new())
    }

    /// As in LLVM, a pointer that is met twice ends the search.
    fn search_readable(
        self,
        pointer: Value,
        align: Align,
        size: u64,
        seen: &mut Vec<Value>,
    ) -> bool {
        const MAX_POINTERS: usize = 32;
        let m = self.m;
        if seen.len() == MAX_POINTERS || seen.contains(&pointer) {
            return false;
        }
        seen.push(pointer);
        if let Some(Op::Gep(_)) = m.op(pointer) {
            let end = constant_gep_offset(m, pointer)
                .filter(|offset| !offset.is_negative())
                .and_then(|offset| offset.to_u64())
                .filter(|offset| offset.is_multiple_of(align.bytes()))
                .and_then(|offset| offset.checked_add(size));
            return end
                .is_some_and(|end| self.search_readable(m.operand(pointer, 0), align, end, seen));
        }
        if let Some((_, yes, no)) = m.as_select(pointer) {
            return [yes, no].into_iter().all(|arm| self.search_readable(arm, align, size, seen));
        }
        let (bytes, may_be_null) = dereferenceable_bytes(m, pointer);
        // What a load or a call promises holds only where it is sure to run.
        let is_promised = pointer
            .as_inst()
            .is_none_or(|inst| matches!(m[inst].op, Op::Alloca { .. }) || self.holds_here(inst));
        if bytes > 0 && bytes >= size && is_promised && (!may_be_null || self.is_non_zero(pointer))
        {
            return pointer_alignment(m, pointer) >= align;
        }
        let source = cast_source(m, pointer)
            .or_else(|| m.returned_argument(pointer))
            .or_else(|| renames_pointer(m, pointer).then(|| m.operand(pointer, 0)));
        match source {
            Some(source) => self.search_readable(source, align, size, seen),
            None => self.is_assumed_readable(pointer, align, size),
        }
    }

    fn is_assumed_readable(self, pointer: Value, align: Align, size: u64) -> bool {
        let m = self.m;
        let is_assumed = |tag: &[u8], least: u64| {
            self.assumptions(pointer).flat_map(|assume| m.bundles(assume)).any(|(name, inputs)| {
                matches!(*inputs, [subject, amount] if subject == pointer && &m[name] == tag && m.as_u64(amount) >= Some(least))
            })
        };
        is_assumed(b"dereferenceable", size)
            && (pointer_alignment(m, pointer) >= align || is_assumed(b"align", align.bytes()))
            && !may_be_freed(m, pointer)
    }
}

/// Whether two pointers are one, or are computed in the same way.
pub fn is_same_address(m: &Module, a: Value, b: Value) -> bool {
    let are_twins = |(a, b): (Inst, Inst)| {
        matches!(m[a].op, Op::Binary(_) | Op::Cast(_) | Op::Phi | Op::Gep(_))
            && (m[a].op, m.ty(a), m.operands(a)) == (m[b].op, m.ty(b), m.operands(b))
            && (m[a].op != Op::Phi || m.incoming_blocks(a).eq(m.incoming_blocks(b)))
    };
    a == b || a.as_inst().zip(b.as_inst()).is_some_and(are_twins)
}

fn may_be_freed(m: &Module, pointer: Value) -> bool {
    match (pointer.def(), m.function_of(pointer)) {
        (Def::Arg(arg), Some(function)) => {
            let has = |kind| m.function_has_attr(function, kind);
            let never_frees =
                has(AttrKind::NoFree) || !m.function_attrs(function).memory().may_write();
            !(m.arg_attrs(arg).has(AttrKind::ByVal) || (never_frees && has(AttrKind::NoSync)))
        }
        _ => !pointer.is_constant(),
    }
}
