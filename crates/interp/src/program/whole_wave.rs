//! Whole-wave mode: from `set.inactive` to `strict.wwm`, every lane of the wave computes, also
//! those that are masked off or were never launched.

use rustc_hash::FxHashSet;
use wavepass_ir::{Function, Inst, Intrinsic, Module, Op, Value, Visit, depth_first};

use crate::Stop;
use crate::machine::{Action, Geometry, Mask, Turn, lanewise};
use crate::stop::Stopping;

/// The instructions of a function that run in that mode.
pub struct WholeWave(FxHashSet<Inst>);

fn is_start(m: &Module, inst: Inst) -> bool {
    m.called_intrinsic(inst) == Some(Intrinsic::AMDGCN_SET_INACTIVE)
}

fn is_end(m: &Module, inst: Inst) -> bool {
    matches!(m.called_intrinsic(inst), Some(Intrinsic::AMDGCN_STRICT_WWM | Intrinsic::AMDGCN_WWM))
}

fn all_lanes(turn: &Turn) -> Mask {
    Mask::below(turn.machine.geometry.wave_size)
}

pub fn too_general() -> Box<Stop> {
    Stop::not_modelled("whole-wave mode, other than plain arithmetic on what set.inactive gives")
}

impl WholeWave {
    pub fn of(m: &Module, function: Function) -> Self {
        let starts = m.function_insts(function).filter(|&it| is_start(m, it));
        let onward = |inst: Inst| m.inst_users(inst).filter(|&it| !is_end(m, it));
        Self(depth_first(starts, onward).filter_map(Visit::entered).collect())
    }

    pub fn holds(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|it| self.0.contains(&it))
    }

    /// How many times the usual registers such a value takes. A frame has those only for the lanes
    /// that were launched, which in a group's last wave may be few.
    pub fn room(geometry: Geometry) -> usize {
        let wave = u64::from(geometry.wave_size);
        wave.div_ceil(geometry.group_size().saturating_sub(1) % wave + 1) as usize
    }

    /// What a call does that starts or ends the mode.
    pub fn boundary(&self, m: &Module, call: Inst) -> Option<Action> {
        if is_end(m, call) && m.call_args(call).iter().all(|&it| self.has_all_lanes(it)) {
            return Some(lanewise(|turn, lane| Ok(turn.arg(0, lane).into())));
        }
        is_start(m, call).then(|| -> Action {
            Box::new(|turn| {
                for lane in all_lanes(turn).lanes() {
                    let value = match turn.active.has(lane) {
                        true => turn.arg(0, lane),
                        false => turn.arg(1, turn.active.first()),
                    };
                    turn.set(lane, value.into());
                }
                Ok(())
            })
        })
    }

    fn has_all_lanes(&self, value: Value) -> bool {
        value.is_constant() || self.holds(value)
    }

    /// Whether `inst` is in the mode, and not its start.
    pub fn is_inside(&self, m: &Module, inst: Inst) -> bool {
        self.holds(inst.into()) && !is_start(m, inst)
    }

    /// Makes all lanes do the `action` of an instruction that is inside.
    pub fn spread(&self, m: &Module, inst: Inst, action: Action) -> Stopping<Action> {
        let is_plain = !matches!(m[inst].op, Op::Phi | Op::Alloca { .. })
            && !m.may_access_memory(inst)
            && m.operands(inst).iter().all(|&it| self.has_all_lanes(it));
        is_plain.then_some(()).ok_or_else(too_general)?;
        Ok(Box::new(move |turn| {
            let (own, all) = (turn.active, all_lanes(turn));
            turn.active = all;
            let outcome = action(turn);
            turn.active = own;
            outcome
        }))
    }
}
