//! One run of a tool: the input and the arguments.

use serde::{Deserialize, Serialize};

/// The most bytes of input that the engine takes when it runs as WebAssembly.
pub const BROWSER_INPUT_LIMIT: usize = 64 << 20;

/// One run of a tool on one module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Request {
    /// The input, as it was saved or pasted: text or bitcode.
    #[serde(with = "serde_bytes")]
    pub ir: Vec<u8>,
    /// The name in `; ModuleID` and in messages. Without one, it is the input file that
    /// [`args`](Self::args) names, or else `<stdin>`.
    pub file_name: Option<String>,
    /// Whose arguments [`args`](Self::args) are.
    pub tool: Tool,
    /// The arguments, one word each, without the program's name.
    pub args: Vec<String>,
    /// The other files that the arguments name: see
    /// [`Settings::other_files`](crate::Settings::other_files).
    pub files: Vec<InputFile>,
    /// Reads a function that was cut out of its module as if `-allow-incomplete-ir` were given,
    /// with a note, instead of failing.
    pub accept_fragments: bool,
    /// What to compute besides the tool's own output.
    pub extras: Extras,
}

impl Request {
    /// A run of `opt` with these arguments.
    pub fn new(ir: impl Into<Vec<u8>>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { ir: ir.into(), args: args.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// A file that a run reads besides its input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InputFile {
    /// The path as the arguments give it, or `-` for standard input.
    pub name: String,
    /// The contents.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl InputFile {
    /// A file with this path and these contents.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

/// What a request asks for. Most stand for one of LLVM's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tool {
    /// `opt`: runs passes.
    #[default]
    Opt,
    /// `llvm-split`: divides a module into parts.
    Split,
    /// `FileCheck`: the input is the check file, and the text to check is the file `-`.
    #[serde(rename = "filecheck")]
    FileCheck,
    /// `lit`: runs the RUN lines of the input.
    Lit,
    /// `llvm-reduce`: shrinks a module while a condition holds.
    Reduce,
    /// Runs a kernel or a function as the waves of a GPU do.
    Run,
    /// Runs two versions of each function on the same inputs. The second is what the passes make,
    /// or is in the second file that the arguments name.
    Check,
}

/// Results that cost time, and so are computed only on request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Extras {
    /// Fills in [`Report::baseline`](crate::Report::baseline).
    pub baseline: bool,
    /// Fills in [`Report::diff`](crate::Report::diff).
    pub diff: bool,
    /// Reports every remark, and not only those that `-pass-remarks` selects.
    pub all_remarks: bool,
    /// What one of the page's views asks. Only the page's worker heeds it.
    #[doc(hidden)]
    pub question: Option<crate::views::Question>,
    /// Fills in [`Report::commands`](crate::Report::commands).
    pub commands: bool,
    /// Fills in [`Report::bare_input`](crate::Report::bare_input).
    pub bare_input: bool,
}
