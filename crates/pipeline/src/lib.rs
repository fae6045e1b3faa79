//! What every pass stands on: its entry, its context, and the pipeline that runs it.

mod context;
mod entry;
mod error;
mod host;
pub mod llvm_names;
mod options;
mod parameters;
mod remark;
mod shared_switches;
pub mod suggest;
pub mod syntax;

pub use wavepass_analysis::Preserved;

pub use self::context::{Context, Message, PassResult};
pub use self::entry::{AnalysisEntry, Constructor, FunctionPass, ModulePass, PassEntry};
pub use self::error::PipelineError;
pub use self::host::{Event, Host, Step, ValuePrinter};
pub use self::llvm_names::Level;
pub use self::options::{Options, Switch, SwitchKind};
pub use self::parameters::Parameters;
pub use self::remark::{Remark, RemarkKind, SourceLocation};
pub use self::shared_switches::*;
pub use self::suggest::closest;
