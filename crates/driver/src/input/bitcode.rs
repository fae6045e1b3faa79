//! Bitcode as an input, and text that stands in for it.

use wavepass_api::{Diagnostic, Topic};
use wavepass_bitcode::{ReadError, ReadOptions, upgrade_layout};
use wavepass_ir::{DataLayout, Module, Triple};
use wavepass_text::{ParseOptions, PrintOptions};

const OUR_RELEASE: u32 = 22;

pub(crate) fn read(file: &[u8], options: &ParseOptions) -> Result<Module, Diagnostic> {
    let choose_layout = &|triple: &[u8], written| options.layout_for(triple, written);
    let mut module =
        wavepass_bitcode::read(file, &ReadOptions { file_name: &options.file_name, choose_layout })
            .map_err(unreadable)?;
    if let Some(triple) = options.triple_override() {
        module.triple = triple.text().to_vec();
    }
    Ok(module)
}

fn unreadable(ReadError { message, offset, producer }: ReadError) -> Diagnostic {
    let message = format!("this bitcode cannot be read, at byte {offset}: {message}");
    let error = Diagnostic::error(Topic::Syntax, message);
    let version = producer.strip_prefix("LLVM").unwrap_or_default();
    match version.split('.').next().and_then(|release| release.parse::<u32>().ok()) {
        Some(release) if release > OUR_RELEASE => error.with_hint(format!(
            "LLVM {release} wrote it, which is newer than LLVM {OUR_RELEASE}; that release's \
             llvm-dis gives text, of which wavepass reads more"
        )),
        _ => error,
    }
}

/// LLVM upgrades the reference counting of old Objective-C, and we do not.
pub(crate) fn old_objective_c(module: &Module) -> Option<Diagnostic> {
    let has_marker =
        !module.named_nodes("clang.arc.retainAutoreleasedReturnValueMarker").is_empty();
    (has_marker || module.find_function("clang.arc.use").is_some()).then(|| {
        let message = "LLVM may upgrade this Objective-C, but wavepass leaves it alone";
        Diagnostic::warning(Topic::Input, message)
            .with_hint("pass the file through `opt -S` once to bring it up to date")
    })
}

/// The text from which a parser makes this very module, the order of its uses included.
pub(crate) fn as_text(module: &Module) -> String {
    let options = PrintOptions { preserve_use_order: true, ..PrintOptions::default() };
    String::from_utf8_lossy(&wavepass_text::print(module, &options)).into_owned()
}

/// Gives `module` the data layout that it would have after a trip through bitcode.
pub(crate) fn upgrade_layout_of(module: &mut Module) {
    let upgraded = upgrade_layout(module.data_layout.text(), &Triple::parse(&module.triple));
    if let Ok(layout) = DataLayout::parse(&upgraded) {
        module.data_layout = layout;
    }
}
