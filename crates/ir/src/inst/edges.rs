//! The parts of instructions that stand for edges: successors, switch cases and phi entries.

use smallvec::SmallVec;

use super::{Op, Values};
use crate::entities::Run;
use crate::{Block, Inst, MdKind, Module, Type, Use, Value};

fn block(value: Value) -> Block {
    value.as_block().expect("an edge leads to a block")
}

/// The successors of a terminator, in order.
#[derive(Clone, Default)]
pub struct Targets<'m> {
    targets: &'m [Value],
    are_backwards: bool,
}

impl Targets<'_> {
    #[inline]
    fn take_one(&mut self, last: bool) -> Option<Block> {
        let target =
            if last { self.targets.split_off_last() } else { self.targets.split_off_first() };
        target.copied().map(block)
    }
}

impl Iterator for Targets<'_> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        self.take_one(self.are_backwards)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.targets.len(), Some(self.targets.len()))
    }
}

impl DoubleEndedIterator for Targets<'_> {
    fn next_back(&mut self) -> Option<Block> {
        self.take_one(!self.are_backwards)
    }
}

impl ExactSizeIterator for Targets<'_> {}

/// Successors.
impl Module {
    /// The operands that are successors. Only for `br` are they stored backwards.
    #[inline]
    fn successor_operands(&self, inst: Inst) -> std::ops::Range<usize> {
        let len = self[inst].operands.len as usize;
        match self[inst].op {
            Op::Br => usize::from(len > 1)..len,
            Op::Switch
            | Op::IndirectBr
            | Op::CleanupRet
            | Op::CatchRet
            | Op::CatchSwitch { .. } => 1..len,
            Op::Invoke(_) => len - 3..len - 1,
            Op::CallBr(_) => {
                let before_callee = self.operands(inst)[..len - 1].iter().rev();
                len - 1 - before_callee.take_while(|value| value.as_block().is_some()).count()
                    ..len - 1
            }
            _ => 0..0,
        }
    }

    /// None for an instruction that is not a terminator.
    #[inline]
    pub fn successor_count(&self, inst: Inst) -> usize {
        self.successor_operands(inst).len()
    }

    /// The slots that hold the successors, in LLVM's order of successors.
    #[inline]
    pub fn successor_uses(
        &self,
        inst: Inst,
    ) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator + Clone + use<> {
        let (range, start) = (self.successor_operands(inst), self[inst].operands.start as usize);
        let mirror = (self[inst].op == Op::Br).then(|| range.start + range.end - 1);
        range.map(move |index| Use::at(start + mirror.map_or(index, |sum| sum - index)))
    }

    pub fn targets(&self, inst: Inst) -> Targets<'_> {
        let (&op, operands) = self.parts(inst);
        Targets { targets: &operands[self.successor_operands(inst)], are_backwards: op == Op::Br }
    }

    #[inline]
    pub fn successor_use(&self, inst: Inst, index: usize) -> Use {
        let range = self.successor_operands(inst);
        assert!(index < range.len(), "no such successor");
        let backwards = self[inst].op == Op::Br;
        self.operand_use(inst, if backwards { range.end - 1 - index } else { range.start + index })
    }

    #[inline]
    pub fn successor(&self, inst: Inst, index: usize) -> Block {
        block(self.used_value(self.successor_use(inst, index)))
    }

    pub fn set_successor(&mut self, inst: Inst, index: usize, target: Block) {
        self.set_use(self.successor_use(inst, index), target);
    }

    /// Redirects every edge from `inst` to `old`. Phis are left as they are.
    pub fn replace_successor(&mut self, inst: Inst, old: Block, new: Block) {
        for slot in self.successor_uses(inst) {
            if self.used_value(slot) == old {
                self.set_use(slot, new);
            }
        }
    }

    /// The target of an unconditional `br`.
    pub fn as_jump(&self, inst: Inst) -> Option<Block> {
        match self.parts(inst) {
            (Op::Br, &[target]) => target.as_block(),
            _ => None,
        }
    }

    /// The condition of a conditional `br`, then where it goes if true and if false.
    pub fn as_conditional_branch(&self, inst: Inst) -> Option<(Value, Block, Block)> {
        match self.parts(inst) {
            (Op::Br, &[condition, no, yes]) => Some((condition, yes.as_block()?, no.as_block()?)),
            _ => None,
        }
    }

    /// Exchanges the targets of a conditional `br`, and their weights.
    pub fn swap_successors(&mut self, branch: Inst) {
        self.swap_operands(branch, 1, 2);
        self.swap_branch_weights(branch);
    }

    /// Exchanges the two weights of a `br` or a `select`, if it has them.
    pub fn swap_branch_weights(&mut self, inst: Inst) {
        let Some(profile) = self.attachment(inst, MdKind::PROF) else { return };
        let mut operands = self.md_operands(profile).to_vec();
        let is_text = |operand: &&Option<_>| operand.and_then(|md| self.md_text(md)).is_some();
        let first_weight = operands.iter().take_while(is_text).count();
        let kind = operands.first().copied().flatten().and_then(|md| self.md_text(md));
        if kind == Some(b"branch_weights") && operands.len() == first_weight + 2 {
            operands.swap(first_weight, first_weight + 1);
            let swapped = self.md_tuple(&operands);
            self.set_attachment(inst, MdKind::PROF, Some(swapped));
        }
    }
}

/// Operand lists that grow. Each operand of a phi or a switch has a label beside it, which is not
/// a use: the incoming block, or the case value.
impl Module {
    #[inline]
    pub(super) fn label_run(&self, inst: Inst) -> Run {
        let data = &self[inst];
        Run { start: data.operands.start + data.capacity, len: data.operands.len }
    }

    #[inline]
    fn labels(&self, inst: Inst) -> &[Value] {
        debug_assert!(matches!(self[inst].op, Op::Phi | Op::Switch));
        &self.uses.values[self.label_run(inst).range()]
    }

    fn set_label(&mut self, inst: Inst, index: usize, label: Value) {
        let run = self.label_run(inst);
        self.uses.values[run.range()][index] = label;
        self.touch(inst.into());
    }

    /// Outgrowing the capacity moves every operand to the head of its use list, as in LLVM.
    fn push_labelled(&mut self, inst: Inst, operand: Value, label: Value) {
        let len = self[inst].operands.len as usize;
        if len == self[inst].capacity as usize {
            let capacity = if self[inst].op == Op::Phi { (len + len / 2).max(2) } else { len * 3 };
            let (operands, labels) =
                (Values::from_slice(self.operands(inst)), self.label_run(inst));
            self.drop_operands(inst);
            let run = self.allocate_operands(inst.into(), &operands, 2 * capacity - len);
            self.uses.values.copy_within(labels.range(), run.start as usize + capacity);
            let data = &mut self.insts[inst.index()];
            (data.operands, data.capacity) = (run, capacity as u32);
        }
        self.insts[inst.index()].operands.len += 1;
        self.relink(self.operand_use(inst, len), operand);
        self.set_label(inst, len, label);
    }

    /// The last operand takes the place of the removed one.
    fn swap_remove_labelled(&mut self, inst: Inst, index: usize) {
        let last = self[inst].operands.len as usize - 1;
        if index != last {
            self.set_operand(inst, index, self.operand(inst, last));
            self.set_label(inst, index, self.labels(inst)[last]);
        }
        self.set_operand(inst, last, Value::VACANT);
        self.insts[inst.index()].operands.len -= 1;
    }
}

/// Switches.
impl Module {
    /// A switch with no cases yet. Pass the `reserved` count that LLVM does: outgrowing it
    /// reorders the predecessors of the targets.
    pub fn new_switch(&mut self, value: Value, default: Block, reserved: usize) -> Inst {
        self.new_inst_with_room(Op::Switch, Type::VOID, &[value, default.into()], 2 + reserved)
    }

    /// Case `i` is successor `i + 1`; the default is successor 0.
    pub fn cases(
        &self,
        switch: Inst,
    ) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
        let targets = self.operands(switch)[2..].iter().map(|&target| block(target));
        self.case_values(switch).iter().copied().zip(targets)
    }

    pub fn case_values(&self, switch: Inst) -> &[Value] {
        &self.labels(switch)[2..]
    }

    pub fn add_case(&mut self, switch: Inst, value: Value, target: Block) {
        self.push_labelled(switch, target.into(), value);
    }

    pub fn set_case_value(&mut self, switch: Inst, index: usize, value: Value) {
        self.set_label(switch, 2 + index, value);
    }

    /// The last case takes the place of the removed one.
    pub fn remove_case(&mut self, switch: Inst, index: usize) {
        self.swap_remove_labelled(switch, 2 + index);
    }
}

/// Phis.
impl Module {
    /// A phi with no entries yet. Pass the `reserved` count that LLVM does: outgrowing it
    /// reorders the use lists of the incoming values.
    pub fn new_phi(&mut self, ty: Type, reserved: usize) -> Inst {
        self.new_inst_with_room(Op::Phi, ty, &[], reserved)
    }

    #[inline]
    pub fn as_phi(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|&inst| self[inst].op == Op::Phi)
    }

    #[inline]
    pub fn incoming_blocks(
        &self,
        phi: Inst,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.labels(phi).iter().map(|&label| block(label))
    }

    #[inline]
    pub fn incoming(
        &self,
        phi: Inst,
    ) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
        self.operands(phi).iter().copied().zip(self.incoming_blocks(phi))
    }

    #[inline]
    pub fn incoming_block(&self, phi: Inst, index: usize) -> Block {
        block(self.labels(phi)[index])
    }

    /// The first entry for `from`.
    pub fn incoming_index(&self, phi: Inst, from: Block) -> Option<usize> {
        self.labels(phi).iter().position(|&label| label == from)
    }

    pub fn incoming_value(&self, phi: Inst, from: Block) -> Option<Value> {
        self.incoming_index(phi, from).map(|index| self.operand(phi, index))
    }

    /// The block in which `slot` is read: for a phi, the incoming one.
    pub fn block_of_use(&self, slot: Use) -> Option<Block> {
        let user = self.user(slot).as_inst()?;
        match self[user].op {
            Op::Phi => Some(self.incoming_block(user, self.operand_index(slot))),
            _ => self[user].block,
        }
    }

    pub fn add_incoming(&mut self, phi: Inst, value: impl Into<Value>, from: Block) {
        self.push_labelled(phi, value.into(), from.into());
    }

    pub fn set_incoming_block(&mut self, phi: Inst, index: usize, from: Block) {
        self.set_label(phi, index, from.into());
    }

    /// Sets the value of every entry for `from`.
    pub fn set_incoming_value(&mut self, phi: Inst, from: Block, value: Value) {
        for index in 0..self.labels(phi).len() {
            if self.labels(phi)[index] == from {
                self.set_operand(phi, index, value);
            }
        }
    }

    pub fn replace_incoming_block(&mut self, phi: Inst, old: Block, new: Block) {
        for index in 0..self.labels(phi).len() {
            if self.labels(phi)[index] == old {
                self.set_incoming_block(phi, index, new);
            }
        }
    }

    /// Returns the value. The last entry takes the place of the removed one, and a phi that is
    /// left empty stays.
    pub fn remove_incoming(&mut self, phi: Inst, index: usize) -> Value {
        let value = self.operand(phi, index);
        self.swap_remove_labelled(phi, index);
        value
    }

    /// Removes the entries that `unwanted` picks, last first, as LLVM's `removeIncomingValueIf`.
    pub fn remove_incoming_if(
        &mut self,
        phi: Inst,
        mut unwanted: impl FnMut(Value, Block) -> bool,
    ) {
        for index in (0..self.labels(phi).len()).rev() {
            if unwanted(self.operand(phi, index), self.incoming_block(phi, index)) {
                self.remove_incoming(phi, index);
            }
        }
    }

    /// The one value that `phi` merges, itself aside; the phi if it merges nothing else.
    pub fn uniform_incoming(&self, phi: Inst) -> Option<Value> {
        let mut others = self.operands(phi).iter().copied().filter(|&value| value != phi);
        let Some(first) = others.next() else { return Some(phi.into()) };
        others.all(|value| value == first).then_some(first)
    }

    /// In the phis of the successors of `from`, renames the incoming block `old` to `new`.
    pub fn redirect_successor_phis(&mut self, from: Block, old: Block, new: Block) {
        let successors: SmallVec<[Block; 4]> = self.successors(from).collect();
        for successor in successors {
            self.redirect_phis(successor, old, new);
        }
    }

    /// In the phis of `block`, renames the incoming block `old` to `new`.
    pub fn redirect_phis(&mut self, block: Block, old: Block, new: Block) {
        let mut next = self.first_inst(block);
        while let Some(phi) = next.filter(|&inst| self[inst].op == Op::Phi) {
            self.replace_incoming_block(phi, old, new);
            next = self.next_inst(phi);
        }
    }
}
