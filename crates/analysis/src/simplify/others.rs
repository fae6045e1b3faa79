//! Casts, addresses, loads, `freeze` and phis.

use wavepass_ir::CastOp;

use super::prelude::*;
use crate::fold::{fold_load, fold_operation};
use crate::tracking::{strip_constant_offsets, underlying_object};

pub static RULES: Rules = rules! {
    cast_round_trip,
    address_of_offset,
    gep_trivially,
    pointer_at_distance,
    cancel_own_address,
    fold_gep,
    load_constant,
    freeze_defined,
    phi_of_one_value,
};

/// `trunc (zext x)` → `x`, and the same for any casts that lose nothing
#[rule]
fn cast_round_trip(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        bitcast(x) if s.ty(x) == operation.ty => Some(x),
        cast(second, middle @ cast(first, x))
            if s.ty(x) == operation.ty
                && s.joined_cast(first, second, [s.ty(x), s.ty(middle), s.ty(x)], true)?
                    == CastOp::BitCast =>
        {
            Some(x)
        }
    }
}

/// `ptrtoint (p + (x - ptrtoint p))` → `x`
#[rule]
fn address_of_offset(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        ptrtoint(gep(source, base, sub(x, ptrtoint(base))))
            if source == Type::I8
                && s.ty(x) == operation.ty
                && s.ty(x) == s.index_type(s.ty(base)) =>
        {
            Some(x)
        }
    }
}

/// `gep p, 0` → `p`, and the same for elements of no size and for undefined operands
#[rule]
fn gep_trivially(s: &mut Simplifier, address: &Operation) -> Option<Value> {
    match address {
        gep(_, base, ..)
            if s.ty(base) == address.ty
                && address.operands[1..].iter().all(|&index| s.is_zero(index)) =>
        {
            Some(base)
        }
        gep(_, _, ..) if address.operands.iter().any(|&operand| s.is_poison(operand)) => {
            Some(s.m.poison(address.ty))
        }
        gep(_, base @ UNDEF, ..) if s.is_free(base) => Some(s.m.undef(address.ty)),
        gep(source, base, _) if s.ty(base) == address.ty && s.stride(source)? == 0 => Some(base),
    }
}

/// `gep p, (q - p) / size` → `q`, within one object
#[rule]
fn pointer_at_distance(s: &mut Simplifier, address: &Operation) -> Option<Value> {
    match address {
        gep(source, base, index @ binary(Sub | SDiv | AShr, _, _))
            if s.width(index) == s.width(base) =>
        {
            let size = s.stride(source)?;
            let distance = match find!(s, index, binary(op, x, int(by)) => (op, x, by)) {
                _ if size == 1 => index,
                Some((SDiv, x, by)) if by.to_u64()? == size => x,
                Some((AShr, x, by)) if 1u64.checked_shl(by.to_u32()?)? == size => x,
                _ => return None,
            };
            let target = find!(s, distance, sub(ptrtoint(target), ptrtoint(&base)) => target)?;
            (s.ty(target) == address.ty
                && underlying_object(s, target) == underlying_object(s, base))
            .then_some(target)
        }
    }
}

/// `(p + c) - ptrtoint p` → `inttoptr c`
#[rule]
fn cancel_own_address(s: &mut Simplifier, address: &Operation) -> Option<Value> {
    match address {
        gep(source, base, ..) if s.is_ptr(address.ty) => {
            let (&last, leading) = address.operands[1..].split_last()?;
            let object = find!(s, last, neg(ptrtoint(object)) | not(ptrtoint(object)) => object)?;
            let (start, offset) = strip_constant_offsets(s, base, Flags::INBOUNDS);
            let left = offset.add_i64(-i64::from(s.is_binary(last, Xor)));
            let counts_bytes = s.stride(s.gep_element_type(source, &address.operands[1..])?)? == 1
                && leading.iter().all(|&index| s.is_zero(index));
            // `null` would lose the object that the pointer belongs to.
            (counts_bytes && start == object && s.width(last) == left.bits() && !left.is_zero())
                .then(|| {
                    let left = s.m.const_ap_int(left);
                    s.m.const_cast(CastOp::IntToPtr, left, address.ty)
                })
        }
    }
}

impl Simplifier<'_> {
    fn stride(&self, element: Type) -> Option<u64> {
        (self.is_sized(element) && !self.is_scalable(element)).then(|| self.alloc_size(element))
    }
}

/// `gep @a, c` → a constant
#[rule]
fn fold_gep(s: &mut Simplifier, address: &Operation) -> Option<Value> {
    match address {
        gep(_, constant(_), ..) => {
            fold_operation(s.m, address.op, address.flags, address.ty, address.operands)
        }
    }
}

/// `load @constant` → its contents
#[rule]
fn load_constant(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        load(access, pointer) if !access.volatile => fold_load(s.m, pointer, operation.ty),
    }
}

/// `freeze x` → `x`, if that is neither undef nor poison
#[rule]
fn freeze_defined(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        freeze(x) if s.facts().is_well_defined(x) => Some(x),
    }
}

/// `phi(x, x, undef)` → `x`
#[rule]
fn phi_of_one_value(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    let (phi, entries) = (operation.inst.filter(|_| operation.op == Op::Phi)?, operation.operands);
    let is_open = |&entry: &Value| s.is_poison(entry) || s.is_free(entry);
    let has_undef = entries.iter().any(|entry| is_open(entry) && !s.is_poison(*entry));
    let mut defined = entries.iter().copied().filter(|entry| *entry != phi && !is_open(entry));
    let Some(common) = defined.next() else {
        return if has_undef { Some(s.m.undef(s.m.ty(phi))) } else { s.poison(phi.into()) };
    };
    let is_usable = defined.all(|entry| entry == common)
        && (!entries.iter().any(is_open) || s.dominates_phi(common, phi))
        && (!has_undef || s.facts().is_never_poison(common));
    is_usable.then_some(common)
}
