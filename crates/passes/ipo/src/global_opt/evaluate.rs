//! Runs a constructor at compile time, if it has no loop and all that it does folds.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::fold::{fold_call, fold_constant, fold_with_operands};
use wavepass_ir::{
    Block, Constant, Function, Inst, Intrinsic as I, Linkage, Module, Op, Type, Value, Values,
    Variable,
};

use super::memory::{Memory, place_of};

/// Calls that branch out can take time exponential in the size of the module.
const MOST_STEPS: u32 = 1 << 22;
const MOST_BYTES_COMPARED: u64 = 64 * 1024;

struct Frame {
    function: Function,
    /// While a call runs, it stays here.
    next: Inst,
    values: FxHashMap<Value, Value>,
    entered: FxHashSet<Block>,
    /// Whether the current block has looked through `llvm.launder.invariant.group` or the like.
    has_laundered: bool,
}

struct Machine<'m> {
    m: &'m mut Module,
    memory: Memory,
    frames: Vec<Frame>,
    /// The variables that stand for allocas.
    locals: Vec<Variable>,
    /// Those that `llvm.invariant.start` has sealed.
    sealed: Vec<Variable>,
}

/// Returns whether the effects of `constructor` are now in the initial values.
pub(super) fn run(m: &mut Module, constructor: Function) -> bool {
    let mut machine = Machine {
        m,
        memory: Memory::default(),
        frames: Vec::new(),
        locals: Vec::new(),
        sealed: Vec::new(),
    };
    let is_done = machine.enter(constructor, &[]).is_some()
        && (0..MOST_STEPS)
            .find(|_| machine.frames.is_empty() || machine.step().is_none())
            .is_some()
        && machine.frames.is_empty();
    let Machine { m, memory, locals, sealed, .. } = machine;
    if is_done {
        memory.commit(m);
        sealed.into_iter().for_each(|variable| m[variable].constant = true);
    }
    for local in locals {
        let null = m.null(m.ty(local));
        m.replace_all_uses(local, null);
        m.erase_global(local);
    }
    is_done
}

impl Machine<'_> {
    fn value(&self, value: Value) -> Option<Value> {
        if value.is_local() { self.frames.last()?.values.get(&value).copied() } else { Some(value) }
    }

    fn values(&self, values: &[Value]) -> Option<Values> {
        values.iter().map(|&it| self.value(it)).collect()
    }

    fn place(&mut self, inst: Inst, operand: usize) -> Option<(Variable, i64)> {
        let pointer = self.value(self.m.operand(inst, operand))?;
        place_of(self.m, pointer)
    }

    fn enter(&mut self, function: Function, args: &[Value]) -> Option<()> {
        let next = self
            .m
            .function_insts(function)
            .next()
            .filter(|_| self.frames.iter().all(|it| it.function != function))?;
        let values = self.m.args(function).map(Value::from).zip(args.iter().copied()).collect();
        self.frames.push(Frame {
            function,
            next,
            values,
            entered: FxHashSet::default(),
            has_laundered: false,
        });
        Some(())
    }

    /// Gives the current instruction its result, and moves on.
    fn finish(&mut self, result: Option<Value>) -> Option<()> {
        let frame = self.frames.last_mut()?;
        let inst = frame.next;
        frame.values.extend(result.map(|it| (inst.into(), fold_constant(self.m, it))));
        match self.m.next_inst(inst) {
            Some(next) => frame.next = next,
            None => self.jump(self.m.successor(inst, 0))?,
        }
        Some(())
    }

    fn jump(&mut self, target: Block) -> Option<()> {
        let from = self.m.block_of(self.frames.last()?.next);
        for phi in self.m.phis(target) {
            let value = self.value(self.m.incoming_value(phi, from)?)?;
            self.frames.last_mut()?.values.insert(phi.into(), value);
        }
        let frame = self.frames.last_mut()?;
        (frame.next, frame.has_laundered) = (self.m.first_non_phi(target)?, false);
        frame.entered.insert(target).then_some(())
    }

    fn step(&mut self) -> Option<()> {
        let inst = Some(self.frames.last()?.next).filter(|&it| !self.m.is_volatile(it))?;
        let result = match self.m[inst].op {
            Op::Store(_) => {
                let (place, value) = (self.place(inst, 1)?, self.value(self.m.operand(inst, 0))?);
                self.memory.write(self.m, place, value)?;
                return self.finish(None);
            }
            Op::Load(_) => {
                self.place(inst, 0).and_then(|it| self.memory.read(self.m, it, self.m.ty(inst)))?
            }
            Op::Alloca { ty, .. } if self.m.as_u64(self.m.operand(inst, 0)) == Some(1) => {
                let (local, undef) = (
                    self.m.add_variable("", ty, self.m.address_space(self.m.ty(inst))?),
                    self.m.undef(ty),
                );
                self.m.set_linkage(local, Linkage::Internal);
                self.m.set_initializer(local, Some(undef));
                self.locals.push(local);
                local.into()
            }
            Op::Call(_) | Op::Invoke(_) => return self.call(inst),
            Op::Br | Op::Switch | Op::IndirectBr => return self.jump(self.target_of(inst)?),
            Op::Ret => {
                let result = self.values(self.m.operands(inst))?.pop();
                self.frames.pop_if(|it| !it.has_laundered || result.is_none())?;
                return if self.frames.is_empty() { Some(()) } else { self.finish(result) };
            }
            op if op.is_terminator() => return None,
            _ => self
                .values(self.m.operands(inst))
                .and_then(|it| fold_with_operands(self.m, inst, &it))?,
        };
        self.finish(Some(result))
    }

    fn target_of(&self, branch: Inst) -> Option<Block> {
        let m = &*self.m;
        m.as_jump(branch).or_else(|| {
            let tested = self.value(m.operand(branch, 0))?;
            match m.as_conditional_branch(branch) {
                _ if m.constant(tested) == Some(&Constant::BlockAddress) => {
                    m.targets(branch).find(|&it| m.block_address_of(it) == Some(tested))
                }
                _ if m.as_int(tested).is_none() => None,
                Some((_, yes, no)) => Some(if tested == Value::TRUE { yes } else { no }),
                None => m
                    .cases(branch)
                    .find(|&(it, _)| it == tested)
                    .map(|it| it.1)
                    .or(Some(m.successor(branch, 0))),
            }
        })
    }

    fn call(&mut self, call: Inst) -> Option<()> {
        let args = self.values(self.m.call_args(call))?;
        if let Some(intrinsic) = self.m.called_intrinsic(call) {
            return self.intrinsic(call, intrinsic, &args);
        }
        let (m, target) = (&*self.m, self.value(self.m.strip_pointer_casts(self.m.callee(call)))?);
        let target = if target.as_alias().is_some_and(|it| !m[it].is_ifunc) {
            m.operand(target, 0)
        } else {
            target
        };
        let callee = target
            .as_function()
            .filter(|&it| m[it].ty == m.call_site(call).ty && !m.is_interposable(it))?;
        if !m.has_body(callee) {
            let result = fold_call(self.m, call, callee, &args)?;
            return self.finish(Some(result));
        }
        (!m.signature(m[callee].ty).variadic).then(|| self.enter(callee, &args))?
    }

    fn intrinsic(&mut self, call: Inst, intrinsic: I, args: &[Value]) -> Option<()> {
        match intrinsic {
            I::LIFETIME_START | I::LIFETIME_END | I::ASSUME | I::SIDEEFFECT | I::PSEUDOPROBE => {}
            I::MEMSET | I::MEMSET_INLINE => {
                let place = self.place(call, 0)?;
                self.holds_already(place, args[1], self.m.as_u64(args[2])?).then_some(())?;
            }
            I::INVARIANT_START if self.m.is_unused(call) => {
                let (m, size) = (&*self.m, self.m.as_u64(args[0]).filter(|&it| it != u64::MAX));
                let variable = m.strip_pointer_casts(args[1]).as_variable();
                self.sealed.extend(variable.filter(|&it| size >= Some(m.store_size(m[it].ty))));
            }
            I::LAUNDER_INVARIANT_GROUP | I::STRIP_INVARIANT_GROUP => {
                self.frames.last_mut()?.has_laundered = true;
                return self.finish(Some(args[0]));
            }
            _ => return None,
        }
        self.finish(None)
    }

    /// Only a `memset` that changes nothing is followed.
    fn holds_already(
        &mut self,
        (variable, start): (Variable, i64),
        byte: Value,
        count: u64,
    ) -> bool {
        let is_blank = !self.memory.is_written(variable)
            && self.m.definitive_initializer(variable).is_some_and(|it| self.m.is_null(it));
        is_blank && self.m.is_null(byte)
            || count <= MOST_BYTES_COMPARED
                && (0..count as i64).all(|it| {
                    self.memory.read(self.m, (variable, start.wrapping_add(it)), Type::I8)
                        == Some(byte)
                })
    }
}
