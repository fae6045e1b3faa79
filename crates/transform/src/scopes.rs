//! A scope that is declared in a piece of code is about one run of it, so a copy needs its own.

use rustc_hash::FxHashMap;
use wavepass_ir::{Inst, Intrinsic, Md, MdKind, Module};

/// Gives `copies` a new scope for each that one of them declares. Its name gains `:suffix`.
pub fn renew_declared_scopes(m: &mut Module, copies: &[Inst], suffix: &str) {
    let mut renewed: FxHashMap<Md, Md> = FxHashMap::default();
    for &inst in copies {
        let Some(list) = declared_list(m, inst) else { continue };
        for scope in m.md_operands(list).to_vec().into_iter().flatten() {
            let name = match m.md_operand(scope, 2).and_then(|name| m.md_text(name)) {
                Some(name) if !name.is_empty() => [name, b":", suffix.as_bytes()].concat(),
                _ => suffix.into(),
            };
            let fields = [m.md_operand(scope, 1), Some(m.md_string(name))];
            renewed.entry(scope).or_insert_with(|| m.md_self_referential(&fields));
        }
    }
    if renewed.is_empty() {
        return;
    }
    let renew = |m: &mut Module, list: Md| {
        let scopes = m.md_operands(list).iter().flatten();
        let scopes: Vec<_> =
            scopes.map(|scope| Some(*renewed.get(scope).unwrap_or(scope))).collect();
        if scopes == m.md_operands(list) { list } else { m.md_tuple(&scopes) }
    };
    for &inst in copies {
        if let Some(list) = declared_list(m, inst) {
            let list = renew(m, list);
            let list = m.metadata_arg(list);
            m.set_operand(inst, 0, list);
        }
        for kind in [MdKind::NOALIAS, MdKind::ALIAS_SCOPE] {
            let list = m.attachment(inst, kind).map(|list| renew(m, list));
            m.set_attachment(inst, kind, list);
        }
    }
}

fn declared_list(m: &Module, inst: Inst) -> Option<Md> {
    (m.called_intrinsic(inst)? == Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL)
        .then(|| m.as_metadata(m.operand(inst, 0)))?
}
