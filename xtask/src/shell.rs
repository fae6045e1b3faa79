//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> PathBuf {
    let mut root = Path::new(env!("CARGO_MANIFEST_DIR")).to_owned();
    root.pop();
    root
}

/// The `.ll` files under a folder, sorted; or a file itself, whatever its name.
pub fn ir_files(top: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(top).sort_by_file_name() {
        let path = entry?.into_path();
        let is_wanted = path == top || path.extension().is_some_and(|it| it == "ll");
        files.extend((is_wanted && path.is_file()).then_some(path));
    }
    Ok(files)
}

/// Announces a step, so that a long silence has a name.
pub fn step(what: &str) {
    eprintln!("==> {what}");
}

/// Runs a command on our own terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run `{}`", spell(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", spell(command));
    Ok(())
}

/// Runs a command and returns its standard output.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run `{}`", spell(command)))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{}` failed:\n{errors}", spell(command));
    Ok(String::from_utf8(output.stdout)?)
}

fn spell(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
