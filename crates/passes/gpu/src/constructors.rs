//! `amdgpu-lower-ctor-dtor` and `nvptx-lower-ctor-dtor`: a GPU has no start-up code, so the host
//! launches one kernel that calls the global constructors, and another for the destructors.

use wavepass_ir::{
    Access, AttrKind, Attribute, BinOp, Builder, CallSite, CallingConv, CastOp, Constant, Flags,
    Function, IntPredicate, Linkage, Module, Op, Position, Triple, Type, Value, Variable,
    Visibility,
};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::address_space::{amdgpu, nvptx};
use wavepass_transform::md5;

use crate::used_lists::{self, USED};

pub const AMDGPU_PASS: PassEntry =
    PassEntry::module("amdgpu-lower-ctor-dtor", "AMDGPUCtorDtorLoweringPass", run_amdgpu)
        .describe("Adds kernels that call the global constructors and destructors");

pub const NVPTX_PASS: PassEntry =
    PassEntry::module("nvptx-lower-ctor-dtor", "NVPTXCtorDtorLoweringPass", run_nvptx)
        .describe("Names each global constructor and destructor, and adds kernels that call them")
        .switches(&[&MODULE_ID, &KERNELS]);

const MODULE_ID: Switch = Switch::text(
    "nvptx-lower-global-ctor-dtor-id",
    "id",
    "What stands for the module in the names of constructors, in place of a hash",
);
const KERNELS: Switch =
    Switch::flag("nvptx-emit-init-fini-kernel", "Adds kernels that call the constructors (on)");

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Start,
    End,
}

impl Phase {
    fn word(self) -> &'static str {
        if self == Self::Start { "init" } else { "fini" }
    }

    /// The variable that lists the functions, and its entries, if it has any.
    fn list(self, m: &Module) -> Option<(Variable, Vec<Value>)> {
        let name = if self == Self::Start { "llvm.global_ctors" } else { "llvm.global_dtors" };
        let list = m.find_global(name)?.value().as_variable()?;
        let array =
            m.initializer(list).filter(|&it| m.constant(it) == Some(&Constant::Aggregate))?;
        Some((list, m.operands(array).to_vec()))
    }

    /// The symbols between which the linker puts the functions' addresses.
    fn bounds(self, m: &mut Module, declare: fn(&mut Module, &str) -> Variable) -> [Value; 2] {
        ["start", "end"].map(|side| {
            let name = format!("__{}_array_{side}", self.word());
            m.find_global(&name).map_or_else(|| declare(m, &name).into(), |it| it.value())
        })
    }

    /// Completes a kernel with a loop that calls through each pointer from `first` to `limit`.
    fn add_loop(self, b: &mut Builder, kernel: Function, [first, limit]: [Value; 2]) {
        let entry = b.entry_block(kernel);
        let [body, exit] = ["while.entry", "while.end"].map(|name| b.add_block(kernel, name, None));
        let enters = if self == Self::Start { IntPredicate::Ne } else { IntPredicate::Uge };
        let has_any = b.icmp(enters, first, limit, "");
        b.branch(has_any, body, exit);

        b.go_to(Position::End(body));
        let (slot_type, pointer_type) = (b.ty(first), b.ty(kernel));
        let slot = b.phi(slot_type, 2, "ptr");
        let callee = load(b, pointer_type, slot.into(), "callback");
        b.inst(Op::Call(CallSite::new(b[kernel].ty)), Type::VOID, &[callee], "");
        let (step, is_done) =
            if self == Self::Start { (1, IntPredicate::Eq) } else { (-1, IntPredicate::Ult) };
        let step = b.const_i64(Type::I64, step);
        let next = b.gep(slot_type, &[slot.into(), step], Flags::empty(), "next");
        let is_done = b.icmp(is_done, next, limit, "end");
        b.add_incoming(slot, first, entry);
        b.add_incoming(slot, next, body);
        b.branch(is_done, exit, body);

        b.go_to(Position::End(exit));
        b.ret(None);
    }
}

fn load(b: &mut Builder, ty: Type, pointer: Value, name: &str) -> Value {
    b.load(ty, pointer, Access::simple(b.abi_align(ty)), name).into()
}

/// The number of pointers between the bounds.
fn count(b: &mut Builder, [start, end]: [Value; 2], flags: Flags, name: &str) -> Value {
    let [start, end] = [start, end].map(|it| b.cast(CastOp::PtrToInt, it, Type::I64, ""));
    let (bytes, shift) =
        (b.binary_with(BinOp::Sub, flags, end, start, ""), b.const_u64(Type::I64, 3));
    b.binary_with(BinOp::AShr, Flags::EXACT, bytes, shift, name)
}

/// A kernel with one empty block, unless the name is taken.
fn add_kernel(
    m: &mut Module,
    name: &str,
    conv: CallingConv,
    attributes: [(&str, &str); 2],
) -> Option<(Function, Position)> {
    m.find_function(name).is_none().then_some(())?;
    let kernel = m.add_function_in(name.as_bytes(), m.function_type(Type::VOID, &[], false), 0);
    m.set_linkage(kernel, Linkage::WeakOdr);
    m[kernel].conv = conv;
    let frames = ["non-leaf", "all", "reserved", "non-leaf-no-reserve"];
    let frame =
        m.module_flag_int("frame-pointer").and_then(|it| frames.get(it.checked_sub(1)? as usize));
    for (key, value) in attributes.into_iter().chain(frame.map(|&it| ("frame-pointer", it))) {
        m.add_function_attr(kernel, m.string_attribute(key, value));
    }
    if let Some(kind @ 1..) = m.module_flag_int("uwtable") {
        m.add_function_attr(kernel, Attribute::Int(AttrKind::UWTable, kind));
    }
    Some((kernel, Position::End(m.add_block(kernel, "entry", None))))
}

fn wrong_target(pass: &PassEntry, triple: &str) -> Message {
    Message::new(format!("{} is for another target", pass.name))
        .with_hint(format!("add -mtriple={triple}"))
}

fn run_amdgpu(cx: &mut Context) -> PassResult {
    let (m, mut changed) = (&mut *cx.module, false);
    if !Triple::parse(&m.triple).is_amdgpu() {
        return Err(wrong_target(&AMDGPU_PASS, "amdgcn-amd-amdhsa"));
    }
    fn table(m: &Module) -> Type {
        m.array_type(m.ptr_type(amdgpu::GLOBAL), 0)
    }
    for phase in [Phase::Start, Phase::End] {
        let (name, role) =
            (format!("amdgcn.device.{}", phase.word()), format!("device-{}", phase.word()));
        let attributes = [("amdgpu-flat-work-group-size", "1,1"), (&role, "")];
        let kernel = phase
            .list(m)
            .and_then(|_| add_kernel(m, &name, CallingConv::AMDGPU_KERNEL, attributes));
        let Some((kernel, entry)) = kernel else { continue };
        let [start, end] = phase.bounds(m, |m, name| {
            let bound = m.add_variable(name, table(m), amdgpu::GLOBAL);
            m[bound].constant = true;
            bound
        });
        let b = &mut m.build_at(entry);
        if phase == Phase::Start {
            phase.add_loop(b, kernel, [start, end]);
        } else {
            let (exact, [zero, one]) =
                (Flags::NUW | Flags::NSW, [0, 1].map(|it| b.const_u64(Type::I64, it)));
            let count = count(b, [start, end], exact, "");
            let index = b.binary_with(BinOp::Sub, exact, count, one, "");
            let last = b.gep(table(b), &[start, zero, index], Flags::INBOUNDS, "");
            phase.add_loop(b, kernel, [last, start]);
        }
        used_lists::append(m, USED, kernel.into());
        changed = true;
    }
    Ok(Preserved::none().if_changed(changed))
}

fn run_nvptx(cx: &mut Context) -> PassResult {
    let (m, mut changed) = (&mut *cx.module, false);
    if !Triple::parse(&m.triple).is_nvptx() {
        return Err(wrong_target(&NVPTX_PASS, "nvptx64-nvidia-cuda"));
    }
    let hash = format!("{:x}", md5::digest(&m.source_filename).swap_bytes() as u64);
    let module_id = cx.options.text(&MODULE_ID).filter(|it| !it.is_empty()).unwrap_or(&hash);
    for phase in [Phase::Start, Phase::End] {
        let Some((list, entries)) = phase.list(m) else { continue };
        entries.into_iter().for_each(|entry| _ = publish(m, phase, entry, module_id));
        changed = true;
        let name = format!("nvptx$device${}", phase.word());
        let attributes = [("nvvm.maxclusterrank", "1"), ("nvvm.maxntid", "1")];
        let kernel = cx
            .options
            .flag_or(&KERNELS, true)
            .then(|| add_kernel(m, &name, CallingConv::PTX_KERNEL, attributes));
        let Some((kernel, entry)) = kernel.flatten() else { continue };
        let [start, end] = phase.bounds(m, |m, name| {
            let (bound, null) =
                (m.add_variable(name, m.ptr_type(0), nvptx::GLOBAL), m.null(m.ptr_type(0)));
            m.set_initializer(bound, Some(null));
            m.set_linkage(bound, Linkage::Weak);
            m.set_visibility(bound, Visibility::Protected);
            bound
        });
        let (ty, b) = (m.ty(start), &mut m.build_at(entry));
        let [start, end] = [load(b, ty, start, "begin"), load(b, ty, end, "stop")];
        if phase == Phase::Start {
            phase.add_loop(b, kernel, [start, end]);
        } else {
            let (count, back) =
                (count(b, [start, end], Flags::empty(), "offset"), b.const_i64(Type::I64, -1));
            let beyond = b.gep(b.ptr_type(0), &[start, count], Flags::empty(), "");
            let last = b.gep(b.ptr_type(0), &[beyond, back], Flags::INBOUNDS, "start");
            phase.add_loop(b, kernel, [last, start]);
        }
        if m.is_unused(list) {
            m.erase_global(list);
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

/// PTX has no sections, so the runtime finds each function by the name of a variable.
fn publish(m: &mut Module, phase: Phase, entry: Value, module_id: &str) -> Option<()> {
    let &[priority, function, ..] = m.operands(entry) else { return None };
    let (priority, word) = (m.as_int(priority)?.to_i64()? as u64, phase.word());
    let (prefix, suffix) = (format!("__{word}_array_object_"), format!("_{module_id}_{priority}"));
    let mut name = [prefix.as_bytes(), m.name(function), suffix.as_bytes()].concat();
    name.iter_mut().filter(|it| **it == b'.').for_each(|it| *it = b'_');
    let variable = m.add_variable(name, m.ty(function), nvptx::CONSTANT);
    m[variable].constant = true;
    m.set_initializer(variable, Some(function));
    m.global_mut(variable).section = Some(m.symbol(format!(".{word}_array.{priority}")));
    m.set_visibility(variable, Visibility::Protected);
    used_lists::append(m, USED, variable.into());
    Some(())
}
