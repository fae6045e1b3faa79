//! The forms that loop passes rely on, and the edits that they share.

mod close;
mod simplify;

pub use self::close::Closer;
pub use self::simplify::Simplifier;
