//! Rewrites `memset`, `memcpy` and `memmove` for one partition: as a load and a store where its
//! type allows, and otherwise as a shorter call.

use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{Access, Align, AttrPlace, Attribute, Flags, Inst, Intrinsic, Type, Value};
use wavepass_transform::{copy_alias_tags, replace_record_value, shift_alias_tags};

use super::choose_type::Form;
use super::convert::{can_convert, convert, offset_pointer, repeat_byte};
use super::rewrite::Rewriter;
use super::slices::{BlockOp, fills_its_bytes};
use super::{alloca_align, alloca_under};

impl Rewriter<'_> {
    /// For a call that cannot be split: only its pointer changes.
    fn repoint(&mut self) -> bool {
        let (old, new, align) = (self.old_pointer(), self.pointer(), self.align());
        self.builder.set_use(self.slice.slot, new);
        for record in self.work.links.records(&self.builder, self.slice.user) {
            replace_record_value(&mut self.builder, record, old, new);
        }
        let place = AttrPlace::Param(self.builder.operand_index(self.slice.slot));
        self.builder.add_call_attr(self.slice.user, place, Attribute::align(align));
        self.work.note_if_dead(&self.builder, old);
        false
    }

    fn length(&mut self) -> Value {
        let (ty, len) = (self.builder.ty(self.builder.operand(self.slice.user, 2)), self.len());
        self.builder.const_u64(ty, len)
    }

    /// A call like the old one, for the slice's length. `byte` is the value of a `memset`.
    fn shorter_call(
        &mut self,
        intrinsic: Intrinsic,
        pointers: &[(Value, Align)],
        byte: Option<Value>,
    ) -> Inst {
        let (length, volatile) = (self.length(), self.builder.operand(self.slice.user, 3));
        let addresses = || pointers.iter().map(|pointer| pointer.0);
        let overloads: Vec<Type> =
            addresses().chain([length]).map(|value| self.builder.ty(value)).collect();
        let arguments: Vec<Value> = addresses().chain(byte).chain([length, volatile]).collect();
        let call = self.builder.call_intrinsic(intrinsic, &overloads, &arguments, "");
        for (index, &(_, align)) in pointers.iter().enumerate() {
            self.builder.add_call_attr(call, AttrPlace::Param(index), Attribute::align(align));
        }
        call
    }

    pub(super) fn fill(&mut self) -> bool {
        let (call, module) = (self.slice.user, &*self.builder);
        let Some(length) = BlockOp::length(module, call) else { return self.repoint() };
        self.work.dead.push(call);
        let (byte, volatile, lane) =
            (module.operand(call, 1), module.is_volatile(call), module.scalar_type(self.ty));
        let as_bytes =
            u32::try_from(length).ok().map(|length| module.vector_type(Type::I8, length));
        let is_one_store = self.covers_all
            && as_bytes.is_some_and(|bytes| can_convert(module, bytes, self.ty))
            && module.data_layout.is_legal_int(module.size_in_bits(lane) as u32);
        let (lane_size, len) = (module.store_size(lane), self.len());
        let value = match self.form {
            Form::Memory if !is_one_store => {
                let pointer = (self.pointer(), self.align());
                let shorter = self.shorter_call(Intrinsic::MEMSET, &[pointer], Some(byte));
                copy_alias_tags(&mut self.builder, shorter, call, self.skipped);
                self.inherit_assignments(shorter, pointer.0, None);
                return false;
            }
            Form::Memory => {
                let bits = repeat_byte(&mut self.builder, byte, lane_size, &self.prefix);
                let bits = self.in_every_lane(self.ty, bits);
                convert(&mut self.builder, bits, self.ty)
            }
            Form::Vector => {
                let bits = repeat_byte(&mut self.builder, byte, lane_size, &self.prefix);
                let lane = convert(&mut self.builder, bits, lane);
                let part = self.in_every_lane(self.part_type(), lane);
                self.with_part(part, "oldload")
            }
            Form::Integer(_) => {
                let part = repeat_byte(&mut self.builder, byte, len, &self.prefix);
                self.with_part(part, "oldload")
            }
        };
        let access =
            Access { volatile, ..Access::simple(alloca_align(&self.builder, self.alloca)) };
        let pointer = self.base(volatile);
        let store = self.builder.store(value, pointer, access);
        self.inherit_assignments(store, pointer, Some(value));
        self.inherit_tags(store);
        !volatile
    }

    fn in_every_lane(&mut self, shape: Type, lane: Value) -> Value {
        let name = self.named("vsplat");
        if self.builder.is_vector(shape) { self.builder.splat(shape, lane, name) } else { lane }
    }

    pub(super) fn copy(&mut self) -> bool {
        if !self.slice.splittable {
            return self.repoint();
        }
        let (call, module) = (self.slice.user, &*self.builder);
        let is_one_value = self.covers_all
            && self.len() == module.store_size(self.ty)
            && fills_its_bytes(module, self.ty)
            && module.is_single_value(self.ty);
        let stays_a_call = self.form == Form::Memory && !is_one_value;
        if stays_a_call && self.alloca == self.old_alloca {
            if self.len() != self.slice.end - self.slice.start {
                let length = self.length();
                self.builder.set_operand(call, 2, length);
            }
            return false;
        }
        self.work.dead.push(call);
        let writes_here = module.operand_index(self.slice.slot) == 0;
        let other = self.other_side(usize::from(writes_here));
        if !stays_a_call {
            return self.copy_by_value(other, writes_here);
        }
        let own = (self.pointer(), self.align());
        let shorter = self.shorter_call(
            Intrinsic::MEMCPY,
            &if writes_here { [own, other] } else { [other, own] },
            None,
        );
        shift_alias_tags(&mut self.builder, shorter, call, self.skipped);
        self.track_copy(shorter, writes_here, if writes_here { own.0 } else { other.0 }, None);
        false
    }

    /// A copy from the slice may be an assignment to another alloca.
    fn track_copy(&mut self, write: Inst, writes_here: bool, target: Value, value: Option<Value>) {
        if writes_here {
            return self.inherit_assignments(write, target, value);
        }
        let (base, offset) = strip_constant_offsets(&self.builder, target, Flags::empty());
        if let Some(place) = alloca_under(&self.builder, base).zip(offset.to_u64()) {
            self.inherit_assignments_at(place, write, target, value);
        }
    }

    /// The pointer at operand `index`, moved on to the slice's bytes.
    fn other_side(&mut self, index: usize) -> (Value, Align) {
        let (call, module) = (self.slice.user, &*self.builder);
        let pointer = module.operand(call, index);
        self.work.allocas.extend(alloca_under(module, pointer));
        let align =
            module.call_attrs(call, AttrPlace::Param(index))[0].align().unwrap_or(Align::ONE);
        let (ty, prefix) =
            (module.ty(pointer), [&self.prefix[..], module.name(pointer), b"."].concat());
        (
            offset_pointer(&mut self.builder, pointer, self.skipped, ty, &prefix),
            align.at_offset(self.skipped),
        )
    }

    fn copy_by_value(&mut self, other: (Value, Align), writes_here: bool) -> bool {
        let volatile = self.builder.is_volatile(self.slice.user);
        let access = |align| Access { volatile, ..Access::simple(align) };
        let own = (self.base(volatile), self.align());
        let (target, source) = if writes_here { (own, other) } else { (other, own) };
        let mut value = if self.covers_all || writes_here {
            let ty = if self.covers_all { self.ty } else { self.part_type() };
            let load = self.builder.load(ty, source.0, access(source.1), self.named("copyload"));
            self.inherit_tags(load);
            load.into()
        } else {
            self.read_part().1
        };
        if !self.covers_all && writes_here {
            value = self.with_part(value, "oldload");
        }
        let store = self.builder.store(value, target.0, access(target.1));
        self.track_copy(store, writes_here, target.0, Some(value));
        self.inherit_tags(store);
        !volatile
    }
}
