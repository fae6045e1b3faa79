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

    /// Whether `!value` is free for one of its users.
    pub fn is_free_to_invert(&mut self, value: Value) -> bool {
        self.invertible(value, self.has_one_use(value)).is_some()
    }

    /// Whether it is not only free, but removes a `not`.
    pub fn sheds_not(&mut self, value: Value) -> bool {
        self.invertible(value, self.has_one_use(value)) == Some(true)
    }

    /// `!value` for one of its users, if that is free.
    pub fn inverse(&mut self, value: Value) -> Option<Value> {
        self.inverted(value, self.has_one_use(value))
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

    /// Gives a comparison the opposite predicate.
    pub fn invert_predicate(&mut self, test: Value) {
        match self.op(test) {
            Some(Op::ICmp(predicate)) => self.set_op(test, Op::ICmp(predicate.inverse())),
            Some(Op::FCmp(predicate)) => self.set_op(test, Op::FCmp(predicate.inverse())),
            _ => {}
        }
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

    /// Both or neither.
    fn operands(&mut self, a: Value, b: Value, depth: u32) -> Option<(Value, Value)> {
        let mut probe = Inverter { c: self.c, builds: false, consumes: false };
        let found = (probe.operand(a, depth)?, probe.operand(b, depth)?);
        self.consumes |= probe.consumes;
        if self.builds {
            Some((self.operand(a, depth)?, self.operand(b, depth)?))
        } else {
            Some(found)
        }
    }

    /// A phi of constants and complements.
    fn phi(&mut self, phi: Inst) -> Option<Value> {
        let c = &mut *self.c;
        let (mut entries, mut consumes): (Vec<_>, _) = (c.incoming(phi).collect(), false);
        for (entry, _) in &mut entries {
            let operand = find!(c, *entry, not(x) if x != phi => x);
            consumes |= operand.is_some();
            *entry = operand.or_else(|| c.is_immediate(*entry).then(|| c.emit(Xor, *entry, -1)))?;
        }
        self.consumes |= consumes;
        if !self.builds {
            return Some(phi.into());
        }
        let inverse = c.new_phi_of(c.ty(phi), &entries);
        Some(c.at(phi, |c| c.place(inverse, "")))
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
        let extreme = self.c.as_min_max_call(value);
        match &mut op {
            Op::Phi => return self.phi(value.as_inst()?),
            Op::Call(_) => {
                let (kind, x, y) = extreme?;
                let ((x, y), intrinsic) = (self.operands(x, y, depth)?, kind.inverse().intrinsic());
                return Some(if self.builds {
                    emit!(self.c, call(intrinsic, x, y))
                } else {
                    value
                });
            }
            Op::Cast(cast @ ZExt) if self.c.has_flags(value, Flags::NNEG) => {
                (*cast, operands[0]) = (SExt, self.operand(operands[0], depth)?)
            }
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
                (operands[0], operands[1]) = self.operands(operands[0], operands[1], depth)?;
            }
            Op::Select if self.c.as_logical(value).is_none() => {
                (operands[1], operands[2]) = self.operands(operands[1], operands[2], depth)?;
            }
            Op::Select => {
                let (logic, p, q) = self.c.as_logical(value)?;
                let ((p, q), dual) =
                    (self.operands(p, q, depth)?, if logic == And { Or } else { And });
                return Some(if self.builds {
                    self.c.logical(dual, p, q, true, b"")
                } else {
                    value
                });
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
