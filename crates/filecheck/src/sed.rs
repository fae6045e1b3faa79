//! As much of `sed` as tests use to vary their input: `s` and `d`. Whatever else a script has is an
//! error, so no output differs from the real program's.

use crate::Regex;

/// A replacement can double a line with each command.
const MAX_OUTPUT: usize = 64 << 20;

struct Command {
    pattern: Regex,
    /// `None` deletes the line. The text that matched stands between the pieces.
    replacement: Option<Vec<String>>,
    repeats: bool,
}

pub struct Sed {
    commands: Vec<Command>,
    /// The files to read; none for standard input.
    pub files: Vec<String>,
}

fn lacks(what: &str) -> String {
    format!("wavepass's sed has no '{what}'")
}

/// The text before the next `delimiter` that is not escaped, which `rest` then starts after.
fn take_part(rest: &mut &str, delimiter: char) -> Option<String> {
    let (mut part, mut characters) = (String::new(), rest.chars());
    loop {
        match characters.next()? {
            '\\' => match characters.next()? {
                escaped if escaped == delimiter && !"|+?".contains(escaped) => part.push(escaped),
                escaped => part.extend(['\\', escaped]),
            },
            end if end == delimiter => break,
            plain => part.push(plain),
        }
    }
    *rest = characters.as_str();
    Some(part)
}

/// A basic expression has its operators escaped, where an extended one has its literals.
fn compile(source: &str, is_extended: bool) -> Result<Regex, String> {
    const SWAPPED: &str = "(){}+?|";
    let (mut extended, mut characters) = (String::new(), source.chars());
    while let Some(character) = characters.next() {
        match (character, is_extended) {
            ('\\', _) => match characters.next().unwrap_or('\\') {
                class if class.is_alphanumeric() || "<>".contains(class) => {
                    return Err(lacks(&format!("\\{class}")));
                }
                operator if !is_extended && SWAPPED.contains(operator) => extended.push(operator),
                literal => extended.extend(['\\', literal]),
            },
            ('[', _) => {
                let rest = characters.as_str();
                let start = rest.find(|it| it != '^').unwrap_or(0) + 1;
                let end =
                    rest.get(start..).and_then(|it| it.find(']')).ok_or_else(|| lacks(source))?;
                extended.extend(["[", &rest[..=start + end]]);
                characters = rest[start + end + 1..].chars();
            }
            (literal, false) if SWAPPED.contains(literal) => extended.extend(['\\', literal]),
            _ => extended.push(character),
        }
    }
    Regex::new(&extended)
}

fn pieces(replacement: &str) -> Result<Vec<String>, String> {
    let (mut pieces, mut piece, mut characters) = (Vec::new(), String::new(), replacement.chars());
    while let Some(character) = characters.next() {
        match character {
            '&' => pieces.push(std::mem::take(&mut piece)),
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => piece.push('\n'),
                code if code.is_alphanumeric() => return Err(lacks(&format!("\\{code}"))),
                literal => piece.push(literal),
            },
            _ => piece.push(character),
        }
    }
    pieces.push(piece);
    Ok(pieces)
}

impl Command {
    /// Reads the command that `rest` starts with.
    fn take(rest: &mut &str, is_extended: bool) -> Result<Self, String> {
        let script = *rest;
        let mut characters = script.strip_prefix('s').unwrap_or(script).chars();
        let delimiter = characters.next().ok_or_else(|| lacks(script))?;
        *rest = characters.as_str();
        let pattern = take_part(rest, delimiter).ok_or_else(|| lacks(script))?;
        let replacement = script.starts_with('s').then(|| take_part(rest, delimiter));
        let (flags, after) = rest.split_once(';').unwrap_or((rest, ""));
        *rest = after.trim_start();
        let (replacement, repeats) = match (replacement, flags.trim()) {
            (Some(Some(text)), flags @ ("" | "g")) => (Some(pieces(&text)?), flags == "g"),
            (None, "d") if delimiter == '/' => (None, false),
            _ => return Err(lacks(script)),
        };
        let repeats = repeats && !pattern.starts_with('^');
        Ok(Self { pattern: compile(&pattern, is_extended)?, replacement, repeats })
    }

    /// `None` if the line goes.
    fn apply(&self, mut line: &[u8]) -> Result<Option<Vec<u8>>, String> {
        let mut edited = Vec::new();
        while let Some(found) = self.pattern.find(line)? {
            let Some(pieces) = &self.replacement else { return Ok(None) };
            if self.repeats && found.is_empty() {
                return Err("wavepass's sed does not repeat a pattern that matches nothing".into());
            }
            let pieces: Vec<&[u8]> = pieces.iter().map(String::as_bytes).collect();
            edited.extend([&line[..found.start], &pieces.join(&line[found.clone()])].concat());
            line = &line[found.end..];
            check_length(&edited)?;
            if !self.repeats {
                break;
            }
        }
        edited.extend(line);
        Ok(Some(edited))
    }
}

fn check_length(output: &[u8]) -> Result<(), String> {
    let message = || format!("the output of sed grew past the limit of {} MB", MAX_OUTPUT >> 20);
    (output.len() <= MAX_OUTPUT).then_some(()).ok_or_else(message)
}

impl Sed {
    pub fn new(args: &[String]) -> Result<Self, String> {
        let (mut scripts, mut files, mut is_extended) = (Vec::new(), Vec::new(), false);
        let mut args = args.iter();
        while let Some(word) = args.next() {
            match word.as_str() {
                "-e" => scripts.extend(args.next().cloned()),
                "-E" | "-r" => is_extended = true,
                option if option.starts_with('-') => return Err(lacks(option)),
                _ => files.push(word.clone()),
            }
        }
        if scripts.is_empty() && !files.is_empty() {
            scripts.push(files.remove(0));
        }
        let mut commands = Vec::new();
        for mut script in scripts.iter().map(|script| script.trim()) {
            while !script.is_empty() {
                commands.push(Command::take(&mut script, is_extended)?);
            }
        }
        Ok(Self { commands, files })
    }

    pub fn run(&self, input: &[u8]) -> Result<Vec<u8>, String> {
        let mut output = Vec::with_capacity(input.len());
        'lines: for whole in input.split_inclusive(|&byte| byte == b'\n') {
            let mut line = whole.strip_suffix(b"\n").unwrap_or(whole).to_vec();
            for command in &self.commands {
                let Some(edited) = command.apply(&line)? else { continue 'lines };
                line = edited;
            }
            output.extend(line.into_iter().chain(whole.ends_with(b"\n").then_some(b'\n')));
            check_length(&output)?;
        }
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::Sed;

    fn sed(args: &[&str], input: &str) -> Result<String, String> {
        let args: Vec<String> = args.iter().map(|&word| word.to_owned()).collect();
        Ok(String::from_utf8(Sed::new(&args)?.run(input.as_bytes())?).unwrap())
    }

    #[test]
    fn edits_as_gnu_sed_does() {
        for (args, input, output) in [
            (&["s/A/4/g"][..], "A A\nA", "4 4\n4"),
            (&["-e", "s/A/4/", "-e", "s|4|(&)|"], "A A\n", "(4) A\n"),
            (&["s/f(x)\\+/y/;/^b/d"], "f(x))\nb\n", "y\n"),
            (&["-E", "s/(a|b)+/c/g"], "ab ba\n", "c c\n"),
            (&["s/^.[(]//g"], "a(b(\n", "b(\n"),
        ] {
            assert_eq!(sed(args, input).unwrap(), output, "{args:?}");
        }
    }

    #[test]
    fn refuses_what_it_would_get_wrong() {
        for script in ["s/\\(a\\)/\\1/", "s/\\s//", "1d", "s/a/b/p", "s/x*/y/g", "y/a/b/"] {
            assert!(sed(&[script], "a\n").is_err(), "{script}");
        }
    }
}
