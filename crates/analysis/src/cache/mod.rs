//! Keeps the results of analyses until a pass outdates them, or what they were computed from.
//!
//! What is cached changes LLVM's output, since some passes use an analysis only if it is there. So
//! a result is kept and dropped just when LLVM's is.

mod preserved;
#[cfg(test)]
mod tests;
mod trees;

use std::any::Any;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{Function, Module};

use self::preserved::Kind;
pub use self::preserved::{Preserved, Reads};
use crate::alias::AliasStack;

/// What an analysis is of: a [`Function`], or the [`WholeModule`].
pub trait Subject: Copy {
    fn function(self) -> Option<Function>;
    fn from_function(function: Option<Function>) -> Option<Self>;
}

#[derive(Clone, Copy, Debug)]
pub struct WholeModule;

impl Subject for Function {
    fn function(self) -> Option<Function> {
        Some(self)
    }

    fn from_function(function: Option<Function>) -> Option<Self> {
        function
    }
}

impl Subject for WholeModule {
    fn function(self) -> Option<Function> {
        None
    }

    fn from_function(_: Option<Function>) -> Option<Self> {
        Some(Self)
    }
}

/// Something computed from the IR.
pub trait Analysis: Any {
    type Of: Subject;
    /// The name in `require<...>`.
    const NAME: &'static str;
    const READS: Reads;

    /// The result goes when any analysis that this [gets](Analyses::get) goes.
    fn compute(module: &Module, subject: Self::Of, analyses: &mut Analyses) -> Self;

    /// Whether a result that passes have kept says what a `fresh` one does.
    fn agrees_with(&self, fresh: &Self, module: &Module, subject: Self::Of) -> bool;
}

/// The cache. Results are shared, so a pass can hold one while it edits the module.
#[derive(Default)]
pub struct Analyses {
    /// For the analyses that ask about aliasing.
    pub aliases: AliasStack,
    /// Each list has an analysis after its inputs. The module's are under `None`.
    entries: FxHashMap<Option<Function>, Vec<Entry>>,
    /// The inputs so far of each analysis that is being computed, innermost last.
    computing: Vec<Inputs>,
}

type Inputs = SmallVec<[(Option<Function>, Kind); 2]>;

struct Entry {
    kind: Kind,
    name: &'static str,
    inputs: Inputs,
    /// `None` while a pass has taken it out.
    result: Option<Rc<dyn Any>>,
    is_true: fn(&dyn Any, &Module, Option<Function>) -> bool,
}

impl Analyses {
    /// The cached result, or else a new one, which is then cached.
    pub fn get<A: Analysis>(&mut self, module: &Module, subject: A::Of) -> Rc<A> {
        let result = self.consult(module, subject);
        if let Some(inputs) = self.computing.last_mut() {
            inputs.push((subject.function(), Kind::of::<A>()));
        }
        result
    }

    /// As [`get`](Self::get), for an analysis whose result stays true when this one goes.
    pub fn consult<A: Analysis>(&mut self, module: &Module, subject: A::Of) -> Rc<A> {
        if let Some(result) = self.cached(subject) {
            return result;
        }
        self.computing.push(Inputs::new());
        let result = Rc::new(A::compute(module, subject, self));
        let inputs = self.computing.pop().unwrap_or_default();
        let entry = self.entry::<A>(subject);
        (entry.inputs, entry.result) = (inputs, Some(result.clone() as Rc<dyn Any>));
        result
    }

    /// The result, only if an earlier pass left it.
    pub fn cached<A: Analysis>(&self, subject: A::Of) -> Option<Rc<A>> {
        let entries = self.entries.get(&subject.function())?;
        let entry = entries.iter().find(|entry| entry.kind == Kind::of::<A>())?;
        entry.result.clone()?.downcast().ok()
    }

    /// Takes the result out to update it. [`put`](Self::put) it back, and name it in
    /// [`Preserved::and`], to keep it for later passes.
    pub fn take<A: Analysis + Clone>(&mut self, module: &Module, subject: A::Of) -> A {
        let result = self.get(module, subject);
        self.entry::<A>(subject).result = None;
        Rc::unwrap_or_clone(result)
    }

    /// As [`take`](Self::take), but only if an earlier pass left the result.
    pub fn take_cached<A: Analysis + Clone>(&mut self, subject: A::Of) -> Option<A> {
        let result = self.cached(subject)?;
        self.entry::<A>(subject).result = None;
        Some(Rc::unwrap_or_clone(result))
    }

    pub fn put<A: Analysis>(&mut self, subject: A::Of, result: A) {
        self.entry::<A>(subject).result = Some(Rc::new(result));
    }

    fn entry<A: Analysis>(&mut self, subject: A::Of) -> &mut Entry {
        let (entries, kind) =
            (self.entries.entry(subject.function()).or_default(), Kind::of::<A>());
        let index = entries.iter().position(|entry| entry.kind == kind).unwrap_or(entries.len());
        if index == entries.len() {
            let (inputs, is_true) = (Inputs::new(), is_true::<A>);
            entries.push(Entry { kind, name: A::NAME, inputs, result: None, is_true });
        }
        &mut entries[index]
    }

    pub fn forget<A: Analysis>(&mut self, subject: A::Of) {
        self.retain(subject.function(), |kind| kind != Kind::of::<A>());
    }

    /// Drops what a change to `function` has outdated.
    pub fn invalidate(&mut self, function: Function, preserved: &Preserved) {
        self.retain(Some(function), |kind| preserved.keeps(kind));
    }

    /// Drops what a module pass has outdated. As in LLVM, that is all that is known of every
    /// function, unless the pass has seen to those itself.
    pub fn invalidate_module(&mut self, preserved: &Preserved) {
        if !preserved.keeps_functions() {
            self.entries.retain(|function, _| function.is_none());
        }
        self.retain(None, |kind| preserved.keeps(kind));
    }

    fn retain(&mut self, function: Option<Function>, keep: impl Fn(Kind) -> bool) {
        let Some(entries) = self.entries.get_mut(&function) else { return };
        let mut gone = Inputs::new();
        let is_outdated = |entry: &Entry| entry.result.is_none() || !keep(entry.kind);
        drop_with_dependents(entries, function, &mut gone, is_outdated);
        if function.is_none() && !gone.is_empty() {
            self.entries.retain(|&function, entries| {
                drop_with_dependents(entries, function, &mut gone.clone(), |_| false);
                !entries.is_empty()
            });
        }
    }

    /// The name of a `wanted` analysis whose cached result is no longer true. It computes each anew.
    pub fn find_stale(
        &self,
        module: &Module,
        function: Option<Function>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Option<&'static str> {
        let is_stale = |entry: &&Entry| {
            entry.result.as_deref().is_some_and(|it| !(entry.is_true)(it, module, function))
        };
        let mut entries = self.entries.get(&function)?.iter().filter(|entry| wanted(entry.name));
        entries.find(is_stale).map(|entry| entry.name)
    }
}

fn drop_with_dependents(
    entries: &mut Vec<Entry>,
    function: Option<Function>,
    gone: &mut Inputs,
    is_outdated: impl Fn(&Entry) -> bool,
) {
    entries.retain(|entry| {
        let goes = is_outdated(entry) || entry.inputs.iter().any(|input| gone.contains(input));
        gone.extend(goes.then_some((function, entry.kind)));
        !goes
    });
}

fn is_true<A: Analysis>(result: &dyn Any, module: &Module, function: Option<Function>) -> bool {
    let (Some(kept), Some(subject)) = (result.downcast_ref::<A>(), A::Of::from_function(function))
    else {
        return false;
    };
    kept.agrees_with(&A::compute(module, subject, &mut Analyses::default()), module, subject)
}
