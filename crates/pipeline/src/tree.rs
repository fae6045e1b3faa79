//! A pipeline as a tree of passes and of the managers around them.

use std::borrow::Cow;
use std::fmt;

use crate::entry::Run;
use crate::{Level, PassEntry};

/// A pipeline that is ready to run. It displays as `-print-pipeline-passes` shows it.
#[derive(Default)]
pub struct Pipeline {
    pub(crate) nodes: Vec<Node>,
    pub(crate) lacks_target: bool,
}

/// The passes in a list are all of that list's level.
pub(crate) enum Node {
    Pass(Instance),
    Nested(Nested),
}

/// A pass at one place in a pipeline.
pub(crate) struct Instance {
    /// `None` for `require<>` and `invalidate<>`, which never touch the IR.
    pub entry: Option<&'static PassEntry>,
    /// The name with its parameters, as the pipeline has it.
    pub text: String,
    /// The same with every default spelt out.
    pub in_full: String,
    /// What LLVM's options call it.
    pub name: Cow<'static, str>,
    pub class: Cow<'static, str>,
    pub is_required: bool,
    pub run: Run,
}

/// A manager, which runs its list on each smaller unit.
pub(crate) struct Nested {
    pub manager: Manager,
    pub nodes: Vec<Node>,
    /// What a loop manager runs first, to give loops their standard form.
    pub preparation: Vec<Node>,
    /// Whether the list was written out. A lone pass in a list of a larger level has none.
    pub is_listed: bool,
    /// Whether `-print-pipeline-passes` shows it.
    pub is_printed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manager {
    /// The inliner with what comes before and after it, which can be turned off as one pass.
    Inlining,
    Components,
    /// `devirt<N>`: runs its list up to N times more on a component while it makes calls direct.
    Repeat(u32),
    Functions(FunctionMode),
    Loops {
        keeps_memory_ssa: bool,
    },
    /// Runs its list on a loop that an earlier pass has found worth unswitching again.
    WhenInvited,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FunctionMode {
    /// `eager-inv`: drops a function's analyses once its passes have run.
    pub forgets: bool,
    /// `no-rerun`: passes over a function that has not changed since it was marked as settled.
    pub skips_settled: bool,
}

impl Manager {
    /// The level of the passes in its list.
    pub fn level(self) -> Level {
        match self {
            Self::Inlining => Level::Module,
            Self::Components | Self::Repeat(_) => Level::Cgscc,
            Self::Functions(_) => Level::Function,
            Self::Loops { .. } | Self::WhenInvited => Level::Loop,
        }
    }
}

impl Pipeline {
    /// Whether it holds a default pipeline for a target to which LLVM may add unknown passes.
    pub fn lacks_target(&self) -> bool {
        self.lacks_target
    }

    /// A pass that LLVM prints under a name which it cannot read back.
    pub fn misprinted(&self) -> Option<&str> {
        let mut pending: Vec<&Node> = self.nodes.iter().collect();
        while let Some(node) = pending.pop() {
            match node {
                Node::Pass(pass) if pass.entry.is_some_and(|it| it.goes_by_class) => {
                    return Some(&pass.in_full);
                }
                Node::Nested(nested) => pending.extend(&nested.nodes),
                _ => {}
            }
        }
        None
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, &self.nodes)
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, nodes: &[Node]) -> fmt::Result {
    let printed = nodes.iter().filter(|it| !matches!(it, Node::Nested(it) if !it.is_printed));
    for (index, node) in printed.enumerate() {
        f.write_str(if index == 0 { "" } else { "," })?;
        match node {
            Node::Pass(pass) => f.write_str(&pass.in_full)?,
            Node::Nested(Nested { manager: Manager::Inlining, nodes, .. }) => write_list(f, nodes)?,
            Node::Nested(Nested { manager: it @ Manager::WhenInvited, .. }) => write!(f, "{it}")?,
            Node::Nested(Nested { manager, nodes, .. }) => {
                write!(f, "{manager}(")?;
                write_list(f, nodes)?;
                f.write_str(")")?;
            }
        }
    }
    Ok(())
}

impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Repeat(limit) => return write!(f, "devirt<{limit}>"),
            Self::Inlining => "inliner-wrapper",
            Self::WhenInvited => "extra-simple-loop-unswitch-passes",
            Self::Components => "cgscc",
            Self::Functions(mode) => match (mode.forgets, mode.skips_settled) {
                (false, false) => "function",
                (true, false) => "function<eager-inv>",
                (false, true) => "function<no-rerun>",
                (true, true) => "function<eager-inv;no-rerun>",
            },
            Self::Loops { keeps_memory_ssa: false } => "loop",
            Self::Loops { keeps_memory_ssa: true } => "loop-mssa",
        })
    }
}
