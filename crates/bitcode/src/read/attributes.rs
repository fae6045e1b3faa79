//! Groups of attributes and lists of groups, with the attributes that others have replaced.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    ALLOC_KINDS, Align, AttrKind, AttrList, AttrPlace, AttrSet, Attribute, Captures, FpClass,
    MemoryEffects, MemoryKind, ModRef, Module, Type,
};

use super::record::{Record, item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::attributes::{self as codes, FUNCTION_PLACE, KINDS, MEMORY_VERSION_SHIFT, form};
use crate::codes::unfold_sign;

const NO_CAPTURE: u64 = 11;
/// Stands in an attribute from before `byval` and its like had a type.
const MISSING_TYPE: Type = Type::VOID;

/// The code of the attribute for each bit of the oldest form, but for the bits of alignments.
#[rustfmt::skip]
const OLD_BITS: [(u32, u64); 33] = [
    (0, 34), (1, 24), (2, 17), (3, 5), (4, 29), (5, 18), (6, 9), (7, 3), (8, 8), (9, 20), (10, 21),
    (11, 14), (12, 2), (13, 19), (14, 26), (15, 27), (32, 11), (33, 16), (34, 13), (35, 7), (36, 4),
    (40, 23), (41, 33), (42, 15), (43, 30), (44, 6), (45, 12), (46, 28), (47, 31), (48, 32),
    (49, 10), (50, 22), (51, 36),
];

#[derive(Default)]
pub(super) struct AttributeTable {
    groups: FxHashMap<u64, (AttrPlace, AttrSet)>,
    lists: Vec<AttrList>,
    lacks_types: bool,
}

impl AttributeTable {
    /// Lists are counted from 1.
    #[inline]
    pub fn list(&self, number: u64) -> AttrList {
        item(&self.lists, number.wrapping_sub(1)).copied().unwrap_or(AttrList::EMPTY)
    }
}

/// A group while it is read.
struct Group {
    place: AttrPlace,
    attributes: Vec<Attribute>,
    /// What the attributes that `memory` replaced allow.
    old_memory: MemoryEffects,
}

impl Group {
    fn at(place: u64) -> Group {
        let place = match place & FUNCTION_PLACE {
            FUNCTION_PLACE => AttrPlace::Function,
            0 => AttrPlace::Return,
            number => AttrPlace::Param(number as usize - 1),
        };
        Group { place, attributes: Vec::new(), old_memory: MemoryEffects::UNKNOWN }
    }

    fn add_flag(&mut self, code: u64) -> Result<()> {
        if let Some(allowed) = old_memory(code).filter(|_| self.place == AttrPlace::Function) {
            self.old_memory = self.old_memory & allowed;
            return Ok(());
        }
        if code == NO_CAPTURE {
            self.attributes.push(Attribute::captures(Captures::NONE));
            return Ok(());
        }
        self.attributes.push(match kind(code)? {
            AttrKind::UWTable => Attribute::Int(AttrKind::UWTable, 2),
            kind if kind.is_flag() => kind.into(),
            kind => typed(kind, MISSING_TYPE)?,
        });
        Ok(())
    }

    /// Removes a string attribute, and says whether it was there and was `"true"`.
    fn take_switch(&mut self, module: &Module, name: &str) -> Option<bool> {
        let name = module.find_symbol(name)?;
        let is_named = |it: &Attribute| matches!(*it, Attribute::String { key, .. } if key == name);
        let taken = self.attributes.remove(self.attributes.iter().position(is_named)?);
        Some(matches!(taken, Attribute::String { value, .. } if &module[value] == b"true"))
    }

    fn finish(mut self, module: &Module) -> (AttrPlace, AttrSet) {
        if self.old_memory != MemoryEffects::UNKNOWN {
            self.attributes.push(Attribute::memory(self.old_memory));
        }
        let keeps_all = self.take_switch(module, "no-frame-pointer-elim");
        let frame_pointer = match self.take_switch(module, "no-frame-pointer-elim-non-leaf") {
            _ if keeps_all == Some(true) => Some("all"),
            Some(_) => Some("non-leaf"),
            None => keeps_all.map(|_| "none"),
        };
        self.attributes
            .extend(frame_pointer.map(|it| module.string_attribute("frame-pointer", it)));
        if self.take_switch(module, "null-pointer-is-valid") == Some(true) {
            self.attributes.push(AttrKind::NullPointerIsValid.into());
        }
        (self.place, module.attr_set(self.attributes))
    }
}

fn old_memory(code: u64) -> Option<MemoryEffects> {
    let only = |kind| MemoryEffects::only(kind, ModRef::all());
    Some(match code {
        20 => MemoryEffects::NONE,
        21 => MemoryEffects::READ,
        52 => MemoryEffects::WRITE,
        45 => only(MemoryKind::Argument),
        49 => only(MemoryKind::Inaccessible),
        50 => only(MemoryKind::Argument) | only(MemoryKind::Inaccessible),
        _ => return None,
    })
}

fn kind(code: u64) -> Result<AttrKind> {
    let known = KINDS.iter().find(|&&(known, _)| u64::from(known) == code).map(|&(_, kind)| kind);
    Ok(known.ok_or_else(|| format!("LLVM 22 has no attribute {code}"))?)
}

const WRONG_FORM: &str = "an attribute has the wrong kind of value";

fn typed(kind: AttrKind, ty: Type) -> Result<Attribute> {
    require((AttrKind::ByRef..=AttrKind::StructRet).contains(&kind), WRONG_FORM)?;
    Ok(Attribute::Type(kind, ty))
}

/// `None` for a value that stands for no attribute.
fn numeric(kind: AttrKind, value: u64) -> Result<Option<Attribute>> {
    let value = match kind {
        AttrKind::Memory => return Ok(Some(Attribute::memory(memory(value)))),
        AttrKind::Captures => return Ok(Some(Attribute::captures(Captures::from_int(value)))),
        AttrKind::NoFPClass => value & u64::from(FpClass::all().bits()),
        AttrKind::AllocKind => value & ((1 << ALLOC_KINDS.len()) - 1),
        AttrKind::Alignment | AttrKind::StackAlignment => {
            let is_valid = value == 0 || Align::new(value).is_some_and(|it| it <= Align::MAX);
            require(is_valid, "an alignment must be a power of two, up to 2^32").map(|()| value)?
        }
        AttrKind::UWTable => require(value <= 2, WRONG_FORM).map(|()| value)?,
        _ => {
            require((AttrKind::Alignment..AttrKind::Range).contains(&kind), WRONG_FORM)?;
            value
        }
    };
    Ok((value != 0).then_some(Attribute::Int(kind, value)))
}

fn memory(value: u64) -> MemoryEffects {
    let effects = MemoryEffects(value as u32) & MemoryEffects::UNKNOWN;
    if value >> MEMORY_VERSION_SHIFT != 0 {
        return effects;
    }
    // The first version had no `errnomem`, so what stands in its place is all other memory.
    let other = effects.get(MemoryKind::Errno);
    MemoryEffects(effects.0 & 0b11_11_11).with(MemoryKind::Other, other)
}

impl Reader<'_> {
    pub(super) fn attribute_group(&mut self, code: u64, mut record: Record) -> Result<()> {
        if code != codes::GROUP {
            return Ok(());
        }
        let [number, place] = record.numbers()?;
        let mut group = Group::at(place);
        while let Some(form) = record.optional() {
            if form == form::FLAG {
                group.add_flag(record.number()?)?;
            } else {
                group.attributes.extend(self.attribute_with_value(form, &mut record)?);
            }
        }
        let group = self.finish_group(group);
        self.attributes.groups.insert(number, group);
        Ok(())
    }

    fn finish_group(&mut self, group: Group) -> (AttrPlace, AttrSet) {
        let lacks_type = |it: &Attribute| matches!(it, Attribute::Type(_, MISSING_TYPE));
        self.attributes.lacks_types |= group.attributes.iter().any(lacks_type);
        group.finish(&self.module)
    }

    fn attribute_with_value(
        &mut self,
        form: u64,
        record: &mut Record,
    ) -> Result<Option<Attribute>> {
        if let form::KEY | form::KEY_AND_VALUE = form {
            let key = record.until_zero()?.text();
            let value = if form == form::KEY { Vec::new() } else { record.until_zero()?.text() };
            return Ok(Some(self.module.string_attribute(key, value)));
        }
        let kind = kind(record.number()?)?;
        Ok(Some(match (form, kind) {
            (form::INT, _) => return numeric(kind, record.number()?),
            (form::TYPE, _) => typed(kind, self.any_type(record.number()?)?.0)?,
            (form::MISSING_TYPE, _) => typed(kind, MISSING_TYPE)?,
            (form::RANGE, AttrKind::Range) => {
                let (lower, upper) = record.range()?;
                Attribute::Range { lower, upper }
            }
            (form::RANGES, AttrKind::Initializes) => {
                let [count, bits] = record.numbers()?;
                let bounds = record.take(count.saturating_mul(2))?.0;
                let rise = bounds.iter().map(|&it| unfold_sign(it)).is_sorted_by(|a, b| a < b);
                require(bits == 64 && rise, "the ranges of `initializes` must rise")?;
                let range = |&[lower, upper]: &[u64; 2]| (unfold_sign(lower), unfold_sign(upper));
                Attribute::Initializes(bounds.as_chunks().0.iter().map(range).collect())
            }
            _ => return Err(WRONG_FORM.into()),
        }))
    }

    pub(super) fn attribute_list(&mut self, code: u64, record: Record) -> Result<()> {
        let groups: Vec<(AttrPlace, AttrSet)> = match code {
            codes::LIST => {
                record.0.iter().filter_map(|it| self.attributes.groups.get(it)).copied().collect()
            }
            codes::OLD_LIST => {
                let pairs = record.0.as_chunks().0.iter();
                pairs
                    .map(|&[place, bits]| self.group_of_bits(place, bits))
                    .collect::<Result<_>>()?
            }
            _ => return Ok(()),
        };
        let mut sets = vec![AttrSet::EMPTY; 2];
        for (place, set) in groups {
            let position = match place {
                AttrPlace::Function => 0,
                AttrPlace::Return => 1,
                AttrPlace::Param(index) => index.saturating_add(2),
            };
            if position >= sets.len() {
                self.spend(position - sets.len())?;
                sets.resize(position + 1, AttrSet::EMPTY);
            }
            sets[position] = self.joined(sets[position], set)?;
        }
        self.attributes.lists.push(self.module.attr_list(sets[0], sets[1], &sets[2..]));
        Ok(())
    }

    fn joined(&mut self, first: AttrSet, second: AttrSet) -> Result<AttrSet> {
        if first == AttrSet::EMPTY {
            return Ok(second);
        }
        let both: Vec<_> =
            self.module[first].iter().chain(self.module[second].iter()).cloned().collect();
        self.spend(both.len())?;
        Ok(self.module.attr_set(both))
    }

    fn group_of_bits(&mut self, place: u64, bits: u64) -> Result<(AttrPlace, AttrSet)> {
        let mut group = Group::at(place);
        group.attributes.extend(numeric(AttrKind::Alignment, bits >> 16 & 0xffff)?);
        let stack_alignment = (1 << (bits >> 37 & 7)) / 2;
        group.attributes.extend(numeric(AttrKind::StackAlignment, stack_alignment)?);
        for (_, code) in OLD_BITS.into_iter().filter(|&(bit, _)| bits >> bit & 1 == 1) {
            group.add_flag(code)?;
        }
        Ok(self.finish_group(group))
    }

    /// Gives `byval` and its like the type that the parameter pointed to, where they have none.
    #[inline]
    pub(super) fn with_pointee_types(
        &mut self,
        mut list: AttrList,
        params: impl Iterator<Item = TypeId>,
    ) -> Result<AttrList> {
        if !self.attributes.lacks_types {
            return Ok(list);
        }
        for (index, param) in params.enumerate() {
            for kind in [AttrKind::ByVal, AttrKind::StructRet, AttrKind::InAlloca] {
                if self.module.attrs_at(list, AttrPlace::Param(index)).ty(kind)
                    == Some(MISSING_TYPE)
                {
                    list = self.with_pointee_type(list, index, kind, param)?;
                }
            }
        }
        Ok(list)
    }

    /// Gives a parameter the attribute `kind`, with the type that it pointed to.
    pub(super) fn with_pointee_type(
        &mut self,
        list: AttrList,
        index: usize,
        kind: AttrKind,
        pointer: TypeId,
    ) -> Result<AttrList> {
        let place = AttrPlace::Param(index);
        if self.module.attrs_at(list, place).ty(kind).is_some_and(|ty| ty != MISSING_TYPE) {
            return Ok(list);
        }
        self.spend(self.module[list].all().len())?;
        let (pointee, _) = self.types.pointee(pointer)?;
        Ok(self.module.with_attrs(list, place, [Attribute::Type(kind, pointee)]))
    }
}
