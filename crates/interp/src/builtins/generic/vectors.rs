//! The generic intrinsics that take vectors as a whole.

use smallvec::smallvec;

use crate::machine::{Action, Manner, Turn, lanewise};
use crate::ops::integer;
use crate::ops::math::Math;
use crate::scalar::Scalars;
use crate::site::Site;
use crate::stop::Stopping;
use crate::{Leaf, Scalar, Stop};

pub fn action(site: Site, name: &str) -> Option<Action> {
    let place = |index| Some(site.m.as_u64(site.operand(index))? as usize);
    Some(match name {
        "vector.reverse" => {
            lanewise(|turn, lane| Ok(turn.arg(0, lane).iter().rev().cloned().collect()))
        }
        "vector.extract" => {
            let start = place(1)?;
            lanewise(move |turn, lane| Ok(turn.arg(0, lane)[start..].into()))
        }
        "vector.insert" => {
            let start = place(2)?;
            lanewise(move |turn, lane| {
                let (mut whole, part) = (Scalars::from(turn.arg(0, lane)), turn.arg(1, lane));
                whole[start..][..part.len()].clone_from_slice(part);
                Ok(whole)
            })
        }
        "stepvector" => {
            let (width, len) = (site.width(), site.shape(site.inst).ok()?.len() as u64);
            lanewise(move |_, _| Ok((0..len).map(|step| Scalar::int(width, step)).collect()))
        }
        "masked.load" | "masked.gather" | "masked.expandload" => {
            let access = Masked::of(site, 0, 2, name)?;
            lanewise(move |turn, lane| {
                let mut values = Scalars::from(turn.arg(2, lane));
                for (index, pointer, manner) in access.enabled(turn, lane)? {
                    values[index] = turn.load(lane, &pointer, &[access.element], manner)?.remove(0);
                }
                Ok(values)
            })
        }
        "masked.store" | "masked.scatter" | "masked.compressstore" => {
            let access = Masked::of(site, 1, 0, name)?;
            lanewise(move |turn, lane| {
                for (index, pointer, manner) in access.enabled(turn, lane)? {
                    let value = [turn.arg(0, lane)[index].clone()];
                    turn.store(lane, &pointer, &[access.element], &value, manner)?;
                }
                Ok(Scalars::new())
            })
        }
        _ => reduction(site, name.strip_prefix("vector.reduce.")?)?,
    })
}

/// An access whose mask follows its pointer among the operands.
struct Masked {
    pointer: usize,
    element: Leaf,
    manner: Manner,
    is_contiguous: bool,
    /// Whether the enabled lanes lie side by side.
    is_packed: bool,
}

impl Masked {
    fn of(site: Site, pointer: usize, data: usize, name: &str) -> Option<Self> {
        let element = *site.shape(site.operand(data)).ok()?.first()?;
        let attributes = site.m.call_attrs(site.inst, wavepass_ir::AttrPlace::Param(pointer));
        let align = attributes.iter().find_map(|set| set.align()).map_or(1, |it| it.bytes());
        let manner = Manner::plain(site.space(pointer), align);
        let is_contiguous = !matches!(name, "masked.gather" | "masked.scatter");
        let is_packed = matches!(name, "masked.expandload" | "masked.compressstore");
        element.width.is_multiple_of(8).then_some(Self {
            pointer,
            element,
            manner,
            is_contiguous,
            is_packed,
        })
    }

    fn enabled(&self, turn: &Turn, lane: u32) -> Stopping<Vec<(usize, Scalar, Manner)>> {
        let (pointers, mut accesses) = (turn.arg(self.pointer, lane), Vec::new());
        for (index, bit) in turn.arg(self.pointer + 1, lane).iter().enumerate() {
            Stop::unless_defined("a masked access whose mask is", bit)?;
            let place = if self.is_packed { accesses.len() } else { index };
            let offset = place as i64 * self.element.bytes() as i64;
            let (pointer, manner) = match self.is_contiguous {
                true => (pointers[0].offset_by(offset), Manner { align: 1, ..self.manner }),
                false => (pointers[index].clone(), self.manner),
            };
            accesses.extend(bit.bits.is_one().then_some((index, pointer, manner)));
        }
        Ok(accesses)
    }
}

fn reduction(site: Site, operation: &str) -> Option<Action> {
    let floats = site.floats(site.inst);
    type Combine = Box<dyn Fn(&Scalar, &Scalar) -> Scalar>;
    let combine: Combine = match integer::by_name(operation) {
        Some(compute) => Box::new(move |a, b| Scalar::derived(compute(&a.bits, &b.bits), &[a, b])),
        None => {
            let (math, _) = Math::named(operation)?;
            Box::new(move |a, b| floats.apply(math, &[a, b]))
        }
    };
    // A start value, where there is one, is the first operand.
    Some(lanewise(move |turn, lane| {
        let all = (0..turn.operands.args.len()).flat_map(|index| turn.arg(index, lane)).cloned();
        Ok(all
            .reduce(|total, next| combine(&total, &next))
            .map_or_else(Scalars::new, |total| smallvec![total]))
    }))
}
