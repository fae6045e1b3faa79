//! Does the work of a copy, a move or a fill by loops of loads and stores.

use wavepass_ir::{
    Access, Align, AttrPlace, BinOp, Block, Builder, Flags, Inst, IntPredicate, Module, Position,
    Type, Value,
};

/// A pointer, and how the first byte behind it is accessed.
#[derive(Clone, Copy)]
pub struct End {
    pub value: Value,
    pub access: Access,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    /// The loops go before this, which the caller then erases.
    pub place: Inst,
    pub target: End,
    /// For a fill, its value is what is written.
    pub source: End,
    pub length: Value,
}

/// The block that enters a loop, the loop's only block, and the one that follows.
type Route = [Block; 3];

impl End {
    fn at_multiple_of(self, step: u64) -> Access {
        Access { align: self.access.align.at_offset(step), ..self.access }
    }
}

impl Transfer {
    /// For a call of `llvm.memcpy` or `llvm.memset`, or of one like them.
    pub fn of_call(m: &Module, call: Inst) -> Transfer {
        let [target, source] = [0, 1].map(|at| {
            let stated = m.attrs_at(m.call_site(call).attrs, AttrPlace::Param(at)).align();
            let plain = Access::simple(stated.unwrap_or(Align::from_log2(0)));
            let access = Access { volatile: m.operand(call, 3) == Value::TRUE, ..plain };
            End { value: m.operand(call, at), access }
        });
        Transfer { place: call, target, source, length: m.operand(call, 2) }
    }

    pub fn fill(self, m: &mut Module) {
        let (before, [body], after) = self.open(m, ["loadstoreloop"], "split");
        let (zero, ty) = (self.number(m, 0), m.ty(self.source.value));
        redirect(m, before, &|b| {
            let is_empty = b.icmp(IntPredicate::Eq, zero, self.length, "");
            b.branch(is_empty, after, body)
        });
        let access = self.target.at_multiple_of(m.store_size(ty));
        self.count_up(m, [before, body, after], ("", 1, self.length), &|b, index| {
            let place = b.gep(ty, &[self.target.value, index], Flags::INBOUNDS, "");
            b.store(self.source.value, place, access);
        });
    }

    /// Each trip moves a `chunk`, which for an unknown length has a power of two for its size.
    pub fn copy(self, m: &mut Module, chunk: Type) {
        match m.as_int(self.length).map(|it| it.low_u64()) {
            Some(bytes) => self.copy_known(m, bytes, chunk),
            None if chunk == Type::I8 => self.copy_bytes(m),
            None => self.copy_chunks_and_bytes(m, chunk),
        }
    }

    fn copy_known(self, m: &mut Module, bytes: u64, chunk: Type) {
        let step = m.store_size(chunk);
        let mut done = bytes - bytes % step;
        if done > 0 {
            let (before, [body], after) =
                self.open(m, ["static-memcpy-expansion-main-body"], "static-memcpy-post-expansion");
            m.set_successor(m.terminator(before), 0, body);
            let counter = ("loop-index", step, self.number(m, done));
            self.count_up(m, [before, body, after], counter, &|b, at| {
                self.copy_one(b, chunk, at, step, "")
            });
        }
        for ty in [m.vector_type(Type::I32, 4), Type::I64, Type::I32, Type::I16, Type::I8] {
            while bytes - done >= m.store_size(ty) {
                let offset = self.number(m, done);
                self.copy_one(&mut m.build_at(self.place), ty, offset, done, "");
                done += m.store_size(ty);
            }
        }
    }

    fn copy_bytes(self, m: &mut Module) {
        let (before, [body], after) = self.open(m, [MAIN_LOOP], AFTER_LOOPS);
        redirect(m, before, &|b| enter_unless_empty(b, self.length, body, after));
        let counter = ("loop-index", 1, self.length);
        self.count_up(m, [before, body, after], counter, &|b, at| {
            self.copy_one(b, Type::I8, at, 1, "")
        });
    }

    fn copy_chunks_and_bytes(self, m: &mut Module, chunk: Type) {
        let names = [
            MAIN_LOOP,
            "dynamic-memcpy-expansion-residual-cond",
            "dynamic-memcpy-expansion-residual-body",
        ];
        let (step, (before, [body, between, tail], after)) =
            (m.store_size(chunk), self.open(m, names, AFTER_LOOPS));
        let (mask, mut b) = (self.number(m, step - 1), m.build_at(m.terminator(before)));
        let rest = b.binary(BinOp::And, self.length, mask, "");
        let most = b.binary(BinOp::Sub, self.length, rest, "");
        redirect(m, before, &|b| enter_unless_empty(b, most, body, between));
        self.count_up(m, [before, body, between], ("loop-index", step, most), &|b, at| {
            self.copy_one(b, chunk, at, step, "");
        });
        enter_unless_empty(&mut self.append_to(m, between), rest, tail, after);
        self.count_up(m, [between, tail, after], ("residual-loop-index", 1, rest), &|b, index| {
            let offset = b.binary(BinOp::Add, most, index, "");
            self.copy_one(b, Type::I8, offset, 1, "");
        });
    }

    /// Copies byte by byte, from the last if the source lies below the target. Both pointers are
    /// in one address space.
    pub fn move_bytes(self, m: &mut Module) {
        let (zero, is_known) = (self.number(m, 0), m.as_int(self.length).is_some());
        let mut b = m.build_at(self.place);
        let is_empty =
            (!is_known).then(|| b.icmp(IntPredicate::Eq, self.length, zero, "skip_main"));
        let is_below =
            b.icmp(IntPredicate::Ult, self.source.value, self.target.value, "compare_src_dst");
        let (before, [down, up], after) = self.open(m, ["", ""], "");
        redirect(m, before, &|b| b.branch(is_below, down, up));
        let Some(is_empty) = is_empty else {
            m.set_name(after, "memmove_done");
            for (body, name, index) in
                [(down, "memmove_bwd_loop", "bwd_index"), (up, "memmove_fwd_loop", "fwd_index")]
            {
                m.set_name(body, name);
                self.move_loop(m, [before, body, after], body == down, index);
            }
            return;
        };
        let names = ["memmove_copy_backwards", "memmove_copy_forward", "memmove_done"];
        [down, up, after].into_iter().zip(names).for_each(|(block, name)| m.set_name(block, name));
        for (entry, next, way) in [(down, up, "bwd"), (up, after, "fwd")] {
            let body = add_block(m, &format!("memmove_{way}_main_loop"), next);
            self.move_loop(m, [entry, body, after], entry == down, &format!("{way}_main_index"));
            m.build_raw(Position::End(entry)).branch(is_empty, after, body);
        }
    }

    fn move_loop(self, m: &mut Module, [before, body, after]: Route, descends: bool, name: &str) {
        let (ty, [zero, one]) = (m.ty(self.length), [0, 1].map(|it| self.number(m, it)));
        let (start, end) = if descends { (self.length, zero) } else { (zero, self.length) };
        let loc = m[self.place].loc.filter(|_| m.as_int(self.length).is_some());
        let b = &mut self.append_to(m, body);
        b.loc = loc;
        let index = b.phi(ty, 0, if descends { "" } else { name });
        let below = descends.then(|| b.binary(BinOp::Sub, index.into(), one, name));
        self.copy_one(b, Type::I8, below.unwrap_or(index.into()), 1, "element");
        let next = below.unwrap_or_else(|| b.binary(BinOp::Add, index.into(), one, ""));
        let is_done = b.icmp(IntPredicate::Eq, next, end, "");
        b.branch(is_done, after, body);
        b.add_incoming(index, next, body);
        b.add_incoming(index, start, before);
    }

    fn number(self, m: &mut Module, number: u64) -> Value {
        m.const_u64(m.ty(self.length), number)
    }

    fn append_to(self, m: &mut Module, block: Block) -> Builder<'_> {
        let mut b = m.build_at(Position::End(block));
        b.origin = b.origin(self.place);
        b
    }

    /// Splits the block, and puts empty ones between its halves.
    fn open<const N: usize>(
        self,
        m: &mut Module,
        names: [&str; N],
        rest: &str,
    ) -> (Block, [Block; N], Block) {
        let (before, after) = (m.block_of(self.place), m.split_block(self.place.into(), rest));
        (before, names.map(|name| add_block(m, name, after)), after)
    }

    /// `offset` is a multiple of `step`.
    fn copy_one(self, b: &mut Builder, ty: Type, offset: Value, step: u64, name: &str) {
        let source = b.gep(Type::I8, &[self.source.value, offset], Flags::INBOUNDS, "");
        let value = b.load(ty, source, self.source.at_multiple_of(step), name);
        let target = b.gep(Type::I8, &[self.target.value, offset], Flags::INBOUNDS, "");
        b.store(value.into(), target, self.target.at_multiple_of(step));
    }

    /// Makes `body` a loop that counts by `step` up to `end`.
    fn count_up(
        self,
        m: &mut Module,
        [before, body, after]: Route,
        (name, step, end): (&str, u64, Value),
        work: &dyn Fn(&mut Builder, Value),
    ) {
        let (ty, [zero, step]) = (m.ty(end), [0, step].map(|it| self.number(m, it)));
        let b = &mut self.append_to(m, body);
        let index = b.phi(ty, 2, name);
        b.add_incoming(index, zero, before);
        work(b, index.into());
        let next = b.binary(BinOp::Add, index.into(), step, "");
        b.add_incoming(index, next, body);
        let goes_on = b.icmp(IntPredicate::Ult, next, end, "");
        b.branch(goes_on, body, after);
    }
}

const MAIN_LOOP: &str = "dynamic-memcpy-expansion-main-body";
const AFTER_LOOPS: &str = "dynamic-memcpy-post-expansion";

fn add_block(m: &mut Module, name: &str, next: Block) -> Block {
    m.add_block(m.function_of(next).expect("the block is placed"), name, Some(next))
}

/// Replaces the terminator of `block`.
fn redirect(m: &mut Module, block: Block, make: &dyn Fn(&mut Builder) -> Inst) {
    let old = m.terminator(block);
    make(&mut m.build_at(old));
    m.erase_inst(old);
}

fn enter_unless_empty(b: &mut Builder, length: Value, body: Block, after: Block) -> Inst {
    let ty = b.ty(length);
    let zero = b.null(ty);
    let has_work = b.icmp(IntPredicate::Ne, length, zero, "");
    b.branch(has_work, body, after)
}
