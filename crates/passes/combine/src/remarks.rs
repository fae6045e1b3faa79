//! The remarks that name the rule behind a change.

use wavepass_ir::{Function, Inst, Module};
use wavepass_pipeline::{Remark, RemarkKind, SourceLocation};

/// The operation and, if it has one, the name.
pub fn describe(m: &Module, inst: Inst) -> String {
    match m.name(inst) {
        b"" => m[inst].op.keyword().to_owned(),
        name => format!("{} %{}", m[inst].op.keyword(), String::from_utf8_lossy(name)),
    }
}

/// `subject` is what [`describe`] said of `inst` before the rule changed it.
pub fn rule_remark(
    m: &Module,
    pass: &'static str,
    function: Function,
    inst: Inst,
    subject: &str,
    rule: &'static str,
) -> Remark {
    let location = m[inst].loc.and_then(|loc| SourceLocation::of(m, loc));
    let remark = Remark::new(RemarkKind::Passed, pass, rule, function).at(m[inst].origin, location);
    remark.text(subject).text(": ").value("Rule", rule)
}
