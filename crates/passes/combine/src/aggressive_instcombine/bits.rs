//! Idioms of shifts and masks.

use wavepass_analysis::Query;
use wavepass_ir::{ApInt, IntPredicate};

use crate::rewriter::prelude::*;

/// How many operations of a tree of `and` or `or` are looked at.
const MAX_TERMS: usize = 512;

/// The value whose bits are combined by the tree of `op` at `top`, which bits those are, and
/// whether the tree masks its result to one bit.
fn combined_bits(m: &Module, op: BinOp, top: Value) -> Option<(Value, ApInt, bool)> {
    let (mut source, mut mask, mut is_masked) = (None, ApInt::zero(m.width(top)), false);
    let mut pending = vec![top];
    for _ in 0..MAX_TERMS {
        let Some(term) = pending.pop() else { return Some((source?, mask, is_masked)) };
        match m.as_binary(term).filter(|&(found, ..)| found == op) {
            Some((And, x, one)) if m.is_one(one) => {
                is_masked = true;
                pending.push(x);
            }
            Some((_, x, y)) => pending.extend([y, x]),
            None => {
                let (x, bit) =
                    find!(m, term, lshr(x, int(bit)) => (x, bit.limited(u32::MAX.into()) as u32))
                        .unwrap_or((term, 0));
                (*source.get_or_insert(x) == x && bit < mask.bits())
                    .then(|| mask.set_bit(bit, true))?;
            }
        }
    }
    None
}

/// `(x >> 1 | x >> 3) & 1` → `zext (x & 10) != 0`, and the same with `and` for all bits
#[rule]
pub fn test_bits_at_once(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        binary(And, once(and(_, _)), _)
        | binary(And, _, once(and(_, _)))
        | binary(And, once(or(_, _)), 1) => {
            let needs_all = is!(r, value, and(once(and(_, _)), _));
            let (x, mask, _) = match needs_all {
                true => combined_bits(r, And, value).filter(|found| found.2)?,
                false => combined_bits(r, Or, r.operand(value, 0))?,
            };
            let (ty, mut b) = (r.ty(value), r.build());
            let (mask, zero) = (b.const_int(ty, mask), b.null(ty));
            let chosen = b.binary(And, x, mask, "");
            let test = if needs_all {
                b.icmp(IntPredicate::Eq, chosen, mask, "")
            } else {
                b.icmp(IntPredicate::Ne, chosen, zero, "")
            };
            Some(b.int_cast(test, ty, false, ""))
        }
    }
}

/// `n == 0 ? x : x << n | y >> (width - n)`, as a branch → `fshl(x, y, n)`
#[rule]
pub fn unguard_funnel_shift(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        phi(phi)
            if r.operands(phi).len() == 2
                && r.is_int_like(r.ty(phi))
                && r.width(value).is_power_of_two() =>
        {
            let width = Some(r.width(value));
            let (side, intrinsic, mut args) = [0, 1].into_iter().find_map(|side| {
                let (shifted, plain) = (r.operand(phi, side), r.operand(phi, 1 - side));
                find!(r, shifted, once(or(shl(&plain, n), lshr(y, sub(int(w), n)))) if w.to_u32() == width => (side, Intrinsic::FSHL, [plain, y, n]))
                    .or_else(|| find!(r, shifted, once(or(shl(x, sub(int(w), n)), lshr(&plain, n))) if w.to_u32() == width => (side, Intrinsic::FSHR, [x, plain, n])))
            })?;
            let (block, guard, amount) =
                (r.block_of(phi), r.terminator(r.incoming_block(phi, 1 - side)), args[2]);
            let (test, yes, no) = r.as_conditional_branch(guard)?;
            (is!(r, test, icmp(Eq, &amount, 0))
                && (yes, no) == (block, r.incoming_block(phi, side))
                && args[..2].iter().all(|&arg| r.dominators.dominates_inst(r, arg, guard)))
            .then_some(())?;
            // The branch kept poison in the other operand from the result.
            let other = usize::from(intrinsic == Intrinsic::FSHL);
            let must_freeze =
                args[0] != args[1] && !Query::default().facts(r).is_never_poison(args[other]);
            let (ty, position) = (r.ty(phi), r.first_insertion_point(block));
            let mut b = r.build_at(position);
            if must_freeze {
                args[other] = b.freeze(args[other], "").into();
            }
            Some(b.call_intrinsic(intrinsic, &[ty], &args, "").into())
        }
    }
}

/// The sums of pairs, nibbles and bytes of the bits of `x` → `ctpop x`
#[rule]
pub fn recognize_popcount(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        lshr(
            mul(and(add(lshr(nibbles, int(four)), nibbles), int(low_nibbles)), int(ones)),
            int(top),
        ) => {
            let bits = Some(r.width(value))
                .filter(|bits| (16..=128).contains(bits) && bits.is_multiple_of(8))?;
            let each_byte = |byte| ApInt::splat(bits, &ApInt::new(8, byte));
            (four.to_u32() == Some(4)
                && top.to_u32() == Some(bits - 8)
                && low_nibbles == each_byte(0x0f)
                && ones == each_byte(1))
            .then_some(())?;
            let pairs = find!(r, nibbles, add(and(pairs, int(j)), and(lshr(pairs, int(two)), int(k)))
                if two.to_u32() == Some(2) && j == k && k == each_byte(0x33) => pairs)?;
            let (x, half, mask) =
                find!(r, pairs, sub(x, and(half @ lshr(x, 1), int(mask))) => (x, half, mask))?;
            let is_complete = mask.is_subset_of(&each_byte(0x55))
                && Query::default().facts(r).is_masked_zero(half, &each_byte(0x55).xor(&mask));
            let ty = r.ty(value);
            is_complete.then(|| r.build().call_intrinsic(Intrinsic::CTPOP, &[ty], &[x], "").into())
        }
    }
}

/// A tree of `or` without the lossless shifts of its terms, if it has any.
fn without_shifts(r: &mut Rewriter, tree: Value, depth: usize) -> Option<Value> {
    let terms = find!(r, tree, once(binary(Or, x, y)) if depth < MAX_TERMS / 4 => [x, y])?;
    let [x, y] = terms.map(|term| {
        find!(r, term, nsw(shl(x, _)) | nuw(shl(x, _)) => x)
            .or_else(|| without_shifts(r, term, depth + 1))
            .unwrap_or(term)
    });
    ([x, y] != terms).then(|| r.build().binary(Or, x, y, ""))
}

/// `(x <<nuw n | y) == 0` → `(x | y) == 0`
#[rule]
pub fn unshift_tested_terms(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        icmp(predicate @ (Eq | Ne), tree @ or(_, _), zero @ 0) => {
            if let Some(joined) = super::loads::join_loads(r, tree) {
                r.replace_all_uses(tree, joined);
                return Some(value);
            }
            let tree = without_shifts(r, tree, 0)?;
            Some(r.build().icmp(predicate, tree, zero, ""))
        }
    }
}
