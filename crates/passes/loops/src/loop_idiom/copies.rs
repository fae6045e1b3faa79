//! Stores of what has just been loaded, and a `memcpy` of one row after another.

use wavepass_analysis::evolution::Expr;
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{Flags, Inst, Intrinsic, ModRef, Module, Op, Value};
use wavepass_pipeline::RemarkKind;
use wavepass_transform::add_transfer;
use wavepass_transform::expand::Expander;

use super::Recogniser;
use super::fills::alignment;
use super::sweeps::Sweep;

/// A call is both the read and the write.
#[derive(Clone, Copy)]
struct Copy {
    read: Inst,
    write: Inst,
    source: Sweep,
    target: Sweep,
    size: u64,
}

impl Copy {
    fn is_call(self) -> bool {
        self.read == self.write
    }

    fn description(self) -> &'static str {
        if self.is_call() { "memcpy" } else { "load and store" }
    }
}

/// How far `source` lies above `target`, if they have one base.
fn distance(m: &Module, source: Value, target: Value) -> Option<i64> {
    let [(a, from), (b, to)] = [source, target]
        .map(|it| strip_constant_offsets(m, m.strip_pointer_casts(it), Flags::empty()));
    (a == b).then_some(from.to_i64()?.saturating_sub(to.to_i64()?))
}

impl Recogniser<'_> {
    pub(super) fn copy_for_store(&mut self, write: Inst, back_edges: Expr) -> Option<()> {
        let (value, pointer) = (self.m.operand(write, 0), self.m.operand(write, 1));
        let ((start, step), size) = (self.stepping(pointer)?, self.m.store_size(self.m.ty(value)));
        let target = self.sweep_of(start, &step, size, back_edges)?;
        let read = value
            .as_inst()
            .filter(|&it| matches!(self.m[it].op, Op::Load(it) if it.is_unordered()))?;
        let (start, _) = self.stepping(self.m.operand(read, 0)).filter(|(_, it)| *it == step)?;
        let copy = Copy { read, write, source: Sweep { start, ..target }, target, size };
        self.tentatively(&mut |this, expander| this.copy(expander, copy))
    }

    pub(super) fn copy_for_call(&mut self, call: Inst, back_edges: Expr) -> Option<()> {
        let size = self.m.as_u64(self.m.operand(call, 2))?;
        let [to, from] =
            [0, 1].map(|at| self.stepping(self.m.strip_pointer_casts(self.m.operand(call, at))));
        let ((start, step), (source_start, source_step)) = to.zip(from)?;
        (size < 1 << 32 && step.bits().max(source_step.bits()) <= 64).then_some(())?;
        let Some(target) = self.sweep_of(start, &step, size, back_edges) else {
            return self.refuse(
                call,
                "memcpy",
                "SizeStrideUnequal",
                "memcpy size is not equal to stride",
            );
        };
        (step.to_i64() == source_step.to_i64()).then_some(())?;
        let source = Sweep { start: source_start, ..target };
        let copy = Copy { read: call, write: call, source, target, size };
        self.tentatively(&mut |this, expander| this.copy(expander, copy))
    }

    fn copy(&mut self, expander: &mut Expander, copy: Copy) -> Option<()> {
        let Copy { read, write, source, target, size } = copy;
        let to = self.lowest_address(target);
        let to = self.expand(expander, to);
        let reads_target = self.may_touch(to, target, ModRef::all(), &[write]);
        if reads_target {
            self.m.has_one_use(read).then_some(())?;
            if self.may_touch(to, target, ModRef::all(), &[write, read]) {
                let reason = "The loop may access store location";
                return self.refuse(write, copy.description(), "LoopMayAccessStore", reason);
            }
        }
        let from = self.lowest_address(source);
        let from = self.expand(expander, from);
        let distance = distance(self.m, from, to);
        let overlaps = if copy.is_call() { distance.is_some() } else { reads_target };
        let harmless = Vec::from_iter((overlaps || !copy.is_call()).then_some(write));
        if self.may_touch(from, source, ModRef::WRITE, &harmless) {
            let reason = "The loop may access load location";
            return self.refuse(read, copy.description(), "LoopMayAccessLoad", reason);
        }
        // No trip may read what an earlier one has written.
        let lead = distance.map(|it| if target.descends { it.saturating_neg() } else { it });
        let is_ahead = lead.is_some_and(|it| it >= if copy.is_call() { 1 } else { size as i64 });
        let is_atomic = self.m.is_atomic(read) || self.m.is_atomic(write);
        if is_atomic || overlaps && !is_ahead || self.would_add_code() {
            return None;
        }
        let length = self.length(target);
        let (length, jump) = (self.expand(expander, length), self.entry_jump());
        let ends = [(to, alignment(self.m, write, 0)), (from, alignment(self.m, read, 1))];
        let which = if overlaps { Intrinsic::MEMMOVE } else { Intrinsic::MEMCPY };
        let call = add_transfer(self.m, jump, which, ends, length);
        self.take_over(call, &[read, write], write);
        self.remark(RemarkKind::Passed, call, "ProcessLoopStoreOfLoopLoad", &|remark, this| {
            let remark = (remark.text("Formed a call to "))
                .value("NewFunction", this.name_of(this.m.callee(call)))
                .text("() intrinsic from ")
                .value("Inst", copy.description())
                .text(" instruction in ")
                .value("Function", this.name_of(this.function));
            this.with_blocks(remark.text(" function"), &[write])
        });
        self.cfg.erase(self.m, write);
        Some(())
    }

    fn refuse(&mut self, at: Inst, what: &str, name: &str, reason: &str) -> Option<()> {
        self.remark(RemarkKind::Missed, at, name, &|remark, this| {
            (remark.value("Inst", what).text(" in "))
                .value("Function", this.name_of(this.function))
                .text(" function will not be hoisted: ")
                .value("Reason", reason)
        });
        None
    }
}
