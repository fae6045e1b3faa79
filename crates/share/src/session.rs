//! What a link or a session file holds, and its text: a comment for each field, an empty line,
//! and the input. So a session file is also a file that `opt` reads.

use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

const FILE_MARK: &str = "; wavepass session ";
const FILE_VERSION: &str = "1";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// An empty field is one that is not set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub ir: String,
    /// One line of `opt` arguments, as typed.
    pub args: String,
    /// The arguments of `llvm-split` that the Partitions view has set.
    pub split: String,
    /// The open tab, such as `call-graph`.
    pub view: String,
    /// This and the next two are the selection.
    pub function: String,
    pub step: String,
    pub value: String,
    /// The options of `run` that the Lanes view has set.
    pub launch: String,
    /// What else has been set in the views, as `name=value&name=value`.
    pub knobs: String,
    /// The second module of the Compare view.
    pub other: String,
}

impl Session {
    /// Every field but the input, by the name that it has for ever.
    pub fn fields(&mut self) -> [(&'static str, &mut String); 9] {
        let Self { ir: _, args, split, view, function, step, value, launch, knobs, other } = self;
        [
            ("args", args),
            ("split", split),
            ("view", view),
            ("function", function),
            ("step", step),
            ("value", value),
            ("launch", launch),
            ("knobs", knobs),
            ("other", other),
        ]
    }

    pub fn into_file(self) -> String {
        format!("{FILE_MARK}{FILE_VERSION}\n{}", self.into_text())
    }

    /// `Ok(None)` for any other kind of file.
    pub fn from_file(file: &str) -> Result<Option<Self>, String> {
        let Some(rest) = file.trim_start_matches('\u{FEFF}').strip_prefix(FILE_MARK) else {
            return Ok(None);
        };
        let (version, text) = rest.split_once('\n').unwrap_or((rest, ""));
        let session = match version.trim_end() {
            // Mail or Git has changed every line's end.
            FILE_VERSION if version.ends_with('\r') => Self::from_text(&text.replace("\r\n", "\n")),
            FILE_VERSION => Self::from_text(text),
            later if later.parse::<u32>().is_ok() => {
                return Err(crate::later_version("file", later));
            }
            _ => return Ok(None),
        };
        let damaged = "This session file is damaged. Without its first line, it opens as plain IR.";
        session.map(Some).ok_or_else(|| damaged.to_owned())
    }

    pub(crate) fn into_text(mut self) -> String {
        let mut text = String::new();
        for (name, value) in self.fields().into_iter().filter(|(_, value)| !value.is_empty()) {
            _ = writeln!(text, "; {name}: {}", utf8_percent_encode(value, ESCAPED));
        }
        text + "\n" + &self.ir
    }

    /// A field that this release does not know is ignored, so adding one needs no new version.
    pub(crate) fn from_text(mut text: &str) -> Option<Self> {
        let mut session = Self::default();
        loop {
            let line;
            (line, text) = text.split_once('\n')?;
            if line.is_empty() {
                return Some(Self { ir: text.to_owned(), ..session });
            }
            let (name, value) = line.strip_prefix("; ")?.split_once(": ")?;
            if let Some((_, field)) = session.fields().into_iter().find(|field| field.0 == name) {
                *field = percent_decode_str(value).decode_utf8().ok()?.into();
            }
        }
    }
}
