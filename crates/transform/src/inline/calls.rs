//! Makes the calls in the copy fit their new function.

use wavepass_ir::{
    AttrKind, AttrPlace, Block, Bundle, Bundles, CastOp, Inst, Intrinsic, Module, Op, Symbol,
    TailKind, Value, Values,
};

use super::{Copy, Site};

pub(super) fn adapt(m: &mut Module, site: Site, copy: &Copy) {
    let outer_tail = m.call_site(site.call).tail.filter(|&kind| kind != TailKind::NoTail);
    let never_unwinds = m.call_has_attr(site.call, AttrKind::NoUnwind);
    let is_strict = m.function_has_attr(site.caller, AttrKind::StrictFP);
    for inst in copy.insts(m) {
        let Op::Call(inner) = m[inst].op else { continue };
        let is_forwarding = inner.tail == Some(TailKind::MustTail);
        let call = if is_forwarding { forward_variadic_arguments(m, site, inst) } else { inst };
        if inner.tail != Some(TailKind::NoTail) {
            m.call_site_mut(call).tail = inner.tail.min(outer_tail);
        }
        if never_unwinds && m.may_throw(call) {
            m.add_call_attr(call, AttrPlace::Function, AttrKind::NoUnwind);
        }
        if is_strict {
            m.add_call_attr(call, AttrPlace::Function, AttrKind::StrictFP);
        }
    }
}

/// A `musttail` call passes on the variable arguments of its function without naming them.
fn forward_variadic_arguments(m: &mut Module, site: Site, call: Inst) -> Inst {
    let (fixed, own) = (m.args(site.callee).len(), m.call_args(call).len());
    let extra = Values::from_slice(&m.call_args(site.call)[fixed..]);
    if extra.is_empty() {
        return call;
    }
    let (mut inner, mut operands) = (m.call_site(call), Values::from_slice(m.operands(call)));
    for index in 0..extra.len() {
        let attrs = m[m.call_site(site.call).attrs].param(fixed + index);
        inner.attrs = m.with_attr_set(inner.attrs, AttrPlace::Param(own + index), attrs);
    }
    operands.insert_from_slice(own, &extra);
    let ty = m.ty(call);
    let longer = m.build_at(call).inst(Op::Call(inner), ty, &operands, "");
    m.replace_all_uses(call, longer);
    m.erase_inst(call);
    longer
}

/// The state that a call deoptimises to gains the frame of the caller, in front of the callee's.
pub(super) fn extend_deopt_state(m: &mut Module, site: Site, copy: &mut Copy) {
    let Some(outer) = m.find_bundle(site.call, "deopt").map(Values::from_slice) else { return };
    for (_, call) in &mut copy.pairs {
        if m[*call].op.call_site().is_none_or(|it| it.bundles == Bundles::NONE) {
            continue;
        }
        let bundles = m.bundles(*call).map(|(tag, inputs)| {
            (tag, [if &m[tag] == b"deopt" { &outer[..] } else { &[] }, inputs].concat())
        });
        let (bundles, name) = (bundles.collect(), m.suffixed(*call, ""));
        *call = with_bundles(m, *call, bundles, &name);
    }
}

/// Replaces `call` by one that has these bundles.
pub(super) fn with_bundles(
    m: &mut Module,
    call: Inst,
    bundles: Vec<(Symbol, Vec<Value>)>,
    name: &[u8],
) -> Inst {
    let (args, old_inputs) =
        (m.call_args(call), m.bundles(call).map(|it| it.1.len()).sum::<usize>());
    let after = &m.operands(call)[args.len() + old_inputs..];
    let inputs = bundles.iter().flat_map(|it| &it.1);
    let operands: Values = args.iter().chain(inputs).chain(after).copied().collect();
    let tags: Vec<_> = bundles
        .iter()
        .map(|(tag, inputs)| Bundle { tag: *tag, len: inputs.len() as u32 })
        .collect();
    let (mut op, ty) = (m[call].op, m.ty(call));
    op.call_site_mut().into_iter().for_each(|site| site.bundles = m.bundle_list(&tags));
    let new = m.build_at(call).inst(op, ty, &operands, name);
    m[new].flags = m[call].flags;
    m.replace_all_uses(call, new);
    m.erase_inst(call);
    new
}

pub(super) fn convergence_entry(m: &Module, entry: Block) -> Option<Inst> {
    m.insts(entry)
        .find(|&it| m.called_intrinsic(it) == Some(Intrinsic::EXPERIMENTAL_CONVERGENCE_ENTRY))
}

/// The threads that enter the callee together are those that the call's token stands for.
pub(super) fn adopt_convergence_token(m: &mut Module, site: Site, copy: &Copy) {
    if let Some(&[token]) = m.find_bundle(site.call, "convergencectrl")
        && let Some(entry) = convergence_entry(m, copy.entry)
    {
        m.replace_all_uses(entry, token);
        m.erase_inst(entry);
    }
}

/// Whether a `strictfp` function would need a constrained intrinsic in place of `inst`.
pub(super) fn depends_on_float_environment(m: &Module, inst: Inst) -> bool {
    use CastOp::*;
    match m[inst].op {
        Op::Binary(op) => op.is_float(),
        Op::FCmp(_) | Op::Cast(FPExt | FPTrunc | FPToSI | FPToUI | SIToFP | UIToFP) => true,
        _ => m.called_intrinsic(inst).is_some_and(|intrinsic| {
            let constrained =
                intrinsic.name().replacen("llvm.", "llvm.experimental.constrained.", 1);
            Intrinsic::lookup(constrained.as_bytes()).is_some()
        }),
    }
}
