//! Loops that use up a value's bits, and count their trips. The count is computed ahead, and the
//! loop runs on a counter, so that it can go if nothing else needs it.

use wavepass_analysis::Query;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::BinOp::{AShr, Add, And, LShr, Shl, Sub};
use wavepass_ir::IntPredicate::{self, Eq, Ne, Sle, Ugt, Ult};
use wavepass_ir::{Block, Flags, Inst, Intrinsic, Module, Op, Type, Value};
use wavepass_transform::{erase_if_dead, replace_record_value};

use super::Recogniser;

/// The instructions of a loop that does nothing but shift and count.
const BARE_SIZE: usize = 6;
const MAX_SIZE_FOR_SET_BITS: usize = 19;

/// A loop of one block, which ends in a comparison's branch.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub block: Block,
    pub exit: Block,
    pub test: Inst,
    pub repeats_if: bool,
}

impl Body {
    pub fn of(m: &Module, block: Block) -> Option<Self> {
        let (test, yes, no) = m.as_conditional_branch(m.terminator(block))?;
        let test = test.as_inst().filter(|_| yes != no && m.as_icmp(test).is_some())?;
        Some(Self {
            block,
            exit: if yes == block { no } else { yes },
            test,
            repeats_if: yes == block,
        })
    }

    pub fn phi(self, m: &Module, value: Value) -> Option<Inst> {
        m.as_phi(value).filter(|&it| m.block_of(it) == self.block)
    }

    /// The phi that is `value` on one trip, and `next` on the next.
    fn carrier(self, m: &Module, value: Value, next: Value) -> Option<Inst> {
        self.phi(m, value).filter(|&it| m.operands(it).contains(&next))
    }

    fn is_used_after(self, m: &Module, inst: Inst) -> bool {
        m.inst_users(inst).any(|user| m.block_of(user) != self.block)
    }

    pub fn replace_after(self, m: &mut Module, inst: Inst, value: Value) {
        let is_outside = |m: &Module, at: Inst| m.block_of(at) != self.block;
        for record in m.records_using(inst) {
            if m.record_inst(record).is_some_and(|it| is_outside(m, it)) {
                replace_record_value(m, record, inst.into(), value);
            }
        }
        m.replace_uses_if(inst, value, |m, slot| {
            m.user(slot).as_inst().is_some_and(|it| is_outside(m, it))
        });
    }

    fn counters(self, m: &Module) -> impl Iterator<Item = Counter> {
        m.insts(self.block).filter_map(move |next| {
            let (Add, old, step) = m.as_binary(next.into())? else { return None };
            let step = m
                .as_int(step)
                .filter(|it| m.is_int(m.ty(old)) && (it.is_one() || it.is_all_ones()))?;
            Some(Counter { phi: self.carrier(m, old, next.into())?, next, rises: step.is_one() })
        })
    }

    /// Makes the loop run `trips` times. `predicate` compares what is left with zero.
    fn count_down(self, m: &mut Module, preheader: Block, trips: Value, predicate: IntPredicate) {
        let (ty, start) = (m.ty(trips), m.block_start(self.block));
        let (phi, [zero, one]) =
            (m.build_raw(start).phi(ty, 2, "tcphi"), [0, 1].map(|it| m.const_u64(ty, it)));
        let left = m.build_at(self.test).binary_with(Sub, Flags::NSW, phi.into(), one, "tcdec");
        m.add_incoming(phi, trips, preheader);
        m.add_incoming(phi, left, self.block);
        m[self.test].op = Op::ICmp(predicate);
        m.set_operand(self.test, 0, left);
        m.set_operand(self.test, 1, zero);
    }
}

/// It goes up or down by one.
#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    next: Inst,
    rises: bool,
}

/// A value that is shifted by one on each trip.
#[derive(Clone, Copy)]
struct Shifted {
    shift: Inst,
    start: Value,
}

/// The value that `from` leaves for `to` only if it is not zero.
fn non_zero_on_edge(m: &Module, from: Block, to: Block) -> Option<Value> {
    let (test, yes, no) = m.as_conditional_branch(m.terminator(from))?;
    let (predicate, value, bound) = m.as_icmp_with_int(test)?;
    (bound.is_zero() && [(Ne, yes), (Eq, no)].contains(&(predicate, to))).then_some(value)
}

/// The same, if it is at least the number.
fn at_least_on_edge(m: &Module, from: Block, to: Block) -> Option<(Value, u64)> {
    let (test, _, no) = m.as_conditional_branch(m.terminator(from))?;
    let (Ult, value, bound) = m.as_icmp_with_int(test)? else { return None };
    (no == to).then_some((value, bound.to_u64()?))
}

impl Recogniser<'_> {
    /// `if (x) do { count++; x &= x - 1; } while (x);`
    pub(super) fn count_set_bits(&mut self, body: Body) -> Option<()> {
        let (m, preheader) = (&mut *self.m, self.preheader);
        let is_small = m.insts(body.block).nth(MAX_SIZE_FOR_SET_BITS).is_none();
        let is_bare = m.first_inst(preheader).and_then(|it| m.as_jump(it)).is_some();
        (self.costs.target.counts_bits_fast() && is_small && is_bare).then_some(())?;
        let cleared = non_zero_on_edge(m, body.block, body.block)?;
        let (And, a, b) = m.as_binary(cleared)? else { return None };
        let (lowered, bits) = if m.as_binary(a).is_some() { (a, b) } else { (b, a) };
        let (op, _, by) = m.as_binary(lowered).filter(|&(_, from, _)| from == bits)?;
        (op == Sub && m.is_one(by) || op == Add && m.is_ones(by)).then_some(())?;
        let phi = body.carrier(m, bits, cleared)?;
        let counter = body.counters(m).find(|it| it.rises && body.is_used_after(m, it.next))?;
        let guard = m.single_predecessor(preheader)?;
        let start =
            non_zero_on_edge(m, guard, preheader).filter(|it| m.operands(phi).contains(it))?;

        let (branch, ty, loc) = (m.terminator(guard), m.ty(counter.phi), m[counter.next].loc);
        let (old_test, first) = (m.operand(branch, 0), m.incoming_value(counter.phi, preheader)?);
        let (predicate, zero, wide) = (m.as_icmp(old_test)?.0, m.const_u64(ty, 0), m.ty(start));
        let mut b = m.build_at(branch);
        let branch_loc = std::mem::replace(&mut b.loc, loc);
        let count = b.call_intrinsic(Intrinsic::CTPOP, &[wide], &[start], "");
        let trips = b.int_cast(count.into(), ty, false, "");
        let total = if first == zero { trips } else { b.binary(Add, trips, first, "") };
        b.loc = branch_loc;
        let test = b.icmp(predicate, trips, zero, "");
        m.set_operand(branch, 0, test);
        erase_if_dead(m, old_test);
        body.count_down(m, preheader, trips, if body.repeats_if { Ugt } else { Sle });
        body.replace_after(m, counter.next, total);
        Some(())
    }

    /// `do { count++; x >>= 1; } while (x);`
    pub(super) fn count_shifts_to_zero(&mut self, body: Body) -> Option<()> {
        let shifted = self.as_shifted(body, non_zero_on_edge(self.m, body.block, body.block)?)?;
        let may_stick = self.m[shifted.shift].op == Op::Binary(AShr)
            && !Query::default().facts(self.m).is_non_negative(shifted.start);
        (!may_stick).then_some(())?;
        self.count_all_shifts(body, shifted)
    }

    /// `do { count++; old = x; x >>= 1; } while (old >= 2);`, or with 4 for a logarithm.
    pub(super) fn count_shifts_to_limit(&mut self, body: Body) -> Option<()> {
        let m = &*self.m;
        let (value, limit) = at_least_on_edge(m, body.block, body.block)?;
        let next = m.incoming_value(body.phi(m, value)?, body.block)?;
        m.as_binary(next).filter(|&(op, old, _)| op == LShr && old == value)?;
        let shifted = self.as_shifted(body, next)?;
        if limit == 2 {
            return self.count_all_shifts(body, shifted);
        }
        let counter =
            body.counters(m).next().filter(|it| limit == 4 && !body.is_used_after(m, it.phi))?;
        let guard = at_least_on_edge(m, m.single_predecessor(self.preheader)?, self.preheader)?;
        (guard == (shifted.start, 2)).then_some(())?;
        self.count_shifts(body, shifted, counter, true)
    }

    fn as_shifted(&self, body: Body, value: Value) -> Option<Shifted> {
        let (op, old, by) = self.m.as_binary(value)?;
        let phi =
            body.carrier(self.m, old, value).filter(|_| op.is_shift() && self.m.is_one(by))?;
        Some(Shifted {
            shift: value.as_inst()?,
            start: self.m.incoming_value(phi, self.preheader)?,
        })
    }

    fn count_all_shifts(&mut self, body: Body, shifted: Shifted) -> Option<()> {
        let m = &*self.m;
        let counter = body.counters(m).next()?;
        let is_countable = match body.is_used_after(m, counter.phi) {
            true => !body.is_used_after(m, counter.next),
            // The loop makes one trip for a zero, which has no bit to count.
            false => {
                let guard = m.single_predecessor(self.preheader)?;
                non_zero_on_edge(m, guard, self.preheader) == Some(shifted.start)
            }
        };
        is_countable.then(|| self.count_shifts(body, shifted, counter, false))?
    }

    pub(super) fn is_cheap(&self, intrinsic: Intrinsic, ty: Type) -> bool {
        self.costs.intrinsic_cost(self.m, intrinsic, ty, 1) <= 1
    }

    fn count_shifts(
        &mut self,
        body: Body,
        shifted: Shifted,
        counter: Counter,
        stops_early: bool,
    ) -> Option<()> {
        let (op, _, one) = self.m.as_binary(shifted.shift.into())?;
        let (which, ty) =
            (if op == Shl { Intrinsic::CTTZ } else { Intrinsic::CTLZ }, self.m.ty(one));
        (self.m.insts(body.block).count() == BARE_SIZE || self.is_cheap(which, ty)).then_some(())?;
        let (jump, m) = (self.entry_jump(), &mut *self.m);
        let (wants_old, count_type) = (body.is_used_after(m, counter.phi), m.ty(counter.phi));
        let first = m.incoming_value(counter.phi, self.preheader)?;
        let (width, loc) = (m.const_u64(ty, m.width(one).into()), m[shifted.shift].loc);
        let mut b = m.build_at(jump);
        b.loc = loc;
        let bits = if wants_old { b.binary(op, shifted.start, one, "") } else { shifted.start };
        let zeros = b.call_intrinsic(which, &[ty], &[bits, Value::bool(!wants_old)], "");
        let mut count = b.binary(Sub, width, zeros.into(), "");
        if stops_early {
            count = b.binary(Sub, count, one, "");
        }
        let trips = if wants_old { b.binary(Add, count, one, "") } else { count };
        let count = b.int_cast(count, count_type, false, "");
        let total = match counter.rises {
            true if b.is_null(first) => count,
            true => b.binary(Add, count, first, ""),
            false => b.binary(Sub, first, count, ""),
        };
        body.count_down(m, self.preheader, trips, if body.repeats_if { Ne } else { Eq });
        body.replace_after(m, if wants_old { counter.phi } else { counter.next }, total);
        Some(())
    }
}
