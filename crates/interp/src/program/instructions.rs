//! What each instruction does, but for calls and terminators.

use smallvec::smallvec;
use wavepass_ir::{Access, CastOp, Flags, Op, POISON_LANE, RmwOp, Type};

use crate::machine::{
    Action, Change, Gep, Machine, Manner, cast_address, elementwise, fallible, lanewise,
};
use crate::memory::{Request, Scope, Source};
use crate::ops::casts;
use crate::ops::integer::{self, chosen_by};
use crate::ops::math::Math;
use crate::scalar::{Scalars, regroup};
use crate::shape::member;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Scalar, Stop, builtins};

pub fn action(machine: &Machine, site: Site) -> Stopping<Action> {
    let (Site { m, inst }, flags) = (site, site.flags());
    let manner = |pointer, Access { align, ordering, .. }| Manner {
        space: site.space(pointer),
        align: align.bytes(),
        ordering,
    };
    Ok(match m[inst].op {
        Op::Binary(op) => match Math::named(op.keyword()).filter(|_| op.is_float()) {
            Some((math, _)) => {
                let floats = site.floats(inst);
                elementwise(move |operands| floats.apply(math, operands))
            }
            None => fallible(move |_, x| integer::binary(op, flags, x[0], x[1])),
        },
        Op::FNeg => {
            let floats = site.floats(inst);
            elementwise(move |x| floats.with_sign(x[0], |is_negative| !is_negative))
        }
        Op::ICmp(predicate) if let Some(bits) = short_address(site) => elementwise(move |x| {
            integer::compare(predicate, flags, &x[0].resized(bits), &x[1].resized(bits))
        }),
        Op::ICmp(predicate) => elementwise(move |x| integer::compare(predicate, flags, x[0], x[1])),
        Op::FCmp(predicate) => {
            let floats = site.floats(site.operand(0));
            elementwise(move |x| floats.compare(predicate, x[0], x[1]))
        }
        Op::Cast(op) => cast(site, op)?,
        Op::Select => {
            let floats =
                site.float_kind(inst).filter(|_| !flags.is_empty()).map(|_| site.floats(inst));
            elementwise(move |x| {
                let chosen = chosen_by(x[if x[0].bits.is_one() { 1 } else { 2 }].clone(), x[0]);
                floats.map_or_else(|| chosen.clone(), |it| it.checked(chosen.clone(), &[&chosen]))
            })
        }
        Op::Freeze => elementwise(|x| integer::freeze(x[0])),
        Op::Gep(_) => {
            let gep = Gep::of(machine, inst.into())?;
            fallible(move |machine, operands| Ok(gep.apply(&machine.memory, operands)))
        }
        Op::Alloca { ty, align, .. } => allocate(site, ty, align.bytes()),
        Op::Load(access) => {
            let (shape, manner) = (site.shape(inst)?, manner(0, access));
            lanewise(move |turn, lane| {
                turn.load(lane, &turn.scalar(0, lane).clone(), &shape, manner)
            })
        }
        Op::Store(access) => {
            let (shape, manner) = (site.shape(site.operand(0))?, manner(1, access));
            lanewise(move |turn, lane| {
                let (values, pointer) =
                    (Scalars::from(turn.arg(0, lane)), turn.scalar(1, lane).clone());
                turn.store(lane, &pointer, &shape, &values, manner).map(|()| Scalars::new())
            })
        }
        Op::AtomicRmw(op, access) => read_and_modify(site, op, manner(0, access))?,
        Op::CmpXchg { access, .. } => compare_and_exchange(site, manner(0, access))?,
        Op::Fence { .. } => builtins::fence(),
        Op::ExtractValue(path) => {
            let range = member(m, m.ty(site.operand(0)), &m[path]);
            lanewise(move |turn, lane| Ok(turn.arg(0, lane)[range.clone()].into()))
        }
        Op::InsertValue(path) => {
            let range = member(m, m.ty(inst), &m[path]);
            lanewise(move |turn, lane| {
                let mut whole = Scalars::from(turn.arg(0, lane));
                whole[range.clone()].clone_from_slice(turn.arg(1, lane));
                Ok(whole)
            })
        }
        Op::ExtractElement => lanewise(|turn, lane| {
            let (vector, index) = (turn.arg(0, lane), turn.scalar(1, lane));
            let element = vector.get(index.bits.limited(u32::MAX.into()) as usize).cloned();
            Ok(smallvec![chosen_by(
                element.unwrap_or_else(|| Scalar::poison(vector[0].width())),
                index
            )])
        }),
        Op::InsertElement => lanewise(|turn, lane| {
            let (mut vector, index) = (Scalars::from(turn.arg(0, lane)), turn.scalar(2, lane));
            let place = vector.get_mut(index.bits.limited(u32::MAX.into()) as usize);
            let is_outside = place.map(|it| it.clone_from(turn.scalar(1, lane))).is_none();
            Ok(vector.into_iter().map(|it| chosen_by(it.poisoned_if(is_outside), index)).collect())
        }),
        Op::ShuffleVector(mask) => {
            let (mask, width) = (m[mask].to_vec(), site.width());
            lanewise(move |turn, lane| {
                let (first, second) = (turn.arg(0, lane), turn.arg(1, lane));
                let pick = |&index: &u32| match index {
                    POISON_LANE => Scalar::poison(width),
                    _ => first
                        .get(index as usize)
                        .unwrap_or_else(|| &second[index as usize - first.len()])
                        .clone(),
                };
                Ok(mask.iter().map(pick).collect())
            })
        }
        op => return Err(Stop::not_modelled(format!("the instruction '{}'", op.keyword()))),
    })
}

/// The width of the first operand's address, if it is a pointer that holds more than that.
fn short_address(site: Site) -> Option<u32> {
    let (m, layout) = (site.m, &site.m.data_layout);
    let space = m.address_space(m.scalar_type(m.ty(site.operand(0))))?;
    Some(layout.index_bits(space)).filter(|&bits| bits < layout.pointer_bits(space))
}

fn cast(site: Site, op: CastOp) -> Stopping<Action> {
    let (shape, width, flags) = (site.shape(site.inst)?, site.width(), site.flags());
    let (from, to) = (site.floats(site.operand(0)), site.floats(site.inst));
    Ok(match op {
        CastOp::BitCast => lanewise(move |turn, lane| Ok(regroup(turn.arg(0, lane), shape.len()))),
        CastOp::AddrSpaceCast => {
            let space = site.space(0);
            fallible(move |machine, x| cast_address(machine.device, x[0], space, shape[0]))
        }
        CastOp::PtrToInt | CastOp::PtrToAddr => fallible(move |machine, x| {
            Ok(x[0].resized(width).loosened_if(machine.is_placed_freely(x[0])))
        }),
        CastOp::FPTrunc | CastOp::FPExt => {
            elementwise(move |x| casts::float_to_float(from, to, x[0]))
        }
        CastOp::FPToSI | CastOp::FPToUI => elementwise(move |x| {
            casts::float_to_int(from.read(x[0]), x[0], width, op == CastOp::FPToSI, false)
        }),
        CastOp::SIToFP | CastOp::UIToFP => elementwise(move |x| {
            let is_broken = flags.contains(Flags::NNEG) && x[0].bits.is_negative();
            let result = casts::int_to_float(to.kind, x[0], op == CastOp::SIToFP);
            to.checked(result.clone(), &[&result]).poisoned_if(is_broken)
        }),
        _ => elementwise(move |x| casts::resize(op, flags, x[0], width)),
    })
}

/// As in scratch memory, the lanes have a copy each at one address.
fn allocate(site: Site, ty: Type, align: u64) -> Action {
    let (stride, pointer_bits, source) =
        (site.m.alloc_size(ty), site.width(), Source::Value(site.inst.into()));
    Box::new(move |turn| {
        let mut count = 0;
        for lane in turn.active.lanes() {
            count = count.max(turn.settled(0, lane, "an alloca whose size is")?);
        }
        let (size, copies) = (stride.saturating_mul(count), turn.wave.lane_count as u32);
        let object = turn.machine.allocate(Request {
            source,
            scope: Scope::Lane,
            size,
            align,
            copies,
            pointer_bits,
        })?;
        turn.wave.stack.push(object);
        turn.set_all(&Scalar::int(pointer_bits, turn.machine.memory.object(object).address));
        Ok(())
    })
}

fn read_and_modify(site: Site, op: RmwOp, manner: Manner) -> Stopping<Action> {
    let shape = site.shape(site.inst)?;
    let change = Change::named(op.keyword(), site.floats(site.inst))
        .ok_or_else(|| Stop::not_modelled(format!("'atomicrmw {}'", op.keyword())))?;
    Ok(lanewise(move |turn, lane| {
        let (pointer, values) = (turn.scalar(0, lane).clone(), Scalars::from(turn.arg(1, lane)));
        turn.modify(lane, &pointer, &shape, manner, change, &values)
    }))
}

fn compare_and_exchange(site: Site, manner: Manner) -> Stopping<Action> {
    let shape = site.shape(site.operand(1))?;
    Ok(lanewise(move |turn, lane| {
        let operands = [0, 1, 2].map(|index| turn.scalar(index, lane).clone());
        turn.compare_and_exchange(lane, &operands, &shape, manner)
    }))
}

/// The edge has given the phi its value, so only its flags are left to apply.
pub fn phi(site: Site) -> Action {
    if site.flags().is_empty() || site.float_kind(site.inst).is_none() {
        return Box::new(|_| Ok(()));
    }
    let floats = site.floats(site.inst);
    elementwise(move |x| floats.checked(x[0].clone(), x))
}
