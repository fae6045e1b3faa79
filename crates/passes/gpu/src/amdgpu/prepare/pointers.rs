//! Casts of pointers that cannot be null, and narrow loads of constant memory.

use wavepass_analysis::Query;
use wavepass_analysis::alias::objects::all_objects;
use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{
    Access, AttrKind, CastOp, Constant, Def, Inst, Intrinsic, MdKind, Module, Op, Type, Value,
};
use wavepass_target::Amdgcn;
use wavepass_target::address_space::amdgpu::{CONSTANT, CONSTANT_32_BIT, FLAT, LOCAL, PRIVATE};

use super::{Preparer, WIDEN_LOADS};
use crate::emit::Emitter;

impl Preparer<'_> {
    /// Null has other bits in LDS and scratch than as a flat pointer, so a cast must test for it.
    pub(super) fn cast_without_null_test(&mut self, cast: Inst) -> Option<()> {
        let (m, source) = (&*self.m, self.m.operand(cast, 0));
        let types = [m.ty(cast), m.ty(source)];
        let (to, from) = (m.address_space(types[0])?, m.address_space(types[1])?);
        if m.is_vector(types[0])
            || !matches!((from, to), (FLAT, LOCAL | PRIVATE) | (LOCAL | PRIVATE, FLAT))
            || !all_objects(m, source).into_iter().all(|it| is_never_null(m, it, from))
        {
            return None;
        }
        let e = &mut Emitter::at(self.m, cast);
        let result = e.intrinsic(Intrinsic::AMDGCN_ADDRSPACECAST_NONNULL, &types, &[source]);
        self.replace(cast, result)
    }

    pub(super) fn widen_load(&mut self, load: Inst, access: Access) -> Option<()> {
        let (m, ty, pointer) = (&*self.m, self.m.ty(load), self.m.operand(load, 0));
        let is_scalar_load =
            matches!(m.address_space(m.ty(pointer)), Some(CONSTANT | CONSTANT_32_BIT))
                && self.options.flag(&WIDEN_LOADS)
                && access.is_simple()
                && access.align.bytes() >= 4
                && !self.uniformity.is_divergent(load);
        if !is_scalar_load || m.is_aggregate(ty) || m.size_in_bits(ty) >= 32 {
            return None;
        }
        let (align, bits) = (m.abi_align(Type::I32), m.int_type(m.size_in_bits(ty) as u32));
        // Nothing is known of the new bits, but they cannot make the number smaller.
        let least =
            m.attachment(load, MdKind::RANGE).and_then(|it| m.md_as_int(m.md_operand(it, 0)?));
        let least = least.map(|it| it.low_u64()).filter(|&it| it != 0);
        let e = &mut Emitter::at(self.m, load);
        let word = e.load(Type::I32, pointer, Access::simple(align), "");
        e.copy_metadata(word, load);
        let range = least.map(|least| {
            let bounds = [least, 0].map(|it| Some(e.md_int(Type::I32, it)));
            e.md_tuple(&bounds)
        });
        e.set_attachment(word, MdKind::RANGE, range);
        let low = e.convert(CastOp::Trunc, word.into(), bits);
        let result = e.convert(CastOp::BitCast, low, ty);
        self.replace(load, result)
    }
}

fn is_never_null(m: &Module, object: Value, space: u32) -> bool {
    let is_promised = match object.def() {
        Def::Arg(arg) => {
            m.arg_attrs(arg).has(AttrKind::NonNull)
                || m.arg_attrs(arg).has(AttrKind::Dereferenceable)
                    && !is_null_defined(m, m.function_of(arg), m.ty(arg))
        }
        Def::Inst(inst) => match m[inst].op {
            Op::Load(_) => m.attachment(inst, MdKind::NONNULL).is_some(),
            op => matches!(op, Op::Alloca { .. }),
        },
        _ => {
            object.as_global().is_some()
                || matches!(m.constant(object), Some(Constant::BlockAddress))
        }
    };
    if is_promised || m.address_space(m.ty(object)) != Some(space) {
        return is_promised;
    }
    let bits = Query::default().facts(m).known_bits(object);
    if Amdgcn::is_null_all_ones(space) { !bits.max().is_all_ones() } else { bits.is_non_zero() }
}
