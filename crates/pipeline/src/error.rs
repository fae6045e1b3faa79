//! Why a pipeline is refused.

/// Why a pipeline cannot run.
#[derive(Debug)]
pub struct PipelineError {
    pub message: String,
    pub hint: Option<String>,
    /// Whether LLVM may well run it, so that the `opt` command is worth showing.
    pub beyond_us: bool,
}

impl PipelineError {
    pub fn new(message: String) -> Self {
        Self { message, hint: None, beyond_us: false }
    }

    pub fn with_hint(self, hint: String) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn missing(text: &str) -> Self {
        let message = format!("LLVM 22 has the pass '{text}', but wavepass does not");
        Self { beyond_us: true, ..Self::new(message) }
    }
}
