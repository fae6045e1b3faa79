//! Rules for `getelementptr`, whose canonical form has one index.

use wavepass_analysis::tracking::{
    GepIndex, constant_gep_offset, dereferenceable_bytes, gep_indices, strip_constant_offsets,
};

use super::prelude::*;

pub fn visit(c: &mut Combiner, gep: Value) -> Option<Value> {
    Some(source_of(c, gep)?).filter(|&source| c.is_ptr(c.ty(gep)) && !c.is_scalable(source))?;
    rules!(c, gep; use_index_type, count_in_bytes, drop_zero_index, split_indices, join_constant_offsets, join_indices,
        undo_exact_shift, infer_inbounds, infer_no_unsigned_wrap, split_sum, offset_constant_arms)
}

fn source_of(m: &Module, value: Value) -> Option<Type> {
    if let Op::Gep(source) = m.op(value)? { Some(source) } else { None }
}

/// What holds of the arithmetic on an index, in a `getelementptr` with these flags.
fn flags_of_index(flags: Flags) -> Flags {
    (flags & Flags::NUW) | if flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::empty() }
}

/// What holds of one offset that is the sum of two with these flags.
fn flags_of_sum(flags: Flags) -> Flags {
    if flags.contains(Flags::INBOUNDS) { flags } else { flags - Flags::NUSW }
}

impl Combiner<'_> {
    /// The element type, the base and the index of a `getelementptr` in canonical form.
    pub fn as_indexing(&self, gep: Value) -> Option<(Type, Value, Value)> {
        let (source, &[base, index]) = (source_of(self, gep)?, self.operands(gep)) else {
            return None;
        };
        let is_plain = self.is_ptr(self.ty(gep)) && self.ty(index) == self.index_type(self.ty(gep));
        (is_plain && !self.is_scalable(source) && self.alloc_size(source) > 0)
            .then_some((source, base, index))
    }

    /// How many bytes such a `getelementptr` adds.
    pub fn byte_offset(&mut self, gep: Value) -> Option<Value> {
        let (source, _, index) = self.as_indexing(gep)?;
        Some(match self.alloc_size(source) as i64 {
            1 => index,
            size => self.emit_named(
                (Mul, flags_of_index(self.flags(gep))),
                index,
                size,
                self.suffixed(gep, ".idx"),
            ),
        })
    }

    fn gep(&mut self, source: Type, flags: Flags, operands: &[Value], name: &[u8]) -> Value {
        self.emit_op(Op::Gep(source), flags, self.ty(operands[0]), operands, name)
    }
}

/// `gep p, i32 x` → `gep p, i64 (sext x)`
fn use_index_type(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (native, flags, mut result) = (c.index_type(c.ty(gep)), c.flags(gep), None);
    for (step, position) in gep_indices(c, gep).zip(1..).collect::<Vec<_>>() {
        let GepIndex::Element { index, stride, .. } = step else { continue };
        if c.ty(index) != native || (stride == 0 && !c.is_zero(index)) {
            let lossless = flags_of_index(flags);
            let index = if stride == 0 {
                c.null(native)
            } else {
                c.cast((c.resizing(index, native, true), lossless), index, native, "")
            };
            result = c.set(gep, position, index);
        }
    }
    result
}

/// `gep float, p, 2` → `gep i8, p, 8`, and the same for an index that is itself scaled
fn count_in_bytes(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (source, flags) = (source_of(c, gep).filter(|&source| source != Type::I8)?, c.flags(gep));
    let offset = match (constant_gep_offset(c, gep), c.operands(gep)) {
        (Some(offset), _) => c.const_ap_int(offset),
        (None, &[_, index]) if is!(c, index, (once (either (mul _ [c]) (shl _ [c])))) => {
            let lossless = flags_of_index(flags);
            c.emit_named(
                (Mul, lossless),
                index,
                c.alloc_size(source) as i64,
                c.suffixed(gep, ".idx"),
            )
        }
        _ => return None,
    };
    Some(c.gep(Type::I8, flags, &[c.operand(gep, 0), offset], b""))
}

/// `gep [4 x T], p, 0, i` → `gep T, p, i`, and `gep T, p, i, 0` → `gep T, p, i`
fn drop_zero_index(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (mut source, mut operands) = (source_of(c, gep)?, Values::from_slice(c.operands(gep)));
    if operands.len() > 2 && c.is_null(*operands.last()?) {
        operands.pop();
    } else {
        (operands.len() > 2 && c.is_null(operands.remove(1)) && c.as_struct(source).is_none())
            .then_some(())?;
        source = c.element_type(source, 0)?;
    }
    Some(c.gep(source, c.flags(gep), &operands, b""))
}

/// `gep T, p, i, j` → `gep T, (gep T, p, i), 0, j`
fn split_indices(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (source, flags, operands) =
        (source_of(c, gep)?, c.flags(gep), Values::from_slice(c.operands(gep)));
    let (front, back) =
        operands.split_at((1..operands.len()).filter(|&index| !c.is_null(operands[index])).nth(1)?);
    let inner = c.gep_element_type(source, &front[1..])?;
    let (base, zero) =
        (c.gep(source, flags, front, &c.suffixed(gep, ".split")), c.int(operands[1], 0));
    Some(c.new_op(Op::Gep(inner), flags, c.ty(gep), &[&[base, zero], back].concat()))
}

/// `(p + c1 + x) + c2` → `(p + x) + (c1 + c2)`
fn join_constant_offsets(c: &mut Combiner, gep: Value) -> Option<Value> {
    let outer = constant_gep_offset(c, gep)?;
    let (mut skipped, mut inner, mut flags) = (Values::new(), c.operand(gep, 0), Flags::all());
    let offset = loop {
        inner
            .as_inst()
            .and(source_of(c, inner))
            .filter(|_| c.has_one_use(inner) && inner != gep)?;
        flags &= c.flags(inner);
        match constant_gep_offset(c, inner) {
            Some(offset) => break offset,
            None => skipped.push(inner),
        }
        inner = c.operand(inner, 0);
    };
    let flags = if flags.contains(Flags::NUW) { flags_of_sum(flags) } else { Flags::empty() };
    c.set(*skipped.last()?, 0, c.operand(inner, 0));
    skipped.iter().for_each(|&between| c.set_flags(between, flags));
    let total = c.const_ap_int(offset.add(&outer));
    Some(c.gep(Type::I8, flags_of_sum(flags & c.flags(gep)), &[skipped[0], total], b""))
}

/// `gep T, (gep T, p, i), j` → `gep T, p, i + j`, if the sum simplifies
fn join_indices(c: &mut Combiner, gep: Value) -> Option<Value> {
    let &[inner, second] = c.operands(gep) else { return None };
    let source = source_of(c, gep).filter(|&source| source_of(c, inner) == Some(source))?;
    let &[base, first] = c.operands(inner) else { return None };
    let total = (c.ty(first) == c.ty(second) && base != gep)
        .then(|| c.simplified(Op::Binary(Add), Flags::empty(), c.ty(first), &[second, first]))??;
    Some(c.gep(source, flags_of_sum(c.flags(gep) & c.flags(inner)), &[base, total], b""))
}

/// `gep float, p, x >>exact n` → `gep i8, p, x >>exact (n - 2)`
fn undo_exact_shift(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (size, &[base, index]) = (c.alloc_size(source_of(c, gep)?), c.operands(gep)) else {
        return None;
    };
    let ([x], [amount]) =
        find_ints!(c, index, (exact (shr x [n]))).filter(|_| size > 1 && size.is_power_of_two())?;
    let offset = match amount.to_u32()?.checked_sub(size.ilog2())? {
        0 => x,
        rest => c
            .as_binary(index)
            .filter(|_| c.has_one_use(index))
            .map(|(op, ..)| c.emit((op, Flags::EXACT), x, i64::from(rest)))?,
    };
    Some(c.new_op(Op::Gep(Type::I8), c.flags(gep), c.ty(gep), &[base, offset]))
}

/// `gep p, x + y` → `gep (gep p, x), y`, also through the extension of a sum with a constant
fn split_sum(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (source, &[base, index]) = (source_of(c, gep)?, c.operands(gep)) else { return None };
    let (sum, x, y) = match find!(c, index, (once (sum x y))) {
        Some([x, y]) => (index, x, y),
        None => {
            let [sum, x, y] = find!(c, index, (once (either (sext (as s (sum x (imm y)))) (nneg (zext (as s (sum x (imm y))))))))?;
            (c.flags(sum).intersects(Flags::NSW | Flags::DISJOINT) && c.has_one_use(sum))
                .then_some((sum, x, y))?
        }
    };
    let is_unsigned =
        c.flags(sum).intersects(Flags::NUW | Flags::DISJOINT) && c.has_flags(gep, Flags::NUW);
    let flags = if is_unsigned { c.flags(gep) } else { Flags::empty() };
    let x = c.cast(SExt, x, c.ty(index), "");
    let first = c.gep(source, flags, &[base, x], b"");
    let y = c.cast(SExt, y, c.ty(index), "");
    Some(c.gep(source, flags, &[first, y], b""))
}

/// `gep p, c` → `gep inbounds p, c`, if that lies within the object
fn infer_inbounds(c: &mut Combiner, gep: Value) -> Option<Value> {
    let own = constant_gep_offset(c, gep).filter(|_| !c.has_flags(gep, Flags::INBOUNDS))?;
    let (base, offset) = strip_constant_offsets(c, c.operand(gep, 0), Flags::INBOUNDS);
    let (size @ 1.., false) = dereferenceable_bytes(c, base) else { return None };
    let total = offset.add(&own);
    (!total.is_negative() && total.limited(u64::MAX) <= size).then(|| {
        c.new_op(
            Op::Gep(source_of(c, gep).unwrap_or(Type::I8)),
            Flags::INBOUNDS,
            c.ty(gep),
            &Values::from_slice(c.operands(gep)),
        )
    })
}

/// `gep nusw p, i` → `gep nusw nuw p, i`, if `i` is not negative
fn infer_no_unsigned_wrap(c: &mut Combiner, gep: Value) -> Option<Value> {
    let is_candidate = c.has_flags(gep, Flags::NUSW) && !c.has_flags(gep, Flags::NUW);
    (is_candidate && c.operands(gep)[1..].iter().all(|&index| c.facts().is_non_negative(index)))
        .then(|| c.add_flags(gep, Flags::NUW))?
}

/// `gep (p ? @a : @b), c` → `p ? gep @a, c : gep @b, c`
fn offset_constant_arms(c: &mut Combiner, gep: Value) -> Option<Value> {
    let (source, &[select, offset]) = (source_of(c, gep)?, c.operands(gep)) else { return None };
    let (condition, yes, no) = c
        .as_select(select)
        .filter(|found| [found.1, found.2, offset].iter().all(|x| x.is_constant()))?;
    let [yes, no] = [yes, no].map(|arm| c.gep(source, c.flags(gep), &[arm, offset], b""));
    c.new_select(condition, yes, no)
}
