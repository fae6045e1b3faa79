//! What a run is given: the shape of its grid, and an argument for each parameter.

mod interface;
pub mod numbers;
mod parameters;
mod text;

use fastrand::Rng;
use wavepass_ir::ApInt;

pub use self::interface::Interface;
pub use self::parameters::{Memory, Parameter, element_of};
pub use self::text::{FileContents, spell_scalar};
use crate::machine::Geometry;
use crate::ops::float::bits_of;
use crate::{Leaf, Scalar};

pub const MAX_GROUP_SIZE: u64 = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub geometry: Geometry,
    pub arguments: Vec<Argument>,
}

/// The parts of a launch that the user has fixed.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    pub wave_size: Option<u32>,
    pub shared_bytes: Option<u32>,
    /// There may be fewer than there are parameters.
    pub arguments: Vec<Option<Argument>>,
}

impl Wishes {
    pub fn argument(&self, index: usize) -> Option<&Argument> {
        self.arguments.get(index)?.as_ref()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// The scalars of one value, or of several that the lanes of a group get in turn.
    Values(Vec<Scalar>),
    Buffer(Buffer),
    /// The same as an earlier parameter has.
    Alias(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub element: Leaf,
    pub count: u64,
    pub fill: Fill,
}

/// The contents of a buffer. Those that are random have a seed.
#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    Zeros,
    Iota,
    /// Any integer, or a float from 0 up to 1.
    Random(u32),
    /// A whole number from 0 to 7.
    Small(u32),
    Edges(u32),
    Repeat(Vec<Scalar>),
}

impl Buffer {
    pub fn bytes(&self) -> u64 {
        self.count.saturating_mul(self.element.bytes())
    }

    pub(crate) fn value(&self, index: u64) -> Scalar {
        let (leaf, dice) =
            (self.element, |seed: u32| Rng::with_seed(u64::from(seed) << 32 | index));
        Scalar::from(match (&self.fill, leaf.float) {
            (Fill::Zeros, _) => ApInt::zero(leaf.width),
            (Fill::Iota, _) => numbers::whole(leaf, index),
            (&Fill::Random(seed), None) => ApInt::from_u128(leaf.width, dice(seed).u128(..)),
            (&Fill::Random(seed), Some(kind)) => {
                let steps = 1 << kind.precision();
                bits_of(kind, dice(seed).u64(..steps) as f64 / steps as f64)
            }
            (&Fill::Small(seed), _) => numbers::whole(leaf, dice(seed).u64(..8)),
            (&Fill::Edges(seed), _) => numbers::edge(leaf, &mut dice(seed)),
            (Fill::Repeat(values), _) => {
                return values[(index % values.len() as u64) as usize].clone();
            }
        })
    }
}
