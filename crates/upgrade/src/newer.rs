//! What LLVM 23 and later spell otherwise, and is seen in a whole module rather than in its text.

use wavepass_ir::{AttrPlace, Module};

/// The triple's `amdgcn` has become `amdgpu`, followed by any generation or processor.
pub struct NewerTriple {
    /// As LLVM 22 spells it.
    pub triple: Vec<u8>,
    pub processor: Option<String>,
}

pub fn newer_triple(triple: &[u8]) -> Option<NewerTriple> {
    let rest = str::from_utf8(triple).ok()?.strip_prefix("amdgpu")?;
    let (version, rest) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
    let processor = match version.split_once('.').unwrap_or((version, "")) {
        ("", "") => None,
        (major, _) if major.parse::<u8>().is_err() => return None,
        // LLVM 22 has no processor for all of these generations, so the first stands for each.
        ("6" | "7", "") => Some(format!("gfx{version}00")),
        ("8", "") => Some("gfx801".to_owned()),
        ("9", "5") => Some("gfx9-4-generic".to_owned()),
        ("10", "") => Some("gfx10-1-generic".to_owned()),
        (major, "") => Some(format!("gfx{major}-generic")),
        (major, minor) if minor.len() == 1 => Some(format!("gfx{major}-{minor}-generic")),
        (major, model) => Some(format!("gfx{major}{model}")),
    };
    Some(NewerTriple { triple: format!("amdgcn{rest}").into_bytes(), processor })
}

/// Gives `"uniform-work-group-size"` the value that it has lost, and says whether any needed it.
/// Without one it is valid in LLVM 22 too, so this is only for a module that is known to be newer.
pub fn restore_attribute_values(module: &mut Module) -> bool {
    const KEY: &str = "uniform-work-group-size";
    let mut has_changed = false;
    for function in module.functions().collect::<Vec<_>>() {
        if module.function_string_attr(function, KEY).is_some_and(<[u8]>::is_empty) {
            module.add_attr(function, AttrPlace::Function, module.string_attribute(KEY, "true"));
            has_changed = true;
        }
    }
    has_changed
}
