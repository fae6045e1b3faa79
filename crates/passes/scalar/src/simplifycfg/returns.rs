//! Gives a function one `ret`, and one `resume`.

use wavepass_ir::{Function, Inst, Intrinsic, Module, Op, Position, TailKind, Type, Value};
use wavepass_transform::merge_locations;

pub(super) fn merge_returns(m: &mut Module, function: Function) -> bool {
    let exits =
        m.blocks(function).map(|block| m.terminator(block)).filter(|&exit| can_move(m, exit));
    let exits: Vec<Inst> = exits.collect();
    let Some(first) = exits.first().map(|&first| m[first].op) else { return false };
    let (same, others): (Vec<Inst>, Vec<Inst>) =
        exits.iter().partition(|&&exit| m[exit].op == first);
    merge(m, function, &same) | merge(m, function, &others)
}

fn can_move(m: &Module, exit: Inst) -> bool {
    let must_follow = |call: Inst| {
        matches!(m[call].op, Op::Call(site) if site.tail == Some(TailKind::MustTail))
            || m.called_intrinsic(call) == Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE)
    };
    matches!(m[exit].op, Op::Ret | Op::Resume)
        && !m.insts(m.block_of(exit)).rev().take(3).any(must_follow)
        && m.operands(exit).iter().all(|&value| m.ty(value) != Type::TOKEN)
}

fn merge(m: &mut Module, function: Function, exits: &[Inst]) -> bool {
    let &[first, _, ..] = exits else { return false };
    let block =
        m.add_block(function, format!("common.{}", m[first].op.keyword()), Some(m.block_of(first)));
    m.set_block_origin(block, m[first].origin);
    let (name, ty) =
        (m.suffixed(block, ".op"), m.operands(first).first().map(|&value| m.ty(value)));
    let phi = ty.map(|ty| m.build_raw(Position::End(block)).phi(ty, exits.len(), name));
    let common = m.clone_inst(first);
    m.insert_inst(common, Position::End(block));
    phi.into_iter().for_each(|phi| m.set_operand(common, 0, Value::from(phi)));
    for &exit in exits {
        phi.into_iter().for_each(|phi| m.add_incoming(phi, m.operand(exit, 0), m.block_of(exit)));
        m[common].loc = merge_locations(m, m[common].loc.or(m[exit].loc), m[exit].loc);
        m.build_at(exit).jump(block);
        m.erase_inst(exit);
    }
    true
}
