//! Rules for `ptrtoint` and `inttoptr`.

use crate::instcombine::prelude::*;

/// `inttoptr i32 x` → `inttoptr (zext x to intptr)`, and the reverse for `ptrtoint`
#[rule]
pub fn through_native_integer(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        inttoptr(x) if c.width(x) != c.width(value) => {
            let native = c.resize(x, c.int_ptr_type(c.ty(value)), false);
            c.make_cast(IntToPtr, native)
        }
        ptrtoint(pointer) if c.width(pointer) != c.width(value) => {
            let native = c.cast(PtrToInt, pointer, c.int_ptr_type(c.ty(pointer)), "");
            c.make_cast(c.resizing(native, c.ty(value), false), native)
        }
    }
}

/// `ptrtoint ptrmask(p, mask)` → `ptrtoint p & mask`
#[rule]
pub fn mask_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(op @ (PtrToInt | PtrToAddr), once(call(PTRMASK, pointer, mask)))
            if c.ty(mask) == c.ty(value) =>
        {
            make!(c, and(cast(op, pointer), mask))
        }
    }
}

/// `ptrtoint (gep (inttoptr x), i)` → `x + i * size`
#[rule]
pub fn add_to_integer_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        ptrtoint(address @ once(gep(source, once(inttoptr(x)), ..)))
            if c.ty(x) == c.ty(value)
                && c.index_type(c.ty(address)) == c.ty(x)
                && !c.is_scalable(source) =>
        {
            let offset = c.offset_of(address);
            c.make((Add, c.flags(address) & Flags::NUW), x, offset)
        }
    }
}

/// `ptrtoint insert(inttoptr v, p, i)` → `insert(v, ptrtoint p, i)`
#[rule]
pub fn insert_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        ptrtoint(once(insert(inttoptr(vector), pointer, index))) if c.ty(vector) == c.ty(value) => {
            let address = emit!(c, ptrtoint(pointer).to(c.scalar_type(c.ty(value))));
            c.make_op(Op::InsertElement, Flags::empty(), c.ty(value), &[vector, address, index])
        }
    }
}
