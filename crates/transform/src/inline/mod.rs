//! Inlines one call as LLVM's `InlineFunction` does, down to the names and the order of uses.
//!
//! The callee is copied to the end of the caller, the copy is made to fit the call site, and then
//! it is joined in.

mod attributes;
mod calls;
mod captures;
mod copy;
mod frame;
mod funclets;
mod join;
mod locations;
mod profile;
mod scopes;
mod unwind;

use wavepass_ir::{AttrKind, Block, Function, FunctionOperand, Inst, Intrinsic, Module, Op};

use self::copy::Copy;
use self::frame::Frame;

use self::funclets::Exits;

#[derive(Clone, Copy, Debug)]
pub struct InlineOptions {
    /// Brackets the callee's allocas with `llvm.lifetime` markers.
    pub mark_lifetimes: bool,
    /// Weakens the caller's function attributes to what also holds of the callee.
    pub merge_attributes: bool,
    /// Trusts the `memory` attributes of calls when it turns `noalias` parameters into scopes.
    pub trust_memory_effects: bool,
    /// Turns `noalias` parameters into scopes.
    pub make_scopes: bool,
    /// Marks where such a scope starts.
    pub declare_scopes: bool,
    /// Keeps the `align` of a parameter as an assumption.
    pub assume_alignments: bool,
    /// How many instructions may stand between a call and the `ret` of its result, for the call to
    /// get the attributes of the inlined one.
    pub return_window: usize,
}

impl Default for InlineOptions {
    fn default() -> Self {
        InlineOptions {
            mark_lifetimes: false,
            merge_attributes: false,
            trust_memory_effects: false,
            make_scopes: true,
            declare_scopes: true,
            assume_alignments: false,
            return_window: 4,
        }
    }
}

impl InlineOptions {
    /// As `inline` and `always-inline` have them.
    pub fn of_inliners(self) -> Self {
        Self { mark_lifetimes: true, merge_attributes: true, trust_memory_effects: true, ..self }
    }
}

/// What inlining has brought into the caller.
pub struct Inlined {
    /// In order, and without those of intrinsics.
    pub calls: Vec<Inst>,
    /// Each block of the callee that was copied, the entry first, and the block that it went into.
    pub blocks: Vec<(Block, Block)>,
}

/// Why a call stays. The module is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotInlined {
    /// LLVM refuses too, in these words.
    Refused(&'static str),
    /// LLVM would inline a call that involves this.
    Unsupported(&'static str),
}

/// The call that is being inlined.
#[derive(Clone, Copy)]
struct Site {
    call: Inst,
    caller: Function,
    callee: Function,
}

/// Whether [`inline_call`] would take `call`, but for a clash of garbage collectors or personalities.
pub fn can_inline_call(m: &Module, call: Inst) -> bool {
    check(m, call).is_ok()
}

fn check(m: &Module, call: Inst) -> Result<Site, NotInlined> {
    let ends = m.function_of(call).zip(m.called_function(call).filter(|&it| m.has_body(it)));
    let (caller, callee) = ends.ok_or(NotInlined::Refused("external or indirect"))?;
    let site = Site { call, caller, callee };
    check_call(m, site)?;
    check_body(m, site)?;
    funclets::check_nesting(m, site)?;
    Ok(site)
}

/// `call` must be a direct call of a definition.
pub fn inline_call(
    m: &mut Module,
    call: Inst,
    options: InlineOptions,
) -> Result<Inlined, NotInlined> {
    let site @ Site { caller, .. } = check(m, call)?;
    adopt_runtime(m, site)?;
    let funclet = funclets::pad_of(m, call)
        .map(|pad| (pad, Exits::among(m, m.function_insts(caller)).is_handled(m, Some(pad))));

    let (mut frame, args) = Frame::pass_arguments(m, site);
    if options.assume_alignments {
        attributes::assume_alignments(m, site);
    }
    let mut copy = Copy::of(m, site, &args);
    profile::divide_counts(m, site, &copy);
    frame.fill_by_value_copies(m, site, &copy);
    calls::extend_deopt_state(m, site, &mut copy);
    locations::mark_as_inlined(m, site, &copy);
    scopes::adapt(m, site, &copy, options);
    attributes::pass_down(m, site, &copy, options.return_window);
    calls::adopt_convergence_token(m, site, &copy);
    frame.hoist_allocas(m, site, &copy);
    calls::adapt(m, site, &copy);
    frame.bound_lifetimes(m, &copy, options.mark_lifetimes);
    unwind::redirect(m, site, &copy);
    if let Some((pad, is_handled)) = funclet {
        funclets::nest(m, &copy, pad, is_handled);
    }
    let mut calls = copy.insts(m);
    calls.retain(|&it| m[it].op.call_site().is_some() && m.called_intrinsic(it).is_none());
    join::join(m, site, &mut copy);
    if options.merge_attributes {
        attributes::merge_into_caller(m, site);
    }
    Ok(Inlined { calls, blocks: copy.sources })
}

/// Why `function` cannot be inlined anywhere, in LLVM's words.
pub fn inlining_obstacle(m: &Module, function: Function) -> Option<&'static str> {
    let returns_twice = m.function_has_attr(function, AttrKind::ReturnsTwice);
    let in_call = |call: Inst| match m.called_intrinsic(call) {
        Some(Intrinsic::ICALL_BRANCH_FUNNEL) => {
            Some("disallowed inlining of @llvm.icall.branch.funnel")
        }
        Some(Intrinsic::LOCALESCAPE) => Some("disallowed inlining of @llvm.localescape"),
        Some(Intrinsic::VA_START) => Some("contains VarArgs initialized with va_start"),
        _ if m.called_function(call) == Some(function) => Some("recursive call"),
        _ => (!returns_twice
            && matches!(m[call].op, Op::Call(_))
            && m.call_has_attr(call, AttrKind::ReturnsTwice))
        .then_some("exposes returns-twice attribute"),
    };
    m.blocks(function).find_map(|block| match m[m.terminator(block)].op {
        Op::IndirectBr => Some("contains indirect branches"),
        _ if m.block_address_of(block).is_some_and(|it| !m.is_unused(it)) => {
            Some("blockaddress used outside of callbr")
        }
        _ => m.insts(block).filter(|&it| m[it].op.call_site().is_some()).find_map(in_call),
    })
}

fn check_call(m: &Module, Site { call, callee, .. }: Site) -> Result<(), NotInlined> {
    if matches!(m[call].op, Op::CallBr(_)) {
        return Err(NotInlined::Refused("We don't inline callbr yet."));
    }
    for (tag, _) in m.bundles(call) {
        match &m[tag] {
            b"convergencectrl" | b"deopt" | b"funclet" | b"kcfi" => {}
            b"clang.arc.attachedcall" => {
                return Err(NotInlined::Unsupported("an Objective-C bundle"));
            }
            _ => return Err(NotInlined::Refused("unsupported operand bundle")),
        }
    }
    let needs_token =
        m.is_convergent(call) && calls::convergence_entry(m, m.entry_block(callee)).is_some();
    if needs_token && m.find_bundle(call, "convergencectrl").is_none() {
        return Err(NotInlined::Refused("convergent call needs convergencectrl operand"));
    }
    Ok(())
}

fn check_body(m: &Module, Site { caller, callee, .. }: Site) -> Result<(), NotInlined> {
    let is_strict = |function| m.function_has_attr(function, AttrKind::StrictFP);
    let becomes_strict = is_strict(caller) && !is_strict(callee);
    if m.blocks(callee).any(|block| m.block_address_of(block).is_some_and(|it| !m.is_unused(it))) {
        return Err(NotInlined::Unsupported("a block whose address is taken"));
    }
    for inst in m.function_insts(callee) {
        if becomes_strict && calls::depends_on_float_environment(m, inst) {
            return Err(NotInlined::Unsupported("floating-point code that must become strictfp"));
        }
        if m.called_intrinsic(inst) == Some(Intrinsic::EXPERIMENTAL_DEOPTIMIZE) {
            return Err(NotInlined::Unsupported("llvm.experimental.deoptimize"));
        }
    }
    Ok(())
}

/// The caller takes on the callee's garbage collector and personality, unless it has others.
fn adopt_runtime(m: &mut Module, Site { caller, callee, .. }: Site) -> Result<(), NotInlined> {
    if m[caller].gc.zip(m[callee].gc).is_some_and(|(own, other)| own != other) {
        return Err(NotInlined::Refused("incompatible GC"));
    }
    let personality = |it| {
        m.function_operand(it, FunctionOperand::Personality).map(|it| m.strip_pointer_casts(it))
    };
    match (personality(caller), personality(callee)) {
        (Some(own), Some(other)) if own != other => {
            return Err(NotInlined::Refused("incompatible personality"));
        }
        (None, Some(other)) => {
            m.set_function_operand(caller, FunctionOperand::Personality, Some(other))
        }
        _ => {}
    }
    m[caller].gc = m[caller].gc.or(m[callee].gc);
    Ok(())
}
