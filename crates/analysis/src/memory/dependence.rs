//! What a load or a call that only reads depends on, found by scanning backwards through blocks.
//!
//! What is remembered decides LLVM's output: a scan that gave up stays given up, and one whose
//! answer is erased goes on from there with a fresh budget.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{Block, DomTree, Edge, Inst, MdKind, Module, Value};

use super::Address;
use super::scan::{Scan, accessed_location, invariant_mate, scan_back};
use crate::Query;
use crate::alias::{Location, Oracle, Size, Tags};

const MAX_FINDINGS: usize = 100;
/// How often an address is translated along one path, to spare the stack.
const MAX_TRANSLATIONS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dependence {
    /// This gives the value: an access at the same address, an allocation, or the same call.
    Source(Inst),
    /// This may change the value, or holds some of it.
    Clobber(Inst),
    /// Nothing in the block does either.
    Earlier,
    /// Nothing in the function does.
    Caller,
    /// The search gave up.
    Unknown,
}

impl Dependence {
    pub fn inst(self) -> Option<Inst> {
        if let Self::Source(inst) | Self::Clobber(inst) = self { Some(inst) } else { None }
    }
}

/// Where one path back from a load ends.
#[derive(Clone, Copy)]
pub struct Finding {
    pub block: Block,
    pub dependence: Dependence,
    /// What the load's address is there.
    pub pointer: Option<Value>,
}

struct ByBlock {
    size: Size,
    tags: Tags,
    known: FxHashMap<Block, Dependence>,
}

pub struct Dependences {
    /// How many instructions of a block, and how many blocks, a search looks at.
    pub max_insts: u32,
    pub max_blocks: u32,
    /// Judges calls against each other, and takes a capture to count from the start.
    pub plain: Oracle,
    timed: Oracle,
    local: FxHashMap<Inst, Dependence>,
    by_pointer: FxHashMap<Value, ByBlock>,
    by_call: FxHashMap<Inst, FxHashMap<Block, Dependence>>,
    /// The instruction that followed each erased one.
    heirs: FxHashMap<Inst, Inst>,
    /// Where the load of the last question starts within each load that holds it.
    offsets: FxHashMap<Inst, i32>,
}

/// One search through the blocks before a load.
struct Search<'a> {
    m: &'a mut Module,
    dominators: &'a DomTree,
    load: Inst,
    /// The address that each block has been given.
    seen: FxHashMap<Block, Option<Value>>,
    findings: Vec<Finding>,
}

impl Dependences {
    pub fn new(plain: Oracle) -> Self {
        let (local, by_pointer, by_call, heirs, offsets) = Default::default();
        let (timed, max_insts, max_blocks) = (plain.timing_captures(None), 100, 200);
        Self { max_insts, max_blocks, plain, timed, local, by_pointer, by_call, heirs, offsets }
    }

    /// Call it before erasing `inst`.
    pub fn remove(&mut self, m: &Module, inst: Inst) {
        self.heirs.extend(m.next_inst(inst).map(|next| (inst, next)));
        self.forget_pointer(inst.into());
    }

    /// For a pointer that has new uses.
    pub fn forget_pointer(&mut self, pointer: Value) {
        self.by_pointer.remove(&pointer);
    }

    pub fn offset_in(&self, earlier: Inst) -> Option<i32> {
        self.offsets.get(&earlier).copied()
    }

    /// `Ok` if `known` still holds, or else the instruction before which to go on.
    fn revive(&self, m: &Module, known: Option<Dependence>) -> Result<Dependence, Option<Inst>> {
        let known = known.ok_or(None)?;
        match known.inst().filter(|&it| m.is_erased(it)) {
            Some(gone) => Err(std::iter::successors(Some(gone), |it| self.heirs.get(it).copied())
                .find(|&it| !m.is_erased(it))),
            None => Ok(known),
        }
    }

    /// What the unordered load, masked load or call `reader` depends on within its block.
    pub fn local(&mut self, m: &Module, dominators: &DomTree, reader: Inst) -> Dependence {
        self.offsets.clear();
        let from = match self.revive(m, self.local.get(&reader).copied()) {
            Ok(known) => return known,
            Err(from) => (m.block_of(reader), from.or(Some(reader))),
        };
        let found = match accessed_location(m, reader) {
            Some(location) => self.scan_for_load(m, dominators, reader, location, from),
            None => self.scan_for_call(m, dominators, reader, from),
        };
        self.local.insert(reader, found);
        found
    }

    /// Where the paths back from the block of `call` end.
    pub fn of_call(&mut self, m: &Module, dominators: &DomTree, call: Inst) -> Vec<Finding> {
        let mut known = self.by_call.remove(&call).unwrap_or_default();
        let mut pending: Vec<Block> = m.predecessors(m.block_of(call)).collect();
        let (mut seen, mut findings) = (FxHashSet::default(), Vec::new());
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            let dependence = (self.revive(m, known.get(&block).copied()))
                .unwrap_or_else(|from| self.scan_for_call(m, dominators, call, (block, from)));
            known.insert(block, dependence);
            match dependence {
                Dependence::Earlier => pending.extend(m.predecessors(block)),
                _ => findings.push(Finding { block, dependence, pointer: None }),
            }
        }
        self.by_call.insert(call, known);
        findings
    }

    /// Where the paths back from the block of the unordered `load` end. `None` if there are too many.
    pub fn of_load(&mut self, m: &mut Module, tree: &DomTree, load: Inst) -> Option<Vec<Finding>> {
        if let Some(mate) = invariant_mate(m, tree, load) {
            let (block, dependence) = (m.block_of(mate), Dependence::Source(mate));
            return Some(vec![Finding { block, dependence, pointer: None }]);
        }
        let (location, block) = (Location::of(m, load)?, m.block_of(load));
        let (seen, findings) = Default::default();
        let mut search = Search { m, dominators: tree, load, seen, findings };
        self.explore(&mut search, &Address::new(location.pointer), location, block, 0)?;
        Some(search.findings)
    }

    /// Searches from the end of `start`, or from its beginning if that is where the load is.
    fn explore(
        &mut self,
        search: &mut Search,
        address: &Address,
        location: Location,
        start: Block,
        depth: usize,
    ) -> Option<()> {
        let location =
            self.agree_with_cache(search, Location { pointer: address.pointer, ..location });
        let (pointer, mut budget) = (Some(address.pointer), self.max_blocks as usize);
        let (mut pending, mut is_own_block) = (vec![start], depth == 0);
        while let Some(block) = pending.pop() {
            (search.findings.len() <= MAX_FINDINGS && depth <= MAX_TRANSLATIONS).then_some(())?;
            if !is_own_block {
                let dependence = self.at_end_of(search, location, block);
                if dependence != Dependence::Earlier && search.dominators.is_reachable(block) {
                    search.findings.push(Finding { block, dependence, pointer });
                    continue;
                }
            }
            let went_on = if address.depends_on(search.m, block) {
                self.translate(search, address, location, block, depth)
            } else {
                let sources = search.m.predecessors(block).map(|from| (from, pointer)).collect();
                search.claim(sources, &mut budget).map(|new| pending.extend(new))
            };
            if went_on.is_none() {
                (!is_own_block).then_some(())?;
                let cache =
                    self.by_pointer.get_mut(&address.pointer).filter(|_| !search.is_invariant());
                cache.map(|it| it.known.entry(block).and_modify(|it| *it = Dependence::Unknown));
                search.findings.push(Finding { block, dependence: Dependence::Unknown, pointer });
            }
            is_own_block = false;
        }
        Some(())
    }

    /// Goes on in each predecessor of `block`, with what the address is there.
    fn translate(
        &mut self,
        search: &mut Search,
        address: &Address,
        location: Location,
        block: Block,
        depth: usize,
    ) -> Option<()> {
        address.may_translate(search.m).then_some(())?;
        let query = Query::new(search.dominators, &self.plain.conditions);
        let (mut sources, mut addresses) = (Vec::new(), FxHashMap::default());
        for from in search.m.predecessors(block).collect::<Vec<_>>() {
            let there = address.across(search.m, query, Edge { from, to: block });
            sources.push((from, there.as_ref().map(|it| it.pointer)));
            addresses.extend(there.map(|it| (from, it)));
        }
        for from in search.claim(sources, &mut { usize::MAX })? {
            let there = addresses.get(&from);
            if there.and_then(|it| self.explore(search, it, location, from, depth + 1)).is_none() {
                let (dependence, pointer) = (Dependence::Unknown, there.map(|it| it.pointer));
                search.findings.push(Finding { block: from, dependence, pointer });
            }
        }
        Some(())
    }

    /// All that is known of a pointer is for one size and one set of tags. Tags that differ are
    /// dropped for good.
    fn agree_with_cache(&mut self, search: &Search, location: Location) -> Location {
        let Location { pointer, size, tags } = location;
        let fresh = || ByBlock { size, tags, known: FxHashMap::default() };
        let cache = self.by_pointer.entry(pointer).or_insert_with(fresh);
        if search.is_invariant() {
            return location;
        }
        let tags = if cache.tags == tags { tags } else { Tags::default() };
        if (cache.size, cache.tags) != (size, tags) {
            *cache = ByBlock { tags, ..fresh() };
        }
        Location { tags, ..location }
    }

    fn at_end_of(&mut self, search: &Search, location: Location, block: Block) -> Dependence {
        let cache = self.by_pointer.get(&location.pointer);
        let known = (cache.and_then(|it| it.known.get(&block).copied()))
            .filter(|&it| !search.is_invariant() || it == Dependence::Caller);
        let Search { m, dominators, load, .. } = search;
        self.revive(m, known).unwrap_or_else(|from| {
            let found = self.scan_for_load(m, dominators, *load, location, (block, from));
            let cache =
                self.by_pointer.get_mut(&location.pointer).filter(|_| !search.is_invariant());
            cache.map(|it| it.known.insert(block, found));
            found
        })
    }

    fn scan_for_load(
        &mut self,
        m: &Module,
        dominators: &DomTree,
        load: Inst,
        location: Location,
        from: (Block, Option<Inst>),
    ) -> Dependence {
        let mate = invariant_mate(m, dominators, load);
        if let Some(mate) = mate.filter(|&it| m.block_of(it) == from.0) {
            return Dependence::Source(mate);
        }
        let mut scan = Scan {
            m,
            aliasing: self.timed.ask(m, dominators),
            load,
            location,
            is_invariant: m.attachment(load, MdKind::INVARIANT_LOAD).is_some(),
            offsets: &mut self.offsets,
        };
        match scan_back(m, from, self.max_insts, &mut |inst, budget| scan.judge(inst, budget)) {
            found @ Dependence::Source(_) => found,
            found => mate.map_or(found, |_| Dependence::Earlier),
        }
    }

    fn scan_for_call(
        &mut self,
        m: &Module,
        dominators: &DomTree,
        call: Inst,
        from: (Block, Option<Inst>),
    ) -> Dependence {
        let mut aliasing = self.plain.ask(m, dominators);
        let parts = |it: Inst| (m[it].op, m.operands(it));
        scan_back(m, from, self.max_insts, &mut |inst, _| {
            let is_related = match accessed_location(m, inst) {
                Some(location) => !aliasing.effect_on(call, location).is_empty(),
                None if m[inst].op.call_site().is_none() => m.may_access_memory(inst),
                None => !aliasing.effect_on_call(call, inst).is_empty(),
            };
            if is_related {
                return Some(Dependence::Clobber(inst));
            }
            (parts(inst) == parts(call) && !m.may_write_memory(inst))
                .then_some(Dependence::Source(inst))
        })
    }
}

impl Search<'_> {
    fn is_invariant(&self) -> bool {
        self.m.attachment(self.load, MdKind::INVARIANT_LOAD).is_some()
    }

    /// Gives each block its address, and returns those that had none. It does nothing if one has
    /// another, or if they are too many.
    fn claim(
        &mut self,
        sources: Vec<(Block, Option<Value>)>,
        budget: &mut usize,
    ) -> Option<Vec<Block>> {
        let mut new = Vec::new();
        let agree = sources.into_iter().all(|(block, pointer)| {
            let first = || {
                new.push(block);
                pointer
            };
            *self.seen.entry(block).or_insert_with(first) == pointer
        });
        let Some(left) = budget.checked_sub(new.len()).filter(|_| agree) else {
            new.iter().for_each(|block| _ = self.seen.remove(block));
            return None;
        };
        *budget = left;
        Some(new)
    }
}
