//! Accesses through flat pointers: which address space they reach, and which they cannot.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{CastOp, Function, Inst, MdKind, Module, Op, Type, Use, Value};
use wavepass_pipeline::{Context, Message};
use wavepass_target::Subtarget;
use wavepass_target::address_space::amdgpu::{BUFFER_STRIDED_POINTER, FLAT};

use super::callers::{is_examined, is_left_alone};
use super::edits::Edits;
use super::flow::Flow;
use crate::amdgpu::abi::{address_use, attach};

/// What is known of each flat pointer that is accessed.
pub(super) struct Accesses(IndexMap<Value, Reach, FxBuildHasher>);

#[derive(Default)]
struct Reach {
    /// The one space that it points into.
    space: Option<u32>,
    /// Each space that it may point into, and the uses that LLVM marks with the others.
    spaces: Option<(Vec<u32>, Vec<Use>)>,
}

impl Accesses {
    /// Asks the last questions of `flow`, and closes it.
    pub fn find(flow: &mut Flow, functions: &[Function]) -> Self {
        let mut found = IndexMap::<_, Reach, _>::default();
        for &function in functions {
            let m = &*flow.m;
            let (target, flat) = (Subtarget::of(m, function), m.ptr_type(FLAT));
            let pointers = m.function_insts(function).filter_map(|it| accessed_pointer(m, it));
            let pointers = pointers.filter(|&it| m.ty(it) == flat && is_followed(m, it));
            for pointer in pointers.collect::<Vec<_>>() {
                found.entry(pointer).or_insert_with(|| Reach::of(flow, pointer, &target));
            }
        }
        flow.close();
        for (_, uses) in found.values_mut().filter_map(|it| it.spaces.as_mut()) {
            uses.retain(|&slot| !flow.is_only_stashed(slot));
        }
        Self(found)
    }

    pub fn narrow(self, cx: &mut Context, edits: &mut Edits) {
        for (pointer, Reach { space, spaces }) in self.0 {
            if let Some(space) = space {
                cast_accesses(cx.module, pointer, space, edits);
            }
            let Some((spaces, uses)) = spaces else { continue };
            for slot in uses {
                exclude_others(cx, slot, &spaces);
            }
        }
    }
}

fn accessed_pointer(m: &Module, inst: Inst) -> Option<Value> {
    address_use(m, inst).map(|it| m.used_value(it))
}

fn is_followed(m: &Module, pointer: Value) -> bool {
    match m.function_of(pointer) {
        None => m.lists_uses(pointer),
        Some(function) if pointer.as_arg().is_some() => {
            m.global(function).linkage.is_local() && is_examined(m, function)
        }
        Some(function) => !is_left_alone(m, function),
    }
}

impl Reach {
    fn of(flow: &mut Flow, pointer: Value, target: &Subtarget) -> Self {
        let objects = flow.possible_objects(pointer);
        let m = &*flow.m;
        let space_of = |object: Value| m.address_space(m.ty(object)).unwrap_or(FLAT);
        let mut assumed = objects.iter().filter(|&&it| !m.is_undef_or_poison(it)).map(|&object| {
            match space_of(object) {
                FLAT => target.assumed_space(m, object).unwrap_or(FLAT),
                space => space,
            }
        });
        let space = assumed.next().filter(|&first| first != FLAT && assumed.all(|it| it == first));
        let spaces: Vec<u32> =
            objects.iter().filter(|&&it| !m.is_poison(it)).map(|&it| space_of(it)).collect();
        if spaces.contains(&FLAT) {
            return Self { space, spaces: None };
        }
        let is_access = |&slot: &Use| m.op(m.user(slot)).is_some_and(|it| it.access().is_some());
        Self { space, spaces: Some((spaces, m.uses(pointer).filter(is_access).collect())) }
    }
}

fn cast_accesses(m: &mut Module, pointer: Value, space: u32, edits: &mut Edits) {
    let is_cast = m.op(pointer) == Some(Op::Cast(CastOp::AddrSpaceCast));
    let (source, ty) = (if is_cast { m.operand(pointer, 0) } else { pointer }, m.ptr_type(space));
    for slot in m.uses(pointer).collect::<Vec<_>>().into_iter().rev() {
        let Some(user) = m.user(slot).as_inst() else { continue };
        if address_use(m, user) == Some(slot) && !m.is_volatile(user) {
            edits.uses.insert(slot, m.build_raw(user).cast(CastOp::AddrSpaceCast, source, ty, ""));
        }
    }
}

fn exclude_others(cx: &mut Context, slot: Use, spaces: &[u32]) {
    let m = &mut *cx.module;
    let Some(access) = m.user(slot).as_inst() else { return };
    if m.attachment(access, MdKind::NOALIAS_ADDRSPACE).is_some() {
        return;
    }
    let is_excluded =
        |space| (1..=BUFFER_STRIDED_POINTER).contains(&space) && !spaces.contains(&space);
    let edges =
        (1..=BUFFER_STRIDED_POINTER + 1).filter(|&it| is_excluded(it) != is_excluded(it - 1));
    let edges: Vec<u64> = edges.map(u64::from).collect();
    if edges.is_empty() {
        return;
    }
    attach(m, access.into(), MdKind::NOALIAS_ADDRSPACE, Type::I32, &edges);
    if accessed_pointer(m, access) != Some(m.used_value(slot)) {
        let text = "LLVM 22 gives this access !noalias.addrspace for the pointer that it stores, \
                    which may be wrong for its address";
        cx.host.warn(Message::new(text).at(m.origin(access)));
    }
}
