//! Negations that cost nothing, because they sink into the expression.
//!
//! The search runs twice: first only to look, and then, if that succeeds, to build.

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// `-value`, if that is free. Under a plain negation, part of a sum may stay negated.
    pub fn negated(&mut self, value: Value, is_plain: bool, nsw: bool) -> Option<Value> {
        if !self.settings.negates {
            return None;
        }
        let nsw = if nsw { Flags::NSW } else { Flags::empty() };
        Negator { c: self, builds: false, is_plain }.negate(value, nsw, 0)?;
        Negator { c: self, builds: true, is_plain }.negate(value, nsw, 0)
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
        if let Some(x) = find!(c, value, neg(x) => x) {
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
            (Op::Binary(Add | Or), &[x, by]) if by == one && is!(c, value, sum(_, _)) => {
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
            _ if is_sole && depth <= c.settings.max_negation_depth => {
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
            (Op::Binary(Add | Or), &[x, y]) if is!(self.c, value, sum(_, _)) => {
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
