//! Rules for integer comparisons of two operations, or of an operation and its own operand.

use super::prelude::*;

/// Whether `operation` cannot wrap in the way that would matter to `predicate`.
fn is_exact(m: &Module, operation: Value, predicate: IntPredicate) -> bool {
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    predicate.is_equality() || m.flags(operation).intersects(flag | Flags::DISJOINT)
}

/// The comparison as it is written, and the other way round.
fn both_ways(m: &Module, icmp: Value) -> Option<[(IntPredicate, Value, Value); 2]> {
    m.as_icmp(icmp).map(|(predicate, a, b)| [(predicate, a, b), (predicate.swapped(), b, a)])
}

/// `-x < x` → `x > 0`, `x ^ y == x` → `y == 0`, `y ^ c == x` → `y ^ x == c`,
/// `x - y >u x` → `y >u x`, and `x + c <u x` → `x >u ~c`
pub fn compare_with_own_operand(c: &mut Combiner, icmp: Value) -> Option<Value> {
    both_ways(c, icmp)?.into_iter().find_map(|(predicate, operation, x)| {
        if is!(c, operation, (nsw(neg { x }))) {
            return c.new_pair(
                if predicate.is_signed() { predicate.swapped() } else { predicate.signed() },
                x,
                0,
            );
        }
        let (op, a, y) = c.as_binary(operation)?;
        match (op, predicate) {
            (Xor, Eq | Ne) if a == x || y == x => {
                c.new_pair(predicate, if a == x { y } else { a }, 0)
            }
            (Xor, Eq | Ne) if c.is_immediate(y) && !x.is_constant() && c.has_one_use(operation) => {
                let differing = c.emit(Xor, a, x);
                c.new_pair(predicate, differing, y)
            }
            (Sub, Ugt | Ule) if a == x => c.new_pair(predicate, y, x),
            (Add, Ult | Uge) if a == x => {
                c.new_pair(predicate.swapped(), x, c.int_or_splat(y)?.not())
            }
            _ => None,
        }
    })
}

/// `x + 3 < y + 1` → `x + 2 < y`
pub fn compare_offsets(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp).filter(|found| {
        !found.0.is_unsigned() && (c.has_one_use(found.1) || c.has_one_use(found.2))
    })?;
    let term = |sum: Value| find_ints!(c, sum, (sum x [c])).filter(|_| is_exact(c, sum, predicate));
    let (([x], [first]), ([y], [second])) = term(a).zip(term(b))?;
    (first.is_negative() == second.is_negative()).then_some(())?;
    let mut reduced = |sum: Value, x: Value, own: &ApInt, other: &ApInt| {
        let flags =
            if c.has_flags(sum, Flags::DISJOINT) { Flags::NSW | Flags::NUW } else { c.flags(sum) };
        c.emit(
            (Add, if own.sub(other).ule(own) { flags } else { flags - Flags::NUW }),
            x,
            own.sub(other),
        )
    };
    let (x, y) = if first.abs().uge(&second.abs()) {
        (reduced(a, x, &first, &second), y)
    } else {
        (x, reduced(b, y, &second, &first))
    };
    c.new_pair(predicate, x, y)
}

/// `x - z < y - z` → `x < y`, and the same for each operation that keeps or reverses order
pub fn compare_like_operations(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp)?;
    let ((op, x, z), (_, y, w)) = c.as_binary(a).zip(c.as_binary(b)).filter(|(a, b)| a.0 == b.0)?;
    let (shared, keeps_order) =
        (c.flags(a) & c.flags(b), is_exact(c, a, predicate) && is_exact(c, b, predicate));
    if op == Sub && x == y && keeps_order {
        return c.new_pair(predicate, w, z);
    }
    let is_lossless = keeps_order && shared.intersects(Flags::NSW | Flags::NUW);
    let predicate = match op {
        _ if z != w => return None,
        Sub if keeps_order => predicate,
        Xor if predicate.is_equality() => predicate,
        Xor if c.is_ones(z) => predicate.swapped(),
        Shl if is_lossless => predicate,
        Mul if is_lossless
            && if predicate.is_signed() {
                c.facts().is_positive(z)
            } else {
                c.facts().is_non_zero(z)
            } =>
        {
            predicate
        }
        LShr | UDiv if shared.contains(Flags::EXACT) && !predicate.is_signed() => predicate,
        AShr if shared.contains(Flags::EXACT) => predicate,
        And if predicate.is_equality() && c.has_one_use(a) && c.has_one_use(b) => {
            let differing = c.emit(Xor, x, y);
            let masked = c.emit(And, differing, z);
            return c.new_pair(predicate, masked, 0);
        }
        _ => return None,
    };
    c.new_pair(predicate, x, y)
}

/// `smax(x, 0) < 2` → `x < 2`, where one operand's comparison is known
pub fn compare_extreme(c: &mut Combiner, icmp: Value) -> Option<Value> {
    both_ways(c, icmp)?.into_iter().find_map(|(mut predicate, extreme, z)| {
        let (kind, a, b) = c.as_min_max_call(extreme)?;
        if !predicate.is_equality() && predicate.is_signed() != kind.is_signed() {
            (kind.is_signed()
                && c.facts().is_non_negative(z)
                && c.facts().is_non_negative(extreme))
            .then_some(())?;
            predicate = predicate.signed();
        }
        let verdict = |c: &mut Combiner, predicate, x| {
            let known = c.simplified(Op::ICmp(predicate), Flags::empty(), c.ty(icmp), &[x, z])?;
            c.int_or_splat(known).map(|known| known.is_one())
        };
        [(a, b), (b, a)].into_iter().find_map(|(x, y)| {
            let (holds, wins) = (verdict(c, predicate, x)?, kind.predicate());
            let decides = match predicate {
                Eq if holds => return c.new_pair(wins.flip_strictness(), x, y),
                Ne if !holds => return c.new_pair(wins.swapped(), x, y),
                Eq | Ne => verdict(c, wins, x)?,
                _ => holds == (predicate == wins || predicate == wins.flip_strictness()),
            };
            if decides { Some(c.int(icmp, i64::from(holds))) } else { c.new_pair(predicate, y, z) }
        })
    })
}

/// `ptrtoint p == ptrtoint q` → `p == q`, and the same for `inttoptr` and for a constant
pub fn compare_before_pointer_cast(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp).filter(|found| found.1.as_inst().is_some())?;
    let (cast, x) = c
        .as_cast(a)
        .filter(|found| matches!(found.0, PtrToInt | IntToPtr) && c.width(found.1) == c.width(a))?;
    let y = match c.as_cast(b) {
        Some((same, y)) if same == cast && c.ty(y) == c.ty(x) => y,
        _ => c.fold_cast_to(if cast == PtrToInt { IntToPtr } else { PtrToInt }, b, c.ty(x))?,
    };
    c.new_pair(predicate, x, y)
}

/// `trunc nuw x < trunc nuw y` → `x < y`
pub fn compare_before_truncation(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp)?;
    let ([x], [y]) = find!(c, a, (trunc x)).zip(find!(c, b, (trunc y)))?;
    let enough = if predicate.is_signed() { Flags::NSW } else { Flags::NSW | Flags::NUW };
    (c.ty(x) == c.ty(y) && (c.flags(a) & c.flags(b)).intersects(enough))
        .then(|| c.new_pair(predicate, x, y))?
}

/// `gep p, i < gep p, j` → `i < j`, and `gep p, i == p` → `i == 0`, within one object
pub fn compare_addresses(c: &mut Combiner, icmp: Value) -> Option<Value> {
    both_ways(c, icmp)?.into_iter().find_map(|(predicate, gep, other)| {
        let (source, base, i) = c.as_indexing(gep).filter(|_| !predicate.is_signed())?;
        let (j, flags) = match c.as_indexing(other) {
            _ if other == base => (c.int(i, 0), c.flags(gep)),
            Some((same, start, j)) if (same, start) == (source, base) => {
                (j, c.flags(gep) & c.flags(other))
            }
            _ => return None,
        };
        (!flags.is_empty() || (predicate.is_equality() && c.alloc_size(source) == 1))
            .then_some(())?;
        let compare = c.new_pair(
            if flags.contains(Flags::NUW) { predicate } else { predicate.signed() },
            i,
            j,
        )?;
        if flags.contains(Flags::NUW | Flags::NUSW) && other != base {
            c.set_flags(compare, Flags::SAMESIGN);
        }
        Some(compare)
    })
}
