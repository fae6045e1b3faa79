//! Rules for a `select` that guards a count of leading or trailing zeros.

use wavepass_analysis::ConstantRange;

use super::choosing;
use crate::instcombine::prelude::*;

/// `x == 0 ? 32 : ctlz(x & -x) ^ 31` → `cttz(x)`
#[rule]
pub fn count_lowest_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, x, 0), if_zero, xor(count @ ctlz(and(x, neg(x)), flag), TOP))
        | select(icmp(Ne, x, 0), xor(count @ ctlz(and(x, neg(x)), flag), TOP), if_zero)
            if if_zero == count || is!(c, if_zero, WIDTH) =>
        {
            let zero_is_poison = Value::bool(flag == Value::TRUE && if_zero == count);
            make!(c, cttz(x, zero_is_poison))
        }
    }
}

/// `x == 0 ? 32 : ctlz(x, true)` → `ctlz(x, false)`; any other arm lets zero be poison
#[rule]
pub fn count_with_zero(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(icmp(Eq, x, y), if_zero, arm) | select(icmp(Ne, x, y), arm, if_zero) => {
            let (count, counted) = find!(c, arm,
                count @ call(CTLZ | CTTZ, counted) | cast(ZExt | Trunc, count @ call(CTLZ | CTTZ, counted)) => (count, counted))?;
            let is_guarded = (counted == x && c.is_zero(y))
                || (c.is_ones(y) && is!(c, counted, not(&x)))
                || is!(c, counted, xor(&x, &y));
            let inst = count.as_inst().filter(|_| is_guarded)?;
            if is!(c, if_zero, int(n) if n.to_u32() == Some(c.width(count))) {
                for inst in [inst, arm.as_inst()?] {
                    c.drop_poison_promises(inst);
                    c.requeue(inst);
                }
                c.set(count, 1, Value::FALSE);
                return Some(Replaced(arm));
            }
            (c.has_one_use(count) && c.has_one_use(arm) && c.operand(count, 1) == Value::FALSE)
                .then(|| {
                    c.drop_undefined_behaviour_promises(inst);
                    c.set(count, 1, Value::TRUE);
                    c.requeue(inst);
                    Changed
                })
        }
    }
}

/// `x >u 1 ? 1 << (32 - ctlz(x - 1)) : 1` → `1 << (-ctlz(x - 1) & 31)`
#[rule]
pub fn recognize_next_power_of_two(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(
            icmp(predicate, tested, int(bound)),
            once(shl(1, once(sub(WIDTH, count @ ctlz(counted))))),
            one @ 1,
        )
        | select(
            icmp(predicate, tested, int(bound)),
            one @ 1,
            once(shl(1, once(sub(WIDTH, count @ ctlz(counted))))),
        ) if c.width(value).is_power_of_two() => {
            let guarded = ConstantRange::where_holds(choosing(c, one, predicate), &bound);
            let from = |x: Value, range: ConstantRange| match () {
                () if counted == x => Some(range),
                () if let Some(n) = find!(c, counted, add(&x, int(n)) => n) => {
                    Some(range.shifted(&n))
                }
                () => {
                    let minuend = find!(c, counted, sub(int(n), &x) => n)
                        .or(find!(c, counted, not(&x) => ApInt::all_ones(range.bits())))?;
                    Some(ConstantRange::from(minuend).binary(Sub, Flags::empty(), &range))
                }
            };
            let range = from(tested, guarded.clone()).or_else(|| {
                let (x, addend) = find!(c, tested, add(x, int(addend)) => (x, addend))?;
                from(x, guarded.shifted(&addend.neg()))
            })?;
            // Where the guard gives one, the count must be zero or the whole width.
            range.always(Sle, &ApInt::zero(range.bits()).into()).then_some(())?;
            if counted != tested && !is!(c, tested, add(&counted, _)) {
                c.set_flags(counted, Flags::empty());
            }
            c.drop_poison_promises(count.as_inst()?);
            c.set(count, 1, Value::FALSE);
            c.requeue(count.as_inst()?);
            make!(c, shl(1, and(neg(count), c.width(value) - 1)))
        }
    }
}
