//! Attributes, uniqued sets of them, and the lists of sets that functions and calls carry.

mod kind;
mod values;

use std::cell::Cell;
use std::ops::Index;

pub use self::kind::AttrKind;
pub use self::values::{
    ALLOC_KINDS, Captured, Captures, FpClass, MemoryEffects, MemoryKind, ModRef,
};
use crate::entities::id;
use crate::intern::Interner;
use crate::{Align, ApInt, Arrange, Module, Symbol, Type};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Attribute {
    Flag(AttrKind),
    Type(AttrKind, Type),
    /// In LLVM's encoding. Alignments are in bytes; `uwtable` is 1 for sync and 2 for async;
    /// `allocsize` and `vscale_range` keep their first argument in the upper half, and for a
    /// missing second one all ones and 0.
    Int(AttrKind, u64),
    /// From `lower` up to but not including `upper`, wrapping around.
    Range {
        lower: ApInt,
        upper: ApInt,
    },
    Initializes(Box<[(i64, i64)]>),
    String {
        key: Symbol,
        value: Symbol,
    },
}

impl Attribute {
    /// `None` for a string attribute.
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Int(kind, _) => Some(kind),
            Self::Range { .. } => Some(AttrKind::Range),
            Self::Initializes(_) => Some(AttrKind::Initializes),
            Self::String { .. } => None,
        }
    }

    pub fn memory(effects: MemoryEffects) -> Self {
        Self::Int(AttrKind::Memory, effects.0.into())
    }

    pub fn captures(captures: Captures) -> Self {
        Self::Int(AttrKind::Captures, captures.to_int())
    }

    pub fn align(align: Align) -> Self {
        Self::Int(AttrKind::Alignment, align.bytes())
    }
}

impl From<AttrKind> for Attribute {
    fn from(kind: AttrKind) -> Self {
        Self::Flag(kind)
    }
}

id!(
    /// The attributes of one function, parameter or result.
    AttrSet, "attrs"
);
id!(
    /// The attributes of a function or call, of its result and of each parameter.
    AttrList, "attr_list"
);

impl AttrSet {
    pub const EMPTY: AttrSet = AttrSet::at(0);
}

impl AttrList {
    pub const EMPTY: AttrList = AttrList::at(0);
}

/// The place of a set in an [`AttrList`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AttrPlace {
    Function,
    Return,
    Param(usize),
}

impl AttrPlace {
    fn position(self) -> usize {
        match self {
            Self::Function => 0,
            Self::Return => 1,
            Self::Param(index) => 2 + index,
        }
    }
}

/// The contents of an [`AttrSet`], in printing order.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Attributes {
    kinds: u128,
    /// A [`key_bit`] for each string attribute, which spares most searches for an absent one.
    keys: u64,
    sorted: Box<[Attribute]>,
}

impl Attributes {
    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.sorted.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds & kind.bit() != 0
    }

    pub fn get(&self, kind: AttrKind) -> Option<&Attribute> {
        self.has(kind).then(|| &self.sorted[(self.kinds & (kind.bit() - 1)).count_ones() as usize])
    }

    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        match self.get(kind)? {
            Attribute::Int(_, value) => Some(*value),
            _ => None,
        }
    }

    pub fn ty(&self, kind: AttrKind) -> Option<Type> {
        match self.get(kind)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    pub fn align(&self) -> Option<Align> {
        self.int(AttrKind::Alignment).and_then(Align::new)
    }

    pub fn memory(&self) -> MemoryEffects {
        self.int(AttrKind::Memory).map_or(MemoryEffects::UNKNOWN, |bits| MemoryEffects(bits as u32))
    }

    pub fn captures(&self) -> Captures {
        self.int(AttrKind::Captures).map_or(Captures::ALL, Captures::from_int)
    }

    /// The classes that `nofpclass` rules out.
    pub fn no_fp_class(&self) -> FpClass {
        FpClass::from_bits_truncate(self.int(AttrKind::NoFPClass).unwrap_or(0) as u16)
    }

    pub fn range(&self) -> Option<(&ApInt, &ApInt)> {
        match self.get(AttrKind::Range)? {
            Attribute::Range { lower, upper } => Some((lower, upper)),
            _ => None,
        }
    }
}

#[inline]
fn key_bit(key: &[u8]) -> u64 {
    let ends = key.first().zip(key.last()).map_or(0, |(first, last)| first.wrapping_add(*last));
    1 << ((key.len() + usize::from(ends)) % 64)
}

/// The contents of an [`AttrList`].
#[derive(PartialEq, Eq, Hash, Debug, Clone)]
pub struct AttrSets {
    sets: Box<[AttrSet]>,
    /// These three repeat what is asked most often of the sets.
    function_kinds: u128,
    value_kinds: u128,
    memory: MemoryEffects,
}

impl AttrSets {
    #[inline]
    pub(crate) fn has_on_function(&self, kind: AttrKind) -> bool {
        self.function_kinds & kind.bit() != 0
    }

    /// Whether the result or any parameter has `kind`.
    #[inline]
    pub(crate) fn has_on_value(&self, kind: AttrKind) -> bool {
        self.value_kinds & kind.bit() != 0
    }

    #[inline]
    pub(crate) fn memory(&self) -> MemoryEffects {
        self.memory
    }

    #[inline]
    pub fn at(&self, place: AttrPlace) -> AttrSet {
        self.sets.get(place.position()).copied().unwrap_or(AttrSet::EMPTY)
    }

    #[inline]
    pub fn function(&self) -> AttrSet {
        self.at(AttrPlace::Function)
    }

    #[inline]
    pub fn result(&self) -> AttrSet {
        self.at(AttrPlace::Return)
    }

    #[inline]
    pub fn param(&self, index: usize) -> AttrSet {
        self.at(AttrPlace::Param(index))
    }

    /// The sets of the parameters, up to the last one that is not empty.
    pub fn params(&self) -> &[AttrSet] {
        self.sets.get(2..).unwrap_or_default()
    }

    /// The function's set, the result's, then the parameters'.
    pub fn all(&self) -> &[AttrSet] {
        &self.sets
    }
}

#[derive(Clone)]
pub(crate) struct AttributeStore {
    sets: Interner<Attributes>,
    lists: Interner<AttrSets>,
    /// By kind: the set of that flag alone, as most sets are.
    lone_flags: Box<[Cell<Option<AttrSet>>; AttrKind::ALL.len()]>,
}

impl Default for AttributeStore {
    fn default() -> Self {
        let store = AttributeStore {
            sets: Interner::default(),
            lists: Interner::default(),
            lone_flags: Box::new([const { Cell::new(None) }; _]),
        };
        store.sets.intern(Attributes::default());
        store.intern_list(Box::default());
        store
    }
}

impl AttributeStore {
    fn intern_list(&self, sets: Box<[AttrSet]>) -> AttrList {
        let contents = |set: &AttrSet| self.sets.get(set.index());
        let function = contents(sets.first().unwrap_or(&AttrSet::EMPTY));
        let value_kinds = sets.iter().skip(1).fold(0, |kinds, set| kinds | contents(set).kinds);
        let (function_kinds, memory) = (function.kinds, function.memory());
        AttrList::at(self.lists.intern(AttrSets { sets, function_kinds, value_kinds, memory }))
    }
}

impl Index<AttrSet> for Module {
    type Output = Attributes;

    #[inline]
    fn index(&self, set: AttrSet) -> &Attributes {
        self.attributes.sets.get(set.index())
    }
}

impl Index<AttrList> for Module {
    type Output = AttrSets;

    #[inline]
    fn index(&self, list: AttrList) -> &AttrSets {
        self.attributes.lists.get(list.index())
    }
}

impl Module {
    /// Of several attributes with one kind or key, the last wins.
    pub fn attr_set(&self, attributes: impl IntoIterator<Item = Attribute>) -> AttrSet {
        self.intern_attr_set(attributes.into_iter().collect())
    }

    /// The set that holds nothing but `flag`, which takes no value.
    pub fn flag_set(&self, flag: AttrKind) -> AttrSet {
        let slot = &self.attributes.lone_flags[flag as usize];
        let set = slot.get().unwrap_or_else(|| self.intern_attr_set(vec![flag.into()]));
        slot.set(Some(set));
        set
    }

    fn intern_attr_set(&self, mut attributes: Vec<Attribute>) -> AttrSet {
        if attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        let rank = |attribute: &Attribute| match attribute {
            Attribute::String { key, .. } => (u8::MAX, &self[*key]),
            _ => (attribute.kind().map_or(0, |kind| kind as u8), &[][..]),
        };
        attributes.reverse();
        attributes.arrange_by_key(rank);
        attributes.dedup_by_key(|attribute| rank(attribute));
        let kinds = attributes.iter().filter_map(Attribute::kind).map(AttrKind::bit).sum();
        let keys = attributes.iter().fold(0, |keys, attribute| match attribute {
            Attribute::String { key, .. } => keys | key_bit(&self[*key]),
            _ => keys,
        });
        let sorted = attributes.into();
        AttrSet::at(self.attributes.sets.intern(Attributes { kinds, keys, sorted }))
    }

    pub fn attr_list(&self, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> AttrList {
        self.intern_attr_list([&[function, result], params].concat())
    }

    fn intern_attr_list(&self, mut sets: Vec<AttrSet>) -> AttrList {
        while sets.pop_if(|set| *set == AttrSet::EMPTY).is_some() {}
        self.attributes.intern_list(sets.into())
    }

    pub fn string_attribute(&self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Attribute {
        Attribute::String { key: self.symbol(key), value: self.symbol(value) }
    }

    /// The value of the string attribute `key`.
    pub fn string_attr(&self, set: AttrSet, key: impl AsRef<[u8]>) -> Option<&[u8]> {
        let (attributes, wanted) = (&self[set], key.as_ref());
        if attributes.keys & key_bit(wanted) == 0 {
            return None;
        }
        attributes.iter().rev().find_map(|attribute| match *attribute {
            Attribute::String { key, value } if &self[key] == wanted => Some(&self[value]),
            _ => None,
        })
    }

    #[inline]
    pub fn attrs_at(&self, list: AttrList, place: AttrPlace) -> &Attributes {
        &self[self[list].at(place)]
    }

    /// `list`, with the set at `place` replaced.
    pub fn with_attr_set(&self, list: AttrList, place: AttrPlace, set: AttrSet) -> AttrList {
        let mut sets = self[list].all().to_vec();
        sets.resize(sets.len().max(place.position() + 1), AttrSet::EMPTY);
        sets[place.position()] = set;
        self.intern_attr_list(sets)
    }

    /// `list`, with `added` at `place`. They replace any of the same kind or key.
    pub fn with_attrs(
        &self,
        list: AttrList,
        place: AttrPlace,
        added: impl IntoIterator<Item = Attribute>,
    ) -> AttrList {
        let set = self.attr_set(self.attrs_at(list, place).iter().cloned().chain(added));
        self.with_attr_set(list, place, set)
    }

    /// `list`, without the attributes at `place` that `unwanted` picks.
    pub fn without_attrs(
        &self,
        list: AttrList,
        place: AttrPlace,
        mut unwanted: impl FnMut(&Attribute) -> bool,
    ) -> AttrList {
        let kept = self.attrs_at(list, place).iter().filter(|attribute| !unwanted(attribute));
        self.with_attr_set(list, place, self.attr_set(kept.cloned()))
    }
}
