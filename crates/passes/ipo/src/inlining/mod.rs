//! The passes that inline.

pub mod always;
pub mod by_cost;
mod heat;
pub mod image_reads;
mod report;
mod virtual_calls;

use wavepass_ir::Inst;
use wavepass_pipeline::{Context, Message, Options, Switch};
use wavepass_transform::{InlineOptions, Inlined, NotInlined, inline_call};

/// Inlining can double a module at every level of calls.
const MAX_INSTRUCTIONS: usize = 8_000_000;

const MAKE_SCOPES: Switch = Switch::flag(
    "enable-noalias-to-md-conversion",
    "Inlining turns noalias parameters into scopes (on)",
);
const DECLARE_SCOPES: Switch = Switch::flag(
    "use-noalias-intrinsic-during-inlining",
    "Inlining marks where the scope of a noalias parameter starts (on)",
);
const ASSUME_ALIGNMENTS: Switch = Switch::flag(
    "preserve-alignment-assumptions-during-inlining",
    "Inlining keeps the alignment of a parameter as an assumption",
);
const RETURN_WINDOW: Switch = Switch::count(
    "max-inst-checked-for-throw-during-inlining",
    "How far before a ret a call may be, to inherit the inlined call's attributes (4)",
);
const SWITCHES: &[&Switch] = &[&MAKE_SCOPES, &DECLARE_SCOPES, &ASSUME_ALIGNMENTS, &RETURN_WINDOW];

fn chosen_options(given: &Options) -> InlineOptions {
    let usual = InlineOptions::default();
    InlineOptions {
        make_scopes: given.flag_or(&MAKE_SCOPES, usual.make_scopes),
        declare_scopes: given.flag_or(&DECLARE_SCOPES, usual.declare_scopes),
        assume_alignments: given.flag_or(&ASSUME_ALIGNMENTS, usual.assume_alignments),
        return_window: given.count(&RETURN_WINDOW).map_or(usual.return_window, |it| it as usize),
        ..usual
    }
}

fn try_inlining(
    cx: &mut Context,
    call: Inst,
    options: InlineOptions,
) -> Result<Result<Inlined, NotInlined>, Message> {
    if cx.module.inst_count() > MAX_INSTRUCTIONS {
        let text = format!(
            "inlining has grown the module past the limit of {MAX_INSTRUCTIONS} instructions"
        );
        return Err(Message::new(text).at(cx.module[call].origin));
    }
    Ok(inline_call(cx.module, call, options))
}

/// For a call that must go. The inner error is LLVM's reason for leaving it alone.
fn inline(
    cx: &mut Context,
    call: Inst,
    options: InlineOptions,
) -> Result<Result<Inlined, &'static str>, Message> {
    match try_inlining(cx, call, options)? {
        Ok(inlined) => Ok(Ok(inlined)),
        Err(NotInlined::Refused(reason)) => Ok(Err(reason)),
        Err(NotInlined::Unsupported(what)) => {
            let text = format!("wavepass cannot inline a call that involves {what}");
            Err(Message::new(text).at(cx.module[call].origin))
        }
    }
}
