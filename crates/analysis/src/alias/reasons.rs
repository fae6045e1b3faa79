//! Puts into words why an instruction may change a place in memory.

use wavepass_ir::{Inst, MemoryKind, Op, Ordering};

use super::objects::is_local;
use super::{Aliasing, Location, Overlap};
use crate::tracking::underlying_object;

impl Aliasing<'_> {
    /// Goes on from `writer`, whose effect on `location` is a write.
    pub fn why_it_may_write(&mut self, writer: Inst, location: Location) -> &'static str {
        let m = self.m;
        let object = underlying_object(m, location.pointer);
        let Some(own) = Location::of(m, writer) else {
            return match m[writer].op {
                Op::Fence { .. } => "is a fence, after which what other threads wrote may be seen",
                op if op.call_site().is_none() => "may write to any memory",
                _ if self.call_effects(writer).is_confined_to(MemoryKind::Argument) => {
                    "may write to it through an argument, which aliasing cannot tell apart from it"
                }
                _ if m.is_convergent(writer) => {
                    "is a convergent call that may write memory, as a barrier is: other threads may write meanwhile"
                }
                _ if is_local(m, object) => {
                    "is a call that may write to it, since its address has been given away"
                }
                _ => "is a call that may write to any memory, as far as its attributes say",
            };
        };
        let is_ordered = m[writer].op.access().is_some_and(|it| it.ordering > Ordering::Unordered);
        match self.overlap(own, location) {
            _ if is_ordered => {
                "is an ordered atomic, after which what other threads wrote may be seen"
            }
            _ if matches!(m[writer].op, Op::Load(_)) => "is volatile, and keeps its order",
            Overlap::Same => "writes to the same address",
            Overlap::Partial(_) => "writes some of the same bytes",
            _ if underlying_object(m, own.pointer) == object => {
                "may write to it: both point into one object, at a distance that is not known"
            }
            _ => {
                "may write to it: no `noalias`, address space or `!tbaa` tells the two pointers apart"
            }
        }
    }
}
