//! Which types a back end has registers for, and what it does with each operation on them.

use wavepass_ir::{BinOp, CastOp, Intrinsic};

use crate::lowering_tables::{INTRINSICS, TYPES};
use crate::shape::{Lane, Shape};

/// The facts of one processor. A type is given by its place in [`TYPES`].
pub struct Lowering {
    /// For each type, how many registers of which type hold it.
    pub(crate) registers: &'static [(u16, u8)],
    pub(crate) legal_types: &'static [u8],
    /// The vectors that are first cut in two.
    pub(crate) halved_types: &'static [u8],
    /// The types that one load can bring into their wider register, and one store take from it.
    pub(crate) widened_by_load: &'static [u8],
    pub(crate) narrowed_by_store: &'static [u8],
    /// Each is the type in memory and the wider result.
    pub(crate) zero_extending_loads: &'static [(u8, u8)],
    pub(crate) sign_extending_loads: &'static [(u8, u8)],
    /// For each [`Node`], a letter for each legal type.
    pub(crate) actions: &'static [&'static str],
}

/// An operation of the back end.
#[derive(Clone, Copy)]
pub struct Node(pub(crate) u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Native,
    /// Done natively in a wider type.
    Promoted,
    /// The back end has a short sequence for it.
    Custom,
    RuntimeCall,
    /// Rewritten in terms of other operations.
    Expanded,
}

/// What holds a value.
#[derive(Clone, Copy)]
pub struct Registers {
    pub count: u32,
    pub shape: Shape,
}

fn place(shape: Shape) -> Option<u8> {
    TYPES.iter().position(|&listed| listed == shape).map(|index| index as u8)
}

fn lists(table: &[u8], shape: Shape) -> bool {
    table.iter().any(|&index| TYPES[usize::from(index)] == shape)
}

impl Action {
    pub fn is_direct(self) -> bool {
        matches!(self, Action::Native | Action::Promoted)
    }
}

impl Lowering {
    pub fn is_legal(&self, shape: Shape) -> bool {
        lists(self.legal_types, shape)
    }

    pub fn registers(&self, mut shape: Shape) -> Registers {
        let mut count = 1;
        loop {
            if let Some(index) = place(shape) {
                let (parts, part) = self.registers[usize::from(index)];
                return Registers {
                    count: count * u32::from(parts),
                    shape: TYPES[usize::from(part)],
                };
            }
            let (parts, next) = self.step(shape);
            (count, shape) = (count * parts, next);
        }
    }

    /// Whether the first thing that happens to a vector is that it is cut in two.
    pub fn is_halved(&self, shape: Shape) -> bool {
        if place(shape).is_some() {
            lists(self.halved_types, shape)
        } else {
            self.step(shape).0 > 1
        }
    }

    /// One step from a type that is not listed towards one that is: how many of what it becomes.
    fn step(&self, shape: Shape) -> (u32, Shape) {
        let bits = shape.lane.bits();
        let len = match shape.lanes {
            None if bits.is_power_of_two() => return (2, shape.with_ints(bits / 2)),
            None => return (1, shape.with_ints(bits.next_power_of_two().max(8))),
            Some(1) => return (1, shape.scalar()),
            Some(len) => len,
        };
        let stays = |&it: &Shape| place(it).is_some() && self.registers(it).shape == it;
        let (halved, padded) = (shape.with_len(len / 2), shape.with_len(len.next_power_of_two()));
        if let Lane::Int(_) = shape.lane {
            if padded != shape {
                return (1, padded);
            } else if bits.is_power_of_two() && self.registers(shape.scalar()).count > 1 {
                return (2, halved);
            }
            let wider = [8, 16, 32, 64, 128].into_iter().filter(|&wider| wider > bits);
            if let Some(legal) = wider.map(|it| shape.with_ints(it)).find(stays) {
                return (1, legal);
            }
        }
        let longer = (1..).map(|doublings| shape.with_len(1 << (len.ilog2() + doublings)));
        match longer.take_while(|&it| place(it).is_some()).find(stays) {
            Some(legal) => (1, legal),
            None if padded != shape => (1, padded),
            None => (2, halved),
        }
    }

    pub fn action(&self, node: Node, shape: Shape) -> Action {
        let column = self.legal_types.iter().position(|&index| TYPES[usize::from(index)] == shape);
        match column.map(|column| self.actions[usize::from(node.0)].as_bytes()[column]) {
            Some(b'L') => Action::Native,
            Some(b'P') => Action::Promoted,
            Some(b'C') => Action::Custom,
            Some(b'R') => Action::RuntimeCall,
            _ => Action::Expanded,
        }
    }

    /// Whether one access moves a vector between memory and a register that is wider than it.
    pub fn transfers_whole(&self, shape: Shape, is_store: bool) -> bool {
        lists(if is_store { self.narrowed_by_store } else { self.widened_by_load }, shape)
    }

    pub fn extends_while_loading(&self, from: Shape, to: Shape, signed: bool) -> bool {
        let table = if signed { self.sign_extending_loads } else { self.zero_extending_loads };
        place(from).zip(place(to)).is_some_and(|pair| table.contains(&pair))
    }
}

impl Node {
    pub fn of_binary(op: BinOp) -> Node {
        match op {
            BinOp::Add => Node::ADD,
            BinOp::Sub => Node::SUB,
            BinOp::Mul => Node::MUL,
            BinOp::UDiv => Node::UDIV,
            BinOp::SDiv => Node::SDIV,
            BinOp::URem => Node::UREM,
            BinOp::SRem => Node::SREM,
            BinOp::Shl => Node::SHL,
            BinOp::LShr => Node::SRL,
            BinOp::AShr => Node::SRA,
            BinOp::And => Node::AND,
            BinOp::Or => Node::OR,
            BinOp::Xor => Node::XOR,
            BinOp::FAdd => Node::FADD,
            BinOp::FSub => Node::FSUB,
            BinOp::FMul => Node::FMUL,
            BinOp::FDiv => Node::FDIV,
            BinOp::FRem => Node::FREM,
        }
    }

    pub fn of_cast(op: CastOp) -> Node {
        match op {
            CastOp::Trunc => Node::TRUNCATE,
            CastOp::ZExt => Node::ZERO_EXTEND,
            CastOp::SExt => Node::SIGN_EXTEND,
            CastOp::FPToUI => Node::FP_TO_UINT,
            CastOp::FPToSI => Node::FP_TO_SINT,
            CastOp::UIToFP => Node::UINT_TO_FP,
            CastOp::SIToFP => Node::SINT_TO_FP,
            CastOp::FPTrunc => Node::FP_ROUND,
            CastOp::FPExt => Node::FP_EXTEND,
            CastOp::AddrSpaceCast => Node::ADDRSPACECAST,
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::BitCast => {
                Node::BITCAST
            }
        }
    }

    pub fn of_intrinsic(intrinsic: Intrinsic) -> Option<Node> {
        INTRINSICS.iter().find(|(listed, _)| *listed == intrinsic).map(|&(_, node)| node)
    }
}
