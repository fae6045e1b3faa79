//! What a pass says that it has left true.

use std::any::TypeId;

use smallvec::SmallVec;

use super::Analysis;

/// The analyses that are still true after a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Preserved {
    scope: Scope,
    also: SmallVec<[Kind; 2]>,
}

/// Each keeps all that those before it keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Nothing,
    Cfg,
    Functions,
    All,
}

/// An analysis, with the narrowest scope that keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    id: TypeId,
    kept_from: Scope,
}

impl Kind {
    pub fn of<A: Analysis>() -> Self {
        let kept_from = match A::READS {
            Reads::Cfg => Scope::Cfg,
            Reads::Function => Scope::Functions,
            Reads::Module => Scope::All,
        };
        Self { id: TypeId::of::<A>(), kept_from }
    }
}

/// What an analysis depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// The blocks of one function, and the edges between them.
    Cfg,
    Function,
    Module,
}

impl Preserved {
    /// The pass changed nothing.
    pub fn all() -> Self {
        Self { scope: Scope::All, also: SmallVec::new() }
    }

    /// A pass on several functions has itself dropped the analyses of those that it changed.
    pub fn functions() -> Self {
        Self { scope: Scope::Functions, ..Self::all() }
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
    pub fn and<A: Analysis>(mut self) -> Self {
        self.also.push(Kind::of::<A>());
        self
    }

    /// `self` if the pass changed something, and otherwise everything.
    pub fn if_changed(self, changed: bool) -> Self {
        if changed { self } else { Self::all() }
    }

    /// For a pass that, like LLVM's, never claims the graph, but only the analyses that it names.
    pub fn forget_cfg(&mut self) {
        self.scope = Scope::Nothing;
    }

    pub fn is_all(&self) -> bool {
        self.scope == Scope::All
    }

    /// Whether a function pass claims to have left every block and edge as it was.
    pub fn keeps_cfg(&self) -> bool {
        self.scope >= Scope::Cfg
    }

    /// Narrows this to what a later pass has preserved too.
    pub fn intersect(&mut self, other: &Self) {
        let named = self.also.iter().chain(&other.also).copied();
        let mut also = SmallVec::new();
        for kind in named.filter(|&kind| self.keeps(kind) && other.keeps(kind)) {
            if !also.contains(&kind) {
                also.push(kind);
            }
        }
        *self = Self { scope: self.scope.min(other.scope), also };
    }

    /// For a manager, which has dropped the analyses of each function as it went.
    pub fn with_functions(self) -> Self {
        Self { scope: self.scope.max(Scope::Functions), ..self }
    }

    pub(super) fn keeps_functions(&self) -> bool {
        self.scope >= Scope::Functions
    }

    pub(super) fn keeps(&self, kind: Kind) -> bool {
        self.scope >= kind.kept_from || self.also.contains(&kind)
    }
}
