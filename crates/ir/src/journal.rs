//! Tells an analysis that outlives edits which of a function's values were replaced or erased.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{Function, Inst, Module, Value};

pub enum Change {
    /// `users` are those that `old` had.
    Replaced {
        old: Value,
        new: Value,
        users: Vec<Inst>,
    },
    Erased(Inst),
}

#[derive(Default)]
pub struct Journal(RefCell<Vec<Change>>);

impl Journal {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// The changes since the last call, oldest first.
    pub fn take(&self) -> Vec<Change> {
        self.0.take()
    }
}

impl Module {
    /// Writes the changes to `function` into `journal`, for as long as that exists.
    pub fn keep_journal(&mut self, function: Function, journal: &Rc<Journal>) {
        self.functions[function.index()].1.journal = Rc::downgrade(journal);
    }

    fn journal_for(&self, value: Value) -> Option<Rc<Journal>> {
        self[self.function_of(value)?].journal.upgrade()
    }

    pub(crate) fn note_replacement(&self, old: Value, new: Value) {
        if let Some(journal) = self.journal_for(old) {
            let users = self.inst_users(old).collect();
            journal.0.borrow_mut().push(Change::Replaced { old, new, users });
        }
    }

    pub(crate) fn note_erasure_of_body(&self, function: Function) {
        if let Some(journal) = self[function].journal.upgrade() {
            journal.0.borrow_mut().extend(self.function_insts(function).map(Change::Erased));
        }
    }

    pub(crate) fn note_erasure(&self, inst: Inst) {
        if let Some(journal) = self.journal_for(inst.into()) {
            journal.0.borrow_mut().push(Change::Erased(inst));
        }
    }
}
