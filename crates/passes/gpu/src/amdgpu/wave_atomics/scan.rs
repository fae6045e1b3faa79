//! Combines a value over all active lanes, and for each lane over those before it.

use wavepass_ir::{BinOp, Block, IntPredicate, Intrinsic, RmwOp, Type, Value};
use wavepass_target::Amdgcn;

use super::active_lanes;
use crate::emit::Emitter;

const ROW: i32 = 16;

// Which lane DPP reads. The first two take a distance in their low bits.
const ROW_SHIFT_UP: i32 = 0x110;
const ROW_XOR: i32 = 0x160;
const OWN_LANE: i32 = 0xe4;
const WAVE_SHIFT_UP: i32 = 0x138;
const END_OF_ROW_BEFORE: i32 = 0x142;
const END_OF_LOWER_HALF: i32 = 0x143;

// Which rows DPP writes.
const ALL_ROWS: i32 = 0b1111;
const ODD_ROWS: i32 = 0b1010;
const UPPER_HALF: i32 = 0b1100;

pub(super) struct Sums {
    pub total: Value,
    /// Over the lanes before this one.
    pub prefix: Option<Value>,
}

pub(super) struct Scan<'a> {
    pub gpu: &'a Amdgcn,
    pub op: RmwOp,
    pub identity: Value,
    pub needs_prefixes: bool,
}

pub(super) fn combine(e: &mut Emitter, op: RmwOp, a: Value, b: Value) -> Value {
    let keep_if = |e: &mut Emitter, predicate| {
        let keeps = e.compare(predicate, a, b);
        e.choose(keeps, a, b)
    };
    match op {
        RmwOp::Add => e.apply(BinOp::Add, a, b),
        RmwOp::Sub => e.apply(BinOp::Sub, a, b),
        RmwOp::And => e.apply(BinOp::And, a, b),
        RmwOp::Or => e.apply(BinOp::Or, a, b),
        RmwOp::Xor => e.apply(BinOp::Xor, a, b),
        RmwOp::FAdd => e.apply(BinOp::FAdd, a, b),
        RmwOp::FSub => e.apply(BinOp::FSub, a, b),
        RmwOp::Max => keep_if(e, IntPredicate::Sgt),
        RmwOp::Min => keep_if(e, IntPredicate::Slt),
        RmwOp::UMax => keep_if(e, IntPredicate::Ugt),
        RmwOp::UMin => keep_if(e, IntPredicate::Ult),
        RmwOp::FMax => e.math(Intrinsic::MAXNUM, &[a, b]),
        RmwOp::FMin => e.math(Intrinsic::MINNUM, &[a, b]),
        _ => unreachable!("lanes do not share such an atomic"),
    }
}

fn read_lane(e: &mut Emitter, value: Value, lane: i32) -> Value {
    let lane = e.word(lane);
    e.math(Intrinsic::AMDGCN_READLANE, &[value, lane])
}

/// Reads from the other row of the same half. `choices` has four bits for each lane.
fn read_other_row(e: &mut Emitter, value: Value, choices: i32) -> Value {
    let ty = e.ty(value);
    let (nothing, choices) = (e.poison(ty), e.word(choices));
    let arguments = [nothing, value, choices, choices, Value::FALSE, Value::FALSE];
    e.math(Intrinsic::AMDGCN_PERMLANEX16, &arguments)
}

impl Scan<'_> {
    /// Fills `body` with a loop that `entry` will jump to, and leaves `e` in `end`.
    pub fn lane_by_lane(
        &self,
        e: &mut Emitter,
        value: Value,
        entry: Block,
        [body, end]: [Block; 2],
    ) -> Sums {
        let (ty, active) = (e.ty(value), active_lanes(e, self.gpu));
        let (mask_type, nothing) = (e.ty(active), e.poison(ty));
        e.append_to(body);
        let mut carried = |ty, name, first| {
            let phi = e.phi(ty, 2, name);
            e.add_incoming(phi, first, entry);
            phi
        };
        let sum = carried(ty, "Accumulator", self.identity);
        let prefixes = self.needs_prefixes.then(|| carried(ty, "OldValuePhi", nothing));
        let left = carried(mask_type, "ActiveBits", active);

        let bit = e.math(Intrinsic::CTTZ, &[left.into(), Value::TRUE]);
        let lane = e.resize(bit, Type::I32, false);
        let term = e.math(Intrinsic::AMDGCN_READLANE, &[value, lane]);
        let prefix = prefixes.map(|phi| {
            let written = e.math(Intrinsic::AMDGCN_WRITELANE, &[sum.into(), lane, phi.into()]);
            e.add_incoming(phi, written, body);
            written
        });
        let total = combine(e, self.op, sum.into(), term);
        e.add_incoming(sum, total, body);
        let one = e.const_u64(mask_type, 1);
        let done = e.apply(BinOp::Shl, one, bit);
        let others = e.not(done, "");
        let still_left = e.apply(BinOp::And, left.into(), others);
        e.add_incoming(left, still_left, body);
        let is_last = e.compare_to_zero(IntPredicate::Eq, still_left);
        e.branch(is_last, end, body);
        e.append_to(end);
        Sums { total, prefix }
    }

    /// Inactive lanes take part, with the identity. The prefix has yet to leave that mode.
    pub fn across_lanes(&self, e: &mut Emitter, value: Value) -> Sums {
        let value = e.math(Intrinsic::AMDGCN_SET_INACTIVE, &[value, self.identity]);
        let (total, prefix) = if !self.needs_prefixes && self.gpu.has_permlanex16() {
            (self.reduce(e, value), None)
        } else {
            let running = self.running_sums(e, value);
            let prefix = self.needs_prefixes.then(|| self.shift_up(e, running));
            (read_lane(e, running, self.gpu.mask_bits() as i32 - 1), prefix)
        };
        Sums { total: e.math(Intrinsic::AMDGCN_STRICT_WWM, &[total]), prefix }
    }

    fn is_wide(&self) -> bool {
        self.gpu.mask_bits() == 64
    }

    /// A lane that has nothing to read, or is not in `rows`, gets the identity.
    fn moved(&self, e: &mut Emitter, value: Value, control: i32, rows: i32) -> Value {
        let [control, rows, banks] = [control, rows, 0b1111].map(|it| e.word(it));
        let arguments = [self.identity, value, control, rows, banks, Value::FALSE];
        e.math(Intrinsic::AMDGCN_UPDATE_DPP, &arguments)
    }

    fn add_moved(
        &self,
        e: &mut Emitter,
        sum: Value,
        term: Value,
        control: i32,
        rows: i32,
    ) -> Value {
        let term = self.moved(e, term, control, rows);
        combine(e, self.op, sum, term)
    }

    fn within_rows(&self, e: &mut Emitter, value: Value, control: i32) -> Value {
        let step = |sum, distance| self.add_moved(e, sum, sum, control | distance, ALL_ROWS);
        [1, 2, 4, 8].into_iter().fold(value, step)
    }

    fn reduce(&self, e: &mut Emitter, value: Value) -> Value {
        let row = self.within_rows(e, value, ROW_XOR);
        let other_row = read_other_row(e, row, 0);
        let half = combine(e, self.op, row, other_row);
        let [a, b] = match self.gpu.has_permlane64() {
            _ if !self.is_wide() => return half,
            true => [half, e.math(Intrinsic::AMDGCN_PERMLANE64, &[half])],
            false => [0, 2 * ROW].map(|lane| read_lane(e, half, lane)),
        };
        combine(e, self.op, a, b)
    }

    /// Over each lane and those before it.
    fn running_sums(&self, e: &mut Emitter, value: Value) -> Value {
        let in_row = self.within_rows(e, value, ROW_SHIFT_UP);
        if self.gpu.has_dpp_across_rows() {
            let in_half = self.add_moved(e, in_row, in_row, END_OF_ROW_BEFORE, ODD_ROWS);
            return self.add_moved(e, in_half, in_half, END_OF_LOWER_HALF, UPPER_HALF);
        }
        let other_row = read_other_row(e, in_row, -1);
        let in_half = self.add_moved(e, in_row, other_row, OWN_LANE, ODD_ROWS);
        if !self.is_wide() {
            return in_half;
        }
        let lower_half = read_lane(e, in_half, 2 * ROW - 1);
        self.add_moved(e, in_half, lower_half, OWN_LANE, UPPER_HALF)
    }

    fn shift_up(&self, e: &mut Emitter, value: Value) -> Value {
        if self.gpu.has_dpp_across_rows() {
            return self.moved(e, value, WAVE_SHIFT_UP, ALL_ROWS);
        }
        let within_rows = self.moved(e, value, ROW_SHIFT_UP | 1, ALL_ROWS);
        (1..self.gpu.mask_bits() as i32 / ROW).fold(within_rows, |shifted, row| {
            let (carried, lane) = (read_lane(e, value, row * ROW - 1), e.word(row * ROW));
            e.math(Intrinsic::AMDGCN_WRITELANE, &[carried, lane, shifted])
        })
    }
}
