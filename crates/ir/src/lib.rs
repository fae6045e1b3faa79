//! The in-memory IR. Internal to wavepass: nothing here is a stable interface.

mod ap_int;
mod float;

pub use ap_int::ApInt;
pub use float::{ApFloat, FloatKind, Round};
