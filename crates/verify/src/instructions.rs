//! The types and operands that each kind of instruction takes.
//!
//! The parser enforces many of these rules too. They are here for the sake of what passes build.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    Access, Align, CastOp, Function, Inst, Module, Op, Ordering, POISON_LANE, RmwOp, Type, Value,
};

use crate::types::{Storage, can_store, same_shape};
use crate::{Check, calls, require};

/// Every instruction but calls and those that handle exceptions.
pub(crate) fn check(m: &Module, function: Function, inst: Inst) -> Check {
    let (op, ty) = (m[inst].op, m.ty(inst));
    let well_typed = match (op, m.operands(inst)) {
        (Op::Load(access), &[pointer]) => return check_load_store(m, op, access, pointer, ty),
        (Op::Store(access), &[value, pointer]) => {
            return check_load_store(m, op, access, pointer, m.ty(value));
        }
        (Op::Gep(source), operands @ [_, ..]) => return check_gep(m, source, operands, ty),
        (Op::Alloca { .. }, &[count]) => return check_alloca(m, inst, count),
        (Op::Cast(cast), &[value]) => return check_cast(m, cast, m.ty(value), ty),
        (Op::Switch, &[value, ..]) => return check_switch(m, inst, m.ty(value)),
        (Op::CmpXchg { access, .. }, &[pointer, expected, new]) => {
            let ty = m.ty(new);
            require!(m.is_int(ty) || m.is_ptr(ty), "'cmpxchg' needs integers or pointers");
            check_access(m, access, pointer, ty)?;
            m.ty(expected) == ty
        }
        (Op::AtomicRmw(rmw, access), &[pointer, value]) => {
            check_rmw(m, rmw, access, ty)?;
            check_access(m, access, pointer, ty)?;
            m.ty(value) == ty
        }
        (Op::Fence { ordering, .. }, []) => {
            require!(ordering >= Ordering::Acquire, "a fence needs at least acquire or release");
            true
        }
        (Op::Phi, values) => {
            require!(!m.is_token_like(ty), "a phi cannot carry a token");
            values.iter().all(|&value| m.ty(value) == ty)
        }
        (Op::Ret, values) => {
            let returned = values.first().map_or(Type::VOID, |&value| m.ty(value));
            values.len() < 2 && returned == m.return_type(function)
        }
        (Op::Br, [_]) | (Op::Unreachable, []) => true,
        (Op::Br, &[condition, _, _]) => m.ty(condition) == Type::I1,
        (Op::IndirectBr, &[address, ..]) => m.is_ptr(m.ty(address)),
        (_, operands) => computes(m, op, operands, ty),
    };
    require!(well_typed, "the operands and the result of this '{}' do not fit", op.keyword());
    Ok(())
}

/// Whether an operation without side effects gives a `ty` from these operands.
pub fn computes(m: &Module, op: Op, operands: &[Value], ty: Type) -> bool {
    let all_are = |ty: Type, values: &[Value]| values.iter().all(|&value| m.ty(value) == ty);
    let lane_of = |vector: Value| m.as_vector(m.ty(vector)).map(|vector| vector.element);
    match (op, operands) {
        (Op::Binary(op), [_, _]) if op.is_float() => all_are(ty, operands) && m.is_float_like(ty),
        (Op::Binary(_), [_, _]) => all_are(ty, operands) && m.is_int_like(ty),
        (Op::FNeg, [_]) => all_are(ty, operands) && m.is_float_like(ty),
        (Op::Cast(cast), &[value]) => m.is_valid_cast(cast, m.ty(value), ty),
        (Op::Gep(source), [_, ..]) => check_gep(m, source, operands, ty).is_ok(),
        (Op::Freeze, [_]) => all_are(ty, operands),
        (Op::VaArg, [_]) => true,
        (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
            let compared = m.ty(left);
            let suits = match op {
                Op::FCmp(_) => m.is_float_like(compared),
                _ => m.is_int_like(compared) || m.is_ptr_like(compared),
            };
            suits && m.ty(right) == compared && m.is_bool_like(ty) && same_shape(m, ty, compared)
        }
        (Op::Select, &[condition, _, _]) => {
            let condition = m.ty(condition);
            let chooses =
                condition == Type::I1 || m.is_bool_like(condition) && same_shape(m, condition, ty);
            chooses && all_are(ty, &operands[1..]) && ty != Type::TOKEN
        }
        (Op::ExtractElement, &[vector, index]) => {
            lane_of(vector) == Some(ty) && m.is_int(m.ty(index))
        }
        (Op::InsertElement, &[vector, lane, index]) => {
            m.ty(vector) == ty && lane_of(vector) == Some(m.ty(lane)) && m.is_int(m.ty(index))
        }
        (Op::ShuffleVector(mask), &[left, right]) => {
            let (Some(from), Some(to)) = (m.as_vector(m.ty(left)), m.as_vector(ty)) else {
                return false;
            };
            let in_range = |&lane: &u32| lane == POISON_LANE || lane / 2 < from.len;
            m.ty(left) == m.ty(right)
                && (from.element, from.scalable) == (to.element, to.scalable)
                && (to.scalable || m[mask].len() == to.len as usize)
                && m[mask].iter().all(in_range)
        }
        (Op::ExtractValue(path), &[aggregate]) => {
            m.extracted_type(m.ty(aggregate), &m[path]) == Some(ty)
        }
        (Op::InsertValue(path), &[aggregate, value]) => {
            m.ty(aggregate) == ty && m.extracted_type(ty, &m[path]) == Some(m.ty(value))
        }
        _ => false,
    }
}

pub(crate) fn check_cast(m: &Module, cast: CastOp, from: Type, to: Type) -> Check {
    let name = cast.keyword();
    require!(m.is_valid_cast(cast, from, to), "'{name}' cannot convert between these types");
    if cast == CastOp::PtrToAddr {
        let bits = m.scalar_bits(m.index_type(from));
        require!(m.scalar_bits(to) == bits, "'ptrtoaddr' must give the address's {bits} bits");
    }
    Ok(())
}

fn check_gep(m: &Module, source: Type, operands: &[Value], ty: Type) -> Check {
    let (base, indices) = (m.ty(operands[0]), &operands[1..]);
    require!(m.is_ptr_like(base), "'getelementptr' needs a pointer or a vector of them");
    require!(m.is_sized(source), "'getelementptr' cannot step over a type that has no size");
    require!(
        m.as_struct(source).is_none() || !m.is_scalable(source),
        "'getelementptr' cannot step into a struct of scalable vectors"
    );
    require!(
        indices.iter().all(|&index| m.is_int_like(m.ty(index)))
            && m.gep_element_type(source, indices).is_some(),
        "the indices of this 'getelementptr' do not fit its type"
    );
    let fits = |&value: &Value| !m.is_vector(m.ty(value)) || same_shape(m, m.ty(value), ty);
    require!(
        operands.iter().all(fits) && ty == m.gep_type(operands),
        "the result of this 'getelementptr' does not fit its operands"
    );
    Ok(())
}

fn check_alloca(m: &Module, inst: Inst, count: Value) -> Check {
    let Op::Alloca { ty, align, swift_error, .. } = m[inst].op else { return Ok(()) };
    require!(m.is_sized(ty), "'alloca' needs a type that has a size");
    require!(can_store(m, ty, Storage::Local), "this target type cannot be on the stack");
    require!(m.is_int(m.ty(count)), "the count of an 'alloca' must be an integer");
    require!(align <= Align::MAX, "an alignment can be 2^32 at most");
    if swift_error {
        let single = m.as_int(count).is_some_and(|count| count.is_one());
        require!(m.is_ptr(ty) && single, "a 'swifterror' alloca must hold one pointer");
        calls::check_swift_error_uses(m, inst.into())?;
    }
    Ok(())
}

fn check_load_store(m: &Module, op: Op, access: Access, pointer: Value, ty: Type) -> Check {
    let name = op.keyword();
    require!(m.is_sized(ty), "'{name}' needs a type that has a size");
    if !access.is_atomic() {
        require!(access.scope.is_none(), "only an atomic '{name}' can have a 'syncscope'");
        return check_access(m, access, pointer, ty);
    }
    let wrong_way = if matches!(op, Op::Load(_)) { Ordering::Release } else { Ordering::Acquire };
    require!(
        ![wrong_way, Ordering::AcqRel].contains(&access.ordering),
        "a '{name}' cannot be '{}'",
        access.ordering.keyword()
    );
    require!(
        m.is_int_like(ty) || m.is_ptr_like(ty) || m.is_float_like(ty),
        "an atomic '{name}' needs an integer, a pointer, a float or a vector of them"
    );
    check_access(m, access, pointer, ty)
}

fn check_rmw(m: &Module, rmw: RmwOp, access: Access, ty: Type) -> Check {
    require!(access.ordering > Ordering::Unordered, "'atomicrmw' must be at least 'monotonic'");
    let (fits, wanted) = match rmw {
        RmwOp::Xchg => (m.is_int(ty) || m.is_float(ty) || m.is_ptr(ty), "a scalar"),
        _ if rmw.is_float() => {
            (m.is_float_like(ty) && !m.is_scalable(ty), "a float or a fixed vector of them")
        }
        _ => (m.is_int(ty), "an integer"),
    };
    require!(fits, "'atomicrmw {}' needs {wanted}", rmw.keyword());
    Ok(())
}

fn check_access(m: &Module, access: Access, pointer: Value, ty: Type) -> Check {
    require!(m.is_ptr(m.ty(pointer)), "the address must be a pointer");
    require!(access.align <= Align::MAX, "an alignment can be 2^32 at most");
    if access.is_atomic() {
        let bits = m.size_in_bits(ty);
        require!(
            bits >= 8 && bits.is_power_of_two(),
            "an atomic access must be a power of two bytes wide, and this is {bits} bits"
        );
    }
    Ok(())
}

fn check_switch(m: &Module, switch: Inst, ty: Type) -> Check {
    let mut seen = FxHashSet::default();
    for &case in m.case_values(switch) {
        let Some(number) = m.as_int(case).filter(|_| m.ty(case) == ty) else {
            return Err("each case must be an integer of the type that is switched on".to_owned());
        };
        require!(seen.insert(case), "this 'switch' has two cases for {}", number.to_decimal(true));
    }
    Ok(())
}
