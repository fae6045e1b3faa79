//! Any bytes give a module or an error, and any module can be verified and printed.

#![no_main]

use wavepass_text::{ParseOptions, PrintOptions, parse, print};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let options = ParseOptions { allow_incomplete: true, ..Default::default() };
    let Ok(mut module) = parse(text, &options) else { return };
    let verdict = wavepass_verify::verify_module(&module);
    print(&module, &PrintOptions { preserve_use_order: verdict.ir.is_none(), ..Default::default() });
    wavepass_transform::strip_debug_info(&mut module);
    wavepass_verify::verify_module(&module);
});
