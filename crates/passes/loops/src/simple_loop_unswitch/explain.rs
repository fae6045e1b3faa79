//! Why a branch that a loop does not change is still in it.

use wavepass_ir::{Inst, Op};
use wavepass_pipeline::{Explanation, Host};

use super::Unswitcher;
use super::candidates::Obstacle;

impl Unswitcher<'_> {
    pub(super) fn explain(&self, host: &mut dyn Host, obstacle: &Obstacle, may_move: bool) {
        for branch in self.with_invariant_terms().into_iter().map(|it| it.inst) {
            if self.m[branch].op != Op::Select {
                let why = Explanation::new(branch, "Why this branch was not unswitched");
                let why = match may_move {
                    true => self.why_not_moved(why, branch),
                    false => why.say("the pass was told not to move branches out (no-trivial)"),
                };
                host.explain(why_not_copied(why, obstacle), self.m);
            }
        }
    }

    fn why_not_moved(&self, why: Explanation, branch: Inst) -> Explanation {
        let (m, header) = (&*self.m, self.loops().header(self.cycle));
        let block = m.block_of(branch);
        let Some(exit) = m.targets(branch).find(|&it| !self.contains(it)) else {
            return why.say("it does not leave the loop, so the loop would have to be copied");
        };
        if let Some(effect) = self.first_effect(header) {
            why.point_at(
                effect,
                "comes first and has an effect, so the branch cannot just move out",
            )
        } else if block != header {
            why.point_at(m.terminator(header), "comes first, so the branch cannot just move out")
        } else if let Some(phi) = self.varying_phi(block, exit) {
            why.point_at(phi, "takes a value of the loop, so the branch cannot just move out")
        } else if m[branch].op == Op::Switch {
            why.say("a case that leads only to unreachable is not moved out")
        } else {
            why.say("the invariant part of its condition cannot alone make it leave the loop")
        }
    }
}

fn why_not_copied(why: Explanation, obstacle: &Obstacle) -> Explanation {
    match *obstacle {
        Obstacle::NotAsked => why.say("only simple-loop-unswitch<nontrivial> copies loops, as at -O3"),
        Obstacle::LanesDiverge => why.say(
            "LLVM copies no loop on a target whose lanes can diverge, even for a uniform condition",
        ),
        Obstacle::SmallCode => why.say("no loop is copied in a function that is optimised for size"),
        Obstacle::Convergent(call) => {
            why.point_at(call, "is convergent: in copies of the loop, other lanes would run it together")
        }
        Obstacle::NotCopyable(inst) => why.point_at(inst, "must not be copied"),
        Obstacle::Irreducible => why.say("the loop holds an irreducible cycle, and is not copied"),
        Obstacle::NoCandidate => why,
        Obstacle::Cost { least, threshold } => why.say(format!(
            "the cheapest way to copy the loop costs {least}, and must cost less than {threshold} (-unswitch-threshold)"
        )),
    }
}
