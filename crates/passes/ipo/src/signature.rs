//! Gives a function another type, with its body and its calls.

use wavepass_ir::{
    Arg, AttrKind, AttrList, AttrPlace, Function, Inst, MdKind, Module, Op, Position, TailKind,
    Type, Value, Values,
};
use wavepass_pipeline::{Context, Remark, RemarkKind, SourceLocation};

/// Poison in a place that has one of these makes the program undefined.
pub const UNDEFINED_IF_BROKEN: &[AttrKind] =
    &[AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

pub fn without_kinds(m: &Module, list: AttrList, place: AttrPlace, kinds: &[AttrKind]) -> AttrList {
    m.without_attrs(list, place, |it| it.kind().is_some_and(|kind| kinds.contains(&kind)))
}

pub fn any_param_has(m: &Module, function: Function, kind: AttrKind) -> bool {
    m.args(function).any(|param| m.arg_attrs(param).has(kind))
}

pub fn is_must_tail(m: &Module, inst: Inst) -> bool {
    m[inst].op.call_site().is_some_and(|site| site.tail == Some(TailKind::MustTail))
}

/// Such a call ties the function's type to its callee's.
pub fn has_must_tail_call(m: &Module, function: Function) -> bool {
    // A cast may stand between the call and the `ret`.
    m.blocks(function).any(|block| m.insts(block).rev().take(3).any(|it| is_must_tail(m, it)))
}

/// An unnamed call of `callee` before `old`, which is like it but for these arguments and attributes.
pub fn call_instead(
    m: &mut Module,
    old: Inst,
    callee: Function,
    args: &[Value],
    attrs: AttrList,
) -> Inst {
    call_with_type(m, old, callee.into(), m[callee].ty, args, attrs)
}

/// The same for any callee, which is taken to have the type `ty`.
pub fn call_with_type(
    m: &mut Module,
    old: Inst,
    callee: Value,
    ty: Type,
    args: &[Value],
    attrs: AttrList,
) -> Inst {
    let (mut op, rest) = (m[old].op, &m.operands(old)[m.call_args(old).len()..]);
    let mut operands: Values = args.iter().chain(rest).copied().collect();
    operands.last_mut().into_iter().for_each(|it| *it = callee);
    op.call_site_mut().into_iter().for_each(|site| (site.ty, site.attrs) = (ty, attrs));
    let result = m.signature(ty).result;
    let new = m.build_at(Position::Before(old)).inst(op, result, &operands, "");
    m[new].loc = m[old].loc;
    m.copy_attachments(new, old, &[MdKind::PROF]);
    new
}

pub fn returns(m: &Module, function: Function) -> Vec<Inst> {
    m.blocks(function).map(|block| m.terminator(block)).filter(|&it| m[it].op == Op::Ret).collect()
}

/// Emits a remark on the function as a whole, whose text `write` adds.
pub fn remark_on(
    cx: &mut Context,
    function: Function,
    (pass, name): (&'static str, &str),
    write: &dyn Fn(&Module, Remark) -> Remark,
) {
    if cx.host.wants_remarks(RemarkKind::Passed, pass) {
        let m = &*cx.module;
        let location = m.subprogram(function).and_then(|it| SourceLocation::of(m, it));
        let remark =
            Remark::new(RemarkKind::Passed, pass, name, function).at(m.origin(function), location);
        cx.host.remark(write(m, remark), m);
    }
}

/// Adds `name(index)`.
pub fn mention_parameter(m: &Module, remark: Remark, param: Arg) -> Remark {
    let remark = remark.value("ArgName", String::from_utf8_lossy(m.name(param)));
    remark.text("(").value("ArgIndex", m.arg_index(param)).text(")")
}
