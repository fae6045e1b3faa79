//! Rules for `extractvalue`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::checked_operation;
use wavepass_ir::Access;

use crate::instcombine::memory::ALIASING;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};

pub static RULES: Rules = rules! {
    split_fraction_of_select,
    look_through_insertion,
    multiply_without_check,
    split_checked_arithmetic,
    load_one_field,
    extract_from_cases,
};

/// `frexp(p ? c : x).0` → `p ? frexp(c).0 : frexp(x).0`
#[rule]
fn split_fraction_of_select(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, call @ once(call(FREXP, select @ once(select(p, yes, no)))))
            if c[path] == [0] =>
        {
            let is_first = c.float_or_splat(yes).is_some();
            let (known, x) = if is_first { (yes, no) } else { (no, yes) };
            let known = c.float_or_splat(known)?.frexp().0;
            let known = c.float(value, known);
            let operands = [x, c.callee(call.as_inst()?)];
            let site = wavepass_ir::CallSite::new(c.call_site(call.as_inst()?).ty);
            let parts = c.new_op(Op::Call(site), c.flags(call), c.ty(call), &operands);
            c.place(parts, "frexp");
            let fraction = c.emit_op(
                Op::ExtractValue(path),
                Flags::empty(),
                c.ty(value),
                &[parts],
                b"mantissa",
            );
            let operands = if is_first { [p, known, fraction] } else { [p, fraction, known] };
            Some(Replaced(c.emit_op(
                Op::Select,
                c.flags(select),
                c.ty(value),
                &operands,
                b"select.frexp",
            )))
        }
    }
}

/// `extractvalue (insertvalue a, x, 0), 1` → `extractvalue a, 1`, and the like for nested fields
#[rule]
fn look_through_insertion(c: &mut Combiner, value: Value) -> Outcome {
    let (ty, none) = (c.ty(value), Flags::empty());
    match value {
        extractvalue(path, insertvalue(other, whole, part)) => {
            if let Some(rest) = c[path].strip_prefix(&c[other]) {
                let is_exact = rest.is_empty();
                let rest = c.indices(rest);
                return if is_exact {
                    Some(Replaced(part))
                } else {
                    c.make_op(Op::ExtractValue(rest), none, ty, &[part])
                };
            }
            let Some(rest) = c[other].strip_prefix(&c[path]).map(|rest| c.indices(rest)) else {
                return c.make_op(Op::ExtractValue(path), none, ty, &[whole]);
            };
            let old = c.emit_op(Op::ExtractValue(path), none, ty, &[whole], b"");
            c.make_op(Op::InsertValue(rest), none, ty, &[old, part])
        }
    }
}

/// `mul.with.overflow(x, -1).0` → `-x`, and `mul.with.overflow(x, 8).0` → `x << 3`
#[rule]
fn multiply_without_check(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, call(SMUL_WITH_OVERFLOW | UMUL_WITH_OVERFLOW, x, factor))
            if c[path] == [0] =>
        {
            let factor = c.int_allowing_poison(factor)?;
            if factor.is_all_ones() {
                c.make(Sub, 0, x)
            } else {
                c.make(Shl, x, factor.exact_log2()?)
            }
        }
    }
}

/// The values of `x` for which `x op k` does not overflow.
fn safe_operands(op: BinOp, signed: bool, k: &ApInt) -> ConstantRange {
    let bits = k.bits();
    let (min, max) = (ApInt::signed_min(bits), ApInt::signed_max(bits));
    let (first, last) = match (op, signed, k.is_negative()) {
        _ if k.is_zero() => return ConstantRange::full(bits),
        (Add, false, _) => (ApInt::zero(bits), k.not()),
        (Add, true, false) => (min, max.sub(k)),
        (Add, true, true) => (min.sub(k), max),
        (Sub, false, _) => (k.clone(), ApInt::all_ones(bits)),
        (Sub, true, false) => (min.add(k), max),
        (Sub, true, true) => (min, max.add(k)),
        (_, false, _) => (ApInt::zero(bits), ApInt::all_ones(bits).udiv(k)),
        _ if k.is_all_ones() => (max.neg(), max),
        (_, true, false) => (min.sdiv(k), max.sdiv(k)),
        (_, true, true) => (max.sdiv(k), min.sdiv(k)),
    };
    ConstantRange::inclusive(first, last)
}

/// `add.with.overflow(x, y).0` → `x + y`, and its flag → a comparison, if the other half is unused
#[rule]
fn split_checked_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, once(call(intrinsic, x, y))) => match checked_operation(intrinsic)? {
            (op, _) if c[path] == [0] => c.make(op, x, y),
            (Sub, false) => c.make(Ult, x, y),
            (Mul, true) if c.is_bool(x) => c.make(And, x, y),
            (Mul, false) if x == y && c.width(x).is_multiple_of(2) => {
                c.make(Ugt, x, ApInt::low_bits_set(c.width(x), c.width(x) / 2))
            }
            (op, signed) => {
                let (predicate, bound, offset) =
                    safe_operands(op, signed, &c.int_allowing_poison(y)?).as_comparison();
                let moved = if offset.is_zero() { x } else { c.emit(Add, x, offset) };
                c.make(predicate.inverse(), moved, bound)
            }
        },
    }
}

/// `extractvalue (load p), 1` → `load (gep p, 0, 1)`
#[rule]
fn load_one_field(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(path, whole @ once(load(access, pointer)))
            if access.is_simple() && !c.is_scalable(c.ty(whole)) =>
        {
            let (load, ty, path) = (whole.as_inst()?, c.ty(value), [&[0], &c[path]].concat());
            let indices = path.iter().map(|&index| c.const_u64(Type::I32, index.into()));
            let operands: Values = [pointer].into_iter().chain(indices).collect();
            c.go_to(load);
            let address =
                c.emit_op(Op::Gep(c.ty(whole)), Flags::INBOUNDS, c.ty(pointer), &operands, b"");
            let part = c.emit_op(
                Op::Load(Access::simple(c.abi_align(ty))),
                Flags::empty(),
                ty,
                &[address],
                b"",
            );
            c.copy_attachments(part, load, ALIASING);
            Some(Replaced(part))
        }
    }
}

/// `extractvalue phi(a, b)` → `phi(extractvalue a, extractvalue b)`, and the same for a `select`
#[rule]
fn extract_from_cases(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extractvalue(_, cases @ phi(_)) => into_phi(c, cases),
        extractvalue(_, cases @ select(_, _, _)) => into_select(c, cases, true),
    }
}
