//! Moves a cheap latch above the test before it, which then closes the loop.

use wavepass_ir::{BinOp, CastOp, Inst, Op};

use super::Rotator;

impl Rotator<'_> {
    /// `Some` if the latch is gone.
    pub(super) fn fold_latch(&mut self) -> Option<()> {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let latch = loops.latch(m, self.cycle).filter(|&it| m.block_address_of(it).is_none())?;
        let (jump, test) = (m.terminator(latch), m.single_predecessor(latch)?);
        m.as_jump(jump)?;
        m.as_conditional_branch(m.terminator(test)).filter(|_| self.is_exiting(test))?;
        let is_resize =
            |it: Inst| matches!(m[it].op, Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt));
        let mut steps = m.insts(latch).filter(|&it| it != jump && !is_resize(it));
        let is_cheap =
            steps.next().is_none_or(|step| self.is_plain_step(step) && steps.next().is_none());
        drop(steps);
        is_cheap.then(|| self.cfg.absorb_jump_block(self.m, latch))
    }

    /// With several exits, the old value and the new would both be live at once.
    fn is_plain_step(&self, step: Inst) -> bool {
        let m = &*self.m;
        let is_simple = match m[step].op {
            Op::Gep(_) => m.operands(step)[1..].iter().all(|&it| m.as_int(it).is_some()),
            Op::Binary(op) => {
                matches!(op, BinOp::Add | BinOp::Sub) || op.is_bitwise() || op.is_shift()
            }
            _ => false,
        };
        let stepped = m.operands(step).iter().take(2).find(|it| !it.is_constant());
        stepped.filter(|_| is_simple).is_some_and(|&value| {
            self.cfg.loops().exiting_blocks(m, self.cycle).len() == 1
                || m.inst_users(value).all(|it| self.is_inside(m.block_of(it)))
        })
    }
}
