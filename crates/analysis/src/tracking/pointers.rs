//! What a pointer points into, at which offset, and how much of it may be read.

use wavepass_ir::{
    Align, ApInt, AttrKind, AttrPlace, CastOp, Def, Flags, Function, Inst, Intrinsic, Linkage,
    MdKind, Module, Op, Type, Value,
};

use super::{is_dereferenceable, value_attrs};
use crate::pattern::{Inspect, find};

/// Unreachable code may define a pointer from itself, so every walk is bounded.
const MAX_STEPS: usize = 1024;

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy)]
pub enum GepIndex {
    Field(u64),
    /// `index * stride`, and times `vscale` if `scalable`.
    Element {
        index: Value,
        stride: u64,
        scalable: bool,
    },
}

impl GepIndex {
    /// The steps of `indices` into a value of type `source`.
    pub fn all<'a>(
        m: &'a Module,
        source: Type,
        indices: &'a [Value],
    ) -> impl Iterator<Item = GepIndex> {
        indices.iter().scan(None, move |outer: &mut Option<Type>, &index| {
            let inner = outer.map_or(Some(source), |ty| m.gep_step(ty, index))?;
            // The lanes of a vector have no padding between them.
            let is_lane = outer.is_some_and(|ty| m.is_vector(ty));
            Some(match outer.replace(inner).filter(|&ty| m.as_struct(ty).is_some()) {
                Some(ty) => GepIndex::Field(
                    m.struct_layout(ty).offsets[m.int_or_splat(index)?.to_u32()? as usize],
                ),
                None => GepIndex::Element {
                    index,
                    stride: if is_lane { m.store_size(inner) } else { m.alloc_size(inner) },
                    scalable: m.is_scalable(inner),
                },
            })
        })
    }

    /// The offset in `bits` bits, if it is a constant.
    pub fn constant(self, m: &Module, bits: u32) -> Option<ApInt> {
        match self {
            GepIndex::Field(offset) => Some(ApInt::new(bits, offset)),
            GepIndex::Element { index, stride, scalable } => {
                let index = m.int_or_splat(index).filter(|index| !scalable || index.is_zero())?;
                Some(index.sext_or_trunc(bits).mul(&ApInt::new(bits, stride)))
            }
        }
    }
}

/// The indices of `gep`; none if it is no `getelementptr`.
pub fn gep_indices(m: &Module, gep: Value) -> impl Iterator<Item = GepIndex> {
    match m.op(gep) {
        Some(Op::Gep(source)) => GepIndex::all(m, source, &m.operands(gep)[1..]),
        _ => GepIndex::all(m, Type::I8, &[]),
    }
}

/// The bytes that a `getelementptr` with constant indices adds, as wide as its index type.
pub fn constant_gep_offset(m: &Module, gep: Value) -> Option<ApInt> {
    let Op::Gep(_) = m.op(gep)? else { return None };
    let bits = m.scalar_bits(m.index_type(m.ty(gep)));
    gep_indices(m, gep)
        .try_fold(ApInt::zero(bits), |sum, index| Some(sum.add(&index.constant(m, bits)?)))
}

fn aliasee(m: &Module, value: Value) -> Option<Value> {
    let alias =
        value.as_alias().filter(|&alias| !m[alias].is_ifunc && !m.is_interposable(alias))?;
    Some(m.operand(alias, 0))
}

pub(super) fn cast_source(m: &Module, pointer: Value) -> Option<Value> {
    let (op, source) = m.as_cast(pointer)?;
    (matches!(op, CastOp::BitCast | CastOp::AddrSpaceCast) && m.is_ptr_like(m.ty(source)))
        .then_some(source)
}

fn follow(start: Value, limit: usize, mut step: impl FnMut(Value) -> Option<Value>) -> Value {
    let mut value = start;
    for _ in 0..limit {
        let Some(next) = step(value) else { break };
        value = next;
    }
    value
}

/// The base of `pointer` and its constant offset from that, as wide as the index type of
/// `pointer`. Only offsets that have all of the `required` flags count. The base may lie in
/// another address space.
pub fn strip_constant_offsets(m: &Module, pointer: Value, required: Flags) -> (Value, ApInt) {
    let bits = m.scalar_bits(m.index_type(m.ty(pointer)));
    let mut total = ApInt::zero(bits);
    let base = follow(pointer, MAX_STEPS, |value| {
        let Some(Op::Gep(_)) = m.op(value) else {
            return cast_source(m, value)
                .or_else(|| aliasee(m, value))
                .or_else(|| m.returned_argument(value));
        };
        let offset =
            constant_gep_offset(m, value).filter(|offset| offset.significant_bits() <= bits)?;
        m.has_flags(value, required).then(|| {
            total = total.add(&offset.sext_or_trunc(bits));
            m.operand(value, 0)
        })
    });
    (base, total)
}

/// How many bytes `to` lies after `from`, if they differ only in constant offsets and last indices.
pub fn pointer_distance(m: &Module, from: Value, to: Value) -> Option<i64> {
    let [(from, start), (to, end)] =
        [from, to].map(|it| strip_constant_offsets(m, it, Flags::empty()));
    let distance = end.to_i64()?.checked_sub(start.to_i64()?)?;
    if from == to {
        return Some(distance);
    }
    (matches!(m.op(from), Some(Op::Gep(_))) && m.op(from) == m.op(to)).then_some(())?;
    let shared = m.operands(from).iter().zip(m.operands(to)).take_while(|(a, b)| a == b).count();
    let rest = |gep| {
        let mut steps = gep_indices(m, gep).skip(shared.checked_sub(1)?);
        steps.try_fold(0i64, |sum, step| sum.checked_add(step.constant(m, 64)?.to_i64()?))
    };
    distance.checked_add(rest(to)?)?.checked_sub(rest(from)?)
}

/// The allocation that `pointer` is derived from, as far as ten steps show.
pub fn underlying_object(m: &Module, pointer: Value) -> Value {
    follow(pointer, 10, |value| parent_pointer(m, value))
}

/// One step towards the [`underlying_object`].
pub fn parent_pointer(m: &Module, value: Value) -> Option<Value> {
    match m.op(value) {
        Some(Op::Gep(_)) => Some(m.operand(value, 0)).filter(|&base| m.is_ptr(m.ty(base))),
        Some(Op::Phi) => {
            m.operands(value).first().copied().filter(|_| m.operands(value).len() == 1)
        }
        Some(Op::Call(_))
            if renames_pointer(m, value)
                || m.called_intrinsic(value) == Some(Intrinsic::PTRMASK) =>
        {
            Some(m.operand(value, 0))
        }
        Some(Op::Cast(_)) => cast_source(m, value),
        Some(_) => m.returned_argument(value),
        None => aliasee(m, value),
    }
}

/// Whether `new` may stand for `old` where the two compare equal. Equal pointers may still belong
/// to different objects.
pub fn is_interchangeable(m: &Module, old: Value, new: Value) -> bool {
    !m.is_ptr_like(m.ty(old))
        || m.is_null(new)
        || (new.is_constant() && m.is_ptr(m.ty(new)) && is_dereferenceable(m, new, Align::ONE, 1))
        || underlying_object(m, old) == underlying_object(m, new)
}

/// Whether an object may lie at address zero, for pointers of type `ty` in `function`.
pub fn is_null_defined(m: &Module, function: Option<Function>, ty: Type) -> bool {
    m.address_space(m.scalar_type(ty)) != Some(0)
        || function
            .is_some_and(|function| m.function_has_attr(function, AttrKind::NullPointerIsValid))
}

fn metadata_int(m: &Module, value: Value, kind: MdKind) -> Option<u64> {
    m.md_as_int(m.md_operand(m.attachment(value.as_inst()?, kind)?, 0)?)?.to_u64()
}

/// The alignment that `pointer` is declared with. Known bits tell more.
pub fn pointer_alignment(m: &Module, pointer: Value) -> Align {
    let declared = match pointer.def() {
        Def::Function(function) => {
            Some(m.data_layout.function_pointer_align(m.global(function).align))
        }
        Def::Variable(variable) => m.global(variable).align.or_else(|| {
            let ty = Some(m[variable].ty).filter(|&ty| m.is_sized(ty))?;
            if m.is_declaration(variable) || m.global(variable).linkage.is_weak_for_linker() {
                return Some(m.abi_align(ty));
            }
            let large = if m.size_in_bits(ty) > 128 { Align::from_log2(4) } else { Align::ONE };
            Some(m.preferred_align(ty).max(large))
        }),
        Def::Inst(inst) if let Op::Alloca { align, .. } = m[inst].op => Some(align),
        Def::Const(_) => {
            let address = find!(m, pointer, inttoptr(int(address)) => address.trailing_zeros());
            address
                .or(m.is_null(pointer).then_some(u32::MAX))
                .map(|log2| Align::from_log2(log2).min(Align::MAX))
        }
        _ => value_attrs(m, pointer)
            .find_map(|attrs| attrs.align())
            .or_else(|| Align::new(metadata_int(m, pointer, MdKind::ALIGN)?)),
    };
    declared.unwrap_or(Align::ONE)
}

/// The size of an alloca, a defined variable or an argument passed by value.
pub fn object_size(m: &Module, object: Value) -> Option<u64> {
    let (ty, count) = match object.def() {
        Def::Inst(inst) if let Op::Alloca { ty, .. } = m[inst].op => {
            (ty, m.as_u64(m.operand(inst, 0))?)
        }
        Def::Variable(variable) if m.global(variable).linkage != Linkage::ExternWeak => {
            (m[variable].ty, 1)
        }
        Def::Arg(arg) => (m.arg_attrs(arg).ty(AttrKind::ByVal)?, 1),
        _ => return None,
    };
    (m.is_sized(ty) && !m.is_scalable(ty)).then(|| m.alloc_size(ty))?.checked_mul(count)
}

/// How many bytes at `pointer` are declared readable, and whether it may be null instead.
pub fn dereferenceable_bytes(m: &Module, pointer: Value) -> (u64, bool) {
    let declared = |attribute, kind| {
        value_attrs(m, pointer)
            .filter_map(|attrs| attrs.int(attribute))
            .max()
            .or_else(|| metadata_int(m, pointer, kind))
    };
    let pointee = match pointer.def() {
        Def::Inst(inst) if let Op::Alloca { ty, .. } = m[inst].op => {
            m.is_one(m.operand(inst, 0)).then_some(ty)
        }
        Def::Variable(variable) => {
            (m.global(variable).linkage != Linkage::ExternWeak).then(|| m[variable].ty)
        }
        Def::Arg(arg) => {
            let kinds = [
                AttrKind::ByVal,
                AttrKind::ByRef,
                AttrKind::StructRet,
                AttrKind::InAlloca,
                AttrKind::Preallocated,
            ];
            kinds.into_iter().find_map(|kind| m.arg_attrs(arg).ty(kind))
        }
        _ => None,
    };
    let size = pointee.filter(|&ty| m.is_sized(ty)).map(|ty| m.store_size(ty));
    match declared(AttrKind::Dereferenceable, MdKind::DEREFERENCEABLE).or(size) {
        Some(bytes) => (bytes, false),
        None => (
            declared(AttrKind::DereferenceableOrNull, MdKind::DEREFERENCEABLE_OR_NULL).unwrap_or(0),
            true,
        ),
    }
}

/// A call that gives its first argument back in another guise, null if that is, and keeps no copy.
pub fn renames_pointer(m: &Module, call: Value) -> bool {
    use Intrinsic as I;
    matches!(
        m.called_intrinsic(call),
        Some(
            I::LAUNDER_INVARIANT_GROUP
                | I::STRIP_INVARIANT_GROUP
                | I::AMDGCN_MAKE_BUFFER_RSRC
                | I::THREADLOCAL_ADDRESS
        )
    )
}

/// How much memory a call with `allocsize` returns, if that is constant.
pub fn allocated_bytes(m: &Module, call: Inst) -> Option<u64> {
    let constant = |index: u64| m.as_u64(*m.call_args(call).get(usize::try_from(index).ok()?)?);
    let places = m
        .call_attrs(call, AttrPlace::Function)
        .iter()
        .find_map(|attrs| attrs.int(AttrKind::AllocSize))?;
    let count = if places as u32 == u32::MAX { 1 } else { constant(places & u64::from(u32::MAX))? };
    let most = ApInt::all_ones(m.scalar_bits(m.index_type(m.ty(call)))).limited(u64::MAX);
    constant(places >> 32)?.checked_mul(count).filter(|&size| size <= most)
}

/// The size of `object`, as the call of `llvm.objectsize` in `question` wants it counted.
pub fn measured_size(m: &Module, object: Value, question: Inst) -> Option<u64> {
    let [wants_least, null_is_unknown] = [1, 2].map(|it| m.operand(question, it) == Value::TRUE);
    let may_grow =
        object.as_variable().is_some_and(|it| m.is_declaration(it) || m.is_interposable(it));
    match m.op(object) {
        Some(Op::Call(_)) => allocated_bytes(m, object.as_inst()?),
        _ if may_grow && !wants_least => None,
        _ if m.is_undef_or_poison(object) => Some(0),
        _ if m.is_null(object) => {
            (!null_is_unknown && m.address_space(m.ty(object)) == Some(0)).then_some(0)
        }
        _ => object_size(m, object),
    }
}
