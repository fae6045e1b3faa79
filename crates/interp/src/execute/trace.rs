//! What one wave did, instruction by instruction.

use std::ops::Range;

use wavepass_ir::Inst;

use crate::machine::{Machine, Mask, Slot, Wave};
use crate::program::{Role, Step};
use crate::shape::leaves;
use crate::{Leaf, Scalar};

/// A value with more scalars than this is not recorded.
const MAX_SCALARS: u32 = 32;

/// The part of a run to record.
#[derive(Clone, Debug)]
pub struct Window {
    pub group: u32,
    pub wave: u32,
    pub rows: Range<u32>,
}

#[derive(Default)]
pub struct Trace {
    wanted: Range<u32>,
    pub rows: Vec<Row>,
    /// How many rows the wave has in all.
    pub length: u32,
}

pub struct Row {
    pub inst: Inst,
    /// A bit for each active lane.
    pub lanes: u64,
    /// How many calls deep it is.
    pub depth: u32,
    /// That of its result, or else of what it stores, tests or returns.
    pub shape: Vec<Leaf>,
    /// The scalars of that value in each active lane. There are none if the run stopped here.
    pub values: Vec<Scalar>,
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub active: Mask,
    pub base: usize,
    pub depth: usize,
}

impl Trace {
    pub(super) fn of(wanted: Range<u32>) -> Self {
        Self { wanted, ..Self::default() }
    }

    /// An operand is read now, since a `ret` gives up its registers.
    pub(super) fn start(
        &mut self,
        machine: &Machine,
        wave: &Wave,
        step: &Step,
        role: Role,
        moment: Moment,
    ) {
        let Role::Main(shown) = role else { return };
        self.length = wave.row + 1;
        if !self.wanted.contains(&wave.row) {
            return;
        }
        let (m, inst) = (machine.m, step.operands.inst);
        let shown = shown.filter(|(_, slot)| slot.len <= MAX_SCALARS);
        let shape = shown.and_then(|(value, _)| leaves(m, m.ty(value)).ok()).unwrap_or_default();
        let operand = shown.filter(|_| step.operands.result.len == 0);
        let values = operand.map(|(_, slot)| read(machine, wave, slot, moment)).unwrap_or_default();
        self.rows.push(Row {
            inst,
            lanes: moment.active.0,
            depth: moment.depth as u32,
            shape,
            values,
        });
    }

    pub(super) fn finish(
        &mut self,
        machine: &Machine,
        wave: &Wave,
        step: &Step,
        role: Role,
        moment: Moment,
    ) {
        let result = step.operands.result;
        if matches!(role, Role::Hidden)
            || result.len == 0
            || !self.wanted.contains(&self.length.wrapping_sub(1))
        {
            return;
        }
        let row = self.rows.last_mut();
        if let Some(row) = row.filter(|row| row.inst == step.operands.inst && !row.shape.is_empty())
        {
            row.values = read(machine, wave, result, moment);
        }
    }
}

fn read(machine: &Machine, wave: &Wave, slot: Slot, moment: Moment) -> Vec<Scalar> {
    moment
        .active
        .lanes()
        .flat_map(|lane| slot.read(machine, wave, moment.base, lane))
        .cloned()
        .collect()
}
