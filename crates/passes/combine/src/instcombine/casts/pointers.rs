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

/// `ptrtoint (gep (inttoptr x), i)` → `x + i * size`, also for a chain and from `null`
#[rule]
pub fn add_to_integer_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        cast(PtrToInt | PtrToAddr, address @ once(gep(_, _, ..))) => {
            let (mut steps, mut base) = (Vec::new(), address);
            while let Some(next) =
                find!(c, base, once(gep(source, next, ..)) if !c.is_scalable(source) => next)
            {
                steps.push(std::mem::replace(&mut base, next));
            }
            if c.ty(base) != c.ty(address) {
                return None;
            }
            let ty = c.index_type(c.ty(address));
            let mut sum = match find!(c, base, once(inttoptr(x)) => x) {
                Some(x) if c.ty(x) == ty && ty == c.ty(value) => x,
                _ if c.is_null(base) && !c.is_vector(ty) => c.null(ty),
                _ => return None,
            };
            for &step in steps.iter().rev() {
                let (offset, flags) = (c.offset_of(step), c.flags(step) & Flags::NUW);
                sum = emit!(c, add(sum, offset).with(flags));
            }
            Some(Replaced(c.resize(sum, c.ty(value), false)))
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
