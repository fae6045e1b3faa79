//! Rules that invert `&&` and `||`, where their operands and their users can follow.

use crate::instcombine::integer::dual;
use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// Whether `operand` of `user` could be inverted at no cost to its other users.
    fn can_flip(&mut self, operand: Value, user: Value) -> bool {
        operand.as_inst().is_some()
            && self.invertible(operand, true).is_some()
            && self.can_invert_users(operand, user)
    }

    fn flipped(&mut self, operand: Value, user: Value) -> Value {
        let Some(inst) = operand.as_inst() else { return self.emit(Xor, operand, -1) };
        self.go_to(if self[inst].op == Op::Phi {
            self.first_insertion_point(self.block_of(inst))
        } else {
            self.after(inst)
        });
        let not = self.emit_named(Xor, operand, -1, self.suffixed(operand, ".not"));
        self.redirect_uses(operand, not, |c, slot| c.user(slot) != not);
        self.invert_users(not, user);
        not
    }

    /// Puts the dual of `logic`, on these inverted operands, in its place, and inverts its users.
    fn dualize(&mut self, logic: Value, op: BinOp, p: Value, q: Value) -> Outcome {
        self.go_to(self.after(logic.as_inst()?));
        let (is_lazy, name) = (self.as_select(logic).is_some(), self.suffixed(logic, ".not"));
        let inverse = self.logical(dual(op), p, q, is_lazy, &name);
        self.replace(logic, inverse);
        self.invert_users(inverse, Value::VACANT);
        Some(Changed)
    }
}

/// `!(x < y && z < w)` → `x >= y || z >= w`, if all other users can take the inverse
#[rule]
pub fn invert_both_sides(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(logic @ logical(op, p, q))
            if p != q
                && !p.is_constant()
                && !is!(c, p, not(&q))
                && !is!(c, q, not(&p))
                && c.can_invert_users(logic, Value::VACANT)
                && c.can_flip(p, logic)
                && c.can_flip(q, logic) =>
        {
            let (p, q) = (c.flipped(p, logic), c.flipped(q, logic));
            c.dualize(logic, op, p, q)
        }
    }
}

/// `br (!p && x < y), a, b` → `br (p || x >= y), b, a`
#[rule]
pub fn invert_other_side(c: &mut Combiner, logic: Value) -> Outcome {
    match logic {
        commuted_logical(op, negation @ not(p), q)
            if negation != q
                && p != q
                && !p.is_constant()
                && c.can_invert_users(logic, Value::VACANT)
                && c.can_flip(q, logic) =>
        {
            let is_first = negation == c.operand(logic, 0);
            let q = c.flipped(q, logic);
            if is_first { c.dualize(logic, op, p, q) } else { c.dualize(logic, op, q, p) }
        }
    }
}
