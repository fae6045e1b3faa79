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
    is_splat_of(m, value, None, 0)
}

/// The same, if each shuffle on the way spreads `lane`.
pub fn is_splat_of_lane(m: &Module, value: Value, lane: u32) -> bool {
    is_splat_of(m, value, Some(lane), 0)
}

fn is_splat_of(m: &Module, value: Value, lane: Option<u32>, depth: u32) -> bool {
    let operands = || m.operands(value);
    match (m.constant(value), m.op(value)) {
        (Some(Constant::Aggregate), _) => operands().iter().all(|&lane| lane == operands()[0]),
        (_, Some(Op::ShuffleVector(mask))) => {
            m[mask].iter().all(|&from| from == lane.unwrap_or(m[mask][0]))
        }
        (Some(_), op) => op.is_none() && m.is_vector(m.ty(value)),
        (None, Some(Op::Binary(_) | Op::Select)) if depth < MAX_DEPTH => {
            operands().iter().all(|&operand| is_splat_of(m, operand, lane, depth + 1))
        }
        _ => false,
    }
}

/// The mask with `len` lanes that moves the same bits as `mask`, in vectors of the same size.
pub fn scaled_mask(mask: &[u32], len: u32) -> Option<Vec<u32>> {
    let own = mask.len() as u32;
    if len.is_multiple_of(own) {
        let ratio = len / own;
        let pieces = |&lane: &u32| {
            (0..ratio)
                .map(move |piece| if lane == POISON_LANE { lane } else { lane * ratio + piece })
        };
        return Some(mask.iter().flat_map(pieces).collect());
    }
    let ratio = own.is_multiple_of(len).then_some(own / len)?;
    let join = |group: &[u32]| match group[0] {
        POISON_LANE => group.iter().all(|&lane| lane == POISON_LANE).then_some(POISON_LANE),
        first => (first.is_multiple_of(ratio) && group.iter().copied().eq(first..first + ratio))
            .then_some(first / ratio),
    };
    mask.chunks(ratio as usize).map(join).collect()
}

/// The one lane that a mask takes, apart from poison.
pub fn splat_lane(mask: &[u32]) -> Option<u32> {
    let mut chosen = mask.iter().copied().filter(|&lane| lane != POISON_LANE);
    chosen.next().filter(|&first| chosen.all(|lane| lane == first))
}
