//! What is known of the few functions that a GPU's runtime provides.

use wavepass_ir::AttrKind::*;
use wavepass_ir::AttrPlace::{self, Param, Return};
use wavepass_ir::{Attribute, Captures, Function, MemoryEffects, MemoryKind, ModRef, Module, Type};
use wavepass_target::Family;

/// `allockind("alloc,uninitialized")` and `allockind("free")`.
const ALLOCATES: u64 = 0b1001;
const FREES: u64 = 0b100;
/// `allocsize(0)`.
const SIZE_IS_FIRST: u64 = u32::MAX as u64;

pub(super) fn describe(m: &mut Module, function: Function, family: Family) {
    const WHOLE: AttrPlace = AttrPlace::Function;
    let signature = m.signature(m[function].ty);
    let (&[param], result) = (&signature.params[..], signature.result) else { return };
    let is_size = m.int_bits(param) == Some(m.data_layout.index_bits(0));
    let heap = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
    let of_heap =
        || [NoUnwind.into(), WillReturn.into(), m.string_attribute("alloc-family", "malloc")];
    let (own, memory, of_result, of_param): (Vec<Attribute>, _, &[_], Vec<Attribute>) =
        match (m.name(function), family) {
            (b"__kmpc_alloc_shared", _) if is_size && m.is_ptr(result) => {
                (vec![NoFree.into()], None, &[], vec![])
            }
            (b"__nvvm_reflect", Family::Nvptx) if m.is_ptr(param) && result == Type::I32 => {
                (vec![NoUnwind.into()], Some(MemoryEffects::NONE), &[NoUndef], vec![NoUndef.into()])
            }
            (b"malloc", Family::Nvptx | Family::Spirv) if is_size && m.is_ptr(result) => {
                let own = [
                    NoFree.into(),
                    Attribute::Int(AllocKind, ALLOCATES),
                    Attribute::Int(AllocSize, SIZE_IS_FIRST),
                ];
                ([of_heap(), own].concat(), Some(heap), &[NoAlias, NoUndef], vec![NoUndef.into()])
            }
            (b"free", Family::Nvptx | Family::Spirv) if m.is_ptr(param) && result == Type::VOID => {
                (
                    [&of_heap()[..], &[Attribute::Int(AllocKind, FREES)]].concat(),
                    Some(heap.with(MemoryKind::Argument, ModRef::all())),
                    &[],
                    vec![
                        AllocatedPointer.into(),
                        NoUndef.into(),
                        Attribute::captures(Captures::NONE),
                    ],
                )
            }
            _ => return,
        };
    let memory = memory.map(|it| Attribute::memory(it & m.function_attrs(function).memory()));
    let list = m.with_attrs(m[function].attrs, WHOLE, own.into_iter().chain(memory));
    let list = m.with_attrs(list, Return, of_result.iter().map(|&it| it.into()));
    m[function].attrs = m.with_attrs(list, Param(0), of_param);
}
