//! Rules for integer comparisons of two operations, or of an operation and its own operand.

use crate::instcombine::prelude::*;

/// `x predicate y`, with the side that is `x` where `side` stands in the current comparison.
fn is_exact(m: &Module, operation: Value, predicate: IntPredicate) -> bool {
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    predicate.is_equality() || m.flags(operation).intersects(flag | Flags::DISJOINT)
}

fn make_in_place(
    c: &mut Combiner,
    side: Value,
    predicate: IntPredicate,
    x: Value,
    y: Value,
) -> Outcome {
    if side == c.operand(c.current, 0) {
        c.make(predicate, x, y)
    } else {
        c.make(predicate.swapped(), y, x)
    }
}

/// `x + z < y + z` → `x < y`, `x + 1 > y` → `x >= y`, and `x - y == x` → `y == 0`
#[rule]
pub fn compare_sums(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ sum(z, x), b @ sum(z, y))
            if is_exact(c, a, predicate) && is_exact(c, b, predicate) =>
        {
            c.make(predicate, x, y)
        }
        icmp(predicate, a @ sub(x, y), x) if !x.is_constant() && is_exact(c, a, predicate) => {
            c.make(predicate, 0, y)
        }
        compare(predicate, a @ sum(x, y), x) if !x.is_constant() && is_exact(c, a, predicate) => {
            let zero = c.int(x, 0);
            make_in_place(c, a, predicate, y, zero)
        }
        compare(predicate @ (Slt | Sge), a @ sum(x, -1), y)
        | compare(predicate @ (Sle | Sgt | Ule | Ugt), a @ sum(x, 1), y)
            if !y.is_constant() && is_exact(c, a, predicate) =>
        {
            make_in_place(c, a, predicate.flip_strictness(), x, y)
        }
    }
}

/// `x + 3 < y + 1` → `x + 2 < y`
#[rule]
pub fn compare_offsets(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ sum(x, int(first)), b @ sum(y, int(second)))
            if !predicate.is_unsigned()
                && (c.has_one_use(a) || c.has_one_use(b))
                && is_exact(c, a, predicate)
                && is_exact(c, b, predicate)
                && first.is_negative() == second.is_negative() =>
        {
            let mut reduced = |sum: Value, x: Value, own: &ApInt, other: &ApInt| {
                let (rest, is_disjoint) = (own.sub(other), c.has_flags(sum, Flags::DISJOINT));
                let flags = if is_disjoint { Flags::NSW | Flags::NUW } else { c.flags(sum) };
                c.emit((Add, if rest.ule(own) { flags } else { flags - Flags::NUW }), x, rest)
            };
            let (x, y) = if first.abs().uge(&second.abs()) {
                (reduced(a, x, &first, &second), y)
            } else {
                (x, reduced(b, y, &second, &first))
            };
            c.make(predicate, x, y)
        }
    }
}

/// `x - z < y - z` → `x < y`, and the same for each operation that keeps or reverses order
#[rule]
pub fn compare_like_operations(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ sub(z, x), b @ sub(z, y))
            if is_exact(c, a, predicate) && is_exact(c, b, predicate) =>
        {
            c.make(predicate, y, x)
        }
        icmp(predicate @ (Eq | Ne), once(binary(And, x, z)), once(binary(And, y, z))) => {
            let differing = c.emit(Xor, x, y);
            let masked = c.emit(And, differing, z);
            c.make(predicate, masked, 0)
        }
        icmp(predicate, a @ binary(op, x, z), b @ binary(op, y, z)) => {
            let shared = c.flags(a) & c.flags(b);
            let wraps_neither = is_exact(c, a, predicate) && is_exact(c, b, predicate);
            let is_lossless = wraps_neither && shared.intersects(Flags::NSW | Flags::NUW);
            let keeps_order = match op {
                Sub => wraps_neither,
                Xor if predicate.is_equality() => true,
                Xor if c.is_ones(z) => return c.make(predicate.swapped(), x, y),
                Shl => is_lossless,
                Mul if predicate.is_signed() => is_lossless && c.facts().is_positive(z),
                Mul => is_lossless && c.facts().is_non_zero(z),
                LShr | UDiv => shared.contains(Flags::EXACT) && !predicate.is_signed(),
                AShr => shared.contains(Flags::EXACT),
                _ => false,
            };
            keeps_order.then(|| c.make(predicate, x, y))?
        }
    }
}

/// `-x < x` → `x > 0`, `x ^ y == x` → `y == 0`, `y ^ c == x` → `y ^ x == c`,
/// `x - y >u x` → `y >u x`, and `x + c <u x` → `x >u ~c`
#[rule]
pub fn compare_with_own_operand(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, nsw(neg(x)), x) => c.make(
            if predicate.is_signed() { predicate.swapped() } else { predicate.signed() },
            x,
            0,
        ),
        compare(predicate @ (Eq | Ne), xor(x, y), x) => c.make(predicate, y, 0),
        compare(predicate @ (Eq | Ne), once(xor(y, imm(flipped))), x) if !x.is_constant() => {
            let differing = c.emit(Xor, y, x);
            c.make(predicate, differing, flipped)
        }
        compare(predicate @ (Ugt | Ule), sub(x, y), x) => c.make(predicate, y, x),
        compare(predicate @ (Ult | Uge), add(x, int(addend)), x) => {
            c.make(predicate.swapped(), x, addend.not())
        }
    }
}

/// `gep p, i < gep p, j` → `i < j`, and `gep p, i == p` → `i == 0`, within one object
#[rule]
pub fn compare_addresses(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, address @ gep(_, base, index), base) => {
            let zero = c.int(index, 0);
            let (predicate, _) = index_predicate(c, predicate, &[address])?;
            c.make(predicate, index, zero)
        }
        icmp(predicate, a @ gep(source, base, i), b @ gep(source, base, j)) => {
            let predicate = index_predicate(c, predicate, &[a, b])?;
            c.make(predicate, i, j)
        }
    }
}

/// How indices compare where their `addresses` compare by `predicate`, if they must agree.
fn index_predicate(
    c: &Combiner,
    predicate: IntPredicate,
    addresses: &[Value],
) -> Option<(IntPredicate, Flags)> {
    let (mut flags, mut size) = (Flags::all(), 0);
    for &address in addresses {
        let (source, ..) = c.as_indexing(address)?;
        (flags, size) = (flags & c.flags(address), c.alloc_size(source));
    }
    if predicate.is_signed() || (flags.is_empty() && !(predicate.is_equality() && size == 1)) {
        return None;
    }
    let same_sign =
        if flags.contains(Flags::NUW | Flags::NUSW) { Flags::SAMESIGN } else { Flags::empty() };
    Some((if flags.contains(Flags::NUW) { predicate } else { predicate.signed() }, same_sign))
}

/// `smax(x, 0) < 2` → `x < 2`, where one operand's comparison is known
#[rule]
pub fn compare_extreme(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate, extreme @ min_max(kind, a, b), z) => {
            let is_non_negative = |x| c.facts().is_non_negative(x);
            let predicate =
                match predicate.is_equality() || predicate.is_signed() == kind.is_signed() {
                    true => predicate,
                    false => (kind.is_signed() && is_non_negative(z) && is_non_negative(extreme))
                        .then(|| predicate.signed())?,
                };
            let verdict = |c: &mut Combiner, predicate, x| {
                let known =
                    c.simplified(Op::ICmp(predicate), Flags::empty(), c.ty(test), &[x, z])?;
                c.int_or_splat(known).map(|known| known.is_one())
            };
            [(a, b), (b, a)].into_iter().find_map(|(x, y)| {
                let (holds, wins) = (verdict(c, predicate, x)?, kind.predicate());
                let decides = match predicate {
                    Eq if holds => return c.make(wins.flip_strictness(), x, y),
                    Ne if !holds => return c.make(wins.swapped(), x, y),
                    Eq | Ne => verdict(c, wins, x)?,
                    _ => holds == (predicate == wins || predicate == wins.flip_strictness()),
                };
                if decides { Some(Replaced(c.verdict(holds))) } else { c.make(predicate, y, z) }
            })
        }
    }
}

/// `trunc nuw x < trunc nuw y` → `x < y`
#[rule]
pub fn compare_before_truncation(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, nsw(trunc(x)), nsw(trunc(y))) if c.ty(x) == c.ty(y) => {
            c.make(predicate, x, y)
        }
        icmp(predicate, nuw(trunc(x)), nuw(trunc(y)))
            if c.ty(x) == c.ty(y) && !predicate.is_signed() =>
        {
            c.make(predicate, x, y)
        }
    }
}

/// `ptrtoint p == ptrtoint q` → `p == q`, and the same for `inttoptr` and for a constant
#[rule]
pub fn compare_before_pointer_cast(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate, a @ cast(cast @ (PtrToInt | IntToPtr), x), b)
            if !a.is_constant() && c.width(x) == c.width(a) =>
        {
            let back = if cast == PtrToInt { IntToPtr } else { PtrToInt };
            let y = find!(c, b, cast(&cast, y) if c.ty(y) == c.ty(x) => y)
                .or_else(|| c.fold_cast_to(back, b, c.ty(x)))?;
            c.make(predicate, x, y)
        }
    }
}

/// `sext x < sext y` → `x < y`, and the same for `zext` and for a constant that fits
#[rule]
pub fn compare_before_extension(c: &mut Combiner, test: Value) -> Outcome {
    let narrowed =
        |predicate: IntPredicate, cast| if cast == SExt { predicate } else { predicate.unsigned() };
    match test {
        icmp(
            predicate,
            a @ cast(first @ (ZExt | SExt), x),
            b @ cast(second @ (ZExt | SExt), y),
        ) if (first == second || (c.flags(a) | c.flags(b)).contains(Flags::NNEG))
            && (c.ty(x) == c.ty(y) || c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let cast = if first == second { first } else { SExt };
            let ty = if c.width(x) < c.width(y) { c.ty(y) } else { c.ty(x) };
            let [x, y] = [x, y].map(|side| c.cast(cast, side, ty, ""));
            c.make(narrowed(predicate, cast), x, y)
        }
        icmp(predicate, cast(cast @ (ZExt | SExt), x), constant(bound)) => {
            let bound = c.narrowed_constant(bound, c.ty(x), cast)?;
            c.make(narrowed(predicate, cast), x, bound)
        }
    }
}
