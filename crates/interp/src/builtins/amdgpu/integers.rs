//! AMDGPU's instructions on integers.

use smallvec::smallvec;
use wavepass_ir::ApInt;

use crate::Scalar;
use crate::machine::{Action, elementwise, lanewise};
use crate::ops::integer::{chosen_by, funnel, product_of_24_bits};
use crate::scalar::regroup;
use crate::site::Site;

pub fn action(site: Site, name: &str) -> Option<Action> {
    let width = site.width();
    let product = |is_signed, start| {
        elementwise(move |x| {
            Scalar::derived(
                product_of_24_bits(x[0], x[1], is_signed).lshr(start).zext_or_trunc(width),
                x,
            )
        })
    };
    let on_words = |compute: fn(&[u64]) -> u64| {
        elementwise(move |x| {
            let words: Vec<u64> = x.iter().map(|it| it.low()).collect();
            Scalar::derived(ApInt::new(64, compute(&words)).zext_or_trunc(width), x)
        })
    };
    Some(match name {
        "mul.u24" => product(false, 0),
        "mul.i24" => product(true, 0),
        "mulhi.u24" => product(false, 32),
        "mulhi.i24" => product(true, 32),
        "ubfe" => extract_field(width, ApInt::lshr),
        "sbfe" => extract_field(width, ApInt::ashr),
        "alignbyte" => {
            elementwise(|x| chosen_by(funnel(x[0], x[1], 8 * (x[2].low() as u32 & 3)), x[2]))
        }
        "sffbh" => elementwise(move |x| {
            let count = Some(x[0].bits.sign_bits()).filter(|&it| it < width).map_or(-1, i64::from);
            Scalar::derived(ApInt::from_i64(width, count), x)
        }),
        "perm" => on_words(|x| per_byte(|at| permuted_byte(x[0] << 32 | x[1], byte(x[2], at)))),
        "lerp" => on_words(|x| {
            per_byte(|at| (byte(x[0], at) + byte(x[1], at) + (byte(x[2], at) & 1)) >> 1)
        }),
        "sad.u8" => on_words(|x| {
            x[2] + (0..4).map(|at| byte(x[0], at).abs_diff(byte(x[1], at))).sum::<u64>()
        }),
        "bitop3" => on_words(|x| {
            let term = |row: u64| {
                (0..3).fold(u64::MAX, |all, at| {
                    all & if row >> (2 - at) & 1 == 1 { x[at] } else { !x[at] }
                })
            };
            (0..8).filter(|row| x[3] >> row & 1 == 1).map(term).fold(0, |all, it| all | it)
        }),
        _ => match name.split_at_checked(4)? {
            (kind @ ("sdot" | "udot"), count) => dot(kind == "sdot", count.parse().ok()?),
            _ => return None,
        },
    })
}

fn byte(word: u64, at: u64) -> u64 {
    word >> (8 * at) & 0xFF
}

fn per_byte(compute: impl Fn(u64) -> u64) -> u64 {
    (0..4).map(|at| compute(at) << (8 * at)).sum()
}

/// A selector above 7 asks for the sign of a half-word, or for a constant.
fn permuted_byte(bytes: u64, selector: u64) -> u64 {
    match selector {
        0..8 => byte(bytes, selector),
        8..12 => 0xFF * (byte(bytes, 2 * (selector - 8) + 1) >> 7),
        12 => 0,
        _ => 0xFF,
    }
}

fn extract_field(width: u32, shift_down: fn(&ApInt, u32) -> ApInt) -> Action {
    elementwise(move |x| {
        let [start, count] = [x[1], x[2]].map(|it| it.low() as u32 % width);
        let above = width.saturating_sub(start + count);
        let field = match count {
            0 => ApInt::zero(width),
            _ => shift_down(&x[0].bits.shl(above), above + start),
        };
        Scalar::derived(field, x)
    })
}

fn dot(is_signed: bool, count: usize) -> Action {
    let value = move |it: &Scalar| if is_signed { it.signed() } else { it.low() as i64 };
    let (least, most) =
        if is_signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    lanewise(move |turn, lane| {
        let ([a, b], start) =
            ([0, 1].map(|index| regroup(turn.arg(index, lane), count)), turn.scalar(2, lane));
        let sum = a.iter().zip(&b).map(|(a, b)| value(a) * value(b)).sum::<i64>() + value(start);
        let sum = if turn.scalar(3, lane).bits.is_one() { sum.clamp(least, most) } else { sum };
        let inputs: Vec<&Scalar> = a.iter().chain(&b).chain([start]).collect();
        Ok(smallvec![Scalar::derived(ApInt::from_i64(32, sum), &inputs)])
    })
}
