//! Rules for `extractelement`.

use wavepass_analysis::lane_wise::splat_lane;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_ir::POISON_LANE;

use super::{MAX_CHAIN, as_insertion, lane_of, widen_index};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_select;
use crate::instcombine::shared::demanded_lanes::{Lanes, all_lanes};

pub static RULES: Rules = rules! {
    extract_from_arms,
    widen_index,
    read_step_vector,
    extract_from_integer,
    extract_before_bitcast,
    extract_from_wide_lane,
    scalarize_recurrence,
    scalarize,
    scalarize_address,
    look_through_lanes,
    drop_unread_lanes,
};

/// `(p ? a : b)[i]` → `p ? a[i] : b[i]`
#[rule]
fn extract_from_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(cases @ select(p, _, _), imm(_)) if c.ty(p) == Type::I1 => {
            into_select(c, cases, false)
        }
    }
}

/// `stepvector()[i]` → `i`
#[rule]
fn read_step_vector(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(steps @ call(STEPVECTOR), int(index)) => {
            let lane = lane_of(c, steps, &index)?;
            let fits = index.active_bits() <= c.width(value);
            Some(Replaced(if fits { c.int(value, lane) } else { c.poison_like(value) }))
        }
    }
}

/// `(bitcast x to <n x T>)[i]` → `trunc (x >> (i * bits))`
#[rule]
fn extract_from_integer(c: &mut Combiner, extract: Value) -> Outcome {
    match extract {
        extract(once(bitcast(x)), int(lane)) => {
            let (total, bits) = (c.int_bits(c.ty(x))?, c.width(extract));
            let skipped = lane.to_u32()?.checked_mul(bits).filter(|&skipped| skipped < total)?;
            let amount =
                if c.data_layout.is_big_endian() { total - bits - skipped } else { skipped };
            (amount == 0 || matches!(total, 8 | 16 | 32) || c.data_layout.is_legal_int(total))
                .then_some(())?;
            let shifted =
                if amount == 0 { x } else { c.emit_named(LShr, x, amount, "extelt.offset") };
            let part = c.cast(Trunc, shifted, c.int_type(bits), "");
            Some(Replaced(c.cast(BitCast, part, c.ty(extract), "")))
        }
    }
}

/// `(bitcast insert(v, x, i))[i]` → `bitcast x`, if the lanes are as many
#[rule]
fn extract_before_bitcast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(recast @ bitcast(vector), int(lane))
            if c.fixed_lanes(c.ty(vector))? == c.fixed_lanes(c.ty(recast))? =>
        {
            let scalar = c.scalar_in_lane(vector, lane.to_u64()?)?;
            c.make_cast(BitCast, scalar)
        }
    }
}

/// `(bitcast insert(v, x, 0))[1]` → `trunc (x >> bits)`, if the cast splits each lane
#[rule]
fn extract_from_wide_lane(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(recast @ bitcast(vector @ insert(_, _, _)), index @ int(lane)) => {
            let ((rest, scalar, place), lane) =
                (as_insertion(c, vector)?, lane_of(c, recast, &lane)?);
            let (wide, narrow) = (c.width(vector), c.width(value));
            let ratio = (wide > narrow && wide.is_multiple_of(narrow)).then_some(wide / narrow)?;
            let is_private = c.has_one_use(vector) && c.has_one_use(recast);
            if lane / ratio != place {
                let bypass = is_private.then(|| c.cast(BitCast, rest, c.ty(recast), ""))?;
                return c.make_extract(bypass, index);
            }
            let piece =
                if c.data_layout.is_big_endian() { ratio - 1 - lane % ratio } else { lane % ratio };
            let floats = [scalar, value].iter().filter(|&&x| c.is_float(c.ty(x))).count();
            (floats <= usize::from(is_private) && (piece == 0 || c.has_one_use(recast)))
                .then_some(())?;
            let bits = c.cast(BitCast, scalar, c.int_type(wide), "");
            let shifted = if piece == 0 { bits } else { c.emit(LShr, bits, piece * narrow) };
            if c.is_int(c.ty(value)) {
                return c.make_cast(Trunc, shifted);
            }
            let part = c.cast(Trunc, shifted, c.int_type(narrow), "");
            c.make_cast(BitCast, part)
        }
    }
}

/// Whether one lane of `vector` can be had without more work than the whole.
fn is_cheap_to_scalarize(c: &Combiner, vector: Value, index: Value, depth: u32) -> bool {
    match c.op(vector) {
        _ if vector.is_constant() => {
            index.is_constant()
                || c.int_or_splat(vector).is_some()
                || c.float_or_splat(vector).is_some()
        }
        Some(Op::Call(_)) => index.is_constant() && is!(c, vector, call(STEPVECTOR)),
        Some(Op::InsertElement) => c.operand(vector, 2).is_constant() && index.is_constant(),
        _ if !c.has_one_use(vector) || depth > MAX_CHAIN / 4 => false,
        Some(Op::Load(_) | Op::FNeg) => true,
        Some(Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_)) => {
            c.operands(vector).iter().any(|&x| is_cheap_to_scalarize(c, x, index, depth + 1))
        }
        _ => false,
    }
}

/// `phi(a, phi + x)[i]` → `phi(a[i], phi + x[i])`, if only that lane is read
#[rule]
fn scalarize_recurrence(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(vector @ phi(phi), constant(index)) => {
            let (reads, others): (Values, Values) =
                c.users(phi).partition(|&user| is!(c, user, extract(_, &index)));
            let &[step] = &others[..] else { return None };
            let (op, a, b) = c.as_binary(step).filter(|_| {
                c.users(step).eq([vector]) && is_cheap_to_scalarize(c, step, index, 0)
            })?;
            let scalar = c.new_phi(c.ty(value), c.operands(phi).len());
            c.at(phi, |c| c.place(scalar.into(), ""));
            let read = |c: &mut Combiner, source, name: &[u8]| {
                let lane =
                    c.new_op(Op::ExtractElement, Flags::empty(), c.ty(value), &[source, index]);
                c.place(lane, name)
            };
            for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
                let lane = match entry.as_inst().filter(|&inst| c[inst].op != Op::Phi) {
                    Some(inst) if entry == step => c.at(inst, |c| {
                        let other = if a == vector { b } else { a };
                        let (own, other) =
                            (Value::from(scalar), read(c, other, &c.suffixed(other, ".Elt")));
                        let (x, y) = if a == vector { (own, other) } else { (other, own) };
                        c.emit((op, c.flags(step)), x, y)
                    }),
                    Some(inst) => c.at(c.after(inst), |c| read(c, entry, b"")),
                    None => c.at(c.first_insertion_point(from), |c| read(c, entry, b"")),
                };
                c.add_incoming(scalar, lane, from);
            }
            for old in reads {
                c.replace(old, scalar.into());
                c.requeue(old.as_inst()?);
            }
            Some(Changed)
        }
    }
}

/// `(x + y)[i]` → `x[i] + y[i]`, if an operand gives its lane for free; casts always do
#[rule]
fn scalarize(c: &mut Combiner, extract: Value) -> Outcome {
    match extract {
        extract(vector, index) => {
            let is_worth_it = match c[vector.as_inst()?].op {
                Op::Binary(_)
                    if c.as_int(index).is_none() && !is_safe_to_speculate(c, vector.as_inst()?) =>
                {
                    false
                }
                Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) => {
                    is_cheap_to_scalarize(c, vector, index, 0)
                }
                op => matches!(op, Op::Cast(cast) if cast != BitCast) && c.has_one_use(vector),
            };
            let (op, sources) =
                (c.op(vector).filter(|_| is_worth_it)?, Values::from_slice(c.operands(vector)));
            let operands: Values =
                sources.into_iter().map(|source| c.extract(source, index, "")).collect();
            c.make_op(
                op,
                if let Op::Cast(_) = op { Flags::empty() } else { c.flags(vector) },
                c.ty(extract),
                &operands,
            )
        }
    }
}

/// `(gep p, v)[i]` → `gep p, v[i]`, if only one operand is a vector
#[rule]
fn scalarize_address(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(address @ once(gep(source, _, ..)), index @ int(_)) if !address.is_constant() => {
            let mut operands = Values::from_slice(c.operands(address));
            let mut vectors = operands.iter_mut().filter(|operand| c.is_vector(c.ty(**operand)));
            let only = vectors.next().filter(|_| vectors.next().is_none())?;
            *only = c.extract(*only, index, "");
            c.make_op(Op::Gep(source), c.flags(address), c.ty(value), &operands)
        }
    }
}

/// `insert(v, x, 0)[1]` → `v[1]`, and `shuffle(a, b, m)[i]` → `a[m[i]]`
#[rule]
fn look_through_lanes(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(insert(rest, _, imm(_)), int(_)) => c.change(0, rest),
        extract(shuffle(mask, a, b), index) => {
            let count = c.fixed_lanes(c.ty(a))?;
            let from = splat_lane(&c[mask])
                .or_else(|| c[mask].get(usize::try_from(c.as_u64(index)?).ok()?).copied())?;
            if from == POISON_LANE {
                return Some(Replaced(c.poison_like(value)));
            }
            let index = c.const_u64(Type::I64, (from % count).into());
            c.make_extract(if from < count { a } else { b }, index)
        }
    }
}

/// The lanes of `vector` that `user` reads, unless that may be any.
fn lanes_read(c: &Combiner, vector: Value, user: Value) -> Option<Lanes> {
    let count = c.fixed_lanes(c.ty(vector))?;
    let Some((a, b, mask)) = c.as_shuffle(user) else {
        return find!(c, user, extract(_, int(index)) => 1 << lane_of(c, vector, &index)?);
    };
    let ours = mask
        .iter()
        .filter(|&&lane| lane != POISON_LANE && vector == if lane < count { a } else { b });
    Some(ours.fold(0, |read, lane| read | 1 << (lane % count)))
}

/// `v[i]` → the same of a simpler `v`, which computes only the lanes that its users read
#[rule]
fn drop_unread_lanes(c: &mut Combiner, extract: Value) -> Outcome {
    match extract {
        extract(vector, _) => {
            let all = all_lanes(c, vector).filter(|&all| all != 1 && vector.as_inst().is_some())?;
            let read = c.users(vector).try_fold(0, |read, user| {
                Some(read | lanes_read(c, vector, user)?).filter(|&read| read != all)
            })?;
            let (Some(simpler), _) = c.demand_lanes(vector, read, 0) else { return None };
            if c.has_one_use(vector) {
                return c.change(0, simpler);
            }
            (simpler != vector).then(|| {
                c.redirect_uses(vector, simpler, |_, _| true);
                Changed
            })
        }
    }
}
