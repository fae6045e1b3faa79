//! Turns a variable that holds one of two constants into a flag.

use wavepass_ir::{Access, Align, CastOp, Inst, Module, Op, Type, Value, Variable, expression};
use wavepass_transform::expressions::apply_to_argument;

use super::split::{add_beside, describe_like};

/// `other` is what `variable` may hold besides its initial value.
pub(super) fn to_flag(m: &mut Module, variable: Variable, other: Value) -> Option<()> {
    let (ty, initial) = (m[variable].ty, m.initializer(variable)?);
    let is_whole_access =
        |it: Value| it.as_inst().is_some_and(|it| m.accessed_type(it) == Some(ty));
    if ty == Type::I1
        || m.is_float(ty)
        || m.is_ptr(ty)
        || m.is_vector(ty)
        || !m.users(variable).all(is_whole_access)
    {
        return None;
    }
    let flag = add_beside(m, variable, b"", Value::FALSE);
    describe_like(m, flag, variable, &|m, _, elements| {
        use expression::{CONSTU, DEREF_SIZE, MUL, PLUS};
        let Some((off, on)) = m.as_u64(initial).zip(m.as_u64(other)) else {
            return Some(elements.to_vec());
        };
        let decode = [
            DEREF_SIZE,
            m.alloc_size(Type::I1),
            CONSTU,
            on.wrapping_sub(off),
            MUL,
            CONSTU,
            off,
            PLUS,
        ];
        Some(apply_to_argument(elements, 0, &decode, true))
    });
    let is_count = m.is_null(initial) && m.as_u64(other) == Some(1);
    while let Some(access) = m.first_use(variable).and_then(|it| m.user(it).as_inst()) {
        if let Op::Store(_) = m[access].op {
            // What is stored otherwise was loaded from the variable, and may be rewritten already.
            let bit = match m.operand(access, 0) {
                value if value == other || value == initial => Value::bool(value == other),
                value if matches!(m.op(value), Some(Op::Load(_))) => {
                    load_flag(m, flag, value.as_inst()?)
                }
                value => m.operand(value, 0),
            };
            m.build_at(access).store(bit, flag.into(), Access::simple(Align::ONE));
        } else {
            let bit = load_flag(m, flag, access);
            let mut builder = m.build_at(access);
            let value = if is_count {
                builder.cast(CastOp::ZExt, bit, ty, "")
            } else {
                builder.select(bit, other, initial, "")
            };
            m.take_name(value, access);
            m.replace_all_uses(access, value);
        }
        m.erase_inst(access);
    }
    m.take_name(flag, variable);
    m.erase_global(variable);
    Some(())
}

fn load_flag(m: &mut Module, flag: Variable, load: Inst) -> Value {
    let name = m.suffixed(load, ".b");
    m.build_at(load).load(Type::I1, flag.into(), Access::simple(Align::ONE), name).into()
}
