//! Turns an access through a phi or a select of pointers into a phi or a select of accesses, so
//! that the alloca behind one of the pointers can be promoted.

use rustc_hash::FxHashMap;
use wavepass_analysis::tracking::is_safe_to_load;
use wavepass_ir::{Access, Align, Block, Inst, MdKind, Module, Op, Position, Value, join_name};
use wavepass_transform::{ALIAS_TAGS, CfgEditor, drop_undefined_behaviour_promises};

fn simple_load(module: &Module, inst: Inst) -> Option<Access> {
    match module[inst].op {
        Op::Load(access) => Some(access).filter(|access| access.is_simple()),
        _ => None,
    }
}

/// Whether `phi` is only loaded from, before anything is written, and each predecessor can load
/// instead.
pub(super) fn can_load_before_phi(module: &Module, phi: Inst) -> bool {
    let Some(ty) = module.inst_users(phi).next().map(|first| module.ty(first)) else {
        return false;
    };
    let mut align = Align::ONE;
    for load in module.inst_users(phi) {
        let Some(access) = simple_load(module, load) else { return false };
        let mut between = std::iter::successors(Some(phi), |&inst| module.next_inst(inst))
            .take_while(|&inst| inst != load);
        if module.ty(load) != ty
            || module.block_of(load) != module.block_of(phi)
            || between.any(|inst| module.may_write_memory(inst))
        {
            return false;
        }
        align = align.max(access.align);
    }
    module.incoming(phi).all(|(pointer, from)| {
        let end = module.terminator(from);
        pointer != end
            && !module.may_have_side_effects(end)
            && (module.successor_count(end) == 1
                || is_safe_to_load(module, pointer, ty, align, end))
    })
}

pub(super) fn load_before_phi(module: &mut Module, phi: Inst) {
    let Some(model) = module.inst_users(phi).next() else { return };
    let (ty, op) = (module.ty(model), module[model].op);
    let (entries, name) =
        (module.incoming(phi).collect::<Vec<_>>(), module.suffixed(phi, ".sroa.speculate"));
    let merged = module.build_at(phi).phi(ty, entries.len(), join_name(&name, "d"));
    for load in module.inst_users(phi).collect::<Vec<_>>() {
        module.replace_all_uses(load, merged);
        module.erase_inst(load);
    }
    let mut loads: FxHashMap<Block, Inst> = FxHashMap::default();
    for (pointer, from) in entries {
        let load = *loads.entry(from).or_insert_with(|| {
            let name = [&name, &b".load."[..], module.name(from)].concat();
            let load = module.build_at(module.terminator(from)).inst(op, ty, &[pointer], name);
            module.copy_attachments(load, model, &ALIAS_TAGS);
            load
        });
        module.add_incoming(merged, load, from);
    }
    module.erase_inst(phi);
}

/// A load or a store through a select, and whether each of the two pointers is safe to load from.
#[derive(Clone, Copy)]
pub(super) struct SelectAccess {
    access: Inst,
    safe: [bool; 2],
}

/// `None` if some user of `select` cannot be rewritten.
pub(super) fn plan_select(
    module: &Module,
    select: Inst,
    preserve_cfg: bool,
) -> Option<Vec<SelectAccess>> {
    let plan = |access: Inst| {
        let safe = match (module[access].op, simple_load(module, access)) {
            (_, Some(load)) => [1, 2].map(|side| {
                is_safe_to_load(
                    module,
                    module.operand(select, side),
                    module.ty(access),
                    load.align,
                    access,
                )
            }),
            (Op::Load(other) | Op::Store(other), _) if !other.volatile => [false; 2],
            _ => return None,
        };
        (safe == [true; 2] || !preserve_cfg).then_some(SelectAccess { access, safe })
    };
    module.inst_users(select).map(plan).collect()
}

pub(super) fn access_before_select(
    module: &mut Module,
    cfg: &mut CfgEditor,
    select: Inst,
    accesses: &[SelectAccess],
) {
    for &SelectAccess { access, safe } in accesses {
        if safe == [true; 2] {
            load_both(module, select, access);
        } else {
            cfg.rewire(module, &[module.block_of(access)], |it| {
                branch_around(it, select, access, safe)
            });
        }
        module.erase_inst(access);
    }
    module.erase_inst(select);
}

fn load_both(module: &mut Module, select: Inst, load: Inst) {
    let (op, ty, name) =
        (module[load].op, module.ty(load), module.suffixed(load, ".sroa.speculate"));
    let mut builder = module.build_at(load);
    let [yes, no] = [(1, ".load.true"), (2, ".load.false")].map(|(side, suffix)| {
        let pointer = builder.operand(select, side);
        let new = builder.inst(op, ty, &[pointer], join_name(&name, suffix));
        builder.copy_attachments(new, load, &ALIAS_TAGS);
        Value::from(new)
    });
    let condition = builder.operand(select, 0);
    let merged = builder.inst(Op::Select, ty, &[condition, yes, no], join_name(&name, "d"));
    module.copy_attachments(merged, select, &[MdKind::PROF, MdKind::UNPREDICTABLE]);
    module.replace_all_uses(load, merged);
}

/// Each side that is not safe gets a block of its own.
fn branch_around(module: &mut Module, select: Inst, access: Inst, safe: [bool; 2]) {
    let head = module.block_of(access);
    let Some(function) = module.function_of(head) else { return };
    let tail = module.split_block(Position::Before(access), "");
    let targets = safe.map(|is_safe| {
        if is_safe {
            return tail;
        }
        let block = module.add_block(function, "", Some(tail));
        let mut builder = module.build_at(access);
        builder.position = Some(Position::End(block));
        builder.jump(tail);
        block
    });
    let (jump, condition) = (module.terminator(head), module.operand(select, 0));
    let branch = module.build_at(jump).branch(condition, targets[0], targets[1]);
    module.erase_inst(jump);
    module.copy_attachments(branch, select, &[MdKind::PROF]);
    // LLVM swaps the targets of a branch that already has the weights of the select.
    if safe[0] {
        module.swap_branch_weights(branch);
    }
    module.set_name(tail, module.suffixed(head, ".cont"));

    let is_load = module.operands(access).len() == 1;
    let ty = module.ty(access);
    let merged = is_load.then(|| module.build_raw(access).phi(ty, 2, ""));
    for (side, suffix) in [".then", ".else"].into_iter().enumerate() {
        let copy = module.clone_inst(access);
        let block = if safe[side] { head } else { targets[side] };
        if safe[side] {
            drop_undefined_behaviour_promises(module, copy, &[]);
        } else {
            module.set_name(block, module.suffixed(head, suffix));
        }
        module.insert_inst(copy, Position::Before(module.terminator(block)));
        module.set_operand(copy, usize::from(!is_load), module.operand(select, 1 + side));
        if let Some(merged) = merged {
            module.set_name(copy, module.suffixed(access, format!("{suffix}.val")));
            module.add_incoming(merged, copy, block);
        }
    }
    if let Some(merged) = merged {
        module.take_name(merged, access);
        module.replace_all_uses(access, merged);
    }
}
