//! Puts what the passes said of their decisions on the lines that it concerns.

use rustc_hash::FxHashMap;
use wavepass_api::views::{Answer, Flow, Reason};
use wavepass_ir::{Function, Value};

use crate::passes::explanations::{Explanations, Mention};

pub(super) fn attach(
    explanations: &Explanations,
    function: Function,
    line_of: &FxHashMap<Value, u32>,
    flow: &mut Flow,
) {
    let point = |(mention, text): &(Option<Mention>, String)| {
        let next = mention.as_ref().and_then(|it| line_of.get(&it.value).copied());
        match mention.as_ref().filter(|_| next.is_none()) {
            Some(Mention { label, .. }) => Reason { text: format!("{label} {text}"), next },
            None => Reason { text: text.clone(), next },
        }
    };
    // The function has no line of its own, so its arguments and its first label stand for it.
    let heading = flow.blocks.first().map_or(0..0, |entry| 0..entry.lines.0 + 1);
    for answer in &explanations.answers {
        let lines = match line_of.get(&answer.subject.value) {
            Some(&line) => line..line + 1,
            None if answer.subject.value == function => heading.clone(),
            None => continue,
        };
        for line in lines {
            flow.lines[line as usize].answers.push(Answer {
                pass: answer.pass.to_owned(),
                question: answer.question.to_owned(),
                points: answer.points.iter().map(point).collect(),
            });
        }
    }
}
