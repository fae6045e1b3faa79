//! Turning a `#dbg_declare`, which gives a variable's address, into records of its value.

use smallvec::SmallVec;
use wavepass_ir::expression::{self, DEREF};
use wavepass_ir::{
    Field, Inst, Md, Module, NodeKind, Op, Place, Position, Record, RecordData, RecordKind, Type,
    Value,
};

/// The `#dbg_declare`s whose address is `value`.
pub fn declares_of(module: &Module, value: impl Into<Value>) -> SmallVec<[Record; 2]> {
    let mut records = module.records_using(value);
    records.retain(|record| module[*record].kind == RecordKind::Declare);
    records
}

/// The size of a variable, where its type tells.
pub fn variable_bits(module: &Module, variable: Md) -> Option<u64> {
    for ty in module.field_chain(module.field(variable, Field::Type)?, Field::BaseType) {
        let size = module.field(ty, Field::Size).and_then(|size| module.md_as_int(size));
        let size = size.filter(|size| !size.is_zero());
        if size.is_some() || module.node_kind(ty) != Some(NodeKind::DerivedType) {
            return size?.to_u64();
        }
    }
    None
}

/// Line 0 in the scope of `declare`, since an assignment does not happen where the variable is
/// declared.
pub fn value_location(module: &mut Module, declare: Record) -> Md {
    let loc = module[declare].loc;
    match module.field(loc, Field::Scope) {
        Some(scope) => module.location(0, 0, scope, module.field(loc, Field::InlinedAt)),
        None => loc,
    }
}

/// Whether a value of type `ty` is as large as what `declare` describes.
fn covers(module: &Module, ty: Type, declare: Record) -> bool {
    let data = &module[declare];
    let elements = module.expression_elements(data.expression);
    let described = expression::fragment(elements).map(|fragment| fragment.size);
    let allocated = || match module.op(*data.place.values().first()?)? {
        Op::Alloca { ty, .. } if data.kind == RecordKind::Declare => {
            Some(module.alloc_size(ty).saturating_mul(8))
        }
        _ => None,
    };
    let wanted = described.or_else(|| variable_bits(module, data.variable)).or_else(allocated);
    wanted.is_some_and(|bits| module.alloc_size(ty).saturating_mul(8) >= bits)
}

fn add_value_record(module: &mut Module, declare: Record, value: Value, position: Position) {
    let loc = value_location(module, declare);
    let (kind, place) = (RecordKind::Value, Place::Value(value));
    module
        .add_record(RecordData { kind, place, assignment: None, loc, ..module[declare] }, position);
}

/// Says, before `store`, that the variable of `declare` takes the stored value.
pub fn describe_store(module: &mut Module, declare: Record, store: Inst) {
    let stored = module.operand(store, 0);
    let is_whole = match module.expression_elements(module[declare].expression) {
        [DEREF] => true,
        [DEREF, ..] => false,
        _ => covers(module, module.ty(stored), declare),
    };
    // After a store to an unknown part of the variable, nothing is known of it.
    let value = if is_whole { stored } else { module.poison(module.ty(stored)) };
    add_value_record(module, declare, value, Position::Before(store));
}

/// Says, after `load`, that the variable of `declare` has the loaded value.
pub fn describe_load(module: &mut Module, declare: Record, load: Inst) {
    if covers(module, module.ty(load), declare) {
        add_value_record(module, declare, load.into(), module.after(load));
    }
}

/// Says, at the start of its block, that the variable of `declare` has the value of `phi`.
pub fn describe_phi(module: &mut Module, declare: Record, phi: Inst) {
    let subject = |record: Record| (module[record].variable, module[record].expression);
    let is_described =
        module.records_using(phi).into_iter().any(|other| subject(other) == subject(declare));
    let position = module.first_insertion_point(module.block_of(phi));
    if !is_described && covers(module, module.ty(phi), declare) && position.next_inst().is_some() {
        add_value_record(module, declare, phi.into(), position);
    }
}
