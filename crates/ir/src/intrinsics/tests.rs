use super::{Intrinsic, SignatureMismatch};
use crate::{AttrKind, AttrPlace, Module, Type};

#[test]
fn every_name_finds_its_intrinsic() {
    let module = Module::default();
    for intrinsic in Intrinsic::all() {
        assert_eq!(Intrinsic::lookup(intrinsic.name().as_bytes()), Some(intrinsic));
        let fn_ty = module.try_intrinsic_type(intrinsic, &[]);
        assert_eq!(fn_ty.is_none(), intrinsic.is_overloaded(), "{intrinsic:?}");
    }
}

#[test]
fn only_overloaded_names_take_suffixes() {
    let lookup = |name: &str| Intrinsic::lookup(name.as_bytes());
    assert_eq!(lookup("llvm.memcpy.p0.p0.i64"), Some(Intrinsic::MEMCPY));
    assert_eq!(lookup("llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MEMCPY_INLINE));
    for name in ["llvm.trap.i32", "llvm.memcpyx", "llvm.", "llvm.zzz", "memcpy"] {
        assert_eq!(lookup(name), None);
    }
}

#[test]
fn signatures_match_and_mangle() {
    let module = Module::default();
    let data = module.vector_type(Type::FLOAT, 4);
    let overloads = [data, module.vector_type(module.ptr_type(1), 4)];
    let gather = module.intrinsic_type(Intrinsic::MASKED_GATHER, &overloads);
    let matched = module.match_intrinsic_signature(Intrinsic::MASKED_GATHER, gather).unwrap();
    assert_eq!(
        module.intrinsic_name(Intrinsic::MASKED_GATHER, &matched),
        b"llvm.masked.gather.v4f32.v4p1"
    );

    let mixed = module.function_type(Type::FLOAT, &[Type::FLOAT, Type::DOUBLE], false);
    let mismatch = module.match_intrinsic_signature(Intrinsic::POW, mixed);
    assert_eq!(mismatch, Err(SignatureMismatch::Param(1)));
}

#[test]
fn attributes_come_from_the_table() {
    let module = Module::default();
    let fn_ty = module.intrinsic_type(Intrinsic::AMDGCN_WAVEFRONTSIZE, &[]);
    let list = module.intrinsic_attributes(Intrinsic::AMDGCN_WAVEFRONTSIZE, fn_ty);
    assert!(module.attrs_at(list, AttrPlace::Function).has(AttrKind::Speculatable));
    let (lower, upper) = module.attrs_at(list, AttrPlace::Return).range().unwrap();
    assert_eq!((lower.to_u64(), upper.to_u64()), (Some(32), Some(65)));
}

#[test]
fn a_declaration_that_was_renamed_or_erased_is_made_anew() {
    let mut module = Module::default();
    let declare = |module: &mut Module| module.declare_intrinsic(Intrinsic::FABS, &[Type::FLOAT]);
    let first = declare(&mut module);
    assert_eq!(declare(&mut module), first);
    module.set_name(first, "old");
    let second = declare(&mut module);
    assert_eq!(module.name(second), b"llvm.fabs.f32");
    module.erase_global(second);
    let third = declare(&mut module);
    assert!(!module.is_erased(third));
}
