//! Rules that compare vectors before their lanes are moved, or as one integer.

use wavepass_ir::POISON_LANE;

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// The vector that `value` is the reverse of, which for a splat is itself.
    pub fn unreversed(&mut self, value: Value) -> Option<Value> {
        let is_splat = is!(self, value, shuffle(mask, _, _) if self[mask].iter().all(|&lane| lane == self[mask][0]));
        find!(self, value, call(VECTOR_REVERSE, x) => x)
            .or_else(|| (is_splat || self.splat_value(value).is_some()).then_some(value))
    }
}

/// `reverse x < reverse y` → `reverse (x < y)`
#[rule]
pub fn compare_before_reversal(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, once(call(VECTOR_REVERSE, _)), _)
        | icmp(_, _, once(call(VECTOR_REVERSE, _)))
        | fcmp(_, once(call(VECTOR_REVERSE, _)), _)
        | fcmp(_, _, once(call(VECTOR_REVERSE, _))) => {
            let (a, b) = c.pair(test);
            let sides = [c.unreversed(a)?, c.unreversed(b)?];
            let early =
                c.emit_op(c.op(test)?, c.flags(test), c.ty(test), &sides, &c.suffixed(test, ""));
            c.make_call(Intrinsic::VECTOR_REVERSE, &[early], Flags::empty())
        }
    }
}

/// `shuffle(x, m) < shuffle(y, m)` → `shuffle(x < y, m)`, also for a splat against a constant
#[rule]
pub fn compare_before_shuffle(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(_, a @ shuffle(mask, x, UNDEF), b) | fcmp(_, a @ shuffle(mask, x, UNDEF), b) => {
            let mut lanes = c.mask(mask);
            let y = match find!(c, b, shuffle(&mask, y, UNDEF) if c.ty(x) == c.ty(y) => y) {
                Some(y) => (c.has_one_use(a) || c.has_one_use(b)).then_some(y)?,
                None => {
                    let source = lanes.iter().copied().find(|&lane| lane != POISON_LANE)?;
                    let is_splat = lanes.iter().all(|&lane| lane == source || lane == POISON_LANE);
                    let scalar = Some(c.without_poison_lanes(b))
                        .filter(|&scalar| scalar != b)
                        .or_else(|| c.splat_value(b))
                        .filter(|_| is_splat && c.has_one_use(a))?;
                    lanes.fill(source);
                    c.splat_like(c.ty(x), scalar)
                }
            };
            let early =
                c.emit_op(c.op(test)?, Flags::empty(), c.compare_type(c.ty(x)), &[x, y], b"");
            c.make_shuffle(early, None, &lanes)
        }
    }
}

/// `bitcast (x != y) == 0` → `bitcast x == bitcast y`, in a legal integer
#[rule]
pub fn compare_as_one_integer(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Eq | Ne), once(bitcast(once(icmp(Ne, x, y)))), 0)
            if c.ty(test) == Type::I1 && c.is_int_like(c.ty(x)) =>
        {
            let bits = c.fixed_lanes(c.ty(x))?.checked_mul(c.width(x))?;
            let whole = c.data_layout.is_legal_int(bits).then(|| c.int_type(bits))?;
            let [x, y] =
                [x, y].map(|side| c.cast(BitCast, side, whole, c.suffixed(side, ".scalar")));
            c.make(predicate, x, y)
        }
    }
}
