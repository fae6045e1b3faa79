//! Names of values. A clash is settled with a counter that its whole scope shares and never resets.

use hashbrown::{HashTable, hash_table};
use smallvec::SmallVec;

use crate::entities::Run;
use crate::intern::hash;
use crate::{Function, Global, Intrinsic, Module, Triple, Type, Value};

/// LLVM cuts the names of instructions, parameters and blocks to this length.
pub const MAX_LOCAL_NAME: usize = 1024;

/// A name under construction.
pub type NameBuf = SmallVec<[u8; 64]>;

pub fn join_name(name: &[u8], suffix: impl AsRef<[u8]>) -> NameBuf {
    let mut joined = NameBuf::from_slice(name);
    joined.extend_from_slice(suffix.as_ref());
    joined
}

#[derive(Clone, Default)]
pub(crate) struct NameTable {
    entries: HashTable<Entry>,
    last_suffix: u32,
}

/// The name is here as well as in the value's header, to save a step when probing, and its hash is
/// here so that the table can grow without reading the names again.
#[derive(Clone, Copy)]
struct Entry {
    name: Run,
    hash: u32,
    value: Value,
}

fn short_hash(name: &[u8]) -> u32 {
    hash(name) as u32
}

/// The table reads both ends of a hash.
#[inline(always)]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl NameTable {
    #[inline]
    fn find(&self, pool: &[u8], name: &[u8]) -> Option<Value> {
        let same = |entry: &Entry| pool[entry.name.range()] == *name;
        self.entries.find(widened(short_hash(name)), same).map(|entry| entry.value)
    }

    /// False if the name is taken.
    #[inline]
    fn insert(&mut self, pool: &[u8], name: Run, value: Value) -> bool {
        let text = &pool[name.range()];
        let hash = short_hash(text);
        let same = |entry: &Entry| entry.hash == hash && pool[entry.name.range()] == *text;
        match self.entries.entry(widened(hash), same, |entry| widened(entry.hash)) {
            hash_table::Entry::Occupied(_) => false,
            hash_table::Entry::Vacant(entry) => {
                entry.insert(Entry { name, hash, value });
                true
            }
        }
    }

    fn remove(&mut self, name: &[u8], value: Value) {
        let found = self.entries.find_entry(widened(short_hash(name)), |it| it.value == value);
        if let Ok(entry) = found {
            entry.remove();
        }
    }
}

impl Module {
    /// Empty for an unnamed value.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        &self.name_bytes[self.header(value.into()).name.range()]
    }

    #[inline]
    pub fn has_name(&self, value: impl Into<Value>) -> bool {
        self.header(value.into()).name.len != 0
    }

    /// The name of `value`, followed by `suffix`. For an unnamed value that is `suffix` alone.
    pub fn suffixed(&self, value: impl Into<Value>, suffix: impl AsRef<[u8]>) -> NameBuf {
        join_name(self.name(value), suffix)
    }

    #[inline]
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        self.global_names.find(&self.name_bytes, name.as_ref())?.as_global()
    }

    pub fn find_function(&self, name: impl AsRef<[u8]>) -> Option<Function> {
        self.find_global(name)?.value().as_function()
    }

    #[inline]
    pub fn find_local(&self, function: Function, name: &[u8]) -> Option<Value> {
        self[function].names.find(&self.name_bytes, name)
    }

    /// Names `value`, with a number added if the name is taken. An instruction outside any
    /// function keeps the name as given until it is inserted.
    #[inline]
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        self.rename(value.into(), name.as_ref());
    }

    fn rename(&mut self, value: Value, name: &[u8]) {
        let nameable = value.as_global().is_some() || value.is_local();
        if self.name(value) == name || !nameable || self.ty(value) == Type::VOID {
            return;
        }
        let limit = if value.is_local() { MAX_LOCAL_NAME } else { usize::MAX };
        let start = self.name_bytes.len() as u32;
        self.name_bytes.extend_from_slice(&name[..name.len().min(limit)]);
        self.assign_name(value, Run { start, len: self.name_bytes.len() as u32 - start });
    }

    /// Moves the name of `from` to `value`, leaving `from` unnamed.
    pub fn take_name(&mut self, value: impl Into<Value>, from: impl Into<Value>) {
        let (value, from) = (value.into(), from.into());
        if value == from {
            return;
        }
        let name = self.header(from).name;
        self.assign_name(from, Run::default());
        if value.as_global().is_some() || (value.is_local() && self.ty(value) != Type::VOID) {
            self.assign_name(value, name);
        }
    }

    /// Frees the names of all instructions and blocks.
    pub(crate) fn unregister_names_of_body(&mut self, function: Function) {
        let names = &mut self.functions[function.index()].1.names;
        names.entries.retain(|entry| entry.value.as_arg().is_some());
    }

    fn assign_name(&mut self, value: Value, name: Run) {
        self.unregister_name(value);
        self.header_mut(value).name = name;
        self.register_name(value);
        self.touch(value);
        if let Some(function) = value.as_function() {
            let name = self.name(function);
            let intrinsic = name.starts_with(b"llvm.").then(|| Intrinsic::lookup(name)).flatten();
            self[function].intrinsic = intrinsic;
        }
    }

    /// The table for the scope that `value` is in now, if it is named, and the bytes of all names.
    #[inline]
    fn scope_of(&mut self, value: Value) -> Option<(&mut NameTable, &mut Vec<u8>)> {
        let table = if !self.has_name(value) {
            return None;
        } else if value.as_global().is_some() {
            &mut self.global_names
        } else {
            let function = self.function_of(value)?;
            &mut self.functions[function.index()].1.names
        };
        Some((table, &mut self.name_bytes))
    }

    /// Call before `value` leaves its scope.
    pub(crate) fn unregister_name(&mut self, value: Value) {
        let name = self.header(value).name;
        if let Some((table, pool)) = self.scope_of(value) {
            table.remove(&pool[name.range()], value);
        }
    }

    /// Call after `value` has entered a scope.
    #[inline]
    pub(crate) fn register_name(&mut self, value: Value) {
        let name = self.header(value).name;
        if self.scope_of(value).is_some_and(|(table, pool)| !table.insert(pool, name, value)) {
            self.register_with_suffix(value, name);
        }
    }

    fn register_with_suffix(&mut self, value: Value, mut stem: Run) {
        // PTX does not allow a dot in a symbol.
        let dotted = !value.is_local() && !Triple::parse(&self.triple).is_nvptx();
        let Some((table, pool)) = self.scope_of(value) else { return };
        let start = pool.len();
        let name = loop {
            table.last_suffix += 1;
            pool.truncate(start);
            pool.extend_from_within(stem.range());
            pool.extend(dotted.then_some(b'.'));
            pool.extend_from_slice(itoa::Buffer::new().format(table.last_suffix).as_bytes());
            let name = Run { start: start as u32, len: (pool.len() - start) as u32 };
            if value.is_local() && name.len > MAX_LOCAL_NAME as u32 {
                stem.len -= name.len - MAX_LOCAL_NAME as u32;
            } else if table.insert(pool, name, value) {
                break name;
            }
        };
        self.header_mut(value).name = name;
    }
}
