//! What a running pass can reach.

use std::rc::Rc;

use wavepass_analysis::alias::AliasStack;
use wavepass_analysis::evolution::{Effort, Evolutions};
use wavepass_analysis::{Analyses, Analysis, Preserved};
use wavepass_ir::{Function, Module, Origin};
use wavepass_target::{CostKind, CostModel, Subtarget};

use super::{FLATTENED_TERMS, FP_CONTRACT, HUGE_EXPRESSION, Host, Options, SIMULATED_TRIPS};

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
    /// The evolutions that the running pass has asked for.
    pub(crate) lent: Option<(Function, Rc<Evolutions>)>,
}

impl Context<'_> {
    /// Short for [`Analyses::get`].
    pub fn analysis<A: Analysis<Of = Function>>(&mut self, function: Function) -> Rc<A> {
        self.analyses.get(self.module, function)
    }

    /// The function's evolutions, set to the effort that the options ask for. Get them before a
    /// `CfgEditor` takes the loops.
    pub fn evolutions(&mut self, function: Function) -> Rc<Evolutions> {
        let (evolutions, default) = (self.analysis::<Evolutions>(function), Effort::default());
        let count = |switch| self.options.count(switch);
        evolutions.set_effort(Effort {
            simulated_trips: count(&SIMULATED_TRIPS).unwrap_or(default.simulated_trips),
            flattened_terms: count(&FLATTENED_TERMS)
                .map_or(default.flattened_terms, |it| it as usize),
            huge_size: count(&HUGE_EXPRESSION).unwrap_or(default.huge_size),
        });
        self.lent = Some((function, evolutions.clone()));
        evolutions
    }

    pub(crate) fn warn_if_evolutions_gave_up(&mut self, pass: &str) {
        if let Some((function, _)) = self.lent.take().filter(|(_, it)| it.take_has_given_up()) {
            let text =
                format!("{pass} met expressions that nest too deep to follow, so LLVM may do more");
            self.host.warn(Message::new(text).at(self.module.origin(function)));
        }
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
