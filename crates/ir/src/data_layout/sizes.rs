//! The sizes and alignments of types.
//!
//! A scalable type gives its least size, an unsized type gives 0, and huge sizes wrap as LLVM's do.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Alignments, Specs};
use crate::{Align, Module, StructType, Type, TypeData};

/// Where the fields of a struct lie, in bytes.
#[derive(Debug, Default)]
pub struct StructLayout {
    pub size: u64,
    /// The largest alignment of a field; 1 if the struct is packed.
    pub align: Align,
    pub has_padding: bool,
    pub offsets: Box<[u64]>,
}

impl StructLayout {
    /// The last field that starts at or before `offset`.
    pub fn field_at(&self, offset: u64) -> Option<usize> {
        self.offsets.partition_point(|&start| start <= offset).checked_sub(1)
    }
}

#[derive(Clone, Copy)]
struct Measures {
    bits: u64,
    alloc_size: u64,
    alignments: Alignments,
}

/// What has been worked out for sized types under one layout.
#[derive(Clone, Default)]
pub(super) struct KnownSizes {
    /// By the index of the type.
    measures: RefCell<Vec<Option<Measures>>>,
    structs: RefCell<FxHashMap<Type, Rc<StructLayout>>>,
}

impl Module {
    #[inline]
    fn measures(&self, ty: Type) -> Measures {
        let known = self.data_layout.known.measures.borrow().get(ty.index()).copied().flatten();
        known.unwrap_or_else(|| self.measure(ty))
    }

    #[cold]
    fn measure(&self, ty: Type) -> Measures {
        let of_size = |bits, bytes| {
            let alignments = self.find_alignments(ty, bits);
            Measures { bits, alloc_size: alignments.abi.round_up(bytes), alignments }
        };
        let of_bits = |bits: u64| of_size(bits, bits.div_ceil(8));
        let measures = match &self[ty] {
            TypeData::Ptr { space } => of_bits(self.data_layout.pointer_bits(*space).into()),
            TypeData::Vector(it) => of_bits(u64::from(it.len) * self.size_in_bits(it.element)),
            TypeData::Array { element, len } => {
                let element = self.measures(*element);
                let alloc_size = element.alloc_size.wrapping_mul(*len);
                Measures { bits: alloc_size.wrapping_mul(8), alloc_size, ..element }
            }
            TypeData::Struct(_) => {
                let bytes = self.struct_layout(ty).size;
                of_size(bytes.wrapping_mul(8), bytes)
            }
            TypeData::Target(data) => self.measures(self.target_type_info(data).layout),
            _ => of_bits(self.primitive_bits(ty)),
        };
        // An unsized type may get a size later.
        if self.is_sized(ty) {
            let mut known = self.data_layout.known.measures.borrow_mut();
            known.resize(self.all_types().len(), None);
            known[ty.index()] = Some(measures);
        }
        measures
    }

    /// The bits that hold a value: 36 for `i36`.
    pub fn size_in_bits(&self, ty: Type) -> u64 {
        self.measures(ty).bits
    }

    /// The bytes that a store may write: 5 for `i36`.
    pub fn store_size(&self, ty: Type) -> u64 {
        self.size_in_bits(ty).div_ceil(8)
    }

    /// The bytes from one element of an array to the next: 8 for `i36`.
    pub fn alloc_size(&self, ty: Type) -> u64 {
        self.measures(ty).alloc_size
    }

    pub fn abi_align(&self, ty: Type) -> Align {
        self.measures(ty).alignments.abi
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        self.measures(ty).alignments.preferred
    }

    fn find_alignments(&self, ty: Type, bits: u64) -> Alignments {
        let layout = &self.data_layout;
        let listed_or_natural = |specs: &Specs<Alignments>| {
            let listed = u32::try_from(bits).ok().and_then(|bits| specs.get(bits));
            let natural = || Align::from_log2(bits.div_ceil(8).next_power_of_two().ilog2());
            listed.copied().unwrap_or_else(|| Alignments::both(natural()))
        };
        match &self[ty] {
            TypeData::Int { bits } => layout.int_alignments(*bits),
            TypeData::Float(_) => listed_or_natural(&layout.floats),
            TypeData::Vector(_) => listed_or_natural(&layout.vectors),
            TypeData::Ptr { space } => layout.pointer(*space).align,
            TypeData::Label => layout.pointer(0).align,
            TypeData::Struct(data) => {
                let fields = self.struct_layout(ty).align;
                let abi = if data.packed { Align::ONE } else { layout.aggregates.abi.max(fields) };
                Alignments { abi, preferred: layout.aggregates.preferred.max(fields) }
            }
            TypeData::X86Amx => Alignments::both(Align::from_log2(6)),
            _ => Alignments::both(Align::ONE),
        }
    }

    /// An empty layout unless `ty` is a sized struct.
    pub fn struct_layout(&self, ty: Type) -> Rc<StructLayout> {
        let cache = &self.data_layout.known.structs;
        if let Some(known) = cache.borrow().get(&ty) {
            return known.clone();
        }
        // An unsized struct may hold itself, or get a body later.
        let Some(data) = self.as_struct(ty).filter(|_| self.is_sized(ty)) else {
            return Rc::default();
        };
        let layout = Rc::new(self.lay_out(data));
        cache.borrow_mut().insert(ty, layout.clone());
        layout
    }

    fn lay_out(&self, data: &StructType) -> StructLayout {
        let (mut size, mut align, mut has_padding) = (0, Align::ONE, false);
        let mut offsets = Vec::with_capacity(data.fields.len());
        for &field in &data.fields {
            let field_align = if data.packed { Align::ONE } else { self.abi_align(field) };
            let offset = field_align.round_up(size);
            has_padding |= offset != size;
            offsets.push(offset);
            size = offset.wrapping_add(self.alloc_size(field));
            align = align.max(field_align);
        }
        has_padding |= align.round_up(size) != size;
        StructLayout { size: align.round_up(size), align, has_padding, offsets: offsets.into() }
    }

    /// The integer, or vector of integers, in which offsets from `ptr_ty` are computed.
    pub fn index_type(&self, ptr_ty: Type) -> Type {
        let bits = self.data_layout.index_bits(self.address_space(ptr_ty).unwrap_or(0));
        self.with_scalar_type(ptr_ty, self.int_type(bits))
    }

    /// The integer, or vector of integers, as wide as `ptr_ty`.
    pub fn int_ptr_type(&self, ptr_ty: Type) -> Type {
        let bits = self.data_layout.pointer_bits(self.address_space(ptr_ty).unwrap_or(0));
        self.with_scalar_type(ptr_ty, self.int_type(bits))
    }
}
