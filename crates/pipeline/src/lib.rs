//! What a pass is, how `-passes=` becomes a tree of them, and the managers that run that tree.
//!
//! This crate knows no pass: it is given a [`Registry`]. Nor can it print IR: it asks its [`Host`].
//!
//! Internal to wavepass: the interface may change in any release.

mod build;
mod context;
mod entry;
mod explanation;
mod host;
mod manage;
mod options;
mod parameters;
mod remark;
mod shared_switches;
mod suggest;
mod tree;
mod unit;
mod visits;
mod worklist;

pub use wavepass_analysis::Preserved;

pub use self::build::{PipelineError, Registry};
pub use self::context::{Context, Message, PassResult};
pub use self::entry::{
    AnalysisEntry, ComponentPass, FunctionPass, LoopPass, ModulePass, PassEntry,
};
pub use self::explanation::{Explanation, Point};
pub use self::host::{Event, Host, Step, ValuePrinter};
pub use self::manage::{ALIASES, SWITCHES, Settled};
pub use self::options::{Options, Switch, SwitchKind};
pub use self::parameters::Parameters;
pub use self::remark::{Remark, RemarkKind, SourceLocation};
pub use self::shared_switches::*;
pub use self::suggest::closest;
pub use self::tree::Pipeline;
pub use self::unit::{Level, Unit};
pub use self::visits::{ComponentVisit, LoopVisit};
