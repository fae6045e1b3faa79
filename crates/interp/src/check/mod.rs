//! Runs two versions of a function on the same inputs, and tells whether the second is wrong.

mod compare;
mod inputs;

use rustc_hash::FxHashSet;
use wavepass_ir::{Function, Inst, Module, Variable};

use self::compare::{Comparison, compare};
pub use self::compare::{Mismatch, Side, Spot};
use self::inputs::Inputs;
use crate::execute::{Outcome, Program, STEP_LIMIT, Schedule, Settings};
use crate::launch::{Argument, Interface, Launch, Wishes};
use crate::stop::{Detail, Stopping};
use crate::{Cause, Scalar, Stop};

/// How many inputs are made for a function on numbers alone, and for any other.
const CHEAP_INPUTS: u32 = 1000;
const COSTLY_INPUTS: u32 = 64;
/// An input that was made here is given up after this many steps in each lane.
const STEPS_PER_LANE: u64 = 20_000;
/// No more inputs are made once the first side has taken this many steps in all.
const STEP_BUDGET: u64 = 10_000_000;

#[derive(Clone, Default)]
pub struct Plan {
    pub wishes: Wishes,
    /// The most inputs to make.
    pub inputs: Option<u32>,
    pub seed: u64,
    pub step_limit: Option<u64>,
    /// See [`Settings::notes_calls`].
    pub notes_calls: bool,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Refines,
    Differs(Box<Case>),
    Unsure(Doubt),
}

/// An input on which the two differ.
#[derive(Clone, Debug)]
pub struct Case {
    pub launch: Launch,
    pub mismatch: Mismatch,
    /// How many inputs had been made before, and how many steps the first side took on it.
    pub round: u32,
    pub steps: u64,
}

#[derive(Clone, Debug)]
pub enum Doubt {
    /// A run met something that is not modelled, or the second side alone met a limit.
    Stopped(Side, Box<Stop>),
    /// The language leaves a choice where the two differ.
    Choice(Box<Case>),
    /// The first side reached its end on no input. This is what stopped it first.
    NoInput(Box<Stop>),
    OtherType,
}

pub struct Judgement {
    pub verdict: Verdict,
    /// How many inputs both sides ran to their end on, and how many the first side did not.
    pub compared: u32,
    pub set_aside: u32,
    /// How many of the first side's own blocks those that were compared reached, and of how many.
    pub blocks: (usize, usize),
}

impl From<Doubt> for Judgement {
    fn from(doubt: Doubt) -> Self {
        Self { verdict: Verdict::Unsure(doubt), compared: 0, set_aside: 0, blocks: (0, 0) }
    }
}

/// Two versions of a function.
pub struct Pair<'a, 'b> {
    before: Program<'a>,
    after: Program<'b>,
    pub interface: Interface,
    /// The second side keeps a wave size that it names.
    second_wave_size: Option<u32>,
    /// The variables that both have.
    variables: [Vec<Variable>; 2],
}

impl<'a, 'b> Pair<'a, 'b> {
    pub fn new(
        before: (&'a Module, Function),
        after: (&'b Module, Function),
    ) -> Result<Self, Doubt> {
        let ((old, old_function), (new, new_function)) = (before, after);
        let stopped = |side| move |stop| Doubt::Stopped(side, stop);
        let mut interface = Interface::of(old, old_function).map_err(stopped(Side::Before))?;
        let second = Interface::of(new, new_function).map_err(stopped(Side::After))?;
        let [old_shapes, new_shapes] = [&interface, &second]
            .map(|side| side.parameters.iter().map(|it| &it.shape).chain([&side.result]));
        if !old_shapes.eq(new_shapes) {
            return Err(Doubt::OtherType);
        }
        let names = interface
            .variables
            .iter()
            .map(|&it| old.name(it))
            .chain(second.variables.iter().map(|&it| new.name(it)));
        let (mut variables, mut seen) = ([Vec::new(), Vec::new()], FxHashSet::default());
        for name in names.filter(|&name| seen.insert(name)) {
            if let [Some(a), Some(b)] = [old, new].map(|m| defined_variable(m, name)) {
                variables[0].push(a);
                variables[1].push(b);
            }
        }
        interface.wave_size = interface.wave_size.or(second.wave_size);
        interface.axes = interface.axes.max(second.axes);
        interface.constants.extend(second.constants);
        let (before, after) = (Program::new(old, old_function), Program::new(new, new_function));
        Ok(Self { before, after, interface, second_wave_size: second.wave_size, variables })
    }

    /// The wave sizes that [`check`](Self::check) tries.
    fn wave_sizes(&self, wishes: &Wishes) -> Vec<u32> {
        match wishes.wave_size.or(self.interface.wave_size) {
            None if self.before.is_on_gpu() || self.interface.axes > 0 => vec![64, 32],
            size => vec![size.unwrap_or(64)],
        }
    }

    pub fn check(&mut self, plan: &Plan) -> Judgement {
        let wave_sizes = self.wave_sizes(&plan.wishes);
        let Self { before, after, interface, second_wave_size, variables } = self;
        let mut inputs = Inputs::new(interface, &plan.wishes, plan.seed);
        let mut runs =
            Runs { before, after, interface, second_wave_size: *second_wave_size, variables, plan };
        let (mut tally, mut tried, mut spent) = (Tally::default(), FxHashSet::default(), 0);
        for round in
            0..plan.inputs.unwrap_or(if inputs.are_cheap() { CHEAP_INPUTS } else { COSTLY_INPUTS })
        {
            let is_usual = (round as usize) < wave_sizes.len();
            let mut launch =
                if is_usual { interface.usual_launch(&plan.wishes, None) } else { inputs.next() };
            launch.geometry.wave_size = wave_sizes[round as usize % wave_sizes.len()];
            if !tried.insert(fingerprint(interface, &plan.wishes, &launch)) {
                continue;
            }
            let is_given =
                (0..launch.arguments.len()).all(|index| plan.wishes.argument(index).is_some());
            let step_limit = plan.step_limit.unwrap_or(match (is_given, is_usual) {
                (true, _) => STEP_LIMIT,
                (_, true) => STEP_BUDGET / 2,
                _ => STEPS_PER_LANE
                    .saturating_mul(launch.geometry.lane_count().max(4))
                    .min(STEP_LIMIT),
            });
            let settings = runs.settings(Side::Before, step_limit);
            let expected = runs.before.run_growing(&mut launch, &plan.wishes, &settings);
            spent += expected.steps;
            let reached = tally.reached.len();
            if let Some(case) = tally.add(round, &launch, &expected, runs.judge(&launch, &expected))
            {
                return tally.into_judgement(Some(Verdict::Differs(case)), runs.before);
            }
            inputs.note(&launch, tally.reached.len() > reached);
            let is_hopeless = tally.unknown_met >= 8;
            if is_hopeless || !is_usual && plan.inputs.is_none() && spent > STEP_BUDGET {
                break;
            }
        }
        tally.into_judgement(None, runs.before)
    }

    /// Whether the two differ on this one input.
    pub fn differs_on(&mut self, launch: &Launch, plan: &Plan) -> Option<Mismatch> {
        let Self { before, after, interface, second_wave_size, variables } = self;
        let mut runs =
            Runs { before, after, interface, second_wave_size: *second_wave_size, variables, plan };
        let settings = runs.settings(Side::Before, plan.step_limit.unwrap_or(STEP_LIMIT));
        let expected = runs.before.run(launch, &settings);
        match runs.judge(launch, &expected)? {
            Ok(Comparison::Differs(mismatch)) => Some(mismatch),
            _ => None,
        }
    }
}

fn defined_variable(m: &Module, name: &[u8]) -> Option<Variable> {
    wavepass_ir::Value::from(m.find_global(name)?).as_variable().filter(|&it| !m.is_declaration(it))
}

/// Equal for two launches only if they are the same.
fn fingerprint(interface: &Interface, wishes: &Wishes, launch: &Launch) -> String {
    let arguments = interface.parameters.iter().zip(&launch.arguments).enumerate();
    let made = arguments.filter(|&(index, _)| wishes.argument(index).is_none());
    let words: Vec<String> =
        made.map(|(_, (parameter, argument))| parameter.spell(argument)).collect();
    format!("{:?} {}", launch.geometry, words.join(" "))
}

struct Runs<'r, 'a, 'b> {
    before: &'r mut Program<'a>,
    after: &'r mut Program<'b>,
    interface: &'r Interface,
    second_wave_size: Option<u32>,
    variables: &'r [Vec<Variable>; 2],
    plan: &'r Plan,
}

impl Runs<'_, '_, '_> {
    fn settings(&self, side: Side, step_limit: u64) -> Settings {
        let (variables, notes_calls) =
            (self.variables[side as usize].clone(), self.plan.notes_calls);
        Settings { step_limit, variables, notes_calls, ..Settings::default() }
    }

    /// `None` if the first side did not end. The error is why the second cannot be judged.
    fn judge(&mut self, launch: &Launch, expected: &Outcome) -> Option<Stopping<Comparison>> {
        if expected.stop.as_ref().is_some_and(|stop| stop.cause != Cause::Trap) {
            return None;
        }
        let (first_launch, mut launch) = (launch, launch.clone());
        launch.geometry.wave_size = self.second_wave_size.unwrap_or(launch.geometry.wave_size);
        let step_limit = expected
            .steps
            .saturating_mul(20)
            .saturating_add(STEPS_PER_LANE * launch.geometry.lane_count());
        let step_limit =
            step_limit.min(self.plan.step_limit.unwrap_or(STEP_LIMIT).saturating_mul(2));
        let [first_settings, settings] =
            [Side::Before, Side::After].map(|side| self.settings(side, step_limit));
        let mut run =
            |schedule| self.after.run(&launch, &Settings { schedule, ..settings.clone() });
        let got = run(Schedule::Strict);
        Some(Ok(match got.stop.as_ref().map(|stop| (stop.cause, stop.detail)) {
            Some((Cause::NotModelled | Cause::Limit, _)) => return got.stop.map(Err),
            // A pass may load early what it might not need. That is harmless if no order shows it.
            Some((_, Detail::RacingLoad)) => {
                let mut worst = Comparison::Refines;
                for schedule in [Schedule::Forwards, Schedule::Backwards] {
                    let reordered = run(schedule);
                    match compare(self.interface, expected, &reordered) {
                        Comparison::Refines => {}
                        Comparison::Differs(_) => {
                            return Some(Ok(compare(self.interface, expected, &got)));
                        }
                        // What atomics give depends on the order on the first side too.
                        open => {
                            let settings = Settings { schedule, ..first_settings.clone() };
                            let first = self.before.run(first_launch, &settings);
                            let agrees = first.stop.is_none()
                                && matches!(
                                    compare(self.interface, &first, &reordered),
                                    Comparison::Refines
                                );
                            worst = if agrees { worst } else { open };
                        }
                    }
                }
                worst
            }
            _ => compare(self.interface, expected, &got),
        }))
    }
}

#[derive(Default)]
struct Tally {
    compared: u32,
    set_aside: u32,
    unknown_met: u32,
    reached: FxHashSet<Inst>,
    first_stop: Option<Box<Stop>>,
    doubt: Option<Doubt>,
}

impl Tally {
    /// Gives the case, if the two differ.
    fn add(
        &mut self,
        round: u32,
        launch: &Launch,
        expected: &Outcome,
        result: Option<Stopping<Comparison>>,
    ) -> Option<Box<Case>> {
        let case = |mismatch| {
            Box::new(Case { launch: launch.clone(), mismatch, round, steps: expected.steps })
        };
        let has_poison = launch.arguments.iter().any(
            |it| matches!(it, Argument::Values(values) if values.iter().any(Scalar::is_poison)),
        );
        let doubt = match (result, &expected.stop) {
            (Some(Ok(Comparison::Differs(mismatch))), _) => return Some(case(mismatch)),
            (Some(Ok(Comparison::Refines)), None) => {
                self.compared += 1;
                self.reached.extend(&expected.reached);
                return None;
            }
            // What `freeze` makes of poison that was passed on purpose is no news.
            (Some(Ok(Comparison::Open(mismatch))), _) if !has_poison => {
                Doubt::Choice(case(mismatch))
            }
            (Some(Err(stop)), _) => Doubt::Stopped(Side::After, stop),
            (_, Some(stop)) if stop.cause == Cause::NotModelled => {
                Doubt::Stopped(Side::Before, stop.clone())
            }
            (_, stop) => {
                self.set_aside += 1;
                self.first_stop = self.first_stop.take().or_else(|| stop.clone());
                return None;
            }
        };
        self.unknown_met += u32::from(matches!(doubt, Doubt::Stopped(..)));
        self.doubt.get_or_insert(doubt);
        None
    }

    fn into_judgement(
        self,
        verdict: Option<Verdict>,
        Program { m, function, .. }: &Program,
    ) -> Judgement {
        let nothing_ran = || Stop::limit("no input was tried");
        let no_input = (self.compared == 0)
            .then(|| Doubt::NoInput(self.first_stop.unwrap_or_else(nothing_ran)));
        let verdict =
            verdict.or(self.doubt.or(no_input).map(Verdict::Unsure)).unwrap_or(Verdict::Refines);
        let terminators = || m.blocks(*function).map(|block| m.terminator(block));
        let blocks =
            (terminators().filter(|it| self.reached.contains(it)).count(), terminators().count());
        Judgement { verdict, compared: self.compared, set_aside: self.set_aside, blocks }
    }
}
