//! Runs IR as the waves of a GPU do.
//!
//! It knows no pass, and never asks the constant folder or the simplifier what an instruction
//! means, or it would agree with their mistakes.
//!
//! Internal to wavepass: the interface may change in any release.

mod builtins;
pub mod check;
mod defaults;
mod execute;
mod launch;
mod machine;
mod memory;
mod ops;
mod program;
mod scalar;
mod shape;
mod site;
mod stop;

pub use self::execute::{Holder, Outcome, Program, Region, Row, STEP_LIMIT, Settings, Window};
pub use self::launch::{
    Argument, Buffer, FileContents, Fill, Interface, Launch, Wishes, numbers, spell_scalar,
};
pub use self::machine::Geometry;
pub use self::scalar::Scalar;
pub use self::shape::Leaf;
pub use self::stop::{Cause, Place, Stop};
