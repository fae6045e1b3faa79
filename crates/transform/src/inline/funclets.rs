//! Inlining where exceptions are handled by funclets, as on Windows.

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, FunctionOperand, Inst, Module, Op, Value, Values};

use super::calls::with_bundles;
use super::{Copy, NotInlined, Site};
use crate::change_to_unreachable;

/// The pad of the funclet that `call` is in.
pub(super) fn pad_of(m: &Module, call: Inst) -> Option<Inst> {
    m.find_bundle(call, "funclet")?.first()?.as_inst()
}

/// Which operand of a pad names the one around it.
fn parent_index(m: &Module, pad: Inst) -> Option<usize> {
    match m[pad].op {
        Op::CatchSwitch { .. } => Some(0),
        Op::CatchPad | Op::CleanupPad => Some(m.operands(pad).len() - 1),
        _ => None,
    }
}

pub(super) fn parent(m: &Module, pad: Inst) -> Option<Inst> {
    m.operand(pad, parent_index(m, pad)?).as_inst()
}

/// Some runtimes cannot handle an exception within a funclet.
pub(super) fn check_nesting(
    m: &Module,
    Site { call, caller, callee }: Site,
) -> Result<(), NotInlined> {
    let Some(pad) = pad_of(m, call) else { return Ok(()) };
    let personality = m.function_operand(caller, FunctionOperand::Personality);
    let has = |test: fn(Op) -> bool| m.function_insts(callee).any(|it| test(m[it].op));
    match personality.map_or(&[][..], |it| m.name(m.strip_pointer_casts(it))) {
        b"__CxxFrameHandler3" if m[pad].op == Op::CleanupPad && has(|op| op == Op::CatchPad) => {
            Err(NotInlined::Refused("catch in cleanup funclet"))
        }
        b"_except_handler3" | b"_except_handler4" | b"__C_specific_handler"
            if has(Op::is_eh_pad) =>
        {
            Err(NotInlined::Refused("SEH in cleanup funclet"))
        }
        _ => Ok(()),
    }
}

/// For each pad that an unwind edge is seen to leave, whether that edge stays in the function.
pub(super) struct Exits(FxHashMap<Inst, bool>);

impl Exits {
    pub fn among(m: &Module, insts: impl IntoIterator<Item = Inst>) -> Exits {
        let mut exits = FxHashMap::default();
        for inst in insts {
            let (from, to): (_, Option<Block>) = match m[inst].op {
                Op::CatchSwitch { has_unwind: true } => (Some(inst), Some(m.successor(inst, 0))),
                Op::CleanupRet => (m.operand(inst, 0).as_inst(), m.targets(inst).next()),
                Op::Invoke(_) => (pad_of(m, inst), Some(m.successor(inst, 1))),
                _ => continue,
            };
            let still_inside = to.and_then(|block| parent(m, m.first_non_phi(block)?));
            let left = std::iter::successors(from, |&pad| parent(m, pad));
            exits.extend(
                left.take_while(|&pad| Some(pad) != still_inside).map(|pad| (pad, to.is_some())),
            );
        }
        Exits(exits)
    }

    /// Whether an exception from within `pad` is bound for another pad of the function.
    pub fn is_handled(&self, m: &Module, pad: Option<Inst>) -> bool {
        std::iter::successors(pad, |&it| parent(m, it)).find_map(|it| self.0.get(&it))
            == Some(&true)
    }
}

/// Gives a `cleanupret` or a `catchswitch` that unwinds to the caller an edge to `target`.
pub(super) fn unwind_to(m: &mut Module, inst: Inst, target: Block) {
    let op = if m[inst].op == Op::CleanupRet {
        Op::CleanupRet
    } else {
        Op::CatchSwitch { has_unwind: true }
    };
    let (ty, mut operands) = (m.ty(inst), Values::from_slice(m.operands(inst)));
    operands.insert(1, target.into());
    let name = m.suffixed(inst, "");
    let new = m.build_raw(inst).inst(op, ty, &operands, name);
    m.take_name(new, inst);
    m.replace_all_uses(inst, new);
    m.erase_inst(inst);
}

/// Makes the copy part of the funclet that the call is in. `is_handled` is as for [`Exits`].
pub(super) fn nest(m: &mut Module, copy: &Copy, outer: Inst, is_handled: bool) {
    for inst in copy.insts(m) {
        match m[inst].op {
            Op::Call(_) | Op::Invoke(_) if needs_bundle(m, inst) => {
                let own = m.bundles(inst).map(|(tag, inputs)| (tag, inputs.to_vec()));
                let bundles = own.chain([(m.symbol("funclet"), vec![outer.into()])]).collect();
                let name = m.suffixed(inst, "");
                let new = with_bundles(m, inst, bundles, &name);
                m.set_name(new, name);
            }
            // The funclet's exceptions go elsewhere, so the call cannot have unwound.
            Op::CleanupRet if is_handled && m.successor_count(inst) == 0 => {
                change_to_unreachable(m, inst)
            }
            _ => {
                if let Some(index) =
                    parent_index(m, inst).filter(|&it| m.operand(inst, it) == Value::NONE)
                {
                    m.set_operand(inst, index, outer);
                }
            }
        }
    }
}

fn needs_bundle(m: &Module, call: Inst) -> bool {
    pad_of(m, call).is_none() && (m.called_intrinsic(call).is_none() || m.may_throw(call))
}
