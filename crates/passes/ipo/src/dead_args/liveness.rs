//! Which parameters and results are needed. One that is only handed to another is needed if that is.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::calls::{direct_call_at, direct_calls};
use wavepass_ir::{AttrKind, Function, Inst, MAX_EXPANDED_ELEMENTS, Module, Op, Type, Use};

use crate::signature::{any_param_has, has_must_tail_call, is_must_tail};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Param(usize),
    /// A member of a struct or an array, or else the whole result.
    Result(usize),
}

type Node = (Function, Slot);

pub(super) struct Liveness {
    /// The functions whose type must stay.
    fixed: FxHashSet<Function>,
    live: FxHashSet<Node>,
}

/// The type of each [`Slot::Result`]. `None` if there are too many to list.
pub(super) fn result_types(m: &Module, function: Function) -> Option<Vec<Type>> {
    match m.return_type(function) {
        Type::VOID => Some(Vec::new()),
        ty if m.is_aggregate(ty) => {
            let count = m.element_count(ty).filter(|&it| it <= MAX_EXPANDED_ELEMENTS)?;
            (0..count).map(|index| m.element_type(ty, index)).collect()
        }
        ty => Some(vec![ty]),
    }
}

impl Liveness {
    pub fn of(m: &Module) -> Self {
        let fixed = m.functions().filter(|&it| !may_change_type(m, it)).collect();
        let mut liveness = Self { fixed, live: FxHashSet::default() };
        let (mut pending, mut sources) = (Vec::new(), FxHashMap::<Node, Vec<Node>>::default());
        for function in m.functions().filter(|&it| liveness.is_free(it)) {
            let mut note = |slot, uses: Vec<Use>| match liveness.destinations(m, uses) {
                Some(nodes) => nodes
                    .into_iter()
                    .for_each(|it| sources.entry(it).or_default().push((function, slot))),
                None => pending.push((function, slot)),
            };
            let calls = direct_calls(m, function);
            for index in 0..result_types(m, function).map_or(0, |it| it.len()) {
                note(
                    Slot::Result(index),
                    calls.iter().flat_map(|&it| uses_of_member(m, it, index)).collect(),
                );
            }
            for (index, param) in m.args(function).enumerate() {
                note(Slot::Param(index), m.uses(param).collect());
            }
            if m.signature(m[function].ty).variadic {
                pending.extend(
                    (0..m.args(function).len()).map(|index| (function, Slot::Param(index))),
                );
            }
        }
        while let Some(node) = pending.pop() {
            liveness.live.insert(node);
            pending.extend(sources.remove(&node).into_iter().flatten());
        }
        liveness
    }

    pub fn is_free(&self, function: Function) -> bool {
        !self.fixed.contains(&function)
    }

    pub fn is_live(&self, node: Node) -> bool {
        self.live.contains(&node)
    }

    /// The parameters and results that `uses` hand their value to. `None` if one does more.
    fn destinations(&self, m: &Module, uses: Vec<Use>) -> Option<Vec<Node>> {
        // With each use, the member of an aggregate that the value has become.
        let mut pending: Vec<(Use, Option<usize>)> =
            uses.into_iter().map(|it| (it, None)).collect();
        let (mut nodes, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((slot, member)) = pending.pop() {
            let (user, index) = (m.user(slot).as_inst()?, m.operand_index(slot));
            match m[user].op {
                Op::Ret => {
                    let function = m.function_of(user).filter(|&it| self.is_free(it))?;
                    let members =
                        member.map_or(0..result_types(m, function)?.len(), |it| it..it + 1);
                    nodes.extend(members.map(|it| (function, Slot::Result(it))));
                }
                Op::InsertValue(path) => {
                    let member = if index == 0 { member } else { Some(m[path][0] as usize) };
                    pending.extend(
                        m.uses(user).filter(|&it| seen.insert((it, member))).map(|it| (it, member)),
                    );
                }
                _ => {
                    let callee = m
                        .called_function(user)
                        .filter(|&it| self.is_free(it) && index < m.args(it).len())?;
                    nodes.push((callee, Slot::Param(index)));
                }
            }
        }
        Some(nodes)
    }
}

fn uses_of_member(m: &Module, call: Inst, member: usize) -> Vec<Use> {
    let mut uses = Vec::new();
    for slot in m.uses(call) {
        match m.op(m.user(slot)) {
            Some(Op::ExtractValue(path)) if m[path][0] as usize == member => {
                uses.extend(m.uses(m.user(slot)))
            }
            Some(Op::ExtractValue(_)) => {}
            _ => uses.push(slot),
        }
    }
    uses
}

fn may_change_type(m: &Module, function: Function) -> bool {
    let is_plain = |call: Inst| {
        !is_must_tail(m, call)
            && m.find_bundle(call, "clang.arc.attachedcall").is_none()
            && (matches!(m[call].op, Op::Call(_))
                || !m.is_aggregate(m.ty(call))
                || m.is_unused(call))
    };
    m.global(function).linkage.is_local()
        && !m.function_has_attr(function, AttrKind::Naked)
        && ![AttrKind::InAlloca, AttrKind::Preallocated]
            .iter()
            .any(|&it| any_param_has(m, function, it))
        && m.uses(function).all(|slot| direct_call_at(m, slot).is_some_and(is_plain))
        && !has_must_tail_call(m, function)
        && result_types(m, function).is_some()
}
