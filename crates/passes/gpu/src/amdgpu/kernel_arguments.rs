//! `amdgpu-lower-kernel-arguments`: a kernel loads its arguments from the kernarg segment, so that
//! other passes can merge the loads.

use wavepass_ir::{
    Access, Align, Arg, AttrKind, AttrPlace, Attribute, BinOp, Builder, CallingConv, CastOp, Flags,
    Function, Inst, Intrinsic, MdKind, Module, Type, Value,
};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_target::Amdgcn;
use wavepass_target::address_space::amdgpu::{LOCAL, REGION};
use wavepass_target::kernel_abi::{Kernarg, KernargSegment};

use super::abi::{CODE_OBJECT_VERSION, after_allocas, attach, code_object_version, gpu_of, mark};

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-lower-kernel-arguments", "AMDGPULowerKernelArgumentsPass", run)
        .describe("Replaces a kernel's arguments by loads from the kernarg segment")
        .switches(&[&CODE_OBJECT_VERSION]);

const SEGMENT_ALIGN: Align = Align::from_log2(4);

fn run(cx: &mut Context, kernel: Function) -> PassResult {
    let (gpu, version) = (gpu_of(cx.module, kernel, PASS.name)?, code_object_version(cx));
    let m = &mut *cx.module;
    if m[kernel].conv != CallingConv::AMDGPU_KERNEL || m.args(kernel).len() == 0 {
        return Ok(Preserved::all());
    }
    let segment = KernargSegment::of(m, kernel, version);
    if segment.size == 0 {
        return Ok(Preserved::all());
    }
    let (name, start) = (m.suffixed(kernel, ".kernarg.segment"), after_allocas(m, kernel));
    let b = &mut m.build_at(start);
    let base = b.call_intrinsic(Intrinsic::AMDGCN_KERNARG_SEGMENT_PTR, &[], &[], name);
    let size = Attribute::Int(AttrKind::Dereferenceable, segment.size);
    for attribute in [AttrKind::NonNull.into(), size, Attribute::align(segment.align)] {
        b.add_call_attr(base, AttrPlace::Return, attribute);
    }
    for kernarg in segment.args {
        if stays(b, &gpu, kernarg) {
            continue;
        }
        let (arg, ty) = (kernarg.arg, b.ty(kernarg.arg));
        let value = if kernarg.is_by_reference {
            let address = address(b, base, arg, kernarg.offset, ".byval.kernarg.offset");
            b.cast(CastOp::AddrSpaceCast, address, ty, "")
        } else {
            let (load, value) = load(b, base, kernarg);
            if !copy_promises(b, arg, load) {
                let reason = "it gives the load of a whole word the range of a narrower argument";
                cx.host.warn(Message::llvm_aborts(reason).at(b.origin(kernel)));
            }
            value
        };
        b.replace_all_uses(arg, value);
    }
    Ok(Preserved::cfg())
}

/// Whether the back end does better with the argument itself.
fn stays(m: &Module, gpu: &Amdgcn, Kernarg { arg, ty, is_by_reference, .. }: Kernarg) -> bool {
    let attrs = m.arg_attrs(arg);
    let is_shared = m.is_ptr(ty) && matches!(m.address_space(ty), Some(LOCAL | REGION));
    m.is_unused(arg)
        || attrs.has(AttrKind::InReg)
        || !is_by_reference
            && (attrs.has(AttrKind::NoAlias) || is_shared && !gpu.folds_lds_offsets())
}

fn address(b: &mut Builder, base: Inst, arg: Arg, offset: u64, suffix: &str) -> Value {
    let offset = b.const_u64(Type::I64, offset);
    b.gep(Type::I8, &[base.into(), offset], Flags::INBOUNDS, b.suffixed(arg, suffix))
}

/// Loads whole words only. Gives the load, and the argument's value.
fn load(b: &mut Builder, base: Inst, Kernarg { arg, ty, offset, .. }: Kernarg) -> (Inst, Value) {
    let (bits, name) = (b.size_in_bits(ty), b.suffixed(arg, ".load"));
    let is_narrow = bits < 32 && !b.is_aggregate(ty);
    let (start, suffix, loaded) = match b.fixed_lanes(ty) {
        _ if is_narrow => (offset & !3, ".kernarg.offset.align.down", Type::I32),
        Some(3) => (offset, ".kernarg.offset", b.vector_type(b.scalar_type(ty), 4)),
        _ => (offset, ".kernarg.offset", ty),
    };
    let address = address(b, base, arg, start, suffix);
    let load = b.load(loaded, address, Access::simple(SEGMENT_ALIGN.at_offset(start)), "");
    let mut value = Value::from(load);
    if is_narrow {
        if start != offset {
            let shift = b.const_u64(Type::I32, (offset - start) * 8);
            value = b.binary(BinOp::LShr, value, shift, "");
        }
        value = b.cast(CastOp::Trunc, value, b.int_type(bits as u32), "");
        value = b.cast(CastOp::BitCast, value, ty, name);
    } else if loaded != ty {
        let poison = b.poison(loaded);
        value = b.shuffle(value, poison, &[0, 1, 2], name);
    } else {
        b.set_name(load, name);
    }
    (load, value)
}

/// Returns whether each of the argument's promises suits the load.
fn copy_promises(m: &mut Module, arg: Arg, load: Inst) -> bool {
    let attrs = m.arg_attrs(arg);
    let flags = [
        (MdKind::INVARIANT_LOAD, true),
        (MdKind::NOUNDEF, attrs.has(AttrKind::NoUndef)),
        (
            MdKind::NONNULL,
            attrs.has(AttrKind::NonNull)
                || attrs.has(AttrKind::Dereferenceable) && m.ty(arg) == m.ptr_type(0),
        ),
    ];
    let numbers = [
        (MdKind::DEREFERENCEABLE, attrs.int(AttrKind::Dereferenceable)),
        (MdKind::DEREFERENCEABLE_OR_NULL, attrs.int(AttrKind::DereferenceableOrNull)),
        (MdKind::ALIGN, attrs.align().map(Align::bytes)),
    ];
    let range = attrs.range().map(|(lower, upper)| [lower.clone(), upper.clone()]);
    let is_pointer = m.is_ptr(m.ty(arg));
    for (kind, holds) in flags {
        if holds && (is_pointer || kind != MdKind::NONNULL) {
            mark(m, load, kind);
        }
    }
    for (kind, number) in numbers.into_iter().filter(|_| is_pointer) {
        number.inspect(|&it| attach(m, load.into(), kind, Type::I64, &[it]));
    }
    let Some(bounds) = range.filter(|[lower, upper]| lower != upper) else { return true };
    if m.scalar_type(m.ty(load)) != m.scalar_type(m.ty(arg)) {
        return false;
    }
    let bounds = bounds.map(|it| {
        let bound = m.const_ap_int(it);
        Some(m.md_value(bound))
    });
    let node = m.md_tuple(&bounds);
    m.set_attachment(load, MdKind::RANGE, Some(node));
    true
}
