//! Moves an instruction whose value is needed only after the loop into the exit blocks.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::Cycle;
use wavepass_ir::{Block, Inst, Op, Use, Value};
use wavepass_pipeline::RemarkKind;
use wavepass_target::{CostKind, Subtarget};
use wavepass_transform::{drop_location, is_trivially_dead, salvage_debug_info};

use super::Mover;
use super::legality::Direction;

impl Mover<'_> {
    /// Within a `nest`, only what leaves all of it is moved. Users come before what they use.
    pub(super) fn sink_all(&mut self, nest: Option<Cycle>) {
        let (tree, loops) = (self.cfg.dominators(), self.cfg.loops());
        let (mut blocks, mut next) = (vec![loops.header(self.cycle)], 0);
        while let Some(&block) = blocks.get(next) {
            blocks
                .extend(tree.children(block).iter().filter(|&&it| loops.contains(self.cycle, it)));
            next += 1;
        }
        blocks.retain(|&it| loops.innermost(it) == Some(self.cycle));
        for block in blocks.into_iter().rev() {
            let mut next = self.m.last_inst(block);
            while let Some(inst) = next {
                next = self.m.prev_inst(inst);
                if is_trivially_dead(self.m, inst) || self.sink(inst, nest) == Some(true) {
                    salvage_debug_info(self.m, inst);
                    self.cfg.erase(self.m, inst);
                }
            }
        }
    }

    /// `Some(true)` if `inst` is needed no longer.
    fn sink(&mut self, inst: Inst, nest: Option<Cycle>) -> Option<bool> {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let is_inside = |it: &Inst| loops.contains(nest.unwrap_or(self.cycle), m.block_of(*it));
        let only_passes_on =
            |it: &Inst| m[*it].op == Op::Phi && m.operands(*it).len() == 1 && is_inside(it);
        let onward = |it: &Inst| {
            m.user(m.sole_use(*it).filter(|_| nest.is_some() && only_passes_on(it))?).as_inst()
        };
        let mut users =
            m.inst_users(inst).filter_map(|it| std::iter::successors(Some(it), onward).last());
        let is_used_inside = users.any(|it| is_inside(&it));
        drop(users);
        let may_go = !m.may_have_side_effects(inst)
            && (!is_used_inside || self.is_free_address(inst, &is_inside))
            && m.inst_users(inst).all(|it| !m[m.terminator(m.block_of(it))].op.is_eh_pad());
        (may_go && self.check_moving(inst, Direction::Down).is_ok()).then_some(())?;
        let exit_phis = self.isolate_exit_uses(inst)?;
        if !exit_phis.is_empty() {
            self.remark(inst, RemarkKind::Passed, "InstSunk", "sinking ");
        }
        let mut copies: FxHashMap<Block, Inst> = FxHashMap::default();
        for &phi in &exit_phis {
            let copy =
                *copies.entry(self.m.block_of(phi)).or_insert_with(|| self.copy_beside(inst, phi));
            drop_location(self.m, copy);
            self.replace(phi, copy.into());
        }
        Some(!is_used_inside && (!exit_phis.is_empty() || self.m.is_unused(inst)))
    }

    /// A `getelementptr` that costs nothing in the loop, where the accesses beside it absorb it.
    fn is_free_address(&self, inst: Inst, is_inside: &dyn Fn(&Inst) -> bool) -> bool {
        let m = &*self.m;
        let absorbs = |it: Inst| {
            m.block_of(it) == m.block_of(inst) && matches!(m[it].op, Op::Load(_) | Op::Store(_))
        };
        matches!(m[inst].op, Op::Gep(_))
            && m.inst_users(inst).any(|it| !self.contains(it))
            && m.inst_users(inst).filter(is_inside).all(absorbs)
            && Subtarget::of(m, self.function)
                .costs(self.function, CostKind::SizeAndLatency)
                .cost(m, inst)
                == 0
    }

    /// Splits exits until each phi that uses `inst` after the loop has no other value. Returns them.
    fn isolate_exit_uses(&mut self, inst: Inst) -> Option<Vec<Inst>> {
        loop {
            let (mut phis, mut seen, mut mixed) = (Vec::new(), FxHashSet::default(), None);
            for slot in self.m.uses(inst).collect::<Vec<Use>>() {
                let (m, tree) = (&*self.m, self.cfg.dominators());
                let user = m.user(slot).as_inst()?;
                if self.contains(user) {
                    continue;
                } else if !tree.is_reachable(m.block_of(user))
                    || !tree.is_reachable(m.block_of_use(slot)?)
                {
                    let poison = self.m.poison(self.m.ty(inst));
                    self.m.set_use(slot, poison);
                } else if m.operands(m.as_phi(user.into())?).iter().all(|&it| it == inst) {
                    phis.extend(seen.insert(user).then_some(user));
                } else {
                    mixed = Some(m.block_of(user));
                    break;
                }
            }
            let Some(exit) = mixed else { return Some(phis) };
            let (m, mut seen) = (&mut *self.m, FxHashSet::default());
            let sources: Vec<Block> = m.predecessors(exit).filter(|&it| seen.insert(it)).collect();
            let is_fixed = |&it: &Block| m[m.terminator(it)].op == Op::IndirectBr;
            (sources.len() > 1 && !m.is_eh_pad(exit) && !sources.iter().any(is_fixed))
                .then_some(())?;
            for from in sources {
                self.cfg.split_predecessors(m, exit, &[from], ".split.loop.exit")?;
            }
        }
    }

    /// A copy of `inst` in the block of `phi`, whose operands leave the loop as the phi's do.
    fn copy_beside(&mut self, inst: Inst, phi: Inst) -> Inst {
        let (exit, m) = (self.m.block_of(phi), &mut *self.m);
        let copy = m.clone_inst(inst);
        m.insert_inst(copy, m.first_insertion_point(exit));
        if m.has_name(inst) {
            m.set_name(copy, m.suffixed(inst, ".le"));
        }
        self.cfg.note_placed(m, copy);
        let sources: Vec<Block> = m.incoming_blocks(phi).collect();
        for slot in m.operand_uses(copy.into()) {
            if let Some(closed) = self.exit_phi(self.m.used_value(slot), exit, &sources) {
                self.m.set_use(slot, closed);
            }
        }
        copy
    }

    /// A new phi through which `value` reaches `exit`, if it leaves a loop on the way.
    pub(super) fn exit_phi(
        &mut self,
        value: Value,
        exit: Block,
        sources: &[Block],
    ) -> Option<Value> {
        let (m, loops) = (&mut *self.m, self.cfg.loops());
        let home = loops.innermost(m.block_of(value.as_inst()?));
        home.filter(|&it| !loops.contains(it, exit) && !m.is_token_like(m.ty(value)))?;
        let (ty, name, start) = (m.ty(value), m.suffixed(value, ".lcssa"), m.block_start(exit));
        let phi = m.build_raw(start).phi(ty, sources.len(), name);
        sources.iter().for_each(|&from| m.add_incoming(phi, value, from));
        Some(phi.into())
    }
}
