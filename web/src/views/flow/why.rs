//! What the engine knows of the selected line, as chains of linked lines.

use std::iter::successors;

use wavepass_api::views::{Answer, Flows, Line, Reason};
use yew::prelude::*;

use super::picked::{Picked, input_line};
use crate::views::ViewProps;
use crate::widgets::position_link;

/// A longer chain shows its two ends.
const MAX_LINKS: usize = 12;

/// Shows `explained`, or else says how to get an explanation.
pub fn frame(explained: Option<Html>, how: &str) -> Html {
    let hint = || {
        let gain = "why it diverges, why it is flat, which pass made or removed it, and why others left it";
        html!(<p class="hint">{format!("{how} to see {gain}.")}</p>)
    };
    html! {
        <div class="why" data-testid="why" role="status" tabindex="0">
            {explained.unwrap_or_else(hint)}
        </div>
    }
}

pub fn view(flows: &Flows, picked: Picked, props: &ViewProps) -> Html {
    let line = &picked.flow(flows).lines[picked.line];
    let mut rules = Vec::new();
    for (_, rule) in flows.rules.iter().filter(|rule| Some(rule.0) == input_line(line)) {
        rules.extend((!rules.contains(&rule.as_str())).then_some(rule.as_str()));
    }
    let sentence = |start, end: Option<&str>| end.map(|end| format!("{start} {end}. "));
    let rules = Some(rules.join(", ")).filter(|rules| !rules.is_empty());
    html! {
        <>
            <p><code class="subject">{props.filter.line(line.text.trim_start())}</code></p>
            <p>
                {sentence("Made by", line.made_by.as_deref())}
                if let Some(position) = line.position {
                    {"From "}
                    {position_link(&format!("input line {}", position.line), Some(position), &props.on_reveal)}
                    {". "}
                }
                {sentence("Removed by", line.removed_by.as_deref())}
                {sentence("On that line instcombine applied", rules.as_deref())}
                if line.divergent.is_none() && !line.text.ends_with(':') { {"Not divergent."} }
            </p>
            for answer in &line.answers { {answer_view(answer, picked, flows, props)} }
            {links("What took its place", heirs(flows, picked), flows, props)}
            {links("Why it diverges", chain(flows, picked, |line| &line.divergent), flows, props)}
            {links("Why its pointer is flat", flat_access(flows, picked), flows, props)}
            {links("Why it is flat", chain(flows, picked, |line| &line.flat), flows, props)}
        </>
    }
}

fn answer_view(answer: &Answer, picked: Picked, flows: &Flows, props: &ViewProps) -> Html {
    let named = |point: &Reason| Some(Picked { line: point.next? as usize, ..picked });
    html! {
        <>
            <h3>{format!("{} ({})", answer.question, answer.pass)}</h3>
            <ul aria-label={answer.question.clone()}>
                for point in &answer.points {
                    <li>
                        if let Some(named) = named(point) { {line_link(named, flows, props)} }
                        {format!(" {}", point.text)}
                    </li>
                }
            </ul>
        </>
    }
}

fn line_link(picked: Picked, flows: &Flows, props: &ViewProps) -> Html {
    html! {
        <button class="link" onclick={picked.select(flows, props)}>
            <code>{short(&picked.flow(flows).lines[picked.line].text)}</code>
        </button>
    }
}

/// A line, and what is said of it.
type Link<'a> = (Picked, &'a str);

/// What the passes made from a line that they removed.
fn heirs(flows: &Flows, picked: Picked) -> Vec<Link<'_>> {
    let old = &picked.flow(flows).lines[picked.line];
    let mut heirs = Vec::new();
    if !picked.is_after && old.removed_by.is_some() && old.position.is_some() {
        for (line, new) in flows.sides[1].lines.iter().enumerate() {
            if new.made_by.is_some() && new.position == old.position {
                heirs.push((Picked { is_after: true, line }, ""));
            }
        }
    }
    heirs
}

fn flat_access(flows: &Flows, picked: Picked) -> Vec<Link<'_>> {
    let Some(access) = &picked.flow(flows).lines[picked.line].flat_access else {
        return Vec::new();
    };
    let pointer = access.next.map(|line| Picked { line: line as usize, ..picked });
    let rest = pointer.into_iter().flat_map(|pointer| chain(flows, pointer, |line| &line.flat));
    [(picked, access.text.as_str())].into_iter().chain(rest).collect()
}

fn chain(flows: &Flows, start: Picked, reason: fn(&Line) -> &Option<Reason>) -> Vec<Link<'_>> {
    let lines = &start.flow(flows).lines;
    let link = |index: usize| Some((index, reason(&lines[index]).as_ref()?));
    // Flat pointers may derive from each other in a circle.
    let mut is_seen = vec![false; lines.len()];
    successors(link(start.line), |(_, reason)| link(reason.next? as usize))
        .take_while(|(index, _)| !std::mem::replace(&mut is_seen[*index], true))
        .map(|(line, reason)| (Picked { line, ..start }, reason.text.as_str()))
        .collect()
}

fn links(heading: &'static str, links: Vec<Link>, flows: &Flows, props: &ViewProps) -> Html {
    let skipped = MAX_LINKS / 2..links.len().saturating_sub(MAX_LINKS / 2);
    let items = links.iter().enumerate().filter(|(place, _)| !skipped.contains(place));
    html! {
        if !links.is_empty() {
            <h3>{heading}</h3>
            <ol aria-label={heading}>
                for (place, &(picked, text)) in items {
                    <li value={(place + 1).to_string()}>
                        {line_link(picked, flows, props)}
                        {format!(" {text}")}
                    </li>
                }
            </ol>
        }
    }
}

/// The name that a line defines, or else its start.
fn short(text: &str) -> &str {
    let text = text.trim_start();
    text.split_once(" = ").or(text.split_once(',')).map_or(text, |(start, _)| start)
}
