//! What the passes need from whoever runs them.

use wavepass_ir::{Function, Inst, Module, Type, Value};

use super::{Explanation, Message, PassEntry, Remark, RemarkKind, Unit};

/// Watches a pipeline and collects what its passes say. It also prints, which this crate cannot.
pub trait Host {
    /// An error stops the run.
    fn observe(&mut self, event: Event, module: &Module) -> Result<(), Message>;

    /// Whether a `-pass-remarks` flag selects these remarks.
    fn selects_remarks(&self, kind: RemarkKind, pass: &str) -> bool;

    /// Whether such a remark would go anywhere, and so is worth building.
    fn wants_remarks(&self, kind: RemarkKind, pass: &str) -> bool;

    fn remark(&mut self, remark: Remark, module: &Module);

    /// Whether anyone asks for explanations on `function`. Making one must not change the output.
    fn wants_explanations(&self, function: Function) -> bool;

    /// Call it while the values that it names still exist.
    fn explain(&mut self, explanation: Explanation, module: &Module);

    /// Says that the running pass, which is absent, could have applied.
    fn miss_pass(&mut self);

    fn warn(&mut self, message: Message);

    fn note(&mut self, message: Message);

    /// Takes what LLVM's pass would write to standard error.
    fn print(&mut self, pass: &str, text: String);

    /// As [`print`](Self::print), once the pipeline has ended. A later text of this pass replaces it.
    fn print_at_exit(&mut self, pass: &str, text: String);

    /// Numbers the unnamed values of `function`, so make one per function and not per value.
    fn printer<'m>(&self, module: &'m Module, function: Function) -> Box<dyn ValuePrinter + 'm>;
}

/// Writes the values of one function as they appear in the module's text.
pub trait ValuePrinter {
    /// `%x`, `@f` or `7`, as LLVM's `printAsOperand` without the type.
    fn operand(&mut self, value: Value) -> String;

    fn ty(&mut self, ty: Type) -> String;

    /// `i32 %x`.
    fn typed_operand(&mut self, value: Value) -> String;

    /// The instruction's line, with its two leading spaces and no line feed.
    fn instruction(&mut self, inst: Inst) -> String;

    /// The whole function, with a comment line before each instruction and after each label for
    /// which `note` has one.
    fn annotated(&mut self, function: Function, note: &dyn Fn(Value) -> Option<String>) -> String;
}

/// One pass at one place in a pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// `None` for `require<>` and `invalidate<>`, which never touch the IR.
    pub entry: Option<&'static PassEntry>,
    /// What LLVM's options call it.
    pub name: &'a str,
    pub class: &'a str,
    /// The pass as the pipeline writes it, with its parameters.
    pub text: &'a str,
}

/// A moment in the run of a pipeline. A pass that is skipped makes no event. A unit is `None` once
/// a pass has done away with it, or has put it off until later.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Before(Step<'a>, Unit<'a>),
    /// `changed` is false if the pass says that it preserved everything.
    After {
        step: Step<'a>,
        unit: Option<Unit<'a>>,
        changed: bool,
    },
    /// A manager, which LLVM counts as a pass of this class, has run its list.
    Managed {
        class: &'static str,
        unit: Option<Unit<'a>>,
    },
}
