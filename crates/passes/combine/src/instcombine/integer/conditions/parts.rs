//! Equalities of adjacent bit fields.

use super::Pair;
use crate::instcombine::prelude::*;

/// The bits `start..end` of `whole`.
#[derive(Clone, Copy)]
struct Field {
    whole: Value,
    start: u32,
    end: u32,
}

impl Field {
    fn of(m: &Module, value: Value) -> Option<Field> {
        let (wide, bits) = (find!(m, value, once(trunc(x)) => x)?, m.width(value));
        let shifted = find!(m, wide, once(lshr(x, int(n))) => (x, n.to_u32()?));
        let (whole, start) =
            shifted.filter(|&(_, start)| start <= m.width(wide) - bits).unwrap_or((wide, 0));
        Some(Field { whole, start, end: start + bits })
    }

    fn followed_by(self, next: Field) -> Option<Field> {
        (self.whole == next.whole && self.end == next.start)
            .then_some(Field { end: next.end, ..self })
    }

    fn extract(self, c: &mut Combiner) -> Value {
        let lowered =
            if self.start == 0 { self.whole } else { c.emit(LShr, self.whole, self.start) };
        emit!(
            c,
            trunc(lowered).to(c.with_scalar_type(c.ty(lowered), c.int_type(self.end - self.start)))
        )
    }
}

impl Pair {
    /// The two fields that `test` finds equal in the `&&`.
    fn equal_fields(self, m: &Module, test: Value) -> Option<[Field; 2]> {
        let fields = |x, y, start, end| Some([x, y].map(|whole| Field { whole, start, end }));
        let differs = if self.op == And { find!(m, test, not(p) => p) } else { Some(test) };
        if let Some((x, y)) = differs.and_then(|p| find!(m, p, trunc(xor(x, y)) => (x, y))) {
            return fields(x, y, 0, 1);
        }
        let (predicate, left, right) = self.read(m, test)?;
        if predicate == Eq {
            return Some([Field::of(m, left)?, Field::of(m, right)?]);
        }
        let limit = match (predicate, m.int_allowing_poison(right)?) {
            (Ult, limit) => limit,
            (Ule, most) => most.add_i64(1),
            _ => return None,
        };
        find!(m, left, xor(x, y) => fields(x, y, limit.exact_log2()?, limit.bits()))?
    }

    /// `x[0..8] == y[0..8] && x[8..16] == y[8..16]` → `x[0..16] == y[0..16]`
    pub(super) fn of_adjacent_parts(self, c: &mut Combiner) -> Option<Value> {
        self.are_sole(c).then_some(())?;
        let ([x, y], [z, w]) = (self.equal_fields(c, self.a)?, self.equal_fields(c, self.b)?);
        let (z, w) = if (x.whole, y.whole) == (z.whole, w.whole) { (z, w) } else { (w, z) };
        let (left, right) =
            x.followed_by(z).zip(y.followed_by(w)).or(z.followed_by(x).zip(w.followed_by(y)))?;
        Some(emit!(c, icmp(self.in_conjunction(Eq), left.extract(c), right.extract(c))))
    }
}
