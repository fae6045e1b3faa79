//! Intrinsics for arithmetic: floating-point, constrained floating-point and fixed-point.

use wavepass_ir::{CastOp, FloatPredicate, FpClass, Intrinsic as I, Type};

use super::Call;
use crate::instructions::check_cast;
use crate::types::same_shape;
use crate::{Check, lossy, require};

pub(super) fn check(call: &Call) -> Check {
    let (m, result) = (call.m, call.result());
    match call.id {
        I::IS_FPCLASS | I::VP_IS_FPCLASS => {
            call.check_limits(1, &[FpClass::all().bits().into()])?
        }
        I::FPTRUNC_ROUND => require!(
            is_rounding_mode(call.text(1)) && call.text(1) != Some(b"round.dynamic"),
            "the second argument must name a fixed rounding mode"
        ),
        I::LRINT | I::LLRINT | I::LROUND | I::LLROUND | I::VP_LRINT | I::VP_LLRINT => {
            check_cast(m, CastOp::FPToSI, call.ty(0), result)?;
        }
        I::UCMP | I::SCMP => require!(
            m.scalar_bits(result) >= 2 && same_shape(m, result, call.ty(0)),
            "the result needs at least two bits, and as many lanes as the arguments"
        ),
        I::BSWAP => require!(m.scalar_bits(result) % 16 == 0, "the width must be a multiple of 16"),
        I::SMUL_FIX | I::SMUL_FIX_SAT | I::SDIV_FIX | I::SDIV_FIX_SAT => {
            call.check_limits(2, &[u64::from(m.scalar_bits(result)) - 1])?;
        }
        I::UMUL_FIX | I::UMUL_FIX_SAT | I::UDIV_FIX | I::UDIV_FIX_SAT => {
            call.check_limits(2, &[m.scalar_bits(result).into()])?;
        }
        _ if call.name.starts_with(b"experimental.constrained.") => check_constrained(call)?,
        _ => {}
    }
    Ok(())
}

fn check_constrained(call: &Call) -> Check {
    let m = call.m;
    let name = lossy(call.name);
    let operation = name.split('.').nth(2).unwrap_or_default();
    if let Some(cast) = CastOp::from_keyword(operation).filter(|&cast| cast != CastOp::Trunc) {
        check_cast(m, cast, call.ty(0), call.result())?;
    }
    require!(
        !matches!(operation, "lrint" | "llrint" | "lround" | "llround")
            || !m.is_vector(call.ty(0)) && !m.is_vector(call.result()),
        "vectors are not allowed"
    );
    let last = call.args.len() - 1;
    require!(
        matches!(
            call.text(last),
            Some(b"fpexcept.ignore" | b"fpexcept.maytrap" | b"fpexcept.strict")
        ),
        "the last argument must name an exception behaviour"
    );
    if operation.starts_with("fcmp") {
        check_float_predicate(call)?;
    } else if call.ty(last - 1) == Type::METADATA {
        require!(
            is_rounding_mode(call.text(last - 1)),
            "argument {last} must name a rounding mode"
        );
    }
    Ok(())
}

pub(super) fn check_float_predicate(call: &Call) -> Check {
    let word = lossy(call.text(2).unwrap_or_default());
    require!(
        FloatPredicate::from_keyword(&word).is_some() && !matches!(&*word, "true" | "false"),
        "the third argument must name a predicate of 'fcmp'"
    );
    Ok(())
}

fn is_rounding_mode(text: Option<&[u8]>) -> bool {
    matches!(
        text.and_then(|text| text.strip_prefix(b"round.")),
        Some(
            b"dynamic" | b"tonearest" | b"tonearestaway" | b"downward" | b"upward" | b"towardzero"
        )
    )
}
