//! OpenCL's functions on integers, which the vendors' libraries share.

use smallvec::smallvec;
use wavepass_ir::{ApInt, BinOp};

use super::Call;
use crate::Scalar;
use crate::builtins::generic;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::integer::{self, chosen_by, funnel, product_of_24_bits};

type Compute = Box<dyn Fn(&[&Scalar]) -> ApInt>;

pub fn action(call: &Call) -> Option<Action> {
    let (&Call { site, is_signed, .. }, first) = (call, call.args.first()?[0]);
    if call.name == "select" && call.takes("TTI") {
        // A vector chooses by its signs.
        let is_vector = call.result.len() > 1;
        return Some(elementwise(move |x| {
            let takes_second =
                if is_vector { x[2].bits.is_negative() } else { !x[2].bits.is_zero() };
            chosen_by(x[usize::from(takes_second)].clone(), x[2])
        }));
    } else if call.name == "bitselect" && call.takes("TTT") {
        return Some(elementwise(|x| {
            let changed = integer::logic(BinOp::And, &integer::logic(BinOp::Xor, x[0], x[1]), x[2]);
            integer::logic(BinOp::Xor, x[0], &changed)
        }));
    } else if !first.is_int() || !call.result.first()?.is_int() {
        return None;
    }
    let (width, sign) = (call.result[0].width, if is_signed { "s" } else { "u" });
    let signed = |name| integer::by_name(&format!("{sign}{name}"));
    let bits = |compute: Compute| elementwise(move |x| Scalar::derived(compute(x), x));
    Some(match call.name {
        "any" | "all" if call.takes("A") && call.int_result().is_some() => {
            let needs_all = call.name == "all";
            lanewise(move |turn, lane| {
                let elements: Vec<&Scalar> = turn.arg(0, lane).iter().collect();
                let holds =
                    elements.iter().all(|it| it.bits.is_negative() == needs_all) == needs_all;
                Ok(smallvec![Scalar::derived(ApInt::new(width, holds.into()), &elements)])
            })
        }
        "popcount" if call.takes("I") => generic::integers::action(site, "ctpop")?,
        "clz" if call.takes("I") => generic::integers::action(site, "ctlz")?,
        "ctz" if call.takes("I") => generic::integers::action(site, "cttz")?,
        "brev" if call.takes("T") => generic::integers::action(site, "bitreverse")?,
        "abs" if call.takes("T") => {
            bits(Box::new(move |x| if is_signed { x[0].bits.abs() } else { x[0].bits.clone() }))
        }
        "clamp" if call.takes("TTT") => {
            let (min, max) = (signed("min")?, signed("max")?);
            bits(Box::new(move |x| min(&max(&x[0].bits, &x[1].bits), &x[2].bits)))
        }
        "mad_hi" if call.takes("TTT") => {
            let high = signed("mulh")?;
            bits(Box::new(move |x| high(&x[0].bits, &x[1].bits).add(&x[2].bits)))
        }
        "mul24" | "mad24" if call.takes("TT") || call.takes("TTT") => elementwise(move |x| {
            let product = product_of_24_bits(x[0], x[1], is_signed).zext_or_trunc(width);
            // With wider operands, each vendor does as it likes.
            let is_too_wide = product != x[0].bits.mul(&x[1].bits);
            let sum = x.get(2).map_or_else(|| product.clone(), |it| product.add(&it.bits));
            Scalar::derived(sum, x).loosened_if(is_too_wide)
        }),
        _ if !call.takes("TT") => return None,
        "min" | "max" => generic::integers::action(site, &format!("{sign}{}", call.name))?,
        "add_sat" | "sub_sat" => {
            generic::integers::action(site, &format!("{sign}{}.sat", &call.name[..3]))?
        }
        "mul_hi" => generic::integers::action(site, &format!("{sign}mulh"))?,
        "abs_diff" => bits(Box::new(move |x| integer::distance(&x[0].bits, &x[1].bits, is_signed))),
        "hadd" | "rhadd" => {
            let (carry, extend) = (
                i64::from(call.name == "rhadd"),
                if is_signed { ApInt::sext } else { ApInt::zext },
            );
            bits(Box::new(move |x| {
                let [a, b] = [x[0], x[1]].map(|it| extend(&it.bits, width + 1));
                a.add(&b).add_i64(carry).extract_bits(width, 1)
            }))
        }
        "rotate" => elementwise(move |x| {
            chosen_by(funnel(x[0], x[0], width - (x[1].low() % u64::from(width)) as u32), x[1])
        }),
        _ => return None,
    })
}
