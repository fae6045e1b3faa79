//! Why a pass did something, or did not. LLVM has no such thing, so the words are ours.

use wavepass_ir::Value;

/// A later answer to the same question on the same subject replaces an earlier one.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// An instruction, the header of a loop, or a function.
    pub subject: Value,
    /// A heading, such as "Why this load was kept".
    pub question: &'static str,
    pub points: Vec<Point>,
}

/// A part of an answer.
#[derive(Clone, Debug)]
pub struct Point {
    /// What the text is about. It is shown before the text, as a link.
    pub value: Option<Value>,
    /// In lower case, and with no full stop.
    pub text: String,
}

impl Explanation {
    pub fn new(subject: impl Into<Value>, question: &'static str) -> Self {
        Self { subject: subject.into(), question, points: Vec::new() }
    }

    pub fn say(mut self, text: impl Into<String>) -> Self {
        self.points.push(Point { value: None, text: text.into() });
        self
    }

    /// `text` goes on from the value, as in "may write to the same bytes".
    pub fn point_at(mut self, value: impl Into<Value>, text: impl Into<String>) -> Self {
        self.points.push(Point { value: Some(value.into()), text: text.into() });
        self
    }
}
