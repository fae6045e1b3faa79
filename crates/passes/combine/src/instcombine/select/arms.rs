//! Rules that move what the arms of a `select` have in common out of it.

use super::{choose, choose_on};
use crate::instcombine::prelude::*;

/// `p ? x + y : x - z` → `x + (p ? y : -z)`
#[rule]
pub fn select_the_addend(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            _,
            sum @ once(commuted(op @ (Add | FAdd), x, y)),
            difference @ once(binary(Sub | FSub, x, z)),
        )
        | select(
            _,
            difference @ once(binary(Sub | FSub, x, z)),
            sum @ once(commuted(op @ (Add | FAdd), x, y)),
        ) => {
            let flags = (c.flags(sum) & c.flags(difference)).fast_math();
            let negation = if op == Add { c.emit(Sub, 0, z) } else { c.fneg(z, flags) };
            let addend = choose(c, sum, y, negation, c.suffixed(value, ".p"));
            c.make((op, flags), x, addend)
        }
    }
}

/// `p ? zext a : zext b` → `zext (p ? a : b)`, and the same for `fneg`
#[rule]
pub fn hoist_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes @ cast(op, a), no @ cast(op, b))
            if c.ty(a) == c.ty(b) && c.as_min_max(value).is_none() =>
        {
            let is_by_lane = c.ty(p) != Type::I1;
            let saves = (c.has_one_use(yes) && c.has_one_use(no)) || (is_by_lane && op == BitCast);
            (saves && (!is_by_lane || c.ty(p) == c.compare_type(c.ty(a)))).then_some(())?;
            let chosen = choose_on(c, p, a, b, c.suffixed(value, ".v"));
            c.make_cast(op, chosen)
        }
        select(p, yes @ fneg(a), no @ fneg(b))
            if c.op(yes) == c.op(no) && c.either_is_sole(yes, no) =>
        {
            let flags = (c.flags(yes) & c.flags(no)) | c.flags(value);
            let chosen = choose_on(c, p, a, b, c.suffixed(value, ".v"));
            c.set_flags(chosen, flags);
            c.make_fneg(chosen, flags)
        }
    }
}

/// Two operations, as an operand that they share and those in which they differ.
struct Alike {
    shared: Value,
    is_first: bool,
    differing: (Value, Value),
}

impl Alike {
    fn in_place((a, b): (Value, Value), (x, y): (Value, Value)) -> Option<Alike> {
        match () {
            () if a == x => Some(Alike { shared: a, is_first: true, differing: (b, y) }),
            () => (b == y).then_some(Alike { shared: b, is_first: false, differing: (a, x) }),
        }
    }

    fn of(c: &Combiner, yes: Value, no: Value, commutes: bool) -> Option<Alike> {
        let (x, y) = c.pair(no);
        Alike::in_place(c.pair(yes), (x, y))
            .or_else(|| Alike::in_place(c.pair(yes), (y, x)).filter(|_| commutes))
    }
}

/// `p ? min(x, a) : min(x, b)` → `min(p ? a : b, x)`, and the same for `ldexp` and for counts
#[rule]
pub fn hoist_call(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes @ min_max(kind, _, _), no @ min_max(kind, _, _))
            if c.either_is_sole(yes, no) && c.as_min_max(value).is_none() =>
        {
            let Alike { shared, differing: (a, b), .. } = Alike::of(c, yes, no, true)?;
            let chosen = choose_on(c, p, a, b, "minmaxop");
            make!(c, call(kind.intrinsic(), chosen, shared))
        }
        select(p, yes @ call(LDEXP, x, a), no @ call(LDEXP, y, b))
            if c.either_is_sole(yes, no) && c.ty(a) == c.ty(b) =>
        {
            let flags = (c.flags(yes) & c.flags(no)) | c.flags(value);
            replace!(c, call(Intrinsic::LDEXP, select(p, x, y), select(p, a, b)).with(flags))
        }
        select(
            p,
            once(call(kind @ (ABS | CTLZ | CTTZ), a, first)),
            once(call(kind, b, second)),
        ) => {
            let chosen = choose_on(c, p, a, b, "");
            replace!(c, call(kind, chosen, and(first, second)))
        }
        select(p, once(ctpop(a)), once(ctpop(b))) => {
            let chosen = choose_on(c, p, a, b, "");
            replace!(c, ctpop(chosen))
        }
    }
}

/// `p ? x < a : x < b` → `x < (p ? a : b)`
#[rule]
pub fn hoist_compare(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes @ icmp(first, a, b), no @ compare(second, x, y))
            if c.either_is_sole(yes, no) =>
        {
            let same_sign = |test| c.has_flags(test, Flags::SAMESIGN);
            let predicate = match () {
                () if first == second => first,
                () if first.is_equality() || first != second.flip_signedness() => return None,
                () if same_sign(yes) => second,
                () => same_sign(no).then_some(first)?,
            };
            let Alike { shared, is_first, differing: (a, b) } = Alike::in_place((a, b), (x, y))?;
            let chosen = choose_on(c, p, a, b, c.suffixed(value, ".v"));
            c.make(if is_first { predicate } else { predicate.swapped() }, shared, chosen)
        }
    }
}

/// `p ? x + a : x + b` → `x + (p ? a : b)`
#[rule]
pub fn hoist_operation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            p,
            yes @ once(binary(_, _, _) | gep(_, _, _)),
            no @ once(binary(_, _, _) | gep(_, _, _)),
        ) if c.op(yes) == c.op(no)
            && yes.as_inst().and(no.as_inst()).is_some()
            && c.as_min_max(value).is_none() =>
        {
            let op = c.as_binary(yes).map(|(op, ..)| op);
            let Alike { shared, is_first, differing: (a, b) } =
                Alike::of(c, yes, no, op.is_some_and(BinOp::is_commutative))?;
            (c.ty(a) == c.ty(b) && (c.ty(p) == Type::I1 || c.is_vector(c.ty(a)))).then_some(())?;
            // A poison condition must not become a division by poison.
            let may_trap =
                matches!(op, Some(SDiv | SRem)) || (is_first && matches!(op, Some(UDiv | URem)));
            let p = if may_trap && !c.facts().is_never_poison(p) { c.freeze(p, "") } else { p };
            let chosen = choose_on(c, p, a, b, c.suffixed(value, ".v"));
            c.make_op(
                c.op(yes)?,
                c.flags(yes) & c.flags(no),
                c.ty(value),
                &if is_first { [shared, chosen] } else { [chosen, shared] },
            )
        }
    }
}

/// `bitcast x < bitcast y ? bitcast' x : bitcast' y` → `bitcast'` of a choice of what is compared
#[rule]
pub fn select_compared_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            p @ (icmp(_, a @ bitcast(x), b @ bitcast(y)) | fcmp(_, a @ bitcast(x), b @ bitcast(y))),
            yes @ bitcast(first),
            no @ bitcast(second),
        ) if ![a, b].contains(&yes) && ![a, b].contains(&no) => {
            let (a, b) = if (first, second) == (x, y) {
                (a, b)
            } else {
                ((first, second) == (y, x)).then_some((b, a))?
            };
            let chosen = choose_on(c, p, a, b, "");
            c.make_cast(BitCast, chosen)
        }
    }
}

/// `p ? zext q : c` → `zext (p ? q : c)`, where the narrow type is that of the condition's operands
#[rule]
pub fn select_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, extended @ once(cast(cast @ (ZExt | SExt), x)), constant(wide))
        | select(p, constant(wide), extended @ once(cast(cast @ (ZExt | SExt), x)))
            if c.is_bool(x) || (c.is_compare(p) && c.ty(c.operand(p, 0)) == c.ty(x)) =>
        {
            let narrow = c.narrowed_constant(wide, c.ty(x), cast)?;
            let chosen = choose(c, extended, x, narrow, "narrow");
            c.make_cast(cast, chosen)
        }
    }
}

/// `p ? gep q, i : q` → `gep q, (p ? i : 0)`
#[rule]
pub fn select_the_index(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, address @ once(gep(source, base, index)), base)
        | select(_, base, address @ once(gep(source, base, index)))
            if address.as_inst().is_some()
                && (c.ty(c.operand(value, 0)) == Type::I1 || c.is_vector(c.ty(index))) =>
        {
            let zero = c.int(index, 0);
            let chosen = choose(c, address, index, zero, c.suffixed(value, ".idx"));
            c.make_op(Op::Gep(source), c.flags(address), c.ty(address), &[base, chosen])
        }
    }
}

/// `p ? x + y : x` → `x + (p ? y : 0)`
#[rule]
pub fn select_the_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, changed @ once(commuted(op, x, y)), x)
        | select(_, x, changed @ once(commuted(op, x, y)))
            if !x.is_constant() && !op.is_int_div_rem() =>
        {
            let own = c.flags(value);
            let identity = if op == FAdd && own.contains(Flags::NSZ) {
                c.int(x, 0)
            } else {
                c.right_identity(op, c.ty(x))?
            };
            let is_bit = |a: Value, b: Value| is!(c, a, splat(0)) && is!(c, b, splat(1 | -1));
            (!y.is_constant() || (!op.is_float() && (is_bit(y, identity) || is_bit(identity, y))))
                .then_some(())?;
            // Arithmetic would change the bits of a NaN.
            (!op.is_float() || c.facts().fp_class_under(x, own).is_never_nan()).then_some(())?;
            let chosen = choose(c, changed, y, identity, "");
            // A finite quotient may have an infinite divisor.
            let is_finite = c.has_flags(changed, Flags::NINF)
                || (op != FDiv && own.contains(Flags::NNAN | Flags::NINF));
            c.set_flags(chosen, (own - Flags::NINF) | Flags::NINF.when(is_finite));
            c.take_name(chosen, changed);
            c.make(
                (op, c.flags(changed) - ((Flags::NNAN | Flags::NINF | Flags::NSZ) - own)),
                x,
                chosen,
            )
        }
    }
}
