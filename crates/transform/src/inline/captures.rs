//! Where a pointer parameter may already have been captured.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::alias::captures::{Next, walk};
use wavepass_ir::{Arg, Block, Captured, Inst, Module, Op, Visit, depth_first};

#[derive(Default)]
pub(super) struct Captures {
    is_unknown: bool,
    /// The first capture in each block that has one.
    first_in: FxHashMap<Block, Inst>,
    /// The blocks that can be entered after a capture.
    later_blocks: FxHashSet<Block>,
}

impl Captures {
    pub fn of(m: &Module, param: Arg) -> Captures {
        let mut captures = Captures::default();
        // Only the right to access memory through the pointer matters, not its address.
        captures.is_unknown = !walk(m, param.into(), &mut |slot, captured| {
            let user = m.user(slot).as_inst().filter(|&user| m[user].op != Op::Ret);
            if let Some(user) = user.filter(|_| captured.intersects(Captured::PROVENANCE)) {
                let first = captures.first_in.entry(m.block_of(user)).or_insert(user);
                *first = if m.comes_before(user, *first) { user } else { *first };
            }
            Next::Continue
        });
        let starts: Vec<Block> =
            captures.first_in.keys().flat_map(|&it| m.successors(it)).collect();
        captures.later_blocks =
            depth_first(starts, |it| m.successors(it)).filter_map(Visit::entered).collect();
        captures
    }

    pub fn may_precede(&self, m: &Module, inst: Inst) -> bool {
        let block = m.block_of(inst);
        let first = self.first_in.get(&block).filter(|&&first| first != inst);
        // An instruction does not count as its own predecessor, even in a loop.
        let is_sole_capture = self.first_in.len() == 1 && self.first_in.get(&block) == Some(&inst);
        self.is_unknown
            || self.later_blocks.contains(&block) && !is_sole_capture
            || first.is_some_and(|&first| m.comes_before(first, inst))
    }
}
