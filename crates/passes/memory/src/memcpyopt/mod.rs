//! `memcpyopt`: makes fills of runs of stores, and takes copies out or short-cuts them.

mod arguments;
mod copies;
mod fills;
mod slots;
mod stores;

use wavepass_analysis::alias::objects::dies_on_unwind;
use wavepass_analysis::alias::{Aliasing, Location, Oracle};
use wavepass_analysis::memory::{MemoryNode, MemorySsa, Walker};
use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{
    Align, AttrKind, DomTree, Function, Inst, Intrinsic, MdKind, ModRef, Module, Op, PostDomTree,
    Value,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::Subtarget;
use wavepass_transform::{add_transfer, combine_metadata};

use crate::transfers::{Kind, Transfer};

pub const PASS: PassEntry = PassEntry::function("memcpyopt", "MemCpyOptPass", run)
    .describe("Removes and shortens copies of memory, and makes fills of runs of stores")
    .subset("scalable vectors, and raising the alignment of a global")
    .switches(&[&WITHOUT_LIBRARY]);

const WITHOUT_LIBRARY: Switch = Switch::flag(
    "enable-memcpyopt-without-libcalls",
    "Let memcpyopt turn stores into fills and copies on a GPU too",
);

struct Optimiser<'a> {
    m: &'a mut Module,
    function: Function,
    dominators: &'a DomTree,
    post_dominators: &'a PostDomTree,
    /// Takes an object as private until it is captured.
    timed: Oracle,
    plain: Oracle,
    memory: MemorySsa,
    may_add_transfers: bool,
    /// The next instruction to visit.
    next: Option<Inst>,
}

/// A pointer, with the alignment that is promised for it.
type Aligned = (Value, Option<Align>);

fn run(cx: &mut Context, function: Function) -> PassResult {
    let memory = cx.analyses.take::<MemorySsa>(cx.module, function);
    let (dominators, post_dominators) = (&cx.analysis(function), &cx.analysis(function));
    let m = &mut *cx.module;
    let (start, plain) = (m[function].version(), Oracle::new(&cx.aliases, m, function));
    let may_add_transfers =
        cx.options.flag(&WITHOUT_LIBRARY) || Subtarget::of(m, function).has_c_library();
    let timed = plain.timing_captures(None);
    let mut pass = Optimiser {
        m,
        function,
        dominators,
        post_dominators,
        timed,
        plain,
        memory,
        may_add_transfers,
        next: None,
    };
    while pass.sweep() {}
    cx.analyses.put(function, pass.memory);
    Ok(Preserved::cfg().and::<MemorySsa>().if_changed(cx.module[function].version() != start))
}

impl Optimiser<'_> {
    /// True if anything changed.
    fn sweep(&mut self) -> bool {
        let mut changed = false;
        for block in self.m.blocks(self.function).collect::<Vec<_>>() {
            self.next = self.m.first_inst(block).filter(|_| self.dominators.is_reachable(block));
            while let Some(inst) = self.next {
                self.next = self.m.next_inst(inst);
                changed |= self.visit(inst).is_some();
            }
        }
        changed
    }

    /// Here and below, `Some` means that something changed.
    fn visit(&mut self, inst: Inst) -> Option<()> {
        let Some(transfer) = Transfer::of(self.m, inst) else {
            return match self.m[inst].op {
                Op::Store(_) => self.visit_store(inst),
                op => op.call_site().and_then(|_| self.visit_arguments(inst)),
            };
        };
        match transfer.kind {
            Kind::Fill => self.visit_fill(transfer)?,
            _ if self.is_idle(transfer) => {
                self.erase(inst);
                return Some(());
            }
            Kind::Copy => self.visit_copy(transfer)?,
            Kind::Move => self.visit_move(transfer)?,
        }
        // What stands there now may have more to give.
        self.next = self.next.map(|it| self.m.prev_inst(it).unwrap_or(it));
        Some(())
    }

    fn aliasing(&mut self) -> Aliasing<'_> {
        self.timed.ask(self.m, self.dominators)
    }

    fn plain_effect(&mut self, inst: Inst, location: Location) -> ModRef {
        self.plain.ask(self.m, self.dominators).effect_on(inst, location)
    }

    fn writes(&mut self, inst: Inst, location: Location) -> bool {
        self.aliasing().effect_on(inst, location).contains(ModRef::WRITE)
    }

    fn walker(&mut self) -> Walker<'_> {
        Walker {
            m: self.m,
            dominators: self.dominators,
            oracle: &mut self.timed,
            memory: &mut self.memory,
        }
    }

    /// The last state before `inst` that may have changed `location`.
    fn clobber_before(&mut self, inst: Inst, location: Location) -> Option<MemoryNode> {
        let start = self.memory.input(self.memory.node_of(inst)?);
        Some(self.walker().clobber_of(start, location))
    }

    /// The fill or copy that is the last write to `location` before `inst`.
    fn last_transfer(&mut self, inst: Inst, location: Location, kind: Kind) -> Option<Transfer> {
        let clobber = self.clobber_before(inst, location)?;
        Transfer::of_kind(self.m, self.memory.writer(clobber)?, kind)
    }

    /// The accesses after `first` and before `last`, which are in one block.
    fn accesses_between(&self, first: Inst, last: Inst) -> Vec<Inst> {
        let later =
            self.memory.node_of(first).into_iter().flat_map(|it| self.memory.nodes_after(it));
        later.filter_map(|it| self.memory.inst(it)).take_while(|&it| it != last).collect()
    }

    fn is_written_between(&mut self, location: Location, first: Inst, last: Inst) -> bool {
        let Some((start, end)) = self.memory.node_of(first).zip(self.memory.node_of(last)) else {
            return true;
        };
        if self.memory.is_read(end) {
            // Its input may have skipped writes that matter here.
            return self.m.block_of(first) != self.m.block_of(last)
                || self
                    .accesses_between(first, last)
                    .into_iter()
                    .any(|it| self.writes(it, location));
        }
        let clobber = self.clobber_before(last, location);
        !clobber.is_some_and(|it| self.memory.dominates(self.m, self.dominators, it, start))
    }

    /// Whether an exception from `first` on, and before `last`, could show the object of `pointer`.
    fn may_unwind_with(&self, pointer: Value, first: Inst, last: Inst) -> bool {
        let m = &*self.m;
        let between = std::iter::successors(Some(first), |&it| m.next_inst(it));
        !m.function_has_attr(self.function, AttrKind::NoUnwind)
            && !dies_on_unwind(m, underlying_object(m, pointer))
            && between.take_while(|&it| it != last).any(|it| m.may_throw(it))
    }

    /// Makes a fill, a copy or a move before `place`. The source of a fill is its byte.
    fn add_transfer(
        &mut self,
        place: Inst,
        which: Intrinsic,
        ends: [Aligned; 2],
        length: Value,
    ) -> Inst {
        let call = add_transfer(self.m, place, which, ends, length);
        self.memory.place(self.m, self.dominators, call);
        call
    }

    fn move_before(&mut self, inst: Inst, place: Inst) {
        self.m.move_inst(inst, place.into());
        if self.memory.node_of(inst).is_some() {
            self.memory.place(self.m, self.dominators, inst);
        }
    }

    fn erase(&mut self, inst: Inst) {
        if self.next == Some(inst) {
            self.next = self.m.next_inst(inst);
        }
        self.memory.remove(inst);
        self.m.erase_inst(inst);
    }

    /// `call` now also makes the accesses of `other`.
    fn combine_alias_tags(&mut self, call: Inst, other: Inst) {
        use MdKind as K;
        let own = [K::PROF, K::RANGE, K::FPMATH, K::NONNULL, K::ALIGN, K::NOUNDEF, K::NONTEMPORAL];
        let saved = own.map(|kind| (kind, self.m.attachment(call, kind)));
        combine_metadata(self.m, call, other, true);
        saved.into_iter().for_each(|(kind, node)| self.m.set_attachment(call, kind, node));
    }
}
