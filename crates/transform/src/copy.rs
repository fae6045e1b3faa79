//! Copies instructions, with the copies of their operands put in.

use rustc_hash::FxHashMap;
use wavepass_ir::{Inst, Module, Position, Value};

/// What stands for each original value in the copied code.
pub type Copies = FxHashMap<Value, Value>;

/// An unnamed copy of `inst` at `position`, which uses the `copies` of its operands.
pub fn copy_inst(m: &mut Module, inst: Inst, position: Position, copies: &Copies) -> Inst {
    let copy = m.clone_inst(inst);
    for slot in m.operand_uses(copy.into()) {
        copies.get(&m.used_value(slot)).into_iter().for_each(|&value| m.set_use(slot, value));
    }
    m.insert_inst(copy, position);
    copy
}

/// The same for the debug records before `inst`.
pub fn copy_records(m: &mut Module, inst: Inst, position: Position, copies: &Copies) {
    for record in m.records(inst).collect::<Vec<_>>() {
        let mut data = m[record].clone();
        let address = data.assignment.iter_mut().flat_map(|it| it.address.values_mut());
        for value in data.place.values_mut().iter_mut().chain(address) {
            *value = *copies.get(value).unwrap_or(value);
        }
        m.add_record(data, position);
    }
}
