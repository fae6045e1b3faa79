//! Builds and serves the page, with Trunk. Its last step, `web/build`, also writes the npm package.

use std::process::Command;

use anyhow::Result;

use crate::shell::{run, step};
use crate::tools::Tools;

pub fn serve(args: &[String]) -> Result<()> {
    run(trunk("serve")?.args(args))
}

pub fn dist(args: &[String]) -> Result<()> {
    run(trunk("build")?.args(args))
}

fn trunk(action: &str) -> Result<Command> {
    let tools = Tools::new()?;
    tools.install_for_page()?;
    step("Building the page and the engine");
    let mut trunk = tools.command("trunk");
    trunk.args([action, "--release", "--skip-version-check", "--offline"]);
    Ok(trunk)
}
