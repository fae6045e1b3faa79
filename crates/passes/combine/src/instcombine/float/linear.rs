//! Reads a sum of sums as a linear combination, and collects its like terms.

use wavepass_ir::ApFloat;

use crate::instcombine::prelude::*;

/// `factor * value`, or the constant `factor`.
#[derive(Clone, Copy)]
struct Term {
    factor: ApFloat,
    value: Option<Value>,
    /// Whether the factor only counts how often the value occurs, so that it takes no product.
    is_count: bool,
}

impl Term {
    fn is_count_of(self, magnitude: f64) -> bool {
        self.is_count && self.factor.abs().is_exactly(magnitude)
    }

    /// The one or two terms that this is the sum of, if its value is a sum or a multiple.
    fn parts(self, m: &Module) -> Vec<Term> {
        let Some((op, a, b)) = self.value.and_then(|value| m.as_binary(value)) else {
            return Vec::new();
        };
        let term = |value, sign: ApFloat| match m.as_float(value) {
            Some(k) => {
                (!k.is_zero()).then(|| Term { factor: k.mul(sign), value: None, is_count: false })
            }
            None => Some(Term { factor: sign, value: Some(value), is_count: true }),
        };
        let multiple = |(k, x)| {
            Some(Term { factor: m.as_float(k)?.mul(self.factor), value: Some(x), is_count: false })
        };
        match op {
            FAdd | FSub => [term(a, self.factor), term(b, self.factor.negated_if(op == FSub))]
                .into_iter()
                .flatten()
                .collect(),
            FMul => [(a, b), (b, a)].into_iter().find_map(multiple).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Its magnitude, and whether that is to be subtracted.
    fn emit(self, c: &mut Combiner, like: Value) -> (Value, bool) {
        let (factor, flags) = (c.float(like, self.factor), c.flags(like));
        match self.value {
            None => (factor, false),
            Some(x) if self.is_count_of(1.0) => (x, self.factor.is_negative()),
            Some(x) if self.is_count_of(2.0) => {
                (emit!(c, fadd(x, x), flags), self.factor.is_negative())
            }
            Some(x) => (emit!(c, fmul(x, factor), flags), false),
        }
    }
}

/// `(x * c1 + y) - (x - c2)` → `x * (c1 - 1) + y + c2`, if that is shorter, under `reassoc nsz`
#[rule]
pub fn collect_terms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        reassoc(nsz(binary(_, a, b))) => {
            let whole = Term {
                factor: ApFloat::one(c.float_kind(c.ty(value))?),
                value: Some(value),
                is_count: true,
            };
            let [first, second] = whole.parts(c)[..] else { return None };
            let (left, right) = (first.parts(c), second.parts(c));
            let of_both = || {
                let terms = [left.first()?, right.first()?]
                    .into_iter()
                    .chain(&left[1..])
                    .chain(&right[1..]);
                Some((
                    terms.copied().collect(),
                    1 + usize::from(c.has_one_use(a) && c.has_one_use(b)),
                ))
            };
            let of_one = |kept: Term, parts: &[Term]| {
                (!parts.is_empty()).then(|| ([&[kept], parts].concat(), 1))
            };
            let options = [of_both(), of_one(first, &right), of_one(second, &left)];
            options
                .into_iter()
                .flatten()
                .find_map(|(terms, budget)| emit_sum(c, value, &terms, budget))
                .map(Replaced)
        }
    }
}

/// The sum of `terms`, if it takes at most `budget` operations besides a negation.
fn emit_sum(c: &mut Combiner, like: Value, terms: &[Term], budget: usize) -> Option<Value> {
    let mut collected: Vec<(Term, bool)> = Vec::new();
    for &term in terms {
        match collected.iter_mut().find(|(other, _)| other.value == term.value) {
            Some((sum, is_joined)) => {
                (sum.factor, sum.is_count, *is_joined) =
                    (sum.factor.add(term.factor), sum.is_count && term.is_count, true);
            }
            None => collected.push((term, false)),
        }
    }
    collected.retain(|(term, is_joined)| !(*is_joined && term.factor.is_zero()));
    let is_product = |term: &Term| {
        term.value.is_some_and(|x| !c.is_undef_or_poison(x)) && !term.is_count_of(1.0)
    };
    (collected.len() + collected.iter().filter(|(term, _)| is_product(term)).count() <= budget + 1)
        .then_some(())?;
    let (mut total, flags) = (None, c.flags(like));
    for (term, _) in collected {
        let (y, is_subtracted) = term.emit(c, like);
        total = Some(match total {
            None => (y, is_subtracted),
            Some((x, is_negated)) if is_negated == is_subtracted => {
                (emit!(c, fadd(x, y), flags), is_negated)
            }
            Some((x, true)) => (emit!(c, fsub(y, x), flags), false),
            Some((x, false)) => (emit!(c, fsub(x, y), flags), false),
        });
    }
    Some(match total {
        Some((x, true)) => c.fneg(x, flags),
        Some((x, false)) => x,
        None => c.int(like, 0),
    })
}
