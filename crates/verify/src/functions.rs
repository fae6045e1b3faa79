//! Rules for a function's header: its type, calling convention, attributes and attachments.

use wavepass_ir::AttrKind::*;
use wavepass_ir::{
    AttrPlace, CallingConv as C, Function, FunctionOperand, Intrinsic, Linkage, Md, MdKind, Module,
    Type, Use,
};

use crate::attributes::{Holder, is_anywhere};
use crate::metadata::Locations;
use crate::{Check, Fault, Located, Verifier, calls, globals, lossy, nodes, profile, require};

impl Verifier<'_> {
    pub(crate) fn check_function(&mut self, function: Function) -> Result<(), Fault> {
        let m = self.m;
        self.check_header(function).at(m, function)?;
        if m.has_intrinsic_name(function)
            && let Some(slot) = m.uses(function).find(|&slot| takes_address(m, function, slot))
        {
            let user = Some(m.user(slot)).filter(|user| user.as_const().is_none());
            let name = lossy(m.name(function));
            let problem =
                format!("{name} is an intrinsic, so it can only be called, and with its own type");
            return Err(problem).at(m, user.unwrap_or(function.into()));
        }
        if m.has_body(function) { self.check_body(function) } else { Ok(()) }
    }

    fn check_header(&mut self, function: Function) -> Check {
        let m = self.m;
        let is_intrinsic = m.has_intrinsic_name(function);
        globals::check_common(m, &self.triple, function.into())?;
        require!(m.global(function).linkage != Linkage::Common, "a function cannot be 'common'");
        require!(
            !is_intrinsic || !m.has_body(function),
            "a function named llvm.* cannot have a body"
        );
        require!(
            m.has_body(function)
                || m.function_operand(function, FunctionOperand::Personality).is_none(),
            "a declaration cannot have a 'personality'"
        );
        check_type(m, function, is_intrinsic)?;
        let holder = if is_intrinsic { Holder::Intrinsic } else { Holder::Ordinary };
        self.check_attributes(m[function].attrs, m[function].ty, holder)?;
        check_own_attributes(m, function)?;
        check_convention(m, function)?;

        self.debug_info.enter_function(function);
        for &(kind, node) in m.attachments(function) {
            check_attachment(m, function, kind, node)?;
            let allowed = kind == MdKind::DBG || !m.has_body(function);
            self.visit_node(node, if allowed { Locations::Allowed } else { Locations::Refused })?;
        }
        Ok(())
    }
}

fn takes_address(m: &Module, function: Function, slot: Use) -> bool {
    let Some(call) = m.user(slot).as_inst().filter(|&user| m[user].op.call_site().is_some()) else {
        return true;
    };
    if m.callee_use(call) == slot {
        return m.call_site(call).ty != m[function].ty;
    }
    let in_bundle = m.operand_index(slot) >= m.call_args(call).len();
    !(in_bundle && m.find_bundle(call, "clang.arc.attachedcall") == Some(&[function.into()]))
}

fn check_type(m: &Module, function: Function, is_intrinsic: bool) -> Check {
    let signature = m.signature(m[function].ty);
    require!(
        signature.params.iter().all(|&ty| m.is_first_class(ty)),
        "a parameter cannot have this type"
    );
    let special = |ty| ty == Type::METADATA || ty == Type::X86_AMX || m.is_token_like(ty);
    require!(
        is_intrinsic || !m.subtypes(m[function].ty).any(special),
        "only an intrinsic can take or return metadata, a token or 'x86_amx'"
    );
    let fits = match (m[function].intrinsic(), &*signature.params) {
        (Some(Intrinsic::EXPERIMENTAL_GC_GET_POINTER_BASE), params) => {
            m.is_ptr(signature.result) && params == [signature.result]
        }
        (Some(Intrinsic::EXPERIMENTAL_GC_GET_POINTER_OFFSET), params) => {
            m.is_int(signature.result) && matches!(*params, [pointer] if m.is_ptr(pointer))
        }
        _ => true,
    };
    require!(fits, "this intrinsic is declared with the wrong type");
    Ok(())
}

/// The rules that hold for a function's attributes but not for a call's.
fn check_own_attributes(m: &Module, function: Function) -> Check {
    let (list, attrs) = (m[function].attrs, m.function_attrs(function));
    require!(
        m[list].params().len() <= m.args(function).len(),
        "an attribute follows the last parameter"
    );
    require!(
        !is_anywhere(m, list, StructRet) || m.return_type(function) == Type::VOID,
        "a function with an 'sret' parameter must return void"
    );
    require!(!attrs.has(Builtin), "only a call can be 'builtin'");
    require!(!is_anywhere(m, list, ElementType), "only a call can have 'elementtype'");
    require!(
        m.function_string_attr(function, "aarch64_zt0_undef").is_none(),
        "only a call can be \"aarch64_zt0_undef\""
    );
    require!(
        !attrs.has(JumpTable)
            || m.global(function).unnamed_addr == Some(wavepass_ir::UnnamedAddr::Global),
        "'jumptable' needs 'unnamed_addr'"
    );
    for arg in m.args(function) {
        require!(
            !attrs.has(Naked) || m.is_unused(arg),
            "a 'naked' function cannot use its parameters"
        );
        if m.arg_attrs(arg).has(SwiftError) {
            calls::check_swift_error_uses(m, arg.into())?;
        }
    }
    Ok(())
}

fn check_convention(m: &Module, function: Function) -> Check {
    let (conv, list) = (m[function].conv, m[function].attrs);
    let (name, signature) = (conv.keyword().unwrap_or_default(), m.signature(m[function].ty));
    let first = m.attrs_at(list, AttrPlace::Param(0));
    let is_entry = matches!(
        conv,
        C::AMDGPU_KERNEL | C::SPIR_KERNEL | C::AMDGPU_CS_CHAIN | C::AMDGPU_CS_CHAIN_PRESERVE
    );
    let is_shader =
        matches!(conv, C::AMDGPU_VS | C::AMDGPU_HS | C::AMDGPU_GS | C::AMDGPU_PS | C::AMDGPU_CS);
    let has_fixed_params = matches!(
        conv,
        C::FAST
            | C::COLD
            | C::INTEL_OCL_BI
            | C::PTX_KERNEL
            | C::PTX_DEVICE
            | C::AMDGPU_GFX_WHOLE_WAVE
    );
    require!(
        !is_entry || signature.result == Type::VOID,
        "with '{name}' a function must return void"
    );
    require!(
        !(signature.variadic && (is_entry || is_shader || has_fixed_params)),
        "with '{name}' a function cannot be variadic"
    );
    match conv {
        C::X86_INTR => require!(
            signature.params.is_empty() || first.has(ByVal),
            "with '{name}' the first parameter must be 'byval'"
        ),
        C::AMDGPU_GFX_WHOLE_WAVE => require!(
            signature.params.first() == Some(&Type::I1) && !first.has(InReg),
            "with '{name}' the first parameter must be an i1 that is not 'inreg'"
        ),
        C::SPIR_KERNEL => require!(!is_anywhere(m, list, StructRet), "'{name}' allows no 'sret'"),
        _ if is_entry || is_shader => check_no_stack_params(m, function, name)?,
        _ => {}
    }
    Ok(())
}

fn check_no_stack_params(m: &Module, function: Function, convention: &str) -> Check {
    for kind in [StructRet, ByVal, Preallocated, InAlloca] {
        require!(
            !is_anywhere(m, m[function].attrs, kind),
            "'{convention}' allows no '{}'",
            kind.keyword()
        );
    }
    let stack = Some(m.data_layout.alloca_address_space());
    require!(
        !m.args(function)
            .any(|arg| m.arg_attrs(arg).has(ByRef) && m.address_space(m.ty(arg)) == stack),
        "'{convention}' allows no 'byref' in the stack's address space"
    );
    Ok(())
}

fn check_attachment(m: &Module, function: Function, kind: MdKind, node: Md) -> Check {
    let operands = m.md_operands(node);
    match kind {
        MdKind::PROF => {
            require!(m.has_body(function), "a declaration cannot have '!prof'");
            profile::check_function(m, operands)?;
        }
        MdKind::KCFI_TYPE => require!(
            matches!(*operands, [id] if nodes::int(m, id).is_some_and(|id| id.bits() == 32)),
            "'!kcfi_type' needs one i32"
        ),
        _ => return Ok(()),
    }
    let count = m.attachments(function).iter().filter(|other| other.0 == kind).count();
    require!(
        count == 1 || !m.has_body(function),
        "a function can have one '!{}'",
        lossy(m.md_kind_name(kind))
    );
    Ok(())
}
