//! Sends many edges through one block, and then on to where each was going: LLVM's `ControlFlowHub`.

use rustc_hash::FxHashMap;
use wavepass_analysis::pattern::{find, is};
use wavepass_ir::{
    BinOp, Block, DomTree, EdgeChange, Inst, IntPredicate, Module, Op, Position, Type, Value,
};

/// The edges of one `br` that go through the hub, by successor index.
#[derive(Clone, Copy)]
struct Source {
    block: Block,
    targets: [Option<Block>; 2],
}

impl Source {
    fn targets(self) -> impl Iterator<Item = Block> {
        self.targets.into_iter().flatten()
    }
}

#[derive(Default)]
pub struct Hub {
    sources: Vec<Source>,
    targets: Vec<Block>,
    target_index: FxHashMap<Block, usize>,
}

/// A finished [`Hub`].
pub struct Guards {
    /// All the edges now lead to the first. Each picks one target, and the last picks between two.
    pub blocks: Vec<Block>,
    /// A phi or a branch that LLVM rewires wrongly, and so do we.
    pub miscompiled: Option<Value>,
    pub taken_entries: Vec<TakenEntry>,
}

/// A phi entry that LLVM moves to the hub although its edge does not go there. The phi is invalid
/// until a later hub takes that edge too, or the entry is [restored](Self::restore).
pub struct TakenEntry {
    pub phi: Inst,
    from: Block,
    /// An instruction in no block, whose operand follows the value if that is replaced.
    holder: Inst,
    /// Whether the entry gave the phi a value that it would not have anyway.
    pub matters: bool,
}

impl TakenEntry {
    /// Puts the entry back. False if the phi or the edge is gone, so that the value is lost.
    pub fn restore(&self, m: &mut Module) -> bool {
        let is_missing =
            !m.is_erased(self.phi) && m.successors(self.from).any(|to| to == m.block_of(self.phi));
        if is_missing {
            m.add_incoming(self.phi, m.operand(self.holder, 0), self.from);
        }
        m.erase_inst(self.holder);
        is_missing
    }
}

impl Hub {
    /// Takes the edges of the `br` that ends `block` whose index and target are `chosen`.
    pub fn add(&mut self, m: &Module, block: Block, mut chosen: impl FnMut(Block) -> bool) {
        let mut successors = m.successors(block);
        let source =
            Source { block, targets: [(); 2].map(|()| successors.next().filter(|&to| chosen(to))) };
        for target in source.targets() {
            self.target_index.entry(target).or_insert_with(|| {
                self.targets.push(target);
                self.targets.len() - 1
            });
        }
        self.sources.push(source);
    }

    /// The blocks whose edges were added.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = Block> + Clone {
        self.sources.iter().map(|source| source.block)
    }

    /// Makes the guards, unless there is only one target. With more than `max_flags` targets, they
    /// test a number and not a flag each. Values may no longer dominate their uses afterwards.
    pub(super) fn build(
        &self,
        m: &mut Module,
        dominators: &mut DomTree,
        prefix: &str,
        max_flags: u32,
    ) -> Option<Guards> {
        let (&last, guarded) = self.targets.split_last().filter(|split| !split.1.is_empty())?;
        let function = m.function_of(last)?;
        let mut guards =
            Guards { blocks: Vec::new(), miscompiled: None, taken_entries: Vec::new() };
        for &target in guarded {
            let guard = m.add_block(function, format!("{prefix}.guard"), None);
            m.set_block_origin(guard, m.origin(target));
            guards.blocks.push(guard);
        }
        let tests = match self.targets.len() <= max_flags as usize {
            true => self.choose_by_flags(m, &mut guards),
            false => self.choose_by_number(m, &guards.blocks),
        };
        let mut changes = self.source_changes(m, guards.blocks[0]);
        let fallbacks = guards.blocks[1..].iter().chain([&last]);
        for (((&guard, &target), &fallback), test) in
            guards.blocks.iter().zip(guarded).zip(fallbacks).zip(tests)
        {
            m.build_raw(Position::End(guard)).branch(test.into(), target, fallback);
            changes.extend([target, fallback].map(|to| EdgeChange::added(guard, to)));
        }
        for (index, &target) in self.targets.iter().enumerate() {
            let guard = guards.blocks[index.min(guarded.len() - 1)];
            for phi in m.phis(target).collect::<Vec<_>>() {
                self.reconnect(m, phi, guard, &mut guards);
            }
        }
        dominators.update(m, function, &changes);
        Some(guards)
    }

    fn source_changes(&self, m: &Module, hub: Block) -> Vec<EdgeChange> {
        let removed = self.sources.iter().flat_map(|&source| {
            let is_gone = move |&to: &Block| m.successors(source.block).all(|next| next != to);
            source.targets().filter(is_gone).map(move |to| EdgeChange::removed(source.block, to))
        });
        removed.chain(self.sources().map(|from| EdgeChange::added(from, hub))).collect()
    }

    /// One phi for each guard, which says whether to take its target.
    fn choose_by_flags(&self, m: &mut Module, guards: &mut Guards) -> Vec<Inst> {
        let hub = guards.blocks[0];
        let new_flag = |&target: &Block| {
            let name = [b"Guard.", m.name(target)].concat();
            m.build_raw(Position::End(hub)).phi(Type::I1, self.sources.len(), name)
        };
        let flags: Vec<Inst> = self.targets[..guards.blocks.len()].iter().map(new_flag).collect();
        let mut inverted = Vec::new();
        for &source in &self.sources {
            let mut undecided = redirect(m, source, hub);
            if let ([Some(yes), Some(no)], Some(_)) = (source.targets, undecided)
                && yes == no
            {
                // LLVM lets a false condition fall through to another target.
                match m.phis(yes).next().is_some() || Some(&yes) == self.targets.last() {
                    true => undecided = None,
                    false => guards.miscompiled = Some(source.block.into()),
                }
            }
            for (&flag, &target) in flags.iter().zip(&self.targets) {
                let is_target = source.targets.contains(&Some(target));
                let value = match undecided.take_if(|_| is_target) {
                    None => Value::bool(is_target),
                    Some(condition) if source.targets[0] == Some(target) => condition,
                    Some(condition) => {
                        inverted.extend(condition.as_inst());
                        invert_condition(m, condition)
                    }
                };
                m.add_incoming(flag, value, source.block);
            }
        }
        for condition in inverted {
            if !m.is_erased(condition) && m.is_unused(condition) {
                m.erase_inst(condition);
            }
        }
        flags
    }

    /// One phi that numbers the targets, and a comparison in each guard.
    fn choose_by_number(&self, m: &mut Module, guards: &[Block]) -> Vec<Inst> {
        let hub = guards[0];
        let chosen =
            m.build_raw(Position::End(hub)).phi(Type::I32, self.sources.len(), "merged.bb.idx");
        let number =
            |m: &mut Module, target| m.const_u64(Type::I32, self.target_index[&target] as u64);
        for &source in &self.sources {
            let numbers: Vec<Value> = source.targets().map(|target| number(m, target)).collect();
            let value = redirect(m, source, hub).map_or(numbers[0], |condition| {
                let end = m.terminator(source.block);
                m.build_raw(end).select(condition, numbers[0], numbers[1], "target.bb.idx")
            });
            m.add_incoming(chosen, value, source.block);
        }
        let test = |(&guard, &target)| {
            let (operands, name) =
                ([chosen.into(), number(m, target)], m.suffixed(target, ".predicate"));
            m.build_raw(Position::End(guard)).inst(
                Op::ICmp(IntPredicate::Eq),
                Type::I1,
                &operands,
                name,
            )
        };
        guards.iter().zip(&self.targets).map(test).collect()
    }

    /// Moves the entries of a target's `phi` that now come by way of `guard` to a phi in the hub.
    fn reconnect(&self, m: &mut Module, phi: Inst, guard: Block, guards: &mut Guards) {
        let (target, ty, name) = (m.block_of(phi), m.ty(phi), m.suffixed(phi, ".moved"));
        let (start, poison) = (m.block_start(guards.blocks[0]), m.poison(ty));
        let moved = m.build_raw(start).phi(ty, self.sources.len(), name);
        let mut is_defined = false;
        for &source in &self.sources {
            let edges = source.targets().filter(|&to| to == target).count();
            let mut value = poison;
            for _ in 0..edges.max(1) {
                let Some(index) = m.incoming_index(phi, source.block) else { break };
                let old = m.remove_incoming(phi, index);
                value = if source.block == target { moved.into() } else { old };
                is_defined |= !m.is_undef_or_poison(value);
                let matters = old != phi && !m.is_undef_or_poison(old);
                if edges == 0 {
                    let holder = m.build_detached().freeze(old, "");
                    guards.taken_entries.push(TakenEntry {
                        phi,
                        from: source.block,
                        holder,
                        matters,
                    });
                } else if matters && value != old {
                    guards.miscompiled = Some(phi.into());
                }
            }
            m.add_incoming(moved, value, source.block);
        }
        if !is_defined {
            m.erase_inst(moved);
        }
        let value = if is_defined { moved.into() } else { poison };
        if m.operands(phi).is_empty() {
            m.replace_all_uses(phi, value);
            m.erase_inst(phi);
        } else {
            m.add_incoming(phi, value, guard);
        }
    }
}

/// Points the chosen edges at `hub`. If that is both of a branch, returns the condition it had.
fn redirect(m: &mut Module, source: Source, hub: Block) -> Option<Value> {
    let branch = m.terminator(source.block);
    if let Some(kept) = source.targets.iter().position(Option::is_none) {
        m.set_successor(branch, 1 - kept, hub);
        return None;
    }
    let condition = m.operand(branch, 0);
    m.erase_inst(branch);
    m.build_raw(Position::End(source.block)).jump(hub);
    Some(condition)
}

/// The negation of `condition`: an existing one if there is one beside it, or else a new `.inv`.
pub fn invert_condition(m: &mut Module, condition: Value) -> Value {
    let Some(function) = m.function_of(condition).filter(|_| !condition.is_constant()) else {
        let negation = m.fold_op(
            Op::Binary(BinOp::Xor),
            Default::default(),
            Type::I1,
            &[condition, Value::TRUE],
        );
        return negation.expect("constants fold");
    };
    if let Some(inner) = find!(m, condition, not(inner) => inner) {
        return inner;
    }
    let block = condition.as_inst().map_or(m.entry_block(function), |inst| m.block_of(inst));
    let negates = |&user: &Inst| {
        m.is_placed(user) && m.block_of(user) == block && is!(m, user, not(&condition))
    };
    if let Some(existing) = m.inst_users(condition).find(negates) {
        return existing.into();
    }
    let position = match condition.as_inst().filter(|&inst| m[inst].op != Op::Phi) {
        Some(inst) if m[inst].op.is_terminator() => m.first_insertion_point(m.successor(inst, 0)),
        Some(inst) => m.after(inst),
        None => m.first_insertion_point(block),
    };
    let name = m.suffixed(condition, ".inv");
    m.build_raw(position).not(condition, name)
}
