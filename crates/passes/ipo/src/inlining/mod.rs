//! The passes that inline.

pub mod always;
pub mod image_reads;

use wavepass_ir::Inst;
use wavepass_pipeline::{Context, Message};
use wavepass_transform::{InlineOptions, NotInlined, inline_call};

/// Inlining can double a module at every level of calls.
const MAX_INSTRUCTIONS: usize = 8_000_000;

/// The inner error is LLVM's reason for leaving the call alone.
fn inline(
    cx: &mut Context,
    call: Inst,
    options: InlineOptions,
) -> Result<Result<(), &'static str>, Message> {
    let origin = cx.module[call].origin;
    if cx.module.inst_count() > MAX_INSTRUCTIONS {
        let text = format!(
            "inlining has grown the module past the limit of {MAX_INSTRUCTIONS} instructions"
        );
        return Err(Message::new(text).at(origin));
    }
    match inline_call(cx.module, call, options) {
        Ok(()) => Ok(Ok(())),
        Err(NotInlined::Refused(reason)) => Ok(Err(reason)),
        Err(NotInlined::Unsupported(what)) => {
            Err(Message::new(format!("wavepass cannot inline a call that involves {what}"))
                .at(origin))
        }
    }
}
