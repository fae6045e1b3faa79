//! Measures how the time and memory to read, verify and print a module grow with its size.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;
use wavepass_filetests::extremes::{DEEP, LONG};

use crate::shell::{root, run};

const SIZES: [usize; 2] = [10_000, 100_000];
const RUNS: usize = 3;

pub fn report(_: &[String]) -> Result<()> {
    run(Command::new("cargo").current_dir(root()).args(["build", "--release", "-p", "wavepass"]))?;
    let input = root().join("target/scaling.ll");
    println!("| Input | {} | {} | Growth |\n|---|---|---|---|", SIZES[0], SIZES[1]);
    for (extremes, status) in [(LONG, 0), (DEEP, 1)] {
        for (name, make) in extremes {
            let [small, large] = SIZES.map(|size| {
                fs::write(&input, make(size))?;
                cheapest_run(&input, status).with_context(|| format!("{size} {name}"))
            });
            let ((ms, mb), (large_ms, large_mb)) = (small?, large?);
            let growth = format!("{:.0}x, {:.0}x", large_ms / ms, large_mb / mb);
            println!(
                "| {name} | {ms:.0} ms, {mb:.0} MB | {large_ms:.0} ms, {large_mb:.0} MB | {growth} |"
            );
        }
    }
    Ok(fs::remove_file(input)?)
}

/// Milliseconds of processor time and megabytes of peak memory, in 2 GB of address space.
fn cheapest_run(input: &Path, status: i32) -> Result<(f64, f64)> {
    let mut best = (f64::MAX, f64::MAX);
    let peak = input.with_extension("kB");
    for _ in 0..RUNS {
        // A child's peak memory starts from its parent's, so a small process has to measure it.
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -v 2000000 && exec time -qf %M -o "$2" "$0" opt -S "$1""#]);
        shell.arg(root().join("target/release/wavepass")).arg(input).arg(&peak);
        let done = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
        ensure!(done.status.code() == Some(status), "wavepass ended with {}", done.status);
        let time = (done.rusage.utime + done.rusage.stime).as_secs_f64() * 1e3;
        let kilobytes: f64 = fs::read_to_string(&peak)?.trim().parse()?;
        best = (best.0.min(time), best.1.min(kilobytes / 1e3));
    }
    Ok(best)
}
