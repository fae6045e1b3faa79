//! Alias scopes: fresh ones for each inlined copy, and new ones for `noalias` parameters.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{
    Arg, AttrKind, AttrPlace, CastOp, Constant, Def, Inst, Intrinsic, Md, MdKind, MemoryKind,
    Module, Op, Value, Values,
};

use super::captures::Captures;
use super::{Copy, InlineOptions, Site};

pub(super) fn adapt(m: &mut Module, site: Site, copy: &Copy, options: InlineOptions) {
    renew_scopes(m, copy);
    let params = parameter_scopes(m, site, options);
    for &(old, new) in copy.pairs.iter().filter(|_| !params.is_empty()) {
        if let Some(access) = Access::of(m, old, options.trust_memory_effects) {
            access.tag(m, (old, new), &params);
        }
    }
    inherit_from_call(m, site.call, copy);
}

/// A scope is about one run of its function, so two copies must not share it.
fn renew_scopes(m: &mut Module, copy: &Copy) {
    let mut renewed = FxHashMap::default();
    for &(_, inst) in &copy.pairs {
        for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
            if let Some(list) = m.attachment(inst, kind) {
                let list = renew(m, list, 3, &mut renewed);
                m.set_attachment(inst, kind, Some(list));
            }
        }
        if m.called_intrinsic(inst) == Some(Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL)
            && let Some(list) = m.as_metadata(m.operand(inst, 0))
        {
            let list = renew(m, list, 3, &mut renewed);
            let list = m.metadata_arg(list);
            m.set_operand(inst, 0, list);
        }
    }
}

/// Copies `levels` of nodes: a list holds scopes, and a scope its domain.
fn renew(m: &mut Module, node: Md, levels: u32, renewed: &mut FxHashMap<Md, Md>) -> Md {
    if let Some(&known) = renewed.get(&node) {
        return known;
    }
    let Some(operands) = m.md_tuple_operands(node).filter(|_| levels > 0) else { return node };
    let is_anonymous = operands.first() == Some(&Some(node));
    let mut rest = operands[usize::from(is_anonymous)..].to_vec();
    rest.iter_mut().flatten().for_each(|it| *it = renew(m, *it, levels - 1, renewed));
    let fresh = if is_anonymous { m.md_self_referential(&rest) } else { m.md_tuple(&rest) };
    renewed.insert(node, fresh);
    fresh
}

struct Restricted {
    param: Arg,
    scope: Md,
    captures: Captures,
}

fn parameter_scopes(
    m: &mut Module,
    Site { call, callee, .. }: Site,
    options: InlineOptions,
) -> Vec<Restricted> {
    let is_restricted = |&param: &Arg| {
        m.call_has_attr_at(call, AttrPlace::Param(m.arg_index(param)), AttrKind::NoAlias)
            && !m.is_unused(param)
    };
    let params: Vec<Arg> = m.args(callee).filter(is_restricted).collect();
    if params.is_empty() || !options.make_scopes {
        return Vec::new();
    }
    let name = m.has_name(callee).then(|| m.md_string(m.suffixed(callee, "")));
    let domain = m.md_self_referential(name.map(Some).as_slice());
    let declare = |param: Arg| {
        let label = match m.has_name(param) {
            true => [b": %", m.name(param)].concat(),
            false => format!(": argument {}", params.iter().take_while(|&&it| it != param).count())
                .into_bytes(),
        };
        let name = m.md_string(m.suffixed(callee, label));
        let scope = m.md_self_referential(&[Some(domain), Some(name)]);
        if options.declare_scopes {
            let list = m.md_tuple(&[Some(scope)]);
            let list = m.metadata_arg(list);
            m.build_at(call).call_intrinsic(
                Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL,
                &[],
                &[list],
                "",
            );
        }
        Restricted { param, scope, captures: Captures::of(m, param) }
    };
    params.iter().copied().map(declare).collect()
}

/// The memory that an instruction of the callee touches.
struct Access {
    objects: Values,
    /// Whether it may also touch whatever has been captured.
    is_open: bool,
}

impl Access {
    fn of(m: &Module, inst: Inst, trust_memory_effects: bool) -> Option<Access> {
        if m[inst].op.call_site().is_none() {
            let pointer = m
                .accessed_pointer(inst)
                .or((m[inst].op == Op::VaArg).then(|| m.operand(inst, 0)))?;
            return Some(Access { objects: objects_behind(m, &[pointer]), is_open: false });
        }
        let effects = m.call_memory(inst);
        let is_confined_to = |kind| trust_memory_effects && effects.is_confined_to(kind);
        if !effects.may_read() && !effects.may_write() || is_confined_to(MemoryKind::Inaccessible) {
            return None;
        }
        let pointers: Values =
            m.call_args(inst).iter().copied().filter(|&it| m.is_ptr(m.ty(it))).collect();
        Some(Access {
            objects: objects_behind(m, &pointers),
            is_open: !is_confined_to(MemoryKind::Argument),
        })
    }

    fn tag(&self, m: &mut Module, (old, new): (Inst, Inst), params: &[Restricted]) {
        let (mut sees_captured, mut is_all_restricted) = (self.is_open, !self.is_open);
        for &object in &self.objects {
            match (object.def(), m.op(object)) {
                (Def::Const(_), None)
                    if matches!(
                        m.constant(object),
                        Some(Constant::Null | Constant::Undef | Constant::Poison)
                    ) =>
                {
                    continue;
                }
                (Def::Arg(_) | Def::Function(_) | Def::Variable(_), _)
                | (_, Some(Op::Alloca { .. })) => {}
                (_, Some(op)) if may_yield_captured_pointer(op) => sees_captured = true,
                _ => return,
            }
            is_all_restricted &= params.iter().any(|it| object == it.param);
        }
        let (used, others): (Vec<_>, Vec<_>) =
            params.iter().partition(|it| self.objects.contains(&it.param.into()));
        let apart =
            others.into_iter().filter(|it| !(sees_captured && it.captures.may_precede(m, old)));
        let apart: Vec<_> = apart.map(|it| Some(it.scope)).collect();
        append(m, new, MdKind::NOALIAS, &apart);
        if is_all_restricted {
            append(
                m,
                new,
                MdKind::ALIAS_SCOPE,
                &used.iter().map(|it| Some(it.scope)).collect::<Vec<_>>(),
            );
        }
    }
}

fn may_yield_captured_pointer(op: Op) -> bool {
    op.call_site().is_some()
        || matches!(
            op,
            Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue(_) | Op::ExtractElement
        )
}

/// The underlying objects, looking through phis and selects.
fn objects_behind(m: &Module, pointers: &[Value]) -> Values {
    let (mut pending, mut objects) = (Values::from_slice(pointers), Values::new());
    let mut seen = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        let object = underlying_object(m, pointer);
        match m.op(object) {
            _ if !seen.insert(object) => {}
            Some(Op::Phi) => pending.extend_from_slice(m.operands(object)),
            Some(Op::Select) => pending.extend_from_slice(&m.operands(object)[1..]),
            _ => objects.push(object),
        }
    }
    objects
}

/// Adds to the list of `kind` what it lacks of `more`.
fn append(m: &mut Module, inst: Inst, kind: MdKind, more: &[Option<Md>]) {
    if more.is_empty() {
        return;
    }
    let own = m.attachment(inst, kind);
    let mut all = own.map_or(SmallVec::new(), |it| members(m, kind, it));
    for &member in more {
        if !all.contains(&member) {
            all.push(member);
        }
    }
    let list = match all[..] {
        [Some(only)] if kind == MdKind::ACCESS_GROUP => only,
        _ => m.md_tuple(&all),
    };
    m.set_attachment(inst, kind, Some(list));
}

/// One access group is written without a list around it.
fn members(m: &Module, kind: MdKind, list: Md) -> SmallVec<[Option<Md>; 8]> {
    match m.md_operands(list) {
        [] if kind == MdKind::ACCESS_GROUP => SmallVec::from_slice(&[Some(list)]),
        operands => SmallVec::from_slice(operands),
    }
}

/// What the call said of all its accesses holds of each.
fn inherit_from_call(m: &mut Module, call: Inst, copy: &Copy) {
    for kind in
        [MdKind::PARALLEL_LOOP_ACCESS, MdKind::ACCESS_GROUP, MdKind::ALIAS_SCOPE, MdKind::NOALIAS]
    {
        let Some(list) = m.attachment(call, kind) else { continue };
        let more = members(m, kind, list);
        for inst in copy.insts(m) {
            match m.attachment(inst, kind) {
                _ if !m.may_access_memory(inst) => {}
                None => m.set_attachment(inst, kind, Some(list)),
                Some(_) => append(m, inst, kind, &more),
            }
        }
    }
}
