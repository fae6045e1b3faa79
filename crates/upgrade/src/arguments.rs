//! Rewriting the calls of an intrinsic whose successor takes other arguments.

use wavepass_ir::{
    Align, AttrKind, AttrPlace, Attribute, Function, Inst, Intrinsic, Module, Op, Type, Value,
};

use super::call::{OldCall, Rewrite};
use super::nvvm;

/// `None` if `call` only needs to call `new` instead.
pub(super) fn rewrite_for(module: &Module, call: Inst, new: Function) -> Option<Rewrite> {
    use Intrinsic as I;
    let count = module.call_args(call).len();
    let is_struct = |ty| module.as_struct(ty).is_some();
    Some(match (module[new].intrinsic()?, count) {
        // LLVM makes these calls afresh even when only the name changes, and so drops attributes.
        (I::BITREVERSE | I::CTPOP | I::THREAD_POINTER | I::OBJECTSIZE, _)
        | (I::CTLZ | I::CTTZ, 1)
        | (I::CORO_END, 2)
        | (I::PTR_ANNOTATION | I::VAR_ANNOTATION, 4) => with_zeros_appended,
        (I::MEMCPY | I::MEMMOVE | I::MEMSET, 5) => memory_transfer,
        (I::MASKED_LOAD | I::MASKED_GATHER, 4) => |call| masked_access(call, 0),
        (I::MASKED_STORE | I::MASKED_SCATTER, 4) => |call| masked_access(call, 1),
        (I::LIFETIME_START | I::LIFETIME_END, 2) => lifetime_marker,
        _ if module.call_site(call).ty == module[new].ty => return None,
        _ if module.name(new).starts_with(b"llvm.nvvm.") && !is_struct(module.ty(call)) => {
            nvvm::in_cluster_space
        }
        _ if is_struct(module.ty(call)) && is_struct(module.return_type(new)) => repack_result,
        _ => return None,
    })
}

/// Passes `false`, `null` or the like for each parameter that has been added.
fn with_zeros_appended(call: &mut OldCall) -> Option<Value> {
    let mut args = call.args.clone();
    for ty in call.new_params()?.into_iter().skip(args.len()) {
        args.push(call.builder.null(ty));
    }
    Some(call.call_new(&args)?.into())
}

/// The alignment argument has become an attribute of each pointer.
fn memory_transfer(call: &mut OldCall) -> Option<Value> {
    let [target, source, size, align, volatile] = call.exactly()?;
    let align = Align::new(call.constant(align)?);
    let new = call.call_new(&[target, source, size, volatile])?;

    let (old, module) = (call.inst, call.module_mut());
    let sets = &module[module.call_site(old).attrs];
    let params = [0, 1, 2, 4].map(|index| sets.param(index));
    let mut attrs = module.attr_list(sets.function(), sets.result(), &params);
    let pointers = if module.is_ptr(module.ty(source)) { 2 } else { 1 };
    for place in (0..pointers).map(AttrPlace::Param) {
        attrs = module.without_attrs(attrs, place, |old| old.kind() == Some(AttrKind::Alignment));
        attrs = module.with_attrs(attrs, place, align.map(Attribute::align));
    }
    module.call_site_mut(new).attrs = attrs;
    Some(new.into())
}

/// The alignment argument, which follows the one at `pointer`, has become an attribute of it.
fn masked_access(call: &mut OldCall, pointer: usize) -> Option<Value> {
    let mut args = call.args.clone();
    let module = call.module();
    let data = if pointer == 0 { call.ty } else { module.ty(args[0]) };
    let align = match call.constant(args.remove(pointer + 1))? {
        0 if module.is_vector(module.ty(args[pointer])) => {
            module.abi_align(module.scalar_type(data))
        }
        bytes => Align::new(bytes)?,
    };
    let new = call.call_new(&args)?;
    call.pass_on_marks(new);
    call.module_mut().add_call_attr(new, AttrPlace::Param(pointer), Attribute::align(align));
    Some(new.into())
}

/// A marker has lost its size, and now applies to nothing but a whole `alloca`.
fn lifetime_marker(call: &mut OldCall) -> Option<Value> {
    let module = call.module();
    let object = module.strip_pointer_casts(call.args[1]);
    if !matches!(module.op(object), Some(Op::Alloca { .. })) {
        return call.discard();
    }
    call.intrinsic(module[call.new?].intrinsic()?, &[module.ty(object)], &[object])
}

/// Moves each field of the literal struct that is now returned into the old struct.
fn repack_result(call: &mut OldCall) -> Option<Value> {
    let fields = |ty: Type| Some(&call.module().as_struct(ty)?.fields);
    let count = fields(call.ty)?.len() as u32;
    (fields(call.ty) == fields(call.module().return_type(call.new?))).then_some(())?;

    let new = call.call(call.new?, &call.args.clone())?;
    let attrs = call.module().call_site(call.inst).attrs;
    call.module_mut().call_site_mut(new).attrs = attrs;
    let poison = call.builder.poison(call.ty);
    Some((0..count).fold(poison, |packed, index| {
        let field = call.builder.extract_value(new.into(), &[index], "");
        call.builder.insert_value(packed, field, &[index], "")
    }))
}
