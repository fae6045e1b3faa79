//! A float that counts in whole numbers becomes an `i32`.

use wavepass_analysis::pattern::Inspect;
use wavepass_ir::IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt};
use wavepass_ir::{BinOp, CastOp, Inst, IntPredicate, Module, Op, Type, Value};
use wavepass_transform::erase_if_dead;
use wavepass_transform::loops::Inductions;

pub(super) fn count_in_integers(this: &mut Inductions) {
    let mut has_changed = false;
    for phi in this.s.m.phis(this.s.loops.header(this.cycle)).collect::<Vec<_>>() {
        if let Some(counter) = FloatCounter::of(this, phi).filter(FloatCounter::fits) {
            counter.convert(this.s.m);
            has_changed = true;
        }
    }
    if has_changed {
        this.s.forget_loop(this.cycle);
    }
}

struct FloatCounter {
    phi: Inst,
    /// The place of the start among the phi's entries.
    entry: usize,
    increment: Inst,
    test: Inst,
    predicate: IntPredicate,
    start: i32,
    step: i32,
    bound: i32,
}

/// The number, if it and all the whole numbers below it are exact in its type.
fn whole_number(m: &Module, value: Value) -> Option<i32> {
    let float = m.as_float(value)?;
    let number = i32::try_from(float.to_int(64, true)?.to_i64()?).ok()?;
    let is_dense = u128::from(number.unsigned_abs()) < 1 << float.kind().precision();
    (f64::from(number) == float.to_f64() && !float.is_negative_zero() && is_dense).then_some(number)
}

impl FloatCounter {
    fn of(this: &Inductions, phi: Inst) -> Option<Self> {
        let (m, loops) = (&*this.s.m, this.s.loops);
        let entry =
            usize::from(!m.is_erased(phi) && loops.contains(this.cycle, m.incoming_block(phi, 0)));
        let start = whole_number(m, *m.operands(phi).get(entry)?)?;
        let increment =
            m.operand(phi, 1 - entry).as_inst().filter(|&it| m.has_two_uses(it.into()))?;
        let (_, _, step) = m
            .as_binary(increment.into())
            .filter(|&(op, from, _)| op == BinOp::FAdd && from == phi)?;
        let (test, (predicate, _, bound)) =
            m.inst_users(increment).find_map(|it| Some((it, m.as_fcmp(it.into())?)))?;
        let branch = m
            .user(m.sole_use(test)?)
            .as_inst()
            .filter(|&it| m[it].op == Op::Br && this.contains(it))?;
        m.targets(branch).find(|&target| !loops.contains(this.cycle, target))?;
        let outcomes =
            [std::cmp::Ordering::Less, std::cmp::Ordering::Equal, std::cmp::Ordering::Greater];
        let predicate = match outcomes.map(|order| predicate.holds(Some(order))) {
            [false, true, false] => Eq,
            [true, false, true] => Ne,
            [false, false, true] => Sgt,
            [false, true, true] => Sge,
            [true, false, false] => Slt,
            [true, true, false] => Sle,
            _ => return None,
        };
        let (step, bound) = (whole_number(m, step)?, whole_number(m, bound)?);
        Some(Self { phi, entry, increment, test, predicate, start, step, bound })
    }

    /// Whether the integer would end the loop on the same trip, without wrapping.
    fn fits(&self) -> bool {
        let distance =
            (i64::from(self.bound) - i64::from(self.start)) * i64::from(self.step.signum());
        let goes_past =
            if self.step > 0 { [Sle, Sgt] } else { [Sge, Slt] }.contains(&self.predicate);
        let span = distance + i64::from(goes_past);
        distance > 0
            && span <= u32::MAX.into()
            && (span % i64::from(self.step) == 0
                || (!self.predicate.is_equality() && self.bound.checked_add(self.step).is_some()))
    }

    fn convert(self, m: &mut Module) {
        let Self { phi, entry, increment, test, predicate, .. } = self;
        let [start, step, bound] =
            [self.start, self.step, self.bound].map(|it| m.const_i64(Type::I32, it.into()));
        let (name, next_name) = (m.suffixed(phi, ".int"), m.suffixed(increment, ".int"));
        let counter = m.build_at(phi).phi(Type::I32, 2, name);
        m.add_incoming(counter, start, m.incoming_block(phi, entry));
        let next = m.build_at(increment).binary(BinOp::Add, counter.into(), step, next_name);
        m.add_incoming(counter, next, m.incoming_block(phi, 1 - entry));
        let (branch, name, loc) = (
            m.inst_users(test).next().expect("a branch uses it"),
            m.suffixed(test, ""),
            m[test].loc,
        );
        let mut builder = m.build_at(branch);
        builder.loc = loc;
        let new_test = builder.icmp(predicate, next, bound, name);
        m.take_name(new_test, test);
        let poison = m.poison(m.ty(phi));
        for (old, new) in [(test, new_test), (increment, poison)] {
            m.replace_all_uses(old, new);
            erase_if_dead(m, old);
        }
        if !m.is_erased(phi) {
            let (at, ty, loc) = (m.first_insertion_point(m.block_of(phi)), m.ty(phi), m[phi].loc);
            let mut builder = m.build_at(at);
            builder.loc = loc;
            let float = builder.cast(CastOp::SIToFP, counter.into(), ty, "indvar.conv");
            m.replace_all_uses(phi, float);
            erase_if_dead(m, phi);
        }
    }
}
