//! Read-only IR of any length, as a component around `web/glue/listing.ts`.

use std::rc::Rc;

use wavepass_api::Report;
use yew::prelude::*;

use crate::glue::{self, to_js};

/// Which text of a report to list.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Output,
    Diff,
    File(usize),
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub part: Part,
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
            Part::Diff => ("diff", "Changes to the IR"),
            Part::File(_) => ("part", "IR of the part"),
        };
        html! {
            <div class="listing" data-testid={id} role="region" aria-label={label} tabindex="0"
                ref={&self.node} />
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { report, part } = context.props();
        let Some(parent) = self.node.cast() else { return };
        let create = || glue::Listing::new(&parent, *part == Part::Diff);
        let listing = self.listing.get_or_insert_with(create);
        match (part, &report.diff) {
            (Part::Output, _) => listing.show(&report.output, js_sys::Array::new().into()),
            (Part::File(index), _) => listing.show(&report.files[*index].text, js_sys::Array::new().into()),
            (Part::Diff, Some(diff)) => listing.show(&diff.text, to_js(&diff.emphasis)),
            (Part::Diff, None) => {}
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(listing) = &self.listing {
            listing.close();
        }
    }
}
