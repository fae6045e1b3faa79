//! The `wavepass` command: reads a file, hands it to the driver, and writes what comes back.

mod link;
mod lit;
mod reduce;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use wavepass_driver::{InputFile, Report, Request, Settings, Severity, Tool, Topic};

/// A run makes many small allocations, and this is quicker at them than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INPUT_LIMIT_MB: u64 = 256;

const USAGE: &str = "\
LLVM's opt for GPU code.

usage: wavepass COMMAND [ARGUMENT]...

  opt        Run passes on a module; takes the arguments of opt
  split      Divide a module into parts; takes the arguments of llvm-split
  run        Run a kernel lane by lane, and print its buffers
  check      Tell whether passes, or a second file, change what the code does
  filecheck  Check text against CHECK lines; takes the arguments of FileCheck
  lit        Run the RUN lines of tests
  reduce     Shrink a module while a condition holds
  link       Print a link that opens a module on the page

`wavepass COMMAND --help` lists a command's options.
";

fn main() -> ExitCode {
    let mut request = Request::default();
    match run(&mut request) {
        Ok(Ending::Passed) => return ExitCode::SUCCESS,
        Ok(Ending::CheckFailed) => return ExitCode::FAILURE,
        Ok(Ending::Error) => {}
        Err(message) => _ = writeln!(io::stderr(), "wavepass: error: {message}"),
    }
    // These tell a fault that they have found from a search that cannot be made.
    let has_verdict = matches!(request.tool, Tool::FileCheck | Tool::Run | Tool::Check);
    ExitCode::from(if has_verdict { 2 } else { 1 })
}

enum Ending {
    Passed,
    CheckFailed,
    Error,
}

/// An `Err` is a failure that has not been reported yet.
fn run(request: &mut Request) -> Result<Ending, String> {
    let mut words = std::env::args_os().skip(1).map(|word| {
        word.into_string().map_err(|word| format!("the argument {word:?} is not UTF-8"))
    });
    let command = words.next().transpose()?;
    match command.as_deref() {
        Some("opt" | "link") => request.tool = Tool::Opt,
        Some("split") => request.tool = Tool::Split,
        Some("filecheck") => request.tool = Tool::FileCheck,
        Some("run") => request.tool = Tool::Run,
        Some("check") => request.tool = Tool::Check,
        Some("lit") => request.tool = Tool::Lit,
        Some("reduce") => request.tool = Tool::Reduce,
        Some("--version" | "-version" | "-V") => request.args.push("--version".to_owned()),
        Some("--print-passes") => request.args.push("--print-passes".to_owned()),
        Some("--help" | "-help" | "-h" | "help") => {
            return write_stdout(USAGE).map(|()| Ending::Passed);
        }
        Some(other) => return Err(format!("unknown command '{other}'\n\n{}", USAGE.trim_end())),
        None => return Err(format!("no command\n\n{}", USAGE.trim_end())),
    }
    for word in words {
        request.args.push(word?);
    }
    match command.as_deref() {
        Some("lit") => lit::run(&request.args),
        Some("link") => link::run(request),
        _ => run_tool(request),
    }
}

fn run_tool(request: &mut Request) -> Result<Ending, String> {
    // Arguments that cannot be read are reported by the run, which then needs no input.
    let settings = wavepass_driver::settings(request).unwrap_or_default();
    if settings.input_file.is_none() && settings.other_files.iter().any(|name| name == "-") {
        return Err("no check file: standard input can hold only one of the two texts".to_owned());
    }
    if settings.reads_input {
        request.ir = read_input(settings.input_file.as_deref())?;
    }
    for name in &settings.other_files {
        let bytes = read_input(Some(name.as_str()).filter(|&name| name != "-"))?;
        request.files.push(InputFile::new(name, bytes));
    }
    let report = match request.tool {
        Tool::Reduce => reduce::run(request, settings.output_file.as_deref()),
        _ => wavepass_driver::run_for_command_line(request),
    };
    write_report(&report, &settings)?;
    Ok(match report.diagnostics.iter().find(|it| it.severity == Severity::Error) {
        None => Ending::Passed,
        Some(error) if matches!(error.topic, Topic::Check | Topic::Undefined) => {
            Ending::CheckFailed
        }
        Some(_) => Ending::Error,
    })
}

fn read_input(path: Option<&str>) -> Result<Vec<u8>, String> {
    let name = path.unwrap_or("<stdin>");
    let limit = INPUT_LIMIT_MB << 20;
    let too_large = || format!("'{name}' is larger than the limit of {INPUT_LIMIT_MB} MB");
    let unreadable = |error| format!("cannot read '{name}': {error}");

    let mut bytes = Vec::new();
    let source: Box<dyn Read> = match path {
        None => Box::new(io::stdin()),
        Some(path) => {
            let file = File::open(path).map_err(unreadable)?;
            let size = file.metadata().map_err(unreadable)?.len();
            if size > limit {
                return Err(too_large());
            }
            bytes.reserve_exact(size as usize);
            Box::new(file)
        }
    };
    let size = source.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if size as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn write_report(report: &Report, settings: &Settings) -> Result<(), String> {
    let input_name = settings.input_file.as_deref().unwrap_or("<stdin>");
    // With standard error closed there is nowhere to complain.
    _ = io::stderr().write_all(wavepass_driver::messages(report, input_name).as_bytes());
    let output = settings.output_file.as_deref().unwrap_or("-");
    let is_forced = settings.switches.iter().any(|switch| switch == "-f");
    if report.bitcode.iter().any(|(path, _)| path == "-")
        && !is_forced
        && io::stdout().is_terminal()
    {
        let warning = "bitcode is not written to a terminal; -S writes text, and -f forces it";
        _ = writeln!(io::stderr(), "wavepass: warning: {warning}");
        return write_all_or_none(&texts(report).collect::<Vec<_>>());
    }
    let mut files: Vec<_> = texts(report).collect();
    files.extend(report.bitcode.iter().map(|(path, bytes)| (&**path, &**bytes)));
    files.extend((!report.output.is_empty()).then_some((output, report.output.as_bytes())));
    write_all_or_none(&files)
}

fn texts(report: &Report) -> impl Iterator<Item = (&str, &[u8])> {
    report.files.iter().map(|file| (&*file.name, file.text.as_bytes()))
}

/// Opens every file before it changes any, so that a run which cannot write one leaves the others.
fn write_all_or_none(files: &[(&str, &[u8])]) -> Result<(), String> {
    let mut created = Vec::new();
    let opened = files.iter().filter(|(path, _)| *path != "-").try_for_each(|&(path, _)| {
        match fs::metadata(path) {
            Err(_) => File::create(path).map(|_| created.push(path)),
            // The reader of a named pipe would take the first closing for the end.
            Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
            Ok(_) => File::options().append(true).open(path).map(drop),
        }
        .map_err(|error| format!("cannot write '{path}': {error}"))
    });
    let outcome =
        opened.and_then(|()| files.iter().try_for_each(|(path, text)| write_file(path, text)));
    if outcome.is_err() {
        created.into_iter().for_each(|path| drop(fs::remove_file(path)));
    }
    outcome
}

fn write_file(path: &str, text: impl AsRef<[u8]>) -> Result<(), String> {
    if path == "-" {
        return write_stdout(text);
    }
    fs::write(path, text).map_err(|error| format!("cannot write '{path}': {error}"))
}

fn write_stdout(text: impl AsRef<[u8]>) -> Result<(), String> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}
