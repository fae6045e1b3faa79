//! Logarithms that cost nothing, because they sink into an expression for a power of two.
//!
//! The search runs twice: first only to look, and then, if that succeeds, to build.

use wavepass_analysis::tracking::MAX_DEPTH;

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// The logarithm of each lane of a constant. An undefined lane may be one.
    pub fn constant_log2(&mut self, value: Value) -> Option<Value> {
        let powers = self.filled(value, 1)?;
        self.map_ints(powers, &|lane| Some(ApInt::new(lane.bits(), lane.exact_log2()?.into())))
    }

    /// `log2(value)`, if that is free. More is known of a value that `is_non_zero`.
    pub fn free_log2(&mut self, value: Value, is_non_zero: bool) -> Option<Value> {
        self.has_free_log2(value, is_non_zero, 0).then(|| self.build_log2(value, is_non_zero, 0))?
    }

    fn has_free_log2(&self, value: Value, is_non_zero: bool, depth: u32) -> bool {
        if value.is_constant() || depth == MAX_DEPTH {
            return self.every_int(value, &ApInt::is_power_of_two);
        }
        let has = |index| self.has_free_log2(self.operand(value, index), is_non_zero, depth + 1);
        let keeps_bit = |flags| is_non_zero || self.flags(value).intersects(flags);
        match self.op(value) {
            Some(Op::Cast(ZExt)) => has(0),
            Some(Op::Cast(Trunc)) => keeps_bit(Flags::NUW) && has(0),
            Some(Op::Binary(Shl | LShr)) => keeps_bit(Flags::all()) && has(0),
            Some(Op::Binary(And)) => is_non_zero && (has(0) || has(1)),
            Some(Op::Select) => has(1) && has(2),
            _ => is!(self, value, once(min_max(UMin | UMax, x, y))
                if self.has_free_log2(x, false, depth + 1) && self.has_free_log2(y, false, depth + 1)),
        }
    }

    fn build_log2(&mut self, value: Value, is_non_zero: bool, depth: u32) -> Option<Value> {
        let Some(inst) = value.as_inst() else { return self.constant_log2(value) };
        let log =
            |c: &mut Self, index| c.build_log2(c.operand(value, index), is_non_zero, depth + 1);
        let c = self;
        Some(match c[inst].op {
            Op::Cast(op) => {
                let flags = (c.flags(value) & Flags::NUW).when(op == Trunc);
                emit!(c, cast(op, log(c, 0)?).to(c.ty(value)), flags)
            }
            Op::Binary(Shl) => emit!(c, add(log(c, 0)?, c.operand(value, 1))),
            Op::Binary(LShr) => emit!(c, sub(log(c, 0)?, c.operand(value, 1))),
            Op::Binary(_) => {
                let is_first = c.has_free_log2(c.operand(value, 0), is_non_zero, depth + 1);
                log(c, usize::from(!is_first))?
            }
            Op::Select => emit!(c, select(c.operand(value, 0), log(c, 1)?, log(c, 2)?)),
            _ => {
                let (kind, x, y) = c.as_min_max_call(value)?;
                let [x, y] = [x, y].map(|power| c.build_log2(power, false, depth + 1));
                emit!(c, call(kind.intrinsic(), x?, y?))
            }
        })
    }
}
