//! Values as the bytes that they are in memory.

use wavepass_ir::{ApInt, CastOp, Constant, FloatKind, Module, Op, Type, Value, Values};

use super::fold_int_cast;

/// Whether `ty` holds pointers that are more than their bytes.
pub fn is_non_integral(m: &Module, ty: Type) -> bool {
    m.address_space(m.scalar_type(ty)).is_some_and(|it| m.data_layout.is_non_integral(it))
}

/// The `i8` that every byte of `value` is. It is `undef` if any will do.
pub fn repeated_byte(m: &mut Module, value: Value) -> Option<Value> {
    let (ty, any) = (m.ty(value), m.undef(Type::I8));
    if ty == Type::I8 {
        return Some(value);
    } else if m.is_undef_or_poison(value) {
        return Some(any);
    } else if m.is_sized(ty) && m.store_size(ty) == 0 {
        return Some(m.poison(Type::I8));
    }
    let number = match m.constant(value)? {
        _ if m.is_null(value) => ApInt::zero(8),
        Constant::Int(number) => number.clone(),
        Constant::Float(it)
            if matches!(it.kind(), FloatKind::Half | FloatKind::Float | FloatKind::Double) =>
        {
            ApInt::from_u128(it.kind().bits(), it.to_bits())
        }
        Constant::Bytes(bytes) => {
            bytes.iter().all(|&it| it == bytes[0]).then(|| ApInt::new(8, bytes[0].into()))?
        }
        Constant::Expr(expr) if expr.op == Op::Cast(CastOp::IntToPtr) && m.is_ptr(ty) => {
            let address = fold_int_cast(m, m.operand(value, 0), m.int_ptr_type(ty), false)?;
            return repeated_byte(m, address);
        }
        Constant::Splat | Constant::Aggregate => {
            return Values::from_slice(m.operands(value)).into_iter().try_fold(any, |all, part| {
                let byte = repeated_byte(m, part)?;
                if byte == any { Some(all) } else { (all == any || all == byte).then_some(byte) }
            });
        }
        _ => return None,
    };
    let byte = number.bits().is_multiple_of(8).then(|| number.extract_bits(8, 0))?;
    (ApInt::splat(number.bits(), &byte) == number).then(|| m.const_ap_int(byte))
}
