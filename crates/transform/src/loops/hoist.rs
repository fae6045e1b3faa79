//! Moves a computation out of a loop that it does not depend on.

use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::is_safe_to_speculate;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{MdKind, Module, Value, Visit};

/// Moves `value` to the preheader, after its operands, and says whether it is then outside the loop.
/// Those moved before a failure stay there.
pub fn hoist_out(m: &mut Module, loops: &Loops, cycle: Cycle, value: Value) -> bool {
    let preheader = loops.preheader(m, cycle);
    let mut steps: Vec<_> = value.as_inst().map(Visit::Enter).into_iter().collect();
    while let Some(step) = steps.pop() {
        match (step, preheader) {
            (Visit::Enter(inst), _) if loops.is_invariant(m, cycle, inst.into()) => {}
            (Visit::Enter(inst), Some(_))
                if is_safe_to_speculate(m, inst) && !m.may_read_memory(inst) =>
            {
                steps.push(Visit::Leave(inst));
                let operands = m.operands(inst).iter().rev().copied();
                steps.extend(operands.filter_map(Value::as_inst).map(Visit::Enter));
            }
            (Visit::Leave(inst), Some(preheader)) => {
                m.move_inst(inst, m.terminator(preheader).into());
                let is_select = m.as_select(inst.into()).is_some();
                m.retain_attachments(inst, |kind, _| {
                    kind == MdKind::ASSIGN_ID || is_select && kind == MdKind::PROF
                });
            }
            _ => return false,
        }
    }
    true
}
