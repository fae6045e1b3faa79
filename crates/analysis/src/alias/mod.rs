//! Whether two places in memory overlap, and what an instruction may do to one.
//!
//! Each [`Layer`] of the [`AliasStack`] is asked in turn, until one knows.

mod basic;
mod branching;
pub mod captures;
mod effects;
mod globals;
mod linear;
mod location;
pub mod objects;
mod offsets;
mod oracle;
mod reasons;
mod scopes;
mod spaces;
pub mod types;

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;
use wavepass_ir::{AttrKind, Function, Inst, Module, Triple, Value};
use wavepass_target::Memories;

pub use self::effects::{access_through, pointer_operands};
use self::globals::Globals;
pub use self::location::{Location, Size, Tags};
pub use self::oracle::Oracle;
use self::oracle::{Held, Memo};
use crate::Query;

/// How two locations lie to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    Unknown,
    /// They overlap. If one holds the other, this is where the second starts in the first.
    Partial(Option<i32>),
    /// They start at the same address.
    Same,
}

impl Overlap {
    /// The answer with the locations the other way round.
    pub fn reversed(self) -> Self {
        match self {
            Self::Partial(offset) => Self::Partial(offset.map(i32::wrapping_neg)),
            other => other,
        }
    }

    fn none_if(apart: bool) -> Self {
        if apart { Self::None } else { Self::Unknown }
    }
}

/// One source of answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Distinct objects, offsets into one, phis and selects.
    Basic,
    /// `!alias.scope` and `!noalias`.
    Scopes,
    /// `!tbaa`.
    Types,
    /// Variables whose address goes nowhere, once [`AliasStack::survey_globals`] has found them.
    Globals,
    /// The target's address spaces.
    Spaces(Memories),
}

/// The layers to ask, in order. Its copies share what is known of globals.
#[derive(Clone)]
pub struct AliasStack {
    layers: SmallVec<[Layer; 8]>,
    globals: Rc<RefCell<Option<Rc<Globals>>>>,
    /// With more uses than this, a pointer counts as captured.
    pub max_uses: usize,
    /// How many writes MemorySSA's walker looks past.
    pub max_writes: u32,
    pub trusts_separate_storage: bool,
}

impl Default for AliasStack {
    fn default() -> Self {
        let (layers, globals) = Default::default();
        let (max_uses, max_writes) = (captures::MAX_USES, 100);
        Self { layers, globals, max_uses, max_writes, trusts_separate_storage: true }
    }
}

impl AliasStack {
    /// Reads the value of `-aa-pipeline`, or gives the name that it cannot take.
    pub fn parse<'a>(text: &'a str, triple: &Triple) -> Result<Self, &'a str> {
        let memories = Memories::of(triple);
        let text = match memories {
            _ if text != "default" => text,
            Some(Memories::Amdgpu) => "basic-aa,scoped-noalias-aa,tbaa,globals-aa,amdgpu-aa",
            Some(Memories::Nvptx) => "nvptx-aa,basic-aa,scoped-noalias-aa,tbaa,globals-aa",
            None => "basic-aa,scoped-noalias-aa,tbaa,globals-aa",
        };
        let layers = text.split_terminator(',').map(|name| match (name, memories) {
            ("basic-aa", _) => Ok(Layer::Basic),
            ("scoped-noalias-aa", _) => Ok(Layer::Scopes),
            ("tbaa", _) => Ok(Layer::Types),
            ("globals-aa", _) => Ok(Layer::Globals),
            ("amdgpu-aa", Some(own @ Memories::Amdgpu))
            | ("nvptx-aa", Some(own @ Memories::Nvptx)) => Ok(Layer::Spaces(own)),
            _ => Err(name),
        });
        Ok(Self { layers: layers.collect::<Result<_, _>>()?, ..Self::default() })
    }

    pub fn knows_globals(&self) -> bool {
        self.globals.borrow().is_some()
    }

    /// Finds out who touches each of the module's own variables. No edit outdates this.
    pub fn survey_globals(&self, m: &Module) {
        self.globals.replace(Some(Rc::new(Globals::new(m))));
    }

    pub fn forget_globals(&self) {
        self.globals.take();
    }

    /// The answers are remembered, so make this anew after any edit, or use an [`Oracle`].
    pub fn ask<'a>(&'a self, m: &'a Module, function: Function, query: Query<'a>) -> Aliasing<'a> {
        self.ask_with(m, function, query, Held::Own(Memo::default()))
    }

    fn ask_with<'a>(
        &'a self,
        m: &'a Module,
        function: Function,
        query: Query<'a>,
        memo: Held<'a>,
    ) -> Aliasing<'a> {
        let globals =
            self.globals.borrow().clone().filter(|_| self.layers.contains(&Layer::Globals));
        Aliasing { m, function, query, stack: self, globals, memo, depth: 0, crosses_trips: false }
    }
}

/// Answers questions on the memory of one function.
pub struct Aliasing<'a> {
    m: &'a Module,
    function: Function,
    query: Query<'a>,
    stack: &'a AliasStack,
    globals: Option<Rc<Globals>>,
    memo: Held<'a>,
    depth: u32,
    /// Whether the two pointers may be from different trips round a cycle.
    crosses_trips: bool,
}

impl<'a> Aliasing<'a> {
    pub fn module(&self) -> &'a Module {
        self.m
    }

    pub fn overlap(&mut self, a: Location, b: Location) -> Overlap {
        self.overlap_at(a, b, None)
    }

    pub fn is_same_address(&mut self, a: Value, b: Value) -> bool {
        let [a, b] = [a, b].map(|it| Location::new(it, Size::Exactly(1)));
        self.overlap(a, b) == Overlap::Same
    }

    /// As [`overlap`](Self::overlap), with what is assumed at `context`.
    fn overlap_at(&mut self, a: Location, b: Location, context: Option<Inst>) -> Overlap {
        let mut answer = Overlap::Unknown;
        self.depth += 1;
        for &layer in &self.stack.layers {
            answer = match layer {
                Layer::Basic => self.basic_overlap(a, b, context),
                Layer::Scopes => Overlap::none_if(scopes::are_apart(self.m, a.tags, b.tags)),
                Layer::Types => Overlap::none_if(self.are_types_apart(a.tags, b.tags)),
                Layer::Globals => Overlap::none_if(
                    (self.globals.as_ref())
                        .is_some_and(|it| it.are_apart(self.m, a.pointer, b.pointer, context)),
                ),
                Layer::Spaces(memories) => {
                    Overlap::none_if(spaces::are_apart(self.m, memories, a.pointer, b.pointer))
                }
            };
            if answer != Overlap::Unknown {
                break;
            }
        }
        self.depth -= 1;
        answer
    }

    fn has(&self, layer: Layer) -> bool {
        self.stack.layers.contains(&layer)
    }

    fn are_types_apart(&self, a: Tags, b: Tags) -> bool {
        self.trusts_types()
            && a.ty.zip(b.ty).is_some_and(|(a, b)| !types::compare(self.m, a, b).may_overlap)
    }

    /// The type sanitiser looks for the very accesses that break the rules.
    fn trusts_types(&self) -> bool {
        self.has(Layer::Types) && !self.m.function_has_attr(self.function, AttrKind::SanitizeType)
    }
}
