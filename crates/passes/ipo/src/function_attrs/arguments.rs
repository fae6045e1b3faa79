//! Deduces what functions do with their pointer arguments: capture, read and write.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_analysis::alias::access_through;
use wavepass_analysis::alias::captures::{self, Next};
use wavepass_analysis::tracking::{always_continues, is_null_defined, renames_pointer};
use wavepass_ir::{
    Arg, AttrKind, AttrPlace, Attribute, Captured, Captures, CastOp, Function, Inst, Intrinsic,
    MemoryKind, ModRef, Module, Op, Type, Use, Value, strongly_connected,
};

use super::{Members, initializes};

/// An argument that is passed on to other members, and what it captures apart from that.
struct Passed {
    captured: Captured,
    to: Vec<Arg>,
}

type Graph = IndexMap<Arg, Passed, FxBuildHasher>;

const ACCESS_KINDS: [(AttrKind, ModRef); 3] = [
    (AttrKind::ReadNone, ModRef::empty()),
    (AttrKind::ReadOnly, ModRef::READ),
    (AttrKind::WriteOnly, ModRef::WRITE),
];

impl Members<'_> {
    pub(super) fn deduce_arguments(&mut self, marks_non_null: bool, marks_initialised: bool) {
        let mut graph = Graph::default();
        for function in self.exact() {
            if marks_non_null {
                self.mark_passed_as_non_null(function);
            }
            let has_no_outlet = !self.m.function_attrs(function).memory().may_write()
                && self.has(function, AttrKind::NoUnwind)
                && self.has(function, AttrKind::WillReturn)
                && self.m.return_type(function) == Type::VOID;
            for arg in self
                .m
                .args(function)
                .filter(|&arg| self.m.is_ptr(self.m.ty(arg)))
                .collect::<Vec<_>>()
            {
                if has_no_outlet {
                    self.narrow_captures(arg, Captures::NONE);
                    continue;
                }
                let waits_for_others = self.deduce_captures(arg, &mut graph);
                if !waits_for_others && !self.is_only_read(arg) {
                    self.deduce_access(&[arg]);
                }
                if marks_initialised
                    && !self.is_only_read(arg)
                    && let Some(ranges) = initializes::deduce(self.m, arg)
                {
                    self.add_to(arg, ranges);
                }
            }
        }
        let roots: Vec<Arg> = graph.keys().copied().collect();
        for circle in strongly_connected(&roots, &|arg| {
            graph.get(&arg).map(|it| it.to.clone()).unwrap_or_default()
        }) {
            self.deduce_circle(&circle, &graph);
        }
    }

    fn add_to(&mut self, arg: Arg, attribute: impl Into<Attribute>) {
        let function = self.m.function_of(arg).expect("an argument has a function");
        self.m.add_attr(function, AttrPlace::Param(self.m.arg_index(arg)), attribute);
    }

    fn is_only_read(&self, arg: Arg) -> bool {
        [AttrKind::ReadOnly, AttrKind::ReadNone].iter().any(|&kind| self.m.arg_attrs(arg).has(kind))
    }

    /// Looks at the calls that are sure to run.
    fn mark_passed_as_non_null(&mut self, function: Function) {
        for inst in self.m.insts(self.m.entry_block(function)).collect::<Vec<_>>() {
            let m = &*self.m;
            let pairs = m
                .called_function(inst)
                .into_iter()
                .flat_map(|callee| m.args(callee).zip(m.call_args(inst)));
            let passed = pairs
                .filter(|&(param, _)| is_non_null(m, param, true))
                .filter_map(|(_, value)| value.as_arg());
            for arg in passed.filter(|&arg| !is_non_null(m, arg, false)).collect::<Vec<_>>() {
                self.add_to(arg, AttrKind::NonNull);
            }
            if !always_continues(self.m, inst) {
                break;
            }
        }
    }

    fn narrow_captures(&mut self, arg: Arg, found: Captures) {
        let declared = self.m.arg_attrs(arg).captures();
        if declared & found != declared {
            self.add_to(arg, Attribute::captures(declared & found));
        }
    }

    /// The parameter of a member that `slot` is passed as.
    fn parameter_at(&self, slot: Use) -> Option<Arg> {
        let call = self.m.user(slot).as_inst().filter(|&call| self.calls_member(call))?;
        let (callee, index) = (self.m.called_function(call)?, self.m.operand_index(slot));
        self.m.args(callee).nth(index).filter(|_| index < self.m.call_args(call).len())
    }

    /// True if the answer depends on other arguments, and so has gone into `graph`.
    fn deduce_captures(&mut self, arg: Arg, graph: &mut Graph) -> bool {
        let (m, declared) = (&*self.m, self.m.arg_attrs(arg).captures());
        let (mut found, mut to) = (Captures::NONE, Vec::new());
        let is_complete = captures::walk(m, arg.into(), &mut |slot, captured| {
            if let Some(param) = self
                .parameter_at(slot)
                .filter(|&it| m.function_of(it).is_some_and(|it| self.is_exact(it)))
            {
                to.push(param);
                return Next::SkipResult;
            }
            found.by_return |= captured;
            if m.op(m.user(slot)) != Some(Op::Ret) {
                found.otherwise |= captured;
            }
            if found.otherwise.is_all() { Next::Stop } else { Next::Continue }
        });
        let found = found & declared;
        if !is_complete || found == declared {
            return false;
        } else if to.is_empty() {
            self.narrow_captures(arg, found);
            return false;
        }
        let waits = to.iter().any(|&other| other != arg);
        graph.insert(arg, Passed { captured: found.anyhow(), to });
        waits
    }

    /// Arguments that are passed round in a circle capture what any of them does.
    fn deduce_circle(&mut self, circle: &[Arg], graph: &Graph) {
        let passed = |arg| graph.get(arg).into_iter().flat_map(|it| &it.to);
        if matches!(circle, [only] if !passed(only).eq([only])) {
            return;
        }
        let captured_by = |arg: &Arg| match graph.get(arg).filter(|_| circle.contains(arg)) {
            Some(member) => member.captured,
            None => self.m.arg_attrs(*arg).captures().anyhow(),
        };
        // LLVM looks only at the first place that each is passed to.
        let shared: Captured =
            circle.iter().filter_map(|arg| passed(arg).next()).map(captured_by).collect();
        for arg in circle {
            let captured = shared | graph[arg].captured;
            self.narrow_captures(*arg, Captures { by_return: captured, otherwise: captured });
        }
        if shared.intersects(Captured::PROVENANCE) {
            circle.iter().for_each(|&arg| self.deduce_access(&[arg]));
        } else {
            self.deduce_access(circle);
        }
    }

    /// Gives all of `args` the attribute for what is done through any of them.
    fn deduce_access(&mut self, args: &[Arg]) {
        let access: ModRef = args.iter().map(|&arg| self.access_through(arg, args)).collect();
        let Some((kind, _)) = ACCESS_KINDS.into_iter().find(|&(_, it)| it == access) else {
            return;
        };
        for &arg in args {
            let (function, place) = (
                self.m.function_of(arg).expect("an argument has a function"),
                AttrPlace::Param(self.m.arg_index(arg)),
            );
            let replaced = ACCESS_KINDS
                .into_iter()
                .map(|(kind, _)| kind)
                .chain((access != ModRef::WRITE).then_some(AttrKind::Writable));
            replaced.for_each(|old| self.m.remove_attr(function, place, old));
            self.add_to(arg, kind);
        }
    }

    /// Passing it as one of the `excused` parameters does not count.
    fn access_through(&self, arg: Arg, excused: &[Arg]) -> ModRef {
        let m = &*self.m;
        if [AttrKind::InAlloca, AttrKind::Preallocated]
            .iter()
            .any(|&kind| m.arg_attrs(arg).has(kind))
        {
            return ModRef::all();
        }
        let (mut pending, mut seen, mut all) =
            (vec![Value::from(arg)], FxHashSet::default(), ModRef::empty());
        while let Some(pointer) = pending.pop().filter(|_| !all.is_all()) {
            for slot in m.uses(pointer) {
                let Some(user) = m.user(slot).as_inst() else { continue };
                let is_excused =
                    self.parameter_at(slot).is_some_and(|param| excused.contains(&param));
                let (access, derives) = use_of_pointer(m, user, slot, is_excused);
                all |= access;
                pending.extend((derives && seen.insert(user)).then_some(Value::from(user)));
            }
        }
        all
    }
}

/// What `user` does through the pointer in `slot`, and whether its result may be based on that.
fn use_of_pointer(m: &Module, user: Inst, slot: Use, is_excused: bool) -> (ModRef, bool) {
    let index = m.operand_index(slot);
    let access = match m[user].op {
        Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
            return (ModRef::empty(), true);
        }
        Op::ICmp(_) | Op::Ret => ModRef::empty(),
        Op::Load(access) if !access.volatile => ModRef::READ,
        Op::Store(access) if !access.volatile && index == 1 => ModRef::WRITE,
        Op::Call(_) | Op::Invoke(_) if m.is_callee_use(slot) => ModRef::READ,
        Op::Call(_) | Op::Invoke(_) => {
            let (effects, captures) = (m.call_memory(user), captures::of_operand(m, user, index));
            let renames = renames_pointer(m, user.into())
                || m.called_intrinsic(user) == Some(Intrinsic::PTRMASK);
            let may_keep = !renames && captures.anyhow().intersects(Captured::PROVENANCE);
            if may_keep && effects.may_write() {
                return (ModRef::all(), false);
            }
            // The callee's attributes speak of its copy of what is passed `byval`.
            let is_copied = m.call_has_attr_at(user, AttrPlace::Param(index), AttrKind::ByVal);
            let own = if is_copied { ModRef::READ } else { access_through(m, user, index) };
            // Reads of constant memory are left out of `memory(...)`, so a read on either side counts.
            let access = match (effects.get(MemoryKind::Argument), own) {
                (all, own) if all.is_empty() || own.is_empty() => ModRef::empty(),
                (ModRef::READ, _) | (_, ModRef::READ) => ModRef::READ,
                (all, own) => all & own,
            };
            return (if is_excused { ModRef::empty() } else { access }, renames || may_keep);
        }
        _ => ModRef::all(),
    };
    (access, false)
}

/// With `must_be_defined`, passing null must be undefined, and not just give poison.
fn is_non_null(m: &Module, arg: Arg, must_be_defined: bool) -> bool {
    let attrs = m.arg_attrs(arg);
    attrs.has(AttrKind::NonNull) && (!must_be_defined || attrs.has(AttrKind::NoUndef))
        || attrs.int(AttrKind::Dereferenceable).is_some_and(|bytes| bytes > 0)
            && !is_null_defined(m, m.function_of(arg), m.ty(arg))
}
