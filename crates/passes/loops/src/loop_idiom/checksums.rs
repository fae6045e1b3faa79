//! A CRC that is computed bit by bit. It is looked up byte by byte instead, in a new table.

use rustc_hash::FxHashSet;
use wavepass_analysis::ConstantRange;
use wavepass_analysis::evolution::{Expr, Kind};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::BinOp::{self, Add, And, LShr, Shl, Xor};
use wavepass_ir::IntPredicate::{Eq, Ne};
use wavepass_ir::{Access, ApInt, Builder, CastOp, Flags, Inst, Linkage, Module, Op, Type, Value};
use wavepass_transform::erase_if_only_self_serving;

use super::Recogniser;
use super::counts::Body;

struct Checksum {
    counter: Inst,
    remainder: Inst,
    /// The remainder after one more bit.
    next: Inst,
    /// The bits that are fed in, unless they were all added at the start.
    data: Option<Inst>,
    polynomial: ApInt,
    /// `Shl` if the highest bit comes first, and else `LShr`.
    shift: BinOp,
}

/// The other operand, if `value` is `op` on one that `is_known`.
fn beside(m: &Module, value: Value, op: BinOp, is_known: &dyn Fn(Value) -> bool) -> Option<Value> {
    let (_, a, b) = m.as_binary(value).filter(|&(found, ..)| found == op)?;
    [(a, b), (b, a)].into_iter().find_map(|(known, other)| is_known(known).then_some(other))
}

/// Whether the loop has nothing but what `roots` need, and they need no other instruction.
fn is_all_of(m: &Module, body: Body, mut roots: Vec<Value>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(value) = roots.pop() {
        match value.as_inst() {
            Some(inst) if m.block_of(inst) != body.block => return false,
            Some(inst) if seen.insert(inst) && m[inst].op != Op::Phi => {
                roots.extend(m.operands(inst))
            }
            _ => {}
        }
    }
    seen.len() == m.insts(body.block).count()
}

/// The remainder that each byte leaves.
fn table(polynomial: &ApInt, shift: BinOp) -> Vec<ApInt> {
    let (bits, mut table) = (polynomial.bits(), vec![ApInt::zero(polynomial.bits()); 256]);
    // From the bit that is shifted out last, which leaves the polynomial itself.
    let mut remainder = polynomial.clone();
    for age in 0..8 {
        let (bit, out, shifted) = match shift {
            Shl => (1 << age, remainder.bit(bits - 1), remainder.shl(1)),
            _ => (128 >> age, remainder.bit(0), remainder.lshr(1)),
        };
        for byte in (0..256).filter(|byte| byte & bit != 0) {
            table[byte] = table[byte].xor(&remainder);
        }
        remainder = if out { shifted.xor(polynomial) } else { shifted };
    }
    table
}

fn add_table(m: &mut Module, entries: &[Value]) -> Value {
    let array = m.array_type(m.ty(entries[0]), entries.len() as u64);
    let table = m.add_variable(".crctable", array, m.data_layout.globals_address_space());
    let contents = m.const_aggregate(array, entries);
    m.set_initializer(table, Some(contents));
    m.set_linkage(table, Linkage::Private);
    m[table].constant = true;
    table.into()
}

impl Recogniser<'_> {
    pub(super) fn look_up_checksum(&mut self, body: Body, back_edges: Expr) -> Option<()> {
        let trips =
            self.solver().as_small_trips(back_edges).filter(|it| it % 8 == 0 && *it <= 256)?;
        let sum = self.as_checksum(body)?;
        let m = &mut *self.m;
        let start = m.incoming_value(sum.remainder, self.preheader)?;
        let data = sum.data.and_then(|it| m.incoming_value(it, self.preheader));
        (trips <= m.width(data.unwrap_or(start))).then_some(())?;

        let entries: Vec<Value> =
            table(&sum.polynomial, sum.shift).into_iter().map(|it| m.const_ap_int(it)).collect();
        let table = add_table(m, &entries);
        let old: Vec<Inst> = m.phis(body.block).filter(|&it| it != sum.counter).collect();
        for &phi in &old {
            let poison = m.poison(m.ty(phi));
            m.replace_all_uses(phi, poison);
        }
        let last = m.const_u64(m.ty(sum.counter), u64::from(trips / 8 - 1));
        let predicate = if body.repeats_if { Ne } else { Eq };
        let test = m.build_at(body.test).icmp(predicate, sum.counter.into(), last, "exit.cond");
        m.replace_all_uses(body.test, test);
        m.erase_inst(body.test);

        let (ty, place) = (m.ty(start), m.after_phis(body.block));
        let b = &mut m.build_at(place);
        let phi = b.phi(ty, 2, "crc");
        b.add_incoming(phi, start, self.preheader);
        let (index, wide) = (sum.index(b, phi.into(), data), b.index_type(b.ty(table)));
        let (index, access) =
            (b.int_cast(index, wide, false, "indexer.ext"), Access::simple(b.abi_align(ty)));
        let entry = b.gep(ty, &[table, index], Flags::INBOUNDS | Flags::NUSW, "tbl.ptradd");
        let load = b.load(ty, entry, access, "tbl.ld");
        let mut next = load.into();
        if b.width(start) > 8 {
            let name = if sum.shift == Shl { "crc.be.shift" } else { "crc.le.shift" };
            let eight = b.const_u64(ty, 8);
            let rest = b.binary(sum.shift, phi.into(), eight, name);
            next = b.binary(Xor, rest, next, "crc.next");
        }
        m.add_incoming(phi, next, body.block);
        body.replace_after(m, sum.next, next);
        old.into_iter().for_each(|phi| _ = erase_if_only_self_serving(m, phi));
        self.cfg.note_placed(m, load);
        self.evolutions.forget_loop(m, self.cfg.loops(), self.cycle);
        Some(())
    }

    fn as_checksum(&mut self, body: Body) -> Option<Checksum> {
        let m = &*self.m;
        let next_of = |m: &Module, phi| m.incoming_value(phi, body.block);
        let counts = |&phi: &Inst| {
            let step = next_of(m, phi).and_then(|it| m.as_binary(it));
            m.incoming_value(phi, self.preheader).is_some_and(|it| m.is_zero(it))
                && step.is_some_and(|(op, old, by)| {
                    op == Add && old == Value::from(phi) && m.is_one(by)
                })
        };
        let counter = m.phis(body.block).find(counts)?;
        let (chosen, others): (Vec<Inst>, Vec<Inst>) =
            (m.phis(body.block).filter(|&it| it != counter))
                .partition(|&it| next_of(m, it).and_then(|it| m.as_select(it)).is_some());
        let (&[remainder], [] | [_]) = (&chosen[..], &others[..]) else { return None };
        let (next, data) = (next_of(m, remainder)?, others.first().copied());
        let (test, yes, no) = m.as_select(next)?;
        let (shifted, polynomial) =
            [(yes, no), (no, yes)].into_iter().find_map(|(plain, reduced)| {
                Some((plain, m.as_int(beside(m, reduced, Xor, &|it| it == plain)?)?.clone()))
            })?;
        let mut roots: Vec<Value> = m.phis(body.block).filter_map(|it| next_of(m, it)).collect();
        roots.push(m.terminator(body.block).into());
        let is_used = m.inst_users(next).any(|it| m.block_of(it) == body.exit);
        (is_used && is_all_of(m, body, roots)).then_some(())?;

        let shift = self.shift_by_one(remainder, shifted)?;
        if let Some(data) = data {
            let is_alike = self.shift_by_one(data, next_of(self.m, data)?) == Some(shift);
            (is_alike && [remainder, data].iter().all(|&it| self.m.has_two_uses(it.into())))
                .then_some(())?;
        }
        let sum = Checksum { counter, remainder, next: next.as_inst()?, data, polynomial, shift };
        (sum.holds_if_clear(self.m, test)? == (shifted == yes)).then_some(sum)
    }

    /// Which way `value` is `phi` moved by one bit, however that is written.
    fn shift_by_one(&mut self, phi: Inst, value: Value) -> Option<BinOp> {
        let (_, a, b) = self.m.as_binary(value)?;
        ([a, b].contains(&phi.into()) && self.m.is_int(self.m.ty(phi))).then_some(())?;
        let mut s = self.solver();
        let expr = s.of(value);
        let two = s.number(expr, 2);
        let halves = s[expr].pair(Kind::Quotient).filter(|&(_, by)| by == two).map(|_| LShr);
        halves.or(s[expr].pair(Kind::Product).filter(|&(by, _)| by == two).map(|_| Shl))
    }
}

impl Checksum {
    /// `Some` if `test` is of the bit that is shifted out.
    fn holds_if_clear(&self, m: &Module, test: Value) -> Option<bool> {
        let (predicate, mut bits, bound) = m.as_icmp_with_int(test)?;
        let (zero, mut end) = (ApInt::zero(bound.bits()), ApInt::signed_min(bound.bits()));
        if self.shift == LShr {
            (bits, end) = (beside(m, bits, And, &|it| m.is_one(it))?, ApInt::one(bound.bits()));
        }
        let is = |value, phi: Inst| match m.as_cast(value) {
            Some((CastOp::ZExt | CastOp::Trunc, source)) => source == Value::from(phi),
            _ => value == Value::from(phi),
        };
        let is_tested = match self.data {
            Some(data) => is(beside(m, bits, Xor, &|it| is(it, self.remainder))?, data),
            None => bits == Value::from(self.remainder),
        };
        let (clear, holds) =
            (ConstantRange::new(zero, end), ConstantRange::where_holds(predicate, &bound));
        (is_tested && (holds == clear || holds.inverse() == clear)).then_some(holds == clear)
    }

    /// The byte that the next eight trips would have shifted out.
    fn index(&self, b: &mut Builder, remainder: Value, data: Option<Value>) -> Value {
        let (mut bits, width) = (remainder, b.width(remainder));
        if let Some(data) = data {
            let (ty, three) = (b.ty(data), b.ty(self.counter));
            let three = b.const_u64(three, 3);
            let done = b.binary(Shl, self.counter.into(), three, "iv.bits");
            let done = b.int_cast(done, ty, false, "iv.indexer");
            let rest = b.binary(self.shift, data, done, "data.indexer");
            let resized = b.int_cast(remainder, ty, false, "crc.indexer.cast");
            bits = b.binary(Xor, rest, resized, "crc.data.indexer");
        }
        if self.shift == Shl && width > 8 {
            let ty = b.ty(bits);
            let below = b.const_u64(ty, u64::from(width - 8));
            bits = b.binary(LShr, bits, below, "indexer.hi");
        }
        let name = if self.shift == Shl { "indexer.hi.lo.byte" } else { "indexer.lo" };
        b.int_cast(bits, Type::I8, false, name)
    }
}
