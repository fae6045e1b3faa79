//! The verifier: refuses what LLVM 22's does, and points at the line.
//!
//! Each file holds one family of rules. A rule returns what is wrong as text, and its caller adds
//! the place. Checking stops at the first fault in the IR, so a rule may rely on those before it.
//! Faults in debug info are kept apart, because LLVM drops such debug info and goes on.
//!
//! Internal to wavepass: the interface may change in any release.

mod attachments;
mod attributes;
mod body;
mod bundles;
mod calls;
mod convergence;
mod debug_info;
mod exceptions;
mod function_attributes;
mod functions;
mod globals;
mod instructions;
mod intrinsics;
mod metadata;
mod named_metadata;
mod nodes;
mod profile;
mod tbaa;
mod types;

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use wavepass_ir::{AttrList, Function, Md, MdKind, Module, Origin, Triple, Type, Value};

use self::attributes::Holder;
pub use self::attributes::suits;
use self::debug_info::DebugInfo;
pub use self::instructions::computes;
use self::tbaa::Tbaa;
pub use self::tbaa::has_valid_alias_tags;

/// A broken rule.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    pub origin: Origin,
}

impl Fault {
    fn new(message: &str, origin: Origin) -> Self {
        Self { message: message.to_owned(), origin }
    }
}

/// The first fault of each kind.
#[derive(Debug)]
pub struct Verdict {
    pub ir: Option<Fault>,
    pub debug_info: Option<Fault>,
}

impl Verdict {
    /// For when broken debug info is an error too.
    pub fn into_first(self) -> Option<Fault> {
        self.ir.or(self.debug_info)
    }
}

pub fn verify_module(module: &Module) -> Verdict {
    let mut verifier = Verifier::new(module);
    let ir = verifier.check_module().err();
    Verdict { ir, debug_info: verifier.debug_info.into_fault() }
}

/// Checks one function and what it refers to.
pub fn verify_function(module: &Module, function: Function) -> Verdict {
    let mut verifier = Verifier::new(module);
    let ir = verifier.check_function(function).err();
    Verdict { ir, debug_info: verifier.debug_info.into_fault() }
}

/// What has been checked already, so that shared things are checked once.
struct Verifier<'m> {
    m: &'m Module,
    triple: Triple,
    checked_attributes: FxHashSet<(AttrList, Type, Holder)>,
    checked_constants: FxHashSet<Value>,
    checked_intrinsics: FxHashSet<Function>,
    checked_attachments: FxHashSet<(MdKind, Md)>,
    /// By the index of a node.
    visited_nodes: Vec<bool>,
    tbaa: Tbaa,
    debug_info: DebugInfo<'m>,
}

impl<'m> Verifier<'m> {
    fn new(m: &'m Module) -> Self {
        Self {
            m,
            triple: Triple::parse(&m.triple),
            checked_attributes: FxHashSet::default(),
            checked_constants: FxHashSet::default(),
            checked_intrinsics: FxHashSet::default(),
            checked_attachments: FxHashSet::default(),
            visited_nodes: vec![false; m.md_count()],
            tbaa: Tbaa::default(),
            debug_info: DebugInfo::new(m),
        }
    }

    fn check_module(&mut self) -> Result<(), Fault> {
        for function in self.m.functions() {
            self.check_function(function)?;
        }
        self.check_globals()?;
        self.check_named_metadata()
    }

    fn check_attributes(&mut self, list: AttrList, ty: Type, holder: Holder) -> Check {
        if list == AttrList::EMPTY || !self.checked_attributes.insert((list, ty, holder)) {
            return Ok(());
        }
        attributes::check_list(self.m, list, ty, holder)
    }
}

/// The outcome of a rule: nothing, or what is wrong.
type Check = Result<(), String>;

/// Fails with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if $condition {
        } else {
            return Err($crate::describe(format_args!($($message)+)));
        }
    };
}
use require;

#[cold]
#[inline(never)]
fn describe(message: std::fmt::Arguments<'_>) -> String {
    message.to_string()
}

/// Gives a failed rule its place.
trait Located {
    fn at(self, m: &Module, value: impl Into<Value>) -> Result<(), Fault>;
    fn at_node(self, m: &Module, node: Md) -> Result<(), Fault>;
}

impl Located for Check {
    #[inline]
    fn at(self, m: &Module, value: impl Into<Value>) -> Result<(), Fault> {
        self.map_err(|message| Fault { message, origin: m.origin(value) })
    }

    fn at_node(self, m: &Module, node: Md) -> Result<(), Fault> {
        self.map_err(|message| Fault { message, origin: nodes::origin(m, node) })
    }
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
