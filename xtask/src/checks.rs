//! The tests and the linters.

use std::process::Command;

use anyhow::Result;

use crate::shell::{root, run, step};
use crate::site;
use crate::tools::Tools;

pub fn test(playwright_args: &[String]) -> Result<()> {
    step("Running the Rust tests and the file tests");
    run(&mut cargo("test --workspace"))?;
    // The page's tests compare its output with the command line's.
    run(&mut cargo("build --workspace --bin wavepass"))?;
    site::dist(&[])?;
    step("Running the file tests through the wasm build");
    run(cargo("test --workspace --test files").env("WAVEPASS_WASM", "1"))?;

    let tools = Tools::new()?;
    tools.install_geckodriver()?;
    let mut playwright = tools.command("npx");
    if let Some(browser) = tools.install_browser()? {
        playwright.env("CHROMIUM", browser);
    }
    step("Testing the page in browsers");
    run(playwright.args(["playwright", "test"]).args(playwright_args))
}

pub fn lint(_: &[String]) -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets -- -D warnings"))?;
    let tools = Tools::new()?;
    tools.install_node_modules()?;
    run(tools.command("npm").args(["run", "lint"]))
}

/// The user's own cargo, never the one that was cached for wasm.
fn cargo(args: &str) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(root()).args(args.split(' '));
    cargo
}
