//! Keeping metadata and debug records true when the values that they mention are replaced or
//! erased. These mentions are not uses.

use super::{Md, Metadata};
use crate::{Module, Record, Value};

/// Something that mentions a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watcher {
    /// The [`Metadata::Value`] that wraps it.
    Wrapper(Md),
    Record(Record),
}

impl Module {
    /// `value` as metadata.
    pub fn md_value(&mut self, value: Value) -> Md {
        self.wrapper_of(value).unwrap_or_else(|| {
            let md = self.metadata.push(Metadata::Value(value));
            self.watch(value, Watcher::Wrapper(md));
            md
        })
    }

    pub fn md_int(&mut self, ty: crate::Type, value: u64) -> Md {
        let constant = self.const_u64(ty, value);
        self.md_value(constant)
    }

    /// Whether metadata or a debug record may mention `value`.
    #[inline]
    pub fn is_used_by_metadata(&self, value: impl Into<Value>) -> bool {
        self.header(value.into()).in_metadata
    }

    pub(crate) fn watchers(&self, value: Value) -> &[Watcher] {
        let listed = self.is_used_by_metadata(value).then(|| self.metadata.watchers.get(&value));
        listed.flatten().map_or(&[], |watchers| watchers)
    }

    fn wrapper_of(&self, value: Value) -> Option<Md> {
        self.watchers(value).iter().find_map(|watcher| match *watcher {
            Watcher::Wrapper(md) => Some(md),
            Watcher::Record(_) => None,
        })
    }

    pub(crate) fn watch(&mut self, value: Value, watcher: Watcher) {
        // Plain data is never replaced, so only its wrapper is worth finding again.
        if self.lists_uses(value) || matches!(watcher, Watcher::Wrapper(_)) {
            self.header_mut(value).in_metadata = true;
            self.metadata.watchers.entry(value).or_default().push(watcher);
        }
    }

    pub(crate) fn unwatch(&mut self, value: Value, watcher: Watcher) {
        if let Some(watchers) = self.metadata.watchers.get_mut(&value)
            && let Some(index) = watchers.iter().rposition(|&other| other == watcher)
        {
            watchers.remove(index);
        }
    }

    pub(super) fn note_holder(&mut self, operand: Md, node: Md) {
        if self.md_as_value(operand).is_some_and(|value| self.lists_uses(value)) {
            self.metadata.holders.entry(operand).or_default().push(node);
        }
    }

    fn take_watchers(&mut self, value: Value) -> impl Iterator<Item = Watcher> + use<> {
        let watched = std::mem::take(&mut self.header_mut(value).in_metadata);
        watched.then(|| self.metadata.watchers.remove(&value)).flatten().into_iter().flatten()
    }

    /// Makes the metadata and debug records that mention `old` mention `new`. Uses stay.
    pub fn replace_in_metadata(&mut self, old: Value, new: Value) {
        if old == new || !self.is_used_by_metadata(old) {
            return;
        }
        for watcher in self.take_watchers(old) {
            match watcher {
                Watcher::Record(record) => self.repoint_record(record, old, new),
                Watcher::Wrapper(md) => {
                    self.metadata.all[md.index()] = Metadata::Value(new);
                    if let Some(existing) = self.wrapper_of(new) {
                        self.replace_in_holders(md, Some(existing));
                    }
                }
            }
            self.watch(new, watcher);
        }
    }

    /// For an erased constant or global: nodes get `null` in its place, and records poison.
    pub(crate) fn remove_from_metadata(&mut self, value: Value) {
        if self.is_used_by_metadata(value) {
            if let Some(wrapper) = self.wrapper_of(value) {
                self.replace_in_holders(wrapper, None);
            }
            let poison = self.poison(self.ty(value));
            self.replace_in_metadata(value, poison);
        }
    }

    fn replace_in_holders(&mut self, old: Md, new: Option<Md>) {
        for node in self.metadata.holders.remove(&old).unwrap_or_default() {
            if new.is_none() {
                // LLVM stops uniquing a node that has lost a constant.
                self.metadata.unregister(node);
                self.metadata.make_distinct(node);
            }
            if let Some(index) = self.md_operands(node).iter().position(|&md| md == Some(old)) {
                self.set_md_operand(node, index, new);
            }
        }
    }

    /// Changes a node in place, for all who hold it. A uniqued node that then equals another one,
    /// or holds itself, becomes distinct.
    pub fn set_md_operand(&mut self, node: Md, index: usize, operand: Option<Md>) {
        let Some(&data) = self.as_node(node) else { return };
        let store = &mut self.metadata;
        if !data.distinct {
            store.unregister(node);
        }
        store.operands[data.operands.range()][index] = operand;
        if !data.distinct && store.reregister(node).is_some() {
            store.make_distinct(node);
        }
        if let Some(operand) = operand {
            self.note_holder(operand, node);
        }
    }
}
