//! The instructions that exist only for the sake of assumptions, and so become no code.

use rustc_hash::FxHashSet;
use wavepass_ir::{Inst, Intrinsic, Module};

/// The calls of `llvm.assume` among `insts`, and what only they need.
pub fn ephemeral_values(m: &Module, insts: &mut dyn Iterator<Item = Inst>) -> FxHashSet<Inst> {
    let mut queue: Vec<Inst> =
        insts.filter(|&it| m.called_intrinsic(it) == Some(Intrinsic::ASSUME)).collect();
    let (mut found, mut seen, mut next) = (FxHashSet::default(), FxHashSet::default(), 0);
    while let Some(&inst) = queue.get(next) {
        next += 1;
        if m.inst_users(inst).all(|user| found.contains(&user)) {
            found.insert(inst);
            let operands = m.operands(inst).iter().filter_map(|it| it.as_inst());
            queue.extend(operands.filter(|&it| {
                seen.insert(it) && !m.may_have_side_effects(it) && !m[it].op.is_terminator()
            }));
        }
    }
    found
}
