//! Rules for stores.

use wavepass_analysis::alias::is_constant_memory;
use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{Block, MdKind};
use wavepass_transform::{common_promise, merge_locations};

use super::loads::{
    ALIASING, MAX_SCAN, can_be_atomic, is_same_address, part_address, unpacked_count,
};
use super::prelude::*;

pub fn visit(c: &mut Combiner, store: Value) -> Option<Value> {
    c.op(store)?.access().filter(|access| access.is_unordered())?;
    if c.is_undef_or_poison(c.operand(store, 1)) {
        return rules!(c, store; store_before_cast, unpack_aggregate_store, end_at_undefined_store);
    }
    rules!(c, store; store_before_cast, unpack_aggregate_store, drop_unobservable_store, drop_overwritten_store, store_poison_to_null)
}

/// Puts a store like `old`, of another value, in its place.
fn restore(c: &mut Combiner, old: Value, value: Value) -> Option<Value> {
    let new = c.emit_op(c.op(old)?, Flags::empty(), Type::VOID, &[value, c.operand(old, 1)], b"");
    let also = [
        MdKind::ASSIGN_ID,
        MdKind::PROF,
        MdKind::FPMATH,
        MdKind::NONTEMPORAL,
        MdKind::PARALLEL_LOOP_ACCESS,
        MdKind::ACCESS_GROUP,
    ];
    c.copy_attachments(new.as_inst()?, old.as_inst()?, &[ALIASING, &also].concat());
    c.erase(old)
}

/// `store (bitcast x), p` → `store x, p`
fn store_before_cast(c: &mut Combiner, store: Value) -> Option<Value> {
    let [x] = find!(c, c.operand(store, 0), (bitcast x))?;
    let is_allowed =
        c.ty(x) != Type::X86_AMX && (!c.is_atomic(store.as_inst()?) || can_be_atomic(c, c.ty(x)));
    is_allowed.then(|| restore(c, store, x))?
}

/// `store {a, b}, p` → `store a, p; store b, p + offset`
fn unpack_aggregate_store(c: &mut Combiner, store: Value) -> Option<Value> {
    let ((whole, pointer), access) = (c.pair(store), c.op(store)?.access()?);
    let ty = c.ty(whole);
    let count = unpacked_count(c, ty, access)?;
    let part = |c: &mut Combiner, index: u64, name: &[u8]| {
        Some(c.emit_op(
            Op::ExtractValue(c.indices(&[index as u32])),
            Flags::empty(),
            c.element_type(ty, index)?,
            &[whole],
            name,
        ))
    };
    if count == 1 {
        let only = part(c, 0, b"")?;
        return restore(c, store, only);
    }
    for index in 0..count {
        let (address, access) =
            part_address(c, ty, pointer, access, index, &c.suffixed(pointer, ".repack"))?;
        let value = part(c, index, &c.suffixed(whole, ".elt"))?;
        let new = c.emit_op(Op::Store(access), Flags::empty(), Type::VOID, &[value, address], b"");
        c.copy_attachments(new.as_inst()?, store.as_inst()?, ALIASING);
    }
    c.erase(store)
}

/// `store x, p` → nothing, if `x` is undefined, or `p` is constant or a local that nothing reads
fn drop_unobservable_store(c: &mut Combiner, store: Value) -> Option<Value> {
    let (value, pointer) = c.pair(store);
    let is_lone_local = |x: Value| c.has_one_use(x) && matches!(c.op(x), Some(Op::Alloca { .. }));
    let is_lone_part = c.has_one_use(pointer)
        && matches!(c.op(pointer), Some(Op::Gep(_)))
        && is_lone_local(c.operand(pointer, 0));
    (is_lone_local(pointer)
        || is_lone_part
        || (c.is_undef_or_poison(value) && !is_invalid_null(c, pointer))
        || is_constant_memory(c, pointer))
    .then(|| c.erase(store))?
}

/// `store x, p; store y, p` → `store y, p`, and `store (load p), p` → nothing
fn drop_overwritten_store(c: &mut Combiner, store: Value) -> Option<Value> {
    let ((value, pointer), inst) = (c.pair(store), store.as_inst()?);
    let mut earlier =
        std::iter::successors(c.prev_inst(inst), |&at| c.prev_inst(at)).take(MAX_SCAN);
    let last = earlier.find(|&at| c.may_access_memory(at) || c.may_throw(at))?;
    is_same_address(c, c.accessed_pointer(last)?, pointer).then_some(())?;
    match c[last].op {
        Op::Load(_) if value == last => c.erase(store),
        Op::Store(access)
            if access.is_unordered() && c.accessed_type(last) == c.accessed_type(inst) =>
        {
            c.revisit(store);
            c.erase(last.into()).and(Some(store))
        }
        _ => None,
    }
}

/// `if (c) { *p = a } else { *p = b }` → `*p = phi(a, b)`, and the same without the `else`
pub fn merge_stores(c: &mut Combiner, jump: Value) -> Option<Value> {
    let (block, join) = (c.block_of(jump.as_inst()?), c.as_jump(jump.as_inst()?)?);
    let store = c
        .prev_inst(jump.as_inst()?)
        .filter(|&inst| matches!(c[inst].op, Op::Store(access) if access.is_unordered()))?;
    let &[first, second] = &c.predecessors(join).take(3).collect::<Vec<Block>>()[..] else {
        return None;
    };
    let other_block = Some(if first == block { second } else { first })
        .filter(|&other| other != join && block != join)?;
    let branch = Some(c.terminator(other_block)).filter(|&branch| c[branch].op == Op::Br)?;
    let touches_memory = |inst: &Inst| c.may_access_memory(*inst) || c.may_throw(*inst);
    let other = match c.as_jump(branch) {
        Some(_) => c.prev_inst(branch)?,
        None if c.targets(branch).any(|to| to == block)
            && c.insts(block).find(touches_memory) == Some(store) =>
        {
            c.insts(other_block).rfind(touches_memory)?
        }
        None => return None,
    };
    (c[other].op == c[store].op
        && c.operand(other, 1) == c.operand(store, 1)
        && c.accessed_type(other) == c.accessed_type(store))
    .then_some(())?;
    let ((ours, pointer), theirs) = (c.pair(store.into()), c.operand(other, 0));
    let loc = merge_locations(c.m, c.m[store].loc, c.m[other].loc);
    let mut value = theirs;
    if ours != theirs {
        value = c.new_phi_of(c.ty(ours), &[(ours, block), (theirs, other_block)]);
        c.cursor = (c.block_start(join), loc);
        c.place(value, "storemerge");
    }
    c.cursor = (c.first_insertion_point(join), loc);
    let merged = c.emit_op(c[store].op, Flags::empty(), Type::VOID, &[value, pointer], b"");
    for &kind in ALIASING {
        let shared = c
            .attachment(store, kind)
            .zip(c.attachment(other, kind))
            .and_then(|(a, b)| common_promise(c.m, kind, a, b));
        c.set_attachment(merged, kind, shared);
    }
    c.erase(store.into());
    c.erase(other.into()).and(Some(jump))
}

/// `store x, poison` marks code that cannot run: what leads to it or follows it → nothing
fn end_at_undefined_store(c: &mut Combiner, store: Value) -> Option<Value> {
    let inst = store.as_inst()?;
    super::control::drop_doomed_instruction(c, store).or_else(|| {
        c.empty_block(c.block_of(inst), Some(inst));
        c.kill_successors(c.block_of(inst), None);
        None
    })
}

pub fn is_invalid_null(c: &Combiner, pointer: Value) -> bool {
    c.is_null(pointer) && !is_null_defined(c, Some(c.function), c.ty(pointer))
}

/// `store x, null` → `store poison, null`
fn store_poison_to_null(c: &mut Combiner, store: Value) -> Option<Value> {
    let (value, pointer) = c.pair(store);
    let poison =
        (is_invalid_null(c, pointer) && !c.is_poison(value)).then(|| c.poison_like(value))?;
    c.set(store, 0, poison)
}
