//! Comparisons that check for overflow by hand.

use wavepass_analysis::Overflow;

use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `sext x + sext y + 128 >u 255` → `sadd.with.overflow(x, y).1`
#[rule]
pub fn check_signed_sum(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(Ugt, biased @ once(binary(Add, sum @ binary(Add, x, y), int(bias))), int(limit))
            if c.is_int(c.ty(x))
                && limit.is_mask()
                && bias.shl(1).add_i64(-1) == limit
                && bias.is_power_of_two() =>
        {
            let bits = limit.count_ones();
            let is_narrow = matches!(bits, 8 | 16 | 32)
                && bits < limit.bits()
                && c.users(sum)
                    .all(|user| user == biased || is!(c, user, trunc(_) if c.width(user) <= bits))
                && [x, y].iter().all(|&term| c.facts().significant_bits(term) <= bits);
            c.go_to(sum.as_inst().filter(|_| is_narrow)?);
            let terms = [x, y]
                .map(|term| c.cast(Trunc, term, c.int_type(bits), c.suffixed(term, ".trunc")));
            let checked = emit!(c, call(I::SADD_WITH_OVERFLOW, terms[0], terms[1]).named("sadd"));
            let result = c.field_of(checked, 0, "sadd.result");
            let widened = c.cast(ZExt, result, c.ty(sum), "");
            c.replace(sum, widened);
            c.erase(sum);
            c.make_field(checked, 1)
        }
    }
}

/// `-1 /u x <u y` and `x * y / x != y` → `mul.with.overflow(x, y).1`
#[rule]
pub fn check_product_by_division(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(predicate @ (Ult | Uge), once(binary(op @ UDiv, product @ -1, x)), y)
        | compare(
            predicate @ (Eq | Ne),
            once(binary(op @ (UDiv | SDiv), product @ mul(y, x), x)),
            y,
        ) => {
            let shared = product.as_inst().filter(|_| !c.has_one_use(product));
            if let Some(product) = shared {
                c.go_to(product);
            }
            let intrinsic = if op == UDiv { I::UMUL_WITH_OVERFLOW } else { I::SMUL_WITH_OVERFLOW };
            let checked = emit!(c, call(intrinsic, x, y).named("mul"));
            if shared.is_some() {
                let result = c.field_of(checked, 0, "mul.val");
                c.replace(product, result);
            }
            let mut outcome = c.field_of(checked, 1, "mul.ov");
            if predicate.is_true_when_equal() {
                outcome = c.emit_named(Xor, outcome, -1, "mul.not.ov");
            }
            if shared.is_some() {
                c.erase(product);
            }
            Some(Replaced(outcome))
        }
    }
}

/// `x + y <u x` → a constant, if it is known whether the sum wraps
#[rule]
pub fn settle_unsigned_sum(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(Ult, sum @ add(x, _), x) | compare(Eq, sum @ add(x, 1), 0) if c.is_int(c.ty(x)) => {
            let (inst, (x, y)) = (sum.as_inst()?, c.pair(sum));
            let wraps = match c.facts().at(inst).overflow(Add, false, x, y) {
                Overflow::Maybe => return None,
                known => known != Overflow::Never,
            };
            c.go_to(inst);
            let anew = c.emit((Add, if wraps { Flags::empty() } else { Flags::NUW }), x, y);
            c.take_name(anew, sum);
            c.replace(sum, anew);
            c.erase(sum);
            Some(Replaced(Value::bool(wraps)))
        }
    }
}

/// `zext x * zext y >u 255` → `umul.with.overflow(x, y).1`
#[rule]
pub fn check_wide_product(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        icmp(predicate @ (Ugt | Ult), product @ nuw(binary(Mul, zext(x), zext(y))), int(bound))
            if c.is_int(c.ty(x)) =>
        {
            let bits = c.width(x).max(c.width(y));
            let others: Vec<Value> = c.users(product).filter(|&user| user != test).collect();
            let reads_low_bits = |&user: &Value| {
                is!(c, user, trunc(_) if c.width(user) <= bits)
                    || is!(c, user, binary(And, _, int(mask)) if mask.active_bits() <= bits)
            };
            let is_check = bound.add_i64((predicate == Ugt).into()).exact_log2() == Some(bits)
                && others.iter().all(reads_low_bits);
            let inst = product.as_inst().filter(|_| is_check)?;
            c.go_to(inst);
            let factors = [x, y].map(|factor| c.cast(ZExt, factor, c.int_type(bits), ""));
            let checked =
                emit!(c, call(I::UMUL_WITH_OVERFLOW, factors[0], factors[1]).named("umul"));
            c.requeue(inst);
            let low = (!others.is_empty()).then(|| c.field_of(checked, 0, "umul.value"));
            for user in others {
                match find!(c, user, and(_, int(mask)) => mask) {
                    Some(mask) => {
                        let masked = c.emit(And, low?, mask.trunc(bits));
                        let widened = c.cast(ZExt, masked, c.ty(user), "");
                        c.replace(user, widened);
                    }
                    None if c.width(user) == bits => c.replace(user, low?),
                    None => c.set(user, 0, low?),
                }
                c.requeue(user.as_inst()?);
            }
            if predicate == Ugt {
                return c.make_field(checked, 1);
            }
            let overflows = c.field_of(checked, 1, "");
            c.make(Xor, overflows, -1)
        }
    }
}

/// `uadd.with.overflow(x, y).0 <u x` → `uadd.with.overflow(x, y).1`
#[rule]
pub fn reuse_overflow_bit(c: &mut Combiner, test: Value) -> Outcome {
    match test {
        compare(
            predicate @ (Ult | Eq | Ne),
            extractvalue(path, checked @ call(UADD_WITH_OVERFLOW, x, y)),
            bound,
        ) if c[path] == [0] => {
            let is_check = [x, y].into_iter().any(|term| match predicate {
                Ult => bound == term,
                Eq => c.is_zero(bound) && c.is_one(term),
                _ => c.is_ones(bound) && c.is_ones(term),
            });
            is_check.then(|| c.make_field(checked, 1))?
        }
    }
}
