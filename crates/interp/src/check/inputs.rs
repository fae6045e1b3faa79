//! Makes one launch after another. Those that reached new code are varied, to reach more.

use fastrand::Rng;
use wavepass_ir::ApInt;

use crate::launch::numbers::{self, pick};
use crate::launch::{Argument, Fill, Interface, Launch, Memory, Parameter, Wishes};
use crate::machine::Geometry;
use crate::ops::float::bits_of;
use crate::{Leaf, Scalar};

/// By the number of axes. They make part of a wave, one wave, and several.
const BLOCKS: [&[[u32; 3]]; 4] = [
    &[[1, 1, 1]],
    &[[64, 1, 1], [64, 1, 1], [128, 1, 1], [37, 1, 1], [8, 1, 1], [1, 1, 1]],
    &[[8, 8, 1], [8, 8, 1], [16, 8, 1], [4, 4, 1], [1, 1, 1]],
    &[[4, 4, 4], [8, 4, 4], [2, 2, 2], [1, 1, 1]],
];
/// A buffer starts as large as it has had to be, up to this many bytes.
const MAX_REMEMBERED: u64 = 16 << 10;

pub struct Inputs<'a> {
    interface: &'a Interface,
    wishes: &'a Wishes,
    rng: Rng,
    promising: Vec<Launch>,
    /// The elements that each parameter's buffer has needed.
    counts: Vec<u64>,
    /// The numbers of the launch that is being made.
    earlier: Vec<ApInt>,
}

/// How the arguments of one launch are chosen.
#[derive(Clone, Copy)]
struct Temper {
    /// The chance in 6 that an argument is an edge value. The others are such as real sizes are.
    wildness: u8,
    size: u64,
    has_poison: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(interface: &'a Interface, wishes: &'a Wishes, seed: u64) -> Self {
        let (promising, earlier, counts) =
            (Vec::new(), Vec::new(), vec![0; interface.parameters.len()]);
        Self { interface, wishes, rng: Rng::with_seed(seed), promising, counts, earlier }
    }

    /// Whether the function works on numbers alone, in one lane.
    pub fn are_cheap(&self) -> bool {
        let has_memory = self.interface.parameters.iter().any(|it| it.memory.is_some());
        !has_memory && self.interface.geometry(self.wishes).lane_count() == 1
    }

    pub fn note(&mut self, launch: &Launch, is_promising: bool) {
        for (count, argument) in self.counts.iter_mut().zip(&launch.arguments) {
            if let Argument::Buffer(buffer) = argument {
                *count = buffer.count.min(MAX_REMEMBERED / buffer.element.bytes()).max(*count);
            }
        }
        self.promising.extend(is_promising.then(|| launch.clone()));
    }

    pub fn next(&mut self) -> Launch {
        let is_variant = !self.promising.is_empty() && self.rng.u8(..3) == 0;
        let model = is_variant.then(|| pick(&self.promising, &mut self.rng));
        let geometry = model.as_ref().map_or_else(|| self.geometry(), |it| it.geometry);
        let temper = Temper {
            wildness: pick(
                if self.are_cheap() { &[2, 6, 6, 6, 6] } else { &[0, 0, 1, 3, 6] },
                &mut self.rng,
            ),
            size: pick(&[1, 2, 3, 4, 8, 16, 16, 32, geometry.block[0].into()], &mut self.rng),
            has_poison: self.rng.u8(..8) == 0,
        };
        self.earlier.clear();
        let mut arguments = Vec::new();
        for (index, parameter) in self.interface.parameters.iter().enumerate() {
            let kept =
                model.as_ref().map(|it| &it.arguments[index]).filter(|_| self.rng.u8(..3) > 0);
            let argument = match (self.wishes.argument(index).or(kept), parameter.memory) {
                (Some(settled), _) => settled.clone(),
                (_, Some(memory)) => self.pointer(index, memory, geometry, temper),
                _ => self.values(parameter, geometry, temper),
            };
            arguments.push(argument);
        }
        Launch { geometry, arguments }
    }

    fn geometry(&mut self) -> Geometry {
        let Self { interface, wishes, rng, .. } = self;
        let mut geometry = interface.geometry(wishes);
        // Buffers that the user has sized are meant for the usual grid.
        if wishes.block.is_none() && wishes.arguments.iter().all(Option::is_none) {
            geometry.block = interface
                .block_among(&[pick(BLOCKS[interface.axes as usize], rng), geometry.block]);
            let is_doubled =
                interface.axes > 0 && rng.u8(..5) == 0 && interface.rules.allow_grid([2, 1, 1]);
            geometry.grid = wishes.grid.unwrap_or([1 + u32::from(is_doubled), 1, 1]);
        }
        geometry
    }

    fn pointer(
        &mut self,
        index: usize,
        memory: Memory,
        geometry: Geometry,
        temper: Temper,
    ) -> Argument {
        let Self { interface, rng, .. } = self;
        let parameters = &interface.parameters;
        let may_share = |other: usize| {
            parameters[other].shape == parameters[index].shape
                && parameters[other]
                    .memory
                    .is_some_and(|it| it.may_alias && it.least_bytes >= memory.least_bytes)
        };
        let twin = (0..index).rfind(|&other| may_share(other));
        if let Some(twin) =
            twin.filter(|_| memory.may_alias && !interface.promises_no_aliasing && rng.u8(..6) == 0)
        {
            return Argument::Alias(twin);
        }
        let seed = rng.u32(..1000);
        let fill = match rng.u8(..6) < temper.wildness {
            true => Fill::Edges(seed),
            false => pick(
                &[
                    Fill::Iota,
                    Fill::Small(seed),
                    Fill::Small(seed),
                    Fill::Random(seed),
                    Fill::Random(seed),
                ],
                rng,
            ),
        };
        Argument::Buffer(memory.buffer(geometry.lane_count().max(self.counts[index]), fill))
    }

    fn values(&mut self, parameter: &Parameter, geometry: Geometry, temper: Temper) -> Argument {
        let diverges = parameter.may_diverge && self.rng.u8(..4) > 0;
        let lanes = if diverges { geometry.group_size().min(7) as usize } else { 1 };
        let leaves = parameter.shape.iter().cycle().take(lanes * parameter.shape.len());
        let mut value = |leaf: Leaf| match () {
            () if temper.has_poison && parameter.may_be_poison && self.rng.u8(..3) == 0 => {
                Scalar::poison(leaf.width)
            }
            () if leaf.space.is_none() && self.rng.u8(..6) < temper.wildness => {
                self.wild(leaf).into()
            }
            () => self.tame(parameter, leaf, temper.size),
        };
        Argument::Values(leaves.map(|&leaf| value(leaf)).collect())
    }

    fn tame(&mut self, parameter: &Parameter, leaf: Leaf, size: u64) -> Scalar {
        let rng = &mut self.rng;
        match leaf.float {
            Some(kind) => {
                let any = 4.0 * rng.f64() - 1.0;
                bits_of(kind, pick(&[0.25, 0.5, 1.0, 1.5, 2.0, -1.0, any, any, any], rng)).into()
            }
            None => parameter
                .usual_value(leaf, pick(&[size, size, size, rng.u64(..=size), rng.u64(..3)], rng)),
        }
    }

    /// Faults hide at edges, near the function's constants, and where two arguments are related.
    fn wild(&mut self, leaf: Leaf) -> ApInt {
        let Self { interface, rng, earlier, .. } = self;
        let pool = if rng.bool() { &interface.constants } else { &*earlier };
        let known = (!pool.is_empty() && rng.u8(..5) < 2)
            .then(|| pick(pool, rng).sext_or_trunc(leaf.width));
        let number = match known.filter(|_| leaf.float.is_none() || rng.u8(..4) > 0) {
            Some(known) if leaf.float.is_none() && rng.bool() => numbers::near(&known, rng),
            Some(known) => numbers::quieted(leaf, known),
            None => numbers::edge(leaf, rng),
        };
        earlier.push(number.clone());
        number
    }
}
