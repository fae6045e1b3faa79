//! `wavepass lit`: runs tests side by side, lists their RUN lines, and sums up as lit does.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Instant;
use std::{fs, thread};

use walkdir::WalkDir;
use wavepass_driver::{InputFile, Report, Request, RunLine, Status, Tool, messages, printable};

use crate::{Ending, read_input, write_stdout};

const USAGE: &str = "\
Runs the RUN lines of each test on wavepass, with no shell and no file written. In a folder, every
.ll file outside Inputs is a test. The exit status is 0 if at least one line passed, and none failed
or was inconclusive.

usage: wavepass lit [-jTHREADS] FILE-OR-FOLDER...
";

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// From the best to the worst, which a test takes from its lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Outcome {
    Passed,
    Skipped,
    Inconclusive,
    Failed,
}

impl Outcome {
    fn of(run: &RunLine) -> Self {
        match run.status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failed,
            _ if run.is_in_doubt => Self::Inconclusive,
            _ => Self::Skipped,
        }
    }
}

pub fn run(args: &[String]) -> Result<Ending, String> {
    let mut threads = thread::available_parallelism().map_or(1, NonZero::get);
    let mut tests = Vec::new();
    for word in args {
        match word.as_str() {
            "--help" | "-help" | "-h" => return write_stdout(USAGE).map(|()| Ending::Passed),
            _ if let Some(Ok(count @ 1..)) = word.strip_prefix("-j").map(str::parse) => {
                threads = count
            }
            _ if word.starts_with('-') => return Err(format!("lit has no option '{word}'")),
            _ => tests.extend(tests_in(word)?),
        }
    }
    if tests.is_empty() {
        return Err(format!("no test\n\n{}", USAGE.trim_end()));
    }
    let (start, mut lines, mut verdicts) = (Instant::now(), Vec::new(), Vec::new());
    run_all(&tests, threads, &mut |path, report| {
        list_lines(&report, path)?;
        lines.extend(report.runs.iter().map(Outcome::of));
        verdicts.push(report.runs.iter().map(Outcome::of).max().unwrap_or(Outcome::Skipped));
        Ok(())
    })?;
    write_stdout(printable(&summary(&tests, &verdicts, start)).as_bytes())?;

    let count = |outcome| lines.iter().filter(|&&line| line == outcome).count();
    let [passed, failed, skipped, inconclusive] =
        [Outcome::Passed, Outcome::Failed, Outcome::Skipped, Outcome::Inconclusive].map(count);
    let doubts =
        if inconclusive > 0 { format!(", {inconclusive} inconclusive") } else { String::new() };
    write_stdout(format!(
        "\nRUN lines:\n{passed} passed, {failed} failed, {skipped} skipped{doubts}\n"
    ))?;
    Ok(if passed > 0 && failed + inconclusive == 0 { Ending::Passed } else { Ending::CheckFailed })
}

fn tests_in(path: &str) -> Result<Vec<String>, String> {
    if !Path::new(path).is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut tests = Vec::new();
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "Inputs") {
        let path = entry.map_err(|error| error.to_string())?.into_path();
        if path.extension().is_some_and(|it| it == "ll") && path.is_file() {
            tests.push(path.to_string_lossy().into_owned());
        }
    }
    Ok(tests)
}

/// Hands over the reports in the order of `tests`, whichever ends first.
fn run_all(
    tests: &[String],
    threads: usize,
    take: &mut dyn FnMut(&str, Report) -> Result<(), String>,
) -> Result<(), String> {
    let (next, (sender, results)) = (&AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for sender in vec![sender; threads.min(tests.len())] {
            let work = move || {
                let claim =
                    || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&it| it < tests.len());
                std::iter::from_fn(claim)
                    .try_for_each(|index| sender.send((index, run_test(&tests[index]))).ok())
            };
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder
                .spawn_scoped(scope, work)
                .map_err(|error| format!("cannot start a thread: {error}"))?;
        }
        let (mut early, mut listed) = (BTreeMap::new(), 0);
        for (finished, (index, report)) in results.into_iter().enumerate() {
            early.insert(index, report);
            show_progress("");
            while let Some(report) = early.remove(&listed) {
                take(&tests[listed], report?)?;
                listed += 1;
            }
            show_progress(&format!("{} of {} tests", finished + 1, tests.len()));
        }
        show_progress("");
        Ok(())
    })
}

fn show_progress(line: &str) {
    if io::stderr().is_terminal() {
        _ = write!(io::stderr(), "\r\x1b[K{line}");
    }
}

fn run_test(path: &str) -> Result<Report, String> {
    let mut request = Request::default();
    request.tool = Tool::Lit;
    request.ir = read_input(Some(path))?;
    request.file_name = Some(path.to_owned());
    let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
    for word in String::from_utf8_lossy(&request.ir).split([' ', '=', '<', '\n', '\r']) {
        let beside = word.strip_prefix("%S/").or(word.strip_prefix("%p/"));
        let name = beside.map(|name| format!("{folder}/{name}"));
        if let Some(name) = name.filter(|name| fs::metadata(name).is_ok_and(|it| it.is_file()))
            && request.files.iter().all(|file| file.name != name)
        {
            request.files.push(InputFile::new(&name, read_input(Some(&name))?));
        }
    }
    Ok(wavepass_driver::run(&request))
}

fn list_lines(report: &Report, path: &str) -> Result<(), String> {
    if report.runs.is_empty() {
        write_stdout(printable(&format!("NONE {path}: it has no RUN line\n")).as_bytes())?;
    }
    for run @ RunLine { span, reason, diagnostics, .. } in &report.runs {
        let word = match Outcome::of(run) {
            Outcome::Passed => "PASS",
            Outcome::Skipped => "SKIP",
            Outcome::Inconclusive => "INCONCLUSIVE",
            Outcome::Failed => "FAIL",
        };
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        write_stdout(
            printable(&format!("{word} {path}:{}{reason}\n", span.start.line)).as_bytes(),
        )?;
        if Outcome::of(run) >= Outcome::Inconclusive {
            let mut said = Report::default();
            said.diagnostics.clone_from(diagnostics);
            _ = io::stderr().write_all(messages(&said, path).as_bytes());
        }
    }
    Ok(())
}

fn summary(tests: &[String], verdicts: &[Outcome], start: Instant) -> String {
    let with = |outcome| tests.iter().zip(verdicts).filter(move |&(_, &it)| it == outcome);
    let mut text = String::new();
    for outcome in [Outcome::Inconclusive, Outcome::Failed] {
        if let count @ 1.. = with(outcome).count() {
            _ = writeln!(text, "********************\n{outcome:?} Tests ({count}):");
            text.extend(with(outcome).map(|(path, _)| format!("  {path}\n")));
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    _ = writeln!(text, "\nTesting Time: {seconds:.2}s\n\nTotal Discovered Tests: {}", tests.len());
    for outcome in [Outcome::Skipped, Outcome::Passed, Outcome::Inconclusive, Outcome::Failed] {
        if let count @ 1.. = with(outcome).count() {
            let (name, share) = (format!("{outcome:?}"), 100.0 * count as f64 / tests.len() as f64);
            _ = writeln!(text, "  {name:<12}: {count} ({share:.2}%)");
        }
    }
    text
}
