//! Taking vectors and aggregates apart, and putting them together.

use wavepass_ir::{Module, POISON_LANE};

use super::prelude::*;

/// Unreachable code may build a vector from itself.
const MAX_STEPS: usize = 1024;

pub static RULES: Rules = rules! {
    extract_trivially,
    extract_known_lane,
    insert_out_of_range,
    insert_what_is_there,
    simplify_shuffle,
    extract_inserted_field,
    extract_product_with_one,
    insert_field_back,
};

/// The scalar that is known to be in one lane of `vector`.
pub fn scalar_in_lane(m: &mut Module, mut vector: Value, mut lane: u64) -> Option<Value> {
    let ty = m.scalar_type(m.ty(vector));
    for _ in 0..MAX_STEPS {
        if lane == u64::from(POISON_LANE)
            || m.fixed_lanes(m.ty(vector)).is_some_and(|count| lane >= count.into())
        {
            return Some(m.poison(ty));
        }
        if vector.is_constant() {
            return m.const_element(vector, lane);
        }
        if let Some((rest, scalar, index)) =
            find!(m, vector, insert(rest, scalar, index) => (rest, scalar, index))
        {
            if m.as_u64(index)? == lane {
                return Some(scalar);
            }
            vector = rest;
        } else if let Some((left, right, mask)) = m.as_shuffle(vector) {
            let (count, source) =
                (m.fixed_lanes(m.ty(left)).unwrap_or(POISON_LANE), *mask.get(lane as usize)?);
            (vector, lane) = if source < count || source == POISON_LANE {
                (left, source.into())
            } else {
                (right, (source - count).into())
            };
        } else {
            let (x, addend) = find!(m, vector, add(x, imm(addend)) => (x, addend))?;
            vector =
                m.const_element(addend, lane).filter(|&addend| m.is_null(addend)).and(Some(x))?;
        }
    }
    None
}

/// `undef[i]` → `undef`, and `v[undef]` → `poison`
#[rule]
fn extract_trivially(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        extract(vector @ UNDEF, _) if s.is_free(vector) => Some(s.m.undef(operation.ty)),
        extract(_, index @ UNDEF) if s.is_free(index) => Some(s.m.poison(operation.ty)),
    }
}

/// `insert(v, x, i)[i]` and `(splat x)[i]` → `x`
#[rule]
fn extract_known_lane(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        extract(vector, index) => {
            let splat = s.facts().splatted(vector).or_else(|| s.m.splat_value(vector));
            match s.as_int(index).map(|lane| lane.limited(u64::MAX)) {
                Some(lane) if lane < s.as_vector(s.ty(vector))?.len.into() && splat.is_some() => {
                    splat
                }
                Some(lane) => scalar_in_lane(s.m, vector, lane),
                None => find!(s, vector, insert(_, x, &index) => x).or(splat),
            }
        }
    }
}

/// An insertion beyond the end → `poison`
#[rule]
fn insert_out_of_range(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        insert(vector, _, int(lane))
            if lane.limited(u64::MAX) >= s.fixed_lanes(operation.ty)?.into() =>
        {
            s.poison(vector)
        }
        insert(vector, _, index @ UNDEF) if s.is_free(index) => s.poison(vector),
    }
}

/// `insert(v, v[i], i)` and `insert(v, poison, i)` → `v`
#[rule]
fn insert_what_is_there(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        insert(vector, extract(vector, index), index) => Some(vector),
        insert(vector, constant(scalar), _)
            if s.adds_nothing(vector, scalar) || s.m.splat_value(vector) == Some(scalar) =>
        {
            Some(vector)
        }
    }
}

/// A shuffle of constants, of a splat, or one that puts every lane back → what it yields
#[rule]
fn simplify_shuffle(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        shuffle(mask, a, b) => s.shuffle(a, b, s[mask].to_vec(), operation.ty),
    }
}

/// `extractvalue (insertvalue a, x, 1), 1` → `x`
#[rule]
fn extract_inserted_field(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        extractvalue(path, whole @ insertvalue(_, _, _)) => {
            let insertion =
                |whole| find!(s, whole, insertvalue(place, rest, part) => (place, rest, part));
            let (place, _, part) =
                std::iter::successors(insertion(whole), |&(_, rest, _)| insertion(rest))
                    .take(MAX_STEPS)
                    .find(|&(place, ..)| s[place].iter().zip(&s[path]).all(|(a, b)| a == b))?;
            (place == path).then_some(part)
        }
    }
}

/// `umul.with.overflow(x, 1)` has `x` as its product, and does not overflow
#[rule]
fn extract_product_with_one(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        extractvalue(path, call(UMUL_WITH_OVERFLOW, x, 1) | call(UMUL_WITH_OVERFLOW, 1, x)) => {
            if s[path] == [0] { Some(x) } else { s.verdict(x, false) }
        }
    }
}

/// `insertvalue a, (extractvalue a, 1), 1` and `insertvalue a, poison, 1` → `a`
#[rule]
fn insert_field_back(s: &mut Simplifier, operation: &Operation) -> Option<Value> {
    match operation {
        insertvalue(_, whole, part @ UNDEF) if s.adds_nothing(whole, part) => Some(whole),
        insertvalue(path, whole, extractvalue(path, source))
            if s.ty(source) == s.ty(whole)
                && (source == whole || s.adds_nothing(source, whole)) =>
        {
            Some(source)
        }
    }
}

impl Simplifier<'_> {
    /// Whether `part` is undefined enough to be what `whole` holds already.
    fn adds_nothing(&self, whole: Value, part: Value) -> bool {
        self.is_poison(part) || (self.is_free(part) && self.facts().is_never_poison(whole))
    }

    fn shuffle(
        &mut self,
        mut a: Value,
        mut b: Value,
        mut mask: Vec<u32>,
        ty: Type,
    ) -> Option<Value> {
        if mask.iter().all(|&lane| lane == POISON_LANE) {
            return Some(self.m.poison(ty));
        }
        let count = self.fixed_lanes(self.ty(a));
        if let Some(count) = count {
            for (side, lanes) in [(&mut a, 0..count), (&mut b, count..2 * count)] {
                if !mask.iter().any(|lane| lanes.contains(lane)) {
                    *side = self.poison(*side)?;
                }
            }
        }
        if a.is_constant() && b.is_constant() {
            return self.fold(Op::ShuffleVector(self.indices(&mask)), ty, &[a, b]);
        }
        if let Some(count) = count.filter(|_| a.is_constant()) {
            (a, b) = (b, a);
            mask.iter_mut()
                .filter(|lane| **lane != POISON_LANE)
                .for_each(|lane| *lane = (*lane + count) % (2 * count));
        }
        let is_splat_of = |mask: &[u32], source: u64| {
            mask.iter().all(|&lane| lane == POISON_LANE || u64::from(lane) == source)
        };
        if count.is_some()
            && let Some((scalar, lane)) = find!(self, a, insert(_, imm(x), int(i)) => (x, i))
            && is_splat_of(&mask, lane.limited(u64::MAX))
        {
            let poison = self.poison(scalar)?;
            return Some(
                self.m.const_vector(
                    &mask
                        .iter()
                        .map(|&lane| if lane == POISON_LANE { poison } else { scalar })
                        .collect::<Values>(),
                ),
            );
        }
        if self.is_free(b)
            && ty == self.ty(a)
            && self
                .as_shuffle(a)
                .is_some_and(|(.., inner)| inner.iter().all(|&lane| lane == inner[0]))
        {
            return Some(a);
        }
        let mut roots = mask.iter().zip(0..).map(|(&lane, place)| {
            self.lane_root(a, b, lane).and_then(|(root, from)| (from == place).then_some(root))
        });
        let root = roots.next()??;
        (self.ty(root) == ty && roots.all(|other| other == Some(root))).then_some(root)
    }

    /// The vector and lane that a lane comes from, through a few shuffles.
    fn lane_root(&self, mut a: Value, mut b: Value, mut lane: u32) -> Option<(Value, u32)> {
        for _ in 0..self.nesting {
            let count = self.fixed_lanes(self.ty(a)).filter(|_| lane != POISON_LANE)?;
            let source = if lane < count { a } else { b };
            let Some((left, right, mask)) = self.as_shuffle(source) else {
                return Some((source, lane % count));
            };
            (a, b, lane) = (left, right, mask[(lane % count) as usize]);
        }
        None
    }
}
