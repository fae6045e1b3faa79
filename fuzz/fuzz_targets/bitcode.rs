//! Any bytes give a module or an error, and what is written of a valid module can be read again.

#![no_main]

use wavepass_bitcode::{ReadOptions, read, write};
use wavepass_text::{PrintOptions, print};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let options = ReadOptions { file_name: "", choose_layout: &|_, layout| layout };
    let Ok(mut module) = read(file, &options) else { return };
    let verdict = wavepass_verify::verify_module(&module);
    let style = PrintOptions { preserve_use_order: verdict.ir.is_none(), ..Default::default() };
    let text = print(&module, &style);
    if verdict.ir.is_none() && !may_have_nul_in_attribute(&text) {
        wavepass_transform::strip_debug_info(&mut module);
        read(&write(&mut module, ""), &options).expect("our own bitcode");
    }
});

/// The format ends an attribute's text with one, so LLVM cannot read back its own bitcode either.
fn may_have_nul_in_attribute(text: &[u8]) -> bool {
    let has_nul = |line: &str| line.contains('\0') || line.contains("\\00") && !line.contains(" c\"");
    String::from_utf8_lossy(text).lines().any(has_nul)
}
