//! Gathers stores and fills of one byte, to neighbouring addresses, into one fill.

use wavepass_analysis::fold::{is_non_integral, repeated_byte};
use wavepass_analysis::tracking::pointer_distance;
use wavepass_ir::{Inst, Intrinsic, MemoryKind, Module, Op, Type, Value};
use wavepass_transform::merge_assignment_ids;

use super::{Aligned, Optimiser};
use crate::transfers::{Kind, Transfer, argument_align};

/// Bytes without a gap, which some stores and fills write.
struct Run {
    start: i64,
    end: i64,
    first_byte: Aligned,
    writes: Vec<Inst>,
}

impl Run {
    fn is_worth_a_fill(&self, m: &Module) -> bool {
        let (count, size) = (self.writes.len() as u64, self.end.abs_diff(self.start));
        let word = u64::from(m.data_layout.largest_legal_int() / 8).max(1);
        let has_fill = self.writes.iter().any(|&it| !matches!(m[it].op, Op::Store(_)));
        count > 1
            && (count >= 4
                || size >= 16
                || has_fill
                || count == 3 && count > size / word + size % word)
    }

    fn absorb(&mut self, other: Run) {
        if other.start < self.start {
            (self.start, self.first_byte) = (other.start, other.first_byte);
        }
        self.end = self.end.max(other.end);
        self.writes.extend(other.writes);
    }
}

/// Keeps `runs` in order, and joins those that touch.
fn add_run(runs: &mut Vec<Run>, new: Run) {
    let at = runs.partition_point(|it| it.end < new.start);
    if runs.get(at).is_none_or(|it| new.end < it.start) {
        return runs.insert(at, new);
    }
    runs[at].absorb(new);
    while runs.get(at + 1).is_some_and(|next| next.start <= runs[at].end) {
        let next = runs.remove(at + 1);
        runs[at].absorb(next);
    }
}

/// The byte that `write` writes, and where from `base` on.
fn run_of(m: &mut Module, write: Inst, base: Value) -> Option<(Value, Run)> {
    let (byte, first_byte, size) = match m[write].op {
        Op::Store(access) if access.is_simple() => {
            let (value, pointer) = (m.operand(write, 0), m.operand(write, 1));
            let ty =
                Some(m.ty(value)).filter(|&it| !is_non_integral(m, it) && !m.is_scalable(it))?;
            (repeated_byte(m, value)?, (pointer, Some(access.align)), m.store_size(ty))
        }
        _ => {
            let fill = Transfer::of_kind(m, write, Kind::Fill).filter(|_| !m.is_volatile(write))?;
            let first_byte = (m.strip_pointer_casts(fill.target), argument_align(m, write, 0));
            (fill.source, first_byte, m.as_u64(fill.length)?)
        }
    };
    let start = pointer_distance(m, base, first_byte.0)?;
    Some((
        byte,
        Run { start, end: start.checked_add_unsigned(size)?, first_byte, writes: vec![write] },
    ))
}

impl Optimiser<'_> {
    pub(super) fn visit_fill(&mut self, fill: Transfer) -> Option<()> {
        self.gather_from(fill.call, self.m.strip_pointer_casts(fill.target))
    }

    /// `first` writes to `base`. The visit goes on at the last new fill.
    pub(super) fn gather_from(&mut self, first: Inst, base: Value) -> Option<()> {
        let m = &mut *self.m;
        let (mut byte, own) = run_of(m, first, base)?;
        let (mut runs, mut end) = (Vec::new(), m.next_inst(first)?);
        while !m[end].op.is_terminator() {
            let is_hidden = m[end].op.call_site().is_some()
                && m.call_memory(end).is_confined_to(MemoryKind::Inaccessible);
            if m.may_access_memory(end) && !is_hidden {
                let Some((other, run)) = run_of(m, end, base) else { break };
                if m.is_undef_or_poison(byte) && matches!(m[end].op, Op::Store(_)) {
                    byte = other;
                } else if other != byte {
                    break;
                }
                add_run(&mut runs, run);
            }
            end = m.next_inst(end)?;
        }
        add_run(&mut runs, own);
        runs.retain(|it| it.is_worth_a_fill(m));
        for run in &runs {
            let length = self.m.const_u64(Type::I64, run.end.abs_diff(run.start));
            let fill =
                self.add_transfer(end, Intrinsic::MEMSET, [run.first_byte, (byte, None)], length);
            merge_assignment_ids(self.m, fill, &run.writes);
            self.m[fill].loc = self.m[run.writes[0]].loc;
            run.writes.iter().for_each(|&write| self.erase(write));
            self.next = Some(fill);
        }
        (!runs.is_empty()).then_some(())
    }
}
