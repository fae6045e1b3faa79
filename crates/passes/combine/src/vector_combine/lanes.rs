//! Rules for work on a single lane.

use wavepass_analysis::Query;
use wavepass_analysis::lane_wise::is_lane_wise;
use wavepass_analysis::simplify::simplify_with_operands;
use wavepass_analysis::tracking::is_safe_to_speculate;

use super::tools::{is_identity, one_lane_mask};
use crate::rewriter::prelude::*;

/// `insert(c, x, i) + insert(d, y, i)` → `insert(c + d, x + y, i)`
#[rule]
pub fn scalarize_operation(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (inst, ty, op) = (r.current, r.ty(value), r.op(value)?);
    let count = r.as_vector(ty)?.len;
    let arity = match op {
        Op::FNeg | Op::Binary(_) => r.operands(inst).len(),
        // A vector of conditions is better left as it is.
        Op::ICmp(_) | Op::FCmp(_) => {
            (!r.users(inst).any(|user| is!(r, user, select(&value, _, _)))).then_some(2)?
        }
        _ => {
            r.called_intrinsic(inst).filter(|&intrinsic| is_lane_wise(intrinsic))?;
            let args = r.call_args(inst);
            args.iter()
                .all(|&arg| r.ty(arg) == ty || !r.is_vector(r.ty(arg)))
                .then_some(args.len())?
        }
    };
    let (mut rests, mut scalars) = (Values::from_slice(r.operands(inst)), vec![None; arity]);
    let (mut lane, mut saved) = (None, 0);
    for (rest, scalar) in rests.iter_mut().zip(&mut scalars) {
        let operand = *rest;
        if let Some((constant, x, index)) =
            find!(r, operand, insert(constant(c), x, int(index)) => (c, x, index.to_u32()?))
        {
            (index < count && *lane.get_or_insert(index) == index).then_some(())?;
            (*rest, *scalar) = (constant, Some(x));
            saved += if r.has_one_use(operand) { r.lane_cost(value, index) } else { 0 };
        } else if !r.is_vector(r.ty(operand)) {
            *scalar = Some(operand);
        } else {
            r.is_immediate(operand).then_some(())?;
        }
    }
    let lane = lane?;
    let price = |ty| match r.called_intrinsic(inst) {
        Some(intrinsic) => r.costs.intrinsic_cost(r, intrinsic, ty, arity as u32),
        None => r.operation_cost(op, ty),
    };
    let lane_type = r.scalar_type(ty);
    (price(lane_type) + r.lane_cost(value, lane) <= price(ty) + saved).then_some(())?;
    let rest = simplify_with_operands(r, inst, &rests, &Query::default())?;
    let scalars: Values = scalars
        .into_iter()
        .zip(rests)
        .map(|(x, rest)| x.or_else(|| r.const_element(rest, lane.into())))
        .collect::<Option<_>>()?;
    let (flags, name) = (r.flags(inst), r.suffixed(inst, ".scalar"));
    let scalar = if let Op::Call(_) = op {
        r.call_like(value, flags, lane_type, &scalars)?
    } else {
        r.operate(op, flags, &scalars)
    };
    r.named(scalar, name);
    Some(r.insert(rest, scalar, lane))
}

/// `a[i] + b[j]` → `(a + shuffle b)[i]`
#[rule]
pub fn operate_before_extraction(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        binary(_, x @ extract(a, i), y @ extract(b, j))
        | icmp(_, x @ extract(a, i), y @ extract(b, j))
        | fcmp(_, x @ extract(a, i), y @ extract(b, j))
            if r.ty(a) == r.ty(b) && is_safe_to_speculate(r, r.current) =>
        {
            let (op, count, lanes) = (r.op(value)?, r.lanes(a)?, [r.lane(a, i)?, r.lane(b, j)?]);
            let costs = lanes.map(|lane| r.lane_cost(a, lane));
            let cheaper = costs[0].min(costs[1]);
            let (mut old, mut new) =
                (r.operation_cost(op, r.ty(x)), r.operation_cost(op, r.ty(a)) + cheaper);
            if a == b && lanes[0] == lanes[1] {
                let is_shared = if x == y {
                    r.uses(x).count() != 2
                } else {
                    !r.has_one_use(x) || !r.has_one_use(y)
                };
                (old, new) = (old + cheaper, new + u32::from(is_shared) * cheaper);
            } else {
                old += costs[0] + costs[1];
                new += r.if_shared(x, costs[0]) + r.if_shared(y, costs[1]);
            }
            // The dearer lane moves; or else the one that the result is not inserted into.
            let wanted = r
                .sole_use(value)
                .and_then(|slot| find!(r, r.user(slot), insert(_, _, int(lane)) => lane.to_u32()?));
            let rank = |side: usize| (costs[side], Some(lanes[side]) != wanted, lanes[side]);
            let moved = (lanes[0] != lanes[1]).then(|| usize::from(rank(1) > rank(0)));
            let (mut sources, mut index) = ([a, b], i);
            if let Some(side) = moved {
                let priced = usize::from(costs[0] <= costs[1]);
                new += r.shuffle_cost(a, &one_lane_mask(count, lanes[priced], lanes[1 - priced]));
                (new <= old && !sources[side].is_constant()).then_some(())?;
                let shifted = r.shuffle(
                    sources[side],
                    None,
                    &one_lane_mask(count, lanes[side], lanes[1 - side]),
                );
                (sources[side], index) = (r.named(shifted, "shift"), [j, i][side]);
            }
            (new <= old).then_some(())?;
            let is_binary = matches!(op, Op::Binary(_));
            let (flags, ty) =
                (if is_binary { r.flags(value) } else { Flags::empty() }, r.ty(value));
            let whole = r.operate(op, flags, &sources);
            r.named(whole, if is_binary { "foldExtExtBinop" } else { "foldExtExtCmp" });
            r.touched.extend([x, y]);
            Some(r.emit(Op::ExtractElement, Flags::empty(), ty, &[whole, index]))
        }
    }
}

/// The mask that keeps the first vector, but for lane `to`, which is lane `from` of the second.
fn one_lane_replaced(count: u32, from: u32, to: u32) -> Vec<u32> {
    (0..count).map(|place| if place == to { count + from } else { place }).collect()
}

/// `insert(v, -a[i], j)` → `shuffle(v, -a)`
#[rule]
pub fn negate_whole_vector(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        insert(rest, negation @ once(fneg(read @ extract(source, i))), j) => {
            let (count, from, to) = (r.lanes(value)?, r.lane(source, i)?, r.lane(value, j)?);
            let mask = one_lane_replaced(count, from % count, to);
            let resizing =
                (r.ty(source) != r.ty(value)).then(|| one_lane_mask(count, from, from % count));
            let extraction = if r.has_one_use(read) { r.lane_cost(source, from) } else { 0 };
            let old = r.operation_cost(Op::FNeg, r.ty(read)) + r.lane_cost(value, to) + extraction;
            let new = r.operation_cost(Op::FNeg, r.ty(source))
                + r.shuffle_cost(value, &mask)
                + resizing.as_ref().map_or(0, |mask| r.shuffle_cost(source, mask));
            let flags = (new <= old).then(|| r.flags(negation))?;
            let mut negated = r.operate(Op::FNeg, flags, &[source]);
            if let Some(mask) = resizing {
                negated = r.shuffle(negated, None, &mask);
                r.revisit(negated);
            }
            Some(r.shuffle(rest, Some(negated), &mask))
        }
    }
}

/// `insert(a + b, x + y, i)` → `insert(a, x, i) + insert(b, y, i)`
#[rule]
pub fn insert_before_operation(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        insert(vector @ once(binary(op, a, b)), scalar @ once(binary(op, x, y)), index) => {
            let (op, lane, flags) =
                (Op::Binary(op), r.lane(value, index)?, r.flags(vector) & r.flags(scalar));
            let new = r.operation_cost(op, r.ty(value)) + 2 * r.lane_cost(value, lane);
            (new <= r.cost(value) + r.cost(vector) + r.cost(scalar)).then_some(())?;
            let operands = [r.insert(a, x, lane), r.insert(b, y, lane)];
            r.touched.extend(operands);
            Some(r.operate(op, flags, &operands))
        }
    }
}

/// `insert(v, a[i], j)` → `shuffle(v, a)`
#[rule]
pub fn move_lane_by_shuffle(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        insert(rest, read @ extract(source, i), j) => {
            let (count, from, to) =
                (r.lanes(value).filter(|&count| count > 1)?, r.lane(source, i)?, r.lane(value, j)?);
            let is_alone = r.is_poison(rest) && !r.is_undef_or_poison(source);
            let mask = if is_alone {
                one_lane_mask(count, from % count, to)
            } else {
                one_lane_replaced(count, from % count, to)
            };
            let resizing =
                (r.ty(source) != r.ty(value)).then(|| one_lane_mask(count, from, from % count));
            let extraction = r.lane_cost(value, from);
            let new = match &resizing {
                None if is_identity(&mask, count) => 0,
                None => r.shuffle_cost(value, &mask),
                Some(first) => r.shuffle_cost(source, first) + r.shuffle_cost(value, &mask),
            };
            (new + r.if_shared(read, extraction) <= extraction + r.lane_cost(value, to))
                .then_some(())?;
            let source = resizing.map_or(source, |first| r.shuffle(source, None, &first));
            Some(if is_alone {
                r.shuffle(source, None, &mask)
            } else if r.is_undef_or_poison(rest) && !r.is_undef_or_poison(source) {
                r.shuffle(
                    source,
                    Some(rest),
                    &mask.iter().map(|lane| (lane + count) % (2 * count)).collect::<Vec<_>>(),
                )
            } else {
                r.shuffle(rest, Some(source), &mask)
            })
        }
    }
}
