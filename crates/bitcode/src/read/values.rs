//! The numbered values, and the ways in which records name them.

use rustc_hash::FxHashMap;
use wavepass_ir::{Arrange, Block, Function, Type, Use, Value};

use super::expressions::{Extent, Recipe};
use super::record::{Record, item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::{names, use_order};

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Made(Value),
    /// A constant with operands, by its recipe. It is made when it is first used.
    Unmade(usize),
}

#[derive(Default)]
pub(super) struct ValueTable {
    slots: Vec<(Slot, TypeId)>,
    pub recipes: Vec<Recipe>,
    pub extents: FxHashMap<Value, Extent>,
    /// Placeholders for the instructions that have been used, but not yet defined.
    awaited: FxHashMap<u32, Value>,
    /// The blocks whose addresses were taken before the bodies of their functions.
    pub awaited_blocks: FxHashMap<(Function, u64), Block>,
}

impl ValueTable {
    #[inline]
    pub fn len(&self) -> u32 {
        self.slots.len() as u32
    }

    #[inline]
    pub fn push(&mut self, value: Value, id: TypeId) {
        self.slots.push((Slot::Made(value), id));
    }

    pub fn push_recipe(&mut self, recipe: Recipe, id: TypeId) {
        self.slots.push((Slot::Unmade(self.recipes.len()), id));
        self.recipes.push(recipe);
    }

    #[inline]
    pub fn slot(&self, number: u64) -> Result<Slot> {
        let &(slot, _) = item(&self.slots, number).ok_or("a record names an unknown value")?;
        Ok(slot)
    }

    pub fn set_made(&mut self, number: u32, constant: Value) {
        self.slots[number as usize].0 = Slot::Made(constant);
    }

    /// Forgets the values of a function.
    pub fn truncate(&mut self, len: u32) -> Result<()> {
        self.slots.truncate(len as usize);
        require(self.awaited.is_empty(), "a value is used but never defined")
    }

    pub fn require_all_defined(&self) -> Result<()> {
        require(self.awaited.is_empty(), "a value is used but never defined")?;
        require(self.awaited_blocks.is_empty(), "a `blockaddress` names no block")
    }
}

const WRONG_TYPE: &str = "an operand has the wrong type";

impl Reader<'_> {
    /// Gives the next number to the result of an instruction.
    #[inline]
    pub(super) fn define(&mut self, value: Value, id: TypeId) -> Result<()> {
        if !self.values.awaited.is_empty()
            && let Some(placeholder) = self.values.awaited.remove(&self.values.len())
        {
            require(self.module.ty(placeholder) == self.module.ty(value), WRONG_TYPE)?;
            self.module.replace_all_uses(placeholder, value);
        }
        self.values.push(value, id);
        Ok(())
    }

    /// The number of an operand, which is usually written as a distance back from its user.
    #[inline]
    pub(super) fn absolute(&self, written: u64) -> u32 {
        match self.version {
            0 => written as u32,
            _ => self.values.len().wrapping_sub(written as u32),
        }
    }

    /// A value that is defined already.
    #[inline]
    pub(super) fn known_value(&mut self, number: u64) -> Result<Value> {
        match self.values.slot(number)? {
            Slot::Made(value) => Ok(value),
            Slot::Unmade(_) => self.make_constant(number as u32, self.body.host),
        }
    }

    /// A constant, where there is no place for the instructions that an old expression becomes.
    pub(super) fn constant(&mut self, number: u64) -> Result<Value> {
        self.values.slot(number)?;
        let value = self.make_constant(number as u32, None)?;
        require(value.is_constant(), "a value stands where only a constant can")?;
        Ok(value)
    }

    #[inline]
    pub(super) fn value_of_type(&mut self, number: u32, ty: Type) -> Result<Value> {
        let value = match ty {
            Type::METADATA => self.metadata_argument(number)?,
            _ if number < self.values.len() => self.known_value(number.into())?,
            _ => {
                self.require_value_type(ty)?;
                let placeholder = self.values.awaited.entry(number);
                *placeholder.or_insert_with(|| self.module.add_placeholder(ty))
            }
        };
        require(self.module.ty(value) == ty, WRONG_TYPE)?;
        Ok(value)
    }

    /// An operand whose type follows from the rest of the instruction.
    #[inline]
    pub(super) fn operand_of_type(&mut self, record: &mut Record, ty: Type) -> Result<Value> {
        self.value_of_type(self.absolute(record.number()?), ty)
    }

    /// An operand, which is followed by its type if it is defined later.
    #[inline]
    pub(super) fn typed_operand(&mut self, record: &mut Record) -> Result<(Value, TypeId)> {
        let number = self.absolute(record.number()?);
        if let Some(&(_, id)) = self.values.slots.get(number as usize) {
            return Ok((self.known_value(number.into())?, id));
        }
        let (ty, id) = self.any_type(record.number()?)?;
        Ok((self.value_of_type(number, ty)?, id))
    }

    #[inline]
    pub(super) fn operand(&mut self, record: &mut Record) -> Result<Value> {
        self.typed_operand(record).map(|(value, _)| value)
    }

    #[inline]
    pub(super) fn block(&self, number: u64) -> Result<Block> {
        Ok(*item(&self.body.blocks, number).ok_or("a record names an unknown block")?)
    }

    pub(super) fn name(&mut self, code: u64, mut record: Record) -> Result<()> {
        let named = match code {
            names::BLOCK => Slot::Made(self.block(record.number()?)?.into()),
            names::VALUE => self.values.slot(record.number()?)?,
            names::FUNCTION => self.values.slot(record.numbers::<2>()?[0])?,
            _ => return Ok(()),
        };
        let name: wavepass_ir::NameBuf = record.0.iter().map(|&it| it as u8).collect();
        require(!name.contains(&0), "a name has a zero byte")?;
        match named {
            Slot::Made(value) if value.as_const().is_none() && value.as_asm().is_none() => {
                self.module.set_name(value, name);
            }
            _ => {}
        }
        Ok(())
    }

    /// The record gives the new place of each use, and then the value.
    pub(super) fn use_order(&mut self, code: u64, record: Record) -> Result<()> {
        let (&number, places) = record.0.split_last().ok_or("a use order is empty")?;
        let value = match code {
            use_order::BLOCK => self.block(number)?.into(),
            use_order::VALUE => match self.values.slot(number)? {
                Slot::Made(value) => value,
                Slot::Unmade(_) => return Ok(()),
            },
            _ => return Ok(()),
        };
        // An upgrade may have changed the uses, and then LLVM leaves them as they are.
        let uses: Vec<Use> = self.module.uses(value).take(places.len() + 1).collect();
        if uses.len() == places.len() && uses.len() > 1 {
            let mut placed: Vec<_> = places.iter().zip(uses).collect();
            placed.arrange_by_key(|&(&place, _)| place);
            self.module.reorder_uses(&placed.into_iter().map(|(_, it)| it).collect::<Vec<_>>());
        }
        Ok(())
    }
}
