//! The generic intrinsics on integers.

use wavepass_ir::ApInt;

use crate::Scalar;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::integer;
use crate::scalar::Scalars;
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let width = site.width();
    // The second operand, if there is one, asks for poison on zero.
    let counting = |count: fn(&ApInt) -> u32| {
        elementwise(move |x| {
            let is_broken = x.get(1).is_some_and(|flag| flag.bits.is_one()) && x[0].bits.is_zero();
            Scalar::derived(ApInt::new(width, count(&x[0].bits).into()), x).poisoned_if(is_broken)
        })
    };
    let checked = |compute: fn(&ApInt, &ApInt) -> (ApInt, bool)| {
        lanewise(move |turn, lane| {
            let pairs = turn.arg(0, lane).iter().zip(turn.arg(1, lane));
            let (mut results, overflows): (Scalars, Scalars) = pairs
                .map(|(a, b)| {
                    let (bits, overflows) = compute(&a.bits, &b.bits);
                    (
                        Scalar::derived(bits, &[a, b]),
                        Scalar::derived(ApInt::from_bool(overflows), &[a, b]),
                    )
                })
                .unzip();
            results.extend(overflows);
            Ok(results)
        })
    };
    let ordering = |compare: fn(&ApInt, &ApInt) -> std::cmp::Ordering| {
        elementwise(move |x| {
            Scalar::derived(ApInt::from_i64(width, compare(&x[0].bits, &x[1].bits) as i64), x)
        })
    };
    Some(match name {
        "ctpop" => counting(ApInt::count_ones),
        "ctlz" => counting(ApInt::leading_zeros),
        "cttz" => counting(ApInt::trailing_zeros),
        "bswap" => elementwise(|x| x[0].rearranged(ApInt::swap_bytes)),
        "bitreverse" => elementwise(|x| x[0].rearranged(ApInt::reverse_bits)),
        "abs" => elementwise(|x| {
            Scalar::derived(x[0].bits.abs(), x)
                .poisoned_if(x[1].bits.is_one() && x[0].bits.is_signed_min())
        }),
        "fshl" | "fshr" => {
            let goes_left = name == "fshl";
            elementwise(move |x| {
                let amount = x[2]
                    .bits
                    .zext_or_trunc(width.max(32))
                    .urem(&ApInt::new(width.max(32), width.into()))
                    .low_u64() as u32;
                integer::chosen_by(
                    integer::funnel(x[0], x[1], if goes_left { width - amount } else { amount }),
                    x[2],
                )
            })
        }
        "ptrmask" => elementwise(move |x| {
            Scalar::derived(x[0].bits.and(&ApInt::all_ones(width).insert_bits(&x[1].bits, 0)), x)
        }),
        "sshl.sat" | "ushl.sat" => {
            let is_signed = name == "sshl.sat";
            elementwise(move |x| {
                let (value, amount) = (&x[0].bits, x[1].bits.limited(width.into()) as u32);
                let shifted = value.shl(amount % width);
                let back = if is_signed { ApInt::ashr } else { ApInt::lshr };
                let bits = match (back(&shifted, amount % width) == *value, is_signed) {
                    (true, _) => shifted,
                    (_, false) => ApInt::all_ones(width),
                    _ if value.is_negative() => ApInt::signed_min(width),
                    _ => ApInt::signed_max(width),
                };
                Scalar::derived(bits, x).poisoned_if(amount >= width)
            })
        }
        "scmp" => ordering(ApInt::cmp_signed),
        "ucmp" => ordering(ApInt::cmp_unsigned),
        "sadd.with.overflow" => checked(ApInt::sadd_overflow),
        "uadd.with.overflow" => checked(ApInt::uadd_overflow),
        "ssub.with.overflow" => checked(ApInt::ssub_overflow),
        "usub.with.overflow" => checked(ApInt::usub_overflow),
        "smul.with.overflow" => checked(ApInt::smul_overflow),
        "umul.with.overflow" => checked(ApInt::umul_overflow),
        _ => {
            let compute = integer::by_name(name)?;
            elementwise(move |x| Scalar::derived(compute(&x[0].bits, &x[1].bits), x))
        }
    })
}
