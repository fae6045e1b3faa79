//! Rules for stores.

use wavepass_analysis::tracking::is_same_address;
use wavepass_ir::{Block, MdKind};

use super::{
    ALIASING, MAX_SCAN, can_be_atomic, earlier, is_invalid_null, is_swift_error, part_address,
    pointers, unpacked_count,
};
use crate::instcombine::flow::terminators::drop_doomed_instruction;
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    store_before_cast,
    store_as_vector,
    unpack_aggregate_store,
    pointers::index_only_element,
    keep_ordered_store,
    drop_unobservable_store,
    drop_overwritten_store,
    store_poison_to_null,
    end_at_undefined_store,
    drop_store_of_undef,
    pointers::rule_out_null,
};

/// No later rule touches a store that is volatile, or that orders other accesses.
#[rule]
fn keep_ordered_store(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(access, _, _) if !access.is_unordered() => Some(Kept),
    }
}

/// Puts a store of `value` in the place of the current one.
fn restore(c: &mut Combiner, value: Value) -> Outcome {
    let old = c.current;
    let new = c.emit_op(c[old].op, Flags::empty(), Type::VOID, &[value, c.operand(old, 1)], b"");
    let also = [
        MdKind::ASSIGN_ID,
        MdKind::PROF,
        MdKind::FPMATH,
        MdKind::NONTEMPORAL,
        MdKind::PARALLEL_LOOP_ACCESS,
        MdKind::ACCESS_GROUP,
    ];
    c.copy_attachments(new, old, &[ALIASING, &also].concat());
    Some(Erased)
}

/// `store (bitcast x), p` → `store x, p`
#[rule]
fn store_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(access, cast @ bitcast(x), pointer)
            if access.is_unordered()
                && !cast.is_constant()
                && !is_swift_error(c, pointer)
                && c.ty(x) != Type::X86_AMX
                && (!access.is_atomic() || can_be_atomic(c, c.ty(x))) =>
        {
            restore(c, x)
        }
    }
}

/// `store {v[0], v[1]}, p` → `store v, p`
#[rule]
fn store_as_vector(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(access, whole @ insertvalue(_, _, extract(vector, _)), _) if access.is_simple() => {
            let (ty, count) = (c.ty(whole), c.fixed_lanes(c.ty(vector))?);
            let link = |&link: &Value| find!(c, link, insertvalue(path, rest, extract(&vector, int(lane))) if c[path] == [lane.to_u32()?] => rest);
            let start =
                std::iter::successors(Some(whole), link).take(2 * count as usize + 1).last()?;
            (c.is_undef_like(start)
                && c.element_count(ty) == Some(count.into())
                && c.store_size(ty) == c.store_size(c.ty(vector))
                && c.subtypes(ty).all(|field| field == c.scalar_type(c.ty(vector))))
            .then(|| restore(c, vector))?
        }
    }
}

/// `store {a, b}, p` → `store a, p; store b, p + offset`
#[rule]
fn unpack_aggregate_store(c: &mut Combiner, store: Value) -> Outcome {
    match store {
        store(access, whole, pointer) => {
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
                return restore(c, only);
            }
            for index in 0..count {
                let (address, access) =
                    part_address(c, ty, pointer, access, index, &c.suffixed(pointer, ".repack"))?;
                let value = part(c, index, &c.suffixed(whole, ".elt"))?;
                let new = c.emit_op(
                    Op::Store(access),
                    Flags::empty(),
                    Type::VOID,
                    &[value, address],
                    b"",
                );
                c.copy_attachments(new, c.current, ALIASING);
            }
            Some(Erased)
        }
    }
}

/// `store x, poison` marks code that cannot run: what leads to it or follows it → nothing
#[rule]
fn end_at_undefined_store(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(_, _, UNDEF) => drop_doomed_instruction(c, value).or_else(|| {
            let block = c.block_of(c.current);
            c.empty_block(block, Some(c.current));
            c.kill_successors(block, None);
            Some(Kept)
        }),
    }
}

/// `store x, p` → nothing, if `p` is constant or a local that nothing reads
#[rule]
fn drop_unobservable_store(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(_, _, once(local) | once(gep(_, once(local), ..)))
            if matches!(c.op(local), Some(Op::Alloca { .. })) =>
        {
            Some(Erased)
        }
        store(_, _, pointer) if c.is_constant_memory(pointer) => Some(Erased),
    }
}

/// `store undef, p` → nothing
#[rule]
fn drop_store_of_undef(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(_, constant(x), _) if c.is_undef_or_poison(x) => Some(Erased),
    }
}

/// `store x, p; store y, p` → `store y, p`, and `store (load p), p` → nothing
#[rule]
fn drop_overwritten_store(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(_, x, pointer) => {
            let last = earlier(c, c.current)
                .take(MAX_SCAN)
                .find(|&at| c.may_access_memory(at) || c.may_throw(at))?;
            is_same_address(c, c.accessed_pointer(last)?, pointer).then_some(())?;
            if x == last && is!(c, last, load(_, _)) {
                return Some(Erased);
            }
            is!(c, last, store(access, old, _) if access.is_unordered() && c.ty(old) == c.ty(x))
                .then(|| {
                    c.revisit(value);
                    c.erase(last);
                    Changed
                })
        }
    }
}

/// `store x, null` → `store poison, null`
#[rule]
fn store_poison_to_null(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        store(_, x, pointer @ (constant(base) | gep(_, base, ..)))
            if is_invalid_null(c, base) && (pointer == base || !pointer.is_constant()) =>
        {
            let poison = c.poison_like(x);
            if x == poison { Some(Kept) } else { c.change(0, poison) }
        }
    }
}

/// `if (c) { *p = a } else { *p = b }` → `*p = phi(a, b)`, and the same without the `else`
#[rule]
pub fn merge_stores(c: &mut Combiner, jump: Value) -> Outcome {
    let (block, join) = (c.block_of(c.current), c.as_jump(jump.as_inst()?)?);
    let store = c
        .prev_inst(c.current)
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
    (c[other].op == c[store].op && c.operand(other, 1) == c.operand(store, 1)).then_some(())?;
    let ((ours, pointer), theirs) = (c.pair(store.into()), c.operand(other, 0));
    let cast = c.reinterpreting_cast(c.ty(theirs), c.ty(ours))?;
    let loc = c.merged_location([store, other]);
    let mut value = theirs;
    if ours != theirs {
        let theirs = c.at(other, |c| c.cast(cast, theirs, c.ty(ours), ""));
        value = c.new_phi_of(c.ty(ours), &[(ours, block), (theirs, other_block)]);
        c.go_to_with(c.block_start(join), loc);
        c.place(value, "storemerge");
    }
    c.go_to_with(c.first_insertion_point(join), loc);
    let merged = c.emit_op(c[store].op, Flags::empty(), Type::VOID, &[value, pointer], b"");
    c.copy_common_attachments(merged, [store, other], ALIASING);
    c.merge_assignments(merged, [store, other]);
    c.erase(store);
    c.erase(other);
    Some(Changed)
}
