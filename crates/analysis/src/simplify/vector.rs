//! Taking vectors and aggregates apart, and putting them together.

use wavepass_ir::{Indices, Module, POISON_LANE};

use super::prelude::*;

/// Unreachable code may build a vector from itself.
const MAX_STEPS: usize = 1024;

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
        if let Some([rest, scalar, index]) = find!(m, vector, (insert v x i)) {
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
            let [x, addend] = find!(m, vector, (add x (imm c)))?;
            vector =
                m.const_element(addend, lane).filter(|&addend| m.is_null(addend)).and(Some(x))?;
        }
    }
    None
}

impl Simplifier<'_> {
    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Option<Value> {
        let ty = self.scalar_type(self.ty(vector));
        if vector.is_constant() && index.is_constant() {
            return self.fold(Op::ExtractElement, ty, &[vector, index]);
        }
        if self.is_free(vector) {
            return Some(self.m.undef(ty));
        }
        if self.is_free(index) {
            return Some(self.m.poison(ty));
        }
        let splat = self.facts().splatted(vector).or_else(|| self.m.splat_value(vector));
        match self.as_int(index).map(|lane| lane.limited(u64::MAX)) {
            Some(lane) if lane < self.as_vector(self.ty(vector))?.len.into() && splat.is_some() => {
                splat
            }
            Some(lane) => scalar_in_lane(self.m, vector, lane),
            None => find!(self, vector, (insert _ x {index})).map(|[x]| x).or(splat),
        }
    }

    pub(super) fn insert_element(
        &mut self,
        vector: Value,
        scalar: Value,
        index: Value,
    ) -> Option<Value> {
        let ty = self.ty(vector);
        if let Some(folded) = self.fold(Op::InsertElement, ty, &[vector, scalar, index]) {
            return Some(folded);
        }
        let is_outside = self
            .as_int(index)
            .zip(self.fixed_lanes(ty))
            .is_some_and(|(lane, count)| lane.limited(u64::MAX) >= count.into());
        if is_outside || self.is_free(index) {
            return self.poison(vector);
        }
        let changes_nothing =
            self.adds_nothing(vector, scalar) || is!(self, scalar, (extract {vector} {index}));
        (changes_nothing || self.m.splat_value(vector) == Some(scalar)).then_some(vector)
    }

    /// Whether `part` is undefined enough to be what `whole` holds already.
    fn adds_nothing(&self, whole: Value, part: Value) -> bool {
        self.is_poison(part) || (self.is_free(part) && self.facts().is_never_poison(whole))
    }

    pub(super) fn shuffle(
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
        if let Some(([scalar], [lane])) =
            find_ints!(self, a, (insert _ (imm x) [i])).filter(|_| count.is_some())
            && lane.to_u64().is_some_and(|lane| is_splat_of(&mask, lane))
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
        let mut roots = mask
            .iter()
            .zip(0..)
            .map(|(&lane, place)| self.lane_root(a, b, lane).filter(|root| root.1 == place));
        let root = roots.next()??.0;
        (self.ty(root) == ty && roots.all(|other| other.is_some_and(|other| other.0 == root)))
            .then_some(root)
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

    pub(super) fn extract_value(&self, mut whole: Value, path: Indices) -> Option<Value> {
        for _ in 0..MAX_STEPS {
            let Op::InsertValue(inserted) = self.op(whole)? else { break };
            if self[inserted].iter().zip(&self[path]).all(|(a, b)| a == b) {
                return (inserted == path).then(|| self.operand(whole, 1));
            }
            whole = self.operand(whole, 0);
        }
        None
    }

    pub(super) fn insert_value(&self, whole: Value, part: Value, path: Indices) -> Option<Value> {
        if self.adds_nothing(whole, part) {
            return Some(whole);
        }
        let source = (self.op(part)? == Op::ExtractValue(path)).then(|| self.operand(part, 0))?;
        (self.ty(source) == self.ty(whole) && (source == whole || self.adds_nothing(source, whole)))
            .then_some(source)
    }
}
