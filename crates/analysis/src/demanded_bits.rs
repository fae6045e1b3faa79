//! The bits of each integer that can reach an effect: LLVM's `DemandedBits`.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    ApInt, BinOp, CastOp, DomTree, Flags, Function, Inst, InstSet, Intrinsic, Module, Op, Use,
};

use crate::pattern::{Inspect, MinMax};
use crate::{Analyses, Analysis, Conditions, Facts, KnownBits, Query, Reads};

#[derive(Default, PartialEq)]
pub struct DemandedBits {
    /// For a vector, the bits of all lanes together.
    of_integer: FxHashMap<Inst, ApInt>,
    /// The other instructions that something needs.
    needed: FxHashSet<Inst>,
    ignored_uses: FxHashSet<Use>,
}

impl Analysis for DemandedBits {
    type Of = Function;
    const NAME: &'static str = "demanded-bits";
    const READS: Reads = Reads::Function;

    fn compute(m: &Module, function: Function, analyses: &mut Analyses) -> Self {
        let dominators = analyses.consult::<DomTree>(m, function);
        let assumptions = Conditions::assumed_in(m, function);
        let facts = Query::new(&dominators, &assumptions).facts(m);
        let mut this = DemandedBits::default();
        let size = m.function_size(function);
        this.of_integer.reserve(size);
        this.needed.reserve(size);
        let mut pending: Vec<Inst> =
            m.function_insts(function).filter(|&it| is_root(m, it)).collect();
        for &root in pending.iter().filter(|&&root| m.is_int_like(m.ty(root))) {
            this.of_integer.insert(root, ApInt::zero(m.width(root.into())));
        }
        let mut is_pending = InstSet::default();
        pending.iter().for_each(|&root| _ = is_pending.insert(root));
        while let Some(user) = pending.pop() {
            is_pending.remove(user);
            this.visit(facts, user, &mut |it| pending.extend(is_pending.insert(it).then_some(it)));
        }
        this
    }

    fn agrees_with(&self, fresh: &Self, _: &Module, _: Function) -> bool {
        self == fresh
    }
}

fn is_root(m: &Module, inst: Inst) -> bool {
    m[inst].op.is_terminator() || m[inst].op.is_eh_pad() || m.may_have_side_effects(inst)
}

impl DemandedBits {
    /// All of them, unless `inst` is an integer that something needs.
    pub fn of(&self, m: &Module, inst: Inst) -> ApInt {
        let all = || ApInt::all_ones(m.width(inst.into()).max(1));
        self.of_integer.get(&inst).cloned().unwrap_or_else(all)
    }

    /// Whether no effect depends on `inst`, even by way of bits that are not looked at.
    pub fn is_dead(&self, m: &Module, inst: Inst) -> bool {
        !self.needed.contains(&inst) && !self.of_integer.contains_key(&inst) && !is_root(m, inst)
    }

    /// Whether `user` needs no bit of the integer in its operand `slot`.
    pub fn is_ignored(&self, m: &Module, user: Inst, slot: Use) -> bool {
        (self.ignored_uses.contains(&slot)
            || self.of_integer.get(&user).is_some_and(ApInt::is_zero))
            && !is_root(m, user)
    }

    /// The bits that `user` needs of its operand `index`.
    pub fn of_operand(&self, facts: Facts, user: Inst, index: usize) -> ApInt {
        let (operand, wanted) = (facts.operand(user, index), self.of(&facts, user));
        let bits = facts.width(operand).max(1);
        match facts.is_int_like(facts.ty(operand)) {
            true if self.is_ignored(&facts, user, facts.operand_use(user, index)) => {
                ApInt::zero(bits)
            }
            true => User::new(facts, user, &wanted).needs(index),
            false => ApInt::all_ones(bits),
        }
    }

    /// Passes the demand for `inst` on to its operands, and reports those for which it has grown.
    fn visit(&mut self, facts: Facts, inst: Inst, grown: &mut dyn FnMut(Inst)) {
        let (m, wanted) = (&*facts, self.of_integer.get(&inst).cloned());
        let is_idle = wanted.as_ref().is_some_and(ApInt::is_zero) && !is_root(m, inst);
        let user = wanted.as_ref().map(|wanted| User::new(facts, inst, wanted));
        for (index, &operand) in m.operands(inst).iter().enumerate() {
            let source = operand.as_inst();
            if source.is_none() && operand.as_arg().is_none() {
                continue;
            }
            if !m.is_int_like(m.ty(operand)) {
                source.filter(|&it| self.needed.insert(it)).into_iter().for_each(&mut *grown);
                continue;
            }
            let needed = match &user {
                _ if is_idle => ApInt::zero(m.width(operand)),
                Some(user) => user.needs(index),
                None => ApInt::all_ones(m.width(operand)),
            };
            match needed.is_zero() {
                _ if is_idle => {}
                true => _ = self.ignored_uses.insert(m.operand_use(inst, index)),
                false => _ = self.ignored_uses.remove(&m.operand_use(inst, index)),
            }
            let Some(source) = source else { continue };
            let before = self.of_integer.get(&source);
            if before.is_none_or(|before| !needed.is_subset_of(before)) {
                let all = before.map_or(needed.clone(), |before| before.or(&needed));
                self.of_integer.insert(source, all);
                grown(source);
            }
        }
    }
}

/// An integer instruction, of which the bits `wanted` are demanded.
struct User<'a> {
    facts: Facts<'a>,
    inst: Inst,
    wanted: &'a ApInt,
    known: [OnceCell<KnownBits>; 2],
}

impl<'a> User<'a> {
    fn new(facts: Facts<'a>, inst: Inst, wanted: &'a ApInt) -> Self {
        User { facts: facts.at(inst), inst, wanted, known: Default::default() }
    }

    fn known(&self, index: usize) -> &KnownBits {
        self.known[index]
            .get_or_init(|| self.facts.known_bits(self.facts.operand(self.inst, index)))
    }

    fn needs(&self, index: usize) -> ApInt {
        use BinOp::*;
        let (m, wanted) = (&*self.facts, self.wanted);
        let bits = m.width(m.operand(self.inst, index));
        match (m[self.inst].op, index) {
            (Op::Binary(Add | Sub), _) if wanted.is_mask() => wanted.clone(),
            (Op::Binary(op @ (Add | Sub)), _) => self.with_carries(op == Sub, index),
            (Op::Binary(Mul), _) => ApInt::low_bits_set(bits, wanted.active_bits()),
            (Op::Binary(op @ (Shl | LShr | AShr)), 0) => self.before_shift(op),
            (Op::Binary(op @ (And | Or)), _) => {
                let forced =
                    |side| if op == And { &self.known(side).zero } else { &self.known(side).one };
                // Where both operands force a bit, one of them must still do so.
                let idle =
                    if index == 0 { forced(1).clone() } else { forced(0).and(&forced(1).not()) };
                wanted.and(&idle.not())
            }
            (Op::Binary(Xor) | Op::Phi, _)
            | (Op::Select, 1..)
            | (Op::ExtractElement, 0)
            | (Op::InsertElement | Op::ShuffleVector(_), 0 | 1) => wanted.clone(),
            (Op::Cast(CastOp::Trunc | CastOp::ZExt), _) => wanted.zext_or_trunc(bits),
            (Op::Cast(CastOp::SExt), _) if wanted.active_bits() > bits => {
                wanted.trunc(bits).or(&ApInt::signed_min(bits))
            }
            (Op::Cast(CastOp::SExt), _) => wanted.trunc(bits),
            _ => self.needs_argument(index, bits).unwrap_or_else(|| ApInt::all_ones(bits)),
        }
    }

    fn needs_argument(&self, index: usize, bits: u32) -> Option<ApInt> {
        use Intrinsic as I;
        let (m, wanted) = (&*self.facts, self.wanted);
        let intrinsic = m.called_intrinsic(self.inst)?;
        Some(match (intrinsic, index) {
            (I::BSWAP, _) => wanted.swap_bytes(),
            (I::BITREVERSE, _) => wanted.reverse_bits(),
            (I::CTLZ, 0) => {
                ApInt::high_bits_set(bits, bits.min(self.known(0).one.leading_zeros() + 1))
            }
            (I::CTTZ, 0) => {
                ApInt::low_bits_set(bits, bits.min(self.known(0).one.trailing_zeros() + 1))
            }
            (I::FSHL | I::FSHR, 2) if bits.is_power_of_two() => ApInt::new(bits, (bits - 1).into()),
            (I::FSHL | I::FSHR, 0 | 1) => {
                let amount = m.int_or_splat(m.operand(self.inst, 2))?.zext(bits + 32);
                let amount = amount.urem(&ApInt::new(bits + 32, bits.into())).to_u32()?;
                let left = if intrinsic == I::FSHL { amount } else { bits - amount };
                if index == 0 { wanted.lshr(left) } else { wanted.shl(bits - left) }
            }
            _ => {
                MinMax::of_intrinsic(intrinsic)?;
                ApInt::high_bits_set(bits, bits - wanted.trailing_zeros())
            }
        })
    }

    /// The bits that some possible amount moves to a wanted place, and those that a flag is about.
    fn before_shift(&self, op: BinOp) -> ApInt {
        let (wanted, bits, flags) = (self.wanted, self.wanted.bits(), self.facts[self.inst].flags);
        let [least, most] = [self.known(1).min(), self.known(1).max()]
            .map(|amount| amount.limited((bits - 1).into()) as u32);
        let back = if op == BinOp::Shl { ApInt::lshr } else { ApInt::shl };
        let (mut needed, mut covered) = (back(wanted, least), least);
        while covered < most {
            let step = (covered - least + 1).min(most - covered);
            (needed, covered) = (needed.or(&back(&needed, step)), covered + step);
        }
        if op == BinOp::AShr && wanted.leading_zeros() < most {
            needed.set_bit(bits - 1, true);
        }
        match flags {
            _ if flags.contains(Flags::NSW) => needed.or(&ApInt::high_bits_set(bits, most + 1)),
            _ if flags.contains(Flags::NUW) => needed.or(&ApInt::high_bits_set(bits, most)),
            _ if flags.contains(Flags::EXACT) => needed.or(&ApInt::low_bits_set(bits, most)),
            _ => needed,
        }
    }

    /// The wanted bits, and those below them that can change a carry into them.
    fn with_carries(&self, subtracts: bool, index: usize) -> ApInt {
        let right = if subtracts { self.known(1).not() } else { self.known(1).clone() };
        let sides = [self.known(0), &right];
        let (own, other) = (sides[index], sides[1 - index]);
        // Where both bits are known and equal, the carry out does not depend on the carry in.
        let passes = own.zero.and(&other.zero).or(&own.one.and(&other.one)).not().reverse_bits();
        // Reversed, an addition lets the demand ripple towards the low bits.
        let wanted = self.wanted.reverse_bits();
        let live_carries = wanted.add(&wanted.or(&passes)).xor(&passes).reverse_bits();
        let largest = own.max().add(&other.max()).add_i64(subtracts.into());
        let smallest = own.min().add(&other.min()).add_i64(subtracts.into());
        let keeps_clear = largest.not().or(&own.zero).or(&other.zero.not());
        let keeps_set = smallest.or(&own.one).or(&other.one.not());
        self.wanted.or(&live_carries.and(&keeps_clear).and(&keeps_set))
    }
}
