//! Whether a call is worth inlining.
//!
//! Attributes decide first. Otherwise the callee is walked as it would be after inlining, with the
//! arguments put in, and what does not fold away is summed and held against a threshold.

mod attributes;
mod calls;
mod instructions;
mod ledger;
mod settings;
mod threshold;
mod walk;

use wavepass_analysis::Analyses;
use wavepass_ir::{AttrKind, AttrPlace, Function, Inst, Module};
use wavepass_target::{CostKind, CostModel, Mismatch, Subtarget};

pub use self::calls::DEVIRTUALISED_THRESHOLD;
pub use self::ledger::{Ledger, Term};
pub use self::settings::{SWITCHES, Settings};

#[derive(Clone)]
pub enum Verdict {
    /// With LLVM's words for the reason.
    Always(&'static str),
    Never(&'static str),
    /// Never, for an instruction that the walk met.
    Obstacle(&'static str),
    Conflict(Conflict),
    Weighed(Box<Ledger>),
}

/// What keeps two functions from becoming one.
#[derive(Clone, Copy)]
pub enum Conflict {
    Target(Mismatch),
    TooManyBlocks(usize),
    Attribute(&'static str),
}

impl Verdict {
    pub fn is_in_favour(&self) -> bool {
        match self {
            Self::Always(_) => true,
            Self::Weighed(ledger) => ledger.cost < ledger.threshold,
            _ => false,
        }
    }
}

/// How often a call runs, for each entry to its function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heat {
    Cold,
    Usual,
    Hot,
}

/// A call, and the definition that it calls or may come to.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub call: Inst,
    pub caller: Function,
    pub callee: Function,
    pub heat: Heat,
    /// Those of the callee.
    costs: CostModel,
}

impl Candidate {
    pub fn new(m: &Module, call: Inst, callee: Function, heat: Heat, settings: &Settings) -> Self {
        let caller = m.function_of(call).expect("a call is in a function");
        let costs = Subtarget::of(m, callee).costs(callee, CostKind::SizeAndLatency);
        Self {
            call,
            caller,
            callee,
            heat,
            costs: CostModel { always_fuses: settings.always_fuses, ..costs },
        }
    }

    pub fn judge(self, m: &mut Module, analyses: &mut Analyses, settings: &Settings) -> Verdict {
        self.judge_by_attributes(m, settings)
            .unwrap_or_else(|| walk::weigh(m, analyses, self, settings, true))
    }

    /// Whether inlining leaves the callee unused, and free to be erased.
    fn is_last_call(&self, m: &Module) -> bool {
        m.global(self.callee).linkage.is_local()
            && m.called_function(self.call) == Some(self.callee)
            && crate::linkage::live_uses(m, self.callee).nth(1).is_none()
    }

    fn caller_has(&self, m: &Module, kind: AttrKind) -> bool {
        m.function_has_attr(self.caller, kind)
    }
}

pub const TOO_MUCH_STACK: &str = "recursive and allocates too much stack space";

/// Multiplies the cost of the call that has it.
pub const COST_FACTOR: &str = "function-inline-cost-multiplier";

/// The number in a string attribute of `call`, or else of its callee.
pub fn call_number(m: &Module, call: Inst, key: &str) -> Option<i32> {
    let key = m.find_symbol(key)?;
    let lists = [Some(m.call_site(call).attrs), m.called_function(call).map(|it| m[it].attrs)];
    let mut sets = lists.into_iter().flatten().map(|list| m[list].at(AttrPlace::Function));
    number(sets.find_map(|set| m.string_attr(set, &m[key]))?)
}

fn number(text: &[u8]) -> Option<i32> {
    str::from_utf8(text).ok()?.parse().ok()
}
