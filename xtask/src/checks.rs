//! The tests and the linters.

use std::process::Command;

use anyhow::Result;

use crate::shell::{root, run, step};
use crate::site;
use crate::tools::Tools;

pub fn test(playwright_args: &[String]) -> Result<()> {
    step("Running the Rust tests and the file tests");
    cargo("test --workspace")?;
    site::dist(&[])?;

    let tools = Tools::new()?;
    let mut playwright = tools.command("npx");
    if let Some(browser) = tools.install_browser()? {
        playwright.env("CHROMIUM", browser);
    }
    step("Testing the page, and the file tests through wasm, in Chromium");
    run(playwright.args(["playwright", "test"]).args(playwright_args))
}

pub fn lint(_: &[String]) -> Result<()> {
    cargo("fmt --all --check")?;
    cargo("clippy --workspace --all-targets -- -D warnings")?;
    let tools = Tools::new()?;
    tools.install_node_modules()?;
    run(tools.command("npm").args(["run", "lint"]))
}

/// Runs the user's own cargo, never the one that was cached for wasm.
fn cargo(args: &str) -> Result<()> {
    run(Command::new("cargo").current_dir(root()).args(args.split(' ')))
}
