//! Picks the rule for an instruction, and reads those that only compute.

use smallvec::SmallVec;
use wavepass_ir::{
    CastOp, Flags, FloatPredicate, Inst, IntPredicate, MAX_EXPANDED_ELEMENTS, Module, Op, Type,
    Value, Values,
};

use super::record::{Record, item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::choices::{
    CASTS, FIRST_INT_PREDICATE, FLOAT_OPERATORS, INT_OPERATORS, decode_flags,
};
use crate::codes::inst as codes;

/// An instruction in no block yet, and its type.
pub(super) type Made = Result<(Inst, TypeId)>;

const MISFIT: &str = "the operands of an instruction do not fit it";

pub(super) fn binary_operator(module: &Module, code: u64, ty: Type) -> Result<Op> {
    let op = match module.is_float_like(ty) {
        true => FLOAT_OPERATORS.decode(code).flatten(),
        false => INT_OPERATORS.decode(code),
    };
    Ok(Op::Binary(op.ok_or("LLVM 22 has no such operator")?))
}

pub(super) fn comparison(code: u64) -> Result<Op> {
    let op = match code.checked_sub(FIRST_INT_PREDICATE) {
        Some(index) => item(IntPredicate::ALL, index).copied().map(Op::ICmp),
        None => item(FloatPredicate::ALL, code).copied().map(Op::FCmp),
    };
    Ok(op.ok_or("LLVM 22 has no such predicate")?)
}

impl Reader<'_> {
    pub(super) fn instruction(&mut self, code: u64, mut record: Record) -> Made {
        use codes::*;
        match code {
            CALL | INVOKE | CALL_BR => self.call(code, record),
            LOAD | ATOMIC_LOAD => self.load(code == ATOMIC_LOAD, record),
            STORE | ATOMIC_STORE | OLD_STORE | OLD_ATOMIC_STORE => self.store(code, record),
            ALLOCA => self.alloca(record),
            CMPXCHG | OLD_CMPXCHG => self.compare_exchange(code == OLD_CMPXCHG, record),
            ATOMIC_RMW | OLD_ATOMIC_RMW => self.atomic_rmw(code == OLD_ATOMIC_RMW, record),
            FENCE => self.fence(record),
            PHI => self.phi(record),
            GEP | OLD_GEP | OLD_INBOUNDS_GEP => self.gep(code, record),
            CAST => self.cast(record),
            BINARY => {
                let (operands, ty, id) = self.operand_pair(&mut record)?;
                let op = binary_operator(&self.module, record.number()?, ty)?;
                self.computed(op, record.or_zero(), (ty, id), &operands)
            }
            COMPARE | OLD_COMPARE => {
                let (operands, compared, _) = self.operand_pair(&mut record)?;
                let (op, ty) = (comparison(record.number()?)?, self.module.compare_type(compared));
                self.computed(op, record.or_zero(), (ty, TypeId::UNKNOWN), &operands)
            }
            SELECT | OLD_SELECT => {
                let ([yes, no], ty, id) = self.operand_pair(&mut record)?;
                let condition = match code {
                    SELECT => self.operand(&mut record)?,
                    _ => self.operand_of_type(&mut record, Type::I1)?,
                };
                self.computed(Op::Select, record.or_zero(), (ty, id), &[condition, yes, no])
            }
            NEGATE | FREEZE => {
                let (value, id) = self.typed_operand(&mut record)?;
                let (op, flags) = match (code, record.0) {
                    (FREEZE, _) => (Op::Freeze, 0),
                    (_, [0, flags @ ..]) => (Op::FNeg, Record(flags).or_zero()),
                    _ => return Err("LLVM 22 has no such operator".into()),
                };
                self.computed(op, flags, (self.module.ty(value), id), &[value])
            }
            VA_ARG => {
                let (list_type, _) = self.value_type(record.number()?)?;
                let list = self.operand_of_type(&mut record, list_type)?;
                self.computed(Op::VaArg, 0, self.value_type(record.number()?)?, &[list])
            }
            EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE => self.vector_inst(code, record),
            EXTRACT_VALUE | INSERT_VALUE => self.aggregate_inst(code == INSERT_VALUE, record),
            _ => self.control_inst(code, record),
        }
    }

    /// Two operands of one type.
    #[inline]
    fn operand_pair(&mut self, record: &mut Record) -> Result<([Value; 2], Type, TypeId)> {
        let (left, id) = self.typed_operand(record)?;
        let ty = self.module.ty(left);
        Ok(([left, self.operand_of_type(record, ty)?], ty, id))
    }

    fn computed(
        &mut self,
        op: Op,
        flags: u64,
        (ty, id): (Type, TypeId),
        operands: &[Value],
    ) -> Made {
        let fits =
            ty != Type::METADATA && wavepass_verify::computes(&self.module, op, operands, ty);
        require(fits, MISFIT)?;
        let inst = self.module.new_inst(op, ty, operands);
        if flags != 0 {
            let takes_fast_math = match op {
                Op::Cast(cast) => matches!(cast, CastOp::FPTrunc | CastOp::FPExt),
                _ => matches!(op, Op::FCmp(_)) || self.module.takes_fast_math(ty),
            };
            let refused = if takes_fast_math { Flags::empty() } else { Flags::FAST };
            self.module[inst].flags = decode_flags(op, flags) - refused;
        }
        Ok((inst, id))
    }

    /// Before `addrspacecast`, a `bitcast` did that.
    pub(super) fn is_old_address_space_cast(&self, cast: CastOp, value: Value, to: Type) -> bool {
        let (module, from) = (&self.module, self.module.ty(value));
        cast == CastOp::BitCast && from != to && module.is_ptr(from) && module.is_ptr(to)
    }

    fn cast(&mut self, mut record: Record) -> Made {
        let value = self.operand(&mut record)?;
        let (ty, id) = self.value_type(record.number()?)?;
        let cast = CASTS.decode(record.number()?).ok_or("LLVM 22 has no such cast")?;
        if !self.is_old_address_space_cast(cast, value, ty) {
            return self.computed(Op::Cast(cast), record.or_zero(), (ty, id), &[value]);
        }
        let address = self.module.new_inst(Op::Cast(CastOp::PtrToInt), Type::I64, &[value]);
        self.append(address);
        self.body.insts.push(address);
        self.computed(Op::Cast(CastOp::IntToPtr), 0, (ty, id), &[address.into()])
    }

    fn gep(&mut self, code: u64, mut record: Record) -> Made {
        let (flags, written) = match code {
            codes::GEP => (record.number()?, Some(self.any_type(record.number()?)?)),
            _ => ((code == codes::OLD_INBOUNDS_GEP).into(), None),
        };
        let (base, base_id) = self.typed_operand(&mut record)?;
        let (source, mut part_id) = match written {
            Some(written) => written,
            None if self.module.is_vector(self.module.ty(base)) => {
                self.types.pointee(self.types.part(base_id, 0))?
            }
            None => self.types.pointee(base_id)?,
        };
        let mut operands = Values::from_slice(&[base]);
        while !record.is_empty() {
            operands.push(self.operand(&mut record)?);
        }
        require(self.module.is_ptr_like(self.module.ty(base)), MISFIT)?;
        let mut part = source;
        for &index in operands.iter().skip(2) {
            let field = self.module.as_struct(part).and(self.module.int_or_splat(index));
            part_id = self.types.part(part_id, field.map_or(0, |field| field.low_u64() as usize));
            part = self.module.gep_step(part, index).ok_or(MISFIT)?;
        }
        let ty = self.module.gep_type(&operands);
        let mut id = self.types.derive(self.module.scalar_type(ty), part_id);
        if self.module.is_vector(ty) {
            id = self.types.derive(ty, id);
        }
        self.computed(Op::Gep(source), flags, (ty, id), &operands)
    }

    /// For a vector that may have to be spelt out lane by lane.
    pub(super) fn require_few_lanes(&self, ty: Type) -> Result<()> {
        require(
            self.module.as_vector(ty).is_none_or(|it| u64::from(it.len) <= MAX_EXPANDED_ELEMENTS),
            "this vector has over 2^20 lanes, which is the limit",
        )
    }

    pub(super) fn shuffle(&mut self, left: Value, mask: Value) -> Result<Op> {
        self.require_few_lanes(self.module.ty(mask))?;
        let lanes = self.module.shuffle_mask(self.module.ty(left), mask).ok_or(MISFIT)?;
        self.spend(lanes.len())?;
        Ok(Op::ShuffleVector(self.module.indices(&lanes)))
    }

    fn vector_inst(&mut self, code: u64, mut record: Record) -> Made {
        let (vector, id) = self.typed_operand(&mut record)?;
        let ty = self.module.ty(vector);
        let lane = (self.module.scalar_type(ty), self.types.part(id, 0));
        let second = match code {
            codes::EXTRACT_ELEMENT => {
                let index = self.operand(&mut record)?;
                return self.computed(Op::ExtractElement, 0, lane, &[vector, index]);
            }
            codes::INSERT_ELEMENT => self.operand_of_type(&mut record, lane.0)?,
            _ => self.operand_of_type(&mut record, ty)?,
        };
        let third = self.operand(&mut record)?;
        if code == codes::INSERT_ELEMENT {
            return self.computed(Op::InsertElement, 0, (ty, id), &[vector, second, third]);
        }
        let op = self.shuffle(vector, third)?;
        let result = self.module.with_scalar_type(self.module.ty(third), lane.0);
        self.computed(op, 0, (result, id), &[vector, second])
    }

    fn aggregate_inst(&mut self, inserts: bool, mut record: Record) -> Made {
        let (aggregate, id) = self.typed_operand(&mut record)?;
        let inserted = if inserts { Some(self.operand(&mut record)?) } else { None };
        let path: SmallVec<[u32; 4]> = record.0.iter().map(|&index| index as u32).collect();
        require(!path.is_empty(), MISFIT)?;
        let (ty, indices) = (self.module.ty(aggregate), self.module.indices(&path));
        if let Some(inserted) = inserted {
            return self.computed(Op::InsertValue(indices), 0, (ty, id), &[aggregate, inserted]);
        }
        let (mut part, mut part_id) = (ty, id);
        for index in path {
            let field = if self.module.as_struct(part).is_some() { index as usize } else { 0 };
            part_id = self.types.part(part_id, field);
            part = self.module.extracted_type(part, &[index]).ok_or(MISFIT)?;
        }
        self.computed(Op::ExtractValue(indices), 0, (part, part_id), &[aggregate])
    }
}
