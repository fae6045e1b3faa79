//! Finds the commands in a text: lit's RUN lines, and `opt` commands that were pasted with it.

use std::ops::Range;

use crate::shell::{self, Pipeline};

/// A command, with its continuation lines joined.
#[derive(Debug)]
pub struct Line {
    pub place: Range<usize>,
    pub text: String,
    /// Whether it is a RUN line, and not a pasted command.
    pub is_run: bool,
    /// Whether its last line asks for a continuation that never comes.
    is_open: bool,
}

/// The commands of a text, in order.
pub fn lines(text: &[u8]) -> Vec<Line> {
    let (mut lines, mut end) = (Vec::<Line>::new(), 0);
    for raw in text.split_inclusive(|&byte| byte == b'\n') {
        let place = end..end + raw.trim_ascii_end().len();
        end += raw.len();
        let line = String::from_utf8_lossy(raw);
        let bare = line.trim_start_matches(|c: char| c.is_whitespace() || ";>".contains(c));
        if bare.trim_end() == "END." {
            break;
        }
        let run = line.split_once("RUN:").map(|(_, command)| command);
        let open = lines.last_mut().filter(|last| last.is_open && last.is_run == run.is_some());
        if let Some(last) = open {
            last.place.end = place.end;
            last.append(run.unwrap_or(bare));
        } else if let Some(command) = run.or_else(|| pasted_command(bare)) {
            let mut new =
                Line { place, text: String::new(), is_run: run.is_some(), is_open: false };
            new.append(command);
            lines.push(new);
        }
    }
    lines
}

/// The command on a line such as `$ build/bin/opt -S x.ll` or ``Run `opt -S x.ll` to see it``.
fn pasted_command(line: &str) -> Option<&str> {
    // The page asks after every edit, and nearly every line is IR.
    if !line.contains("opt") && !line.contains("llvm-split") {
        return None;
    }
    let after_prompt = ["$ ", "% ", "# ", ": "].map(|prompt| Some(line.split_once(prompt)?.1));
    let candidates = line.split('`').skip(1).step_by(2).chain([line]);
    candidates.chain(after_prompt.into_iter().flatten()).map(str::trim).find(|command| {
        let mut words = command.split_whitespace();
        let is_ours = |tool| matches!(tool, "opt" | "clspv-opt" | "llvm-split");
        // An option among the first words tells a command from a sentence about opt.
        words.next().map(tool_name).is_some_and(is_ours)
            && words.take(3).any(|word| word.starts_with('-') || word == "\\")
    })
}

/// A program's name without its folder, its version and `.exe`.
pub fn tool_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
    match name.rsplit_once('-') {
        Some((stem, version)) if version.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => name,
    }
}

impl Line {
    fn append(&mut self, part: &str) {
        let part = part.trim();
        self.is_open = part.ends_with('\\');
        self.text += part.strip_suffix('\\').unwrap_or(part).trim_end();
        if self.is_open {
            self.text.push(' ');
        }
    }

    /// The line's pipelines, for the test at `path`.
    pub fn parse(&self, path: &str) -> Result<Vec<Pipeline>, String> {
        if self.is_open {
            return Err("the line ends in a backslash, but nothing continues it".to_owned());
        }
        shell::parse(&self.text, &|word| substitute(word, path))
    }
}

/// Replaces `%s`, `%S`, `%p` and `%%`. `%t` stays, as the name of a file in memory.
fn substitute(word: &str, path: &str) -> String {
    let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let (mut result, mut rest) = (String::new(), word);
    while let Some((before, after)) = rest.split_once('%') {
        let (value, length) = match after.as_bytes().first() {
            Some(b's') => (path, 1),
            Some(b'S' | b'p') => (folder, 1),
            Some(b'%') => ("%", 1),
            _ => ("%", 0),
        };
        result.extend([before, value]);
        rest = &after[length..];
    }
    result + rest
}
