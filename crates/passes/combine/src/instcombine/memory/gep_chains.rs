//! Rules for a `getelementptr` whose base is another.

use wavepass_analysis::tracking::{GepIndex, constant_gep_offset, gep_indices};

use crate::instcombine::prelude::*;

/// What holds of one offset that is the sum of two with these flags.
fn flags_of_sum(flags: Flags) -> Flags {
    if flags.contains(Flags::INBOUNDS) { flags } else { flags - Flags::NUSW }
}

/// `gep phi(gep p, i; gep p, j), k` → `gep (gep p, phi(i, j)), k`
#[rule]
pub fn sink_merged_addresses(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(_, phi(phi), ..) => {
            let entries: Vec<_> = c.incoming(phi).collect();
            let first =
                entries.first()?.0.as_inst().filter(|&first| matches!(c[first].op, Op::Gep(_)))?;
            let (mut operands, mut flags, mut varying) =
                (Values::from_slice(c.operands(first)), Flags::all(), None);
            for &(entry, _) in &entries {
                let other = entry
                    .as_inst()
                    .filter(|&other| entry != address && c[other].op == c[first].op)?;
                (c.operands(other).len() == operands.len()).then_some(())?;
                for (place, (&a, &b)) in operands.iter().zip(c.operands(other)).enumerate() {
                    // As in LLVM, one entry alone may differ from the first.
                    (a == b || (c.ty(a) == c.ty(b) && varying.replace(place).is_none()))
                        .then_some(())?;
                }
                flags &= c[other].flags;
            }
            if let Some(place) = varying {
                let is_field = place > 0
                    && matches!(
                        gep_indices(c, first.into()).nth(place - 1),
                        Some(GepIndex::Field(_))
                    );
                (c.has_one_use(phi) && !is_field).then_some(())?;
                let parts: Vec<_> =
                    entries.iter().map(|&(entry, from)| (c.operand(entry, place), from)).collect();
                operands[place] = c.new_phi_of(c.ty(operands[place]), &parts);
                c.at(phi, |c| c.place(operands[place], ""));
            }
            let merged = c.new_copy(first, &operands).into();
            c.set_flags(merged, flags);
            c.place_before(merged, c.first_insertion_point(c.block_of(c.current)).next_inst()?);
            c.change(0, merged)
        }
    }
}

/// `gep T, (p + c1), x + c2` → `gep T, (p + c3), x`
#[rule]
pub fn move_addend_to_base(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, inner @ gep(bytes, base, int(first)), index @ sum(x, int(second)))
            if bytes == Type::I8 && first.bits() == second.bits() && c.ty(base) == c.ty(inner) =>
        {
            let total = ApInt::new(first.bits(), c.alloc_size(source)).mul(&second).add(&first);
            (total.is_zero() || (c.has_one_use(inner) && c.has_one_use(index))).then_some(())?;
            let shared = c.flags(address) & c.flags(inner);
            let is_unsigned = shared.contains(Flags::NUW)
                && c.flags(index).intersects(Flags::NUW | Flags::DISJOINT);
            let flags = if is_unsigned { flags_of_sum(shared) } else { Flags::empty() };
            let total = c.const_ap_int(total);
            let moved = c.gep(Type::I8, flags, &[base, total], b"");
            c.make_op(Op::Gep(source), flags, c.ty(address), &[moved, x])
        }
    }
}

/// `(p + c1 + x) + c2` → `(p + x) + (c1 + c2)`
#[rule]
pub fn join_constant_offsets(c: &mut Combiner, gep: Value) -> Outcome {
    match gep {
        gep(_, gep(_, _, ..), ..) => {
            let offset_of = |c: &Combiner, gep| {
                constant_gep_offset(c, gep).filter(|_| c.has_plain_indices(gep))
            };
            let outer = offset_of(c, gep)?;
            let (mut skipped, mut inner, mut flags) =
                (Values::new(), c.operand(gep, 0), Flags::all());
            let offset = loop {
                is!(c, inner, once(gep(_, _, ..)) if !inner.is_constant() && inner != gep)
                    .then_some(())?;
                flags &= c.flags(inner);
                match offset_of(c, inner) {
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
pub fn join_indices(c: &mut Combiner, address: Value) -> Outcome {
    match address {
        gep(source, inner @ gep(outer, base, ..), ..)
            if base != address && c.operands(address).len() > 1 =>
        {
            let (front, back) = (
                Values::from_slice(c.operands(inner)),
                Values::from_slice(&c.operands(address)[1..]),
            );
            let GepIndex::Element { index, .. } = gep_indices(c, inner).last()? else {
                return None;
            };
            (c.gep_element_type(outer, &front[1..]) == Some(source)
                && c.ty(index) == c.ty(back[0]))
            .then_some(())?;
            let total =
                c.simplified(Op::Binary(Add), Flags::empty(), c.ty(index), &[back[0], index])?;
            let operands = [&front[..front.len() - 1], &[total], &back[1..]].concat();
            let flags = flags_of_sum(c.flags(address) & c.flags(inner));
            (operands[1..].iter().filter(|&&index| !c.is_null(index)).count() <= 1)
                .then(|| Replaced(c.gep(outer, flags, &operands, b"")))
        }
    }
}
