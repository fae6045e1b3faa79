//! What `%` stands for in a RUN line.

use super::features;

const MAX_DEFINITIONS: usize = 1000;
const MAX_LINE_BYTES: usize = 1 << 20;
const NESTING_LIMIT: usize = 64;

/// Stands for `%%` while the rest is replaced. It is no text that a line can hold.
const ESCAPED_PERCENT: &str = "\n";

/// A line with its substitutions made, or why wavepass cannot make them.
type Expansion = Result<String, String>;

/// The `DEFINE:`s so far, oldest first.
#[derive(Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    pub fn define(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = split_definition(text)?;
        if self.0.len() == MAX_DEFINITIONS {
            return Err(format!("it passes wavepass's limit of {MAX_DEFINITIONS} definitions"));
        }
        if self.0.iter().any(|(known, _)| known == name) {
            return Err(format!("{name} is defined already"));
        }
        self.0.push((name.to_owned(), value));
        Ok(())
    }

    pub fn redefine(&mut self, text: &str) -> Result<(), String> {
        let (name, value) = split_definition(text)?;
        let known = self.0.iter_mut().find(|(known, _)| known == name);
        let (_, old) = known.ok_or_else(|| format!("{name} is not defined"))?;
        *old = value;
        Ok(())
    }

    /// Replaces `%if` and `%{name}`. The outer error is one that lit has too.
    pub fn expand(&self, line: &str) -> Result<Expansion, String> {
        let line = line.replace("%%", ESCAPED_PERCENT);
        let chosen = Branches { rest: &line }.text(0)?;
        Ok(chosen.and_then(|line| self.replace_names(line)))
    }

    /// Each is replaced once, newest first, so a value can use only the names defined before it.
    fn replace_names(&self, mut line: String) -> Expansion {
        for (name, value) in self.0.iter().rev() {
            let uses = line.matches(name).count();
            if uses.saturating_mul(value.len()).saturating_add(line.len()) > MAX_LINE_BYTES {
                return Err("with its substitutions, the line passes the limit of 1 MB".to_owned());
            } else if uses > 0 {
                line = line.replace(name, value);
            }
        }
        let mut names = line.match_indices("%{").map(|(at, _)| &line[at + 1..]);
        match names.find(|rest| path_form(rest, "").is_none()) {
            None => Ok(line.replace(ESCAPED_PERCENT, "%%")),
            Some(rest) => {
                let name = rest.split_inclusive('}').next().unwrap_or(rest);
                Err(format!("the test does not define %{name} before it is needed"))
            }
        }
    }
}

fn split_definition(text: &str) -> Result<(&str, String), String> {
    let (name, value) = text.split_once('=').ok_or("a definition is '%{name} = value'")?;
    let name = name.trim();
    let is_sound = name.strip_prefix("%{").and_then(|it| it.strip_suffix('}')).is_some_and(|it| {
        it.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && it.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    });
    if !is_sound {
        return Err(format!("'{name}' is not a name such as %{{name}}"));
    }
    Ok((name, value.trim().replace("%%", ESCAPED_PERCENT)))
}

/// Reads `%if condition %{ ... %} %else %{ ... %}`.
struct Branches<'a> {
    rest: &'a str,
}

impl Branches<'_> {
    /// The text up to the end of the line or, inside a branch, up to its `%}`.
    fn text(&mut self, depth: usize) -> Result<Expansion, String> {
        let mut result = Ok(String::new());
        loop {
            let ends_text =
                |rest: &str| rest.starts_with("%if ") || depth > 0 && rest.starts_with("%}");
            let mut percents = self.rest.match_indices('%').map(|(at, _)| at);
            let end = percents.find(|&at| ends_text(&self.rest[at..])).unwrap_or(self.rest.len());
            let plain;
            (plain, self.rest) = self.rest.split_at(end);
            result = result.map(|text| text + plain);
            let Some(rest) = self.rest.strip_prefix("%if ") else { return Ok(result) };
            let (condition, rest) = rest.split_once("%{").ok_or("an %if has no '%{'")?;
            self.rest = rest;
            let chosen = self.choice(condition, depth + 1)?;
            result = result.and_then(|text| Ok(text + &chosen?));
        }
    }

    fn choice(&mut self, condition: &str, depth: usize) -> Result<Expansion, String> {
        if depth > NESTING_LIMIT {
            return Err(format!("%if nests deeper than wavepass's limit of {NESTING_LIMIT}"));
        }
        let (yes, mut no) = (self.branch(depth)?, Ok(String::new()));
        if let Some(rest) = self.rest.trim_start().strip_prefix("%else") {
            self.rest = rest.trim_start().strip_prefix("%{").ok_or("an %else has no '%{'")?;
            no = self.branch(depth)?;
        }
        Ok(features::evaluate(condition)?.and_then(|holds| if holds { yes } else { no }))
    }

    fn branch(&mut self, depth: usize) -> Result<Expansion, String> {
        let text = self.text(depth)?;
        self.rest = self.rest.strip_prefix("%}").ok_or("a '%{' has no '%}'")?;
        Ok(text)
    }
}

/// Replaces the forms that name the test. `%t` stays, as the name of a file in memory.
pub(super) fn paths(word: &str, path: &str) -> String {
    let (mut result, mut rest) = (String::new(), word);
    while let Some((before, after)) = rest.split_once('%') {
        let value;
        (value, rest) = path_form(after, path).unwrap_or(("%", after));
        result.extend([before, value]);
    }
    result + rest
}

/// The value of the form that `text`, which follows a `%`, starts with, and the text after it.
fn path_form<'a>(text: &'a str, path: &'a str) -> Option<(&'a str, &'a str)> {
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    let forms: [(&[&str], &str); 7] = [
        (&["%"], "%"),
        (&["s", "/s", "{s:real}", "{/s:real}"], path),
        (&["S", "p", "/S", "/p", "{S:real}", "{/S:real}"], folder),
        (&["/t", "{t:real}", "{/t:real}"], "%t"),
        (&["basename_t", "{s:basename}", "{t:stem}"], name),
        (&["{fs-sep}"], "/"),
        (&["{pathsep}"], ":"),
    ];
    forms.into_iter().find_map(|(spellings, value)| {
        spellings.iter().find_map(|spelling| Some((value, text.strip_prefix(spelling)?)))
    })
}
