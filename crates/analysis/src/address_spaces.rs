//! Infers the specific address space of flat pointers, and keeps the reason where there is none.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavepass_ir::{
    CastOp, Def, DomTree, Function, Inst, Intrinsic, Module, Op, Value, Values, Visit,
};
use wavepass_target::Subtarget;
use wavepass_target::address_space::amdgpu;

use crate::Query;
use crate::pattern::find;

/// Why a pointer stays flat.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FlatReason {
    /// Nothing tells where it points: it is an argument, is loaded, or comes from a call or an integer.
    UnknownOrigin,
    /// It is derived from this pointer, which stays flat.
    Operand(Value),
    /// It may be either of two pointers, each given with its space.
    Mixed([(Value, u32); 2]),
    /// It may be this flat constant, which has no counterpart in a specific space.
    Constant(Value),
    /// No memory access, comparison or cast depends on it, so it was not looked at.
    Unused,
}

/// Which values compute addresses from which, on one target.
#[derive(Clone, Copy)]
pub struct PointerRules {
    pub target: Subtarget,
    pub flat: u32,
}

impl PointerRules {
    /// The space of a pointer or a vector of pointers.
    pub fn space_of(m: &Module, value: Value) -> Option<u32> {
        m.address_space(m.scalar_type(m.ty(value)))
    }

    /// The pointer that an `inttoptr` of a `ptrtoint` gives back bit for bit.
    pub fn round_trip_source(&self, m: &Module, value: Value) -> Option<Value> {
        let operand_of =
            |value, op| (m.op(value) == Some(Op::Cast(op))).then(|| m.operand(value, 0));
        let integer = operand_of(value, CastOp::IntToPtr)?;
        let source = operand_of(integer, CastOp::PtrToInt)?;
        let (from, to) = (Self::space_of(m, source)?, Self::space_of(m, value)?);
        let fits = |space| m.data_layout.pointer_bits(space) == m.scalar_bits(m.ty(integer));
        (fits(from) && fits(to) && (from == to || self.target.is_noop_cast(from, to)))
            .then_some(source)
    }

    /// The pointers that `value` is computed from; `None` if it is no address computation.
    fn sources(&self, m: &Module, value: Value) -> Option<Values> {
        let operands = m.operands(value);
        Some(match m.op(value) {
            Some(Op::Phi) => operands.into(),
            Some(Op::Select) => operands[1..].into(),
            Some(Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)) => {
                operands[..1].into()
            }
            Some(Op::Call(_)) if m.called_intrinsic(value) == Some(Intrinsic::PTRMASK) => {
                operands[..1].into()
            }
            Some(Op::Cast(CastOp::IntToPtr)) => {
                Values::from_elem(self.round_trip_source(m, value)?, 1)
            }
            None if !m.is_ptr(m.ty(value)) => return None,
            _ => self.target.assumed_space(m, value).map(|_| Values::new())?,
        })
    }

    /// Whether a constant pointer keeps its meaning when cast to `space`.
    pub fn can_cast_constant(&self, m: &Module, mut constant: Value, space: u32) -> bool {
        loop {
            let own = Self::space_of(m, constant);
            match m.op(constant) {
                _ if own == Some(space) || m.is_undef_or_poison(constant) => return true,
                _ if own != Some(self.flat) => return false,
                Some(Op::Cast(CastOp::AddrSpaceCast)) => constant = m.operand(constant, 0),
                op => return op == Some(Op::Cast(CastOp::IntToPtr)) || m.is_null(constant),
            }
        }
    }

    /// The operands of `inst` that could be in a specific space. Some may not be pointers.
    fn wanted_by(&self, m: &Module, inst: Inst) -> Values {
        use Intrinsic as I;
        let operands = m.operands(inst);
        let wanted = match (m[inst].op, m.called_intrinsic(inst)) {
            (Op::Cast(CastOp::IntToPtr), _) => {
                return self.round_trip_source(m, inst.into()).into_iter().collect();
            }
            (Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast), _) => &operands[..1],
            (Op::ICmp(_) | Op::Ret, _) => operands,
            (_, Some(I::FAKE_USE)) => m.call_args(inst),
            (_, Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE)) => &operands[..2],
            (_, Some(I::MASKED_STORE | I::MASKED_SCATTER)) => &operands[1..2],
            (
                _,
                Some(
                    I::MEMSET
                    | I::MEMSET_INLINE
                    | I::PTRMASK
                    | I::OBJECTSIZE
                    | I::IS_CONSTANT
                    | I::MASKED_LOAD
                    | I::MASKED_GATHER
                    | I::PREFETCH
                    | I::LIFETIME_START
                    | I::LIFETIME_END,
                ),
            ) => &operands[..1],
            (_, Some(other)) if self.target.wants_space_of_argument(other) => &operands[..1],
            _ => return m.accessed_pointer(inst).into_iter().collect(),
        };
        wanted.into()
    }

    /// The pointer and the space that an assumed `condition` puts it in.
    fn assumed_by(&self, m: &Module, condition: Value) -> Option<(Value, u32)> {
        if let Some(intrinsic) = m.called_intrinsic(condition) {
            return self
                .target
                .tested_space(intrinsic)
                .map(|space| (m.operand(condition, 0), space));
        }
        let pointer = find! {
            m, condition,
            and(not(call(AMDGCN_IS_SHARED, p)), not(call(AMDGCN_IS_PRIVATE, p))) => p
        }?;
        self.target.as_amdgcn().map(|_| (pointer, amdgpu::GLOBAL))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Specific(u32),
    Flat(FlatReason),
}

pub struct AddressSpaces {
    pub rules: PointerRules,
    /// The flat address computations that matter, mostly after their operands.
    pub pointers: Vec<Value>,
    states: FxHashMap<Value, State>,
    /// The space of an operand at one user, where `llvm.assume` tells it.
    assumed_at: FxHashMap<(Value, Value), u32>,
}

impl AddressSpaces {
    /// Without `dominators`, fewer assumptions are seen to hold.
    pub fn infer(
        m: &Module,
        function: Function,
        rules: PointerRules,
        dominators: Option<&DomTree>,
    ) -> Self {
        let pointers = collect(m, function, &rules);
        let states = pointers.iter().map(|&pointer| (pointer, State::Open)).collect();
        let mut pending = pointers.clone();
        let mut queued: FxHashSet<Value> = pointers.iter().copied().collect();
        let mut this = AddressSpaces { rules, pointers, states, assumed_at: FxHashMap::default() };
        let assumptions = Assumptions::new(m, function, &rules, dominators);
        while let Some(pointer) = pending.pop() {
            queued.remove(&pointer);
            let state = this.evaluate(m, pointer, &assumptions);
            if this.states.insert(pointer, state) != Some(state) {
                let may_change = |user: &Value| {
                    matches!(this.states.get(user), Some(State::Open | State::Specific(_)))
                };
                pending.extend(
                    m.users(pointer).filter(may_change).filter(|&user| queued.insert(user)),
                );
            }
        }
        this
    }

    pub fn specific_space(&self, pointer: Value) -> Option<u32> {
        match self.states.get(&pointer)? {
            State::Specific(space) => Some(*space),
            State::Open | State::Flat(_) => None,
        }
    }

    /// The space that an assumption gives the flat `operand` where `user` reads it.
    pub fn assumed_space_at(&self, user: Value, operand: Value) -> Option<u32> {
        self.assumed_at.get(&(user, operand)).copied()
    }

    /// `None` if `pointer` is not flat, or need not be.
    pub fn why_flat(&self, m: &Module, pointer: Value) -> Option<FlatReason> {
        match self.states.get(&pointer) {
            _ if PointerRules::space_of(m, pointer) != Some(self.rules.flat) => None,
            Some(State::Specific(_)) => None,
            Some(State::Flat(reason)) => Some(*reason),
            None if self.rules.sources(m, pointer).is_some() => Some(FlatReason::Unused),
            Some(State::Open) | None => Some(FlatReason::UnknownOrigin),
        }
    }

    fn evaluate(&mut self, m: &Module, pointer: Value, assumptions: &Assumptions) -> State {
        if let Some(space) = self.rules.target.assumed_space(m, pointer) {
            return State::Specific(space);
        }
        let sources = self.rules.sources(m, pointer).unwrap_or_default();
        let (mut first, mut constants) = (None, Values::new());
        for &source in &sources {
            let own = PointerRules::space_of(m, source).filter(|&space| space != self.rules.flat);
            let space = match (self.states.get(&source), own) {
                (Some(State::Open), _) => continue,
                (Some(&State::Specific(space)), _) | (None, Some(space)) => space,
                (None, None) if source.is_constant() => {
                    constants.push(source);
                    continue;
                }
                (state, _) => {
                    match assumptions.space_at(m, source, pointer).filter(|_| state.is_none()) {
                        Some(space) => {
                            *self.assumed_at.entry((pointer, source)).insert_entry(space).get()
                        }
                        None => return State::Flat(FlatReason::Operand(source)),
                    }
                }
            };
            let first = *first.get_or_insert((source, space));
            if first.1 != space {
                return State::Flat(FlatReason::Mixed([first, (source, space)]));
            }
        }
        let blocking = match first {
            Some((_, space)) => {
                constants.iter().find(|&&it| !self.rules.can_cast_constant(m, it, space))
            }
            None => constants.first().filter(|_| constants.len() == sources.len()),
        };
        match (blocking, first) {
            (Some(&constant), _) => State::Flat(FlatReason::Constant(constant)),
            (None, Some((_, space))) => State::Specific(space),
            (None, None) => State::Open,
        }
    }
}

/// The flat address computations that some instruction would gain from, in LLVM's order.
fn collect(m: &Module, function: Function, rules: &PointerRules) -> Vec<Value> {
    let is_flat = |value| PointerRules::space_of(m, value) == Some(rules.flat);
    let (mut stack, mut seen) = (Vec::new(), FxHashSet::default());
    let mut discover = |stack: &mut Vec<Visit<Value>>, value: Value| {
        let mut push = |value| {
            let is_new = rules.sources(m, value).is_some() && seen.insert(value);
            stack.extend(is_new.then_some(Visit::Enter(value)));
            is_new
        };
        if (is_flat(value) || m.is_const_expr(value) && m.is_ptr_like(m.ty(value)))
            && push(value)
            && value.as_inst().is_some()
        {
            for &operand in m
                .operands(value)
                .iter()
                .filter(|&&it| m.is_const_expr(it) && m.is_ptr_like(m.ty(it)))
            {
                push(operand);
            }
        }
    };
    for wanted in m.function_insts(function).flat_map(|inst| rules.wanted_by(m, inst)) {
        discover(&mut stack, wanted);
    }
    let mut order = Vec::new();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(value) => order.extend(is_flat(value).then_some(value)),
            Visit::Enter(value) => {
                stack.push(Visit::Leave(value));
                rules
                    .sources(m, value)
                    .into_iter()
                    .flatten()
                    .for_each(|source| discover(&mut stack, source));
            }
        }
    }
    order
}

/// The calls of `llvm.assume` that put a pointer in a space, by the base of that pointer.
struct Assumptions<'a> {
    by_base: FxHashMap<Value, SmallVec<[(Inst, u32); 1]>>,
    query: Query<'a>,
}

impl<'a> Assumptions<'a> {
    fn new(
        m: &Module,
        function: Function,
        rules: &PointerRules,
        dominators: Option<&'a DomTree>,
    ) -> Self {
        let mut by_base: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for call in m
            .function_insts(function)
            .filter(|&inst| m.called_intrinsic(inst) == Some(Intrinsic::ASSUME))
        {
            if let Some((pointer, space)) = rules.assumed_by(m, m.operand(call, 0)) {
                by_base.entry(m.strip_in_bounds_offsets(pointer)).or_default().push((call, space));
            }
        }
        Assumptions { by_base, query: Query { dominators, ..Query::default() } }
    }

    fn space_at(&self, m: &Module, pointer: Value, user: Value) -> Option<u32> {
        let Def::Inst(user) = user.def() else { return None };
        let facts = self.query.at(user).facts(m);
        let known = self.by_base.get(&m.strip_in_bounds_offsets(pointer))?;
        known.iter().find(|&&(call, _)| facts.holds_here(call)).map(|found| found.1)
    }
}
