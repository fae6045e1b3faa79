//! The loops that try a `cmpxchg` until no other lane has come between.

use wavepass_ir::{Access, BinOp, CastOp, Inst, IntPredicate, Op, Ordering, RmwOp, Type, Value};

use super::update::{exchange, outcome, updated};
use super::word::{Field, WORD};
use super::{Replacement, Update, copy_memory_hints};
use crate::emit::Emitter;

pub(super) fn update_whole(e: &mut Emitter, inst: Inst) -> Replacement {
    let Update { op, access, pointer, operand } = Update::of(e, inst);
    let ty = e.ty(inst);
    retry(e, inst, ty, pointer, access, &|e, old| updated(e, op, old, operand))
}

pub(super) fn update_within_word(e: &mut Emitter, inst: Inst) -> Replacement {
    let Update { op, access, pointer, operand } = Update::of(e, inst);
    let field = Field::locate(e, e.ty(inst), pointer, access.align);
    // These never look at bits above their operands, so they can work where the field lies.
    let placed = matches!(op, RmwOp::Xchg | RmwOp::Add | RmwOp::Sub | RmwOp::Nand)
        .then(|| field.place(e, operand, "ValOperand_Shifted"));
    let update = |e: &mut Emitter, word| {
        let Some(mut new) = placed else {
            let old = field.read(e, word);
            let new = updated(e, op, old, operand);
            return field.write(e, word, new);
        };
        if op != RmwOp::Xchg {
            new = updated(e, op, word, new);
            new = e.apply(BinOp::And, new, field.mask);
        }
        let others = e.apply(BinOp::And, word, field.rest);
        e.apply(BinOp::Or, others, new)
    };
    let access = Access { align: field.align, ..access };
    let Replacement { result, atomic } = retry(e, inst, WORD, field.address, access, &update);
    Replacement { result: field.read(e, result), atomic }
}

/// Leaves `e` at the start of the block after the loop.
fn retry(
    e: &mut Emitter,
    inst: Inst,
    ty: Type,
    pointer: Value,
    access: Access,
    update: &dyn Fn(&mut Emitter, Value) -> Value,
) -> Replacement {
    let head = e.block_of(inst);
    let end = e.cut_before(inst, "atomicrmw.end");
    let body = e.block_before(end, "atomicrmw.start");
    let first = e.load(ty, pointer, Access::simple(access.align), "");
    e.jump(body);

    e.append_to(body);
    let old = e.phi(ty, 2, "loaded");
    e.add_incoming(old, first, head);
    let new = update(e, old.into());
    let bits = if e.is_ptr(ty) { ty } else { e.int_type(e.size_in_bits(ty) as u32) };
    let [new, expected] = [new, old.into()].map(|it| e.convert(CastOp::BitCast, it, bits));
    let failure = match access.ordering {
        Ordering::Release => Ordering::Monotonic,
        Ordering::AcqRel => Ordering::Acquire,
        ordering => ordering,
    };
    let op = Op::CmpXchg { access: Access { volatile: false, ..access }, failure, weak: false };
    let atomic = exchange(e, op, &[pointer, expected, new]);
    copy_memory_hints(e, atomic, inst);
    let success = e.extract_value(atomic.into(), &[1], "success");
    let found = e.extract_value(atomic.into(), &[0], "newloaded");
    let result = e.convert(CastOp::BitCast, found, ty);
    e.add_incoming(old, result, body);
    e.branch(success, end, body);
    e.position = Some(e.block_start(end));
    Replacement { result, atomic }
}

/// A narrow `cmpxchg` is tried again if it failed only because the rest of its word changed.
pub(super) fn exchange_within_word(e: &mut Emitter, inst: Inst) -> Replacement {
    let Op::CmpXchg { access, failure, weak } = e[inst].op else { unreachable!("not a cmpxchg") };
    let ([pointer, expected, new], head) =
        ([0, 1, 2].map(|it| e.operand(inst, it)), e.block_of(inst));
    let end = e.cut_before(inst, "partword.cmpxchg.end");
    let failed = e.block_before(end, "partword.cmpxchg.failure");
    let body = e.block_before(failed, "partword.cmpxchg.loop");
    let field = Field::locate(e, e.ty(new), pointer, access.align);
    let [new, expected] = [new, expected].map(|it| field.place(e, it, ""));
    let plain = Access { volatile: access.volatile, ..Access::simple(e.abi_align(WORD)) };
    let first = e.load(WORD, field.address, plain, "");
    let first_others = e.apply(BinOp::And, first.into(), field.rest);
    e.jump(body);

    e.append_to(body);
    let others = e.phi(WORD, 2, "");
    e.add_incoming(others, first_others, head);
    let [new, expected] = [new, expected].map(|it| e.apply(BinOp::Or, others.into(), it));
    let op = Op::CmpXchg { access: Access { align: field.align, ..access }, failure, weak };
    let atomic = exchange(e, op, &[field.address, expected, new]);
    let [found, success] = [0, 1].map(|index| e.extract_value(atomic.into(), &[index], ""));
    if weak {
        e.jump(end);
    } else {
        e.branch(success, end, failed);
    }

    e.append_to(failed);
    let found_others = e.apply(BinOp::And, found, field.rest);
    let have_changed = e.compare(IntPredicate::Ne, others.into(), found_others);
    e.branch(have_changed, body, end);
    e.add_incoming(others, found_others, failed);

    e.go_to(inst.into());
    let old = field.read(e, found);
    Replacement { result: outcome(e, old, success), atomic }
}
