//! The in-memory IR. Internal to wavepass: nothing here is a stable interface.

mod ap_int;
mod float;

pub use ap_int::ApInt;
pub use float::{ApFloat, FloatKind, Round};

// These need `Module`. Enable them together with it:
// mod data_layout;
// mod intrinsics;
// mod triple;
// pub use data_layout::{DataLayout, StructLayout};
// pub use intrinsics::{ArgumentLabel, Intrinsic, SignatureMismatch};
// pub use triple::{Arch, Environment, ObjectFormat, Os, Triple, Vendor};
