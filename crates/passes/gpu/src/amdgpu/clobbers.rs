//! Whether memory that a kernel loads from can have changed since the kernel began.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::{Location, Overlap};
use wavepass_analysis::memory::{Role, Walker};
use wavepass_ir::{Inst, Intrinsic, Op, Value};

/// They count as writes only so that nothing moves across them.
const BARRIERS: [Intrinsic; 14] = [
    Intrinsic::AMDGCN_S_BARRIER,
    Intrinsic::AMDGCN_S_CLUSTER_BARRIER,
    Intrinsic::AMDGCN_S_BARRIER_SIGNAL,
    Intrinsic::AMDGCN_S_BARRIER_SIGNAL_VAR,
    Intrinsic::AMDGCN_S_BARRIER_SIGNAL_ISFIRST,
    Intrinsic::AMDGCN_S_BARRIER_INIT,
    Intrinsic::AMDGCN_S_BARRIER_JOIN,
    Intrinsic::AMDGCN_S_BARRIER_WAIT,
    Intrinsic::AMDGCN_S_BARRIER_LEAVE,
    Intrinsic::AMDGCN_S_GET_BARRIER_STATE,
    Intrinsic::AMDGCN_S_WAKEUP_BARRIER,
    Intrinsic::AMDGCN_WAVE_BARRIER,
    Intrinsic::AMDGCN_SCHED_BARRIER,
    Intrinsic::AMDGCN_SCHED_GROUP_BARRIER,
];

pub(super) fn is_clobbered(walker: &mut Walker, load: Inst) -> bool {
    let Some(location) = Location::of(walker.m, load) else { return true };
    let Some(node) = walker.memory.node_of(load) else { return false };
    let (mut pending, mut seen) = (vec![walker.clobber(node)], FxHashSet::default());
    while let Some(node) = pending.pop() {
        match walker.memory.role(node) {
            _ if !seen.insert(node) => {}
            Role::Write(write) if writes_in_earnest(walker, write, location.pointer) => {
                return true;
            }
            Role::Write(_) => pending.push(walker.clobber_of(walker.memory.input(node), location)),
            Role::Phi => pending.extend(walker.memory.incoming(node).map(|(state, _)| state)),
            _ => {}
        }
    }
    false
}

fn writes_in_earnest(walker: &mut Walker, write: Inst, pointer: Value) -> bool {
    let m = &*walker.m;
    match m[write].op {
        Op::Fence { .. } => false,
        Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            let [target, source] = [m.operand(write, 0), pointer].map(Location::around);
            walker.oracle.ask(m, walker.dominators).overlap(target, source) != Overlap::None
        }
        _ => !m
            .called_intrinsic(write)
            .is_some_and(|it| BARRIERS.contains(&it) || it == Intrinsic::AMDGCN_IGLP_OPT),
    }
}
