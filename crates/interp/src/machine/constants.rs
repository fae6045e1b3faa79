//! Constants, globals and their initialisers, and the arithmetic of addresses.

use wavepass_analysis::tracking::{GepIndex, gep_indices, pointer_alignment};
use wavepass_ir::{ApInt, CastOp, Constant, Def, Flags, Op, Value};

use super::{Device, Machine};
use crate::memory::{Memory, ObjectId, Request, Scope, Source, Span, narrowed, widened};
use crate::ops::{casts, float, integer};
use crate::scalar::{Scalars, regroup};
use crate::shape::leaves;
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

/// Aliases may lead to each other in a chain of any length.
const MAX_ALIASES: usize = 64;

impl Machine<'_> {
    /// The value of a constant. The globals that it mentions get their memory.
    pub fn evaluate(&mut self, value: Value) -> Stopping<Scalars> {
        let mut unfilled = Vec::new();
        let result = self.constant(value, &mut unfilled)?;
        while let Some((object, initializer)) = unfilled.pop() {
            self.initialise(self.memory.whole(object, 0), initializer, &mut unfilled)?;
        }
        Ok(result)
    }

    fn constant(
        &mut self,
        value: Value,
        unfilled: &mut Vec<(ObjectId, Value)>,
    ) -> Stopping<Scalars> {
        let m = self.m;
        let aliased = std::iter::successors(Some(value), |it| Some(m.operand(it.as_alias()?, 0)));
        let value = aliased.take(MAX_ALIASES).last().unwrap_or(value);
        let shape = leaves(m, m.ty(value)).map_err(Stop::not_modelled)?;
        let each = |make: fn(u32) -> Scalar| shape.iter().map(|leaf| make(leaf.width)).collect();
        Ok(match (value.def(), m.constant(value)) {
            _ if let Some(address) = self.fixed_lds.and_then(|it| it.address_of(m, value)) => {
                [Scalar::int(shape[0].width, address)].into_iter().collect()
            }
            (Def::Function(_) | Def::Variable(_), _) => {
                let object = self.global(value, shape[0], unfilled)?;
                [Scalar::int(shape[0].width, self.memory.object(object).address)]
                    .into_iter()
                    .collect()
            }
            _ if shape.is_empty() => Scalars::new(),
            (_, Some(Constant::Int(bits))) => [bits.clone().into()].into_iter().collect(),
            (_, Some(&Constant::Float(number))) => {
                [float::from_apfloat(number).into()].into_iter().collect()
            }
            (_, Some(Constant::Null)) => each(|width| Scalar::int(width, 0)),
            (_, Some(Constant::Undef)) => each(Scalar::undef),
            (_, Some(Constant::Poison)) => each(Scalar::poison),
            (_, Some(Constant::Bytes(bytes))) => {
                bytes.iter().map(|&byte| Scalar::int(8, byte.into())).collect()
            }
            (_, Some(Constant::Splat)) => self
                .constant(m.operand(value, 0), unfilled)?
                .iter()
                .cycle()
                .take(shape.len())
                .cloned()
                .collect(),
            (_, Some(Constant::Aggregate)) => {
                self.operands(value, unfilled)?.into_iter().flatten().collect()
            }
            (_, Some(Constant::Expr(expr))) => {
                let operands = self.operands(value, unfilled)?;
                self.expression(value, expr.op, &operands, &shape)?
            }
            _ => return Err(Stop::not_modelled("a constant of this kind")),
        })
    }

    fn operands(
        &mut self,
        value: Value,
        unfilled: &mut Vec<(ObjectId, Value)>,
    ) -> Stopping<Vec<Scalars>> {
        self.spend(1)?;
        self.m.operands(value).iter().map(|&operand| self.constant(operand, unfilled)).collect()
    }

    fn expression(
        &self,
        value: Value,
        op: Op,
        operands: &[Scalars],
        shape: &[Leaf],
    ) -> Stopping<Scalars> {
        let m = self.m;
        if op == Op::Cast(CastOp::BitCast) {
            return Ok(regroup(&operands[0], shape.len()));
        }
        let element = |(index, leaf): (usize, &Leaf)| {
            let inputs: Vec<&Scalar> =
                operands.iter().map(|all| &all[index.min(all.len() - 1)]).collect();
            match op {
                Op::Gep(_) => Ok(Gep::of(self, value)?.apply(&self.memory, &inputs)),
                Op::Binary(op) => integer::binary(op, m.flags(value), inputs[0], inputs[1]),
                Op::Cast(CastOp::AddrSpaceCast) => {
                    let from = m.address_space(m.scalar_type(m.ty(m.operand(value, 0))));
                    cast_address(self.device, inputs[0], from.unwrap_or(0), *leaf)
                }
                Op::Cast(op) => Ok(casts::resize(op, Flags::empty(), inputs[0], leaf.width)
                    .loosened_if(self.is_placed_freely(inputs[0]))),
                _ => Err(Stop::not_modelled("a constant of this kind")),
            }
        };
        shape.iter().enumerate().map(element).collect()
    }

    /// Whether `pointer` leads to an object whose address may be another in another program.
    pub fn is_placed_freely(&self, pointer: &Scalar) -> bool {
        let found = self.memory.find(pointer.low());
        found.is_some_and(|(object, _)| {
            !matches!(self.memory.object(object).source, Source::Parameter(_) | Source::FixedLds)
        })
    }

    /// A value that leaves the program.
    pub fn as_seen_outside(&self, leaf: Leaf, value: &Scalar) -> Scalar {
        value.clone().loosened_if(leaf.space.is_some() && self.is_placed_freely(value))
    }

    fn global(
        &mut self,
        global: Value,
        pointer: Leaf,
        unfilled: &mut Vec<(ObjectId, Value)>,
    ) -> Stopping<ObjectId> {
        let m = self.m;
        let scope = self
            .device
            .scope(pointer.space.unwrap_or(0))
            .filter(|&it| it == Scope::Group)
            .unwrap_or(Scope::Grid);
        let variable = global.as_variable();
        let mut size = variable
            .map(|it| m[it].ty)
            .filter(|&ty| m.is_sized(ty))
            .map_or(0, |ty| m.alloc_size(ty));
        // The arrays that are sized at launch all start at the same address.
        let is_dynamic = scope == Scope::Group && size == 0 && variable.is_some();
        const DYNAMIC: &str = "dynamic shared memory";
        if let Some(&known) =
            if is_dynamic { self.provided.get(DYNAMIC) } else { self.globals.get(&global) }
        {
            return Ok(known);
        }
        let mut align = pointer_alignment(m, global).bytes();
        if is_dynamic {
            (size, align) = (self.geometry.shared_bytes.into(), align.max(16));
        } else if scope == Scope::Grid {
            // Front ends access the fields of packed variables as if the loader aligned those.
            align = align.max(16);
        }
        let id = self.memory.allocate(Request {
            source: Source::Value(global),
            scope,
            size,
            align,
            copies: 1,
            pointer_bits: pointer.width,
        })?;
        self.globals.insert(global, id);
        self.provided.extend(is_dynamic.then_some((DYNAMIC, id)));
        if let Some(variable) = variable.filter(|_| scope == Scope::Grid) {
            let object = self.memory.object_mut(id);
            (object.is_constant, object.is_known) =
                (m[variable].constant, !m.is_declaration(variable));
            unfilled.extend(m.initializer(variable).map(|initializer| (id, initializer)));
            // Padding is emitted as zeros.
            self.memory.fill(self.memory.whole(id, 0), &Scalar::int(8, 0));
        }
        Ok(id)
    }

    fn initialise(
        &mut self,
        span: Span,
        value: Value,
        unfilled: &mut Vec<(ObjectId, Value)>,
    ) -> Stopping {
        let (m, ty) = (self.m, self.m.ty(value));
        let span = span.part(0, m.store_size(ty) as usize);
        match m.constant(value) {
            Some(Constant::Null) => {}
            Some(Constant::Undef) => _ = self.memory.fill(span, &Scalar::undef(8)),
            Some(Constant::Poison) => _ = self.memory.fill(span, &Scalar::poison(8)),
            Some(Constant::Bytes(bytes)) => (0..).zip(bytes).for_each(|(at, &byte)| {
                _ = self.memory.write(span, at, &Scalar::int(8, byte.into()))
            }),
            Some(Constant::Aggregate) if m.is_aggregate(ty) => {
                let layout = m.as_struct(ty).map(|_| m.struct_layout(ty));
                for (index, &element) in m.operands(value).iter().enumerate() {
                    let offset = layout
                        .as_ref()
                        .map_or(index as u64 * m.alloc_size(m.ty(element)), |it| it.offsets[index]);
                    self.initialise(span.part(offset as usize, 0), element, unfilled)?;
                }
            }
            _ => {
                let values = self.constant(value, unfilled)?;
                self.put(span, &leaves(m, ty).map_err(Stop::not_modelled)?, &values);
            }
        }
        Ok(())
    }
}

/// The arithmetic of one `getelementptr`.
pub struct Gep {
    steps: Vec<GepIndex>,
    flags: Flags,
    index_bits: u32,
}

impl Gep {
    pub fn of(machine: &Machine, gep: Value) -> Stopping<Self> {
        let m = machine.m;
        let steps: Vec<GepIndex> = gep_indices(m, gep).collect();
        if steps.iter().any(|step| matches!(step, GepIndex::Element { scalable: true, .. })) {
            return Err(Stop::not_modelled("a scalable vector"));
        }
        Ok(Self { steps, flags: m.flags(gep), index_bits: m.scalar_bits(m.index_type(m.ty(gep))) })
    }

    /// `operands` are the base and the indices.
    pub fn apply(&self, memory: &Memory, operands: &[&Scalar]) -> Scalar {
        let (base, bits) = (operands[0], self.index_bits.min(64));
        // In 128 bits, no step can overflow unnoticed.
        let (start, limit) = (i128::from(base.bits.zext_or_trunc(bits).low_u64()), 1i128 << bits);
        let is_signed = |number: i128| (-limit / 2..limit / 2).contains(&number);
        let home = (self.flags.contains(Flags::INBOUNDS) && base.width() <= 64)
            .then(|| memory.find(base.low()));
        let is_outside = |offset: i128| match home {
            None => false,
            Some(None) => true,
            Some(Some((object, at))) => {
                let (object, place) =
                    (memory.object(object), i128::from(at).saturating_add(offset));
                let is_outside = object.is_known && !(0..=i128::from(object.size)).contains(&place);
                if is_outside && let Source::Parameter(parameter) = object.source {
                    memory.overshoot.set(u64::try_from(place).ok().map(|bytes| (parameter, bytes)));
                }
                is_outside
            }
        };
        let (mut offset, mut unsigned, mut is_broken) = (0i128, start, false);
        for (step, index) in self.steps.iter().zip(&operands[1..]) {
            let (count, stride) = match *step {
                GepIndex::Field(bytes) => (ApInt::one(bits), bytes),
                GepIndex::Element { stride, .. } => (index.bits.sext_or_trunc(bits), stride),
            };
            if count.is_zero() && index.bits.is_zero() {
                continue;
            }
            let scaled = i128::from(count.to_i64().unwrap_or(0)).saturating_mul(stride.into());
            unsigned =
                unsigned.saturating_add(i128::from(count.low_u64()).saturating_mul(stride.into()));
            let is_moved = scaled != 0 && is_outside(offset);
            offset = offset.wrapping_add(scaled);
            is_broken |= is_moved
                || scaled != 0 && is_outside(offset)
                || self.flags.contains(Flags::NUW)
                    && (unsigned >= limit
                        || index.width() > bits && index.bits.active_bits() > bits)
                || self.flags.contains(Flags::NUSW)
                    && (index.bits.significant_bits() > bits
                        || !is_signed(scaled)
                        || !is_signed(offset)
                        || !(0..limit).contains(&start.wrapping_add(offset)));
        }
        let low = ApInt::new(bits, start.wrapping_add(offset) as u64);
        let address = if base.width() == bits { low } else { base.bits.insert_bits(&low, 0) };
        Scalar::derived(address, operands).poisoned_if(is_broken)
    }
}

pub fn cast_address(device: Device, pointer: &Scalar, from: u32, to: Leaf) -> Stopping<Scalar> {
    let (address, space) = (pointer.low(), to.space.unwrap_or(0));
    let bits = match (pointer.width(), to.width) {
        (128, 160) => return Ok(pointer.rearranged(|it| it.zext(160).shl(32))),
        (..=64, ..=64) if address == device.null(from) => device.null(space),
        (old, new) if old == new => return Ok(pointer.clone()),
        (32, 64) => widened(address),
        (64, 32) => match narrowed(address) {
            Some(short) => short,
            None if device.scope(space) == Some(Scope::Grid) => {
                return Err(Stop::not_modelled("a cast to a 32-bit pointer into global memory"));
            }
            None => return Ok(Scalar::tainted(ApInt::zero(32), &[pointer]).poisoned_if(true)),
        },
        _ => return Err(Stop::not_modelled("a cast between these address spaces")),
    };
    Ok(Scalar::derived(ApInt::new(to.width, bits), &[pointer]))
}
