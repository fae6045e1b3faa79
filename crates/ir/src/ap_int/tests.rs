//! Checks both representations against Rust's own integers.

use super::ApInt;

macro_rules! agrees_with {
    ($name:ident, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $name() {
            let bits = <$unsigned>::BITS;
            let int = |value: $unsigned| ApInt::from_u128(bits, value.into());
            let signed = |value: $signed| int(value as $unsigned);
            let max = <$unsigned>::MAX;
            let samples = [0, 1, 2, 7, max / 7, max / 3, max / 2, max / 2 + 1, max - 6, max];
            for a in samples {
                let (x, sa) = (int(a), a as $signed);
                assert_eq!(x.to_decimal(true), sa.to_string());
                assert_eq!(ApInt::parse(a.to_string().as_bytes(), 10).unwrap().zext(bits), x);
                assert_eq!(x.to_i64(), i64::try_from(i128::from(sa)).ok());
                assert_eq!(x.sext(128).low_u128() as i128, i128::from(sa));
                assert_eq!(x.leading_ones(), a.leading_ones());
                assert_eq!(x.trailing_zeros(), a.trailing_zeros());
                assert_eq!(x.trailing_ones(), a.trailing_ones());
                assert_eq!(x.is_power_of_two(), a.is_power_of_two());
                assert_eq!((x.is_negative(), x.is_all_ones()), (sa < 0, sa == -1));
                assert_eq!(x.add_i64(-3), int(a.wrapping_sub(3)));
                for amount in [0, 1, bits - 1, bits, u32::MAX] {
                    assert_eq!(x.shl(amount), int(a.unbounded_shl(amount)));
                    assert_eq!(x.lshr(amount), int(a.unbounded_shr(amount)));
                }
                assert_eq!(x.swap_bytes(), int(a.swap_bytes()));
                assert_eq!(x.reverse_bits(), int(a.reverse_bits()));
                assert_eq!(x.ashr(3), signed(sa >> 3));
                assert_eq!(x.rotate_right(3), int(a.rotate_right(3)));
                for b in samples {
                    let (y, sb) = (int(b), b as $signed);
                    assert_eq!(x.sub(&y), int(a.wrapping_sub(b)));
                    assert_eq!((x.intersects(&y), x.is_subset_of(&y)), (a & b != 0, a & b == a));
                    assert_eq!(x.cmp_signed(&y), sa.cmp(&sb));
                    assert_eq!(x.uadd_saturating(&y), int(a.saturating_add(b)));
                    assert_eq!(x.umul_saturating(&y), int(a.saturating_mul(b)));
                    assert_eq!(x.sadd_saturating(&y), signed(sa.saturating_add(sb)));
                    assert_eq!(x.ssub_saturating(&y), signed(sa.saturating_sub(sb)));
                    assert_eq!(x.smul_saturating(&y), signed(sa.saturating_mul(sb)));
                    if b != 0 {
                        assert_eq!(x.sdiv(&y), signed(sa.wrapping_div(sb)));
                        assert_eq!(x.srem(&y), signed(sa.wrapping_rem(sb)));
                    }
                }
            }
        }
    };
}

agrees_with!(eight_bits, u8, i8);
agrees_with!(widest_inline, u64, i64);
agrees_with!(wide, u128, i128);

#[test]
fn long_numbers_round_trip() {
    let digits = "1234567890".repeat(1000);
    assert_eq!(ApInt::parse(digits.as_bytes(), 10).unwrap().to_decimal(false), digits);
}

#[test]
fn parsing_takes_the_fewest_bits() {
    assert_eq!(ApInt::parse(b"0", 10), Some(ApInt::zero(1)));
    assert_eq!(ApInt::parse(b"0fF", 16), Some(ApInt::all_ones(8)));
    assert_eq!(ApInt::parse(b"", 10), None);
    assert_eq!(ApInt::parse(b"1a", 10), None);
}
