//! Finds accesses to one byte by two lanes that nothing puts in order.
//!
//! A barrier orders the lanes of a group. Atomics are followed loosely: an access counts as earlier
//! if its wave has since released anything, and the later one's has since acquired anything.

use rustc_hash::FxHashMap;
use wavepass_ir::Inst;

use super::{Memory, ObjectId, Span};
use crate::Stop;
use crate::stop::Stopping;

const PAGE: usize = 64;
/// Until a page has been accessed in smaller pieces, it has one shadow for this many bytes.
const WORD: usize = 4;
const SHADOW_LIMIT: usize = 512 << 20;

/// One lane at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accessor {
    pub group: u32,
    pub wave: u8,
    pub lane: u8,
    pub is_atomic: bool,
    pub inst: Inst,
    pub row: u32,
}

/// How far apart two lanes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Same,
    Lanes,
    Waves,
    Groups,
}

#[derive(Clone, Copy)]
struct Touch {
    by: Accessor,
    time: u32,
    /// For reads: how far apart the readers that this stands for are.
    spread: Distance,
}

#[derive(Clone, Copy, Default)]
struct Shadow {
    write: Option<Touch>,
    read: Option<Touch>,
}

#[derive(Default)]
pub(super) struct Shadows {
    /// Each has no shadow yet, one for each word, or one for each byte.
    pages: Vec<Box<[Shadow]>>,
}

impl Shadows {
    pub fn forget(&mut self) {
        self.pages.iter_mut().for_each(|page| page.fill(Shadow::default()));
    }

    /// The shadows of `len` bytes within one page. Adds the memory that it takes to `bytes_used`.
    #[inline]
    fn of(&mut self, start: usize, len: usize, bytes_used: &mut usize) -> &mut [Shadow] {
        if self.pages.len() <= start / PAGE {
            self.pages.resize_with(start / PAGE + 1, Box::default);
        }
        let (page, start) = (&mut self.pages[start / PAGE], start % PAGE);
        let needed = if (start | len).is_multiple_of(WORD) { PAGE / WORD } else { PAGE };
        if page.len() < needed {
            *bytes_used += (needed - page.len()) * size_of::<Shadow>();
            let inherited = |index| page.get(index / WORD).copied().unwrap_or_default();
            *page = (0..needed).map(inherited).collect();
        }
        let grain = if page.len() == PAGE { 1 } else { WORD };
        &mut page[start / grain..][..len / grain]
    }
}

impl Memory {
    /// The lane that last wrote a byte of an object that is a result.
    pub fn last_writer(&self, object: ObjectId, offset: usize) -> Option<Accessor> {
        let page = self.object(object).shadows.pages.get(offset / PAGE)?;
        Some(page.get(offset % PAGE * page.len() / PAGE)?.write?.by)
    }
}

/// When the lanes last synchronised.
#[derive(Default)]
pub struct Races {
    /// Whether only two stores can race.
    pub forgives_loads: bool,
    now: u32,
    barrier: u32,
    /// By group and wave. The wave `None` stands for all of its group.
    released: FxHashMap<(u32, Option<u8>), u32>,
    acquired: FxHashMap<(u32, Option<u8>), u32>,
}

pub struct Conflict {
    pub distance: Distance,
    pub earlier: Accessor,
    pub earlier_wrote: bool,
}

impl Conflict {
    /// The lanes of one wave run in lockstep, although a pass need not keep their order.
    pub fn is_within_wave(&self) -> bool {
        self.distance == Distance::Lanes
    }
}

fn distance(a: Accessor, b: Accessor) -> Distance {
    match (a.group == b.group, a.wave == b.wave, a.lane == b.lane) {
        (false, ..) => Distance::Groups,
        (_, false, _) => Distance::Waves,
        (.., false) => Distance::Lanes,
        _ => Distance::Same,
    }
}

impl Races {
    pub fn pass_barrier(&mut self) {
        self.barrier = self.now;
    }

    pub fn release(&mut self, group: u32, wave: u8) {
        self.now += 1;
        self.released.extend([Some(wave), None].map(|wave| ((group, wave), self.now)));
    }

    pub fn acquire(&mut self, group: u32, wave: u8) {
        self.now += 1;
        self.acquired.extend([Some(wave), None].map(|wave| ((group, wave), self.now)));
    }

    /// How far `later` is from the lanes of `touch`, unless something orders them.
    fn unordered(&self, touch: Touch, later: Accessor) -> Distance {
        let apart = distance(touch.by, later).max(touch.spread);
        let since = |times: &FxHashMap<_, u32>, by: Accessor| {
            times
                .get(&(by.group, (apart != Distance::Groups).then_some(by.wave)))
                .is_some_and(|&time| time > touch.time)
        };
        let is_ordered = apart == Distance::Same
            || apart != Distance::Groups && touch.time <= self.barrier
            || since(&self.released, touch.by) && since(&self.acquired, later);
        if is_ordered { Distance::Same } else { apart }
    }

    /// Notes an access, and gives its worst conflict. Writing what is there already does not
    /// conflict with the write that put it there.
    pub fn note(
        &mut self,
        memory: &mut Memory,
        span: Span,
        by: Accessor,
        writes: Option<bool>,
    ) -> Stopping<Option<Conflict>> {
        self.now += 1;
        let (mut worst, mut bytes_used) = (None, memory.shadow_bytes);
        let shadows = &mut memory.object_mut(span.object).shadows;
        let mut previous: Option<(Shadow, Shadow)> = None;
        let (mut start, end) = (span.start, span.start + span.len);
        while start < end {
            let len = (PAGE - start % PAGE).min(end - start);
            for shadow in shadows.of(start, len, &mut bytes_used) {
                // Neighbouring bytes nearly always have the same past.
                let times = |it: Shadow| {
                    [it.write, it.read].map(|touch| touch.map(|it| (it.time, it.spread)))
                };
                let old = *shadow;
                *shadow = match previous {
                    Some((before, after)) if times(before) == times(old) => after,
                    _ => self.touch(old, by, writes, &mut worst),
                };
                previous = Some((old, *shadow));
            }
            if bytes_used > SHADOW_LIMIT {
                let limit = SHADOW_LIMIT >> 20;
                return Err(Stop::limit(format!(
                    "looking for races needs more than the limit of {limit} MB"
                )));
            }
            start += len;
        }
        memory.shadow_bytes = bytes_used;
        Ok(worst)
    }

    fn touch(
        &self,
        old: Shadow,
        by: Accessor,
        writes: Option<bool>,
        worst: &mut Option<Conflict>,
    ) -> Shadow {
        let rivals = [
            (old.write.filter(|_| writes != Some(false)), true),
            (old.read.filter(|_| writes == Some(true)), false),
        ];
        let rivals = rivals.into_iter().filter(|&(_, earlier_wrote)| {
            !self.forgives_loads || earlier_wrote && writes.is_some()
        });
        for (touch, earlier_wrote) in rivals {
            let Some(touch) = touch.filter(|it| !(it.by.is_atomic && by.is_atomic)) else {
                continue;
            };
            let distance = self.unordered(touch, by);
            if distance > worst.as_ref().map_or(Distance::Same, |it| it.distance) {
                *worst = Some(Conflict { distance, earlier: touch.by, earlier_wrote });
            }
        }
        let own = Touch { by, time: self.now, spread: Distance::Same };
        match (writes, old.read.map(|it| (it, self.unordered(it, by)))) {
            (Some(_), _) => Shadow { write: Some(own), ..old },
            (None, Some((first, spread))) if spread != Distance::Same => {
                Shadow { read: Some(Touch { spread, time: self.now, ..first }), ..old }
            }
            (None, _) => Shadow { read: Some(own), ..old },
        }
    }
}
