//! The engine's pictures of the selected function, and the selected line in them.

use wavepass_api::Report;
use wavepass_api::views::{Finding, Flow, Flows, Line};
use yew::prelude::*;

use crate::selection::Spot;
use crate::views::{Action, ViewProps};

pub fn flows(report: &Report) -> Option<&Flows> {
    match &report.finding {
        Some(Finding::Flow(flows)) => Some(flows),
        _ => None,
    }
}

/// A line of [`Flows::sides`].
#[derive(Clone, Copy)]
pub struct Picked {
    pub is_after: bool,
    pub line: usize,
}

impl Picked {
    /// A line of the input is looked for on the side that `prefers_after` names, then on the other.
    pub fn find(flows: &Flows, props: &ViewProps, prefers_after: bool) -> Option<Self> {
        let selection = &props.selection;
        if selection.function.as_ref().is_some_and(|name| *name != flows.function) {
            return None;
        }
        let at_row = |is_after: bool, row: i32| {
            let flow = &flows.sides[usize::from(is_after)];
            let line = usize::try_from(first_label(flow).checked_add(row)?).ok()?;
            (line < flow.lines.len()).then_some(Self { is_after, line })
        };
        let from_input = |(is_after, is_label): (bool, bool), number: u32| {
            let is_it = |it: &Line| {
                it.made_by.is_none()
                    && input_line(it) == Some(number)
                    && it.text.ends_with(':') == is_label
            };
            let line = flows.sides[usize::from(is_after)].lines.iter().rposition(is_it)?;
            Some(Self { is_after, line })
        };
        match selection.value? {
            Spot::Before(row) => at_row(false, row),
            Spot::After(row) => at_row(true, row),
            // An unnamed block shares the place of its first instruction, which is the one meant.
            Spot::Input(number) => [false, true]
                .into_iter()
                .flat_map(|is_label| [(prefers_after, is_label), (!prefers_after, is_label)])
                .find_map(|wanted| from_input(wanted, number)),
        }
    }

    /// The same value on that side, if it is there.
    pub fn on_side(self, is_after: bool, flows: &Flows) -> Self {
        let twin = self.flow(flows).lines[self.line].twin.filter(|_| is_after != self.is_after);
        twin.map_or(self, |line| Self { is_after, line: line as usize })
    }

    pub fn flow(self, flows: &Flows) -> &Flow {
        &flows.sides[usize::from(self.is_after)]
    }

    /// A callback that selects this line, and moves the editor to where it came from.
    pub fn select<T: 'static>(self, flows: &Flows, props: &ViewProps) -> Callback<T> {
        let flow = self.flow(flows);
        let row = self.line as i32 - first_label(flow);
        let mut selection = props.selection.clone();
        selection.function = Some(flows.function.clone());
        selection.value = Some(if self.is_after { Spot::After(row) } else { Spot::Before(row) });
        let position = flow.lines.get(self.line).and_then(|line| line.position);
        props.on_action.reform(move |_| Action::SelectAt(selection.clone(), position))
    }
}

pub fn input_line(line: &Line) -> Option<u32> {
    Some(line.position?.line)
}

fn first_label(flow: &Flow) -> i32 {
    flow.blocks.first().map_or(0, |block| block.lines.0 as i32)
}
