//! The cost of conversions.

use wavepass_ir::{CastOp, Inst, Op, Value};

use super::untargeted::is_free_cast;
use super::{EXPENSIVE, Pricer};
use crate::lowering::{Action, Node};
use crate::shape::Shape;

/// What is known of a cast besides its types.
#[derive(Clone, Copy, Default)]
struct Context {
    exists: bool,
    of_load: bool,
}

impl Pricer<'_> {
    pub fn cast_instruction(&self, op: CastOp, cast: Inst) -> Option<u32> {
        let (m, source) = (self.m, self.m.operand(cast, 0));
        let space = |value: Value| m.address_space(m.scalar_type(m.ty(value)));
        if op == CastOp::AddrSpaceCast
            && self.model.target.is_free_cast(space(source)?, space(cast.into())?)
        {
            return Some(0);
        }
        let context = Context { exists: true, of_load: matches!(m.op(source), Some(Op::Load(_))) };
        Some(self.cast_in(context, op, self.shape(source)?, self.shape(cast.into())?))
    }

    pub fn cast(&self, op: CastOp, from: Shape, to: Shape) -> u32 {
        self.cast_in(Context::default(), op, from, to)
    }

    fn cast_in(&self, context: Context, op: CastOp, from: Shape, to: Shape) -> u32 {
        let (source, result) = (self.registers(from), self.registers(to));
        let as_many = source.count == result.count;
        let fills_same_registers = as_many && source.shape.bits() == result.shape.bits();
        let is_scalar_int = |shape: Shape| !shape.is_vector() && !shape.is_float();
        let is_relabelling = fills_same_registers && is_scalar_int(from) == is_scalar_int(to);
        let joins_load =
            |signed| context.of_load && self.lowering.extends_while_loading(from, to, signed);
        let is_free = match op {
            _ if is_free_cast(self.m, op, from, to) => true,
            CastOp::Trunc => {
                let (wide, narrow) = (source.shape.bits(), result.shape.bits());
                let drops_registers =
                    self.amdgpu().is_some() && narrow < wide && narrow.is_multiple_of(32);
                is_relabelling || drops_registers
            }
            CastOp::BitCast => is_relabelling,
            CastOp::ZExt => {
                let gpu = self.amdgpu();
                gpu.is_some_and(|gpu| gpu.extends_register_freely(source.shape, result.shape))
                    || context.exists && gpu.is_some_and(|gpu| gpu.extends_lanes_freely(from, to))
                    || joins_load(false)
            }
            CastOp::SExt => joins_load(true),
            _ => false,
        };
        let action = self.lowering.action(Node::of_cast(op), result.shape);
        match (from.is_vector(), to.is_vector()) {
            _ if is_free => 0,
            _ if as_many && action.is_direct() => source.count,
            (false, false) if action == Action::Expanded => EXPENSIVE,
            (false, false) => 1,
            (true, false) | (false, true) => self.unpacking(from) + self.packing(to),
            _ if fills_same_registers && op == CastOp::SExt => 2 * source.count,
            _ if fills_same_registers && (op == CastOp::ZExt || action != Action::Expanded) => {
                source.count
            }
            _ => self.vector_cast_in_pieces(context, op, from, to),
        }
    }

    fn vector_cast_in_pieces(&self, context: Context, op: CastOp, from: Shape, to: Shape) -> u32 {
        let halved = [from, to].map(|shape| self.lowering.is_halved(shape));
        if halved.contains(&true) && from.len().is_multiple_of(2) && to.len().is_multiple_of(2) {
            let half = |shape: Shape| shape.with_len(shape.len() / 2);
            let splitting = u32::from(halved.contains(&false) && self.amdgpu().is_none());
            splitting + 2 * self.cast_in(context, op, half(from), half(to))
        } else {
            let each = self.cast_in(context, op, from.scalar(), to.scalar());
            self.unpacking(to) + to.len() * each + self.packing(to)
        }
    }
}
