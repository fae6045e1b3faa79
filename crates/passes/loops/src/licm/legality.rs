//! Whether an instruction does the same outside the loop as in it.

use wavepass_analysis::alias::Location;
use wavepass_analysis::memory::{MemoryNode, Role};
use wavepass_ir::{AttrKind, Inst, Intrinsic, MdKind, ModRef, Op};
use wavepass_pipeline::RemarkKind;

use super::Mover;

/// How many users of an address are searched for an `invariant.start`.
const MAX_USERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// What keeps an instruction in its loop.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Itself(&'static str),
    Other(Inst, &'static str),
    /// Some write in the loop may change what it reads or writes.
    Clobbered,
}

fn unless(is_hindered: bool, obstacle: Obstacle) -> Result<(), Obstacle> {
    if is_hindered { Err(obstacle) } else { Ok(()) }
}

impl Mover<'_> {
    pub(super) fn check_moving(
        &mut self,
        inst: Inst,
        direction: Direction,
    ) -> Result<(), Obstacle> {
        match self.m[inst].op {
            Op::Load(access) | Op::Store(access) if !access.is_unordered() => {
                Err(Obstacle::Itself("it is volatile or ordered"))
            }
            Op::Load(_) => self.check_load(inst, direction),
            Op::Store(_) if self.other_access(inst).is_none() => Ok(()),
            Op::Store(_) => self.check_write(inst, direction),
            Op::Call(_) => self.check_call(inst, direction),
            Op::Fence { .. } => (self.other_access(inst)).map_or(Ok(()), |it| {
                Err(Obstacle::Other(it, "touches memory, which the fence orders"))
            }),
            Op::FNeg | Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_) => {
                Ok(())
            }
            Op::Select | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_) => Ok(()),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector(_) => Ok(()),
            _ => Err(Obstacle::Itself("licm moves no instruction of its kind")),
        }
    }

    fn other_access(&self, inst: Inst) -> Option<Inst> {
        self.accesses().find(|&it| it != inst)
    }

    fn check_load(&mut self, load: Inst, direction: Direction) -> Result<(), Obstacle> {
        let pointer = self.m.operand(load, 0);
        if self.m.attachment(load, MdKind::INVARIANT_LOAD).is_some()
            || !self.aliasing().possible_on(Location::around(pointer)).contains(ModRef::WRITE)
            || self.is_declared_invariant(load)
        {
            return Ok(());
        }
        let outcome = self.check_read(load, direction);
        if outcome.is_err() && self.is_invariant(pointer) {
            let text = "failed to move load with loop-invariant address because the loop may invalidate its value";
            self.remark(load, RemarkKind::Missed, "LoadWithLoopInvariantAddressInvalidated", text);
        }
        outcome
    }

    fn is_declared_invariant(&self, load: Inst) -> bool {
        let (m, pointer, header) =
            (&*self.m, self.m.operand(load, 0), self.cfg.loops().header(self.cycle));
        let covers = |call: Inst| {
            let size = m.as_int(m.operand(call, 0)).filter(|it| !it.is_negative());
            size.is_some_and(|it| it.limited(u64::MAX) >= m.store_size(m.ty(load)))
        };
        !pointer.is_constant()
            && !m.is_scalable(m.ty(load))
            && m.inst_users(pointer).take(MAX_USERS).any(|user| {
                m.called_intrinsic(user) == Some(Intrinsic::INVARIANT_START)
                    && m.is_unused(user)
                    && covers(user)
                    && self.cfg.dominators().strictly_dominates(m.block_of(user), header)
            })
    }

    fn check_call(&mut self, call: Inst, direction: Direction) -> Result<(), Obstacle> {
        let m = &*self.m;
        let lanes = "it is convergent: outside the loop, other lanes would make the call together";
        unless(m.is_convergent(call), Obstacle::Itself(lanes))?;
        unless(m.may_throw(call), Obstacle::Itself("it may throw, as far as its attributes say"))?;
        let is_in_coroutine = m.function_has_attr(self.function, AttrKind::PresplitCoroutine);
        unless(is_in_coroutine, Obstacle::Itself("a coroutine may resume on another thread"))?;
        if m.called_intrinsic(call) == Some(Intrinsic::ASSUME) {
            return Ok(());
        }
        match self.aliasing().call_effects(call).overall() {
            ModRef::READ => self.check_read(call, direction),
            ModRef::WRITE => self.check_write(call, direction),
            effect => {
                unless(!effect.is_empty(), Obstacle::Itself("it may both read and write memory"))
            }
        }
    }

    /// The clobber of `node` if that is in the loop. After many searches, its input must do.
    fn clobber_inside(&mut self, node: MemoryNode) -> Option<MemoryNode> {
        let mut walker = self.cfg.walker(self.m, &mut self.oracle)?;
        let found = if self.walks_left > 0 {
            walker.clobber_but_itself(node)
        } else {
            walker.memory.input(node)
        };
        self.walks_left = self.walks_left.saturating_sub(1);
        self.cfg.loops().contains(self.cycle, self.memory().block(found)).then_some(found)
    }

    fn check_read(&mut self, reader: Inst, direction: Direction) -> Result<(), Obstacle> {
        let node = self.memory().node_of(reader).filter(|&it| self.memory().is_read(it));
        let node = node.ok_or(Obstacle::Clobbered)?;
        if direction == Direction::Down {
            // The copy after the loop sees every write that the last trip makes after it.
            let (m, memory) = (&*self.m, self.memory());
            let is_earlier =
                |it: Inst| m.block_of(it) == m.block_of(reader) && m.comes_before(it, reader);
            let mut writes = self
                .accesses()
                .filter(|&it| memory.node_of(it).is_some_and(|it| !memory.is_read(it)));
            return unless(
                self.has_too_many_accesses || !writes.all(is_earlier),
                Obstacle::Clobbered,
            );
        }
        let Some(clobber) = self.clobber_inside(node) else { return Ok(()) };
        let is_in_group = matches!(self.m[reader].op, Op::Load(_))
            && self.m.attachment(reader, MdKind::INVARIANT_GROUP).is_some();
        let at_start = self.memory().phi_of(self.cfg.loops().header(self.cycle));
        unless(!is_in_group || Some(clobber) != at_start, Obstacle::Clobbered)
    }

    /// LLVM asks of every read in the loop that no write there bears on it, whichever that is.
    fn check_write(&mut self, write: Inst, direction: Direction) -> Result<(), Obstacle> {
        unless(
            self.has_too_many_accesses,
            Obstacle::Itself("the loop has too many accesses to check"),
        )?;
        let node = self.memory().node_of(write).ok_or(Obstacle::Clobbered)?;
        unless(self.clobber_inside(node).is_some(), Obstacle::Clobbered)?;
        for other in self.accesses().filter(|&it| it != write).collect::<Vec<_>>() {
            let Some(theirs) = self.memory().node_of(other) else { continue };
            let (is_hindered, text) = match (self.memory().role(theirs), self.m[other].op) {
                (Role::Read(_), _) if self.clobber_inside(theirs).is_some() => {
                    (true, "may read what the loop writes")
                }
                (Role::Read(_), _) => {
                    let is_later =
                        self.memory().dominates(self.m, self.cfg.dominators(), node, theirs);
                    (
                        direction == Direction::Up && !is_later,
                        "may read memory before it on the first trip",
                    )
                }
                (_, Op::Load(_)) => (true, "is volatile or ordered"),
                (_, Op::Call(_)) => {
                    let effect = match Location::of(self.m, write) {
                        Some(location) => self.aliasing().effect_on(other, location),
                        None => self.aliasing().effect_on_call(other, write),
                    };
                    (!effect.is_empty(), "may touch the same memory")
                }
                _ => continue,
            };
            unless(is_hindered, Obstacle::Other(other, text))?;
        }
        Ok(())
    }
}
