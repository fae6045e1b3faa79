//! Computes constants by instructions, so that a pass can replace what is in them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_ir::{Block, Constant, Inst, Module, Op, Position, Type, Value, Values};

/// Whether `value` is a constant that instructions could compute from its operands.
pub fn is_compound(m: &Module, value: Value) -> bool {
    matches!(m.constant(value), Some(Constant::Expr(_) | Constant::Aggregate))
}

/// Makes instructions for `constants`, and for the constants that hold them, where they are used.
/// A later use in the same block shares them.
pub fn make_instructions(m: &mut Module, mut constants: Vec<Value>) {
    let mut expanded = IndexSet::<Value, FxBuildHasher>::default();
    while let Some(constant) = constants.pop() {
        if expanded.insert(constant) {
            constants.extend(m.users(constant).filter(|&it| is_compound(m, it)));
        }
    }
    let users = expanded.iter().flat_map(|&it| m.users(it)).filter(|it| it.as_inst().is_some());
    let mut pending: IndexSet<Value, FxBuildHasher> = users.collect();
    let mut made = FxHashMap::<(Value, Block), Vec<Inst>>::default();
    while let Some(user) = pending.pop().and_then(Value::as_inst) {
        for index in 0..m.operands(user).len() {
            let constant = m.operand(user, index);
            if !expanded.contains(&constant) {
                continue;
            }
            let from = (m[user].op == Op::Phi).then(|| m.incoming_block(user, index));
            let position = from.map_or(user.into(), |block| m.first_insertion_point(block));
            let insts = made.entry((constant, m.block_at(position))).or_default();
            let is_late =
                |&first: &Inst| position.next_inst().is_some_and(|it| m.comes_before(it, first));
            if insts.first().is_none_or(is_late) {
                let count = m.inst_count();
                compute(m, constant, position);
                *insts = m.insts_since(count).collect();
            }
            for &inst in insts.iter() {
                m[inst].loc = m[user].loc;
                pending.insert(inst.into());
            }
            insts.last().inspect(|&&whole| m.set_operand(user, index, whole));
        }
    }
}

fn compute(m: &mut Module, constant: Value, position: Position) -> Value {
    let (ty, operands) = (m.ty(constant), Values::from_slice(m.operands(constant)));
    let mut b = m.build_raw(position);
    if let Some(op) = Module::op(&b, constant) {
        let flags = b.flags(constant);
        return b.op(op, flags, ty, &operands, b"");
    }
    (0..).zip(operands).fold(b.poison(ty), |whole, (at, member)| {
        if !b.is_vector(ty) {
            return b.insert_value(whole, member, &[at], "");
        }
        let index = b.const_u64(Type::I32, at.into());
        b.insert_element(whole, member, index, "")
    })
}
