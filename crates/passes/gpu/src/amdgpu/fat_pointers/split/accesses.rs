//! Loads, stores and atomics through a pair, as calls of the buffer intrinsics.

use wavepass_ir::{
    Access, AttrPlace, Attribute, Builder, Inst, IntPredicate, Intrinsic, MdKind, Op, Ordering,
    RmwOp, Type, Value, Values,
};

use super::super::{Lowered, build_at, miscompile};
use super::Splitter;

/// Bits of an intrinsic's cache policy.
const STREAMING: u64 = 1 << 1;
const VOLATILE: u64 = 1 << 31;

impl Splitter<'_> {
    pub(super) fn access(&mut self, inst: Inst) -> Lowered {
        let (m, op) = (&*self.m, self.m[inst].op);
        let (pointer, intrinsic, data): (Value, _, Values) = match (op, m.operands(inst)) {
            (Op::Load(access), &[pointer]) if access.is_atomic() => {
                (pointer, Some(Intrinsic::AMDGCN_RAW_PTR_ATOMIC_BUFFER_LOAD), Values::new())
            }
            (Op::Load(_), &[pointer]) => {
                (pointer, Some(Intrinsic::AMDGCN_RAW_PTR_BUFFER_LOAD), Values::new())
            }
            (Op::Store(_), &[value, pointer]) => (
                pointer,
                Some(Intrinsic::AMDGCN_RAW_PTR_BUFFER_STORE),
                Values::from_slice(&[value]),
            ),
            (Op::AtomicRmw(op, _), &[pointer, value]) => {
                (pointer, atomic_intrinsic(op), Values::from_slice(&[value]))
            }
            (Op::CmpXchg { .. }, &[pointer, expected, new]) => (
                pointer,
                Some(Intrinsic::AMDGCN_RAW_PTR_BUFFER_ATOMIC_CMPSWAP),
                Values::from_slice(&[new, expected]),
            ),
            _ => return Ok(()),
        };
        if !matches!(op, Op::Store(_)) && data.iter().any(|&it| self.is_pair(it)) {
            return Err(self.refusal(inst, "a pointer to a buffer cannot be exchanged atomically"));
        }
        let Some(access) = op.access().filter(|_| self.is_pair(pointer)) else { return Ok(()) };
        let intrinsic = intrinsic.ok_or_else(|| {
            self.refusal(inst, "buffers have no such atomic operation")
                .with_hint("run atomic-expand first")
        })?;
        let call = self.fenced_call(inst, intrinsic, &data, pointer, access);
        let Op::CmpXchg { weak, .. } = op else {
            self.finish(inst, call.into());
            return Ok(());
        };

        self.m.copy_metadata(call, inst);
        self.m.take_name(call, inst);
        let poison = self.m.poison(self.m.ty(inst));
        let b = &mut build_at(self.m, inst);
        let mut result = b.insert_value(poison, call.into(), &[0], "");
        if !weak {
            let has_swapped = b.icmp(IntPredicate::Eq, call.into(), data[1], "");
            result = b.insert_value(result, has_swapped, &[1], "");
        } else if b.users(inst).any(|it| !matches!(wavepass_ir::Module::op(b, it), Some(Op::ExtractValue(path)) if b[path] == [0])) {
            self.host.warn(miscompile("a weak cmpxchg on a buffer gives poison for whether it succeeded").at(self.m.origin(inst)));
        }
        self.redone.insert(inst);
        self.replace(inst, result);
        Ok(())
    }

    /// The intrinsics are relaxed, so fences give the ordering.
    fn fenced_call(
        &mut self,
        inst: Inst,
        intrinsic: Intrinsic,
        data: &[Value],
        pointer: Value,
        access: Access,
    ) -> Inst {
        let ([resource, offset], m) = (self.parts_of(pointer), &mut *self.m);
        let (failure, streams) = match m[inst].op {
            Op::CmpXchg { failure, .. } => {
                (failure, m.attachment(inst, MdKind::NONTEMPORAL).is_some())
            }
            _ => (Ordering::NotAtomic, false),
        };
        let policy =
            if streams { STREAMING } else { 0 } | if access.volatile { VOLATILE } else { 0 };
        let [scalar_offset, policy] = [0, policy].map(|it| m.const_u64(Type::I32, it));
        let ty = m.ty(data.first().copied().unwrap_or(inst.into()));
        let fence = |b: &mut Builder, ordering| {
            if [access.ordering, failure]
                .into_iter()
                .any(|it| it == ordering || it >= Ordering::AcqRel)
            {
                b.inst(Op::Fence { ordering, scope: access.scope }, Type::VOID, &[], "");
            }
        };
        let b = &mut build_at(m, inst);
        fence(b, Ordering::Release);
        let call = b.call_intrinsic(
            intrinsic,
            &[ty],
            &[data, &[resource, offset, scalar_offset, policy]].concat(),
            "",
        );
        b.add_call_attr(call, AttrPlace::Param(data.len()), Attribute::align(access.align));
        fence(b, Ordering::Acquire);
        call
    }
}

fn atomic_intrinsic(op: RmwOp) -> Option<Intrinsic> {
    use Intrinsic as I;
    Some(match op {
        RmwOp::Xchg => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SWAP,
        RmwOp::Add => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_ADD,
        RmwOp::Sub => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SUB,
        RmwOp::And => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_AND,
        RmwOp::Or => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_OR,
        RmwOp::Xor => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_XOR,
        RmwOp::Max => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMAX,
        RmwOp::Min => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMIN,
        RmwOp::UMax => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMAX,
        RmwOp::UMin => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMIN,
        RmwOp::FAdd => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FADD,
        RmwOp::FMax => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FMAX,
        RmwOp::FMin => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FMIN,
        RmwOp::USubCond => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_COND_SUB_U32,
        RmwOp::USubSat => I::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SUB_CLAMP_U32,
        _ => return None,
    })
}
