//! Moves the accesses of one partition to its own alloca.

use std::ops::Range;

use wavepass_ir::expression::Fragment;
use wavepass_ir::{
    Access, Align, BinOp, Builder, CastOp, Inst, MdKind, Module, NameBuf, Op, Ordering, Position,
    Type, Value, join_name,
};
use wavepass_transform::{allocated_type, copy_alias_tags, copy_load_metadata};

use super::assignments::Write;
use super::choose_type::{Form, lanes_type};
use super::convert::*;
use super::partitions::Partition;
use super::slices::{BlockOp, Slice, accesses_through};
use super::{InstSet, Work, alloca_align, alloca_under};

/// What an access keeps however it is cut up.
pub(super) const LOOP_TAGS: [MdKind; 2] = [MdKind::PARALLEL_LOOP_ACCESS, MdKind::ACCESS_GROUP];

#[derive(Default)]
pub(super) struct Outcome {
    /// Whether the alloca can be promoted, once nothing is accessed through the merges below.
    pub promotable: bool,
    pub phis: InstSet,
    pub selects: InstSet,
}

/// Rewrites one slice.
pub(super) struct Rewriter<'a> {
    pub work: &'a mut Work,
    pub builder: Builder<'a>,
    /// Starts the name of each new value.
    pub prefix: NameBuf,
    pub alloca: Inst,
    pub ty: Type,
    pub form: Form,
    /// The alloca that the slice had before, which may be the same.
    pub old_alloca: Inst,
    pub slice: Slice,
    /// The bytes of `alloca` that the slice covers.
    pub bytes: Range<u64>,
    pub covers_all: bool,
    /// How many bytes of the slice lie before the partition.
    pub skipped: u64,
}

impl Rewriter<'_> {
    pub fn run(
        work: &mut Work,
        module: &mut Module,
        alloca: Inst,
        old_alloca: Inst,
        form: Form,
        partition: &Partition,
    ) -> Outcome {
        let mut outcome = Outcome { promotable: true, ..Outcome::default() };
        for &slice in partition.all_slices() {
            let (start, end) = (slice.start.max(partition.start), slice.end.min(partition.end));
            let mut prefix = module.suffixed(alloca, ".");
            prefix.extend_from_slice(itoa::Buffer::new().format(slice.start).as_bytes());
            prefix.push(b'.');
            let mut rewriter = Rewriter {
                work: &mut *work,
                prefix,
                ty: allocated_type(module, alloca),
                builder: module.build_at(slice.user),
                alloca,
                form,
                old_alloca,
                slice,
                bytes: start - partition.start..end - partition.start,
                covers_all: (start, end) == (partition.start, partition.end),
                skipped: start - slice.start,
            };
            let user = slice.user;
            outcome.promotable &=
                match (rewriter.builder[user].op, BlockOp::of(&rewriter.builder, user)) {
                    (Op::Load(access), _) => rewriter.load(access),
                    (Op::Store(access), _) => rewriter.store(access),
                    (_, Some(BlockOp::Fill)) => rewriter.fill(),
                    (_, Some(BlockOp::Copy)) => rewriter.copy(),
                    (Op::Phi, _) => rewriter.merge(&mut outcome.phis),
                    (Op::Select, _) => rewriter.merge(&mut outcome.selects),
                    _ => rewriter.lifetime_marker(),
                };
        }
        outcome
    }

    pub fn named(&self, name: &str) -> NameBuf {
        join_name(&self.prefix, name)
    }

    pub fn len(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub fn old_pointer(&self) -> Value {
        self.builder.used_value(self.slice.slot)
    }

    pub fn align(&self) -> Align {
        alloca_align(&self.builder, self.alloca).at_offset(self.bytes.start)
    }

    /// A pointer to the slice's bytes, of the type that the access had.
    pub fn pointer(&mut self) -> Value {
        let ty = self.builder.ty(self.old_pointer());
        let mut prefix = join_name(&self.prefix, stem(self.builder.name(self.old_pointer())));
        prefix.push(b'.');
        offset_pointer(&mut self.builder, self.alloca.into(), self.bytes.start, ty, &prefix)
    }

    /// The alloca itself. A volatile access must keep its address space.
    pub fn base(&mut self, volatile: bool) -> Value {
        let ty = self.builder.ty(if volatile { self.old_pointer() } else { self.alloca.into() });
        self.builder.cast(CastOp::AddrSpaceCast, self.alloca.into(), ty, "")
    }

    fn load_all(&mut self, name: &str) -> Inst {
        let (access, name) =
            (Access::simple(alloca_align(&self.builder, self.alloca)), self.named(name));
        self.builder.load(self.ty, self.alloca.into(), access, name)
    }

    fn lanes(&self) -> Range<u32> {
        let stride = self.builder.store_size(self.builder.scalar_type(self.ty));
        (self.bytes.start / stride) as u32..(self.bytes.end / stride) as u32
    }

    /// The type of the slice's part of a vector or a widened integer.
    pub fn part_type(&self) -> Type {
        match self.form {
            Form::Vector => lanes_type(
                &self.builder,
                self.builder.scalar_type(self.ty),
                self.lanes().len() as u64,
            ),
            _ => self.builder.int_type(self.len() as u32 * 8),
        }
    }

    /// Loads the whole vector or widened integer, and takes the slice's part of it.
    pub fn read_part(&mut self) -> (Inst, Value) {
        let load = self.load_all("load");
        let Form::Integer(int) = self.form else {
            let (lanes, name) = (self.lanes(), self.named("vec"));
            return (load, extract_lanes(&mut self.builder, load.into(), lanes, &name));
        };
        let (whole, name) = (convert(&mut self.builder, load.into(), int), self.named("extract"));
        (
            load,
            if self.covers_all {
                whole
            } else {
                extract_bytes(&mut self.builder, whole, self.bytes.clone(), &name)
            },
        )
    }

    /// The whole vector or widened integer, as it is with the slice's part replaced.
    pub fn with_part(&mut self, part: Value, load_name: &str) -> Value {
        let old = self.load_all(load_name).into();
        let Form::Integer(int) = self.form else {
            let (first, name) = (self.lanes().start, self.named("vec"));
            return insert_lanes(&mut self.builder, old, part, first, &name);
        };
        let (old, name) = (convert(&mut self.builder, old, int), self.named("insert"));
        let new = insert_bytes(&mut self.builder, old, part, self.bytes.start, &name);
        convert(&mut self.builder, new, self.ty)
    }

    /// Gives a new load or store the metadata of the access that it is a part of.
    pub fn inherit_tags(&mut self, access: Inst) {
        self.builder.copy_attachments(access, self.slice.user, &LOOP_TAGS);
        copy_alias_tags(&mut self.builder, access, self.slice.user, self.skipped);
    }

    /// Gives a new write to the slice's bytes the `#dbg_assign` records of the old one.
    pub fn inherit_assignments(&mut self, inst: Inst, address: Value, value: Option<Value>) {
        let place = (self.old_alloca, self.slice.start + self.skipped);
        self.inherit_assignments_at(place, inst, address, value);
    }

    /// The same for a write at some offset into any alloca.
    pub fn inherit_assignments_at(
        &mut self,
        (alloca, offset): (Inst, u64),
        inst: Inst,
        address: Value,
        value: Option<Value>,
    ) {
        let bits =
            Fragment { offset: offset.saturating_mul(8), size: self.len().saturating_mul(8) };
        let part = (self.len() < self.slice.end - self.slice.start).then_some((alloca, bits));
        self.work.links.carry_over(
            &mut self.builder,
            self.slice.user,
            &Write { inst, address, value, part },
        );
    }

    /// Promotion would lose the ordering of an access anyway, unless it is volatile.
    fn moved_access(&self, old: Access) -> Access {
        match old {
            Access { volatile: true, ordering: Ordering::NotAtomic, .. } => {
                Access { align: self.align(), ..old }
            }
            Access { volatile: true, .. } => old,
            _ => Access::simple(self.align()),
        }
    }

    fn retire(&mut self) {
        self.work.dead.push(self.slice.user);
    }

    fn load(&mut self, access: Access) -> bool {
        let load = self.slice.user;
        let is_split = self.len() < self.slice.end - self.slice.start;
        let wanted = if is_split {
            self.builder.int_type(self.len() as u32 * 8)
        } else {
            self.builder.ty(load)
        };
        let (value, promotable) = self.read(access, wanted);
        let value = convert(&mut self.builder, value, wanted);
        if is_split {
            // The old load stays, to stand for the parts that other partitions will supply.
            let (after, ty, name) =
                (self.builder.after(load), self.builder.ty(load), self.named("insert"));
            self.builder.go_to(after);
            let rest = self.builder.add_placeholder(ty);
            let merged = insert_bytes(&mut self.builder, rest, value, self.skipped, &name);
            self.builder.replace_all_uses(load, merged);
            self.builder.replace_all_uses(rest, load);
        } else {
            self.builder.replace_all_uses(load, value);
        }
        self.retire();
        promotable && !access.volatile
    }

    /// The slice's bytes as something that converts to `wanted`, and whether all of the alloca was read.
    fn read(&mut self, access: Access, wanted: Type) -> (Value, bool) {
        let (old, module) = (self.slice.user, &*self.builder);
        let is_int = module.is_int(module.ty(old));
        if self.form == Form::Vector {
            let (load, part) = self.read_part();
            self.builder.copy_attachments(load, old, &LOOP_TAGS);
            return (part, true);
        } else if self.form != Form::Memory && is_int {
            let part = self.read_part().1;
            return (self.builder.cast(CastOp::ZExt, part, wanted, ""), true);
        }
        let name = join_name(&self.prefix, module.name(old));
        let overruns = is_int
            && module.is_int(self.ty)
            && module.store_size(wanted) > self.len()
            && !access.volatile;
        if !(self.covers_all && (overruns || can_convert(module, self.ty, wanted))) {
            let (pointer, access) =
                (self.pointer(), Access { align: self.align(), ..self.moved_access(access) });
            let load = self.builder.load(wanted, pointer, access, name);
            self.inherit_tags(load);
            return (load.into(), false);
        }
        let (pointer, access) = (self.base(access.volatile), self.moved_access(access));
        let load = self.builder.load(self.ty, pointer, access, name);
        copy_load_metadata(&mut self.builder, load, old, self.work.keep_amdgpu_hints);
        copy_alias_tags(&mut self.builder, load, old, self.skipped);
        (if overruns { self.pad(load.into(), wanted) } else { load.into() }, true)
    }

    /// Extends what a load past the end of the alloca read. The other bytes may be anything.
    fn pad(&mut self, value: Value, ty: Type) -> Value {
        let added = self.builder.scalar_bits(ty).saturating_sub(self.builder.scalar_bits(self.ty));
        let wide = self.builder.cast(CastOp::ZExt, value, ty, self.named("load.ext"));
        if !self.builder.data_layout.is_big_endian() || added == 0 {
            return wide;
        }
        let amount = self.builder.const_u64(ty, added.into());
        self.builder.binary(BinOp::Shl, wide, amount, self.named("endian_shift"))
    }

    fn store(&mut self, access: Access) -> bool {
        let mut value = self.builder.operand(self.slice.user, 0);
        self.work.after_promotion.extend(alloca_under(&self.builder, value));
        if self.len() < self.builder.store_size(self.builder.ty(value)) {
            let (bytes, name) = (self.skipped..self.skipped + self.len(), self.named("extract"));
            value = extract_bytes(&mut self.builder, value, bytes, &name);
        }
        let ty = self.builder.ty(value);
        let whole = match self.form {
            Form::Vector if ty != self.ty => {
                let part_type = self.part_type();
                let part = convert(&mut self.builder, value, part_type);
                Some(self.with_part(part, "load"))
            }
            Form::Integer(int) if self.builder.is_int(ty) && ty != int => {
                Some(self.with_part(value, "oldload"))
            }
            _ if self.bytes.start == 0
                && (self.covers_all || self.form != Form::Memory)
                && can_convert(&self.builder, ty, self.ty) =>
            {
                Some(convert(&mut self.builder, value, self.ty))
            }
            _ => None,
        };
        let mut access = self.moved_access(access);
        let pointer = if whole.is_some() { self.base(access.volatile) } else { self.pointer() };
        if whole.is_some() && !access.is_atomic() {
            access.align = alloca_align(&self.builder, self.alloca);
        }
        let assigned = whole.filter(|_| self.form != Form::Vector).unwrap_or(value);
        let value = whole.unwrap_or(value);
        let store = self.builder.store(value, pointer, access);
        self.inherit_tags(store);
        self.inherit_assignments(store, pointer, Some(assigned));
        self.retire();
        pointer == self.alloca && self.builder.ty(value) == self.ty && !access.volatile
    }

    fn lifetime_marker(&mut self) -> bool {
        let (pointer, marker) = (self.pointer(), self.builder.called_intrinsic(self.slice.user));
        let ty = self.builder.ty(pointer);
        marker
            .into_iter()
            .for_each(|marker| _ = self.builder.call_intrinsic(marker, &[ty], &[pointer], ""));
        self.retire();
        true
    }

    /// For a phi or a select of pointers, which is noted in `merges`.
    fn merge(&mut self, merges: &mut InstSet) -> bool {
        let (merge, old) = (self.slice.user, self.old_pointer());
        if let (Op::Phi, Some(old)) = (self.builder[merge].op, old.as_inst()) {
            let is_phi = self.builder[old].op == Op::Phi;
            let position = if is_phi {
                self.builder.first_insertion_point(self.builder.block_of(old))
            } else {
                Position::Before(old)
            };
            self.builder.go_to(position);
            self.builder.loc = self.builder[old].loc;
        }
        let new = self.pointer();
        self.builder.replace_operand(merge, old, new);
        self.work.note_if_dead(&self.builder, old);
        let align = self.align();
        for access in accesses_through(&self.builder, merge).unwrap_or_default() {
            self.builder[access]
                .op
                .access_mut()
                .into_iter()
                .for_each(|access| access.align = access.align.min(align));
        }
        merges.insert(merge);
        true
    }
}

/// The name of a pointer, without what earlier rounds of this pass have put around it.
fn stem(mut name: &[u8]) -> &[u8] {
    fn after_number(text: &[u8]) -> Option<&[u8]> {
        text[text.iter().take_while(|byte| byte.is_ascii_digit()).count()..].strip_prefix(b".")
    }
    if let Some(start) = name.windows(6).rposition(|window| window == b".sroa.") {
        name = &name[start + 6..];
        // The number of the piece, then the offset.
        name = after_number(name).map_or(name, |rest| after_number(rest).unwrap_or(rest));
    }
    &name[..name.windows(6).position(|window| window == b".sroa_").unwrap_or(name.len())]
}
