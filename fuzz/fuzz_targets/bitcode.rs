//! Any bytes give a module or an error, and what is written of a valid module can be read again.

#![no_main]

use wavepass_bitcode::{ReadOptions, read, write};
use wavepass_text::{PrintOptions, print};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let options = ReadOptions { file_name: "", choose_layout: &|_, layout| layout };
    let Ok(mut module) = read(file, &options) else { return };
    let verdict = wavepass_verify::verify_module(&module);
    print(&module, &PrintOptions { preserve_use_order: verdict.ir.is_none(), ..Default::default() });
    if verdict.ir.is_none() {
        wavepass_transform::strip_debug_info(&mut module);
        read(&write(&mut module, ""), &options).expect("our own bitcode");
    }
});
