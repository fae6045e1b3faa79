//! Why a run did not reach its end.

use wavepass_ir::Inst;

use crate::Scalar;

pub type Stopping<T = ()> = Result<T, Box<Stop>>;

#[derive(Clone, Debug)]
pub struct Stop {
    pub cause: Cause,
    /// What happened, as the start of a sentence in lower case.
    pub message: String,
    pub place: Option<Place>,
    /// Another instruction that had a part in it, and which.
    pub related: Option<(&'static str, Inst)>,
    pub(crate) detail: Detail,
    /// Whether an operand at fault could have had another value.
    pub(crate) is_open: bool,
    /// The lane at fault, until the place is known.
    pub(crate) lane: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Undefined,
    /// The program itself called for an end, with `llvm.trap` or the like.
    Trap,
    /// A wave has been shown never to end.
    Endless,
    NotModelled,
    Limit,
}

/// The kinds of fault after which it is worth running again in another way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    OutOfBounds,
    /// An access lay past the end of a parameter's buffer, which would need this many bytes.
    ShortBuffer {
        parameter: usize,
        bytes: u64,
    },
    /// One side of a race is a load, whose value may never be used.
    RacingLoad,
}

/// One lane at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub inst: Inst,
    /// Counted through the grid, along x first.
    pub group: u32,
    pub wave: u32,
    pub lane: u32,
    /// How many instructions the wave had run before.
    pub row: u32,
}

impl Stop {
    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            cause,
            message: message.into(),
            place: None,
            related: None,
            detail: Detail::None,
            is_open: false,
            lane: None,
        })
    }

    pub(crate) fn undefined(message: impl Into<String>) -> Box<Self> {
        Self::new(Cause::Undefined, message)
    }

    pub(crate) fn not_modelled(thing: impl Into<String>) -> Box<Self> {
        Self::new(Cause::NotModelled, thing)
    }

    /// `deed` is such as "a branch on", and is undefined for poison and `undef`.
    #[inline]
    pub(crate) fn unless_defined(deed: &str, value: &Scalar) -> Stopping {
        if value.is_defined() { Ok(()) } else { Err(Self::flawed(deed, value)) }
    }

    #[cold]
    pub(crate) fn flawed(deed: &str, value: &Scalar) -> Box<Self> {
        let flaw = value.flaw().unwrap_or_default();
        let mut stop = Self::undefined(format!("{deed} {flaw}"));
        stop.related = value.origin.map(|origin| ("that value was made here", origin));
        stop.is_open = value.is_loose();
        stop
    }

    pub(crate) fn limit(message: impl Into<String>) -> Box<Self> {
        Self::new(Cause::Limit, message)
    }

    pub(crate) fn in_lane(mut self: Box<Self>, lane: u32) -> Box<Self> {
        self.lane.get_or_insert(lane);
        self
    }
}
