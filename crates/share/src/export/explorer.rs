//! Writes a link that sends a run to Compiler Explorer.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use wavepass_api::shell_line;

use super::Run;

/// Its name for the `opt` of LLVM 22.1.0.
const COMPILER: &str = "opt2210";
/// What servers commonly accept as an address.
const MAX_LENGTH: usize = 8_000;

impl Run<'_> {
    /// What Compiler Explorer calls a client state, unless it is far too large for an address.
    pub fn explorer_state(&self) -> Option<String> {
        if self.ir.len() > MAX_LENGTH * 100 {
            return None;
        }
        let source = serde_json::to_string(&(self.comments_on_command() + self.ir + "\n")).ok()?;
        let options = serde_json::to_string(&shell_line(&self.args)).ok()?;
        let compilers = format!(r#""compilers":[{{"id":"{COMPILER}","options":{options}}}]"#);
        Some(format!(
            r#"{{"sessions":[{{"id":1,"language":"llvm","source":{source},{compilers}}}]}}"#
        ))
    }
}

/// The address for a state that zlib has compressed, if it fits in one.
pub fn explorer_address(packed: &[u8]) -> Option<String> {
    let address = format!("https://godbolt.org/clientstate/{}", URL_SAFE_NO_PAD.encode(packed));
    (address.len() <= MAX_LENGTH).then_some(address)
}
