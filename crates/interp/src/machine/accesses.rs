//! Loads, stores and atomics, with all that makes them undefined.

use wavepass_ir::{ApInt, Op, Ordering};

use super::{Machine, Pause, Turn};
use crate::memory::{Accessor, Object, Scope, Source, Span};
use crate::scalar::{Scalars, Taint, regroup};
use crate::stop::{Detail, Stopping};
use crate::{Leaf, Scalar, Stop};

/// How an instruction goes to memory.
#[derive(Clone, Copy)]
pub struct Manner {
    pub space: u32,
    pub align: u64,
    pub ordering: Ordering,
}

impl Manner {
    pub fn plain(space: u32, align: u64) -> Self {
        Self { space, align, ordering: Ordering::NotAtomic }
    }

    pub fn relaxed(space: u32, align: u64) -> Self {
        Self { space, align, ordering: Ordering::Monotonic }
    }
}

/// The bytes that a value of this shape takes.
pub(super) fn extent(shape: &[Leaf]) -> u64 {
    shape.last().map_or(0, |leaf| (leaf.offset + u64::from(leaf.width)).div_ceil(8))
}

/// The one integer that holds a vector whose elements are no whole bytes.
fn packed(shape: &[Leaf]) -> Option<Leaf> {
    let [first, second, ..] = shape else { return None };
    (first.width % 8 != 0 && second.offset == first.width.into())
        .then(|| Leaf::int(first.width * shape.len() as u32))
}

impl Machine<'_> {
    #[inline]
    pub fn get(&self, span: Span, shape: &[Leaf]) -> Scalars {
        match packed(shape) {
            Some(whole) => regroup(&[self.memory.read(span, whole)], shape.len()),
            None => shape.iter().map(|&leaf| self.memory.read(span, leaf)).collect(),
        }
    }

    /// Returns whether that changed anything.
    #[inline]
    pub fn put(&mut self, span: Span, shape: &[Leaf], values: &[Scalar]) -> bool {
        if packed(shape).is_some() {
            return self.memory.write(span, 0, &regroup(values, 1)[0]);
        }
        let mut changed = false;
        for (leaf, value) in shape.iter().zip(values) {
            changed |= self.memory.write(span, leaf.offset / 8, value);
            let is_result = || self.memory.object(span.object).is_result;
            if leaf.space.is_some() && is_result() && self.is_placed_freely(value) {
                self.memory.loosen(span.part((leaf.offset / 8) as usize, leaf.bytes() as usize));
            }
        }
        changed
    }

    #[inline]
    fn out_of_bounds(
        &self,
        object: &Object,
        offset: i64,
        len: u64,
        deed: &str,
    ) -> Option<Box<Stop>> {
        let end = u64::try_from(offset).ok().map(|start| start.saturating_add(len));
        if end.is_some_and(|end| end <= object.size) {
            return None;
        }
        let mut stop = Stop::undefined(format!(
            "a {deed} of {len} bytes at offset {offset} is out of bounds of {}, which has {}",
            self.describe(object),
            object.size
        ));
        stop.detail = match (object.source, end) {
            (Source::Parameter(parameter), Some(bytes)) => Detail::ShortBuffer { parameter, bytes },
            _ => Detail::OutOfBounds,
        };
        Some(stop)
    }

    /// An `inbounds` pointer that has left its object is poison, but the cause is the better news.
    #[cold]
    fn flawed_access(&self, pointer: &Scalar, len: u64, deed: &str) -> Box<Stop> {
        let is_stray = pointer.origin.is_some_and(|inst| matches!(self.m[inst].op, Op::Gep(_)));
        let home = self.memory.find(pointer.low()).filter(|_| is_stray && pointer.is_poison());
        home.and_then(|(id, offset)| self.out_of_bounds(self.memory.object(id), offset, len, deed))
            .unwrap_or_else(|| {
                Stop::flawed(&format!("a {deed} through a pointer that is"), pointer)
            })
    }

    /// What a message calls the object.
    fn describe(&self, object: &Object) -> String {
        let m = self.m;
        match object.source {
            Source::Parameter(index) => format!("the buffer of argument {}", index + 1),
            Source::Value(value) if m.has_name(value) => {
                let sigil = if value.as_global().is_some() { '@' } else { '%' };
                format!("{sigil}{}", String::from_utf8_lossy(m.name(value)))
            }
            Source::Value(_) => "an unnamed object".to_owned(),
            Source::FixedLds => "the kernel's LDS".to_owned(),
            Source::Runtime => "the launch's parameters".to_owned(),
        }
    }
}

impl Turn<'_, '_> {
    /// The `len` bytes at `pointer`. `deed` is "load" or "store".
    #[inline]
    pub fn locate(
        &mut self,
        lane: u32,
        pointer: &Scalar,
        len: u64,
        manner: Manner,
        deed: &str,
    ) -> Stopping<Span> {
        if pointer.is_loose() {
            self.note_choice();
        }
        let machine = &*self.machine;
        if !pointer.is_defined() {
            return Err(machine.flawed_access(pointer, len, deed));
        }
        // Fixed LDS starts at zero, but not for a wide pointer.
        let is_near_null = pointer.width() > 32 && pointer.low() >> 32 == 0;
        let found = machine.memory.find(pointer.low());
        let Some((id, offset)) = found.filter(|_| !is_near_null || machine.fixed_lds.is_none())
        else {
            let target = if pointer.low() == 0 {
                "null"
            } else {
                "a pointer that is out of bounds of every object"
            };
            let mut stop = Stop::undefined(format!("a {deed} through {target}"));
            stop.detail = Detail::OutOfBounds;
            return Err(stop);
        };
        let object = machine.memory.object(id);
        let name = || machine.describe(object);
        let fault = if !object.is_known {
            return Err(Stop::not_modelled(format!("{}, which another module defines", name())));
        } else if let Some(stop) = machine.out_of_bounds(object, offset, len, deed) {
            return Err(stop);
        } else if (offset as u64 | object.align) & (manner.align - 1) != 0
            && machine.device.needs_alignment
        {
            format!(
                "a {deed} with align {} is misaligned, at offset {offset} of {}, which has align {}",
                manner.align,
                name(),
                object.align
            )
        } else if machine.device.scope(manner.space).is_some_and(|scope| scope != object.scope) {
            format!(
                "a {deed} in address space {} reaches {}, which is in another",
                manner.space,
                name()
            )
        } else if deed != "load" && (object.is_constant || !object.is_live) {
            format!(
                "a {deed} to {}, {}",
                name(),
                if object.is_constant { "which is constant" } else { "whose lifetime has ended" }
            )
        } else {
            return Ok(machine.memory.whole(id, lane).part(offset as usize, len as usize));
        };
        Err(Stop::undefined(fault))
    }

    /// `writes` says whether the bytes changed, unless they were only read.
    #[inline]
    pub fn note_access(
        &mut self,
        lane: u32,
        span: Span,
        ordering: Ordering,
        writes: Option<bool>,
    ) -> Stopping {
        let object = self.machine.memory.object(span.object);
        let is_shared = object.scope != Scope::Lane && !self.machine.is_one_lane;
        if object.is_constant || !is_shared && !object.is_result {
            return Ok(());
        }
        let (group, wave, inst) = (self.machine.group, self.wave.index as u8, self.operands.inst);
        let by = Accessor {
            group,
            wave,
            lane: lane as u8,
            is_atomic: ordering != Ordering::NotAtomic,
            inst,
            row: self.wave.row,
        };
        let Machine { races, memory, .. } = &mut *self.machine;
        let conflict = races.note(memory, span, by, writes)?;
        if matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst) {
            races.acquire(group, wave);
        }
        if writes.is_some()
            && by.is_atomic
            && (ordering > Ordering::Acquire || self.wave.has_fenced)
        {
            races.release(group, wave);
        }
        let Some(conflict) = conflict else { return Ok(()) };
        if conflict.is_within_wave() {
            self.machine.taints |= Taint::LOOSE;
            self.machine.first_choice.get_or_insert(inst);
            self.machine.first_in_lockstep.get_or_insert(inst);
            return Ok(());
        }
        let (machine, earlier) = (&*self.machine, conflict.earlier);
        let other = if earlier.group == group { "another wave" } else { "another group" };
        let mut stop = Stop::undefined(format!(
            "a race: this {} byte {} of {}, which {other} {} with no barrier between",
            if writes.is_some() { "writes" } else { "reads" },
            span.start,
            machine.describe(machine.memory.object(span.object)),
            if conflict.earlier_wrote { "wrote" } else { "read" },
        ));
        stop.related = Some(("the other access is here", earlier.inst));
        if writes.is_none() || !conflict.earlier_wrote {
            stop.detail = Detail::RacingLoad;
        }
        Err(stop)
    }

    /// The address of a fat pointer, unless its descriptor puts `len` bytes there out of range.
    pub fn unfatten(&self, pointer: &Scalar, len: u64, manner: Manner) -> Option<Scalar> {
        if !self.machine.device.is_fat(manner.space) {
            return Some(pointer.clone());
        }
        let field = |count, start| pointer.bits.extract_bits(count, start).low_u64();
        let address = Scalar::derived(ApInt::new(64, field(48, 32) + field(32, 0)), &[pointer]);
        (field(32, 0).saturating_add(len) <= field(32, 96) || !address.is_defined())
            .then_some(address)
    }

    #[inline]
    pub fn load(
        &mut self,
        lane: u32,
        pointer: &Scalar,
        shape: &[Leaf],
        manner: Manner,
    ) -> Stopping<Scalars> {
        let Some(pointer) = self.unfatten(pointer, extent(shape), manner) else {
            return Ok(shape.iter().map(|leaf| Scalar::int(leaf.width, 0)).collect());
        };
        let span = self.locate(lane, &pointer, extent(shape), manner, "load")?;
        self.note_access(lane, span, manner.ordering, None)?;
        let mut values = self.machine.get(span, shape);
        if !values.iter().all(Scalar::is_defined)
            && self.machine.memory.object(span.object).source == Source::Runtime
        {
            return Err(Stop::not_modelled(format!(
                "byte {} of the launch's parameters",
                span.start
            )));
        }
        // What an atomic sees depends on the order in which the lanes happen to run.
        if manner.ordering != Ordering::NotAtomic && self.is_contended(span) {
            values = values.into_iter().map(|it| it.loosened_if(true)).collect();
            self.wave.pause = Some(Pause::Polling);
        }
        Ok(values)
    }

    #[inline]
    pub fn store(
        &mut self,
        lane: u32,
        pointer: &Scalar,
        shape: &[Leaf],
        values: &[Scalar],
        manner: Manner,
    ) -> Stopping {
        let Some(pointer) = self.unfatten(pointer, extent(shape), manner) else { return Ok(()) };
        let span = self.locate(lane, &pointer, extent(shape), manner, "store")?;
        let changed = self.machine.put(span, shape, values);
        if manner.ordering != Ordering::NotAtomic && self.is_contended(span) {
            self.machine.memory.loosen(span);
        }
        self.note_access(lane, span, manner.ordering, Some(changed))
    }

    /// The bytes at `pointer`, up to a zero.
    pub fn read_string(&mut self, lane: u32, pointer: &Scalar) -> Stopping<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let next = pointer.offset_by(text.len() as i64);
            let span = self.locate(lane, &next, 1, Manner::plain(0, 1), "load")?;
            let byte = self.machine.memory.read(span, Leaf::int(8));
            Stop::unless_defined("a string with a byte that is", &byte)?;
            self.machine.spend(1)?;
            match byte.low() as u8 {
                0 => return Ok(text),
                byte => text.push(byte),
            }
        }
    }
}
