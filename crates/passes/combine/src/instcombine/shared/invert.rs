//! Complements that cost nothing, because they sink into the expression.
//!
//! The search runs twice: first only to look, and then, if that succeeds, to build.

use wavepass_analysis::tracking::MAX_DEPTH;

use crate::instcombine::prelude::*;

struct Inverter<'c, 'a> {
    c: &'c mut Combiner<'a>,
    builds: bool,
    /// Whether a `not` goes away.
    consumes: bool,
}

impl Combiner<'_> {
    /// `Some` if `!value` is free, holding whether that removes a `not`.
    pub fn invertible(&mut self, value: Value, for_all_uses: bool) -> Option<bool> {
        let mut inverter = Inverter { c: self, builds: false, consumes: false };
        inverter.invert(value, for_all_uses, 0).map(|_| inverter.consumes)
    }

    pub fn inverted(&mut self, value: Value, for_all_uses: bool) -> Option<Value> {
        self.invertible(value, for_all_uses)?;
        Inverter { c: self, builds: true, consumes: false }.invert(value, for_all_uses, 0)
    }

    /// Whether each user of a condition but `ignored` could take its inverse instead.
    pub fn can_invert_users(&self, condition: Value, ignored: Value) -> bool {
        self.uses(condition).filter(|&slot| self.user(slot) != ignored).all(|slot| {
            match self.op(self.user(slot)) {
                Some(Op::Select) => {
                    self.operand_index(slot) == 0 && self.as_logical(self.user(slot)).is_none()
                }
                op => op == Some(Op::Br) || is!(self, self.user(slot), not(_)),
            }
        })
    }

    /// Makes up for `condition` having been inverted.
    pub fn invert_users(&mut self, condition: Value, ignored: Value) {
        for user in self.inst_users(condition).filter(|&user| ignored != user).collect::<Vec<_>>() {
            if let Op::Select | Op::Br = self[user].op {
                self.swap_arms(user);
            } else {
                self.replace(user.into(), condition);
                self.requeue(user);
            }
        }
        self.invert_records(condition);
    }
}

impl Inverter<'_, '_> {
    fn operand(&mut self, value: Value, depth: u32) -> Option<Value> {
        let mut probe = Inverter { c: self.c, builds: false, consumes: false };
        let for_all_uses = probe.c.has_one_use(value);
        let found = probe.invert(value, for_all_uses, depth)?;
        self.consumes |= probe.consumes;
        if self.builds { self.invert(value, for_all_uses, depth) } else { Some(found) }
    }

    fn invert(&mut self, value: Value, for_all_uses: bool, depth: u32) -> Option<Value> {
        if let Some(x) = find!(self.c, value, not(x) => x) {
            self.consumes = true;
            return Some(x);
        }
        if self.c.is_immediate(value) {
            return Some(self.c.emit(Xor, value, -1));
        }
        let mut op = self
            .c
            .op(value)
            .filter(|_| for_all_uses && depth < MAX_DEPTH && value.as_inst().is_some())?;
        let (mut operands, depth) = (Values::from_slice(self.c.operands(value)), depth + 1);
        match &mut op {
            Op::ICmp(predicate) => *predicate = predicate.inverse(),
            Op::FCmp(predicate) => *predicate = predicate.inverse(),
            Op::Binary(Add) => {
                let (index, not) = [1, 0]
                    .into_iter()
                    .find_map(|index| Some((index, self.operand(operands[index], depth)?)))?;
                (op, operands) = (Op::Binary(Sub), Values::from_slice(&[not, operands[1 - index]]));
            }
            Op::Binary(Xor) => [1, 0].into_iter().find_map(|index| {
                self.operand(operands[index], depth).map(|not| operands[index] = not)
            })?,
            Op::Binary(Sub) => {
                (op, operands[0]) = (Op::Binary(Add), self.operand(operands[0], depth)?)
            }
            Op::Binary(AShr) | Op::Cast(SExt | Trunc) => {
                operands[0] = self.operand(operands[0], depth)?
            }
            Op::Binary(logic @ (And | Or)) => {
                *logic = if *logic == And { Or } else { And };
                (operands[0], operands[1]) =
                    (self.operand(operands[0], depth)?, self.operand(operands[1], depth)?);
            }
            Op::Select if self.c.as_logical(value).is_none() => {
                (operands[1], operands[2]) =
                    (self.operand(operands[1], depth)?, self.operand(operands[2], depth)?);
            }
            _ => return None,
        }
        Some(if self.builds {
            self.c.emit_op(op, Flags::empty(), self.c.ty(value), &operands, b"")
        } else {
            value
        })
    }
}
