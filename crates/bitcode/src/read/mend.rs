//! What LLVM upgrades or drops only in a module that it reads from bitcode.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, AttrList, AttrPlace, Attribute, Function, Inst, Md, MdKind, Module, Op, Type, Value,
    Values, Variable,
};

pub(super) fn module(module: &mut Module, may_have_old_loop_hints: bool) {
    let mut suited = FxHashMap::default();
    for function in module.functions().collect::<Vec<_>>() {
        let (attrs, ty) = (module[function].attrs, module[function].ty);
        module[function].attrs = *suited.entry((attrs, ty)).or_insert_with(|| {
            let signature = module.signature(ty);
            suited_attributes(module, attrs, signature.result, signature.params.iter().copied())
        });
        upgrade_function_attributes(module, function);
    }
    for inst in module.insts_since(0) {
        if module[inst].op.call_site().is_some() {
            mend_call(module, inst, &mut suited);
        }
        if !module.attachments(inst).is_empty() {
            drop_miscounted_weights(module, inst);
            if may_have_old_loop_hints {
                upgrade_loop_hints(module, inst);
            }
        }
    }
    if let Some(options) = module.module_flag("Linker Options") {
        let options = module.md_operands(options).iter().flatten().copied();
        let options: Vec<Md> = options.filter(|&md| module.as_node(md).is_some()).collect();
        module.named_metadata.entry(module.symbol("llvm.linker.options")).or_insert(options);
    }
    for name in ["llvm.global_ctors", "llvm.global_dtors"] {
        let list = module.find_global(name).and_then(|global| global.value().as_variable());
        list.and_then(|list| add_third_fields(module, list, name));
    }
}

/// One alias tag that is invalid takes them all with it.
pub(super) fn drop_invalid_alias_tags(module: &mut Module) {
    if !wavepass_verify::has_valid_alias_tags(module) {
        module.insts_since(0).for_each(|inst| module.set_attachment(inst, MdKind::TBAA, None));
    }
}

/// `list`, without the attributes that do not suit the types of their values.
fn suited_attributes(
    module: &Module,
    mut list: AttrList,
    result: Type,
    params: impl Iterator<Item = Type>,
) -> AttrList {
    let params = params.enumerate().map(|(index, ty)| (AttrPlace::Param(index), ty));
    for (place, ty) in params.chain([(AttrPlace::Return, result)]) {
        let is_unsuited = |attribute: &Attribute| !wavepass_verify::suits(module, attribute, ty);
        if module.attrs_at(list, place).iter().any(is_unsuited) {
            list = module.without_attrs(list, place, is_unsuited);
        }
    }
    list
}

fn mend_call(module: &mut Module, call: Inst, suited: &mut FxHashMap<(AttrList, Type), AttrList>) {
    let site = module.call_site(call);
    let suit = || {
        let args = module.call_args(call).iter().map(|&arg| module.ty(arg));
        suited_attributes(module, site.attrs, module.ty(call), args)
    };
    let mut attrs = match module.signature(site.ty).variadic {
        true => suit(),
        false => *suited.entry((site.attrs, site.ty)).or_insert_with(suit),
    };
    // On a call in an ordinary function, `strictfp` once meant only that it is no library call.
    let is_strict = |function| module.function_has_attr(function, AttrKind::StrictFP);
    if module.call_has_attr(call, AttrKind::StrictFP)
        && !module.function_of(call).is_some_and(is_strict)
        && !module.name(module.callee(call)).starts_with(b"llvm.experimental.constrained.")
    {
        let place = AttrPlace::Function;
        attrs = module.without_attrs(attrs, place, |it| it.kind() == Some(AttrKind::StrictFP));
        attrs = module.with_attrs(attrs, place, [AttrKind::NoBuiltin.into()]);
    }
    if attrs != site.attrs {
        module.call_site_mut(call).attrs = attrs;
    }
}

fn take_string_attribute(module: &mut Module, function: Function, name: &str) -> Option<Vec<u8>> {
    let value = module.function_string_attr(function, name)?.to_vec();
    let name = module.symbol(name);
    let is_named = |it: &Attribute| matches!(*it, Attribute::String { key, .. } if key == name);
    module[function].attrs =
        module.without_attrs(module[function].attrs, AttrPlace::Function, is_named);
    Some(value)
}

fn upgrade_function_attributes(module: &mut Module, function: Function) {
    if let Some(section) = take_string_attribute(module, function, "implicit-section-name") {
        module.global_mut(function).section = (!section.is_empty()).then(|| module.symbol(section));
    }
    if !module.has_body(function)
        || take_string_attribute(module, function, "amdgpu-unsafe-fp-atomics")
            .is_none_or(|value| value != b"true")
    {
        return;
    }
    let on_floats = |&inst: &Inst| matches!(module[inst].op, Op::AtomicRmw(op, _) if op.is_float());
    for atomic in module.function_insts(function).filter(on_floats).collect::<Vec<_>>() {
        let empty = module.md_tuple(&[]);
        for name in [
            "amdgpu.no.fine.grained.host.memory",
            "amdgpu.no.remote.memory.access",
            "amdgpu.ignore.denormal.mode",
        ] {
            module.set_attachment(atomic, module.md_kind(name), Some(empty));
        }
    }
}

fn drop_miscounted_weights(module: &mut Module, inst: Inst) {
    let Some(profile) = module.attachment(inst, MdKind::PROF) else { return };
    let text = |index| module.md_operand(profile, index).and_then(|md| module.md_text(md));
    let wanted = match module[inst].op {
        _ if text(0) != Some(b"branch_weights") => return,
        Op::Br | Op::Switch | Op::IndirectBr => module.successor_count(inst),
        Op::Call(_) => 1,
        Op::Select => 2,
        _ => return,
    };
    if module.md_operands(profile).len() != 1 + usize::from(text(1).is_some()) + wanted {
        module.set_attachment(inst, MdKind::PROF, None);
    }
}

fn upgrade_loop_hints(module: &mut Module, inst: Inst) {
    let Some(id) = module.attachment(inst, MdKind::LOOP) else { return };
    let old = module.md_operands(id).to_vec();
    let new: Vec<_> = old.iter().map(|&hint| renamed_hint(module, hint).or(hint)).collect();
    if new != old {
        let id = module.md_tuple(&new);
        module.set_attachment(inst, MdKind::LOOP, Some(id));
    }
}

fn renamed_hint(module: &mut Module, hint: Option<Md>) -> Option<Md> {
    let mut operands = module.md_tuple_operands(hint?)?.to_vec();
    let name = match module.md_text((*operands.first()?)?)?.strip_prefix(b"llvm.vectorizer.")? {
        b"unroll" => b"llvm.loop.interleave.count".to_vec(),
        rest => [b"llvm.loop.vectorize.", rest].concat(),
    };
    operands[0] = Some(module.md_string(name));
    Some(module.md_tuple(&operands))
}

/// Constructors and destructors once had a priority and a function, but no data.
fn add_third_fields(module: &mut Module, old: Variable, name: &str) -> Option<()> {
    let entry = module.element_type(module[old].ty, 0)?;
    let &[priority, function] = &module.as_struct(entry)?.fields[..] else { return None };
    let entry = module.struct_type(&[priority, function, Type::PTR], false);
    let (no_data, initializer) = (module.null(Type::PTR), module.initializer(old)?);
    let old_entries = module.operands(initializer).to_vec();
    let entries = old_entries.into_iter().map(|old: Value| {
        let mut fields = module.const_elements(old).filter(|fields| fields.len() == 2)?;
        fields.push(no_data);
        Some(module.const_aggregate(entry, &fields))
    });
    let entries: Values = entries.collect::<Option<_>>().filter(|_| module.is_unused(old))?;
    let (ty, linkage) =
        (module.array_type(entry, entries.len() as u64), module.global(old).linkage);
    module.erase_global(old);
    let (new, initializer) =
        (module.add_variable(name, ty, 0), module.const_aggregate(ty, &entries));
    module.set_linkage(new, linkage);
    module.set_initializer(new, Some(initializer));
    Some(())
}
