//! Chooses the remarks to report, and writes them as LLVM's YAML.

use std::fmt::Write;

use wavepass_api::{Diagnostic, Topic};
use wavepass_filecheck::Regex;
use wavepass_ir::parse_double;
use wavepass_passes::{Options, Remark, RemarkKind, SourceLocation, Switch};

use crate::arguments::switches::{REMARKS, REMARKS_ANALYSIS, REMARKS_MISSED};

/// The patterns of the three `-pass-remarks` flags.
pub(crate) struct RemarkFilter([Option<Regex>; 3]);

impl RemarkFilter {
    pub fn new(options: &Options) -> Result<Self, Diagnostic> {
        let pattern = |switch: &Switch| {
            let text = options.text(switch).filter(|text| !text.is_empty());
            text.map(Regex::new).transpose().map_err(|error| {
                let message = format!("-{} needs a regular expression: {error}", switch.name);
                Diagnostic::error(Topic::Arguments, message)
            })
        };
        Ok(Self([pattern(&REMARKS)?, pattern(&REMARKS_MISSED)?, pattern(&REMARKS_ANALYSIS)?]))
    }

    pub fn selects(&self, kind: RemarkKind, pass: &str) -> bool {
        self.0[kind as usize]
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(pass.as_bytes()) == Ok(true))
    }
}

/// Appends one YAML document.
pub(crate) fn write_yaml(yaml: &mut String, remark: &Remark, function: &str) {
    let field = |yaml: &mut String, key: &str, value: &str| {
        _ = writeln!(yaml, "{:<16} {value}", format!("{key}:"));
    };
    _ = writeln!(yaml, "--- !{:?}", remark.kind);
    field(yaml, "Pass", &scalar(remark.pass));
    field(yaml, "Name", &scalar(&remark.name));
    if let Some(SourceLocation { file, line, column }) = &remark.location {
        let place = format!("{{ File: {}, Line: {line}, Column: {column} }}", scalar(file));
        field(yaml, "DebugLoc", &place);
    }
    field(yaml, "Function", &scalar(function));
    if !remark.parts.is_empty() {
        yaml.push_str("Args:\n");
    }
    for (key, value) in &remark.parts {
        yaml.push_str("  - ");
        field(yaml, key, &scalar(value));
    }
    yaml.push_str("...\n");
}

/// Quotes a string when LLVM would.
fn scalar(text: &str) -> String {
    if text.chars().any(|c| !c.is_ascii() || c.is_ascii_control() && c != '\t') {
        return format!("\"{}\"", text.chars().map(escape).collect::<String>());
    }
    let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-^., \t".contains(c))
        && !text.starts_with(['-', ','])
        && text.trim() == text
        && !looks_like_another_type(text);
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) }
}

fn escape(c: char) -> String {
    const NAMED: &str = "\\\"\0\x07\x08\t\n\x0B\x0C\r\x1B\u{85}\u{A0}\u{2028}\u{2029}";
    match NAMED.chars().zip(r#"\"0abtnvfreN_LP"#.chars()).find(|&(named, _)| named == c) {
        Some((_, letter)) => format!("\\{letter}"),
        None if c.is_control() && c != '\x7F' => format!("\\x{:02X}", c as u32),
        None => c.to_string(),
    }
}

fn looks_like_another_type(text: &str) -> bool {
    const WORDS: [&str; 5] = ["null", "true", "false", ".nan", ".inf"];
    let in_radix = |prefix, radix| {
        let digits = text.strip_prefix(prefix).filter(|digits| !digits.is_empty());
        digits.is_some_and(|digits| digits.chars().all(|c| c.is_digit(radix)))
    };
    let starts_like_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.is_empty()
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        || in_radix("0x", 16)
        || in_radix("0o", 8)
        || starts_like_number && parse_double(text).is_some()
}

#[cfg(test)]
mod tests {
    use super::scalar;

    #[test]
    fn quotes_as_llvm_does() {
        for plain in ["function", "kernel-info", "solver.cu", "two words", "inf", "0xg"] {
            assert_eq!(scalar(plain), plain);
        }
        for quoted in ["", "in ", "4", "1.5", "0x10", "true", "%a", "a/b.c", ", "] {
            assert_eq!(scalar(quoted), format!("'{quoted}'"));
        }
        assert_eq!(scalar("f'x"), "'f''x'");
        assert_eq!(scalar("é\n\x01\""), r#""é\n\x01\"""#);
    }
}
