//! PTX's arithmetic. The words of a name are the operation, its modifiers and its type.

use smallvec::smallvec;
use wavepass_ir::{ApInt, Round};

use crate::Scalar;
use crate::builtins::generic;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::float::Floats;
use crate::ops::integer::{self, chosen_by, funnel, product_of_24_bits};
use crate::ops::math::{Math, greatest, least};
use crate::ops::{casts, rounding};
use crate::scalar::regroup;
use crate::site::Site;

pub fn action(site: Site, name: &[&str]) -> Option<Action> {
    on_integers(site, name).or_else(|| convert(site, name)).or_else(|| on_floats(site, name))
}

fn on_integers(site: Site, name: &[&str]) -> Option<Action> {
    let (width, is_signed) = (site.width(), !name.last()?.starts_with('u'));
    Some(match *name {
        ["mul24", _] => elementwise(move |x| {
            Scalar::derived(product_of_24_bits(x[0], x[1], is_signed).trunc(32), x)
        }),
        ["mulhi", _] => generic::integers::action(site, if is_signed { "smulh" } else { "umulh" })?,
        ["sad", _] => elementwise(move |x| {
            Scalar::derived(integer::distance(&x[0].bits, &x[1].bits, is_signed).add(&x[2].bits), x)
        }),
        ["prmt"] => elementwise(|x| {
            let bytes = x[1].low() << 32 | x[0].low();
            let pick = |at: u64| {
                let selector = x[2].low() >> (4 * at);
                let byte = bytes >> (8 * (selector & 7)) & 0xFF;
                (if selector & 8 == 0 { byte } else { 0xFF * (byte >> 7) }) << (8 * at)
            };
            Scalar::derived(ApInt::new(32, (0..4).map(pick).sum()), x)
        }),
        [shift @ ("fshl" | "fshr"), "clamp"] => {
            let goes_left = shift == "fshl";
            elementwise(move |x| {
                let amount = x[2].bits.limited(width.into()) as u32;
                chosen_by(funnel(x[0], x[1], if goes_left { width - amount } else { amount }), x[2])
            })
        }
        ["lohi", "i2d"] => {
            lanewise(|turn, lane| Ok(regroup(&[0, 1].map(|it| turn.scalar(it, lane).clone()), 1)))
        }
        ["d2i", half @ ("lo" | "hi")] => {
            let index = usize::from(half == "hi");
            lanewise(move |turn, lane| Ok(smallvec![regroup(turn.arg(0, lane), 2).remove(index)]))
        }
        _ => return None,
    })
}

/// Such as `f2ui.rz.ftz`. Out of range, an integer saturates.
fn convert(site: Site, name: &[&str]) -> Option<Action> {
    let ([kinds, mode] | [kinds, mode, "ftz"]) = *name else { return None };
    let ((from, to), round, width) = (kinds.split_once('2')?, rounding::named(mode)?, site.width());
    let [source, target] =
        [site.operand(0), site.inst.into()].map(|it| flushing(site.floats(it), name));
    let is_signed = !from.starts_with('u') && !to.starts_with('u');
    Some(match (from, to) {
        ("f" | "d", "i" | "ui" | "ll" | "ull") => elementwise(move |x| {
            let number = rounding::to_integral(source.read(x[0]), round);
            // What a NaN becomes depends on the types.
            casts::float_to_int(number, x[0], width, is_signed, true).loosened_if(number.is_nan())
        }),
        ("i" | "ui" | "ll" | "ull", "f" | "d") => {
            elementwise(move |x| casts::int_to_float_rounding(target, x[0], is_signed, round))
        }
        ("d", "f") | ("f", "f16" | "bf16") => elementwise(move |x| {
            target.result(rounding::narrow(target.kind, source.read(x[0]), round), x)
        }),
        _ => return None,
    })
}

fn flushing(floats: Floats, name: &[&str]) -> Floats {
    Floats { flushes: name.contains(&"ftz"), ..floats }
}

fn on_floats(site: Site, name: &[&str]) -> Option<Action> {
    let (&operation, modifiers) = name.split_first()?;
    let args = site.m.call_args(site.inst);
    if site.float_kind(site.inst).is_none()
        || args.iter().any(|&arg| site.m.ty(arg) != site.m.ty(site.inst))
    {
        return None;
    }
    let (floats, has) = (flushing(site.floats(site.inst), name), |word| modifiers.contains(&word));
    let math = match operation {
        "fabs" => {
            return Some(elementwise(move |x| floats.with_sign(&floats.flushed(x[0]), |_| false)));
        }
        _ if has("xorsign") => return None,
        "fmin" => {
            if has("nan") {
                "minimum"
            } else {
                "minimumnum"
            }
        }
        "fmax" => {
            if has("nan") {
                "maximum"
            } else {
                "maximumnum"
            }
        }
        "add" => "fadd",
        "mul" => "fmul",
        // Unlike C's, it takes a half to the even neighbour.
        "round" => "rint",
        "div" => "fdiv",
        other => other,
    };
    let (math, _) = Math::named(math).filter(|&(_, arity)| arity == args.len())?;
    let math = if has("approx") || has("full") { math.approximated() } else { math };
    let round = modifiers.iter().find_map(|word| rounding::named(word));
    let directed =
        round.filter(|&it| it != Round::NearestTiesToEven).zip(rounding::operation(operation));
    let bound = match () {
        () if has("sat") => Some(Math::Exact(|x| least(greatest(x[0], 0.0), 1.0))),
        () if has("relu") => Some(Math::Exact(|x| if x[0] < 0.0 { 0.0 } else { x[0] })),
        () => None,
    };
    Some(elementwise(move |x| {
        let result = match directed {
            Some((round, compute)) => floats.result(
                rounding::narrow(floats.kind, compute(&floats.read_all(x), round), round),
                x,
            ),
            None => floats.apply(math, x),
        };
        bound.map_or_else(|| result.clone(), |bound| floats.apply(bound, &[&result]))
    }))
}
