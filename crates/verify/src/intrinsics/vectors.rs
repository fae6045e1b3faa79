//! Intrinsics for vectors and matrices.

use wavepass_ir::{AttrKind, CastOp, IntPredicate, Intrinsic as I, Type, VectorType};

use super::{Call, floats};
use crate::instructions::check_cast;
use crate::types::same_shape;
use crate::{Check, lossy, require};

pub(super) fn check(call: &Call) -> Check {
    let (m, result) = (call.m, call.result());
    match call.id {
        I::VECTOR_REDUCE_AND
        | I::VECTOR_REDUCE_OR
        | I::VECTOR_REDUCE_XOR
        | I::VECTOR_REDUCE_ADD
        | I::VECTOR_REDUCE_MUL
        | I::VECTOR_REDUCE_SMAX
        | I::VECTOR_REDUCE_SMIN
        | I::VECTOR_REDUCE_UMAX
        | I::VECTOR_REDUCE_UMIN => require!(m.is_int(result), "the lanes must be integers"),
        I::VECTOR_REDUCE_FMAX
        | I::VECTOR_REDUCE_FMIN
        | I::VECTOR_REDUCE_FADD
        | I::VECTOR_REDUCE_FMUL => {
            require!(m.is_float(result), "the lanes must be floats");
        }
        I::VECTOR_PARTIAL_REDUCE_ADD | I::VECTOR_PARTIAL_REDUCE_FADD => require!(
            vector(call, call.ty(1))?.len % vector(call, result)?.len == 0,
            "the input's length must be a multiple of the accumulator's"
        ),
        I::GET_ACTIVE_LANE_MASK => {
            require!(vector(call, result)?.element == Type::I1, "the lanes must be i1");
        }
        I::EXPERIMENTAL_GET_VECTOR_LENGTH => {
            require!(
                call.int(1).is_some_and(|it| it.is_strictly_positive()),
                "the factor must be positive"
            );
        }
        I::STEPVECTOR => require!(
            m.int_bits(vector(call, result)?.element) >= Some(8),
            "the lanes must be integers of at least 8 bits"
        ),
        I::EXPERIMENTAL_VECTOR_MATCH => check_match(call)?,
        I::VECTOR_INSERT => check_part(call, result, call.ty(1), call.number(2))?,
        I::VECTOR_EXTRACT => check_part(call, call.ty(0), result, call.number(1))?,
        I::VECTOR_SPLICE_LEFT => call.check_limits(2, &[least_lanes(call)? - 1])?,
        I::VECTOR_SPLICE_RIGHT => call.check_limits(2, &[least_lanes(call)?])?,
        I::EXPERIMENTAL_VP_SPLICE => {
            let (index, lanes) =
                (call.int(2).and_then(|it| it.to_i64()), least_lanes(call)? as i64);
            require!(
                index.is_some_and(|it| (-lanes..lanes).contains(&it)),
                "the index is out of range"
            );
        }
        I::VP_FCMP => floats::check_float_predicate(call)?,
        I::VP_ICMP => require!(
            IntPredicate::from_keyword(&lossy(call.text(2).unwrap_or_default())).is_some(),
            "the third argument must name a predicate of 'icmp'"
        ),
        _ if call.name.starts_with(b"matrix.") => check_matrix(call)?,
        _ if call.name.starts_with(b"vp.") => {
            if let Some(cast) = lossy(call.name).split('.').nth(1).and_then(CastOp::from_keyword) {
                check_cast(m, cast, call.ty(0), result)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn vector(call: &Call, ty: Type) -> Result<VectorType, String> {
    call.m.as_vector(ty).ok_or_else(|| "a vector is needed".to_owned())
}

/// The fewest lanes that the result can have in this function.
fn least_lanes(call: &Call) -> Result<u64, String> {
    let range = call.m.function_attrs(call.caller).int(AttrKind::VScaleRange);
    let vector = vector(call, call.result())?;
    let scale = range.filter(|_| vector.scalable).map_or(1, |packed| (packed >> 32).max(1));
    Ok(u64::from(vector.len) * scale)
}

fn check_match(call: &Call) -> Check {
    let (m, haystack, needles) = (call.m, vector(call, call.ty(0))?, vector(call, call.ty(1))?);
    require!(
        m.is_int(haystack.element) && haystack.element == needles.element && !needles.scalable,
        "both vectors need the same integer lanes, and the second a fixed length"
    );
    require!(same_shape(m, call.ty(0), call.ty(2)), "the mask must be as long as the first vector");
    Ok(())
}

fn check_part(call: &Call, whole: Type, part: Type, index: u64) -> Check {
    let (whole, part) = (vector(call, whole)?, vector(call, part)?);
    // LLVM reads only 32 bits of the index.
    let (index, len) = (u64::from(index as u32), u64::from(part.len));
    require!(whole.element == part.element, "both vectors need the same lanes");
    require!(index % len == 0, "the index must be a multiple of the part's length");
    require!(
        whole.scalable != part.scalable || index + len <= whole.len.into(),
        "the part runs past the end of the vector"
    );
    Ok(())
}

fn check_matrix(call: &Call) -> Check {
    let (m, result) = (call.m, call.result());
    // Each vector, with the arguments that give its rows and columns.
    let shapes: &[(Type, usize, usize)] = match call.id {
        I::MATRIX_MULTIPLY => &[(result, 2, 4), (call.ty(0), 2, 3), (call.ty(1), 3, 4)],
        I::MATRIX_TRANSPOSE => &[(result, 1, 2), (call.ty(0), 1, 2)],
        I::MATRIX_COLUMN_MAJOR_LOAD => &[(result, 3, 4)],
        _ => &[(call.ty(0), 4, 5)],
    };
    let element = m.scalar_type(shapes[0].0);
    require!(m.is_int(element) || m.is_float(element), "a matrix holds integers or floats");
    for &(ty, rows, columns) in shapes {
        let (rows, columns, vector) = (call.number(rows), call.number(columns), vector(call, ty)?);
        require!(vector.element == element, "every matrix needs the same element type");
        require!(
            rows.checked_mul(columns) == Some(vector.len.into()),
            "a vector of {} is not a {rows} by {columns} matrix",
            vector.len
        );
    }
    if let &[(_, rows, _)] = shapes
        && let Some(stride) = call.int(rows - 2)
    {
        require!(stride.bits() <= 64, "the stride can be 64 bits wide at most");
        require!(stride.low_u64() >= call.number(rows), "the stride must cover a whole column");
    }
    Ok(())
}
