//! The steps that pass the filters, under the headings of the groups that they nest in.

use std::iter::successors;

use wavepass_api::views::{Group, Outcome, Sighting, Step, Timeline};
use yew::prelude::*;

use crate::knobs::{Knob, Knobs};
use crate::names;
use crate::views::Filter;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Step(u32),
    Heading(u32),
}

#[derive(Default)]
pub struct Outline {
    /// Each with how deep it nests.
    pub rows: Vec<(Entry, u8)>,
    pub changes: usize,
}

/// What decides which steps show.
#[derive(Clone, PartialEq)]
pub struct Sieve {
    search: String,
    shows_unchanged: bool,
    open_groups: Vec<u32>,
    filter: Filter,
    /// Present while a line is searched for.
    pub sightings: Option<Vec<Sighting>>,
}

impl Sieve {
    pub fn new(knobs: &Knobs, filter: &Filter, sightings: Option<Vec<Sighting>>) -> Self {
        let open_groups = knobs.text(Knob::OpenGroups).split(',').filter_map(|it| it.parse().ok());
        Self {
            search: knobs.text(Knob::StepSearch).to_lowercase(),
            shows_unchanged: knobs.is_on(Knob::UnchangedSteps),
            open_groups: open_groups.collect(),
            filter: filter.clone(),
            sightings,
        }
    }

    pub fn is_open(&self, group: u32) -> bool {
        self.shows_unchanged || self.open_groups.contains(&group)
    }

    /// The value of [`Knob::OpenGroups`] with one group opened or folded.
    pub fn with_group(&self, group: u32, is_open: bool) -> String {
        let others = self.open_groups.iter().copied().filter(|&other| other != group);
        others
            .chain(is_open.then_some(group))
            .map(|it| it.to_string())
            .collect::<Vec<_>>()
            .join(",")
    }

    fn sighting(&self, step: u32) -> Option<Sighting> {
        let sightings = self.sightings.as_ref()?;
        Some(sightings[sightings.binary_search_by_key(&step, |it| it.step).ok()?])
    }
}

impl Outline {
    pub fn new(timeline: &Timeline, sieve: &Sieve) -> Self {
        // There are far fewer names than steps, so each name is looked at once.
        let words: Vec<&str> = sieve.search.split_whitespace().take(u32::BITS as usize).collect();
        let words_in = |name: &String| {
            let text = format!("{name} {}", names::readable(name)).to_lowercase();
            words.iter().fold(0, |found, word| found << 1 | u32::from(text.contains(word)))
        };
        let found: Vec<u32> =
            timeline.names.iter().filter(|_| !words.is_empty()).map(words_in).collect();
        let is_kept = |name: &String| name == "[module]" || sieve.filter.keeps(name);
        let kept: Vec<bool> = timeline.names.iter().map(is_kept).collect();
        let is_shown = |index: u32, step: &Step| {
            let (pass, unit) = (step.pass as usize, step.unit as usize);
            let is_unfolded = || step.group.map_or(sieve.shows_unchanged, |it| sieve.is_open(it));
            let is_wanted = match sieve.sightings {
                Some(_) => sieve.sighting(index).is_some(),
                None => step.outcome.is_change() || is_unfolded(),
            };
            let has_words = || (found[pass] | found[unit]).count_ones() as usize == words.len();
            is_wanted && kept[unit] && (words.is_empty() || has_words())
        };

        let (mut rows, mut above) = (Vec::new(), Vec::new());
        for (index, step) in (0..).zip(&timeline.steps).filter(|(index, it)| is_shown(*index, it)) {
            if above.last() != step.group.as_ref() {
                let parent = |&group: &u32| timeline.groups[group as usize].parent;
                let mut groups: Vec<u32> = successors(step.group, parent).collect();
                groups.reverse();
                let new = (0..).zip(&groups).filter(|(_, group)| !above.contains(*group));
                rows.extend(new.map(|(depth, &group)| (Entry::Heading(group), depth)));
                above = groups;
            }
            rows.push((Entry::Step(index), above.len() as u8));
        }
        let changes = timeline.steps.iter().filter(|step| step.outcome.is_change()).count();
        Self { rows, changes }
    }

    pub fn step_at(&self, row: usize) -> Option<u32> {
        match self.rows.get(row)? {
            (Entry::Step(index), _) => Some(*index),
            (Entry::Heading(_), _) => None,
        }
    }

    /// The row of the first step that `is_wanted`.
    pub fn find(&self, is_wanted: impl Fn(u32) -> bool) -> Option<usize> {
        (0..self.rows.len()).find(|&row| self.step_at(row).is_some_and(&is_wanted))
    }

    pub fn draw(&self, row: usize, timeline: &Timeline, sieve: &Sieve) -> Html {
        let (entry, depth) = self.rows[row];
        html! {
            <>
                <span class="indent" style={format!("--depth: {depth}")} />
                {match entry {
                    Entry::Step(index) => step_row(index, timeline, sieve.sighting(index)),
                    Entry::Heading(group) => heading(group, timeline, sieve.is_open(group)),
                }}
            </>
        }
    }
}

fn heading(group: u32, timeline: &Timeline, is_open: bool) -> Html {
    let Group { kind, unit, steps, changes, .. } = timeline.groups[group as usize];
    let sign = if is_open { "▾" } else { "▸" };
    let action = if is_open { "Fold" } else { "Show" };
    html! {
        <>
            <code>{format!("{sign} {} ", timeline.name(kind))}{names::view(timeline.name(unit))}</code>
            <span title={format!("{changes} of its {steps} steps changed the IR. {action} the others.")}>
                {format!("{changes} of {steps}")}
            </span>
        </>
    }
}

fn step_row(index: u32, timeline: &Timeline, sighting: Option<Sighting>) -> Html {
    let step = timeline.steps[index as usize];
    let effect = match (sighting, step.outcome, step.growth) {
        (Some(sighting), ..) => if sighting.appears { "appears" } else { "goes" }.to_owned(),
        (_, Outcome::Unchanged, _) => "no change".to_owned(),
        (_, Outcome::Absent, _) => "absent".to_owned(),
        (_, Outcome::FirstDump, _) => "first dump".to_owned(),
        (_, Outcome::Changed, 0) => "±0".to_owned(),
        (_, Outcome::Changed, growth) => format!("{growth:+}"),
    };
    let meaning = match step.outcome {
        Outcome::Absent => Some("LLVM runs this pass here. wavepass does not have it."),
        Outcome::Changed if sighting.is_none() => Some("Instructions gained or lost"),
        _ => None,
    };
    let pass = timeline.name(step.pass);
    html! {
        <>
            <span class="number">{index + 1}</span>{" "}
            <code class={classes!(step.outcome.is_change().then_some("strong"))} title={pass.to_owned()}>
                {pass}
            </code>{" "}
            <code class={classes!("unit", step.group.map(|_| "visually-hidden"))}>
                {names::view(timeline.name(step.unit))}
            </code>{" "}
            <span class="effect" title={meaning}>{effect}</span>{" "}
            <span class="time">{step.microseconds.filter(|_| step.outcome != Outcome::Absent).map(duration)}</span>
        </>
    }
}

/// Browsers round their clocks to a tenth of a millisecond.
pub fn duration(microseconds: u32) -> String {
    match microseconds.saturating_add(50) / 100 {
        0 => "<0.1 ms".to_owned(),
        tenths => format!("{}.{} ms", tenths / 10, tenths % 10),
    }
}
