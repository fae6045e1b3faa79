//! What the passes over a kernel's arguments and memory have in common.

use wavepass_ir::{Function, Inst, MdKind, Module, Triple};
use wavepass_pipeline::Message;
use wavepass_target::{Amdgcn, Subtarget};

fn wrong_target(pass: &str) -> Message {
    Message::new(format!("{pass} needs an amdgcn target"))
        .with_hint("add -mtriple=amdgcn-amd-amdhsa")
}

pub(super) fn require_amdgcn(m: &Module, pass: &str) -> Result<(), Message> {
    Triple::parse(&m.triple).is_amdgcn().then_some(()).ok_or_else(|| wrong_target(pass))
}

pub(super) fn gpu_of(m: &Module, function: Function, pass: &str) -> Result<Amdgcn, Message> {
    Subtarget::of(m, function).as_amdgcn().copied().ok_or_else(|| wrong_target(pass))
}

/// Attaches an empty node, which says all by being there.
pub(super) fn mark(m: &mut Module, inst: Inst, kind: MdKind) {
    let node = m.md_tuple(&[]);
    m.set_attachment(inst, kind, Some(node));
}
