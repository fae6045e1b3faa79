//! The ranges of expressions. Each has two: the best for unsigned questions, and for signed ones.

use rustc_hash::FxHashSet;
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Value, Values};

use super::{Expr, Kind, Solver, Wrap};
use crate::pattern::{Inspect, MinMax};
use crate::tracking::{dereferenceable_bytes, pointer_alignment, range_by_metadata_first};
use crate::{ConstantRange, KnownBits, Prefer, Query};

/// From this depth on, the parts are listed and done from the inside out.
const MAX_RECURSION: u32 = 32;

fn preference(signed: bool) -> Prefer {
    if signed { Prefer::Signed } else { Prefer::Unsigned }
}

impl Solver<'_> {
    pub fn range(&mut self, expr: Expr, signed: bool) -> ConstantRange {
        self.range_at(expr, signed, 0)
    }

    pub fn least(&mut self, expr: Expr, signed: bool) -> ApInt {
        let range = self.range(expr, signed);
        if signed { range.smin() } else { range.umin() }
    }

    pub fn most(&mut self, expr: Expr, signed: bool) -> ApInt {
        let range = self.range(expr, signed);
        if signed { range.smax() } else { range.umax() }
    }

    pub fn is_negative(&mut self, expr: Expr) -> bool {
        self.most(expr, true).is_negative()
    }

    pub fn is_positive(&mut self, expr: Expr) -> bool {
        self.least(expr, true).is_strictly_positive()
    }

    pub fn is_non_negative(&mut self, expr: Expr) -> bool {
        !self.least(expr, true).is_negative()
    }

    pub fn is_non_positive(&mut self, expr: Expr) -> bool {
        !self.most(expr, true).is_strictly_positive()
    }

    pub fn is_non_zero(&mut self, expr: Expr) -> bool {
        !self.least(self[expr].under(Kind::SExt).unwrap_or(expr), false).is_zero()
    }

    fn range_at(&mut self, expr: Expr, signed: bool, depth: u32) -> ConstantRange {
        let node = &self[expr];
        if let Some(known) = &node.memo.ranges[usize::from(signed)] {
            return known.clone();
        }
        if let Some(int) = node.int() {
            return int.clone().into();
        }
        if depth > MAX_RECURSION {
            let full = ConstantRange::full(node.bits);
            return self.nested(|this| this.range_from_the_inside(expr, signed)).unwrap_or(full);
        }
        let range = self.find_range(expr, signed, depth + 1);
        self.store.memo(expr).ranges[usize::from(signed)] = Some(range.clone());
        range
    }

    pub(super) fn phi_of(&self, expr: Expr) -> Option<Inst> {
        self.m.as_phi(self[expr].value().filter(|&it| !self.m.is_erased(it))?)
    }

    fn range_from_the_inside(&mut self, root: Expr, signed: bool) -> ConstantRange {
        let (mut listed, mut seen, mut next) = (vec![root], FxHashSet::default(), 0);
        seen.insert(root);
        while let Some(&expr) = listed.get(next) {
            next += 1;
            let mut parts = self.terms(expr);
            if let Some(phi) =
                self.phi_of(expr).filter(|&it| self.busy.listed_phis.insert(it.into()))
            {
                let entries = Values::from_slice(self.m.operands(phi));
                parts.extend(entries.into_iter().rev().map(|entry| self.of(entry)));
            }
            listed.extend(parts.into_iter().filter(|&part| {
                seen.insert(part)
                    && self[part].memo.ranges[usize::from(signed)].is_none()
                    && (self[part].kind != Kind::Opaque || self.phi_of(part).is_some())
            }));
        }
        for &expr in listed[1..].iter().rev() {
            self.range(expr, signed);
            if let Some(value) = self[expr].value() {
                self.busy.listed_phis.remove(&value);
            }
        }
        self.range(root, signed)
    }

    fn find_range(&mut self, expr: Expr, signed: bool, depth: u32) -> ConstantRange {
        let (prefer, mut aligned) = (preference(signed), self.range_of_multiples(expr, signed));
        let (kind, bits, terms) = (self[expr].kind, self[expr].bits, self.terms(expr));
        match kind {
            Kind::Opaque => return self.range_of_opaque(expr, aligned, signed, depth),
            Kind::Recurrence => return self.range_of_recurrence(expr, aligned, prefer),
            Kind::Sum if !signed && let Some((dividend, divisor)) = self.as_remainder(expr) => {
                let [dividend, divisor] =
                    [dividend, divisor].map(|it| self.range_at(it, false, depth));
                let remainders = dividend.binary(BinOp::URem, Flags::empty(), &divisor);
                aligned = aligned.intersect_preferring(&remainders, prefer);
            }
            _ => {}
        }
        let mut range = self.range_at(terms[0], signed, depth);
        let flags = self[expr].wrap.flags();
        for &term in &terms[1..] {
            let other = self.range_at(term, signed, depth);
            range = match kind {
                Kind::Sum => range.add_or_sub(BinOp::Add, flags, &other, prefer),
                Kind::Product => range.binary(BinOp::Mul, Flags::empty(), &other),
                Kind::Quotient => range.binary(BinOp::UDiv, Flags::empty(), &other),
                _ => range.min_max(kind.as_min_max().unwrap_or(MinMax::UMin), &other),
            };
        }
        let range = match kind {
            Kind::PtrToInt => return range,
            Kind::Trunc => range.cast(CastOp::Trunc, bits),
            Kind::ZExt => range.cast(CastOp::ZExt, bits),
            Kind::SExt => range.cast(CastOp::SExt, bits),
            _ => range,
        };
        aligned.intersect_preferring(&range, prefer)
    }

    fn range_of_multiples(&mut self, expr: Expr, signed: bool) -> ConstantRange {
        let (multiple, bits) = (self.multiple(expr), self[expr].bits);
        if signed {
            let zeros = multiple.trailing_zeros();
            let most = ApInt::signed_max(bits).ashr(zeros).shl(zeros);
            return ConstantRange::inclusive(ApInt::signed_min(bits), most);
        }
        let (most, multiple) = (ApInt::all_ones(bits), multiple.umax(&ApInt::one(bits)));
        ConstantRange::inclusive(ApInt::zero(bits), most.sub(&most.urem(&multiple)))
    }

    fn range_of_recurrence(
        &mut self,
        expr: Expr,
        mut range: ConstantRange,
        prefer: Prefer,
    ) -> ConstantRange {
        let (terms, bits) = (self.terms(expr), self[expr].bits);
        let mut narrow = |other: ConstantRange| range = range.intersect_preferring(&other, prefer);
        if self[expr].wrap.contains(Wrap::NUW) {
            narrow(ConstantRange::new(self.least(terms[0], false), ApInt::zero(bits)));
        }
        if self[expr].wrap.contains(Wrap::NSW) {
            let lowest = ApInt::signed_min(bits);
            if terms[1..].iter().all(|&step| self.is_non_negative(step)) {
                narrow(ConstantRange::new(self.least(terms[0], true), lowest));
            } else if terms[1..].iter().all(|&step| self.is_non_positive(step)) {
                narrow(ConstantRange::inclusive(lowest, self.most(terms[0], true)));
            }
        }
        if let Some((start, step, cycle)) = self[expr].linear()
            && let Some(steps) = self.most_back_edges(cycle).filter(|it| it.active_bits() <= bits)
        {
            let steps = steps.zext_or_trunc(bits);
            narrow(self.range_of_walk(start, step, &steps));
            if let Some(by_cases) = self.range_of_walk_by_cases(start, step, &steps) {
                narrow(by_cases);
            }
        }
        range
    }

    fn range_of_walk(&mut self, start: Expr, step: Expr, steps: &ApInt) -> ConstantRange {
        let (starts, strides) = (self.range(start, true), self.range(step, true));
        let signed = swept(&starts, strides.smin(), steps, true).union(&swept(
            &starts,
            strides.smax(),
            steps,
            true,
        ));
        let stride = self.most(step, false);
        signed.intersect(&swept(&self.range(start, false), stride, steps, false))
    }

    /// For a start and a step that one condition picks from two constants each.
    fn range_of_walk_by_cases(
        &mut self,
        start: Expr,
        step: Expr,
        steps: &ApInt,
    ) -> Option<ConstantRange> {
        let (condition, starts) = self.as_choice_of_constants(start)?;
        let (_, strides) = self.as_choice_of_constants(step).filter(|it| it.0 == condition)?;
        let [if_true, if_false] = [0, 1].map(|case| {
            let [start, step] = [&starts, &strides].map(|it| self.constant(it[case].clone()));
            self.range_of_walk(start, step, steps)
        });
        Some(if_true.union(&if_false))
    }

    fn as_choice_of_constants(&self, expr: Expr) -> Option<(Value, [ApInt; 2])> {
        let bits = self[expr].bits;
        let (offset, rest) =
            self.with_constant(Kind::Sum, expr).unwrap_or((ApInt::zero(bits), expr));
        let cast = self[rest].kind;
        let choice = if cast.is_resize() { self[rest].terms[0] } else { rest };
        let (condition, yes, no) = self.m.as_select(self[choice].value()?)?;
        let resize = if cast == Kind::SExt { ApInt::sext_or_trunc } else { ApInt::zext_or_trunc };
        let arms = [self.m.as_int(yes)?, self.m.as_int(no)?];
        Some((condition, arms.map(|arm| resize(arm, bits).add(&offset))))
    }

    fn range_of_opaque(
        &mut self,
        expr: Expr,
        mut range: ConstantRange,
        signed: bool,
        depth: u32,
    ) -> ConstantRange {
        let (prefer, bits) = (preference(signed), self[expr].bits);
        let Some(value) = self[expr].value().filter(|&it| !self.m.is_erased(it)) else {
            return range;
        };
        if let Some(declared) =
            range_by_metadata_first(self.m, value).filter(|it| it.bits() == bits)
        {
            range = range.intersect_preferring(&declared, prefer);
        }
        let phi = self.phi_of(expr);
        if let Some(shifted) = phi.and_then(|phi| self.range_of_shifting_phi(phi)) {
            range = range.intersect(&shifted);
        }
        let mut narrow = |other: ConstantRange| range = range.intersect_preferring(&other, prefer);
        self.ranges_by_bits(value, bits).into_iter().for_each(&mut narrow);
        if self[expr].is_pointer() && !signed {
            narrow(self.range_of_object(value, bits));
        }
        if let Some(phi) = phi.filter(|_| self.busy.phi_ranges.insert(value)) {
            let mut merged = ConstantRange::empty(bits);
            for entry in Values::from_slice(self.m.operands(phi)) {
                if !merged.is_full() {
                    let entry = self.of(entry);
                    merged = merged.union(&self.range_at(entry, signed, depth));
                }
            }
            narrow(merged);
            self.busy.phi_ranges.remove(&value);
        }
        range
    }

    /// By its known bits, and by its sign bits.
    fn ranges_by_bits(&self, value: Value, bits: u32) -> [ConstantRange; 2] {
        let known = self.facts().known_bits(value);
        let (mut sign_bits, beyond_index) = match self.m.is_ptr(self.m.ty(value)) {
            true => (known.sign_bits(), known.bits().saturating_sub(bits)),
            false => (self.facts().sign_bits(value), 0),
        };
        if sign_bits > beyond_index {
            sign_bits -= beyond_index;
        }
        let sign_bits = sign_bits.clamp(1, bits);
        let top = ApInt::high_bits_set(bits, sign_bits);
        let spread =
            |half: &ApInt| if half.intersects(&top) { half.or(&top) } else { half.clone() };
        let known = known.zext_or_trunc(bits).map(spread);
        let ends = [ApInt::signed_min(bits), ApInt::signed_max(bits)];
        let [least, most] = ends.map(|end| end.ashr(sign_bits - 1));
        [ConstantRange::inclusive(known.min(), known.max()), ConstantRange::inclusive(least, most)]
    }

    /// An object has to fit below the end of memory.
    fn range_of_object(&self, pointer: Value, bits: u32) -> ConstantRange {
        let (bytes, _) = dereferenceable_bytes(self.m, pointer);
        let align = ApInt::new(bits, pointer_alignment(self.m, pointer).bytes());
        if bytes <= 1 || bytes.ilog2() >= bits || align.is_zero() {
            return ConstantRange::full(bits);
        }
        let last = ApInt::all_ones(bits).sub(&ApInt::new(bits, bytes));
        let last = last.sub(&last.urem(&align));
        let is_non_null = Query::default().facts(self.m).is_non_zero(pointer);
        ConstantRange::inclusive(if is_non_null { align } else { ApInt::zero(bits) }, last)
    }

    /// For a phi that is shifted on each of a few trips.
    fn range_of_shifting_phi(&mut self, phi: Inst) -> Option<ConstantRange> {
        let (m, block) = (&*self.m, self.home(phi)?);
        let cycle = self.loops.innermost(block)?;
        let recurrence = self.facts().recurrence(phi.into()).filter(|it| it.op.is_shift())?;
        let shift = recurrence.next.as_inst()?;
        if m.operand(shift, 0) != phi
            || !self.loops.contains(cycle, m.block_of(shift))
            || !m.predecessors(block).all(|from| self.dominators.is_reachable(from))
        {
            return None;
        }
        let bits = m.int_bits(m.ty(phi))?;
        let trips = self.most_trips(cycle).filter(|&trips| trips < bits)?;
        let [start, step] =
            [recurrence.start, recurrence.step].map(|it| self.facts().known_bits(it));
        let (total, overflows) = step.max().umul_overflow(&ApInt::new(bits, u64::from(trips) - 1));
        let amount = KnownBits { zero: total.not(), one: total.clone() };
        let end = start.shift(recurrence.op, Flags::empty(), &amount, false);
        let falls = match recurrence.op {
            _ if overflows => return None,
            BinOp::LShr => true,
            BinOp::AShr => !start.sign()?,
            _ if total.limited(bits.into()) < start.leading_zeros().into() => false,
            _ => return None,
        };
        let (low, high) = if falls { (&end, &start) } else { (&start, &end) };
        Some(ConstantRange::inclusive(low.min(), high.max()))
    }
}

/// All that is passed in up to `steps` strides from any of `starts`.
fn swept(starts: &ConstantRange, stride: ApInt, steps: &ApInt, signed: bool) -> ConstantRange {
    if stride.is_zero() || steps.is_zero() || starts.is_full() {
        return starts.clone();
    }
    let falls = signed && stride.is_negative();
    let (distance, overflows) = if falls { stride.neg() } else { stride }.umul_overflow(steps);
    let (first, last) = (starts.lower.clone(), starts.upper.add_i64(-1));
    let end = if falls { first.sub(&distance) } else { last.add(&distance) };
    match falls {
        _ if overflows || starts.contains(&end) => ConstantRange::full(starts.bits()),
        true => ConstantRange::inclusive(end, last),
        false => ConstantRange::inclusive(first, end),
    }
}
