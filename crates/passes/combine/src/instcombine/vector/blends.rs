//! Rules for blends: shuffles that take each lane from the same lane of either source.

use wavepass_ir::POISON_LANE;

use super::masks::Shuffle;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::shuffles::harmless_operand;

/// `shuffle(a, b, <4, 1>)` → `shuffle(b, a, <0, 5>)`
#[rule]
pub fn blend_first_from_left(c: &mut Combiner, value: Value) -> Outcome {
    let blend = Shuffle::blend(c, value).filter(|blend| !c.is_undef_like(blend.sources[1]))?;
    (blend.mask[0] == blend.count).then(|| blend.commute(c))?
}

/// `blend(x, blend(x, y))` → `blend(x, y)`
#[rule]
pub fn merge_blends(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, _, shuffle(_, _, _)) | shuffle(_, shuffle(_, _, _), _) => {
            let blend = Shuffle::blend(c, value)?;
            [blend.commuted(), blend].into_iter().find_map(|outer| {
                let inner = Shuffle::blend(c, outer.sources[1])
                    .filter(|inner| inner.sources.contains(&outer.sources[0]))?;
                let inner =
                    if inner.sources[0] == outer.sources[0] { inner } else { inner.commuted() };
                let mask = outer.remapped(|lane| {
                    lane.checked_sub(outer.count).map_or(lane, |lane| inner.mask[lane as usize])
                });
                Shuffle { mask, ..inner }.make(c)
            })
        }
    }
}

/// The blend of two constant operands of `op`, and the flags that the operation on it may keep.
fn blend_constants(
    c: &mut Combiner,
    op: BinOp,
    flags: Flags,
    [a, b]: [Value; 2],
    mask: &[u32],
    is_right: bool,
) -> Option<(Value, Flags)> {
    let mixed = c.shuffle(a, Some(b), mask);
    Some(match mask.contains(&POISON_LANE) {
        false => (mixed, flags),
        true if op.is_int_div_rem() || op.is_shift() => {
            (harmless_operand(c, op, mixed, is_right)?, flags)
        }
        true if op.is_float() => (mixed, flags - Flags::NNAN - Flags::NINF),
        true => (mixed, Flags::empty()),
    })
}

/// `blend(x * c, x)` → `x * blend(c, 1)`
#[rule]
pub fn blend_into_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, binary(_, x, _), x) | shuffle(_, x, binary(_, x, _)) => {
            let blend = Shuffle::blend(c, value)?;
            [blend.commuted(), blend].into_iter().find_map(
                |Shuffle { sources: [changed, x], mask, .. }| {
                    let (op, constant) =
                        find!(c, changed, binary(op, &x, imm(constant)) => (op, constant))?;
                    let identity = c
                        .right_identity(op, c.ty(x))
                        .filter(|_| !op.is_float() || c.facts().fp_class(x).is_never_nan())?;
                    let (mixed, flags) = blend_constants(
                        c,
                        op,
                        c.flags(changed),
                        [constant, identity],
                        &mask,
                        true,
                    )?;
                    if op.is_float() && flags.contains(Flags::NINF) {
                        c.warn_of_miscompile("`ninf` spreads to lanes that may be infinite");
                    }
                    c.make((op, flags), x, mixed)
                },
            )
        }
    }
}

/// `x op constant`, where a negation has no constant until it is respelled.
type Term = (BinOp, Value, Option<Value>);

fn as_term(m: &Module, value: Value) -> Option<Term> {
    find!(m, value, binary(op, x, imm(constant)) => (op, x, Some(constant)))
        .or_else(|| find!(m, value, neg(x) => (Sub, x, None)))
}

/// The same term with another operation, which may be that of the other side.
fn respelled(c: &mut Combiner, value: Value, (op, x, constant): Term) -> Option<Term> {
    match (op, constant) {
        (Shl, Some(amount)) => {
            let one = c.int(x, 1);
            Some((Mul, x, c.fold(Shl, one, amount)))
        }
        (Or, _) if c.has_flags(value, Flags::DISJOINT) => Some((Add, x, constant)),
        (Sub, None) => Some((Mul, x, Some(c.int(x, -1)))),
        _ => None,
    }
}

/// `blend(x + c1, y + c2)` → `blend(x, y) + blend(c1, c2)`
#[rule]
pub fn blend_before_operation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        shuffle(_, a @ binary(first, _, _), b @ binary(second, _, _))
            if !a.is_constant() && !b.is_constant() =>
        {
            let mask = Shuffle::blend(c, value)?.mask;
            let mirrored =
                |side| find!(c, side, binary(op, imm(constant), x) => (op, x, Some(constant)));
            let (is_right, (mut left, mut right)) = match mirrored(a).zip(mirrored(b)) {
                Some(terms) => (false, terms),
                None => (true, (as_term(c, a)?, as_term(c, b)?)),
            };
            let mut flags = c.flags(a) & c.flags(b);
            if is_right && first != second {
                match respelled(c, a, left) {
                    Some(term) => left = term,
                    None => right = respelled(c, b, right)?,
                }
                flags = match [first, second] {
                    [Shl, _] | [_, Shl] => flags - Flags::NSW,
                    // A disjoint `or` wraps in neither sense.
                    [_, Or] => c.flags(a),
                    _ => flags,
                };
            }
            let ((op, x, Some(j)), (other, y, Some(k))) = (left, right) else { return None };
            let may_trap =
                !is_right && mask.contains(&POISON_LANE) && (op.is_int_div_rem() || op.is_shift());
            (op == other && (x == y || (!may_trap && (c.has_one_use(a) || c.has_one_use(b)))))
                .then_some(())?;
            let (constant, flags) = blend_constants(c, op, flags, [j, k], &mask, is_right)?;
            let mixed = if x == y { x } else { c.shuffle(x, Some(y), &mask) };
            let (x, y) = if is_right { (mixed, constant) } else { (constant, mixed) };
            Some(Replaced(c.emit((op, flags), x, y)))
        }
    }
}
