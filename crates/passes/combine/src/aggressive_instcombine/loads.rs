//! Idioms of loads: from constant tables, and of one integer in pieces.

use wavepass_analysis::alias::{Location, Size};
use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::tracking::{
    GepIndex, gep_indices, strip_constant_offsets, underlying_object,
};
use wavepass_ir::{Access, Align, ApInt, IntPredicate, MdKind};
use wavepass_transform::{common_promise, set_branch_weights};

use crate::rewriter::prelude::*;

/// The largest table, in bytes, that is searched for a repeating value.
const MAX_TABLE_SIZE: u64 = 4096;
const MAX_PIECES: usize = 64;

/// `table[(x & -x) * k >> n]` → `cttz x`, if the table is made for that
#[rule]
pub fn recognize_cttz_table(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        load(_, address @ gep(_, table, ..))
            if r.is_int(r.ty(value)) && r.has_flags(address, Flags::NUSW) =>
        {
            let (ty, contents) =
                (r.ty(value), r.initializer(table.as_variable().filter(|&it| r[it].constant)?)?);
            let mut steps = gep_indices(r, address)
                .filter(|step| !step.constant(r, 64).is_some_and(|it| it.is_zero()));
            let (Some(GepIndex::Element { index, stride, scalable: false }), None) =
                (steps.next(), steps.next())
            else {
                return None;
            };
            drop(steps);
            let index = r.as_cast(index).map_or(index, |(_, narrow)| narrow);
            let (hash, mask) = find!(r, index, and(hash, int(mask)) => (hash, Some(mask)))
                .unwrap_or((index, None));
            let (x, factor, shift) = find!(r, hash, lshr(mul(and(neg(x), x), int(factor)), int(shift)) => (x, factor, shift.to_u32()?))?;
            let bits = r
                .int_bits(r.ty(x))
                .filter(|&bits| matches!(bits, 16 | 32 | 64 | 128) && shift < bits)?;
            let mut entry = |slot: u64| {
                let found =
                    fold_load_at(r, contents, ty, i64::try_from(slot.checked_mul(stride)?).ok()?)?;
                r.as_u64(found)
            };
            for bit in 0..bits {
                let slot = factor.shl(bit).lshr(shift);
                (entry(mask.as_ref().map_or(slot.clone(), |mask| slot.and(mask)).to_u64()?)?
                    == u64::from(bit))
                .then_some(())?;
            }
            let (at_zero, wide, mut b) = (entry(0)?, r.ty(x), r.build());
            let is_special = at_zero != u64::from(bits);
            let mut count = b
                .call_intrinsic(Intrinsic::CTTZ, &[wide], &[x, Value::bool(is_special)], "")
                .into();
            if is_special {
                let (zero, at_zero) = (b.null(wide), b.const_u64(wide, at_zero));
                let is_zero = b.icmp(IntPredicate::Eq, x, zero, "");
                count = b.select(is_zero, at_zero, count, "");
                set_branch_weights(&mut b, count.as_inst()?, &[1, (1 << 20) - 1]);
            }
            Some(b.int_cast(count, ty, false, ""))
        }
    }
}

/// Loads of adjacent bytes, which land side by side in a wider integer.
struct Run {
    /// The load of the lowest address, and the one that comes first.
    lowest: Inst,
    earliest: Inst,
    base: Value,
    offset: ApInt,
    bits: u32,
    shift: u32,
}

impl Run {
    /// `zext (load p) << n`
    fn of(m: &Module, term: Value) -> Option<Run> {
        let (wide, shift) = find!(m, term, once(shl(wide, int(shift))) => (wide, shift.to_u32()?))
            .unwrap_or((term, 0));
        let (load, pointer) = find!(m, wide, once(zext(piece @ once(load(access, pointer)))) if access.is_simple() => (piece.as_inst()?, pointer))?;
        let (bits, (base, offset)) =
            (m.int_bits(m.ty(load))?, strip_constant_offsets(m, pointer, Flags::empty()));
        bits.is_multiple_of(8).then_some(Run {
            lowest: load,
            earliest: load,
            base,
            offset,
            bits,
            shift,
        })
    }

    fn join(self, r: &Rewriter, other: Run) -> Option<Run> {
        let pointer_type = |run: &Run| r.ty(r.operand(run.lowest, 0));
        (self.base == other.base
            && pointer_type(&self) == pointer_type(&other)
            && r.block_of(self.lowest) == r.block_of(other.lowest))
        .then_some(())?;
        let (first, last) = if r.comes_before(self.earliest, other.earliest) {
            (&self, &other)
        } else {
            (&other, &self)
        };
        let location = Location {
            size: Size::Exactly((last.bits / 8).into()),
            ..Location::of(r, last.lowest)?
        };
        let location = if last.bits == r.width(last.lowest.into()) {
            location
        } else {
            Location::new(location.pointer, location.size)
        };
        let earliest =
            r.is_untouched(location, first.earliest, last.earliest).then_some(first.earliest)?;
        let (low, high) =
            if other.offset.slt(&self.offset) { (other, self) } else { (self, other) };
        let (minor, major) =
            if r.data_layout.is_big_endian() { (&high, &low) } else { (&low, &high) };
        let (shift, bits) = (minor.shift, low.bits + high.bits);
        (major.shift.checked_sub(shift) == Some(minor.bits)
            && high.offset.sub(&low.offset).to_u32() == Some(low.bits / 8))
        .then_some(Run { earliest, bits, shift, ..low })
    }
}

/// `zext (load p) | zext (load p + 1) << 8` → `zext (load i16 p)`, if the target does that well
#[rule]
pub fn join_loads(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        once(or(_, _)) if r.costs.target.as_amdgcn().is_some() && r.is_int(r.ty(value)) => {
            let (mut pieces, mut rest) = (Vec::new(), value);
            while let Some((others, piece)) = find!(r, rest, once(or(others, term)) if pieces.len() < MAX_PIECES && Run::of(r, term).is_some() => (others, term))
            {
                pieces.push(Run::of(r, piece)?);
                rest = others;
            }
            let loads: Vec<Inst> =
                pieces.iter().chain(&Run::of(r, rest)).map(|piece| piece.lowest).collect();
            let run = pieces
                .into_iter()
                .rev()
                .try_fold(Run::of(r, rest)?, |run, piece| run.join(r, piece))?;
            let (mut pointer, align) = (r.operand(run.lowest, 0), r[run.lowest].op.access()?.align);
            let (ty, whole, target) = (r.ty(value), r.int_type(run.bits), r.costs.target);
            (run.bits <= r.width(value)
                && target.is_legal_type(r, whole)
                && target.is_fast_access(r, run.bits, r.address_space(r.ty(pointer))?, align))
            .then_some(())?;
            let is_available = r.dominators.dominates_inst(r, pointer, run.earliest);
            (is_available || r.ty(run.base) == r.ty(pointer)).then_some(())?;
            let mut b = r.build_at(run.earliest);
            if !is_available {
                let offset = b.const_ap_int(run.offset);
                pointer = b.gep(Type::I8, &[run.base, offset], Flags::empty(), "");
            }
            let load = b.load(whole, pointer, Access::simple(align), "");
            b.take_name(load, run.lowest);
            for kind in [MdKind::ALIAS_SCOPE, MdKind::NOALIAS] {
                let tags: Option<Vec<_>> =
                    loads.iter().map(|&piece| b.attachment(piece, kind)).collect();
                let shared = tags.and_then(|tags| {
                    tags[1..]
                        .iter()
                        .try_fold(tags[0], |a, &other| common_promise(&mut b, kind, a, other))
                });
                b.set_attachment(load, kind, shared);
            }
            let wide = b.int_cast(load.into(), ty, false, "");
            let shift = b.const_u64(ty, run.shift.into());
            Some(if run.shift == 0 { wide } else { b.binary(Shl, wide, shift, "") })
        }
    }
}

/// The step between the offsets that `pointer` can have in a variable, and the lowest of them.
fn offset_pattern(m: &Module, mut pointer: Value) -> Option<(u64, u64)> {
    let bits = m.scalar_bits(m.index_type(m.ty(pointer)));
    let (mut step, mut offset) = (ApInt::zero(bits), ApInt::zero(bits));
    while let Some(Op::Gep(_)) = m.op(pointer) {
        for index in gep_indices(m, pointer) {
            match (index.constant(m, bits), index) {
                (Some(bytes), _) => offset = offset.add(&bytes),
                (None, GepIndex::Element { stride, scalable: false, .. }) => {
                    // A product that may wrap keeps only its factors of two.
                    let kept = if m.has_flags(pointer, Flags::NUSW) {
                        stride
                    } else {
                        stride & stride.wrapping_neg()
                    };
                    step = step.gcd(&ApInt::new(bits, kept));
                }
                _ => return None,
            }
        }
        pointer = m.operand(pointer, 0);
    }
    let step = step.to_i64().filter(|&step| step > 0 && pointer.as_variable().is_some())?;
    Some((step as u64, offset.to_i64()?.rem_euclid(step) as u64))
}

/// `load (@table + 4 * i)` → the value that the table has at each such offset
#[rule]
pub fn read_repeating_table(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        load(access, pointer) if !access.volatile && !r.is_scalable(r.ty(value)) => {
            let table =
                underlying_object(r, pointer).as_variable().filter(|&table| r[table].constant)?;
            let (ty, contents) = (r.ty(value), r.definitive_initializer(table)?);
            let size = Some(r.alloc_size(r.ty(contents)))
                .filter(|size| (1..=MAX_TABLE_SIZE).contains(size))?;
            let (mut step, mut first) = offset_pattern(r, pointer).unwrap_or((1, 0));
            if access.align <= r.global(table).align.unwrap_or(Align::ONE)
                && step < access.align.bytes()
            {
                (step, first) = (access.align.bytes(), 0);
            }
            let (found, last) =
                (fold_load_at(r, contents, ty, first as i64)?, size.checked_sub(r.store_size(ty))?);
            (first..=last)
                .step_by(step as usize)
                .all(|offset| fold_load_at(r, contents, ty, offset as i64) == Some(found))
                .then_some(found)
        }
    }
}
