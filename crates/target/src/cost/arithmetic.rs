//! The cost of arithmetic, comparisons and selects.

use wavepass_ir::{BinOp, Inst, Value};

use super::{CostKind, Pricer, untargeted};
use crate::Subtarget;
use crate::lowering::{Action, Node};
use crate::shape::{Lane, Shape};

impl Pricer<'_> {
    pub fn negation(&self, shape: Shape, operands: &[Value]) -> u32 {
        match self.amdgpu() {
            Some(gpu) => gpu.negation(shape),
            None if !self.is(CostKind::Throughput) => {
                untargeted::binary(BinOp::FSub, self.model.kind)
            }
            None => self.in_registers(Node::FNEG, shape).unwrap_or_else(|| {
                self.in_lanes(shape, operands, |lane| self.negation(lane, operands))
            }),
        }
    }

    pub fn binary(&self, op: BinOp, shape: Shape) -> u32 {
        self.binary_for(op, shape, None)
    }

    /// `inst` is the instruction, if it exists.
    pub fn binary_for(&self, op: BinOp, shape: Shape, inst: Option<Inst>) -> u32 {
        use BinOp::*;
        let registers = self.registers(shape);
        let is_long = registers.shape == Shape { lane: Lane::Int(64), lanes: None };
        if let Some(cost) = self.amdgpu().and_then(|gpu| gpu.binary(op, shape, inst)) {
            return cost;
        } else if self.model.target == Subtarget::Nvptx
            && is_long
            && matches!(op, Add | Mul | And | Or | Xor)
        {
            // The machine does it in two halves.
            return 2 * registers.count;
        } else if !self.is(CostKind::Throughput) {
            return untargeted::binary(op, self.model.kind);
        }
        let through_quotient = || {
            let (quotient, both) = match op {
                URem => (UDiv, Node::UDIVREM),
                SRem => (SDiv, Node::SDIVREM),
                _ => return None,
            };
            let actions = [both, Node::of_binary(quotient)]
                .map(|it| self.lowering.action(it, registers.shape));
            let has_quotient =
                actions.iter().any(|it| matches!(it, Action::Native | Action::Custom));
            has_quotient
                .then(|| [quotient, Mul, Sub].iter().map(|&op| self.binary(op, shape)).sum())
        };
        self.in_registers(Node::of_binary(op), shape).or_else(through_quotient).unwrap_or_else(
            || {
                let operands = inst.map_or(&[][..], |inst| self.m.operands(inst));
                self.in_lanes(shape, operands, |lane| self.binary_for(op, lane, inst))
            },
        )
    }

    /// The throughput of an operation that is not expanded.
    fn in_registers(&self, node: Node, shape: Shape) -> Option<u32> {
        let registers = self.registers(shape);
        let steps = match self.lowering.action(node, registers.shape) {
            Action::Native | Action::Promoted => 1,
            Action::Custom | Action::RuntimeCall => 2,
            Action::Expanded => return None,
        };
        Some(registers.count * steps * base_throughput(shape))
    }

    /// The throughput of an operation that is expanded. `operands` is empty if they are unknown.
    fn in_lanes(&self, shape: Shape, operands: &[Value], each: impl Fn(Shape) -> u32) -> u32 {
        if !shape.is_vector() {
            return base_throughput(shape);
        }
        let unpacking = match operands.is_empty() || self.model.target == Subtarget::Nvptx {
            true => self.unpacking(shape),
            false => self.unpacking_all(operands),
        };
        unpacking + shape.len() * each(shape.scalar()) + self.packing(shape)
    }

    pub fn compare(&self, shape: Shape) -> u32 {
        self.compare_or_select(Node::SETCC, Node::SETCC, shape)
    }

    /// `by_lane` says that the condition is a vector.
    pub fn select(&self, shape: Shape, by_lane: bool) -> u32 {
        self.compare_or_select(
            if by_lane { Node::VSELECT } else { Node::SELECT },
            Node::SELECT,
            shape,
        )
    }

    fn compare_or_select(&self, whole: Node, each: Node, shape: Shape) -> u32 {
        let registers = self.registers(shape);
        let stays_whole = shape.is_vector() == registers.shape.is_vector()
            && self.lowering.action(whole, registers.shape) != Action::Expanded;
        match shape.lanes {
            _ if stays_whole => registers.count,
            Some(len) => {
                len * self.compare_or_select(each, each, shape.scalar()) + self.packing(shape)
            }
            None => 1,
        }
    }

    pub fn select_instruction(&self, select: Inst, shape: Shape) -> u32 {
        let m = self.m;
        let [condition, yes, no] = [0, 1, 2].map(|index| m.operand(select, index));
        match m.ty(condition) == m.ty(select) {
            true if m.is_all_ones(yes) => self.binary(BinOp::Or, shape),
            true if m.is_null(no) => self.binary(BinOp::And, shape),
            _ => self.select(shape, m.is_vector(m.ty(condition))),
        }
    }
}

fn base_throughput(shape: Shape) -> u32 {
    if shape.is_float() { 2 } else { 1 }
}
