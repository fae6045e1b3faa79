//! The forms in which work leaves wavepass: links, session files and exports.
//!
//! The page and the command line use this crate; the engine does not. Its Rust interface is
//! internal, but a link or a file that one release wrote opens in every later one.

pub mod export;
pub mod link;
mod session;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

pub use self::session::Session;

/// Compresses text with zlib, into characters that an address can hold.
fn pack(text: &str) -> String {
    const LEVEL: u8 = 7;
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), LEVEL))
}

fn later_version(kind: &str, version: &str) -> String {
    format!(
        "This {kind} is in format {version}, which only a later release of wavepass reads. \
         Reload the page while you are online, or ask its owner to update it."
    )
}
