//! `sext(a) + sext(b)` → `sext(a + b)`, where that sum is at hand and cannot wrap.
//!
//! Splitting an index leaves such sums behind.

use rustc_hash::FxHashMap;
use wavepass_analysis::Query;
use wavepass_ir::{BinOp, CastOp, DomTree, Flags, Inst, Module, Op, Value};
use wavepass_transform::erase_if_dead;

pub fn reunite(m: &mut Module, tree: &DomTree) {
    let mut exact: FxHashMap<(BinOp, Value, Value), Vec<Inst>> = FxHashMap::default();
    for inst in tree.preorder().flat_map(|it| m.insts(it)).collect::<Vec<_>>() {
        let Op::Binary(op @ (BinOp::Add | BinOp::Sub)) = m[inst].op else { continue };
        let key =
            |a: Value, b: Value| if op == BinOp::Add && b < a { (op, b, a) } else { (op, a, b) };
        let (left, right) = (m.operand(inst, 0), m.operand(inst, 1));
        let narrow = |wide: Value| {
            wide.as_inst()
                .filter(|&it| m[it].op == Op::Cast(CastOp::SExt))
                .map(|it| m.operand(it, 0))
        };
        let found = narrow(left).zip(narrow(right)).and_then(|(a, b)| {
            let sums = exact.get_mut(&key(a, b))?;
            // In this order of blocks, what does not dominate now never will.
            while sums
                .pop_if(|&mut it| m.is_erased(it) || !tree.dominates_inst(m, it, inst))
                .is_some()
            {}
            sums.last().copied()
        });
        if let Some(sum) = found {
            let ty = m.ty(inst);
            let wide = m.build_at(inst).cast(CastOp::SExt, sum.into(), ty, "");
            m.take_name(wide, inst);
            m.replace_all_uses(inst, wide);
            erase_if_dead(m, inst);
        } else if m[inst].flags.contains(Flags::NSW)
            && Query::default().facts(m).traps_if_poison(inst.into())
        {
            exact.entry(key(left, right)).or_default().push(inst);
        }
    }
}
