//! The part of the shell's syntax that lit tests use. Nothing is expanded, and nothing is run.

use std::iter::Peekable;
use std::str::Chars;

/// Commands joined by `|`, and when they run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub runs: Runs,
    pub pipeline: Vec<Command>,
}

/// What joins a step to those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Runs {
    /// `;`
    #[default]
    Always,
    /// `&&`
    AfterSuccess,
    /// `||`
    AfterFailure,
}

/// A program with its arguments and redirections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<String>,
    /// The file after `<`.
    pub input: Option<String>,
    pub output: Sink,
    pub errors: Sink,
}

/// Where a stream goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sink {
    /// To the next command.
    Pipe,
    #[default]
    Terminal,
    File {
        name: String,
        append: bool,
    },
}

/// Reads the steps of a line. Each word goes through `substitute` once it is
/// cut out, so a file name with spaces or quotes stays one word.
pub fn parse(line: &str, substitute: &dyn Fn(&str) -> String) -> Result<Vec<Step>, String> {
    let fresh = || Command { output: Sink::Pipe, ..Command::default() };
    let mut lexer = Lexer(line.chars().peekable());
    let (mut steps, mut step, mut command) = (Vec::new(), Step::default(), fresh());
    loop {
        let operator = match lexer.token()? {
            Token::Word(word) => {
                command.words.push(substitute(&word));
                continue;
            }
            Token::Operator(operator) => operator,
        };
        if !matches!(operator.as_str(), "" | ";" | "&&" | "||" | "|" | "|&") {
            let target = match lexer.token()? {
                Token::Word(target) if operator.contains(['<', '>']) => substitute(&target),
                _ => return Err(format!("cannot follow the shell's '{operator}' here")),
            };
            command.redirect(&operator, target)?;
            continue;
        }
        if operator == "|&" {
            command.errors = command.output.clone();
        }
        if !command.words.is_empty() {
            step.pipeline.push(std::mem::replace(&mut command, fresh()));
        } else if !(operator.is_empty() && step == Step::default()) {
            return Err("a command is missing".to_owned());
        }
        let runs = match operator.as_str() {
            "|" | "|&" => continue,
            "&&" => Runs::AfterSuccess,
            "||" => Runs::AfterFailure,
            _ => Runs::Always,
        };
        if !step.pipeline.is_empty() {
            steps.push(std::mem::replace(&mut step, Step { runs, pipeline: Vec::new() }));
        }
        if operator.is_empty() {
            return Ok(steps);
        }
    }
}

impl Command {
    fn redirect(&mut self, operator: &str, name: String) -> Result<(), String> {
        let file = Sink::File { name: name.clone(), append: operator.ends_with(">>") };
        match (operator, name.as_str()) {
            ("<", _) => self.input = Some(name),
            (">" | ">>" | "1>" | "1>>", _) => self.output = file,
            ("2>" | "2>>", _) => self.errors = file,
            ("2>&", "1") => self.errors = self.output.clone(),
            (">&" | "1>&", "2") => self.output = self.errors.clone(),
            ("&>" | ">&", _) => (self.output, self.errors) = (file.clone(), file),
            _ => return Err(format!("cannot follow the shell's '{operator}{name}'")),
        }
        Ok(())
    }
}

enum Token {
    Word(String),
    /// Empty at the end of the line.
    Operator(String),
}

struct Lexer<'a>(Peekable<Chars<'a>>);

impl Lexer<'_> {
    fn token(&mut self) -> Result<Token, String> {
        let is_operator = |c: &char| "|&;<>".contains(*c);
        while self.0.next_if(|c| c.is_whitespace()).is_some() {}
        let mut text = String::new();
        let mut ahead = self.0.clone();
        match (ahead.next(), ahead.next()) {
            (None, _) => return Ok(Token::Operator(text)),
            (Some('#'), _) => return Err("only some of lit's shells take '#' for a comment".into()),
            (Some('1' | '2'), Some('>')) => text.extend(self.0.next()),
            _ => {}
        }
        text.extend(std::iter::from_fn(|| self.0.next_if(is_operator)));
        if !text.is_empty() {
            return Ok(Token::Operator(text));
        }
        while let Some(c) = self.0.next_if(|c| !c.is_whitespace() && !is_operator(c)) {
            match c {
                '\'' | '"' => self.quoted(c, &mut text)?,
                '\\' => text.extend(self.0.next()),
                _ => text.push(c),
            }
        }
        Ok(Token::Word(text))
    }

    fn quoted(&mut self, quote: char, text: &mut String) -> Result<(), String> {
        loop {
            match self.0.next().ok_or_else(|| format!("a {quote} is never closed"))? {
                c if c == quote => return Ok(()),
                '\\' if quote == '"' => {
                    text.push(self.0.next_if(|c| matches!(c, '"' | '\\')).unwrap_or('\\'));
                }
                c => text.push(c),
            }
        }
    }
}
