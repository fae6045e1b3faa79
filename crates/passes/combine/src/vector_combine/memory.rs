//! Rules that load or store more of a vector, or less.

use wavepass_analysis::alias::Location;
use wavepass_analysis::tracking::{are_loads_watched, pointer_alignment, strip_constant_offsets};
use wavepass_ir::{Access, Align, AttrKind, POISON_LANE};
use wavepass_target::Subtarget;
use wavepass_transform::copy_alias_tags;

use super::tools::one_lane_mask;
use crate::rewriter::prelude::*;

fn load_cost(r: &Rewriter, load: Inst, ty: Type) -> u32 {
    r.costs.load_cost(r, ty, r.address_space(r.ty(r.operand(load, 0))).unwrap_or(0))
}

/// If `value` is a load that may be made wider: it, its alignment and the lanes of a register.
fn widenable(r: &Rewriter, value: Value) -> Option<(Inst, Align, u32)> {
    let (load, align) = find!(r, value, once(load(access, _)) if access.is_simple() => (value.as_inst()?, access.align))?;
    let register =
        if r.costs.target.is_amdgpu() || r.costs.target == Subtarget::Nvptx { 32u32 } else { 128 };
    let bits = r.primitive_bits(r.scalar_type(r.ty(load))) as u32;
    (bits > 0
        && bits.is_multiple_of(8)
        && register.is_multiple_of(bits)
        && !are_loads_watched(r, load)
        && !r.function_has_attr(r.function, AttrKind::SanitizeMemTag))
    .then(|| (load, align, register / bits))
}

/// A load of a `ty` from `pointer`, in the place and the address space of `old`.
fn load_instead(r: &mut Rewriter, old: Inst, ty: Type, pointer: Value, align: Align) -> Value {
    let (align, space) = (align.max(pointer_alignment(r, pointer)), r.ty(r.operand(old, 0)));
    let mut b = r.build_at(old);
    let pointer =
        if b.ty(pointer) == space { pointer } else { b.cast(AddrSpaceCast, pointer, space, "") };
    b.load(ty, pointer, Access::simple(align), "").into()
}

/// `insert(poison, load p, 0)` → `shuffle(load vector p)`, if all of that may be read
#[rule]
pub fn load_whole_register(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        insert(POISON, once(scalar), 0) => {
            let source = find!(r, scalar, extract(vector, 0) => vector).unwrap_or(scalar);
            let ((load, mut align, count), len) = (widenable(r, source)?, r.lanes(value)?);
            let (ty, size) = (r.vector_type(r.ty(scalar), count), r.store_size(r.ty(scalar)));
            let (mut pointer, mut lane) = (r.strip_pointer_casts(r.operand(load, 0)), 0);
            let is_readable =
                |pointer| r.facts().at(load).may_load_before(pointer, ty, Align::ONE, load);
            if !is_readable(pointer) {
                let (base, offset) = strip_constant_offsets(r, pointer, Flags::INBOUNDS);
                let offset = offset.to_u64().filter(|offset| {
                    offset.is_multiple_of(size) && offset / size < count.into() && is_readable(base)
                })?;
                (pointer, lane, align) = (base, (offset / size) as u32, align.at_offset(offset));
            }
            let mask = one_lane_mask(len, lane, 0);
            // Without a target, LLVM takes the building of a vector to be free.
            let moves = if r.costs.target == Subtarget::Other {
                0
            } else {
                1 + u32::from(source != scalar)
            };
            let old = load_cost(r, load, r.ty(load)) + moves * r.costs.lane_cost(r, ty, Some(0));
            let new = load_cost(r, load, ty)
                + if lane == 0 { 0 } else { r.costs.shuffle_cost(r, ty, &mask) };
            let whole = (new <= old).then(|| load_instead(r, load, ty, pointer, align))?;
            let poison = r.poison(ty);
            Some(r.build_at(load).shuffle(whole, poison, &mask, ""))
        }
    }
}

/// `widen (load p)` → `load wide p`, if all of that may be read
#[rule]
pub fn load_padding(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        shuffle(mask, a, b) if r.lanes(a)? < r.lanes(value)? => {
            let (count, ty) = (r.lanes(a)?, r.ty(value));
            let is_padded = |first| {
                r[mask].iter().zip(0..).all(|(&lane, place)| {
                    lane == POISON_LANE || (place < count && lane == first + place)
                })
            };
            let source = is_padded(0).then_some(a).or(is_padded(count).then_some(b))?;
            let (load, align, _) = widenable(r, source)?;
            let pointer = r.strip_pointer_casts(r.operand(load, 0));
            (r.facts().at(load).may_load_before(pointer, ty, Align::ONE, load)
                && load_cost(r, load, ty) <= load_cost(r, load, r.ty(load)))
            .then(|| load_instead(r, load, ty, pointer, align))
        }
    }
}

/// Whether the lanes of `vector` have addresses of their own.
fn is_addressable(r: &Rewriter, vector: Value) -> bool {
    let lane = r.scalar_type(r.ty(vector));
    r.size_in_bits(lane) == 8 * r.store_size(lane)
        && !matches!(r.costs.target, Subtarget::Spirv { .. })
}

/// `None` if `index` may lie outside the loaded `vector`; otherwise whether that takes a `freeze`.
fn check_index(r: &Rewriter, vector: Value, index: Value) -> Option<bool> {
    let count = u64::from(r.as_vector(r.ty(vector))?.len);
    if let Some(lane) = r.as_int(index) {
        return (lane.to_u64()? < count).then_some(false);
    }
    (count.ilog2() < r.width(index)).then_some(())?;
    let facts = r.facts().at(vector.as_inst()?).without_branches();
    if facts.is_never_poison(index) {
        return (facts.range(index, false).umax().to_u64()? < count).then_some(false);
    }
    let bound = find!(r, index, and(_, int(mask)) => mask.to_u64()?)
        .or_else(|| find!(r, index, urem(_, int(divisor)) => divisor.to_u64()?.checked_sub(1)?))?;
    (bound < count && !index.is_constant()).then_some(true)
}

/// The address of one lane of the vector at `pointer`, and its alignment.
fn lane_address(
    r: &mut Rewriter,
    vector: Value,
    [pointer, zero, index]: [Value; 3],
    align: Align,
) -> (Value, Align) {
    if let Some(inst) = index.as_inst().filter(|_| check_index(r, vector, index) == Some(true)) {
        let (x, name) = (r.operand(inst, 0), r.suffixed(r.operand(inst, 0), ".frozen"));
        let frozen = r.build_at(inst).freeze(x, name);
        r.replace_operand(inst, x, frozen);
    }
    let offset = r.store_size(r.scalar_type(r.ty(vector))) * r.as_u64(index).unwrap_or(1);
    let (op, ty) = (Op::Gep(r.ty(vector)), r.ty(pointer));
    (r.emit(op, Flags::INBOUNDS, ty, &[pointer, zero, index]), align.at_offset(offset))
}

/// `store (insert (load p), x, i), p` → `store x, &p[i]`
#[rule]
pub fn store_one_lane(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        store(write, insert(vector @ load(read, source), scalar, index), pointer)
            if write.is_simple() && read.is_simple() =>
        {
            let (load, store) = (vector.as_inst()?, r.current);
            (r.block_of(load) == r.block_of(store)
                && is_addressable(r, vector)
                && r.strip_pointer_casts(source) == r.strip_pointer_casts(pointer)
                && check_index(r, vector, index).is_some()
                && r.is_untouched(Location::of(r, store)?, load, store))
            .then(|| r.revisit(vector))?;
            let index_type = r.ty(index);
            let zero = r.null(index_type);
            let (address, align) =
                lane_address(r, vector, [pointer, zero, index], write.align.max(read.align));
            let new = r.build().store(scalar, address, Access::simple(align));
            r.copy_metadata(new, store);
            Some(new.into())
        }
    }
}

/// The users of the current load, if each is wanted, is used, and follows soon with no write between.
fn nearby_users(r: &Rewriter, is_wanted: impl Fn(Inst) -> bool) -> Option<Vec<Inst>> {
    let load = r.current;
    let users: Vec<Inst> = r.inst_users(load).collect();
    users
        .iter()
        .all(|&user| is_wanted(user) && !r.is_unused(user) && r.block_of(user) == r.block_of(load))
        .then_some(())?;
    // As in LLVM, the stretch from the load is counted anew for each user that lies further on.
    let (mut furthest, mut scanned) = (load, 0);
    for &user in &users {
        if r.comes_before(furthest, user) {
            for inst in std::iter::successors(r.next_inst(load), |&at| r.next_inst(at))
                .take_while(|&at| at != user)
            {
                scanned += 1;
                (scanned <= r.max_scan && !r.may_write_memory(inst)).then_some(())?;
            }
            furthest = user;
        }
    }
    Some(users)
}

/// `(load p)[i]` → `load &p[i]`, if that is cheaper for all the lanes that are read
#[rule]
pub fn load_lanes_alone(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        load(access, pointer)
            if access.is_simple() && r.is_vector(r.ty(value)) && is_addressable(r, value) =>
        {
            let (load, ty, lane_type) = (r.current, r.ty(value), r.scalar_type(r.ty(value)));
            let reads = nearby_users(
                r,
                |user| is!(r, user, extract(_, index) if check_index(r, value, index).is_some()),
            )?;
            let extraction =
                |&read: &Inst| r.costs.lane_cost(r, ty, r.lane(value, r.operand(read, 1)));
            let old = load_cost(r, load, ty) + reads.iter().map(extraction).sum::<u32>();
            // A load that nothing reads is erased when it is visited again.
            (reads.len() as u32 * load_cost(r, load, lane_type) < old).then(|| r.revisit(value))?;
            let zero = r.null(Type::I32);
            for read in reads {
                r.current = read;
                let (index, name) = (r.operand(read, 1), r.suffixed(read, ".scalar"));
                let (address, align) = lane_address(r, value, [pointer, zero, index], access.align);
                let new = r.build().load(lane_type, address, Access::simple(align), name);
                if let Some(offset) = r.as_u64(index).map(|lane| lane * r.store_size(lane_type)) {
                    copy_alias_tags(r, new, load, offset);
                }
                r.replace(read, new.into());
            }
            Some(value)
        }
    }
}

/// `bitcast (load vector p) to T` → `load T, p`, if nothing else reads the vector
#[rule]
pub fn load_as_scalar(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        load(access, pointer)
            if access.is_simple() && r.lanes(value).is_some() && is_addressable(r, value) =>
        {
            let (load, ty) = (r.current, r.ty(r.users(value).next()?));
            let casts = nearby_users(r, |user| {
                is!(r, user, bitcast(_)) && r.ty(user) == ty && (r.is_int(ty) || r.is_float(ty))
            })?;
            let old = load_cost(r, load, r.ty(value))
                + casts.len() as u32 * r.cast_cost(BitCast, r.ty(value), ty);
            (load_cost(r, load, ty) < old).then(|| r.revisit(value))?;
            let name = r.suffixed(value, ".scalar");
            let new = r.build().load(ty, pointer, access, name);
            r.copy_metadata(new, load);
            casts.into_iter().for_each(|cast| r.replace(cast, new.into()));
            Some(value)
        }
    }
}

/// `shuffle(load p)` → the same of a shorter load, if no shuffle reads the last lanes
#[rule]
pub fn load_used_lanes(r: &mut Rewriter, value: Value) -> Option<Value> {
    match value {
        load(access, pointer) if access.is_simple() => {
            let (load, count) = (r.current, r.lanes(value)?);
            let as_read = |user: Inst| find!(r, user, shuffle(mask, &value, UNDEF) => (user, r[mask].to_vec()));
            let mut reads: Vec<(Inst, Vec<u32>)> =
                r.inst_users(load).map(as_read).collect::<Option<_>>()?;
            reads.retain(|read| !r.is_unused(read.0));
            let len = reads
                .iter()
                .flat_map(|read| &read.1)
                .filter(|&&lane| lane != POISON_LANE)
                .max()
                .filter(|&&last| last + 1 < count)?
                + 1;
            let ty = r.shuffle_type(r.ty(value), len as usize);
            let total = |ty| {
                load_cost(r, load, ty)
                    + reads.iter().map(|read| r.costs.shuffle_cost(r, ty, &read.1)).sum::<u32>()
            };
            (total(ty) <= total(r.ty(value))).then(|| r.revisit(value))?;
            let (new, poison) = (r.build().load(ty, pointer, access, ""), r.poison(ty));
            r.copy_metadata(new, load);
            for (read, mask) in reads {
                let shuffled = r.build_at(read).shuffle(new.into(), poison, &mask, "");
                r.replace(read, shuffled);
            }
            Some(value)
        }
    }
}
