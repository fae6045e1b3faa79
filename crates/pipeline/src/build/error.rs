//! Why a pipeline is refused.

use crate::Level;

/// Why a pipeline cannot run.
#[derive(Debug)]
pub struct PipelineError {
    pub message: String,
    pub hint: Option<String>,
    /// Whether LLVM may well run it, so that the `opt` command is worth showing.
    pub beyond_us: bool,
}

impl PipelineError {
    pub(super) fn new(message: String) -> Self {
        Self { message, hint: None, beyond_us: false }
    }

    pub(super) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(super) fn missing(text: &str) -> Self {
        let message = format!("LLVM 22 has the pass '{text}', but wavepass does not");
        Self { beyond_us: true, ..Self::new(message) }
    }

    pub(super) fn misplaced(text: &str, home: Level) -> Self {
        let message = format!("'{text}' is a {} pass, but stands among smaller ones", home.name());
        Self::new(message).with_hint(format!(
            "the first pass sets the level of a list; wrap the function passes: function(...),{text}"
        ))
    }

    pub(super) fn misplaced_group(text: &str, level: Level) -> Self {
        Self::new(format!("'{text}(...)' cannot stand among {} passes", level.name())).with_hint(
            "lists nest as in cgscc(devirt<4>(function<no-rerun>(loop(...)))), and the first pass sets the level of the outermost",
        )
    }

    pub(super) fn empty_group(text: &str) -> Self {
        Self::new(format!("'{text}' needs a list of passes"))
            .with_hint(format!("write {text}(pass,...)"))
    }

    pub(super) fn no_group(text: &str) -> Self {
        Self::new(format!("'{text}' cannot hold other passes"))
            .with_hint("only module, cgscc, devirt<N>, function, loop and loop-mssa can")
    }
}
