//! The expected text and refusals are those of `opt` 22.

use super::{ApFloat, FloatKind};
use crate::ApInt;

fn reprinted(kind: FloatKind, bits: u64) -> Option<String> {
    let mut out = Vec::new();
    ApFloat::from_double_literal(kind, bits)?.write_literal(&mut out);
    Some(String::from_utf8(out).unwrap())
}

#[test]
fn doubles_print_in_decimal_only_when_that_is_exact() {
    for (value, text) in [
        (1e100, "1.000000e+100"),
        (0.1, "1.000000e-01"),
        (0.3, "3.000000e-01"),
        (-0.0, "-0.000000e+00"),
        (123456.0, "1.234560e+05"),
        (1234567.0, "0x4132D68700000000"),
        (5e-324, "4.940660e-324"),
        (1e23, "0x44B52D02C7E14AF6"),
    ] {
        assert_eq!(reprinted(FloatKind::Double, f64::to_bits(value)).unwrap(), text);
    }
}

#[test]
fn narrow_literals_must_be_exact() {
    let signaling = 0x7FF4_0000_0000_0000;
    assert_eq!(reprinted(FloatKind::Float, signaling).unwrap(), "0x7FF4000000000000");
    assert_eq!(reprinted(FloatKind::Half, signaling).unwrap(), "0xH7D00");
    assert_eq!(reprinted(FloatKind::BFloat, 1.5f64.to_bits()).unwrap(), "0xR3FC0");
    assert_eq!(reprinted(FloatKind::Float, 0.1f64.to_bits()), None);
    assert_eq!(reprinted(FloatKind::Float, 0x7FF8_0000_0000_0001), None);
}

#[test]
fn arithmetic_agrees_with_the_machine() {
    let float = |value| ApFloat::from_f32(FloatKind::Float, value);
    let samples = [0.1, -3.0, 2.5, 1e-40, 3e38, -7e9];
    for a in samples {
        assert_eq!(float(a).to_int_saturating(32, true).to_i64(), Some((a as i32).into()));
        for b in samples {
            assert_eq!(float(a).sub(float(b)), float(a - b));
            assert_eq!(float(a).div(float(b)), float(a / b));
            assert_eq!(float(a).rem(float(b)), float(a % b));
            assert_eq!(float(a).minnum(float(b)), float(a.min(b)));
            assert_eq!(float(a).compare(float(b)), a.partial_cmp(&b));
        }
    }
    assert_eq!(float(-4.0).exact_inverse(), Some(float(-0.25)));
    assert_eq!(float(3.0).exact_inverse(), None);
}

#[test]
fn wide_integers_round_once() {
    let just_over_half = (1u128 << 127) + (1 << 103) + 1;
    let value = ApFloat::from_int(FloatKind::Float, &ApInt::from_u128(200, just_over_half), true);
    assert_eq!(value.to_f32(), just_over_half as f32);
    assert_eq!(value.to_int(200, false).unwrap().low_u128(), (1 << 127) + (1 << 104));
    assert_eq!(value.to_int(128, true), None);
}

#[test]
fn decimals_are_read_as_the_standard_library_reads_them() {
    let odd =
        ["1.", "+1.5", "0.1", "-0.000000e+00", "4.9e-324", "1.0e400", "1.0e-99999999999", "1.7E3"];
    let printed = (0..40_000u32).map(|n| {
        format!(
            "{}.{:06}e{:+03}",
            n % 10,
            n.wrapping_mul(2_654_435_761) % 1_000_000,
            n as i32 % 81 - 40
        )
    });
    for text in printed.chain(odd.map(String::from)) {
        let expected = text.parse::<f64>().unwrap().to_bits();
        assert_eq!(super::parse_double(&text).map(f64::to_bits), Some(expected), "{text}");
    }
    for text in ["", "-", "x", "1.0000x0e+00", "1e", "1.2.3"] {
        assert_eq!(super::parse_double(text), None, "{text}");
    }
}

#[test]
fn floats_and_doubles_convert_as_they_do_by_way_of_fp128() {
    let edges = [0.0, 0.1, 1e-40, 1e-46, 2f64.powi(-149), 3.5e38, f32::MAX.into(), f64::INFINITY];
    for value in edges.into_iter().flat_map(|value| [value, -value]) {
        let wide = ApFloat::from_f64(FloatKind::Double, value);
        let (exact, _) = wide.convert(FloatKind::Fp128);
        assert_eq!(wide.convert(FloatKind::Float), exact.convert(FloatKind::Float), "{value}");
        let (narrow, _) = wide.convert(FloatKind::Float);
        let (exact, _) = narrow.convert(FloatKind::Fp128);
        assert_eq!(narrow.convert(FloatKind::Double), exact.convert(FloatKind::Double), "{value}");
    }
}

#[test]
fn each_format_spells_its_own_powers_of_two() {
    use FloatKind::*;
    for kind in [Half, BFloat, Float, Double, X86Fp80, Fp128, PpcFp128] {
        let one = ApFloat::from_f64(kind, 1.0);
        assert_eq!(ApFloat::one(kind), one);
        assert_eq!(ApFloat::smallest_normal(kind), one.scalbn(kind.min_exponent()));
    }
}
