//! Constant folding that knows the data layout, the initializers of constants, and intrinsics.

mod amdgpu;
mod bytes;
mod calls;
mod casts;
mod compare;
mod constrained;
mod integer;
mod loads;
mod math;
mod nvptx;
mod vectors;

use rustc_hash::FxHashMap;
use wavepass_ir::{
    ApFloat, ApInt, BinOp, CastOp, ConstExpr, Constant, Flags, Inst, Module, Op, Type, Value,
    Values,
};

pub use self::bytes::{is_non_integral, repeated_byte};
pub use self::calls::{can_fold_call, fold_call, fold_intrinsic};
pub use self::casts::{fold_cast, fold_int_cast};
pub use self::compare::{fold_compare, fold_fcmp, fold_icmp};
pub use self::constrained::{Environment, constrained_operation};
pub use self::integer::evaluate_checked;
pub use self::loads::{fold_load, fold_load_at, fold_uniform_load};
use crate::pattern::{Inspect, find};
use crate::tracking::{
    Denormals, GepIndex, Query, constant_gep_offset, denormal_mode, dereferenceable_bytes,
    strip_constant_offsets,
};

/// The constant that `inst` computes, if its operands are constants.
pub fn fold_inst(m: &mut Module, inst: Inst) -> Option<Value> {
    if !m.operands(inst).iter().all(|operand| operand.is_constant()) {
        return None;
    }
    let mut operands = Values::from_slice(m.operands(inst));
    operands.iter_mut().for_each(|operand| *operand = fold_constant(m, *operand));
    if m[inst].op != Op::Phi {
        return fold_with_operands(m, inst, &operands);
    }
    operands.retain(|operand| !m.is_undef_or_poison(*operand));
    match operands.split_first() {
        Some((&first, rest)) => rest.iter().all(|&other| other == first).then_some(first),
        None => Some(m.undef(m.ty(inst))),
    }
}

/// What `inst` would compute from these constant operands.
pub fn fold_with_operands(m: &mut Module, inst: Inst, operands: &[Value]) -> Option<Value> {
    let ty = m.ty(inst);
    match (m[inst].op, operands) {
        (Op::Binary(op), &[left, right]) if op.is_float() => {
            fold_float_binary(m, op, left, right, Some(inst))
        }
        (Op::FCmp(predicate), &[left, right]) => fold_fcmp(m, predicate, left, right, Some(inst)),
        (Op::Load(access), &[pointer]) if !access.volatile => fold_load(m, pointer, ty),
        (Op::Freeze, &[value]) => Query::default().facts(m).is_well_defined(value).then_some(value),
        (Op::Call(_), [args @ .., callee]) => fold_call(m, inst, callee.as_function()?, args),
        (op, _) => fold_operation(m, op, m[inst].flags, ty, operands),
    }
}

/// A [`Folder`](wavepass_ir::Folder) for builders, like LLVM's `TargetFolder`.
pub fn fold_operation(
    m: &mut Module,
    op: Op,
    flags: Flags,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    if !operands.iter().all(|operand| operand.is_constant()) {
        return None;
    }
    match (op, operands) {
        (Op::Binary(op), &[left, right]) => fold_binary(m, op, left, right),
        (Op::Cast(op), &[value]) => fold_cast(m, op, value, ty),
        (Op::ICmp(predicate), &[left, right]) => fold_icmp(m, predicate, left, right),
        (Op::Gep(_), _) => {
            let gep = m.fold_op(op, flags, ty, operands)?;
            Some(canonical_gep(m, gep).unwrap_or(gep))
        }
        _ => m.fold_op(op, flags, ty, operands),
    }
}

/// `constant` with the expressions in it folded as far as they go.
pub fn fold_constant(m: &mut Module, constant: Value) -> Value {
    fn fold(m: &mut Module, constant: Value, done: &mut FxHashMap<Value, Value>) -> Value {
        let is_foldable = match m.constant(constant) {
            Some(Constant::Expr(_)) => true,
            Some(Constant::Aggregate) => m.lists_uses(constant) && m.is_vector(m.ty(constant)),
            _ => false,
        };
        if !is_foldable {
            return constant;
        }
        if let Some(&folded) = done.get(&constant) {
            return folded;
        }
        let mut operands = Values::from_slice(m.operands(constant));
        operands.iter_mut().for_each(|operand| *operand = fold(m, *operand, done));
        let rebuilt = m.const_with_operands(constant, &operands);
        let folded = match m.op(constant) {
            Some(Op::Gep(_)) => canonical_gep(m, rebuilt),
            Some(op) => fold_operation(m, op, Flags::empty(), m.ty(constant), &operands),
            None => None,
        };
        *done.entry(constant).or_insert(folded.unwrap_or(rebuilt))
    }
    fold(m, constant, &mut FxHashMap::default())
}

pub fn fold_binary(m: &mut Module, op: BinOp, left: Value, right: Value) -> Option<Value> {
    let symbolic = (m.is_const_expr(left) || m.is_const_expr(right))
        .then(|| fold_addresses(m, op, left, right));
    symbolic
        .flatten()
        .or_else(|| m.fold_op(Op::Binary(op), Flags::empty(), m.ty(left), &[left, right]))
}

/// Masks that alignment makes needless, and distances within one global.
fn fold_addresses(m: &mut Module, op: BinOp, left: Value, right: Value) -> Option<Value> {
    let result = match op {
        BinOp::And => {
            let [a, b] = [left, right].map(|x| Query::default().facts(m).known_bits(x));
            if a.max().is_subset_of(&b.one) {
                return Some(left);
            }
            if b.max().is_subset_of(&a.one) {
                return Some(right);
            }
            a.and(&b).constant()?.clone()
        }
        BinOp::Sub => {
            let place = |x: Value| {
                Some(strip_constant_offsets(m, find!(m, x, ptrtoint(p) => p)?, Flags::empty()))
            };
            let ((first, a), (second, b)) = (place(left)?, place(right)?);
            let bits = m.width(left);
            (first == second && first.as_global().is_some())
                .then(|| a.zext_or_trunc(bits).sub(&b.zext_or_trunc(bits)))?
        }
        _ => return None,
    };
    Some(m.const_int(m.ty(left), result))
}

/// A floating-point operation, with subnormals treated as the function of `context` says.
pub fn fold_float_binary(
    m: &mut Module,
    op: BinOp,
    left: Value,
    right: Value,
    context: Option<Inst>,
) -> Option<Value> {
    let (left, right) = (flush(m, left, context, false)?, flush(m, right, context, false)?);
    let result = fold_binary(m, op, left, right)?;
    flush(m, result, context, true)
}

/// `value` with its subnormals flushed, unless the mode is known only at run time.
fn flush(m: &mut Module, value: Value, context: Option<Inst>, is_output: bool) -> Option<Value> {
    if !m.any_lane(value, |m, lane| m.as_float(lane).is_some_and(ApFloat::is_denormal)) {
        return Some(value);
    }
    let Some(float) = m.as_float(value) else {
        return m.map_lanes(&[value], &mut |m, lanes| flush(m, lanes[0], context, is_output));
    };
    let (input, output) =
        denormal_mode(m, context.and_then(|inst| m.function_of(inst)), float.kind());
    let flushed = match if is_output { output } else { input } {
        Denormals::Ieee => float,
        Denormals::PreserveSign => ApFloat::zero(float.kind()).copy_sign(float),
        Denormals::PositiveZero => ApFloat::zero(float.kind()),
        Denormals::Dynamic => return None,
    };
    Some(m.const_float(m.ty(value), flushed))
}

/// A constant `getelementptr` as one offset in bytes from its innermost base.
fn canonical_gep(m: &mut Module, gep: Value) -> Option<Value> {
    let Some(Constant::Expr(ConstExpr { op: Op::Gep(_), mut flags, in_range })) =
        m.constant(gep).cloned()
    else {
        return None;
    };
    let ty = m.ty(gep);
    let Some(mut offset) = constant_gep_offset(m, gep).filter(|_| m.is_ptr(ty)) else {
        return with_native_indices(m, gep);
    };
    let (mut base, mut overflows) = (m.operand(gep, 0), false);
    let is_plain = |m: &Module, base| {
        matches!(m.constant(base), Some(Constant::Expr(ConstExpr { in_range: None, .. })))
    };
    while let Some(inner) = constant_gep_offset(m, base).filter(|_| is_plain(m, base)) {
        flags &= m.flags(base);
        let (sum, wrapped) = offset.sadd_overflow(&inner);
        (base, offset, overflows) = (m.operand(base, 0), sum, overflows || wrapped);
    }
    if overflows && !flags.contains(Flags::INBOUNDS) {
        flags.remove(Flags::NUSW);
    }
    let bits = m.width(base);
    let address = find!(m, base, inttoptr(int(c)) => c.zext_or_trunc(bits));
    if let Some(address) = address.or(m.is_null(base).then(|| ApInt::zero(bits)))
        && !m.data_layout.is_non_integral(m.address_space(ty)?)
    {
        let address =
            m.const_ap_int(address.insert_bits(&address.trunc(offset.bits()).add(&offset), 0));
        return Some(m.const_cast(CastOp::IntToPtr, address, ty));
    }
    if !offset.is_negative() {
        if matches!(dereferenceable_bytes(m, base), (size @ 1.., false) if offset.limited(u64::MAX) <= size)
        {
            flags |= Flags::INBOUNDS;
        }
        if flags.contains(Flags::NUSW) {
            flags |= Flags::NUW;
        }
    }
    let offset = m.const_ap_int(offset);
    Some(m.const_expr(ConstExpr { op: Op::Gep(Type::I8), flags, in_range }, ty, &[base, offset]))
}

/// `gep` with each array index as wide as the index type.
fn with_native_indices(m: &mut Module, gep: Value) -> Option<Value> {
    let native = m.scalar_type(m.index_type(m.ty(gep)));
    let steps: Vec<GepIndex> = crate::tracking::gep_indices(m, gep).collect();
    let mut operands = Values::from_slice(m.operands(gep));
    for (step, index) in steps.into_iter().zip(&mut operands[1..]) {
        if let GepIndex::Element { .. } = step {
            *index = fold_int_cast(m, *index, m.with_scalar_type(m.ty(*index), native), true)?;
        }
    }
    Some(m.const_with_operands(gep, &operands))
}
