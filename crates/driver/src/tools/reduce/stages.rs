//! What a reduction tries to remove, coarsest first.
//!
//! Take the counts of blocks and edges, instructions, operands that are not zero, arguments and
//! decorations, in that order. Each edit lowers one and raises none before it, so a reduction ends.

use wavepass_ir::{AttrPlace, Block, Flags, Inst, Module, Op, Type, Value};

use super::edits::{Edit, attribute_list, has_zero};
use super::signature::is_free_to_change;

pub(super) struct Stage {
    pub name: &'static str,
    list: fn(&Module, &mut Vec<Edit>),
}

impl Stage {
    pub fn edits(&self, module: &Module) -> Vec<Edit> {
        let mut edits = Vec::new();
        (self.list)(module, &mut edits);
        edits
    }
}

pub(super) const STAGES: &[Stage] = &[
    Stage { name: "debug info", list: |_, edits| edits.push(Edit::DebugInfo) },
    Stage {
        name: "function bodies",
        list: |m, edits| edits.extend(m.definitions().map(Edit::Body)),
    },
    Stage { name: "unused globals", list: |m, edits| globals(m, edits, true) },
    Stage { name: "metadata", list: metadata },
    Stage { name: "blocks", list: returns },
    Stage { name: "branches", list: |m, edits| branches(m, edits, false) },
    Stage { name: "branches", list: |m, edits| branches(m, edits, true) },
    Stage { name: "instructions", list: |m, edits| edits.extend(body(m).map(Edit::Instruction)) },
    Stage { name: "blocks", list: |m, edits| edits.extend(blocks(m).map(Edit::Merge)) },
    Stage { name: "instructions", list: bypasses },
    Stage { name: "instructions", list: new_arguments },
    Stage { name: "operands", list: operands },
    Stage { name: "arguments", list: signatures },
    Stage { name: "globals", list: |m, edits| globals(m, edits, false) },
    Stage { name: "attributes", list: attributes },
    Stage { name: "details", list: details },
];

fn blocks(m: &Module) -> impl Iterator<Item = Block> {
    m.definitions().flat_map(|function| m.blocks(function))
}

/// Last first, so that users go before what they use.
fn insts(m: &Module) -> std::vec::IntoIter<Inst> {
    m.definitions().flat_map(|it| m.function_insts(it).rev()).collect::<Vec<_>>().into_iter()
}

fn body(m: &Module) -> impl Iterator<Item = Inst> {
    insts(m).filter(|&inst| !m[inst].op.is_terminator())
}

fn globals_and_insts(m: &Module) -> Vec<Value> {
    m.globals().map(Value::from).chain(insts(m).map(Value::from)).collect()
}

fn globals(m: &Module, edits: &mut Vec<Edit>, only_unused: bool) {
    // A call through a null pointer is no simpler than the call.
    let is_called = |value| m.uses(value).any(|slot| m.is_callee_use(slot));
    let can_go = |value: Value| if only_unused { m.is_unused(value) } else { !is_called(value) };
    edits.extend(m.globals().filter(|global| can_go(global.value())).map(Edit::Global));
    let defined = m.variables().filter(|&variable| m.initializer(variable).is_some());
    edits.extend(defined.map(Edit::Initializer));
}

fn metadata(m: &Module, edits: &mut Vec<Edit>) {
    edits.extend(m.named_metadata.keys().copied().map(Edit::NamedMetadata));
    for owner in globals_and_insts(m) {
        edits.extend(m.attachments(owner).iter().map(|&(kind, _)| Edit::Attachment(owner, kind)));
    }
}

fn returns(m: &Module, edits: &mut Vec<Edit>) {
    edits.extend(blocks(m).filter(|&block| m.successors(block).next().is_some()).map(Edit::Return));
}

fn branches(m: &Module, edits: &mut Vec<Edit>, take_last: bool) {
    for block in blocks(m) {
        let terminator = m.terminator(block);
        if m.as_jump(terminator).is_none() && m.successor_count(terminator) > 0 {
            let count = m.successor_count(terminator);
            let indices = if take_last { 1..count } else { 0..1 };
            edits.extend(
                indices.map(|index| Edit::Jump(terminator, m.successor(terminator, index))),
            );
        }
    }
}

fn bypasses(m: &Module, edits: &mut Vec<Edit>) {
    for inst in body(m) {
        let fitting = m
            .operands(inst)
            .iter()
            .enumerate()
            .filter(|(_, operand)| operand.is_local() && m.ty(**operand) == m.ty(inst));
        edits.extend(fitting.map(|(index, _)| Edit::Bypass(inst, index)));
    }
}

fn new_arguments(m: &Module, edits: &mut Vec<Edit>) {
    for function in m.definitions().filter(|&function| is_free_to_change(m, function)) {
        let used = m.function_insts(function).rev().filter(|&inst| {
            has_zero(m, m.ty(inst)) && !m.is_unused(inst) && !m[inst].op.is_terminator()
        });
        edits.extend(used.map(Edit::ToArgument));
    }
}

fn operands(m: &Module, edits: &mut Vec<Edit>) {
    for inst in insts(m) {
        for (index, &operand) in m.operands(inst).iter().enumerate() {
            let is_simple = m.is_null(operand) || m.is_undef_or_poison(operand);
            if has_zero(m, m.ty(operand))
                && !is_simple
                && !m.is_callee_use(m.operand_use(inst, index))
            {
                edits.push(Edit::Operand(inst, index));
            }
        }
    }
}

fn signatures(m: &Module, edits: &mut Vec<Edit>) {
    for function in m.functions().filter(|&function| is_free_to_change(m, function)) {
        edits.extend(m.args(function).filter(|&arg| m.is_unused(arg)).map(Edit::Argument));
        if m.return_type(function) != Type::VOID {
            edits.push(Edit::Result(function));
        }
    }
}

fn attributes(m: &Module, edits: &mut Vec<Edit>) {
    for owner in globals_and_insts(m) {
        // The parser gives an intrinsic its attributes back.
        let is_intrinsic = owner.as_function().is_some_and(|it| m[it].intrinsic().is_some());
        let Some(list) = attribute_list(m, owner).filter(|_| !is_intrinsic) else { continue };
        let params = (0..m[list].params().len()).map(AttrPlace::Param);
        for place in [AttrPlace::Function, AttrPlace::Return].into_iter().chain(params) {
            let each = m.attrs_at(list, place).iter();
            edits.extend(each.map(|attribute| Edit::Attribute(owner, place, attribute.clone())));
        }
    }
}

fn details(m: &Module, edits: &mut Vec<Edit>) {
    edits.extend([Edit::SourceName, Edit::Layout]);
    edits.extend(m.globals().map(Edit::Linkage));
    let is_marked = |&inst: &Inst| {
        m[inst].flags != Flags::empty()
            || matches!(m[inst].op, Op::Call(site) if site.tail.is_some())
    };
    edits.extend(insts(m).filter(is_marked).map(Edit::Flags));
}
