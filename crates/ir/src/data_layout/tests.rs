//! What is accepted and refused here is what `opt` 22 accepts and refuses.

use super::DataLayout;
use crate::{Module, Triple, Type};

#[test]
fn odd_but_valid_layouts_are_read() {
    for text in ["", "p3(foo):32:32", "pue1:32:32", "a0:0:64", "s0:64:64", "i16:32768"] {
        assert_eq!(DataLayout::parse(text.as_bytes()).unwrap().text(), text.as_bytes());
    }
}

#[test]
fn bad_layouts_are_refused() {
    let bad = "p(foo)3:32:32 p3(foo):32:32-p4(foo):32:32 p3(A):32:32 p3():32:32 pe0:32:32 a8:0:64 \
        a:0:0 S0 Fi0 e- i8:16 i32:64:32 i64:64:64:64 ve n0 ni ni:0 p:32:32:32:64 ee m:q i16:65536 \
        A p0:32 f0:32 n32: i+8:8 é";
    for text in bad.split(' ') {
        assert!(DataLayout::parse(text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn amdgcn_sizes() {
    let text = Triple::parse(b"amdgcn").default_data_layout().unwrap();
    let data_layout = DataLayout::parse(text.as_bytes()).unwrap();
    let mut module = Module::default();
    module.data_layout = data_layout;
    let float3 = module.vector_type(Type::FLOAT, 3);
    assert_eq!((module.store_size(float3), module.alloc_size(float3)), (12, 16));
    assert_eq!(module.abi_align(Type::I128).bytes(), 8);
    assert_eq!(module.index_type(module.ptr_type(7)), Type::I32);

    let fields = [Type::I8, module.ptr_type(3), float3, Type::I1];
    let layout = module.struct_layout(module.struct_type(&fields, false));
    assert_eq!((&*layout.offsets, layout.size), (&[0, 4, 16, 32][..], 48));
    assert_eq!(module.alloc_size(module.struct_type(&fields, true)), 22);
}

#[test]
fn a_size_follows_a_new_body_and_a_new_layout() {
    let mut module = Module::default();
    let node = module.add_struct(None);
    let pair = module.array_type(node, 2);
    assert_eq!(module.alloc_size(pair), 0);
    module.set_struct_body(node, &[Type::PTR], false);
    assert_eq!(module.alloc_size(pair), 16);
    module.data_layout = DataLayout::parse(b"p:32:32").unwrap();
    assert_eq!(module.alloc_size(pair), 8);
}
