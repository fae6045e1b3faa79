//! Rules for the loads and stores that take a mask of lanes.

use wavepass_analysis::tracking::is_dereferenceable;
use wavepass_ir::{Access, Align, AttrPlace};

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_lanes::all_lanes;

pub static RULES: Rules = rules! {
    unmask_load,
    unmask_store,
    drop_masked_lanes,
};

/// An ordinary access with the alignment of the current call's argument `index`.
fn access(c: &Combiner, index: usize) -> Access {
    Access::simple(
        c.attrs_at(c.call_site(c.current).attrs, AttrPlace::Param(index))
            .align()
            .unwrap_or(Align::ONE),
    )
}

fn enables_all(c: &Combiner, mask: Value) -> bool {
    c.is_undef_like(mask)
        || c.every_lane(mask, &|lane| c.is_ones(lane) || c.is_undef_or_poison(lane))
}

/// `masked.load(p, mask, x)` → `mask ? load p : x`, if all of it may be read
#[rule]
fn unmask_load(c: &mut Combiner, value: Value) -> Outcome {
    let ty = c.ty(value);
    match value {
        call(MASKED_LOAD, pointer, mask, rest) => {
            let is_whole = enables_all(c, mask);
            (is_whole
                || (!c.is_scalable(ty)
                    && is_dereferenceable(c, pointer, Align::ONE, c.store_size(ty))))
            .then_some(())?;
            let load =
                c.emit_op(Op::Load(access(c, 0)), Flags::empty(), ty, &[pointer], b"unmaskedload");
            c.copy_metadata(load, c.current);
            Some(Replaced(if is_whole { load } else { c.select(mask, load, rest, "") }))
        }
        call(MASKED_GATHER, pointers, splat(-1)) if c.fixed_lanes(ty).is_some() => {
            let pointer = c.splatted(pointers)?;
            let load = c.emit_op(
                Op::Load(access(c, 0)),
                Flags::empty(),
                c.scalar_type(ty),
                &[pointer],
                b"load.scalar",
            );
            Some(Replaced(c.spread_named(load, ty, "broadcast")))
        }
    }
}

/// `masked.store(x, p, all)` → `store x, p`, and a scatter to one address stores its last lane
#[rule]
fn unmask_store(c: &mut Combiner, value: Value) -> Outcome {
    let store = |c: &mut Combiner, data: Value, pointer: Value| {
        let store = c.new_op(Op::Store(access(c, 1)), Flags::empty(), Type::VOID, &[data, pointer]);
        c.copy_metadata(store, c.current);
        Some(Made(store))
    };
    match value {
        call(MASKED_STORE | MASKED_SCATTER, _, _, 0) => Some(Erased),
        call(MASKED_STORE, data, pointer, mask) if enables_all(c, mask) => store(c, data, pointer),
        call(MASKED_SCATTER, data, pointers, imm(mask)) => {
            let pointer = c.splatted(pointers)?;
            let enables_one =
                c.any_lane(mask, |m, lane| m.is_all_ones(lane) || m.is_undef_or_poison(lane));
            if let Some(scalar) = c.splatted(data).filter(|_| enables_one) {
                return store(c, scalar, pointer);
            }
            let last = c.fixed_lanes(c.ty(data)).filter(|_| c.is_all_ones(mask))? - 1;
            let index = c.const_u64(Type::I32, last.into());
            let scalar = c.extract(data, index, "");
            store(c, scalar, pointer)
        }
    }
}

/// The lanes that a constant mask leaves out need not be computed.
#[rule]
fn drop_masked_lanes(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(MASKED_STORE | MASKED_SCATTER, _, _, imm(mask)) => {
            all_lanes(c, mask)?;
            let lanes = c.const_elements(mask)?.into_iter().zip(0..);
            let enabled = lanes
                .filter(|&(lane, _)| !c.is_null(lane))
                .fold(0, |all, (_, place): (_, u32)| all | 1 << place);
            (0..2).find_map(|index| {
                let simpler = c.demand_lanes(c.operand(value, index), enabled, 0).0?;
                c.change(index, simpler)
            })
        }
    }
}
