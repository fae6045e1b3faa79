//! Turns copies and fills of buffers into loops, as no instruction does them.

use wavepass_ir::{
    Access, Align, AttrPlace, BinOp, Block, Builder, Flags, Function, Inst, IntPredicate,
    Intrinsic, Module, Position, Type, Value,
};
use wavepass_pipeline::{Message, Options, Switch};

use super::types::is_fat;
use super::{Lowered, MAX_MEMBERS};

pub const UNROLL: Switch = Switch::count(
    "amdgpu-memcpy-loop-unroll",
    "How many times 16 bytes one trip of a copy of known length moves (16)",
);

/// A call of `llvm.memcpy` or `llvm.memset`, or of one like them.
#[derive(Clone, Copy)]
struct Transfer {
    call: Inst,
    function: Function,
    target: Value,
    /// For a fill, the value.
    source: Value,
    length: Value,
}

pub fn expand(m: &mut Module, function: Function, options: &Options) -> Lowered {
    use Intrinsic as I;
    let calls = m.function_insts(function).filter_map(|it| Some((it, m.called_intrinsic(it)?)));
    for (call, intrinsic) in calls.collect::<Vec<_>>() {
        let pointers = match intrinsic {
            I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE => 2,
            I::MEMSET | I::MEMSET_INLINE | I::EXPERIMENTAL_MEMSET_PATTERN => 1,
            _ => 0,
        };
        if !m.operands(call)[..pointers].iter().any(|&it| is_fat(m, m.ty(it))) {
            continue;
        }
        if intrinsic == I::MEMMOVE {
            return Err(Message::llvm_aborts("llvm.memmove cannot take a pointer to a buffer")
                .at(m.origin(call)));
        }
        let [target, source, length] = [0, 1, 2].map(|at| m.operand(call, at));
        let transfer = Transfer { call, function, target, source, length };
        match m.as_int(length).map(|it| it.low_u64()) {
            _ if pointers == 1 => transfer.fill(m),
            Some(bytes) => {
                let unroll = options.count(&UNROLL).unwrap_or(16).clamp(1, MAX_MEMBERS as u32 / 4);
                transfer.copy_known(m, bytes, m.vector_type(Type::I32, 4 * unroll));
            }
            None => transfer.copy_unknown(m),
        }
        m.erase_inst(call);
    }
    Ok(())
}

impl Transfer {
    /// An access through an operand, at a multiple of `step` bytes.
    fn access(self, m: &Module, operand: usize, step: u64) -> Access {
        let stated = m.attrs_at(m.call_site(self.call).attrs, AttrPlace::Param(operand)).align();
        let align = stated.unwrap_or(Align::from_log2(0)).at_offset(step);
        Access { volatile: m.operand(self.call, 3) == Value::TRUE, ..Access::simple(align) }
    }

    fn number(self, m: &mut Module, number: u64) -> Value {
        m.const_u64(m.ty(self.length), number)
    }

    fn copy_one(self, b: &mut Builder, ty: Type, offset: Value, step: u64) {
        let (write, read) = (self.access(b, 0, step), self.access(b, 1, step));
        let source = b.gep(Type::I8, &[self.source, offset], Flags::INBOUNDS, "");
        let value = b.load(ty, source, read, "");
        let target = b.gep(Type::I8, &[self.target, offset], Flags::INBOUNDS, "");
        b.store(value.into(), target, write);
    }

    /// Makes `body` a loop that counts by `step` up to `end`.
    fn add_loop(
        self,
        m: &mut Module,
        [before, body, after]: [Block; 3],
        (name, step, end): (&str, u64, Value),
        work: &dyn Fn(&mut Builder, Value),
    ) {
        let (ty, [zero, step]) = (m.ty(end), [0, step].map(|it| self.number(m, it)));
        let b = &mut m.build_at(Position::End(body));
        b.origin = b.origin(self.call);
        let index = b.phi(ty, 2, name);
        b.add_incoming(index, zero, before);
        work(b, index.into());
        let next = b.binary(BinOp::Add, index.into(), step, "");
        b.add_incoming(index, next, body);
        let goes_on = b.icmp(IntPredicate::Ult, next, end, "");
        b.branch(goes_on, body, after);
    }

    fn fill(self, m: &mut Module) {
        let (before, after) = (m.block_of(self.call), m.split_block(self.call.into(), "split"));
        let (body, jump) =
            (m.add_block(self.function, "loadstoreloop", Some(after)), m.terminator(before));
        let (zero, ty) = (self.number(m, 0), m.ty(self.source));
        let mut b = m.build_at(jump);
        let is_empty = b.icmp(IntPredicate::Eq, zero, self.length, "");
        b.branch(is_empty, after, body);
        m.erase_inst(jump);
        let access = self.access(m, 0, m.store_size(ty));
        self.add_loop(m, [before, body, after], ("", 1, self.length), &|b, index| {
            let place = b.gep(ty, &[self.target, index], Flags::INBOUNDS, "");
            b.store(self.source, place, access);
        });
    }

    fn copy_known(self, m: &mut Module, bytes: u64, chunk: Type) {
        let step = m.store_size(chunk);
        let mut done = bytes - bytes % step;
        if done > 0 {
            let before = m.block_of(self.call);
            let after = m.split_block(self.call.into(), "static-memcpy-post-expansion");
            let body = m.add_block(self.function, "static-memcpy-expansion-main-body", Some(after));
            m.set_successor(m.terminator(before), 0, body);
            let counter = ("loop-index", step, self.number(m, done));
            self.add_loop(m, [before, body, after], counter, &|b, index| {
                self.copy_one(b, chunk, index, step)
            });
        }
        for ty in [m.vector_type(Type::I32, 4), Type::I64, Type::I32, Type::I16, Type::I8] {
            while bytes - done >= m.store_size(ty) {
                let offset = self.number(m, done);
                self.copy_one(&mut m.build_at(self.call), ty, offset, done);
                done += m.store_size(ty);
            }
        }
    }

    /// One loop moves 16 bytes at a time, and a second the rest.
    fn copy_unknown(self, m: &mut Module) {
        const STEP: u64 = 16;
        let before = m.block_of(self.call);
        let after = m.split_block(self.call.into(), "dynamic-memcpy-post-expansion");
        let [body, between, tail] = ["main-body", "residual-cond", "residual-body"].map(|it| {
            m.add_block(self.function, format!("dynamic-memcpy-expansion-{it}"), Some(after))
        });
        let (jump, [zero, mask]) =
            (m.terminator(before), [0, STEP - 1].map(|it| self.number(m, it)));
        let mut b = m.build_at(jump);
        let rest = b.binary(BinOp::And, self.length, mask, "");
        let most = b.binary(BinOp::Sub, self.length, rest, "");
        let has_most = b.icmp(IntPredicate::Ne, most, zero, "");
        b.branch(has_most, body, between);
        m.erase_inst(jump);
        let chunk = m.vector_type(Type::I32, 4);
        self.add_loop(m, [before, body, between], ("loop-index", STEP, most), &|b, index| {
            self.copy_one(b, chunk, index, STEP);
        });
        let mut b = m.build_at(Position::End(between));
        let has_rest = b.icmp(IntPredicate::Ne, rest, zero, "");
        b.branch(has_rest, tail, after);
        self.add_loop(m, [between, tail, after], ("residual-loop-index", 1, rest), &|b, index| {
            let offset = b.binary(BinOp::Add, most, index, "");
            self.copy_one(b, Type::I8, offset, 1);
        });
    }
}
