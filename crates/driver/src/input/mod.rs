//! Reading: from the bytes of a request to a valid module for its target.

pub(crate) mod bitcode;
pub(crate) mod load;
mod newer;
pub(crate) mod paste;
pub(crate) mod spans;
pub(crate) mod target;

use wavepass_api::{Diagnostic, Request, Topic};

/// A file that came with the request, beside its input.
pub(crate) fn other_file<'a>(request: &'a Request, name: &str) -> Result<&'a [u8], Diagnostic> {
    let file = request.files.iter().find(|file| file.name == name);
    let missing = || Diagnostic::error(Topic::Input, format!("the request has no file '{name}'"));
    Ok(&file.ok_or_else(missing)?.bytes)
}
