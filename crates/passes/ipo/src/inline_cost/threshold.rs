//! The threshold of a call, and what is known of its cost before the callee is read.

use wavepass_analysis::tracking::underlying_object;
use wavepass_ir::{AttrKind, AttrPlace, CallingConv, Inst, Module, Op};
use wavepass_transform::allocated_type;

use super::settings::{FOR_LEAST_SIZE, FOR_SIZE};
use super::{Candidate, Heat, Ledger, Settings, Term};

pub(super) const NO_BRANCHES: &str = "the callee does not branch";
pub(super) const VECTORS: &str = "the callee is rich in vector code";
const COLD_CONVENTION_PENALTY: i32 = 2000;
/// A store, a load and the wait between them.
const INSTRUCTIONS_PER_SPILL: u64 = 3;
/// A longer copy becomes a call of `memcpy`.
const MOST_COPIED_WORDS: u64 = 8;

/// Parts of the threshold that are granted at first, and withdrawn if the callee does not earn them.
#[derive(Default)]
pub(super) struct Bonuses {
    pub no_branches: i32,
    pub vectors: i32,
}

impl Candidate {
    pub(super) fn open_ledger(&self, m: &Module, settings: &Settings) -> (Ledger, Bonuses) {
        let mut ledger = Ledger::default();
        ledger.raise("the base threshold", settings.threshold);
        let onward = match m[self.call].op {
            Op::Invoke(_) => m.successor(self.call, 0),
            _ => m.block_of(self.call),
        };
        let mut bonuses = Bonuses::default();
        if m[m.terminator(onward)].op == Op::Unreachable {
            ledger.set_threshold("the call leads to unreachable", 0);
        } else {
            bonuses = self.fit_threshold(m, settings, &mut ledger);
        }
        ledger.charge(Term::CallSaved, -self.cost_of_calling(m, settings));
        if m[self.callee].conv == CallingConv::COLD {
            ledger.charge(Term::Attributes, COLD_CONVENTION_PENALTY);
        }
        (ledger, bonuses)
    }

    fn fit_threshold(&self, m: &Module, settings: &Settings, ledger: &mut Ledger) -> Bonuses {
        let target = &self.costs.target;
        let is_least = self.caller_has(m, AttrKind::MinSize);
        let is_small = is_least || self.caller_has(m, AttrKind::OptimizeForSize);
        if is_small && settings.heeds_size {
            let limit = if is_least { FOR_LEAST_SIZE } else { FOR_SIZE };
            ledger.set_threshold("the caller is to be small", ledger.threshold.min(limit));
        }
        let is_cold = !is_least && self.heed_heat(m, settings, is_small, ledger);

        let spills = target.spilled_arguments(m, self.call).wrapping_mul(INSTRUCTIONS_PER_SPILL);
        let spills = (spills as i32).wrapping_mul(settings.instruction);
        ledger.raise("the arguments do not fit in registers", spills);
        if self.pinned_bytes(m) > 0 {
            ledger.raise("a private array is passed by pointer", settings.array_bonus);
        }
        let scaled = ledger.threshold.wrapping_mul(target.inlining_factor());
        ledger.set_threshold("calls are dear on this GPU, so the rest counts elevenfold", scaled);

        let share =
            |percent| if is_cold || is_least { 0 } else { scaled.wrapping_mul(percent) / 100 };
        let bonuses =
            Bonuses { no_branches: share(50), vectors: share(target.vector_bonus_percent()) };
        ledger.raise(NO_BRANCHES, bonuses.no_branches);
        ledger.raise(VECTORS, bonuses.vectors);
        if !is_cold && self.is_last_call(m) {
            ledger.charge(Term::LastCall, -target.last_call_bonus());
        }
        bonuses
    }

    /// Returns whether the call is cold, and so earns no bonus.
    fn heed_heat(
        &self,
        m: &Module,
        settings: &Settings,
        is_small: bool,
        ledger: &mut Ledger,
    ) -> bool {
        if m.function_has_attr(self.callee, AttrKind::InlineHint) {
            ledger.set_threshold("the callee is inlinehint", ledger.threshold.max(settings.hinted));
        }
        let (reason, limit) = match (self.heat, settings.hot_call) {
            (Heat::Hot, Some(threshold)) if !is_small => {
                ledger.set_threshold("the call is in a deep loop", threshold);
                return false;
            }
            (Heat::Cold, _) => ("the call rarely runs", Some(settings.cold_call)),
            _ if settings.knows_cold_callees
                && m.function_has_attr(self.callee, AttrKind::Cold) =>
            {
                ("the callee is cold", settings.cold_callee)
            }
            _ => return false,
        };
        ledger.set_threshold(reason, ledger.threshold.min(limit.unwrap_or(i32::MAX)));
        true
    }

    fn cost_of_calling(&self, m: &Module, settings: &Settings) -> i64 {
        let instructions = m.call_args(self.call).iter().enumerate().map(|(index, &arg)| {
            let attrs = m.call_attrs(self.call, AttrPlace::Param(index));
            attrs.iter().find_map(|it| it.ty(AttrKind::ByVal)).map_or(1, |copied| {
                let words = m.size_in_bits(copied).div_ceil(m.size_in_bits(m.ty(arg)));
                2 * words.min(MOST_COPIED_WORDS) as i64
            })
        });
        (instructions.sum::<i64>() + 1) * i64::from(settings.instruction) + i64::from(settings.call)
    }

    /// The bytes of the allocas that the call keeps in scratch memory.
    fn pinned_bytes(&self, m: &Module) -> u64 {
        let mut allocas = Vec::new();
        for &arg in m.call_args(self.call) {
            if m.address_space(m.ty(arg)).is_some_and(|it| self.costs.target.pins_to_scratch(it))
                && let Some(object) = underlying_object(m, arg).as_inst()
                && m.is_static_alloca(object)
                && !allocas.contains(&object)
            {
                allocas.push(object);
            }
        }
        allocas.iter().fold(0, |sum, &it| m.alloc_size(allocated_type(m, it)).saturating_add(sum))
    }

    /// The share of the bonus for private arrays that is forfeit if `alloca` does not split.
    pub(super) fn stake_in(&self, m: &Module, settings: &Settings, alloca: Inst) -> i64 {
        let total = self.pinned_bytes(m);
        if total <= settings.array_cutoff {
            return 0;
        }
        let mut bonus =
            settings.array_bonus.wrapping_mul(self.costs.target.inlining_factor()) as u64;
        if m.blocks(self.callee).all(|it| m.successor_count(m.terminator(it)) < 2) {
            bonus = bonus.wrapping_add(bonus / 2);
        }
        ((bonus.wrapping_mul(m.alloc_size(allocated_type(m, alloca))) / total) as i32).into()
    }
}
