//! Negations that cost nothing, because they sink into the expression.
//!
//! The search runs twice: first only to look, and then, if that succeeds, to build.

use wavepass_analysis::tracking::are_negations;
use wavepass_ir::MdKind;

use crate::instcombine::prelude::*;

impl Combiner<'_> {
    /// `-value`, if that is free. Under a plain negation, part of a sum may stay negated.
    pub fn negated(&mut self, value: Value, is_plain: bool, nsw: bool) -> Option<Value> {
        if !self.settings.negates {
            return None;
        }
        let nsw = Flags::NSW.when(nsw);
        Negator { c: self, builds: false, is_plain, done: Vec::new() }.negate(value, nsw, 0)?;
        Negator { c: self, builds: true, is_plain, done: Vec::new() }.negate(value, nsw, 0)
    }
}

struct Negator<'c, 'a> {
    c: &'c mut Combiner<'a>,
    builds: bool,
    is_plain: bool,
    /// Values with several uses, and their negations.
    done: Vec<(Value, Value)>,
}

impl Negator<'_, '_> {
    /// Runs `build` next to `old`, unless this is only a look.
    fn beside(&mut self, old: Value, build: &dyn Fn(&mut Combiner) -> Value) -> Option<Value> {
        Some(if self.builds { self.c.at(old.as_inst()?, build) } else { old })
    }

    /// The negation of `old` as one operation, which is named after it.
    fn make(&mut self, old: Value, op: Op, flags: Flags, operands: &[Value]) -> Option<Value> {
        self.beside(old, &|c| {
            let new = c.emit_op(op, flags, c.ty(old), operands, &c.suffixed(old, ".neg"));
            if let (Op::Select, Some(old)) = (op, old.as_inst()) {
                c.copy_attachments(new, old, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
            }
            new
        })
    }

    fn operand(&mut self, value: Value, nsw: Flags, depth: u32) -> Option<Value> {
        let mut probe =
            Negator { c: self.c, builds: false, is_plain: self.is_plain, done: Vec::new() };
        let found = probe.negate(value, nsw, depth + 1)?;
        if !self.builds {
            return Some(found);
        }
        if let Some(&(_, negation)) = self.done.iter().find(|&&(old, _)| old == value) {
            return Some(negation);
        }
        let negation = self.negate(value, nsw, depth + 1)?;
        self.done.push((value, negation));
        Some(negation)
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
        let (is_sole, flags) = (c.has_one_use(value), c.flags(value));
        let op = c[value.as_inst().filter(|_| is_sole || self.is_plain)?].op;
        let (operands, name) = (Values::from_slice(c.operands(value)), c.suffixed(value, ".neg"));
        match (op, &operands[..]) {
            (Op::Binary(Add), _) if let Some(x) = find!(c, value, add(x, 1) => x) => {
                self.beside(value, &|c| emit!(c, not(x).named(&name)))
            }
            (Op::Binary(Xor), _) if let Some(x) = find!(c, value, not(x) => x) => {
                self.beside(value, &|c| emit!(c, add(x, 1).named(&name)))
            }
            (Op::Binary(shift @ (AShr | LShr)), &[_, by]) if is!(c, by, TOP) => self.make(
                value,
                Op::Binary(if shift == AShr { LShr } else { AShr }),
                flags,
                &operands,
            ),
            (Op::Cast(cast @ (SExt | ZExt)), &[x]) if c.is_bool(x) => {
                self.make(value, Op::Cast(if cast == SExt { ZExt } else { SExt }), none, &[x])
            }
            (Op::Select, &[p, yes, no]) if c.is_immediate(yes) && c.is_immediate(no) => {
                let arms = [p, c.emit(Sub, 0, yes), c.emit(Sub, 0, no)];
                self.make(value, op, none, &arms)
            }
            (Op::Binary(Sub), &[x, y]) if is_sole || c.is_immediate(x) => {
                self.make(value, op, nsw & flags, &[y, x])
            }
            _ if !is_sole => None,
            (Op::Call(_), &[x, y, _]) => {
                let order = find!(c, value, call(order @ (SCMP | UCMP)) => order)?;
                self.beside(value, &|c| {
                    let swapped = c.new_call(order, &[c.ty(value), c.ty(x)], &[y, x], none);
                    c.place(swapped, "")
                })
            }
            (Op::Cast(ZExt), &[sign]) if self.is_plain => {
                let (x, ty) = find!(c, sign, lshr(x, LAX_TOP) => (x, c.ty(value)))?;
                self.beside(value, &|c| emit!(c, sext(ashr(x, c.width(x) - 1)).to(ty)))
            }
            (Op::Binary(And), _) => {
                let (x, place) =
                    find!(c, value, and(once(maybe_trunc(lshr(x, imm(n)))), 1) => (x, n))?;
                let (top, ty) = (c.width(x) - 1, c.ty(value));
                self.beside(value, &|c| emit!(c, trunc(ashr(shl(x, sub(top, place)), top)).to(ty)))
            }
            (Op::Binary(SDiv), &[x, by])
                if !c.has_undefined_lane(by)
                    && c.every_int(by, &|n| !n.is_one() && !n.is_signed_min()) =>
            {
                let by = c.emit(Sub, 0, by);
                self.make(value, op, flags, &[x, by])
            }
            _ if depth <= c.settings.max_negation_depth => {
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
        let name = self.c.suffixed(value, ".neg");
        match (op, operands) {
            (Op::Phi, _) => self.negate_entries(value.as_inst()?, nsw, depth),
            (Op::Select, &[p, yes, no])
                if are_negations(self.c, yes, no, false)
                    && [yes, no].iter().all(
                        |&arm| !is!(self.c, arm, neg(_) if !self.c.is_null(self.c.operand(arm, 0))),
                    ) =>
            {
                let inst = value.as_inst()?;
                self.beside(value, &|c| {
                    for (arm, other) in [(yes, no), (no, yes)] {
                        if !is!(c, other, neg(&arm)) {
                            c.set_flags(arm, none);
                        }
                    }
                    let swapped = c.new_copy(inst, &[p, no, yes]);
                    c.place(swapped.into(), "")
                })
            }
            (
                Op::Select
                | Op::Freeze
                | Op::ShuffleVector(_)
                | Op::ExtractElement
                | Op::InsertElement,
                _,
            ) => {
                let mut negated = Values::from_slice(operands);
                let places = match op {
                    Op::Select => 1..3,
                    Op::Freeze | Op::ExtractElement => 0..1,
                    _ => 0..2,
                };
                for place in places {
                    negated[place] = self.operand(operands[place], nsw, depth)?;
                }
                self.make(value, op, none, &negated)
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
            (Op::Binary(Or), _) if let Some(x) = find!(self.c, value, sum(x, 1) => x) => {
                self.beside(value, &|c| emit!(c, not(x).named(&name)))
            }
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
            (Op::Binary(Xor), _) if self.is_plain => {
                let (x, mask) = find!(self.c, value, xor(x, constant(mask)) => (x, mask))?;
                self.beside(value, &|c| emit!(c, add(xor(x, not(mask)), 1).named(&name)))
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

    fn negate_entries(&mut self, phi: Inst, nsw: Flags, depth: u32) -> Option<Value> {
        let mut entries: Vec<_> = self.c.incoming(phi).collect();
        for (entry, from) in &mut entries {
            // Round a loop, the negation would chase itself.
            (!self.c.dominators.dominates(self.c.block_of(phi), *from)).then_some(())?;
            *entry = self.operand(*entry, nsw, depth)?;
        }
        self.beside(phi.into(), &|c| {
            let negation = c.new_phi_of(c.ty(phi), &entries);
            c.place(negation, c.suffixed(phi, ".neg"))
        })
    }
}
