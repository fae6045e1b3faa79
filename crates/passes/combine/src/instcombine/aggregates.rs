//! Rules for `extractvalue`.

use wavepass_analysis::ConstantRange;

use super::cases::into_phi;
use super::loads::ALIASING;
use super::prelude::*;

pub fn visit_extract(c: &mut Combiner, extract: Value) -> Option<Value> {
    rules!(c, extract; skip_other_field, split_checked_arithmetic, load_one_field, extract_from_entries)
}

fn path_of(m: &Module, value: Value) -> Option<&[u32]> {
    match m.op(value)? {
        Op::ExtractValue(path) | Op::InsertValue(path) => Some(&m[path]),
        _ => None,
    }
}

/// `extractvalue (insertvalue a, x, 0), 1` → `extractvalue a, 1`
fn skip_other_field(c: &mut Combiner, extract: Value) -> Option<Value> {
    let insert = Some(c.operand(extract, 0))
        .filter(|&whole| matches!(c.op(whole), Some(Op::InsertValue(_))))?;
    let is_elsewhere = path_of(c, insert)?.iter().zip(path_of(c, extract)?).any(|(a, b)| a != b);
    is_elsewhere.then_some(())?;
    Some(c.new_op(c.op(extract)?, Flags::empty(), c.ty(extract), &[c.operand(insert, 0)]))
}

/// `add.with.overflow(x, y).0` → `x + y`, and its flag → a comparison, if the other half is unused
fn split_checked_arithmetic(c: &mut Combiner, extract: Value) -> Option<Value> {
    let call = Some(c.operand(extract, 0)).filter(|&call| c.has_one_use(call))?;
    let (op, signed, x, y) = c.facts().as_checked_arithmetic(call)?;
    if path_of(c, extract)? == [0] {
        return c.new_pair(op, x, y);
    }
    if (op, signed) == (Sub, false) {
        return c.new_pair(Ult, x, y);
    }
    let addend =
        c.int_or_splat(y).filter(|addend| (op, signed) == (Add, false) && !addend.is_zero())?;
    let (predicate, bound, _) = ConstantRange::where_holds(Uge, &addend.neg()).as_comparison();
    c.new_pair(predicate, x, bound)
}

/// `extractvalue (load p), 1` → `load (gep p, 0, 1)`
fn load_one_field(c: &mut Combiner, extract: Value) -> Option<Value> {
    let load = c.operand(extract, 0).as_inst().filter(|&load| {
        matches!(c[load].op, Op::Load(access) if access.is_simple()) && c.has_one_use(load)
    })?;
    let (whole, pointer, ty) =
        (Some(c.ty(load)).filter(|&ty| !c.is_scalable(ty))?, c.operand(load, 0), c.ty(extract));
    let path = [&[0], path_of(c, extract)?].concat();
    let operands: Values = [pointer]
        .into_iter()
        .chain(path.iter().map(|&index| c.const_u64(Type::I32, index.into())))
        .collect();
    c.go_to(load);
    let address = c.emit_op(Op::Gep(whole), Flags::INBOUNDS, c.ty(pointer), &operands, b"");
    let part = c.emit_op(
        Op::Load(wavepass_ir::Access::simple(c.abi_align(ty))),
        Flags::empty(),
        ty,
        &[address],
        b"",
    );
    c.copy_attachments(part.as_inst()?, load, ALIASING);
    Some(part)
}

/// `extractvalue phi(a, b)` → `phi(extractvalue a, extractvalue b)`
fn extract_from_entries(c: &mut Combiner, extract: Value) -> Option<Value> {
    into_phi(c, extract, c.operand(extract, 0))
}
