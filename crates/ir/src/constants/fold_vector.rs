//! Folding operations that take vectors and aggregates of constants apart, or put them together.

use super::MAX_EXPANDED_ELEMENTS;
use crate::{Flags, Indices, Module, Op, POISON_LANE, Value, Values};

impl Module {
    pub fn fold_extract_element(&mut self, vector: Value, index: Value) -> Option<Value> {
        let shape = self.as_vector(self.ty(vector))?;
        if self.is_poison(vector) || self.is_undef_or_poison(index) {
            return Some(self.poison(shape.element));
        } else if self.is_undef_or_poison(vector) {
            return Some(self.undef(shape.element));
        }
        let lane = self.as_int(index)?.limited(u64::MAX);
        let in_range = lane < u64::from(shape.len);
        if !in_range && !shape.scalable {
            return Some(self.poison(shape.element));
        }
        match self.op(vector) {
            Some(Op::Gep(source)) => {
                let mut operands = Values::from_slice(self.operands(vector));
                for operand in &mut operands {
                    if self.is_vector(self.ty(*operand)) {
                        *operand = self.extract_or_fold(*operand, index)?;
                    }
                }
                Some(self.const_gep(source, &operands, self.flags(vector)))
            }
            Some(Op::InsertElement) => match self.as_int(self.operand(vector, 2))? {
                written if written.limited(u64::MAX) == lane => Some(self.operand(vector, 1)),
                _ => self.extract_or_fold(self.operand(vector, 0), index),
            },
            _ if in_range => self.const_element(vector, lane).or_else(|| self.splat_value(vector)),
            _ => None,
        }
    }

    fn extract_or_fold(&mut self, vector: Value, index: Value) -> Option<Value> {
        let lane = self.scalar_type(self.ty(vector));
        self.fold_op(Op::ExtractElement, Flags::empty(), lane, &[vector, index])
    }

    /// A lane of a fixed vector, as an expression if need be.
    pub(super) fn lane_of(&mut self, vector: Value, lane: u32) -> Option<Value> {
        self.const_element(vector, lane.into()).or_else(|| {
            let index = self.const_u64(crate::Type::I32, lane.into());
            self.extract_or_fold(vector, index)
        })
    }

    pub fn fold_insert_element(
        &mut self,
        vector: Value,
        lane: Value,
        index: Value,
    ) -> Option<Value> {
        let ty = self.ty(vector);
        if self.is_undef_or_poison(index) {
            return Some(self.poison(ty));
        } else if self.is_null(vector) && self.is_null(lane) {
            return Some(vector);
        }
        let written = self.as_int(index)?.limited(u64::MAX);
        let count = self.fixed_lanes(ty).filter(|&n| u64::from(n) <= MAX_EXPANDED_ELEMENTS)?;
        if written >= count.into() {
            return Some(self.poison(ty));
        }
        let pick =
            |at: u32| if written == at.into() { Some(lane) } else { self.lane_of(vector, at) };
        let lanes: Values = (0..count).map(pick).collect::<Option<_>>()?;
        Some(self.const_vector(&lanes))
    }

    pub fn fold_shuffle(&mut self, left: Value, right: Value, mask: Indices) -> Option<Value> {
        let shape = self.as_vector(self.ty(left))?;
        let mask = self[mask].to_vec();
        let ty = self.shuffle_type(self.ty(left), mask.len());
        if mask.iter().all(|&lane| lane == POISON_LANE) {
            return Some(self.poison(ty));
        }
        if shape.scalable {
            let first = self.lane_of(left, 0).filter(|&first| !self.lists_uses(first))?;
            // LLVM keeps the shuffle, and prints it as a splat only if it starts from nothing.
            let from_nothing = self.op(left) == Some(Op::InsertElement)
                && self.is_undef_or_poison(self.operand(left, 0))
                && self.is_undef_or_poison(right);
            let folds = from_nothing || self.is_null(first) || self.is_undef_or_poison(first);
            return folds.then(|| self.splat_like(ty, first));
        }
        let pick = |lane: u32| match lane.checked_sub(shape.len) {
            None => self.lane_of(left, lane),
            Some(lane) if lane < shape.len => self.lane_of(right, lane),
            Some(_) => Some(self.undef(shape.element)),
        };
        let lanes: Values = mask.into_iter().map(pick).collect::<Option<_>>()?;
        Some(self.const_vector(&lanes))
    }

    pub fn fold_extract_value(&mut self, aggregate: Value, path: &[u32]) -> Option<Value> {
        path.iter().try_fold(aggregate, |value, &index| self.const_element(value, index.into()))
    }

    pub fn fold_insert_value(
        &mut self,
        aggregate: Value,
        part: Value,
        path: &[u32],
    ) -> Option<Value> {
        let Some((&index, rest)) = path.split_first() else { return Some(part) };
        let mut elements = self.const_elements(aggregate)?;
        let element = elements.get_mut(index as usize)?;
        *element = self.fold_insert_value(*element, part, rest)?;
        Some(self.const_aggregate(self.ty(aggregate), &elements))
    }
}
