//! Complements and negations that cost nothing, because they sink into the expression.
//!
//! Each search runs twice: first only to look, and then, if that succeeds, to build.

use wavepass_analysis::tracking::MAX_DEPTH;

use super::prelude::*;

pub struct Inverter<'c, 'a> {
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
                op => op == Some(Op::Br) || is!(self, self.user(slot), (not _)),
            }
        })
    }

    /// Makes up for `condition` having been inverted.
    pub fn invert_users(&mut self, condition: Value, ignored: Value) {
        for user in self.inst_users(condition).filter(|&user| ignored != user).collect::<Vec<_>>() {
            if let Op::Select | Op::Br = self[user].op {
                self.swap_operands(user, 1, 2);
                self.swap_branch_weights(user);
            } else {
                self.replace(user.into(), condition);
                self.worklist.push(user);
            }
        }
        self.invert_records(condition);
    }

    /// `-value`, if that is free. Under a plain negation, part of a sum may stay negated.
    pub fn negated(&mut self, value: Value, is_plain: bool, nsw: bool) -> Option<Value> {
        let nsw = if nsw { Flags::NSW } else { Flags::empty() };
        Negator { c: self, builds: false, is_plain }.negate(value, nsw, 0)?;
        Negator { c: self, builds: true, is_plain }.negate(value, nsw, 0)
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
        if let Some([x]) = find!(self.c, value, (not x)) {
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

struct Negator<'c, 'a> {
    c: &'c mut Combiner<'a>,
    builds: bool,
    is_plain: bool,
}

impl Negator<'_, '_> {
    /// The negation of `old`, which stands next to it and is named after it.
    fn make(&mut self, old: Value, op: Op, flags: Flags, operands: &[Value]) -> Option<Value> {
        let (name, ty) = (self.c.suffixed(old, ".neg"), self.c.ty(old));
        Some(if self.builds {
            self.c.at(old.as_inst()?, |c| c.emit_op(op, flags, ty, operands, &name))
        } else {
            old
        })
    }

    fn operand(&mut self, value: Value, nsw: Flags, depth: u32) -> Option<Value> {
        let found = Negator { c: self.c, builds: false, is_plain: self.is_plain }.negate(
            value,
            nsw,
            depth + 1,
        )?;
        if self.builds { self.negate(value, nsw, depth + 1) } else { Some(found) }
    }

    fn negate(&mut self, value: Value, nsw: Flags, depth: u32) -> Option<Value> {
        let (c, none) = (&mut *self.c, Flags::empty());
        if c.is_bool(value) || c.is_undef_like(value) {
            return Some(value);
        }
        if c.every_int(value, &|_| true) {
            return Some(c.emit(Sub, 0, value));
        }
        if let Some([x]) = find!(c, value, (neg x)) {
            return Some(x);
        }
        let is_sole = c.has_one_use(value);
        let op = c[value.as_inst().filter(|_| is_sole || self.is_plain)?].op;
        let operands = Values::from_slice(c.operands(value));
        let (one, ones) = (c.int(value, 1), c.int(value, -1));
        let is_top_bit = |amount: Value| {
            c.int_or_splat(amount).and_then(|n| n.to_u32()) == Some(c.width(value) - 1)
        };
        match (op, &operands[..]) {
            (Op::Binary(Add | Or), &[x, by]) if by == one && is!(c, value, (sum _ _)) => {
                self.make(value, Op::Binary(Xor), none, &[x, ones])
            }
            (Op::Binary(Xor), &[x, by]) if by == ones => {
                self.make(value, Op::Binary(Add), none, &[x, one])
            }
            (Op::Binary(shift @ (AShr | LShr)), &[_, by]) if is_top_bit(by) => {
                let flags = c.flags(value);
                self.make(
                    value,
                    Op::Binary(if shift == AShr { LShr } else { AShr }),
                    flags,
                    &operands,
                )
            }
            (Op::Cast(cast @ (SExt | ZExt)), &[x]) if c.is_bool(x) => {
                self.make(value, Op::Cast(if cast == SExt { ZExt } else { SExt }), none, &[x])
            }
            (Op::Select, &[p, yes, no]) if c.is_immediate(yes) && c.is_immediate(no) => {
                let arms = [p, c.emit(Sub, 0, yes), c.emit(Sub, 0, no)];
                self.make(value, op, none, &arms)
            }
            (Op::Binary(Sub), &[x, y]) if is_sole || c.is_immediate(x) => {
                let flags = nsw & c.flags(value);
                self.make(value, op, flags, &[y, x])
            }
            (Op::Binary(SDiv), &[x, by])
                if is_sole && c.every_int(by, &|n| !n.is_one() && !n.is_signed_min()) =>
            {
                let (flags, by) = (c.flags(value), c.emit(Sub, 0, by));
                self.make(value, op, flags, &[x, by])
            }
            _ if is_sole && depth <= MAX_DEPTH => {
                self.negate_operands(value, op, &operands, nsw, depth)
            }
            _ => None,
        }
    }

    fn negate_operands(
        &mut self,
        value: Value,
        op: Op,
        operands: &[Value],
        nsw: Flags,
        depth: u32,
    ) -> Option<Value> {
        let (none, kept) = (Flags::empty(), nsw & self.c.flags(value));
        match (op, operands) {
            (Op::Select, &[p, yes, no]) => {
                let arms = [p, self.operand(yes, nsw, depth)?, self.operand(no, nsw, depth)?];
                self.make(value, op, none, &arms)
            }
            (Op::Cast(Trunc), &[x]) => {
                self.operand(x, none, depth).and_then(|x| self.make(value, op, none, &[x]))
            }
            (Op::Binary(Shl), &[x, by]) => match self.operand(x, kept, depth) {
                Some(x) => self.make(value, op, kept, &[x, by]),
                None if self.is_plain && self.c.is_immediate(by) => {
                    let factor = self.c.emit(Shl, -1, by);
                    self.make(value, Op::Binary(Mul), kept, &[x, factor])
                }
                None => None,
            },
            (Op::Binary(Add | Or), &[x, y]) if is!(self.c, value, (sum _ _)) => {
                match [x, y].map(|term| self.operand(term, none, depth)) {
                    [Some(x), Some(y)] => self.make(value, Op::Binary(Add), none, &[x, y]),
                    [Some(done), None] if self.is_plain => {
                        self.make(value, Op::Binary(Sub), none, &[done, y])
                    }
                    [None, Some(done)] if self.is_plain => {
                        self.make(value, Op::Binary(Sub), none, &[done, x])
                    }
                    _ => None,
                }
            }
            (Op::Binary(Mul), &[x, y]) => {
                let (done, other) = [(y, x), (x, y)].into_iter().find_map(|(factor, other)| {
                    Some((self.operand(factor, none, depth)?, other))
                })?;
                self.make(value, op, kept, &[done, other])
            }
            _ => None,
        }
    }
}
