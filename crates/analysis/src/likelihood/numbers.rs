//! Fractions and wide floats. Their rounding shows in branch weights, so it is LLVM's.

/// A number from 0 to 1, in steps of 2⁻³¹.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct Probability(pub u32);

impl Probability {
    pub const ONE: Probability = Probability(1 << 31);

    /// `part / whole`, where `part <= whole` and `whole` is not zero.
    pub fn new(part: u64, whole: u64) -> Probability {
        let excess = 32u32.saturating_sub(whole.leading_zeros());
        let (part, whole) = (part >> excess, (whole >> excess).max(1));
        Probability((((part.min(whole) << 31) + whole / 2) / whole) as u32)
    }

    /// That share of `amount`, rounded down.
    pub fn of(self, amount: u64) -> u64 {
        u64::try_from((u128::from(amount) * u128::from(self.0)) >> 31).unwrap_or(u64::MAX)
    }

    pub fn complement(self) -> Probability {
        Probability(Self::ONE.0.saturating_sub(self.0))
    }

    /// The sum, but at most 1.
    pub fn plus(self, other: Probability) -> Probability {
        Probability(self.0.saturating_add(other.0)).min(Self::ONE)
    }

    pub fn times(self, other: Probability) -> Probability {
        Probability(((u64::from(self.0) * u64::from(other.0) + (1 << 30)) >> 31) as u32)
    }

    pub fn power(self, exponent: u32) -> Probability {
        (0..exponent).fold(Self::ONE, |product, _| product.times(self))
    }

    /// Scales `shares` so that they add up to 1.
    pub fn normalize(shares: &mut [Probability]) {
        let sum: u64 = shares.iter().map(|share| u64::from(share.0)).sum();
        let even = Probability::new(1, shares.len() as u64);
        for share in shares {
            let scaled = ((u64::from(share.0) << 31) + sum / 2).checked_div(sum);
            *share = scaled.map_or(even, |scaled| Probability(scaled as u32));
        }
    }
}

/// A positive `digits * 2^exponent`, with the top digit set. The order of the fields is that of
/// the numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wide {
    exponent: i32,
    digits: u64,
}

impl Wide {
    /// Keeps 64 digits, and rounds a half up.
    pub fn new(digits: u128, exponent: i32) -> Wide {
        let zeros = digits.max(1).leading_zeros();
        let (aligned, exponent) = (digits << zeros, exponent + 64 - zeros as i32);
        let (digits, carries) =
            ((aligned >> 64) as u64).overflowing_add((aligned >> 63) as u64 & 1);
        let exponent = (exponent + i32::from(carries)).clamp(-1 << 20, 1 << 20);
        Wide { exponent, digits: digits | 1 << 63 }
    }

    pub fn times(self, other: Wide) -> Wide {
        let product = u128::from(self.digits) * u128::from(other.digits);
        Wide::new(product, self.exponent + other.exponent)
    }

    pub fn over(self, other: Wide) -> Wide {
        let (dividend, divisor) = (u128::from(self.digits) << 64, u128::from(other.digits));
        // One more digit, for the rounding.
        let quotient = (dividend / divisor) << 1 | u128::from(dividend % divisor * 2 >= divisor);
        Wide::new(quotient, self.exponent - other.exponent - 65)
    }

    /// Rounds down.
    pub fn to_u64(self) -> u64 {
        match self.exponent {
            1.. => u64::MAX,
            _ => self.digits.checked_shr(self.exponent.unsigned_abs()).unwrap_or(0),
        }
    }
}
