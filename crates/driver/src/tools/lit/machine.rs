//! Runs the commands of one line, and says whether lit would pass it.

use wavepass_api::{Report, RunLine, Topic};
use wavepass_filecheck::is_own_limit;
use wavepass_filecheck::shell::{Command, Runs, Sink, Step};

use super::files::{Data, Files};
use super::programs::Call;
use crate::arguments::STANDARD_STREAM;
use crate::tools::filecheck;

/// Why there is no verdict on a line.
pub(super) enum Unjudged {
    /// Wavepass cannot run it as LLVM's programs would.
    Skipped(String),
    /// Something went wrong, but perhaps only here.
    InDoubt(String),
}

impl From<String> for Unjudged {
    fn from(reason: String) -> Self {
        Self::Skipped(reason)
    }
}

/// Why a line failed, if it did.
pub(super) type Failure = Option<String>;

pub(super) struct Machine<'a> {
    pub test: &'a [u8],
    pub files: &'a mut Files,
    pub run: &'a mut RunLine,
}

/// What a program leaves behind.
#[derive(Default)]
pub(super) struct Exit {
    pub failed: bool,
    /// Why LLVM's program might have ended the other way.
    pub doubt: Option<String>,
    pub output: Data,
    pub errors: Data,
}

impl Machine<'_> {
    /// As in a shell, the last step that runs decides.
    pub fn line(&mut self, steps: &[Step]) -> Result<Failure, Unjudged> {
        if steps.is_empty() {
            return Err("the line is empty".to_owned().into());
        }
        let mut failure = None;
        for step in steps {
            let is_passed_over = match step.runs {
                Runs::Always => false,
                Runs::AfterSuccess => failure.is_some(),
                Runs::AfterFailure => failure.is_none(),
            };
            if !is_passed_over {
                failure = self.pipeline(&step.pipeline)?;
            }
        }
        Ok(failure)
    }

    /// As under lit, a pipeline fails if any of its commands does.
    fn pipeline(&mut self, pipeline: &[Command]) -> Result<Failure, Unjudged> {
        let (mut piped, mut failure) = (Data::default(), None);
        for command in pipeline {
            match self.command(command, &mut piped) {
                Ok(outcome) => failure = failure.or(outcome),
                Err(_) if failure.is_some() => break,
                Err(unjudged) => return Err(unjudged),
            }
        }
        Ok(failure)
    }

    fn command(&mut self, command: &Command, piped: &mut Data) -> Result<Failure, Unjudged> {
        let mut input = std::mem::take(piped);
        if let Some(name) = &command.input {
            input.clone_from(self.files.read(name)?);
        }
        // A shell empties these before the program starts.
        for sink in [&command.errors, &command.output] {
            if let Sink::File { name, append: false } = sink {
                self.files.write(name, Data::default());
            }
        }
        let call = Call::new(&command.words);
        let exit = self.call(&call, &input)?;
        for (sink, data) in [(&command.errors, exit.errors), (&command.output, exit.output)] {
            match sink {
                Sink::Pipe => piped.append(&data)?,
                Sink::File { name, .. } => self.files.append(name, &data)?,
                Sink::Terminal => {}
            }
        }
        // No program that gets here has crashed, so `not --crash` fails.
        let (failed, what) = match (call.must_crash, exit.failed) {
            (true, _) => (true, "did not crash, but stands after 'not --crash'"),
            (false, true) => (true, "failed"),
            (false, false) => (false, "succeeded, but stands after 'not'"),
        };
        let failure = (failed != call.is_negated).then(|| format!("{} {what}", call.program));
        match (failure, exit.doubt) {
            (Some(failure), Some(doubt)) => {
                Err(Unjudged::InDoubt(format!("{failure}, but {doubt}")))
            }
            (None, Some(doubt)) if exit.failed => {
                Err(format!("{} failed, but {doubt}", call.program).into())
            }
            (failure, _) => Ok(failure),
        }
    }

    pub fn read<'b>(&'b self, name: &str, input: &'b Data) -> Result<&'b Data, String> {
        if name == STANDARD_STREAM { Ok(input) } else { self.files.read(name) }
    }

    /// As [`read`](Self::read), for a program that looks at every byte.
    pub fn read_whole<'b>(&'b self, name: &str, input: &'b Data) -> Result<&'b Data, String> {
        let data = self.read(name, input)?;
        data.unseen().map_or(Ok(data), |reason| Err(reason.to_owned()))
    }

    fn call(&mut self, call: &Call, input: &Data) -> Result<Exit, Unjudged> {
        if call.program == "FileCheck" {
            return self.filecheck(call.args, input);
        }
        self.utility(call, input)?.map_or_else(|| self.engine(call, input), Ok)
    }

    fn filecheck(&mut self, args: &[String], input: &Data) -> Result<Exit, Unjudged> {
        let options = filecheck::options(args).map_err(|error| error.message)?;
        let no_file = || "FileCheck is given no check file".to_owned();
        let name = options.check_file.as_ref().ok_or_else(no_file)?;
        let check_file = &self.read_whole(name, input)?.text;
        let data = self.read(filecheck::checked_file(&options), input)?;
        let mut report = Report::default();
        if let Err(error) = filecheck::check(check_file, &data.text, &options, &mut report) {
            report.diagnostics.push(error);
        }
        // What is found in part of a text is in the whole; what is missing may be in the rest.
        let forbids = report.checks.iter().any(|it| it.span.is_none() || it.name.contains("-NOT"));
        if let Some(reason) = data.unseen().filter(|_| forbids || !report.succeeded()) {
            return Err(reason.to_owned().into());
        }
        if let Some(limit) = report.diagnostics.iter().find(|it| is_own_limit(&it.message)) {
            return Err(Unjudged::InDoubt(limit.message.clone()));
        }
        let mut exit =
            Exit { failed: !report.succeeded(), doubt: data.doubt.clone(), ..Exit::default() };
        exit.errors.has_messages = exit.failed || options.verbose;
        let is_about_test = check_file == self.test;
        self.run.checked = String::from_utf8_lossy(&data.text).into_owned();
        self.run.checks = std::mem::take(&mut report.checks);
        if !is_about_test {
            self.run.checks.iter_mut().for_each(|check| check.span = None);
        }
        self.keep_diagnostics(&report, is_about_test);
        Ok(exit)
    }

    pub fn keep_diagnostics(&mut self, report: &Report, is_about_test: bool) {
        for diagnostic in report.diagnostics.iter().filter(|it| it.topic != Topic::Output) {
            let mut kept = diagnostic.clone();
            kept.span.take_if(|_| !is_about_test);
            self.run.diagnostics.push(kept);
        }
    }
}
