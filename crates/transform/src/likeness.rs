//! When one instruction can stand for another.

use wavepass_ir::{AttrList, Inst, Intrinsic, Module, Op};

use crate::{common_attributes, have_same_relaxations};

/// Whether they differ in nothing but their names, places and metadata.
pub fn are_identical(m: &Module, a: Inst, b: Inst) -> bool {
    let parts = |inst: Inst| (m[inst].op, m[inst].flags, m.ty(inst), m.operands(inst));
    parts(a) == parts(b) && (m[a].op != Op::Phi || m.incoming_blocks(a).eq(m.incoming_blocks(b)))
}

pub fn are_alike(m: &Module, a: Inst, b: Inst) -> bool {
    let (x, y) = (m.operands(a), m.operands(b));
    let mirrored = match m[a].op {
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
        Op::Binary(op) if op.is_commutative() => Some(m[a].op),
        _ => None,
    };
    let same_cases =
        m[a].op != Op::Switch || (m[b].op == Op::Switch && m.case_values(a) == m.case_values(b));
    let commutes = || {
        m.called_intrinsic(a).is_some_and(Intrinsic::is_commutative)
            && [x[0], x[1]] == [y[1], y[0]]
            && x[2..] == y[2..]
    };
    (is_same_operation(m, a, b) && same_cases && (x == y || x.len() == y.len() && commutes()))
        || (mirrored == Some(m[b].op) && x.iter().eq(y.iter().rev()))
}

/// Calls may differ in attributes that can be dropped. Relaxations of the memory model may not.
pub fn is_same_operation(m: &Module, a: Inst, b: Inst) -> bool {
    let bare = |inst: Inst| {
        let mut op = m[inst].op;
        op.call_site_mut().into_iter().for_each(|site| site.attrs = AttrList::EMPTY);
        (op, m.ty(inst))
    };
    bare(a) == bare(b)
        && (m[a].op == m[b].op || common_attributes(m, a, b).is_some())
        && have_same_relaxations(m, a, b)
}
