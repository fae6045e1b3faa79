//! Rewrites the files that tests compare with: `opt`'s recorded output, and the docs' pass table.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wavepass_filetests::{Outcome, Run};

use crate::shell;

/// Records every test file whose name contains one of `filters`, or all of them.
pub fn record(filters: &[String]) -> Result<()> {
    let opt = env::var("OPT").unwrap_or_else(|_| "opt-22".to_owned());
    let version = shell::read(Command::new(&opt).arg("--version"))
        .context("recording needs LLVM 22: install `opt-22`, or set OPT")?;
    ensure!(version.contains("LLVM version 22."), "`{opt}` is not from LLVM 22");

    let mut files = wavepass_filetests::discover()?;
    files.retain(|file| filters.is_empty() || filters.iter().any(|part| file.name.contains(part)));
    ensure!(!files.is_empty(), "no test file matches");
    for file in files {
        shell::step(&file.name);
        let parts = file.runs.iter().map(|run| Ok(run.render(&outcome(&opt, run)?)));
        fs::write(file.recording_path(), parts.collect::<Result<String>>()?)?;
    }
    Ok(())
}

fn outcome(opt: &str, run: &Run) -> Result<Outcome> {
    match run.split_args() {
        Some(args) => split_outcome(opt, args, run),
        None => piped(Command::new(opt).arg("-S").args(&run.args), run),
    }
}

/// The parts as text, then the listings. The other two tools are looked for beside `opt`.
fn split_outcome(opt: &str, args: &[String], run: &Run) -> Result<Outcome> {
    let (folder, suffix) = opt.rsplit_once("opt").context("OPT does not name `opt`")?;
    let tool = |name: &str| Command::new(format!("{folder}{name}{suffix}"));
    let prefix = env::temp_dir().join(format!("wavepass-part-{}-", std::process::id()));
    let mut outcome = piped(tool("llvm-split").args(args).arg("-o").arg(&prefix), run)?;
    let mut parts = String::new();
    for path in (0..).map(|index| format!("{}{index}", prefix.display())) {
        let Ok(part) = fs::File::open(&path) else { break };
        parts += &String::from_utf8(tool("llvm-dis").stdin(part).output()?.stdout)?;
        fs::remove_file(path)?;
    }
    if let Outcome::Printed { output, .. } = &mut outcome {
        output.insert_str(0, &parts);
    }
    Ok(outcome)
}

fn piped(command: &mut Command, run: &Run) -> Result<Outcome> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // opt reads all its input before it writes anything.
    child.stdin.take().context("opt has no input")?.write_all(run.ir_for_llvm.as_bytes())?;
    let done = child.wait_with_output()?;

    let errors = String::from_utf8_lossy(&done.stderr).into_owned();
    if done.status.success() {
        return Ok(Outcome::Printed { output: String::from_utf8(done.stdout)?, errors });
    }
    let on_purpose = done.status.code() == Some(1) || errors.contains("LLVM ERROR: ");
    ensure!(on_purpose, "opt crashed on `{}`:\n{errors}", run.heading);
    eprintln!("    {} is refused: {}", run.heading, errors.lines().next().unwrap_or_default());
    let place = errors.split_once("<stdin>:").and_then(|(_, rest)| rest.split(':').next());
    Ok(Outcome::Refused { line: place.and_then(|line| line.parse().ok()) })
}

pub fn pass_table(_: &[String]) -> Result<()> {
    let mut test = Command::new(env!("CARGO"));
    test.args(["test", "--package", "wavepass-filetests", "--test", "pass_table"]);
    shell::run(test.current_dir(shell::root()).env("UPDATE_PASS_TABLE", "1"))
}
