//! Narrows buffer and image accesses to the channels that matter.

use wavepass_ir::POISON_LANE;
use wavepass_target::Feature;

use super::images::Image;
use super::waves::is_legal;
use super::{call_again, gpu};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes::{Lanes, all_lanes};
use Intrinsic as I;

fn members(lanes: Lanes) -> Vec<u32> {
    (0..Lanes::BITS).filter(|lane| lanes >> lane & 1 != 0).collect()
}

/// The lanes from the first to the highest of `lanes`.
fn up_to_last(lanes: Lanes) -> Lanes {
    Lanes::MAX >> lanes.leading_zeros()
}

/// The type that holds just these lanes of `vector`.
fn narrow_type(c: &Combiner, vector: Value, lanes: Lanes) -> Type {
    let lane = c.scalar_type(c.ty(vector));
    if lanes.count_ones() == 1 { lane } else { c.vector_type(lane, lanes.count_ones()) }
}

/// These lanes of `vector`, as a scalar if there is one.
fn gather(c: &mut Combiner, vector: Value, lanes: &[u32]) -> Value {
    let &[only] = lanes else { return c.shuffle(vector, None, lanes) };
    let index = c.const_u64(Type::I64, only.into());
    c.extract(vector, index, "")
}

/// A vector like `like`, with the parts of `narrow` in `lanes`.
fn scatter(c: &mut Combiner, narrow: Value, lanes: Lanes, like: Value) -> Option<Value> {
    if lanes.count_ones() == 1 {
        let blank = c.poison_like(like);
        return Some(c.insert(blank, narrow, lanes.trailing_zeros()));
    }
    let mut mask = vec![POISON_LANE; c.fixed_lanes(c.ty(like))? as usize];
    members(lanes).into_iter().zip(0..).for_each(|(lane, from)| mask[lane as usize] = from);
    Some(c.shuffle(narrow, None, &mask))
}

/// Clears the channels of an image's mask that fill other lanes than `wanted`. Gives those left.
fn mask_channels(c: &mut Combiner, mask: &mut Value, wanted: Lanes) -> Option<Lanes> {
    let channels = members(c.as_u64(*mask).map(|mask| mask & 0xf).filter(|&mask| mask != 0)?);
    let lanes = wanted & ((1 << channels.len()) - 1);
    let kept = members(lanes).into_iter().map(|lane| 1 << channels[lane as usize]).sum();
    *mask = c.const_u64(Type::I32, kept);
    Some(lanes)
}

/// `store.format(<x, y, 0, 0>)` → `store.format(<x, y>)`, where the processor fills in the rest
#[rule]
pub fn drop_default_channels(c: &mut Combiner, call: Value) -> Outcome {
    let (intrinsic, is_image) =
        (c.called_intrinsic(call)?, Image::of(c, call).is_some_and(|image| image.has("store")));
    let is_buffer = matches!(
        intrinsic,
        I::AMDGCN_RAW_BUFFER_STORE_FORMAT
            | I::AMDGCN_STRUCT_BUFFER_STORE_FORMAT
            | I::AMDGCN_RAW_TBUFFER_STORE
            | I::AMDGCN_STRUCT_TBUFFER_STORE
    );
    let mut args = (is_image || is_buffer).then(|| Values::from_slice(c.call_args(c.current)))?;
    let (data, all, gpu) = (args[0], all_lanes(c, args[0])?, gpu(c)?);
    let default = match gpu.has(Feature::DEFAULT_COMPONENT_BROADCAST) {
        true => c.scalar_in_lane(data, 0),
        false => Some(
            gpu.has(Feature::DEFAULT_COMPONENT_ZERO).then(|| c.null(c.scalar_type(c.ty(data))))?,
        ),
    };
    let mut lanes = all;
    let sources = find!(c, data, shuffle(mask, _, _) if gpu.has(Feature::DEFAULT_COMPONENT_BROADCAST) => c.mask(mask));
    let mut is_default = |lane: u32| match &sources {
        Some(sources) => [sources[0], POISON_LANE].contains(&sources[lane as usize]),
        None => c
            .scalar_in_lane(data, lane.into())
            .is_some_and(|last| Some(last) == default || c.is_undef_or_poison(last)),
    };
    while lanes > 1 && is_default(lanes.ilog2()) {
        lanes >>= 1;
    }
    if is_image {
        lanes = mask_channels(c, &mut args[1], lanes)?;
    }
    if lanes == all {
        c.set(call, 1, args[1]);
        return None;
    }
    args[0] = gather(c, data, &members(lanes));
    call_again(c, call, intrinsic, Type::VOID, &args)?;
    Some(Erased)
}

/// What stands for `call` if only the lanes `wanted` of its result are read.
pub fn demand_lanes(c: &mut Combiner, call: Value, wanted: Lanes) -> Option<Value> {
    let (inst, all) = (call.as_inst()?, all_lanes(c, call)?);
    let intrinsic = c.called_intrinsic(call).filter(|_| gpu(c).is_some())?;
    let mut args = Values::from_slice(c.call_args(inst));
    let span = up_to_last(wanted) & Lanes::MAX << wanted.trailing_zeros();
    c.at(inst, |c| {
        let lanes = match intrinsic {
            I::AMDGCN_READFIRSTLANE => return read_fewer_lanes(c, call, wanted, span),
            _ if all == 1 => return None,
            // Three lanes would be widened to four again.
            I::AMDGCN_S_BUFFER_LOAD if span == 0b1110 => 0b1111,
            I::AMDGCN_RAW_BUFFER_LOAD | I::AMDGCN_RAW_PTR_BUFFER_LOAD | I::AMDGCN_S_BUFFER_LOAD => {
                skip_to(c, call, &mut args[1], span)
            }
            I::AMDGCN_STRUCT_BUFFER_LOAD | I::AMDGCN_STRUCT_PTR_BUFFER_LOAD => {
                skip_to(c, call, &mut args[2], span)
            }
            I::AMDGCN_RAW_BUFFER_LOAD_FORMAT
            | I::AMDGCN_RAW_PTR_BUFFER_LOAD_FORMAT
            | I::AMDGCN_RAW_TBUFFER_LOAD
            | I::AMDGCN_RAW_PTR_TBUFFER_LOAD
            | I::AMDGCN_STRUCT_BUFFER_LOAD_FORMAT
            | I::AMDGCN_STRUCT_PTR_BUFFER_LOAD_FORMAT
            | I::AMDGCN_STRUCT_TBUFFER_LOAD
            | I::AMDGCN_STRUCT_PTR_TBUFFER_LOAD => up_to_last(wanted),
            _ => Image::of(c, call)
                .filter(Image::has_channel_mask)
                .and_then(|_| mask_channels(c, &mut args[0], wanted))?,
        };
        if lanes == all {
            c.set(call, 0, args[0]);
            return None;
        } else if lanes == 0 {
            return Some(c.poison_like(call));
        }
        let narrow = call_again(c, call, intrinsic, narrow_type(c, call, lanes), &args)?;
        c.set_flags(narrow, Flags::empty());
        c.set_call_attrs(narrow.as_inst()?, c.call_site(inst).attrs);
        scatter(c, narrow, lanes, call)
    })
}

/// Moves the byte offset of a load to the first of `lanes`, which it returns.
fn skip_to(c: &mut Combiner, load: Value, offset: &mut Value, lanes: Lanes) -> Lanes {
    if lanes & 1 == 0 {
        *offset = c.emit(Add, *offset, i64::from(lanes.trailing_zeros() * c.width(load) / 8));
    }
    lanes
}

/// Narrows a `readfirstlane` to the `span` from the first to the last lane that is `wanted`.
fn read_fewer_lanes(c: &mut Combiner, call: Value, wanted: Lanes, span: Lanes) -> Option<Value> {
    let (ty, first, all) = (narrow_type(c, call, span), span.trailing_zeros(), all_lanes(c, call)?);
    ((span != all || all == 1) && is_legal(c, ty)).then_some(())?;
    let if_wanted =
        |lane: u32, source: u32| if wanted >> lane & 1 == 1 { source } else { POISON_LANE };
    let sources: Vec<u32> = members(span).into_iter().map(|lane| if_wanted(lane, lane)).collect();
    let part = gather(c, c.operand(call, 0), &sources);
    let narrow = c.new_call(I::AMDGCN_READFIRSTLANE, &[ty], &[part], Flags::empty());
    let narrow = c.with_bundles_of(narrow.as_inst()?, call.as_inst()?);
    c.place(narrow, "");
    if sources.len() == 1 {
        return scatter(c, narrow, span, call);
    }
    let mask: Vec<u32> =
        members(all).into_iter().map(|lane| if_wanted(lane, lane.wrapping_sub(first))).collect();
    Some(c.shuffle(narrow, None, &mask))
}
