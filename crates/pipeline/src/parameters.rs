//! The `<parameters>` of one pass in a pipeline.

use std::str::FromStr;

/// The words in `pass<a;no-b;c=1>`, each of which the pass's registry entry declares.
#[derive(Debug)]
pub struct Parameters<'a> {
    words: Vec<&'a str>,
}

impl<'a> Parameters<'a> {
    /// Splits `text`, or returns the first word that is not among `declared`.
    pub(crate) fn check(text: &'a str, declared: &[&str]) -> Result<Self, &'a str> {
        let words: Vec<&str> = text.split_terminator(';').collect();
        match words.iter().find(|word| !declared.iter().any(|form| has_form(word, form))) {
            Some(unknown) => Err(unknown),
            None => Ok(Self { words }),
        }
    }

    /// The parameters as `-print-pipeline-passes` shows them, with their brackets.
    pub(crate) fn in_full(&self, defaults: Option<&str>) -> String {
        let mut unlisted = self.words.clone();
        let mut words = Vec::new();
        for default in defaults.unwrap_or_default().split_terminator(';') {
            let sets = |word: &&str| default.split('|').any(|it| setting(it) == setting(word));
            words.extend(self.words.iter().copied().rfind(sets).or(default.split('|').next()));
            unlisted.retain(|word| !sets(word));
        }
        words.extend(unlisted.into_iter().filter(|word| !word.contains('=')));
        if words.is_empty() && defaults.is_none() {
            String::new()
        } else {
            format!("<{}>", words.join(";"))
        }
    }

    /// Whether `word` is given.
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// Whichever of `name` and `no-name` comes last, or `default` if there is neither.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        let last = self.words.iter().rfind(|word| word.strip_prefix("no-").unwrap_or(word) == name);
        last.map_or(default, |word| *word == name)
    }

    /// The value of each `name=value`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.words.iter().filter_map(move |word| word.strip_prefix(name)?.strip_prefix('='))
    }

    /// The value of the last `name=N`, or `default` if there is none.
    pub fn number<T: FromStr>(&self, name: &str, default: T) -> Result<T, String> {
        self.values(name).last().map_or(Ok(default), |value| {
            value.parse().map_err(|_| format!("'{name}' needs a whole number, found '{value}'"))
        })
    }
}

/// What `word` sets: `limit` for `limit=3`, and `fast` for `no-fast`.
fn setting(word: &str) -> &str {
    let word = word.strip_prefix("no-").unwrap_or(word);
    word.split_once('=').map_or(word, |(name, _)| name)
}

/// Whether `word` fits a declaration: `name`, `[no-]name` or `name=N`.
fn has_form(word: &str, form: &str) -> bool {
    if let Some(name) = form.strip_prefix("[no-]") {
        return word.strip_prefix("no-").unwrap_or(word) == name;
    }
    match (word.split_once('='), form.split_once('=')) {
        (Some((given, _)), Some((declared, _))) => given == declared,
        _ => word == form,
    }
}

#[cfg(test)]
mod tests {
    use super::Parameters;

    const DECLARED: &[&str] = &["plain", "[no-]fast", "limit=N"];

    #[test]
    fn the_last_word_wins() {
        let given = Parameters::check("fast;limit=1;no-fast;limit=7;plain;", DECLARED).unwrap();
        assert!(given.has("plain"));
        assert!(!given.flag("fast", true));
        assert_eq!(given.number("limit", 0), Ok(7));
    }

    #[test]
    fn names_what_it_cannot_take() {
        for word in ["no-plain", "limit", "fast=1", "other"] {
            assert_eq!(Parameters::check(word, DECLARED).unwrap_err(), word);
        }
        let given = Parameters::check("limit=many", DECLARED).unwrap();
        assert!(given.number("limit", 0).unwrap_err().contains("'many'"));
    }
}
