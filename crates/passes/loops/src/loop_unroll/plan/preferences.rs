//! The thresholds for one loop: the defaults, then the target's, then the user's.

use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{Block, Def, Inst, Op, Value};
use wavepass_target::Subtarget;
use wavepass_target::address_space::amdgpu;

use super::Planner;
use crate::loop_unroll::options::*;

/// A private array of more bytes than this would not fit in the registers.
const LARGEST_PRIVATE_ARRAY: u64 = (256 - 16) * 4;

pub(super) struct Preferences {
    pub threshold: u32,
    pub partial_threshold: u32,
    /// In percent.
    pub most_boost: u32,
    pub most_simulated: u32,
    pub latch_size: u32,
    pub partial: bool,
    pub runtime: bool,
    pub remainder: bool,
}

impl Planner<'_, '_> {
    pub(super) fn preferences(&mut self) -> Preferences {
        let (options, request) = (self.options, self.request);
        let mut it = Preferences {
            threshold: match request.is_aggressive {
                true => options.count(&AGGRESSIVE_THRESHOLD).unwrap_or(300),
                false => options.count(&DEFAULT_THRESHOLD).unwrap_or(150),
            },
            partial_threshold: 150,
            most_boost: 400,
            most_simulated: 10,
            latch_size: 2,
            partial: false,
            runtime: false,
            remainder: options.flag_or(&REMAINDER, true),
        };
        match self.budget.costs.target {
            Subtarget::Amdgcn(_) | Subtarget::R600 => self.prefer_for_amdgpu(&mut it),
            Subtarget::Nvptx => {
                (it.partial, it.runtime, it.partial_threshold) = (true, true, it.threshold / 4)
            }
            Subtarget::Spirv { .. } | Subtarget::Other => {}
        }
        if self.is_kept_small() {
            let threshold = options.count(&SIZE_THRESHOLD).unwrap_or(0);
            (it.threshold, it.partial_threshold, it.most_boost) = (threshold, threshold, 100);
            self.say(|| {
                "the function is optimised for size, so unrolling must not make it grow".into()
            });
        }
        Preferences {
            threshold: options.count(&THRESHOLD).unwrap_or(it.threshold),
            partial_threshold: options.count(&PARTIAL_THRESHOLD).unwrap_or(it.partial_threshold),
            most_boost: options.count(&MOST_BOOST).unwrap_or(it.most_boost),
            most_simulated: options.count(&MOST_SIMULATED).unwrap_or(it.most_simulated),
            partial: request.partial.unwrap_or(options.flag_or(&PARTIAL, it.partial)),
            runtime: request.runtime.unwrap_or(options.flag_or(&RUNTIME, it.runtime)),
            ..it
        }
    }

    /// Unrolling pays more where it lets an array live in registers, merges LDS accesses or ends a branch.
    fn prefer_for_amdgpu(&mut self, it: &mut Preferences) {
        let (m, loops, cycle, options) = (&*self.s.m, self.s.loops, self.cycle, self.options);
        let stated = m.function_string_attr(self.function, "amdgpu-unroll-threshold");
        it.threshold =
            stated.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(300);
        (it.partial, it.latch_size) = (true, 5);
        let mut private = options.count(&PRIVATE_THRESHOLD).unwrap_or(2700);
        let mut local = options.count(&LOCAL_THRESHOLD).unwrap_or(1000);
        if let Some(own) =
            loops.hinted_number(m, cycle, "amdgpu.loop.unroll.threshold").map(|it| it as u32)
        {
            (it.threshold, it.partial_threshold, private, local) =
                (own, own, private.min(own), local.min(own));
        }
        let highest = private.max(local);
        for &block in loops.blocks(cycle).iter().filter(|&&it| loops.innermost(it) == Some(cycle)) {
            let (insts, mut local_addresses) = (self.s.m.insts(block).collect::<Vec<_>>(), 0);
            for &inst in &insts {
                let m = &*self.s.m;
                let space = matches!(m[inst].op, Op::Gep { .. })
                    .then(|| m.address_space(m.scalar_type(m.ty(inst))))
                    .flatten();
                let (raised, reason) = match space {
                    Some(amdgpu::PRIVATE)
                        if it.threshold < private && self.is_in_small_array(inst) =>
                    {
                        (private, "indexes a private array")
                    }
                    Some(amdgpu::LOCAL | amdgpu::REGION) if it.threshold < local => {
                        local_addresses += 1;
                        let object = underlying_object(m, m.operand(inst, 0));
                        let is_known =
                            object.as_variable().is_some() || matches!(object.def(), Def::Arg(_));
                        if local_addresses > 1 || loops.depth(cycle) > 2 || !is_known {
                            continue;
                        }
                        it.runtime = options.flag_or(&RUNTIME_FOR_LOCAL, true);
                        (local, "indexes LDS")
                    }
                    None if it.threshold < highest && self.is_branch_on_phi(inst) => (
                        it.threshold.wrapping_add(options.count(&BRANCH_BONUS).unwrap_or(200)),
                        "branches on a phi",
                    ),
                    _ => continue,
                };
                if space.is_none()
                    || m.operands(inst).iter().any(|&it| self.is_made_in_loop_itself(it))
                {
                    it.threshold = raised;
                    self.point_at(inst, || {
                        format!("{reason}, which raises the threshold to {raised}")
                    });
                    if raised >= highest {
                        return;
                    }
                }
            }
            if loops.children(cycle).is_empty()
                && insts.len() < options.count(&SMALL_BLOCK).unwrap_or(32) as usize
            {
                it.most_simulated = 32;
            }
        }
    }

    fn is_made_in_loop_itself(&self, value: Value) -> bool {
        value
            .as_inst()
            .is_some_and(|it| self.s.loops.innermost(self.s.m.block_of(it)) == Some(self.cycle))
    }

    fn is_in_small_array(&self, address: Inst) -> bool {
        let m = &*self.s.m;
        let alloca = underlying_object(m, m.operand(address, 0))
            .as_inst()
            .filter(|&it| m.is_static_alloca(it));
        alloca.is_some_and(|it| matches!(m[it].op, Op::Alloca { ty, .. } if m.alloc_size(ty) <= LARGEST_PRIVATE_ARRAY))
    }

    fn is_branch_on_phi(&self, inst: Inst) -> bool {
        let (m, loops, cycle) = (&*self.s.m, self.s.loops, self.cycle);
        let Some((condition, yes, no)) = m.as_conditional_branch(inst) else { return false };
        let is_exiting = |block: Block| {
            loops.contains(cycle, block) && m.successors(block).any(|to| !loops.contains(cycle, to))
        };
        if is_exiting(yes) || is_exiting(no) {
            return false;
        }
        let mut level = vec![condition];
        for _ in 0..=10 {
            level.retain(|&it| !loops.is_invariant(m, cycle, it));
            level = level
                .iter()
                .filter_map(|it| it.as_inst())
                .flat_map(|it| m.operands(it))
                .copied()
                .collect();
            let is_outside_inner_loops =
                |&it: &Value| loops.is_invariant(m, cycle, it) || self.is_made_in_loop_itself(it);
            if level.iter().any(|it| m.as_phi(*it).is_some() && is_outside_inner_loops(it)) {
                return true;
            }
            let mut seen = rustc_hash::FxHashSet::default();
            level.retain(|&it| m.as_phi(it).is_none() && seen.insert(it));
        }
        false
    }
}
