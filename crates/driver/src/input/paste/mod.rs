//! The step before the parser: finds the IR in what people paste.
//!
//! The text is always parsed as it stands first, so valid IR is never changed. What is set aside
//! is overwritten with spaces, so every offset stays true to the text as pasted. Only a step
//! of a log may be put together anew, and then the spans lead back.

mod foreign;
mod lines;
mod log;
mod patch;
mod prose;
mod renumbered;
mod spaces;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use wavepass_api::{BROWSER_INPUT_LIMIT, Diagnostic, Dump, Report, Topic};
use wavepass_filecheck::Regex;

use self::lines::{Kind, Line};
use self::log::Log;
pub(crate) use self::patch::keep_new_side;
use crate::input::spans::{Assembly, Spans};

/// The input as UTF-8. Positions refer to this text.
pub(crate) fn decode<'a>(
    input: &'a [u8],
    report: &mut Report,
) -> Result<Cow<'a, [u8]>, Diagnostic> {
    if cfg!(target_family = "wasm") && input.len() > BROWSER_INPUT_LIMIT {
        let limit = BROWSER_INPUT_LIMIT >> 20;
        return Err(error(format!("the input is larger than the browser's limit of {limit} MB"))
            .with_hint("the command line takes larger files"));
    }
    let unit = match input {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return Ok(input.into()),
    };
    let units: Vec<u16> = input[2..].as_chunks().0.iter().copied().map(unit).collect();
    report.diagnostics.push(note("read the input as UTF-16".to_owned()));
    Ok(String::from_utf16_lossy(&units).into_bytes().into())
}

/// Where the modules are, if `text` is Markdown.
pub(crate) fn fenced_modules(text: &[u8]) -> Vec<Range<usize>> {
    let lines = lines::classify(text);
    let bytes =
        |module: Range<usize>| lines[module.start].whole().start..lines[module.end - 1].text.end;
    let is_markdown = lines.iter().any(|line| line.kind == Kind::Fence);
    lines::modules(&lines, false).into_iter().filter(|_| is_markdown).map(bytes).collect()
}

/// `text` up to the end of `part`, with all before that blank.
pub(crate) fn only(text: &[u8], part: Range<usize>) -> Vec<u8> {
    let blank = text[..part.start].iter().map(|&byte| if byte == b'\n' { byte } else { b' ' });
    blank.chain(text[part].iter().copied()).collect()
}

/// How to read a text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading<'a> {
    /// Which dump of a log to read, from 1.
    pub dump: Option<usize>,
    /// Reads the first dump at which this pattern appears or goes.
    pub pattern: Option<&'a str>,
    /// Whether to take the first of several dumps, where the command line would ask.
    pub lenient: bool,
}

/// The IR that a text holds.
pub(crate) struct Found<'a> {
    pub ir: &'a [u8],
    /// Whether it was put together from several dumps, and so may lack what a pass has added.
    pub is_assembled: bool,
}

impl Reading<'_> {
    /// Has `parse` read the IR in `text`, whose places `spans` then gives.
    pub fn parse<T>(
        self,
        text: &[u8],
        spans: &Spans,
        report: &mut Report,
        parse: impl Fn(Found, &mut Report) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut failure = None;
        if self.dump.is_none() && self.pattern.is_none() {
            match parse(Found { ir: text, is_assembled: false }, report) {
                Ok(module) => return Ok(module),
                Err(error) => failure = Some(error),
            }
        }
        foreign::refuse_binary(text)?;
        let mut ir = text.to_vec();
        match (self.find_ir(&mut ir, spans, report)?, failure) {
            (Some(assembly), _) => {
                parse(Found { ir: spans.follow(assembly), is_assembled: true }, report)
            }
            (None, Some(error)) if ir == text => Err(error),
            (None, _) => parse(Found { ir: &ir, is_assembled: false }, report),
        }
    }

    /// Blanks all but one module, unless that has to be put together from several dumps.
    fn find_ir(
        self,
        ir: &mut [u8],
        spans: &Spans,
        report: &mut Report,
    ) -> Result<Option<Assembly>, Diagnostic> {
        let mut set_aside = spaces::replace(ir);
        let is_diff = keep_new_side(ir);
        set_aside.extend(is_diff.then_some("the old side of a diff"));
        let mut lines = lines::classify(ir);
        let steps = &lines::modules(&lines, is_diff);
        if steps.is_empty() {
            foreign::refuse_text(ir)?;
        } else {
            steps.iter().for_each(|step| prose::mark_around(&mut lines[step.clone()], ir));
            let log = Log { text: ir, lines: &lines, steps };
            let step = self.choose(&log, spans, report)?;
            if let Some((assembly, base)) = log.assemble(step) {
                report.diagnostics.push(assembled_from(base));
                return Ok(Some(assembly));
            }
            set_aside.extend(keep_only(&steps[step], &lines, ir));
        }
        if !set_aside.is_empty() {
            report.diagnostics.push(note(format!("set aside {}", in_words(&set_aside))));
        }
        Ok(None)
    }

    fn choose(self, log: &Log, spans: &Spans, report: &mut Report) -> Result<usize, Diagnostic> {
        if log.steps.len() == 1 {
            if self.dump.is_some_and(|number| number != 1) || self.pattern.is_some() {
                let message = "there is no dump to choose: the input holds one module";
                report.diagnostics.push(Diagnostic::warning(Topic::Input, message));
            }
            return Ok(0);
        }
        report.dumps.extend(log.steps.iter().map(|step| {
            let heading = &log.lines[step.start.saturating_sub(1)];
            let mut dump = Dump::default();
            dump.span = spans.of_range(heading.text.clone());
            dump.title =
                heading.title(log.text).unwrap_or_else(|| format!("Line {}", step.start + 1));
            dump
        }));
        let step = match self.pattern {
            Some(pattern) => Some(search(log, pattern, report)?),
            None => {
                self.dump.or(self.lenient.then_some(1)).and_then(|number| number.checked_sub(1))
            }
        };
        let step = step
            .filter(|&step| step < log.steps.len())
            .ok_or_else(|| ask_for_a_dump(&report.dumps))?;
        report.dumps[step].chosen = true;
        Ok(step)
    }
}

fn search(log: &Log, pattern: &str, report: &mut Report) -> Result<usize, Diagnostic> {
    let regex = Regex::strict(pattern).map_err(|why| {
        Diagnostic::error(Topic::Arguments, format!("'{pattern}' is no regular expression: {why}"))
    })?;
    let (step, appears) =
        log.first_change(&mut |line| regex.is_match(line) == Ok(true)).ok_or_else(|| {
            error(format!("'{pattern}' neither appears nor goes after the first dump"))
        })?;
    let (verb, title) = (if appears { "appears" } else { "goes" }, &report.dumps[step].title);
    report
        .diagnostics
        .push(note(format!("'{pattern}' first {verb} at dump {}: {title}", step + 1)));
    Ok(step)
}

fn assembled_from(base: usize) -> Diagnostic {
    let message = format!(
        "this dump is not of the whole module, so the rest is from dump {} and those after it",
        base + 1
    );
    note(message).with_hint(
        "LLVM renumbers attributes and metadata in each dump, so those were matched by their \
         instructions, or dropped; a log with -print-module-scope is exact",
    )
}

/// Blanks all but the IR in the lines of `module`, and names what it blanked.
fn keep_only(module: &Range<usize>, lines: &[Line], ir: &mut [u8]) -> Vec<&'static str> {
    let mut set_aside = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_kept = module.contains(&index) && line.kind.is_ir();
        let (blank, name) = match line.kind {
            _ if is_kept => (line.quote_marks.clone(), "Markdown quote marks"),
            Kind::Fence => (line.whole(), "Markdown fences"),
            Kind::Banner | Kind::Heading => (line.whole(), "IR Dump banners"),
            Kind::Prompt => (line.whole(), "terminal commands"),
            Kind::Message => (line.whole(), "messages from tools"),
            Kind::Entity | Kind::PatchedFile | Kind::Prose | Kind::Other => {
                (line.whole(), "the text around the IR")
            }
        };
        if !ir[blank.clone()].trim_ascii().is_empty() && !set_aside.contains(&name) {
            set_aside.push(name);
        }
        ir[blank].fill(b' ');
    }
    set_aside
}

fn ask_for_a_dump(dumps: &[Dump]) -> Diagnostic {
    const MAX_LISTED: usize = 20;
    let count = dumps.len();
    let mut hint = format!("pick one with -wavepass-dump=N, from 1 to {count}:");
    for (dump, number) in dumps.iter().zip(1..=MAX_LISTED) {
        hint += &format!("\n  {number}: {} (line {})", dump.title, dump.span.start.line);
    }
    if count > MAX_LISTED {
        hint += "\n  ...";
    }
    error(format!("the input holds {count} IR dumps")).with_hint(hint)
}

fn in_words(items: &[&str]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

fn note(message: String) -> Diagnostic {
    Diagnostic::note(Topic::Input, message)
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Topic::Input, message)
}
