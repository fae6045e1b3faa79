//! Simplifies the operands of an instruction, given that only some of their bits matter to it.

mod arithmetic;
mod calls;
mod shifts;

use wavepass_analysis::tracking::MAX_DEPTH;
use wavepass_analysis::{Facts, KnownBits};

use crate::instcombine::prelude::*;

/// What is known of a value that stays as it is, or else what takes its place: itself if it was
/// changed.
type Step<T = KnownBits> = Result<T, Value>;

/// `x op y` → something simpler that has the same bits
#[rule]
pub fn simplify_bits(c: &mut Combiner, value: Value) -> Outcome {
    let all = ApInt::all_ones(c.width(value));
    let simpler = Demand::new(c).sole(value, &all).err()?;
    Some(c.changed_or_replaced(simpler))
}

pub struct Demand<'c, 'a> {
    c: &'c mut Combiner<'a>,
    depth: u32,
    uses_branches: bool,
}

impl<'c, 'a> Demand<'c, 'a> {
    pub fn new(c: &'c mut Combiner<'a>) -> Self {
        Demand { c, depth: 0, uses_branches: true }
    }

    /// Leaves out what dominating branches say.
    pub fn without_branches(self) -> Self {
        Demand { uses_branches: false, ..self }
    }

    fn facts(&self) -> Facts<'_> {
        let facts = self.c.facts().at_depth(self.depth);
        if self.uses_branches { facts } else { facts.without_branches() }
    }

    /// Fails with `user` if it changed.
    pub fn operand(&mut self, user: Value, index: usize, demanded: &ApInt) -> Step {
        let value = self.c.operand(user, index);
        let outcome = match value.as_inst() {
            _ if value.is_constant() => Ok(self.facts().known_bits(value)),
            _ if demanded.is_zero() => Err(self.c.undef(self.c.ty(value))),
            Some(_) if self.depth < MAX_DEPTH && self.c.has_one_use(value) => {
                self.sole(value, demanded)
            }
            Some(_) if self.depth < MAX_DEPTH => self.shared(value, demanded),
            _ => Ok(self.facts().known_bits(value)),
        };
        outcome.map_err(|new| {
            self.c.salvage(value);
            self.c.set(user, index, new);
            user
        })
    }

    fn deeper(&mut self, user: Value, index: usize, demanded: &ApInt) -> Step {
        self.depth += 1;
        let outcome = self.operand(user, index, demanded);
        self.depth -= 1;
        outcome
    }

    /// The same, for an operation whose flags may not hold of the new operand.
    fn dropping_flags(&mut self, user: Value, index: usize, demanded: &ApInt) -> Step {
        self.deeper(user, index, demanded).inspect_err(|_| self.c.set_flags(user, Flags::empty()))
    }

    /// Clears the bits of a constant operand that do not matter.
    fn shrink(&mut self, user: Value, index: usize, demanded: &ApInt) -> Step<()> {
        match self.c.int_or_splat(self.c.operand(user, index)) {
            Some(constant) if !constant.is_subset_of(demanded) => {
                self.set_constant(user, index, constant.and(demanded))
            }
            _ => Ok(()),
        }
    }

    fn set_constant(&mut self, user: Value, index: usize, constant: ApInt) -> Step<()> {
        let constant = self.c.int(self.c.operand(user, index), constant);
        self.c.set(user, index, constant);
        Err(user)
    }

    /// Puts a replacement for `old` next to it.
    fn beside(&mut self, old: Value, make: &dyn Fn(&mut Combiner) -> Value) -> Step {
        Err(old.as_inst().map_or(old, |inst| self.c.at(inst, make)))
    }

    /// The same, and gives it the name of `old`.
    fn in_place_of(&mut self, old: Value, make: &dyn Fn(&mut Combiner) -> Value) -> Step {
        self.beside(old, make).inspect_err(|&new| self.c.take_name(new, old))
    }

    fn settle(&mut self, value: Value, demanded: &ApInt, known: KnownBits) -> Step {
        let is_constant =
            demanded.is_subset_of(&known.known()) && self.c.is_int_like(self.c.ty(value));
        if is_constant { Err(self.c.int(value, known.one)) } else { Ok(known) }
    }

    /// A value with other users cannot change, but this one may bypass it.
    fn shared(&mut self, value: Value, demanded: &ApInt) -> Step {
        if let Some((op @ (And | Or | Xor | Add | Sub), a, b)) = self.c.as_binary(value) {
            let [left, right] = [a, b].map(|x| self.facts().at_depth(self.depth + 1).known_bits(x));
            let mut known = self.facts().bits_of_binary(value, &left, &right);
            self.facts().learn_from_context(value, &mut known);
            let known = if op.is_bitwise() { self.settle(value, demanded, known)? } else { known };
            let is_bypassed = bypass(op, demanded, (a, &left), (b, &right));
            return is_bypassed
                .or_else(|x| if op == Sub && x != a { Ok(()) } else { Err(x) })
                .map(|()| known);
        }
        let known = self.facts().known_bits(value);
        let known = self.settle(value, demanded, known)?;
        let unread = u64::from(demanded.leading_zeros());
        match find!(self.c, value, ashr(shl(x, int(amount)), int(amount)) => (x, amount)) {
            Some((x, amount)) if amount.limited(u64::MAX) <= unread => Err(x),
            _ => Ok(known),
        }
    }

    fn sole(&mut self, value: Value, demanded: &ApInt) -> Step {
        let known = match self.c.op(value) {
            Some(Op::Binary(op @ (And | Or | Xor))) => self.logic(value, op, demanded)?,
            Some(Op::Binary(op @ (Add | Sub))) => self.sum(value, op, demanded)?,
            Some(Op::Binary(Mul)) => self.product(value, demanded)?,
            Some(Op::Binary(op @ (UDiv | SRem))) => self.division(value, op, demanded)?,
            Some(Op::Call(_)) if let Some(intrinsic) = self.c.called_intrinsic(value) => {
                self.call(value, intrinsic, demanded)?
            }
            Some(Op::Binary(op @ (Shl | LShr | AShr))) => self.shift(value, op, demanded)?,
            Some(Op::Cast(op @ (Trunc | ZExt | SExt))) => self.cast(value, op, demanded)?,
            Some(Op::Select) if self.c.is_int_like(self.c.ty(value)) => {
                self.select(value, demanded)?
            }
            _ => self.facts().known_bits(value),
        };
        self.settle(value, demanded, known)
    }

    fn cast(&mut self, value: Value, op: CastOp, demanded: &ApInt) -> Step {
        let (source, bits, ty) = (self.c.operand(value, 0), demanded.bits(), self.c.ty(value));
        let from = self.c.width(source);
        let mut needed = demanded.zext_or_trunc(from);
        if op == SExt {
            let needs_sign = demanded.active_bits() > from;
            needed.set_bit(from - 1, needs_sign || needed.is_negative());
            let known = self.deeper(value, 0, &needed)?;
            if known.is_non_negative() || !needs_sign {
                return self.in_place_of(value, &|c| emit!(c, zext(source).to(ty)));
            }
            return Ok(known.sext_or_trunc(bits));
        }
        if let Some((x, by)) =
            find!(self.c, source, once(lshr(x, int(by))) if op == Trunc => (x, by))
            && by.limited(u64::MAX) <= demanded.leading_zeros().into()
        {
            return self.beside(value, &|c| emit!(c, lshr(trunc(x).to(ty), by.trunc(bits))));
        }
        let mut known = self.dropping_flags(value, 0, &needed)?;
        if self.c.has_flags(value, Flags::NNEG) && !known.is_negative() {
            known.set_sign(false);
        }
        Ok(known.zext_or_trunc(bits))
    }

    fn select(&mut self, value: Value, demanded: &ApInt) -> Step {
        let (no, yes) = (self.deeper(value, 2, demanded)?, self.deeper(value, 1, demanded)?);
        let condition = self.c.operand(value, 0);
        // An arm that equals the bound of the comparison keeps a minimum or maximum recognisable.
        let bound = self
            .c
            .as_icmp_with_int(condition)
            .map(|(.., bound)| bound)
            .filter(|bound| bound.bits() == demanded.bits());
        for arm in [1, 2] {
            match bound.clone().zip(self.c.int_or_splat(self.c.operand(value, arm))) {
                Some((bound, constant)) if bound == constant => {}
                Some((bound, constant)) if !bound.xor(&constant).intersects(demanded) => {
                    self.set_constant(value, arm, bound)?
                }
                _ => self.shrink(value, arm, demanded)?,
            }
        }
        let refined = |arm, known| {
            self.facts().bits_of_arm(condition, arm == 1, self.c.operand(value, arm), known)
        };
        Ok(refined(1, yes).common(&refined(2, no)))
    }
}

/// Fails with the operand that has all the demanded bits of the result, if there is one.
fn bypass(
    op: BinOp,
    demanded: &ApInt,
    (a, left): (Value, &KnownBits),
    (b, right): (Value, &KnownBits),
) -> Step<()> {
    let low = ApInt::low_bits_set(demanded.bits(), demanded.active_bits());
    let passes = |kept: &KnownBits, other: &KnownBits| match op {
        And => demanded.is_subset_of(&kept.zero.or(&other.one)),
        Or => demanded.is_subset_of(&kept.one.or(&other.zero)),
        Xor => demanded.is_subset_of(&other.zero),
        _ => low.is_subset_of(&other.zero),
    };
    match (passes(left, right), passes(right, left) && (op != Sub || demanded.is_one())) {
        (true, _) => Err(a),
        (_, true) => Err(b),
        _ => Ok(()),
    }
}
