//! LLVM's bitcode: a reader for every version that LLVM 22 reads, and a writer of LLVM 22's.
//! Internal to wavepass: nothing here is a stable interface.

mod codes;
mod read;
mod write;

pub use self::read::{ReadError, ReadOptions, is_bitcode, read, upgrade_layout};
pub use self::write::write;
