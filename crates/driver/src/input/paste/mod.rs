//! The step before the parser: finds the IR in what people paste.
//!
//! The text is always parsed as it stands first, so valid IR is never changed. What is set aside
//! is overwritten with spaces, so every offset stays true to the text as pasted.

mod foreign;
mod lines;
mod spaces;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use wavepass_api::{BROWSER_INPUT_LIMIT, Diagnostic, Dump, Report, Topic};

use self::lines::{Kind, Line};
use crate::input::spans::Spans;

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
    lines::modules(&lines).into_iter().filter(|_| is_markdown).map(bytes).collect()
}

/// `text` up to the end of `part`, with all before that blank.
pub(crate) fn only(text: &[u8], part: Range<usize>) -> Vec<u8> {
    let blank = text[..part.start].iter().map(|&byte| if byte == b'\n' { byte } else { b' ' });
    blank.chain(text[part].iter().copied()).collect()
}

/// How to read a text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    /// Which dump of a log to read, from 1.
    pub dump: Option<usize>,
    /// Whether to take the first of several dumps, where the command line would ask.
    pub lenient: bool,
}

impl Reading {
    /// Has `parse` read the IR in `text`.
    pub fn parse<T>(
        self,
        text: &[u8],
        report: &mut Report,
        parse: impl Fn(&[u8], &mut Report) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut failure = None;
        if self.dump.is_none() {
            match parse(text, report) {
                Ok(module) => return Ok(module),
                Err(error) => failure = Some(error),
            }
        }
        let ir = self.find_ir(text, report)?;
        match failure {
            Some(error) if ir == text => Err(error),
            _ => parse(&ir, report),
        }
    }

    /// A copy of `text` in which all but one module is blank.
    fn find_ir(self, text: &[u8], report: &mut Report) -> Result<Vec<u8>, Diagnostic> {
        foreign::refuse_binary(text)?;
        let mut ir = text.to_vec();
        let mut set_aside = spaces::replace(&mut ir);
        let lines = lines::classify(&ir);
        let modules = lines::modules(&lines);
        if modules.is_empty() {
            foreign::refuse_text(&ir)?;
        } else {
            let chosen = self.choose(&modules, &lines, text, report)?;
            set_aside.extend(keep_only(chosen, &lines, &mut ir));
        }
        if !set_aside.is_empty() {
            report.diagnostics.push(note(format!("set aside {}", in_words(&set_aside))));
        }
        Ok(ir)
    }

    fn choose<'m>(
        self,
        modules: &'m [Range<usize>],
        lines: &[Line],
        text: &[u8],
        report: &mut Report,
    ) -> Result<&'m Range<usize>, Diagnostic> {
        let count = modules.len();
        if count == 1 {
            if self.dump.is_some_and(|number| number != 1) {
                let message = "-wavepass-dump has no effect: the input holds one module";
                report.diagnostics.push(Diagnostic::warning(Topic::Input, message));
            }
            return Ok(&modules[0]);
        }
        let number = self.dump.or(self.lenient.then_some(1));
        let spans = Spans::new(text);
        report.dumps.extend(modules.iter().zip(1..).map(|(module, this)| {
            let heading = &lines[module.start.saturating_sub(1)];
            let mut dump = Dump::default();
            dump.span = spans.of_range(heading.text.clone());
            dump.title =
                heading.title(text).unwrap_or_else(|| format!("Line {}", module.start + 1));
            dump.chosen = number == Some(this);
            dump
        }));
        let chosen = number.and_then(|number| modules.get(number.checked_sub(1)?));
        chosen.ok_or_else(|| ask_for_a_dump(&report.dumps))
    }
}

/// Blanks all but the IR in the lines of `module`, and names what it blanked.
fn keep_only(module: &Range<usize>, lines: &[Line], ir: &mut [u8]) -> Vec<&'static str> {
    let mut set_aside = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_kept = module.contains(&index) && line.kind.is_ir();
        let (blank, name) = match line.kind {
            _ if is_kept => (line.quote_marks.clone(), "Markdown quote marks"),
            Kind::Fence => (line.whole(), "Markdown fences"),
            Kind::Banner => (line.whole(), "IR Dump banners"),
            Kind::Prompt => (line.whole(), "terminal commands"),
            Kind::Message => (line.whole(), "messages from tools"),
            Kind::Entity | Kind::Prose | Kind::Other => (line.whole(), "the text around the IR"),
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
