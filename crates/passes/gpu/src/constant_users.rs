//! Computes constants by instructions, so that a pass can replace what is in them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{Constant, Inst, Module, Op, Position, Type, Value, Values};

/// Whether `value` is a constant that instructions could compute from its operands.
pub fn is_compound(m: &Module, value: Value) -> bool {
    matches!(m.constant(value), Some(Constant::Expr(_) | Constant::Aggregate))
}

/// Makes instructions for `constants`, and for the constants that hold them, at each of their uses.
pub fn make_instructions(m: &mut Module, mut constants: Vec<Value>) {
    let mut expanded = IndexSet::<Value, FxBuildHasher>::default();
    while let Some(constant) = constants.pop() {
        if expanded.insert(constant) {
            constants.extend(m.users(constant).filter(|&it| is_compound(m, it)));
        }
    }
    let users = expanded.iter().flat_map(|&it| m.users(it)).filter(|it| it.as_inst().is_some());
    let mut pending: IndexSet<Value, FxBuildHasher> = users.collect();
    while let Some(user) = pending.pop().and_then(Value::as_inst) {
        for index in 0..m.operands(user).len() {
            let constant = m.operand(user, index);
            if !expanded.contains(&constant) {
                continue;
            }
            let from = (m[user].op == Op::Phi).then(|| m.incoming_block(user, index));
            let position = from.map_or(user.into(), |block| m.first_insertion_point(block));
            let first = m.inst_count();
            let value = compute(m, constant, position, user);
            pending.extend(m.insts_since(first).map(Value::from));
            match from {
                Some(block) => m.set_incoming_value(user, block, value),
                None => m.set_operand(user, index, value),
            }
        }
    }
}

fn compute(m: &mut Module, constant: Value, position: Position, user: Inst) -> Value {
    let (ty, operands) = (m.ty(constant), Values::from_slice(m.operands(constant)));
    let (loc, mut b) = (m[user].loc, m.build_raw(position));
    b.loc = loc;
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
