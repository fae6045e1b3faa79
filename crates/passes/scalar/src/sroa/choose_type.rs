//! Picks the type of the alloca for a partition, so that it can be promoted if at all possible.

use smallvec::SmallVec;
use wavepass_ir::{Arrange, Module, Op, Type, TypeData};

use super::convert::can_convert;
use super::partitions::Partition;
use super::slices::{BlockOp, Slice, fills_its_bytes};

/// How an access to a part of the new alloca is made into one to all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It is not.
    Memory,
    /// By shifting and masking this integer type.
    Integer(Type),
    /// By lanes.
    Vector,
}

const MAX_INT_BITS: u64 = 1 << 23;

pub(super) fn for_partition(module: &Module, whole: Type, partition: &Partition) -> (Type, Form) {
    let vector = vector_type(module, partition).map(|ty| (ty, Form::Vector));
    let has_float_lanes = |ty| module.is_float_like(ty) && module.fixed_lanes(ty) > Some(1);
    if let Some(choice) = vector.filter(|&(ty, _)| has_float_lanes(ty)) {
        return choice;
    }
    let widened = |ty| widened_type(module, partition, ty).map(|int| (ty, Form::Integer(int)));
    let spans = |&ty: &Type| module.alloc_size(ty) >= partition.size();
    let (common, widest_int) = accessed_types(module, partition);
    if let Some(ty) = common.filter(spans) {
        return vector.or_else(|| widened(ty)).unwrap_or((ty, Form::Memory));
    }
    let bits = u32::try_from(partition.size().saturating_mul(8)).ok();
    let legal_int = bits
        .filter(|&bits| module.data_layout.is_legal_int(bits))
        .map(|bits| module.int_type(bits));
    let widest_int = widest_int.filter(spans);
    let Some(mut ty) = part_of(module, whole, partition.start, partition.size()) else {
        let bytes = || module.array_type(Type::I8, partition.size());
        return (widest_int.or(legal_int).unwrap_or_else(bytes), Form::Memory);
    };
    if matches!(module[ty], TypeData::Array { element, .. } if module.is_int(element)) {
        ty = legal_int.unwrap_or(ty);
    }
    widened(ty).or(vector).or_else(|| widened(widest_int?)).unwrap_or((ty, Form::Memory))
}

/// Among the accesses to the whole partition: the type if they agree on one, and the widest integer.
fn accessed_types(module: &Module, partition: &Partition) -> (Option<Type>, Option<Type>) {
    let Some(first) = partition.slices.first() else { return (None, None) };
    let whole = partition
        .slices
        .iter()
        .filter(|slice| (slice.start, slice.end) == (first.start, partition.end));
    let is_odd_int = |ty: Option<Type>| {
        let bits = ty.and_then(|ty| module.int_bits(ty));
        bits.is_some_and(|bits| bits % 8 != 0 || u64::from(bits / 8) > partition.end - first.start)
    };
    let accesses = whole.filter(|slice| module.called_intrinsic(slice.user).is_none());
    let mut types =
        accesses.map(|slice| module.accessed_type(slice.user)).filter(|&ty| !is_odd_int(ty));
    let widest = types
        .clone()
        .flatten()
        .filter(|&ty| module.is_int(ty))
        .max_by_key(|&ty| module.int_bits(ty));
    (types.next().flatten().filter(|&ty| types.all(|other| other == Some(ty))), widest)
}

/// The natural type of `size` bytes at `offset` in `ty`: one member, or a run of members.
fn part_of(module: &Module, ty: Type, offset: u64, size: u64) -> Option<Type> {
    let total = module.alloc_size(ty);
    if offset == 0 && total == size {
        return Some(unwrapped(module, ty));
    }
    let end = offset.checked_add(size).filter(|&end| end <= total)?;
    let Some(fields) = module.as_struct(ty) else {
        let element = module.element_type(ty, 0)?;
        let stride = module.alloc_size(element);
        offset.checked_div(stride).filter(|&index| Some(index) < module.element_count(ty))?;
        return if !offset.is_multiple_of(stride) || size <= stride {
            part_of(module, element, offset % stride, size)
        } else {
            size.is_multiple_of(stride).then(|| module.array_type(element, size / stride))
        };
    };
    let layout = module.struct_layout(ty);
    let first = layout.field_at(offset)?;
    let (field, inside) = (fields.fields[first], offset - layout.offsets[first]);
    if inside != 0 || size <= module.alloc_size(field) {
        return part_of(module, field, inside, size);
    }
    let last = if end == total {
        fields.fields.len()
    } else {
        layout.field_at(end).filter(|&last| layout.offsets[last] == end)?
    };
    Some(module.struct_type(&fields.fields[first..last], fields.packed))
        .filter(|&run| module.alloc_size(run) == size)
}

/// `ty`, without the aggregates that only wrap one member.
fn unwrapped(module: &Module, mut ty: Type) -> Type {
    while module.is_aggregate(ty) {
        let first = if module.as_struct(ty).is_some() {
            module.struct_layout(ty).field_at(0)
        } else {
            Some(0)
        };
        let fills = |&inner: &Type| {
            module.alloc_size(inner) >= module.alloc_size(ty)
                && module.size_in_bits(inner) >= module.size_in_bits(ty)
        };
        match first.and_then(|first| module.element_type(ty, first as u64)).filter(fills) {
            Some(inner) => ty = inner,
            None => break,
        }
    }
    ty
}

/// Whether an access that is not a load or a store can be done in any parts.
fn is_divisible(module: &Module, slice: &Slice) -> bool {
    BlockOp::of(module, slice.user).is_some() && slice.splittable && !module.is_volatile(slice.user)
}

/// The integer type as wide as `ty`, if every access can work on that and one covers all of it.
fn widened_type(module: &Module, partition: &Partition, ty: Type) -> Option<Type> {
    let (bits, size) = (module.size_in_bits(ty), module.store_size(ty));
    let int = ((1..=MAX_INT_BITS).contains(&bits) && fills_its_bytes(module, ty))
        .then(|| module.int_type(bits as u32))?;
    let mut is_covered =
        partition.slices.is_empty() && module.data_layout.is_legal_int(bits as u32);
    for slice in partition.all_slices().filter(|slice| !module.is_lifetime_marker(slice.user)) {
        let is_whole = slice.start == partition.start && slice.end - partition.start == size;
        let suits = match (module[slice.user].op, module.accessed_type(slice.user)) {
            _ if slice.end - partition.start > size => false,
            (Op::Load(access) | Op::Store(access), Some(moved)) => {
                is_covered |= is_whole && !module.is_vector(moved);
                let converts = if module.is_int(moved) {
                    fills_its_bytes(module, moved)
                } else {
                    is_whole && can_convert(module, ty, moved)
                };
                !access.volatile
                    && module.store_size(moved) <= size
                    && slice.start >= partition.start
                    && converts
            }
            _ => is_divisible(module, slice),
        };
        if !suits {
            return None;
        }
    }
    (is_covered && can_convert(module, ty, int)).then_some(int)
}

type Types = SmallVec<[Type; 4]>;

/// A vector type in whose lanes every access can be expressed.
fn vector_type(module: &Module, partition: &Partition) -> Option<Type> {
    let accesses = || {
        partition.slices.iter().filter_map(|slice| {
            Some((module.accessed_type(slice.user)?, partition.is_exactly(slice)))
        })
    };
    let mut whole = Candidates::default();
    accesses()
        .filter(|&(ty, exact)| exact && module.fixed_lanes(ty).is_some())
        .for_each(|(ty, _)| whole.add(module, ty));
    if whole.types.is_empty() {
        return None;
    }
    // Lanes of the types that are accessed are worth a try too; pointers to a part only as a last resort.
    let shapes = whole.types.clone();
    [false, true].into_iter().find_map(|last_resort| {
        let lanes =
            accesses().filter(|&(ty, exact)| (module.is_ptr_like(ty) && !exact) == last_resort);
        for (lane, _) in
            lanes.filter(|&(ty, _)| module.is_int(ty) || module.is_float(ty) || module.is_ptr(ty))
        {
            for &shape in &shapes {
                let [bits, total, old_bits] =
                    [lane, shape, module.scalar_type(shape)].map(|ty| module.size_in_bits(ty));
                if bits != total && bits != old_bits && total.is_multiple_of(bits) {
                    whole.add(module, module.vector_type(lane, (total / bits) as u32));
                }
            }
        }
        let suits = |&ty: &Type| {
            partition.all_slices().all(|slice| fits_lanes(module, partition, slice, ty))
        };
        whole.take_ranked(module).into_iter().find(suits)
    })
}

/// Vector types of one size.
#[derive(Default)]
struct Candidates {
    types: Types,
    /// The lane types of every candidate so far, even one that has been dropped.
    lanes: Types,
}

impl Candidates {
    fn add(&mut self, module: &Module, ty: Type) {
        if self
            .types
            .first()
            .is_some_and(|&first| module.size_in_bits(first) != module.size_in_bits(ty))
        {
            self.types.clear();
        } else if !self.types.contains(&ty) {
            self.types.push(ty);
            let lane = module.scalar_type(ty);
            self.lanes.extend((!self.lanes.contains(&lane)).then_some(lane));
        }
    }

    /// If the lanes disagree: the vector of pointers, or else integer vectors, widest lanes first.
    fn take_ranked(&mut self, module: &Module) -> Types {
        let mut types = std::mem::take(&mut self.types);
        let pointers: Types =
            self.lanes.iter().copied().filter(|&lane| module.is_ptr(lane)).collect();
        match (pointers.len(), self.lanes.len()) {
            (2.., _) => types.clear(),
            (1, _) => types.retain(|ty| module.is_ptr_like(*ty)),
            (0, 2..) => {
                types.iter_mut().for_each(|ty| {
                    *ty = module.with_scalar_type(*ty, module.int_type(module.scalar_bits(*ty)))
                });
                types.arrange_by_key(|&ty| module.fixed_lanes(ty));
            }
            _ => {}
        }
        types.retain(|ty| module.fixed_lanes(*ty) <= Some(u16::MAX.into()));
        types
    }
}

fn fits_lanes(module: &Module, partition: &Partition, slice: &Slice, vector: Type) -> bool {
    let lane = module.scalar_type(vector);
    let stride = module.store_size(lane);
    let (start, end) = (
        slice.start.max(partition.start) - partition.start,
        slice.end.min(partition.end) - partition.start,
    );
    let is_aligned =
        fills_its_bytes(module, lane) && start.is_multiple_of(stride) && end.is_multiple_of(stride);
    if !is_aligned || Some(end / stride) > module.element_count(vector) {
        return false;
    }
    let (Op::Load(access) | Op::Store(access)) = module[slice.user].op else {
        return module.is_lifetime_marker(slice.user) || is_divisible(module, slice);
    };
    let is_split = slice.start < partition.start || slice.end > partition.end;
    let moved = if is_split {
        Some(module.int_type((end - start) as u32 * 8))
    } else {
        module.accessed_type(slice.user)
    };
    let covered = lanes_type(module, lane, (end - start) / stride);
    !access.volatile && moved.is_some_and(|moved| can_convert(module, covered, moved))
}

/// The type of `count` adjacent lanes.
pub(super) fn lanes_type(module: &Module, lane: Type, count: u64) -> Type {
    if count == 1 { lane } else { module.vector_type(lane, count as u32) }
}
