//! What each operation computes, as LLVM's language reference defines it.
//!
//! This knows nothing of control flow or memory. It never asks the constant folder or the
//! simplifier, since it would then agree with their mistakes.

mod choices;
mod float;
mod integer;
mod lanes;
mod promises;

use wavepass_ir::{ApInt, CastOp, Constant, Inst, Intrinsic, Module, Op, Type, Value};

pub use self::choices::Choices;
pub use self::float::{FloatMode, from_bits, to_bits};
pub use self::lanes::regroup;
pub use self::promises::keep_promises;

/// The bits of a scalar, or `None` for poison.
pub type Lane = Option<ApInt>;

/// The scalars of a value, in order, with vectors and aggregates flattened.
pub type Lanes = Vec<Lane>;

/// Why there is no result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stop {
    Undefined,
    /// An operation or a type that has no meaning here.
    Unknown,
}

/// The operations of one run of one function.
pub struct Semantics<'a> {
    pub m: &'a Module,
    pub mode: FloatMode,
    pub choices: &'a mut Choices,
}

/// The type of each lane of a value.
pub fn lane_types(m: &Module, ty: Type) -> Vec<Type> {
    match m.element_count(ty) {
        Some(count) => (0..count)
            .flat_map(|index| m.element_type(ty, index))
            .flat_map(|element| lane_types(m, element))
            .collect(),
        None if ty == Type::VOID => Vec::new(),
        None => vec![ty],
    }
}

impl Semantics<'_> {
    /// `undef` is chosen anew each time that it is read.
    pub fn constant(&mut self, value: Value) -> Result<Lanes, Stop> {
        let m = self.m;
        let types = lane_types(m, m.ty(value));
        let widths = types.iter().map(|&ty| m.size_in_bits(ty) as u32);
        Ok(match m.constant(value).ok_or(Stop::Unknown)? {
            Constant::Int(int) => vec![Some(int.clone())],
            Constant::Float(float) => vec![Some(float::to_bits(*float))],
            Constant::Null => widths.map(|bits| Some(ApInt::zero(bits))).collect(),
            Constant::Poison => vec![None; types.len()],
            Constant::Undef => widths.map(|bits| Some(self.choices.bits(bits))).collect(),
            Constant::Bytes(bytes) => {
                bytes.iter().map(|&byte| Some(ApInt::new(8, byte.into()))).collect()
            }
            Constant::Splat => {
                vec![self.constant(m.operand(value, 0))?.swap_remove(0); types.len()]
            }
            Constant::Aggregate => {
                let elements = m.operands(value).iter().map(|&element| self.constant(element));
                elements.collect::<Result<Vec<_>, _>>()?.concat()
            }
            _ => return Err(Stop::Unknown),
        })
    }

    /// The result of an instruction that is a function of its operands. Those of a call are its
    /// arguments, and that of a phi is the value for the edge taken.
    pub fn apply(&mut self, inst: Inst, operands: &[Lanes]) -> Result<Lanes, Stop> {
        let m = self.m;
        if let Some(moved) = lanes::rearrange(m, inst, operands) {
            return Ok(moved);
        }
        if let Some(intrinsic) = m.called_intrinsic(inst) {
            if let Some(step) = integer::reduction_step(intrinsic) {
                let lanes = operands[0].iter().cloned();
                return Ok(vec![lanes.reduce(|a, b| Some(step(&a?, &b?))).flatten()]);
            }
            if let Some((op, signed)) = integer::overflow_test(intrinsic) {
                let pairs = operands[0].iter().zip(&operands[1]).map(|(a, b)| match (a, b) {
                    (Some(a), Some(b)) => {
                        let (result, overflows) = integer::wrapping(op, a, b, signed);
                        (Some(result), Some(ApInt::from_bool(overflows)))
                    }
                    _ => (None, None),
                });
                let (results, overflows): (Lanes, Lanes) = pairs.unzip();
                return Ok([results, overflows].concat());
            }
            if intrinsic == Intrinsic::ASSUME {
                let holds = operands[0][0].as_ref().is_some_and(ApInt::is_one);
                return if holds { Ok(Vec::new()) } else { Err(Stop::Undefined) };
            }
        }
        // A scalar among vectors, such as the condition of a `select`, serves every lane.
        let lane = |(index, ty): (usize, Type)| {
            let scalars = operands.iter().map(|lanes| lanes[index % lanes.len()].clone());
            self.scalar(inst, ty, &scalars.collect::<Lanes>())
        };
        let types = lane_types(m, m.ty(inst));
        if types.is_empty() || operands.iter().any(Vec::is_empty) {
            return Err(Stop::Unknown);
        }
        types.into_iter().enumerate().map(lane).collect()
    }

    /// One lane, of type `ty`, of the result.
    fn scalar(&mut self, inst: Inst, ty: Type, operands: &[Lane]) -> Result<Lane, Stop> {
        let m = self.m;
        let (op, flags, bits) = (m[inst].op, m[inst].flags, m.size_in_bits(ty) as u32);
        let passed_on = match (op, operands) {
            (Op::Freeze, [value]) => {
                return Ok(Some(value.clone().unwrap_or_else(|| self.choices.bits(bits))));
            }
            (Op::Binary(op), [a, b]) if integer::traps(op, a, b) => return Err(Stop::Undefined),
            (Op::Phi, [value]) => Some(value),
            (Op::Select, [Some(test), yes, no]) => Some(if test.is_one() { yes } else { no }),
            _ => None,
        };
        if let Some(lane) = passed_on {
            return Ok(match m.float_kind(ty) {
                Some(kind) => lane.as_ref().and_then(|lane| self.pass_float(kind, flags, lane)),
                None => lane.clone(),
            });
        }
        let Some(operands) = operands.iter().cloned().collect::<Option<Vec<ApInt>>>() else {
            return Ok(None);
        };
        if m.is_float(ty) || m.is_float_like(m.ty(m.operand(inst, 0))) {
            return self.float(inst, &operands);
        }
        Ok(match (op, &operands[..]) {
            (Op::Binary(op), [a, b]) => integer::binary(op, flags, a, b),
            (Op::ICmp(predicate), [a, b]) => integer::compare(predicate, flags, a, b),
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), [value]) => {
                integer::resize(op, flags, value, bits)
            }
            _ => {
                integer::intrinsic(m.called_intrinsic(inst).ok_or(Stop::Unknown)?, &operands, bits)?
            }
        })
    }
}
