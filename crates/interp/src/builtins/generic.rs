//! The intrinsics of every target.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use super::memory;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::math::Math;
use crate::ops::{casts, integer};
use crate::scalar::Scalars;
use crate::site::Site;
use crate::{Cause, Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    Some(match name {
        "donothing"
        | "sideeffect"
        | "prefetch"
        | "fake.use"
        | "experimental.noalias.scope.decl" => nothing(),
        "expect"
        | "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "arithmetic.fence" => lanewise(|turn, lane| Ok(turn.arg(0, lane).into())),
        "assume" => lanewise(|turn, lane| match turn.settled(0, lane, "an assumption of")? {
            0 => Err(Stop::undefined("an assumption that is false")),
            _ => Ok(Scalars::new()),
        }),
        "trap" | "debugtrap" | "ubsantrap" => Box::new(|_| Err(Stop::new(Cause::Trap, "a trap"))),
        "experimental.convergence.entry"
        | "experimental.convergence.anchor"
        | "experimental.convergence.loop" => Box::new(|turn| {
            let token = turn.machine.new_token();
            turn.set_all(&token);
            Ok(())
        }),
        "memcpy" | "memcpy.inline" => memory::copy(site, false),
        "memmove" => memory::copy(site, true),
        "memset" | "memset.inline" => memory::fill(site),
        "lifetime.start" => memory::mark_lifetime(true),
        "lifetime.end" => memory::mark_lifetime(false),
        _ => match name.strip_prefix("vector.reduce.") {
            Some(operation) => reduction(site, operation)?,
            None => on_integers(site, name).or_else(|| on_floats(site, name))?,
        },
    })
}

pub fn nothing() -> Action {
    Box::new(|_| Ok(()))
}

fn on_integers(site: Site, name: &str) -> Option<Action> {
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

/// Also for a library's function of the same name, whose operands nothing has checked.
pub fn on_floats(site: Site, name: &str) -> Option<Action> {
    let (m, args) = (site.m, site.m.call_args(site.inst));
    site.float_kind(*args.first()?)?;
    let (floats, width) = (site.floats(args[0]), site.width());
    let is_uniform = args.iter().all(|&arg| m.ty(arg) == m.ty(site.inst));
    Some(match (name, args.len()) {
        ("fabs", 1) if is_uniform => elementwise(move |x| floats.with_sign(x[0], |_| false)),
        ("copysign", 2) if is_uniform => elementwise(move |x| {
            let sign = x[1].clone().as_bits();
            integer::chosen_by(floats.with_sign(x[0], |_| sign.bits.is_negative()), &sign)
        }),
        ("is.fpclass", 2) if site.m.called_intrinsic(site.inst).is_some() => {
            elementwise(move |x| floats.is_in_classes(x[0], x[1]))
        }
        ("fptosi.sat" | "fptoui.sat", 1) => {
            let is_signed = name == "fptosi.sat";
            elementwise(move |x| {
                casts::float_to_int(floats.read(x[0]), x[0], width, is_signed, true)
            })
        }
        (_, count) => {
            let (math, _) = Math::named(name).filter(|&(_, arity)| arity == count && is_uniform)?;
            elementwise(move |operands| floats.apply(math, operands))
        }
    })
}

fn reduction(site: Site, operation: &str) -> Option<Action> {
    let floats = site.floats(site.inst);
    type Combine = Box<dyn Fn(&Scalar, &Scalar) -> Scalar>;
    let combine: Combine = match integer::by_name(operation) {
        Some(compute) => Box::new(move |a, b| Scalar::derived(compute(&a.bits, &b.bits), &[a, b])),
        None => {
            let (math, _) = Math::named(operation)?;
            Box::new(move |a, b| floats.apply(math, &[a, b]))
        }
    };
    // A start value, where there is one, is the first operand.
    Some(lanewise(move |turn, lane| {
        let all = (0..turn.operands.args.len()).flat_map(|index| turn.arg(index, lane)).cloned();
        Ok(all
            .reduce(|total, next| combine(&total, &next))
            .map_or_else(Scalars::new, |total| smallvec![total]))
    }))
}
