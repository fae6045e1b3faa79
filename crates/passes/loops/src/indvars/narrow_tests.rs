//! `icmp (zext i), n` → `icmp i, (trunc n)`, if `n` fits, so that the loop can be counted.

use wavepass_analysis::SimpleLoop;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{Block, CastOp, Flags, Inst, IntPredicate, Op, Value};
use wavepass_transform::loops::Inductions;

struct ExtendedTest {
    icmp: Inst,
    predicate: IntPredicate,
    /// Which operand is the extension.
    side: usize,
    narrow: Value,
    bound: Value,
}

pub(super) fn narrow(this: &mut Inductions, shape: SimpleLoop) {
    let exiting = this.s.loops.exiting_blocks(this.s.m, this.cycle);
    for &block in &exiting {
        if let Some(test) = extended_test(this, block).filter(|it| it.predicate.is_signed())
            && bound_fits(this, &test)
        {
            this.s.m[test.icmp].op = Op::ICmp(test.predicate.unsigned());
        }
    }
    for block in exiting {
        let Some(test) = extended_test(this, block).filter(|it| it.predicate.is_unsigned()) else {
            continue;
        };
        let extension = this.s.m.operand(test.icmp, test.side);
        let pays = !this.is_invariant(extension)
            && (this.s.m.has_one_use(extension) || {
                let narrow = this.s.of(test.narrow);
                this.s[narrow].cycle().is_some()
            });
        if pays && bound_fits(this, &test) {
            let (ty, m) = (this.s.m.ty(test.narrow), &mut *this.s.m);
            let bound =
                m.build_raw(m.terminator(shape.preheader)).cast(CastOp::Trunc, test.bound, ty, "");
            m.set_operand(test.icmp, test.side, test.narrow);
            m.set_operand(test.icmp, 1 - test.side, bound);
            m[test.icmp].flags = Flags::empty();
            this.dead.extend(extension.as_inst().filter(|&it| m.is_unused(it)));
        }
    }
}

fn extended_test(this: &Inductions, exiting: Block) -> Option<ExtendedTest> {
    let m = &*this.s.m;
    let (condition, ..) = m.as_conditional_branch(m.terminator(exiting))?;
    let (icmp, (predicate, left, right)) =
        (condition.as_inst().filter(|&it| m.has_one_use(it))?, m.as_icmp(condition)?);
    let (side, bound) =
        [(0, right), (1, left)].into_iter().find(|&(_, bound)| this.is_invariant(bound))?;
    let (_, narrow) = m.as_cast(m.operand(icmp, side)).filter(|&(op, _)| op == CastOp::ZExt)?;
    Some(ExtendedTest { icmp, predicate, side, narrow, bound })
}

fn bound_fits(this: &mut Inductions, test: &ExtendedTest) -> bool {
    let bound = this.s.of(test.bound);
    let bound = this.s.guarded(bound, this.cycle);
    this.s.range(bound, false).active_bits() <= this.s.m.width(test.narrow)
}
