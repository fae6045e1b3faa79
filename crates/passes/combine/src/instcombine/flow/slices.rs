//! Splits a phi of an integer that the target lacks into phis of the parts that are read.

use rustc_hash::FxHashMap;
use wavepass_ir::Arrange;

use crate::instcombine::prelude::*;

/// A `trunc` that reads the bits of one of the phis from `start` up.
#[derive(Clone, Copy)]
struct Cut {
    member: usize,
    start: u32,
    value: Value,
}

/// The phis that `phi` flows into, and their other users, if those all read parts.
fn readers(c: &Combiner, phi: Inst) -> Option<(Vec<Inst>, Vec<Cut>)> {
    const MAX_PHIS: usize = 512;
    let (mut phis, mut cuts, mut member) = (vec![phi], Vec::new(), 0);
    while let Some(&phi) = phis.get(member) {
        let is_plain =
            |&entry: &Value| entry.as_inst().is_none_or(|inst| !c[inst].op.is_terminator());
        (phis.len() < MAX_PHIS && c.operands(phi).iter().all(is_plain)).then_some(())?;
        for user in c.users(phi) {
            if let Some(other) = c.as_phi(user) {
                phis.extend((!phis.contains(&other)).then_some(other));
                continue;
            }
            let (start, value) = match find!(c, user, lshr(_, int(start)) => start) {
                Some(start) => {
                    (start.to_u32().filter(|&bit| bit < start.bits())?, c.user(c.sole_use(user)?))
                }
                None => (0, user),
            };
            cuts.push(is!(c, value, trunc(_)).then_some(Cut { member, start, value })?);
        }
        member += 1;
    }
    Some((phis, cuts))
}

/// `trunc (phi(a, b) >> 8)` → `phi(trunc (a >> 8), trunc (b >> 8))`
#[rule]
pub fn slice_illegal_integer(c: &mut Combiner, phi: Value) -> Outcome {
    c.int_bits(c.ty(phi)).filter(|&bits| !c.data_layout.is_legal_int(bits))?;
    let (phis, mut cuts) = readers(c, phi.as_inst()?)?;
    cuts.arrange_by_key(|cut| (cut.member, cut.start, c.width(cut.value)));
    let (mut slices, mut done) = (FxHashMap::default(), 0);
    while let Some(&Cut { member, start, value }) = cuts.get(done) {
        let (whole, ty) = (phis[member], c.ty(value));
        let slice = *slices.entry((whole, start, ty)).or_insert_with(|| {
            let slice = c.new_phi(ty, c.operands(whole).len());
            c.at(whole, |c| c.place(slice.into(), c.suffixed(whole, format!(".off{start}"))));
            for (entry, from) in c.incoming(whole).collect::<Vec<_>>() {
                let known =
                    c.incoming_value(slice, from).or((entry == whole).then_some(slice.into()));
                let part = known.unwrap_or_else(|| {
                    c.go_to(c.terminator(from));
                    let high = if start == 0 {
                        entry
                    } else {
                        c.emit_named(LShr, entry, start, "extract")
                    };
                    let value = c.cast(Trunc, high, ty, "extract.t");
                    cuts.extend(phis.iter().position(|&other| entry == other).map(|member| Cut {
                        member,
                        start,
                        value,
                    }));
                    value
                });
                c.add_incoming(slice, part, from);
            }
            slice
        });
        c.replace(value, slice.into());
        done += 1;
    }
    let poison = c.poison_like(phi);
    phis[1..].iter().for_each(|&member| c.replace(member.into(), poison));
    Some(Replaced(poison))
}
