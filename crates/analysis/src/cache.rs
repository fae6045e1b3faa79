//! Keeps the results of analyses until a pass says that it has outdated them.

use std::any::{Any, TypeId};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{DomTree, Function, Module, PostDomTree};

/// Something computed from one function.
pub trait FunctionAnalysis: Any {
    /// Whether the result depends only on the blocks and the edges between them.
    const CFG_ONLY: bool;

    fn compute(module: &Module, function: Function, analyses: &mut Analyses) -> Self;
}

impl FunctionAnalysis for DomTree {
    const CFG_ONLY: bool = true;

    fn compute(module: &Module, function: Function, _: &mut Analyses) -> Self {
        DomTree::new(module, function)
    }
}

impl FunctionAnalysis for PostDomTree {
    const CFG_ONLY: bool = true;

    fn compute(module: &Module, function: Function, _: &mut Analyses) -> Self {
        PostDomTree::new(module, function)
    }
}

/// The analyses that are still true after a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Preserved {
    scope: Scope,
    also: SmallVec<[TypeId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Nothing,
    Cfg,
    All,
}

impl Preserved {
    /// The pass changed nothing.
    pub fn all() -> Self {
        Self { scope: Scope::All, also: SmallVec::new() }
    }

    /// The pass changed instructions, but no block or edge.
    pub fn cfg() -> Self {
        Self { scope: Scope::Cfg, ..Self::all() }
    }

    /// The pass may have changed anything.
    pub fn none() -> Self {
        Self { scope: Scope::Nothing, ..Self::all() }
    }

    /// Adds an analysis that the pass kept up to date.
    pub fn and<A: FunctionAnalysis>(mut self) -> Self {
        self.also.push(TypeId::of::<A>());
        self
    }

    /// `self` if the pass changed something, and otherwise everything.
    pub fn if_changed(self, changed: bool) -> Self {
        if changed { self } else { Self::all() }
    }

    pub fn is_all(&self) -> bool {
        self.scope == Scope::All
    }

    fn keeps(&self, entry: &Entry) -> bool {
        self.is_all() || self.scope == Scope::Cfg && entry.cfg_only || self.also.contains(&entry.id)
    }
}

/// The cache. Results are shared, so a pass can hold one while it edits the module.
#[derive(Default)]
pub struct Analyses {
    by_function: FxHashMap<Function, Vec<Entry>>,
}

struct Entry {
    id: TypeId,
    cfg_only: bool,
    result: Rc<dyn Any>,
}

impl Analyses {
    /// The cached result, or else a new one, which is then cached.
    pub fn get<A: FunctionAnalysis>(&mut self, module: &Module, function: Function) -> Rc<A> {
        self.cached(function).unwrap_or_else(|| {
            let result = A::compute(module, function, self);
            self.put(function, result)
        })
    }

    /// The result, only if an earlier pass left it. Some of LLVM's passes do more when it is there.
    pub fn cached<A: FunctionAnalysis>(&self, function: Function) -> Option<Rc<A>> {
        let entries = self.by_function.get(&function)?;
        let entry = entries.iter().find(|entry| entry.id == TypeId::of::<A>())?;
        Rc::clone(&entry.result).downcast().ok()
    }

    /// Takes the result out to update it. [`put`](Self::put) it back, and name it in
    /// [`Preserved::and`], to keep it for later passes.
    pub fn take<A: FunctionAnalysis + Clone>(&mut self, module: &Module, function: Function) -> A {
        self.take_cached(function).unwrap_or_else(|| A::compute(module, function, self))
    }

    /// As [`take`](Self::take), but only if an earlier pass left the result.
    pub fn take_cached<A: FunctionAnalysis + Clone>(&mut self, function: Function) -> Option<A> {
        let result = self.cached(function)?;
        self.forget::<A>(function);
        Some(Rc::unwrap_or_clone(result))
    }

    /// Caches a result, in place of any older one.
    pub fn put<A: FunctionAnalysis>(&mut self, function: Function, result: A) -> Rc<A> {
        self.forget::<A>(function);
        let result = Rc::new(result);
        let entry = Entry { id: TypeId::of::<A>(), cfg_only: A::CFG_ONLY, result: result.clone() };
        self.by_function.entry(function).or_default().push(entry);
        result
    }

    pub fn forget<A: FunctionAnalysis>(&mut self, function: Function) {
        self.retain(function, |entry| entry.id != TypeId::of::<A>());
    }

    /// Drops what a change to `function` has outdated.
    pub fn invalidate(&mut self, function: Function, preserved: &Preserved) {
        self.retain(function, |entry| preserved.keeps(entry));
    }

    /// Drops what a change to any function has outdated.
    pub fn invalidate_all(&mut self, preserved: &Preserved) {
        self.by_function.retain(|_, entries| {
            entries.retain(|entry| preserved.keeps(entry));
            !entries.is_empty()
        });
    }

    fn retain(&mut self, function: Function, keep: impl Fn(&Entry) -> bool) {
        if let Some(entries) = self.by_function.get_mut(&function) {
            entries.retain(keep);
        }
    }
}
