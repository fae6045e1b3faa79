//! Computes a whole integer expression in another width, so that the cast at its root goes away.

use crate::instcombine::prelude::*;

/// LLVM has no limit here, but a chain this long is not worth the stack.
const MAX_HEIGHT: u32 = 64;

impl Combiner<'_> {
    /// Whether the target is no worse off computing in `to` than in `from`.
    pub fn prefers_type(&self, from: Type, to: Type) -> bool {
        self.int_bits(from)
            .zip(self.int_bits(to))
            .is_some_and(|(from, to)| self.prefers_width(from, to))
    }

    pub fn prefers_width(&self, from: u32, to: u32) -> bool {
        let is_legal = |bits| bits == 1 || self.data_layout.is_legal_int(bits);
        let is_common = |bits| matches!(bits, 8 | 16 | 32);
        (to < from && is_common(to))
            || is_legal(to)
            || (!is_legal(from) && !is_common(from) && to <= from)
    }

    /// Whether the low bits of `value` can be computed in `ty`, as the root cast `cast` needs.
    /// For `zext`, gives how many of the top bits of the old width would then be wrong.
    pub fn can_retype(&self, value: Value, ty: Type, cast: CastOp, height: u32) -> Option<u32> {
        if self.is_immediate(value) || is!(self, value, ext(x) | trunc(x) if self.ty(x) == ty) {
            return Some(0);
        }
        let op =
            self[value.as_inst().filter(|_| self.has_one_use(value) && height < MAX_HEIGHT)?].op;
        let operand = |index| self.can_retype(self.operand(value, index), ty, cast, height + 1);
        let (old, new) = (self.width(value), self.scalar_bits(ty));
        match op {
            Op::Cast(Trunc | ZExt | SExt) => Some(0),
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)) => match (operand(0)?, operand(1)?)
            {
                (0, 0) => Some(0),
                (wrong, 0)
                    if op.is_bitwise()
                        && self.facts().known_bits(self.operand(value, 1)).leading_zeros()
                            >= wrong =>
                {
                    Some(if op == And { 0 } else { wrong })
                }
                _ => None,
            },
            Op::Binary(op @ (Shl | LShr)) if cast == ZExt => {
                let amount = self.int_or_splat(self.operand(value, 1))?.limited(old.into()) as u32;
                operand(0).map(|wrong| {
                    if op == Shl { wrong.saturating_sub(amount) } else { (wrong + amount).min(old) }
                })
            }
            Op::Binary(op @ (Shl | LShr | AShr | UDiv | URem)) if cast == Trunc => {
                let (facts, (a, b)) = (self.facts().at(value.as_inst()?), self.pair(value));
                let fits = |x| facts.known_bits(x).active_bits() <= new;
                let is_exact = match op {
                    UDiv | URem => fits(a) && fits(b),
                    _ if facts.known_bits(b).max().limited(new.into()) == new.into() => false,
                    LShr => fits(a) || self.is_cut_short(value, new),
                    _ => op == Shl || facts.significant_bits(a) <= new,
                };
                is_exact.then(|| operand(0).and(operand(1)))?
            }
            Op::Cast(op @ (FPToUI | FPToSI)) if cast == Trunc => {
                let kind = self.float_kind(self.scalar_type(self.ty(self.operand(value, 0))))?;
                (i64::from(new) > i64::from(kind.max_exponent()) + i64::from(op == FPToSI))
                    .then_some(0)
            }
            Op::ShuffleVector(_) if cast == Trunc => operand(0).and(operand(1)),
            Op::Select => operand(1).filter(|&wrong| operand(2) == Some(wrong)),
            Op::Phi => operand(0).filter(|&wrong| {
                (1..self.operands(value).len()).all(|index| operand(index) == Some(wrong))
            }),
            _ => None,
        }
    }

    /// Whether the one user of a right shift truncates it to bits that come from the lowest `bits`.
    fn is_cut_short(&self, shift: Value, bits: u32) -> bool {
        let most =
            self.facts().known_bits(self.operand(shift, 1)).max().limited(bits.into()) as u32;
        self.users(shift).all(|user| is!(self, user, trunc(_)) && most + self.width(user) <= bits)
    }

    /// Builds what [`Self::can_retype`] has approved. Each new instruction takes an old one's name.
    pub fn retyped(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let ty = self.with_scalar_type(self.ty(value), self.scalar_type(ty));
        let Some(old) = value.as_inst() else { return self.resize(value, ty, signed) };
        let operands = Values::from_slice(self.operands(old));
        let new = match self[old].op {
            op @ Op::Cast(FPToUI | FPToSI) => self.new_op(op, Flags::empty(), ty, &operands),
            Op::Cast(_) if self.ty(operands[0]) == ty => return operands[0],
            Op::Cast(op) => self.new_op(
                Op::Cast(self.resizing(operands[0], ty, op == SExt)),
                Flags::empty(),
                ty,
                &operands,
            ),
            Op::Phi => {
                let mut entries: Vec<_> = self.incoming(old).collect();
                entries.iter_mut().for_each(|(entry, _)| *entry = self.retyped(*entry, ty, signed));
                self.new_phi_of(ty, &entries)
            }
            op => {
                let kept = usize::from(op == Op::Select);
                let operands: Values = operands
                    .iter()
                    .enumerate()
                    .map(|(index, &x)| if index < kept { x } else { self.retyped(x, ty, signed) })
                    .collect();
                let flags = if matches!(op, Op::Binary(LShr | AShr)) {
                    self[old].flags
                } else {
                    Flags::empty()
                };
                self.new_op(op, flags, ty, &operands)
            }
        };
        self.at(old, |c| c.place(new, ""));
        self.take_name(new, old);
        new
    }
}
