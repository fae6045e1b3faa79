//! Runs IR as the waves of a GPU do.
//!
//! It knows no pass, and never asks the constant folder or the simplifier what an instruction
//! means, or it would agree with their mistakes.
//!
//! Internal to wavepass: the interface may change in any release.

mod builtins;
mod execute;
mod machine;
mod memory;
mod ops;
mod program;
mod scalar;
mod shape;
mod site;
mod stop;

pub use self::execute::{Argument, Finished, Launch, Outcome, execute};
pub use self::machine::Geometry;
pub use self::scalar::Scalar;
pub use self::shape::Leaf;
pub use self::stop::{Cause, Place, Stop};
