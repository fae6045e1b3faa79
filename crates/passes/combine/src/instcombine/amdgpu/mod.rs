//! Rules for AMDGPU intrinsics, which apply only under an `amdgcn` triple.

mod images;
mod math;
mod memory;
mod waves;

use wavepass_target::{Amdgcn, Subtarget};

pub use self::memory::demand_lanes;
use super::prelude::*;

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call).filter(|_| c.triple.starts_with(b"amdgcn"))? {
        I::AMDGCN_EXP | I::AMDGCN_EXP_ROW | I::AMDGCN_EXP_COMPR => {
            rules!(c, call; drop_disabled_channels)
        }
        I::AMDGCN_IS_SHARED | I::AMDGCN_IS_PRIVATE => rules!(c, call; test_space_of_constant),
        I::AMDGCN_MAKE_BUFFER_RSRC => rules!(c, call; math::of_poison),
        I::AMDGCN_KILL => rules!(c, call; drop_idle_kill),
        _ => math::visit(c, call)
            .or_else(|| waves::visit(c, call))
            .or_else(|| memory::visit(c, call)),
    }
}

fn gpu(c: &Combiner) -> Option<Amdgcn> {
    Subtarget::of(c, c.function).as_amdgcn().copied()
}

/// Makes `call` call another intrinsic, which is overloaded on the type of its first argument.
fn redirect(c: &mut Combiner, call: Value, intrinsic: Intrinsic) -> Option<Value> {
    let callee = c.m.declare_intrinsic(intrinsic, &[c.m.ty(c.m.operand(call, 0))]);
    c.set_callee(call.as_inst()?, callee);
    Some(call)
}

/// A call of whichever overload has these types, with the name, flags and metadata of `old`.
fn call_again(
    c: &mut Combiner,
    old: Value,
    intrinsic: Intrinsic,
    result: Type,
    args: &[Value],
) -> Option<Value> {
    let params: Vec<Type> = args.iter().map(|&arg| c.ty(arg)).collect();
    let overloads =
        c.match_intrinsic_signature(intrinsic, c.function_type(result, &params, false)).ok()?;
    let mut new = c.new_call(intrinsic, &overloads, args, c.flags(old));
    // LLVM keeps the convergence token only where it moves or narrows the read of a lane.
    if matches!(intrinsic, I::AMDGCN_READFIRSTLANE | I::AMDGCN_READLANE | I::AMDGCN_PERMLANE64) {
        new = c.with_bundles_of(new.as_inst()?, old.as_inst()?);
    }
    c.place(new, "");
    c.take_name(new, old);
    c.copy_metadata(new.as_inst()?, old.as_inst()?);
    Some(new)
}

/// Makes an argument that nothing reads `poison`.
fn discard(c: &mut Combiner, call: Value, index: usize) -> Option<Value> {
    let poison = c.poison_like(c.operand(call, index));
    (c.operand(call, index) != poison).then(|| c.set(call, index, poison))?
}

/// `exp(target, 0b0001, x, y, z, w)` → `exp(target, 0b0001, x, poison, poison, poison)`
fn drop_disabled_channels(c: &mut Combiner, call: Value) -> Option<Value> {
    let enabled = c.as_u64(c.operand(call, 1))?;
    let masks: &[u64] =
        if is!(c, call, (call AMDGCN_EXP_COMPR)) { &[3, 12] } else { &[1, 2, 4, 8] };
    let disabled = masks.iter().zip(2..).filter(|&(mask, _)| enabled & mask == 0);
    disabled.filter_map(|(_, index)| discard(c, call, index)).last()
}

/// `is.shared(null)` → `false`
fn test_space_of_constant(c: &mut Combiner, call: Value) -> Option<Value> {
    c.is_null(c.operand(call, 0)).then_some(Value::FALSE).or_else(|| math::of_undefined(c, call))
}

/// `kill(true)` → nothing
fn drop_idle_kill(c: &mut Combiner, call: Value) -> Option<Value> {
    (c.operand(call, 0) == Value::TRUE).then(|| c.erase(call))?
}
