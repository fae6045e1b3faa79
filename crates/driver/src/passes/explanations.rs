//! Keeps the last answer that the passes gave to each question.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use wavepass_api::Diagnostic;
use wavepass_ir::{Def, Module, Origin, Value};
use wavepass_passes::{Explanation, Message};

use crate::input::spans::Spans;

#[derive(Default)]
pub(crate) struct Explanations {
    pub answers: Vec<Answer>,
    places: FxHashMap<(Value, &'static str), usize>,
}

pub(crate) struct Answer {
    pub pass: &'static str,
    pub question: &'static str,
    pub subject: Mention,
    pub points: Vec<(Option<Mention>, String)>,
}

/// A value as it was when a pass spoke of it. It may be gone by the time that it is shown.
pub(crate) struct Mention {
    pub value: Value,
    pub origin: Origin,
    pub label: String,
}

impl Mention {
    fn of(m: &Module, value: Value) -> Self {
        let name = String::from_utf8_lossy(m.name(value));
        let label = match value.def() {
            Def::Inst(inst) if name.is_empty() => match m.called_function(inst) {
                Some(callee) => format!("the call of @{}", String::from_utf8_lossy(m.name(callee))),
                None => format!("the {}", m[inst].op.keyword()),
            },
            Def::Block(_) if name.is_empty() => "the block".to_owned(),
            Def::Arg(_) if name.is_empty() => "the argument".to_owned(),
            Def::Inst(_) | Def::Block(_) | Def::Arg(_) => format!("%{name}"),
            _ if name.is_empty() => "a constant".to_owned(),
            _ => format!("@{name}"),
        };
        Self { value, origin: m.origin(value), label }
    }
}

impl Explanations {
    pub fn add(&mut self, pass: &'static str, explanation: Explanation, m: &Module) {
        let Explanation { subject, question, points } = explanation;
        let points = points.into_iter().map(|it| (it.value.map(|it| Mention::of(m, it)), it.text));
        let answer =
            Answer { pass, question, subject: Mention::of(m, subject), points: points.collect() };
        match self.places.entry((subject, question)) {
            Entry::Occupied(place) => self.answers[*place.get()] = answer,
            Entry::Vacant(place) => {
                place.insert(self.answers.len());
                self.answers.push(answer);
            }
        }
    }

    pub fn notes(&self, spans: &Spans) -> impl Iterator<Item = Diagnostic> {
        // A pass may give one answer for an instruction and for what it became.
        let repeats = |a: &Answer, b: &Answer| {
            (a.question, a.subject.origin) == (b.question, b.subject.origin)
                && a.points.iter().map(|(_, text)| text).eq(b.points.iter().map(|(_, text)| text))
        };
        self.answers.chunk_by(repeats).map(|alike| &alike[0]).map(
            |Answer { pass, question, subject, points }| {
                let mut text = format!("{question} ({pass})");
                for (place, (mention, point)) in points.iter().enumerate() {
                    text += if place == 0 { ": " } else { "; " };
                    if let Some(Mention { origin, label, .. }) = mention {
                        _ = match spans.of_origin(*origin) {
                            Some(span) => write!(text, "{label} (line {}) ", span.start.line),
                            None => write!(text, "{label} "),
                        };
                    }
                    text += point;
                }
                spans.diagnostic(Diagnostic::note, Message::new(text).at(subject.origin))
            },
        )
    }
}
