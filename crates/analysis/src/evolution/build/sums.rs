//! Sums and differences.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{ApInt, Arrange};

use super::{Rule, without};
use crate::evolution::{Expr, Kind, Solver, Terms, Wrap};

pub(super) const RULES: &[Rule] = &[
    count_repeats,
    add_before_truncating,
    move_constant_in,
    cancel_under_extension,
    subtract_remainder,
    flatten,
    collect_like_terms,
    factor_out,
    join_recurrences,
];

impl Solver<'_> {
    pub fn sum(&mut self, terms: &[Expr], wrap: Wrap) -> Expr {
        self.arithmetic(Kind::Sum, terms, wrap, 0)
    }

    pub fn plus(&mut self, a: Expr, b: Expr) -> Expr {
        self.sum(&[a, b], Wrap::ANY)
    }

    pub fn plus_number(&mut self, expr: Expr, number: i64) -> Expr {
        let number = self.number(expr, number);
        self.plus(expr, number)
    }

    pub(super) fn sum_at(&mut self, terms: &[Expr], depth: u32) -> Expr {
        self.arithmetic(Kind::Sum, terms, Wrap::ANY, depth)
    }

    /// `b` must be an integer.
    pub fn minus(&mut self, a: Expr, b: Expr) -> Expr {
        self.minus_with(a, b, Wrap::ANY)
    }

    pub fn minus_with(&mut self, a: Expr, b: Expr, wrap: Wrap) -> Expr {
        if a == b {
            return self.number(a, 0);
        }
        let negates_cleanly = !self.least(b, true).is_signed_min();
        let is_nsw = wrap.contains(Wrap::NSW) && (negates_cleanly || self.is_non_negative(a));
        let negated = self.negate_with(b, Wrap::NSW.when(negates_cleanly));
        self.sum(&[a, negated], Wrap::NSW.when(is_nsw))
    }

    /// As [`minus`](Self::minus), also for two pointers with one base.
    pub fn difference(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        if a == b || !self[b].is_pointer() {
            return Some(self.minus(a, b));
        }
        (self[a].is_pointer() && self.base(a) == self.base(b)).then(|| {
            let (a, b) = (self.offset_from_base(a), self.offset_from_base(b));
            self.minus(a, b)
        })
    }

    fn pointer_term(&self, expr: Expr) -> Option<usize> {
        let node = &self[expr];
        let place = node.terms.iter().position(|&term| self[term].is_pointer());
        place.filter(|_| matches!(node.kind, Kind::Sum | Kind::Recurrence))
    }

    /// The pointer that `pointer` is an offset from.
    pub fn base(&self, mut pointer: Expr) -> Expr {
        while let Some(place) = self.pointer_term(pointer) {
            pointer = self[pointer].terms[place];
        }
        pointer
    }

    pub fn offset_from_base(&mut self, pointer: Expr) -> Expr {
        let Some(place) = self.pointer_term(pointer) else { return self.number(pointer, 0) };
        let mut terms = self.terms(pointer);
        terms[place] = self.offset_from_base(terms[place]);
        self.with_terms(pointer, &terms, Wrap::ANY)
    }

    /// The `a` and `b` of `a - b`.
    pub fn as_difference(&self, expr: Expr) -> Option<(Expr, Expr)> {
        let (first, second) = self[expr].pair(Kind::Sum)?;
        let as_written = |a, negated| Some((a, self.as_negation(negated)?));
        as_written(second, first).or_else(|| as_written(first, second))
    }

    /// `~x`, which is `-1 - x`.
    pub fn complement(&mut self, expr: Expr) -> Expr {
        if let Some(kind) = self[expr].kind.as_min_max() {
            let uncomplement = |&term: &Expr| {
                let (_, negated) =
                    self.with_constant(Kind::Sum, term).filter(|it| it.0.is_all_ones())?;
                self.as_negation(negated)
            };
            if let Some(terms) =
                self[expr].terms.iter().map(uncomplement).collect::<Option<Terms>>()
            {
                return self.extreme(kind.inverse().into(), &terms);
            }
        }
        let ones = self.number(expr, -1);
        self.minus(ones, expr)
    }
}

/// `x + x + x` → `3 * x`
fn count_repeats(s: &mut Solver, terms: &Terms, wrap: Wrap, depth: u32) -> Option<Expr> {
    terms.windows(2).find(|pair| pair[0] == pair[1])?;
    let mut counted = Terms::new();
    for run in terms.chunk_by(Expr::eq) {
        let count = s.number(run[0], run.len() as i64);
        counted.push(s.product_at(&[count, run[0]], depth));
    }
    Some(s.arithmetic(Kind::Sum, &counted, wrap, depth))
}

/// `trunc a + C * trunc b` → `trunc (a + C * b)`, if that sum is simple.
fn add_before_truncating(s: &mut Solver, terms: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let first = terms[usize::from(s[terms[0]].is_constant())];
    let last_factor = if s[first].kind == Kind::Product { *s[first].terms.last()? } else { first };
    let bits = s[s[last_factor].under(Kind::Trunc)?].bits;
    let widen = |s: &mut Solver, narrow: Expr| match s.int(narrow) {
        Some(int) => Some(s.constant(int.sext(bits))),
        None => s[narrow].under(Kind::Trunc).filter(|&wide| s[wide].bits == bits),
    };
    let mut wide = Terms::new();
    for &term in terms {
        let factors = if s[term].kind == Kind::Product { s.terms(term) } else { [term][..].into() };
        let factors: Terms = factors.into_iter().map(|it| widen(s, it)).collect::<Option<_>>()?;
        wide.push(s.product_at(&factors, depth));
    }
    let sum = s.sum_at(&wide, depth);
    matches!(s[sum].kind, Kind::Constant | Kind::Opaque).then(|| s.truncate(sum, s[first].bits))
}

/// `C + (D + x)` keeps the flags of the inner sum if the constant only gets closer to zero.
fn move_constant_in(s: &mut Solver, terms: &Terms, _: Wrap, _: u32) -> Option<Expr> {
    let [outer, sum] = terms[..] else { return None };
    let old = s.int(s[sum].under(Kind::Sum)?)?;
    let new = old.add(s[outer].int()?);
    let is_closer = old.is_negative() == new.is_negative() && new.abs().ule(&old.abs());
    let kept = s[sum].wrap & (Wrap::NUW.when(new.ule(&old)) | Wrap::NSW.when(is_closer));
    (!kept.is_empty()).then(|| {
        let mut terms = s.terms(sum);
        terms[0] = s.constant(new);
        s.sum(&terms, kept)
    })
}

/// `a + zext (-a + b)` → `zext b`, if that does not wrap.
fn cancel_under_extension(s: &mut Solver, terms: &Terms, _: Wrap, _: u32) -> Option<Expr> {
    let [wide, extended] = terms[..] else { return None };
    let sum = s[extended].under(Kind::ZExt).filter(|_| !s[wide].is_pointer())?;
    let (first, bits) = (s[sum].under(Kind::Sum)?, s[wide].bits);
    let narrow = s.truncate(wide, s[sum].bits);
    let cancels = narrow == s.negate(first)
        && s.resize(narrow, bits, false) == wide
        && s.strengthen(Kind::Sum, &[narrow, sum], Wrap::ANY).contains(Wrap::NUW);
    cancels.then(|| {
        let rest = s.plus(narrow, sum);
        s.resize(rest, bits, false)
    })
}

/// `x - x % y` → `y * (x / y)`
fn subtract_remainder(s: &mut Solver, terms: &Terms, _: Wrap, _: u32) -> Option<Expr> {
    let [negated, x] = terms[..] else { return None };
    let (_, y) = s.as_remainder(s.as_negation(negated)?).filter(|it| it.0 == x)?;
    let quotient = s.divide(x, y);
    Some(s.times(y, quotient))
}

fn flatten(s: &mut Solver, terms: &Terms, wrap: Wrap, depth: u32) -> Option<Expr> {
    let (limit, mut common) = (s.store.effort.flattened_terms, wrap & Wrap::NUW);
    let flat = s.flatten(Kind::Sum, terms, &mut |count, inner| {
        let fits = count.max(s[inner].terms.len()) <= limit;
        common &= if fits { s[inner].wrap } else { common };
        fits
    })?;
    Some(s.arithmetic(Kind::Sum, &flat, common, depth))
}

/// A sum as a constant, and a constant scale for each other term.
struct Scaled {
    constant: ApInt,
    scales: IndexMap<Expr, ApInt, FxBuildHasher>,
    has_merged: bool,
}

impl Scaled {
    fn add(&mut self, s: &mut Solver, terms: &[Expr], scale: &ApInt) {
        for &term in terms {
            if let Some(int) = s[term].int() {
                self.has_merged |= !scale.is_one() || !self.constant.is_zero();
                self.constant = self.constant.add(&scale.mul(int));
                continue;
            }
            let (mut rest, mut scale) = (term, scale.clone());
            if let Some(factor) = s[term].under(Kind::Product).and_then(|first| s.int(first)) {
                let factors = without(&s[term].terms, 0);
                (rest, scale) = (s.product(&factors, Wrap::ANY), scale.mul(&factor));
                if factors.len() == 1 && s[rest].kind == Kind::Sum {
                    self.add(s, &s.terms(rest), &scale);
                    continue;
                }
            }
            let earlier = self.scales.get(&rest);
            self.has_merged |= earlier.is_some();
            let total = earlier.map_or(scale.clone(), |it| it.add(&scale));
            self.scales.insert(rest, total);
        }
    }
}

/// `2 * x + 3 * (x + y)` → `5 * x + 3 * y`
fn collect_like_terms(s: &mut Solver, terms: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    terms.iter().find(|&&term| s[term].kind == Kind::Product)?;
    let bits = s[terms[0]].bits;
    let mut all =
        Scaled { constant: ApInt::zero(bits), scales: IndexMap::default(), has_merged: false };
    all.add(s, terms, &ApInt::one(bits));
    if !all.has_merged {
        return None;
    }
    let mut scales: Vec<(Expr, ApInt)> =
        all.scales.into_iter().filter(|it| !it.1.is_zero()).collect();
    scales.arrange_by(|(_, a), (_, b)| a.cmp_unsigned(b));
    let mut groups = Terms::new();
    groups.extend((!all.constant.is_zero() || scales.is_empty()).then(|| s.constant(all.constant)));
    for group in scales.chunk_by(|(_, a), (_, b)| a == b) {
        let (terms, (_, scale)): (Terms, _) =
            (group.iter().map(|&(it, _)| it).collect(), &group[0]);
        let (sum, scale) = (s.sum_at(&terms, depth), s.constant(scale.clone()));
        groups.push(s.product_at(&[scale, sum], depth));
    }
    Some(s.sum_at(&groups, depth))
}

/// `x + x * a` → `x * (1 + a)`, and `x * a + x * b` → `x * (a + b)`
fn factor_out(s: &mut Solver, terms: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let place_in = |product: Expr, factor| {
        s[product].under(Kind::Product).and(s[product].terms.iter().position(|&it| it == factor))
    };
    let (first, second, factor) = terms.iter().enumerate().find_map(|(first, &product)| {
        s[product].under(Kind::Product)?;
        s[product].terms.iter().filter(|&&it| !s[it].is_constant()).find_map(|&factor| {
            let alone = terms.iter().position(|&term| term == factor);
            let shared =
                || (first + 1..terms.len()).find(|&it| place_in(terms[it], factor).is_some());
            Some((first, alone.or_else(shared)?, factor))
        })
    })?;
    let places = [first, second].map(|it| (terms[it], place_in(terms[it], factor)));
    let cofactors = places.map(|(term, place)| match place.filter(|_| term != factor) {
        Some(place) => s.product_at(&without(&s[term].terms, place), depth),
        None => s.number(factor, 1),
    });
    let sum = s.sum_at(&cofactors, depth);
    let factors = if terms[second] == factor { [sum, factor] } else { [factor, sum] };
    let mut rest = without(&without(terms, first.max(second)), first.min(second));
    rest.push(s.product_at(&factors, depth));
    Some(s.sum_at(&rest, depth))
}

/// What is fixed before a loop goes into the start of its recurrence, and two of one loop add up.
fn join_recurrences(s: &mut Solver, terms: &Terms, wrap: Wrap, depth: u32) -> Option<Expr> {
    for (place, &recurrence) in terms.iter().enumerate() {
        let Some(cycle) = s[recurrence].cycle() else { continue };
        let (mut fixed, mut rest): (Terms, Terms) =
            terms.iter().copied().partition(|&term| s.is_ready_for(term, cycle));
        let mut chain = s.terms(recurrence);
        let joined = if !fixed.is_empty() {
            fixed.push(recurrence);
            let wrap = s.strengthen(Kind::Sum, &fixed, wrap);
            *fixed.last_mut()? = chain[0];
            // The flags are of the sum inside the loop, so before it they hold only if it is entered.
            let top = s.m.first_inst(s.loops.header(cycle))?;
            let is_entered = !wrap.is_empty() && s.surely_reaches(s.birthplace(&fixed), top);
            chain[0] = s.arithmetic(Kind::Sum, &fixed, wrap.when(is_entered), depth);
            s.chain(&chain, cycle, s[recurrence].wrap & (wrap | Wrap::NW))
        } else {
            let mut others = terms[place + 1..].to_vec();
            others.retain(|&other| s[other].cycle() == Some(cycle));
            if others.is_empty() {
                continue;
            }
            rest.retain(|term| !others.contains(term));
            for other in others {
                for (order, term) in s.terms(other).into_iter().enumerate() {
                    match chain.get(order) {
                        Some(&own) => chain[order] = s.sum_at(&[own, term], depth),
                        None => chain.push(term),
                    }
                }
            }
            s.chain(&chain, cycle, Wrap::ANY)
        };
        *rest.iter_mut().find(|term| **term == recurrence)? = joined;
        return Some(s.sum_at(&rest, depth));
    }
    None
}
