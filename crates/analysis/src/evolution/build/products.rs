//! Products.

use wavepass_ir::{ApInt, BinOp};

use super::Rule;
use super::wrapping::never_wraps;
use crate::evolution::{Expr, Kind, Solver, Terms, Wrap};

const MAX_FLATTENED_FACTORS: usize = 32;
const MAX_RECURRENCE_TERMS: usize = 8;

pub(super) const RULES: &[Rule] = &[
    distribute_constant,
    distribute_negation,
    scale_under_extension,
    cancel_power_of_two,
    flatten,
    scale_recurrences,
];

impl Solver<'_> {
    pub fn product(&mut self, factors: &[Expr], wrap: Wrap) -> Expr {
        self.arithmetic(Kind::Product, factors, wrap, 0)
    }

    pub fn times(&mut self, a: Expr, b: Expr) -> Expr {
        self.product(&[a, b], Wrap::ANY)
    }

    pub(super) fn product_at(&mut self, factors: &[Expr], depth: u32) -> Expr {
        self.arithmetic(Kind::Product, factors, Wrap::ANY, depth)
    }

    pub fn negate(&mut self, expr: Expr) -> Expr {
        self.negate_with(expr, Wrap::ANY)
    }

    pub fn negate_with(&mut self, expr: Expr, wrap: Wrap) -> Expr {
        let minus_one = self.number(expr, -1);
        self.product(&[expr, minus_one], wrap)
    }

    /// The `x` of `-1 * x`.
    pub fn as_negation(&self, expr: Expr) -> Option<Expr> {
        let (factor, rest) = self[expr].pair(Kind::Product)?;
        self[factor].is_minus_one().then_some(rest)
    }

    /// Whether it is a product with a negative constant in it.
    pub fn has_minus_sign(&self, expr: Expr) -> bool {
        let factor = self[expr].under(Kind::Product).and_then(|first| self[first].int());
        factor.is_some_and(ApInt::is_negative)
    }

    fn scaled_terms(&mut self, scale: Expr, whole: Expr, depth: u32) -> Terms {
        self.terms(whole).into_iter().map(|term| self.product_at(&[scale, term], depth)).collect()
    }
}

/// `C * (D + x)` → `C * D + C * x`
fn distribute_constant(s: &mut Solver, factors: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let [scale, sum] = factors[..] else { return None };
    s[scale].int().and(s[sum].pair(Kind::Sum))?;
    let parts = s.parts(sum, &|node| matches!(node.kind, Kind::Sum | Kind::Product));
    parts.into_iter().find(|&part| s[part].is_constant())?;
    let terms = s.scaled_terms(scale, sum, depth);
    Some(s.sum_at(&terms, depth))
}

/// A negation goes into a recurrence, and into a sum if some term absorbs it.
fn distribute_negation(s: &mut Solver, factors: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let [scale, whole] = factors[..] else { return None };
    if !s[scale].is_minus_one() || !matches!(s[whole].kind, Kind::Sum | Kind::Recurrence) {
        return None;
    }
    let terms = s.scaled_terms(scale, whole, depth);
    let Some(cycle) = s[whole].cycle() else {
        return terms
            .iter()
            .any(|&it| s[it].kind != Kind::Product)
            .then(|| s.sum_at(&terms, depth));
    };
    let stays_nsw = s[whole].wrap.contains(Wrap::NSW) && !s.least(whole, true).is_signed_min();
    Some(s.chain(&terms, cycle, s[whole].wrap & (Wrap::NW | Wrap::NSW.when(stays_nsw))))
}

/// `C * zext (D + x)` → `zext (C * D + C * x)`, if that does not wrap.
fn scale_under_extension(s: &mut Solver, factors: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let [scale, extended] = factors[..] else { return None };
    let (int, sum) = (s.int(scale)?, s[extended].under(Kind::ZExt)?);
    s[s[sum].under(Kind::Sum)?].int()?;
    let narrow = s.constant(int.trunc(s[sum].bits));
    let fits = int.active_bits() <= s[sum].bits
        && s.strengthen(Kind::Product, &[narrow, sum], Wrap::ANY).contains(Wrap::NUW);
    fits.then(|| {
        let product = s.arithmetic(Kind::Product, &[narrow, sum], Wrap::NUW, depth);
        s.extend_at(product, int.bits(), false, depth)
    })
}

/// `8 * (x / 4)` → `2 * x`, and `2 * (x / 8)` → `x / 4`, if the division is exact.
fn cancel_power_of_two(s: &mut Solver, factors: &Terms, _: Wrap, _: u32) -> Option<Expr> {
    let [scale, quotient] = factors[..] else { return None };
    let (scale, (dividend, divisor)) = (s.int(scale)?, s[quotient].pair(Kind::Quotient)?);
    let size = if scale.is_all_ones() { scale.clone() } else { scale.abs() };
    let (up, down) = (size.exact_log2()?, s[divisor].int()?.exact_log2()?);
    if up.max(down) > s.trailing_zeros(dividend) {
        return None;
    }
    let rest = s.constant(ApInt::one_bit_set(size.bits(), up.abs_diff(down)));
    let result = if up >= down { s.times(rest, dividend) } else { s.divide(dividend, rest) };
    Some(if size == scale { result } else { s.negate(result) })
}

fn flatten(s: &mut Solver, factors: &Terms, _: Wrap, depth: u32) -> Option<Expr> {
    let flat = s.flatten(Kind::Product, factors, &mut |count, _| count <= MAX_FLATTENED_FACTORS)?;
    Some(s.product_at(&flat, depth))
}

/// What is fixed before a loop scales its recurrence, and two of one loop multiply out.
fn scale_recurrences(s: &mut Solver, factors: &Terms, wrap: Wrap, depth: u32) -> Option<Expr> {
    for (place, &recurrence) in factors.iter().enumerate() {
        let Some(cycle) = s[recurrence].cycle() else { continue };
        let (fixed, mut rest): (Terms, Terms) =
            factors.iter().copied().partition(|&factor| s.is_ready_for(factor, cycle));
        if !fixed.is_empty() {
            let scale = s.product_at(&fixed, depth);
            let scaled = scale_recurrence(s, scale, recurrence, wrap, depth)?;
            *rest.iter_mut().find(|factor| **factor == recurrence)? = scaled;
            return Some(s.product_at(&rest, depth));
        }
        let mut next = place + 1;
        while let Some(&other) = rest.get(next).filter(|_| s[rest[place]].cycle().is_some()) {
            match multiply_out(s, rest[place], other, depth) {
                Some(product) => {
                    rest[place] = product;
                    rest.remove(next);
                }
                None => next += 1,
            }
        }
        if rest.len() < factors.len() {
            return Some(s.product_at(&rest, depth));
        }
    }
    None
}

fn scale_recurrence(
    s: &mut Solver,
    scale: Expr,
    whole: Expr,
    wrap: Wrap,
    depth: u32,
) -> Option<Expr> {
    let mut wrap = s.strengthen(Kind::Product, &[scale, whole], wrap) & s[whole].wrap;
    let mut scaled = Terms::new();
    for term in s.terms(whole) {
        scaled.push(s.product_at(&[scale, term], depth));
        if wrap & Wrap::BOTH == Wrap::NSW
            && !never_wraps(BinOp::Mul, true, &s.range(scale, true), &s.range(term, true))
        {
            wrap -= Wrap::NSW;
        }
    }
    Some(s.chain(&scaled, s[whole].cycle()?, wrap))
}

/// The product of two recurrences of one loop, by the product rule of finite differences.
fn multiply_out(s: &mut Solver, a: Expr, b: Expr, depth: u32) -> Option<Expr> {
    let cycle = s[a].cycle().filter(|&cycle| s[b].cycle() == Some(cycle))?;
    let (left, right) = (s.terms(a), s.terms(b));
    let count = left.len() + right.len() - 1;
    if count > MAX_RECURRENCE_TERMS || s.has_huge(&[a, b]) {
        return None;
    }
    let choose =
        |n: usize, k: usize| (0..k).fold(1, |ways, taken| ways * (n - taken) / (taken + 1));
    let mut chain = Terms::new();
    for order in 0..count {
        let mut terms = Terms::new();
        for overlap in 0..=order {
            for (j, &second) in right.iter().enumerate().take(order + 1).skip(overlap) {
                let Some(&first) = left.get(order + overlap - j) else { continue };
                let ways = choose(order, overlap) * choose(order - overlap, order - j);
                let ways = s.number(a, ways as i64);
                terms.push(s.product_at(&[ways, first, second], depth));
            }
        }
        chain.push(s.sum_at(&terms, depth));
    }
    Some(s.chain(&chain, cycle, Wrap::ANY))
}
