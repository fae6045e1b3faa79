//! Runs pipelines of commands, on files that are kept in memory.

use rustc_hash::FxHashMap;
use wavepass_api::{BROWSER_INPUT_LIMIT, InputFile, Report, Request, RunLine, Severity, Topic};
use wavepass_filecheck::shell::{Command, Pipeline, Sink};

use super::programs::{Call, supported};
use crate::arguments::STANDARD_STREAM;
use crate::{filecheck, render};

/// Why a line did not pass.
pub(super) enum Stop {
    Failed(String),
    Skipped(String),
}

pub(super) struct Machine<'a> {
    test: &'a [u8],
    files: FxHashMap<String, Vec<u8>>,
}

/// What a program leaves behind.
#[derive(Default)]
struct Exit {
    failed: bool,
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl<'a> Machine<'a> {
    pub fn new(path: &str, test: &'a [u8], others: &[InputFile]) -> Self {
        let others = others.iter().map(|file| (file.name.clone(), file.bytes.clone()));
        Self { test, files: others.chain([(path.to_owned(), test.to_vec())]).collect() }
    }

    pub fn line(&mut self, pipelines: &[Pipeline], run: &mut RunLine) -> Result<(), Stop> {
        if pipelines.is_empty() {
            return Err(Stop::Skipped("the line is empty".to_owned()));
        }
        let outcome = pipelines.iter().try_for_each(|pipeline| self.pipeline(pipeline, run));
        if let Err(Stop::Skipped(_)) = outcome {
            pipelines.iter().flatten().for_each(|command| self.forget_results(command));
        }
        outcome
    }

    /// Later lines must not check an old `%t` in place of the one that was never written.
    fn forget_results(&mut self, command: &Command) {
        let mut names = Vec::new();
        for sink in [&command.output, &command.errors] {
            if let Sink::File { name, .. } = sink {
                names.push(name.as_str());
            }
        }
        let words = &command.words;
        names.extend(words.windows(2).filter(|it| it[0] == "-o").map(|it| it[1].as_str()));
        names.extend(words.iter().filter_map(|word| word.strip_prefix("-o=")));
        for name in names {
            self.files.remove(name);
        }
    }

    /// As under lit, a pipeline fails if any of its commands does.
    fn pipeline(&mut self, pipeline: &[Command], run: &mut RunLine) -> Result<(), Stop> {
        let mut piped = Vec::new();
        for command in pipeline {
            let mut input = std::mem::take(&mut piped);
            if let Some(name) = &command.input {
                input = self.read(name, &input)?.to_vec();
            }
            let call = Call::new(&command.words);
            let exit = self.call(&call, &input, run)?;
            if exit.failed != call.is_negated {
                let what = if exit.failed { "failed" } else { "succeeded, but stands after 'not'" };
                return Err(Stop::Failed(format!("{} {what}", call.program)));
            }
            let streams = [(&command.errors, exit.errors), (&command.output, exit.output)];
            for (sink, _) in &streams {
                if let Sink::File { name, append: false } = sink {
                    self.files.remove(name);
                }
            }
            for (sink, bytes) in streams {
                match sink {
                    Sink::Pipe => piped.extend(bytes),
                    Sink::File { name, .. } if name != "/dev/null" => {
                        append(self.files.entry(name.clone()).or_default(), &bytes)?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn read<'b>(&'b self, name: &str, input: &'b [u8]) -> Result<&'b [u8], Stop> {
        match (name, self.files.get(name)) {
            (STANDARD_STREAM, _) => Ok(input),
            ("/dev/null", _) => Ok(&[]),
            (_, Some(bytes)) => Ok(bytes),
            (_, None) => {
                Err(Stop::Skipped(format!("it reads '{name}', which no line has written")))
            }
        }
    }

    fn call(&mut self, call: &Call, input: &[u8], run: &mut RunLine) -> Result<Exit, Stop> {
        let is_option = |word: &&String| word.starts_with('-') && *word != STANDARD_STREAM;
        let mut exit = Exit::default();
        match (call.program, call.args) {
            ("FileCheck", args) => return self.filecheck(args, input, run),
            ("rm", names) => names.iter().for_each(|name| drop(self.files.remove(name))),
            (program @ ("cat" | "count" | "diff"), args)
                if let Some(option) = args.iter().find(is_option) =>
            {
                return Err(Stop::Skipped(format!("wavepass's {program} has no '{option}'")));
            }
            ("cat", []) => exit.output = input.to_vec(),
            ("cat", names) => {
                for name in names {
                    append(&mut exit.output, self.read(name, input)?)?;
                }
            }
            ("count", [lines]) => {
                exit.failed = lines.parse() != Ok(memchr::memchr_iter(b'\n', input).count());
            }
            ("diff", [a, b]) => exit.failed = self.read(a, input)? != self.read(b, input)?,
            _ => return self.engine(call, input, run),
        }
        Ok(exit)
    }

    fn filecheck(&self, args: &[String], input: &[u8], run: &mut RunLine) -> Result<Exit, Stop> {
        let options = filecheck::options(args).map_err(|error| Stop::Failed(error.message))?;
        let no_file = || Stop::Failed("FileCheck is given no check file".to_owned());
        let check_file = self.read(options.check_file.as_ref().ok_or_else(no_file)?, input)?;
        let text = self.read(filecheck::checked_file(&options), input)?;
        let mut report = Report::default();
        if let Err(error) = filecheck::check(check_file, text, &options, &mut report) {
            report.diagnostics.push(error);
        }
        run.checked = String::from_utf8_lossy(text).into_owned();
        run.checks = std::mem::take(&mut report.checks);
        if check_file != self.test {
            run.checks.iter_mut().for_each(|check| check.span = None);
        }
        Ok(exit(report, "FileCheck", check_file == self.test, run))
    }

    fn engine(&mut self, call: &Call, input: &[u8], run: &mut RunLine) -> Result<Exit, Stop> {
        let (tool, args) = call.on_engine().map_err(Stop::Skipped)?;
        let arguments = supported(tool, &args).map_err(Stop::Skipped)?;
        let name = arguments.input_file();
        let mut request = Request::new(self.read(name.unwrap_or(STANDARD_STREAM), input)?, args);
        request.tool = tool;
        let mut report = crate::run(&request);

        let output_file = arguments.output().map(str::to_owned);
        let output_file = output_file.or_else(|| call.default_output(name?));
        let mut output = std::mem::take(&mut report.output).into_bytes();
        if let Some(name) = output_file.filter(|it| it != STANDARD_STREAM && !output.is_empty()) {
            self.files.insert(name, std::mem::take(&mut output));
        }
        for file in report.files.drain(..) {
            match file.name.as_str() {
                STANDARD_STREAM => output.extend(file.text.into_bytes()),
                _ => drop(self.files.insert(file.name, file.text.into_bytes())),
            }
        }
        Ok(Exit { output, ..exit(report, name.unwrap_or("<stdin>"), request.ir == self.test, run) })
    }
}

/// Hands a report's diagnostics to the line, and writes what LLVM's program would have said.
fn exit(mut report: Report, input_name: &str, is_about_test: bool, run: &mut RunLine) -> Exit {
    for mut diagnostic in report.diagnostics.iter().filter(|it| it.topic != Topic::Output).cloned()
    {
        diagnostic.span.take_if(|_| !is_about_test);
        run.diagnostics.push(diagnostic);
    }
    report.diagnostics.retain(|it| it.severity != Severity::Note && it.topic != Topic::Partial);
    let errors = render::messages(&report, input_name).into_bytes();
    Exit { failed: !report.succeeded(), output: Vec::new(), errors }
}

fn append(file: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Stop> {
    if file.len() + bytes.len() > BROWSER_INPUT_LIMIT {
        let limit = BROWSER_INPUT_LIMIT >> 20;
        return Err(Stop::Failed(format!("a file in memory grew past the limit of {limit} MB")));
    }
    file.extend_from_slice(bytes);
    Ok(())
}
