//! Reads the steps of a `-print-after-all` or `-print-changed` log, as text.
//!
//! A dump may hold one function or the whole module, so each function in it is compared with its
//! own last dump, and what stands between functions is left out.

use rustc_hash::FxHashMap;
use wavepass_api::views::{Finding, Outcome, Question, Sighting, Step};

use super::timeline::Recorder;
use crate::diff;

const BANNER: &str = "*** IR ";

/// `None` unless `text` is a log of several steps, and the question is about steps.
pub(super) fn answer(question: &Question, text: &[u8]) -> Option<Finding> {
    let wanted = match *question {
        Question::Timeline | Question::Sightings(_) => None,
        Question::Step(index) => Some(index as usize),
        _ => return None,
    };
    memchr::memmem::find(text, BANNER.as_bytes())?;
    let text = String::from_utf8_lossy(text).replace('\r', "");
    let dumps = dumps(&text);
    if dumps.len() < 2 {
        return None;
    }
    let (mut recorder, mut latest) = (Recorder::default(), FxHashMap::default());
    let mut sightings = Vec::new();
    for (title, body) in dumps {
        let (pass, unit) = title.split_once(" on ").unwrap_or((title, ""));
        let unit = unit.trim_end_matches(" omitted because no change");
        let (mut before, mut after) = (String::new(), String::new());
        for (name, definition) in definitions(body, unit) {
            before += latest.insert(name, definition).unwrap_or_default();
            after += definition;
        }
        let Some(pass) = pass.strip_prefix("Dump After ") else { continue };
        let index = recorder.timeline.steps.len();
        if wanted == Some(index) {
            return Some(Finding::Step(diff::steady(&before, &after), body.to_owned(), Vec::new()));
        }
        let outcome = match before.as_str() {
            _ if before == after => Outcome::Unchanged,
            "" => Outcome::FirstDump,
            _ => Outcome::Changed,
        };
        if let Question::Sightings(text) = question
            && before.contains(text) != after.contains(text)
        {
            sightings.push(Sighting { step: index as u32, appears: after.contains(text) });
        }
        let (pass, unit) = (recorder.name(pass), recorder.name(unit));
        let growth = size(&after) - size(&before);
        let step = Step { pass, unit, group: None, outcome, growth, microseconds: None };
        recorder.timeline.steps.push(step);
    }
    Some(match question {
        Question::Sightings(_) => Finding::Sightings(sightings),
        _ => Finding::Timeline(recorder.timeline),
    })
}

/// What each banner says, and the text below it.
fn dumps(text: &str) -> Vec<(&str, &str)> {
    let (mut dumps, mut end) = (Vec::new(), text.len());
    let mut start = end;
    for line in text.split_inclusive('\n').rev() {
        start -= line.len();
        if let Some(title) = line.trim_start_matches([';', '#', ' ']).strip_prefix(BANNER) {
            let title = title.trim_end_matches(['*', ':', ' ', '\n']);
            dumps.push((title, &text[start + line.len()..end]));
            end = start;
        }
    }
    dumps.reverse();
    dumps
}

/// The functions in a dump, by name. The dump of a loop has none, and stands for itself.
fn definitions<'a>(body: &'a str, unit: &'a str) -> Vec<(&'a str, &'a str)> {
    let (mut found, mut open, mut offset) = (Vec::new(), None, 0);
    for line in body.split_inclusive('\n') {
        if let Some(name) = diff::defined_name(line) {
            open = Some((name, offset));
        }
        offset += line.len();
        if let Some((name, start)) = open.take_if(|_| line.trim_end() == "}") {
            found.push((name, &body[start..offset]));
        }
    }
    if found.is_empty() && !body.trim().is_empty() {
        found.push((unit, body));
    }
    found
}

fn size(text: &str) -> i32 {
    let is_instruction = |line: &&str| {
        line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']', ';']))
    };
    text.lines().filter(is_instruction).count() as i32
}
