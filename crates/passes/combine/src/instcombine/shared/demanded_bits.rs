//! Simplifies the operands of an instruction, given that only some of their bits matter to it.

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
        let Some(constant) =
            self.c.int_or_splat(self.c.operand(user, index)).filter(|x| !x.is_subset_of(demanded))
        else {
            return Ok(());
        };
        let smaller = self.c.int(user, constant.and(demanded));
        self.c.set(user, index, smaller);
        Err(user)
    }

    /// Puts a replacement for `old` next to it.
    fn beside(&mut self, old: Value, make: impl FnOnce(&mut Combiner) -> Value) -> Step {
        Err(old.as_inst().map_or(old, |inst| self.c.at(inst, make)))
    }

    fn settle(&mut self, value: Value, demanded: &ApInt, known: KnownBits) -> Step {
        let is_constant =
            demanded.is_subset_of(&known.known()) && self.c.is_int_like(self.c.ty(value));
        if is_constant { Err(self.c.int(value, known.one)) } else { Ok(known) }
    }

    /// A value with other users cannot change, but this one may bypass it.
    fn shared(&mut self, value: Value, demanded: &ApInt) -> Step {
        let known = self.facts().known_bits(value);
        let known = self.settle(value, demanded, known)?;
        if let Some((op @ (And | Or | Xor | Add | Sub), a, b)) = self.c.as_binary(value) {
            let [left, right] = [a, b].map(|x| self.facts().at_depth(self.depth + 1).known_bits(x));
            bypass(op, demanded, (a, &left), (b, &right))?;
        }
        let unread = u64::from(demanded.leading_zeros());
        match find!(self.c, value, ashr(shl(x, int(amount)), int(amount)) => (x, amount)) {
            Some((x, amount)) if amount.limited(u64::MAX) <= unread => Err(x),
            _ => Ok(known),
        }
    }

    fn sole(&mut self, value: Value, demanded: &ApInt) -> Step {
        let known = match self.c.op(value) {
            Some(Op::Binary(op @ (And | Or | Xor))) => self.logic(value, op, demanded)?,
            Some(Op::Binary(op @ (Add | Sub | Mul))) => self.arithmetic(value, op, demanded)?,
            Some(Op::Binary(op @ (Shl | LShr | AShr))) => self.shift(value, op, demanded)?,
            Some(Op::Cast(op @ (Trunc | ZExt | SExt))) => self.cast(value, op, demanded)?,
            Some(Op::Select) if self.c.is_int_like(self.c.ty(value)) => {
                self.select(value, demanded)?
            }
            _ => self.facts().known_bits(value),
        };
        self.settle(value, demanded, known)
    }

    fn logic(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        // Where one side decides a bit, the other's does not matter.
        let open = |known: &KnownBits| match op {
            And => demanded.and(&known.max()),
            Or => demanded.and(&known.one.not()),
            _ => demanded.clone(),
        };
        let right = self.dropping_flags(value, 1, demanded)?;
        let left = self.dropping_flags(value, 0, &open(&right))?;
        let known = self.facts().bits_of_binary(value, &left, &right);
        let known = self.settle(value, demanded, known)?;
        let (a, b) = self.c.pair(value);
        bypass(op, demanded, (a, &left), (b, &right))?;
        if op == Xor {
            return self.xor(value, demanded, &left, &right).map(|()| known);
        }
        self.shrink(value, 1, &if op == And { open(&left) } else { demanded.clone() })?;
        if op == Or
            && !self.c.has_flags(value, Flags::DISJOINT)
            && self.facts().have_no_common_bits(a, b)
        {
            self.c.set_flags(value, Flags::DISJOINT);
            return Err(value);
        }
        Ok(known)
    }

    fn xor(
        &mut self,
        value: Value,
        demanded: &ApInt,
        left: &KnownBits,
        right: &KnownBits,
    ) -> Step<()> {
        let (a, b) = self.c.pair(value);
        if demanded.is_subset_of(&left.zero.or(&right.zero)) {
            let flags = if demanded.is_all_ones() { Flags::DISJOINT } else { Flags::empty() };
            self.beside(value, |c| c.emit((Or, flags), a, b))?;
        }
        if demanded.is_subset_of(&right.known()) && right.one.is_subset_of(&left.one) {
            self.beside(value, |c| c.emit(And, a, right.one.not().and(demanded)))?;
        }
        match self.c.int_or_splat(b) {
            Some(flipped) if flipped.is_all_ones() => Ok(()),
            Some(flipped) if demanded.is_subset_of(&flipped) => {
                let ones = self.c.int(value, -1);
                self.c.set(value, 1, ones);
                Err(value)
            }
            _ => self.shrink(value, 1, demanded),
        }
    }

    fn arithmetic(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        let (bits, (a, b)) = (demanded.bits(), self.c.pair(value));
        // Carries only move up.
        let low = ApInt::low_bits_set(bits, demanded.active_bits());
        let right = self.shrink(value, 1, &low).and_then(|()| self.deeper(value, 1, &low));
        let left = right.and_then(|right| {
            let untouched = if op == Mul { 0 } else { low.and(&right.zero).trailing_ones() };
            let needed = low.and(&demanded.or(&ApInt::low_bits_set(bits, untouched).not()));
            self.shrink(value, 0, &needed)?;
            Ok((self.deeper(value, 0, &needed)?, right))
        });
        let (left, right) = left.inspect_err(|_| {
            if !demanded.is_negative() || op != Mul {
                self.c.set_flags(value, Flags::empty())
            }
        })?;
        bypass(op, demanded, (a, &left), (b, &right))?;
        if op == Sub && low.is_subset_of(&left.one) {
            self.beside(value, |c| c.emit(Xor, b, -1))?;
        }
        if let Some(constant) = self.c.int_or_splat(b).filter(|_| demanded.is_power_of_two()) {
            if op == Add && constant == *demanded {
                self.beside(value, |c| c.emit(Xor, a, b))?;
            }
            if op == Mul && constant.trailing_zeros() == demanded.trailing_zeros() {
                self.beside(value, |c| c.emit(Shl, a, i64::from(constant.trailing_zeros())))?;
            }
        }
        Ok(if op == Mul {
            self.facts().known_bits(value)
        } else {
            left.binary(op, self.c.flags(value), &right)
        })
    }

    fn shift(&mut self, value: Value, op: BinOp, demanded: &ApInt) -> Step {
        let (bits, (x, by), flags) = (demanded.bits(), self.c.pair(value), self.c.flags(value));
        let are_only_signs =
            |s: &Self, count: u32| s.facts().at_depth(s.depth + 1).sign_bits(x) >= count;
        let highest = bits - demanded.trailing_zeros();
        if op == AShr && are_only_signs(self, highest) {
            return Err(x);
        }
        let Some(amount) = self.c.int_or_splat(by).and_then(|n| n.to_u32()).filter(|&n| n < bits)
        else {
            return Ok(self.facts().known_bits(value));
        };
        if op == Shl {
            self.shift_back(value, amount, demanded)?;
            if demanded.trailing_zeros() >= amount
                && (are_only_signs(self, highest + amount)
                    || (flags.contains(Flags::NSW) && highest == 1))
            {
                return Err(x);
            }
        } else if op == LShr && demanded.leading_zeros() >= amount && are_only_signs(self, highest)
        {
            return Err(x);
        }
        let mut needed = if op == Shl { demanded.lshr(amount) } else { demanded.shl(amount) };
        if flags.intersects(Flags::NUW | Flags::NSW) {
            needed = needed
                .or(&ApInt::high_bits_set(bits, amount + u32::from(flags.contains(Flags::NSW))));
        }
        let needs_sign = op == AShr && demanded.leading_zeros() < amount;
        needed.set_bit(bits - 1, needs_sign || needed.is_negative());
        let known = if op == Shl {
            self.deeper(value, 0, &needed)?
        } else {
            self.dropping_flags(value, 0, &needed)?
        };
        if op == AShr && (known.is_non_negative() || !needs_sign) {
            return self.beside(value, |c| {
                let logical = c.emit((LShr, flags), x, by);
                c.take_name(logical, value);
                logical
            });
        }
        Ok(known.binary(op, flags, &ApInt::new(bits, amount.into()).into()))
    }

    /// `(x >> a) << b` is one shift, if the bits that the pair clears do not matter.
    fn shift_back(&mut self, shl: Value, left: u32, demanded: &ApInt) -> Step<()> {
        let inner = self.c.operand(shl, 0);
        let Some((op @ (LShr | AShr), x, by)) = self.c.as_binary(inner) else { return Ok(()) };
        let Some(right) = self
            .c
            .int_or_splat(by)
            .and_then(|n| n.to_u32())
            .filter(|&n| n > 0 && n < demanded.bits() && left > 0)
        else {
            return Ok(());
        };
        let ones = ApInt::all_ones(demanded.bits());
        let down = |n| if op == LShr { ones.lshr(n) } else { ones.clone() };
        let single = if right <= left { ones.shl(left - right) } else { down(right - left) };
        if down(right).shl(left).xor(&single).intersects(demanded)
            || (left != right && !self.c.has_one_use(inner))
        {
            return Ok(());
        }
        let (op, flags) =
            if right < left { (Shl, self.c.flags(shl)) } else { (op, self.c.flags(inner)) };
        self.beside(shl, |c| {
            if left == right { x } else { c.emit((op, flags), x, i64::from(left.abs_diff(right))) }
        })
        .map(drop)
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
                return self.beside(value, |c| {
                    let unsigned = c.cast(ZExt, source, ty, "");
                    c.take_name(unsigned, value);
                    unsigned
                });
            }
            return Ok(known.sext_or_trunc(bits));
        }
        if let Some((x, by)) =
            find!(self.c, source, once(lshr(x, int(by))) if op == Trunc => (x, by))
            && by.limited(u64::MAX) <= demanded.leading_zeros().into()
        {
            return self.beside(value, |c| {
                let narrow = c.cast(Trunc, x, ty, "");
                c.emit(LShr, narrow, by.trunc(bits))
            });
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
                    let bound = self.c.int(value, bound);
                    self.c.set(value, arm, bound);
                    return Err(value);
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
        _ => op != Mul && low.is_subset_of(&other.zero),
    };
    match (passes(left, right), passes(right, left) && (op != Sub || demanded.is_one())) {
        (true, _) => Err(a),
        (_, true) => Err(b),
        _ => Ok(()),
    }
}
