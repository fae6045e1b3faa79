//! What the passes need from whoever runs them.

use wavepass_ir::{Function, Inst, Module, Value};

use super::{Message, PassEntry, Remark, RemarkKind};

/// Watches a pipeline and collects what its passes say. It also prints, which this crate cannot.
pub trait Host {
    /// An error stops the run.
    fn observe(&mut self, event: Event, module: &Module) -> Result<(), Message>;

    /// Whether a `-pass-remarks` flag selects these remarks.
    fn selects_remarks(&self, kind: RemarkKind, pass: &str) -> bool;

    /// Whether such a remark would go anywhere, and so is worth building.
    fn wants_remarks(&self, kind: RemarkKind, pass: &str) -> bool;

    fn remark(&mut self, remark: Remark, module: &Module);

    fn warn(&mut self, message: Message);

    fn note(&mut self, message: Message);

    /// Takes what LLVM's pass would write to standard error.
    fn print(&mut self, pass: &str, text: String);

    /// Numbers the unnamed values of `function`, so make one per function and not per value.
    fn printer<'m>(&self, module: &'m Module, function: Function) -> Box<dyn ValuePrinter + 'm>;
}

/// Writes the values of one function as they appear in the module's text.
pub trait ValuePrinter {
    /// `%x`, `@f` or `7`, as LLVM's `printAsOperand` without the type.
    fn operand(&mut self, value: Value) -> String;

    /// `i32 %x`.
    fn typed_operand(&mut self, value: Value) -> String;

    /// The instruction's line, with its two leading spaces and no line feed.
    fn instruction(&mut self, inst: Inst) -> String;
}

/// One pass on one unit of IR.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub entry: &'static PassEntry,
    /// The pass as the pipeline writes it, with its parameters.
    pub text: &'a str,
    /// `None` for a module pass.
    pub function: Option<Function>,
}

/// A moment in the run of a pipeline. A pass that skips an `optnone` function makes no event.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Before(Step<'a>),
    /// `changed` is false if the pass says that it preserved everything.
    After {
        step: Step<'a>,
        changed: bool,
    },
    /// Every pass of a `function(...)` has run on this function.
    FunctionDone(Function),
    /// A `function(...)` has run on every function.
    FunctionsDone,
}
