//! What a running pass can reach.

use std::rc::Rc;

use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::{Analyses, Analysis, Preserved};
use wavepass_ir::{Function, Module, Origin};
use wavepass_target::{CostKind, CostModel, Subtarget};

use super::{FP_CONTRACT, Host, Options};

/// What a pass left intact, or why the run must stop.
pub type PassResult = Result<Preserved, Message>;

/// The fields are public so that a pass can borrow them apart.
pub struct Context<'a> {
    pub module: &'a mut Module,
    pub analyses: Analyses,
    pub aliases: AliasStack,
    pub options: &'a Options,
    /// Takes remarks, warnings and printouts, and turns values into text.
    pub host: &'a mut dyn Host,
}

impl Context<'_> {
    /// Short for [`Analyses::get`].
    pub fn analysis<A: Analysis<Of = Function>>(&mut self, function: Function) -> Rc<A> {
        self.analyses.get(self.module, function)
    }

    /// The costs of the function's target.
    pub fn costs(&self, function: Function, kind: CostKind) -> CostModel {
        let always_fuses = self.options.text(&FP_CONTRACT) == Some("fast");
        CostModel { always_fuses, ..Subtarget::of(self.module, function).costs(function, kind) }
    }
}

/// An error, warning or note from a pass.
#[derive(Clone, Debug)]
pub struct Message {
    /// One line, in lower case and with no full stop.
    pub text: String,
    pub hint: Option<String>,
    pub origin: Origin,
    /// Whether it says that `opt` would have died here.
    pub llvm_aborts: bool,
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), hint: None, origin: Origin::UNKNOWN, llvm_aborts: false }
    }

    /// A warning for a place where `opt` crashes or finds its own output broken, and we go on.
    pub fn llvm_aborts(reason: impl std::fmt::Display) -> Self {
        Self { llvm_aborts: true, ..Self::new(format!("LLVM 22 aborts here: {reason}")) }
    }

    /// Points at the place in the input that an entity came from.
    pub fn at(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Says what to do about it.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
