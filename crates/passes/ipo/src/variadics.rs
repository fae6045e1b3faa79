//! `expand-variadics`: passes the variable arguments of a call in a buffer on the caller's stack.
//!
//! On AMDGPU and NVPTX a `va_list` is a pointer into that buffer, and so becomes one more parameter.

use rustc_hash::FxHashSet;
use wavepass_analysis::calls::has_exact_body;
use wavepass_ir::{
    Access, Align, AttrKind, AttrPlace, Builder, CallingConv, CastOp, Flags, Function, Inst,
    Intrinsic, Linkage, Module, Op, Position, Symbol, Triple, Type, Value, Values, Visibility,
};
use wavepass_pipeline::{
    Context, Message, ModulePass, Parameters, PassEntry, PassResult, Preserved, Switch,
};
use wavepass_transform::{add_transfer, declare_like, move_body};

use crate::signature::{call_with_type, is_must_tail};

pub const PASS: PassEntry = PassEntry::module_with("expand-variadics", "ExpandVariadicsPass", &["optimize"], build)
    .describe("Passes variable arguments in a buffer, in lto<On> or if -expand-variadics-override asks for it")
    .subset("WebAssembly")
    .switches(&[&MODE]);

const MODE: Switch = Switch::choice(
    "expand-variadics-override",
    "unspecified|disable|optimize|lowering",
    "Whether expand-variadics keeps the calling convention (optimize) or changes it (lowering)",
);

struct Expander<'a> {
    m: &'a mut Module,
    /// Whether no variadic function may remain, not even for callers outside the module.
    changes_abi: bool,
    /// The alignment of every argument in the buffer, unless each has its own.
    slot_align: Option<Align>,
    type_names: FxHashSet<Symbol>,
    next_type_suffix: u32,
    changed: bool,
}

/// An argument's place in the buffer.
struct Slot {
    field: u64,
    value: Value,
    /// The bytes to copy, if `value` only points at the argument.
    copied: Option<u64>,
}

fn build(parameters: &Parameters) -> Result<ModulePass, String> {
    let mode = parameters.has("optimize").then_some("optimize");
    Ok(Box::new(move |cx| run(cx, mode)))
}

fn run(cx: &mut Context, usual_mode: Option<&str>) -> PassResult {
    let mode = cx.options.text(&MODE).filter(|&it| it != "unspecified").or(usual_mode);
    let m = &mut *cx.module;
    let triple = Triple::parse(&m.triple);
    if !matches!(mode, Some("optimize" | "lowering")) || !triple.is_amdgpu() && !triple.is_nvptx() {
        return Ok(Preserved::all());
    }
    let mut expander = Expander {
        changes_abi: mode == Some("lowering"),
        slot_align: triple.is_amdgpu().then_some(Align::from_log2(2)),
        type_names: m.all_types().filter_map(|it| m.as_struct(it)?.name).collect(),
        next_type_suffix: 0,
        changed: false,
        m,
    };
    for function in expander.m.functions().collect::<Vec<_>>() {
        if expander.can_expand(function) {
            expander.expand_function(function)?;
        }
    }
    for space in [0, expander.m.data_layout.alloca_address_space()] {
        for intrinsic in [Intrinsic::VA_START, Intrinsic::VA_END, Intrinsic::VA_COPY] {
            expander.expand_intrinsic(intrinsic, space);
        }
    }
    if expander.changes_abi {
        expander.expand_indirect_calls()?;
    }
    Ok(Preserved::none().if_changed(expander.changed))
}

impl Expander<'_> {
    fn can_expand(&self, function: Function) -> bool {
        let m = &*self.m;
        m.signature(m[function].ty).variadic
            && !m.has_intrinsic_name(function)
            && !m.function_has_attr(function, AttrKind::Naked)
            && m[function].conv == CallingConv::C
            && (self.changes_abi || has_exact_body(m, function))
    }

    fn expand_function(&mut self, old: Function) -> Result<(), Message> {
        let (ty, m) = (self.m[old].ty, &mut *self.m);
        let wrapper = m.add_function_in(&m.suffixed(old, ".varargs"), ty, space_of(m, old.into()));
        m.move_function(wrapper, Some(old));
        m.set_linkage(wrapper, m.global(old).linkage);
        m.replace_all_uses(old, wrapper);
        let fixed = move_to_fixed_arity(m, old);
        define_wrapper(m, wrapper, fixed);

        let slots: Vec<_> = m.uses(wrapper).filter(|&it| m.is_callee_use(it)).collect();
        for call in slots.into_iter().filter_map(|it| m.user(it).as_inst()).collect::<Vec<_>>() {
            self.expand_call(call, ty, fixed)?;
        }
        let m = &mut *self.m;
        let (shown, hidden) = if self.changes_abi { (fixed, wrapper) } else { (wrapper, fixed) };
        m.set_visibility(shown, m.global(old).visibility);
        m.global_mut(shown).comdat = m.global(old).comdat;
        m.take_name(shown, old);
        m.set_visibility(hidden, Visibility::Default);
        m.set_linkage(hidden, Linkage::Internal);
        m.erase_global(old);
        if self.changes_abi {
            m.replace_all_uses(wrapper, fixed);
            m.erase_global(wrapper);
        }
        self.changed = true;
        Ok(())
    }

    fn expand_indirect_calls(&mut self) -> Result<(), Message> {
        let m = &*self.m;
        let is_wanted = |&call: &Inst| {
            m[call].op.call_site().is_some_and(|site| m.signature(site.ty).variadic)
                && m.callee(call).is_local()
        };
        let insts = m.definitions().flat_map(|it| m.function_insts(it));
        for call in insts.filter(is_wanted).collect::<Vec<_>>() {
            self.expand_call(call, self.m.call_site(call).ty, self.m.callee(call))?;
        }
        Ok(())
    }

    /// `ty` is the variadic type that the callee had.
    fn expand_call(
        &mut self,
        call: Inst,
        ty: Type,
        callee: impl Into<Value>,
    ) -> Result<(), Message> {
        let (m, site) = (&*self.m, self.m.call_site(call));
        let (named, result) = (m.signature(ty).params.len(), m.signature(ty).result);
        let is_plain = matches!(m[call].op, Op::Call(_)) && site.conv == CallingConv::C;
        let params = m.call_args(call).iter().map(|&it| m.ty(it)).take(named);
        let fits = params.eq(m.signature(ty).params.iter().copied())
            && (m.ty(call) == result || m.is_unused(call));
        if !is_plain || is_must_tail(m, call) || !fits || site.ty != ty && !self.changes_abi {
            let reason = "this variadic call cannot be given a buffer for its arguments";
            return if self.changes_abi {
                Err(Message::llvm_aborts(reason).at(m.origin(call)))
            } else {
                Ok(())
            };
        }
        let buffer = self.fill_buffer(call, named);
        let m = &mut *self.m;
        let (list_ty, fixed_ty) = (m.ptr_type(0), with_list(m, ty));
        let mut args = Values::from_slice(&m.call_args(call)[..named]);
        args.push(m.build_at(call).cast(CastOp::AddrSpaceCast, buffer.into(), list_ty, ""));
        let sets = &m[site.attrs];
        let kept = &sets.params()[..named.min(sets.params().len())];
        let attrs = m.attr_list(sets.function(), sets.result(), kept);
        let new = call_with_type(m, call, callee.into(), fixed_ty, &args, attrs);
        m.call_site_mut(new).tail = None;
        mark(&mut m.build_at(call), Intrinsic::LIFETIME_END, buffer);
        m.take_name(new, call);
        m.replace_all_uses(call, new);
        m.erase_inst(call);
        self.changed = true;
        Ok(())
    }

    /// An alloca that holds the arguments of `call` after the first `named`.
    fn fill_buffer(&mut self, call: Inst, named: usize) -> Inst {
        let (fields, slots, align) = self.lay_out(call, named);
        let caller = self.m.function_of(call).expect("the call is placed");
        let name = self.free_type_name(&self.m.suffixed(caller, ".vararg"));
        let m = &mut *self.m;
        let ty = m.add_struct(Some(name));
        m.set_struct_body(ty, &fields, true);

        let first = m.insts(m.entry_block(caller)).find(|&it| !m.is_static_alloca(it));
        let (space, loc) = (m.data_layout.alloca_address_space(), m[call].loc);
        let mut b = m.build_at(first.expect("a block has a terminator"));
        b.loc = loc;
        let buffer = b.alloca(ty, space, align, "vararg_buffer");
        b.go_to(call.into());
        mark(&mut b, Intrinsic::LIFETIME_START, buffer);
        for Slot { field, value, copied } in slots {
            let [zero, field] = [0, field].map(|it| b.const_u64(Type::I32, it));
            let place = b.gep(ty, &[buffer.into(), zero, field], Flags::INBOUNDS | Flags::NUW, "");
            match copied.map(|bytes| b.const_u64(Type::I64, bytes)) {
                Some(bytes) => add_transfer(
                    &mut b,
                    call,
                    Intrinsic::MEMCPY,
                    [(place, None), (value, None)],
                    bytes,
                ),
                None => store(&mut b, value, place),
            };
        }
        buffer
    }

    /// The fields of a packed struct, padding included, and the alignment that it needs.
    fn lay_out(&self, call: Inst, named: usize) -> (Vec<Type>, Vec<Slot>, Align) {
        let m = &*self.m;
        let mut largest = m.data_layout.stack_align().unwrap_or(Align::from_log2(0));
        let (mut fields, mut slots, mut end) = (Vec::new(), Vec::new(), 0u64);
        for (index, &value) in m.call_args(call).iter().enumerate().skip(named) {
            let attrs = m.attrs_at(m.call_site(call).attrs, AttrPlace::Param(index));
            let by_value = attrs.ty(AttrKind::ByVal);
            let ty = by_value.or(attrs.ty(AttrKind::ByRef)).unwrap_or(m.ty(value));
            let align = self.slot_align.unwrap_or_else(|| m.abi_align(ty));
            let padding = end.wrapping_neg() % align.bytes();
            fields.extend((padding > 0).then(|| m.array_type(Type::I8, padding)));
            let copied = by_value.map(|it| m.alloc_size(it));
            slots.push(Slot { field: fields.len() as u64, value, copied });
            fields.push(ty);
            (end, largest) =
                (end.wrapping_add(padding).wrapping_add(m.alloc_size(ty)), largest.max(align));
        }
        if fields.is_empty() {
            fields.push(m.array_type(Type::I8, 1));
        }
        (fields, slots, largest)
    }

    fn free_type_name(&mut self, stem: &[u8]) -> Symbol {
        let mut name = self.m.symbol(stem);
        while !self.type_names.insert(name) {
            name = self.m.symbol([stem, format!(".{}", self.next_type_suffix).as_bytes()].concat());
            self.next_type_suffix += 1;
        }
        name
    }

    fn expand_intrinsic(&mut self, intrinsic: Intrinsic, space: u32) {
        let m = &mut *self.m;
        let name = m.intrinsic_name(intrinsic, &[m.ptr_type(space)]);
        let Some(declaration) = m.find_function(name) else { return };
        let calls =
            m.inst_users(declaration).filter(|&it| m.called_function(it) == Some(declaration));
        for call in calls.collect::<Vec<_>>() {
            let (list, function) =
                (m.operand(call, 0), m.function_of(call).expect("the call is placed"));
            if intrinsic == Intrinsic::VA_START {
                let is_expanded = !m.signature(m[function].ty).variadic;
                let Some(buffer) = m.args(function).next_back().filter(|_| is_expanded) else {
                    continue;
                };
                store(&mut m.build_at(call), buffer.into(), list);
            } else if intrinsic == Intrinsic::VA_COPY {
                let bytes = m.const_u64(Type::I32, m.alloc_size(m.ptr_type(0)));
                add_transfer(
                    m,
                    call,
                    Intrinsic::MEMCPY,
                    [(list, None), (m.operand(call, 1), None)],
                    bytes,
                );
            }
            m.erase_inst(call);
            self.changed = true;
        }
        if m.is_unused(declaration) {
            m.erase_global(declaration);
            self.changed = true;
        }
    }
}

fn space_of(m: &Module, pointer: Value) -> u32 {
    m.address_space(m.ty(pointer)).unwrap_or(0)
}

/// The type with a `va_list` in place of `...`.
fn with_list(m: &Module, variadic: Type) -> Type {
    let signature = m.signature(variadic);
    m.function_type(signature.result, &[&signature.params[..], &[m.ptr_type(0)]].concat(), false)
}

fn move_to_fixed_arity(m: &mut Module, old: Function) -> Function {
    let new = declare_like(m, old, with_list(m, m[old].ty), m[old].attrs);
    m.global_mut(new).comdat = m.global(old).comdat;
    m.move_function(new, Some(old));
    m.set_name(new, m.suffixed(old, ".valist"));
    move_body(m, old, new);
    if m.has_body(new) {
        for (from, to) in m.args(old).zip(m.args(new)) {
            m.replace_all_uses(from, to);
            m.set_name(to, m.suffixed(from, ""));
        }
        m.set_name(m.args(new).next_back().expect("the list was added"), "varargs");
    }
    new
}

fn define_wrapper(m: &mut Module, wrapper: Function, fixed: Function) {
    let (entry, list_ty) = (m.add_block(wrapper, "entry", None), m.ptr_type(0));
    let (space, align) = (m.data_layout.alloca_address_space(), m.preferred_align(list_ty));
    let (access, mut args) = (
        Access::simple(m.abi_align(list_ty)),
        m.args(wrapper).map(Value::from).collect::<Values>(),
    );
    let b = &mut m.build_at(Position::End(entry));
    let list = b.alloca(list_ty, space, align, "va_start");
    mark(b, Intrinsic::LIFETIME_START, list);
    mark(b, Intrinsic::VA_START, list);
    args.push(b.load(list_ty, list.into(), access, "").into());
    let result = b.call(fixed, &args, "");
    mark(b, Intrinsic::VA_END, list);
    mark(b, Intrinsic::LIFETIME_END, list);
    let result = (b.ty(result) != Type::VOID).then_some(result.into());
    b.ret(result);
}

fn mark(b: &mut Builder, intrinsic: Intrinsic, alloca: Inst) {
    let ty = b.ty(alloca);
    b.call_intrinsic(intrinsic, &[ty], &[alloca.into()], "");
}

fn store(b: &mut Builder, value: Value, place: Value) -> Inst {
    let align = b.abi_align(b.ty(value));
    b.store(value, place, Access::simple(align))
}
