//! Writes a run as a test for LLVM's lit and FileCheck.

use std::fmt::Write;

use super::{Run, absent_from};

/// lit obeys these wherever they stand, even in a name. `DEFINE:` covers `REDEFINE:`.
const LIT_KEYWORDS: [&str; 7] =
    ["RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:", "DEFINE:", "END."];

impl Run<'_> {
    /// Our errors are not in LLVM's words, and a RUN line cannot hold a line break.
    pub fn can_be_a_test(&self) -> bool {
        self.report.succeeded() && !self.command().contains(['\n', '\r'])
    }

    /// A test that expects every line that this run printed.
    pub fn lit_test(&self) -> String {
        let command = self.command().replace('%', "%%");
        let mut body = self.comments_on_command() + "\n" + &without_directives(self.ir) + "\n";

        let (mut runs, mut checks) = (String::new(), String::new());
        let to_stderr = if self.report.output.is_empty() { " 2>&1" } else { " -o /dev/null 2>&1" };
        let printed: String = self.report.printouts.iter().map(|it| it.text.as_str()).collect();
        let remarks: String = self.report.remarks.iter().map(|it| format!("{it}\n")).collect();
        let streams = [
            ("CHECK", &self.report.output, ""),
            ("PRINT", &printed, to_stderr),
            ("REMARK", &remarks, to_stderr),
        ];
        // Each FileCheck reads the whole test, the others' checks included.
        let quoted = [body.as_str(), &self.report.output, &printed, &remarks].concat();
        for (stem, text, redirect) in streams {
            let prefix = absent_from(&quoted, stem, 'X');
            let lines = check_lines(text, &prefix, redirect.is_empty());
            if lines.is_empty() {
                continue;
            }
            _ = write!(runs, "; RUN: {command} < %s{redirect} | FileCheck --match-full-lines %s");
            if prefix != "CHECK" {
                _ = write!(runs, " --check-prefix={prefix}");
            }
            runs.push('\n');
            checks = checks + "\n" + &lines;
        }
        if runs.is_empty() {
            runs = format!("; RUN: {command} < %s\n");
        }
        body += &checks;
        if LIT_KEYWORDS.iter().any(|keyword| body.contains(keyword)) {
            runs += "; END.\n";
        }
        runs + &body
    }
}

/// A module must match line after line. Messages may have others, such as warnings, between them.
fn check_lines(text: &str, prefix: &str, is_module: bool) -> String {
    let names_the_file =
        |line: &&str| line.starts_with("; ModuleID = ") || line.starts_with("source_filename = ");
    let (mut checks, mut is_unordered) = (String::new(), false);
    for line in text.trim_end().lines().filter(|line| !names_the_file(line)).map(str::trim_end) {
        let follows = is_module && !checks.is_empty();
        // Before a function's first block, LLVM lists what diverges in the order of its heap.
        is_unordered &= !line.starts_with("BLOCK ") && line != "ALL VALUES UNIFORM";
        let kind = match line {
            "" if follows => "-EMPTY",
            "" => continue,
            _ if is_module && line.starts_with("define ") => "-LABEL",
            _ if follows => "-NEXT",
            _ if is_unordered => "-DAG",
            _ => "",
        };
        is_unordered |= !is_module && line.starts_with("UniformityInfo for ");
        let modifier = if line.contains("[[") || line.contains("{{") { "{LITERAL}" } else { "" };
        checks += format!("; {prefix}{kind}{modifier}: {line}").trim_end();
        checks.push('\n');
    }
    checks
}

/// Drops the RUN lines and checks of an input that is itself a test.
fn without_directives(ir: &str) -> String {
    if !ir.contains("RUN:") {
        return ir.to_owned();
    }
    let mut in_string = false;
    let is_kept = |line: &&str| {
        let is_dropped = !in_string && is_directive(line);
        for byte in line.bytes() {
            match byte {
                b'"' => in_string = !in_string,
                b';' if !in_string => break,
                _ => {}
            }
        }
        !is_dropped
    };
    ir.split_inclusive('\n').filter(is_kept).collect::<String>().trim().to_owned()
}

/// A comment that starts with a word such as `GFX9-NEXT:`.
fn is_directive(line: &str) -> bool {
    let comment = line.trim_start().strip_prefix(';').unwrap_or_default();
    comment.trim_start_matches([';', ' ']).split_once(':').is_some_and(|(word, _)| {
        word.starts_with(|c: char| c.is_ascii_uppercase())
            && !word.contains(|c: char| c.is_lowercase() || c == ' ')
            && !["TODO", "FIXME"].contains(&word)
    })
}
