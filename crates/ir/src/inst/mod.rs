//! Instructions: making them, and putting them in blocks.

mod asm;
mod call;
mod cast;
mod edges;
mod effects;
mod equality;
mod op;
mod predicate;
mod set;
mod typing;

use std::cell::Cell;
use std::ops::Index;

use smallvec::SmallVec;

pub use self::asm::{Constraint, ConstraintKind};
pub use self::edges::Targets;
pub use self::op::{
    Access, BinOp, Bundle, Bundles, CallSite, CastOp, Flags, Indices, InlineAsm, Op, Ordering,
    POISON_LANE, RmwOp, SyncScope, TailKind,
};
pub use self::predicate::{FloatPredicate, IntPredicate};
pub use self::set::InstSet;
use crate::entities::Run;
use crate::records::Marker;
use crate::{Block, Inst, Md, Module, Origin, Type, Value};

/// A short list of values, to copy operands into before editing the module.
pub type Values = SmallVec<[Value; 6]>;

#[derive(Clone)]
pub struct InstData {
    pub op: Op,
    pub flags: Flags,
    /// The `!dbg` attachment.
    pub loc: Option<Md>,
    pub origin: Origin,
    pub(crate) operands: Run,
    /// The operand slots set aside. A phi's blocks and a switch's case values follow them.
    pub(crate) capacity: u32,
    pub(crate) block: Option<Block>,
    pub(crate) attachments: Run,
    pub(crate) marker: Option<Marker>,
    /// Grows along the block, while the block's `ordered` is set.
    sequence: Cell<u32>,
}

/// A place for an instruction. Debug records lie between instructions, so there are two places
/// before each one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    /// Right before the instruction, after its debug records.
    Before(Inst),
    /// Before the instruction and its debug records: an LLVM iterator with the head bit set.
    Ahead(Inst),
    End(Block),
}

impl Position {
    /// The instruction that follows this position.
    pub fn next_inst(self) -> Option<Inst> {
        match self {
            Position::Before(inst) | Position::Ahead(inst) => Some(inst),
            Position::End(_) => None,
        }
    }
}

const SEQUENCE_GAP: u32 = 32;

/// Making and erasing.
impl Module {
    /// A new instruction, in no block yet. See [`Self::new_phi`] and [`Self::new_switch`] for
    /// those two, and [`crate::Builder`] for more comfort.
    #[inline]
    pub fn new_inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> Inst {
        debug_assert!(!matches!(op, Op::Phi | Op::Switch));
        self.new_inst_with_room(op, ty, operands, operands.len())
    }

    fn new_inst_with_room(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        capacity: usize,
    ) -> Inst {
        let inst = Inst::at(self.insts.len());
        self.add_value(inst, ty);
        let labels = if matches!(op, Op::Phi | Op::Switch) { capacity } else { 0 };
        let spare = capacity - operands.len() + labels;
        let operands = self.allocate_operands(inst.into(), operands, spare);
        self.inst_order.grow();
        self.insts.push(InstData {
            op,
            flags: Flags::empty(),
            loc: None,
            origin: Origin::UNKNOWN,
            operands,
            capacity: capacity as u32,
            block: None,
            attachments: Run::default(),
            marker: None,
            sequence: Cell::new(0),
        });
        inst
    }

    /// An unnamed copy in no block, with the same flags and metadata but no debug records.
    pub fn clone_inst(&mut self, inst: Inst) -> Inst {
        let InstData { op, flags, loc, origin, attachments, .. } = self[inst];
        let operands = Values::from_slice(self.operands(inst));
        let copy = self.new_inst_with_room(op, self.ty(inst), &operands, operands.len());
        if matches!(op, Op::Phi | Op::Switch) {
            let (from, to) = (self.label_run(inst), self.label_run(copy));
            self.uses.values.copy_within(from.range(), to.start as usize);
        }
        let data = &mut self.insts[copy.index()];
        (data.flags, data.loc, data.origin, data.attachments) = (flags, loc, origin, attachments);
        copy
    }

    /// Removes `inst` for good. Its debug records pass to the next instruction, and records that
    /// describe its value get poison.
    pub fn erase_inst(&mut self, inst: Inst) {
        if self[inst].block.is_some() {
            self.note_erasure(inst);
            self.remove_inst(inst);
        }
        self.drop_operands(inst);
        self.bury(inst.into());
    }

    /// Ids are handed out in order, so this tells which instructions a step creates.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// The instructions made since [`Self::inst_count`] was `count`, erased ones included.
    pub fn insts_since(&self, count: usize) -> impl DoubleEndedIterator<Item = Inst> + use<> {
        (count..self.insts.len()).map(Inst::at)
    }

    pub fn indices(&self, indices: &[u32]) -> Indices {
        Indices::at(self.index_lists.intern(indices))
    }
}

impl Index<Indices> for Module {
    type Output = [u32];

    fn index(&self, indices: Indices) -> &[u32] {
        self.index_lists.get(indices.index())
    }
}

/// Placing.
impl Module {
    /// The block of an instruction that is in one.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self[inst].block.expect("the instruction is in a block")
    }

    #[inline]
    pub fn is_placed(&self, inst: Inst) -> bool {
        self[inst].block.is_some()
    }

    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_order.next(inst)
    }

    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_order.prev(inst)
    }

    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(inst) | Position::Ahead(inst) => self.block_of(inst),
            Position::End(block) => block,
        }
    }

    /// Right after `inst`, before the debug records that follow it, as LLVM's `insertAfter`.
    pub fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or(Position::End(self.block_of(inst)), Position::Ahead)
    }

    /// Puts an instruction that is in no block at `position`.
    pub fn insert_inst(&mut self, inst: Inst, position: Position) {
        self.link_inst(inst, self.block_at(position), position.next_inst());
        self.register_name(inst.into());
        self.adopt_records(inst, position);
    }

    /// Takes `inst` out of its block. Its debug records stay behind.
    pub fn remove_inst(&mut self, inst: Inst) {
        self.leave_records(inst);
        self.unregister_name(inst.into());
        self.unlink_inst(inst);
    }

    /// Moves `inst` to `position`. Its debug records stay behind.
    pub fn move_inst(&mut self, inst: Inst, position: Position) {
        match position {
            Position::Before(next) if next == inst => {}
            Position::Ahead(next) if next == inst => self.leave_records(inst),
            _ => {
                self.leave_records(inst);
                self.move_inst_with_records(inst, position);
                self.adopt_records(inst, position);
            }
        }
    }

    /// Moves `inst` and its debug records to before the records at `position`.
    pub fn move_inst_with_records(&mut self, inst: Inst, position: Position) {
        if position.next_inst() == Some(inst) {
            return;
        }
        let block = self.block_at(position);
        let changes_scope = self.function_of(inst) != self.function_of(block);
        if changes_scope {
            self.unregister_name(inst.into());
        }
        self.unlink_inst(inst);
        self.link_inst(inst, block, position.next_inst());
        if changes_scope {
            self.register_name(inst.into());
        }
    }

    #[inline]
    fn link_inst(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        debug_assert!(!self.is_placed(inst) && !self.is_erased(inst));
        self.inst_order.insert(&mut self.blocks[block.index()].insts, inst, next);
        self.insts[inst.index()].block = Some(block);
        self.touch_block(block);

        let low = self.prev_inst(inst).map_or(0, |prev| self[prev].sequence.get());
        let high =
            next.map_or(low.saturating_add(2 * SEQUENCE_GAP), |next| self[next].sequence.get());
        self[inst].sequence.set(low.midpoint(high));
        if high <= low.saturating_add(1) {
            self[block].ordered.set(false);
        }
    }

    pub(crate) fn unlink_inst(&mut self, inst: Inst) {
        let block = self.block_of(inst);
        self.inst_order.remove(&mut self.blocks[block.index()].insts, inst);
        self.insts[inst.index()].block = None;
        self.touch_block(block);
    }

    /// Whether `first` comes before `second`, which is in the same block. Amortised constant time.
    #[inline]
    pub fn comes_before(&self, first: Inst, second: Inst) -> bool {
        let block = self.block_of(first);
        debug_assert_eq!(block, self.block_of(second));
        if !self[block].ordered.replace(true) {
            for (inst, number) in self.insts(block).zip(1..) {
                self[inst].sequence.set(number * SEQUENCE_GAP);
            }
        }
        self[first].sequence < self[second].sequence
    }
}
