//! Stores of one byte over and over, and a `memset` of one row after another.

use wavepass_analysis::evolution::Expr;
use wavepass_ir::{Align, ApInt, AttrPlace, Inst, Intrinsic, ModRef, Module, Value};
use wavepass_pipeline::RemarkKind;
use wavepass_transform::add_transfer;

use super::Recogniser;
use super::sweeps::{Sweep, direction};

pub(super) struct FillingStore {
    pub store: Inst,
    pub start: Expr,
    pub step: ApInt,
    pub byte: Value,
}

impl FillingStore {
    fn size(&self, m: &Module) -> u64 {
        m.store_size(m.ty(m.operand(self.store, 0)))
    }
}

/// What a store or a load promises of its address, or a call of its `argument`.
pub(super) fn alignment(m: &Module, access: Inst, argument: usize) -> Option<Align> {
    match m[access].op.access() {
        Some(access) => Some(access.align),
        None => m.call_attrs(access, AttrPlace::Param(argument))[0].align(),
    }
}

impl Recogniser<'_> {
    /// The `stores` are to one object. Several that lie side by side may fill a trip's share.
    pub(super) fn fill_for_stores(&mut self, stores: &[FillingStore], back_edges: Expr) {
        let next: Vec<Option<usize>> =
            (0..stores.len()).map(|at| self.neighbour(stores, at)).collect();
        let mut follows = vec![false; stores.len()];
        next.iter().flatten().for_each(|&at| follows[at] = true);
        for (at, head) in stores.iter().enumerate().filter(|&(at, _)| !follows[at]) {
            let row = std::iter::successors(Some(at), |&it| next[it]).map(|it| &stores[it]);
            let row: Vec<_> =
                row.take(stores.len()).take_while(|it| !self.m.is_erased(it.store)).collect();
            let size = row.iter().map(|it| it.size(self.m)).sum();
            let writes: Vec<Inst> = row.iter().map(|it| it.store).collect();
            if let Some(sweep) = self.sweep_of(head.start, &head.step, size, back_edges) {
                self.fill(&writes, head.byte, sweep);
            }
        }
    }

    /// The store of the same byte right after the one `at`, unless that fills its share alone.
    fn neighbour(&mut self, stores: &[FillingStore], at: usize) -> Option<usize> {
        let (first, size) = (&stores[at], stores[at].size(self.m));
        if direction(&first.step, size).is_some() {
            return None;
        }
        let (is_any, s) = (self.m.is_undef_or_poison(first.byte), self.solver());
        (at + 1..stores.len()).chain((0..at).rev()).find(|&other| {
            let second = &stores[other];
            s.ty(first.start) == s.ty(second.start)
                && first.step == second.step
                && (is_any || first.byte == second.byte)
                && s.constant_difference(second.start, first.start).and_then(|it| it.to_u64())
                    == Some(size)
        })
    }

    pub(super) fn fill_for_call(&mut self, call: Inst, back_edges: Expr) -> Option<()> {
        let &[pointer, byte, length, _] = self.m.call_args(call) else { return None };
        let (pointer, cycle) = (self.m.strip_pointer_casts(pointer), self.cycle);
        let is_flat = self.m.address_space(self.m.ty(pointer)) == Some(0);
        let mut s = self.solver();
        let address = s.of(pointer);
        let ((start, step), size) = (s[address].linear_in(cycle)?, s.of(length));
        let descends = match s.m.as_u64(length) {
            Some(size) => direction(&s.int(step)?, size)?,
            None if is_flat && s.is_invariant(size, cycle) => {
                let descends = s.has_minus_sign(step);
                let distance = if descends { s.negate(step) } else { step };
                let is_size =
                    distance == size || s.guarded(distance, cycle) == s.guarded(size, cycle);
                is_size.then_some(descends)?
            }
            None => return None,
        };
        drop(s);
        self.is_invariant(byte).then_some(())?;
        self.fill(&[call], byte, Sweep { start, size, descends, back_edges })
    }

    fn fill(&mut self, writes: &[Inst], byte: Value, sweep: Sweep) -> Option<()> {
        let first = *writes.first()?;
        self.tentatively(&mut |this, expander| {
            let low = this.lowest_address(sweep);
            expander.is_safe(&mut this.solver(), low).then_some(())?;
            let low = this.expand(expander, low);
            let is_call = this.m.called_intrinsic(first).is_some();
            if this.may_touch(low, sweep, ModRef::all(), writes)
                || !is_call && this.would_add_code()
            {
                return None;
            }
            let length = this.length(sweep);
            expander.is_safe(&mut this.solver(), length).then_some(())?;
            let (length, jump) = (this.expand(expander, length), this.entry_jump());
            let ends = [(low, alignment(this.m, first, 0)), (byte, None)];
            let call = add_transfer(this.m, jump, Intrinsic::MEMSET, ends, length);
            this.take_over(call, writes, first);
            this.remark(RemarkKind::Passed, call, "ProcessLoopStridedStore", &|remark, this| {
                let remark = (remark.text("Transformed loop-strided store in "))
                    .value("Function", this.name_of(this.function))
                    .text(" function into a call to ")
                    .value("NewFunction", this.name_of(this.m.callee(call)));
                this.with_blocks(remark.text("() intrinsic"), writes)
            });
            writes.iter().for_each(|&write| this.cfg.erase(this.m, write));
            Some(())
        })
    }
}
