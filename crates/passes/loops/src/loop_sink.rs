//! `loop-sink`: would move code back into the cold parts of a loop, which only a profile shows.

use wavepass_analysis::{BlockFrequencies, Loops};
use wavepass_ir::Function;
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};

pub const PASS: PassEntry = PassEntry::function("loop-sink", "LoopSinkPass", run)
    .describe("Moves code into the cold blocks of a loop; does nothing without a profile")
    .subset("functions with a profile, which it leaves alone with a warning");

fn run(cx: &mut Context, function: Function) -> PassResult {
    if BlockFrequencies::entry_count(cx.module, function).is_some()
        && !cx.analysis::<Loops>(function).tops().is_empty()
    {
        let text =
            "wavepass's loop-sink ignores this function's profile; LLVM's may move code by it";
        cx.host.warn(Message::new(text).at(cx.module.origin(function)));
    }
    Ok(Preserved::all())
}
