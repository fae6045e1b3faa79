//! Finds out whether a pipeline goes wrong on one function, and makes the evidence small.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, fmt, panic};

use wavepass_api::{Diagnostic, Report, Request, Severity, Topic};
use wavepass_interp::check::{Case, Pair, Plan, Verdict};
use wavepass_interp::{Holder, Interface};
use wavepass_ir::Module;
use wavepass_text::{ParseOptions, parse};

/// How many inputs a function on its own is run on, and a kernel.
const INPUTS: [u32; 2] = [64, 3];

/// A loop that counts to a random argument hardly ever ends, so it is given up early.
const FUNCTION_STEPS: u64 = 2_000;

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
    Miscompile { output: String, rules: Vec<String>, case: Box<Case> },
}

pub fn read(text: &str) -> Option<Module> {
    parse(text.as_bytes(), &ParseOptions::default()).ok()
}

/// The lines inside the first function of printed IR.
fn body(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().skip_while(|line| !line.starts_with("define")).skip(1);
    lines.take_while(|&line| line != "}")
}

pub fn optimize(text: &str, pipeline: &str) -> Report {
    let args = [
        &format!("-passes={pipeline}"),
        "-S",
        "-verify-each",
        "-verify-analysis-invalidation",
        "-pass-remarks=instcombine",
    ];
    wavepass_driver::run(&Request::new(text, args))
}

/// The first function of `before`, and what has become of it.
fn pair<'a, 'b>(before: &'a Module, after: &'b Module) -> Option<Pair<'a, 'b>> {
    let old = before.definitions().next()?;
    let new = after.find_function(before.name(old)).or(after.definitions().next())?;
    Pair::new((before, old), (after, new)).ok()
}

fn plan(before: &Module, seed: u64) -> Plan {
    let is_kernel = before.definitions().any(|it| Interface::is_entry(before, it));
    Plan {
        inputs: Some(INPUTS[usize::from(is_kernel)]),
        seed,
        step_limit: (!is_kernel).then_some(FUNCTION_STEPS),
        notes_calls: true,
        ..Plan::default()
    }
}

/// `None` if the function is invalid, or was changed but could not be compared on any input.
pub fn find(input: &str, pipelines: &[&str], seed: u64) -> Option<Vec<Fault>> {
    let before = read(input).filter(|m| m.definitions().next().is_some())?;
    let unchanged = Some(optimize(input, "verify")).filter(Report::succeeded)?.output;
    let (mut outputs, mut is_judged) = (vec![unchanged], false);
    let mut symptom = |pipeline: &str| {
        let Ok(report) = panic::catch_unwind(|| optimize(input, pipeline)) else {
            return Some(Symptom::Panic);
        };
        if let Some(error) = report.diagnostics.iter().find(|it| it.severity == Severity::Error) {
            return Some(Symptom::Error(error.message.clone()));
        }
        // On such input, a pass warns only that it repeats a fault of LLVM's.
        let is_warning =
            |it: &Diagnostic| it.severity == Severity::Warning && it.topic != Topic::Partial;
        if report.diagnostics.iter().any(is_warning) || outputs.contains(&report.output) {
            return None;
        }
        outputs.push(report.output.clone());
        let after = read(&report.output).expect("the output can be read");
        let judgement = pair(&before, &after)?.check(&plan(&before, seed));
        is_judged |= judgement.compared > 0;
        let Verdict::Differs(case) = judgement.verdict else { return None };
        let rules = report.remarks.into_iter().map(|remark| remark.name).collect();
        Some(Symptom::Miscompile { output: report.output, rules, case })
    };
    let faults = pipelines.iter().filter_map(|&pipeline| {
        let symptom = symptom(pipeline)?;
        Some(Fault { input: input.into(), pipeline: pipeline.into(), seed, symptom })
    });
    let faults: Vec<Fault> = faults.collect();
    (is_judged || outputs.len() == 1 || !faults.is_empty()).then_some(faults)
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
        let Symptom::Miscompile { case, .. } = &self.symptom else { return false };
        let theirs = self.after_llvm().and_then(|text| read(&text));
        let (Some(before), Some(after)) = (read(&self.input), theirs) else { return false };
        pair(&before, &after)
            .and_then(|mut it| it.differs_on(&case.launch, &plan(&before, self.seed)))
            .is_some()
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
            Symptom::Miscompile { output, case, .. } => {
                let before = read(&self.input).expect("it has been read before");
                let parameters =
                    pair(&before, &before).map(|it| it.interface.parameters).unwrap_or_default();
                let arguments = parameters
                    .iter()
                    .zip(&case.launch.arguments)
                    .map(|(it, argument)| it.spell(argument));
                let mismatch = case.mismatch.describe(&mut |holder: Holder| format!("{holder:?}"));
                writeln!(f, "; on ({}), {mismatch}, as", arguments.collect::<Vec<_>>().join("; "))?;
                body(output).try_for_each(|line| writeln!(f, "; {line}"))
            }
        }
    }
}
