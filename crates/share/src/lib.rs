//! The forms in which work leaves wavepass: links, session files and exports.
//!
//! The page, the command line and the npm package use this crate; the driver does not. Its Rust interface is
//! internal, but a link or a file that one release wrote opens in every later one.

pub mod export;
pub mod link;
mod session;

pub use self::session::Session;

fn later_version(kind: &str, version: &str) -> String {
    format!(
        "This {kind} is in format {version}, which only a later release of wavepass reads. \
         Reload the page while you are online, or ask its owner to update it."
    )
}
