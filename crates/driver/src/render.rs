//! Writes a report's messages as LLVM's tools write them to standard error.

use std::fmt::Write;

use wavepass_api::{Diagnostic, Report, Severity, Span, Topic};

pub fn messages(report: &Report, input_name: &str) -> String {
    let mut text = String::new();
    // Most warnings are about reading the input, and an error is what ended the run.
    let is_about_ending =
        |it: &&Diagnostic| it.severity == Severity::Error || it.topic == Topic::Undefined;
    let (errors, others): (Vec<_>, Vec<_>) = report.diagnostics.iter().partition(is_about_ending);
    for diagnostic in others {
        write_diagnostic(&mut text, diagnostic, input_name);
    }
    text += &findings(report);
    for diagnostic in errors {
        write_diagnostic(&mut text, diagnostic, input_name);
    }
    text
}

/// The printouts and the remarks, which are in LLVM's own words.
pub(crate) fn findings(report: &Report) -> String {
    let mut text: String = report.printouts.iter().map(|it| it.text.as_str()).collect();
    for remark in &report.remarks {
        _ = writeln!(text, "{remark}");
    }
    text
}

fn write_diagnostic(text: &mut String, diagnostic: &Diagnostic, input_name: &str) {
    let Diagnostic { severity, message, hint, span, .. } = diagnostic;
    let place = match span {
        Some(Span { start, .. }) => format!("{input_name}:{}:{}", start.line, start.column),
        None => "wavepass".to_owned(),
    };
    _ = writeln!(text, "{place}: {severity}: {}", printable(message));
    if let Some(Span { start, line_text: Some(line), .. }) = span {
        let before = line.char_indices().take_while(|&(at, _)| at + 1 < start.column as usize);
        let indent: String = before.map(|(_, c)| if c == '\t' { c } else { ' ' }).collect();
        _ = writeln!(text, "{}\n{indent}^", printable(line));
    }
    if let Some(hint) = hint {
        _ = writeln!(text, "  hint: {}", printable(hint));
    }
}

/// Keeps the input's control characters from reaching the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{FFFD}")
}
