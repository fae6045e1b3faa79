//! Rules for `call`, `invoke` and `callbr`, whatever they call.

use wavepass_ir::AttrKind::*;
use wavepass_ir::{
    Align, AttrKind, AttrList, AttrPlace, Attribute, Bundles, CallSite, CallingConv, CastOp, Def,
    Function, Inst, Intrinsic, Module, Op, TailKind, Type, Value,
};

use crate::attributes::{self, Holder};
use crate::{Check, Verifier, bundles, lossy, require};

/// The attributes that change how an argument is passed.
const ABI: [AttrKind; 10] = [
    StructRet,
    ByVal,
    InAlloca,
    InReg,
    StackAlignment,
    SwiftSelf,
    SwiftAsync,
    SwiftError,
    Preallocated,
    ByRef,
];

impl Verifier<'_> {
    pub(crate) fn check_call(&mut self, caller: Function, call: Inst, site: CallSite) -> Check {
        let m = self.m;
        let target = m.callee(call);
        let callee = target.as_function().or_else(|| m.strip_pointer_casts(target).as_function());
        let holder = match callee {
            Some(callee) if m.has_intrinsic_name(callee) => Holder::Intrinsic,
            _ if target.as_asm().is_some() => Holder::InlineAsm,
            _ => Holder::Ordinary,
        };
        require!(m.is_ptr(m.ty(target)), "the callee must be a pointer");
        check_signature(m, call, site, callee.filter(|_| holder == Holder::Intrinsic))?;
        check_convention(site.conv)?;
        self.check_attributes(site.attrs, site.ty, holder)?;
        check_site_attributes(m, call, site, callee)?;
        check_arguments(m, call, site)?;
        if site.bundles != Bundles::NONE {
            bundles::check(m, call)?;
        }
        match (holder, m.called_function(call)) {
            (Holder::Intrinsic, Some(callee)) => self.check_intrinsic_call(caller, call, callee)?,
            (Holder::InlineAsm, _) => check_inline_asm(m, call, target)?,
            _ => require!(
                !matches!(m[call].op, Op::CallBr(_)),
                "'callbr' can call only inline assembly and llvm.amdgcn.kill"
            ),
        }
        if site.tail == Some(TailKind::MustTail) {
            require!(holder != Holder::InlineAsm, "inline assembly cannot be called 'musttail'");
            check_tail_position(m, call)?;
            check_tail_signature(m, caller, site, holder)?;
        }
        Ok(())
    }
}

fn check_signature(m: &Module, call: Inst, site: CallSite, intrinsic: Option<Function>) -> Check {
    let (signature, args) = (m.signature(site.ty), m.call_args(call));
    let count = signature.params.len();
    require!(
        args.len() == count || signature.variadic && args.len() > count,
        "the call passes {} arguments for {count} parameters",
        args.len()
    );
    if let Some(index) = args.iter().zip(&signature.params).position(|(&a, &p)| m.ty(a) != p) {
        return Err(format!("argument {} does not have the type of its parameter", index + 1));
    }
    require!(m.ty(call) == signature.result, "the call does not have its callee's result type");
    if let Some(intrinsic) = intrinsic {
        require!(m[intrinsic].ty == site.ty, "an intrinsic must be called with its declared type");
        return Ok(());
    }
    for &ty in &signature.params {
        require!(
            ty != Type::METADATA && !m.is_token_like(ty),
            "only intrinsics take metadata or tokens"
        );
    }
    require!(
        m.called_function(call).is_some()
            || signature.result != Type::X86_AMX && !m.is_token_like(signature.result),
        "an indirect call cannot return a token or 'x86_amx'"
    );
    let too_aligned = |ty| !m.is_int(ty) && m.is_sized(ty) && m.abi_align(ty) > Align::MAX;
    require!(!m.subtypes(site.ty).any(too_aligned), "a type in this call is aligned beyond 2^32");
    Ok(())
}

fn check_convention(conv: CallingConv) -> Check {
    use CallingConv as C;
    let entered_otherwise = matches!(
        conv,
        C::AMDGPU_CS_CHAIN
            | C::AMDGPU_CS_CHAIN_PRESERVE
            | C::AMDGPU_GFX_WHOLE_WAVE
            | C::AMDGPU_CS
            | C::AMDGPU_ES
            | C::AMDGPU_GS
            | C::AMDGPU_HS
            | C::AMDGPU_KERNEL
            | C::AMDGPU_LS
            | C::AMDGPU_PS
            | C::AMDGPU_VS
            | C::SPIR_KERNEL
    );
    require!(!entered_otherwise, "a call cannot use '{}'", conv.keyword().unwrap_or_default());
    Ok(())
}

fn check_site_attributes(
    m: &Module,
    call: Inst,
    site: CallSite,
    callee: Option<Function>,
) -> Check {
    let (args, own) = (m.call_args(call), m.attrs_at(site.attrs, AttrPlace::Function));
    let intrinsic = callee.and_then(|callee| m[callee].intrinsic());
    require!(m[site.attrs].params().len() <= args.len(), "an attribute follows the last argument");
    require!(
        !own.has(Speculatable) || callee.is_some_and(|it| m.function_has_attr(it, Speculatable)),
        "a call can be 'speculatable' only if its callee is"
    );
    require!(
        !own.has(Preallocated) || intrinsic == Some(Intrinsic::CALL_PREALLOCATED_ARG),
        "only a call of llvm.call.preallocated.arg can be 'preallocated'"
    );
    if m.signature(site.ty).variadic {
        // The function that a statepoint wraps need not be variadic.
        let wraps = intrinsic == Some(Intrinsic::EXPERIMENTAL_GC_STATEPOINT);
        attributes::check_variadic(m, site.attrs, site.ty, args, wraps)?;
    }
    Ok(())
}

/// The rules that tie the attributes of a parameter to the value passed for it.
fn check_arguments(m: &Module, call: Inst, site: CallSite) -> Check {
    let declared = m.called_function(call).map_or(AttrList::EMPTY, |callee| m[callee].attrs);
    let attributed = m[site.attrs].params().len().max(m[declared].params().len());
    let fixed = m.signature(site.ty).params.len();
    for (index, &arg) in m.call_args(call).iter().enumerate().take(attributed.min(fixed)) {
        let [own, declared] =
            [site.attrs, declared].map(|it| m.attrs_at(it, AttrPlace::Param(index)));
        let has = |kind| own.has(kind) || declared.has(kind);
        let number = index + 1;
        if has(ImmArg) {
            require!(
                declared.has(ImmArg),
                "argument {number} is 'immarg' but its parameter is not"
            );
            check_immediate(m, arg, number, own.get(Range).or(declared.get(Range)))?;
        }
        if has(InAlloca) {
            require!(
                !matches!(
                    m.op(m.strip_in_bounds_offsets(arg)),
                    Some(Op::Alloca { in_alloca: false, .. })
                ),
                "an 'inalloca' argument needs an 'alloca inalloca'"
            );
        }
        if has(SwiftError) {
            let fits = match m.op(m.strip_in_bounds_offsets(arg)) {
                Some(Op::Alloca { swift_error, .. }) => swift_error,
                _ => arg.as_arg().is_some_and(|param| m.arg_attrs(param).has(SwiftError)),
            };
            require!(fits, "a 'swifterror' argument needs a 'swifterror' alloca or parameter");
        }
        if has(Preallocated) {
            let must_tail = site.tail == Some(TailKind::MustTail);
            require!(
                m.find_bundle(call, "preallocated").is_some() != must_tail,
                "a 'preallocated' argument needs either a \"preallocated\" bundle or 'musttail'"
            );
        }
    }
    Ok(())
}

fn check_immediate(m: &Module, arg: Value, number: usize, range: Option<&Attribute>) -> Check {
    let Some(value) = m.as_int(arg) else {
        require!(
            m.as_float(arg).is_some(),
            "argument {number} is 'immarg', so it must be a plain number"
        );
        return Ok(());
    };
    if let Some(Attribute::Range { lower, upper }) = range
        && lower.bits() == value.bits()
    {
        require!(
            value.sub(lower).ult(&upper.sub(lower)),
            "argument {number} must be at least {} and less than {}",
            lower.to_decimal(true),
            upper.to_decimal(true)
        );
    }
    Ok(())
}

pub(crate) fn check_swift_error_uses(m: &Module, value: Value) -> Check {
    for slot in m.uses(value) {
        let (user, index) = (m.user(slot).as_inst(), m.operand_index(slot));
        let allowed = user.is_some_and(|user| match m[user].op {
            Op::Load(_) => true,
            Op::Store(_) => index == 1,
            Op::Call(_) | Op::Invoke(_) => {
                index >= m.call_args(user).len()
                    || m.call_has_attr_at(user, AttrPlace::Param(index), SwiftError)
            }
            _ => false,
        });
        require!(
            allowed,
            "a 'swifterror' value can only be loaded from, stored to, or passed as 'swifterror'"
        );
    }
    Ok(())
}

fn check_inline_asm(m: &Module, call: Inst, target: Value) -> Check {
    let Def::Asm(asm) = target.def() else { return Ok(()) };
    let text = lossy(&m[m[asm].constraints]);
    let constraints = || text.split_terminator(',');
    let takes_argument = |it: &&str| it.starts_with("=*") || !it.starts_with(['=', '~', '!']);
    let args = m.call_args(call).iter().enumerate();
    for (constraint, (index, &arg)) in constraints().filter(takes_argument).zip(args) {
        let typed = m.call_has_attr_at(call, AttrPlace::Param(index), ElementType);
        match constraint.starts_with(['=', '*']) {
            true => require!(
                typed && m.is_ptr(m.ty(arg)),
                "the constraint \"{constraint}\" needs a pointer with 'elementtype'"
            ),
            false => {
                require!(!typed, "'elementtype' needs an indirect constraint, not \"{constraint}\"")
            }
        }
    }
    let labels = constraints().filter(|it| it.starts_with('!')).count();
    if !matches!(m[call].op, Op::CallBr(_)) {
        require!(labels == 0, "only 'callbr' takes label constraints");
        return Ok(());
    }
    require!(!m[asm].can_unwind, "the assembly of a 'callbr' cannot be 'unwind'");
    require!(
        labels + 1 == m.successor_count(call),
        "each indirect target needs one label constraint"
    );
    Ok(())
}

fn check_tail_position(m: &Module, call: Inst) -> Check {
    let is_cast =
        |&next: &Inst| m[next].op == Op::Cast(CastOp::BitCast) && m.operand(next, 0) == call;
    let result = m.next_inst(call).filter(is_cast).unwrap_or(call);
    let Some(ret) = m.next_inst(result).filter(|&next| m[next].op == Op::Ret) else {
        return Err("a 'musttail' call must be followed by 'ret'".to_owned());
    };
    require!(
        m.operands(ret).iter().all(|&value| value == result || m.is_undef_or_poison(value)),
        "the 'ret' after a 'musttail' call must return its result"
    );
    Ok(())
}

fn check_tail_signature(m: &Module, caller: Function, site: CallSite, holder: Holder) -> Check {
    let (ours, theirs) = (m.signature(m[caller].ty), m.signature(site.ty));
    require!(
        (ours.result, ours.variadic) == (theirs.result, theirs.variadic)
            && m[caller].conv == site.conv,
        "a 'musttail' call needs its caller's result type, calling convention and use of '...'"
    );
    let lists = [m[caller].attrs, site.attrs];
    if matches!(site.conv, CallingConv::TAIL | CallingConv::SWIFTTAIL) {
        for kind in [InAlloca, InReg, SwiftError, Preallocated, ByRef] {
            let used = lists.iter().flat_map(|&list| m[list].params()).any(|&set| m[set].has(kind));
            require!(!used, "a 'musttail' call of this convention allows no '{}'", kind.keyword());
        }
        require!(!ours.variadic, "a 'musttail' call of this convention cannot be variadic");
        return Ok(());
    }
    require!(
        holder == Holder::Intrinsic || ours.params == theirs.params,
        "a 'musttail' call needs its caller's parameter types"
    );
    for index in 0..ours.params.len() {
        let [ours, theirs] = lists.map(|list| m.attrs_at(list, AttrPlace::Param(index)));
        let copied = (ours.has(ByVal) || ours.has(ByRef)).then_some(Alignment);
        for kind in ABI.into_iter().chain(copied) {
            require!(
                ours.get(kind) == theirs.get(kind),
                "a 'musttail' call and its caller must agree on '{}'",
                kind.keyword()
            );
        }
    }
    Ok(())
}
