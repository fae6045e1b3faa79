//! Intrinsics that can take a pointer into any space, or that ask about one.

use wavepass_ir::{AttrPlace, Attribute, Function, Inst, Intrinsic, MdKind, Type, Value, Values};
use wavepass_target::IntrinsicRewrite;

use super::Rewriter;

const ALIAS_METADATA: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NOALIAS_ADDRSPACE,
];

impl Rewriter<'_> {
    /// False if `call` needs the flat `pointer`.
    pub(super) fn rewrite_intrinsic(&mut self, call: Inst, pointer: Value, twin: Value) -> bool {
        use Intrinsic as I;
        let Some(intrinsic) = self.m.called_intrinsic(call) else { return false };
        let takes_at = |index| self.m.operand(call, index) == pointer;
        match intrinsic {
            I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE | I::MEMSET | I::MEMSET_INLINE
                if !self.m.is_volatile(call) =>
            {
                let intrinsic = if intrinsic == I::MEMSET_INLINE { I::MEMSET } else { intrinsic };
                self.remake_memory_call(call, intrinsic, pointer, twin)
            }
            I::FAKE_USE => {
                self.m.replace_operand(call, pointer, twin);
                true
            }
            I::MASKED_STORE | I::MASKED_SCATTER => {
                takes_at(1) && self.retype(call, intrinsic, 1, twin)
            }
            _ if !takes_at(0) => false,
            I::OBJECTSIZE | I::MASKED_LOAD | I::MASKED_GATHER | I::PREFETCH | I::IS_CONSTANT => {
                self.retype(call, intrinsic, 0, twin)
            }
            I::LIFETIME_START | I::LIFETIME_END => {
                self.retype(call, intrinsic, 0, self.m.strip_pointer_casts(twin))
            }
            _ => self.rewrite_for_target(call, intrinsic, twin),
        }
    }

    fn rewrite_for_target(&mut self, call: Inst, intrinsic: Intrinsic, twin: Value) -> bool {
        let result =
            match self.spaces.rules.target.rewrite_for_space(intrinsic, self.space_of(twin)) {
                None => return false,
                Some(IntrinsicRewrite::Retype) => return self.retype(call, intrinsic, 0, twin),
                Some(IntrinsicRewrite::Repeat) => {
                    return self.call_before(call, intrinsic, &[twin]).is_some();
                }
                Some(IntrinsicRewrite::Answer(answer)) => Value::bool(answer),
                Some(IntrinsicRewrite::CheckedCast) if self.m.ty(call) == self.m.ty(twin) => twin,
                Some(IntrinsicRewrite::CheckedCast) => self.m.null(self.m.ty(call)),
            };
        self.replace_value(call, result);
        true
    }

    /// The overload of `intrinsic` that takes `args` and gives what `call` does.
    fn overload(&mut self, call: Inst, intrinsic: Intrinsic, args: &[Value]) -> Option<Function> {
        let params: Vec<Type> = args.iter().map(|&arg| self.m.ty(arg)).collect();
        let ty = self.m.function_type(self.m.ty(call), &params, false);
        let overloads = self.m.match_intrinsic_signature(intrinsic, ty).ok()?;
        Some(self.m.declare_intrinsic(intrinsic, &overloads))
    }

    fn retype(&mut self, call: Inst, intrinsic: Intrinsic, index: usize, pointer: Value) -> bool {
        let mut args = Values::from_slice(self.m.call_args(call));
        args[index] = pointer;
        let Some(callee) = self.overload(call, intrinsic, &args) else { return false };
        self.m.set_operand(call, index, pointer);
        self.m.set_callee(call, callee);
        true
    }

    fn call_before(&mut self, call: Inst, intrinsic: Intrinsic, args: &[Value]) -> Option<Inst> {
        let callee = self.overload(call, intrinsic, args)?;
        Some(self.m.build_at(call).call(callee, args, ""))
    }

    /// The new call keeps only the alignments and what helps alias analysis.
    fn remake_memory_call(
        &mut self,
        call: Inst,
        intrinsic: Intrinsic,
        pointer: Value,
        twin: Value,
    ) -> bool {
        let args: Values = self
            .m
            .call_args(call)
            .iter()
            .map(|&arg| if arg == pointer { twin } else { arg })
            .collect();
        let Some(new) = self.call_before(call, intrinsic, &args) else { return false };
        for place in [0, 1].map(AttrPlace::Param) {
            if let Some(align) = self.m.call_attrs(call, place)[0].align() {
                self.m.add_call_attr(new, place, Attribute::align(align));
            }
        }
        self.m.copy_attachments(new, call, ALIAS_METADATA);
        self.m.erase_inst(call);
        true
    }
}
