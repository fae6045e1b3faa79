//! Floating-point constants as they are written in IR.

use num_bigint::BigUint;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Quad};

use super::{ApFloat, FloatKind};

impl ApFloat {
    /// The constant that a decimal or `0x` literal, which is always a double, gives to `kind`.
    ///
    /// It is `None` when the value does not fit exactly, or `kind` is wider than a double.
    pub fn from_double_literal(kind: FloatKind, bits: u64) -> Option<ApFloat> {
        let double = ApFloat::double(bits);
        if kind.bits() >= 64 {
            return (kind == FloatKind::Double).then_some(double);
        }
        if double.is_nan() {
            // Moved bit by bit, since a conversion would make it quiet.
            let dropped = 52 - kind.fraction_bits();
            let payload = u128::from(bits >> dropped) & kind.fraction_mask();
            let nan = ApFloat::from_bits(kind, kind.exponent_mask() | payload);
            return (bits.trailing_zeros() >= dropped).then(|| nan.copy_sign(double));
        }
        if kind == FloatKind::Float {
            let single = f64::from_bits(bits) as f32;
            let exact = f64::from(single).to_bits() == bits;
            return exact.then(|| ApFloat::from_bits(kind, single.to_bits().into()));
        }
        let (value, lost) = double.convert(kind);
        (!lost).then_some(value)
    }

    /// The nearest value to a decimal number, or to a hexadecimal one as C writes them.
    pub fn from_text(kind: FloatKind, text: &str) -> Option<ApFloat> {
        Some(ApFloat::from_quad(kind, text.parse::<Quad>().ok()?).0)
    }

    /// A signalling NaN needs some payload, and gets LLVM's if it is given none.
    pub fn nan_with(kind: FloatKind, payload: u128, is_quiet: bool) -> ApFloat {
        if kind == FloatKind::PpcFp128 {
            return ApFloat::from_bits(
                kind,
                Self::nan_with(FloatKind::Double, payload, is_quiet).to_bits(),
            );
        }
        let (quiet, nan) = (kind.quiet_mask(), ApFloat::nan(kind).to_bits());
        let bits = match payload & (quiet - 1) {
            payload if is_quiet => nan | payload,
            0 => nan & !quiet | quiet >> 1,
            payload => nan & !quiet | payload,
        };
        ApFloat::from_bits(kind, bits)
    }

    /// Writes the constant as LLVM prints it.
    pub fn write_literal(&self, out: &mut Vec<u8>) {
        let [low, high] = self.halves;
        let (prefix, fields): (&[u8], &[(u64, u32)]) = match self.kind {
            FloatKind::Half => (b"0xH", &[(low, 4)]),
            FloatKind::BFloat => (b"0xR", &[(low, 4)]),
            FloatKind::Float => return write_double(widen(low as u32), out),
            FloatKind::Double => return write_double(low, out),
            FloatKind::X86Fp80 => (b"0xK", &[(high, 4), (low, 16)]),
            FloatKind::Fp128 => (b"0xL", &[(low, 16), (high, 16)]),
            FloatKind::PpcFp128 => (b"0xM", &[(low, 16), (high, 16)]),
        };
        out.extend_from_slice(prefix);
        for &(value, digits) in fields {
            write_hex(value, digits, out);
        }
    }
}

/// Reads a decimal number as LLVM does. `str::parse` agrees, but brings a table of 10 kB.
pub fn parse_double(text: &str) -> Option<f64> {
    let general = || Some(f64::from_bits(text.parse::<Double>().ok()?.to_bits() as u64));
    // APFloat would take an exponent with no digits.
    short_scientific(text).or_else(general).filter(|_| !text.ends_with(['e', 'E', '+', '-']))
}

/// `d.dddddde+dd`, as LLVM prints, where one operation on two exact doubles gives the value.
fn short_scientific(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let &[first, b'.', a, b, c, d, e, f, b'e', sign @ (b'+' | b'-'), tens, ones] =
        unsigned.as_bytes()
    else {
        return None;
    };
    let number = |digits: &[u8]| {
        let push = |sum: i32, digit: &u8| {
            digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0'))
        };
        digits.iter().try_fold(0, push)
    };
    let (digits, written) = (number(&[first, a, b, c, d, e, f])?, number(&[tens, ones])?);
    let exponent = if sign == b'-' { -written } else { written } - 6;
    // 10^22 is the last power of ten that a double holds exactly.
    let scale =
        (exponent.abs() <= 22).then(|| (0..exponent.abs()).fold(1.0, |scale, _| scale * 10.0))?;
    let value = if exponent < 0 { f64::from(digits) / scale } else { f64::from(digits) * scale };
    Some(if unsigned.len() < text.len() { -value } else { value })
}

/// The bits of the double that equals a float, keeping a signalling NaN as it is.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}

fn write_hex(value: u64, digits: u32, out: &mut Vec<u8>) {
    out.extend((0..digits).rev().map(|at| b"0123456789ABCDEF"[(value >> (4 * at) & 15) as usize]));
}

/// Uses six decimal digits if they read back as the same value, and else the bits.
fn write_double(bits: u64, out: &mut Vec<u8>) {
    let value = f64::from_bits(bits);
    if value.is_finite() {
        let start = out.len();
        write_scientific(value, out);
        if str::from_utf8(&out[start..]).is_ok_and(|text| parse_double(text) == Some(value)) {
            return;
        }
        out.truncate(start);
    }
    out.extend_from_slice(b"0x");
    write_hex(bits, (64 - bits.leading_zeros()).div_ceil(4), out);
}

fn write_scientific(value: f64, out: &mut Vec<u8>) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let (digits, exponent) = if value == 0.0 { (0, 0) } else { six_digits(value.abs()) };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits).as_bytes();
    let exponent = exponent + digits.len() as i32 - 1;
    out.extend_from_slice(&[digits[0], b'.']);
    out.extend(digits[1..].iter().chain(b"000000").take(6));
    out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
    if exponent.abs() < 10 {
        out.push(b'0');
    }
    out.extend_from_slice(buffer.format(exponent.unsigned_abs()).as_bytes());
}

/// A positive value as up to six digits and a power of ten.
///
/// LLVM first cuts the exact digits down to about 20 bits, and rounds only what is then left over.
/// That can round down where `printf` rounds up, which is why `1e23` prints as bits.
fn six_digits(value: f64) -> (u64, i32) {
    let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let significand = fraction | u64::from(biased != 0) << 52;
    let zeros = significand.trailing_zeros();
    let (odd, twos) = (significand >> zeros, biased.max(1) - 1075 + zeros as i32);

    // Halving is multiplying by five and moving the decimal point.
    let base: u32 = if twos < 0 { 5 } else { 2 };
    let excess = |bits: u32| bits.saturating_sub(20) * 59 / 196;
    let power = twos.unsigned_abs();
    let small = u128::from(base).checked_pow(power).and_then(|scale| scale.checked_mul(odd.into()));
    let (mut digits, cut) = if let Some(exact) = small {
        let cut = excess(128 - exact.leading_zeros());
        ((exact / 10u128.pow(cut)) as u64, cut)
    } else {
        let exact = BigUint::from(base).pow(power) * odd;
        let cut = excess(exact.bits() as u32);
        ((exact / BigUint::from(10u32).pow(cut)).iter_u64_digits().next().unwrap_or(0), cut)
    };

    let mut exponent = twos.min(0) + cut as i32;
    let mut round_up = false;
    while digits >= 1_000_000 {
        round_up = digits % 10 >= 5;
        digits /= 10;
        exponent += 1;
    }
    (digits + u64::from(round_up), exponent)
}
