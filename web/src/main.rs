//! The page. It sends requests to the engine's worker and draws the reports; it knows no IR.

mod app;
mod arguments;
mod command;
mod controls;
mod drafts;
mod editor;
mod engine;
mod examples;
mod glue;
mod grade;
mod header;
mod input;
mod knobs;
mod link;
mod names;
mod problems;
mod query;
mod selection;
mod source;
mod splitter;
mod views;
mod widgets;

/// What the user has written. A change to it is saved as a draft.
#[derive(Clone, Debug, Default, Eq)]
pub struct Work {
    pub ir: std::rc::Rc<str>,
    /// One line of `opt` arguments, as typed.
    pub args: String,
    /// The arguments of `llvm-split` that the Partitions view has set.
    pub split: String,
    /// The second module of the Compare view.
    pub other: std::rc::Rc<str>,
}

impl PartialEq for Work {
    fn eq(&self, other: &Self) -> bool {
        let Self { ir, args, split, other: second } = self;
        query::is_same_text(ir, &other.ir)
            && query::is_same_text(second, &other.other)
            && (args, split) == (&other.args, &other.split)
    }
}

fn main() {
    yew::Renderer::<app::App>::new().render();
}
