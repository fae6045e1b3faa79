//! Rules for `extractelement` and `insertelement`.

use wavepass_ir::POISON_LANE;

use super::cases::into_select;
use super::demanded_lanes::{Lanes, all_lanes, simplify_lanes};
use super::prelude::*;
use super::shuffle::is_lane_select;

/// How far a chain of operations on one vector is followed.
const MAX_CHAIN: u32 = 256;

pub fn visit_extract(c: &mut Combiner, extract: Value) -> Option<Value> {
    rules!(c, extract; extract_from_arms, widen_index, extract_from_integer, extract_before_bitcast, scalarize_recurrence, scalarize, look_through_lanes, drop_unread_lanes)
}

/// `(p ? a : b)[i]` → `p ? a[i] : b[i]`
fn extract_from_arms(c: &mut Combiner, extract: Value) -> Option<Value> {
    let [select, condition, _] = find!(c, extract, (extract (as s (select p _ _)) (imm i)))?;
    (c.ty(condition) == Type::I1).then(|| into_select(c, extract, select, false))?
}

/// `v[i32 1]` → `v[i64 1]`
fn widen_index(c: &mut Combiner, value: Value) -> Option<Value> {
    let position = c.operands(value).len() - 1;
    let index = c.operand(value, position);
    let lane = c.as_u64(index).filter(|_| c.ty(index) != Type::I64)?;
    let wide = c.const_u64(Type::I64, lane);
    c.set(value, position, wide)
}

/// `(bitcast x to <n x T>)[i]` → `trunc (x >> (i * bits))`
fn extract_from_integer(c: &mut Combiner, extract: Value) -> Option<Value> {
    let ([x], [lane]) = find_ints!(c, extract, (extract (once (bitcast x)) [i]))?;
    let (total, bits) = (c.int_bits(c.ty(x))?, c.width(extract));
    let skipped = lane.to_u32()?.checked_mul(bits).filter(|&skipped| skipped < total)?;
    let amount = if c.data_layout.is_big_endian() { total - bits - skipped } else { skipped };
    (amount == 0 || matches!(total, 8 | 16 | 32) || c.data_layout.is_legal_int(total))
        .then_some(())?;
    let shifted =
        if amount == 0 { x } else { c.emit_named(LShr, x, i64::from(amount), "extelt.offset") };
    let part = c.cast(Trunc, shifted, c.int_type(bits), "");
    Some(c.cast(BitCast, part, c.ty(extract), ""))
}

/// Whether one lane of `vector` can be had without more work than the whole.
fn is_cheap_to_scalarize(c: &Combiner, vector: Value, index: Value, depth: u32) -> bool {
    match c.op(vector) {
        _ if vector.is_constant() => {
            index.is_constant()
                || c.int_or_splat(vector).is_some()
                || c.float_or_splat(vector).is_some()
        }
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
fn scalarize_recurrence(c: &mut Combiner, extract: Value) -> Option<Value> {
    let (vector, index) = c.pair(extract);
    let phi = c.as_phi(vector).filter(|_| index.is_constant())?;
    let (reads, others): (Values, Values) =
        c.users(phi).partition(|&user| is!(c, user, (extract _ {index})));
    let &[step] = &others[..] else { return None };
    let (op, a, b) = c
        .as_binary(step)
        .filter(|_| c.users(step).eq([vector]) && is_cheap_to_scalarize(c, step, index, 0))?;
    let scalar = c.m.new_phi(c.m.ty(extract), c.m.operands(phi).len());
    c.at(phi, |c| c.place(scalar.into(), ""));
    for (entry, from) in c.incoming(phi).collect::<Vec<_>>() {
        let position = match entry.as_inst().filter(|&inst| c[inst].op != Op::Phi) {
            Some(inst) if entry == step => inst.into(),
            Some(inst) => c.after(inst),
            None => c.first_insertion_point(from),
        };
        let lane = c.at(position, |c| {
            let source = if entry != step {
                entry
            } else if a == vector {
                b
            } else {
                a
            };
            let lane =
                c.new_op(Op::ExtractElement, Flags::empty(), c.ty(extract), &[source, index]);
            let lane = c.place(
                lane,
                if entry == step { c.suffixed(source, ".Elt") } else { Default::default() },
            );
            let (x, y) = if a == vector { (scalar.into(), lane) } else { (lane, scalar.into()) };
            if entry == step { c.emit((op, c.flags(step)), x, y) } else { lane }
        });
        c.add_incoming(scalar, lane, from);
    }
    for read in reads {
        c.replace(read, scalar.into());
        c.worklist.push(read.as_inst()?);
    }
    Some(extract)
}

/// `(x + y)[i]` → `x[i] + y[i]`, if an operand gives its lane for free; casts always do
fn scalarize(c: &mut Combiner, extract: Value) -> Option<Value> {
    let (vector, index) = c.pair(extract);
    let is_worth_it = match c[vector.as_inst()?].op {
        Op::Binary(op) if op.is_int_div_rem() && !index.is_constant() => false,
        Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) => {
            is_cheap_to_scalarize(c, vector, index, 0)
        }
        op => matches!(op, Op::Cast(cast) if cast != BitCast) && c.has_one_use(vector),
    };
    let (op, sources) =
        (c.op(vector).filter(|_| is_worth_it)?, Values::from_slice(c.operands(vector)));
    let operands: Values = sources.into_iter().map(|source| c.extract(source, index, "")).collect();
    Some(c.new_op(
        op,
        if let Op::Cast(_) = op { Flags::empty() } else { c.flags(vector) },
        c.ty(extract),
        &operands,
    ))
}

/// `insert(v, x, 0)[1]` → `v[1]`, and `shuffle(a, b, m)[i]` → `a[m[i]]`
fn look_through_lanes(c: &mut Combiner, extract: Value) -> Option<Value> {
    let ([vector], [lane]) = find_ints!(c, extract, (extract v [i]))?;
    if let Some([rest, _]) = find!(c, vector, (insert v _ (imm i))) {
        return c.set(extract, 0, rest);
    }
    let (a, b, mask) = c.as_shuffle(vector)?;
    let (count, from) = (
        c.fixed_lanes(c.ty(a))?,
        *mask.get(lane.to_u32()? as usize).filter(|&&from| from != POISON_LANE)?,
    );
    let index = c.const_u64(Type::I64, (from % count).into());
    Some(c.new_op(
        Op::ExtractElement,
        Flags::empty(),
        c.ty(extract),
        &[if from < count { a } else { b }, index],
    ))
}

/// The lanes of `vector` that `user` reads, unless that may be any.
fn lanes_read(c: &Combiner, vector: Value, user: Value) -> Option<Lanes> {
    let count = c.fixed_lanes(c.ty(vector))?;
    let Some((a, b, mask)) = c.as_shuffle(user) else {
        return find_ints!(c, user, (extract _ [i]))?.1[0]
            .to_u32()
            .filter(|&lane| lane < count)
            .map(|lane| 1 << lane);
    };
    let ours = mask
        .iter()
        .filter(|&&lane| lane != POISON_LANE && vector == if lane < count { a } else { b });
    Some(ours.fold(0, |read, lane| read | 1 << (lane % count)))
}

/// `v[i]` → the same of a simpler `v`, which computes only the lanes that its users read
fn drop_unread_lanes(c: &mut Combiner, extract: Value) -> Option<Value> {
    let vector = c.operand(extract, 0);
    let all = all_lanes(c, vector).filter(|&all| all != 1 && vector.as_inst().is_some())?;
    let read = c.users(vector).try_fold(0, |read, user| {
        Some(read | lanes_read(c, vector, user)?).filter(|&read| read != all)
    })?;
    let simpler = c.demand_lanes(vector, read, 0).0?;
    if c.has_one_use(vector) {
        return c.set(extract, 0, simpler);
    }
    (simpler != vector).then(|| {
        c.revisit(vector);
        c.replace_all_uses(vector, simpler);
        extract
    })
}

pub fn visit_insert(c: &mut Combiner, insert: Value) -> Option<Value> {
    rules!(c, insert; widen_index, sort_insertions, super::bitcasts::insert_before_cast, widen_source, gather_into_shuffle, simplify_lanes, merge_constant_lanes, insert_constant_first,
        recognize_splat, extend_shuffle)
}

/// The vector, the scalar and the constant lane.
pub fn as_insertion(m: &Module, value: Value) -> Option<(Value, Value, u32)> {
    let ([vector, scalar], [lane]) = find_ints!(m, value, (insert v x [i]))?;
    Some((vector, scalar, lane.to_u32().filter(|&lane| Some(lane) < m.fixed_lanes(m.ty(vector)))?))
}

/// Whether the chain of insertions goes on after `insert`.
fn is_inner_link(m: &Module, insert: Value) -> bool {
    m.sole_use(insert).is_some_and(|slot| is!(m, m.user(slot), (insert _ _ _)))
}

impl Combiner<'_> {
    pub fn new_insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Option<Value> {
        let index = self.const_u64(Type::I64, lane.into());
        Some(self.new_op(
            Op::InsertElement,
            Flags::empty(),
            self.ty(vector),
            &[vector, scalar, index],
        ))
    }

    pub fn insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        let index = self.const_u64(Type::I64, lane.into());
        self.emit_op(
            Op::InsertElement,
            Flags::empty(),
            self.ty(vector),
            &[vector, scalar, index],
            b"",
        )
    }
}

/// `insert(insert(v, x, 1), y, 0)` → `insert(insert(v, y, 0), x, 1)`
fn sort_insertions(c: &mut Combiner, insert: Value) -> Option<Value> {
    let (inner, y, second) = as_insertion(c, insert)?;
    let (vector, x, first) = as_insertion(c, inner)
        .filter(|found| c.has_one_use(inner) && !found.1.is_constant() && found.2 > second)?;
    let sorted = c.insert(vector, y, second);
    c.new_insert(sorted, x, first)
}

/// `insert(v, a[0], 0)` → `insert(v, widen(a)[0], 0)`, so that the chain can become a shuffle
fn widen_source(c: &mut Combiner, insert: Value) -> Option<Value> {
    let ([extract, source], _) = find_ints!(c, insert, (insert _ (as e (extract v [i])) [j]))
        .filter(|_| !is_inner_link(c, insert))?;
    let (narrow, wide) = (c.fixed_lanes(c.ty(source))?, c.fixed_lanes(c.ty(insert))?);
    let block = c.block_of(c.current);
    let position = match source.as_inst().filter(|&inst| c[inst].op != Op::Phi) {
        Some(inst) => c.after(inst),
        None => c.first_insertion_point(c.block_of(extract.as_inst()?)),
    };
    (narrow < wide && c.block_at(position) == block && !source.is_constant()).then_some(())?;
    let mask: Vec<u32> =
        (0..wide).map(|lane| if lane < narrow { lane } else { POISON_LANE }).collect();
    let widened = c.at(position, |c| c.shuffle(source, None, &mask));
    if source.as_inst().is_some_and(|inst| c[inst].op != Op::Phi) {
        c.m[widened.as_inst()?].loc = None;
    }
    for old in c
        .inst_users(source)
        .filter(|&user| c[user].op == Op::ExtractElement && c.block_of(user) == block)
        .collect::<Vec<_>>()
    {
        let new = c.at(old, |c| c.extract(widened, c.operand(old, 1), ""));
        c.replace(old.into(), new);
        c.worklist.push(old);
    }
    gather_into_shuffle(c, insert).or(Some(insert))
}

/// `insert(insert(v, a[0], 0), a[1], 1)` → `shuffle(v, a, ...)`
fn gather_into_shuffle(c: &mut Combiner, insert: Value) -> Option<Value> {
    let count = c.fixed_lanes(c.ty(insert)).filter(|_| !is_inner_link(c, insert))?;
    let moved = |link: Value| {
        let (rest, scalar, to) = as_insertion(c, link)?;
        let ([source], [from]) = find_ints!(c, scalar, (extract v [i]))?;
        Some((
            rest,
            source,
            from.to_u32().filter(|&from| Some(from) < c.fixed_lanes(c.ty(source)))?,
            to,
        ))
    };
    // The last link names the right side. The chain ends at the left side, or takes lanes from it.
    let (right, mut left, mut link) = (moved(insert)?.1, None, insert);
    let (width, mut mask) = (c.fixed_lanes(c.ty(right))?, vec![None; count as usize]);
    let mut first_from_left = None;
    for _ in 0..MAX_CHAIN {
        let Some((rest, source, from, to)) = moved(link) else { break };
        if source != right && *left.get_or_insert(source) != source {
            break;
        }
        if source != right {
            first_from_left.get_or_insert((link, mask.clone()));
        }
        mask[to as usize].get_or_insert(from + if source == right { width } else { 0 });
        link = rest;
    }
    let is_complete = c.is_poison(link) || link == right || left.is_none_or(|left| left == link);
    if let Some((start, early)) =
        first_from_left.filter(|_| !is_complete || left.map(|left| c.ty(left)) != Some(c.ty(right)))
    {
        (link, mask, left) = (start, early, None);
    }
    let rest = |lane: u32| {
        if c.is_poison(link) {
            POISON_LANE
        } else if link == right && left.is_some() {
            lane + width
        } else {
            lane
        }
    };
    let mask: Vec<u32> =
        mask.iter().zip(0..).map(|(source, lane)| source.unwrap_or(rest(lane))).collect();
    let left = left.unwrap_or_else(|| if c.is_poison(link) { c.poison_like(right) } else { link });
    (c.ty(left) == c.ty(right)).then(|| c.new_shuffle(left, Some(right), &mask))?
}

/// `insert(insert(v, c1, 0), c2, 1)` → `shuffle(v, <c1, c2, ...>)`, also onto such a shuffle
fn merge_constant_lanes(c: &mut Combiner, insert: Value) -> Option<Value> {
    let (inner, constant, lane) =
        as_insertion(c, insert).filter(|found| found.1.is_constant() && c.has_one_use(found.0))?;
    let count = c.fixed_lanes(c.ty(insert))?;
    let (vector, mut constants, mut mask) = match c.as_shuffle(inner) {
        Some((vector, constants, mask))
            if constants.is_constant() && is_lane_select(mask, c.fixed_lanes(c.ty(vector))?) =>
        {
            (vector, constants, mask.to_vec())
        }
        _ => {
            let (vector, first, at) =
                as_insertion(c, inner).filter(|found| found.1.is_constant())?;
            let blank = c.poison_like(vector);
            (
                vector,
                c.insert(blank, first, at),
                (0..count).map(|index| if index == at { index + count } else { index }).collect(),
            )
        }
    };
    (constants, mask[lane as usize]) = (c.insert(constants, constant, lane), lane + count);
    c.new_shuffle(vector, Some(constants), &mask)
}

/// `insert(insert(v, x, 0), c, 1)` → `insert(insert(v, c, 1), x, 0)`
fn insert_constant_first(c: &mut Combiner, insert: Value) -> Option<Value> {
    let (inner, constant, second) =
        as_insertion(c, insert).filter(|found| found.1.is_constant() && c.has_one_use(found.0))?;
    let (vector, x, first) =
        as_insertion(c, inner).filter(|found| !found.1.is_constant() && found.2 != second)?;
    let sorted = c.insert(vector, constant, second);
    c.new_insert(sorted, x, first)
}

/// `insert(insert(poison, x, 0), x, 1)` → `shuffle(insert(poison, x, 0), <0, 0>)`
fn recognize_splat(c: &mut Combiner, insert: Value) -> Option<Value> {
    let (mut rest, scalar, lane) = as_insertion(c, insert).filter(|_| !is_inner_link(c, insert))?;
    let (mut mask, mut first) = (vec![POISON_LANE; c.fixed_lanes(c.ty(insert))? as usize], None);
    mask[lane as usize] = 0;
    for _ in 0..MAX_CHAIN {
        let Some((inner, other, lane)) = as_insertion(c, rest) else { break };
        (other == scalar
            && (c.has_one_use(rest) || (lane == 0 && as_insertion(c, inner).is_none())))
        .then_some(())?;
        (mask[lane as usize], first, rest) = (0, Some((rest, lane)), inner);
    }
    let (first, lane) =
        first.filter(|_| mask.len() > 1 && (c.is_poison(rest) || !mask.contains(&POISON_LANE)))?;
    let blank = c.poison_like(insert);
    let source = if lane == 0 { first } else { c.insert(blank, scalar, 0) };
    c.new_shuffle(source, None, &mask)
}

/// `insert(splat x, x, i)` and `insert(shuffle(v, identity), v[i], i)` → the shuffle with one more lane
fn extend_shuffle(c: &mut Combiner, insert: Value) -> Option<Value> {
    let (shuffle, scalar, lane) = as_insertion(c, insert)?;
    let (source, _, mask) = c.as_shuffle(shuffle).filter(|found| c.is_poison(found.1))?;
    let all = |wanted: &dyn Fn(u32) -> u32| {
        mask.iter().zip(0..).all(|(&from, index)| from == POISON_LANE || from == wanted(index))
    };
    let from = if all(&|_| 0) && is!(c, source, (insert undef {scalar} 0)) {
        0
    } else {
        let is_own_lane = find_ints!(c, scalar, (extract { source }[i]))?.1[0].to_u32()
            == Some(lane)
            && Some(lane) < c.fixed_lanes(c.ty(source));
        (is_own_lane && all(&|index| index) && c.ty(source) != c.ty(shuffle)).then_some(lane)?
    };
    let mut mask = mask.to_vec();
    mask[lane as usize] = from;
    c.new_shuffle(source, None, &mask)
}

/// `(bitcast insert(v, x, i))[i]` → `bitcast x`, if the lanes are as many
fn extract_before_bitcast(c: &mut Combiner, extract: Value) -> Option<Value> {
    let ([cast, vector], [lane]) = find_ints!(c, extract, (extract (as b (bitcast v)) [i]))?;
    (c.fixed_lanes(c.ty(vector))? == c.fixed_lanes(c.ty(cast))?).then_some(())?;
    let scalar = wavepass_analysis::simplify::scalar_in_lane(c.m, vector, lane.to_u64()?)?;
    c.new_cast(BitCast, scalar, extract)
}
