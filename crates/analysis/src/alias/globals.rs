//! Answers about the module's own variables whose address goes nowhere, and about the functions
//! that touch them.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    AttrKind, CastOp, Function, Inst, Intrinsic, Linkage, MemoryKind, ModRef, Module, Op, Use,
    Value, Variable, strongly_connected,
};

use super::captures;
use super::objects::{arms, is_distinct, is_fresh, plain_address};
use crate::tracking::{is_null_defined, underlying_object};

/// How many loads, phis and selects lie at most between a pointer and its sources.
const MAX_STEPS: usize = 4;

/// As in LLVM, this is taken once and trusted from then on, whatever passes do.
#[derive(Default)]
pub(super) struct Globals {
    /// The local globals that are only loaded, stored to or called.
    hidden: FxHashSet<Value>,
    /// Whether a local function may be called from anywhere.
    has_callbacks: bool,
    /// The hidden variables that only ever hold null or a fresh object which nothing else leads to.
    holders: FxHashSet<Value>,
    holder_of: FxHashMap<Value, Value>,
    summaries: FxHashMap<Function, Summary>,
}

/// What a function does, with all that it calls.
#[derive(Clone, Default)]
struct Summary {
    anywhere: ModRef,
    may_read_any: bool,
    variables: indexmap::IndexMap<Value, ModRef, rustc_hash::FxBuildHasher>,
}

impl Summary {
    fn add(&mut self, other: &Summary) {
        self.anywhere |= other.anywhere;
        self.may_read_any |= other.may_read_any;
        for (&variable, &access) in &other.variables {
            *self.variables.entry(variable).or_default() |= access;
        }
    }

    /// From the attributes alone. `None` if the function may write any variable.
    fn declared(m: &Module, function: Function) -> Option<Summary> {
        let effects = m.function_attrs(function).memory();
        let keeps_to_itself = !m.has_body(function)
            && m.function_has_attr(function, AttrKind::NoSync)
            && m.function_has_attr(function, AttrKind::NoCallback);
        let goes_beyond = !effects.is_confined_to(MemoryKind::Argument);
        let (anywhere, may_read_any) = match effects.may_write() {
            true if !keeps_to_itself => return None,
            true => (ModRef::all(), goes_beyond),
            false => (effects.overall(), goes_beyond && !keeps_to_itself),
        };
        Some(Summary { anywhere, may_read_any, ..Summary::default() })
    }
}

impl Globals {
    pub fn new(m: &Module) -> Self {
        let mut globals = Self::default();
        for function in m.functions().filter(|&it| m.global(it).linkage.is_local()) {
            match accesses(m, function.into(), None) {
                Some(_) => _ = globals.hidden.insert(function.into()),
                None => globals.has_callbacks = true,
            }
        }
        m.variables().for_each(|variable| _ = globals.note_variable(m, variable));
        // LLVM starts from what code outside the module can call.
        let is_root = |&it: &Function| !globals.hidden.contains(&it.into());
        let roots: Vec<Function> = m.functions().filter(is_root).collect();
        for group in strongly_connected(&roots, &|it| callees(m, it).flatten().collect()) {
            let summary = globals.summarise(m, &group);
            for function in group {
                globals.summaries.remove(&function);
                globals.summaries.extend(summary.clone().map(|it| (function, it)));
            }
        }
        globals
    }

    fn note_variable(&mut self, m: &Module, variable: Variable) -> Option<()> {
        let address = m.global(variable).linkage.is_local().then_some(Value::from(variable))?;
        for (function, access) in accesses(m, address, None)? {
            let possible = if m[variable].constant { ModRef::READ } else { ModRef::all() };
            let summary = self.summaries.entry(function).or_default();
            *summary.variables.entry(address).or_default() |= access & possible;
        }
        self.hidden.insert(address);
        m.initializer(variable).filter(|&it| m.is_ptr(m.ty(it)) && m.is_null(it))?;
        let mut objects = Vec::new();
        for user in m.users(address) {
            match m.op(user)? {
                Op::Load(_) => _ = accesses(m, user, None)?,
                Op::Store(_) if m.is_null(m.operand(user, 0)) => {}
                Op::Store(_) => {
                    let object = underlying_object(m, m.operand(user, 0));
                    is_fresh(m, object).then(|| accesses(m, object, Some(address)))??;
                    objects.push((object, address));
                }
                _ => return None,
            }
        }
        self.holder_of.extend(objects);
        self.holders.insert(address);
        Some(())
    }

    /// `group` holds functions that call each other, whose other callees are done.
    fn summarise(&self, m: &Module, group: &[Function]) -> Option<Summary> {
        let first = group[0];
        let linkage = m.global(first).linkage;
        if linkage.is_weak_for_linker() || linkage == Linkage::AvailableExternally {
            return None;
        }
        let mut summary = self.summaries.get(&first).cloned().unwrap_or_default();
        let is_opaque = |it| !m.has_body(it) || m.function_has_attr(it, AttrKind::OptimizeNone);
        if is_opaque(first) {
            summary.add(&Summary::declared(m, first)?);
        } else {
            for callee in group.iter().flat_map(|&it| callees(m, it)) {
                match self.summaries.get(&callee?) {
                    Some(known) => summary.add(known),
                    None => group.contains(&callee?).then_some(())?,
                }
            }
        }
        let bodies =
            group.iter().filter(|&&it| !is_opaque(it)).flat_map(|&it| m.function_insts(it));
        for inst in bodies.filter(|&it| m[it].op.call_site().is_none()) {
            if summary.anywhere.is_all() {
                break;
            }
            summary.anywhere |= ModRef::READ.only_if(m.may_read_memory(inst));
            summary.anywhere |= ModRef::WRITE.only_if(m.may_write_memory(inst));
        }
        Some(summary)
    }

    /// What `function` may do to any memory.
    pub fn effect_of(&self, function: Function) -> ModRef {
        self.summaries.get(&function).map_or(ModRef::all(), |it| it.anywhere)
    }

    /// What `call` may do to the object of `pointer`.
    pub fn effect_on(&self, m: &Module, call: Inst, pointer: Value) -> ModRef {
        let variable = underlying_object(m, pointer);
        let is_tracked = !self.has_callbacks && self.hidden.contains(&variable);
        let callee = m.called_function(call).filter(|_| is_tracked);
        let Some(summary) = callee.and_then(|it| self.summaries.get(&it)) else {
            return ModRef::all();
        };
        let may_be_it = |&argument: &Value| {
            let objects = super::objects::all_objects(m, argument);
            objects.contains(&variable)
                || !objects.iter().all(|&it| is_distinct(m, it))
                    && !objects.iter().all(|&it| self.are_apart(m, it, variable, Some(call)))
        };
        let given = match m.call_memory(call).overall() {
            _ if !m.call_args(call).iter().any(may_be_it) => ModRef::empty(),
            ModRef::WRITE => ModRef::all(),
            access => access,
        };
        given
            | ModRef::READ.only_if(summary.may_read_any)
            | summary.variables.get(&variable).copied().unwrap_or_default()
    }

    pub fn are_apart(&self, m: &Module, a: Value, b: Value, context: Option<Inst>) -> bool {
        if self.hidden.is_empty() {
            return false;
        }
        let [a, b] = [a, b].map(|it| underlying_object(m, plain_address(m, it)));
        let by_name = match [a, b].map(|it| self.hidden.contains(&it)) {
            [true, true] => a != b,
            [true, false] => cannot_be(m, b, a, context),
            [false, true] => cannot_be(m, a, b, context),
            [false, false] => false,
        };
        let holder = |object: Value| match m.op(object) {
            Some(Op::Load(_)) => Some(m.operand(object, 0)).filter(|it| self.holders.contains(it)),
            _ => self.holder_of.get(&object).copied(),
        };
        by_name || holder(a).zip(holder(b)).is_some_and(|(a, b)| a != b)
    }
}

/// The callee of each call in `function`, where it is known.
fn callees(m: &Module, function: Function) -> impl Iterator<Item = Option<Function>> {
    let calls = m.function_insts(function).filter(|&it| m[it].op.call_site().is_some());
    calls.map(|call| m.called_function(call))
}

/// Who reads and writes through `address`. `None` if it goes anywhere but into `holder`.
fn accesses(m: &Module, address: Value, holder: Option<Value>) -> Option<Vec<(Function, ModRef)>> {
    let (mut found, mut pending) = (Vec::new(), vec![(address, holder)]);
    while let Some((pointer, holder)) = pending.pop() {
        m.is_ptr(m.ty(pointer)).then_some(())?;
        for slot in m.uses(pointer) {
            let (user, mut access) = (m.user(slot), ModRef::empty());
            match m.op(user) {
                Some(Op::Load(_)) => access = ModRef::READ,
                Some(Op::Store(_)) if m.operand(user, 1) == pointer => access = ModRef::WRITE,
                Some(Op::Store(_)) if Some(m.operand(user, 1)) == holder => {}
                Some(Op::Gep(_)) => pending.push((user, None)),
                Some(Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)) => {
                    pending.push((user, holder));
                }
                _ if m.called_intrinsic(user) == Some(Intrinsic::THREADLOCAL_ADDRESS) => {
                    pending.push((user, None));
                }
                Some(op) if op.call_site().is_some() => access = access_by_call(m, slot)?,
                Some(Op::ICmp(_)) if m.is_null(m.operand(user, 1)) => {}
                _ if user.as_const().is_some() && !m.is_constant_live(user) => {}
                _ => return None,
            }
            found.extend(m.function_of(user).filter(|_| !access.is_empty()).zip(Some(access)));
        }
    }
    Some(found)
}

fn access_by_call(m: &Module, slot: Use) -> Option<ModRef> {
    if m.is_callee_use(slot) {
        return Some(ModRef::empty());
    }
    let (call, index) = (m.user(slot).as_inst()?, m.operand_index(slot));
    let is_harmless = !m.has_body(m.called_function(call)?)
        && m.call_has_attr(call, AttrKind::NoCallback)
        && index < m.call_args(call).len()
        && captures::of_operand(m, call, index).anyhow().is_empty();
    is_harmless.then_some(ModRef::all())
}

/// Whether `object` could be the `hidden` global only if the address of that had got out.
fn cannot_be(m: &Module, object: Value, hidden: Value, context: Option<Inst>) -> bool {
    if !m.is_ptr(m.ty(object)) {
        return true;
    }
    let has_own_bytes = |global: Value| {
        let contents = global.as_variable().filter(|&it| !m.is_interposable(it));
        contents.and_then(|it| m.initializer(it)).is_some_and(|it| m.alloc_size(m.ty(it)) > 0)
    };
    let (mut pending, mut seen, mut steps) = (vec![(object, false)], vec![(object, false)], 0);
    while let Some((source, is_behind_load)) = pending.pop() {
        let is_given = source.as_arg().is_some() || m.op(source).and_then(Op::call_site).is_some();
        let is_nowhere = context.is_some_and(|at| {
            m.is_null(source) && !is_null_defined(m, m.function_of(at), m.ty(source))
        });
        if source.as_global().is_some() {
            if is_behind_load || source != hidden && has_own_bytes(source) && has_own_bytes(hidden)
            {
                continue;
            }
            return false;
        } else if is_given || is_nowhere && !is_behind_load {
            continue;
        }
        steps += 1;
        let (inputs, is_behind_load) = match arms(m, source) {
            _ if steps > MAX_STEPS => return false,
            Some(arms) => (arms, is_behind_load),
            None if matches!(m.op(source), Some(Op::Load(_))) => (m.operands(source), true),
            None => return false,
        };
        for input in inputs.iter().map(|&it| (underlying_object(m, it), is_behind_load)) {
            if !seen.contains(&input) {
                seen.push(input);
                pending.push(input);
            }
        }
    }
    true
}
