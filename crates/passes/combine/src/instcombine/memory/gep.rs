//! Rules for `getelementptr`, whose canonical form has one index.

use wavepass_analysis::tracking::{
    GepIndex, constant_gep_offset, dereferenceable_bytes, gep_indices, strip_constant_offsets,
};

use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    keep_vector_address,
    use_index_type,
    count_in_bytes,
    drop_zero_index,
    split_indices,
    join_constant_offsets,
    join_indices,
    undo_exact_shift,
    infer_inbounds,
    infer_no_unsigned_wrap,
    split_sum,
    offset_constant_arms,
};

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
        let (source, base, index) =
            find!(self, gep, gep(source, base, index) => (source, base, index))?;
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

/// The other rules are for one pointer, and for elements of a fixed size.
#[rule]
fn keep_vector_address(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, _, ..) if !c.is_ptr(c.ty(address)) || c.is_scalable(source) => Some(Kept),
    }
}

/// `gep p, i32 x` → `gep p, i64 (sext x)`
#[rule]
fn use_index_type(c: &mut Combiner, gep: Value) -> Outcome {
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
            result = c.change(position, index);
        }
    }
    result
}

/// `gep float, p, 2` → `gep i8, p, 8`, and the same for an index that is itself scaled
#[rule]
fn count_in_bytes(c: &mut Combiner, address: Value) -> Outcome {
    let flags = c.flags(address);
    match address {
        gep(source, base, ..) if source != Type::I8 => {
            let offset = c.const_ap_int(constant_gep_offset(c, address)?);
            Some(Replaced(c.gep(Type::I8, flags, &[base, offset], b"")))
        }
        gep(source, base, index @ once(mul(_, int(_)) | shl(_, int(_)))) if source != Type::I8 => {
            let size = c.alloc_size(source) as i64;
            let offset = c.emit_named(
                (Mul, flags_of_index(flags)),
                index,
                size,
                c.suffixed(address, ".idx"),
            );
            Some(Replaced(c.gep(Type::I8, flags, &[base, offset], b"")))
        }
    }
}

/// `gep [4 x T], p, 0, i` → `gep T, p, i`, and `gep T, p, i, 0` → `gep T, p, i`
#[rule]
fn drop_zero_index(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, _, ..) if c.operands(address).len() > 2 => {
            let mut operands = Values::from_slice(c.operands(address));
            let source = match operands[..] {
                [.., last] if c.is_null(last) => operands.pop().and(Some(source))?,
                _ => (c.is_null(operands.remove(1)) && c.as_struct(source).is_none())
                    .then(|| c.element_type(source, 0))??,
            };
            Some(Replaced(c.gep(source, c.flags(address), &operands, b"")))
        }
    }
}

/// `gep T, p, i, j` → `gep T, (gep T, p, i), 0, j`
#[rule]
fn split_indices(c: &mut Combiner, gep: Value) -> Outcome {
    match gep {
        gep(source, _, ..) => {
            let (flags, operands) = (c.flags(gep), Values::from_slice(c.operands(gep)));
            let (front, back) = operands
                .split_at((1..operands.len()).filter(|&index| !c.is_null(operands[index])).nth(1)?);
            let inner = c.gep_element_type(source, &front[1..])?;
            let (base, zero) =
                (c.gep(source, flags, front, &c.suffixed(gep, ".split")), c.int(operands[1], 0));
            c.make_op(Op::Gep(inner), flags, c.ty(gep), &[&[base, zero], back].concat())
        }
    }
}

/// `(p + c1 + x) + c2` → `(p + x) + (c1 + c2)`
#[rule]
fn join_constant_offsets(c: &mut Combiner, gep: Value) -> Outcome {
    match gep {
        gep(_, gep(_, _, ..), ..) => {
            let outer = constant_gep_offset(c, gep)?;
            let (mut skipped, mut inner, mut flags) =
                (Values::new(), c.operand(gep, 0), Flags::all());
            let offset = loop {
                is!(c, inner, once(gep(_, _, ..)) if !inner.is_constant() && inner != gep)
                    .then_some(())?;
                flags &= c.flags(inner);
                match constant_gep_offset(c, inner) {
                    Some(offset) => break offset,
                    None => skipped.push(inner),
                }
                inner = c.operand(inner, 0);
            };
            let flags =
                if flags.contains(Flags::NUW) { flags_of_sum(flags) } else { Flags::empty() };
            c.set(*skipped.last()?, 0, c.operand(inner, 0));
            skipped.iter().for_each(|&between| c.set_flags(between, flags));
            let total = c.const_ap_int(offset.add(&outer));
            Some(Replaced(c.gep(
                Type::I8,
                flags_of_sum(flags & c.flags(gep)),
                &[skipped[0], total],
                b"",
            )))
        }
    }
}

/// `gep T, (gep T, p, i), j` → `gep T, p, i + j`, if the sum simplifies
#[rule]
fn join_indices(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, inner @ gep(source, base, i), j) if c.ty(i) == c.ty(j) && base != address => {
            let total = c.simplified(Op::Binary(Add), Flags::empty(), c.ty(i), &[j, i])?;
            Some(Replaced(c.gep(
                source,
                flags_of_sum(c.flags(address) & c.flags(inner)),
                &[base, total],
                b"",
            )))
        }
    }
}

/// `gep float, p, x >>exact n` → `gep i8, p, x >>exact (n - 2)`
#[rule]
fn undo_exact_shift(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, base, index @ exact(binary(op @ (LShr | AShr), x, int(amount)))) => {
            let size =
                Some(c.alloc_size(source)).filter(|&size| size > 1 && size.is_power_of_two())?;
            let offset = match amount.to_u32()?.checked_sub(size.ilog2())? {
                0 => x,
                rest => c.has_one_use(index).then(|| c.emit((op, Flags::EXACT), x, rest))?,
            };
            c.make_op(Op::Gep(Type::I8), c.flags(address), c.ty(address), &[base, offset])
        }
    }
}

/// `gep p, c` → `gep inbounds p, c`, if that lies within the object
#[rule]
fn infer_inbounds(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, pointer, ..) if !c.has_flags(address, Flags::INBOUNDS) => {
            let own = constant_gep_offset(c, address)?;
            let (base, offset) = strip_constant_offsets(c, pointer, Flags::INBOUNDS);
            let (size @ 1.., false) = dereferenceable_bytes(c, base) else { return None };
            let (total, operands) = (offset.add(&own), Values::from_slice(c.operands(address)));
            (!total.is_negative() && total.limited(u64::MAX) <= size)
                .then(|| c.make_op(Op::Gep(source), Flags::INBOUNDS, c.ty(address), &operands))?
        }
    }
}

/// `gep nusw p, i` → `gep nusw nuw p, i`, if `i` is not negative
#[rule]
fn infer_no_unsigned_wrap(c: &mut Combiner, gep: Value) -> Outcome {
    let is_candidate = c.has_flags(gep, Flags::NUSW) && !c.has_flags(gep, Flags::NUW);
    (is_candidate && c.operands(gep)[1..].iter().all(|&index| c.facts().is_non_negative(index)))
        .then(|| c.add_flags(Flags::NUW))?
}

/// `gep p, x + y` → `gep (gep p, x), y`, also through the extension of a sum with a constant
#[rule]
fn split_sum(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(
            source,
            base,
            index @ once(
                sum @ sum(x, y)
                | sext(sum @ once(sum(x, imm(y))))
                | nneg(zext(sum @ once(sum(x, imm(y))))),
            ),
        ) if sum == index || c.flags(sum).intersects(Flags::NSW | Flags::DISJOINT) => {
            let is_unsigned = !is!(c, index, sext(_))
                && c.flags(sum).intersects(Flags::NUW | Flags::DISJOINT)
                && c.has_flags(address, Flags::NUW);
            let flags = if is_unsigned { c.flags(address) } else { Flags::empty() };
            Some(Replaced([x, y].into_iter().fold(base, |pointer, term| {
                let term = c.cast(SExt, term, c.ty(index), "");
                c.gep(source, flags, &[pointer, term], b"")
            })))
        }
    }
}

/// `gep (p ? @a : @b), c` → `p ? gep @a, c : gep @b, c`
#[rule]
fn offset_constant_arms(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, select(p, constant(yes), constant(no)), constant(offset)) => {
            let [yes, no] =
                [yes, no].map(|arm| c.gep(source, c.flags(address), &[arm, offset], b""));
            c.make_select(p, yes, no)
        }
    }
}
