//! Address arithmetic, casts, comparisons and intrinsics on pairs.

use wavepass_analysis::tracking::{GepIndex, gep_indices};
use wavepass_ir::{
    BinOp, Builder, CastOp, Constant, Flags, Inst, IntPredicate, Intrinsic, Module, Op, Type,
    Value, Values,
};
use wavepass_target::address_space::amdgpu;

use super::super::types::as_pair;
use super::super::{Lowered, build_at};
use super::{Parts, SUFFIXES, Splitter};

const OFFSET_BITS: u32 = 32;

/// Whether the pass redoes calls of this intrinsic. Others are given the pair.
pub fn is_known(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    matches!(
        intrinsic,
        I::AMDGCN_MAKE_BUFFER_RSRC
            | I::AMDGCN_LOAD_TO_LDS
            | I::PTRMASK
            | I::INVARIANT_START
            | I::INVARIANT_END
            | I::LAUNDER_INVARIANT_GROUP
            | I::STRIP_INVARIANT_GROUP
    )
}

impl Splitter<'_> {
    fn part_types(&self, pair: Inst) -> [Type; 2] {
        as_pair(self.m, self.m.ty(pair)).expect("it gives a pair")
    }

    fn operand_parts(&mut self, inst: Inst, index: usize) -> Parts {
        self.parts_of(self.m.operand(inst, index))
    }

    /// The same operation on the resources, and on the offsets.
    pub(super) fn twice(&mut self, inst: Inst) -> Parts {
        let (op, types) = (self.m[inst].op, self.part_types(inst));
        let operands = Values::from_slice(self.m.operands(inst));
        let both: Vec<Parts> = operands
            .iter()
            .map(|&it| if self.is_pair(it) { self.parts_of(it) } else { [it, it] })
            .collect();
        [0, 1].map(|part| {
            let operands: Values = both.iter().map(|it| it[part]).collect();
            let (name, mut b) = (self.m.suffixed(inst, SUFFIXES[part]), build_at(self.m, inst));
            let new = match op {
                Op::Freeze => b.freeze(operands[0], name).into(),
                _ => b.op(op, Flags::empty(), types[part], &operands, &name),
            };
            self.inherit(new, inst);
            new
        })
    }

    pub(super) fn step(&mut self, gep: Inst) -> Parts {
        let (mut parts, [_, ty]) = (self.operand_parts(gep, 0), self.part_types(gep));
        let (flags, mut b) = (self.m[gep].flags, build_at(self.m, gep));
        let bytes = added_bytes(&mut b, gep, ty);
        if b.ty(parts[1]) != ty {
            parts = parts.map(|part| {
                let name = b.suffixed(part, "");
                b.splat(ty, part, name)
            });
        }
        let [resource, offset] = parts;
        if is_zero(&b, bytes) {
            return parts;
        }
        let climbs =
            flags.contains(Flags::NUSW) && b.as_int(bytes).is_some_and(|it| !it.is_negative());
        let flags = flag_if(Flags::NUW, climbs || flags.contains(Flags::NUW));
        let sum = if is_zero(&b, offset) {
            bytes
        } else {
            b.binary_with(BinOp::Add, flags, offset, bytes, "")
        };
        self.inherit(sum, gep);
        self.m.take_name(sum, gep);
        [resource, sum]
    }

    /// The offset is the address, and the resource lies above it.
    pub(super) fn cast_to_integer(&mut self, inst: Inst, cast: CastOp) {
        let ([resource, offset], ty) = (self.operand_parts(inst, 0), self.m.ty(inst));
        let (bits, names) = (self.m.scalar_bits(ty), SUFFIXES.map(|it| self.m.suffixed(inst, it)));
        let pointer_bits = self.m.data_layout.pointer_bits(amdgpu::BUFFER_FAT_POINTER);
        let b = &mut build_at(self.m, inst);
        let high = (cast == CastOp::PtrToInt && bits > OFFSET_BITS).then(|| {
            let flags = flag_if(Flags::NUW, bits >= pointer_bits)
                | flag_if(Flags::NSW, bits > pointer_bits);
            let (resource, by) =
                (b.cast(cast, resource, ty, &names[0]), b.const_u64(ty, OFFSET_BITS.into()));
            b.binary_with(BinOp::Shl, flags, resource, by, "")
        });
        let low = b.int_cast(offset, ty, false, &names[1]);
        let whole = high.map_or(low, |high| b.binary(BinOp::Or, high, low, ""));
        self.finish(inst, whole);
    }

    pub(super) fn cast_from_integer(&mut self, inst: Inst) -> Parts {
        let (types, names) = (self.part_types(inst), SUFFIXES.map(|it| self.m.suffixed(inst, it)));
        let (whole, wide) = (self.m.operand(inst, 0), self.m.int_ptr_type(types[0]));
        let by = self.m.const_u64(self.m.ty(whole), OFFSET_BITS.into());
        let b = &mut build_at(self.m, inst);
        let high = b.binary(BinOp::LShr, whole, by, "");
        let high = b.int_cast(high, wide, false, "");
        let resource = b.cast(CastOp::IntToPtr, high, types[0], &names[0]);
        let offset = b.int_cast(whole, types[1], false, &names[1]);
        self.inherit(resource, inst);
        [resource, offset]
    }

    pub(super) fn cast_from_resource(&mut self, inst: Inst) -> Lowered<Parts> {
        let reason = "a pointer to a buffer can only be cast from a buffer resource, and not back";
        let (source, pair) = (self.m.operand(inst, 0), self.m.ty(inst));
        let [resource, offset] = as_pair(self.m, pair).ok_or_else(|| self.refusal(inst, reason))?;
        let constant = match self.m.constant(source) {
            Some(Constant::Null) => self.m.null(pair),
            Some(Constant::Poison) => self.m.poison(pair),
            Some(Constant::Undef) => self.m.undef(pair),
            _ if self.m.ty(source) == resource => return Ok([source, self.m.null(offset)]),
            _ => return Err(self.refusal(inst, reason)),
        };
        Ok(self.parts_of(constant))
    }

    /// Only addresses are compared, so the resources do not count.
    pub(super) fn compare(&mut self, inst: Inst, predicate: IntPredicate) {
        let [[_, left], [_, right]] = [0, 1].map(|at| self.operand_parts(inst, at));
        let result = build_at(self.m, inst).icmp(predicate, left, right, "");
        self.finish(inst, result);
    }

    pub(super) fn call(&mut self, call: Inst) -> Lowered {
        use Intrinsic as I;
        let Some(intrinsic) = self.m.called_intrinsic(call).filter(|&it| is_known(it)) else {
            return Ok(());
        };
        let mut args = Values::from_slice(self.m.call_args(call));
        let zero = self.m.null(Type::I32);
        let Some(at) = args.iter().position(|&it| self.is_pair(it)) else {
            let types = [self.part_types(call)[0], self.m.ty(args[0])];
            let resource = self.call_instead(call, intrinsic, &types, &args);
            self.note(call, [resource, zero]);
            return Ok(());
        };
        let [resource, offset] = self.parts_of(args[at]);
        args[at] = resource;
        match intrinsic {
            I::PTRMASK if self.m.ty(args[1]) == self.m.ty(offset) => {
                let name = self.m.suffixed(call, SUFFIXES[1]);
                let masked = build_at(self.m, call).binary(BinOp::And, offset, args[1], name);
                self.inherit(masked, call);
                self.note(call, [resource, masked]);
            }
            I::PTRMASK | I::AMDGCN_MAKE_BUFFER_RSRC => {
                return Err(self.refusal(call, "this call cannot take a pointer to a buffer"));
            }
            I::AMDGCN_LOAD_TO_LDS => {
                args.insert_from_slice(3, &[offset, zero]);
                let new = self.call_instead(call, I::AMDGCN_RAW_PTR_BUFFER_LOAD_LDS, &[], &args);
                self.redone.insert(call);
                self.replace(call, new);
            }
            _ => {
                let new = self.call_instead(call, intrinsic, &[self.m.ty(resource)], &args);
                self.redone.insert(call);
                if self.is_pair(call) {
                    self.note(call, [new, offset])
                } else {
                    self.replace(call, new)
                }
            }
        }
        Ok(())
    }

    fn call_instead(
        &mut self,
        old: Inst,
        intrinsic: Intrinsic,
        types: &[Type],
        args: &[Value],
    ) -> Value {
        let new = self.m.build_at(old).call_intrinsic(intrinsic, types, args, "");
        self.m.copy_metadata(new, old);
        self.m.take_name(new, old);
        new.into()
    }
}

fn flag_if(flag: Flags, holds: bool) -> Flags {
    if holds { flag } else { Flags::empty() }
}

fn is_zero(m: &Module, value: Value) -> bool {
    m.is_null(value) || m.int_or_splat(value).is_some_and(|it| it.is_zero())
}

/// What the indices of `gep` add, as a `ty`.
fn added_bytes(b: &mut Builder, gep: Inst, ty: Type) -> Value {
    let flags =
        (b[gep].flags & Flags::NUW) | flag_if(Flags::NSW, b[gep].flags.contains(Flags::NUSW));
    let spread = |b: &mut Builder, value| {
        if b.is_vector(ty) && !b.is_vector(b.ty(value)) { b.splat(ty, value, "") } else { value }
    };
    let mut total = None;
    for step in gep_indices(b, gep.into()).collect::<Vec<_>>() {
        let bytes = match step {
            GepIndex::Field(0) => continue,
            GepIndex::Field(offset) => b.const_u64(ty, offset),
            GepIndex::Element { index, .. } if b.is_null(index) => continue,
            GepIndex::Element { index, stride, scalable } => {
                let index = spread(b, index);
                let name = b.suffixed(index, ".c");
                let (index, mut size) =
                    (b.int_cast(index, ty, true, name), b.const_u64(Type::I32, stride));
                if scalable {
                    let scale = b.call_intrinsic(Intrinsic::VSCALE, &[Type::I32], &[], "");
                    size = b.binary_with(BinOp::Mul, Flags::NUW, scale.into(), size, "");
                }
                let (size, name) = (spread(b, size), b.suffixed(gep, ".idx"));
                if stride == 1 && !scalable {
                    index
                } else {
                    b.binary_with(BinOp::Mul, flags, index, size, name)
                }
            }
        };
        let name = b.suffixed(gep, ".offs");
        total =
            Some(total.map_or(bytes, |total| b.binary_with(BinOp::Add, flags, total, bytes, name)));
    }
    total.unwrap_or_else(|| b.null(ty))
}
