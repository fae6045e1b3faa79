//! Telling when an instruction is dead, and erasing it.

use wavepass_ir::{AttrKind, AttrPlace, Def, Inst, Intrinsic, Module, Value, Values};

use crate::salvage_debug_info;

/// Whether `inst` is unused, and erasing it would change nothing.
#[inline]
pub fn is_trivially_dead(module: &Module, inst: Inst) -> bool {
    module.is_unused(inst) && would_be_trivially_dead(module, inst)
}

/// Whether `inst` could be erased if it were unused.
pub fn would_be_trivially_dead(module: &Module, inst: Inst) -> bool {
    let op = module[inst].op;
    if op.is_terminator() || op.is_eh_pad() {
        return false;
    }
    !module.may_have_side_effects(inst)
        || match op.call_site() {
            Some(_) => is_needless_call(module, inst),
            None => loads_from_constant(module, inst),
        }
}

/// Even an atomic load does nothing to a constant.
fn loads_from_constant(module: &Module, inst: Inst) -> bool {
    matches!(module[inst].op, wavepass_ir::Op::Load(access) if !access.volatile)
        && (module.strip_pointer_casts(module.operand(inst, 0)).as_variable())
            .is_some_and(|variable| module[variable].constant)
}

/// For a call whose attributes claim a side effect.
fn is_needless_call(module: &Module, call: Inst) -> bool {
    const ALLOC: u64 = 1;
    const FREE: u64 = 4;
    let arguments = module.call_args(call);
    let Some(intrinsic) = module.called_intrinsic(call) else {
        let kind = module
            .call_attrs(call, AttrPlace::Function)
            .iter()
            .find_map(|it| it.int(AttrKind::AllocKind));
        let frees_nothing = |(index, &pointer): (usize, &Value)| {
            module.call_has_attr_at(call, AttrPlace::Param(index), AttrKind::AllocatedPointer)
                && (module.is_null(pointer) || module.is_undef_or_poison(pointer))
        };
        return kind.is_some_and(|kind| {
            kind & ALLOC != 0
                || (kind & FREE != 0
                    && module.will_return(call)
                    && arguments.iter().enumerate().any(frees_nothing))
        });
    };
    match intrinsic {
        Intrinsic::STACKSAVE
        | Intrinsic::LAUNDER_INVARIANT_GROUP
        | Intrinsic::ALLOW_RUNTIME_CHECK
        | Intrinsic::ALLOW_UBSAN_CHECK
        | Intrinsic::PTRAUTH_AUTH
        | Intrinsic::PTRAUTH_RESIGN => true,
        Intrinsic::LIFETIME_START | Intrinsic::LIFETIME_END => {
            let object = arguments[0];
            module.is_undef_or_poison(object)
                || module.inst_users(object).all(|user| module.is_lifetime_marker(user))
        }
        Intrinsic::EXPERIMENTAL_GUARD => arguments[0] == Value::TRUE,
        Intrinsic::ASSUME => {
            arguments[0] == Value::TRUE
                && module.bundles(call).all(|(tag, _)| &module[tag] == b"ignore")
        }
        _ => {
            // A constrained operation names its exception behaviour last.
            let behaviour =
                arguments.last().and_then(|&last| module.md_text(module.as_metadata(last)?));
            matches!(behaviour, Some(b"fpexcept.ignore" | b"fpexcept.maytrap"))
        }
    }
}

/// Erases `inst`, after rewriting the debug records that describe it in terms of its operands.
pub fn erase_with_salvage(module: &mut Module, inst: Inst) {
    salvage_debug_info(module, inst);
    module.erase_inst(inst);
}

/// Erases the dead `inst`, and calls `now_dead` on each operand that this leaves trivially dead.
pub fn erase_and_find_dead_operands(
    module: &mut Module,
    inst: Inst,
    mut now_dead: impl FnMut(Inst),
) {
    salvage_debug_info(module, inst);
    for (index, operand) in Values::from_slice(module.operands(inst)).into_iter().enumerate() {
        module.set_operand(inst, index, Value::VACANT);
        if let Def::Inst(operand) = operand.def()
            && operand != inst
            && is_trivially_dead(module, operand)
        {
            now_dead(operand);
        }
    }
    module.erase_inst(inst);
}

/// If `value` is a trivially dead instruction, erases it and all that only it kept alive.
pub fn erase_if_dead(module: &mut Module, value: impl Into<Value>) -> bool {
    erase_dead_tree(module, value.into(), &mut |_| {})
}

/// As [`erase_if_dead`], and shows `erasing` each instruction before it goes.
pub fn erase_dead_tree(module: &mut Module, value: Value, erasing: &mut dyn FnMut(Inst)) -> bool {
    let is_dead = |&inst: &Inst| !module.is_erased(inst) && is_trivially_dead(module, inst);
    let Some(root) = value.as_inst().filter(is_dead) else { return false };
    let mut dead = vec![root];
    while let Some(inst) = dead.pop() {
        erasing(inst);
        erase_and_find_dead_operands(module, inst, |operand| dead.push(operand));
    }
    true
}

/// Erases a phi that only feeds a chain which ends in nothing, or comes round to itself.
pub fn erase_if_only_self_serving(module: &mut Module, phi: Inst) -> bool {
    let (mut link, mut seen) = (phi, rustc_hash::FxHashSet::default());
    while !module.is_erased(link) && !module.may_have_side_effects(link) {
        let mut users = module.inst_users(link);
        let next = users.next();
        if users.any(|user| Some(user) != next) {
            break;
        }
        drop(users);
        match next {
            Some(next) if seen.insert(link) => link = next,
            Some(_) => {
                let poison = module.poison(module.ty(link));
                module.replace_all_uses(link, poison);
                erase_if_dead(module, link);
                return true;
            }
            None => return erase_if_dead(module, link),
        }
    }
    false
}
