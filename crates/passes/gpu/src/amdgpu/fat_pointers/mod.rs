//! `amdgpu-lower-buffer-fat-pointers`: turns each `ptr addrspace(7)` into a buffer resource and an
//! offset, and each access through one into a buffer intrinsic.
//!
//! | Step | Does |
//! |---|---|
//! | `stored` | A fat pointer in memory becomes an `i160` |
//! | `transfers` | Copies and fills of buffers become loops |
//! | `contents` | Accesses are cut to the types that the intrinsics take |
//! | `retype` | Every fat pointer gets the type `{ ptr addrspace(8), i32 }`. The IR is now invalid. |
//! | `split` | Each operation on such a pair is redone on its parts, which makes it valid again |

mod contents;
mod retype;
mod split;
mod stored;
mod transfers;
mod types;

use wavepass_analysis::Query;
use wavepass_analysis::simplify::simplify_op;
use wavepass_ir::{Builder, Flags, Function, Inst, Module, Op, Position, Type, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};

use self::types::{Form, TypeMap, is_fat};

pub const PASS: PassEntry = PassEntry::module(
    "amdgpu-lower-buffer-fat-pointers",
    "AMDGPULowerBufferFatPointersPass",
    run,
)
.describe(
    "Splits pointers to buffers into a resource and an offset, and calls the buffer intrinsics",
)
.switches(&[&transfers::UNROLL]);

/// What has to be taken apart member by member may have this many.
const MAX_MEMBERS: u64 = 1 << 20;

type Lowered<T = ()> = Result<T, Message>;

fn run(cx: &mut Context) -> PassResult {
    let m = &mut *cx.module;
    let (mut pairs, mut integers) = (TypeMap::new(Form::Pair), TypeMap::new(Form::Integer));
    for variable in m.variables().collect::<Vec<_>>() {
        if is_fat(m, m.ty(variable)) || pairs.changes(m, m[variable].ty) {
            let text =
                "a global variable can neither lie in address space 7 nor hold a pointer to it";
            let hint = "keep a buffer resource (address space 8) in it instead";
            return Err(Message::new(text).with_hint(hint).at(m.origin(variable)));
        }
    }
    let before = m.inst_count();
    expand_fat_constants(m);
    let (mut affected, mut changed) = (Vec::new(), false);
    for function in m.functions().collect::<Vec<_>>() {
        let is_affected =
            pairs.changes(m, m[function].ty) | has_fat_values(m, function, &mut pairs);
        changed |= stored::use_integers(m, function, &mut integers)?;
        transfers::expand(m, function, cx.options)?;
        if is_affected {
            contents::legalize(m, function, cx.host)?;
            affected.push(function);
        }
    }
    changed |= !affected.is_empty() || m.inst_count() != before;
    let (intrinsics, others): (Vec<Function>, Vec<Function>) =
        retype::all(m, &affected, pairs)?.into_iter().partition(|&it| m.has_intrinsic_name(it));
    for function in others {
        split::run(m, function, cx.host)?;
    }
    intrinsics.into_iter().for_each(|it| retype::redeclare(m, it));
    Ok(Preserved::none().if_changed(changed))
}

fn has_fat_values(m: &mut Module, function: Function, pairs: &mut TypeMap) -> bool {
    let values = |inst: Inst| std::iter::once(inst.into()).chain(m.operands(inst).iter().copied());
    let types: Vec<Type> =
        m.function_insts(function).flat_map(values).map(|it: Value| m.ty(it)).collect();
    // The map must see every type: the first to replace a named struct gets the name.
    types.into_iter().fold(false, |found, ty| pairs.changes(m, ty) | found)
}

/// No constant expression can compute the parts of a fat pointer.
fn expand_fat_constants(m: &mut Module) {
    let is_compound = |it: &Value| crate::constant_users::is_compound(m, *it);
    let insts = m.definitions().flat_map(|it| m.function_insts(it));
    let mut pending: Vec<Value> =
        insts.flat_map(|it| m.operands(it)).copied().filter(is_compound).collect();
    let (mut seen, mut fat) = (rustc_hash::FxHashSet::default(), Vec::new());
    while let Some(constant) = pending.pop() {
        if seen.insert(constant) {
            fat.extend(is_fat(m, m.ty(constant)).then_some(constant));
            pending.extend(m.operands(constant).iter().copied().filter(is_compound));
        }
    }
    crate::constant_users::make_instructions(m, fat);
}

/// A builder that simplifies what it is asked to make.
fn build_at(m: &mut Module, position: impl Into<Position>) -> Builder<'_> {
    let mut b = m.build_at(position);
    b.folder = |m, op, flags, ty, operands| {
        let flags = if matches!(op, Op::Gep(_)) { flags } else { Flags::empty() };
        simplify_op(m, op, flags, ty, operands, &Query::default())
    };
    b
}

/// `name`, then `part`, then a number.
fn numbered(name: &[u8], part: &str, number: impl Into<u64>) -> Vec<u8> {
    [name, part.as_bytes(), number.into().to_string().as_bytes()].concat()
}

fn extended(name: &[u8], suffix: &str) -> Vec<u8> {
    [name, suffix.as_bytes()].concat()
}

fn miscompile(effect: &str) -> Message {
    Message::new(format!("{} miscompiles this, as LLVM 22 does: {effect}", PASS.name))
}

fn check_size(m: &Module, access: Inst, ty: Type) -> Lowered {
    if member_count(m, ty) <= MAX_MEMBERS {
        return Ok(());
    }
    Err(Message::new("this value has too many members to be accessed one by one")
        .at(m.origin(access)))
}

fn member_count(m: &Module, ty: Type) -> u64 {
    match m.as_struct(ty) {
        Some(_) => m.subtypes(ty).fold(1, |sum, it| {
            if sum > MAX_MEMBERS { sum } else { sum.saturating_add(member_count(m, it)) }
        }),
        None => m.subtypes(ty).next().map_or(1, |element| {
            m.element_count(ty).unwrap_or(1).saturating_mul(member_count(m, element)).max(1)
        }),
    }
}
