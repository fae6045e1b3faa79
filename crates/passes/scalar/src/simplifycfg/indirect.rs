//! `indirectbr`.

use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{Block, Constant, Inst, Op, Type, Value, Values};
use wavepass_transform::{remove_predecessor, remove_predecessor_keeping_phis};

use super::edges::{Blocks, erase_terminator};
use super::switch_cases::drop_other_edges;
use super::{Next, Simplifier, require};

impl Simplifier<'_> {
    /// Each target is listed once, and only if its address is taken.
    pub(super) fn prune_indirect_targets(&mut self, branch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (mut targets, mut index): (Blocks, _) = (m.targets(branch).collect(), 0);
        while let Some(&target) = targets.get(index) {
            if m.block_address_of(target).is_none() || targets[..index].contains(&target) {
                remove_predecessor(m, target, m.block_of(branch));
                targets.swap_remove(index);
            } else {
                index += 1;
            }
        }
        require(targets.len() < 2 || targets.len() < m.successor_count(branch))?;
        let operands: Values =
            [m.operand(branch, 0)].into_iter().chain(targets.iter().map(|&it| it.into())).collect();
        let mut builder = m.build_at(branch);
        match targets[..] {
            [] => builder.unreachable(),
            [only] => builder.jump(only),
            _ => builder.inst(Op::IndirectBr, Type::VOID, &operands, ""),
        };
        erase_terminator(m, branch);
        Some(Next::NextBlock)
    }

    /// `indirectbr (select c, a, b)` becomes `br c, a, b`, less the blocks that it does not list.
    pub(super) fn indirect_on_select(&mut self, branch: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (condition, yes, no) = m.as_select(m.operand(branch, 0))?;
        let block = |address: Value| -> Option<Block> {
            (m.constant(address)? == &Constant::BlockAddress)
                .then(|| m.operand(address, 0).as_block())?
        };
        let mut targets = Blocks::from_slice(&[block(yes)?, block(no)?]);
        targets.dedup();
        targets.retain(|target| m.targets(branch).any(|listed| listed == *target));
        drop_other_edges(m, branch, &targets, remove_predecessor_keeping_phis);
        let mut builder = m.build_at(branch);
        match targets[..] {
            [yes, no] => builder.branch(condition, yes, no),
            [only] => builder.jump(only),
            _ => builder.unreachable(),
        };
        erase_terminator(m, branch);
        Some(Next::SameBlock)
    }
}
