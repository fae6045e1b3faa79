//! Basic blocks, and the control-flow graph that their terminators and use lists make.

use std::cell::Cell;
use std::ops::Index;

use crate::chain::{Ends, ListIter};
use crate::inst::Targets;
use crate::records::Marker;
use crate::{Block, CastOp, Constant, Function, Inst, Module, Op, Origin, Position, Type, Value};

#[derive(Clone)]
pub struct BlockData {
    pub(crate) origin: Origin,
    pub(crate) function: Option<Function>,
    pub(crate) insts: Ends<Inst>,
    /// Whether the sequence numbers of the instructions are current.
    pub(crate) ordered: Cell<bool>,
    /// Debug records after the last instruction, while the block lacks a terminator.
    pub(crate) trailing: Option<Marker>,
    number: u32,
}

impl Index<Block> for Module {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

/// Making, placing and erasing.
impl Module {
    /// A new block in `function`, before `next` or else at the end.
    pub fn add_block(
        &mut self,
        function: Function,
        name: impl AsRef<[u8]>,
        next: Option<Block>,
    ) -> Block {
        let block = self.new_block();
        self.insert_block(block, function, next);
        self.set_name(block, name);
        block
    }

    /// A new block in no function. Names in it are not made unique until it is inserted.
    pub fn new_block(&mut self) -> Block {
        let block = Block::at(self.blocks.len());
        self.add_value(block, Type::LABEL);
        self.block_order.grow();
        self.blocks.push(BlockData {
            origin: Origin::UNKNOWN,
            function: None,
            insts: Ends::default(),
            ordered: Cell::new(true),
            trailing: None,
            number: 0,
        });
        block
    }

    pub fn set_block_origin(&mut self, block: Block, origin: Origin) {
        self.blocks[block.index()].origin = origin;
    }

    /// Puts a block that is in no function before `next`, or else at the end of `function`.
    pub fn insert_block(&mut self, block: Block, function: Function, next: Option<Block>) {
        let owner = &mut self.functions[function.index()].1;
        self.block_order.insert(&mut owner.blocks, block, next);
        let data = &mut self.blocks[block.index()];
        (data.function, data.number) = (Some(function), owner.block_numbers);
        owner.block_numbers += 1;
        self.touch(function.into());
        // This order decides which of two clashing names gets a number.
        self.for_each_inst_mut(block, |module, inst| module.register_name(inst.into()));
        self.register_name(block.into());
    }

    /// Takes `block` out of its function, instructions and all.
    pub fn remove_block(&mut self, block: Block) {
        let Some(function) = self[block].function else { return };
        self.for_each_inst_mut(block, |module, inst| module.unregister_name(inst.into()));
        self.unregister_name(block.into());
        self.block_order.remove(&mut self.functions[function.index()].1.blocks, block);
        self.touch(function.into());
        self.blocks[block.index()].function = None;
    }

    /// Moves `block` before `next`, or else to the end of its function.
    pub fn move_block(&mut self, block: Block, next: Option<Block>) {
        let Some(function) = self[block].function.filter(|_| next != Some(block)) else { return };
        let ends = &mut self.functions[function.index()].1.blocks;
        self.block_order.remove(ends, block);
        self.block_order.insert(ends, block, next);
        self.touch(function.into());
    }

    pub fn move_block_after(&mut self, block: Block, prev: Block) {
        if block != prev {
            self.move_block(block, self.next_block(prev));
        }
    }

    /// Removes `block` and its instructions for good. Phis elsewhere are left as they are.
    pub fn erase_block(&mut self, block: Block) {
        self.replace_block_address(block);
        self.vacate_block(block);
        self.for_each_inst_mut(block, |module, inst| {
            module.note_erasure(inst);
            module.unregister_name(inst.into());
            module.unlink_inst(inst);
            module.bury(inst.into());
        });
        self.remove_block(block);
        self.bury(block.into());
    }

    fn replace_block_address(&mut self, block: Block) {
        if let Some(address) = self.block_address_of(block) {
            let one = self.const_u64(Type::I32, 1);
            let stand_in = self.const_cast(CastOp::IntToPtr, one, self.ty(address));
            self.replace_all_uses(address, stand_in);
            self.destroy_constant(address);
        }
    }

    /// Drops the debug records and the operands of every instruction.
    fn vacate_block(&mut self, block: Block) {
        self.for_each_inst_mut(block, |module, inst| {
            module.erase_records(inst);
            module.drop_operands(inst);
        });
        self.erase_records(Position::End(block));
    }

    /// Erases every block of `function`. What each instruction would do for itself is done once.
    pub(crate) fn erase_blocks_of(&mut self, function: Function) {
        let blocks: Vec<Block> = self.blocks(function).collect();
        blocks.iter().for_each(|&block| self.vacate_block(block));
        self.note_erasure_of_body(function);
        self.unregister_names_of_body(function);
        for block in blocks {
            self.replace_block_address(block);
            self.for_each_inst_mut(block, |module, inst| {
                module.inst_order.remove(&mut module.blocks[block.index()].insts, inst);
                module.insts[inst.index()].block = None;
                module.bury(inst.into());
            });
            self.remove_block(block);
            self.bury(block.into());
        }
    }

    /// Calls `visit` on each instruction in turn. It may erase or move the one that it is given.
    pub fn for_each_inst_mut(&mut self, block: Block, mut visit: impl FnMut(&mut Module, Inst)) {
        let mut next = self.first_inst(block);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            visit(self, inst);
        }
    }

    /// Moves the instructions from `from` up to `until` (or the end of their block) to `to`, with
    /// the debug records between them. As in LLVM's `splice`, the kind of each position says on
    /// which side the records at that edge fall; those of `until` stay with it.
    pub fn splice(&mut self, to: Position, from: Position, until: Option<Inst>) {
        let source = self.block_at(from);
        let first = from.next_inst().filter(|&first| Some(first) != until);
        let Some(first) = first else {
            if self.first_inst(source).is_none() || matches!(from, Position::Ahead(_)) {
                self.move_records(from, to);
            }
            return;
        };
        let left_behind = matches!(from, Position::Before(_)).then(|| self.take_marker(from));
        let at_end = until.map_or(Position::End(source), Position::Before);
        let between = self.take_marker(at_end);
        let mut next = Some(first);
        while let Some(inst) = next.filter(|&inst| Some(inst) != until) {
            next = self.next_inst(inst);
            self.move_inst_with_records(inst, to);
        }
        self.adopt_records(first, to);
        self.merge_marker(between, to.next_inst().map_or(to, Position::Ahead));
        self.merge_marker(left_behind.flatten(), at_end);
    }

    /// Moves everything from `at` on into a new block that follows, and branches to it.
    pub fn split_block(&mut self, at: Position, name: impl AsRef<[u8]>) -> Block {
        let head = self.block_at(at);
        let function = self.function_of(head).expect("the block is in a function");
        let tail = self.add_block(function, name, self.next_block(head));
        let jump = self.new_jump_at_split(at, tail);
        self.splice(Position::End(tail), at, None);
        self.insert_inst(jump, Position::End(head));
        self.redirect_successor_phis(tail, head, tail);
        tail
    }

    fn new_jump_at_split(&mut self, at: Position, target: Block) -> Inst {
        let jump = self.new_inst(Op::Br, Type::VOID, &[target.into()]);
        if let Some(first) = at.next_inst() {
            self[jump].loc = self[first].loc.map(|loc| self.location_without_atom(loc));
            self[jump].origin = self[first].origin;
        }
        jump
    }
}

/// Reading.
impl Module {
    /// A number that is unique among the blocks that its function has ever held, and below
    /// [`Self::block_number_limit`].
    #[inline]
    pub fn block_number(&self, block: Block) -> usize {
        self[block].number as usize
    }

    pub fn block_number_limit(&self, function: Function) -> usize {
        self[function].block_numbers as usize
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_order.next(block)
    }

    #[inline]
    pub fn prev_block(&self, block: Block) -> Option<Block> {
        self.block_order.prev(block)
    }

    pub fn is_entry_block(&self, block: Block) -> bool {
        self[block].function.is_some() && self.prev_block(block).is_none()
    }

    #[inline]
    pub fn insts(&self, block: Block) -> ListIter<'_, Inst> {
        self.inst_order.iter(self[block].insts)
    }

    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self[block].insts.first
    }

    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self[block].insts.last
    }

    /// The terminator, which a block under construction may lack.
    #[inline]
    pub fn find_terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&inst| self[inst].op.is_terminator())
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.find_terminator(block).expect("the block has a terminator")
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| self[inst].op == Op::Phi)
    }

    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| self[inst].op != Op::Phi)
    }

    /// Before everything in `block`, debug records included.
    pub fn block_start(&self, block: Block) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Ahead)
    }

    /// Right after the phis, before any debug records.
    pub fn after_phis(&self, block: Block) -> Position {
        self.first_non_phi(block).map_or(Position::End(block), Position::Ahead)
    }

    /// The first place for an ordinary instruction: after the phis and any exception pad.
    pub fn first_insertion_point(&self, block: Block) -> Position {
        match self.first_non_phi(block) {
            Some(pad) if self[pad].op.is_eh_pad() => self.after(pad),
            _ => self.after_phis(block),
        }
    }

    pub fn is_eh_pad(&self, block: Block) -> bool {
        self.first_non_phi(block).is_some_and(|inst| self[inst].op.is_eh_pad())
    }

    /// The `blockaddress` constant that names `block`, if there is one.
    pub fn block_address_of(&self, block: Block) -> Option<Value> {
        if !self.constants.has_block_addresses {
            return None;
        }
        self.users(block).find(|&user| self.constant(user) == Some(&Constant::BlockAddress))
    }

    /// One for each edge, so with repeats. None for a block without a terminator.
    pub fn successors(&self, block: Block) -> Targets<'_> {
        self.last_inst(block).map(|last| self.targets(last)).unwrap_or_default()
    }

    /// One for each edge, in the order of the use list, which is the order that LLVM sees.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let branches = self.inst_users(block).filter(|&user| self[user].op.is_terminator());
        branches.filter_map(|branch| self[branch].block)
    }

    /// The predecessor, if there is exactly one edge in.
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        only(self.predecessors(block))
    }

    /// The predecessor, if all edges in come from one block.
    pub fn unique_predecessor(&self, block: Block) -> Option<Block> {
        all_same(self.predecessors(block))
    }

    /// The successor, if there is exactly one edge out.
    pub fn single_successor(&self, block: Block) -> Option<Block> {
        only(self.successors(block))
    }

    /// The successor, if all edges out lead to one block.
    pub fn unique_successor(&self, block: Block) -> Option<Block> {
        all_same(self.successors(block))
    }
}

fn only(mut blocks: impl Iterator<Item = Block>) -> Option<Block> {
    blocks.next().filter(|_| blocks.next().is_none())
}

fn all_same(mut blocks: impl Iterator<Item = Block>) -> Option<Block> {
    blocks.next().filter(|&first| blocks.all(|block| block == first))
}
