//! Rules for comparisons.

mod addresses;
pub mod bit_test;
mod casts;
mod choices;
mod constant;
pub mod fcmp;
pub mod icmp;
mod known;
mod overflow;
mod pairs;
pub mod picks;
mod tables;
mod vectors;

use wavepass_analysis::ConstantRange;

use self::picks::Picked;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::rank;

/// The current comparison has this result.
fn decided(c: &mut Combiner, holds: bool) -> Outcome {
    Some(Replaced(c.verdict(holds)))
}

/// `x < 0`, or `x > -1`.
fn test_sign(c: &mut Combiner, x: Value, is_negative: bool) -> Outcome {
    if is_negative { c.make(Slt, x, 0) } else { c.make(Sgt, x, -1) }
}

/// `predicate` in place of `==`, and its inverse in place of `!=`.
fn in_place_of(equality: IntPredicate, predicate: IntPredicate) -> IntPredicate {
    if equality == Eq { predicate } else { predicate.inverse() }
}

fn equality(is_equal: bool) -> IntPredicate {
    if is_equal { Eq } else { Ne }
}

/// `x predicate y`, with `x` on the side of the current comparison where `side` stands.
fn make_in_place(
    c: &mut Combiner,
    side: Value,
    predicate: IntPredicate,
    x: Value,
    y: Value,
) -> Outcome {
    if side == c.operand(c.current, 0) {
        c.make(predicate, x, y)
    } else {
        c.make(predicate.swapped(), y, x)
    }
}

/// `predicate` without the case of equal operands.
pub fn strict(predicate: IntPredicate) -> IntPredicate {
    if matches!(predicate, Ule | Uge | Sle | Sge) { predicate.flip_strictness() } else { predicate }
}

impl Combiner<'_> {
    /// The bound that says the same with the other strictness, as `x <= 4` does for `x < 5`.
    pub fn neighbouring_bound(&mut self, predicate: IntPredicate, bound: Value) -> Option<Value> {
        let has_neighbour = |lane: &ApInt| {
            let region = ConstantRange::where_holds(predicate, lane);
            !region.is_full() && !region.is_empty()
        };
        let first = |c: &mut Combiner, lanes: &[Value]| {
            lanes.iter().copied().find(|&lane| !c.is_undef_or_poison(lane))
        };
        let bound = self.with_lanes_defined(bound, first)?;
        self.every_int(bound, &has_neighbour).then(|| {
            self.emit(Add, bound, if matches!(predicate.unsigned(), Ule | Ugt) { 1 } else { -1 })
        })
    }

    /// What a comparison that is no instruction would simplify to.
    fn simplified_compare(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<Value> {
        self.simplified(Op::ICmp(predicate), Flags::empty(), self.compare_type(self.ty(x)), &[x, y])
    }

    /// The result of such a comparison, if it is the same in every lane.
    pub fn known_outcome(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<bool> {
        let outcome = self.simplified_compare(predicate, x, y)?;
        if self.is_one(outcome) { Some(true) } else { self.is_zero(outcome).then_some(false) }
    }

    /// Whether a constant is `number` in each lane that is not poison.
    pub fn is_number(&self, value: Value, number: u32) -> bool {
        self.every_int(value, &|lane| lane.to_u32() == Some(number))
    }
}

/// What the only user of `compare` picks, if it is a `select`.
fn sole_pick(c: &Combiner, compare: Value) -> Option<Picked> {
    Picked::by_select(c, c.user(c.sole_use(compare)?))
}

/// A minimum, maximum or `abs` is worth more than what its comparison could become.
#[rule]
fn keep_for_min_max(c: &mut Combiner, compare: Value) -> Outcome {
    sole_pick(c, compare).map(|_| Kept)
}

/// `c < x` → `x > c`
#[rule]
fn order_operands(c: &mut Combiner, test: Value) -> Outcome {
    let swap = |c: &mut Combiner, op, rules| {
        c.set_op(test, op);
        c.swap_operands(0, 1);
        c.apply(rules, test).filter(|&rewrite| rewrite != Kept).or(Some(Changed))
    };
    match test {
        icmp(predicate, a, b) if rank(c, a) < rank(c, b) => {
            swap(c, Op::ICmp(predicate.swapped()), &icmp::RULES)
        }
        fcmp(predicate, a, b) if rank(c, a) < rank(c, b) => {
            swap(c, Op::FCmp(predicate.swapped()), &fcmp::RULES)
        }
    }
}
