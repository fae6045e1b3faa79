//! A block of constants. Those without operands are made here, and the others get a recipe.

use wavepass_ir::{ApFloat, ApInt, FloatKind, InlineAsm, Type, TypeData, Value, Values};

use super::record::Record;
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::{block, constant as codes, unfold_sign};

const WRONG_TYPE: &str = "a constant does not fit its type";

impl Reader<'_> {
    pub(super) fn constant_block(&mut self) -> Result<()> {
        let (mut ty, mut id) = (Type::I32, TypeId::UNKNOWN);
        self.records(block::CONSTANTS, &mut |reader, code, mut record| {
            if code == codes::TYPE {
                (ty, id) = reader.value_type(record.number()?)?;
            } else if let Some(constant) = reader.leaf(code, record, ty, id)? {
                require(reader.module.ty(constant) == ty, WRONG_TYPE)?;
                reader.values.push(constant, id);
            } else {
                let recipe = reader.recipe(code, record, ty)?;
                reader.values.push_recipe(recipe, id);
            }
            Ok(())
        })
    }

    /// `None` unless the constant is of a kind that has no operands.
    fn leaf(
        &mut self,
        code: u64,
        mut record: Record,
        ty: Type,
        id: TypeId,
    ) -> Result<Option<Value>> {
        let scalar = self.module.scalar_type(ty);
        Ok(Some(match code {
            codes::NULL => {
                if let TypeData::Target(target) = &self.module[ty] {
                    require(self.module.target_type_info(target).has_zero, WRONG_TYPE)?;
                }
                self.module.null(ty)
            }
            codes::UNDEF => self.module.undef(ty),
            codes::POISON => self.module.poison(ty),
            codes::INTEGER | codes::WIDE_INTEGER => {
                let bits = self.module.int_bits(scalar).ok_or(WRONG_TYPE)?;
                self.spend(bits as usize / 64)?;
                let int = match code {
                    codes::INTEGER => ApInt::from_i64(bits, unfold_sign(record.number()?)),
                    _ => record.wide_int(bits),
                };
                self.module.const_int(ty, int)
            }
            codes::FLOAT => {
                let kind = self.module.float_kind(scalar).ok_or(WRONG_TYPE)?;
                let words = (u128::from(record.number()?), u128::from(record.or_zero()));
                self.module.const_float(ty, float(kind, words))
            }
            codes::STRING | codes::TERMINATED_STRING => {
                let mut bytes = record.text();
                bytes.extend((code == codes::TERMINATED_STRING).then_some(0));
                self.module.const_bytes(&bytes)
            }
            codes::NUMBERS => self.numbers(record, ty)?,
            codes::ASM => {
                let (signature, _) = self.any_type(record.number()?)?;
                self.inline_asm(record, signature)?
            }
            codes::OLD_ASM | codes::OLDER_ASM | codes::OLDEST_ASM => {
                self.inline_asm(record, self.types.pointee(id)?.0)?
            }
            _ => return Ok(None),
        }))
    }

    /// An array or a vector of plain numbers.
    fn numbers(&mut self, record: Record, ty: Type) -> Result<Value> {
        let module = &mut self.module;
        let element = module.element_type(ty, 0).filter(|_| module.as_struct(ty).is_none());
        let element = element.ok_or(WRONG_TYPE)?;
        let kind = module.float_kind(element);
        require(
            module.element_count(ty) == Some(record.len() as u64)
                && !module.is_scalable(ty)
                && (kind.is_some() || module.is_int(element))
                && module.scalar_bits(element) <= 64,
            WRONG_TYPE,
        )?;
        let number = |&bits: &u64| match kind {
            Some(kind) => module.const_float(element, float(kind, (bits.into(), 0))),
            None => module.const_u64(element, bits),
        };
        let elements: Values = record.0.iter().map(number).collect();
        Ok(module.const_aggregate(ty, &elements))
    }

    fn inline_asm(&mut self, mut record: Record, ty: Type) -> Result<Value> {
        let flags = record.number()?;
        let [side_effects, align_stack, intel_dialect, can_unwind] =
            [1, 2, 4, 8].map(|bit| flags & bit != 0);
        let text = self.module.symbol(record.counted()?.text());
        let constraints = self.module.symbol(record.counted()?.text());
        require(self.module.as_function_type(ty).is_some(), WRONG_TYPE)?;
        let asm = InlineAsm {
            ty,
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            can_unwind,
        };
        self.module.check_constraints(&asm)?;
        Ok(self.module.inline_asm(asm))
    }
}

fn float(kind: FloatKind, (first, second): (u128, u128)) -> ApFloat {
    let bits = match kind {
        FloatKind::X86Fp80 => first << 16 | second & 0xffff,
        _ => (second << 64 | first) & u128::MAX >> (128 - kind.bits()),
    };
    ApFloat::from_bits(kind, bits)
}
