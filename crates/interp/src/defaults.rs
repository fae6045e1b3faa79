//! Fills in what the user has left out of a launch, so that a pasted kernel runs as it is.

use crate::execute::{Outcome, Program, Settings};
use crate::launch::{
    Argument, Buffer, Fill, Interface, Launch, Memory, Parameter, Wishes, numbers,
};
use crate::machine::Geometry;
use crate::stop::Detail;
use crate::{Cause, Leaf, Scalar};

/// A buffer that the user has not given grows to at most this many bytes.
const MAX_GROWTH: u64 = 1 << 20;
const SHARED_BYTES: u32 = 16 << 10;

impl Interface {
    /// The first of `blocks` that the function allows, or else any that it does.
    pub(crate) fn block_among(&self, blocks: &[[u32; 3]]) -> [u32; 3] {
        let allowed = blocks.iter().copied().find(|&it| self.rules.allow_block(it));
        let size = self.rules.group_size;
        self.rules.block.or(allowed).unwrap_or([64.min(size.max).max(size.min), 1, 1])
    }

    pub(crate) fn geometry(&self, wishes: &Wishes) -> Geometry {
        let usual = [[1, 1, 1], [64, 1, 1], [8, 8, 1], [4, 4, 4]][self.axes as usize];
        Geometry {
            grid: wishes.grid.unwrap_or([1; 3]),
            block: wishes.block.unwrap_or_else(|| self.block_among(&[usual])),
            wave_size: wishes.wave_size.or(self.wave_size).unwrap_or(64),
            shared_bytes: wishes.shared_bytes.unwrap_or(SHARED_BYTES),
        }
    }

    /// Most integers are sizes, so they start as that of the grid, or as `size`.
    pub fn usual_launch(&self, wishes: &Wishes, size: Option<u64>) -> Launch {
        let geometry = self.geometry(wishes);
        let width = u64::from(geometry.grid[0]) * u64::from(geometry.block[0]);
        let argument = |(index, parameter): (usize, &Parameter)| match (
            wishes.argument(index),
            parameter.memory,
        ) {
            (Some(given), _) => given.clone(),
            (_, Some(memory)) => {
                let fill = if memory.is_read { Fill::Iota } else { Fill::Zeros };
                Argument::Buffer(memory.buffer(geometry.lane_count(), fill))
            }
            _ => {
                let size = size.unwrap_or(if width == 1 { 3 + index as u64 } else { width });
                Argument::Values(
                    parameter.shape.iter().map(|&leaf| parameter.usual_value(leaf, size)).collect(),
                )
            }
        };
        Launch { geometry, arguments: self.parameters.iter().enumerate().map(argument).collect() }
    }
}

impl Memory {
    pub(crate) fn buffer(self, count: u64, fill: Fill) -> Buffer {
        Buffer {
            element: self.element,
            count: count.max(self.least_bytes.div_ceil(self.element.bytes())),
            fill,
        }
    }
}

impl Parameter {
    pub(crate) fn usual_value(&self, leaf: Leaf, size: u64) -> Scalar {
        let number = match leaf {
            Leaf { space: Some(_), .. } => 0,
            Leaf { float: Some(_), .. } => 2,
            Leaf { width: 1, .. } => size.min(1),
            _ => size,
        };
        let bits = numbers::whole(leaf, number);
        self.range
            .as_ref()
            .filter(|it| !it.contains(&bits) && !it.is_empty())
            .map_or(bits, |it| it.umin())
            .into()
    }
}

impl Program<'_> {
    /// Where a guess leads out of bounds or to a limit, it tries smaller ones.
    pub fn run_with_defaults(
        &mut self,
        interface: &Interface,
        wishes: &Wishes,
        settings: &Settings,
    ) -> (Launch, Outcome) {
        let is_bad_guess = |outcome: &Outcome| {
            let stop = outcome.stop.as_ref();
            stop.is_some_and(|it| {
                it.cause == Cause::Limit
                    || matches!(it.detail, Detail::OutOfBounds | Detail::ShortBuffer { .. })
            })
        };
        let mut tried = vec![interface.usual_launch(wishes, None)];
        let mut first = tried[0].clone();
        let outcome = self.run_growing(&mut first, wishes, settings);
        // A guess is only worth trying if it ends soon.
        let hasty = Settings { step_limit: settings.step_limit / 16, ..settings.clone() };
        for size in [8, 2, 1].into_iter().filter(|_| is_bad_guess(&outcome)) {
            let mut launch = interface.usual_launch(wishes, Some(size));
            if !tried.contains(&launch) {
                tried.push(launch.clone());
                let outcome = self.run_growing(&mut launch, wishes, &hasty);
                if outcome.stop.is_none() {
                    return (launch, outcome);
                }
            }
        }
        (first, outcome)
    }

    /// Starts again whenever a buffer that was not given turns out too short.
    pub(crate) fn run_growing(
        &mut self,
        launch: &mut Launch,
        wishes: &Wishes,
        settings: &Settings,
    ) -> Outcome {
        let mut spent = 0;
        loop {
            let outcome = self.run(launch, settings);
            spent += outcome.steps;
            if let Some(Detail::ShortBuffer { parameter, bytes }) =
                outcome.stop.as_ref().map(|it| it.detail)
                && let Argument::Buffer(buffer) = &mut launch.arguments[parameter]
                && wishes.argument(parameter).is_none()
                && bytes <= MAX_GROWTH
                && spent <= settings.step_limit
            {
                buffer.count = bytes.div_ceil(buffer.element.bytes()).next_power_of_two();
            } else {
                return outcome;
            }
        }
    }
}
