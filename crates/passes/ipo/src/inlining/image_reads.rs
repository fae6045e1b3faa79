//! clspv's `inline-func-with-read-image3d-non-literal-sampler`.
//!
//! A 3D image read whose sampler is not a literal has to be rewritten in the kernel that supplies
//! the sampler. So while a helper holds one, every helper that reads with a sampler is inlined.

use rustc_hash::FxHashSet;
use wavepass_ir::{CallingConv, Function, Inst, Module, Op, TypeData, Value, strongly_connected};
use wavepass_pipeline::{
    Context, Message, PassEntry, PassResult, Preserved, Remark, RemarkKind, SourceLocation,
};
use wavepass_transform::InlineOptions;

pub const PASS: PassEntry = PassEntry::module(
    "inline-func-with-read-image3d-non-literal-sampler",
    "InlineFuncWithReadImage3DNonLiteralSamplerPass",
    run,
)
.describe(
    "From clspv: inlines sampled image reads into kernels, if a 3D one has a variable sampler",
);

/// The `Dim` of a SPIR-V image type that has three.
const DIM_3D: u32 = 2;

fn run(cx: &mut Context) -> PassResult {
    let mut round = 0;
    while inline_one_level(cx, round + 1)? {
        round += 1;
    }
    Ok(Preserved::none().if_changed(round > 0))
}

fn inline_one_level(cx: &mut Context, round: u32) -> Result<bool, Message> {
    let m = &*cx.module;
    let helpers = || m.definitions().filter(|&it| m[it].conv != CallingConv::SPIR_KERNEL);
    let Some(trigger) = helpers().flat_map(|it| m.function_insts(it)).find(|&it| is_trigger(m, it))
    else {
        return Ok(false);
    };
    let reads = |inst| is_sampled_read(m, inst) || is_trigger(m, inst);
    let readers: Vec<Function> = helpers().filter(|&it| m.function_insts(it).any(reads)).collect();
    let chosen: FxHashSet<Function> = readers.iter().copied().collect();
    let calls_in = |function| {
        m.function_insts(function)
            .filter(|&it| plain_callee(m, it).is_some_and(|it| chosen.contains(&it)))
    };
    refuse_recursion(m, &readers, &|it| {
        calls_in(it).filter_map(|it| m.called_function(it)).collect()
    })?;
    let calls: Vec<Inst> = m.definitions().flat_map(calls_in).collect();
    if !calls.is_empty() {
        report(cx, trigger, round, calls.len());
    }
    let mut changed = false;
    for call in calls {
        changed |= super::inline(cx, call, InlineOptions::default())?.is_ok();
    }
    Ok(changed)
}

fn plain_callee(m: &Module, inst: Inst) -> Option<Function> {
    m.called_function(inst).filter(|_| matches!(m[inst].op, Op::Call(_)))
}

/// Empty unless `value` is a direct call.
fn callee_name(m: &Module, value: Value) -> &str {
    let callee = value.as_inst().and_then(|inst| plain_callee(m, inst));
    callee.and_then(|it| std::str::from_utf8(m.name(it)).ok()).unwrap_or_default()
}

fn is_sampled_read(m: &Module, inst: Inst) -> bool {
    let name = callee_name(m, inst.into());
    name.contains("read_image") && name.contains("ocl_sampler")
}

fn is_trigger(m: &Module, inst: Inst) -> bool {
    if reads_with_sampler(callee_name(m, inst.into())) != Some(true) {
        return false;
    }
    let &[image, sampler, ..] = m.call_args(inst) else { return false };
    let is_3d = matches!(&m[m.ty(image)], TypeData::Target(ty)
        if &m[ty.name] == b"spirv.Image" && ty.ints.first() == Some(&DIM_3D));
    let maker = callee_name(m, sampler);
    is_3d
        && !maker.contains("__translate_sampler_initializer")
        && !maker.contains("_Z25clspv.sampler_var_literal")
}

/// Whether the mangled name is that of a float or integer read whose second parameter is a sampler.
fn reads_with_sampler(symbol: &str) -> Option<bool> {
    let (name, params) = source_name(symbol.strip_prefix("_Z")?)?;
    let is_read =
        matches!(name.trim_start_matches("__clc_"), "read_imagef" | "read_imagei" | "read_imageui");
    let (_image, rest) = source_name(without_pointer(params))?;
    let (second, _) = source_name(without_pointer(rest))?;
    Some(is_read && matches!(second, "ocl_sampler" | "opencl.sampler_t"))
}

/// Skips a pointer's `P`, and the address space after it.
fn without_pointer(param: &str) -> &str {
    let pointee = param.trim_start_matches(['P', 'K', 'V']);
    pointee.strip_prefix('U').and_then(source_name).map_or(pointee, |(_, rest)| rest)
}

/// Splits off a name that is preceded by its length.
fn source_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    rest.split_at_checked(length.parse().ok()?)
}

fn refuse_recursion(
    m: &Module,
    readers: &[Function],
    callees: &dyn Fn(Function) -> Vec<Function>,
) -> Result<(), Message> {
    let is_cycle = |group: &Vec<Function>| group.len() > 1 || callees(group[0]).contains(&group[0]);
    let Some(cycle) = strongly_connected(readers, callees).into_iter().find(is_cycle) else {
        return Ok(());
    };
    let name = String::from_utf8_lossy(m.name(cycle[0]));
    Err(Message::new(format!(
        "'@{name}' is recursive and reads an image, so inlining it would never end"
    ))
    .with_hint("OpenCL C has no recursion, and clspv's pass loops forever on this")
    .at(m.origin(cycle[0])))
}

fn report(cx: &mut Context, trigger: Inst, round: u32, calls: usize) {
    let (m, kind) = (&*cx.module, RemarkKind::Passed);
    let Some(helper) = m.function_of(trigger).filter(|_| cx.host.wants_remarks(kind, PASS.name))
    else {
        return;
    };
    let mut printer = cx.host.printer(m, helper);
    let remark = Remark::new(kind, PASS.name, "Round", helper)
        .at(m[trigger].origin, m[trigger].loc.and_then(|it| SourceLocation::of(m, it)))
        .text("round ")
        .value("Round", round)
        .text(" inlines ")
        .value("Calls", calls)
        .text(if calls == 1 { " call, because '" } else { " calls, because '" })
        .value("Function", printer.operand(helper.into()))
        .text("' reads a 3D image with the non-literal sampler '")
        .value("Sampler", printer.operand(m.operand(trigger, 1)))
        .text("'");
    cx.host.remark(remark, m);
}
