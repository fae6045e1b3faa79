//! The files and streams of a test, which are kept in memory, and how far each is LLVM's.

use rustc_hash::FxHashMap;
use wavepass_api::{BROWSER_INPUT_LIMIT, InputFile};

/// What a file or a stream holds.
#[derive(Clone, Default)]
pub(super) struct Data {
    /// The text that LLVM's programs would have written too.
    pub text: Vec<u8>,
    /// The module that they would have written as bitcode, as text.
    pub bitcode: Option<Vec<u8>>,
    /// Whether they would also have written messages, in words that are not wavepass's.
    pub has_messages: bool,
    /// Why they might have written something else.
    pub doubt: Option<String>,
}

impl Data {
    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Why LLVM's programs would have written more than [`text`](Self::text).
    pub fn unseen(&self) -> Option<&'static str> {
        if self.bitcode.is_some() {
            Some("it reads the bytes of bitcode, which are not LLVM's (is -S missing?)")
        } else {
            self.has_messages
                .then_some("it reads LLVM's messages, which wavepass words differently")
        }
    }

    /// Fails with the reason that a line cannot be judged.
    pub fn append(&mut self, more: &Self) -> Result<(), String> {
        if self.text.len() + more.text.len() > BROWSER_INPUT_LIMIT {
            let limit = BROWSER_INPUT_LIMIT >> 20;
            return Err(format!("a file in memory grew past the limit of {limit} MB"));
        }
        if self.bitcode.is_some() && more.bitcode.is_some() {
            return Err("it joins two modules of bitcode".to_owned());
        }
        self.text.extend_from_slice(&more.text);
        self.bitcode = self.bitcode.take().or_else(|| more.bitcode.clone());
        self.has_messages |= more.has_messages;
        self.doubt = self.doubt.take().or_else(|| more.doubt.clone());
        Ok(())
    }
}

/// A name maps to `None` once a line that did not run to its end may have written it.
pub(super) struct Files {
    test: String,
    by_name: FxHashMap<String, Option<Data>>,
}

const NOWHERE: &str = "/dev/null";

impl Files {
    pub fn new(path: &str, test: &[u8], others: &[InputFile]) -> Self {
        let others = others.iter().map(|file| (file.name.as_str(), file.bytes.as_slice()));
        let all = others.chain([(path, test), (NOWHERE, b"")]);
        let by_name = all.map(|(name, text)| (name.to_owned(), Some(Data::text(text)))).collect();
        Self { test: path.to_owned(), by_name }
    }

    pub fn read(&self, name: &str) -> Result<&Data, String> {
        match self.by_name.get(name) {
            Some(Some(data)) => Ok(data),
            Some(None) => {
                Err(format!("it reads '{name}', which a line that did not pass may change"))
            }
            None => Err(format!("it reads '{name}', which no line has written")),
        }
    }

    pub fn write(&mut self, name: &str, data: Data) {
        if name != NOWHERE {
            self.by_name.insert(name.to_owned(), Some(data));
        }
    }

    /// A file that is in doubt stays so.
    pub fn append(&mut self, name: &str, more: &Data) -> Result<(), String> {
        match self.by_name.get_mut(name) {
            _ if name == NOWHERE => Ok(()),
            Some(Some(data)) => data.append(more),
            Some(None) => Ok(()),
            None => self
                .by_name
                .entry(name.to_owned())
                .or_default()
                .insert(Data::default())
                .append(more),
        }
    }

    /// A file, or a folder with all that it holds.
    pub fn remove(&mut self, name: &str) {
        let is_inside = |rest: &str| rest.is_empty() || rest.starts_with('/');
        self.by_name.retain(|known, _| !known.strip_prefix(name).is_some_and(is_inside));
    }

    /// Gives up on every file that the command `line` may have changed, had it run.
    ///
    /// A word may be a folder, a prefix or a pattern, and may be joined to an option.
    pub fn distrust(&mut self, line: &str) {
        let spaced = line.replace("%/t", "%t").replace('<', " < ").replace('>', " > ");
        let is_separator = |c: char| c.is_whitespace() || "|&;'\"=,()".contains(c);
        let mut previous = "";
        for word in spaced.split(is_separator).filter(|word| !word.is_empty()) {
            let before = std::mem::replace(&mut previous, word);
            if before == "<" {
                continue;
            } else if word == "%s" && [">", "-o"].contains(&before) {
                self.by_name.insert(self.test.clone(), None);
            }
            let name = word.find("%t").map_or(word, |at| &word[at..]);
            let stem = name.split(['*', '?', '[']).next().unwrap_or(name);
            let is_temporary = stem.starts_with("%t");
            let is_named =
                |known: &String| *known == name || is_temporary && known.starts_with(stem);
            #[expect(clippy::iter_over_hash_type, reason = "each entry is treated on its own")]
            for (known, data) in &mut self.by_name {
                data.take_if(|_| is_named(known) && *known != self.test && known != NOWHERE);
            }
            if is_temporary {
                self.by_name.insert(name.to_owned(), None);
            }
        }
    }
}
