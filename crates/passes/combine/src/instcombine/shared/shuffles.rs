//! Rules that move a binary operation ahead of the shuffles of its operands.

use wavepass_ir::POISON_LANE;

use crate::instcombine::prelude::*;

/// `shuffle(x, m) op shuffle(y, m)` → `shuffle(x op y, m)`, also where one side is a constant
#[rule]
pub fn operate_before_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    let is_no_longer = |c: &Combiner, x| {
        c.fixed_lanes(c.ty(x)).zip(c.fixed_lanes(c.ty(value))).is_some_and(|(from, to)| from <= to)
    };
    match value {
        binary(op, a @ shuffle(mask, x, POISON), b @ shuffle(mask, y, POISON))
            if c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b) || a == b) =>
        {
            shuffle_result(c, op, [x, y], mask)
        }
        binary(op, once(shuffle(mask, x, POISON)), imm(constant)) if is_no_longer(c, x) => {
            let y = unshuffled(c, constant, &c.mask(mask), x, op.is_shift())?;
            shuffle_result(c, op, [x, y], mask)
        }
        binary(op, imm(constant), once(shuffle(mask, y, POISON))) if is_no_longer(c, y) => {
            let x = unshuffled(c, constant, &c.mask(mask), y, false)?;
            shuffle_result(c, op, [x, y], mask)
        }
    }
}

fn shuffle_result(
    c: &mut Combiner,
    op: BinOp,
    [x, y]: [Value; 2],
    mask: wavepass_ir::Indices,
) -> Outcome {
    c.fixed_lanes(c.ty(x))?;
    let result = c.emit((op, c.flags(c.current)), x, y);
    c.make_shuffle(result, None, &c.mask(mask))
}

/// The constant like `source` that `mask` would shuffle into `constant`.
fn unshuffled(
    c: &mut Combiner,
    constant: Value,
    mask: &[u32],
    source: Value,
    is_shift_amount: bool,
) -> Option<Value> {
    let lane_type = c.scalar_type(c.ty(constant));
    let mut lanes = vec![None; c.fixed_lanes(c.ty(source))? as usize];
    for (&from, lane) in
        mask.iter().zip(c.const_elements(constant)?).filter(|&(&from, _)| from != POISON_LANE)
    {
        let place = lanes.get_mut(from as usize)?;
        if place.replace(lane).is_some_and(|earlier| earlier != lane && !c.is_poison(earlier)) {
            return None;
        }
    }
    let filler = if is_shift_amount { c.null(lane_type) } else { c.poison(lane_type) };
    Some(c.const_vector(&lanes.iter().map(|lane| lane.unwrap_or(filler)).collect::<Values>()))
}

/// `splat x + (splat y + z)` → `splat (x + y) + z`
#[rule]
pub fn join_splats(c: &mut Combiner, value: Value) -> Outcome {
    let is_splat = |c: &Combiner, source, mask: wavepass_ir::Indices| {
        c.ty(source) == c.ty(value) && c[mask].iter().all(|&lane| lane == 0)
    };
    match value {
        commuted(
            op,
            once(shuffle(mask, x, UNDEF)),
            inner @ once(commuted(op, shuffle(other, y, UNDEF), z)),
        ) if op.is_commutative()
            && (!op.is_float() || c.has_flags(value, Flags::REASSOC | Flags::NSZ))
            && is_splat(c, x, mask)
            && is_splat(c, y, other) =>
        {
            let (count, flags) =
                (c.fixed_lanes(c.ty(value))?, (c.flags(value) & c.flags(inner)).fast_math());
            let joined = c.emit((op, flags), x, y);
            let spread = c.shuffle(joined, None, &vec![0; count as usize]);
            c.make((op, flags), spread, z)
        }
    }
}
