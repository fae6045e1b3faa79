//! Read-only IR of any length, as a component around `web/glue/listing.ts`.

use std::rc::Rc;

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
}

impl Part {
    pub fn diff(self, report: &Report) -> Option<&Diff> {
        match (self, &report.finding) {
            (Self::Diff, _) => report.diff.as_ref(),
            (Self::Finding, Some(Finding::Step(diff, _) | Finding::Compare(_, diff))) => Some(diff),
            (Self::Parting, Some(Finding::Compare(Some(parting), _))) => Some(&parting.diff),
            _ => None,
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub part: Part,
    /// Whether a diff is side by side.
    #[prop_or_default]
    pub is_split: bool,
}

pub struct Listing {
    node: NodeRef,
    listing: Option<glue::Listing>,
}

impl Component for Listing {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { node: NodeRef::default(), listing: None }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (id, label) = match context.props().part {
            Part::Output => ("output", "Output IR"),
            Part::Diff | Part::Finding | Part::Parting => ("diff", "Changes to the IR"),
            Part::File(_) => ("part", "IR of the part"),
        };
        html! {
            <div class="listing" data-testid={id} role="region" aria-label={label} tabindex="0"
                ref={&self.node} />
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { report, part, is_split } = context.props();
        let Some(parent) = self.node.cast() else { return };
        let diff = part.diff(report);
        let (text, emphasis) = match (part, diff) {
            (_, Some(diff)) => (&diff.text, diff.emphasis.as_slice()),
            (Part::File(index), _) => (&report.files[*index].text, &[][..]),
            _ => (&report.output, &[][..]),
        };
        let create = || glue::Listing::new(&parent, diff.is_some());
        self.listing.get_or_insert_with(create).show(text, to_js(&emphasis), *is_split);
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(listing) = &self.listing {
            listing.close();
        }
    }
}
