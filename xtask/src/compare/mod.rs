//! Runs `opt-22` and wavepass on the same files, and says how often they print the same.

pub mod functions;
mod runs;
mod steps;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use self::functions::Score;
use self::runs::Run;
use crate::conformance::percentage;
use crate::measure;

const USAGE: &str = "usage: cargo xtask compare FILE-OR-FOLDER... [-- ARGUMENT-OF-OPT...]";

/// How many lines of each list are shown.
const SHOWN: usize = 20;

struct Tools {
    opt: PathBuf,
    wavepass: PathBuf,
}

enum Verdict {
    /// Nothing is scored, but wavepass should fail too, or say that LLVM aborts.
    LlvmFails {
        is_noticed: bool,
    },
    /// With wavepass's reason.
    Refused(String),
    Equal,
    /// With the first step at which the two part.
    Differs(String),
}

pub fn compare(args: &[String]) -> Result<()> {
    let mut parts = args.splitn(2, |arg| arg == "--");
    let (paths, given) = (parts.next().unwrap_or_default(), parts.next());
    if paths.is_empty() || paths.iter().any(|path| path.starts_with('-')) {
        bail!(USAGE);
    }
    let runs = runs::find(paths, given)?;
    ensure!(!runs.is_empty(), "no `.ll` file there has a RUN line for opt\n{USAGE}");
    let tools = Tools::find()?;
    let judged = runs.par_iter().map(|run| tools.judge(run).with_context(|| run.to_string()));
    let (verdicts, scores): (Vec<Verdict>, Vec<Score>) = judged.collect::<Result<_>>()?;
    report(&runs, &verdicts, scores.into_iter().sum());
    Ok(())
}

impl Tools {
    fn find() -> Result<Tools> {
        let opt = env::var_os("OPT").map_or("opt-22".into(), PathBuf::from);
        Ok(Tools { opt, wavepass: measure::quick_wavepass()? })
    }

    /// LLVM's, then ours.
    fn outputs(&self, file: &Path, args: &[String]) -> Result<[Output; 2]> {
        let output = |program: &Path, tool: Option<&str>| {
            let mut command = Command::new(program);
            command.args(tool).args(args).arg(file).env("LLVM_DISABLE_SYMBOLIZATION", "1");
            command.output().with_context(|| format!("cannot run {}", program.display()))
        };
        Ok([output(&self.opt, None)?, output(&self.wavepass, Some("opt"))?])
    }

    fn judge(&self, run: &Run) -> Result<(Verdict, Score)> {
        let [theirs, ours] = self.outputs(&run.file, &run.args_with(&["-S"]))?;
        let said = String::from_utf8_lossy(&ours.stderr);
        if !theirs.status.success() {
            let is_noticed = ours.status.code() == Some(1) || said.contains("LLVM 22 aborts here");
            return Ok((Verdict::LlvmFails { is_noticed }, Score::default()));
        }
        let mut idle = Command::new(&self.opt);
        let untouched = idle.args(run.target_args()).arg("-S").arg(&run.file).output()?.stdout;
        let texts =
            [&untouched, &theirs.stdout, &ours.stdout].map(|it| String::from_utf8_lossy(it));
        let score = if run.prints_module() {
            Score::of(&texts[0], &texts[1], &texts[2])
        } else {
            Score::default()
        };
        let verdict = if !ours.status.success() {
            let reason =
                said.lines().find_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
            Verdict::Refused(reason.unwrap_or(format!("it ends with {}", ours.status)))
        } else if theirs.stdout != ours.stdout {
            let dumps = self.outputs(&run.file, &run.args_with(&["-S", "-print-changed=quiet"]))?;
            let [theirs, ours] = dumps.map(|output| printed(&output));
            Verdict::Differs(
                steps::first_apart(&theirs, &ours).unwrap_or("reading or printing").into(),
            )
        } else if printed(&theirs) != printed(&ours) && !run.prints_module() {
            Verdict::Differs("the printout".into())
        } else {
            Verdict::Equal
        };
        Ok((verdict, score))
    }
}

/// Standard error, without the warnings and notes, which each tool words in its own way.
fn printed(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let is_message = |line: &str| {
        let place = line.split_once(": warning: ").or(line.split_once(": note: "));
        place.is_some_and(|(place, _)| !place.starts_with(' '))
    };
    let mut skipped = 0;
    let kept = text.split_inclusive('\n').filter(|line| {
        // A message with a place is followed by the line and a caret, and any may have a hint.
        if is_message(line) {
            skipped = if line.starts_with("wavepass") || line.starts_with("opt") { 1 } else { 3 };
        }
        let is_kept = skipped == 0 && !line.starts_with("  hint: ");
        skipped -= usize::from(skipped > 0);
        is_kept
    });
    kept.collect()
}

fn report(runs: &[Run], verdicts: &[Verdict], functions: Score) {
    let (mut steps, mut refusals) = (BTreeMap::new(), BTreeMap::new());
    let (mut misses, mut unnoticed, mut equal, mut unscored) = (Vec::new(), Vec::new(), 0, 0);
    for (run, verdict) in runs.iter().zip(verdicts) {
        match verdict {
            Verdict::Equal => equal += 1,
            Verdict::Refused(reason) => *refusals.entry(reason).or_default() += 1,
            Verdict::Differs(step) => {
                *steps.entry(step).or_default() += 1;
                misses.push(format!("{run}: {step}"));
            }
            Verdict::LlvmFails { is_noticed } => {
                unscored += 1;
                unnoticed.extend((!is_noticed).then(|| run.to_string()));
            }
        }
    }
    list("Misses, each with the first step at which the two part", misses);
    list("Misses by that step", tally(steps));
    list("Runs that wavepass refuses, by reason", tally(refusals));
    list("Runs on which LLVM fails, and wavepass does not say so", unnoticed);
    let share = |equal: usize, total: usize, unit: &str| {
        println!(
            "{equal} of {total} {unit} are equal ({})",
            percentage(equal as u32, total as u32)
        );
    };
    share(equal, runs.len() - unscored, "runs");
    if functions.total > 0 {
        share(functions.equal, functions.total, "functions that either tool changed");
    }
    if unscored > 0 {
        println!("LLVM fails on {unscored} more, which are not scored");
    }
}

/// The commonest first.
fn tally(counts: BTreeMap<&String, usize>) -> Vec<String> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().map(|(what, count)| format!("{count:>5}  {what}")).collect()
}

fn list(heading: &str, lines: Vec<String>) {
    if lines.is_empty() {
        return;
    }
    println!("{heading}:");
    lines.iter().take(SHOWN).for_each(|line| println!("  {line}"));
    if lines.len() > SHOWN {
        println!("  and {} more", lines.len() - SHOWN);
    }
    println!();
}
