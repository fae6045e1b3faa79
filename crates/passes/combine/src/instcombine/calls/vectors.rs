//! Rules for reductions, for parts of vectors, and for intrinsics whose arguments are shuffled.

use wavepass_analysis::lane_wise::is_lane_wise;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::POISON_LANE;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::shuffles::unshuffled;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    part_as_shuffle,
    reduce_before_permutation,
    reduce_booleans,
    sum_of_splat,
};

/// `vector.insert` and `vector.extract` → shuffles
#[rule]
fn part_as_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    let count = c.fixed_lanes(c.ty(value))?;
    match value {
        call(VECTOR_INSERT, _, part) | call(VECTOR_EXTRACT, part) if c.ty(part) == c.ty(value) => {
            Some(Replaced(part))
        }
        call(VECTOR_INSERT, whole, part, int(start)) => {
            let (start, length) = (start.to_u32()?, c.fixed_lanes(c.ty(part))?);
            let widening: Vec<u32> =
                (0..count).map(|lane| if lane < length { lane } else { POISON_LANE }).collect();
            let mask: Vec<u32> = (0..count)
                .map(|lane| {
                    if (start..start + length).contains(&lane) {
                        count + lane - start
                    } else {
                        lane
                    }
                })
                .collect();
            let wide = c.shuffle(part, None, &widening);
            Some(Replaced(c.shuffle(whole, Some(wide), &mask)))
        }
        call(VECTOR_EXTRACT, call(VECTOR_INSERT, whole, part, place), start)
            if c.ty(part) == c.ty(value) =>
        {
            if place == start {
                Some(Replaced(part))
            } else {
                c.change(0, whole)
            }
        }
        call(VECTOR_EXTRACT, whole, int(start)) => {
            let start = c.fixed_lanes(c.ty(whole)).and(start.to_u32())?;
            Some(Replaced(c.shuffle(whole, None, &Vec::from_iter(start..start + count))))
        }
    }
}

/// `reduce(permute(v))` → `reduce(v)`, where the order does not matter
#[rule]
fn reduce_before_permutation(c: &mut Combiner, value: Value) -> Outcome {
    let unpermuted = |c: &Combiner, vector: Value| {
        find!(c, vector, call(VECTOR_REVERSE, source) => source).or_else(|| {
            find!(c, vector, shuffle(mask, source, UNDEF)
                if c.ty(source) == c.ty(vector) && (0..c[mask].len() as u32).all(|lane| c[mask].contains(&lane)) => source)
        })
    };
    match value {
        call(
            VECTOR_REDUCE_OR | VECTOR_REDUCE_AND | VECTOR_REDUCE_XOR | VECTOR_REDUCE_ADD
            | VECTOR_REDUCE_MUL | VECTOR_REDUCE_UMIN | VECTOR_REDUCE_UMAX | VECTOR_REDUCE_SMIN
            | VECTOR_REDUCE_SMAX | VECTOR_REDUCE_FMIN | VECTOR_REDUCE_FMAX,
            vector,
        ) => c.change(0, unpermuted(c, vector)?),
        reassoc(call(VECTOR_REDUCE_FADD | VECTOR_REDUCE_FMUL, _, vector)) => {
            c.change(1, unpermuted(c, vector)?)
        }
    }
}

/// `reduce.or(p)` → `bitcast p != 0`, and the other reductions of booleans or their extensions
#[rule]
fn reduce_booleans(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            kind @ (VECTOR_REDUCE_OR | VECTOR_REDUCE_AND | VECTOR_REDUCE_XOR | VECTOR_REDUCE_ADD
            | VECTOR_REDUCE_MUL | VECTOR_REDUCE_UMIN | VECTOR_REDUCE_UMAX
            | VECTOR_REDUCE_SMIN | VECTOR_REDUCE_SMAX),
            vector @ (boolean(lanes) | ext(boolean(lanes))),
        ) => {
            let (extension, packed) = (
                c.as_cast(vector).filter(|_| vector != lanes).map_or(SExt, |(op, _)| op),
                c.int_type(c.fixed_lanes(c.ty(lanes))?),
            );
            let all_or_any =
                |is_all| if is_all { I::VECTOR_REDUCE_AND } else { I::VECTOR_REDUCE_OR };
            let result = match kind {
                I::VECTOR_REDUCE_OR => emit!(c, ne(bitcast(lanes).to(packed), 0)),
                I::VECTOR_REDUCE_AND => emit!(c, eq(bitcast(lanes).to(packed), -1)),
                I::VECTOR_REDUCE_ADD => {
                    let count = emit!(c, ctpop(bitcast(lanes).to(packed)));
                    let count = c.resize(count, c.ty(value), false);
                    return if vector != lanes && extension == SExt {
                        replace!(c, neg(count))
                    } else {
                        Some(Replaced(count))
                    };
                }
                I::VECTOR_REDUCE_XOR => emit!(c, call(I::VECTOR_REDUCE_ADD, lanes)),
                I::VECTOR_REDUCE_MUL => {
                    let is_negative =
                        extension == SExt && vector != lanes && c.scalar_bits(packed) % 2 == 1;
                    return replace!(
                        c,
                        cast(
                            if is_negative { SExt } else { ZExt },
                            call(I::VECTOR_REDUCE_AND, lanes)
                        )
                    );
                }
                I::VECTOR_REDUCE_UMIN | I::VECTOR_REDUCE_UMAX => {
                    emit!(c, call(all_or_any(kind == I::VECTOR_REDUCE_UMIN), lanes))
                }
                _ => emit!(
                    c,
                    call(all_or_any((kind == I::VECTOR_REDUCE_SMIN) == (extension == ZExt)), lanes)
                ),
            };
            replace!(c, cast(extension, result))
        }
    }
}

/// `reduce.add(splat x)` → `x * lanes`
#[rule]
fn sum_of_splat(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(VECTOR_REDUCE_ADD, vector) => {
            make!(c, mul(c.splatted(vector)?, c.fixed_lanes(c.ty(vector))?))
        }
    }
}

/// The current intrinsic again, on vectors of another length or order.
fn call_anew(
    c: &mut Combiner,
    intrinsic: Intrinsic,
    result: Type,
    args: &[Value],
) -> Option<Value> {
    let params: Vec<Type> = args.iter().map(|&arg| c.ty(arg)).collect();
    let overloads =
        c.match_intrinsic_signature(intrinsic, c.function_type(result, &params, false)).ok()?;
    let call = c.new_call(intrinsic, &overloads, args, c[c.current].flags);
    Some(c.place(call, ""))
}

/// `f(shuffle(x, m), shuffle(y, m))` → `shuffle(f(x, y), m)`
#[rule]
pub fn call_before_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic)
            if c.is_vector(c.ty(value))
                && is_lane_wise(intrinsic)
                && is_safe_to_speculate(c, c.current) =>
        {
            let mut args = Values::from_slice(c.call_args(c.current));
            let first =
                args.iter().copied().find(|&arg| !arg.is_constant() && c.is_vector(c.ty(arg)))?;
            let (mask, origin) = find!(c, first, shuffle(mask, source, POISON) => (mask, source))?;
            let shape = c.ty(origin);
            args.iter().any(|&arg| is!(c, arg, once(shuffle(_, _, _)))).then_some(())?;
            for arg in &mut args {
                *arg = match find!(c, *arg, shuffle(&mask, source, POISON) if c.ty(source) == shape => source)
                {
                    Some(source) => source,
                    None if c.is_vector(c.ty(*arg)) => unshuffled(c, *arg, &c.mask(mask), origin)?,
                    None => *arg,
                };
            }
            let early = call_anew(
                c,
                intrinsic,
                c.with_scalar_type(shape, c.scalar_type(c.ty(value))),
                &args,
            )?;
            c.make_shuffle(early, None, &c.mask(mask))
        }
    }
}

/// `f(reverse x, reverse y)` → `reverse f(x, y)`
#[rule]
pub fn call_before_reversal(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic) if c.is_vector(c.ty(value)) && is_lane_wise(intrinsic) => {
            let mut args = Values::from_slice(c.call_args(c.current));
            args.iter().any(|&arg| is!(c, arg, once(call(VECTOR_REVERSE)))).then_some(())?;
            let backwards: Vec<u32> = (0..c.fixed_lanes(c.ty(value))?).rev().collect();
            for arg in &mut args {
                *arg = match c.unreversed(*arg) {
                    Some(source) => source,
                    None if c.is_vector(c.ty(*arg)) => {
                        c.is_immediate(*arg).then(|| c.shuffle(*arg, None, &backwards))?
                    }
                    None => *arg,
                };
            }
            let early = call_anew(c, intrinsic, c.ty(value), &args)?;
            Some(Replaced(c.shuffle(early, None, &backwards)))
        }
    }
}
