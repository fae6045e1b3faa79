//! Runs a function: its control flow, its memory and its calls.

use std::collections::HashMap;

use wavepass_ir::{ApInt, AttrPlace, Block, Function, Inst, Intrinsic, Module, Op, Type, Value};

use crate::memory::Memory;
use crate::semantics::{
    Choices, FloatMode, Lane, Lanes, Semantics, Stop, keep_promises, lane_types,
};

/// A run that takes longer may never end.
const MAX_BLOCKS: usize = 200;

/// The size of the one buffer that all pointer arguments point into.
const BUFFER_BYTES: u64 = 64;

/// What a caller can see: the arguments of each call to a declared function, then the result, then
/// the buffer. Each lane comes with its type.
pub type Behaviour = Vec<(Type, Lane)>;

/// The argument for a pointer is an offset into the buffer.
pub fn run(m: &Module, args: &[Lanes], choices: &mut Choices) -> Result<Behaviour, Stop> {
    let function = m.definitions().next().ok_or(Stop::Unknown)?;
    let mut machine = Machine {
        m,
        semantics: Semantics { m, mode: FloatMode::of(m, function), choices },
        values: HashMap::new(),
        memory: Memory::default(),
        seen: Vec::new(),
    };
    let buffer = machine.enter(function, args)?;
    let (mut from, mut block) = (None, m.entry_block(function));
    for _ in 0..MAX_BLOCKS {
        let Some(next) = machine.run_block(from, block)? else {
            if buffer.is_some() {
                let bytes = machine.memory.bytes(&buffer, BUFFER_BYTES)?;
                machine.seen.extend(bytes.iter().map(|byte| (Type::I8, byte.clone())));
            }
            return Ok(machine.seen);
        };
        (from, block) = (Some(block), next);
    }
    Err(Stop::Unknown)
}

struct Machine<'a> {
    m: &'a Module,
    semantics: Semantics<'a>,
    values: HashMap<Value, Lanes>,
    memory: Memory,
    seen: Behaviour,
}

impl Machine<'_> {
    /// Returns the buffer, if an argument points into it.
    fn enter(&mut self, function: Function, args: &[Lanes]) -> Result<Lane, Stop> {
        let (m, mut buffer) = (self.m, None);
        if m.args(function).any(|arg| m.is_ptr(m.ty(arg))) {
            let bytes = (0..BUFFER_BYTES).map(|byte| Some(ApInt::new(8, byte * 3)));
            buffer = self.memory.allocate(bytes.collect());
        }
        for (arg, value) in m.args(function).zip(args) {
            let mut value = keep_promises(m, m.arg_attrs(arg), m.ty(arg), value.clone())?;
            if m.is_ptr(m.ty(arg)) {
                value = vec![offset(&buffer, &value[0], 1)];
            }
            self.values.insert(arg.into(), value);
        }
        for variable in m.variables() {
            let contents = m.initializer(variable).ok_or(Stop::Unknown)?;
            let (pointer, value) = (self.allocate(m.ty(contents)), self.read(contents)?);
            self.memory.store(m, &pointer, m.ty(contents), &value)?;
            self.values.insert(variable.into(), vec![pointer]);
        }
        Ok(buffer)
    }

    /// Its bytes are zero, which is one of the things that `undef` may be.
    fn allocate(&mut self, ty: Type) -> Lane {
        self.memory.allocate(vec![Some(ApInt::zero(8)); self.m.alloc_size(ty) as usize])
    }

    fn read(&mut self, value: Value) -> Result<Lanes, Stop> {
        match self.values.get(&value) {
            Some(lanes) => Ok(lanes.clone()),
            None => self.semantics.constant(value),
        }
    }

    fn read_all(&mut self, values: &[Value]) -> Result<Vec<Lanes>, Stop> {
        values.iter().map(|&value| self.read(value)).collect()
    }

    fn show(&mut self, value: Value, lanes: Lanes) {
        self.seen.extend(lane_types(self.m, self.m.ty(value)).into_iter().zip(lanes));
    }

    /// Returns the next block, or `None` on a return.
    fn run_block(&mut self, from: Option<Block>, block: Block) -> Result<Option<Block>, Stop> {
        let m = self.m;
        let mut merged = Vec::new();
        for phi in m.phis(block) {
            let incoming = from.and_then(|from| m.incoming_value(phi, from));
            let incoming = self.read(incoming.expect("the phi was verified"))?;
            merged.push((phi.into(), self.semantics.apply(phi, &[incoming])?));
        }
        self.values.extend(merged);
        let terminator = m.terminator(block);
        for inst in m.insts(block).filter(|&inst| m[inst].op != Op::Phi && inst != terminator) {
            let result = self.step(inst)?;
            self.values.insert(inst.into(), result);
        }
        self.leave(terminator)
    }

    fn leave(&mut self, terminator: Inst) -> Result<Option<Block>, Stop> {
        let m = self.m;
        if let Some(target) = m.as_jump(terminator) {
            return Ok(Some(target));
        }
        match (m[terminator].op, m.operands(terminator)) {
            (Op::Unreachable, _) => Err(Stop::Undefined),
            (Op::Ret, results) => {
                for &result in results {
                    let lanes = self.read(result)?;
                    self.show(result, lanes);
                }
                Ok(None)
            }
            (Op::Br | Op::Switch, &[tested, ..]) => {
                let tested = self.read(tested)?.swap_remove(0).ok_or(Stop::Undefined)?;
                if let Some((_, yes, no)) = m.as_conditional_branch(terminator) {
                    return Ok(Some(if tested.is_one() { yes } else { no }));
                }
                let case = m.cases(terminator).find(|&(value, _)| m.as_int(value) == Some(&tested));
                Ok(Some(case.map_or(m.successor(terminator, 0), |(_, target)| target)))
            }
            _ => Err(Stop::Unknown),
        }
    }

    fn step(&mut self, inst: Inst) -> Result<Lanes, Stop> {
        let m = self.m;
        if let Op::Call(_) = m[inst].op {
            return self.call(inst);
        }
        let operands = self.read_all(m.operands(inst))?;
        match (m[inst].op, &operands[..]) {
            (Op::Alloca { ty, .. }, _) => Ok(vec![self.allocate(ty)]),
            (Op::Load(_), [pointer]) => self.memory.load(m, &pointer[0], m.ty(inst)),
            (Op::Store(_), [value, pointer]) => {
                self.memory.store(m, &pointer[0], m.ty(m.operand(inst, 0)), value)?;
                Ok(Vec::new())
            }
            (Op::Gep(mut ty), [base, indices @ ..]) => {
                let mut pointer = base[0].clone();
                for index in indices {
                    pointer = offset(&pointer, &index[0], m.alloc_size(ty));
                    ty = m.element_type(ty, 0).unwrap_or(ty);
                }
                Ok(vec![pointer])
            }
            _ => self.semantics.apply(inst, &operands),
        }
    }

    fn call(&mut self, call: Inst) -> Result<Lanes, Stop> {
        let m = self.m;
        let promised = |place, value: Value, lanes| {
            let attrs = m.call_attrs(call, place);
            attrs.iter().try_fold(lanes, |lanes, attrs| keep_promises(m, attrs, m.ty(value), lanes))
        };
        let mut args = Vec::new();
        for (index, &arg) in m.call_args(call).iter().enumerate() {
            args.push(promised(AttrPlace::Param(index), arg, self.read(arg)?)?);
        }
        let length = |lanes: &Lanes| lanes[0].as_ref().map(ApInt::low_u64).ok_or(Stop::Undefined);
        match (m.called_intrinsic(call), &args[..]) {
            (Some(Intrinsic::MEMSET), [to, byte, len, _]) => {
                self.memory.bytes(&to[0], length(len)?)?.fill(byte[0].clone());
            }
            (Some(Intrinsic::MEMCPY | Intrinsic::MEMMOVE), [to, from, len, _]) => {
                let bytes = self.memory.bytes(&from[0], length(len)?)?.to_vec();
                self.memory.bytes(&to[0], length(len)?)?.clone_from_slice(&bytes);
            }
            (Some(_), _) => {
                return promised(
                    AttrPlace::Return,
                    call.into(),
                    self.semantics.apply(call, &args)?,
                );
            }
            (None, _) if m.ty(call) == Type::VOID => {
                m.call_args(call).iter().zip(args).for_each(|(&arg, lanes)| self.show(arg, lanes));
            }
            (None, _) => return Err(Stop::Unknown),
        }
        Ok(Vec::new())
    }
}

fn offset(pointer: &Lane, index: &Lane, stride: u64) -> Lane {
    let bytes = index.as_ref()?.sext_or_trunc(64).mul(&ApInt::new(64, stride));
    Some(pointer.as_ref()?.add(&bytes))
}
