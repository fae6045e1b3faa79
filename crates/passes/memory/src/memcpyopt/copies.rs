//! A copy whose source was itself filled or copied, or whose target was just filled.

use wavepass_analysis::alias::objects::is_alloca;
use wavepass_analysis::alias::{Location, Size};
use wavepass_analysis::fold::repeated_byte;
use wavepass_analysis::memory::MemoryNode;
use wavepass_analysis::tracking::{constant_gep_offset, pointer_distance, underlying_object};
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{Align, BinOp, Flags, IntPredicate, Intrinsic, MdKind, ModRef, Op, Type, Value};

use super::Optimiser;
use super::slots::Copy;
use crate::transfers::{Kind, Transfer, argument_align};

impl Optimiser<'_> {
    /// Whether the copy or move leaves memory as it is.
    pub(super) fn is_idle(&mut self, transfer: Transfer) -> bool {
        let Transfer { call, kind, target, source, length } = transfer;
        if self.m.is_volatile(call) {
            return false;
        } else if kind == Kind::Move {
            return self.may_overlap(transfer) && self.moves_within_fill(transfer).is_some();
        }
        let simpler = length.as_inst().and_then(|it| simplify_inst(self.m, it, &Query::default()));
        let (m, length) = (&*self.m, simpler.unwrap_or(length));
        m.strip_pointer_casts(target) == m.strip_pointer_casts(source)
            || m.is_null(length)
            || m.is_undef_or_poison(length)
    }

    fn may_overlap(&mut self, transfer: Transfer) -> bool {
        self.plain_effect(transfer.call, transfer.read(self.m)).contains(ModRef::WRITE)
    }

    fn moves_within_fill(&mut self, transfer: Transfer) -> Option<()> {
        let m = &*self.m;
        let [target, source] =
            [transfer.target, transfer.source].map(|it| m.strip_pointer_casts(it));
        (matches!(m.op(source), Some(Op::Gep(_))) && m.operand(source, 0) == target)
            .then_some(())?;
        let offset = u64::try_from(constant_gep_offset(m, source)?.to_i64()?).ok()?;
        let size = m.as_u64(transfer.length)?;
        let both = Location::new(target, Size::Exactly(offset.checked_add(size)?));
        let fill = self.last_transfer(transfer.call, both, Kind::Fill)?;
        (self.m.as_u64(fill.length)? >= size
            && self.aliasing().is_same_address(fill.target, target))
        .then_some(())
    }

    pub(super) fn visit_move(&mut self, transfer: Transfer) -> Option<()> {
        (!self.may_overlap(transfer)).then(|| {
            let overloads =
                [transfer.target, transfer.source, transfer.length].map(|it| self.m.ty(it));
            let copy = self.m.declare_intrinsic(Intrinsic::MEMCPY, &overloads);
            self.m.set_callee(transfer.call, copy);
        })
    }

    pub(super) fn visit_copy(&mut self, transfer: Transfer) -> Option<()> {
        let (m, call) = (&mut *self.m, transfer.call);
        (!m.is_volatile(call) && self.memory.node_of(call).is_some()).then_some(())?;
        let [target, source] =
            [transfer.target, transfer.source].map(|it| m.strip_pointer_casts(it));
        let align = argument_align(m, call, 0);
        let contents = source
            .as_variable()
            .filter(|&it| m[it].constant)
            .and_then(|it| m.definitive_initializer(it));
        if let Some(byte) = contents.and_then(|it| repeated_byte(m, it)) {
            self.add_transfer(
                call,
                Intrinsic::MEMSET,
                [(transfer.target, align), (byte, None)],
                transfer.length,
            );
            self.erase(call);
            return Some(());
        } else if self.trim_fill_before(transfer).is_some() {
            return Some(());
        }
        let clobber = self.clobber_before(call, transfer.read(self.m))?;
        let copy = self.m.as_u64(transfer.length).map(|size| Copy {
            read: call,
            write: call,
            source,
            target,
            size,
        });
        let producer = self.memory.writer(clobber);
        let earlier = producer.and_then(|it| Transfer::of(self.m, it));
        (copy.zip(producer))
            .and_then(|(copy, it)| self.write_directly(copy, align.unwrap_or(Align::ONE), Some(it)))
            .or_else(|| match earlier?.kind {
                Kind::Copy => self.copy_from_origin(transfer, earlier?),
                Kind::Fill => self.fill_instead(transfer, earlier?),
                Kind::Move => None,
            })
            .or_else(|| self.is_unset(source, clobber).then_some(()))
            .or_else(|| self.share_slot(copy?))?;
        self.erase(call);
        Some(())
    }

    /// Whether nothing has been written to the object of `pointer` in `state`.
    fn is_unset(&self, pointer: Value, state: MemoryNode) -> bool {
        let (m, object) = (&*self.m, underlying_object(self.m, pointer));
        let starts_it = |it| {
            m.called_intrinsic(it) == Some(Intrinsic::LIFETIME_START) && m.operand(it, 0) == object
        };
        is_alloca(m, object)
            && (state == MemoryNode::ENTRY || self.memory.writer(state).is_some_and(starts_it))
    }

    /// Whether what `copy` reads beyond the bytes of `earlier` is unset.
    fn is_rest_unset(&mut self, copy: Transfer, earlier: Transfer) -> bool {
        self.clobber_before(earlier.call, copy.read(self.m))
            .is_some_and(|it| self.is_unset(copy.source, it))
    }

    /// A fill of the target need only write what `copy` does not.
    fn trim_fill_before(&mut self, copy: Transfer) -> Option<()> {
        let fill = self.last_transfer(copy.call, copy.written(self.m), Kind::Fill)?;
        let (written, read) = (fill.written(self.m), copy.read(self.m));
        let query = Query::new(self.dominators, &self.plain.conditions).at(copy.call);
        let is_possible = self.m.block_of(fill.call) == self.m.block_of(copy.call)
            && !self.m.is_volatile(fill.call)
            && query.facts(self.m).is_non_zero(copy.length)
            && self.aliasing().is_same_address(fill.target, copy.target)
            && !self.writes(copy.call, read)
            && (self.accesses_between(fill.call, copy.call).into_iter())
                .all(|it| self.aliasing().effect_on(it, written).is_empty())
            && !self.may_unwind_with(copy.target, fill.call, copy.call);
        is_possible.then_some(())?;
        if fill.length != copy.length {
            let m = &mut *self.m;
            let known =
                [fill, copy].map(|it| argument_align(m, it.call, 0)).into_iter().flatten().max();
            let align = known
                .zip(m.as_u64(copy.length))
                .map_or(Align::ONE, |(it, size)| it.at_offset(size));
            let (loc, bits) =
                (m[fill.call].loc, [fill, copy].map(|it| m.scalar_bits(m.ty(it.length))));
            let (ty, mut b) = (m.int_type(bits[0].max(bits[1])), m.build_at(copy.call));
            b.loc = loc;
            let [filled, copied] = [fill, copy].map(|it| b.int_cast(it.length, ty, false, ""));
            let is_covered = b.icmp(IntPredicate::Ule, filled, copied, "");
            let (rest, nothing) = (b.binary(BinOp::Sub, filled, copied, ""), b.null(ty));
            let length = b.select(is_covered, nothing, rest, "");
            let start = b.gep(Type::I8, &[copy.target, copied], Flags::empty(), "");
            let new = self.add_transfer(
                copy.call,
                Intrinsic::MEMSET,
                [(start, Some(align)), (fill.source, None)],
                length,
            );
            self.m[new].loc = loc;
        }
        self.erase(fill.call);
        Some(())
    }

    /// Adds a fill that does the work of `copy`, whose source `fill` has written.
    fn fill_instead(&mut self, copy: Transfer, fill: Transfer) -> Option<()> {
        let offset =
            pointer_distance(self.m, fill.target, copy.source).filter(|&it| it >= 0)? as u64;
        let (sizes, mut length) =
            (self.m.as_u64(fill.length).zip(self.m.as_u64(copy.length)), copy.length);
        let is_within = offset == 0 && fill.length == copy.length
            || sizes.is_some_and(|(filled, copied)| copied.saturating_add(offset) <= filled);
        if !is_within {
            self.is_rest_unset(copy, fill).then_some(())?;
            if let Some((filled, _)) = sizes {
                length = self.m.const_u64(self.m.ty(copy.length), filled.saturating_sub(offset));
            }
        }
        let ends = [(copy.target, argument_align(self.m, copy.call, 0)), (fill.source, None)];
        self.add_transfer(copy.call, Intrinsic::MEMSET, ends, length);
        Some(())
    }

    /// Adds a copy that does the work of `copy` from where `first`, which wrote its source, has read.
    fn copy_from_origin(&mut self, copy: Transfer, first: Transfer) -> Option<()> {
        (!self.m.is_volatile(first.call)
            && !self.aliasing().is_same_address(first.target, first.source))
        .then_some(())?;
        let offset = u64::try_from(pointer_distance(self.m, first.target, copy.source)?).ok()?;
        let (mut length, mut origin) = (copy.length, first.read(self.m));
        if offset > 0 || first.length != length {
            let (has, mut wanted) = (self.m.as_u64(first.length)?, self.m.as_u64(length)?);
            if has < wanted.saturating_add(offset) {
                (self.is_rest_unset(copy, first) && has > offset).then_some(())?;
                wanted = has - offset;
            }
            (length, origin.size) =
                (self.m.const_u64(self.m.ty(length), wanted), Size::Exactly(wanted));
        }
        let m = &mut *self.m;
        let [target, mut source] = [copy.target, first.source].map(|it| m.strip_pointer_casts(it));
        let made = m.inst_count();
        if offset > 0 {
            let operands = [source, m.const_u64(Type::I64, offset)];
            source = match pointer_distance(m, first.source, copy.target) == Some(offset as i64) {
                true => target,
                false => m.build_at(copy.call).gep(Type::I8, &operands, Flags::INBOUNDS, ""),
            };
            origin.pointer = source;
        }
        let step = m.insts_since(made).next();
        let align = argument_align(m, first.call, 1).map(|it| it.at_offset(offset));
        let ends = [(target, argument_align(m, copy.call, 0)), (source, align)];
        let outcome = self.redirect(copy, first, origin, ends, length);
        step.filter(|&it| self.m.is_unused(it)).inspect(|&it| self.erase(it));
        outcome
    }

    fn redirect(
        &mut self,
        copy: Transfer,
        first: Transfer,
        origin: Location,
        ends @ [(target, _), (source, _)]: [super::Aligned; 2],
        length: Value,
    ) -> Option<()> {
        (!self.is_written_between(origin, first.call, copy.call)).then_some(())?;
        if self.aliasing().is_same_address(target, source) {
            return Some(());
        }
        let which = match self.m.called_intrinsic(copy.call)? {
            own if !self.writes(copy.call, first.read(self.m)) => own,
            Intrinsic::MEMCPY_INLINE => return None,
            _ => Intrinsic::MEMMOVE,
        };
        let new = self.add_transfer(copy.call, which, ends, length);
        self.m.copy_attachments(new, copy.call, &[MdKind::ASSIGN_ID]);
        Some(())
    }
}
