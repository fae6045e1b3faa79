//! `nvptx-lower-args`: reads a kernel's `byval` arguments where they lie, in the parameter space,
//! or copies those that cannot stay there. Pointers that come from the host are marked as global.

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::{direct_call_at, is_idle_mention};
use wavepass_analysis::tracking::{constant_gep_offset, underlying_object};
use wavepass_ir::{
    Align, Arg, AttrKind, AttrPlace, Attribute, Builder, CastOp, Flags, Function, Inst, Intrinsic,
    Module, Op, Position, Type, Use, Value, Values,
};
use wavepass_pipeline::{COPY_ARGUMENTS_EARLY, Context, Message, PassEntry, PassResult, Preserved};
use wavepass_target::Ptx;
use wavepass_target::address_space::nvptx;
use wavepass_transform::add_transfer;

use super::kernels::{is_grid_constant, is_kernel};

pub const PASS: PassEntry = PassEntry::function("nvptx-lower-args", "NVPTXLowerArgsPass", run)
    .describe("Reads byval arguments of kernels in place where it can, and copies the others");

pub const COPY_PASS: PassEntry =
    PassEntry::function("nvptx-copy-byval-args", "NVPTXCopyByValArgsPass", copy_all)
        .describe("Copies the byval arguments of kernels to the stack")
        .switches(&[&COPY_ARGUMENTS_EARLY]);

/// The most that a function does with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Reads,
    /// It reads through a phi or a select, which needs a generic pointer.
    Chooses,
    WritesOrLeaks,
}

fn by_value(m: &Module, arg: Arg) -> Option<Type> {
    m.arg_attrs(arg).ty(AttrKind::ByVal)
}

fn copy_all(cx: &mut Context, function: Function) -> PassResult {
    let (m, mut changed) = (&mut *cx.module, false);
    for arg in m.args(function) {
        if let Some(ty) = by_value(m, arg)
            && is_kernel(m, function)
            && !is_grid_constant(m, function, arg)
        {
            copy(m, function, arg, ty);
            changed = true;
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

fn run(cx: &mut Context, function: Function) -> PassResult {
    let is_kernel = is_kernel(cx.module, function);
    let has_global_pointers = is_kernel && Ptx::is_for_cuda(cx.module);
    if has_global_pointers {
        mark_loaded_pointers(cx.module, function);
    }
    for arg in cx.module.args(function) {
        match by_value(cx.module, arg) {
            Some(ty) if is_kernel => lower(cx, function, arg, ty),
            Some(ty) => raise_alignment(cx.module, function, arg, ty, arg.into()),
            None if has_global_pointers => mark_addresses(cx.module, arg.into()),
            None => {}
        }
    }
    Ok(Preserved::none())
}

fn mark_loaded_pointers(m: &mut Module, kernel: Function) {
    let reads_argument = |&load: &Inst| {
        matches!(m[load].op, Op::Load(_))
            && underlying_object(m, m.operand(load, 0))
                .as_arg()
                .is_some_and(|it| by_value(m, it).is_some())
    };
    for load in m.function_insts(kernel).filter(reads_argument).collect::<Vec<_>>() {
        mark_as_global(m, load);
        mark_addresses(m, load.into());
    }
}

/// An integer that only ever becomes a pointer is taken for one.
fn mark_addresses(m: &mut Module, integer: Value) {
    if m.users(integer).all(|it| m.op(it) == Some(Op::Cast(CastOp::IntToPtr))) {
        m.inst_users(integer).collect::<Vec<_>>().into_iter().for_each(|it| mark_as_global(m, it));
    }
}

fn mark_as_global(m: &mut Module, pointer: Inst) {
    let (generic, global) = (m.ptr_type(nvptx::GENERIC), m.ptr_type(nvptx::GLOBAL));
    let Some(next) = m.next_inst(pointer).filter(|_| m.ty(pointer) == generic) else { return };
    let (name, mut b) = (m.suffixed(pointer, ""), m.build_raw(next));
    let there = b.cast(CastOp::AddrSpaceCast, pointer.into(), global, &name);
    let back = b.cast(CastOp::AddrSpaceCast, there, generic, &name);
    m.replace_all_uses(pointer, back);
    m.set_operand(there, 0, pointer);
}

fn lower(cx: &mut Context, kernel: Function, arg: Arg, ty: Type) {
    let (m, has_address) = (&mut *cx.module, cx.options.ptx().addresses_parameters());
    let is_shared = has_address && is_grid_constant(m, kernel, arg);
    match usage(m, arg, is_shared) {
        Usage::Reads => {
            let uses: Vec<Use> = m.uses(arg).collect();
            let parameter = in_parameter_space(&mut build_first(m, kernel), arg);
            if let Some(user) = uses.into_iter().filter_map(|it| move_use(m, it, parameter)).last()
            {
                let text = "LLVM has no rule for this use of a byval argument, and may crash on it";
                cx.host.warn(Message::new(text).at(m.origin(user)));
            }
            raise_alignment(m, kernel, arg, ty, parameter);
        }
        usage if is_shared || has_address && usage == Usage::Chooses => {
            let mut b = build_first(m, kernel);
            let parameter = in_parameter_space(&mut b, arg);
            let generic = to_generic(&mut b, parameter, arg.into());
            m.replace_all_uses(arg, generic);
            m.set_operand(parameter, 0, arg);
        }
        _ => copy(m, kernel, arg, ty),
    }
}

fn is_copy(m: &Module, call: Inst) -> bool {
    use Intrinsic as I;
    matches!(m.called_intrinsic(call), Some(I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE))
}

/// A write to a grid constant is undefined, and so does not count.
fn usage(m: &Module, arg: Arg, is_shared: bool) -> Usage {
    let (mut pending, mut seen) = (vec![Value::from(arg)], FxHashSet::default());
    let mut usage = Usage::Reads;
    while let Some(pointer) = pending.pop() {
        for slot in m.uses(pointer) {
            let Some(user) = m.user(slot).as_inst() else { continue };
            let is_first = m.operand_index(slot) == 0;
            let fills = matches!(
                m.called_intrinsic(user),
                Some(Intrinsic::MEMSET | Intrinsic::MEMSET_INLINE)
            );
            let is_harmless = match m[user].op {
                Op::Cast(CastOp::AddrSpaceCast)
                    if m.address_space(m.ty(user)) != Some(nvptx::PARAM) =>
                {
                    false
                }
                op @ (Op::Gep(_)
                | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)
                | Op::Phi
                | Op::Select) => {
                    if matches!(op, Op::Phi | Op::Select) {
                        usage = Usage::Chooses;
                    }
                    pending.extend(seen.insert(user).then_some(Value::from(user)));
                    true
                }
                Op::Store(_) => is_shared && m.operand(user, 0) != pointer,
                Op::Cast(CastOp::PtrToInt) => is_shared,
                _ if fills || is_copy(m, user) => is_shared || !is_first,
                op => op.call_site().is_none() || m.is_lifetime_marker(user),
            };
            if !is_harmless {
                return Usage::WritesOrLeaks;
            }
        }
    }
    usage
}

fn build_first(m: &mut Module, function: Function) -> Builder<'_> {
    let first = m.first_inst(m.entry_block(function)).expect("a block has a terminator");
    m.build_at(Position::Before(first))
}

fn in_parameter_space(b: &mut Builder, arg: Arg) -> Value {
    let (types, name) = ([b.ptr_type(nvptx::PARAM), b.ty(arg)], b.suffixed(arg, ".param"));
    let call =
        b.call_intrinsic(Intrinsic::NVVM_INTERNAL_ADDRSPACE_WRAP, &types, &[arg.into()], name);
    if let Some(align) = b.arg_attrs(arg).align() {
        b.add_call_attr(call, AttrPlace::Return, Attribute::align(align));
    }
    call.into()
}

fn to_generic(b: &mut Builder, parameter: Value, namesake: Value) -> Value {
    let (ty, name) = (b.ptr_type(nvptx::GENERIC), b.suffixed(namesake, ".gen"));
    b.cast(CastOp::AddrSpaceCast, parameter, ty, name)
}

fn copy(m: &mut Module, kernel: Function, arg: Arg, ty: Type) {
    let align = m.arg_attrs(arg).align().unwrap_or(m.preferred_align(ty));
    let (space, name) = (m.data_layout.alloca_address_space(), m.suffixed(arg, ""));
    let size = m.const_u64(Type::I64, m.alloc_size(ty));
    let mut b = build_first(m, kernel);
    let slot = b.alloca(ty, space, align, name);
    b.replace_all_uses(arg, slot);
    let ends = [slot.into(), in_parameter_space(&mut b, arg)].map(|it| (it, Some(align)));
    let first = b.position.and_then(Position::next_inst).expect("the builder is before it");
    add_transfer(m, first, Intrinsic::MEMCPY, ends, size);
}

/// Redoes a use, and all that derives from it, on `parameter`. Returns a user that LLVM does not
/// expect, if there is one.
fn move_use(m: &mut Module, slot: Use, parameter: Value) -> Option<Inst> {
    let (mut pending, mut replaced, mut unexpected) = (vec![(slot, parameter)], Vec::new(), None);
    while let Some((slot, pointer)) = pending.pop() {
        let Some(user) = m.user(slot).as_inst() else { continue };
        let (op, name) = (m[user].op, m.suffixed(user, ""));
        let mut operands = Values::from_slice(m.operands(user));
        let twin = match op {
            Op::Load(_) => {
                m.set_use(slot, pointer);
                continue;
            }
            Op::Gep(source) => {
                operands[0] = pointer;
                let is_in_bounds = m[user].flags.contains(Flags::INBOUNDS);
                let flags = if is_in_bounds { Flags::INBOUNDS } else { Flags::empty() };
                m.build_raw(user).gep(source, &operands, flags, name)
            }
            Op::Cast(CastOp::BitCast) => {
                let ty = m.ty(pointer);
                m.build_raw(user).inst(op, ty, &[pointer], name).into()
            }
            Op::Cast(CastOp::AddrSpaceCast) => pointer,
            _ if is_copy(m, user) && m.operand_index(slot) == 1 => copy_from(m, user, pointer),
            _ => {
                let generic = to_generic(&mut m.build_at(user), pointer, pointer);
                let is_expected = matches!(op, Op::Call(_) | Op::Cast(CastOp::PtrToInt));
                if is_expected || m.used_value(slot).as_arg().is_none() {
                    m.set_use(slot, generic);
                }
                unexpected = unexpected.or((!is_expected).then_some(user));
                continue;
            }
        };
        pending.extend(m.uses(user).map(|slot| (slot, twin)));
        replaced.push(user);
    }
    replaced.into_iter().rev().for_each(|it| m.erase_inst(it));
    unexpected
}

/// A call like `old`, with another source.
fn copy_from(m: &mut Module, old: Inst, source: Value) -> Value {
    let which = m.called_intrinsic(old).expect("the call is a copy");
    let given =
        |m: &Module, index| m.attrs_at(m.call_site(old).attrs, AttrPlace::Param(index)).clone();
    let ends = [(m.operand(old, 0), given(m, 0).align()), (source, given(m, 1).align())];
    let new = add_transfer(m, old, which, ends, m.operand(old, 2));
    m.set_operand(new, 3, m.operand(old, 3));
    for index in 0..2 {
        if let Some(bytes) = given(m, index).get(AttrKind::Dereferenceable) {
            m.add_call_attr(new, AttrPlace::Param(index), bytes.clone());
        }
    }
    new.into()
}

/// Gives an argument the alignment that its callers will give it, and tells the loads from `base`.
fn raise_alignment(m: &mut Module, function: Function, arg: Arg, ty: Type, base: Value) {
    let least = if has_known_callers(m, function) { 4 } else { 0 };
    let align = m.abi_align(ty).clamp(Align::from_log2(least), Align::from_log2(7));
    if m.arg_attrs(arg).align().unwrap_or(Align::from_log2(0)) >= align {
        return;
    }
    m.add_attr(function, AttrPlace::Param(m.arg_index(arg)), Attribute::align(align));
    let mut pending = vec![(base, 0u64)];
    while let Some((pointer, offset)) = pending.pop() {
        for user in m.inst_users(pointer).collect::<Vec<_>>() {
            let step = match &mut m[user].op {
                Op::Load(access) => {
                    access.align = access.align.max(align.at_offset(offset));
                    None
                }
                Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => Some(0),
                Op::Gep(_) => constant_gep_offset(m, user.into()).map(|it| it.low_u64()),
                _ => None,
            };
            pending.extend(step.map(|step| (user.into(), offset.wrapping_add(step))));
        }
    }
}

fn has_known_callers(m: &Module, function: Function) -> bool {
    let is_list = |it: Value| matches!(m.name(it), b"llvm.used" | b"llvm.compiler.used");
    let only_keeps = |array: Value| !m.is_unused(array) && m.users(array).all(is_list);
    m.global(function).linkage.is_local()
        && m.uses(function).all(|slot| {
            direct_call_at(m, slot).is_some()
                || is_idle_mention(m, slot)
                || only_keeps(m.user(slot))
        })
}
