//! Loops that search for how far a value must be shifted. That is computed ahead, and the loop
//! runs on a counter.

use wavepass_analysis::Query;
use wavepass_analysis::evolution::Expr;
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::sign_test;
use wavepass_ir::BinOp::{self, AShr, Add, And, Or, Shl, Sub};
use wavepass_ir::IntPredicate::Eq;
use wavepass_ir::{
    ApInt, Block, Builder, CastOp, Flags, Inst, Intrinsic, MdKind, Module, Op, Position, Value,
};
use wavepass_transform::expand::Expander;

use super::Recogniser;
use super::counts::Body;

/// A test of one bit of a value.
struct BitTest {
    value: Value,
    mask: Value,
    position: Value,
    holds_if_clear: bool,
}

/// The flags of a count that is at most the width.
fn count_flags(width: u32) -> Flags {
    if width == 2 { Flags::NUW } else { Flags::NUW | Flags::NSW }
}

/// `name.suffix = left op right`
fn named(
    b: &mut Builder,
    (op, flags): (BinOp, Flags),
    [left, right]: [Value; 2],
    name: Value,
    suffix: &str,
) -> Value {
    let name = b.suffixed(name, suffix);
    b.binary_with(op, flags, left, right, name)
}

/// How many bits of `value` are left once `which` has counted off its zeros.
fn active_bits(b: &mut Builder, which: Intrinsic, value: Value, is_non_zero: bool) -> Value {
    let (ty, width, name) = (b.ty(value), b.width(value), b.suffixed(value, ".numleadingzeros"));
    let zeros = b.call_intrinsic(which, &[ty], &[value, Value::bool(is_non_zero)], name);
    let all = b.const_u64(ty, width.into());
    named(b, (Sub, count_flags(width)), [all, zeros.into()], value, ".numactivebits")
}

/// The counter that a loop runs on.
struct Clock {
    phi: Inst,
    next: Value,
    is_done: Value,
}

impl Clock {
    /// It is stepped and tested at `place`.
    fn new(m: &mut Module, body: Body, trips: Value, place: Position) -> Self {
        let (ty, start, name) =
            (m.ty(trips), m.block_start(body.block), m.suffixed(body.block, ".iv"));
        let phi = m.build_at(start).phi(ty, 2, name);
        let (one, flags) = (m.const_u64(ty, 1), count_flags(m.width(trips)));
        let (name, mut b) = (m.suffixed(body.block, ".ivcheck"), m.build_at(place));
        let next = named(&mut b, (Add, flags), [phi.into(), one], phi.into(), ".next");
        Self { phi, next, is_done: b.icmp(Eq, next, trips, name) }
    }

    fn start(self, m: &mut Module, body: Body, preheader: Block) {
        let (old, zero) = (m.terminator(body.block), m.const_u64(m.ty(self.phi), 0));
        let branch = m.build_at(old).branch(self.is_done, body.exit, body.block);
        m.copy_attachments(branch, old, &[MdKind::PROF]);
        if body.repeats_if {
            m.swap_branch_weights(branch);
        }
        m.erase_inst(old);
        m.add_incoming(self.phi, zero, preheader);
        m.add_incoming(self.phi, self.next, body.block);
    }
}

impl Recogniser<'_> {
    fn as_bit_test(&mut self, test: Inst) -> Option<BitTest> {
        let (predicate, tested, bound) = self.m.as_icmp_with_int(test.into())?;
        let (value, mask, holds_if_clear) = match sign_test(predicate, &bound) {
            Some(if_set) => (tested, ApInt::signed_min(bound.bits()), !if_set),
            None => {
                let (And, a, b) = self.m.as_binary(tested)? else { return None };
                (predicate.is_equality() && bound.is_zero()).then_some(())?;
                let holds_if_clear = predicate == Eq;
                for (value, mask) in [(a, b), (b, a)] {
                    if let Some((Shl, one, position)) = self.m.as_binary(mask)
                        && self.m.is_one(one)
                        && self.is_invariant(mask)
                    {
                        return Some(BitTest { value, mask, position, holds_if_clear });
                    }
                }
                (a, self.m.as_int(b).filter(|it| it.is_power_of_two())?.clone(), holds_if_clear)
            }
        };
        let m = &mut *self.m;
        let value = m.before_cast(value, CastOp::Trunc);
        let position = m.const_u64(m.ty(value), mask.trailing_zeros().into());
        let mask = m.const_ap_int(mask.zext_or_trunc(m.width(value)));
        Some(BitTest { value, mask, position, holds_if_clear })
    }

    /// `while (!(x & 1 << position)) x <<= 1;`
    pub(super) fn search_for_bit(&mut self, body: Body) -> Option<()> {
        let BitTest { value, mask, position, holds_if_clear } = self.as_bit_test(body.test)?;
        let m = &*self.m;
        let phi = body.phi(m, value).filter(|_| holds_if_clear == body.repeats_if)?;
        let (start, next) =
            (m.incoming_value(phi, self.preheader)?, m.incoming_value(phi, body.block)?);
        let (_, _, one) =
            m.as_binary(next).filter(|&(op, old, by)| (op, old) == (Shl, value) && m.is_one(by))?;
        let (next, ty, width) = (next.as_inst()?, m.ty(value), m.width(value));
        (self.is_cheap(Intrinsic::CTLZ, ty) && self.costs.binary_cost(m, Shl, ty) <= 1)
            .then_some(())?;

        let (position, jump) = (self.frozen(position)?, self.entry_jump());
        let m = &mut *self.m;
        let (ones, loc, flags) =
            (m.const_ap_int(ApInt::all_ones(width)), m[phi].loc, m[next].flags);
        let is_below_top = m.as_u64(position).is_some_and(|it| it != u64::from(width - 1));
        let (b, plain, header) = (&mut m.build_at(jump), Flags::empty(), body.block.into());
        b.loc = loc;
        let below = named(b, (Add, plain), [mask, ones], position, ".lowbitmask");
        let up_to = named(b, (Or, plain), [below, mask], position, ".mask");
        let masked = named(b, (And, plain), [start, up_to], start, ".masked");
        let active = active_bits(b, Intrinsic::CTLZ, masked, true);
        let exact = if width > 2 { Flags::NSW } else { plain };
        let top = named(b, (Add, exact), [active, ones], masked, ".leadingonepos");
        let shifts = named(
            b,
            (Sub, Flags::NUW | Flags::NSW),
            [position, top],
            header,
            ".backedgetakencount",
        );
        let trips = named(b, (Add, count_flags(width)), [shifts, one], header, ".tripcount");
        let last = b.binary_with(Shl, flags, start, shifts, "");
        // A shift by the whole width would be poison.
        let (from, by) =
            if is_below_top || !flags.is_empty() { (start, trips) } else { (last, one) };
        let after = b.binary_with(Shl, flags, from, by, "");
        for (old, new) in [(phi, last), (next, after)] {
            m.take_name(new, old);
            body.replace_after(m, old, new);
        }
        Clock::new(m, body, trips, m.terminator(body.block).into()).start(m, body, self.preheader);
        Some(())
    }

    /// All users of `value` get the frozen one, so that they agree.
    fn frozen(&mut self, value: Value) -> Option<Value> {
        let m = &mut *self.m;
        if Query::default().facts(m).is_well_defined(value) {
            return Some(value);
        }
        let place = match value.as_inst() {
            Some(def) if m[def].op == Op::Phi => m.first_insertion_point(m.block_of(def)),
            Some(def) => Position::Ahead(m.next_inst(def)?),
            None => {
                let mut insts = m.insts(self.cfg.dominators().entry());
                insts.find(|&it| !m.is_static_alloca(it)).filter(|_| !value.is_constant())?.into()
            }
        };
        let name = m.suffixed(value, ".fr");
        let frozen = m.build_raw(place).freeze(value, name);
        m.replace_uses_if(value, frozen, |m, slot| m.user(slot) != Value::from(frozen));
        Some(frozen.into())
    }

    /// The counter that `amount` is, and what must be added to that to get the counter.
    fn as_offset_counter(&mut self, amount: Inst) -> (Value, Expr) {
        let (flags, is_fixed) = (self.m[amount].flags, |it| self.is_invariant(it));
        let found = match self.m.as_binary(amount.into()) {
            Some((Add, a, b)) if !flags.is_empty() => [(a, b, true), (b, a, true)]
                .into_iter()
                .find(|it| it.0.as_inst().is_some() && is_fixed(it.1)),
            Some((Sub, a, b)) if flags.contains(Flags::NSW) && is_fixed(b) => Some((a, b, false)),
            _ => None,
        };
        let zero = self.m.const_u64(self.m.ty(amount), 0);
        let ((counter, offset, is_added), mut s) =
            (found.unwrap_or((amount.into(), zero, false)), self.solver());
        let offset = s.of(offset);
        (counter, if is_added { s.negate(offset) } else { offset })
    }

    /// `while (x >> (i + offset)) i++;`
    pub(super) fn search_for_shift(&mut self, body: Body) -> Option<()> {
        let (predicate, shifted, bound) = self.m.as_icmp_with_int(body.test.into())?;
        let (op, value, amount) = self.m.as_binary(shifted)?;
        let is_search =
            bound.is_zero() && predicate.is_equality() && op.is_shift() && self.is_invariant(value);
        let (counter, offset) = self.as_offset_counter(amount.as_inst().filter(|_| is_search)?);
        let m = &*self.m;
        let phi = body.phi(m, counter).filter(|_| (predicate == Eq) != body.repeats_if)?;
        let (start, next) =
            (m.incoming_value(phi, self.preheader)?, m.incoming_value(phi, body.block)?);
        let (_, _, one) = m
            .as_binary(next)
            .filter(|&(op, old, by)| (op, old) == (Add, counter) && m.is_one(by))?;
        let (which, ty) = (if op == Shl { Intrinsic::CTTZ } else { Intrinsic::CTLZ }, m.ty(value));
        if op == AShr && !self.cfg.loops().must_progress(m, self.cycle) {
            let mut s = self.solver();
            let bits = s.of(value);
            s.is_non_negative(bits).then_some(())?;
        }
        self.is_cheap(which, ty).then_some(())?;

        let (jump, loc) = (self.entry_jump(), self.m[phi].loc);
        let mut b = self.m.build_at(jump);
        b.loc = loc;
        let active = active_bits(&mut b, which, value, false);
        let flags =
            if self.solver()[offset].is_zero() { Flags::NUW | Flags::NSW } else { Flags::NSW };
        let offset = self.expand(&mut Expander::with_one_counter(), offset);
        let m = &mut *self.m;
        let (small, header, b) =
            (count_flags(m.width(value)), body.block.into(), &mut m.build_at(jump));
        b.loc = loc;
        let needed = named(b, (Add, flags), [active, offset], active, ".offset");
        let last = b.call_intrinsic(Intrinsic::SMAX, &[ty], &[needed, start], "iv.final").into();
        let steps = named(b, (Sub, flags), [last, start], header, ".backedgetakencount");
        let trips = named(b, (Add, small), [steps, one], header, ".tripcount");
        body.replace_after(m, phi, last);

        let place = m.after_phis(body.block);
        let clock = Clock::new(m, body, trips, place);
        let mut test = clock.is_done;
        if predicate != Eq {
            test = m.build_at(place).not(test, "");
            m.take_name(test, body.test);
        }
        let counted = m.build_at(place).binary_with(Add, Flags::NSW, clock.phi.into(), start, "");
        m.take_name(counted, phi);
        clock.start(m, body, self.preheader);
        self.evolutions.forget_loop(m, self.cfg.loops(), self.cycle);
        for (old, new) in [(phi, counted), (body.test, test)] {
            m.replace_all_uses(old, new);
            m.erase_inst(old);
        }
        Some(())
    }
}
