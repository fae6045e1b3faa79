//! Compares our FileCheck's verdicts with those of LLVM's, on a folder of lit tests.
//!
//! Each RUN line of the form `opt ... | FileCheck ...` gives four runs: on what LLVM's `opt` prints,
//! and on three damaged copies of that, most of which must fail.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use wavepass_filecheck::shell::{self, Sink};
use wavepass_filecheck::{Options, check, passed, script};

use crate::shell::{ir_files, root};

/// The number of runs for each pair of exit statuses: LLVM's, then ours.
type Tally = BTreeMap<(i32, i32), usize>;

pub fn compare(args: &[String]) -> Result<()> {
    let (folder, stride) = match args {
        [folder] => (folder, 1),
        [folder, stride] => (folder, stride.parse::<usize>()?.max(1)),
        _ => bail!("usage: cargo xtask filecheck FOLDER [N, to take every Nth file]"),
    };
    let scratch = root().join("target/filecheck");
    fs::create_dir_all(&scratch)?;
    let mut tally = Tally::new();
    for path in ir_files(&fs::canonicalize(folder)?)?.iter().step_by(stride) {
        compare_file(path, &scratch, &mut tally).with_context(|| path.display().to_string())?;
    }
    println!("FileCheck-22  wavepass  runs    (0: passes, 1: fails, 2: refuses)");
    for ((theirs, ours), count) in &tally {
        println!("{theirs:>12}  {ours:>8}  {count}");
    }
    let total: usize = tally.values().sum();
    let equal: usize = tally.iter().filter(|((a, b), _)| a == b).map(|(_, count)| count).sum();
    println!("{equal} of {total} verdicts are equal");
    ensure!(total > 0 && equal * 1000 >= total * 995, "that is less than 99.5%");
    Ok(())
}

fn compare_file(path: &Path, scratch: &Path, tally: &mut Tally) -> Result<()> {
    let (test, name) = (fs::read(path)?, path.to_string_lossy());
    let lines = script::Script::read(&test).lines;
    for step in lines.iter().flat_map(|line| line.parse(&name).unwrap_or_default()) {
        let [opt, checker] = &step.pipeline[..] else { continue };
        let checks_itself = checker.words.iter().any(|word| *word == name);
        if opt.words[0] != "opt" || checker.words[0] != "FileCheck" || !checks_itself {
            continue;
        }
        let args = &checker.words[1..];
        for (damage, text) in variants(&opt_output(opt, scratch)?) {
            let input = scratch.join("input");
            fs::write(&input, &text)?;
            let mut theirs = Command::new("FileCheck-22");
            theirs.args(args).arg("--dump-input=never").stdin(File::open(input)?);
            let theirs = theirs.stderr(Stdio::null()).status()?.code().unwrap_or(-1);
            let ours = Options::parse(args).ok().and_then(|it| check(&test, &text, &it).ok());
            let ours = ours.map_or(2, |outcomes| i32::from(!passed(&outcomes)));
            if ours != theirs {
                println!("{} ({damage}): FileCheck-22 {theirs}, wavepass {ours}", args.join(" "));
            }
            *tally.entry((theirs, ours)).or_default() += 1;
        }
    }
    Ok(())
}

fn opt_output(opt: &shell::Command, scratch: &Path) -> Result<Vec<u8>> {
    let mut command = Command::new("opt-22");
    command.args(&opt.words[1..]).current_dir(scratch);
    if let Some(file) = opt.input.as_ref().and_then(|name| File::open(name).ok()) {
        command.stdin(file);
    }
    let done = command.output().context("cannot run opt-22")?;
    let piped = [(&opt.errors, done.stderr), (&opt.output, done.stdout)];
    Ok(piped.into_iter().filter(|(sink, _)| **sink == Sink::Pipe).flat_map(|it| it.1).collect())
}

/// The text, and copies with an instruction dropped, two lines swapped, and a name changed.
fn variants(text: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let indented: Vec<usize> = (1..lines.len()).filter(|&at| lines[at][0] == b' ').collect();
    let mut variants = vec![("as printed", text.to_vec())];
    if !indented.is_empty() {
        let (mut dropped, mut swapped) = (lines.clone(), lines);
        dropped.remove(indented[indented.len() / 2]);
        swapped.swap(indented[indented.len() / 3], indented[indented.len() / 3] - 1);
        variants.extend([("dropped", dropped.concat()), ("swapped", swapped.concat())]);
    }
    if let Some(sigil) = text[..text.len() * 2 / 3].iter().rposition(|&byte| byte == b'%') {
        variants.push(("renamed", [&text[..=sigil], b"z", &text[sigil + 1..]].concat()));
    }
    variants
}
