//! Finds the nearest state of memory that matters to an access: its clobber.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    Block, DomTree, Edge, Inst, Intrinsic, MdKind, ModRef, Module, Op, Ordering, Value, Values,
    depth_first,
};

use super::build::reads_what_never_changes;
use super::{Address, MemoryNode, MemorySsa, Role};
use crate::Query;
use crate::alias::{Aliasing, Location, Oracle, Size};

/// The module is mutable since following an address through a phi may make constants.
pub struct Walker<'a> {
    pub m: &'a mut Module,
    pub dominators: &'a DomTree,
    pub oracle: &'a mut Oracle,
    pub memory: &'a mut MemorySsa,
}

/// A point that a search has come to, and what it looks for there. A call has no location.
type Place = (MemoryNode, Option<Location>);

struct Search {
    asker: Option<Inst>,
    /// How many more writes may be looked at.
    budget: u32,
    /// Where a path round a loop may end without finding anything.
    start: Option<Place>,
}

enum Stop {
    Clobber(MemoryNode),
    /// At a phi, or where it was told to.
    Open(MemoryNode),
}

impl Walker<'_> {
    /// The answer is remembered in the node.
    pub fn clobber(&mut self, node: MemoryNode) -> MemoryNode {
        self.in_invariant_group(node).unwrap_or_else(|| self.resolve(node, &mut self.search()))
    }

    /// As [`clobber`](Self::clobber), but a write does not clobber itself on the next trip.
    pub fn clobber_but_itself(&mut self, node: MemoryNode) -> MemoryNode {
        if let Some(found) = self.in_invariant_group(node) {
            return found;
        }
        let mut search = self.search();
        let found = self.resolve(node, &mut search);
        let is_open = self.memory.role(found) == Role::Phi && search.budget > 0;
        let Some(write) = self.memory.writer(node).filter(|_| is_open) else { return found };
        let location = Location::of(self.m, write);
        let start = Some((node, location));
        self.walk((found, location), &mut Search { asker: Some(write), start, ..search })
    }

    /// The nearest state from `start` on up that may change `location`.
    pub fn clobber_of(&mut self, start: MemoryNode, location: Location) -> MemoryNode {
        let start = if self.memory.is_read(start) { self.memory.input(start) } else { start };
        if self.memory.writer(start).is_some_and(|it| is_fence_like(self.m, it)) {
            return start;
        }
        self.walk((start, Some(location)), &mut self.search())
    }

    fn search(&self) -> Search {
        Search { asker: None, budget: self.oracle.stack.max_writes, start: None }
    }

    fn resolve(&mut self, node: MemoryNode, search: &mut Search) -> MemoryNode {
        let Some(inst) = self.memory.inst(node).filter(|&it| !is_fence_like(self.m, it)) else {
            return node;
        };
        if let Some(known) = self.memory.known_clobber(node) {
            return known;
        }
        search.asker = Some(inst);
        let aliasing = self.oracle.ask(self.m, self.dominators);
        let found = match reads_what_never_changes(self.m, &aliasing, inst) {
            true => MemoryNode::ENTRY,
            false => self.walk((self.memory.input(node), Location::of(self.m, inst)), search),
        };
        self.memory.set_clobber(node, found);
        found
    }

    /// The state at the first access through the same pointer, if both have `!invariant.group`.
    fn in_invariant_group(&self, node: MemoryNode) -> Option<MemoryNode> {
        let (m, inst) = (&*self.m, self.memory.inst(node)?);
        let address = |it: Inst| {
            m.attachment(it, MdKind::INVARIANT_GROUP).filter(|_| !m.is_volatile(it))?;
            m.accessed_pointer(it)
        };
        let pointer = Some(m.strip_pointer_casts(address(inst)?)).filter(|it| !it.is_constant())?;
        let mates = m.inst_users(pointer).filter(|&it| address(it) == Some(pointer));
        let earlier = |a, b| if self.dominators.dominates_inst(m, b, a) { b } else { a };
        let first =
            self.memory.node_of(Some(mates.fold(inst, earlier)).filter(|&it| it != inst)?)?;
        Some(if self.memory.is_read(first) { self.memory.input(first) } else { first })
    }

    fn walk(&mut self, (start, location): Place, search: &mut Search) -> MemoryNode {
        search.budget = search.budget.max(1);
        match self.climb((start, location), [None; 2], search) {
            Stop::Clobber(found) => found,
            Stop::Open(phi) => self.walk_from_phi(phi, location, search),
        }
    }

    /// Goes up a run of writes.
    fn climb(&mut self, place: Place, ends: [Option<MemoryNode>; 2], search: &mut Search) -> Stop {
        let (mut node, location) = place;
        let mut aliasing = self.oracle.ask(self.m, self.dominators);
        while !ends.contains(&Some(node)) && self.memory.role(node) != Role::Phi {
            let Some(write) = self.memory.writer(node) else { return Stop::Clobber(node) };
            search.budget = search.budget.saturating_sub(1);
            if search.budget == 0 || clobbers(&mut aliasing, write, search.asker, location) {
                return Stop::Clobber(node);
            }
            node = self.memory.input(node);
        }
        Stop::Open(node)
    }

    /// Gets past one phi after another, as long as no path back to its dominator has a clobber.
    fn walk_from_phi(
        &mut self,
        mut phi: MemoryNode,
        location: Option<Location>,
        search: &mut Search,
    ) -> MemoryNode {
        let (mut seen, mut found, mut wanted) = (FxHashSet::default(), Vec::new(), vec![location]);
        loop {
            let gate = self.memory.state_above(self.dominators, self.memory.block(phi));
            let mut pending = Vec::new();
            wanted.drain(..).for_each(|location| self.fork((phi, location), &mut pending));
            while let Some(place @ (_, location)) = pending.pop() {
                if !seen.insert(place) {
                    continue;
                }
                let itself = search.start.filter(|it| it.1 == location).map(|(node, _)| node);
                match self.climb(place, [Some(gate), itself], search) {
                    Stop::Clobber(it) if !self.dominates(it, gate) => return phi,
                    Stop::Clobber(it) => found.push(it),
                    Stop::Open(it) if Some(it) == itself => {}
                    Stop::Open(it) if it == gate => wanted.push(location),
                    Stop::Open(it) => self.fork((it, location), &mut pending),
                }
            }
            if wanted.is_empty() {
                return self.nearest(&found).unwrap_or(phi);
            }
            let (mut clobbers, mut top) = (Vec::new(), gate);
            for &location in &wanted {
                match self.climb((gate, location), [None; 2], search) {
                    Stop::Clobber(it) => clobbers.push(it),
                    Stop::Open(it) => top = it,
                }
            }
            while !found.is_empty() && self.memory.writer(top).is_some() {
                top = self.memory.input(top);
            }
            let start = self.memory.block(top);
            clobbers.extend(
                found.iter().filter(|&&it| self.dominators.dominates(start, self.memory.block(it))),
            );
            match self.nearest(&clobbers) {
                Some(clobber) => return clobber,
                None => phi = top,
            }
        }
    }

    fn fork(&mut self, (phi, location): Place, pending: &mut Vec<Place>) {
        let to = self.memory.block(phi);
        for (state, from) in self.memory.incoming(phi) {
            let across = |it| upward_location(self.m, self.dominators, it, Edge { from, to });
            pending.push((state, location.map(across)));
        }
    }

    fn dominates(&self, earlier: MemoryNode, later: MemoryNode) -> bool {
        self.memory.dominates(self.m, self.dominators, earlier, later)
    }

    fn nearest(&self, clobbers: &[MemoryNode]) -> Option<MemoryNode> {
        clobbers.iter().copied().reduce(|best, it| if self.dominates(it, best) { best } else { it })
    }
}

/// What is known for the reads of one location, in terms of heights in the stack of states.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// Every state up to this one has been looked at, for a read in `block`.
    checked: usize,
    block: Option<Block>,
    clobber: Option<usize>,
}

/// Reads with the same key have the same clobber. A call's is its callee and arguments.
type Progresses = FxHashMap<(Option<Location>, Values), Progress>;

impl Walker<'_> {
    /// Makes the input of every read its clobber, once in the life of the analysis.
    pub fn resolve_reads(&mut self) {
        if std::mem::replace(&mut self.memory.are_reads_resolved, true) {
            return;
        }
        let (mut stack, mut progresses) = (vec![MemoryNode::ENTRY], Progresses::default());
        for block in self.dominators.preorder() {
            while stack
                .pop_if(|it| !self.dominators.dominates(self.memory.block(*it), block))
                .is_some()
            {}
            let mut next = self.memory.lists(block).all.first;
            while let Some(node) = next.map(MemoryNode) {
                next = self.memory.all.next(node.0);
                let Role::Read(read) = self.memory.role(node) else {
                    stack.push(node);
                    continue;
                };
                if self.memory.known_clobber(node).is_none() {
                    let location = Location::of(self.m, read);
                    let operands = if location.is_some() { &[] } else { self.m.operands(read) };
                    let progress = progresses.entry((location, operands.into())).or_default();
                    self.resolve_read(node, location, &stack, progress);
                }
            }
        }
    }

    fn resolve_read(
        &mut self,
        node: MemoryNode,
        location: Option<Location>,
        stack: &[MemoryNode],
        progress: &mut Progress,
    ) {
        let (block, top) = (self.memory.block(node), stack.len() - 1);
        if progress.block.is_some_and(|it| !self.dominators.dominates(it, block)) {
            *progress = Progress::default();
        }
        if top - progress.checked > self.oracle.stack.max_writes as usize {
            progress.clobber = None;
            return;
        }
        let last = progress.clobber.unwrap_or(top);
        let mut found = progress.checked.min(last);
        for height in (progress.checked + 1..=top).rev() {
            let Some(write) = self.memory.writer(stack[height]) else {
                let clobber = self.resolve(node, &mut self.search());
                found = stack[..=height].iter().rposition(|&it| it == clobber).unwrap_or(height);
                break;
            };
            let mut aliasing = self.oracle.ask(self.m, self.dominators);
            if clobbers(&mut aliasing, write, self.memory.inst(node), location) {
                found = height;
                break;
            }
        }
        self.memory.set_clobber(node, stack[found]);
        *progress = Progress { checked: top, block: Some(block), clobber: Some(found) };
    }
}

impl MemorySsa {
    /// For an explanation: a write before `reader` that bears on it. This changes nothing.
    pub fn culprit(&self, aliasing: &mut Aliasing, reader: Inst) -> Option<Inst> {
        let location = Location::of(aliasing.module(), reader);
        let start = self.node_of(reader).map(|it| self.input(it));
        let inputs = |node| match self.role(node) {
            Role::Write(_) => vec![self.input(node)],
            _ => self.incoming(node).map(|(state, _)| state).collect(),
        };
        let writes = depth_first(start, inputs).filter_map(|it| self.writer(it.entered()?));
        writes.take(1000).find(|&it| it != reader && clobbers(aliasing, it, Some(reader), location))
    }
}

/// Whether `write` bears on `location`, or on the call `asker` if there is no location.
pub fn clobbers(
    aliasing: &mut Aliasing,
    write: Inst,
    asker: Option<Inst>,
    location: Option<Location>,
) -> bool {
    let m = aliasing.module();
    if let Some(Intrinsic::INVARIANT_START | Intrinsic::INVARIANT_END) = m.called_intrinsic(write) {
        return false;
    }
    match (m[write].op, asker.map(|it| (it, m[it].op)), location) {
        (Op::Load(first), Some((_, Op::Load(second))), _) => {
            first.volatile && second.volatile
                || second.ordering == Ordering::SeqCst
                || first.ordering >= Ordering::Acquire
        }
        (_, _, Some(location)) => aliasing.effect_on(write, location).contains(ModRef::WRITE),
        (_, Some((call, op)), _) if op.call_site().is_some() => {
            !aliasing.effect_of_any_on_call(write, call).is_empty()
        }
        _ => true,
    }
}

fn is_fence_like(m: &Module, inst: Inst) -> bool {
    matches!(m[inst].op, Op::Fence { .. } | Op::CatchPad | Op::CatchRet)
}

/// What `location` is at the start of `edge`. It may have been anywhere in its object on the trip
/// before, unless its address is the same on every trip.
pub fn upward_location(
    m: &mut Module,
    dominators: &DomTree,
    location: Location,
    edge: Edge,
) -> Location {
    let query = Query { dominators: Some(dominators), ..Query::default() };
    let pointer = Address::available(m, query, location.pointer, edge).unwrap_or(location.pointer);
    let size = if is_same_on_every_trip(m, pointer) { location.size } else { Size::Around };
    Location { pointer, size, ..location }
}

fn is_same_on_every_trip(m: &Module, pointer: Value) -> bool {
    let is_fixed = |value: Value| {
        let inst = m.strip_pointer_casts(value).as_inst();
        inst.is_none_or(|it| matches!(m[it].op, Op::Alloca { .. }))
    };
    let pointer = m.strip_pointer_casts(pointer);
    match (m.op(pointer), pointer.as_inst()) {
        (_, Some(inst)) if m.is_entry_block(m.block_of(inst)) => true,
        (Some(Op::Gep(_)), _) => {
            is_fixed(m.operand(pointer, 0))
                && m.operands(pointer)[1..].iter().all(|&index| m.as_int(index).is_some())
        }
        _ => is_fixed(pointer),
    }
}
