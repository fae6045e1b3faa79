//! Cuts loads and stores through fat pointers into those that the buffer intrinsics can do.
//!
//! A struct is taken apart into members. A member is read as a vector, if it is an array, then as a
//! type with lanes of a legal width, and that is cut into slices of at most 16 bytes.

use std::ops::Range;

use wavepass_ir::{
    Access, Builder, CastOp, Flags, Function, Inst, Module, Op, POISON_LANE, Type, TypeData, Value,
};
use wavepass_pipeline::{Host, Message};
use wavepass_transform::{copy_alias_tags, copy_load_metadata};

use super::types::is_fat;
use super::{Lowered, build_at, check_size, extended, miscompile, numbered};

/// A part of the accessed value that is no struct.
#[derive(Clone)]
struct Member {
    ty: Type,
    /// Empty for the whole value.
    path: Vec<u32>,
    offset: u64,
    name: Vec<u8>,
}

pub fn legalize(m: &mut Module, function: Function, host: &mut dyn Host) -> Lowered {
    for inst in m.function_insts(function).collect::<Vec<_>>() {
        let (value, pointer, access) = match m[inst].op {
            Op::Load(access) => (inst.into(), m.operand(inst, 0), access),
            Op::Store(access) => (m.operand(inst, 0), m.operand(inst, 1), access),
            _ => continue,
        };
        let ty = m.ty(value);
        if !is_fat(m, m.ty(pointer)) {
            continue;
        }
        if m.is_scalable(ty) {
            if m.is_vector(ty) && with_legal_lanes(m, ty) == ty {
                continue;
            }
            let text = "a buffer cannot hold a scalable vector of such lanes, or in an aggregate";
            return Err(Message::new(text).at(m.origin(inst)));
        }
        check_size(m, inst, ty)?;
        let mut members = Vec::new();
        Member { ty, path: Vec::new(), offset: 0, name: m.name(value).to_vec() }
            .list(m, &mut members);
        if members.is_empty() || !m.is_aggregate(ty) && is_ready(m, ty) {
            continue;
        }
        if members.iter().any(|it| it.offset != offset_of(m, ty, &it.path)) {
            host.warn(
                miscompile("it leaves out the padding between the elements of an array")
                    .at(m.origin(inst)),
            );
        }
        let mut cutter = Cutter { b: build_at(m, inst), old: inst, pointer, access };
        if value == inst { cutter.load(&members) } else { cutter.store(value, &members) }
    }
    Ok(())
}

impl Member {
    fn list(self, m: &Module, members: &mut Vec<Member>) {
        let mut visit = |index: u32, ty, offset: u64, separator| {
            let (path, name) =
                ([&self.path[..], &[index]].concat(), numbered(&self.name, separator, index));
            Member { ty, path, offset: self.offset.wrapping_add(offset), name }.list(m, members);
        };
        match m[self.ty] {
            TypeData::Struct(ref data) => {
                let layout = m.struct_layout(self.ty);
                for (index, (&ty, &offset)) in (0..).zip(data.fields.iter().zip(&layout.offsets)) {
                    visit(index, ty, offset, ".");
                }
            }
            TypeData::Array { element, len } if len == 0 || !can_be_lane(m, element) => {
                (0..len).for_each(|index| {
                    visit(index as u32, element, index * m.store_size(element), "")
                });
            }
            _ => members.push(self),
        }
    }
}

/// Where the data layout puts the member at `path`.
fn offset_of(m: &Module, mut ty: Type, path: &[u32]) -> u64 {
    path.iter().fold(0, |offset, &index| {
        let outer = ty;
        ty = m.element_type(outer, index.into()).expect("the path is in range");
        offset.wrapping_add(match m.as_struct(outer) {
            Some(_) => m.struct_layout(outer).offsets[index as usize],
            None => u64::from(index).wrapping_mul(m.alloc_size(ty)),
        })
    })
}

fn fills_its_bytes(m: &Module, ty: Type) -> bool {
    m.size_in_bits(ty) == 8 * m.store_size(ty)
}

fn can_be_lane(m: &Module, ty: Type) -> bool {
    (m.is_int(ty) || m.is_float(ty) || m.is_ptr(ty)) && fills_its_bytes(m, ty)
}

fn is_ready(m: &Module, ty: Type) -> bool {
    let legal = with_legal_lanes(m, ty);
    slices(m, legal).len() == 1 && intrinsic_type(m, legal) == ty
}

fn as_vector(m: &Module, ty: Type) -> Type {
    match m[ty] {
        TypeData::Array { element, len } => m.vector_type(element, len as u32),
        _ => ty,
    }
}

fn vector_or_scalar(m: &Module, lane: Type, lanes: u32) -> Type {
    if lanes == 1 { lane } else { m.vector_type(lane, lanes) }
}

/// A type of the same bytes, whose lanes are pointers or have a power of two for their width.
fn with_legal_lanes(m: &Module, ty: Type) -> Type {
    let bits = (8 * m.store_size(ty)) as u32;
    let ty = if fills_its_bytes(m, ty) { ty } else { m.int_type(bits) };
    let lane = m.scalar_type(ty);
    if !m.is_int(lane) && !m.is_float(lane) || matches!(m.size_in_bits(lane), 16 | 32 | 64 | 128) {
        return ty;
    }
    let lane_bits = 1 << bits.trailing_zeros().min(5);
    vector_or_scalar(m, m.int_type(lane_bits), bits / lane_bits)
}

/// The type in which the intrinsic moves a slice.
fn intrinsic_type(m: &Module, slice: Type) -> Type {
    let (lane, bits) = (m.scalar_type(slice), m.size_in_bits(slice) as u32);
    match m.fixed_lanes(slice) {
        None => slice,
        Some(1) => lane,
        Some(2) if lane == Type::I8 => Type::I16,
        Some(4 | 8 | 16) if lane == Type::I8 => vector_or_scalar(m, Type::I32, bits / 32),
        _ if bits == 96 && m.size_in_bits(lane) < 32 => m.vector_type(Type::I32, 3),
        _ => slice,
    }
}

/// The lanes of each access. A scalar counts as one lane.
fn slices(m: &Module, ty: Type) -> Vec<Range<u32>> {
    let (lanes, lane_bits) =
        (m.fixed_lanes(ty).unwrap_or(1), m.size_in_bits(m.scalar_type(ty)).max(1));
    let per = |bits: u64| (bits / lane_bits) as u32;
    let lengths = [per(128), 3 * per(32), per(64), per(32), per(16), per(8)];
    let from = |start: u32| {
        let len = lengths.into_iter().find(|&it| it > 0 && it <= lanes - start).unwrap_or(1);
        (start < lanes).then_some(start..start + len)
    };
    std::iter::successors(from(0), |last| from(last.end)).collect()
}

struct Cutter<'a> {
    b: Builder<'a>,
    old: Inst,
    pointer: Value,
    access: Access,
}

impl Cutter<'_> {
    fn load(&mut self, members: &[Member]) {
        let ty = self.b.ty(self.old);
        let mut whole = self.b.poison(ty);
        for member in members {
            let flat = as_vector(&self.b, member.ty);
            let mut value = self.load_slices(member, with_legal_lanes(&self.b, flat));
            value = self.reinterpret(
                value,
                flat,
                &member.name,
                [".bytes.cast", ".trunc", ".orig", ".real.ty"],
            );
            if flat != member.ty {
                value = self.vector_to_array(value, member);
            }
            whole = match member.path[..] {
                [] => value,
                _ => self.b.insert_value(whole, value, &member.path, &member.name),
            };
        }
        self.b.take_name(whole, self.old);
        self.b.replace_all_uses(self.old, whole);
        self.b.erase_inst(self.old);
    }

    fn load_slices(&mut self, member: &Member, legal: Type) -> Value {
        let (slices, name) = (slices(&self.b, legal), &member.name[..]);
        if slices.len() == 1 && member.path.is_empty() {
            let (load, ty) = (self.b.clone_inst(self.old), intrinsic_type(&self.b, legal));
            self.b.set_type(load, ty);
            self.b.insert(load, extended(name, ".loadable"));
            return self.b.cast(
                CastOp::BitCast,
                load.into(),
                legal,
                extended(name, ".from.loadable"),
            );
        }
        let mut whole = self.b.poison(legal);
        for lanes in slices {
            let (ty, offset) = self.place_of(member, legal, &lanes);
            let pointer = self.address(offset, ".off.ptr.", offset);
            let access = Access { align: self.access.align.at_offset(offset), ..self.access };
            let (moved, b) = (intrinsic_type(&self.b, ty), &mut self.b);
            let load = b.load(moved, pointer, access, numbered(name, ".off.", offset));
            copy_load_metadata(b, load, self.old, false);
            copy_alias_tags(b, load, self.old, offset);
            let cast_name = b.suffixed(load, ".from.loadable");
            let part = b.cast(CastOp::BitCast, load.into(), ty, cast_name);
            whole = self.insert_slice(whole, part, lanes, name);
        }
        whole
    }

    fn store(&mut self, whole: Value, members: &[Member]) {
        for member @ Member { path, name, .. } in members {
            let flat = as_vector(&self.b, member.ty);
            let mut value =
                if path.is_empty() { whole } else { self.b.extract_value(whole, path, name) };
            if flat != member.ty {
                value = self.array_to_vector(value, flat, name);
            }
            let legal = with_legal_lanes(&self.b, flat);
            value =
                self.reinterpret(value, legal, name, [".as.scalar", ".zext", ".legal", ".legal"]);
            let slices = slices(&self.b, legal);
            if slices.len() == 1 && path.is_empty() {
                let moved = intrinsic_type(&self.b, legal);
                value = self.b.cast(CastOp::BitCast, value, moved, extended(name, ".storable"));
                return self.b.set_operand(self.old, 0, value);
            }
            slices.into_iter().for_each(|lanes| self.store_slice(member, value, lanes));
        }
        self.b.erase_inst(self.old);
    }

    fn store_slice(&mut self, member: &Member, value: Value, lanes: Range<u32>) {
        let (ty, offset) = self.place_of(member, self.b.ty(value), &lanes);
        let pointer = self.address(offset, ".part.", lanes.start.into());
        let part = self.extract_slice(value, lanes, &member.name);
        let b = &mut self.b;
        let (moved, name) = (intrinsic_type(b, ty), b.suffixed(part, ".storable"));
        let part = b.cast(CastOp::BitCast, part, moved, name);
        let store = b.store(
            part,
            pointer,
            Access { align: self.access.align.at_offset(offset), ..self.access },
        );
        b.copy_metadata(store, self.old);
        copy_alias_tags(b, store, self.old, offset);
    }

    /// The type of some lanes of a member, and their offset in bytes.
    fn place_of(&self, member: &Member, legal: Type, lanes: &Range<u32>) -> (Type, u64) {
        let lane = self.b.scalar_type(legal);
        let offset = member.offset.wrapping_add(u64::from(lanes.start) * self.b.store_size(lane));
        (vector_or_scalar(&self.b, lane, lanes.len() as u32), offset)
    }

    fn address(&mut self, offset: u64, suffix: &str, number: u64) -> Value {
        let (name, offset) = (
            numbered(self.b.name(self.pointer), suffix, number),
            self.b.const_u64(Type::I32, offset),
        );
        self.b.gep(Type::I8, &[self.pointer, offset], Flags::NUW, name)
    }

    /// Casts by way of integers if the widths differ. The last suffix is for a plain cast.
    fn reinterpret(&mut self, value: Value, to: Type, name: &[u8], suffixes: [&str; 4]) -> Value {
        let (b, names) = (&mut self.b, suffixes.map(|it| extended(name, it)));
        let [from_bits, to_bits] = [b.ty(value), to].map(|it| b.size_in_bits(it) as u32);
        if from_bits == to_bits {
            return b.cast(CastOp::BitCast, value, to, &names[3]);
        }
        let [given, wanted] = [from_bits, to_bits].map(|it| b.int_type(it));
        let bits = b.cast(CastOp::BitCast, value, given, &names[0]);
        let resized = b.int_cast(bits, wanted, false, &names[1]);
        b.cast(CastOp::BitCast, resized, to, &names[2])
    }

    fn vector_to_array(&mut self, vector: Value, Member { ty, name, .. }: &Member) -> Value {
        let b = &mut self.b;
        (0..b.element_count(*ty).unwrap_or(0)).fold(b.poison(*ty), |array, at| {
            let index = b.const_u64(Type::I64, at);
            let element = b.extract_element(vector, index, numbered(name, ".elem.", at));
            b.insert_value(array, element, &[at as u32], numbered(name, ".as.array.", at))
        })
    }

    fn array_to_vector(&mut self, array: Value, ty: Type, name: &[u8]) -> Value {
        let b = &mut self.b;
        (0..b.fixed_lanes(ty).unwrap_or(0)).fold(b.poison(ty), |vector, at| {
            let element = b.extract_value(array, &[at], numbered(name, ".elem.", at));
            let index = b.const_u64(Type::I64, at.into());
            b.insert_element(vector, element, index, numbered(name, ".as.vec.", at))
        })
    }

    fn extract_slice(&mut self, whole: Value, lanes: Range<u32>, name: &[u8]) -> Value {
        let (ty, name) = (self.b.ty(whole), numbered(name, ".slice.", lanes.start));
        if lanes.len() as u32 == self.b.fixed_lanes(ty).unwrap_or(1) {
            return whole;
        }
        if lanes.len() == 1 {
            let index = self.b.const_u64(Type::I64, lanes.start.into());
            return self.b.extract_element(whole, index, name);
        }
        let poison = self.b.poison(ty);
        self.b.shuffle(whole, poison, &lanes.collect::<Vec<_>>(), name)
    }

    fn insert_slice(&mut self, whole: Value, part: Value, lanes: Range<u32>, name: &[u8]) -> Value {
        let (b, Range { start, end }) = (&mut self.b, lanes.clone());
        let (count, part_ty) = (b.fixed_lanes(b.ty(whole)).unwrap_or(1), b.ty(part));
        if end - start == count {
            return part;
        }
        if end - start == 1 {
            let index = b.const_u64(Type::I64, start.into());
            return b.insert_element(whole, part, index, numbered(name, ".slice.", start));
        }
        let widening: Vec<u32> =
            (0..count).map(|it| if it < end - start { it } else { POISON_LANE }).collect();
        let poison = b.poison(part_ty);
        let wide = b.shuffle(part, poison, &widening, numbered(name, ".ext.", start));
        let blend: Vec<u32> = (0..count)
            .map(|it| if lanes.contains(&it) { count + it - start } else { it })
            .collect();
        b.shuffle(whole, wide, &blend, numbered(name, ".parts.", start))
    }
}
