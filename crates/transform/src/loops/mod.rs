//! The forms that loop passes rely on, and the edits that they share.

mod close;
mod hints;
mod hoist;
mod simplify;
mod users;

pub use self::close::Closer;
pub use self::hints::replace_hints;
pub use self::hoist::hoist_out;
pub use self::simplify::Simplifier;
pub use self::users::Inductions;
