//! `argpromotion`: passes what a local function loads through a pointer, in place of the pointer.

mod parts;

use wavepass_analysis::calls::{direct_call_at, direct_calls};
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    Access, Arg, AttrKind, AttrList, AttrPlace, AttrSet, Attribute, DomTree, Flags, Function, Inst,
    MdKind, Module, Op, Position, Type, Value,
};
use wavepass_pipeline::{ComponentVisit, Context, PassEntry, PassResult, Preserved};
use wavepass_target::pass_values_alike;
use wavepass_transform::{
    ALIAS_TAGS, declare_successor, erase_if_dead, move_body, promote_allocas,
};

use self::parts::Part;
use crate::signature::{
    any_param_has, call_instead, has_must_tail_call, is_must_tail, mention_parameter, remark_on,
    without_kinds,
};

const NAME: &str = "argpromotion";

pub const PASS: PassEntry =
    PassEntry::on_components_with(NAME, "ArgumentPromotionPass", &[], |_| Ok(Box::new(run)))
        .describe("Passes what a local function loads through a pointer by value instead");

/// For each parameter, the values that replace it; `None` if it stays.
type Plan = [Option<Vec<Part>>];

fn run(cx: &mut Context, visit: &mut ComponentVisit) -> PassResult {
    let mut changed = false;
    loop {
        let members = visit.functions().to_vec();
        for &old in members.iter() {
            let attrs = cx.module[old].attrs;
            let plan = plan(cx, old, members.len() > 1);
            changed |= cx.module[old].attrs != attrs;
            if plan.iter().any(Option::is_some) {
                let new = promote(cx, old, &plan);
                let callers: Vec<Function> =
                    cx.module.inst_users(new).filter_map(|it| cx.module.function_of(it)).collect();
                visit.replaced(old, new, &callers);
                callers.iter().for_each(|&it| cx.analyses.invalidate(it, &Preserved::cfg()));
                changed = true;
            }
        }
        if members == visit.functions() {
            return Ok(Preserved::functions().if_changed(changed));
        }
    }
}

fn plan(cx: &mut Context, function: Function, is_in_circle: bool) -> Vec<Option<Vec<Part>>> {
    let m = &*cx.module;
    if !m.global(function).linkage.is_local()
        || m.function_has_attr(function, AttrKind::Naked)
        || m.signature(m[function].ty).variadic
        || any_param_has(m, function, AttrKind::InAlloca)
        || any_param_has(m, function, AttrKind::Preallocated)
        || !m.args(function).any(|it| m.is_ptr(m.ty(it)))
        || !m
            .uses(function)
            .all(|slot| direct_call_at(m, slot).is_some_and(|it| !is_must_tail(m, it)))
        || has_must_tail_call(m, function)
    {
        return Vec::new();
    }
    let calls = direct_calls(m, function);
    let callers = || calls.iter().filter_map(|&call| m.function_of(call));
    let is_recursive = is_in_circle || callers().any(|it| it == function);
    let agree = callers().all(|caller| pass_values_alike(m, caller, function));
    let params = m.args(function);
    let for_param = |param: Arg| {
        cx.module.is_ptr(cx.module.ty(param)).then_some(())?;
        drop_struct_return(cx.module, function, param, &calls);
        parts::of(cx, param, &calls, is_recursive).filter(|_| agree)
    };
    params.map(for_param).collect()
}

/// `sret` must be on the first or second parameter, so it could not survive a change to them.
fn drop_struct_return(m: &mut Module, function: Function, param: Arg, calls: &[Inst]) {
    if m.arg_attrs(param).has(AttrKind::StructRet) {
        let place = AttrPlace::Param(m.arg_index(param));
        let edited = |m: &Module, list| {
            m.with_attrs(
                without_kinds(m, list, place, &[AttrKind::StructRet]),
                place,
                [AttrKind::NoAlias.into()],
            )
        };
        m[function].attrs = edited(m, m[function].attrs);
        calls
            .iter()
            .for_each(|&call| m.call_site_mut(call).attrs = edited(m, m.call_site(call).attrs));
    }
}

fn promote(cx: &mut Context, old: Function, plan: &Plan) -> Function {
    let mut types = Vec::new();
    for (param, parts) in cx.module.args(old).zip(plan) {
        let Some(parts) = parts else {
            types.push(cx.module.ty(param));
            continue;
        };
        types.extend(parts.iter().map(|part| part.ty));
        match cx.module.is_unused(param) {
            true => remark_on(cx, old, (NAME, "ArgumentRemoved"), &|m, remark| {
                mention_parameter(m, remark.text("eliminating argument "), param)
            }),
            false => remark_on(cx, old, (NAME, "ArgumentPromoted"), &|m, remark| {
                mention_parameter(m, remark.text("promoting argument "), param)
                    .text(" to pass by value")
            }),
        }
    }
    let m = &mut *cx.module;
    let (ty, attrs) = (
        m.function_type(m.return_type(old), &types, false),
        spread_attributes(m, m[old].attrs, plan),
    );
    let new = declare_successor(m, old, ty, attrs);
    renumber_alloc_size(m, new, plan);
    let widest = types
        .iter()
        .filter(|&&it| m.is_vector(it))
        .map(|&it| m.primitive_bits(it))
        .max()
        .unwrap_or(0);
    widen_legal_vectors(m, new, widest);

    let mut unpassed = Vec::new();
    for call in direct_calls(m, old) {
        m.function_of(call).into_iter().for_each(|caller| widen_legal_vectors(m, caller, widest));
        rewrite_call(m, call, new, plan, &mut unpassed);
    }
    for value in unpassed {
        _ = !m.is_erased(value) && erase_if_dead(m, value);
    }
    move_body(m, old, new);
    let (mut new_params, mut allocas) = (m.args(new), Vec::new());
    for (param, parts) in m.args(old).zip(plan) {
        match parts {
            Some(parts) => allocas.extend(unpack(m, param, parts, &mut new_params)),
            None => new_params.next().into_iter().for_each(|successor| {
                m.replace_all_uses(param, successor);
                m.take_name(successor, param);
            }),
        }
    }
    cx.analyses.invalidate(old, &Preserved::none());
    m.erase_global(old);
    if !allocas.is_empty() {
        let dominators = cx.analysis::<DomTree>(new);
        promote_allocas(cx.module, allocas, &dominators);
    }
    new
}

fn spread_attributes(m: &Module, list: AttrList, plan: &Plan) -> AttrList {
    let mut params = Vec::new();
    for (index, parts) in plan.iter().enumerate() {
        match parts {
            Some(parts) => params.extend(parts.iter().map(|_| AttrSet::EMPTY)),
            None => params.push(m[list].param(index)),
        }
    }
    m.attr_list(m[list].function(), m[list].result(), &params)
}

fn renumber_alloc_size(m: &mut Module, function: Function, plan: &Plan) {
    if let Some(packed) = m.function_attrs(function).int(AttrKind::AllocSize) {
        let moved = |index: u32| match plan.get(..index as usize) {
            Some(before) => before.iter().map(|it| it.as_ref().map_or(1, Vec::len) as u64).sum(),
            None => u64::from(index),
        };
        let packed = moved((packed >> 32) as u32) << 32 | moved(packed as u32);
        m.add_function_attr(function, Attribute::Int(AttrKind::AllocSize, packed));
    }
}

fn widen_legal_vectors(m: &mut Module, function: Function, bits: u64) {
    const KEY: &str = "min-legal-vector-width";
    let number = |text| String::from_utf8_lossy(text).parse().unwrap_or(0u64);
    if m.function_string_attr(function, KEY).is_some_and(|it| number(it) < bits) {
        m.add_function_attr(function, m.string_attribute(KEY, bits.to_string()));
    }
}

fn rewrite_call(m: &mut Module, call: Inst, new: Function, plan: &Plan, unpassed: &mut Vec<Value>) {
    let mut args = Vec::new();
    for (index, parts) in plan.iter().enumerate() {
        let arg = m.operand(call, index);
        match parts {
            None => args.push(arg),
            Some(parts) if parts.is_empty() => unpassed.push(arg),
            Some(parts) => args.extend(parts.iter().map(|part| load_part(m, call, arg, part))),
        }
    }
    let successor =
        call_instead(m, call, new, &args, spread_attributes(m, m.call_site(call).attrs, plan));
    if !m.is_unused(call) {
        m.replace_all_uses(call, successor);
        m.take_name(successor, call);
    }
    m.erase_inst(call);
}

fn load_part(m: &mut Module, call: Inst, pointer: Value, part: &Part) -> Value {
    let (offset, name) =
        (m.const_i64(m.index_type(m.ty(pointer)), part.offset), m.suffixed(pointer, ".val"));
    let mut builder = m.build_at(call).without_folding();
    let address = if part.offset == 0 {
        pointer
    } else {
        builder.gep(Type::I8, &[pointer, offset], Flags::empty(), "")
    };
    let load = builder.load(part.ty, address, Access::simple(part.align), name);
    if let Some(model) = part.certain {
        use MdKind as K;
        m.copy_attachments(load, model, &ALIAS_TAGS);
        m.copy_attachments(
            load,
            model,
            &[K::DEREFERENCEABLE, K::DEREFERENCEABLE_OR_NULL, K::NOUNDEF, K::NONTEMPORAL],
        );
        // Otherwise these would make poison for the other loads of the part too.
        if m.attachment(load, K::NOUNDEF).is_some() {
            m.copy_attachments(load, model, &[K::RANGE, K::NONNULL, K::ALIGN]);
        }
    }
    load.into()
}

/// Stores the next of the `new_params` to an alloca for each part, and points the accesses there.
fn unpack(
    m: &mut Module,
    param: Arg,
    parts: &[Part],
    new_params: &mut dyn Iterator<Item = Arg>,
) -> Vec<Inst> {
    let (mut allocas, mut first) = (Vec::new(), None);
    for (part, value) in parts.iter().zip(new_params) {
        let function = m.function_of(value).expect("a parameter has a function");
        let first = *first.get_or_insert(
            m.first_inst(m.entry_block(function)).expect("a block has a terminator"),
        );
        m.set_name(value, m.suffixed(param, format!(".{}.val", part.offset)));
        let (space, name) = (
            m.data_layout.alloca_address_space(),
            m.suffixed(param, format!(".{}.allc", part.offset)),
        );
        let mut builder = m.build_at(Position::Before(first));
        let alloca = builder.alloca(part.ty, space, part.align, name);
        builder.store(value.into(), alloca.into(), Access::simple(part.align));
        allocas.push(alloca);
    }
    let (mut pending, mut addresses): (Vec<Inst>, _) = (m.inst_users(param).collect(), Vec::new());
    while let Some(user) = pending.pop() {
        if let Op::Gep(_) = m[user].op {
            addresses.push(user);
            pending.extend(m.inst_users(user));
        } else if let Some(pointer) = m.accessed_pointer(user) {
            let offset = strip_constant_offsets(m, pointer, Flags::empty()).1.to_i64();
            let place = parts
                .iter()
                .position(|part| Some(part.offset) == offset)
                .expect("each access has a part");
            m.set_operand(user, m.operands(user).len() - 1, allocas[place]);
        }
    }
    let poison = m.poison(m.ty(param));
    for address in addresses {
        m.replace_all_uses(address, poison);
        m.erase_inst(address);
    }
    m.replace_all_uses(param, poison);
    allocas
}
