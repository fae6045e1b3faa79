//! Constants with operands, which may come later in the file. Each is made at its first use, and
//! one that LLVM 22 has no expression for becomes instructions there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{
    ApInt, Block, CastOp, ConstExpr, Constant, Flags, MAX_NESTING, Op, Position, Type, Value,
    Values,
};

use super::instructions::{binary_operator, comparison};
use super::record::Record;
use super::values::Slot;
use super::{Reader, Result, require};
use crate::codes::choices::{CASTS, decode_flags};
use crate::codes::constant as codes;

/// Shared operands are printed at each use, so a few records can describe more than can be printed.
const MAX_PRINTED_PARTS: u32 = 1 << 24;
const TOO_DEEP: &str = "a constant contains itself, or nests over 256 deep, which is the limit";
const INVALID: &str = "the operands of a constant do not fit it";

#[derive(Clone)]
enum Form {
    Aggregate,
    Expression(ConstExpr),
    /// Its mask is the last operand.
    Shuffle,
    BlockAddress(u64),
    Wrapper(Constant),
}

#[derive(Clone)]
pub(super) struct Recipe {
    form: Form,
    ty: Type,
    operands: SmallVec<[u32; 4]>,
}

/// How large a constant is in print.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    parts: u32,
    depth: u32,
}

impl Reader<'_> {
    pub(super) fn recipe(&mut self, code: u64, record: Record, ty: Type) -> Result<Recipe> {
        use codes::*;
        let plain = |op| Form::Expression(ConstExpr::new(op, Flags::empty()));
        let (form, operands): (Form, &[u64]) = match (code, record.0) {
            (GEP | RANGED_GEP | OLD_GEP | OLD_INBOUNDS_GEP | OLD_RANGED_GEP, _) => {
                return self.gep_recipe(code, record, ty);
            }
            (AGGREGATE, elements) => (Form::Aggregate, elements),
            (CAST, &[op, _, value, ..]) => {
                (plain(Op::Cast(CASTS.decode(op).ok_or("LLVM 22 has no such cast")?)), &[value])
            }
            (BINARY, &[op, left, right, ref flags @ ..]) => {
                let op = binary_operator(&self.module, op, ty)?;
                let flags = decode_flags(op, Record(flags).or_zero());
                let flags = flags & (Flags::NUW | Flags::NSW | Flags::EXACT);
                (Form::Expression(ConstExpr::new(op, flags)), &[left, right])
            }
            (NEGATE, &[_, value]) => (plain(Op::FNeg), &[value]),
            (SELECT, operands) => (plain(Op::Select), operands),
            (COMPARE, &[_, left, right, predicate]) => {
                (plain(comparison(predicate)?), &[left, right])
            }
            (EXTRACT_ELEMENT, &[_, vector, .., index]) => {
                (plain(Op::ExtractElement), &[vector, index])
            }
            (INSERT_ELEMENT, &[vector, lane, .., index]) => {
                (plain(Op::InsertElement), &[vector, lane, index])
            }
            (SHUFFLE, operands) | (RESIZING_SHUFFLE, [_, operands @ ..]) => {
                (Form::Shuffle, operands)
            }
            (BLOCK_ADDRESS, &[_, function, block]) => (Form::BlockAddress(block), &[function]),
            (DSO_LOCAL_EQUIVALENT, &[_, global]) => {
                (Form::Wrapper(Constant::DsoLocalEquivalent), &[global])
            }
            (NO_CFI, &[_, global]) => (Form::Wrapper(Constant::NoCfi), &[global]),
            (PTR_AUTH | OLD_PTR_AUTH, operands) => (Form::Wrapper(Constant::PtrAuth), operands),
            _ => return Err(format!("LLVM 22 has no constant {code} of this length").into()),
        };
        Ok(Recipe { form, ty, operands: operands.iter().map(|&number| number as u32).collect() })
    }

    fn gep_recipe(&mut self, code: u64, mut record: Record, ty: Type) -> Result<Recipe> {
        let is_old = matches!(code, codes::OLD_GEP | codes::OLD_INBOUNDS_GEP);
        let (source, _) = if is_old && record.len().is_multiple_of(2) {
            let (base, id) = self.any_type(record.clone().number()?)?;
            self.types.pointee(if self.module.is_vector(base) {
                self.types.part(id, 0)
            } else {
                id
            })?
        } else {
            self.any_type(record.number()?)?
        };
        let flags = match code {
            codes::OLD_GEP => 0,
            codes::OLD_INBOUNDS_GEP => 1,
            // The rest was the index that `inrange` stood on, which has no equal today.
            codes::OLD_RANGED_GEP => record.number()? & 1,
            _ => record.number()?,
        };
        let in_range: Option<Box<(ApInt, ApInt)>> =
            if code == codes::RANGED_GEP { Some(Box::new(record.range()?)) } else { None };
        let op = Op::Gep(source);
        let form = Form::Expression(ConstExpr { op, flags: decode_flags(op, flags), in_range });
        let operands = record.0.as_chunks().0.iter().map(|&[_, number]| number as u32).collect();
        Ok(Recipe { form, ty, operands })
    }

    /// Makes a constant after its operands, first to last. Instructions go to the end of `host`.
    pub(super) fn make_constant(&mut self, number: u32, host: Option<Block>) -> Result<Value> {
        // Instructions serve one use only, so the table does not keep them.
        let mut expanded: FxHashMap<u32, Value> = FxHashMap::default();
        let mut open: Vec<(u32, usize, Values)> = Vec::new();
        let mut wanted = number;
        loop {
            let mut made = match self.values.slot(wanted.into())? {
                Slot::Made(value) => Some(value),
                Slot::Unmade(_) if expanded.contains_key(&wanted) => Some(expanded[&wanted]),
                Slot::Unmade(recipe) => {
                    require(open.len() < MAX_NESTING as usize, TOO_DEEP)?;
                    open.push((wanted, recipe, Values::new()));
                    None
                }
            };
            wanted = loop {
                let Some((_, recipe, operands)) = open.last_mut() else {
                    return Ok(made.expect("the last to be made is the one that was asked for"));
                };
                operands.extend(made);
                if let Some(&next) = self.values.recipes[*recipe].operands.get(operands.len()) {
                    break next;
                }
                let (number, recipe, operands) = open.pop().expect("it was just looked at");
                self.spend(operands.len())?;
                let Recipe { ref form, ty, .. } = self.values.recipes[recipe];
                let value = self.follow_recipe(form.clone(), ty, &operands, host)?;
                require(self.module.ty(value) == ty, INVALID)?;
                if value.is_constant() {
                    self.measure(value, &operands)?;
                    self.values.set_made(number, value);
                } else {
                    expanded.insert(number, value);
                }
                made = Some(value);
            };
        }
    }

    fn measure(&mut self, constant: Value, operands: &[Value]) -> Result<()> {
        let mut whole = Extent { parts: 1, depth: 1 };
        for operand in operands {
            let leaf = || {
                let bytes = match self.module.constant(*operand) {
                    Some(Constant::Bytes(bytes)) => bytes.len() / 8,
                    Some(_) => self.module.operands(*operand).len(),
                    None => 0,
                };
                Extent { parts: 1 + bytes as u32, depth: 0 }
            };
            let part = self.values.extents.get(operand).copied().unwrap_or_else(leaf);
            whole.parts = whole.parts.saturating_add(part.parts);
            whole.depth = whole.depth.max(part.depth + 1);
        }
        require(whole.depth <= MAX_NESTING, TOO_DEEP)?;
        require(
            whole.parts <= MAX_PRINTED_PARTS,
            "a constant has over 2^24 parts, which is the limit",
        )?;
        if constant.as_const().is_some() {
            self.values.extents.entry(constant).or_insert(whole);
        }
        Ok(())
    }

    fn follow_recipe(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Value],
        host: Option<Block>,
    ) -> Result<Value> {
        let are_constants = operands.iter().all(|operand| operand.is_constant());
        let (expression, operands) = match (form, operands) {
            (Form::Aggregate, _) => return self.aggregate(ty, operands, are_constants, host),
            (Form::BlockAddress(block), &[function]) => return self.block_address(function, block),
            (Form::Wrapper(kind), _) if are_constants => return self.wrapper(kind, operands),
            (Form::Expression(expression), _) => (expression, operands),
            (Form::Shuffle, &[left, _, mask]) => {
                (ConstExpr::new(self.shuffle(left, mask)?, Flags::empty()), &operands[..2])
            }
            _ => return Err(INVALID.into()),
        };
        let ConstExpr { op, flags, .. } = expression;
        if let (Op::Cast(cast), &[pointer], true) = (op, operands, are_constants)
            && self.is_old_address_space_cast(cast, pointer, ty)
        {
            let address = self.module.const_cast(CastOp::PtrToInt, pointer, Type::I64);
            return Ok(self.module.const_cast(CastOp::IntToPtr, address, ty));
        }
        require(wavepass_verify::computes(&self.module, op, operands, ty), INVALID)?;
        self.require_few_lanes(ty)?;
        let steps_over_scalable = matches!(op, Op::Gep(source) if self.module.is_scalable(source));
        if are_constants && op.has_const_expr() && !steps_over_scalable {
            return Ok(self.module.const_expr(expression, ty, operands));
        }
        let inst = self.expand(op, ty, operands, "constexpr", host)?;
        self.module[inst].flags = flags;
        Ok(inst.into())
    }

    fn expand(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        name: &str,
        host: Option<Block>,
    ) -> Result<wavepass_ir::Inst> {
        let host = host.ok_or_else(|| {
            format!("LLVM 22 has no `{}` constant expression, which a global uses", op.keyword())
        })?;
        let inst = self.module.new_inst(op, ty, operands);
        self.module.insert_inst(inst, Position::End(host));
        self.module.set_name(inst, name);
        Ok(inst)
    }

    fn aggregate(
        &mut self,
        ty: Type,
        elements: &[Value],
        are_constants: bool,
        host: Option<Block>,
    ) -> Result<Value> {
        let module = &self.module;
        let fits = |(&element, index)| module.element_type(ty, index) == Some(module.ty(element));
        require(
            module.element_count(ty) == Some(elements.len() as u64)
                && module.as_vector(ty).is_none_or(|vector| !vector.scalable)
                && elements.iter().zip(0..).all(fits),
            INVALID,
        )?;
        if are_constants {
            return Ok(self.module.const_aggregate(ty, elements));
        }
        let mut whole = self.module.poison(ty);
        for (&element, index) in elements.iter().zip(0..) {
            let mut operands = Values::from_slice(&[whole, element]);
            let op = if self.module.is_vector(ty) {
                operands.push(self.module.const_u64(Type::I32, index.into()));
                Op::InsertElement
            } else {
                Op::InsertValue(self.module.indices(&[index]))
            };
            whole = self.expand(op, ty, &operands, "constexpr.ins", host)?.into();
        }
        Ok(whole)
    }

    fn block_address(&mut self, owner: Value, index: u64) -> Result<Value> {
        let function = owner.as_function().filter(|_| index > 0).ok_or(INVALID)?;
        let block = if self.module.has_body(function) {
            self.spend(index as usize / 16)?;
            self.module.blocks(function).nth(index as usize).ok_or(INVALID)?
        } else {
            let awaited = self.values.awaited_blocks.entry((function, index));
            *awaited.or_insert_with(|| self.module.new_block())
        };
        Ok(self.module.block_address(owner, block))
    }

    fn wrapper(&mut self, kind: Constant, operands: &[Value]) -> Result<Value> {
        let mut operands = Values::from_slice(operands);
        if kind == Constant::PtrAuth && operands.len() == 4 {
            operands.push(self.module.null(Type::PTR));
        }
        let module = &self.module;
        let is_valid = match (&kind, &operands[..]) {
            (Constant::PtrAuth, &[pointer, key, discriminator, address, symbol]) => {
                [pointer, address, symbol].iter().all(|&it| module.is_ptr(module.ty(it)))
                    && module.as_int(key).is_some_and(|key| key.bits() == 32)
                    && module.as_int(discriminator).is_some_and(|it| it.bits() == 64)
            }
            (Constant::PtrAuth, _) => false,
            (_, operands) => operands[0].as_global().is_some(),
        };
        require(is_valid, INVALID)?;
        Ok(self.module.const_wrapper(kind, &operands))
    }
}
