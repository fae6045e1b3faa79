//! The uses of an alloca, and what may stand in the way of moving it.

use std::borrow::Cow;

use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{Inst, Module, Op, Use, Value};

#[derive(PartialEq)]
pub(super) struct Obstacle {
    pub culprit: Option<Inst>,
    /// It goes on from the culprit, if there is one.
    pub text: Cow<'static, str>,
}

impl Obstacle {
    pub fn at(culprit: Inst, text: &'static str) -> Self {
        Self { culprit: Some(culprit), text: text.into() }
    }

    pub fn plain(text: impl Into<Cow<'static, str>>) -> Self {
        Self { culprit: None, text: text.into() }
    }
}

pub(super) const ESCAPES: &str = "takes its address, which cannot be followed from there";

/// Each use of the alloca and of the pointers made from it, if it can move at all.
pub(super) fn collect_uses(m: &Module, alloca: Inst) -> Result<Vec<Use>, Obstacle> {
    if !m.is_static_alloca(alloca) {
        return Err(Obstacle::plain("it is outside the entry block, or its size is not constant"));
    }
    if m.as_u64(m.operand(alloca, 0)) != Some(1) {
        return Err(Obstacle::plain("it has a count of elements, where an array type would do"));
    }
    let (mut pending, mut uses) = (vec![alloca], Vec::new());
    while let Some(pointer) = pending.pop() {
        for slot in m.uses(pointer) {
            let Some(user) = m.user(slot).as_inst() else { continue };
            let stays_within = match (m[user].op, m.operands(user)) {
                (Op::Store(_), _) if m.operand_index(slot) == 0 => {
                    return Err(Obstacle::at(user, "stores its address"));
                }
                (Op::Gep(_), _) | (Op::Phi, [_]) => Some(true),
                (Op::Select, &[_, a, b]) | (Op::Phi, &[a, b]) => {
                    Some(are_both_within(m, alloca, pointer.into(), [a, b]))
                }
                (Op::Phi, _) => return Err(Obstacle::at(user, "joins more than two pointers")),
                _ => None,
            };
            match stays_within {
                Some(true) => pending.push(user),
                Some(false) => return Err(Obstacle::at(user, "may also point to something else")),
                None => {}
            }
            uses.push(slot);
        }
    }
    Ok(uses)
}

/// Whether the one of `pair` that is not `known` to point into `alloca` does so too, or is null.
pub(super) fn are_both_within(m: &Module, alloca: Inst, known: Value, pair: [Value; 2]) -> bool {
    let other = if pair[0] == known { pair[1] } else { pair[0] };
    m.is_null(other) || underlying_object(m, other) == alloca
}
