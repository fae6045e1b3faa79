//! Copies instructions, with the copies of their operands put in.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, Inst, Module, Op, Position, Value};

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

/// Fills `copy` with what `block` holds, named with `suffix`. It uses the originals until
/// [`use_copies`] is called.
pub fn copy_contents(m: &mut Module, block: Block, copy: Block, suffix: &str, copies: &mut Copies) {
    m.set_block_origin(copy, m.origin(block));
    copies.insert(block.into(), copy.into());
    for inst in m.insts(block).collect::<Vec<_>>() {
        let new = copy_inst(m, inst, Position::End(copy), &Copies::default());
        copy_records(m, inst, Position::Before(new), &Copies::default());
        if m.has_name(inst) {
            m.set_name(new, m.suffixed(inst, suffix));
        }
        copies.insert(inst.into(), new.into());
    }
}

/// Makes all that is in `blocks` use the copies of its operands.
pub fn use_copies(m: &mut Module, blocks: &[Block], copies: &Copies) {
    let copy_of = |value: &mut Value| *value = *copies.get(value).unwrap_or(value);
    for &block in blocks {
        m.for_each_inst_mut(block, |m, inst| {
            for record in m.records(inst).collect::<Vec<_>>() {
                m.edit_record(record, |data| {
                    data.place.values_mut().iter_mut().for_each(copy_of);
                    data.assignment
                        .iter_mut()
                        .flat_map(|it| it.address.values_mut())
                        .for_each(copy_of);
                });
            }
            for slot in m.operand_uses(inst.into()) {
                copies
                    .get(&m.used_value(slot))
                    .into_iter()
                    .for_each(|&value| m.set_use(slot, value));
            }
            for index in 0..if m[inst].op == Op::Phi { m.operands(inst).len() } else { 0 } {
                if let Some(from) =
                    copies.get(&m.incoming_block(inst, index).into()).and_then(|it| it.as_block())
                {
                    m.set_incoming_block(inst, index, from);
                }
            }
        });
    }
}
