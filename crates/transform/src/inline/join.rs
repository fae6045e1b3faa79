//! Puts the copy of the callee in the place of the call.

use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Block, Inst, Module, Op, Position, TailKind};

use super::{Copy, Site};

pub(super) fn join(m: &mut Module, site: Site, copy: &mut Copy) {
    let (call, returns) = (site.call, copy.returns.len());
    // What must be a tail call stays one, so it returns from the caller.
    copy.returns.retain(|&ret| !follows_must_tail_call(m, ret));
    let has_tail_exits = copy.returns.len() < returns;
    let onward = matches!(m[call].op, Op::Invoke(_)).then(|| m.successor(call, 0));
    match copy.returns[..] {
        [ret] if m.next_block(copy.entry).is_none() => {
            m.splice(call.into(), m.block_start(copy.entry), None);
            m.erase_block(copy.entry);
            jump_before(m, call, onward, Some(ret));
            forward_result(m, call, ret);
            m.erase_inst(call);
            m.erase_inst(ret);
        }
        _ => {
            let rest = jump_before(m, call, onward, copy.returns.last().copied()).unwrap_or(call);
            join_blocks(m, site, copy, rest, has_tail_exits);
        }
    }
}

pub(super) fn follows_must_tail_call(m: &Module, ret: Inst) -> bool {
    let site = m.prev_inst(ret).and_then(|inst| m[inst].op.call_site());
    site.is_some_and(|site| site.tail == Some(TailKind::MustTail))
}

/// A jump to `target`, if there is one, with the location of `like`.
fn jump_before(
    m: &mut Module,
    next: Inst,
    target: Option<Block>,
    like: Option<Inst>,
) -> Option<Inst> {
    let jump = m.build_raw(next).jump(target?);
    m[jump].loc = like.and_then(|it| m[it].loc);
    Some(jump)
}

fn forward_result(m: &mut Module, call: Inst, ret: Inst) {
    if let Some(&result) = m.operands(ret).first().filter(|_| !m.is_unused(call)) {
        let result = if result == call { m.poison(m.ty(call)) } else { result };
        m.replace_all_uses(call, result);
    }
}

/// `rest` is the first instruction that runs after the callee.
fn join_blocks(m: &mut Module, site: Site, copy: &Copy, rest: Inst, has_tail_exits: bool) {
    let (call, head) = (site.call, m.block_of(site.call));
    let blocks: Vec<Block> = copy.blocks(m).collect();
    let exit = m.split_block(rest.into(), m.suffixed(site.callee, ".exit"));
    let enter = m.terminator(head);
    m.set_successor(enter, 0, copy.entry);
    blocks.into_iter().for_each(|block| m.move_block(block, Some(exit)));

    let mut phi = None;
    match copy.returns[..] {
        [] if m.is_unused(call) => {}
        [] => {
            let poison = m.poison(m.ty(call));
            m.replace_all_uses(call, poison);
        }
        [ret] => {
            forward_result(m, call, ret);
            let last = m.block_of(ret);
            m.replace_all_uses(last, exit);
            m.splice(m.block_start(exit), m.block_start(last), None);
            m.erase_inst(ret);
            m.erase_block(last);
        }
        _ => phi = merge_returns(m, call, &copy.returns, exit),
    }
    m.erase_inst(call);
    if has_tail_exits && m.is_unused(exit) {
        crate::erase_dead_blocks(m, &[exit]);
    }
    absorb(m, enter, m.successor(enter, 0));
    let phi = phi.filter(|&phi| !m.is_erased(phi));
    if let Some((phi, value)) =
        phi.and_then(|it| Some((it, simplify_inst(m, it, &Query::default())?)))
    {
        m.replace_all_uses(phi, value);
        m.erase_inst(phi);
    }
}

/// Makes every return a jump to `exit`, and gives the phi of the results if one is needed.
fn merge_returns(m: &mut Module, call: Inst, returns: &[Inst], exit: Block) -> Option<Inst> {
    let phi = (!m.is_unused(call)).then(|| {
        let (ty, name, start) = (m.ty(call), m.suffixed(call, ""), m.block_start(exit));
        let phi = m.build_raw(start).phi(ty, returns.len(), name);
        m[phi].origin = m[call].origin;
        m.replace_all_uses(call, phi);
        phi
    });
    for &ret in returns {
        if let Some(phi) = phi {
            let (result, from) = (m.operand(ret, 0), m.block_of(ret));
            m.add_incoming(phi, result, from);
        }
        jump_before(m, ret, Some(exit), Some(ret));
        m.erase_inst(ret);
    }
    phi
}

/// Replaces `jump` by the contents of `target`, which nothing else leads to.
pub(super) fn absorb(m: &mut Module, jump: Inst, target: Block) {
    let block = m.block_of(jump);
    m.erase_inst(jump);
    m.replace_all_uses(target, block);
    m.splice(Position::End(block), m.block_start(target), None);
    m.erase_block(target);
}
