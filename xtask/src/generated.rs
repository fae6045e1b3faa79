//! Files that are generated from LLVM 22 and committed, so that a build needs no LLVM.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::root;

/// Writes each file, given by its path in the checkout. With `--check`, fails if one would change.
pub fn update(task: &str, args: &[String], files: &[(String, String)]) -> Result<()> {
    let check = match args {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: cargo xtask {task} [--check]"),
    };
    for (name, text) in files {
        let path = root().join(name);
        if fs::read_to_string(&path).is_ok_and(|old| old == *text) {
            continue;
        }
        ensure!(!check, "{name} is stale: run `cargo xtask {task}`");
        fs::write(&path, text).with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}

/// The first lines of a generated Rust file.
pub fn header(task: &str, purpose: &str) -> String {
    format!(
        "//! {purpose}\n//!\n//! Generated from LLVM 22 (Apache-2.0 WITH LLVM-exception) by \
         `cargo xtask {task}`. Do not edit.\n"
    )
}

/// A static slice, with as many items on a line as fit.
pub fn table(name: &str, ty: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut text = format!("\npub static {name}: &[{ty}] = &[");
    let mut column = usize::MAX;
    for item in items.into_iter().map(|item| item.to_string()) {
        if column.saturating_add(item.len()) > 98 {
            text += "\n   ";
            column = 3;
        }
        text += &format!(" {item},");
        column += item.len() + 2;
    }
    text + "\n];\n"
}
