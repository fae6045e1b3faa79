//! What every pass stands on: its entry, its context, and the pipeline that runs it.

mod context;
mod defaults;
mod entry;
mod host;
mod llvm_names;
mod manager;
mod options;
mod parameters;
mod pipeline;
mod remark;
mod suggest;
mod syntax;

pub use wavepass_analysis::Preserved;

pub use self::context::{Context, Message, PassResult};
pub(crate) use self::entry::AnalysisEntry;
pub use self::entry::{FunctionPass, ModulePass, PassEntry};
pub use self::host::{Event, Host, Step, ValuePrinter};
pub use self::llvm_names::Level;
pub use self::options::{Options, Switch, SwitchKind};
pub use self::parameters::Parameters;
pub use self::pipeline::{Pipeline, PipelineError, level_of};
pub use self::remark::{Remark, RemarkKind, SourceLocation};
pub use self::suggest::closest;
