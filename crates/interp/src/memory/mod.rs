//! Memory as separate objects, whose bytes are each set, unset or poison.

mod addresses;
mod bytes;
mod races;

use std::cell::Cell;

use rustc_hash::FxHashMap;
use wavepass_ir::{Inst, Value};

use self::addresses::Addresses;
pub use self::addresses::{narrowed, widened};
use self::bytes::Byte;
use self::races::Shadows;
pub use self::races::{Accessor, Races};
use crate::Stop;
use crate::stop::Stopping;

/// The most that the objects of one run may take together.
pub const MEMORY_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectId(usize);

/// Who shares an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Lane,
    Group,
    Grid,
}

/// What an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The buffer of the entry's parameter with this index.
    Parameter(usize),
    /// A global, an `alloca`, or a parameter that is passed by value.
    Value(Value),
    /// What the runtime tells a kernel about its launch.
    Runtime,
    /// The variables of a group that have fixed addresses.
    FixedLds,
}

pub struct Object {
    pub source: Source,
    pub scope: Scope,
    pub address: u64,
    pub size: u64,
    pub align: u64,
    pub is_constant: bool,
    /// False after `llvm.lifetime.end`.
    pub is_live: bool,
    /// False for a variable that another module defines.
    pub is_known: bool,
    /// Whether its contents outlast the run, and so are compared.
    pub is_result: bool,
    /// With a copy for each lane, if it is a lane's own.
    bytes: Vec<Byte>,
    /// Where the poison at some offsets was made.
    origins: FxHashMap<usize, Inst>,
    shadows: Shadows,
}

/// What to allocate.
#[derive(Clone, Copy)]
pub struct Request {
    pub source: Source,
    pub scope: Scope,
    pub size: u64,
    pub align: u64,
    pub copies: u32,
    pub pointer_bits: u32,
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Option<Object>>,
    addresses: Addresses,
    bytes_used: u64,
    /// How many accesses have changed anything.
    pub changes: u64,
    /// The last parameter past whose buffer an `inbounds` pointer went, and how far from its start.
    pub overshoot: Cell<Option<(usize, u64)>>,
    /// What the search for races keeps beside the objects.
    shadow_bytes: usize,
}

/// Some bytes of one object, as one lane sees them.
#[derive(Clone, Copy)]
pub struct Span {
    pub object: ObjectId,
    pub start: usize,
    pub len: usize,
}

impl Memory {
    /// Every byte starts out unset.
    pub fn allocate(&mut self, request: Request) -> Stopping<ObjectId> {
        let Request { source, scope, size, align, copies, pointer_bits } = request;
        let total = size.saturating_mul(copies.into());
        let too_much = || {
            Stop::limit(format!(
                "the run needs more memory than the limit of {} MB",
                MEMORY_LIMIT >> 20
            ))
        };
        // Each object costs something, however small it is.
        self.bytes_used = self.bytes_used.saturating_add(total).saturating_add(OVERHEAD);
        if self.bytes_used > MEMORY_LIMIT {
            return Err(too_much());
        }
        let (id, address) =
            self.addresses.reserve(size, align, pointer_bits).ok_or_else(too_much)?;
        let (bytes, origins, shadows) =
            (vec![Byte::UNSET; total as usize], FxHashMap::default(), Shadows::default());
        let object = Object {
            source,
            scope,
            address,
            size,
            align,
            is_constant: false,
            is_live: true,
            is_known: true,
            is_result: false,
            bytes,
            origins,
            shadows,
        };
        self.objects.resize_with(self.objects.len().max(id.0 + 1), || None);
        self.objects[id.0] = Some(object);
        Ok(id)
    }

    /// Makes the object of [`Source::FixedLds`], which must be the first.
    pub fn allocate_at_zero(&mut self, size: u64) -> Stopping {
        let (source, scope, align) = (Source::FixedLds, Scope::Group, 1 << 32);
        let id =
            self.allocate(Request { source, scope, size, align, copies: 1, pointer_bits: 32 })?;
        self.addresses.extend_to_zero(id);
        self.object_mut(id).address = 0;
        Ok(())
    }

    pub fn free(&mut self, id: ObjectId) {
        if let Some(object) = self.objects[id.0].take() {
            self.bytes_used -= object.bytes.len() as u64 + OVERHEAD;
            self.addresses.release(id, object.address, object.size);
        }
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &Object {
        self.objects[id.0].as_ref().expect("the object has not been freed")
    }

    #[inline]
    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.objects[id.0].as_mut().expect("the object has not been freed")
    }

    /// The object at or near `address`, and the offset from its start.
    #[inline]
    pub fn find(&self, address: u64) -> Option<(ObjectId, i64)> {
        let (id, plain) = self.addresses.owner(address)?;
        Some((id, plain.wrapping_sub(self.objects.get(id.0)?.as_ref()?.address) as i64))
    }

    /// All of the copy that `lane` has.
    pub fn whole(&self, id: ObjectId, lane: u32) -> Span {
        let Object { size, bytes, .. } = self.object(id);
        let len = *size as usize;
        Span {
            object: id,
            start: Some(lane as usize * len).filter(|&it| it < bytes.len()).unwrap_or(0),
            len,
        }
    }

    /// Makes every object of a group unset again, for the next group. Returns their size.
    pub fn start_group(&mut self) -> u64 {
        let mut cleared = 0;
        for object in self.objects.iter_mut().flatten().filter(|it| it.scope == Scope::Group) {
            object.bytes.fill(Byte::UNSET);
            object.shadows.forget();
            cleared += object.size;
        }
        cleared
    }
}

const OVERHEAD: u64 = 64;

impl Span {
    #[inline]
    pub fn part(self, offset: usize, len: usize) -> Self {
        Self { start: self.start + offset, len, ..self }
    }
}
