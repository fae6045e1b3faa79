//! Rules for calls of intrinsics: the declared signature, then those of each family.

mod assume;
mod floats;
mod gpu;
mod memory;
mod runtime;
mod statepoints;
mod vectors;

use wavepass_ir::{
    ApInt, AttrKind, AttrPlace, Function, Inst, Intrinsic, Md, Module, Op, SignatureMismatch, Type,
    Value,
};

use crate::{Check, Verifier, lossy, nodes, require};

/// A call whose arguments fit the signature of its intrinsic.
#[derive(Clone, Copy)]
struct Call<'m> {
    m: &'m Module,
    caller: Function,
    inst: Inst,
    id: Intrinsic,
    /// The callee's name, without `llvm.`.
    name: &'m [u8],
    args: &'m [Value],
}

impl<'m> Call<'m> {
    fn result(&self) -> Type {
        self.m.ty(self.inst)
    }

    fn ty(&self, index: usize) -> Type {
        self.m.ty(self.args[index])
    }

    fn int(&self, index: usize) -> Option<&'m ApInt> {
        self.m.as_int(*self.args.get(index)?)
    }

    /// The unsigned value of an `immarg`.
    fn number(&self, index: usize) -> u64 {
        self.int(index).map_or(u64::MAX, |value| value.limited(u64::MAX))
    }

    fn metadata(&self, index: usize) -> Option<Md> {
        self.m.as_metadata(*self.args.get(index)?)
    }

    fn text(&self, index: usize) -> Option<&'m [u8]> {
        nodes::string(self.m, self.metadata(index))
    }

    fn has_attr(&self, index: usize, kind: AttrKind) -> bool {
        self.m.call_has_attr_at(self.inst, AttrPlace::Param(index), kind)
    }

    /// Checks the `immarg`s from `first` on, each against its largest value.
    fn check_limits(&self, first: usize, limits: &[u64]) -> Check {
        for (index, limit) in (first..).zip(limits) {
            require!(
                self.number(index) <= *limit,
                "argument {} must be {limit} at most",
                index + 1
            );
        }
        Ok(())
    }
}

impl Verifier<'_> {
    pub(crate) fn check_intrinsic_call(
        &mut self,
        caller: Function,
        inst: Inst,
        callee: Function,
    ) -> Check {
        let m = self.m;
        let name = &m.name(callee)[b"llvm.".len()..];
        let in_context = |problem| format!("in this call of llvm.{}, {problem}", lossy(name));
        check_call_kind(m, inst, m[callee].intrinsic()).map_err(in_context)?;
        let Some(id) = m[callee].intrinsic() else { return Ok(()) };
        if self.checked_intrinsics.insert(callee) {
            check_declaration(m, callee, id).map_err(in_context)?;
        }
        let call = &Call { m, caller, inst, id, name, args: m.call_args(inst) };
        for &arg in call.args {
            if let Some(md) = m.as_metadata(arg) {
                self.check_metadata_argument(caller, md)?;
            }
            require!(
                m.ty(arg) != Type::X86_AMX || !arg.is_constant(),
                "an 'x86_amx' cannot be constant"
            );
        }
        check_family(call).map_err(in_context)
    }
}

fn check_family(call: &Call) -> Check {
    match call.id {
        Intrinsic::ASSUME => assume::check(call),
        _ if call.name.starts_with(b"amdgcn.") || call.name.starts_with(b"nvvm.") => {
            gpu::check(call)
        }
        _ if call.name.starts_with(b"experimental.gc.") => statepoints::check(call),
        _ => memory::check(call)
            .and_then(|()| floats::check(call))
            .and_then(|()| vectors::check(call))
            .and_then(|()| runtime::check(call)),
    }
}

fn check_call_kind(m: &Module, inst: Inst, id: Option<Intrinsic>) -> Check {
    use Intrinsic as I;
    match m[inst].op {
        Op::CallBr(_) => require!(id == Some(I::AMDGCN_KILL), "'callbr' is not allowed"),
        Op::Invoke(_) => {
            let may_throw =
                matches!(
                    id,
                    Some(
                        I::DONOTHING
                            | I::SEH_TRY_BEGIN
                            | I::SEH_TRY_END
                            | I::SEH_SCOPE_BEGIN
                            | I::SEH_SCOPE_END
                            | I::CORO_RESUME
                            | I::CORO_DESTROY
                            | I::CORO_AWAIT_SUSPEND_VOID
                            | I::CORO_AWAIT_SUSPEND_BOOL
                            | I::CORO_AWAIT_SUSPEND_HANDLE
                            | I::EXPERIMENTAL_PATCHPOINT_VOID
                            | I::EXPERIMENTAL_PATCHPOINT
                            | I::EXPERIMENTAL_GC_STATEPOINT
                            | I::FAKE_USE
                    )
                ) || matches!(m.name(m.callee(inst)), b"llvm.wasm.throw" | b"llvm.wasm.rethrow");
            require!(may_throw, "'invoke' is not allowed");
        }
        _ => {}
    }
    Ok(())
}

/// LLVM lets a wrong declaration pass as long as nothing calls it.
fn check_declaration(m: &Module, callee: Function, id: Intrinsic) -> Check {
    let overloads = m.match_intrinsic_signature(id, m[callee].ty).map_err(|wrong| match wrong {
        SignatureMismatch::Result => "the result has the wrong type".to_owned(),
        SignatureMismatch::Param(index) => format!("argument {} has the wrong type", index + 1),
        SignatureMismatch::ParamCount { expected } => format!("there must be {expected} arguments"),
        SignatureMismatch::Variadic { expected: true } => "the type must end in '...'".to_owned(),
        SignatureMismatch::Variadic { .. } => "the type must not end in '...'".to_owned(),
    })?;
    let (name, expected) = (m.name(callee), m.intrinsic_name(id, &overloads));
    // A type without a name adds a number that depends on the rest of the module.
    let stem = |name: &[u8]| lossy(name).trim_end_matches(char::is_numeric).to_owned();
    let numbered = || lossy(name).contains("s_s") && stem(name) == stem(&expected);
    require!(name == expected || numbered(), "the name must be {}", lossy(&expected));
    Ok(())
}
