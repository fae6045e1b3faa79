//! What becomes of each kind of user when an induction variable is widened.

use wavepass_analysis::evolution::{Expr, Test, Wrap};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::IntPredicate::Uge;
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Op, Position, Type, Value};
use wavepass_transform::describe_by;
use wavepass_transform::expand::hoist_increment;

use super::widen::{Link, Widener};

impl Link {
    fn extends_as(self, signed: bool) -> bool {
        self.is_non_negative || self.signed == signed
    }

    /// The flags of a truncation from the wide value.
    fn lossless(self) -> Flags {
        (Wrap::NUW.when(self.extends_as(false)) | Wrap::NSW.when(self.extends_as(true))).flags()
    }
}

impl Widener<'_, '_, '_> {
    /// If the user gets a wide twin too, returns that and how it extends the user.
    pub fn move_over(&mut self, link: Link) -> Option<(Inst, bool)> {
        let (s, user) = (&*self.this.s, link.user);
        match s.m[user].op {
            Op::Phi if s.loops.innermost(s.m.block_of(user)) != Some(self.this.cycle) => {
                match s.m.operands(user).len() {
                    1 => self.pass_wide_through(user, link.wide.into(), link.lossless(), false),
                    _ => _ = self.truncate_for(link),
                }
            }
            Op::Cast(CastOp::SExt) if link.extends_as(true) => self.drop_extension(link),
            Op::Cast(CastOp::ZExt)
                if link.extends_as(false) || s.m[user].flags.contains(Flags::NNEG) =>
            {
                self.drop_extension(link);
            }
            _ => {
                let twin = self.wide_recurrence(link);
                if twin.is_none()
                    && self.compare_wide(link).is_none()
                    && self.compute_wide(link).is_none()
                {
                    self.truncate_for(link);
                }
                return twin;
            }
        }
        None
    }

    fn truncated(&mut self, wide: Value, ty: Type, flags: Flags, at: Position) -> Value {
        self.this.s.m.build_at(at).op(Op::Cast(CastOp::Trunc), flags, ty, &[wide], b"")
    }

    /// For a phi at an exit, with one entry.
    fn pass_wide_through(&mut self, phi: Inst, wide: Value, flags: Flags, keeps_location: bool) {
        let m = &mut *self.this.s.m;
        let (name, block) = (m.suffixed(phi, ".wide"), m.block_of(phi));
        let twin = m.build_raw(phi).phi(self.ty, 1, name);
        m[twin].loc = m[phi].loc.filter(|_| keeps_location);
        m.add_incoming(twin, wide, m.incoming_block(phi, 0));
        let (ty, at) = (m.ty(phi), m.first_insertion_point(block));
        let narrow = self.truncated(twin.into(), ty, flags, at);
        self.this.retire(phi, narrow);
    }

    fn drop_extension(&mut self, link: Link) {
        let (m, Link { narrow, wide, user, .. }) = (&mut *self.this.s.m, link);
        match (m.ty(user), m.width(user.into())) {
            (_, bits) if bits > self.bits => m.replace_operand(user, narrow, wide),
            (_, bits) if bits == self.bits => self.this.retire(user, wide),
            (ty, _) => {
                let part = self.truncated(wide.into(), ty, link.lossless(), user.into());
                self.this.retire(user, part);
            }
        }
    }

    fn truncate_for(&mut self, link: Link) -> Option<()> {
        let (s, Link { narrow, wide, user, .. }) = (&*self.this.s, link);
        let mut place = user;
        if s.m[user].op == Op::Phi {
            let sources =
                s.m.incoming(user)
                    .filter(|&(value, from)| value == narrow && s.dominators.is_reachable(from));
            let common = sources
                .map(|(_, from)| from)
                .reduce(|a, b| s.dominators.nearest_common_dominator(a, b).unwrap_or(a))?;
            let home = s.loops.innermost(s.m.block_of(narrow));
            place = s.m.terminator(
                s.dominators.ancestors(common).find(|&it| s.loops.innermost(it) == home)?,
            );
        }
        let part = self.truncated(wide.into(), s.m.ty(narrow), link.lossless(), place.into());
        self.this.s.m.replace_operand(user, narrow, part);
        Some(())
    }

    /// As far out of the loops around `user` as it can be.
    fn extended(&mut self, value: Value, signed: bool, user: Inst) -> Value {
        let (m, loops) = (&mut *self.this.s.m, self.this.s.loops);
        let outside =
            |cycle| loops.preheader(m, cycle).filter(|_| loops.is_invariant(m, cycle, value));
        let outermost =
            loops.ancestors(loops.innermost(m.block_of(user))).map_while(outside).last();
        m.build_at(outermost.map_or(user, |block| m.terminator(block)))
            .int_cast(value, self.ty, signed, "")
    }

    /// The user's operation on the wide value, with its other operand extended.
    fn wide_copy(&mut self, link: Link, signed: bool) -> Option<Inst> {
        let (op, left, right) = self.this.s.m.as_binary(link.user.into())?;
        let [left, right] = [left, right].map(|it| {
            if it == link.narrow { link.wide.into() } else { self.extended(it, signed, link.user) }
        });
        let (flags, m) = (self.this.s.m[link.user].flags, &mut *self.this.s.m);
        // LLVM drops the name at once, but its clash has used up a number.
        let name = m.suffixed(link.user, "");
        let copy =
            m.build_at(link.user).without_folding().binary_with(op, flags, left, right, name);
        m.set_name(copy, "");
        copy.as_inst()
    }

    /// What [`wide_copy`](Self::wide_copy) would compute, with `other` as the other operand.
    fn wide_result(&mut self, link: Link, op: BinOp, other: Expr, signed: bool) -> Expr {
        let s = &mut *self.this.s;
        let (other, own) = (s.resize(other, self.bits, signed), s.of(link.wide.into()));
        let (left, right) =
            if s.m.operand(link.user, 0) == link.narrow { (own, other) } else { (other, own) };
        if op == BinOp::UDiv { s.divide(left, right) } else { s.operate(op, left, right) }
    }

    fn other_operand(&mut self, link: Link) -> Expr {
        let (left, right) = self.this.s.m.pair(link.user.into());
        self.this.s.of(if left == link.narrow { right } else { left })
    }

    /// For arithmetic whose flags let it be done wide.
    fn recurrence_by_flags(&mut self, link: Link) -> Option<(Expr, bool)> {
        let m = &*self.this.s.m;
        let ((op, _, right), mut wrap) =
            (m.as_binary(link.user.into())?, Wrap::of_flags(m[link.user].flags));
        let (bits, mut factor) = (m.width(right), None);
        let op = match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul => op,
            BinOp::Or if m[link.user].flags.contains(Flags::DISJOINT) => {
                wrap = Wrap::BOTH;
                BinOp::Add
            }
            BinOp::Shl => {
                let amount = m.as_int(right)?.to_u32().filter(|&it| it < bits)?;
                (wrap, factor) = (
                    wrap.when(wrap != Wrap::NSW || amount + 1 < bits),
                    Some(ApInt::one_bit_set(bits, amount)),
                );
                BinOp::Mul
            }
            _ => return None,
        };
        let signs = [link.signed, true, false].into_iter();
        let signed =
            signs.filter(|&it| link.extends_as(it)).find(|&it| wrap.contains(Wrap::of_sign(it)));
        let other = match factor {
            Some(factor) => self.this.s.constant(factor),
            None => self.other_operand(link),
        };
        let wide = self.wide_result(link, op, other, signed?);
        (self.this.s[wide].cycle() == Some(self.this.cycle)).then_some((wide, signed?))
    }

    /// For a user whose own extension is a recurrence.
    fn recurrence_by_extending(&mut self, link: Link) -> Option<(Expr, bool)> {
        let s = &mut *self.this.s;
        let narrow =
            s.m.is_int(s.m.ty(link.user))
                .then(|| s.of(link.user.into()))
                .filter(|&it| s[it].bits < self.bits)?;
        let (wide, signed) =
            [true, false].into_iter().filter(|&it| link.extends_as(it)).find_map(|signed| {
                let wide = s.resize(narrow, self.bits, signed);
                s[wide].cycle().map(|_| (wide, signed))
            })?;
        (s[wide].cycle() == Some(self.this.cycle)).then_some((wide, signed))
    }

    fn wide_recurrence(&mut self, link: Link) -> Option<(Inst, bool)> {
        let (expr, signed) =
            self.recurrence_by_flags(link).or_else(|| self.recurrence_by_extending(link))?;
        let next = self.increment.filter(|&(next, own)| {
            let m = &*self.this.s.m;
            let keeps_flags =
                self.step_alike(link.user, next) && m[link.user].flags == m[next].flags;
            own == expr && hoist_increment(self.this.s, next, link.user, !keeps_flags)
        });
        let twin = match (next, self.this.s.m[link.user].op) {
            (Some((next, _)), _) => next,
            (_, Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::UDiv))) => {
                let other = self.other_operand(link);
                let signed = [link.signed, !link.signed]
                    .into_iter()
                    .find(|&it| self.wide_result(link, op, other, it) == expr)?;
                self.wide_copy(link, signed)?
            }
            (_, Op::Binary(op)) if op.is_bitwise() || op.is_shift() => {
                self.wide_copy(link, link.signed)?
            }
            _ => return None,
        };
        if self.this.s.of(twin.into()) != expr {
            self.this.dead.push(twin);
            return None;
        }
        describe_by(self.this.s.m, self.this.s.dominators, link.user, twin.into(), twin);
        Some((twin, signed))
    }

    fn compare_wide(&mut self, link: Link) -> Option<()> {
        let (m, Link { narrow, wide, user, .. }) = (&mut *self.this.s.m, link);
        let (predicate, left, right) = m.as_icmp(user.into())?;
        let other = if left == narrow { right } else { left };
        let signed = if m[user].flags.contains(Flags::SAMESIGN) {
            link.signed
        } else {
            predicate.is_signed()
        };
        link.extends_as(signed).then(|| m.replace_operand(user, narrow, wide))?;
        let is_sign_extended = other.as_inst().is_some_and(|it| m[it].op == Op::Cast(CastOp::SExt));
        let extended =
            self.extended(other, signed || (link.is_non_negative && is_sign_extended), user);
        self.this.s.m.replace_operand(user, other, extended);
        Some(())
    }

    /// For arithmetic with a value that varies, whose result is only extended or compared.
    fn compute_wide(&mut self, link: Link) -> Option<()> {
        let (m, Link { narrow, user, signed, .. }) = (&*self.this.s.m, link);
        let Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul) = m[user].op else { return None };
        let (mut extensions, mut exits, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for next in m.inst_users(user).filter(|&next| next != narrow) {
            match m[next].op {
                _ if !self.this.contains(next) => {
                    exits.push(Some(next).filter(|&it| m.operands(it).len() == 1)?)
                }
                Op::ICmp(it) if it.is_equality() || it.is_signed() == signed => {
                    tests.push((next, it))
                }
                Op::Cast(op) if op == extension(signed) && m.ty(next) == self.ty => {
                    extensions.push(next)
                }
                _ => return None,
            }
        }
        if extensions.is_empty() {
            self.this.dead.push(user);
            return Some(());
        }
        let cannot_wrap = m[user].flags.contains(Wrap::of_sign(signed).flags());
        (cannot_wrap || self.falls_without_wrapping(link, &extensions) == Some(true))
            .then_some(())?;
        let own = self.this.s.of(link.wide.into());
        let twin = (self.this.s[own].cycle() == Some(self.this.cycle))
            .then(|| self.wide_copy(link, signed || !cannot_wrap))??;
        extensions.into_iter().for_each(|extension| self.this.retire(extension, twin));
        exits
            .into_iter()
            .for_each(|phi| self.pass_wide_through(phi, twin.into(), Flags::empty(), true));
        for (test, predicate) in tests {
            let (sides, name) =
                (self.this.s.m.pair(test.into()), self.this.s.m.suffixed(test, ".wide"));
            let mut b = self.this.s.m.build_at(test);
            let [left, right] = [sides.0, sides.1].map(|it| {
                if it == user { twin.into() } else { b.int_cast(it, self.ty, signed, "") }
            });
            let wide_test = b.icmp(predicate, left, right, name);
            self.this.retire(test, wide_test);
        }
        Some(())
    }

    /// For an unsigned value with a negative one added that is known to be no larger.
    fn falls_without_wrapping(&mut self, link: Link, extensions: &[Inst]) -> Option<bool> {
        let s = &mut *self.this.s;
        let (op, left, right) = s.m.as_binary(link.user.into()).filter(|_| !link.signed)?;
        let (own, added) = (op == BinOp::Add).then(|| (s.of(left), s.of(right)))?;
        let blocks = extensions.iter().map(|&it| s.m.block_of(it));
        let place =
            blocks.reduce(|a, b| s.dominators.nearest_common_dominator(a, b).unwrap_or(a))?;
        let taken = (left == link.narrow && right != link.narrow && s.is_negative(added))
            .then(|| s.negate(added))?;
        Some(s.holds_at(Test::new(Uge, own, taken), place))
    }
}

fn extension(signed: bool) -> CastOp {
    if signed { CastOp::SExt } else { CastOp::ZExt }
}
