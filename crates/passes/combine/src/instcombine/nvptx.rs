//! Rules for NVVM intrinsics, which apply only under an `nvptx` triple.

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::FloatKind;

use super::prelude::*;

use Intrinsic as I;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call).filter(|_| c.triple.starts_with(b"nvptx"))? {
        I::NVVM_I2D_RN
        | I::NVVM_I2F_RN
        | I::NVVM_LL2D_RN
        | I::NVVM_LL2F_RN
        | I::NVVM_UI2D_RN
        | I::NVVM_UI2F_RN
        | I::NVVM_ULL2D_RN
        | I::NVVM_ULL2F_RN => rules!(c, call; generic_conversion),
        I::NVVM_DIV_RN_D | I::NVVM_RCP_RN_D => rules!(c, call; generic_division),
        I::NVVM_FSHL_CLAMP | I::NVVM_FSHR_CLAMP => rules!(c, call; unclamp_funnel),
        I::NVVM_ISSPACEP_CONST
        | I::NVVM_ISSPACEP_GLOBAL
        | I::NVVM_ISSPACEP_LOCAL
        | I::NVVM_ISSPACEP_SHARED
        | I::NVVM_ISSPACEP_SHARED_CLUSTER => rules!(c, call; test_known_space),
        _ => rules!(c, call; generic_function),
    }
}

/// `i2f.rn(x)` → `sitofp x`
fn generic_conversion(c: &mut Combiner, call: Value) -> Option<Value> {
    let is_unsigned = c.called_intrinsic(call)?.name().starts_with("llvm.nvvm.u");
    c.new_cast(if is_unsigned { UIToFP } else { SIToFP }, c.operand(call, 0), call)
}

/// `div.rn.d(x, y)` → `x / y`, and `rcp.rn.d(y)` → `1.0 / y`
fn generic_division(c: &mut Combiner, call: Value) -> Option<Value> {
    let args = Values::from_slice(c.call_args(call.as_inst()?));
    let dividend = if args.len() == 2 { args[0] } else { c.const_f64(Type::DOUBLE, 1.0) };
    c.new_pair(FDiv, dividend, *args.last()?)
}

/// `floor.ftz.f(x)` → `floor(x)`, if the function treats subnormal numbers as the intrinsic does
fn generic_function(c: &mut Combiner, call: Value) -> Option<Value> {
    let kind = c.float_kind(c.scalar_type(c.ty(call)))?;
    let name = c.called_intrinsic(call)?.name();
    let mut words: Vec<&str> = name.strip_prefix("llvm.nvvm.")?.split('.').collect();
    words.pop();
    let flushes = words.contains(&"ftz");
    words.retain(|&word| word != "ftz");
    let generic = match words[..] {
        ["ceil"] => I::CEIL,
        ["floor"] => I::FLOOR,
        ["trunc"] => I::TRUNC,
        ["fma", "rn"] => I::FMA,
        _ if kind == FloatKind::BFloat => return None,
        ["fmax"] => I::MAXNUM,
        ["fmin"] => I::MINNUM,
        ["fmax", "nan"] => I::MAXIMUM,
        ["fmin", "nan"] => I::MINIMUM,
        ["sqrt"] => I::SQRT,
        ["sqrt", "rn"] if kind == FloatKind::Double => I::SQRT,
        _ => return None,
    };
    let agrees = flushes == (denormal_mode(c, Some(c.function), kind).1 == Denormals::PreserveSign);
    let args = Values::from_slice(c.call_args(call.as_inst()?));
    (agrees || kind == FloatKind::Double || generic == I::SQRT)
        .then(|| c.new_call(generic, &[c.ty(call)], &args, Flags::empty()))
}

/// `fshl.clamp(x, y, c)` → `fshl(x, y, c)`, or one of the two if `c` is the width or more
fn unclamp_funnel(c: &mut Combiner, call: Value) -> Option<Value> {
    let ((high, low), amount) = (c.pair(call), c.operand(call, 2));
    let (generic, limit) =
        if is!(c, call, (call NVVM_FSHL_CLAMP)) { (I::FSHL, low) } else { (I::FSHR, high) };
    if c.as_u64(amount)? >= c.width(call).into() {
        return Some(limit);
    }
    Some(c.new_call(generic, &[c.ty(call)], &[high, low, amount], Flags::empty()))
}

/// `isspacep.shared(addrspacecast p)` → whether `p` points to shared memory
fn test_known_space(c: &mut Combiner, call: Value) -> Option<Value> {
    use wavepass_target::address_space::nvptx::*;
    let (_, pointer) = c.as_cast(c.operand(call, 0)).filter(|found| found.0 == AddrSpaceCast)?;
    let space = c.address_space(c.ty(pointer)).filter(|&space| space != PARAM)?;
    Some(Value::bool(match c.called_intrinsic(call)? {
        I::NVVM_ISSPACEP_GLOBAL => space == GLOBAL,
        I::NVVM_ISSPACEP_LOCAL => space == LOCAL,
        I::NVVM_ISSPACEP_CONST => space == CONSTANT,
        // A cluster's memory may or may not be this block's own.
        I::NVVM_ISSPACEP_SHARED => (space != SHARED_CLUSTER).then_some(space == SHARED)?,
        _ => space == SHARED || space == SHARED_CLUSTER,
    }))
}
