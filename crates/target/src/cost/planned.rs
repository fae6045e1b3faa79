//! The cost of operations that are no instructions yet, by their types alone.

use wavepass_ir::{Intrinsic, Module, Type};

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

    /// An intrinsic whose result and `count` operands have type `ty`.
    pub fn intrinsic_cost(&self, m: &Module, intrinsic: Intrinsic, ty: Type, count: u32) -> u32 {
        self.priced(m, ty, 1, &|pricer, shape| match intrinsic {
            Intrinsic::CTLZ | Intrinsic::CTTZ if shape.len() == 1 && pricer.amdgpu().is_some() => 1,
            _ => pricer.on_operands(intrinsic, shape, count),
        })
    }
}
