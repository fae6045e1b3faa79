//! The old AMDGPU intrinsics.

use wavepass_ir::{Intrinsic, Ordering, RmwOp, Type, Value};

use super::call::OldCall;
use super::intrinsics::{Old, Plan, RESULT};

const FLAT: u32 = 0;
const LOCAL: u32 = 3;
const PRIVATE: u64 = 5;

pub(super) fn plan(old: &Old) -> Option<Plan> {
    let is = |prefix| old.name.starts_with(prefix);
    match old.params.len() {
        _ if old.name == "alignbit" => old.becomes(Intrinsic::FSHR, &[RESULT]),
        _ if is("ldexp.") => old.becomes(Intrinsic::LDEXP, &[RESULT, 1]),
        7 if is("wmma.i32.16x16x64.iu8") => Some(Plan::Expand(|call| {
            without_clamping(call, Intrinsic::AMDGCN_WMMA_I32_16X16X64_IU8, &[4, 1])
        })),
        8 if is("swmmac.i32.16x16x128.iu8") => Some(Plan::Expand(|call| {
            without_clamping(call, Intrinsic::AMDGCN_SWMMAC_I32_16X16X128_IU8, &[4, 1, 3, 5])
        })),
        _ => atomic_operation(old.name).map(|_| Plan::Expand(atomic)),
    }
}

fn atomic_operation(name: &str) -> Option<RmwOp> {
    Some(match name.split('.').collect::<Vec<_>>()[..] {
        ["atomic", "inc", ..] => RmwOp::UIncWrap,
        ["atomic", "dec", ..] => RmwOp::UDecWrap,
        ["atomic", "cond", "sub", ..] => RmwOp::USubCond,
        ["atomic", "csub", ..] => RmwOp::USubSat,
        [_, _, _, "num", ..] => return None,
        ["ds", operation, ..] | ["global" | "flat", "atomic", operation, ..] => match operation {
            "fadd" => RmwOp::FAdd,
            "fmin" => RmwOp::FMin,
            "fmax" => RmwOp::FMax,
            _ => return None,
        },
        _ => return None,
    })
}

/// The arguments are a pointer and a value, then perhaps an ordering, a scope and `volatile`.
fn atomic(call: &mut OldCall) -> Option<Value> {
    let operation = atomic_operation(call.name.strip_prefix("amdgcn.")?)?;
    let (pointer, mut value) = (*call.args.first()?, *call.args.get(1)?);
    let module = call.module();
    let space = module.address_space(module.ty(pointer)).filter(|_| module.ty(value) == call.ty)?;
    let ordering = match call.args.get(2).and_then(|&ordering| call.constant(ordering)) {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let volatile = call.args.get(4).is_some_and(|&flag| call.constant(flag) != Some(0));
    let scope = Some(module.symbol("agent"));

    // Pairs of `bfloat` used to be passed as integers.
    if module.is_vector(call.ty) && module.scalar_type(call.ty) == Type::I16 {
        value = call.bitcast(value, module.with_scalar_type(call.ty, Type::BFLOAT))?;
    }
    let rmw = call.atomic(operation, pointer, value)?;
    let access = call.module_mut()[rmw].op.access_mut()?;
    (access.ordering, access.volatile, access.scope) = (ordering, volatile, scope);

    if space != LOCAL {
        call.attach(rmw, "amdgpu.no.fine.grained.memory", &[]);
        if operation == RmwOp::FAdd && call.ty == Type::FLOAT {
            call.attach(rmw, "amdgpu.ignore.denormal.mode", &[]);
        }
    }
    if space == FLAT {
        let excluded = [PRIVATE, PRIVATE + 1].map(|space| call.builder.const_u64(Type::I32, space));
        call.attach(rmw, "noalias.addrspace", &excluded);
    }
    call.bitcast(rmw.into(), call.ty)
}

/// Appends the `clamp` argument. The overloaded types are those of the arguments at `places`.
fn without_clamping(call: &mut OldCall, intrinsic: Intrinsic, places: &[usize]) -> Option<Value> {
    let mut args = call.args.clone();
    let types = places.iter().map(|&place| Some(call.module().ty(*args.get(place)?)));
    let overloads = types.collect::<Option<Vec<_>>>()?;
    args.push(call.builder.null(Type::I1));
    let new = call.intrinsic(intrinsic, &overloads, &args)?.as_inst()?;
    call.pass_on_marks(new);
    let old_site = call.module().call_site(call.inst);
    let site = call.module_mut().call_site_mut(new);
    (site.attrs, site.conv) = (old_site.attrs, old_site.conv);
    Some(new.into())
}
