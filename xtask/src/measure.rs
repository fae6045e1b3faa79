//! The cost of one run of a native program.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::shell::{root, run};

#[derive(Clone, Copy)]
pub struct Cost {
    /// From the start of the process to its end.
    pub milliseconds: f64,
    pub megabytes: f64,
}

/// Builds the release binary, and returns its path.
pub fn wavepass() -> Result<PathBuf> {
    run(Command::new("cargo").current_dir(root()).args(["build", "--release", "-p", "wavepass"]))?;
    Ok(root().join("target/release/wavepass"))
}

/// The program that `WAVEPASS` names, or else a build that is quick to make.
pub fn quick_wavepass() -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("WAVEPASS") {
        return Ok(named.into());
    }
    run(Command::new("cargo").current_dir(root()).args([
        "build",
        "--profile",
        "quick",
        "-p",
        "wavepass",
    ]))?;
    Ok(root().join("target/quick/wavepass"))
}

/// Runs `command`, a program and its arguments, which must exit with `status`.
pub fn cost(command: &[impl AsRef<OsStr>], status: i32) -> Result<Cost> {
    let peak = root().join("target/peak.kB");
    // A child's peak memory starts from its parent's, so a small process has to measure it.
    let mut time = Command::new("time");
    time.args(["-qf", "%M", "-o"]).arg(&peak).args(command);
    time.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let ending = time.status().context("cannot run GNU time")?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    ensure!(ending.code() == Some(status), "{time:?} ended with {ending}");
    let kilobytes: f64 = fs::read_to_string(&peak)?.trim().parse()?;
    Ok(Cost { milliseconds, megabytes: kilobytes / 1e3 })
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Cost {
    pub fn median(costs: &[Cost]) -> Cost {
        Cost {
            milliseconds: median(costs.iter().map(|cost| cost.milliseconds)),
            megabytes: median(costs.iter().map(|cost| cost.megabytes)),
        }
    }
}
