//! Rules for `getelementptr`, whose canonical form has one index.

use wavepass_analysis::tracking::{
    GepIndex, constant_gep_offset, dereferenceable_bytes, gep_indices, strip_constant_offsets,
    underlying_object,
};

use super::gep_chains;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes;

pub static RULES: Rules = rules! {
    keep_scalable_address,
    demanded_lanes::simplify_lanes,
    use_index_type,
    count_in_bytes,
    drop_zero_index,
    use_scalars_for_splats,
    split_indices,
    gep_chains::sink_merged_addresses,
    gep_chains::move_addend_to_base,
    gep_chains::join_constant_offsets,
    gep_chains::join_indices,
    undo_pointer_difference,
    undo_exact_division,
    keep_vector_address,
    infer_inbounds,
    infer_no_unsigned_wrap,
    split_sum,
    offset_constant_arms,
};

/// What holds of the arithmetic on an index, in a `getelementptr` with these flags.
fn flags_of_index(flags: Flags) -> Flags {
    (flags & Flags::NUW) | if flags.contains(Flags::NUSW) { Flags::NSW } else { Flags::empty() }
}

impl Combiner<'_> {
    pub(super) fn gep(
        &mut self,
        source: Type,
        flags: Flags,
        operands: &[Value],
        name: &[u8],
    ) -> Value {
        self.emit_op(Op::Gep(source), flags, self.gep_type(operands), operands, name)
    }

    /// Whether each index is one number, and no vector.
    pub(super) fn has_plain_indices(&self, gep: Value) -> bool {
        self.operands(gep)[1..].iter().all(|&index| self.as_int(index).is_some())
    }
}

/// The other rules are for elements of a fixed size.
#[rule]
fn keep_scalable_address(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, _, ..) if c.is_scalable(source) => Some(Kept),
    }
}

/// The later rules are for one pointer.
#[rule]
fn keep_vector_address(c: &mut Combiner, address: Value) -> Outcome {
    c.is_vector(c.ty(address)).then_some(Kept)
}

/// `gep p, i32 x` → `gep p, i64 (sext x)`
#[rule]
fn use_index_type(c: &mut Combiner, gep: Value) -> Outcome {
    let (scalar, flags, mut result) = (c.index_type(c.scalar_type(c.ty(gep))), c.flags(gep), None);
    for (step, position) in gep_indices(c, gep).zip(1..).collect::<Vec<_>>() {
        let GepIndex::Element { index, stride, .. } = step else { continue };
        let native = c.with_scalar_type(c.ty(index), scalar);
        if c.ty(index) != native || (stride == 0 && !c.is_zero(index)) {
            let resizing = match c.resizing(index, native, true) {
                SExt if flags.contains(Flags::NUSW | Flags::NUW) => (ZExt, Flags::NNEG),
                op => (op, flags_of_index(flags)),
            };
            let index =
                if stride == 0 { c.null(native) } else { c.cast(resizing, index, native, "") };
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
        gep(source, base, ..) if source != Type::I8 && c.has_plain_indices(address) => {
            let offset = c.const_ap_int(constant_gep_offset(c, address)?);
            Some(Replaced(c.gep(Type::I8, flags, &[base, offset], b"")))
        }
        gep(source, base, ..)
            if source != Type::I8 && c.is_ptr(c.ty(address)) && gains_from_bytes(c, address) =>
        {
            let (native, mut total) = (c.index_type(c.ty(address)), None);
            for step in gep_indices(c, address).collect::<Vec<_>>() {
                let offset = match step {
                    GepIndex::Field(0) => continue,
                    GepIndex::Element { index, .. } if c.is_null(index) => continue,
                    GepIndex::Field(offset) => c.const_u64(native, offset),
                    GepIndex::Element { index, stride: 1, .. } => index,
                    GepIndex::Element { index, stride, .. } => c.emit_named(
                        (Mul, flags_of_index(flags)),
                        index,
                        stride as i64,
                        c.suffixed(address, ".idx"),
                    ),
                };
                total = Some(total.map_or(offset, |sum| {
                    c.emit_named(
                        (Add, flags_of_index(flags)),
                        sum,
                        offset,
                        c.suffixed(address, ".offs"),
                    )
                }));
            }
            Some(Replaced(c.gep(Type::I8, flags, &[base, total?], b"")))
        }
    }
}

/// Whether the index is itself scaled, or a constant index can join the constant offset of the base.
fn gains_from_bytes(c: &Combiner, address: Value) -> bool {
    let is_offset = |&index: &Value| c.as_int(index).is_some_and(|index| !index.is_zero());
    is!(c, address, gep(_, _, once(mul(_, int(_)) | shl(_, int(_)))))
        || (is!(c, address, gep(_, base @ gep(_, _, ..), ..) if c.has_plain_indices(base))
            && c.operands(address)[1..].iter().any(is_offset))
}

/// `gep [4 x T], p, 0, i` → `gep T, p, i`, and `gep T, p, i, 0` → `gep T, p, i`
#[rule]
fn drop_zero_index(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, _, ..) if c.operands(address).len() > 2 => {
            let mut operands = Values::from_slice(c.operands(address));
            let is_zero = |index| c.is_null(index) && c.is_int(c.ty(index));
            let source = match operands[..] {
                [.., last] if is_zero(last) => operands.pop().and(Some(source))?,
                _ => {
                    let element =
                        c.element_type(source, 0).or_else(|| c.subtypes(source).next())?;
                    let is_packed =
                        c.is_vector(source) && c.store_size(element) != c.alloc_size(element);
                    (is_zero(operands.remove(1)) && c.as_struct(source).is_none() && !is_packed)
                        .then_some(element)?
                }
            };
            Some(Replaced(c.gep(source, c.flags(address), &operands, b"")))
        }
    }
}

/// `gep (splat p), (splat i)` → `splat (gep p, i)`
#[rule]
fn use_scalars_for_splats(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, _, ..) if c.is_vector(c.ty(address)) => {
            let mut operands =
                c.fixed_lanes(c.ty(address)).and(Some(Values::from_slice(c.operands(address))))?;
            for operand in &mut operands {
                if c.is_vector(c.ty(*operand)) {
                    *operand = c.splatted(*operand).unwrap_or(*operand);
                }
            }
            (operands[..] != *c.operands(address)).then_some(())?;
            let new = c.gep(source, c.flags(address), &operands, &c.suffixed(address, ""));
            Some(Replaced(c.spread_named(new, c.ty(address), "")))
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
            let (base, zero) = (
                c.gep(source, flags, front, &c.suffixed(gep, ".split")),
                c.null(c.index_type(c.scalar_type(c.ty(gep)))),
            );
            c.make_op(Op::Gep(inner), flags, c.ty(gep), &[&[base, zero], back].concat())
        }
    }
}

/// `p + (q - p)` → `q`, where only the address counts or both lie in one object
#[rule]
fn undo_pointer_difference(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(
            source,
            base,
            sub(cast(PtrToInt | PtrToAddr, target), cast(PtrToInt | PtrToAddr, base)),
        ) if c.alloc_size(source) == 1 && c.ty(target) == c.ty(address) && target != address => {
            let is_same_object = underlying_object(c, base) == underlying_object(c, target);
            let is_whole = c.width(address) == c.scalar_bits(c.index_type(c.ty(address)));
            let is_changed = c.redirect_uses(address, target, |c, slot| match c.op(c.user(slot)) {
                Some(Op::Cast(PtrToAddr)) => true,
                Some(Op::ICmp(_) | Op::Cast(PtrToInt)) if is_whole => true,
                _ => is_same_object,
            });
            Some(if is_changed { Changed } else { Kept })
        }
    }
}

/// `gep float, p, x /exact 12` → `gep i8, p, x /exact 3`, and the same for a shift
#[rule]
fn undo_exact_division(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, base, index @ exact(binary(op @ (LShr | AShr | UDiv | SDiv), x, int(k))))
            if c.alloc_size(source) > 1 =>
        {
            let size = Some(ApInt::new(k.bits(), c.alloc_size(source)))
                .filter(ApInt::is_strictly_positive)?;
            let rest = match op {
                UDiv => k.urem(&size).is_zero().then(|| k.udiv(&size))?,
                SDiv => k
                    .srem(&size)
                    .is_zero()
                    .then(|| k.sdiv(&size))
                    .filter(|rest| !rest.is_all_ones())?,
                _ => ApInt::new(k.bits(), k.to_u32()?.checked_sub(size.exact_log2()?)?.into()),
            };
            let is_gone = if op.is_shift() { rest.is_zero() } else { rest.is_one() };
            let offset = if is_gone {
                x
            } else {
                c.has_one_use(index).then(|| c.emit((op, Flags::EXACT), x, rest))?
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
        gep(source, select @ select(p, constant(yes), constant(no)), offset @ int(_)) => {
            let [yes, no] =
                [yes, no].map(|arm| c.gep(source, c.flags(address), &[arm, offset], b""));
            let result = c.new_op(Op::Select, Flags::empty(), c.ty(address), &[p, yes, no]);
            c.copy_metadata(result, select.as_inst()?);
            Some(Made(result))
        }
    }
}
