//! What `wavepass reduce` needs of the system: a program to run, and a file for the best so far.

use std::fs;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use wavepass_driver::{ReduceHost, Reduction, Report, Request};

use crate::write_file;

pub fn run(request: &Request, output_file: Option<&str>) -> Report {
    let report = wavepass_driver::reduce_with(request, &mut System { output_file });
    if let Some(Reduction { candidates, resume, .. }) = &report.reduction {
        let (before, after) = (request.ir.len(), report.output.len());
        let place = output_file.map(|path| format!(", in {path}")).unwrap_or_default();
        say(&format!("from {before} to {after} bytes after {candidates} candidates{place}"));
        if let Some(resume) = resume {
            say(&format!("to carry on, reduce the result with {resume}"));
        }
    }
    report
}

struct System<'a> {
    output_file: Option<&'a str>,
}

impl ReduceHost for System<'_> {
    fn test(&mut self, program: &str, args: &[&str], candidate: &str) -> Result<bool, String> {
        let unwritable = |error| format!("cannot write a temporary file: {error}");
        let file = tempfile::NamedTempFile::with_suffix(".ll").map_err(unwritable)?;
        fs::write(&file, candidate).map_err(unwritable)?;
        // As for llvm-reduce, a bare name may be a script in the present folder.
        let local = fs::canonicalize(program).ok().filter(|_| !program.contains(['/', '\\']));
        let mut command = Command::new(local.filter(|it| it.is_file()).unwrap_or(program.into()));
        command.args(args).arg(file.path());
        let status =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        Ok(status.map_err(|error| format!("cannot run '{program}': {error}"))?.success())
    }

    /// Writes each result at once, so that an interrupted run leaves its best.
    fn improved(&mut self, best: &str, progress: &Reduction) -> Result<(), String> {
        let Reduction { candidates, stage, .. } = progress;
        say(&format!("{:>9} bytes after {candidates} candidates; trying {stage}", best.len()));
        self.output_file.map_or(Ok(()), |path| write_file(path, best))
    }
}

fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}
