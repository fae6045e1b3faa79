//! Turns the accesses of an alloca into operations on a vector.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::{Query, simplify_op};
use wavepass_ir::{
    Arrange, BinOp, Block, Builder, Inst, Intrinsic, Module, Op, POISON_LANE, Type, Value,
};
use wavepass_transform::{SsaUpdater, drop_assumed_use};

use super::lanes::{Lane, VectorPlan, is_copy};
use crate::amdgpu::abi::cast_alike;

struct Rewriter<'a> {
    m: &'a mut Module,
    plan: &'a VectorPlan,
    /// The lane that each pointer stands for, once it has been computed.
    lanes: FxHashMap<Value, Value>,
    /// What stands for each load that has been rewritten.
    loaded: FxHashMap<Value, Value>,
    /// The vector at this point of the block, if that is known.
    current: Option<Value>,
    /// Each stands for the vector at the start of its block.
    placeholders: Vec<Inst>,
}

pub(super) fn promote(m: &mut Module, alloca: Inst, plan: VectorPlan) {
    let (entry, poison) = (m.block_of(alloca), m.poison(plan.ty));
    let start = std::iter::successors(Some(alloca), |&it| m.next_inst(it))
        .find(|&it| !matches!(m[it].op, Op::Alloca { .. }))
        .expect("a block has a terminator");
    let initial = m.build_at(start).freeze(poison, "");
    m.take_name(initial, alloca);

    let mut by_block = IndexMap::<Block, Vec<Inst>, FxBuildHasher>::default();
    plan.accesses.iter().for_each(|&it| by_block.entry(m.block_of(it)).or_default().push(it));
    let (lanes, loaded, placeholders) = Default::default();
    let mut rewriter = Rewriter { m, plan: &plan, lanes, loaded, current: None, placeholders };
    let mut at_ends = vec![(entry, initial.into())];
    for (block, mut accesses) in by_block {
        accesses
            .arrange_by(|&a, &b| rewriter.m.comes_before(b, a).cmp(&rewriter.m.comes_before(a, b)));
        rewriter.current = (block == entry).then_some(initial.into());
        let written = accesses.iter().filter_map(|&access| rewriter.rewrite(access)).last();
        at_ends.extend(written.map(|vector| (block, vector)));
    }
    let mut updater = SsaUpdater::new(plan.ty, b"promotealloca");
    at_ends.into_iter().for_each(|(block, vector)| updater.define(block, rewriter.latest(vector)));
    rewriter.fill_placeholders(&mut updater);

    plan.accesses.iter().for_each(|&access| m.erase_inst(access));
    for &leftover in plan.leftovers.iter().rev() {
        if !m.is_erased(leftover) {
            m.uses(leftover).collect::<Vec<_>>().into_iter().for_each(|it| drop_assumed_use(m, it));
            m.erase_inst(leftover);
        }
    }
    m.erase_inst(alloca);
}

fn simplifying(m: &mut Module, place: Inst) -> Builder<'_> {
    let mut builder = m.build_at(place);
    builder.folder =
        |m, op, flags, ty, operands| simplify_op(m, op, flags, ty, operands, &Query::default());
    builder
}

/// The same bits as another type, by way of integers where either type has pointers.
fn reinterpret(b: &mut Builder, mut value: Value, to: Type) -> Value {
    for ty in [b.ty(value), to] {
        if b.is_ptr_like(ty) && b.ty(value) != to {
            let numbers = b.int_ptr_type(ty);
            value = cast_alike(b, value, numbers);
        }
    }
    cast_alike(b, value, to)
}

fn lane_after(b: &mut Builder, first: Value, distance: u32) -> Value {
    let ty = b.ty(first);
    let distance = b.const_u64(ty, distance.into());
    b.binary(BinOp::Add, first, distance, "")
}

impl Rewriter<'_> {
    fn latest(&self, value: Value) -> Value {
        let replacements = std::iter::successors(Some(value), |it| self.loaded.get(it).copied());
        replacements.take(self.loaded.len() + 1).last().unwrap_or(value)
    }

    fn replace(&mut self, old: Inst, new: Value) {
        // Only code that cannot be reached makes a value from itself.
        let new = if new == old { self.m.poison(self.m.ty(old)) } else { new };
        self.m.replace_all_uses(old, new);
        self.loaded.insert(old.into(), new);
    }

    fn vector_before(&mut self, access: Inst) -> Value {
        let vector = self.current.unwrap_or_else(|| {
            let poison = self.m.poison(self.plan.ty);
            let placeholder = self.m.build_at(access).freeze(poison, "promotealloca.placeholder");
            self.placeholders.push(placeholder);
            placeholder.into()
        });
        *self.current.insert(self.latest(vector))
    }

    fn fill_placeholders(mut self, updater: &mut SsaUpdater) {
        let placeholders = std::mem::take(&mut self.placeholders);
        for &placeholder in &placeholders {
            let vector = updater.value_at_start(self.m, self.m.block_of(placeholder));
            self.replace(placeholder, self.latest(vector));
        }
        // The updater may have handed one out again since.
        for placeholder in placeholders {
            self.m.replace_all_uses(placeholder, self.latest(placeholder.into()));
            self.m.erase_inst(placeholder);
        }
    }

    fn planned_lane(&self, pointer: Value) -> Lane {
        self.plan.lane_at(self.m, pointer).expect("the plan has checked each pointer")
    }

    fn lane_of(&mut self, pointer: Value) -> Value {
        let pointer = self.m.strip_pointer_casts(pointer);
        if let Some(&known) = self.lanes.get(&pointer) {
            return self.latest(known);
        }
        let Lane { start, varying } = self.planned_lane(pointer);
        let bits = if start.is_zero() || varying.is_some() { 32 } else { start.bits() };
        let mut lane = self.m.const_ap_int(start.sext_or_trunc(bits));
        if let Some(((index, step), gep)) = varying.zip(pointer.as_inst()) {
            let mut b = self.m.build_at(gep);
            let mut scaled = b.int_cast(index, Type::I32, true, "");
            if !step.is_one() {
                let step = b.const_ap_int(step.sext_or_trunc(32));
                scaled = b.binary(BinOp::Mul, scaled, step, "");
            }
            lane = if start.is_zero() { scaled } else { b.binary(BinOp::Add, scaled, lane, "") };
        }
        self.lanes.insert(pointer, lane);
        lane
    }

    /// Gives the vector after `access`, if that writes.
    fn rewrite(&mut self, access: Inst) -> Option<Value> {
        let written = match (self.m[access].op, self.m.called_intrinsic(access)) {
            (Op::Load(_), _) => {
                let value = self.read(access);
                self.replace(access, value);
                return None;
            }
            (_, Some(Intrinsic::OBJECTSIZE)) => {
                let size = self.m.const_u64(self.m.ty(access), self.m.alloc_size(self.plan.ty));
                self.replace(access, size);
                return None;
            }
            (Op::Store(_), _) => self.write(access),
            (_, Some(intrinsic)) if is_copy(intrinsic) => self.copy(access),
            _ => self.fill(access),
        };
        Some(*self.current.insert(written))
    }

    /// How many lanes an access of `ty` at `lane` covers, unless it covers the whole vector.
    fn lanes_covered(&self, ty: Type, lane: Value) -> Option<u32> {
        let count = (self.m.store_size(ty) / self.m.store_size(self.plan.element)) as u32;
        let is_whole = self.m.store_size(ty) == self.m.store_size(self.plan.ty);
        (!is_whole || !self.m.is_null(lane)).then_some(count)
    }

    fn read(&mut self, load: Inst) -> Value {
        let vector = self.vector_before(load);
        let (ty, first) = (self.m.ty(load), self.lane_of(self.m.operand(load, 0)));
        let covered = self.lanes_covered(ty, first);
        let b = &mut simplifying(self.m, load);
        let Some(count) = covered else { return reinterpret(b, vector, ty) };
        if !b.is_vector(ty) {
            let lane = b.extract_element(vector, first, "");
            return cast_alike(b, lane, ty);
        }
        let bytes = b.store_size(ty);
        if b.as_int(first).is_none()
            && count.is_power_of_two()
            && self.plan.len.is_multiple_of(count)
            && b[load].op.access().is_some_and(|it| bytes <= it.align.bytes())
        {
            // One wide lane at an index that varies costs less than several narrow ones.
            let wide = b.vector_type(b.int_type(bytes as u32 * 8), self.plan.len / count);
            let vector = reinterpret(b, vector, wide);
            let shift = b.const_u64(Type::I32, count.ilog2().into());
            let index = b.binary(BinOp::LShr, first, shift, "");
            let lane = b.extract_element(vector, index, "");
            return reinterpret(b, lane, ty);
        }
        let part_type = b.vector_type(self.plan.element, count);
        let mut part = b.poison(part_type);
        for place in 0..count {
            let index = lane_after(b, first, place);
            let lane = b.extract_element(vector, index, "");
            let place = b.const_u64(Type::I64, place.into());
            part = b.insert_element(part, lane, place, "");
        }
        reinterpret(b, part, ty)
    }

    fn write(&mut self, store: Inst) -> Value {
        let (value, first) = (self.m.operand(store, 0), self.lane_of(self.m.operand(store, 1)));
        let (ty, element) = (self.m.ty(value), self.plan.element);
        let covered = self.lanes_covered(ty, first);
        let b = &mut simplifying(self.m, store);
        let Some(count) = covered else { return reinterpret(b, value, self.plan.ty) };
        if !b.is_vector(ty) {
            let lane = cast_alike(b, value, element);
            let vector = self.vector_before(store);
            return simplifying(self.m, store).insert_element(vector, lane, first, "");
        }
        let part_type = b.vector_type(element, count);
        let part = reinterpret(b, value, part_type);
        let mut vector = self.vector_before(store);
        let b = &mut simplifying(self.m, store);
        for place in 0..count.min(self.plan.len) {
            let index = lane_after(b, first, place);
            let place = b.const_u64(Type::I64, place.into());
            let lane = b.extract_element(part, place, "");
            vector = b.insert_element(vector, lane, index, "");
        }
        vector
    }

    fn copy(&mut self, call: Inst) -> Value {
        let lane = |end| self.planned_lane(self.m.operand(call, end)).start.low_u64() as u32;
        let (target, source, len) = (lane(0), lane(1), self.plan.len);
        let bytes = self.m.as_u64(self.m.operand(call, 2)).unwrap_or(0);
        let end = target.wrapping_add((bytes / self.m.store_size(self.plan.element)) as u32);
        let pick = |lane| match (target..end).contains(&lane) {
            true => source.checked_add(lane - target).filter(|&it| it < len).unwrap_or(POISON_LANE),
            false => lane,
        };
        let mask: Vec<u32> = (0..len).map(pick).collect();
        let (vector, poison) = (self.vector_before(call), self.m.poison(self.plan.ty));
        simplifying(self.m, call).shuffle(vector, poison, &mask, "")
    }

    fn fill(&mut self, call: Inst) -> Value {
        let (mut lane, element) = (self.m.operand(call, 1), self.plan.element);
        let b = &mut simplifying(self.m, call);
        if let bytes @ 2.. = b.store_size(element) {
            let shape = b.vector_type(Type::I8, bytes as u32);
            let bytes = b.splat(shape, lane, "");
            lane = reinterpret(b, bytes, element);
        }
        b.splat(self.plan.ty, lane, "")
    }
}
