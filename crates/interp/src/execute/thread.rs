//! The flow of control of one wave: its frames, and where each lane waits.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{AttrKind, Function, Inst, Op};

use super::repetition::{Repetition, State};
use super::trace::{Moment, Trace};
use crate::machine::{Machine, Manner, Mask, Pause, Slot, Turn, Wave};
use crate::memory::{Request, Scope, Source};
use crate::program::{Code, Edge, Role, Step, StepKind};
use crate::scalar::Scalars;
use crate::stop::{Detail, Stopping};
use crate::{Cause, Place, Scalar, Stop};

const MAX_FRAMES: usize = 10_000;
/// For the frames of a whole group.
const MAX_REGISTERS: usize = 1 << 22;

/// What the waves of a run share besides the machine.
#[derive(Default)]
pub struct Codes {
    /// The functions that have been called so far.
    translated: FxHashMap<Function, Rc<Code>>,
    /// The terminators that some lane has reached.
    pub reached: FxHashSet<Inst>,
}

pub struct Thread {
    wave: Wave,
    frames: Vec<Frame>,
    /// The instruction that ran last, its lanes and its row.
    current: Option<(Inst, Mask, u32)>,
    /// Where each lane returned from the outermost frame, and what.
    pub returned: Vec<Option<(Place, Scalars)>>,
    /// Only the wave that someone looks at has one.
    pub trace: Option<Trace>,
}

struct Frame {
    code: Rc<Code>,
    /// Where its registers start, and its objects on the wave's stack.
    base: usize,
    first_object: usize,
    /// The register that takes its result, in its caller's frame.
    result: Slot,
    stage: usize,
    step: usize,
    active: Mask,
    /// The lanes that have made the current call, whose callee may differ from lane to lane.
    called: Mask,
    /// The other lanes, by the stage that they will run next.
    waiting: BTreeMap<usize, Mask>,
    repetition: Repetition,
}

impl Thread {
    pub fn start(
        machine: &mut Machine,
        codes: &mut Codes,
        index: u32,
        function: Function,
        arguments_of: &dyn Fn(u32) -> Vec<Scalars>,
    ) -> Stopping<Self> {
        let wave = Wave::new(machine.geometry, index);
        let lanes = wave.launched;
        let returned = vec![None; wave.lane_count];
        let mut thread = Self { wave, frames: Vec::new(), current: None, returned, trace: None };
        let first = index * machine.geometry.wave_size;
        let arguments = lanes.lanes().map(|lane| arguments_of(first + lane)).collect();
        thread.enter(machine, codes, function, lanes, arguments, Slot::default())?;
        Ok(thread)
    }

    pub fn has_ended(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn is_at_barrier(&self) -> bool {
        self.wave.pause == Some(Pause::Barrier)
    }

    pub fn pass_barrier(&mut self) {
        self.wave.pause = None;
    }

    /// Says that `stop` happened at the instruction that ran last.
    pub fn place(&self, machine: &Machine, mut stop: Box<Stop>) -> Box<Stop> {
        let (group, wave) = (machine.group, self.wave.index);
        let is_stray =
            stop.related.is_some_and(|(_, origin)| matches!(machine.m[origin].op, Op::Gep(_)));
        if let (true, Detail::None, Some((parameter, bytes))) =
            (is_stray, stop.detail, machine.memory.overshoot.get())
        {
            stop.detail = Detail::ShortBuffer { parameter, bytes };
        }
        stop.place = self.current.map(|(inst, lanes, row)| {
            stop.is_open |= machine.last_choice == Some(inst);
            Place { inst, group, wave, lane: stop.lane.unwrap_or(lanes.first()), row }
        });
        stop
    }

    /// Runs until it has a reason to pause, or to the end.
    pub fn run(&mut self, machine: &mut Machine, codes: &mut Codes) -> Stopping {
        machine.turns += 1;
        self.wave.pause.take_if(|pause| *pause == Pause::Polling);
        while let Some(frame) = self.frames.last().filter(|_| self.wave.pause.is_none()) {
            let (code, active, base) = (Rc::clone(&frame.code), frame.active, frame.base);
            let step = &code.stages[frame.stage][frame.step];
            // A call comes round again when its callee has returned.
            let role = if frame.called.is_empty() { step.role } else { Role::Hidden };
            let row = self.wave.row - u32::from(matches!(role, Role::Sequel));
            self.current = Some((step.operands.inst, active, row));
            let depth = self.frames.len() - 1;
            if let Some(trace) = &mut self.trace {
                trace.start(machine, &self.wave, step, role, Moment { active, base, depth });
            }
            self.advance(machine, codes, step).map_err(|stop| self.place(machine, stop))?;
            if let Some(trace) = &mut self.trace {
                trace.finish(machine, &self.wave, step, role, Moment { active, base, depth });
            }
            self.wave.row = self.wave.row.saturating_add(matches!(role, Role::Main(_)).into());
        }
        Ok(())
    }

    fn advance(&mut self, machine: &mut Machine, codes: &mut Codes, step: &Step) -> Stopping {
        let Some((frame, callers)) = self.frames.split_last_mut() else { return Ok(()) };
        let (active, base) = (frame.active, frame.base);
        if matches!(step.role, Role::Main(_)) && frame.called.is_empty() {
            machine
                .spend(u64::from(active.count() * step.operands.result.len.div_ceil(4).max(1)))?;
        }
        let mut turn =
            Turn { machine, wave: &mut self.wave, operands: &step.operands, base, active };
        match &step.kind {
            StepKind::Act(action) => {
                frame.step += 1;
                return action(&mut turn);
            }
            StepKind::Controlled(action, token) => {
                frame.step += 1;
                let mut rest = active;
                while !rest.is_empty() {
                    turn.active = alike(&turn, rest, *token);
                    rest = rest - turn.active;
                    action(&mut turn)?;
                }
                return Ok(());
            }
            StepKind::Call => return self.call(machine, codes, step),
            StepKind::Stop(stop) => return Err(stop.clone()),
            StepKind::Jump(edge) => frame.follow(&mut turn, edge, active),
            StepKind::Branch(cases, edges) => {
                let (mut rest, condition) = (active, step.operands.args[0]);
                active
                    .lanes()
                    .try_for_each(|lane| turn.settled(0, lane, "a branch on").map(drop))?;
                while !rest.is_empty() {
                    let lanes = alike(&turn, rest, condition);
                    let case = cases.get(&turn.scalar(0, lanes.first()).bits).copied();
                    frame.follow(&mut turn, &edges[case.unwrap_or(edges.len() - 1)], lanes);
                    rest = rest - lanes;
                }
            }
            StepKind::Return => {
                for lane in active.lanes().filter(|_| !step.operands.args.is_empty()) {
                    let values = Scalars::from(turn.arg(0, lane));
                    match callers.last() {
                        Some(caller) => frame.result.write(turn.wave, caller.base, lane, values),
                        None => self.returned[lane as usize] = Some((turn.place(lane), values)),
                    }
                }
            }
        }
        codes.reached.insert(step.operands.inst);
        match frame.waiting.pop_first() {
            Some((stage, lanes)) => {
                let goes_back = stage < frame.stage;
                (frame.stage, frame.step, frame.active) = (stage, 0, lanes);
                if goes_back && frame.repeats_itself(machine, &self.wave) {
                    return Err(Stop::new(
                        Cause::Endless,
                        "an endless loop, which no limit on steps would let end",
                    ));
                }
                if callers.is_empty() {
                    self.wave.leaving = self.wave.launched - frame.staying();
                }
            }
            None => {
                self.wave.registers.truncate(base);
                self.wave.stack.drain(frame.first_object..).for_each(|it| machine.memory.free(it));
                self.frames.pop();
            }
        }
        Ok(())
    }

    /// Enters the callee of the first lane that has yet to call, with all lanes that share it.
    fn call(&mut self, machine: &mut Machine, codes: &mut Codes, step: &Step) -> Stopping {
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let (m, operands, rest) = (machine.m, &step.operands, frame.active - frame.called);
        if rest.is_empty() {
            (frame.step, frame.called) = (frame.step + 1, Mask::default());
            return Ok(());
        }
        let mut turn =
            Turn { machine, wave: &mut self.wave, operands, base: frame.base, active: rest };
        let count = operands.args.len() - 1;
        let address = turn.settled(count, rest.first(), "a call of")?;
        let lanes = alike(&turn, rest, operands.args[count]);
        frame.called |= lanes;
        let callee = turn.machine.function_at(address).ok_or_else(|| {
            Stop::undefined("a call of something that is no function").in_lane(lanes.first())
        })?;
        if !m.has_body(callee) {
            return Err(Stop::not_modelled("an indirect call of a function without a body"));
        } else if m[callee].ty != m.call_site(operands.inst).ty {
            return Err(Stop::undefined("a call whose type is not that of its callee"));
        }
        let mut arguments: Vec<Vec<Scalars>> = lanes
            .lanes()
            .map(|lane| (0..count).map(|index| turn.arg(index, lane).into()).collect())
            .collect();
        let first_object = turn.wave.stack.len();
        turn.active = lanes;
        copy_by_value(&mut turn, callee, &mut arguments)?;
        self.enter(machine, codes, callee, lanes, arguments, operands.result)?;
        self.frames.last_mut().into_iter().for_each(|frame| frame.first_object = first_object);
        Ok(())
    }

    /// `arguments` has a list for each of `lanes`.
    fn enter(
        &mut self,
        machine: &mut Machine,
        codes: &mut Codes,
        function: Function,
        lanes: Mask,
        arguments: Vec<Vec<Scalars>>,
        result: Slot,
    ) -> Stopping {
        let code = match codes.translated.get(&function) {
            Some(code) => Rc::clone(code),
            None => Rc::new(Code::of(machine, function)?),
        };
        codes.translated.insert(function, Rc::clone(&code));
        let (base, wave) = (self.wave.registers.len(), &mut self.wave);
        let in_group = (base / wave.lane_count + code.registers)
            .saturating_mul(machine.geometry.group_size() as usize);
        if self.frames.len() == MAX_FRAMES || in_group > MAX_REGISTERS {
            let limits = format!(
                "the calls passed the limit of {MAX_FRAMES} frames or {MAX_REGISTERS} registers"
            );
            return Err(Stop::limit(limits));
        }
        machine.spend_on_bytes((code.registers * wave.lane_count) as u64)?;
        wave.registers.resize(base + code.registers * wave.lane_count, Scalar::poison(1));
        for (lane, values) in lanes.lanes().zip(arguments) {
            code.parameters
                .iter()
                .zip(values)
                .for_each(|(slot, value)| slot.write(wave, base, lane, value));
        }
        let (first_object, called, waiting) = (wave.stack.len(), Mask::default(), BTreeMap::new());
        self.frames.push(Frame {
            code,
            base,
            first_object,
            result,
            stage: 0,
            step: 0,
            active: lanes,
            called,
            waiting,
            repetition: Repetition::default(),
        });
        Ok(())
    }
}

impl Frame {
    fn repeats_itself(&mut self, machine: &Machine, wave: &Wave) -> bool {
        self.repetition.is_found_in(State {
            effects: machine.effects(),
            stage: self.stage,
            active: self.active,
            waiting: Cow::Borrowed(&self.waiting),
            registers: Cow::Borrowed(&wave.registers[self.base..]),
        })
    }

    /// The lanes that have more to do than to return.
    fn staying(&self) -> Mask {
        let only_returns =
            |stage: usize| matches!(self.code.stages[stage][0].kind, StepKind::Return);
        let busy = self.waiting.iter().filter(|&(&stage, _)| !only_returns(stage));
        busy.fold(self.active, |all, (_, &lanes)| all | lanes)
    }

    fn follow(&mut self, turn: &mut Turn, edge: &Edge, lanes: Mask) {
        for lane in lanes.lanes().filter(|_| !edge.moves.is_empty()) {
            // The phis of a block all read before any of them writes.
            let read = |&(_, value): &(Slot, Slot)| {
                value.read(turn.machine, turn.wave, self.base, lane).iter().cloned()
            };
            let mut values = edge.moves.iter().flat_map(read).collect::<Scalars>().into_iter();
            for (phi, _) in &edge.moves {
                phi.write(turn.wave, self.base, lane, values.by_ref().take(phi.len as usize));
            }
        }
        *self.waiting.entry(edge.stage).or_default() |= lanes;
    }
}

/// Those of `lanes` in which `slot` holds what it does in the first.
fn alike(turn: &Turn, lanes: Mask, slot: Slot) -> Mask {
    let bits = |lane| &slot.read(turn.machine, turn.wave, turn.base, lane)[0].bits;
    lanes.such_that(|lane| bits(lane) == bits(lanes.first()))
}

/// Gives the callee a copy of its own for each `byval` parameter.
fn copy_by_value(turn: &mut Turn, callee: Function, arguments: &mut [Vec<Scalars>]) -> Stopping {
    let m = turn.machine.m;
    for (index, parameter) in m.args(callee).enumerate() {
        let attributes = m.arg_attrs(parameter);
        let Some(ty) = attributes.ty(AttrKind::ByVal) else { continue };
        let (size, align) =
            (m.alloc_size(ty), attributes.align().unwrap_or(m.abi_align(ty)).bytes());
        let (copies, pointer_bits) = (turn.wave.lane_count as u32, arguments[0][index][0].width());
        let copy = turn.machine.allocate(Request {
            source: Source::Value(parameter.into()),
            scope: Scope::Lane,
            size,
            align,
            copies,
            pointer_bits,
        })?;
        turn.wave.stack.push(copy);
        let manner = Manner::plain(m.address_space(m.ty(parameter)).unwrap_or(0), 1);
        for (lane, values) in turn.active.lanes().zip(&mut *arguments) {
            let pointer = &mut values[index][0];
            let from =
                turn.locate(lane, pointer, size, manner, "load").map_err(|it| it.in_lane(lane))?;
            let memory = &mut turn.machine.memory;
            memory.copy(memory.whole(copy, lane), from);
            *pointer = Scalar::int(pointer_bits, memory.object(copy).address);
        }
    }
    Ok(())
}
