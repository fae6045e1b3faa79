//! Rules for the metadata attached to instructions.

use wavepass_ir::{Align, ApInt, CastOp, Inst, Md, MdKind, Module, NodeKind, Op, Type};

use crate::metadata::Locations;
use crate::nodes::{self, Operand};
use crate::{Check, Verifier, lossy, profile, require};

impl Verifier<'_> {
    #[inline]
    pub(crate) fn check_attachments(&mut self, inst: Inst) -> Check {
        self.m
            .attachments(inst)
            .iter()
            .try_for_each(|&(kind, node)| self.check_attachment(inst, kind, node))
    }

    fn check_attachment(&mut self, inst: Inst, kind: MdKind, node: Md) -> Check {
        let m = self.m;
        let name = || lossy(m.md_kind_name(kind));
        if let Some(wanted) = misplacement(m, inst, kind) {
            return Err(format!("'!{}' can only be on {wanted}", name()));
        }
        match kind {
            MdKind::RANGE => check_ranges(m, node, m.scalar_type(m.ty(inst)), RangeKind::Partial)?,
            MdKind::PROF => profile::check_instruction(m, inst, m.md_operands(node))?,
            MdKind::ASSIGN_ID => self.debug_info.check_assigning(inst, node),
            MdKind::LOOP => self.debug_info.check_loop(inst, node),
            _ if !self.checked_attachments.insert((kind, node)) => return Ok(()),
            MdKind::TBAA => self.tbaa.check_tag(m, node)?,
            MdKind::NOALIAS_ADDRSPACE => check_ranges(m, node, Type::I32, RangeKind::Partial)?,
            MdKind::NOALIAS | MdKind::ALIAS_SCOPE => check_scope_list(m, m.md_operands(node))?,
            _ => {
                if let Some(wanted) = malformation(m, kind, node) {
                    return Err(format!("'!{}' needs {wanted}", name()));
                }
            }
        }
        self.visit_node(
            node,
            if kind == MdKind::LOOP { Locations::Allowed } else { Locations::Refused },
        )
    }
}

/// What an attachment belongs on, if `inst` is not that.
fn misplacement(m: &Module, inst: Inst, kind: MdKind) -> Option<&'static str> {
    let (op, ty) = (m[inst].op, m.ty(inst));
    let loads_pointer = matches!(op, Op::Load(_)) && m.is_ptr(ty);
    let makes_pointer = op == Op::Cast(CastOp::IntToPtr) && m.is_ptr(ty);
    let accesses = op.access().is_some() || matches!(op, Op::Call(_));
    let (fits, wanted) = match kind {
        MdKind::TBAA => (crate::tbaa::takes_tag(op), "a memory access or a call"),
        MdKind::NOALIAS_ADDRSPACE => (accesses, "a memory access or a call"),
        MdKind::FPMATH => (m.is_float_like(ty), "a floating-point result"),
        MdKind::RANGE => {
            (matches!(op, Op::Load(_) | Op::Call(_) | Op::Invoke(_)), "a load or a call")
        }
        MdKind::INVARIANT_GROUP => (matches!(op, Op::Load(_) | Op::Store(_)), "a load or a store"),
        MdKind::NONNULL | MdKind::ALIGN => (loads_pointer, "a load of a pointer"),
        MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
            (loads_pointer || makes_pointer, "a load of a pointer, or 'inttoptr'")
        }
        MdKind::NOFREE => (makes_pointer, "'inttoptr'"),
        MdKind::CAPTURES => (
            matches!(op, Op::Store(_)) && m.is_ptr(m.ty(m.operand(inst, 0))),
            "a store of a pointer",
        ),
        MdKind::MEMPROF | MdKind::CALLSITE | MdKind::CALLEE_TYPE | MdKind::ALLOC_TOKEN => {
            (op.call_site().is_some(), "a call")
        }
        MdKind::MMRA => (
            op != Op::VaArg && !op.is_eh_pad() && m.may_access_memory(inst),
            "a memory access or a fence",
        ),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

/// What an attachment must hold, if `node` does not.
fn malformation(m: &Module, kind: MdKind, node: Md) -> Option<&'static str> {
    let operands = m.md_operands(node);
    let sole = operands.first().copied().flatten().filter(|_| operands.len() == 1);
    let sole_i64 = || nodes::int(m, sole).filter(|it| it.bits() == 64).map(ApInt::low_u64);
    let is_tuple = |it| nodes::kind(m, it) == Some(NodeKind::Tuple);
    let all = |test: &dyn Fn(Operand) -> bool| operands.iter().all(|&it| test(it));
    let is_strings =
        |it| is_tuple(it) && nodes::operands(m, it).iter().all(|&it| nodes::is_string(m, it));
    let (fits, wanted) = match kind {
        MdKind::NONNULL | MdKind::NOFREE => (operands.is_empty(), "an empty node"),
        MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
            (sole_i64().is_some(), "one i64")
        }
        MdKind::ALIGN => (
            sole_i64().and_then(Align::new).is_some_and(|align| align <= Align::MAX),
            "one i64 that is a power of two, 2^32 at most",
        ),
        MdKind::FPMATH => {
            let ulps = nodes::value(m, sole)
                .filter(|&it| m.ty(it) == Type::FLOAT)
                .and_then(|it| m.as_float(it));
            (
                ulps.is_some_and(|it| it.is_finite() && !it.is_zero() && !it.is_negative()),
                "one positive float",
            )
        }
        MdKind::ACCESS_GROUP => {
            let is_group = |it: Operand| {
                it.is_some_and(|it| m.is_distinct(it) && m.md_operands(it).is_empty())
            };
            (all(&is_group), "'distinct !{}', or a list of those")
        }
        MdKind::MMRA => {
            let is_tag = |it| is_strings(it) && nodes::operands(m, it).len() == 2;
            (
                is_tag(Some(node)) || is_tuple(Some(node)) && all(&is_tag),
                "a pair of strings, or a list of pairs",
            )
        }
        MdKind::ANNOTATION => (
            is_tuple(Some(node))
                && !operands.is_empty()
                && all(&|it| nodes::is_string(m, it) || is_strings(it)),
            "one or more strings or lists of strings",
        ),
        MdKind::CAPTURES => (
            !operands.is_empty() && all(&|it| is_capture_component(nodes::string(m, it))),
            "one or more of address, address_is_null, provenance and read_provenance",
        ),
        MdKind::ALLOC_TOKEN => (
            matches!(*operands, [name, flag] if nodes::is_string(m, name) && nodes::is_int(m, flag)),
            "a string and an integer",
        ),
        MdKind::CALLEE_TYPE => {
            (all(&|it| is_callee_type(m, it)), "a list of generalized types at offset 0")
        }
        MdKind::CALLSITE => (profile::is_call_stack(m, Some(node)), "one or more integers"),
        MdKind::MEMPROF => (
            !operands.is_empty() && all(&|it| profile::is_allocation_context(m, it)),
            "one or more nodes of a call stack, a string, and any pairs of integers",
        ),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

fn is_capture_component(name: Option<&[u8]>) -> bool {
    matches!(name, Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance"))
}

fn is_callee_type(m: &Module, node: Operand) -> bool {
    let &[offset, name] = nodes::operands(m, node) else { return false };
    nodes::int(m, offset).is_some_and(ApInt::is_zero)
        && nodes::string(m, name).is_some_and(|name| name.ends_with(b".generalized"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RangeKind {
    Partial,
    /// A range from all ones to all ones holds every value.
    MayBeFull,
}

/// Checks a list of half-open ranges of `ty`, each of which may wrap around.
pub(crate) fn check_ranges(m: &Module, node: Md, ty: Type, kind: RangeKind) -> Check {
    let bound = |&it: &Operand| nodes::int(m, it).filter(|it| Some(it.bits()) == m.int_bits(ty));
    let bounds: Option<Vec<&ApInt>> = m.md_operands(node).iter().map(bound).collect();
    let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0) else {
        return Err(
            "a list of ranges needs pairs of integers of the type that it describes".to_owned()
        );
    };
    let (ranges, _) = bounds.as_chunks::<2>();
    for [lower, upper] in ranges {
        let is_everything =
            kind == RangeKind::MayBeFull && lower.is_all_ones() && ranges.len() == 1;
        require!(lower != upper || is_everything, "a range cannot be empty or hold every value");
    }
    let reaches =
        |[lower, upper]: [&ApInt; 2], point: &ApInt| point.sub(lower).ule(&upper.sub(lower));
    let are_apart = |a: [&ApInt; 2], b: [&ApInt; 2]| !reaches(a, b[0]) && !reaches(b, a[0]);
    require!(
        ranges.is_sorted_by(|a, b| a[0].slt(b[0]) && are_apart(*a, *b))
            && (ranges.len() == 1 || are_apart(ranges[0], ranges[ranges.len() - 1])),
        "ranges must be in signed order, and neither overlap nor touch"
    );
    Ok(())
}

pub(crate) fn check_scope_list(m: &Module, scopes: &[Operand]) -> Check {
    // An identity, then `links` nodes, then perhaps a description.
    let has_form = |node: Operand, links: usize| {
        let Some((&[id], rest)) = nodes::operands(m, node).split_at_checked(1) else {
            return false;
        };
        (id == node || nodes::is_string(m, id))
            && rest
                .get(links..)
                .is_some_and(|it| it.len() < 2 && it.iter().all(|&it| nodes::is_string(m, it)))
    };
    for &scope in scopes {
        require!(
            has_form(scope, 1),
            "an alias scope holds itself or a name, its domain, and perhaps a description"
        );
        require!(
            has_form(nodes::operands(m, scope)[1], 0),
            "the domain of an alias scope holds itself or a name, and perhaps a description"
        );
    }
    Ok(())
}
