//! Builds and serves the page, with Trunk. Its last step, `web/build`, also writes the npm package.

use anyhow::{Context, Result};

use crate::shell::{run, step};
use crate::tools::Tools;

pub fn serve(args: &[String]) -> Result<()> {
    trunk("serve", args)
}

pub fn dist(args: &[String]) -> Result<()> {
    trunk("build", args)
}

fn trunk(action: &str, args: &[String]) -> Result<()> {
    let tools = Tools::new()?;
    tools.install_for_page()?;
    step("Building the page and the engine");
    let mut trunk = tools.command("trunk");
    trunk.args([action, "--release", "--skip-version-check"]).args(args);
    // Trunk downloads wasm-opt when it is missing; otherwise it needs no network.
    if tools.find("wasm-opt").is_some() {
        return run(trunk.arg("--offline"));
    }
    run(&mut trunk).context("if Trunk could not download wasm-opt, run `cargo install wasm-opt`")
}
