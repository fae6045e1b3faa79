//! A function in the form that waves run: stages of steps, whose operands are registers.

mod instructions;
mod order;
mod promises;
mod whole_wave;

use rustc_hash::FxHashMap;
use wavepass_ir::{ApInt, Block, Function, Inst, Op, Value};

use self::order::{Order, Stage};
use self::promises::Promises;
use self::whole_wave::WholeWave;
use crate::machine::{Action, Machine, Operands, Slot};
use crate::shape::leaves;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Stop, builtins};

pub struct Code {
    /// How many scalars a frame has for each lane.
    pub registers: usize,
    pub parameters: Vec<Slot>,
    pub stages: Vec<Vec<Step>>,
}

pub struct Step {
    pub operands: Operands,
    pub kind: StepKind,
    pub role: Role,
}

/// What a step is to someone who follows the run instruction by instruction.
#[derive(Clone, Copy)]
pub enum Role {
    /// The instruction itself, with its result or else the operand that matters most.
    Main(Option<(Value, Slot)>),
    /// It amends the result of the step before.
    Sequel,
    Hidden,
}

pub enum StepKind {
    Act(Action),
    /// A convergent operation. Only lanes that hold the same token do it together.
    Controlled(Action, Slot),
    /// The callee is the last operand.
    Call,
    Jump(Edge),
    /// Each lane takes the edge of the case that equals its operand, or else the last.
    Branch(FxHashMap<ApInt, usize>, Vec<Edge>),
    Return,
    /// What cannot be run matters only if a lane gets there.
    Stop(Box<Stop>),
}

pub struct Edge {
    pub stage: usize,
    /// Each phi, and the value that it gets.
    pub moves: Vec<(Slot, Slot)>,
}

struct Translator<'a, 'm> {
    machine: &'a mut Machine<'m>,
    order: &'a Order,
    whole_wave: WholeWave,
    slots: FxHashMap<Value, Slot>,
    registers: usize,
}

impl Code {
    pub fn of(machine: &mut Machine, function: Function) -> Stopping<Self> {
        let (m, order) = (machine.m, &Order::of(machine.m, function));
        let whole_wave = WholeWave::of(m, function);
        let mut translator =
            Translator { machine, order, whole_wave, slots: FxHashMap::default(), registers: 0 };
        let parameters =
            m.args(function).map(|arg| translator.slot(arg.into())).collect::<Stopping<_>>()?;
        let stages = order.stages.iter().map(|&stage| translator.stage(function, stage)).collect();
        Ok(Self { registers: translator.registers, parameters, stages })
    }
}

impl Step {
    fn bare(inst: Inst, kind: StepKind, role: Role) -> Self {
        Self {
            operands: Operands { inst, args: Default::default(), result: Slot::default() },
            kind,
            role,
        }
    }
}

impl Translator<'_, '_> {
    fn slot(&mut self, value: Value) -> Stopping<Slot> {
        if let Some(&slot) = self.slots.get(&value) {
            return Ok(slot);
        }
        let m = self.machine.m;
        let len = leaves(m, m.ty(value)).map_err(Stop::not_modelled)?.len();
        let slot = if len > 0 && value.is_constant() {
            let (scalars, at) = (self.machine.evaluate(value)?, self.machine.constants.len());
            self.machine.constants.extend(scalars);
            Slot { at: at as u32, len: len as u32, is_constant: true }
        } else if self.whole_wave.holds(value) {
            self.machine.has_tailored_code = true;
            let room = WholeWave::room(self.machine.geometry);
            Slot { len: len as u32, ..self.new_registers(len * room) }
        } else {
            self.new_registers(len)
        };
        self.slots.insert(value, slot);
        Ok(slot)
    }

    fn stage(&mut self, function: Function, stage: Stage) -> Vec<Step> {
        let m = self.machine.m;
        let block = match stage {
            Stage::Block(block) => block,
            Stage::NextTrip(header) => {
                let edge = Edge { stage: self.order.position(header), moves: Vec::new() };
                return vec![Step::bare(m.terminator(header), StepKind::Jump(edge), Role::Hidden)];
            }
        };
        let mut steps = Vec::new();
        if let Some(first) = m.first_inst(block).filter(|_| m.is_entry_block(block)) {
            for arg in m.args(function) {
                steps.extend(self.promise(
                    first,
                    arg.into(),
                    Promises::of_parameter(m, arg),
                    Role::Hidden,
                ));
            }
        }
        for inst in m.insts(block) {
            let stopping = |stop| Step::bare(inst, StepKind::Stop(stop), Role::Main(None));
            let mut step = self.step(inst).unwrap_or_else(stopping);
            // A promise is checked only for active lanes, and its copy has room for no others.
            if self.whole_wave.is_inside(m, inst) {
                steps.push(step);
                continue;
            }
            for (index, (argument, promises)) in
                Promises::of_arguments(m, inst).into_iter().enumerate()
            {
                let Some(check) = self.promise_of_copy(inst, argument, promises) else { continue };
                let is_passed = match m[inst].op {
                    Op::Call(_) => index < m.call_args(inst).len(),
                    op => op == Op::Ret,
                };
                if let Some(passed) = step.operands.args.get_mut(index).filter(|_| is_passed) {
                    *passed = check.operands.result;
                }
                steps.push(check);
            }
            steps.push(step);
            steps.extend(self.sequel(inst));
            steps.extend(self.promise(
                inst,
                inst.into(),
                Promises::of_result(m, inst),
                Role::Sequel,
            ));
        }
        steps
    }

    /// Makes poison of `value` where it breaks a promise.
    fn promise(
        &mut self,
        inst: Inst,
        value: Value,
        promises: Promises,
        role: Role,
    ) -> Option<Step> {
        let (action, slot) = (promises.action(self.machine.m, value)?, self.slot(value).ok()?);
        let operands = Operands { inst, args: [slot].into_iter().collect(), result: slot };
        Some(Step { operands, kind: StepKind::Act(action), role })
    }

    /// The other users of an argument have promised nothing, so the poison goes to a copy.
    fn promise_of_copy(&mut self, inst: Inst, value: Value, promises: Promises) -> Option<Step> {
        let mut step = self.promise(inst, value, promises, Role::Hidden)?;
        step.operands.result = self.new_registers(step.operands.result.len as usize);
        Some(step)
    }

    fn new_registers(&mut self, len: usize) -> Slot {
        self.registers += len;
        Slot { at: (self.registers - len) as u32, len: len as u32, is_constant: false }
    }

    fn sequel(&mut self, inst: Inst) -> Option<Step> {
        let action = builtins::sequel(Site { m: self.machine.m, inst })?;
        let mut step = Step::bare(inst, StepKind::Act(action), Role::Sequel);
        step.operands.result = self.slot(inst.into()).ok()?;
        Some(step)
    }

    fn step(&mut self, inst: Inst) -> Stopping<Step> {
        let m = self.machine.m;
        let (site, all) = (Site { m, inst }, m.operands(inst));
        let (kind, inputs): (_, Vec<Value>) = match m[inst].op {
            Op::Ret => (StepKind::Return, all.to_vec()),
            Op::Phi => (StepKind::Act(instructions::phi(site)), vec![inst.into()]),
            Op::Br | Op::Switch => (self.branch(inst)?, self.condition(inst).into_iter().collect()),
            Op::Unreachable => return Err(Stop::undefined("a lane reached 'unreachable'")),
            Op::Call(_) => match m.callee(inst).as_function().filter(|&it| !m.has_body(it)) {
                Some(callee) => (self.builtin(site, callee)?, m.call_args(inst).to_vec()),
                None if m.callee(inst).as_asm().is_some() => {
                    return Err(Stop::not_modelled("inline assembly"));
                }
                None => (StepKind::Call, [m.call_args(inst), &[m.callee(inst)]].concat()),
            },
            _ => (StepKind::Act(instructions::action(self.machine, site)?), all.to_vec()),
        };
        let kind = match kind {
            _ if !self.whole_wave.is_inside(m, inst) => kind,
            StepKind::Act(action) => StepKind::Act(self.whole_wave.spread(m, inst, action)?),
            _ => return Err(whole_wave::too_general()),
        };
        let args = inputs.iter().map(|&value| self.slot(value)).collect::<Stopping<_>>()?;
        let operands = Operands { inst, args, result: self.slot(inst.into())? };
        let shown = match m[inst].op {
            Op::Store(_) | Op::Ret | Op::Br | Op::Switch => {
                inputs.first().map(|&value| (value, operands.args[0]))
            }
            // The value that such a call returns is shown at the callee's `ret`.
            _ if matches!(kind, StepKind::Call) || operands.result.len == 0 => None,
            _ => Some((inst.into(), operands.result)),
        };
        Ok(Step { operands, kind, role: Role::Main(shown) })
    }

    fn builtin(&mut self, site: Site, callee: Function) -> Stopping<StepKind> {
        let boundary = self.whole_wave.boundary(site.m, site.inst);
        let action = boundary.map_or_else(|| builtins::action(site, callee), Ok)?;
        Ok(match site.m.find_bundle(site.inst, "convergencectrl") {
            Some(&[token]) => StepKind::Controlled(action, self.slot(token)?),
            _ => StepKind::Act(action),
        })
    }

    fn condition(&self, branch: Inst) -> Option<Value> {
        let m = self.machine.m;
        match m[branch].op {
            Op::Switch => Some(m.operand(branch, 0)),
            _ => m.as_conditional_branch(branch).map(|(condition, ..)| condition),
        }
    }

    fn branch(&mut self, branch: Inst) -> Stopping<StepKind> {
        let (m, from) = (self.machine.m, self.machine.m.block_of(branch));
        if let Some(to) = m.as_jump(branch) {
            return Ok(StepKind::Jump(self.edge(from, to)?));
        }
        let (cases, default): (Vec<(ApInt, Block)>, _) = match m.as_conditional_branch(branch) {
            Some((_, yes, no)) => (vec![(ApInt::one(1), yes)], no),
            None => {
                let cases =
                    m.cases(branch).filter_map(|(value, to)| Some((m.as_int(value)?.clone(), to)));
                (cases.collect(), m.successor(branch, 0))
            }
        };
        let targets = cases.iter().map(|&(_, to)| to).chain([default]);
        let edges = targets.map(|to| self.edge(from, to)).collect::<Stopping<_>>()?;
        Ok(StepKind::Branch(cases.into_iter().map(|(value, _)| value).zip(0..).collect(), edges))
    }

    fn edge(&mut self, from: Block, to: Block) -> Stopping<Edge> {
        let m = self.machine.m;
        let incoming = m.phis(to).filter_map(|phi| Some((phi, m.incoming_value(phi, from)?)));
        let moves = incoming.map(|(phi, value)| Ok((self.slot(phi.into())?, self.slot(value)?)));
        Ok(Edge { moves: moves.collect::<Stopping<_>>()?, stage: self.order.destination(from, to) })
    }
}
