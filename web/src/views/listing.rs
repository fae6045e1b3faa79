//! Read-only IR of any length, as a component around `web/glue/listing.ts`.

use std::borrow::Cow;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wavepass_api::views::Finding;
use wavepass_api::{Diff, Report};
use yew::prelude::*;

use crate::glue::{self, to_js};

/// Which text of a report to list.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Output,
    Diff,
    File(usize),
    /// The diff of a step, or that of the outputs of two runs.
    Finding,
    /// The diff where two runs part.
    Parting,
    Printouts,
    /// The output of a reduction.
    Reduced,
    /// What the FileCheck of this RUN line read.
    Checked(usize),
}

impl Part {
    pub fn diff(self, report: &Report) -> Option<&Diff> {
        match (self, &report.finding) {
            (Self::Diff, _) => report.diff.as_ref(),
            (Self::Finding, Some(Finding::Step(diff, ..) | Finding::Compare(_, diff))) => {
                Some(diff)
            }
            (Self::Parting, Some(Finding::Compare(Some(parting), _))) => Some(&parting.diff),
            _ => None,
        }
    }

    pub fn text(self, report: &Report) -> Cow<'_, str> {
        match self {
            Self::Output | Self::Reduced => (&report.output).into(),
            Self::File(index) => (&report.files[index].text).into(),
            Self::Checked(index) => (&report.runs[index].checked).into(),
            Self::Printouts => report.printouts.iter().map(|it| it.text.as_str()).collect(),
            _ => self.diff(report).map_or("", |diff| &diff.text).into(),
        }
    }
}

/// A function, and a row of it as a [`Spot`](crate::selection::Spot) counts them.
pub type Value = (String, i32);

#[derive(Clone, PartialEq)]
pub enum Mark {
    /// The first and the last, from 0.
    Lines(u32, u32),
    Value(Value),
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub part: Part,
    /// Whether a diff is side by side.
    #[prop_or_default]
    pub is_split: bool,
    #[prop_or_default]
    pub mark: Option<Mark>,
    /// Lets the user pick a value, or none.
    #[prop_or_default]
    pub on_pick: Option<Callback<Option<Value>>>,
}

pub struct Listing {
    node: NodeRef,
    listing: Option<glue::Listing>,
    has_new_text: bool,
}

impl Component for Listing {
    type Message = Option<Value>;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { node: NodeRef::default(), listing: None, has_new_text: true }
    }

    fn update(&mut self, context: &Context<Self>, picked: Option<Value>) -> bool {
        if let Some(on_pick) = &context.props().on_pick {
            on_pick.emit(picked);
        }
        false
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let new = context.props();
        self.has_new_text |= !Rc::ptr_eq(&old.report, &new.report)
            || (old.part, old.is_split) != (new.part, new.is_split);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (id, label) = match context.props().part {
            Part::Output => ("output", "Output IR"),
            Part::Diff | Part::Finding | Part::Parting => ("diff", "Changes to the IR"),
            Part::File(_) => ("part", "IR of the part"),
            Part::Printouts => ("printouts", "What the passes printed"),
            Part::Reduced => ("reduced", "Reduced IR"),
            Part::Checked(_) => ("checked", "The checked text"),
        };
        html! {
            <div class="listing" data-testid={id} role="region" aria-label={label} tabindex="0"
                ref={&self.node} />
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { report, part, is_split, mark, on_pick } = context.props();
        let Some(parent) = self.node.cast() else { return };
        let diff = part.diff(report);
        let listing = self.listing.get_or_insert_with(|| {
            let listing = glue::Listing::new(&parent, diff.is_some());
            if on_pick.is_some() {
                let link = context.link().clone();
                let pick = move |name: Option<String>, row| link.send_message(name.zip(row));
                listing.offer_values(&Closure::<dyn Fn(_, Option<i32>)>::new(pick).into_js_value());
            }
            listing
        });
        let has_new_text = std::mem::take(&mut self.has_new_text);
        if has_new_text && *part == Part::Output {
            listing.show_output(&report.output, &Part::Diff.text(report));
        } else if has_new_text {
            let emphasis = diff.map_or(&[][..], |diff| &diff.emphasis);
            let renumbered = diff.filter(|_| *is_split).map_or(&[][..], |diff| &diff.renumbered);
            listing.show(&part.text(report), to_js(&emphasis), to_js(&renumbered), *is_split);
        }
        match mark {
            None => listing.mark(None, 0),
            Some(Mark::Lines(first, last)) => listing.mark(Some(*first), *last),
            Some(Mark::Value((function, row))) => listing.mark_value(function, *row),
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(listing) = &self.listing {
            listing.close();
        }
    }
}
