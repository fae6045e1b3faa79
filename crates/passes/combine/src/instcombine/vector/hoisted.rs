//! Rules that move a shuffle ahead of the operations that feed it.

use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::POISON_LANE;

use super::as_insertion;
use super::masks::Shuffle;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::shuffles::is_first_lane_splat;

/// How deep an expression is rebuilt with its lanes in another order.
const MAX_REORDER_DEPTH: u32 = 5;

/// `splat(splat x + y)` → `splat(x + y)`
#[rule]
pub fn drop_inner_splat(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, inner @ once(binary(op, a, b)), POISON) if is_first_lane_splat(&c[mask]) => {
            let unspread = |side| find!(c, side, shuffle(mask, x, POISON) if is_first_lane_splat(&c[mask]) => x);
            let (x, y) = unspread(a).map(|x| (x, b)).or_else(|| Some((a, unspread(b)?)))?;
            c.fixed_lanes(c.ty(x))?;
            (c.ty(x) == c.ty(y) && is_safe_to_speculate(c, inner.as_inst()?)).then_some(())?;
            let result = c.emit((op, c.flags(inner)), x, y);
            c.make_shuffle(result, None, &c.mask(mask))
        }
    }
}

/// `shuffle(bitcast x, bitcast y)` → `bitcast shuffle(x, y)`, if the lanes are as many
#[rule]
pub fn shuffle_before_bitcasts(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, a @ bitcast(x), b @ bitcast(y))
            if c.ty(x) == c.ty(y)
                && c.fixed_lanes(c.ty(x))? == c.fixed_lanes(c.ty(a))?
                && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let early = c.shuffle(x, Some(y), &c.mask(mask));
            c.rename(early, c.suffixed(value, ".uncasted"));
            c.make_cast(BitCast, early)
        }
    }
}

/// `shuffle(bitcast x, m)` → `bitcast y`, if the same shuffle of `x` simplifies to `y`
#[rule]
pub fn simplify_through_bitcast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, source @ bitcast(x), UNDEF)
            if c.ty(source) == c.ty(value) && c.fixed_lanes(c.ty(value)).is_some() =>
        {
            let scaled =
                wavepass_analysis::lane_wise::scaled_mask(&c[mask], c.fixed_lanes(c.ty(x))?)?;
            let operands = [x, c.undef(c.ty(x))];
            let simpler = c.simplified(
                Op::ShuffleVector(c.indices(&scaled)),
                Flags::empty(),
                c.ty(x),
                &operands,
            )?;
            c.make_cast(BitCast, simpler)
        }
    }
}

/// `shuffle(-x, -y)` → `-shuffle(x, y)`, and the same for `fabs`
#[rule]
pub fn shuffle_before_sign_change(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, a @ fneg(x), b @ fneg(y)) | shuffle(mask, a @ fabs(x), b @ fabs(y))
            if (c.has_one_use(a) || c.has_one_use(b)) && c.fixed_lanes(c.ty(x)).is_some() =>
        {
            let (early, flags) = (c.shuffle(x, Some(y), &c.mask(mask)), c.flags(a) & c.flags(b));
            if is!(c, a, fabs(_)) {
                c.make_call(Intrinsic::FABS, &[early], flags)
            } else {
                c.make_fneg(early, flags)
            }
        }
    }
}

/// `shuffle(ext x, ext y)` → `ext shuffle(x, y)`, and the same for conversions, if that is narrower
#[rule]
pub fn shuffle_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, a @ cast(op @ (SExt | ZExt | FPToSI | FPToUI | SIToFP | UIToFP), x), b)
            if c.fixed_lanes(c.ty(value))? <= c.fixed_lanes(c.ty(a))? =>
        {
            let second = if c.has_one_use(a) && Shuffle::narrowing(c, value).is_some() {
                None
            } else {
                let (_, y) =
                    c.as_cast(b).filter(|&(other, y)| other == op && c.ty(y) == c.ty(x))?;
                (c.width(x) <= c.width(a) && (c.has_one_use(a) || c.has_one_use(b)))
                    .then_some(Some(y))?
            };
            let early = c.shuffle(x, second, &c.mask(mask));
            c.make_cast(op, early)
        }
    }
}

/// `shuffle(insert(c, x, 0) + d, m)` → the same expression, built in that order
#[rule]
pub fn reorder_expression(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(mask, source, POISON)
            if c.fixed_lanes(c.ty(source)).is_some()
                && can_reorder(c, source, &c[mask], MAX_REORDER_DEPTH) =>
        {
            reordered(c, source, &c.mask(mask)).map(Replaced)
        }
    }
}

fn can_reorder(c: &Combiner, value: Value, mask: &[u32], depth: u32) -> bool {
    let operands =
        || c.operands(value).iter().all(|&operand| can_reorder(c, operand, mask, depth - 1));
    match c.op(value) {
        _ if value.is_constant() => c.is_immediate(value) || !c.is_vector(c.ty(value)),
        _ if depth == 0 || !c.has_one_use(value) || !c.is_vector(c.ty(value)) => false,
        Some(Op::InsertElement) => as_insertion(c, value).is_some_and(|(rest, _, lane)| {
            mask.iter().filter(|&&from| from == lane).count() <= 1
                && can_reorder(c, rest, mask, depth - 1)
        }),
        Some(Op::Binary(op)) if op.is_int_div_rem() && mask.contains(&POISON_LANE) => false,
        Some(Op::Cast(BitCast | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast)) => false,
        Some(Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) | Op::Gep(_)) => {
            Some(mask.len() as u32) <= c.fixed_lanes(c.ty(value)) && operands()
        }
        _ => false,
    }
}

fn reordered(c: &mut Combiner, value: Value, mask: &[u32]) -> Option<Value> {
    if !c.is_vector(c.ty(value)) {
        return Some(value);
    }
    let ty = c.shuffle_type(c.ty(value), mask.len());
    let Some(inst) = value.as_inst() else {
        return Some(match value {
            _ if c.is_null(value) => c.null(ty),
            _ if c.is_poison(value) => c.poison(ty),
            _ if c.is_undef_like(value) => c.undef(ty),
            _ => c.shuffle(value, None, mask),
        });
    };
    if let Some((rest, scalar, lane)) = as_insertion(c, value) {
        let rest = reordered(c, rest, mask)?;
        let place = mask.iter().position(|&from| from == lane);
        return Some(
            place.map_or(rest, |place| c.at(inst, |c| c.insert(rest, scalar, place as u32))),
        );
    }
    let operands: Values = Values::from_slice(c.operands(inst))
        .into_iter()
        .map(|operand| reordered(c, operand, mask))
        .collect::<Option<_>>()?;
    let flags =
        if let Op::Binary(_) | Op::Gep(_) = c[inst].op { c[inst].flags } else { Flags::empty() };
    Some(c.at(inst, |c| c.emit_op(c[inst].op, flags, ty, &operands, b"")))
}
