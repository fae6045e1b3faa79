//! Intrinsics that move the lanes of constant vectors about.

use wavepass_ir::{Intrinsic, Module, Type, Value, Values};

use super::fold_load;

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    use Intrinsic as I;
    let lanes: Values = match intrinsic {
        I::GET_ACTIVE_LANE_MASK => {
            let (base, limit) = (m.as_u64(args[0])?, m.as_u64(args[1])?);
            (0..m.fixed_lanes(ty)?)
                .map(|lane| Value::bool(u128::from(base) + u128::from(lane) < limit.into()))
                .collect()
        }
        I::MASKED_LOAD => {
            let loaded = fold_load(m, args[0], ty);
            let mask = m.const_elements(args[1])?.into_iter().zip(0..);
            mask.map(|(is_read, lane)| match is_read {
                Value::TRUE => m.const_element(loaded?, lane),
                Value::FALSE => m.const_element(args[2], lane),
                _ => None,
            })
            .collect::<Option<_>>()?
        }
        I::VECTOR_EXTRACT if m.fixed_lanes(m.ty(args[0])).is_some() => {
            let start = m.as_u64(args[1])?;
            (0..u64::from(m.fixed_lanes(ty)?))
                .map(|lane| m.const_element(args[0], start.checked_add(lane)?))
                .collect::<Option<_>>()?
        }
        // LLVM folds no insertion at any other place.
        I::VECTOR_INSERT if m.is_null(args[2]) && m.fixed_lanes(ty).is_some() => {
            let mut lanes = m.const_elements(args[1])?;
            lanes.extend(m.const_elements(args[0])?.into_iter().skip(lanes.len()));
            lanes
        }
        I::VECTOR_INTERLEAVE2
        | I::VECTOR_INTERLEAVE3
        | I::VECTOR_INTERLEAVE4
        | I::VECTOR_INTERLEAVE5
        | I::VECTOR_INTERLEAVE6
        | I::VECTOR_INTERLEAVE7
        | I::VECTOR_INTERLEAVE8 => {
            let ways = args.len() as u64;
            (0..u64::from(m.fixed_lanes(ty)?))
                .map(|lane| m.const_element(args[(lane % ways) as usize], lane / ways))
                .collect::<Option<_>>()?
        }
        I::VECTOR_DEINTERLEAVE2
        | I::VECTOR_DEINTERLEAVE3
        | I::VECTOR_DEINTERLEAVE4
        | I::VECTOR_DEINTERLEAVE5
        | I::VECTOR_DEINTERLEAVE6
        | I::VECTOR_DEINTERLEAVE7
        | I::VECTOR_DEINTERLEAVE8 => {
            m.fixed_lanes(m.ty(args[0]))?;
            let (lanes, ways) = (m.const_elements(args[0])?, m.as_struct(ty)?.fields.len());
            (0..ways)
                .map(|way| {
                    m.const_vector(&lanes[way..].iter().copied().step_by(ways).collect::<Values>())
                })
                .collect()
        }
        _ => return None,
    };
    Some(m.const_aggregate(ty, &lanes))
}
