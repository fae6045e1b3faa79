//! Operations on vectors that treat each lane by itself, and vectors whose lanes are all the same.

use wavepass_ir::{CastOp, Constant, Intrinsic as I, Module, Op, POISON_LANE, Value};

use crate::pattern::Inspect;
use crate::tracking::MAX_DEPTH;

/// Whether the intrinsic does to a vector what it does to each lane.
#[rustfmt::skip]
pub fn is_lane_wise(intrinsic: I) -> bool {
    matches!(
        intrinsic,
        I::ABS | I::BSWAP | I::BITREVERSE | I::CTPOP | I::CTLZ | I::CTTZ | I::FSHL | I::FSHR
            | I::SMAX | I::SMIN | I::UMAX | I::UMIN | I::UCMP | I::SCMP
            | I::SADD_SAT | I::SSUB_SAT | I::UADD_SAT | I::USUB_SAT
            | I::SMUL_FIX | I::SMUL_FIX_SAT | I::UMUL_FIX | I::UMUL_FIX_SAT
            | I::SQRT | I::ASIN | I::ACOS | I::ATAN | I::ATAN2 | I::SIN | I::COS | I::TAN
            | I::SINCOS | I::SINCOSPI | I::SINH | I::COSH | I::TANH
            | I::EXP | I::EXP10 | I::EXP2 | I::LDEXP | I::FREXP | I::LOG | I::LOG10 | I::LOG2
            | I::POW | I::POWI | I::FMA | I::FMULADD | I::FABS | I::COPYSIGN | I::MODF
            | I::MINNUM | I::MAXNUM | I::MINIMUM | I::MAXIMUM | I::MINIMUMNUM | I::MAXIMUMNUM
            | I::FLOOR | I::CEIL | I::TRUNC | I::RINT | I::NEARBYINT | I::ROUND | I::ROUNDEVEN
            | I::LRINT | I::LLRINT | I::LROUND | I::LLROUND | I::FPTOSI_SAT | I::FPTOUI_SAT
            | I::IS_FPCLASS | I::CANONICALIZE
    )
}

/// Whether each lane comes from the same lane of either operand, and both give some.
pub fn is_blend(mask: &[u32], count: u32) -> bool {
    let chosen = || mask.iter().zip(0..).filter(|(lane, _)| **lane != POISON_LANE);
    mask.len() == count as usize
        && chosen().all(|(&lane, place)| lane % count == place)
        && chosen().any(|(&lane, _)| lane < count)
        && chosen().any(|(&lane, _)| lane >= count)
}

/// The operands of a shuffle that is such a blend.
pub fn as_blend(m: &Module, value: Value) -> Option<(Value, Value)> {
    let (left, right, mask) = m.as_shuffle(value)?;
    is_blend(mask, m.fixed_lanes(m.ty(left))?).then_some((left, right))
}

/// Whether each lane of the result depends on that lane of the operands alone.
pub fn keeps_lanes_apart(m: &Module, value: Value) -> bool {
    match m.op(value) {
        Some(Op::ShuffleVector(_)) => as_blend(m, value).is_some(),
        Some(Op::ExtractElement | Op::Cast(CastOp::BitCast)) => false,
        Some(op) if op.call_site().is_some() => m.called_intrinsic(value).is_some_and(is_lane_wise),
        _ => true,
    }
}

/// Whether all lanes of `value` are the same, or all are undefined.
pub fn is_splat(m: &Module, value: Value) -> bool {
    fn search(m: &Module, value: Value, depth: u32) -> bool {
        let operands = || m.operands(value);
        match (m.constant(value), m.op(value)) {
            (Some(Constant::Aggregate), _) => operands().iter().all(|&lane| lane == operands()[0]),
            (_, Some(Op::ShuffleVector(mask))) => m[mask].iter().all(|&lane| lane == m[mask][0]),
            (Some(_), op) => op.is_none() && m.is_vector(m.ty(value)),
            (None, Some(Op::Binary(_) | Op::Select)) if depth < MAX_DEPTH => {
                operands().iter().all(|&operand| search(m, operand, depth + 1))
            }
            _ => false,
        }
    }
    search(m, value, 0)
}
