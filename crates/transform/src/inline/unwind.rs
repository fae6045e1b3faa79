//! Sends the exceptions of a callee that was invoked to the invoke's handler.

use wavepass_ir::{Block, Inst, Intrinsic, MdKind, Module, Op, Position, Value, Values};

use super::funclets::{self, Exits};
use super::{Copy, Site};

pub(super) fn redirect(m: &mut Module, Site { call, .. }: Site, copy: &Copy) {
    let Op::Invoke(_) = m[call].op else { return };
    let (block, from) = (m.successor(call, 1), m.block_of(call));
    let Some(pad) = m.first_non_phi(block) else { return };
    let entries =
        m.phis(block).filter_map(|phi| Some((phi, m.incoming_value(phi, from)?))).collect();
    let mut handler = Handler { block, pad, entries, body: None };
    let insts = copy.insts(m);
    let exits = Exits::among(m, insts.iter().copied());
    // Edges out of funclets come first, since the order of edges shows in the handler's phis.
    let (calls, others): (Vec<Inst>, _) =
        insts.into_iter().partition(|&it| matches!(m[it].op, Op::Call(_) | Op::Resume));
    for inst in others.into_iter().chain(calls) {
        match m[inst].op {
            Op::LandingPad { .. } => handler.extend_clauses(m, inst),
            // The handler of a guard is part of the state that it deoptimises to.
            Op::Call(_) if m.called_intrinsic(inst) == Some(Intrinsic::EXPERIMENTAL_GUARD) => {}
            Op::Call(_) if m.may_throw(inst) && !exits.is_handled(m, funclets::pad_of(m, inst)) => {
                handler.guard(m, inst)
            }
            Op::CleanupRet if m.successor_count(inst) == 0 => handler.catch_from(m, inst),
            Op::CatchSwitch { has_unwind: false }
                if !exits.is_handled(m, funclets::parent(m, inst)) =>
            {
                handler.catch_from(m, inst)
            }
            Op::Resume => handler.resume_into_body(m, inst),
            _ => {}
        }
    }
    crate::remove_predecessor(m, block, from);
}

/// Where the inlined invoke unwinds to.
struct Handler {
    block: Block,
    pad: Inst,
    /// Each phi of the block, with its value for the invoke.
    entries: Vec<(Inst, Value)>,
    /// What follows the pad, once it is split off, and the phi there for each entry and for the pad.
    body: Option<(Block, Vec<Inst>)>,
}

impl Handler {
    /// An inner pad must stop at all that the outer one catches.
    fn extend_clauses(&self, m: &mut Module, inner: Inst) {
        let cleanup =
            [inner, self.pad].iter().any(|&it| m[it].op == Op::LandingPad { cleanup: true });
        let (clauses, ty) = ([m.operands(inner), m.operands(self.pad)].concat(), m.ty(inner));
        let wider = m.build_at(inner).inst(Op::LandingPad { cleanup }, ty, &clauses, "");
        m.copy_metadata(wider, inner);
        m.take_name(wider, inner);
        m.replace_all_uses(inner, wider);
        m.erase_inst(inner);
    }

    fn catch_from(&self, m: &mut Module, terminator: Inst) {
        self.add_predecessor(m, m.block_of(terminator));
        funclets::unwind_to(m, terminator, self.block);
    }

    fn add_predecessor(&self, m: &mut Module, from: Block) {
        self.entries.iter().for_each(|&(phi, value)| m.add_incoming(phi, value, from));
    }

    /// Turns a call into an invoke.
    fn guard(&self, m: &mut Module, call: Inst) {
        let (from, mut site) = (m.block_of(call), m.call_site(call));
        let onward = m.split_block(call.into(), m.suffixed(call, ".noexc"));
        m.erase_inst(m.terminator(from));
        let mut operands = Values::from_slice(m.operands(call));
        operands.insert_from_slice(operands.len() - 1, &[onward.into(), self.block.into()]);
        let (ty, name) = (m.ty(call), m.suffixed(call, ""));
        site.tail = None;
        let invoke = m.build_raw(Position::End(from)).inst(Op::Invoke(site), ty, &operands, name);
        (m[invoke].loc, m[invoke].origin) = (m[call].loc, m[call].origin);
        m.copy_attachments(invoke, call, &[MdKind::PROF]);
        m.replace_all_uses(call, invoke);
        m.erase_inst(call);
        self.add_predecessor(m, from);
    }

    fn resume_into_body(&mut self, m: &mut Module, resume: Inst) {
        let (body, phis) = self.body.take().unwrap_or_else(|| self.split_off_body(m));
        let (from, exception) = (m.block_of(resume), m.operand(resume, 0));
        m.build_raw(Position::End(from)).jump(body);
        let values = self.entries.iter().map(|&(_, value)| value).chain([exception]);
        phis.iter().zip(values).for_each(|(&phi, value)| m.add_incoming(phi, value, from));
        m.erase_inst(resume);
        self.body = Some((body, phis));
    }

    fn split_off_body(&self, m: &mut Module) -> (Block, Vec<Inst>) {
        let body = m.split_block(m.after(self.pad), m.suffixed(self.block, ".body"));
        let start = m.block_start(body);
        let merge = |outer: Inst| {
            let name = if outer == self.pad {
                b"eh.lpad-body"[..].into()
            } else {
                m.suffixed(outer, ".lpad-body")
            };
            let ty = m.ty(outer);
            let inner = m.build_raw(start).phi(ty, 2, name);
            m.replace_all_uses(outer, inner);
            m.add_incoming(inner, outer, self.block);
            inner
        };
        (body, self.entries.iter().map(|&(phi, _)| phi).chain([self.pad]).map(merge).collect())
    }
}
