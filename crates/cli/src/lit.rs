//! `wavepass lit`: runs each test, and lists its RUN lines.

use std::io::{self, Write};

use wavepass_driver::{Report, Request, RunLine, Status, Tool, messages, printable};

use crate::{Ending, read_input, write_stdout};

const USAGE: &str = "\
Runs the RUN lines of each test on wavepass, with no shell and no file written.
The exit status is 0 if at least one line passed, and none failed or is in doubt.

usage: wavepass lit FILE...
";

pub fn run(paths: &[String]) -> Result<Ending, String> {
    match paths.iter().find(|path| path.starts_with('-')).map(String::as_str) {
        Some("--help" | "-help" | "-h") => return write_stdout(USAGE).map(|()| Ending::Passed),
        Some(option) => return Err(format!("lit has no option '{option}'")),
        None if paths.is_empty() => return Err(format!("no test\n\n{}", USAGE.trim_end())),
        None => {}
    }
    let (mut statuses, mut is_in_doubt) = (Vec::new(), false);
    for path in paths {
        let mut request = Request::default();
        request.tool = Tool::Lit;
        request.ir = read_input(Some(path))?;
        request.file_name = Some(path.clone());
        let report = wavepass_driver::run(&request);
        list_lines(&report, path)?;
        statuses.extend(report.runs.iter().map(|run| run.status));
        is_in_doubt |= report.runs.iter().any(|run| run.is_in_doubt);
    }
    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    let [passed, failed, skipped] = [Status::Passed, Status::Failed, Status::Skipped].map(count);
    write_stdout(&format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    Ok(if passed > 0 && failed == 0 && !is_in_doubt { Ending::Passed } else { Ending::CheckFailed })
}

fn list_lines(report: &Report, path: &str) -> Result<(), String> {
    if report.runs.is_empty() {
        write_stdout(&printable(&format!("NONE {path}: it has no RUN line\n")))?;
    }
    for RunLine { span, status, reason, diagnostics, is_in_doubt, .. } in &report.runs {
        let word = match status {
            Status::Passed => "PASS",
            Status::Failed => "FAIL",
            _ => "SKIP",
        };
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        write_stdout(&printable(&format!("{word} {path}:{}{reason}\n", span.start.line)))?;
        if *status == Status::Failed || *is_in_doubt {
            let mut said = Report::default();
            said.diagnostics.clone_from(diagnostics);
            _ = io::stderr().write_all(messages(&said, path).as_bytes());
        }
    }
    Ok(())
}
