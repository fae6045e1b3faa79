//! Rules for comparisons.

pub mod bit_test;
mod constant;
pub mod fcmp;
pub mod icmp;
mod pairs;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::rank;

/// Whether `compare` is only the condition of a `select` that makes a minimum, maximum or `abs`.
fn feeds_min_max(c: &Combiner, compare: Value) -> bool {
    let Some(user) = c.sole_use(compare).map(|slot| c.user(slot)) else { return false };
    let (a, b) = c.pair(compare);
    let is_ordering = is!(c, compare, icmp(predicate, _, _) if !predicate.is_equality())
        || is!(c, compare, fcmp(predicate, _, _) if !predicate.is_equality());
    let is_abs = || is!(c, user, select(&compare, _, _)) && c.facts().as_abs_select(user).is_some();
    is_ordering && (is!(c, user, select(&compare, &a, &b) | select(&compare, &b, &a)) || is_abs())
}

/// A minimum, maximum or `abs` is worth more than what its comparison could become.
#[rule]
pub fn keep_for_min_max(c: &mut Combiner, compare: Value) -> Outcome {
    feeds_min_max(c, compare).then_some(Kept)
}

/// `c < x` → `x > c`
#[rule]
pub fn order_operands(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a, b) if rank(c, a) < rank(c, b) => {
            c.set_op(test, Op::ICmp(predicate.swapped()));
            c.swap_operands(0, 1);
            c.apply(&icmp::RULES, test).filter(|&rewrite| rewrite != Kept).or(Some(Changed))
        }
        fcmp(predicate, a, b) if rank(c, a) < rank(c, b) => {
            c.set_op(test, Op::FCmp(predicate.swapped()));
            c.swap_operands(0, 1);
            Some(Changed)
        }
    }
}

/// `shuffle(x, m) < shuffle(y, m)` → `shuffle(x < y, m)`, also for a splat against a constant
#[rule]
pub fn compare_before_shuffle(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, a @ shuffle(mask, x, UNDEF), b) | fcmp(_, a @ shuffle(mask, x, UNDEF), b) => {
            let y = match find!(c, b, shuffle(&mask, y, UNDEF) if c.ty(x) == c.ty(y) => y) {
                Some(y) => (c.has_one_use(a) || c.has_one_use(b)).then_some(y)?,
                None => {
                    let is_splat =
                        c.has_one_use(a) && c[mask].iter().all(|&lane| lane == c[mask][0]);
                    let lane = c.splat_value(b).filter(|_| is_splat)?;
                    c.splat_like(c.ty(x), lane)
                }
            };
            let early =
                c.emit_op(c.op(test)?, Flags::empty(), c.compare_type(c.ty(x)), &[x, y], b"");
            c.make_shuffle(early, None, &c.mask(mask))
        }
    }
}
