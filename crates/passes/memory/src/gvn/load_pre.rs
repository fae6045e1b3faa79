//! Adds a load to the one path that lacks its value, so that the load where paths meet can go.

use rustc_hash::FxHashMap;
use wavepass_analysis::Query;
use wavepass_analysis::alias::objects::may_be_freed;
use wavepass_analysis::memory::{Address, Dependence};
use wavepass_ir::{BinOp, Block, Edge, Flags, Inst, MdKind, Op, Value, Values};
use wavepass_pipeline::Message;
use wavepass_transform::{are_identical, combine_metadata, drop_location};

use super::Gvn;
use super::loads::{Recipe, Supply};

/// A deeper address is not copied, to spare the stack.
const MAX_DEPTH: usize = 100;

/// Why no load can be added, in words for the explanation.
type Refusal = &'static str;

const UNWANTED: Refusal = "loading earlier would add a load to a path that does not need it";

/// A load to add at the end of a block.
struct Addition {
    block: Block,
    pointer: Value,
    /// The same load in the block's other successor, which the new one replaces.
    sibling: Option<Inst>,
}

/// Whether the value is known at the end of each block. A guess counts until it is disproved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Yes,
    Guessed,
    No,
}

impl Gvn<'_> {
    pub(super) fn complete_paths(&mut self, load: Inst, supply: Supply) -> Result<(), Refusal> {
        let is_in_loop = self.cfg.loops().innermost(self.m.block_of(load)).is_some();
        if !self.settings.pre
            || !self.settings.load_pre
            || is_in_loop && !self.settings.load_pre_in_loops
        {
            return Err("the options do not let gvn add loads");
        }
        let additions = match self.plan_in_loop(load, &supply.lacking) {
            Some(additions) => additions,
            None => self.plan_at_join(load, &supply)?,
        };
        let mut found = supply.found;
        for addition in additions {
            self.add_load(load, addition, &mut found);
        }
        let value = self.merge(load, &found);
        if let Some(inst) = value.as_inst() {
            self.m[inst].loc = self.m[load].loc;
        }
        self.remark_moved(load);
        self.replace(load, value);
        Ok(())
    }

    /// A load in a header, which one cold block of the loop clobbers, is made there and before the loop.
    fn plan_in_loop(&mut self, load: Inst, lacking: &[Block]) -> Option<Vec<Addition>> {
        let (m, loops, pointer) = (&*self.m, self.cfg.loops(), self.m.operand(load, 0));
        let cycle = loops.headed_by(m.block_of(load))?;
        let (preheader, latch) = (loops.preheader(m, cycle)?, loops.latch(m, cycle)?);
        let mut inside = lacking.iter().copied().filter(|&it| loops.contains(cycle, it));
        let cold = inside.next().filter(|_| inside.next().is_none())?;
        let is_possible = loops.innermost(cold) == Some(cycle)
            && !self.cfg.dominators().dominates(cold, latch)
            && !m.may_write_memory(m.terminator(cold))
            && !may_be_freed(m, pointer)
            && self.stops.before(m, load).is_none();
        is_possible.then(|| {
            [cold, preheader].map(|block| Addition { block, pointer, sibling: None }).into()
        })
    }

    fn plan_at_join(&mut self, load: Inst, supply: &Supply) -> Result<Vec<Addition>, Refusal> {
        let (join, is_speculative) = self.join_above(load, &supply.lacking)?;
        let found = supply.found.iter().map(|&(block, _)| (block, Known::Yes));
        let mut known = found.chain(supply.lacking.iter().map(|&it| (it, Known::No))).collect();
        let (mut bare, mut shared) = (Vec::new(), Vec::new());
        for from in self.m.predecessors(join).collect::<Vec<_>>() {
            let branch = self.m[self.m.terminator(from)].op;
            if branch.is_eh_pad() {
                return Err(UNWANTED);
            } else if self.is_known_after(from, &mut known) {
                continue;
            } else if self.m.single_successor(from).is_some() {
                bare.push(from);
            } else if branch == Op::IndirectBr || self.m.is_eh_pad(join) {
                return Err(UNWANTED);
            } else if !self.settings.splits_back_edges
                && self.cfg.dominators().dominates(join, from)
            {
                return Err("a load would have to be put on a back edge");
            } else if let Some(sibling) = self.load_in_sibling(load, Edge { from, to: join }) {
                shared.push((from, Some(sibling)));
            } else {
                bare.push(from);
            }
        }
        if bare.len() > 1 {
            return Err("more than one way in lacks the value, and gvn adds one load at most");
        }
        let needs_block = |&from: &Block| self.m.single_successor(from).is_none();
        let start = self.m.first_non_phi(join).unwrap_or(load);
        let place = |from| if needs_block(&from) { start } else { self.m.terminator(from) };
        let mut places = (bare.iter().map(|&it| place(it)))
            .chain(shared.iter().map(|&(from, _)| self.m.terminator(from)));
        let query = Query::new(self.cfg.dominators(), &self.dependences.plain.conditions);
        if is_speculative && !places.all(|it| query.at(it).facts(self.m).may_speculate(load)) {
            return Err(
                "a call before it may not return, and its address may not be readable earlier",
            );
        }
        if let Some(from) = bare.pop_if(|it| needs_block(it)) {
            bare.push(self.split_edge(Edge { from, to: join }).ok_or(UNWANTED)?);
        }
        let sites = bare.into_iter().map(|block| (block, None)).chain(shared);
        self.compute_addresses(load, join, sites.collect())
    }

    /// The nearest block above `load` in which paths meet, and whether control may stop in between.
    fn join_above(&mut self, load: Inst, lacking: &[Block]) -> Result<(Block, bool), Refusal> {
        let (m, home) = (&*self.m, self.m.block_of(load));
        let (mut join, mut may_stop) = (home, self.stops.before(m, load).is_some());
        while let Some(above) = m.single_predecessor(join) {
            if above == home || lacking.contains(&above) || m.single_successor(above).is_none() {
                return Err(UNWANTED);
            }
            (join, may_stop) = (above, may_stop || self.stops.first_in(m, above).is_some());
        }
        Ok((join, may_stop))
    }

    fn is_known_after(&self, block: Block, known: &mut FxHashMap<Block, Known>) -> bool {
        let (m, mut pending, mut guesses) = (&*self.m, vec![block], 0);
        let gap = loop {
            let Some(block) = pending.pop() else { return true };
            match known.get(&block) {
                Some(Known::No) => break block,
                Some(_) => continue,
                None => guesses += 1,
            }
            if guesses > self.settings.max_guesses || m.predecessors(block).next().is_none() {
                known.insert(block, Known::No);
                break block;
            }
            known.insert(block, Known::Guessed);
            pending.extend(m.predecessors(block));
        };
        pending = m.successors(gap).collect();
        while let Some(block) = pending.pop() {
            if let Some(state @ Known::Guessed) = known.get_mut(&block) {
                *state = Known::No;
                pending.extend(m.successors(block));
            }
        }
        false
    }

    /// The same load at the start of the other way out of `edge.from`.
    fn load_in_sibling(&mut self, load: Inst, edge: Edge) -> Option<Inst> {
        let (m, branch) = (&*self.m, self.m.terminator(edge.from));
        (m.successor_count(branch) == 2 && matches!(m[branch].op, Op::Br | Op::Switch))
            .then_some(())?;
        let other = m.successor(branch, usize::from(m.successor(branch, 0) == edge.to));
        m.single_predecessor(other)?;
        let mut nearby = m.insts(other).take(self.settings.max_in_sibling.wrapping_sub(1) as usize);
        let twin = nearby.find(|&it| it != load && are_identical(m, it, load))?;
        let is_free = self.dependences.local(m, self.cfg.dominators(), twin) == Dependence::Earlier;
        (is_free && self.stops.before(m, twin).is_none()).then_some(twin)
    }

    fn compute_addresses(
        &mut self,
        load: Inst,
        join: Block,
        sites: Vec<(Block, Option<Inst>)>,
    ) -> Result<Vec<Addition>, Refusal> {
        let mut made = Vec::new();
        let additions = sites.into_iter().map(|(block, sibling)| {
            let (mut pointer, mut to) = (self.m.operand(load, 0), self.m.block_of(load));
            while to != join {
                let from = self.m.single_predecessor(to)?;
                (pointer, to) = (self.compute_at(pointer, Edge { from, to }, &mut made, 0)?, from);
            }
            let pointer = self.compute_at(pointer, Edge { from: block, to }, &mut made, 0)?;
            Some(Addition { block, pointer, sibling })
        });
        let Some(additions) = additions.collect() else {
            made.into_iter().rev().for_each(|inst| self.m.erase_inst(inst));
            return Err("its address cannot be computed on the path that lacks the value");
        };
        for inst in made {
            drop_location(self.m, inst);
            self.number(inst.into());
        }
        Ok(additions)
    }

    /// `value` as it is at the start of `edge`, where the missing steps are `made`.
    fn compute_at(
        &mut self,
        value: Value,
        mut edge: Edge,
        made: &mut Vec<Inst>,
        depth: usize,
    ) -> Option<Value> {
        let query = Query::new(self.cfg.dominators(), &self.dependences.plain.conditions);
        if let Some(there) = Address::available(self.m, query, value, edge) {
            return Some(there);
        }
        let inst = value.as_inst().filter(|_| depth < MAX_DEPTH)?;
        let (op, mut flags) = (self.m[inst].op, self.m[inst].flags);
        let mut operands = Values::from_slice(self.m.operands(inst));
        match op {
            Op::Cast(_) => flags = Flags::empty(),
            Op::Gep(_) => edge.to = self.m.block_of(inst),
            Op::Binary(BinOp::Add) if self.settings.copies_sums => {
                _ = self.m.as_int(operands[1])?
            }
            _ => return None,
        }
        for operand in &mut operands {
            *operand = self.compute_at(*operand, edge, made, depth + 1)?;
        }
        let m = &mut *self.m;
        let (ty, name, end) =
            (m.ty(inst), m.suffixed(inst, ".phi.trans.insert"), m.terminator(edge.from));
        let copy = m.build_raw(end).inst(op, ty, &operands, name);
        (m[copy].flags, m[copy].origin) = (flags, m[inst].origin);
        made.push(copy);
        Some(copy.into())
    }

    fn add_load(&mut self, load: Inst, addition: Addition, found: &mut Vec<(Block, Recipe)>) {
        use MdKind as K;
        let (Addition { block, pointer, sibling }, m) = (addition, &mut *self.m);
        let (op, ty, name, end) =
            (m[load].op, m.ty(load), m.suffixed(load, ".pre"), m.terminator(block));
        let new = m.build_raw(end).inst(op, ty, &[pointer], name);
        (m[new].loc, m[new].origin) = (m[load].loc, m[load].origin);
        // MemorySSA sees it before it has its metadata.
        self.cfg.note_placed(m, new);
        let aliasing = [K::TBAA, K::TBAA_STRUCT, K::ALIAS_SCOPE, K::NOALIAS, K::NOALIAS_ADDRSPACE];
        m.copy_attachments(new, load, &aliasing);
        m.copy_attachments(new, load, &[K::INVARIANT_LOAD, K::INVARIANT_GROUP, K::RANGE]);
        if self.cfg.loops().innermost(block) == self.cfg.loops().innermost(m.block_of(load)) {
            m.copy_attachments(new, load, &[K::ACCESS_GROUP]);
        }
        found.push((block, Recipe::Stored(new.into(), 0)));
        self.dependences.forget_pointer(pointer);
        let Some(old) = sibling else { return };
        combine_metadata(m, new, old, false);
        if [new, old].map(|it| m.attachment(it, K::INVARIANT_LOAD).is_some()) == [true, false] {
            let text = "gvn may miscompile this, as LLVM 22 does: it merges this load with one on \
                another path, and keeps that one's `!invariant.load`";
            self.host.warn(Message::new(text).at(m[old].origin));
        }
        m.replace_all_uses(old, new);
        for (_, recipe) in found {
            match recipe {
                Recipe::Stored(value, _) | Recipe::Filled(value) if *value == old => {
                    *value = new.into()
                }
                Recipe::Loaded(earlier, _) if *earlier == old => *earlier = new,
                Recipe::Chosen(_, arms) => {
                    arms.iter_mut().filter(|it| **it == old).for_each(|it| *it = new)
                }
                _ => {}
            }
        }
        self.erase(old);
    }
}
