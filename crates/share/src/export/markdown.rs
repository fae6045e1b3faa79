//! Writes a run as a bug report in Markdown.

use std::fmt::Write;

use wavepass_api::{Catalogue, Severity, shell_line};

use super::{Run, absent_from, is_caveat, own_switches};

/// The most characters that GitHub takes in an issue.
pub const LONGEST_ISSUE: usize = 65_536;
/// GitHub takes no attachment whose name ends in `.ll`.
pub const ATTACHMENT: &str = "input.ll.txt";

impl Run<'_> {
    /// The input comes first, so the page reads that if the report is pasted into it. `link` is
    /// absent if none can hold the input.
    pub fn bug_report(&self, catalogue: &Catalogue, link: Option<&str>) -> String {
        let mut text = self.introduction(catalogue);
        text += &section("Input", "llvm", self.ir);
        text += &section("Output", "llvm", &self.report.output);
        text += &section("Messages", "text", &self.messages());
        match link {
            Some(link) => text + "\n[Open in wavepass](<" + link + ">)\n",
            None => text + "\nThe input is too large for a link.\n",
        }
    }

    /// A report that fits an issue, with the input left to [`attachment`](Self::attachment).
    pub fn short_bug_report(&self, catalogue: &Catalogue) -> String {
        let mut text = self.introduction(catalogue);
        _ = write!(text, "\nThe input is attached, as `{ATTACHMENT}`.\n");
        let messages = self.messages();
        let end = messages.floor_char_boundary(LONGEST_ISSUE / 4);
        let title = if end < messages.len() { "The first messages" } else { "Messages" };
        text + &section(title, "text", &messages[..end])
    }

    pub fn attachment(&self) -> String {
        format!("{}\n", self.ir)
    }

    fn introduction(&self, catalogue: &Catalogue) -> String {
        let Catalogue { version, llvm_version, .. } = catalogue;
        let mut text =
            format!("Made with wavepass {version}, which follows LLVM {llvm_version}.\n");
        for caveat in self.caveats() {
            _ = write!(text, "\n> **Note:** {}.\n", escaped(caveat));
        }
        text + &section("Command", "sh", &self.commands())
    }

    fn commands(&self) -> String {
        let (command, own) = (self.command(), own_switches(self.settings));
        if own.is_empty() {
            return format!("{command} < input.ll");
        }
        format!(
            "wavepass {command} {} < input.ll\n# The nearest with LLVM:\n{command} < input.ll",
            shell_line(own)
        )
    }

    fn messages(&self) -> String {
        let mut text: String = self.report.printouts.iter().map(|it| it.text.as_str()).collect();
        for remark in &self.report.remarks {
            _ = writeln!(text, "{remark}");
        }
        let diagnostics = self.report.diagnostics.iter();
        for problem in diagnostics.filter(|it| it.severity != Severity::Note && !is_caveat(it)) {
            if let Some(span) = problem.span.as_ref().filter(|_| !self.is_retargeted()) {
                let line = (span.start.line as usize).saturating_sub(self.skipped_lines);
                _ = write!(text, "input.ll:{line}:{}: ", span.start.column);
            }
            _ = writeln!(text, "{}: {}", problem.severity, problem.message);
        }
        text
    }
}

fn section(title: &str, language: &str, code: &str) -> String {
    if code.is_empty() {
        return String::new();
    }
    let fence = absent_from(code, "```", '`');
    format!("\n### {title}\n\n{fence}{language}\n{}\n{fence}\n", code.trim_end())
}

fn escaped(prose: &str) -> String {
    let mut text = String::new();
    for character in prose.chars() {
        if r"\`*_[]<>&~$".contains(character) {
            text.push('\\');
        }
        text.push(character);
    }
    text
}
