//! What the passes that send edges through a hub say when they cannot.

use wavepass_ir::{Block, Module, Op};
use wavepass_pipeline::Message;

/// The error for a terminator that `pass` cannot send through a hub, and on which LLVM crashes.
pub fn unsupported_terminator(m: &Module, pass: &str, block: Block) -> Message {
    let terminator = m.terminator(block);
    let keyword = m[terminator].op.keyword();
    let error = Message::new(format!("{pass} cannot redirect an edge of '{keyword}'"))
        .at(m.origin(terminator));
    if m[terminator].op == Op::Switch { error.with_hint("run lower-switch first") } else { error }
}
