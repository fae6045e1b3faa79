//! The table of types. It remembers what the typed pointers of old files pointed to, since their
//! instructions and attributes leave that out.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_ir::{Symbol, TargetType, Type, TypeData, VectorType};

use super::record::{Record, address_space, int_width, item};
use super::{Reader, Result, require};
use crate::codes::{block, types};

/// Shared parts are printed at each use, so a few records can describe more than can be printed.
const MAX_PRINTED_PARTS: u32 = 1 << 20;

/// A place in the table, which says more than a [`Type`] does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TypeId(u32);

impl TypeId {
    pub const UNKNOWN: TypeId = TypeId(u32::MAX);
}

struct Entry {
    ty: Type,
    parts: Range<usize>,
    printed_parts: u32,
}

#[derive(Default)]
pub(super) struct TypeTable {
    entries: Vec<Entry>,
    parts: Vec<TypeId>,
    /// Structs that have been used, but not yet defined.
    awaited: FxHashMap<u64, Type>,
    has_typed_pointers: bool,
}

impl TypeTable {
    pub fn has_typed_pointers(&self) -> bool {
        self.has_typed_pointers
    }

    /// A field, an element, what a pointer points to, or a function's result and then parameters.
    #[inline]
    pub fn part(&self, whole: TypeId, index: usize) -> TypeId {
        let parts = self.entries.get(whole.0 as usize).map(|it| &self.parts[it.parts.clone()]);
        parts.and_then(|parts| parts.get(index)).copied().unwrap_or(TypeId::UNKNOWN)
    }

    /// What a typed pointer points to.
    pub fn pointee(&self, pointer: TypeId) -> Result<(Type, TypeId)> {
        let pointee = self.part(pointer, 0);
        let entry = self.entries.get(pointee.0 as usize);
        Ok((entry.ok_or("an old record needs a typed pointer, and has none")?.ty, pointee))
    }

    /// An entry for a type that the file does not list, if its first part may be asked for.
    #[inline]
    pub fn derive(&mut self, ty: Type, part: TypeId) -> TypeId {
        if self.has_typed_pointers { self.push(ty, &[part], 1) } else { TypeId::UNKNOWN }
    }

    fn push(&mut self, ty: Type, parts: &[TypeId], printed_parts: u32) -> TypeId {
        let start = self.parts.len();
        self.parts.extend_from_slice(parts);
        self.entries.push(Entry { ty, parts: start..self.parts.len(), printed_parts });
        TypeId(self.entries.len() as u32 - 1)
    }
}

type Types = SmallVec<[Type; 8]>;

impl Reader<'_> {
    #[inline]
    pub(super) fn any_type(&self, number: u64) -> Result<(Type, TypeId)> {
        let entry = item(&self.types.entries, number).ok_or("a record names an unknown type")?;
        Ok((entry.ty, TypeId(number as u32)))
    }

    /// A type that an instruction or a constant can have.
    #[inline]
    pub(super) fn value_type(&self, number: u64) -> Result<(Type, TypeId)> {
        let (ty, id) = self.any_type(number)?;
        self.require_value_type(ty).map(|()| (ty, id))
    }

    #[inline]
    pub(super) fn require_value_type(&self, ty: Type) -> Result<()> {
        let can_be_value = self.module.can_be_result(ty) && ty != Type::VOID;
        require(can_be_value, "a value has a type that no value can have")
    }

    pub(super) fn type_block(&mut self) -> Result<()> {
        require(self.types.entries.is_empty(), "the module has two tables of types")?;
        let (mut name, mut taken) = (None, FxHashSet::default());
        self.records(block::TYPES, &mut |reader, code, record| match code {
            types::COUNT => Ok(()),
            types::NAME => {
                name = (!record.is_empty()).then(|| reader.module.symbol(record.text()));
                Ok(())
            }
            types::NAMED_STRUCT | types::OPAQUE => {
                require(name.is_none_or(|it| taken.insert(it)), "two structs have one name")?;
                reader.identified_struct(name.take(), (code != types::OPAQUE).then_some(record))
            }
            _ => reader.literal_type(code, record, name.take()),
        })?;
        require(self.types.awaited.is_empty(), "a type is used but never defined")?;
        require(
            !self.types.entries.iter().any(|entry| self.module.nests_too_deep(entry.ty)),
            "a type contains itself, or nests over 256 deep, which is the limit",
        )
    }

    /// A type in a table that may be unfinished, where only a struct can come later.
    pub(super) fn type_or_awaited(&mut self, number: u64) -> Type {
        match item(&self.types.entries, number) {
            Some(entry) => entry.ty,
            None => {
                *self.types.awaited.entry(number).or_insert_with(|| self.module.add_struct(None))
            }
        }
    }

    fn part_types(&mut self, parts: Record) -> Types {
        parts.0.iter().map(|&number| self.type_or_awaited(number)).collect()
    }

    fn fields(&mut self, parts: Record) -> Result<Types> {
        let fields = self.part_types(parts);
        let are_valid = fields.iter().all(|&field| self.module.can_be_field(field));
        require(are_valid, "a struct or an array holds a type that it cannot")?;
        Ok(fields)
    }

    fn add_type(&mut self, ty: Type, parts: Record, prints_parts: bool) -> Result<()> {
        let entries = &self.types.entries;
        let printed = parts.0.iter().filter_map(|&part| item(entries, part));
        let printed = printed.fold(1, |sum: u32, part| sum.saturating_add(part.printed_parts));
        require(printed <= MAX_PRINTED_PARTS, "a type has over 2^20 parts, which is the limit")?;
        let ids: SmallVec<[TypeId; 8]> = parts.0.iter().map(|&part| TypeId(part as u32)).collect();
        self.types.push(ty, &ids, if prints_parts { printed } else { 1 });
        Ok(())
    }

    fn identified_struct(&mut self, name: Option<Symbol>, body: Option<Record>) -> Result<()> {
        let awaited = self.types.awaited.remove(&(self.types.entries.len() as u64));
        let ty = awaited.unwrap_or_else(|| self.module.add_struct(None));
        self.module.set_struct_name(ty, name);
        let Some(mut body) = body else { return self.add_type(ty, Record(&[]), false) };
        let packed = body.number()? != 0;
        let fields = self.fields(body)?;
        self.module.set_struct_body(ty, &fields, packed);
        self.add_type(ty, body, false)
    }

    fn literal_type(&mut self, code: u64, mut record: Record, name: Option<Symbol>) -> Result<()> {
        let mut parts = Record(&[]);
        let ty = match code {
            types::INTEGER => self.module.int_type(int_width(record.number()?)?),
            types::POINTER => self.module.ptr_type(address_space(record.number()?)?),
            types::TYPED_POINTER => {
                self.types.has_typed_pointers = true;
                parts = record.take(1)?;
                self.module.ptr_type(address_space(record.or_zero())?)
            }
            types::MMX => self.module.vector_type(Type::I64, 1),
            types::ARRAY => {
                let len = record.number()?;
                parts = record.take(1)?;
                let element = self.fields(parts)?[0];
                self.module.array_type(element, len)
            }
            types::VECTOR => {
                let len = u32::try_from(record.number()?).unwrap_or(0);
                parts = record.take(1)?;
                let (element, scalable) = (self.part_types(parts)[0], record.or_zero() != 0);
                require(len > 0 && self.module.can_be_lane(element), "a vector type is invalid")?;
                self.module.shaped_vector_type(VectorType { element, len, scalable })
            }
            types::LITERAL_STRUCT => {
                let packed = record.number()? != 0;
                parts = record;
                let fields = self.fields(parts)?;
                self.module.struct_type(&fields, packed)
            }
            types::FUNCTION | types::OLD_FUNCTION => {
                let variadic = record.number()? != 0;
                record.take((code == types::OLD_FUNCTION).into())?;
                parts = record;
                self.function_type(parts, variadic)?
            }
            types::TARGET => {
                parts = record.counted()?;
                self.target_type(name, parts, record)?
            }
            _ => {
                let simple = types::SIMPLE.iter().find(|&&(known, _)| known == code);
                simple.map(|&(_, ty)| ty).ok_or_else(|| format!("LLVM 22 has no type {code}"))?
            }
        };
        self.add_type(ty, parts, code != types::TYPED_POINTER)
    }

    fn function_type(&mut self, parts: Record, variadic: bool) -> Result<Type> {
        let types = self.part_types(parts);
        let module = &self.module;
        let signature = types.split_first().filter(|&(&result, params)| {
            module.can_be_result(result) && params.iter().all(|&ty| module.can_be_param(ty))
        });
        let (&result, params) = signature.ok_or("a function type is invalid")?;
        Ok(module.function_type(result, params, variadic))
    }

    fn target_type(&mut self, name: Option<Symbol>, types: Record, ints: Record) -> Result<Type> {
        let target = TargetType {
            name: name.unwrap_or_else(|| self.module.symbol("")),
            types: self.part_types(types).into_boxed_slice(),
            ints: ints.0.iter().map(|&int| int as u32).collect(),
        };
        let wanted = TargetType::parameter_counts(&self.module[target.name]);
        require(
            wanted.is_none_or(|wanted| wanted == (types.len(), ints.len())),
            "a target type has the wrong number of parameters",
        )?;
        Ok(self.module.intern_type(TypeData::Target(target)))
    }
}
