//! Replaces a function by one with fewer parameters or results.

use wavepass_analysis::calls::direct_calls;
use wavepass_ir::{
    AttrKind, AttrList, AttrPlace, AttrSet, Field, Function, Inst, Module, Type, Value,
};
use wavepass_transform::{declare_successor, move_body};

use super::liveness::result_types;
use crate::signature::{call_instead, returns, without_kinds};

/// `DW_CC_nocall`: a debugger must not call the function by the type that it is described with.
const NOT_CALLABLE: u64 = 3;

pub(super) struct Shape {
    /// Whether each stays.
    pub params: Vec<bool>,
    /// The members of the result that stay; `None` if it stays as it is.
    pub results: Option<Vec<usize>>,
    pub drops_variadic: bool,
}

impl Shape {
    pub fn ty(&self, m: &Module, old: Function) -> Type {
        let signature = m.signature(m[old].ty);
        let params: Vec<Type> =
            self.kept(signature.params.len()).map(|it| signature.params[it]).collect();
        let result = self.results.as_ref().zip(result_types(m, old)).map_or(
            signature.result,
            |(kept, all)| {
                let types: Vec<Type> = kept.iter().map(|&it| all[it]).collect();
                match (&types[..], m.as_struct(signature.result)) {
                    ([], _) => Type::VOID,
                    (&[only], _) => only,
                    (_, Some(whole)) => m.struct_type(&types, whole.packed),
                    (_, None) => m.array_type(types[0], types.len() as u64),
                }
            },
        );
        m.function_type(result, &params, signature.variadic && !self.drops_variadic)
    }

    /// Which of `count` arguments stay.
    fn kept(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).filter(|&index| self.params.get(index).copied().unwrap_or(!self.drops_variadic))
    }

    fn attributes(
        &self,
        m: &Module,
        mut list: AttrList,
        count: usize,
        [old, new]: [Type; 2],
    ) -> AttrList {
        if !self.drops_variadic {
            list = without_kinds(m, list, AttrPlace::Function, &[AttrKind::AllocSize]);
        }
        if new == Type::VOID {
            list = m.without_attrs(list, AttrPlace::Return, |it| {
                it.kind().is_some_and(|it| it != AttrKind::InReg)
            });
        }
        for index in (0..count).filter(|_| old != new) {
            list = without_kinds(m, list, AttrPlace::Param(index), &[AttrKind::Returned]);
        }
        let params: Vec<AttrSet> = self.kept(count).map(|it| m[list].param(it)).collect();
        m.attr_list(m[list].function(), m[list].result(), &params)
    }
}

pub(super) fn apply(m: &mut Module, old: Function, shape: &Shape) {
    let ty = shape.ty(m, old);
    let results = [m.return_type(old), m.signature(ty).result];
    let new = declare_successor(
        m,
        old,
        ty,
        shape.attributes(m, m[old].attrs, shape.params.len(), results),
    );
    m.global_mut(new).comdat = m.global(old).comdat;
    let members = shape.results.as_deref().unwrap_or_default();
    for call in direct_calls(m, old) {
        let count = m.call_args(call).len();
        let args: Vec<Value> = shape.kept(count).map(|it| m.operand(call, it)).collect();
        let successor = call_instead(
            m,
            call,
            new,
            &args,
            shape.attributes(m, m.call_site(call).attrs, count, results),
        );
        if !m.is_unused(call) || m.is_used_by_metadata(call) || shape.drops_variadic {
            let result = if results[0] == results[1] {
                successor.into()
            } else {
                widen(m, call, successor, members)
            };
            m.replace_all_uses(call, result);
            m.take_name(successor, call);
        }
        m.erase_inst(call);
    }
    move_body(m, old, new);
    let mut new_params = m.args(new);
    for (param, &stays) in m.args(old).zip(&shape.params) {
        let successor = if stays { new_params.next() } else { None };
        let value = successor.map_or_else(|| m.poison(m.ty(param)), Value::from);
        m.replace_all_uses(param, value);
        m.take_name(value, param);
    }
    for ret in returns(m, new).into_iter().filter(|_| results[0] != results[1]) {
        narrow(m, ret, results[1], members);
    }
    if shape.drops_variadic {
        m.replace_all_uses(old, new);
    } else {
        mark_as_not_callable(m, new);
    }
    m.erase_global(old);
}

/// The result of `old`, with poison for all but the `members` that `new` yields.
fn widen(m: &mut Module, old: Inst, new: Inst, members: &[usize]) -> Value {
    let mut whole = m.poison(m.ty(old));
    let mut builder = m.build_at(old).without_folding();
    for (index, &member) in members.iter().enumerate() {
        let part = if members.len() > 1 {
            builder.extract_value(new.into(), &[index as u32], "newret")
        } else {
            new.into()
        };
        whole = builder.insert_value(whole, part, &[member as u32], "oldret");
    }
    whole
}

fn narrow(m: &mut Module, ret: Inst, ty: Type, members: &[usize]) {
    let (whole, mut result) = (m.operand(ret, 0), (ty != Type::VOID).then(|| m.poison(ty)));
    let mut builder = m.build_at(ret).without_folding();
    for (index, &member) in members.iter().enumerate() {
        let part = builder.extract_value(whole, &[member as u32], "oldret");
        result = result.map(|it| {
            if members.len() > 1 {
                builder.insert_value(it, part, &[index as u32], "newret")
            } else {
                part
            }
        });
    }
    builder.ret(result);
    m.erase_inst(ret);
}

fn mark_as_not_callable(m: &mut Module, function: Function) -> Option<()> {
    let subprogram = m.subprogram(function)?;
    let mut ty = m.draft(m.field(subprogram, Field::Type)?);
    ty.set_scalar(Field::Cc, NOT_CALLABLE);
    let (ty, slot) =
        (m.md_node(ty.parts(), false), m.node_kind(subprogram)?.spec(Field::Type)?.slot);
    m.set_md_operand(subprogram, slot.into(), Some(ty));
    Some(())
}
