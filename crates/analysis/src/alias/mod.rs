//! Whether two places in memory overlap, and what an instruction may do to one.
//!
//! Each [`Layer`] of the [`AliasStack`] is asked in turn, until one knows.

mod basic;
mod branching;
pub mod captures;
mod effects;
mod linear;
mod location;
pub mod objects;
mod offsets;
mod scopes;
mod spaces;
pub mod types;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavepass_ir::{AttrKind, Captured, Function, Inst, Module, Triple, Value};
use wavepass_target::Memories;

use self::basic::Answers;
pub use self::effects::access_through;
pub use self::location::{Location, Size, Tags};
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
    /// The target's address spaces.
    Spaces(Memories),
}

/// The layers to ask, in order.
#[derive(Clone, Debug, Default)]
pub struct AliasStack(SmallVec<[Layer; 4]>);

impl AliasStack {
    /// Reads the value of `-aa-pipeline`, or gives the name that it cannot take.
    pub fn parse<'a>(text: &'a str, triple: &Triple) -> Result<Self, &'a str> {
        use Layer::{Basic, Scopes, Spaces, Types};
        let memories = Memories::of(triple);
        if text == "default" {
            return Ok(Self(match memories {
                Some(Memories::Amdgpu) => [Basic, Scopes, Types, Spaces(Memories::Amdgpu)].into(),
                Some(Memories::Nvptx) => [Spaces(Memories::Nvptx), Basic, Scopes, Types].into(),
                None => [Basic, Scopes, Types].into_iter().collect(),
            }));
        }
        // LLVM asks `globals-aa` only after `require<globals-aa>`, which wavepass refuses.
        let names = text.split_terminator(',').filter(|&name| name != "globals-aa");
        let layers = names.map(|name| match (name, memories) {
            ("basic-aa", _) => Ok(Basic),
            ("scoped-noalias-aa", _) => Ok(Scopes),
            ("tbaa", _) => Ok(Types),
            ("amdgpu-aa", Some(own @ Memories::Amdgpu))
            | ("nvptx-aa", Some(own @ Memories::Nvptx)) => Ok(Spaces(own)),
            _ => Err(name),
        });
        layers.collect::<Result<_, _>>().map(Self)
    }

    /// The answers are remembered, so make this anew after any edit.
    pub fn ask<'a>(&'a self, m: &'a Module, function: Function, query: Query<'a>) -> Aliasing<'a> {
        let (answers, captured) = Default::default();
        Aliasing {
            m,
            function,
            query,
            layers: &self.0,
            answers,
            captured,
            depth: 0,
            crosses_trips: false,
        }
    }
}

/// Answers questions on the memory of one function.
pub struct Aliasing<'a> {
    m: &'a Module,
    function: Function,
    query: Query<'a>,
    layers: &'a [Layer],
    answers: Answers,
    captured: FxHashMap<Value, Captured>,
    depth: u32,
    /// Whether the two pointers may be from different trips round a cycle.
    crosses_trips: bool,
}

impl Aliasing<'_> {
    pub fn overlap(&mut self, a: Location, b: Location) -> Overlap {
        self.overlap_at(a, b, None)
    }

    /// As [`overlap`](Self::overlap), with what is assumed at `context`.
    fn overlap_at(&mut self, a: Location, b: Location, context: Option<Inst>) -> Overlap {
        let mut answer = Overlap::Unknown;
        self.depth += 1;
        for &layer in self.layers {
            answer = match layer {
                Layer::Basic => self.basic_overlap(a, b, context),
                Layer::Scopes => Overlap::none_if(scopes::are_apart(self.m, a.tags, b.tags)),
                Layer::Types => Overlap::none_if(self.are_types_apart(a.tags, b.tags)),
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
        self.layers.contains(&layer)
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
