//! Reads and writes what a loop's metadata and branch weights say about unrolling.

use wavepass_analysis::{Cycle, Loops, Probability, branch_weights, hint_in};
use wavepass_ir::{Block, Inst, Intrinsic, Md, MdKind, Module, Type};
use wavepass_transform::keep_branch_weights;

pub(super) const PEELED: &str = "llvm.loop.peeled.count";
const ESTIMATE: &str = "llvm.loop.estimated_trip_count";

#[derive(Clone, Copy)]
pub(super) struct Hints<'a> {
    pub loops: &'a Loops,
    pub cycle: Cycle,
}

impl Hints<'_> {
    /// Whether a pragma asks for `transformation` or forbids it.
    pub fn wish(self, m: &Module, transformation: &str) -> Option<bool> {
        let Self { loops, cycle } = self;
        loops.metadata(m, cycle)?;
        let name = |end| format!("llvm.loop.{transformation}.{end}");
        let has = |end| loops.has_hint(m, cycle, &name(end));
        match loops.hinted_number(m, cycle, &name("count")) {
            _ if has("disable") => Some(false),
            Some(count) => Some(count != 1),
            None if has("enable") || has("full") => Some(true),
            None => loops.has_hint(m, cycle, "llvm.loop.disable_nonforced").then_some(false),
        }
    }

    pub fn number(self, m: &Module, name: &str) -> u32 {
        self.loops.hinted_number(m, self.cycle, name).unwrap_or(0) as u32
    }

    pub fn set(self, m: &mut Module, id: Option<Md>) {
        for latch in self.loops.latches(m, self.cycle).collect::<Vec<_>>() {
            m.set_attachment(m.terminator(latch), MdKind::LOOP, id);
        }
    }

    /// Drops the entries whose names start with `prefix`, and adds one.
    fn replace(self, m: &mut Module, prefix: &str, entry: &[Option<Md>]) {
        let is_replaced = |entry: &Option<Md>| {
            let name = entry.and_then(|it| m.md_text((*m.md_tuple_operands(it)?.first()?)?));
            name.is_some_and(|it| it.starts_with(prefix.as_bytes()))
        };
        let old =
            self.loops.metadata(m, self.cycle).into_iter().flat_map(|id| &m.md_operands(id)[1..]);
        let mut entries: Vec<_> = old.copied().filter(|it| !is_replaced(it)).collect();
        entries.push(Some(m.md_tuple(entry)));
        let id = m.md_self_referential(&entries);
        self.set(m, Some(id));
    }

    pub fn forbid_unrolling(self, m: &mut Module) {
        let name = m.md_string("llvm.loop.unroll.disable");
        self.replace(m, "llvm.loop.unroll.", &[Some(name)]);
    }

    pub fn set_number(self, m: &mut Module, name: &str, number: u32) {
        if self.loops.hinted_number(m, self.cycle, name) != Some(number.into()) {
            let number = m.const_u64(Type::I32, number.into());
            let entry = [Some(m.md_string(name)), Some(m.md_value(number))];
            self.replace(m, name, &entry);
        }
    }

    /// Gives the loop the metadata that `id` has ready for this `role`, and says whether it has any.
    pub fn follow_up(self, m: &mut Module, id: Option<Md>, role: &str) -> bool {
        let lists =
            ["all", role].map(|it| hint_in(m, id?, &format!("llvm.loop.unroll.followup_{it}")));
        let entries: Vec<_> =
            lists.iter().flatten().flat_map(|&it| &m.md_operands(it)[1..]).copied().collect();
        let has_any = lists.iter().any(Option::is_some);
        if has_any {
            let id = (!entries.is_empty()).then(|| m.md_self_referential(&entries));
            self.set(m, id);
        }
        has_any
    }

    /// The latch's branch, if it may leave.
    fn deciding_branch(self, m: &Module) -> Option<Inst> {
        let branch = m.terminator(self.loops.latch(m, self.cycle)?);
        let (_, yes, no) = m.as_conditional_branch(branch)?;
        [yes, no].iter().any(|&it| !self.loops.contains(self.cycle, it)).then_some(branch)
    }

    /// The weights of going round and of leaving.
    fn weights(self, m: &Module) -> Option<(u64, u64)> {
        let branch = self.deciding_branch(m)?;
        let &[yes, no] = branch_weights(m, branch)?.as_slice() else { return None };
        Some(if m.successor(branch, 0) == self.loops.header(self.cycle) {
            (yes, no)
        } else {
            (no, yes)
        })
    }

    pub fn estimated_trips(self, m: &Module) -> Option<u32> {
        self.deciding_branch(m)?;
        if let Some(stated) = self.loops.hinted_number(m, self.cycle, ESTIMATE) {
            return Some(stated as u32).filter(|&it| it != 0);
        }
        let (round, out) = self.weights(m)?;
        Some(u32::try_from((round + out / 2).checked_div(out)? + 1).unwrap_or(u32::MAX))
    }

    pub fn set_estimated_trips(self, m: &mut Module, trips: u32) {
        if self.deciding_branch(m).is_some() {
            self.set_number(m, ESTIMATE, trips);
        }
    }

    pub fn chance_of_repeating(self, m: &Module) -> Option<Probability> {
        self.weights(m)
            .filter(|(round, out)| round + out > 0)
            .map(|(round, out)| Probability::new(round, round + out))
    }

    pub fn set_chance_of_repeating(self, m: &mut Module, chance: Probability) {
        if let Some(branch) = self.deciding_branch(m) {
            let repeats_if = m.successor(branch, 0) == self.loops.header(self.cycle);
            set_chance(m, branch, if repeats_if { chance } else { chance.complement() });
        }
    }

    /// The call in the header that counts the trips for the convergent operations of the loop.
    pub fn heart(self, m: &Module) -> Option<Inst> {
        let first = m.insts(self.loops.header(self.cycle)).find(|&it| m.is_convergent(it))?;
        let token = *m.find_bundle(first, "convergencectrl")?.first()?;
        self.loops.is_invariant(m, self.cycle, token).then_some(first)
    }

    /// The exits that blocks other than the latch lead to.
    pub fn side_exits(self, m: &Module) -> Vec<Block> {
        let (Self { loops, cycle }, mut exits) = (self, Vec::new());
        let latch = loops.latch(m, cycle);
        for to in loops
            .blocks(cycle)
            .iter()
            .filter(|&&it| Some(it) != latch)
            .flat_map(|&it| m.successors(it))
        {
            if !loops.contains(cycle, to) && !exits.contains(&to) {
                exits.push(to);
            }
        }
        exits
    }
}

/// Sets how likely a branch is to take its first target.
pub(super) fn set_chance(m: &mut Module, branch: Inst, chance: Probability) {
    keep_branch_weights(m, branch, &[chance.0.into(), chance.complement().0.into()]);
}

/// The last block of the straight run that starts with `block`, within `limit` blocks.
pub(super) fn end_of_run(m: &Module, block: Block, limit: usize) -> Block {
    std::iter::successors(Some(block), |&it| m.unique_successor(it))
        .take(limit)
        .last()
        .unwrap_or(block)
}

pub(super) fn ends_by_deoptimizing(m: &Module, block: Block) -> bool {
    let last = m.prev_inst(m.terminator(block));
    last.and_then(|it| m.called_intrinsic(it)) == Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE)
}
