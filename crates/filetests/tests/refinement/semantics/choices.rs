//! The choices that the language leaves open, made so that every combination can be tried.

use wavepass_ir::{ApFloat, ApInt, FloatKind};

/// Wider values than this are sampled, and not counted through.
const COUNTED_BITS: u32 = 8;

/// The choices of one run. By default each takes its first option.
#[derive(Clone, Default)]
pub struct Choices {
    made: Vec<Choice>,
    next: usize,
    /// Makes the choices that are not in `made`.
    dice: Option<fastrand::Rng>,
    sampled: bool,
    may_rewrite: bool,
    may_round: bool,
}

#[derive(Clone)]
struct Choice {
    taken: usize,
    options: usize,
}

impl Choices {
    pub fn random(seed: u64) -> Self {
        Self { dice: Some(fastrand::Rng::with_seed(seed)), ..Self::default() }
    }

    pub fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.index(options.len())].clone()
    }

    /// Any value of this width.
    pub fn bits(&mut self, bits: u32) -> ApInt {
        if bits <= COUNTED_BITS {
            return ApInt::new(bits, self.index(1 << bits) as u64);
        }
        self.sampled = true;
        self.one_of(&[ApInt::zero(bits), ApInt::all_ones(bits), ApInt::signed_min(bits)])
    }

    fn index(&mut self, options: usize) -> usize {
        if self.next == self.made.len() {
            let taken = self.dice.as_mut().map_or(0, |dice| dice.usize(..options));
            self.made.push(Choice { taken, options });
        }
        self.next += 1;
        self.made[self.next - 1].taken
    }

    /// Notes a flag, such as `reassoc`, that lets real algebra replace the arithmetic.
    pub fn allow_rewriting(&mut self) {
        self.may_rewrite = true;
    }

    /// Notes a float that arithmetic read or made. On small whole numbers and their halves,
    /// floats behave as the reals do.
    pub fn note(&mut self, value: ApFloat) {
        let halves = value.convert(FloatKind::Double).0.scalbn(1).abs();
        self.may_round |= !(halves.is_integer() && (1.0..=64.0).contains(&halves.to_f64()));
    }

    pub fn is_empty(&self) -> bool {
        self.made.is_empty()
    }

    /// Whether the combinations of this run's choices give all that it may do, `other` being a
    /// run of the program that it is compared with.
    pub fn is_complete(&self, other: &Choices) -> bool {
        !(self.sampled || self.may_rewrite && (self.may_round || other.may_round))
    }

    /// The next combination after this run's, if there is one.
    pub fn advance(mut self) -> Option<Choices> {
        while let Some(Choice { taken, options }) = self.made.pop() {
            if taken + 1 < options {
                self.made.push(Choice { taken: taken + 1, options });
                return Some(Self { made: self.made, ..Self::default() });
            }
        }
        None
    }
}
