//! What an instruction costs on a target: LLVM's `TargetTransformInfo::getInstructionCost`.
//!
//! Most figures follow from how the back end [lowers](crate::lowering) types and operations.
//! AMDGPU has issue rates of its own. A CPU, and R600, get the figures of a module with no triple.

mod addressing;
mod amdgpu;
mod arithmetic;
mod casts;
mod expansions;
mod intrinsics;
mod masks;
mod memory;
mod planned;
mod untargeted;
mod vectors;

use std::cell::Cell;

use wavepass_ir::{BinOp, Def, Function, Inst, Module, Op, Type, Value};

use self::addressing::Address;
pub use self::untargeted::stays_a_call;
use self::vectors::Movement;
use crate::Subtarget;
use crate::lowering::{Lowering, Registers};
use crate::shape::Shape;

/// LLVM's `TCC_Expensive`. A plain instruction costs 1.
const EXPENSIVE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    /// The time between two of the same instruction.
    Throughput,
    Latency,
    CodeSize,
    /// What speculation is judged by.
    SizeAndLatency,
}

/// Prices the instructions of one function.
#[derive(Clone, Copy)]
pub struct CostModel {
    pub target: Subtarget,
    pub function: Function,
    pub kind: CostKind,
    /// Whether a product may be fused into a sum whatever their flags.
    pub always_fuses: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Quote {
    pub cost: u32,
    /// Whether this is an operation that is not modelled, for which LLVM's figure may differ.
    pub is_estimate: bool,
}

impl Subtarget {
    pub fn costs(self, function: Function, kind: CostKind) -> CostModel {
        CostModel { target: self, function, kind, always_fuses: false }
    }
}

impl CostModel {
    pub fn cost(&self, m: &Module, inst: Inst) -> u32 {
        self.quote(m, inst).cost
    }

    pub fn quote(&self, m: &Module, inst: Inst) -> Quote {
        let pricer = self.pricer(m);
        let cost = pricer.as_ref().and_then(|pricer| pricer.instruction(inst));
        Quote {
            cost: cost.unwrap_or_else(|| untargeted::cost(m, inst, self.kind)),
            is_estimate: pricer.is_some_and(|pricer| pricer.estimated.get()),
        }
    }

    /// The cost of a `select` between two values of type `ty`, lane by lane if they are vectors.
    pub fn select_cost(&self, m: &Module, ty: Type) -> u32 {
        let priced = self.pricer(m).zip(Shape::of(m, ty));
        priced.map_or(1, |(pricer, shape)| pricer.select(shape, shape.is_vector()))
    }

    /// The cost of `op` on two values of type `ty` of which nothing is known.
    pub fn binary_cost(&self, m: &Module, op: BinOp, ty: Type) -> u32 {
        match self.pricer(m).zip(Shape::of(m, ty)) {
            Some((pricer, shape)) => pricer.binary(op, shape),
            None => untargeted::binary(op, self.kind),
        }
    }

    /// Whether `gep` would be free if it had these operands.
    pub fn is_free_address(&self, m: &Module, gep: Inst, operands: &[Value]) -> bool {
        match self.pricer(m) {
            Some(pricer) => pricer.folds_into_access(gep, operands),
            None => Address::of(m, gep, operands).is_some_and(Address::is_plain),
        }
    }

    fn pricer<'a>(&'a self, m: &'a Module) -> Option<Pricer<'a>> {
        Some(Pricer {
            m,
            model: self,
            lowering: self.target.lowering()?,
            estimated: Cell::new(false),
        })
    }
}

/// Works out one cost.
struct Pricer<'a> {
    m: &'a Module,
    model: &'a CostModel,
    lowering: &'static Lowering,
    estimated: Cell<bool>,
}

impl Pricer<'_> {
    /// `None` where the target makes no difference.
    fn instruction(&self, inst: Inst) -> Option<u32> {
        let (m, operands) = (self.m, self.m.operands(inst));
        let result = || self.shape(inst.into());
        Some(match m[inst].op {
            Op::Br | Op::Switch | Op::Ret => self.amdgpu()?.terminator(inst),
            Op::FNeg => self.negation(result()?, operands),
            Op::Binary(op) => self.binary_for(op, result()?, Some(inst)),
            Op::Cast(op) => self.cast_instruction(op, inst)?,
            Op::ICmp(_) | Op::FCmp(_) => self.compare(self.shape(operands[0])?),
            Op::Select => self.select_instruction(inst, result()?),
            Op::Load(_) | Op::Store(_) => self.access(inst),
            Op::Gep(_) => u32::from(!self.folds_into_access(inst, operands)),
            Op::ExtractElement | Op::InsertElement => {
                let index = m.as_int(operands[operands.len() - 1]).and_then(|it| it.to_u32());
                self.lane_access(self.shape(operands[0])?, index.filter(|&it| it != u32::MAX))
            }
            Op::ShuffleVector(mask) => {
                let from = self.shape(operands[0])?;
                let steps =
                    Movement::of_shuffle(from.len(), &m[mask], m.is_undef_or_poison(operands[1]));
                steps.iter().map(|step| self.movement(from, step)).sum()
            }
            Op::Call(_) => match m.callee(inst).def() {
                Def::Asm(asm) if self.model.target == Subtarget::Nvptx => {
                    statements(&m[m[asm].text])
                }
                _ => self.intrinsic_call(m.called_intrinsic(inst)?, inst),
            },
            _ => return None,
        })
    }

    fn shape(&self, value: Value) -> Option<Shape> {
        let (ty, shape) = (self.m.ty(value), Shape::of(self.m, self.m.ty(value)));
        if shape.is_none() && self.m.is_single_value(ty) {
            self.estimated.set(true);
        }
        shape
    }

    fn estimate(&self, cost: u32) -> u32 {
        self.estimated.set(true);
        cost
    }

    fn is(&self, kind: CostKind) -> bool {
        self.model.kind == kind
    }

    fn registers(&self, shape: Shape) -> Registers {
        self.lowering.registers(shape)
    }
}

/// The instructions in a piece of PTX.
fn statements(assembly: &[u8]) -> u32 {
    let is_instruction = |statement: &&[u8]| {
        let first =
            statement.iter().find(|byte| !b"{}\x0b".contains(byte) && !byte.is_ascii_whitespace());
        first.is_some_and(|&first| first == b'@' || first.is_ascii_alphabetic())
            || statement.windows(7).any(|word| word == b".pragma")
    };
    assembly.split(|&byte| byte == b';').filter(is_instruction).count() as u32
}
