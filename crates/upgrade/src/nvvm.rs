//! The old NVPTX intrinsics.

use wavepass_ir::{
    Access, Align, BinOp, CastOp, Flags, IntPredicate, Intrinsic, RmwOp, Type, Value,
};

use super::call::{OldCall, Rewrite};
use super::intrinsics::{Old, Plan, RESULT};

const GLOBAL: u32 = 1;
const SHARED: u32 = 3;

pub(super) fn plan(old: &Old) -> Option<Plan> {
    let parts: Vec<&str> = old.name.split('.').collect();
    if let Some(intrinsic) = generic_twin(&parts, old.params.len()) {
        return old.becomes(intrinsic, &[RESULT]);
    }
    expansion(&parts).map(Plan::Expand).or_else(|| with_changed_types(old, &parts))
}

fn generic_twin(parts: &[&str], param_count: usize) -> Option<Intrinsic> {
    Some(match (parts, param_count) {
        (["brev32" | "brev64"], 1) => Intrinsic::BITREVERSE,
        (["clz", "i"], 1) => Intrinsic::CTLZ,
        (["popc", "i"], 1) => Intrinsic::CTPOP,
        (["max", "s" | "i" | "ll"], 2) => Intrinsic::SMAX,
        (["min", "s" | "i" | "ll"], 2) => Intrinsic::SMIN,
        (["max", "us" | "ui" | "ull"], 2) => Intrinsic::UMAX,
        (["min", "us" | "ui" | "ull"], 2) => Intrinsic::UMIN,
        _ => return None,
    })
}

/// For the intrinsics that have kept their names.
fn with_changed_types(old: &Old, parts: &[&str]) -> Option<Plan> {
    let intrinsic = Intrinsic::lookup(format!("llvm.nvvm.{}", old.name).as_bytes())?;
    let shared = old.module.ptr_type(SHARED);
    let outdated = match parts {
        ["fma", "rn", .., "bf16" | "bf16x2"] | ["fmax" | "fmin" | "neg", .., "bf16" | "bf16x2"] => {
            let in_integers = old.module.scalar_type(old.result) != Type::BFLOAT;
            return in_integers.then_some(Plan::Expand(on_bfloats));
        }
        ["mapa", "shared", "cluster"] => old.result == shared,
        ["cp", "async", "bulk", "global", "to", "shared", "cluster"]
        | ["cp", "async", "bulk", "shared", "cta", "to", "cluster"] => {
            old.params.first() == Some(&shared)
        }
        ["cp", "async", "bulk", "tensor", "g2s", "tile" | "im2col", dimensions] => {
            let lacks_group = old.params.iter().nth_back(2).is_some_and(|&ty| ty != Type::I1);
            dimensions.len() == 2 && (lacks_group || old.params.first() == Some(&shared))
        }
        _ => false,
    };
    old.becomes(intrinsic, &[]).filter(|_| outdated)
}

fn expansion(parts: &[&str]) -> Option<Rewrite> {
    use Intrinsic as I;
    let is_space =
        |word: &str| matches!(word, "local" | "shared" | "global" | "constant" | "param");
    Some(match *parts {
        ["abs", "i" | "ll"] => integer_abs,
        ["abs", "bf16" | "bf16x2"] => bfloat_abs,
        ["fabs", "f" | "d"] => |call| call.forward(I::NVVM_FABS, &[call.ty]),
        ["fabs", "ftz", "f"] => |call| call.forward(I::NVVM_FABS_FTZ, &[call.ty]),
        ["ex2", "approx", "f" | "d" | "f16x2"] => {
            |call| call.forward(I::NVVM_EX2_APPROX, &[call.ty])
        }
        ["ex2", "approx", "ftz", "f"] => |call| call.forward(I::NVVM_EX2_APPROX_FTZ, &[call.ty]),
        ["tanh", "approx", "f32"] => approximate_tanh,
        ["h2f"] => |call| {
            let wide = call.forward(I::CONVERT_FROM_FP16, &[Type::FLOAT])?;
            call.builder.set_name(wide, "h2f");
            Some(wide)
        },
        ["clz", "ll"] => |call| count_bits(call, I::CTLZ, "ctlz"),
        ["popc", "ll"] => |call| count_bits(call, I::CTPOP, "ctpop"),
        ["bitcast", "f2i" | "i2f" | "ll2d" | "d2ll"] => {
            |call| call.bitcast(*call.args.first()?, call.ty)
        }
        ["rotate", "b32" | "b64"] | ["swap", "lo", "hi", "b64"] => |call| rotate(call, I::FSHL),
        ["rotate", "right", "b64"] => |call| rotate(call, I::FSHR),
        ["atomic", "load", "add", "f32" | "f64", _, ..] => |call| atomic(call, RmwOp::FAdd),
        ["atomic", "load", "inc", "32", _, ..] => |call| atomic(call, RmwOp::UIncWrap),
        ["atomic", "load", "dec", "32", _, ..] => |call| atomic(call, RmwOp::UDecWrap),
        ["ptr", "gen", "to", space, ..] | ["ptr", space, "to", "gen", ..] if is_space(space) => {
            |call| call.cast(CastOp::AddrSpaceCast, *call.args.first()?, call.ty)
        }
        ["ldg", "global", "i" | "f" | "p", _, ..] => invariant_load,
        ["barrier0"] => |call| {
            call.args.push(call.builder.null(Type::I32));
            call.forward(I::NVVM_BARRIER_CTA_SYNC_ALIGNED_ALL, &[])
        },
        ["barrier", "n"] | ["bar", "sync"] => {
            |call| call.forward(I::NVVM_BARRIER_CTA_SYNC_ALIGNED_ALL, &[])
        }
        ["barrier"] => |call| call.forward(I::NVVM_BARRIER_CTA_SYNC_ALIGNED_COUNT, &[]),
        ["barrier", "sync"] => |call| call.forward(I::NVVM_BARRIER_CTA_SYNC_ALL, &[]),
        ["barrier", "sync", "cnt"] => |call| call.forward(I::NVVM_BARRIER_CTA_SYNC_COUNT, &[]),
        ["barrier0", "popc"] => |call| vote(call, I::NVVM_BARRIER_CTA_RED_POPC_ALIGNED_ALL),
        ["barrier0", "and"] => |call| vote(call, I::NVVM_BARRIER_CTA_RED_AND_ALIGNED_ALL),
        ["barrier0", "or"] => |call| vote(call, I::NVVM_BARRIER_CTA_RED_OR_ALIGNED_ALL),
        _ => return None,
    })
}

fn sole_integer(call: &OldCall) -> Option<Value> {
    let [value] = call.exactly()?;
    call.module().is_int(call.module().ty(value)).then_some(value)
}

fn integer_abs(call: &mut OldCall) -> Option<Value> {
    let value = sole_integer(call)?;
    let ty = call.module().ty(value);
    let zero = call.builder.null(ty);
    let negated = call.builder.binary(BinOp::Sub, zero, value, "neg");
    let positive = call.builder.icmp(IntPredicate::Sge, value, zero, "abs.cond");
    Some(call.builder.select(positive, value, negated, "abs"))
}

fn bfloat_abs(call: &mut OldCall) -> Option<Value> {
    let pair = call.module().vector_type(Type::BFLOAT, 2);
    let ty = if call.name.ends_with("x2") { pair } else { Type::BFLOAT };
    let value = call.bitcast(*call.args.first()?, ty)?;
    let magnitude = call.intrinsic(Intrinsic::NVVM_FABS, &[ty], &[value])?;
    call.bitcast(magnitude, call.ty)
}

/// These took and gave integers before there was a `bfloat`.
fn on_bfloats(call: &mut OldCall) -> Option<Value> {
    let intrinsic = Intrinsic::lookup(format!("llvm.{}", call.name).as_bytes())?;
    let module = call.module();
    let ty = module.signature(module.try_intrinsic_type(intrinsic, &[])?).result;
    let args = call.args.clone().into_iter().map(|arg| call.bitcast(arg, ty));
    let args = args.collect::<Option<Vec<_>>>()?;
    let result = call.intrinsic(intrinsic, &[], &args)?;
    call.bitcast(result, call.ty)
}

fn approximate_tanh(call: &mut OldCall) -> Option<Value> {
    let tanh = call.forward(Intrinsic::TANH, &[call.ty])?;
    call.module_mut()[tanh.as_inst()?].flags = Flags::AFN;
    Some(tanh)
}

/// The generic intrinsics give 64 bits where these gave 32.
fn count_bits(call: &mut OldCall, intrinsic: Intrinsic, name: &str) -> Option<Value> {
    if intrinsic == Intrinsic::CTLZ {
        call.args.push(call.builder.null(Type::I1));
    }
    let wide = call.forward(intrinsic, &[Type::I64])?;
    call.builder.set_name(wide, name);
    let narrow = call.cast(CastOp::Trunc, wide, Type::I32)?;
    call.builder.set_name(narrow, format!("{name}.trunc"));
    Some(narrow)
}

/// With no amount, the halves of 64 bits are swapped.
fn rotate(call: &mut OldCall, funnel_shift: Intrinsic) -> Option<Value> {
    let value = *call.args.first()?;
    let amount = call.args.get(1).copied().unwrap_or(call.builder.const_u64(Type::I64, 32));
    let amount = call.cast(CastOp::ZExt, amount, call.ty)?;
    call.intrinsic(funnel_shift, &[call.ty], &[value, value, amount])
}

fn atomic(call: &mut OldCall, operation: RmwOp) -> Option<Value> {
    let [pointer, value] = call.exactly()?;
    Some(call.atomic(operation, pointer, value)?.into())
}

fn invariant_load(call: &mut OldCall) -> Option<Value> {
    let [pointer, align] = call.exactly()?;
    let access = Access::simple(Align::new(call.constant(align)?)?);
    let global = call.cast(CastOp::AddrSpaceCast, pointer, call.module().ptr_type(GLOBAL))?;
    let load = call.builder.load(call.ty, global, access, "");
    call.attach(load, "invariant.load", &[]);
    Some(load.into())
}

/// A barrier that also combines a predicate, which used to be an integer.
fn vote(call: &mut OldCall, intrinsic: Intrinsic) -> Option<Value> {
    let value = sole_integer(call)?;
    let ty = call.module().ty(value);
    let zero = call.builder.null(ty);
    let predicate = call.builder.icmp(IntPredicate::Ne, value, zero, "");
    let result = call.intrinsic(intrinsic, &[], &[zero, predicate])?;
    call.cast(CastOp::ZExt, result, call.ty)
}

/// The shared memory of a cluster has got an address space of its own, and some copies a last
/// argument for the group of thread blocks.
pub(super) fn in_cluster_space(call: &mut OldCall) -> Option<Value> {
    let mut args = Vec::new();
    for (index, ty) in call.new_params()?.into_iter().enumerate() {
        args.push(match call.args.get(index) {
            Some(&arg) => call.cast(CastOp::AddrSpaceCast, arg, ty)?,
            None => call.builder.null(ty),
        });
    }
    let new = call.call_new(&args)?;
    call.cast(CastOp::AddrSpaceCast, new.into(), call.ty)
}
