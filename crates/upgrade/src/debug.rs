//! Calls of `llvm.dbg.*`, which have become debug records.

use wavepass_ir::expression::{self, DEREF};
use wavepass_ir::{Assignment, Md, Module, NodeKind, Place, RecordData, RecordKind, Value};

use super::call::OldCall;
use super::intrinsics::{Old, Plan};

pub(super) fn plan(old: &Old) -> Option<Plan> {
    let known = matches!(old.name, "addr" | "assign" | "declare" | "label" | "value");
    known.then_some(Plan::Expand(to_record))
}

fn to_record(call: &mut OldCall) -> Option<Value> {
    // `dbg.value` once had an offset. There is no way to say one that is not zero.
    if call.name == "dbg.value" && call.args.len() == 4 {
        let offset = call.args.remove(1);
        if !call.builder.is_null(offset) {
            return call.discard();
        }
    }
    let record = record_for(call);
    call.builder.add_record(record, call.inst.into());
    call.discard()
}

fn record_for(call: &mut OldCall) -> RecordData {
    // What is missing becomes `!{}`, so that the verifier finds the debug info broken.
    let missing = call.builder.md_tuple(&[]);
    let module = call.module();
    let arg = |index: usize| call.args.get(index).and_then(|&arg| module.as_metadata(arg));
    let args: [Md; 6] = std::array::from_fn(|index| arg(index).unwrap_or(missing));
    let [place, variable, expression, id, address, address_expression] = args;
    let record = RecordData {
        kind: RecordKind::Value,
        place: module.place_from_metadata(place),
        variable,
        expression,
        assignment: None,
        loc: module[call.inst].loc.unwrap_or(missing),
        origin: module.origin(call.inst),
    };
    match call.name {
        "dbg.declare" => RecordData { kind: RecordKind::Declare, ..record },
        "dbg.addr" => {
            RecordData { expression: dereferenced(call.module_mut(), expression), ..record }
        }
        "dbg.assign" => {
            let address = module.place_from_metadata(address);
            let assignment = Some(Box::new(Assignment { id, address, address_expression }));
            RecordData { kind: RecordKind::Assign, assignment, ..record }
        }
        "dbg.label" => RecordData {
            kind: RecordKind::Label,
            place: Place::None,
            variable: place,
            expression: call.builder.expression(&[]),
            ..record
        },
        _ => record,
    }
}

/// Adds `DW_OP_deref` before the operations that must come last.
fn dereferenced(module: &mut Module, md: Md) -> Md {
    if module.node_kind(md) != Some(NodeKind::Expression) {
        return md;
    }
    let elements = expression::appended(module.expression_elements(md), &[DEREF]);
    module.expression(&expression::fold_constants(&elements))
}
