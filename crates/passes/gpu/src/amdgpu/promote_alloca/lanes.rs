//! Whether an alloca can be seen as a vector, and which lane each pointer into it stands for.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_analysis::calls::is_annotation;
use wavepass_ir::{ApInt, Inst, Intrinsic, Module, Op, Type, TypeData, Use, Value};
use wavepass_transform::allocated_type;

use super::uses::{ESCAPES, Obstacle};
use crate::amdgpu::abi::{Offset, is_castable_alike};

pub(super) struct VectorPlan {
    pub ty: Type,
    pub element: Type,
    pub len: u32,
    /// What reads or writes the vector.
    pub accesses: Vec<Inst>,
    /// Addresses and hints, which are only erased.
    pub leftovers: Vec<Inst>,
}

/// `start + index * step`.
pub(super) struct Lane {
    pub start: ApInt,
    pub varying: Option<(Value, ApInt)>,
}

impl VectorPlan {
    pub fn new(m: &Module, alloca: Inst, uses: &[Use], most: u32) -> Result<Self, Obstacle> {
        let users = || uses.iter().filter_map(|&slot| Some((slot, m.user(slot).as_inst()?)));
        if let Some((_, join)) = users().find(|&(_, it)| matches!(m[it].op, Op::Select | Op::Phi)) {
            return Err(Obstacle::at(join, "chooses between pointers into it"));
        }
        let (element, len) = lanes_of(m, allocated_type(m, alloca), most)?;
        let ty = m.vector_type(element, len);
        let mut plan = Self { ty, element, len, accesses: Vec::new(), leftovers: Vec::new() };
        let mut ends_within = IndexMap::<Inst, u8, FxBuildHasher>::default();
        for (slot, user) in users() {
            if matches!(m.called_intrinsic(user), Some(intrinsic) if is_copy(intrinsic)) {
                plan.check_copy(m, user, m.used_value(slot))
                    .map_err(|it| Obstacle::at(user, it))?;
                *ends_within.entry(user).or_default() += 1;
            } else {
                plan.add(m, alloca, user).map_err(|it| Obstacle::at(user, it))?;
            }
        }
        for (copy, ends) in ends_within {
            if ends < 2 {
                return Err(Obstacle::at(copy, "copies between it and other memory"));
            }
            plan.accesses.push(copy);
        }
        Ok(plan)
    }

    fn add(&mut self, m: &Module, alloca: Inst, user: Inst) -> Result<(), &'static str> {
        let bytes = m.store_size(allocated_type(m, alloca));
        let is_hint = |inst: Inst| m.called_intrinsic(inst).is_some_and(is_annotation);
        match (m[user].op, m.called_intrinsic(user)) {
            (Op::Load(access) | Op::Store(access), _) => {
                let (ty, pointer) =
                    m.accessed_type(user).zip(m.accessed_pointer(user)).ok_or(ESCAPES)?;
                let is_whole =
                    m.strip_pointer_casts(pointer) == alloca && m.store_size(ty) == bytes;
                match () {
                    () if m.is_aggregate(ty) => {
                        return Err("accesses a struct or an array at once");
                    }
                    () if !access.is_simple() => return Err("is volatile or atomic"),
                    () if is_whole || self.is_made_of_lanes(m, ty) => self.accesses.push(user),
                    () => return Err("accesses a type of another size than its elements"),
                }
            }
            (Op::Gep(_), _) => {
                self.lane_at(m, user.into())?;
                self.leftovers.push(user);
            }
            (_, Some(Intrinsic::MEMSET | Intrinsic::MEMSET_INLINE)) => {
                let is_whole =
                    m.operand(user, 0) == alloca && m.as_u64(m.operand(user, 2)) == Some(bytes);
                if !is_whole || m.is_volatile(user) {
                    return Err("fills only a part of it, or is volatile");
                }
                self.accesses.push(user);
            }
            (_, Some(Intrinsic::OBJECTSIZE)) => self.accesses.push(user),
            _ if is_hint(user) && m.is_unused(user) => self.leftovers.push(user),
            (Op::ICmp(_), _) if m.inst_users(user).all(is_hint) => self.leftovers.push(user),
            (Op::ICmp(_), _) => return Err("compares its address"),
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) => return Err("is atomic"),
            _ => return Err(ESCAPES),
        }
        Ok(())
    }

    fn check_copy(&self, m: &Module, copy: Inst, end: Value) -> Result<(), &'static str> {
        let length = m.as_u64(m.operand(copy, 2));
        match () {
            () if m.is_volatile(copy) => Err("is volatile"),
            () if length.is_none_or(|it| it % m.alloc_size(self.element) != 0) => {
                Err("copies no fixed number of whole elements")
            }
            () if self.lane_at(m, end)?.varying.is_some() => Err("copies at an index that varies"),
            () => Ok(()),
        }
    }

    /// Whether `ty` can be cast to one lane, or as a vector to several.
    fn is_made_of_lanes(&self, m: &Module, ty: Type) -> bool {
        let (bits, element) = (m.size_in_bits(ty), self.element);
        if m.fixed_lanes(ty).is_some() {
            return bits == m.store_size(ty) * 8 && bits.is_multiple_of(m.size_in_bits(element));
        }
        is_castable_alike(m, element, ty)
    }

    /// `pointer` is the alloca, or a chain of `getelementptr`s from it.
    pub fn lane_at(&self, m: &Module, mut pointer: Value) -> Result<Lane, &'static str> {
        const ASTRIDE: &str = "may point between two of its elements";
        let mut offset = Offset::zero(m, pointer);
        while let Some(Op::Gep(_)) = m.op(pointer) {
            offset.add_gep(m, pointer).ok_or(ASTRIDE)?;
            pointer = m.operand(pointer, 0);
        }
        let size = ApInt::new(offset.constant.bits(), m.alloc_size(self.element));
        let lanes = |bytes: &ApInt| bytes.srem(&size).is_zero().then(|| bytes.sdiv(&size));
        let varying = match &offset.terms[..] {
            [] => None,
            [(index, _)] if !m.is_int(m.ty(*index)) => return Err("makes a vector of pointers"),
            [(index, stride)] => {
                Some((*index, lanes(stride).filter(|it| !it.is_zero()).ok_or(ASTRIDE)?))
            }
            _ => return Err("has more than one index that varies"),
        };
        Ok(Lane { start: lanes(&offset.constant).ok_or(ASTRIDE)?, varying })
    }
}

pub(super) fn is_copy(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::MEMCPY | Intrinsic::MEMCPY_INLINE | Intrinsic::MEMMOVE)
}

/// The type and number of the lanes that cover `ty`, padding and all, in `most` registers or fewer.
fn lanes_of(m: &Module, ty: Type, most: u32) -> Result<(Type, u32), Obstacle> {
    let mut inner = ty;
    while let TypeData::Array { element, .. } = m[inner] {
        inner = element;
    }
    let element = m.scalar_type(inner);
    if m.is_scalable(inner) || !(m.is_int(element) || m.is_float(element) || m.is_ptr(element)) {
        return Err(Obstacle::plain("it is no array of numbers or pointers"));
    }
    let bits = m.size_in_bits(element);
    let len = m.size_in_bits(ty) / bits;
    let text = match () {
        () if bits != m.alloc_size(element) * 8 => "its elements have padding".into(),
        () if len < 2 => "it has fewer than two elements".into(),
        () if len > u64::from(most.wrapping_mul(32)) / bits => format!(
            "its {} bytes are more than the {most} registers that one alloca may take",
            m.store_size(ty)
        ),
        () => return Ok((element, len as u32)),
    };
    Err(Obstacle::plain(text))
}
