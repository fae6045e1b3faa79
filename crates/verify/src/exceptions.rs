//! Rules for landing pads, funclets and the edges that unwind to them.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    Block, Constant, Function, FunctionOperand, Inst, Intrinsic, Module, Op, Type, Value, Visit,
    depth_first,
};

use crate::{Check, Fault, require};

/// The personalities whose handlers are funclets.
const SCOPED_PERSONALITIES: [&[u8]; 6] = [
    b"__CxxFrameHandler3",
    b"_except_handler3",
    b"_except_handler4",
    b"__C_specific_handler",
    b"ProcessCLRException",
    b"__gxx_wasm_personality_v0",
];

/// The exception handling of one function.
pub(crate) struct Exceptions<'m> {
    m: &'m Module,
    function: Function,
    /// The type of the first `landingpad` or `resume`.
    exception_type: Option<Type>,
    /// Each instruction that unwinds out of a funclet.
    unwinders: Vec<Inst>,
    cleanups: Vec<Inst>,
}

impl<'m> Exceptions<'m> {
    pub fn new(m: &'m Module, function: Function) -> Self {
        Self { m, function, exception_type: None, unwinders: Vec::new(), cleanups: Vec::new() }
    }

    pub fn check(&mut self, inst: Inst) -> Check {
        let m = self.m;
        let op = m[inst].op;
        if op.is_eh_pad() || op == Op::Resume {
            let personality = m.function_operand(self.function, FunctionOperand::Personality);
            require!(
                personality.is_some(),
                "'{}' needs a function with a 'personality'",
                op.keyword()
            );
        }
        match op {
            Op::Resume => self.check_exception_type(m.ty(m.operand(inst, 0)))?,
            Op::LandingPad { cleanup } => {
                self.check_exception_type(m.ty(inst))?;
                check_clauses(m, m.operands(inst), cleanup)?;
            }
            Op::CatchRet => require!(
                m.op(m.operand(inst, 0)) == Some(Op::CatchPad),
                "'catchret' must return from a 'catchpad'"
            ),
            Op::CleanupRet => require!(
                m.op(m.operand(inst, 0)) == Some(Op::CleanupPad),
                "'cleanupret' must return from a 'cleanuppad'"
            ),
            Op::CatchSwitch { .. } | Op::CleanupPad | Op::CatchPad => check_funclet(m, inst)?,
            _ => {}
        }
        if op == Op::CleanupPad {
            self.cleanups.push(inst);
        }
        if matches!(op, Op::Invoke(_) | Op::CleanupRet | Op::CatchSwitch { .. }) {
            check_unwind_target(m, inst)?;
            self.unwinders.extend(source_pad(m, inst).map(|_| inst));
        }
        if op.is_eh_pad() { check_pad_entry(m, inst) } else { Ok(()) }
    }

    fn check_exception_type(&mut self, ty: Type) -> Check {
        require!(
            *self.exception_type.get_or_insert(ty) == ty,
            "every 'landingpad' and 'resume' of a function must have the same type"
        );
        Ok(())
    }

    /// The rules that need every instruction to have been checked.
    pub fn finish(&self) -> Result<(), Fault> {
        let m = self.m;
        let outer = |pad| parent_pad(m, pad).filter(|&outer| m[outer].op == Op::CleanupPad);
        if let Some(pad) = on_cycle(&self.cleanups, outer) {
            return Err(Fault::new("this 'cleanuppad' is nested within itself", m.origin(pad)));
        }
        let exits = self.exits()?;
        let sibling = |pad: Inst| {
            let target = exits.get(&pad).copied().flatten()?;
            (m[pad].op != Op::CatchPad && parent_pad(m, target) == parent_pad(m, pad))
                .then_some(target)
        };
        let pads = [self.cleanups.as_slice(), &self.unwinders].concat();
        if let Some(pad) = on_cycle(&pads, sibling) {
            return Err(Fault::new(
                "these handlers unwind to each other in a cycle",
                m.origin(pad),
            ));
        }
        self.check_funclet_tokens()
    }

    /// The pad that each funclet unwinds to, or `None` for the caller. A funclet has only one.
    fn exits(&self) -> Result<FxHashMap<Inst, Option<Inst>>, Fault> {
        let m = self.m;
        let is_switch = |inst: Inst| matches!(m[inst].op, Op::CatchSwitch { .. });
        let switches = self.unwinders.iter().filter(|&&inst| is_switch(inst));
        let mut exits: FxHashMap<_, _> = switches.map(|&it| (it, unwind_pad(m, it))).collect();
        for &inst in &self.unwinders {
            let target = unwind_pad(m, inst);
            let mut left = source_pad(m, inst);
            if is_switch(inst) {
                // A catchswitch has no way to say that it never unwinds but `to caller`.
                left = parent_pad(m, inst).filter(|_| target.is_some());
            }
            let stays_in = target.and_then(|target| parent_pad(m, target));
            while let Some(pad) = left.filter(|&pad| Some(pad) != stays_in) {
                match exits.insert(pad, target) {
                    None => left = parent_pad(m, pad),
                    Some(earlier) if earlier == target => break,
                    Some(_) => {
                        let problem =
                            "every edge that unwinds out of a funclet must lead to one place";
                        return Err(Fault::new(problem, m.origin(inst)));
                    }
                }
            }
        }
        Ok(exits)
    }

    /// Inside a funclet, an intrinsic that may become a call must say which funclet it is in.
    fn check_funclet_tokens(&self) -> Result<(), Fault> {
        let m = self.m;
        let Some(personality) = m.function_operand(self.function, FunctionOperand::Personality)
        else {
            return Ok(());
        };
        if !SCOPED_PERSONALITIES.contains(&m.name(m.strip_pointer_casts(personality))) {
            return Ok(());
        }
        let inside = |block: Block| {
            let terminator = m.terminator(block);
            let switch = || parent_pad(m, m.operand(terminator, 0).as_inst()?);
            let leaves = m[terminator].op == Op::CatchRet
                && switch().and_then(|switch| parent_pad(m, switch)).is_none();
            m.successors(block).filter(move |&next| !leaves && !m.is_eh_pad(next))
        };
        let funclets = m.preorder(self.function).into_iter().filter(|&block| {
            m.first_non_phi(block).is_some_and(|pad| is_funclet_pad(m, pad.into()))
        });
        let blocks = depth_first(funclets, inside).filter_map(Visit::entered);
        let mut insts = blocks.flat_map(|block| m.insts(block));
        match insts.find(|&it| may_become_call(m, it) && m.find_bundle(it, "funclet").is_none()) {
            Some(call) => Err(Fault::new("this call needs a \"funclet\" bundle", m.origin(call))),
            None => Ok(()),
        }
    }
}

fn check_clauses(m: &Module, clauses: &[Value], cleanup: bool) -> Check {
    require!(cleanup || !clauses.is_empty(), "a 'landingpad' needs a clause or 'cleanup'");
    for &clause in clauses {
        let is_filter = m.is_aggregate(m.ty(clause))
            && m.as_struct(m.ty(clause)).is_none()
            && matches!(m.constant(clause), Some(Constant::Aggregate | Constant::Null));
        require!(
            is_filter || m.is_ptr(m.ty(clause)),
            "'catch' needs a pointer, and 'filter' an array of them"
        );
    }
    Ok(())
}

fn check_funclet(m: &Module, pad: Inst) -> Check {
    let (op, parent) = (m[pad].op, parent_operand(m, pad));
    match op {
        Op::CatchPad => require!(
            matches!(m.op(parent), Some(Op::CatchSwitch { .. })),
            "a 'catchpad' must be within a 'catchswitch'"
        ),
        _ => require!(
            m.is_null(parent) || is_funclet_pad(m, parent),
            "a '{}' must be within a funclet or 'none'",
            op.keyword()
        ),
    }
    if let Op::CatchSwitch { has_unwind } = op {
        let mut handlers = m.targets(pad).skip(has_unwind.into()).peekable();
        let catches = |block| m.first_non_phi(block).is_some_and(|it| m[it].op == Op::CatchPad);
        require!(
            handlers.peek().is_some() && handlers.all(catches),
            "a 'catchswitch' needs handlers that each start with a 'catchpad'"
        );
        return Ok(());
    }
    for user in m.inst_users(pad) {
        use Op::*;
        require!(
            matches!(
                m[user].op,
                CleanupRet | CatchSwitch { .. } | Invoke(_) | Call(_) | CleanupPad | CatchRet
            ),
            "a '{}' cannot use a funclet's token",
            m[user].op.keyword()
        );
    }
    Ok(())
}

fn check_unwind_target(m: &Module, inst: Inst) -> Check {
    let Some(target) = unwind_pad(m, inst) else { return Ok(()) };
    let (op, target) = (m[inst].op, m[target].op);
    require!(target.is_eh_pad(), "the block that this unwinds to does not start with a pad");
    require!(
        matches!(op, Op::Invoke(_)) || !matches!(target, Op::LandingPad { .. }),
        "a '{}' cannot unwind to a 'landingpad'",
        op.keyword()
    );
    Ok(())
}

/// Where a pad stands, and how control reaches it.
fn check_pad_entry(m: &Module, pad: Inst) -> Check {
    let (block, op) = (m.block_of(pad), m[pad].op);
    let name = op.keyword();
    require!(!m.is_entry_block(block), "a '{name}' cannot be in the entry block");
    require!(m.first_non_phi(block) == Some(pad), "only phis may come before a '{name}'");
    for from in m.predecessors(block).map(|from| m.terminator(from)) {
        let unwinds = unwind_pad(m, from) == Some(pad)
            && m.targets(from).filter(|&target| target == block).count() == 1;
        match op {
            Op::CatchPad => require!(
                parent_operand(m, pad) == from && unwind_pad(m, from) != Some(pad),
                "a 'catchpad' can be reached only as a handler of its 'catchswitch'"
            ),
            _ if !unwinds => return Err(format!("a '{name}' can be reached only by unwinding")),
            Op::LandingPad { .. } => {}
            _ => check_unwind_edge(m, from, pad)?,
        }
    }
    Ok(())
}

/// An edge may leave any number of funclets, and then enters exactly one.
fn check_unwind_edge(m: &Module, from: Inst, pad: Inst) -> Check {
    if m.called_function(from).is_some_and(|callee| m.has_intrinsic_name(callee))
        && m.call_has_attr(from, wavepass_ir::AttrKind::NoUnwind)
        && !may_become_call(m, from)
    {
        return Ok(());
    }
    let (mut inside, parent) = (source_pad(m, from), parent_pad(m, pad));
    require!(
        m[from].op != Op::CleanupRet || inside != parent,
        "a 'cleanupret' must leave its cleanup"
    );
    let mut seen = FxHashSet::default();
    while inside != parent {
        require!(inside != Some(pad), "a pad cannot handle an exception from within itself");
        let Some(left) = inside else { return Err("an edge can enter only one pad".to_owned()) };
        require!(seen.insert(left), "the pads that this is reached from nest in a cycle");
        inside = parent_pad(m, left);
    }
    Ok(())
}

fn is_funclet_pad(m: &Module, value: Value) -> bool {
    matches!(m.op(value), Some(Op::CleanupPad | Op::CatchPad))
}

fn parent_operand(m: &Module, pad: Inst) -> Value {
    let operands = m.operands(pad);
    if is_funclet_pad(m, pad.into()) { operands[operands.len() - 1] } else { operands[0] }
}

/// The pad that `pad` is within, or `None` at the top.
fn parent_pad(m: &Module, pad: Inst) -> Option<Inst> {
    let nests = matches!(m[pad].op, Op::CleanupPad | Op::CatchPad | Op::CatchSwitch { .. });
    nests.then(|| parent_operand(m, pad).as_inst()).flatten()
}

/// The pad that an unwinding instruction starts from.
fn source_pad(m: &Module, inst: Inst) -> Option<Inst> {
    match m[inst].op {
        Op::CatchSwitch { .. } => Some(inst),
        Op::CleanupRet => m.operand(inst, 0).as_inst(),
        _ => m.find_bundle(inst, "funclet")?.first()?.as_inst(),
    }
}

/// The first instruction after the phis in the block that `inst` unwinds to.
fn unwind_pad(m: &Module, inst: Inst) -> Option<Inst> {
    let block = match m[inst].op {
        Op::Invoke(_) => m.successor(inst, 1),
        Op::CleanupRet | Op::CatchSwitch { has_unwind: true } => m.targets(inst).next()?,
        _ => return None,
    };
    m.first_non_phi(block)
}

fn may_become_call(m: &Module, inst: Inst) -> bool {
    let intrinsic = m.called_function(inst).and_then(|callee| m[callee].intrinsic());
    intrinsic.map(Intrinsic::name).is_some_and(|name| {
        ["llvm.objc.", "llvm.objc.clang.", "llvm.objc.arc."].map(|it| name.starts_with(it))
            == [true, false, false]
    })
}

/// A pad that comes back to itself by steps of `next`.
fn on_cycle(starts: &[Inst], next: impl Fn(Inst) -> Option<Inst>) -> Option<Inst> {
    let mut reached_from = FxHashMap::default();
    starts.iter().enumerate().find_map(|(walk, &start)| {
        let mut path = std::iter::successors(Some(start), |&pad| next(pad));
        let (pad, first) = path.find_map(|pad| Some((pad, reached_from.insert(pad, walk)?)))?;
        (first == walk).then_some(pad)
    })
}
