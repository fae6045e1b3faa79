//! `amdgpu-printf-runtime-binding`: `printf` writes a number for its format and its arguments to a
//! buffer, and the host prints them.

use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    Access, AttrKind, Builder, CallSite, CastOp, Flags, FloatKind, Inst, IntPredicate, Module, Op,
    Position, Triple, Type, Value,
};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::amdgpu::GLOBAL;

use super::abi::{require_amdgpu, run_only_if};

pub const PASS: PassEntry =
    PassEntry::module("amdgpu-printf-runtime-binding", "AMDGPUPrintfRuntimeBindingPass", run)
        .describe("Turns each printf into stores to a buffer that the host prints");

const FORMATS: &str = "llvm.printf.fmts";
const ALLOCATOR: &str = "__printf_alloc";

/// One argument, as it goes into the buffer.
struct Item {
    values: Vec<Value>,
    /// The size that the host is told.
    bytes: u64,
}

fn run(cx: &mut Context) -> PassResult {
    require_amdgpu(cx.module, PASS.name)?;
    let m = &mut *cx.module;
    let is_bound_here = Triple::parse(&m.triple).is_amdgcn() && m.module_flag("openmp").is_none();
    let printf = m.find_function("printf").filter(|&it| is_bound_here && !m.has_body(it));
    let uses = printf.into_iter().flat_map(|it| m.uses(it)).filter(|&it| m.is_callee_use(it));
    let is_plain = |&it: &Inst| matches!(m[it].op, Op::Call(_)) && !m.is_no_builtin(it);
    let calls: Vec<Inst> = uses.filter_map(|it| m.user(it).as_inst()).filter(is_plain).collect();
    for &call in &calls {
        m.named_metadata.entry(m.symbol(FORMATS)).or_default();
        let pointer = m.call_args(call).first().copied();
        match (
            pointer.and_then(|it| constant_text(m, it)),
            pointer.map(|it| m.strip_pointer_casts(it)),
        ) {
            (Some(format), _) => bind(m, call, &format)?,
            (None, Some(it)) if m.is_undef_or_poison(it) || m.is_null(it) => {}
            _ => {
                let text = "printf format string must be a trivially resolved constant string global variable";
                return Err(Message::new(text).at(m.origin(call)));
            }
        }
    }
    for &call in &calls {
        if !m.is_unused(call) {
            let poison = m.poison(m.ty(call));
            m.replace_all_uses(call, poison);
        }
        m.erase_inst(call);
    }
    Ok(Preserved::none().if_changed(!calls.is_empty()))
}

/// The bytes at `pointer`, up to a zero.
fn constant_text(m: &mut Module, pointer: Value) -> Option<Vec<u8>> {
    m.is_ptr(m.ty(pointer)).then_some(())?;
    let (base, start) = strip_constant_offsets(m, pointer, Flags::empty());
    let variable = m.strip_pointer_casts(base).as_variable().filter(|&it| m[it].constant)?;
    let (contents, size) = (m.definitive_initializer(variable)?, m.store_size(m[variable].ty));
    let mut text = Vec::new();
    for offset in start.to_u64().filter(|&it| it <= size)?..size {
        let byte = fold_load_at(m, contents, Type::I8, offset as i64)?;
        match m.as_u64(byte) {
            Some(byte @ 1..) => text.push(byte as u8),
            _ => break,
        }
    }
    Some(text)
}

/// The letter that ends each `%` directive.
fn conversions(format: &[u8]) -> impl Iterator<Item = u8> {
    const LETTERS: &[u8] = b"cdieEfFgGaAosuxXp";
    format.split_inclusive(|it| LETTERS.contains(it)).filter_map(|piece| {
        let signs = piece.iter().rev().skip_while(|&&it| it != b'%').take_while(|&&it| it == b'%');
        piece.last().copied().filter(|it| LETTERS.contains(it) && signs.count() % 2 == 1)
    })
}

fn bind(m: &mut Module, call: Inst, format: &[u8]) -> Result<(), Message> {
    let (given, mut items) = (m.call_args(call).len() - 1, Vec::new());
    for (index, letter) in (1..=given).zip(conversions(format)) {
        let item = Item::new(m, call, index, letter);
        let text = "printf cannot widen this argument to whole words";
        items.push(item.ok_or_else(|| Message::new(text).at(m.origin(call)))?);
    }
    let number = list_format(m, given, &items, format);

    let pointer_type = m.ptr_type(GLOBAL);
    let ty = m.function_type(pointer_type, &[Type::I32], false);
    let allocator = m.find_global(ALLOCATOR).map(|it| it.value()).unwrap_or_else(|| {
        let declared = m.add_function(ALLOCATOR, ty);
        m.add_function_attr(declared, AttrKind::NoUnwind);
        declared.into()
    });
    let bytes = m.const_u64(Type::I32, items.iter().fold(4, |sum, it| it.bytes.wrapping_add(sum)));
    let allocate = Op::Call(CallSite::new(ty));
    let buffer = m
        .build_raw(call)
        .inst(allocate, pointer_type, &[bytes, allocator], "printf_alloc_fn")
        .into();
    let b = &mut m.build_at(call);
    let null = b.null(pointer_type);
    let has_room = b.inst(Op::ICmp(IntPredicate::Ne), Type::I1, &[buffer, null], "");
    if !b.is_unused(call) && b.is_int(b.ty(call)) {
        let has_failed = b.not(has_room.into(), "");
        let result = b.cast(CastOp::SExt, has_failed, b.ty(call), "printf_res");
        b.replace_all_uses(call, result);
    }
    m.split_block(Position::Before(has_room), m.suffixed(m.block_of(call), ".split"));
    let jump = run_only_if(m, has_room.into(), m.next_inst(has_room).unwrap_or(call));

    let b = &mut m.build_raw(jump);
    let start = advance(b, buffer, 0, "PrintBuffID");
    let start = b.inst(Op::Cast(CastOp::BitCast), pointer_type, &[start], "PrintBuffIdCast");
    let number = b.const_u64(Type::I32, number as u64);
    store(b, number, start.into());
    let mut place = advance(b, buffer, 4, "PrintBuffGep");
    let mut values = items.iter().flat_map(|it| &it.values).peekable();
    while let Some(&value) = values.next() {
        store(b, value, place);
        if values.peek().is_some() || items.len() < given {
            place = advance(b, place, b.alloc_size(b.ty(value)), "PrintBuffNextPtr");
        }
    }
    Ok(())
}

fn advance(b: &mut Builder, pointer: Value, bytes: u64, name: &str) -> Value {
    let bytes = b.const_u64(Type::I32, bytes);
    b.gep(Type::I8, &[pointer, bytes], Flags::empty(), name)
}

fn store(b: &mut Builder, value: Value, pointer: Value) {
    b.store(value, pointer, Access::simple(b.abi_align(b.ty(value))));
}

/// Tells the host of a format, and gives its number.
fn list_format(m: &mut Module, given: usize, items: &[Item], format: &[u8]) -> usize {
    let number = m.named_nodes(FORMATS).len() + 1;
    let mut entry = format!("{number}:{given}:").into_bytes();
    items.iter().for_each(|it| entry.extend(format!("{}:", it.bytes).bytes()));
    for &byte in format {
        match b"\x07\x08\x0c\n\r\x0b".iter().position(|&it| it == byte) {
            Some(control) => entry.extend([b'\\', b"abfnrv"[control]]),
            None if byte == b':' => entry.extend(b"\\72"),
            None => entry.push(byte),
        }
    }
    let text = m.md_string(entry);
    let (node, list) = (m.md_tuple(&[Some(text)]), m.symbol(FORMATS));
    m.named_metadata.entry(list).or_default().push(node);
    number
}

impl Item {
    fn new(m: &mut Module, call: Inst, index: usize, letter: u8) -> Option<Self> {
        let mut value = m.operand(call, index);
        let ty = Some(m.ty(value)).filter(|&it| m.is_sized(it))?;
        if !m.alloc_size(ty).is_multiple_of(4) {
            let b = &mut m.build_at(call);
            if b.is_float(ty) {
                value = b.cast(CastOp::BitCast, value, b.int_type(b.scalar_bits(ty)), "");
            }
            let widen = if b"xXuo".contains(&letter) { CastOp::ZExt } else { CastOp::SExt };
            let wide = Some(b.with_scalar_type(ty, Type::I32));
            value = b.cast(
                widen,
                value,
                wide.filter(|&it| b.is_valid_cast(widen, b.ty(value), it))?,
                "",
            );
            b.set_operand(call, index, value);
        }
        if letter == b's' && m.is_ptr(ty) {
            return Some(Self::text(m, value));
        }
        if letter == b'f' && m.is_float(ty) {
            value = as_single(m, value).unwrap_or(value);
        }
        Some(Self { values: vec![value], bytes: m.alloc_size(m.ty(value)) })
    }

    fn text(m: &mut Module, pointer: Value) -> Self {
        let text = constant_text(m, pointer).unwrap_or_else(|| b"???".to_vec());
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &it| all << 8 | u64::from(it));
        let words = text.chunks(4).map(word).chain(text.is_empty().then_some(0xffff_ff00));
        let values = words.map(|it| m.const_u64(Type::I32, it)).collect();
        Self { values, bytes: (text.len() as u64 + 1).next_multiple_of(4) }
    }
}

/// C widens a `float` for `printf`, and the host expects it narrow.
fn as_single(m: &mut Module, value: Value) -> Option<Value> {
    if let Some(number) = m.as_float(value) {
        let (single, _) = number.convert(FloatKind::Float);
        return Some(m.const_float(Type::FLOAT, single));
    }
    let is_widened = m.op(value) == Some(Op::Cast(CastOp::FPExt)) && m.ty(value) == Type::DOUBLE;
    is_widened.then(|| m.operand(value, 0)).filter(|&it| m.ty(it) == Type::FLOAT)
}
