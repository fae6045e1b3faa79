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
    /// The parameter whose buffer was too short, if that is what went wrong.
    pub short_buffer: Option<usize>,
    /// The lane at fault, until the place is known.
    pub(crate) lane: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Undefined,
    /// The program itself called for an end, with `llvm.trap` or the like.
    Trap,
    NotModelled,
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub inst: Inst,
    pub group: [u32; 3],
    pub wave: u32,
    pub lane: u32,
}

impl Stop {
    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            cause,
            message: message.into(),
            place: None,
            related: None,
            short_buffer: None,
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
        let Some(flaw) = value.flaw() else { return Ok(()) };
        let mut stop = Self::undefined(format!("{deed} {flaw}"));
        stop.related = value.origin.map(|origin| ("that value was made here", origin));
        Err(stop)
    }

    pub(crate) fn in_lane(mut self: Box<Self>, lane: u32) -> Box<Self> {
        self.lane.get_or_insert(lane);
        self
    }
}
