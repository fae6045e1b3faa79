//! Where each call may go, and direct calls in place of indirect ones.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{
    AttrKind, AttrPlace, Block, CallSite, CastOp, Function, Inst, IntPredicate, MdKind, Module, Op,
    Position, TailKind, Type, Value,
};
use wavepass_target::is_amdgpu_entry_point;

use super::edits::Edits;
use super::flow::Flow;
use crate::amdgpu::abi::{cast_alike, is_castable_alike, run_only_if};

pub(super) struct Call {
    pub inst: Inst,
    pub callees: Vec<Function>,
    /// Whether it may also go to other functions.
    pub is_open: bool,
    may_be_split: bool,
}

/// `world` has each function that can be called through a pointer, if that is known.
pub(super) fn of(flow: &mut Flow, function: Function, world: Option<&[Function]>) -> Vec<Call> {
    let m = &*flow.m;
    let calls: Vec<Inst> =
        m.function_insts(function).filter(|&it| m[it].op.call_site().is_some()).collect();
    calls.into_iter().map(|call| Call::new(flow, call, world)).collect()
}

impl Call {
    fn new(flow: &mut Flow, inst: Inst, world: Option<&[Function]>) -> Self {
        let pointer = flow.m.callee(inst);
        let values = match () {
            () if pointer.as_asm().is_some() => Vec::new(),
            () if pointer.is_constant() => vec![pointer],
            () => flow.possible_values(pointer),
        };
        let m = &*flow.m;
        let may_be_split = !pointer.is_constant()
            && pointer.as_asm().is_none()
            && matches!(m[inst].op, Op::Call(site) if site.tail != Some(TailKind::MustTail));
        if !may_be_split {
            let callees: Vec<Function> = values.iter().filter_map(|it| it.as_function()).collect();
            return Self { inst, is_open: callees.len() < values.len(), callees, may_be_split };
        }
        let listed = m.attachment(inst, MdKind::CALLEES).map(|list| {
            let entries = m.md_operands(list).iter();
            entries.filter_map(|&it| m.md_as_value(it?)?.as_function()).collect::<Vec<_>>()
        });
        let possible = listed.as_deref().or(world);
        let (mut callees, mut is_open) = (IndexSet::<Function, FxBuildHasher>::default(), false);
        for value in values {
            match (value.as_function(), possible) {
                (Some(callee), _) => {
                    let mut missing = m.args(callee).skip(m.call_args(inst).len());
                    let fits = possible.is_none_or(|it| it.contains(&callee))
                        && !missing.any(|it| m.arg_attrs(it).has(AttrKind::NoUndef));
                    callees.extend(fits.then_some(callee));
                }
                _ if m.is_undef_or_poison(value) => {}
                _ if m.is_null(value) && m.ty(value) == m.ptr_type(0) => {}
                (None, Some(possible)) => callees.extend(possible),
                (None, None) => is_open = true,
            }
        }
        Self { inst, callees: callees.into_iter().collect(), is_open, may_be_split }
    }

    pub fn make_direct(&self, m: &mut Module, most_callees: usize, edits: &mut Edits) {
        let call = self.inst;
        if !self.may_be_split || self.is_open && self.callees.is_empty() {
            return;
        }
        let (pointer, flat) = (m.callee(call), m.ptr_type(0));
        let name = m.suffixed(pointer, ".as0");
        let pointer = m.build_raw(call).cast(CastOp::AddrSpaceCast, pointer, flat, name);
        match self.callees[..] {
            [] => edits.unreachable.push(call),
            [callee] if !self.is_open && suits(m, call, callee) => _ = redirect(m, call, callee),
            [callee] if !self.is_open => {
                let new = bare_call(m, call, callee, call);
                replace(m, call, new.into(), edits);
            }
            _ => {
                let is_chosen = |&it: &Function| {
                    self.callees.len() <= most_callees && !is_amdgpu_entry_point(m[it].conv)
                };
                let (chosen, others): (Vec<_>, Vec<_>) =
                    self.callees.iter().copied().partition(is_chosen);
                match chosen.is_empty() {
                    true => self.list(m, call, &others),
                    false => self.split(m, pointer, &chosen, &others, edits),
                }
            }
        }
    }

    fn list(&self, m: &mut Module, call: Inst, callees: &[Function]) {
        if !self.is_open {
            let entries: Vec<_> = callees.iter().map(|&it| Some(m.md_value(it.into()))).collect();
            let list = m.md_tuple(&entries);
            m.set_attachment(call, MdKind::CALLEES, Some(list));
        }
    }

    /// Tests `pointer` against each of `chosen` in turn.
    fn split(
        &self,
        m: &mut Module,
        pointer: Value,
        chosen: &[Function],
        others: &[Function],
        edits: &mut Edits,
    ) {
        let (call, mut results) = (self.inst, Vec::<(Value, Block)>::new());
        let (mut rest, mut last_test) = (call, call);
        for &callee in chosen {
            let (equals, sides) = (Op::ICmp(IntPredicate::Eq), [pointer, callee.into()]);
            last_test = m.build_raw(rest).inst(equals, Type::I1, &sides, "");
            let (jump, join) = (run_only_if(m, last_test.into(), rest), m.block_of(call));
            if rest == call {
                let function = m.function_of(call).expect("the call is placed");
                let otherwise = m.add_block(function, "", Some(join));
                rest = m.build_raw(Position::End(otherwise)).jump(join);
                m.replace_successor(m.terminator(m.block_of(last_test)), join, otherwise);
            } else {
                m.set_successor(jump, 0, join);
            }
            let result = match suits(m, call, callee) {
                true => {
                    let copy = m.clone_inst(call);
                    m.insert_inst(copy, Position::Before(jump));
                    redirect(m, copy, callee)
                }
                false => bare_call(m, call, callee, jump).into(),
            };
            results.push((result, m.block_of(jump)));
        }
        if others.is_empty() && !self.is_open {
            m.replace_all_uses(last_test, Value::TRUE);
            m.erase_inst(last_test);
            m.build_raw(rest).unreachable();
            m.erase_inst(rest);
        } else {
            let copy = m.clone_inst(call);
            m.set_name(copy, m.suffixed(call, ""));
            m.insert_inst(copy, Position::Before(rest));
            self.list(m, copy, others);
            results.push((copy.into(), m.block_of(rest)));
        }
        let (ty, name, mut result) = (m.ty(call), m.suffixed(call, ".phi"), call);
        if ty != Type::VOID {
            let start = m.first_insertion_point(m.block_of(call));
            result = m.build_raw(start).phi(ty, results.len(), name);
            results.into_iter().for_each(|(value, from)| m.add_incoming(result, value, from));
        }
        replace(m, call, result.into(), edits);
    }
}

fn replace(m: &Module, call: Inst, result: Value, edits: &mut Edits) {
    if m.ty(call) != Type::VOID {
        edits.values.insert(call.into(), result);
    }
    edits.erased.push(call);
}

/// Whether casts alone make `call` fit `callee`.
fn suits(m: &Module, call: Inst, callee: Function) -> bool {
    let (signature, args) = (m.signature(m[callee].ty), m.call_args(call));
    let given =
        |index, kind| m.attrs_at(m.call_site(call).attrs, AttrPlace::Param(index)).has(kind);
    let is_passed_alike = |(index, param)| {
        let kinds = [AttrKind::ByVal, AttrKind::InAlloca];
        kinds.into_iter().all(|kind| m.arg_attrs(param).has(kind) == given(index, kind))
            && is_castable_alike(m, m.ty(args[index]), m.ty(param))
    };
    let fixed = signature.params.len();
    is_castable_alike(m, signature.result, m.ty(call))
        && (args.len() == fixed || signature.variadic && args.len() > fixed)
        && m.args(callee).enumerate().all(is_passed_alike)
        && !(fixed..args.len()).any(|index| given(index, AttrKind::StructRet))
}

/// Makes `call` call `callee`, and gives its result as the type that it had.
fn redirect(m: &mut Module, call: Inst, callee: Function) -> Value {
    m.set_callee(call, callee);
    m.retain_attachments(call, |kind, _| kind != MdKind::PROF && kind != MdKind::CALLEES);
    let forget_attrs = |m: &mut Module, place| {
        let (attrs, kept) = (m.call_site(call).attrs, [AttrKind::NoUndef, AttrKind::InReg]);
        m.call_site_mut(call).attrs =
            m.without_attrs(attrs, place, |it| it.kind().is_some_and(|it| !kept.contains(&it)));
    };
    for (index, param) in m.args(callee).enumerate() {
        let (arg, ty) = (m.operand(call, index), m.ty(param));
        if m.ty(arg) != ty {
            let cast = cast_alike(&mut m.build_raw(call), arg, ty);
            m.set_operand(call, index, cast);
            forget_attrs(m, AttrPlace::Param(index));
        }
    }
    let (expected, actual) = (m.ty(call), m.return_type(callee));
    if expected == actual {
        return call.into();
    }
    m.set_type(call, actual);
    forget_attrs(m, AttrPlace::Return);
    let (uses, after): (Vec<_>, _) = (m.uses(call).collect(), m.after(call));
    let result = cast_alike(&mut m.build_raw(after), call.into(), expected);
    uses.into_iter().for_each(|slot| m.set_use(slot, result));
    result
}

/// A call of `callee` before `place`, with only the type and the arguments of `pattern`.
fn bare_call(m: &mut Module, pattern: Inst, callee: Function, place: Inst) -> Inst {
    let operands = [m.call_args(pattern), &[callee.into()]].concat();
    let (site, ty, name) =
        (CallSite::new(m.call_site(pattern).ty), m.ty(pattern), m.suffixed(pattern, ""));
    m.build_raw(place).inst(Op::Call(site), ty, &operands, name)
}
