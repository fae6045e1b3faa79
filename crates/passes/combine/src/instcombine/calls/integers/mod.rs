//! Rules for the integer intrinsics of all targets.

mod counts;
mod extremes;
mod overflow;
mod permutations;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::set_both;
use crate::instcombine::shared::permute::recognize_reversal;

pub static RULES: Rules = rules! {
    simplify_magnitude,
    extremes::bound_count,
    extremes::extreme_before_extension,
    extremes::multiple_or_successor,
    extremes::order_clamp,
    extremes::extreme_of_flipped_bit,
    extremes::invert_after_extreme,
    extremes::add_after_extreme,
    extremes::extreme_as_abs,
    extremes::clamp_to_two_values,
    extremes::recognize_saturation,
    extremes::extreme_of_constants,
    extremes::move_bound_outwards,
    extremes::share_operand,
    extremes::settle_by_range,
    extremes::factor_out_of_extreme,
    order_before_difference,
    counts::count_zeros_of_simpler,
    counts::count_zeros_of_power,
    counts::count_ones_of_simpler,
    counts::count_known_bits,
    permutations::reverse_simpler,
    permutations::reverse_across_logic,
    permutations::funnel_left,
    permutations::funnel_with_zero,
    recognize_reversal,
    permutations::simplify_rotation,
    permutations::drop_unread_bits,
    overflow::settle_overflow,
    overflow::settle_saturation,
    overflow::add_the_negation,
    overflow::join_constant_steps,
};

/// Whether `x` is negative. With `or_zero`, either answer may stand for zero too.
pub fn known_sign(c: &Combiner, x: Value, or_zero: bool) -> Option<bool> {
    c.facts().known_bits(x).sign().or_else(|| {
        let (a, b) = find!(c, x, nsw(sub(a, b)) => (a, b))?;
        let by_branch = |predicate| c.facts().implied_by_branch_compare(predicate, a, b);
        by_branch(Slt).or_else(|| by_branch(Sle).filter(|_| or_zero))
    })
}

/// `abs(-x)` → `abs(x)`, `abs(x)` → `x` or `-x` if its sign is known, and the like
#[rule]
fn simplify_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        abs(nsw(neg(x)), 0) => set_both(c, x, Value::TRUE),
        abs(neg(x) | select(_, neg(x), x) | select(_, x, neg(x))) => c.change(0, x),
        abs(product @ once(mul(x, abs(y))), min_is_poison) => {
            let plain = emit!(
                c,
                mul(x, y),
                (c.flags(product) & Flags::NSW).when(min_is_poison == Value::TRUE)
            );
            c.change(0, plain)
        }
        abs(x, min_is_poison) => match known_sign(c, x, true)? {
            true => make!(c, neg(x), Flags::NSW.when(min_is_poison == Value::TRUE)),
            false => Some(Replaced(x)),
        },
        abs(once(sext(x))) => make!(c, zext(abs(x, Value::FALSE))),
        abs(srem(x, int(divisor))) if divisor.to_u32() == Some(2) => c.make(And, x, 1),
    }
}

/// `scmp(x -nsw y, 0)` → `scmp(x, y)`
#[rule]
fn order_before_difference(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(SCMP, nsw(sub(x, y)), 0) => Some(Replaced(c.three_way(true, x, y))),
    }
}

impl Combiner<'_> {
    /// `scmp` or `ucmp`, with the type of the current instruction.
    pub fn three_way(&mut self, signed: bool, x: Value, y: Value) -> Value {
        let intrinsic = if signed { Intrinsic::SCMP } else { Intrinsic::UCMP };
        let call =
            self.new_call(intrinsic, &[self.ty(self.current), self.ty(x)], &[x, y], Flags::empty());
        self.place(call, "")
    }
}
