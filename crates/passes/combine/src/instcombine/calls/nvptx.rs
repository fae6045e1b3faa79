//! Rules for NVVM intrinsics, which apply only under an `nvptx` triple.

use wavepass_analysis::tracking::{Denormals, denormal_mode};
use wavepass_ir::FloatKind;
use wavepass_target::address_space::nvptx::{
    CONSTANT, GLOBAL, LOCAL, PARAM, SHARED, SHARED_CLUSTER,
};

use crate::instcombine::prelude::*;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    generic_conversion,
    generic_division,
    unclamp_funnel,
    test_known_space,
    generic_function,
};

/// `i2f.rn(x)` → `sitofp x`
#[rule]
fn generic_conversion(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(NVVM_I2D_RN | NVVM_I2F_RN | NVVM_LL2D_RN | NVVM_LL2F_RN, x) => c.make_cast(SIToFP, x),
        call(NVVM_UI2D_RN | NVVM_UI2F_RN | NVVM_ULL2D_RN | NVVM_ULL2F_RN, x) => {
            c.make_cast(UIToFP, x)
        }
    }
}

/// `div.rn.d(x, y)` → `x / y`, and `rcp.rn.d(y)` → `1.0 / y`
#[rule]
fn generic_division(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(NVVM_DIV_RN_D, x, y) => c.make(FDiv, x, y),
        call(NVVM_RCP_RN_D, y) => {
            let one = c.const_f64(Type::DOUBLE, 1.0);
            c.make(FDiv, one, y)
        }
    }
}

/// `fshl.clamp(x, y, c)` → `fshl(x, y, c)`, or one of the two if `c` is the width or more
#[rule]
fn unclamp_funnel(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(NVVM_FSHL_CLAMP, _, x, int(amount)) | call(NVVM_FSHR_CLAMP, x, _, int(amount))
            if amount.limited(u64::MAX) >= c.width(x).into() =>
        {
            Some(Replaced(x))
        }
        call(NVVM_FSHL_CLAMP, high, low, amount @ int(_)) => {
            c.make_call(I::FSHL, &[high, low, amount], Flags::empty())
        }
        call(NVVM_FSHR_CLAMP, high, low, amount @ int(_)) => {
            c.make_call(I::FSHR, &[high, low, amount], Flags::empty())
        }
    }
}

/// `isspacep.shared(addrspacecast p)` → whether `p` points to shared memory
#[rule]
fn test_known_space(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic, cast(AddrSpaceCast, pointer)) => {
            let space = c.address_space(c.ty(pointer)).filter(|&space| space != PARAM)?;
            Some(Replaced(Value::bool(match intrinsic {
                I::NVVM_ISSPACEP_GLOBAL => space == GLOBAL,
                I::NVVM_ISSPACEP_LOCAL => space == LOCAL,
                I::NVVM_ISSPACEP_CONST => space == CONSTANT,
                // A cluster's memory may or may not be this block's own.
                I::NVVM_ISSPACEP_SHARED if space != SHARED_CLUSTER => space == SHARED,
                I::NVVM_ISSPACEP_SHARED_CLUSTER => space == SHARED || space == SHARED_CLUSTER,
                _ => return None,
            })))
        }
    }
}

/// `floor.ftz.f(x)` → `floor(x)`, if the function treats subnormal numbers as the intrinsic does
#[rule]
fn generic_function(c: &mut Combiner, call: Value) -> Outcome {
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
        .then(|| c.make_call(generic, &args, Flags::empty()))?
}
