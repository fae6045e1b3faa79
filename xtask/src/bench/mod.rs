//! Times LLVM, the command line and the engine in Chromium on the same inputs, turn by turn.

mod agreement;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::agreement::Outcome;
use crate::browser::Browser;
use crate::measure::{self, Cost, median};
use crate::shell::{root, run};
use crate::{oclgrind, site};

const ROUNDS: usize = 11;
/// For jobs of several seconds, which also warm up in the one run that checks them.
const FEW_ROUNDS: usize = 3;
/// Chromium optimises a function only once it is hot.
const WARM_UP_RUNS: usize = 5;
const FEW_PASSES: &str = "sroa,early-cse,instcombine,simplifycfg";

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Print,
    CleanUp,
    Structurize,
    Uniformity,
    Split,
    ReadBitcode,
    O3,
}

/// What is run for a folder of conformance inputs. A file gets every job.
const STANDARD: &[(Job, &str)] = &[
    (Job::Print, "libraries/ocml.ll"),
    (Job::Print, "libraries/opencl.ll"),
    (Job::Print, "kernels/debug/basic.ll"),
    (Job::ReadBitcode, "libraries/opencl.ll"),
    (Job::ReadBitcode, "kernels/debug/basic.ll"),
    (Job::CleanUp, "kernels/raw/basic.ll"),
    (Job::CleanUp, "kernels/debug/basic.ll"),
    (Job::Structurize, "kernels/opt/basic.ll"),
    (Job::Uniformity, "kernels/opt/basic.ll"),
    (Job::Split, "kernels/raw/basic.ll"),
    (Job::O3, "kernels/linked/basic.ll"),
    (Job::O3, "kernels/ptx/basic.ll"),
    (Job::O3, "kernels/debug/basic.ll"),
];

impl Job {
    const ALL: [Job; 7] = [
        Job::Print,
        Job::CleanUp,
        Job::Structurize,
        Job::Uniformity,
        Job::Split,
        Job::ReadBitcode,
        Job::O3,
    ];

    fn name(self) -> &'static str {
        [
            "read, verify, print",
            "clean-up",
            "structurise",
            "uniformity",
            "split",
            "read bitcode, verify",
            "`-O3`",
        ][self as usize]
    }

    /// Our tool, and LLVM's.
    fn tools(self) -> (&'static str, &'static str) {
        if self == Job::Split { ("split", "llvm-split-22") } else { ("opt", "opt-22") }
    }

    fn args(self) -> &'static [&'static str] {
        match self {
            Job::Print => &["-S"],
            Job::CleanUp => &["-S", "-passes=sroa,early-cse,sccp,instsimplify,simplifycfg,adce"],
            Job::Structurize => &["-S", "-passes=lower-switch,structurizecfg"],
            Job::Uniformity => &["-disable-output", "-passes=print<uniformity>"],
            Job::Split => &["-mtriple=amdgcn-amd-amdhsa", "-j", "8"],
            Job::ReadBitcode => &["-disable-output"],
            // LLVM gets the same work.
            Job::O3 => &["-S", "-O3", "-opt-disable=slp-vectorizer,loop-vectorize"],
        }
    }
}

pub fn report(paths: &[String]) -> Result<()> {
    let cases = cases(paths)?;
    let wavepass = measure::wavepass()?.display().to_string();
    site::dist(&[])?;
    let mut bench = Bench { wavepass, browser: Browser::start()? };
    println!("| Job | Input | LLVM | Native | Chromium | Peak memory, LLVM and native | Equal |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for (job, file, label) in &cases {
        let row = bench.row(*job, file).with_context(|| format!("{} on {label}", job.name()))?;
        println!("| {} | `{label}` | {row} |", job.name());
    }
    println!("\n| Wait | Median |\n|---|--:|");
    let large = cases.iter().find(|(job, ..)| *job == Job::O3).map(|(_, file, _)| file);
    for (wait, question) in [
        ("From a key to the painted output", json!({ "kind": "edits", "passes": FEW_PASSES })),
        ("The same under `-O3`", json!({ "kind": "edits", "passes": "default<O3>" })),
        ("First result on a cold load", json!({ "kind": "loads", "isSecond": false })),
        ("First result on a second visit", json!({ "kind": "loads", "isSecond": true })),
        ("Opening Lanes", json!({ "kind": "lanes" })),
        ("Pipeline's longest task over 50 ms", json!({ "kind": "longestTasks", "file": large })),
    ] {
        println!("| {wait} | {:.0} ms |", median(bench.browser.ask::<Vec<f64>>(&question)?));
    }
    oclgrind::bench(bench.wavepass.as_ref())
}

fn cases(paths: &[String]) -> Result<Vec<(Job, PathBuf, String)>> {
    ensure!(!paths.is_empty(), "give .ll files, or the folder of conformance inputs");
    let mut cases = Vec::new();
    for given in paths {
        let path =
            Path::new(given).canonicalize().with_context(|| format!("cannot find {given}"))?;
        if path.is_dir() {
            cases.extend(STANDARD.iter().map(|&(job, file)| (job, path.join(file), file.into())));
        } else {
            cases.extend(Job::ALL.map(|job| (job, path.clone(), given.clone())));
        }
    }
    Ok(cases)
}

struct Bench {
    wavepass: String,
    browser: Browser,
}

impl Bench {
    fn row(&mut self, job: Job, file: &Path) -> Result<String> {
        let bitcode = root().join("target/bench.bc");
        if job == Job::ReadBitcode {
            run(Command::new("llvm-as-22").arg(file).arg("-o").arg(&bitcode))?;
        }
        let file = if job == Job::ReadBitcode { &bitcode } else { file };
        let file = file.to_str().context("the path is not UTF-8")?;
        let parts = root().join("target/bench-parts");
        let prefix = parts.join("part").display().to_string();
        let output: &[&str] = if job == Job::Split { &["-o", &prefix] } else { &[] };
        let (tool, llvm_tool) = job.tools();
        let wavepass = self.wavepass.clone();
        let runs = |args: &'static [&'static str]| {
            let llvm = [&[llvm_tool], args, output, &[file]].concat();
            let native = [&[&wavepass, tool], args, output, &[file]].concat();
            (llvm, native, json!({ "kind": "run", "file": file, "tool": tool, "args": args }))
        };

        // Only printing shows what was read.
        let (llvm, native, question) =
            runs(if job == Job::ReadBitcode { Job::Print } else { job }.args());
        let (theirs, ours) = (Outcome::of(&llvm, &parts)?, Outcome::of(&native, &parts)?);
        let (equal, total, unit) = agreement::score(job, file, &theirs, &ours)?;
        let texts = self.browser.ask(&json!({ "kind": "texts", "run": question }))?;
        ensure!(ours.holds(job, texts)?, "the engine in Chromium differs from the command line");

        let (llvm, native, question) = runs(job.args());
        let (warm_up_runs, rounds) =
            if job == Job::O3 { (0, FEW_ROUNDS) } else { (WARM_UP_RUNS, ROUNDS) };
        for _ in 0..warm_up_runs {
            self.browser.ask::<f64>(&question)?;
        }

        let (mut llvm_costs, mut native_costs, mut wasm_times) = (vec![], vec![], vec![]);
        for _ in 0..rounds {
            llvm_costs.push(measure::cost(&llvm, 0)?);
            native_costs.push(measure::cost(&native, 0)?);
            wasm_times.push(self.browser.ask(&question)?);
        }
        let (llvm, native) = (Cost::median(&llvm_costs), Cost::median(&native_costs));
        let time = |ms: f64| format!("{ms:.0} ms, {:.1}x", llvm.milliseconds / ms);
        Ok(format!(
            "{:.0} ms | {} | {} | {:.0} MB, {:.0} MB | {equal} of {total} {unit}",
            llvm.milliseconds,
            time(native.milliseconds),
            time(median(wasm_times)),
            llvm.megabytes,
            native.megabytes,
        ))
    }
}
