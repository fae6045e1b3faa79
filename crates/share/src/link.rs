//! The compressed link, `#v1/LENGTH/DATA`. `DATA` is a session's text, in zlib and then base64url.
//!
//! Links go through mail and chat tools, which wrap them, cut them and add to their end. `LENGTH`
//! counts the characters of `DATA`, so those cases can be told apart, and zlib's checksum finds
//! any other change.
//!
//! The caller brings zlib, since a browser has its own. To write a link, compress [`text`] and pass
//! that to [`address`]. To read one, decompress [`packed`] and pass that to [`session`].

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::Session;

const VERSION: &str = "1";
/// The most that a link may unpack to.
pub const MAX_TEXT: usize = 16 << 20;
/// Browsers refuse addresses of much more than this.
const MAX_LENGTH: usize = 1_000_000;
/// The size of a message in the strictest chat tools.
const POSTABLE_LENGTH: usize = 2_000;

const TOO_LARGE: &str = "This is too large for a link.";
const CUT_SHORT: &str = "This link was cut short";
const ADVICE: &str = "Copy all of it, or ask for the session as a file.";

pub fn text(session: Session) -> Result<String, String> {
    let text = session.into_text();
    if text.len() > MAX_TEXT { Err(TOO_LARGE.to_owned()) } else { Ok(text) }
}

/// Whoever follows a link of another scheme, such as `javascript:`, would not get the page.
pub fn check_base(base: &str) -> Result<(), String> {
    match base.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
        Some("http" | "https" | "file") => Ok(()),
        _ => Err("the page's address must start with http://, https:// or file://".to_owned()),
    }
}

/// The link to the page at `base`.
pub fn address(base: &str, packed: &[u8]) -> Result<String, String> {
    let data = URL_SAFE_NO_PAD.encode(packed);
    let page = base.split('#').next().unwrap_or(base);
    // Markdown takes these for punctuation after the link.
    let guard = if data.ends_with(['-', '_']) { "A" } else { "" };
    let address = format!("{page}#v{VERSION}/{}/{data}{guard}", data.len());
    if address.len() > MAX_LENGTH { Err(TOO_LARGE.to_owned()) } else { Ok(address) }
}

/// A warning, if `address` is too long to post everywhere.
pub fn warning(address: &str) -> Option<String> {
    let length = address.len();
    (length > POSTABLE_LENGTH).then(|| {
        format!(
            "This link has {length} characters. Chat tools may cut it after {POSTABLE_LENGTH}, \
             and a GitHub comment holds 65536."
        )
    })
}

/// `Ok(None)` for a fragment of any other form.
pub fn packed(fragment: &str) -> Result<Option<Vec<u8>>, String> {
    let Some(rest) = fragment.trim_start_matches('#').strip_prefix('v') else { return Ok(None) };
    // What is dropped here is line breaks, quote marks, Markdown's backslashes and the like.
    let is_ours = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_/".contains(byte);
    let rest: String = percent_decode_str(rest).filter(is_ours).map(char::from).collect();
    let mut parts = rest.splitn(3, '/');
    match parts.next().unwrap_or_default() {
        VERSION => {}
        later if later.parse::<u32>().is_ok() => return Err(crate::later_version("link", later)),
        _ => return Ok(None),
    }
    let (Some(length), Some(data)) = (parts.next(), parts.next()) else {
        return Err(format!("{CUT_SHORT}. {ADVICE}"));
    };
    let length: usize = length.parse().map_err(|_| damaged())?;
    let data = data.get(..length).ok_or_else(|| {
        format!("{CUT_SHORT}: it has {} of its {length} characters of data. {ADVICE}", data.len())
    })?;
    URL_SAFE_NO_PAD.decode(data).map(Some).map_err(|_| damaged())
}

/// `text` is absent if zlib refused the data. Decompression should stop once it is past [`MAX_TEXT`].
pub fn session(text: Option<&[u8]>) -> Result<Session, String> {
    let text = text.ok_or_else(damaged)?;
    if text.len() > MAX_TEXT {
        return Err(format!("This link unpacks to more than the limit of {} MB.", MAX_TEXT >> 20));
    }
    str::from_utf8(text).ok().and_then(Session::from_text).ok_or_else(damaged)
}

fn damaged() -> String {
    format!("This link is damaged: some of its characters were changed or lost. {ADVICE}")
}
