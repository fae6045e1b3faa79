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
mod link;
mod problems;
mod query;
mod selection;
mod share;
mod source;
mod views;
mod widgets;

/// What the user has written: all that a link or a draft holds.
#[derive(Clone, Debug, Default, Eq)]
pub struct Work {
    pub ir: std::rc::Rc<str>,
    /// One line of `opt` arguments, as typed.
    pub args: String,
    /// The arguments of `llvm-split` that the Partitions view has set.
    pub split: String,
}

impl PartialEq for Work {
    fn eq(&self, other: &Self) -> bool {
        let Self { ir, args, split } = self;
        query::is_same_text(ir, &other.ir) && (args, split) == (&other.args, &other.split)
    }
}

fn main() {
    yew::Renderer::<app::App>::new().render();
}
