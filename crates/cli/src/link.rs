//! `wavepass link`: prints a link that opens a module on the page, or writes a session file.

use std::io::{self, Write};

use miniz_oxide::deflate::compress_to_vec_zlib;
use wavepass_driver::{Request, shell_line};
use wavepass_share::{Session, link};

use crate::{Ending, read_input, run_tool, write_file, write_stdout};

const BASE_VARIABLE: &str = "WAVEPASS_BASE";

const USAGE: &str = "\
Prints a link that opens FILE, or standard input, on the page. Nothing is uploaded.

usage: wavepass link [OPTION]... [ARGUMENT OF OPT]... [FILE]

  --base=<address>  Where the page is; by default, the value of WAVEPASS_BASE
  --view=<tab>      The tab to open, such as diff or call-graph
  --session=<file>  Write a file that the page opens, in place of a link
";

pub fn run(request: &mut Request) -> Result<Ending, String> {
    let [base, view, file] = ["base", "view", "session"].map(|name| take(&mut request.args, name));
    let settings = match wavepass_driver::settings(request) {
        Some(settings) if settings.reads_input => settings,
        Some(_) => return write_stdout(USAGE).map(|()| Ending::Passed),
        // The run reports what is wrong with the arguments.
        None => return run_tool(request),
    };
    let input = settings.input_file.as_deref();
    let session = || read_session(input, &request.args, view.unwrap_or_default());
    if let Some(file) = file {
        return write_file(&file, session()?.into_file()).map(|()| Ending::Passed);
    }
    let base = base.or_else(|| std::env::var(BASE_VARIABLE).ok()).filter(|base| !base.is_empty());
    let base = base.ok_or(format!("give the page's address with --base, or in {BASE_VARIABLE}"))?;
    link::check_base(&base)?;
    let advice = "--session=FILE writes a file instead.";
    let address = address(&base, session()?).map_err(|error| format!("{error} {advice}"))?;
    if let Some(warning) = link::warning(&address) {
        _ = writeln!(io::stderr(), "wavepass: warning: {warning} {advice}");
    }
    write_stdout(&(address + "\n")).map(|()| Ending::Passed)
}

fn address(base: &str, session: Session) -> Result<String, String> {
    const BEST: u8 = 9;
    link::address(base, &compress_to_vec_zlib(link::text(session)?.as_bytes(), BEST))
}

/// Removes `--name=value` or `--name value`, with one dash or two, and returns the last value.
fn take(args: &mut Vec<String>, name: &str) -> Option<String> {
    let mut value = None;
    let mut words = std::mem::take(args).into_iter().peekable();
    while let Some(word) = words.next() {
        let option = word.strip_prefix('-').map(|it| it.trim_start_matches('-'));
        match option.and_then(|option| option.strip_prefix(name)) {
            Some("") if words.peek().is_some() => value = words.next(),
            Some(rest) if rest.starts_with('=') => value = Some(rest[1..].to_owned()),
            _ => args.push(word),
        }
    }
    value
}

fn read_session(input: Option<&str>, args: &[String], view: String) -> Result<Session, String> {
    let ir = wavepass_driver::decode(&read_input(input)?, input.unwrap_or("<stdin>"))?;
    let file = args.iter().rposition(|word| word == input.unwrap_or("-"));
    let others = args.iter().enumerate().filter(|&(at, word)| Some(at) != file && word != "--");
    Ok(Session { ir, args: shell_line(others.map(|(_, word)| word)), view, ..Session::default() })
}
