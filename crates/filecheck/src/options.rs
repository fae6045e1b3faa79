//! FileCheck's arguments.

use crate::directive::is_word_byte;

/// The text of `--help`.
pub const HELP: &str = "\
Checks standard input against the directives in CHECK-FILE.

usage: wavepass filecheck CHECK-FILE [OPTION]...

  --input-file=<file>             Check this file instead
  --check-prefix=<prefix>         Read directives with this prefix (CHECK)
  --check-prefixes=<a,b>          The same, for several prefixes
  --comment-prefixes=<a,b>        The prefixes that start a comment (COM,RUN)
  --allow-unused-prefixes         Accept a prefix that no directive has
  --implicit-check-not=<pattern>  Refuse this pattern between all matches
  --match-full-lines              A match must cover its line
  --strict-whitespace             Tell runs of spaces and tabs apart
  --ignore-case                   Match letters of either case
  --enable-var-scope              Forget variables without a $ at each label
  --allow-empty                   Accept an empty input
  --allow-deprecated-dag-overlap  Let the matches of a DAG group overlap
  -D<name>=<text>, -D#<name>=<n>  Define a variable
  -v, -vv                         Report the checks that pass too
  --dump-input=<when>, --color    Accepted, with a note: wavepass prints no dump
";

/// What FileCheck's arguments say.
#[derive(Debug, Default)]
pub struct Options {
    pub check_file: Option<String>,
    pub input_file: Option<String>,
    pub help: bool,
    pub verbose: bool,
    /// Options that only shape FileCheck's own listing of the input.
    pub cosmetic: Vec<String>,
    pub(crate) prefixes: Vec<String>,
    pub(crate) comment_prefixes: Vec<String>,
    pub(crate) implicit_nots: Vec<String>,
    pub(crate) definitions: Vec<String>,
    pub(crate) allow_unused_prefixes: bool,
    pub(crate) allow_empty: bool,
    pub(crate) allow_dag_overlap: bool,
    pub(crate) full_lines: bool,
    pub(crate) strict_whitespace: bool,
    pub(crate) ignore_case: bool,
    pub(crate) scoped_variables: bool,
}

impl Options {
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let mut options = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word.strip_prefix('-').filter(|rest| !rest.is_empty()) {
                Some(option) => options.add(option.trim_start_matches('-'), &mut words)?,
                None => {
                    if let Some(first) = options.check_file.replace(word.to_owned()) {
                        return Err(format!("two check files: '{first}' and '{word}'"));
                    }
                }
            }
        }
        options.check_prefixes()?;
        Ok(options)
    }

    fn add<'a>(
        &mut self,
        option: &'a str,
        rest: &mut dyn Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        if let Some(definition) = option.strip_prefix('D') {
            self.definitions.push(definition.to_owned());
            return Ok(());
        }
        let (name, given) = option.split_once('=').map_or((option, None), |(a, b)| (a, Some(b)));
        if let Some(flag) = self.flag(name) {
            *flag = match given {
                None | Some("" | "true" | "True" | "TRUE" | "1") => true,
                Some("false" | "False" | "FALSE" | "0") => false,
                Some(other) => return Err(format!("--{name} is true or false, not '{other}'")),
            };
            return Ok(());
        }
        let mut value = || given.or_else(|| rest.next()).ok_or(format!("--{name} needs a value"));
        let list = |text: &'a str| text.split(',').map(str::to_owned);
        match name {
            "check-prefix" => self.prefixes.push(value()?.to_owned()),
            "check-prefixes" => self.prefixes.extend(list(value()?)),
            "comment-prefixes" => self.comment_prefixes.extend(list(value()?)),
            "implicit-check-not" => self.implicit_nots.push(value()?.to_owned()),
            "input-file" => self.input_file = Some(value()?.to_owned()),
            "color" => self.cosmetic.push(name.to_owned()),
            "dump-input" | "dump-input-context" | "dump-input-filter" => {
                self.cosmetic.push(format!("{name}={}", value()?));
            }
            _ => return Err(format!("FileCheck has no option '--{name}'")),
        }
        Ok(())
    }

    fn flag(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "allow-unused-prefixes" => &mut self.allow_unused_prefixes,
            "allow-empty" => &mut self.allow_empty,
            "allow-deprecated-dag-overlap" => &mut self.allow_dag_overlap,
            "match-full-lines" => &mut self.full_lines,
            "strict-whitespace" => &mut self.strict_whitespace,
            "ignore-case" => &mut self.ignore_case,
            "enable-var-scope" => &mut self.scoped_variables,
            "v" | "vv" => &mut self.verbose,
            "h" | "help" => &mut self.help,
            _ => return None,
        })
    }

    fn check_prefixes(&self) -> Result<(), String> {
        let all = self.all_prefixes();
        for (index, (prefix, _)) in all.iter().enumerate() {
            if prefix.is_empty() || !prefix.as_bytes().iter().all(is_word_byte) {
                return Err(format!("the prefix '{prefix}' must be letters, digits, '-' and '_'"));
            }
            if all[..index].iter().any(|(earlier, _)| earlier == prefix) {
                return Err(format!("the prefix '{prefix}' is given twice"));
            }
        }
        Ok(())
    }

    /// Each prefix, and whether it starts a comment.
    pub(crate) fn all_prefixes(&self) -> Vec<(&str, bool)> {
        let mut all = Vec::new();
        for (given, defaults, is_comment) in [
            (&self.prefixes, &["CHECK"][..], false),
            (&self.comment_prefixes, &["COM", "RUN"][..], true),
        ] {
            all.extend(given.iter().map(|prefix| (prefix.as_str(), is_comment)));
            if given.is_empty() {
                all.extend(defaults.iter().map(|&prefix| (prefix, is_comment)));
            }
        }
        all
    }
}
