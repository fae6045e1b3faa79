//! How much of our output equals LLVM's, by the rules of the conformance suites.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;

use super::Job;
use crate::compare::functions::Score;
use crate::shell::{read, root};

/// All that one run wrote.
pub struct Outcome {
    output: String,
    messages: String,
    parts: Vec<Vec<u8>>,
}

impl Outcome {
    /// `command` writes its parts, if any, into `folder`.
    pub fn of(command: &[&str], folder: &Path) -> Result<Self> {
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder)?;
        let done = Command::new(command[0]).args(&command[1..]).output()?;
        let messages = String::from_utf8(done.stderr)?;
        ensure!(done.status.success(), "{} failed:\n{messages}", command[0]);
        let parts = (0..).map_while(|index| fs::read(folder.join(format!("part{index}"))).ok());
        Ok(Self { output: String::from_utf8(done.stdout)?, messages, parts: parts.collect() })
    }

    /// Whether `texts`, the output, the printouts or the parts of a report, are what was written.
    pub fn holds(&self, job: Job, texts: Vec<String>) -> Result<bool> {
        Ok(match job {
            Job::Uniformity => findings(&texts.concat()) == findings(&self.messages),
            Job::Split => through_bitcode(&texts)? == through_bitcode(&self.parts)?,
            _ => texts.concat() == self.output,
        })
    }
}

/// How many are equal, of how many, of what.
pub fn score(
    job: Job,
    file: &str,
    theirs: &Outcome,
    ours: &Outcome,
) -> Result<(usize, usize, &'static str)> {
    Ok(match job {
        Job::Print | Job::ReadBitcode => (usize::from(theirs.output == ours.output), 1, "module"),
        Job::Uniformity => {
            pairs(&findings(&theirs.messages), &findings(&ours.messages), "functions")
        }
        Job::Split => {
            pairs(&through_bitcode(&theirs.parts)?, &through_bitcode(&ours.parts)?, "parts")
        }
        Job::CleanUp | Job::Structurize | Job::O3 => {
            let untouched = read(Command::new("opt-22").args(["-S", file]))?;
            let Score { equal, total } = Score::of(&untouched, &theirs.output, &ours.output);
            (equal, total, "functions")
        }
    })
}

fn pairs<T: PartialEq>(
    theirs: &[T],
    ours: &[T],
    unit: &'static str,
) -> (usize, usize, &'static str) {
    let equal = theirs.iter().zip(ours).filter(|(a, b)| a == b).count();
    (equal, theirs.len().max(ours.len()), unit)
}

/// The lines about each function, sorted, since LLVM lists some in the order of their addresses.
fn findings(report: &str) -> Vec<Vec<&str>> {
    let mut functions: Vec<Vec<&str>> =
        report.split("UniformityInfo for").skip(1).map(|part| part.lines().collect()).collect();
    functions.iter_mut().for_each(|lines| lines.sort_unstable());
    functions
}

/// llvm-split writes bitcode, which keeps neither every name nor the order of predecessors.
fn through_bitcode(parts: &[impl AsRef<[u8]>]) -> Result<Vec<String>> {
    let (scratch, predecessors) = (root().join("target/bench-part"), Regex::new(" *; preds = .*")?);
    let convert = |part| {
        fs::write(&scratch, part)?;
        let script = r#"opt-22 -S < "$0" | llvm-as-22 | llvm-dis-22"#;
        let text = read(Command::new("sh").args(["-c", script]).arg(&scratch))?;
        ensure!(!text.is_empty(), "LLVM cannot read a part");
        Ok(predecessors.replace_all(&text, "").into_owned())
    };
    parts.iter().map(convert).collect()
}
