//! A function in the form that waves run: stages of steps, whose operands are registers.

mod instructions;
mod order;
mod promises;

use rustc_hash::FxHashMap;
use wavepass_ir::{ApInt, Block, Function, Inst, Op, Value};

use self::order::{Order, Stage};
use self::promises::Promises;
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
    slots: FxHashMap<Value, Slot>,
    registers: usize,
}

impl Code {
    pub fn of(machine: &mut Machine, function: Function) -> Stopping<Self> {
        let (m, order) = (machine.m, &Order::of(machine.m, function));
        let mut translator =
            Translator { machine, order, slots: FxHashMap::default(), registers: 0 };
        let parameters =
            m.args(function).map(|arg| translator.slot(arg.into())).collect::<Stopping<_>>()?;
        let stages = order.stages.iter().map(|&stage| translator.stage(function, stage)).collect();
        Ok(Self { registers: translator.registers, parameters, stages })
    }
}

impl Step {
    fn bare(inst: Inst, kind: StepKind) -> Self {
        Self {
            operands: Operands { inst, args: Default::default(), result: Slot::default() },
            kind,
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
        let is_constant = len > 0 && value.is_constant();
        let at = if is_constant {
            let scalars = self.machine.evaluate(value)?;
            self.machine.constants.extend(scalars);
            self.machine.constants.len() - len
        } else {
            self.registers += len;
            self.registers - len
        };
        let slot = Slot { at: at as u32, len: len as u32, is_constant };
        self.slots.insert(value, slot);
        Ok(slot)
    }

    fn stage(&mut self, function: Function, stage: Stage) -> Vec<Step> {
        let m = self.machine.m;
        let block = match stage {
            Stage::Block(block) => block,
            Stage::NextTrip(header) => {
                let edge = Edge { stage: self.order.position(header), moves: Vec::new() };
                return vec![Step::bare(m.terminator(header), StepKind::Jump(edge))];
            }
        };
        let mut steps = Vec::new();
        if let Some(first) = m.first_inst(block).filter(|_| m.is_entry_block(block)) {
            for arg in m.args(function) {
                steps.extend(self.promise(first, arg.into(), Promises::of_parameter(m, arg)));
            }
        }
        for inst in m.insts(block).filter(|&inst| m[inst].op != Op::Phi) {
            for (argument, promises) in Promises::of_arguments(m, inst) {
                steps.extend(self.promise(inst, argument, promises));
            }
            steps.push(
                self.step(inst).unwrap_or_else(|stop| Step::bare(inst, StepKind::Stop(stop))),
            );
            steps.extend(self.promise(inst, inst.into(), Promises::of_result(m, inst)));
        }
        steps
    }

    fn promise(&mut self, inst: Inst, value: Value, promises: Promises) -> Option<Step> {
        let action = promises.action(self.machine.m, value)?;
        let slot = self.slot(value).ok()?;
        let result = if slot.is_constant { Slot::default() } else { slot };
        let operands = Operands { inst, args: [slot].into_iter().collect(), result };
        Some(Step { operands, kind: StepKind::Act(action) })
    }

    fn step(&mut self, inst: Inst) -> Stopping<Step> {
        let m = self.machine.m;
        let (site, all) = (Site { m, inst }, m.operands(inst));
        let (kind, inputs): (_, Vec<Value>) = match m[inst].op {
            Op::Ret => (StepKind::Return, all.to_vec()),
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
        let args = inputs.into_iter().map(|value| self.slot(value)).collect::<Stopping<_>>()?;
        Ok(Step { operands: Operands { inst, args, result: self.slot(inst.into())? }, kind })
    }

    fn builtin(&mut self, site: Site, callee: Function) -> Stopping<StepKind> {
        let action = builtins::action(site, callee)?;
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
