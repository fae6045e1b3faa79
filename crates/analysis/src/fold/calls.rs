//! Calls with constant arguments: which ones fold, and how vectors and structs are taken apart.

use wavepass_ir::{
    AttrKind, BinOp, Function, Inst, Intrinsic, Linkage, Module, Triple, Type, Value, Values,
};
use wavepass_target::Family;

use super::{amdgpu, constrained, fold_binary, integer, math, nvptx, vectors};
use crate::pattern::MinMax;

/// The `double` name of the C library function that `call` calls, if it is one that folds and the
/// target has such a library.
fn library_function(m: &Module, call: Inst) -> Option<&'static str> {
    let callee = m.called_function(call).filter(|&callee| m[callee].intrinsic().is_none())?;
    let name = math::library_name(m.name(callee))?;
    let is_gpu =
        Family::of(&Triple::parse(&m.triple)).is_some_and(|family| family != Family::Spirv);
    let is_disabled = m
        .function_of(call)
        .is_some_and(|caller| m.function_string_attr(caller, "no-builtins").is_some());
    let is_local = matches!(m.global(callee).linkage, Linkage::Internal | Linkage::Private);
    (!is_gpu && !is_local && !m.is_no_builtin(call) && !is_disabled).then_some(name)
}

/// Whether some constant arguments might fold `call`.
pub fn can_fold_call(m: &Module, call: Inst) -> bool {
    match m.called_intrinsic(call) {
        Some(_) => !m.is_no_builtin(call) && m.ty(call) != Type::VOID,
        None => library_function(m, call).is_some(),
    }
}

/// What `call` of `callee` yields for these constant arguments.
pub fn fold_call(m: &mut Module, call: Inst, callee: Function, args: &[Value]) -> Option<Value> {
    if m.is_no_builtin(call) || m[callee].ty != m.call_site(call).ty {
        return None;
    }
    let (ty, is_strict) = (m.ty(call), m.call_has_attr(call, AttrKind::StrictFP));
    let has_floats = m.is_float_like(ty) || args.iter().any(|&arg| m.is_float_like(m.ty(arg)));
    match m[callee].intrinsic() {
        Some(intrinsic) if args.iter().any(|arg| !arg.is_constant()) => {
            constrained::fold(m, intrinsic, ty, args)
        }
        Some(intrinsic) if is_strict && has_floats && !math::is_exact(intrinsic) => None,
        Some(intrinsic) => fold_intrinsic(m, intrinsic, ty, args, Some(call)),
        None if is_strict => None,
        None => math::fold_library_call(m, library_function(m, call)?, ty, args),
    }
}

/// What an intrinsic that returns `ty` yields for these constant arguments.
pub fn fold_intrinsic(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
    context: Option<Inst>,
) -> Option<Value> {
    let &first = args.first()?;
    if let Some(result) =
        fold_reduction(m, intrinsic, first).or_else(|| vectors::fold(m, intrinsic, ty, args))
    {
        return Some(result);
    }
    if intrinsic == Intrinsic::FREXP && m.is_poison(first) {
        return Some(m.poison(ty));
    }
    let shape = m.as_struct(ty).map_or(Some(ty), |fields| fields.fields.first().copied())?;
    if !m.is_vector(shape) {
        return fold_scalar(m, intrinsic, ty, args, context);
    }

    // LLVM does not take the vectors of checked arithmetic apart.
    if crate::tracking::checked_operation(intrinsic).is_some() {
        return None;
    }
    let lanes = |ty| m.as_vector(ty).map(|vector| vector.len);
    let vectors: Values = args.iter().copied().filter(|&arg| m.is_vector(m.ty(arg))).collect();
    if vectors.is_empty() || vectors.iter().any(|&vector| lanes(m.ty(vector)) != lanes(shape)) {
        return None;
    }
    let fields: Vec<Type> = m
        .as_struct(ty)
        .iter()
        .flat_map(|fields| &fields.fields)
        .map(|&field| m.scalar_type(field))
        .collect();
    let lane_type =
        if fields.is_empty() { m.scalar_type(ty) } else { m.struct_type(&fields, false) };
    let fold_field = |m: &mut Module, field: Option<u64>| {
        m.map_lanes(&vectors, &mut |m, lanes| {
            let mut lanes = lanes.iter().copied();
            let args: Values = args
                .iter()
                .filter_map(|&arg| if m.is_vector(m.ty(arg)) { lanes.next() } else { Some(arg) })
                .collect();
            let result = fold_scalar(m, intrinsic, lane_type, &args, context)?;
            field.map_or(Some(result), |field| m.const_element(result, field))
        })
    };
    if fields.is_empty() {
        return fold_field(m, None);
    }
    let parts: Values =
        (0..fields.len() as u64).map(|field| fold_field(m, Some(field))).collect::<Option<_>>()?;
    Some(m.const_aggregate(ty, &parts))
}

fn fold_scalar(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
    context: Option<Inst>,
) -> Option<Value> {
    if crate::tracking::intrinsic_propagates_poison(intrinsic)
        && args.iter().any(|&arg| m.is_poison(arg))
    {
        return Some(m.poison(ty));
    }
    match intrinsic {
        Intrinsic::IS_CONSTANT => (!m.lists_uses(args[0])).then_some(Value::TRUE),
        Intrinsic::LAUNDER_INVARIANT_GROUP | Intrinsic::STRIP_INVARIANT_GROUP => {
            let is_invalid = m.is_null(args[0])
                && !crate::tracking::is_null_defined(m, m.function_of(context?), ty);
            (is_invalid || m.is_undef_or_poison(args[0])).then_some(args[0])
        }
        _ => integer::fold(m, intrinsic, ty, args)
            .or_else(|| math::fold(m, intrinsic, ty, args, context))
            .or_else(|| amdgpu::fold(m, intrinsic, ty, args))
            .or_else(|| nvptx::fold(m, intrinsic, ty, args)),
    }
}

fn fold_reduction(m: &mut Module, intrinsic: Intrinsic, vector: Value) -> Option<Value> {
    let step = match intrinsic {
        Intrinsic::VECTOR_REDUCE_ADD => Ok(BinOp::Add),
        Intrinsic::VECTOR_REDUCE_MUL => Ok(BinOp::Mul),
        Intrinsic::VECTOR_REDUCE_AND => Ok(BinOp::And),
        Intrinsic::VECTOR_REDUCE_OR => Ok(BinOp::Or),
        Intrinsic::VECTOR_REDUCE_XOR => Ok(BinOp::Xor),
        Intrinsic::VECTOR_REDUCE_UMIN => Err(MinMax::UMin),
        Intrinsic::VECTOR_REDUCE_UMAX => Err(MinMax::UMax),
        Intrinsic::VECTOR_REDUCE_SMIN => Err(MinMax::SMin),
        Intrinsic::VECTOR_REDUCE_SMAX => Err(MinMax::SMax),
        _ => return None,
    };
    let ty = m.scalar_type(m.ty(vector));
    if m.any_lane(vector, Module::is_poison) {
        return Some(m.poison(ty));
    }
    if m.is_null(vector) {
        return Some(m.null(ty));
    }
    let lanes = m
        .const_elements(vector)
        .filter(|lanes| lanes.iter().all(|&lane| m.as_int(lane).is_some()))?;
    lanes[1..].iter().try_fold(lanes[0], |total, &lane| match step {
        Ok(op) => fold_binary(m, op, total, lane),
        Err(kind) => Some(if kind.predicate().holds(m.as_int(total)?, m.as_int(lane)?) {
            total
        } else {
            lane
        }),
    })
}
