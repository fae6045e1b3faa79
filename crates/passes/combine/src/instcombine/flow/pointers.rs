//! Rules for phis of pointers, and of integers that only stand for pointers.

use wavepass_ir::{Block, Position};

use crate::instcombine::prelude::*;

/// `ptrtoint phi(inttoptr (ptrtoint p), q)` → `ptrtoint phi(p, q)`
#[rule]
pub fn skip_round_trips(c: &mut Combiner, phi: Value) -> Outcome {
    (c.is_ptr_like(c.ty(phi)) && c.users(phi).all(|user| is!(c, user, ptrtoint(_))))
        .then_some(())?;
    let count = c.operands(phi).len();
    let skip = |index: usize| {
        let pointer = find!(c, c.operand(phi, index), inttoptr(bits @ ptrtoint(p)) if c.ty(p) == c.ty(phi) && c.width(bits) == c.width(p) => p)?;
        c.change(index, pointer)
    };
    (0..count).filter_map(skip).last()
}

/// `phi(cast p, cast p)` → `cast p`
#[rule]
pub fn cast_common_pointer(c: &mut Combiner, phi: Value) -> Outcome {
    let first = *c
        .operands(phi)
        .first()
        .filter(|_| c.is_ptr(c.ty(phi)) && !c.is_eh_pad(c.block_of(c.current)))?;
    let source = Some(c.strip_pointer_casts(first)).filter(|&source| source != first)?;
    let op = if c.ty(source) == c.ty(phi) { BitCast } else { AddrSpaceCast };
    c.operands(phi)
        .iter()
        .all(|&entry| c.strip_pointer_casts(entry) == source)
        .then(|| c.make_cast(op, source))?
}

/// The pointer of type `ty` that `entry` is at the end of `from`, or an integer that can become one.
fn as_pointer(c: &Combiner, entry: Value, from: Block, ty: Type) -> Option<Value> {
    let is_available = |user: Inst| {
        is!(c, user, inttoptr(_))
            && c.ty(user) == ty
            && (c.block_of(user) == from || c.dominators.dominates_block(c, user, from))
    };
    (!entry.is_constant()).then_some(())?;
    find!(c, entry, ptrtoint(pointer) if c.ty(pointer) == ty => pointer)
        .or_else(|| c.inst_users(entry).find(|&user| is_available(user)).map(Value::from))
        .or_else(|| is!(c, entry, phi(_) | once(load(_, _))).then_some(entry))
}

/// `load (inttoptr phi(ptrtoint p, x))` → `load phi(p, inttoptr x)`
#[rule]
pub fn merge_as_pointers(c: &mut Combiner, phi: Value) -> Outcome {
    let (inst, made) = (phi.as_inst()?, c.user(c.sole_use(phi)?));
    let is_address =
        |user: Inst| is!(c, user, load(_, &made) | store(_, _, &made) | gep(_, &made, ..));
    let ty = c.ty(made);
    (is!(c, made, inttoptr(_))
        && c.is_ptr(ty)
        && c.width(made) == c.width(phi)
        && c.inst_users(made).any(is_address))
    .then_some(())?;
    let entries: Vec<_> = c
        .incoming(inst)
        .map(|(entry, from)| Some((as_pointer(c, entry, from, ty)?, from)))
        .collect::<Option<_>>()?;
    let is_twin = |&other: &Inst| {
        c.ty(other) == ty
            && entries.iter().all(|&(entry, from)| c.incoming_value(other, from) == Some(entry))
    };
    let twin = c.phis(c.block_of(inst)).find(is_twin);
    let merged = match twin {
        Some(twin) => twin,
        None => {
            entries
                .iter()
                .any(|&(entry, _)| c.ty(entry) == ty && !is!(c, entry, inttoptr(_)))
                .then_some(())?;
            let (merged, mut casts) = (c.new_phi(ty, entries.len()), Vec::new());
            c.go_to_with(inst, None);
            c.place(merged.into(), c.suffixed(phi, ".ptr"));
            for (entry, from) in entries {
                let known = casts
                    .iter()
                    .find_map(|&(integer, pointer)| (integer == entry).then_some(pointer));
                let pointer = match entry.as_inst().filter(|_| known.is_none() && c.ty(entry) != ty)
                {
                    Some(source) => {
                        let is_phi = c[source].op == Op::Phi;
                        let place: Position = if is_phi {
                            c.first_insertion_point(c.block_of(source))
                        } else {
                            c.next_inst(source)?.into()
                        };
                        c.go_to_with(place, None);
                        c.cast(IntToPtr, entry, ty, c.suffixed(entry, ".ptr"))
                    }
                    None => known.unwrap_or(entry),
                };
                casts.push((entry, pointer));
                c.add_incoming(merged, pointer, from);
            }
            merged
        }
    };
    c.replace(made, merged.into());
    c.erase(made);
    Some(Erased)
}
