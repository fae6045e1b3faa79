//! Deduces whether functions return, and what they never do.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, AttrPlace, Block, Function, Inst, Intrinsic, MemoryEffects, Module, Op, Visit,
    depth_first,
};

use super::Members;

impl Members<'_> {
    pub(super) fn deduce_control(&mut self) {
        let convergent: Vec<Function> =
            self.all().into_iter().filter(|&it| self.has(it, AttrKind::Convergent)).collect();
        if !self
            .any_inst(&convergent, &|inst| self.m.is_convergent(inst) && !self.calls_member(inst))
        {
            convergent
                .into_iter()
                .for_each(|it| self.m.remove_attr(it, AttrPlace::Function, AttrKind::Convergent));
        }
        type Test = fn(&Module, Function) -> bool;
        let tests: [(AttrKind, Test); 3] = [
            (AttrKind::NoReturn, never_returns),
            (AttrKind::Cold, is_cold),
            (AttrKind::WillReturn, always_returns),
        ];
        for (kind, holds) in tests {
            for function in self.exact() {
                if !self.has(function, kind) && holds(self.m, function) {
                    self.add(function, kind);
                }
            }
        }
    }

    pub(super) fn deduce_absences(&mut self, of_unwinding: bool, of_freeing: bool) {
        if of_unwinding {
            self.add_unless(AttrKind::NoUnwind, may_unwind);
        }
        if of_freeing {
            self.add_unless(AttrKind::NoFree, |m, inst| {
                m[inst].op.call_site().is_some() && !m.call_has_attr(inst, AttrKind::NoFree)
            });
        }
        self.add_unless(AttrKind::NoSync, may_synchronise);
        if let [only] = self.all()[..]
            && self.is_exact(only)
            && !self.any_inst(&[only], &|inst| may_call_back(self.m, inst, only))
        {
            self.add(only, AttrKind::NoRecurse);
        }
        self.all().into_iter().for_each(|function| add_implied(self.m, function));
    }

    fn any_inst(&self, functions: &[Function], test: &dyn Fn(Inst) -> bool) -> bool {
        functions.iter().flat_map(|&function| self.m.function_insts(function)).any(test)
    }

    /// Gives every member `kind`, unless an instruction other than a call among them `breaks` it.
    fn add_unless(&mut self, kind: AttrKind, breaks: fn(&Module, Inst) -> bool) {
        let lacking: Vec<Function> =
            self.all().into_iter().filter(|&it| !self.has(it, kind)).collect();
        // An `invoke` is judged by its landing pad, whatever it calls.
        let is_excused = |inst| {
            self.calls_member(inst)
                && (kind != AttrKind::NoUnwind || matches!(self.m[inst].op, Op::Call(_)))
        };
        if lacking.iter().all(|&it| self.is_exact(it))
            && !self.any_inst(&lacking, &|inst| breaks(self.m, inst) && !is_excused(inst))
        {
            lacking.into_iter().for_each(|function| self.add(function, kind));
        }
    }
}

pub(super) fn add_implied(m: &mut Module, function: Function) {
    let (memory, has) =
        (m.function_attrs(function).memory(), |kind| m.function_has_attr(function, kind));
    let implied = [
        (AttrKind::NoSync, memory == MemoryEffects::NONE && !has(AttrKind::Convergent)),
        (AttrKind::NoFree, !memory.may_write()),
        (AttrKind::MustProgress, has(AttrKind::WillReturn)),
    ];
    for (kind, holds) in implied {
        if holds && !m.function_has_attr(function, kind) {
            m.add_function_attr(function, kind);
        }
    }
}

fn has_call_with(m: &Module, block: Block, kind: AttrKind) -> bool {
    m.insts(block).any(|inst| m[inst].op.call_site().is_some() && m.call_has_attr(inst, kind))
}

fn never_returns(m: &Module, function: Function) -> bool {
    let returns = |block| {
        m[m.terminator(block)].op == Op::Ret && !has_call_with(m, block, AttrKind::NoReturn)
    };
    !depth_first([m.entry_block(function)], |it| m.successors(it))
        .filter_map(Visit::entered)
        .any(returns)
}

/// Whether every path meets a cold call. Paths that join before one are not followed.
fn is_cold(m: &Module, function: Function) -> bool {
    let mut pending = vec![m.entry_block(function)];
    let mut is_known_cold = FxHashMap::from_iter([(pending[0], false)]);
    while let Some(block) = pending.pop() {
        if has_call_with(m, block, AttrKind::Cold) {
            is_known_cold.insert(block, true);
            continue;
        } else if m.successors(block).next().is_none() {
            return false;
        }
        for next in m.successors(block) {
            match is_known_cold.get(&next) {
                Some(true) => {}
                Some(false) => return false,
                None => {
                    is_known_cold.insert(next, false);
                    pending.push(next);
                }
            }
        }
    }
    !m.function_has_attr(function, AttrKind::Hot)
}

fn always_returns(m: &Module, function: Function) -> bool {
    m.function_has_attr(function, AttrKind::MustProgress)
        && !m.function_attrs(function).memory().may_write()
        || m.back_edges(function).is_empty()
            && m.function_insts(function).all(|inst| m.will_return(inst))
}

/// The search for a handler passes through a frame that only cleans up.
fn may_unwind(m: &Module, inst: Inst) -> bool {
    let cleans_up = |pad: Inst| m[pad].op == Op::LandingPad { cleanup: true };
    match m[inst].op {
        Op::CleanupPad => true,
        Op::Invoke(_) if m.first_non_phi(m.successor(inst, 1)).is_some_and(cleans_up) => true,
        _ => m.may_throw(inst),
    }
}

fn may_synchronise(m: &Module, inst: Inst) -> bool {
    use Intrinsic as I;
    let moves_bytes = matches!(
        m.called_intrinsic(inst),
        Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE | I::MEMSET | I::MEMSET_INLINE)
    );
    m.is_volatile(inst)
        || match m[inst].op {
            Op::Fence { scope, .. } => scope.is_none_or(|name| &m[name] != b"singlethread"),
            op if op.call_site().is_some() => {
                !moves_bytes && !m.call_has_attr(inst, AttrKind::NoSync)
            }
            op => op.access().is_some_and(|access| !access.is_unordered()),
        }
}

pub(super) fn may_call_back(m: &Module, inst: Inst, caller: Function) -> bool {
    let is_harmless = |callee| {
        callee != caller
            && (m.function_has_attr(callee, AttrKind::NoRecurse)
                || !m.has_body(callee) && m.function_has_attr(callee, AttrKind::NoCallback))
    };
    m[inst].op.call_site().is_some()
        && m.called_intrinsic(inst) != Some(Intrinsic::PSEUDOPROBE)
        && !m.called_function(inst).is_some_and(is_harmless)
}
