//! Measures a loop's body, and finds what in it must not be copied.

use rustc_hash::FxHashSet;
use wavepass_analysis::ephemeral_values;
use wavepass_ir::{AttrKind, Inst, Linkage, Op};
use wavepass_target::{CostKind, stays_a_call};

use super::Planner;

pub(super) struct Body {
    pub size: u32,
    /// The part of the size that is there only once after unrolling.
    pub latch_size: u32,
    /// What only serves assumptions.
    pub free: FxHashSet<Inst>,
    /// A convergent operation, which lanes would no longer reach together from two loops.
    pub obstacle_to_remainder: Option<Inst>,
}

impl Body {
    pub fn unrolled(&self, count: u32) -> u64 {
        u64::from(self.size - self.latch_size) * u64::from(count) + u64::from(self.latch_size)
    }
}

impl Planner<'_, '_> {
    pub(super) fn measure(&mut self, latch_size: u32) -> Option<Body> {
        let (m, costs) = (&*self.s.m, self.costs(CostKind::CodeSize));
        let insts = || self.s.loops.blocks(self.cycle).iter().flat_map(|&it| m.insts(it));
        let free = ephemeral_values(m, &mut insts());
        let counted = || insts().filter(|it| !free.contains(it));
        if let Some((inst, reason)) = counted().find_map(|it| Some((it, self.obstacle(it)?))) {
            self.point_at(inst, || reason.into());
            return None;
        }
        let size = counted().fold(0u32, |sum, it| sum.saturating_add(costs.cost(m, it)));
        let is_uncontrolled = |&it: &Inst| {
            m.is_convergent(it)
                && !m.is_token_like(m.ty(it))
                && m.find_bundle(it, "convergencectrl").is_none()
        };
        let obstacle_to_remainder = counted().find(is_uncontrolled).or(self.hints().heart(m));
        Some(Body {
            size: size.clamp(latch_size + 1, u32::MAX / 2),
            latch_size,
            free,
            obstacle_to_remainder,
        })
    }

    fn obstacle(&self, inst: Inst) -> Option<&'static str> {
        let (m, block) = (&*self.s.m, self.s.m.block_of(inst));
        if m[inst].op == Op::IndirectBr {
            return Some("jumps to addresses, which copies would not have");
        }
        if m.ty(inst) == wavepass_ir::Type::TOKEN {
            let mut places = m.inst_users(inst).map(|it| m.block_of(it));
            let is_convergent = m.is_convergent(inst) && m.called_intrinsic(inst).is_some();
            if places.any(|it| {
                if is_convergent { !self.s.loops.contains(self.cycle, it) } else { it != block }
            }) {
                return Some("makes a token, which cannot go through a phi");
            }
        }
        m[inst].op.call_site()?;
        if m.call_has_attr(inst, AttrKind::NoDuplicate) {
            return Some("must not be duplicated");
        }
        let callee =
            m.called_function(inst).filter(|&it| m.global(it).linkage == Linkage::Internal)?;
        let is_only_call = m.has_one_use(callee)
            && stays_a_call(m, callee)
            && !m.call_has_attr(inst, AttrKind::NoInline);
        is_only_call
            .then_some("is the only call of an internal function, which is better inlined first")
    }
}
