//! One instruction of one wave: its operands and its result in each active lane.

use smallvec::SmallVec;
use wavepass_ir::Inst;

use super::{Machine, Mask, Wave};
use crate::scalar::{Scalars, Taint};
use crate::stop::Stopping;
use crate::{Place, Scalar, Stop};

/// What an instruction does.
pub type Action = Box<dyn Fn(&mut Turn) -> Stopping>;

/// Where the scalars of a value are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    /// In a frame, counted for one lane, or else among the constants.
    pub at: u32,
    pub len: u32,
    pub is_constant: bool,
}

pub struct Operands {
    pub inst: Inst,
    pub args: SmallVec<[Slot; 3]>,
    pub result: Slot,
}

pub struct Turn<'a, 'm> {
    pub machine: &'a mut Machine<'m>,
    pub wave: &'a mut Wave,
    pub operands: &'a Operands,
    /// Where the registers of the frame start.
    pub base: usize,
    pub active: Mask,
}

impl Slot {
    /// Its first register for `lane`, in a frame of `wave` that starts at `base`.
    #[inline]
    pub fn register(self, wave: &Wave, base: usize, lane: u32) -> usize {
        base + self.at as usize * wave.lane_count + (lane * self.len) as usize
    }

    #[inline]
    pub fn read<'a>(
        self,
        machine: &'a Machine,
        wave: &'a Wave,
        base: usize,
        lane: u32,
    ) -> &'a [Scalar] {
        match self.is_constant {
            true => &machine.constants[self.at as usize..][..self.len as usize],
            false => &wave.registers[self.register(wave, base, lane)..][..self.len as usize],
        }
    }

    #[inline]
    pub fn write(
        self,
        wave: &mut Wave,
        base: usize,
        lane: u32,
        values: impl IntoIterator<Item = Scalar>,
    ) {
        let first = self.register(wave, base, lane);
        let registers = &mut wave.registers[first..][..self.len as usize];
        registers.iter_mut().zip(values).for_each(|(register, value)| *register = value);
    }
}

impl Turn<'_, '_> {
    #[inline]
    pub fn arg(&self, index: usize, lane: u32) -> &[Scalar] {
        self.operands.args[index].read(self.machine, self.wave, self.base, lane)
    }

    /// An operand that is one scalar.
    #[inline]
    pub fn scalar(&self, index: usize, lane: u32) -> &Scalar {
        &self.arg(index, lane)[0]
    }

    /// An operand that decides what happens next. `deed` is such as "a branch on".
    #[inline]
    pub fn settled(&mut self, index: usize, lane: u32, deed: &str) -> Stopping<u64> {
        if self.scalar(index, lane).is_loose() {
            self.note_choice();
        }
        let value = self.scalar(index, lane);
        Stop::unless_defined(deed, value).map(|()| value.low()).map_err(|stop| stop.in_lane(lane))
    }

    pub fn note_choice(&mut self) {
        self.machine.first_choice.get_or_insert(self.operands.inst);
        self.machine.last_choice = Some(self.operands.inst);
    }

    pub fn place(&self, lane: u32) -> Place {
        let (inst, group, Wave { index, row, .. }) =
            (self.operands.inst, self.machine.group, &*self.wave);
        Place { inst, group, wave: *index, lane, row: *row }
    }

    #[inline]
    pub fn set_element(&mut self, lane: u32, element: usize, mut value: Scalar) {
        if !value.is_defined() {
            value.origin.get_or_insert(self.operands.inst);
        }
        // Only the run as a whole needs to know of rounding.
        self.machine.taints |= value.taint;
        value.taint -= Taint::ROUNDED;
        let first = self.operands.result.register(self.wave, self.base, lane);
        self.wave.registers[first + element] = value;
    }

    pub fn set(&mut self, lane: u32, values: Scalars) {
        let values = values.into_iter().take(self.operands.result.len as usize);
        values.enumerate().for_each(|(element, value)| self.set_element(lane, element, value));
    }

    /// Gives every active lane the same result.
    pub fn set_all(&mut self, value: &Scalar) {
        self.active.lanes().for_each(|lane| self.set_element(lane, 0, value.clone()));
    }

    /// The index of a lane in its group.
    pub fn local_index(&self, lane: u32) -> u32 {
        self.wave.index * self.machine.geometry.wave_size + lane
    }

    /// The active lanes in which the `i1` operand is true, and those in which it is no plain value.
    pub fn ballot(&self, index: usize) -> (Mask, Scalars) {
        let flawed = self
            .active
            .lanes()
            .map(|lane| self.scalar(index, lane))
            .filter(|it| !it.is_defined() || it.is_loose());
        (
            self.active.such_that(|lane| self.scalar(index, lane).low() & 1 == 1),
            flawed.cloned().collect(),
        )
    }
}

/// Computes the result in each active lane.
pub fn lanewise(compute: impl Fn(&mut Turn, u32) -> Stopping<Scalars> + 'static) -> Action {
    fn run(turn: &mut Turn, compute: &dyn Fn(&mut Turn, u32) -> Stopping<Scalars>) -> Stopping {
        for lane in turn.active.lanes() {
            let values = compute(turn, lane).map_err(|stop| stop.in_lane(lane))?;
            turn.set(lane, values);
        }
        Ok(())
    }
    Box::new(move |turn| run(turn, &compute))
}

/// Computes each element of the result from the same element of each operand. An operand that is
/// no vector counts for every element.
pub fn elementwise(compute: impl Fn(&[&Scalar]) -> Scalar + 'static) -> Action {
    fallible(move |_, operands| Ok(compute(operands)))
}

/// As [`elementwise`], for what may be undefined, or needs the machine.
pub fn fallible(compute: impl Fn(&Machine, &[&Scalar]) -> Stopping<Scalar> + 'static) -> Action {
    type Compute<'a> = &'a dyn Fn(&Machine, &[&Scalar]) -> Stopping<Scalar>;
    fn run(turn: &mut Turn, compute: Compute) -> Stopping {
        let Operands { args, result, .. } = turn.operands;
        for lane in turn.active.lanes() {
            for element in 0..result.len as usize {
                let pick = |index| {
                    let all = turn.arg(index, lane);
                    &all[element.min(all.len() - 1)]
                };
                let outcome = match args.len() {
                    1 => compute(turn.machine, &[pick(0)]),
                    2 => compute(turn.machine, &[pick(0), pick(1)]),
                    3 => compute(turn.machine, &[pick(0), pick(1), pick(2)]),
                    count => {
                        compute(turn.machine, &(0..count).map(pick).collect::<SmallVec<[_; 4]>>())
                    }
                };
                match outcome {
                    Ok(value) => turn.set_element(lane, element, value),
                    Err(stop) => {
                        if (0..args.len()).any(|index| pick(index).is_loose()) {
                            turn.note_choice();
                        }
                        return Err(stop.in_lane(lane));
                    }
                }
            }
        }
        Ok(())
    }
    Box::new(move |turn| run(turn, &compute))
}
