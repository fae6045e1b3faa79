//! Finds out whether a pipeline goes wrong on one function, and makes the evidence small.

use std::cell::LazyCell;
use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fmt, panic};

use fastrand::Rng;
use wavepass_api::{Report, Request, Severity};
use wavepass_ir::Module;
use wavepass_text::{ParseOptions, parse};

use crate::compare::{Counterexample, Reference};

pub struct Fault {
    pub input: String,
    pipeline: String,
    /// Chooses the arguments that are tried.
    seed: u64,
    symptom: Symptom,
}

enum Symptom {
    Panic,
    Error(String),
    Miscompile { output: String, rules: Vec<String>, counterexample: Counterexample },
}

pub fn read(text: &str) -> Option<Module> {
    parse(text.as_bytes(), &ParseOptions::default()).ok()
}

/// The lines inside the first function of printed IR.
fn body(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().skip_while(|line| !line.starts_with("define")).skip(1);
    lines.take_while(|&line| line != "}")
}

fn optimize(text: &str, pipeline: &str) -> Report {
    let args = [
        &format!("-passes={pipeline}"),
        "-S",
        "-verify-each",
        "-verify-analysis-invalidation",
        "-pass-remarks=instcombine",
    ];
    wavepass_driver::run(&Request::new(text, args))
}

/// `None` if the function is invalid, or was changed but is not defined on any arguments tried.
pub fn find(input: &str, pipelines: &[&str], seed: u64) -> Option<Vec<Fault>> {
    let before = read(input).filter(|m| m.definitions().next().is_some())?;
    let unchanged = Some(optimize(input, "verify")).filter(Report::succeeded)?.output;
    let reference = LazyCell::new(|| Reference::new(&before, &mut Rng::with_seed(seed)));
    let mut outputs = vec![unchanged];
    let mut symptom = |pipeline: &str| {
        let Ok(report) = panic::catch_unwind(|| optimize(input, pipeline)) else {
            return Some(Symptom::Panic);
        };
        let said = |severity| report.diagnostics.iter().find(|said| said.severity == severity);
        if let Some(error) = said(Severity::Error) {
            return Some(Symptom::Error(error.message.clone()));
        }
        // On such input, a pass warns only that it repeats a fault of LLVM's.
        if said(Severity::Warning).is_some() || outputs.contains(&report.output) {
            return None;
        }
        outputs.push(report.output.clone());
        let after = read(&report.output).expect("the output can be read");
        let counterexample = reference.counterexample(&after)?;
        let rules = report.remarks.into_iter().map(|remark| remark.name).collect();
        Some(Symptom::Miscompile { output: report.output, rules, counterexample })
    };
    let faults = pipelines.iter().filter_map(|&pipeline| {
        let symptom = symptom(pipeline)?;
        Some(Fault { input: input.into(), pipeline: pipeline.into(), seed, symptom })
    });
    let faults = faults.collect();
    LazyCell::get(&reference).is_none_or(|reference| !reference.is_empty()).then_some(faults)
}

impl Fault {
    /// Drops each line that the fault does not need, from the last to the first.
    pub fn shrunk(mut self) -> Fault {
        for dropped in (0..self.input.lines().count()).rev() {
            let lines = self.input.split_inclusive('\n').enumerate();
            let rest: String = lines.filter(|&(n, _)| n != dropped).map(|(_, line)| line).collect();
            let smaller = find(&rest, &[&self.pipeline], self.seed).and_then(|mut all| all.pop());
            self = smaller.unwrap_or(self);
        }
        self
    }

    /// Faults for which this is equal are probably one.
    pub fn cause(&self) -> String {
        let detail = match &self.symptom {
            Symptom::Miscompile { rules, .. } => rules.join(", "),
            _ => String::new(),
        };
        format!("-passes={} {detail}", self.pipeline)
    }

    /// Whether `opt-22`, or the program that `OPT` names, is there and miscompiles the function
    /// for the same arguments.
    pub fn is_in_llvm(&self) -> bool {
        let Symptom::Miscompile { output, counterexample, .. } = &self.symptom else {
            return false;
        };
        let Some(theirs) = self.after_llvm() else { return false };
        // A second search need not make the same choices, so equal code settles it first.
        if body(output).eq(body(&theirs)) {
            return true;
        }
        let (Some(before), Some(after)) = (read(&self.input), read(&theirs)) else { return false };
        let mut reference = Reference::new(&before, &mut Rng::with_seed(self.seed));
        reference.narrow_to(counterexample);
        reference.counterexample(&after).is_some()
    }

    fn after_llvm(&self) -> Option<String> {
        let mut opt = Command::new(env::var_os("OPT").unwrap_or("opt-22".into()));
        opt.args(["-S", "-passes", &self.pipeline]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = opt.stderr(Stdio::null()).spawn().ok()?;
        child.stdin.take()?.write_all(self.input.as_bytes()).ok()?;
        let output = child.wait_with_output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "; {}\n{}", self.cause(), self.input)?;
        match &self.symptom {
            Symptom::Panic => writeln!(f, "; panics"),
            Symptom::Error(message) => writeln!(f, "; fails: {message}"),
            Symptom::Miscompile { output, counterexample, .. } => {
                writeln!(f, "; {counterexample}, as")?;
                body(output).try_for_each(|line| writeln!(f, "; {line}"))
            }
        }
    }
}
