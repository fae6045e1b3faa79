//! `<lower-gep>`: an address becomes a step in bytes for each index, and one for the constant.

use wavepass_analysis::tracking::{GepIndex, object_size, strip_constant_offsets};
use wavepass_ir::{ApInt, BinOp, Flags, Inst, Module, Op, Type, Value};

use wavepass_pipeline::Message;

use super::Splitter;

impl Splitter<'_> {
    pub(super) fn lower(&mut self, gep: Inst, offset: ApInt) {
        let (steps, base, loops) = (self.steps(gep), self.m.operand(gep, 0), self.loops);
        let cycle = loops.innermost(self.m.block_of(gep));
        let varies = |m: &Module, value: Value| {
            value
                .as_inst()
                .zip(cycle)
                .is_some_and(|(it, cycle)| loops.contains(cycle, m.block_of(it)))
        };
        let is_base_steady = cycle.is_some()
            && !varies(self.m, base)
            && (base.is_constant()
                || self.m.users(base).filter(|&it| varies(self.m, it)).nth(1).is_none());

        let (mut b, mut pointer, mut first) = (self.m.build_at(gep), base, None);
        for (_, step) in steps {
            let GepIndex::Element { index, stride, .. } = step else { continue };
            if b.is_null(index) {
                continue;
            }
            let (op, by) = match stride.is_power_of_two() {
                true => (BinOp::Shl, stride.ilog2().into()),
                false => (BinOp::Mul, stride),
            };
            let by = b.const_ap_int(ApInt::new(offset.bits(), by));
            let bytes = if stride == 1 { index } else { b.binary(op, index, by, "") };
            pointer = b.gep(Type::I8, &[pointer, bytes], Flags::empty(), "uglygep");
            first.get_or_insert(pointer);
        }
        if !offset.is_zero() {
            let bytes = b.const_ap_int(offset);
            pointer = b.gep(Type::I8, &[pointer, bytes], Flags::empty(), "uglygep");
            if let Some((first, last)) = first.and_then(Value::as_inst).zip(pointer.as_inst())
                && is_base_steady
                && varies(&b, b.operand(first, 1))
                && !has_constant_term(&b, b.operand(first, 1))
            {
                let is_sound = put_constant_first(&mut b, first, last);
                if !is_sound {
                    let text = "separate-const-offset-from-gep miscompiles this, as LLVM 22 does: \
                                it marks an address outside the object as `inbounds`";
                    self.host.warn(Message::new(text).at(b.origin(gep)));
                }
            }
        }
        self.m.replace_all_uses(gep, pointer);
        self.m.erase_inst(gep);
    }
}

fn has_constant_term(m: &Module, mut bytes: Value) -> bool {
    let is_int = |&it: &Value| m.as_int(it).is_some();
    if matches!(m.op(bytes), Some(Op::Binary(op)) if op.is_shift()) && is_int(&m.operand(bytes, 1))
    {
        bytes = m.operand(bytes, 0);
    }
    matches!(m.op(bytes), Some(Op::Binary(BinOp::Add | BinOp::Sub)))
        && m.operands(bytes).iter().any(is_int)
}

/// The first step can then leave the loop. Returns whether the flags that it gets are true.
fn put_constant_first(m: &mut Module, first: Inst, last: Inst) -> bool {
    let (variable, constant) = (m.operand(first, 1), m.operand(last, 1));
    m.set_operand(first, 1, constant);
    m.set_operand(last, 1, variable);
    let (object, offset) = strip_constant_offsets(m, first.into(), Flags::empty());
    let is_nothing = m.is_undef_or_poison(object)
        || m.is_null(object) && m.address_space(m.ty(object)) == Some(0);
    let may_grow =
        object.as_variable().is_some_and(|it| m.is_declaration(it) || m.is_interposable(it));
    let size = object_size(m, object).filter(|_| !may_grow).or(is_nothing.then_some(0));
    let Some(size) = size.filter(|_| is_nothing || !offset.is_negative()) else { return true };
    m[first].flags = Flags::INBOUNDS;
    offset.limited(u64::MAX) <= size
}
