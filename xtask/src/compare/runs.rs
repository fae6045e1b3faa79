//! Which files to run, and with what arguments.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use wavepass_filecheck::script::Script;
use wavepass_filecheck::shell;

use crate::shell::ir_files;

const TARGET_OPTIONS: [&str; 5] = ["mtriple", "march", "mcpu", "mattr", "data-layout"];

pub struct Run {
    pub file: PathBuf,
    /// Without the input, the output and `-S`.
    args: Vec<String>,
}

/// Each file with `given`, or else with the arguments that the file names.
pub fn find(paths: &[String], given: Option<&[String]>) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for path in paths {
        for file in ir_files(Path::new(path))? {
            let text = fs::read(&file).with_context(|| file.display().to_string())?;
            let commands = given.map_or_else(|| own_commands(&text), |args| vec![args.to_vec()]);
            runs.extend(
                commands.into_iter().map(|words| Run { file: file.clone(), args: options(words) }),
            );
        }
    }
    Ok(runs)
}

/// The arguments of each `opt` that a RUN line runs on the file itself, and of each ARGS line.
fn own_commands(test: &[u8]) -> Vec<Vec<String>> {
    const ITSELF: &str = "test.ll";
    let lines = Script::read(test).lines;
    let steps = lines.iter().flat_map(|line| line.parse(ITSELF).unwrap_or_default());
    let from_run = steps.flat_map(|step| step.pipeline).filter_map(|command| {
        let (program, args) = command.words.split_first()?;
        let reads_itself = args.iter().chain(&command.input).any(|word| word == ITSELF);
        let args = args.iter().filter(|&word| word != ITSELF).cloned();
        (program == "opt" && reads_itself).then(|| args.collect())
    });
    let text = String::from_utf8_lossy(test);
    let from_args = text.lines().filter_map(|line| {
        // The file tests do not quote `<` and `;`, and LLVM's tests without their comments do.
        let line = line.strip_prefix("; ARGS:")?;
        if !line.contains('\'') {
            return Some(line.split_whitespace().map(str::to_owned).collect());
        }
        Some(shell::parse(line, &str::to_owned).ok()?.pop()?.pipeline.pop()?.words)
    });
    from_run.chain(from_args).collect()
}

/// Drops the words that choose where the output goes, and its form.
fn options(words: Vec<String>) -> Vec<String> {
    let (mut words, mut kept) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "-o" => drop(words.next()),
            "-S" | "--S" | "-" => {}
            _ if word.starts_with("-o=") => {}
            _ => kept.push(word),
        }
    }
    kept
}

impl Run {
    pub fn args_with(&self, more: &[&str]) -> Vec<String> {
        self.args.iter().cloned().chain(more.iter().map(|&word| word.to_owned())).collect()
    }

    pub fn prints_module(&self) -> bool {
        !self.args.iter().any(|arg| arg.ends_with("-disable-output"))
    }

    /// The options that change the module even if no pass runs, with their values.
    pub fn target_args(&self) -> impl Iterator<Item = &String> {
        let is_one = |name: &str| TARGET_OPTIONS.contains(&name.trim_start_matches('-'));
        let previous = [""].into_iter().chain(self.args.iter().map(String::as_str));
        let wanted = move |&(arg, previous): &(&String, &str)| {
            is_one(previous) || arg.split('=').next().is_some_and(is_one)
        };
        self.args.iter().zip(previous).filter(wanted).map(|(arg, _)| arg)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.file.display(), self.args.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_runs_of_opt_on_the_file_itself_count() {
        let test = b"; RUN: opt -S -passes='print<loops>' -mcpu gfx900 < %s | FileCheck %s
; RUN: llc %s -o - | FileCheck %s
; RUN: opt %s -passes=dce -o %t && opt -passes=adce %t
";
        let commands: Vec<_> = own_commands(test).into_iter().map(options).collect();
        assert_eq!(
            commands,
            [vec!["-passes=print<loops>", "-mcpu", "gfx900"], vec!["-passes=dce"]]
        );
        let run = Run { file: PathBuf::new(), args: commands[0].clone() };
        assert!(run.target_args().eq(["-mcpu", "gfx900"]));
    }
}
