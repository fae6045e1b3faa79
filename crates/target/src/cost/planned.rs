//! The cost of operations that are no instructions yet, by their types alone.

use wavepass_ir::{BinOp, CastOp, Intrinsic, Module, Op, Type};

use super::untargeted::is_free_cast;
use super::vectors::Movement;
use super::{CostModel, Pricer};
use crate::shape::Shape;

impl CostModel {
    /// What `price` says of `ty`, or `untargeted` where there is no target to ask.
    fn priced(
        &self,
        m: &Module,
        ty: Type,
        untargeted: u32,
        price: &dyn Fn(&Pricer, Shape) -> u32,
    ) -> u32 {
        let priced = self.pricer(m).zip(Shape::of(m, ty));
        priced.map_or(untargeted, |(pricer, shape)| price(&pricer, shape))
    }

    /// A negation, a binary operation, a comparison or a `select`, on values of type `ty`.
    pub fn operation_cost(&self, m: &Module, op: Op, ty: Type) -> u32 {
        match op {
            Op::Binary(op) => self.binary_cost(m, op, ty),
            Op::Select => self.select_cost(m, ty),
            Op::FNeg => self.priced(m, ty, 1, &|pricer, shape| pricer.negation(shape, &[])),
            _ => self.priced(m, ty, 1, &|pricer, shape| pricer.compare(shape)),
        }
    }

    pub fn cast_cost(&self, m: &Module, op: CastOp, from: Type, to: Type) -> u32 {
        let Some(result) = Shape::of(m, to) else { return 1 };
        let is_free = match op {
            CastOp::BitCast => from == to,
            _ => Shape::of(m, from).is_some_and(|shape| is_free_cast(m, op, shape, result)),
        };
        self.priced(m, from, u32::from(!is_free), &|pricer, shape| pricer.cast(op, shape, result))
    }

    /// Reading or writing one lane of a vector. `lane` is `None` if it is not a constant.
    pub fn lane_cost(&self, m: &Module, vector: Type, lane: Option<u32>) -> u32 {
        self.priced(m, vector, 1, &|pricer, shape| pricer.lane_access(shape, lane))
    }

    /// A shuffle of two vectors of type `source`.
    pub fn shuffle_cost(&self, m: &Module, source: Type, mask: &[u32]) -> u32 {
        self.priced(m, source, 1, &|pricer, shape| {
            pricer.movement(shape, &Movement::of_planned(shape.len(), mask))
        })
    }

    pub fn load_cost(&self, m: &Module, ty: Type, space: u32) -> u32 {
        self.priced(m, ty, 1, &|pricer, shape| {
            let of_bytes = pricer.amdgpu().and_then(|gpu| gpu.byte_transfer(shape, space));
            of_bytes.unwrap_or_else(|| pricer.transfer(shape, false))
        })
    }

    /// Combining the lanes of a vector of integers by `op`.
    pub fn reduction_cost(&self, m: &Module, op: BinOp, vector: Type) -> u32 {
        self.priced(m, vector, 1, &|pricer, shape| pricer.reduction_by(op, shape))
    }

    /// An intrinsic whose result and `count` operands have type `ty`.
    pub fn intrinsic_cost(&self, m: &Module, intrinsic: Intrinsic, ty: Type, count: u32) -> u32 {
        self.priced(m, ty, 1, &|pricer, shape| match intrinsic {
            Intrinsic::CTLZ | Intrinsic::CTTZ if shape.len() == 1 && pricer.amdgpu().is_some() => 1,
            Intrinsic::CTLZ if shape.len() == 1 && self.target == crate::Subtarget::Nvptx => 1,
            _ => pricer.on_operands(intrinsic, shape, count),
        })
    }
}
