//! Where the size of the work-group is fixed, a lane's place in its wave follows from its id.

use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{ApInt, AttrPlace, Attribute, BinOp, Inst, Intrinsic, Module, Value};
use wavepass_target::required_group_size;

use super::Preparer;
use crate::emit::Emitter;

/// What `call` adds to the number of all lanes below this one in the half that `half` counts.
fn start_of_count(m: &Module, call: Value, half: Intrinsic) -> Option<Value> {
    let counts_all = m.called_intrinsic(call) == Some(half) && m.is_ones(m.operand(call, 0));
    counts_all.then(|| m.operand(call, 1))
}

impl Preparer<'_> {
    pub(super) fn lane_id(&mut self, call: Inst) -> Option<()> {
        let (m, wave) = (&mut *self.m, u64::from(self.gpu.known_wave_size()?));
        let [x, y, z] = required_group_size(m, self.function)?;
        let is_high = m.called_intrinsic(call) == Some(Intrinsic::AMDGCN_MBCNT_HI);
        let result = if is_high && wave == 32 && x == wave {
            m.operand(call, 1)
        } else {
            let low = match is_high {
                true => start_of_count(m, call.into(), Intrinsic::AMDGCN_MBCNT_HI)?,
                false => (wave == 32).then_some(call.into())?,
            };
            start_of_count(m, low, Intrinsic::AMDGCN_MBCNT_LO).filter(|&it| m.is_null(it))?;
            let rows_hold_whole_waves = y <= 1 && z <= 1 || x.is_power_of_two() && x >= wave;
            let e = &mut Emitter::at(m, rows_hold_whole_waves.then_some(call)?);
            let id = e.call_intrinsic(Intrinsic::AMDGCN_WORKITEM_ID_X, &[], &[], "");
            if x as u32 != 0 {
                let range = Attribute::Range { lower: ApInt::zero(32), upper: ApInt::new(32, x) };
                e.add_call_attr(id, AttrPlace::Return, range);
            }
            if x == wave {
                id.into()
            } else {
                e.apply_const(BinOp::And, id.into(), wave as i64 - 1)
            }
        };
        m.replace_all_uses(call, result);
        if m.has_name(call) && !m.has_name(result) && result.is_local() {
            m.take_name(result, call);
        }
        m.erase_inst(call);
        Some(())
    }
}
