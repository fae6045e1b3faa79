//! Puts into words why a value diverges, and why a pointer is flat.

use rustc_hash::FxHashMap;
use wavepass_analysis::{AddressSpaces, Analyses, Cause, FlatReason, PointerRules, Uniformity};
use wavepass_api::views::{Line, Reason};
use wavepass_ir::{Function, Module, Value};
use wavepass_target::{DivergenceSource, Subtarget};
use wavepass_text::Printer;

pub(super) struct Explainer<'a, 'm> {
    pub module: &'m Module,
    pub printer: &'a mut Printer<'m>,
    pub line_of: &'a FxHashMap<Value, u32>,
}

impl Explainer<'_, '_> {
    /// Fills in the reasons of `lines`, which show `values`.
    pub fn explain(
        mut self,
        function: Function,
        analyses: &mut Analyses,
        values: &[Value],
        lines: &mut [Line],
    ) {
        let (module, target) = (self.module, Subtarget::of(self.module, function));
        let uniformity = analyses.get::<Uniformity>(module, function);
        let spaces = (target.flat_address_space(module[function].conv)).map(|flat| {
            AddressSpaces::infer(module, function, PointerRules { target, flat }, None)
        });
        for (line, &value) in lines.iter_mut().zip(values) {
            line.divergent = uniformity.cause(value).map(|cause| self.divergence(cause));
            line.flat = spaces.as_ref().and_then(|spaces| self.flatness(spaces, value));
            line.flat_access = spaces.as_ref().and_then(|spaces| self.access(spaces, value));
        }
    }

    fn reason(&self, text: impl Into<String>, next: Option<Value>) -> Reason {
        Reason { text: text.into(), next: next.and_then(|it| self.line_of.get(&it).copied()) }
    }

    fn divergence(&mut self, cause: Cause) -> Reason {
        let (text, next) = match cause {
            Cause::Source(source) => return self.reason(source_text(source), None),
            Cause::Operand(value) => (format!("uses {}", self.printer.operand_text(value)), value),
            Cause::Join { branch } => {
                ("joins lanes that a branch parted".to_owned(), branch.into())
            }
            Cause::Temporal { value, branch } => {
                let name = self.printer.operand_text(value.into());
                (
                    format!("uses {name} after a loop that lanes leave on different trips"),
                    branch.into(),
                )
            }
            Cause::Irreducible { branch } => {
                ("is in a cycle that lanes enter at different blocks".to_owned(), branch.into())
            }
        };
        self.reason(text, Some(next))
    }

    fn access(&mut self, spaces: &AddressSpaces, value: Value) -> Option<Reason> {
        let pointer = self.module.accessed_pointer(value.as_inst()?)?;
        let why = self.flatness(spaces, pointer)?;
        let mut text = format!("goes through {}", self.printer.operand_text(pointer));
        if !self.line_of.contains_key(&pointer) {
            text = format!("{text}, which {}", why.text);
        }
        Some(self.reason(text, Some(pointer)))
    }

    fn flatness(&mut self, spaces: &AddressSpaces, value: Value) -> Option<Reason> {
        if let Some(space) = spaces.specific_space(value) {
            let text = format!("need not be flat: it always points into addrspace({space})");
            return Some(self.reason(text, None));
        }
        let mut name = |value| self.printer.operand_text(value);
        let (text, next) = match spaces.why_flat(self.module, value)? {
            FlatReason::UnknownOrigin => ("comes with no word on where it points".to_owned(), None),
            FlatReason::Operand(source) => {
                (format!("is derived from {}", name(source)), Some(source))
            }
            FlatReason::Mixed([(a, in_a), (b, in_b)]) => {
                let (a, b) = (name(a), name(b));
                (format!("may be {a}, in addrspace({in_a}), or {b}, in addrspace({in_b})"), None)
            }
            FlatReason::Constant(it) => (format!("may be the flat constant {}", name(it)), None),
            FlatReason::Unused => ("leads to no access, so it is not looked at".to_owned(), None),
        };
        Some(self.reason(text, next))
    }
}

fn source_text(source: DivergenceSource) -> &'static str {
    match source {
        DivergenceSource::Argument => "is passed to each lane separately",
        DivergenceSource::PrivateLoad => "loads from memory that may be private to a lane",
        DivergenceSource::PrivateAddress => "is an address in a lane's private memory",
        DivergenceSource::Atomic => "is atomic, so each lane sees what the last one did",
        DivergenceSource::Intrinsic => "is an intrinsic that gives each lane its own value",
        DivergenceSource::Register => "reads a register that each lane has its own of",
        DivergenceSource::Call => "is a call, which may give each lane its own value",
    }
}
