//! `and`, `or` and `xor`.

use super::prelude::*;

impl Simplifier<'_> {
    pub(super) fn and(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is_free(b) || self.is_zero(b) {
            return self.zero(a);
        }
        if a == b || self.is_ones(b) {
            return Some(a);
        }
        both_ways(a, b, |x, y| self.and_in_order(x, y))
            .or_else(|| self.and_with_mask(a, b))
            .or_else(|| self.logic_of_compares(And, a, b))
            .or_else(|| self.reassociate(And, a, b))
            .or_else(|| self.distribute(And, Or, a, b))
            .or_else(|| self.distribute(And, Xor, a, b))
            .or_else(|| self.absorbed_logic(And, a, b))
            .or_else(|| self.by_cases(And, a, b))
            .or_else(|| self.mask_picks_field(a, b))
            .or_else(|| self.implied_logic(And, a, b))
            .or_else(|| self.of_equal_operands(And, a, b))
    }

    fn and_in_order(&mut self, a: Value, b: Value) -> Option<Value> {
        if is!(self, a, (or {b} _))
            || (is!(self, a, (neg { b })) && self.facts().is_power_of_two(b, true))
        {
            return Some(b);
        }
        if let Some([x, y]) = find!(self, a, (or x (not y)))
            && is!(self, b, (or {x} {y}))
        {
            return Some(x);
        }
        let is_disjoint = is!(self, a, (not { b }))
            || (is!(self, a, (add {b} ones)) && self.facts().is_power_of_two(b, true))
            || find_ints!(self, a, (add (shl x [m]) ones)).is_some_and(|([x], [m])| {
                find_ints!(self, b, (shl { x }[n])).is_some_and(|(_, [n])| n.uge(&m))
                    && self.facts().is_power_of_two(x, true)
            })
            || find!(self, a, (xor (or x y) x))
                .is_some_and(|[x, y]| is!(self, b, (xor (or {x} {y}) {y})))
            || find_ints!(self, a, (xor x [c])).is_some_and(|([x], [c])| {
                find_ints!(self, b, (xor { x }[d])).is_some_and(|(_, [d])| c == d.not())
            })
            || self.are_complementary_sums(a, b);
        if is_disjoint { self.zero(a) } else { self.logic_with_equality(And, a, b) }
    }

    /// `x + c` and `~c - x`, which is its complement.
    fn are_complementary_sums(&self, a: Value, b: Value) -> bool {
        find_ints!(self, a, (add x [c])).is_some_and(|([x], [c])| {
            find_ints!(self, b, (sub [d] {x})).is_some_and(|(_, [d])| c == d.not())
        })
    }

    fn and_with_mask(&mut self, a: Value, b: Value) -> Option<Value> {
        let mask = self.int_or_splat(b)?;
        if let Some([x]) = find!(self, a, (add x ones))
            && mask.is_power_of_two()
            && self.facts().is_power_of_two(x, false)
        {
            return (mask.active_bits() >= self.facts().known_bits(x).active_bits())
                .then(|| self.zero(a))?;
        }
        let (op, _, amount) = self.as_binary(a)?;
        let amount = self.int_or_splat(amount)?.to_u32()?;
        let cleared = match op {
            Shl => mask.not().lshr(amount),
            LShr => mask.not().shl(amount),
            _ => return None,
        };
        cleared.is_zero().then_some(a)
    }

    /// `((x << n) | y) & mask` → `y` or `x << n`, if the mask keeps just that field.
    fn mask_picks_field(&self, a: Value, b: Value) -> Option<Value> {
        let mask = self.int_or_splat(b).filter(|_| !self.query.ignore_flags)?;
        let ([high, x, low], [amount]) = find_ints!(self, a, (or (as h (nuw (shl x [n]))) l))?;
        let field =
            |value| ApInt::low_bits_set(mask.bits(), self.facts().known_bits(value).active_bits());
        let (low_bits, high_bits) = (field(low), field(x).shl(amount.to_u32()?));
        let picks =
            |kept: &ApInt, lost: &ApInt| kept.is_subset_of(&mask) && !lost.intersects(&mask);
        match low_bits.active_bits() <= amount.to_u32()? {
            true if picks(&low_bits, &high_bits) => Some(low),
            fits => (fits && picks(&high_bits, &low_bits)).then_some(high),
        }
    }

    /// `a & (a && b)` → `a && b`
    fn absorbed_logic(&self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        both_ways(a, b, |x, y| {
            self.as_logical(y).filter(|found| found.0 == op && found.1 == x).map(|_| y)
        })
    }

    /// Logic on conditions of which one decides the other.
    fn implied_logic(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let open = op == And;
        self.is_bool(a).then_some(())?;
        both_ways(a, b, |x, y| match self.facts().implied(x, open, y)? == open {
            true => Some(x),
            false => self.verdict(x, !open),
        })
    }

    /// `(x == y) & f(x)`, where `f(y)` is a constant; and the like.
    fn logic_with_equality(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let (predicate, x, y) = self.as_icmp(a).filter(|found| found.0.is_equality())?;
        let query = crate::Query { fixed_undef: true, ..self.query };
        let result = self
            .with_query(query, |s| both_ways(x, y, |x, y| s.substitute(b, &[(x, y)], &mut None)))?;
        let decisive = self.verdict(a, op == Or)?;
        match (predicate == Eq) == (op == And) {
            true if result == decisive => Some(decisive),
            true => (Some(result) == self.verdict(a, op == And)).then_some(a),
            false => (result == decisive).then_some(b),
        }
    }

    pub(super) fn or(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is_free(b) || self.is_ones(b) {
            return self.ones(a);
        }
        if a == b || self.is_zero(b) {
            return Some(a);
        }
        both_ways(a, b, |x, y| self.or_in_order(x, y))
            .or_else(|| self.logic_of_compares(Or, a, b))
            .or_else(|| both_ways(a, b, |x, y| self.logic_with_equality(Or, x, y)))
            .or_else(|| self.reassociate(Or, a, b))
            .or_else(|| self.distribute(Or, And, a, b))
            .or_else(|| self.absorbed_logic(Or, a, b))
            .or_else(|| self.by_cases(Or, a, b))
            .or_else(|| both_ways(a, b, |x, y| self.rejoined_sum(x, y)))
            .or_else(|| self.implied_logic(Or, a, b))
            .or_else(|| self.of_equal_operands(Or, a, b))
    }

    fn or_in_order(&mut self, a: Value, b: Value) -> Option<Value> {
        let covers_all = is!(self, b, (not (either {a} (and {a} _))))
            || find!(self, a, (not (xor x y))).is_some_and(|[x, y]| is!(self, b, (or {x} {y})))
            || find!(self, b, (xor x y))
                .is_some_and(|[x, y]| is!(self, a, (either (or (not {x}) {y}) (or (not {y}) {x}))))
            || find_ints!(self, a, (xor x [c])).is_some_and(|([x], [c])| {
                find_ints!(self, b, (xor { x }[d])).is_some_and(|(_, [d])| c == d.not())
            })
            || self.are_complementary_sums(a, b)
            || self.are_rotated_ones(a, b);
        if covers_all {
            return self.ones(a);
        }
        if self.includes(a, b) {
            return Some(a);
        }
        // (~x & y) | ~(x | y) → ~x
        let bitwise = find!(self, a, (and (as n (not x)) y))
            .filter(|&[_, x, y]| is!(self, b, (not (or {x} {y}))));
        let logical = || {
            find!(self, a, (land (as n (not x)) y))
                .filter(|&[_, x, y]| is!(self, b, (not (lor {x} {y}))))
        };
        bitwise.or_else(logical).map(|[not, ..]| not).filter(|&not| self.is_whole_not(not))
    }

    /// Whether a `not` has no poison lanes, and so may be reused.
    fn is_whole_not(&self, not: Value) -> bool {
        self.operands(not).iter().any(|&operand| self.is_all_ones(operand))
    }

    /// Whether `a` has every bit that `b` has.
    fn includes(&self, a: Value, b: Value) -> bool {
        let equal_bits = |x: Value, y: Value| {
            let not = find!(self, a, (either (as n (not (xor {x} {y}))) (either (xor (as n (not {x})) {y}) (xor (as n (not {y})) {x}))));
            not.is_some_and(|[not]| self.is_whole_not(not))
        };
        is!(self, b, (and {a} _))
            || find!(self, b, (xor x y)).is_some_and(|[x, y]| {
                is!(self, a, (or {x} {y}))
                    || (is!(self, a, (not (and {x} {y}))) && self.is_whole_not(a))
            })
            || find!(self, a, (xor x y)).is_some_and(|[x, y]| {
                is!(self, b, (either(and { x }(not { y }))(and { y }(not { x }))))
            })
            || find!(self, b, (and x y)).is_some_and(|[x, y]| equal_bits(x, y))
            || find!(self, b, (shl x n)).is_some_and(|[x, n]| is!(self, a, (call FSHL {x} _ {n})))
            || find!(self, b, (lshr x n)).is_some_and(|[x, n]| is!(self, a, (call FSHR _ {x} {n})))
    }

    /// `-1 << x` and `-1 >> (c - x)`, with `c` at most the width.
    fn are_rotated_ones(&self, a: Value, b: Value) -> bool {
        let Some(([x], [y])) = find!(self, a, (shl ones x)).zip(find!(self, b, (lshr ones y)))
        else {
            return false;
        };
        let total =
            find_ints!(self, x, (sub [c] {y})).or_else(|| find_ints!(self, y, (sub [c] {x})));
        total.is_some_and(|(_, [c])| c.limited(u64::MAX) <= c.bits().into())
    }

    /// `((v + n) & ~low) | (v & low)` → `v + n`, if `n` has no low bits.
    fn rejoined_sum(&self, a: Value, b: Value) -> Option<Value> {
        let ([v], [low]) = find_ints!(self, b, (and v [c]))?;
        let ([sum, n], [high]) = find_ints!(self, a, (and (as s (add {v} n)) [c]))?;
        (low.is_mask() && high == low.not() && self.facts().is_masked_zero(n, &low)).then_some(sum)
    }

    pub(super) fn xor(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is_free(b) {
            return Some(b);
        }
        if self.is_zero(b) {
            return Some(a);
        }
        if a == b {
            return self.zero(a);
        }
        both_ways(a, b, |x, y| self.xor_in_order(x, y))
            .or_else(|| self.reassociate(Xor, a, b))
            .or_else(|| self.of_equal_operands(Xor, a, b))
            .or_else(|| {
                find!(self, a, (nuw (sub {b} x)))
                    .filter(|_| self.every_int(b, &ApInt::is_mask))
                    .map(|[x]| x)
            })
    }

    fn xor_in_order(&mut self, a: Value, b: Value) -> Option<Value> {
        if is!(self, a, (not { b })) || self.are_complementary_sums(a, b) {
            return self.ones(a);
        }
        // (~x & y) ^ (x | y) → x
        if let Some([x, y]) = find!(self, a, (and (not x) y))
            && is!(self, b, (or {x} {y}))
        {
            return Some(x);
        }
        // (~x | y) ^ (x & y) → ~x
        let [not, x, y] = find!(self, a, (or (as n (not x)) y))?;
        (is!(self, b, (and {x} {y})) && self.is_whole_not(not)).then_some(not)
    }
}
