//! Two tests of one value against invariant bounds, of which the first may imply the second.

use wavepass_analysis::Probability;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::IntPredicate::{Sge, Ule, Ult};
use wavepass_ir::{ApInt, Block, CastOp, EdgeChange, Inst, MdKind, Position, Value};
use wavepass_pipeline::Switch;
use wavepass_transform::{add_edge, branch_weights};

use super::Unswitcher;
use super::candidates::{Basis, Candidate};
use super::conditions::{mark_unweighted, sides};

pub(super) const ENABLED: Switch = Switch::flag(
    "simple-loop-unswitch-inject-invariant-conditions",
    "Unswitch on whether one bound of a value implies another (true)",
);
pub(super) const RARITY: Switch = Switch::count(
    "simple-loop-unswitch-inject-invariant-condition-hotness-threshold",
    "Such a bound may be passed at most once in this many tests (16)",
);

pub(super) const HINTS: &str = "llvm.loop.unswitch.injection";

/// A branch that nearly always goes `onward`, and leaves the loop unless `value` is below `bound`.
#[derive(Clone, Copy)]
struct Check {
    branch: Inst,
    value: Value,
    bound: Value,
    onward: Block,
}

impl Unswitcher<'_> {
    pub(super) fn implied_bounds(&mut self) -> Vec<Candidate> {
        let loops = self.loops();
        let is_wanted = self.options.flag_or(&ENABLED, true)
            && loops.hint(self.m, self.cycle, &format!("{HINTS}.disable")).is_none();
        let Some(latch) = loops.latch(self.m, self.cycle).filter(|_| is_wanted) else {
            return Vec::new();
        };
        let passed = self.cfg.dominators().ancestors(latch).take_while(|&it| self.contains(it));
        let own: Vec<Block> =
            passed.filter(|&it| loops.innermost(it) == Some(self.cycle)).collect();
        let checks: Vec<Check> = own.into_iter().filter_map(|it| self.check_in(it)).collect();
        let candidate = |(at, check): (usize, &Check)| {
            let earlier = checks[at + 1..].iter().find(|it| it.value == check.value)?.bound;
            let Check { branch, bound, onward, .. } = *check;
            Some(Candidate { inst: branch, basis: Basis::Bound { earlier, bound, onward } })
        };
        checks.iter().enumerate().filter_map(candidate).collect()
    }

    fn check_in(&mut self, block: Block) -> Option<Check> {
        let branch = self.m.terminator(block);
        let (condition, yes, no) = self.m.as_conditional_branch(branch)?;
        let weights = branch_weights(self.m, branch)?;
        let (mut predicate, mut value, mut bound) = self.m.as_icmp(condition)?;
        self.m.is_int(self.m.ty(value)).then_some(())?;
        let stays_if = self.contains(yes);
        let (onward, exit) = sides(stays_if, yes, no);
        if !stays_if {
            predicate = predicate.inverse();
        }
        if self.is_invariant(value) {
            (predicate, value, bound) = (predicate.swapped(), bound, value);
        }
        if predicate == Sge && self.m.is_zero(bound) {
            (predicate, bound) = (Ult, self.m.const_ap_int(ApInt::signed_min(self.m.width(bound))));
        }
        let rarity = u64::from(self.options.count(&RARITY).unwrap_or(16).max(1));
        // LLVM adds the weights in 32 bits.
        let (taken, all) =
            (weights[usize::from(!stays_if)], (weights[0] + weights[1]) & 0xffff_ffff);
        let is_check = predicate == Ult
            && !self.is_invariant(value)
            && self.is_invariant(bound)
            && !self.contains(exit)
            && onward != self.loops().header(self.cycle)
            && taken <= all
            && all > 0
            && Probability::new(taken, all).0 >= Probability::new(rarity - 1, rarity).0;
        while let Some((CastOp::ZExt, narrow)) = self.m.as_cast(value) {
            value = narrow;
        }
        is_check.then_some(Check { branch, value, bound, onward })
    }

    /// Skips `branch` if the first of `bounds` is at most the second. Returns the branch that does.
    pub(super) fn skip_if_implied(
        &mut self,
        branch: Inst,
        mut bounds: [Value; 2],
        onward: Block,
    ) -> Inst {
        let preheader = self.loops().preheader(self.m, self.cycle).expect("the loop has one");
        let m = &mut *self.m;
        let (block, end) = (m.block_of(branch), m.terminator(preheader));
        let wide = m.ty(bounds[usize::from(m.width(bounds[0]) < m.width(bounds[1]))]);
        for bound in &mut bounds {
            let name = m.suffixed(*bound, ".wide");
            *bound = m.build_at(end).int_cast(*bound, wide, false, name);
        }
        let implied = m.build_raw(end).icmp(Ule, bounds[0], bounds[1], "injected.cond");
        let check = m.add_block(self.function, m.suffixed(block, ".check"), Some(onward));
        m.set_block_origin(check, m.origin(branch));
        let (condition, yes, no) = m.as_conditional_branch(branch).expect("a check is a branch");
        let (exit, _) = sides(yes != onward, yes, no);
        let mut b = m.build_at(branch);
        let skip = b.branch(implied, onward, check);
        b.go_to(Position::End(check));
        let moved = b.branch(condition, yes, no);
        m[moved].loc = m[branch].loc;
        m.copy_attachments(moved, branch, &[MdKind::PROF]);
        mark_unweighted(m, skip);
        m.erase_inst(branch);
        add_edge(m, onward, check, block);
        m.redirect_phis(exit, block, check);
        let changes = [
            EdgeChange::added(block, check),
            EdgeChange::added(check, onward),
            EdgeChange::added(check, exit),
            EdgeChange::removed(block, exit),
        ];
        self.cfg.note_edges(m, self.function, &changes);
        self.cfg.rehome(check, Some(self.cycle));
        skip
    }
}
