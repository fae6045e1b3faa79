//! Gives every fat pointer the type of a pair, with no regard for what its users make of that.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrKind, AttrList, AttrPlace, Attribute, ConstExpr, Constant, Function, Inst, Module, Op,
    Record, Type, Value, Values,
};
use wavepass_pipeline::Message;
use wavepass_transform::{NodeCopies, declare_like};

use super::Lowered;
use super::types::{TypeMap, is_fat};

/// The attributes that suit a struct as well as a pointer.
const FOR_ANY_TYPE: [AttrKind; 8] = [
    AttrKind::InReg,
    AttrKind::NoFree,
    AttrKind::NoUndef,
    AttrKind::Returned,
    AttrKind::StackAlignment,
    AttrKind::SwiftAsync,
    AttrKind::SwiftSelf,
    AttrKind::WriteOnly,
];

struct Retyper<'a> {
    m: &'a mut Module,
    pairs: TypeMap,
    constants: FxHashMap<Value, Value>,
    /// LLVM gives the functions that it retypes one common copy of all their metadata.
    nodes: NodeCopies,
}

/// Returns the functions, or their successors where the signature changed.
pub fn all(m: &mut Module, functions: &[Function], pairs: TypeMap) -> Lowered<Vec<Function>> {
    let mut retyper =
        Retyper { m, pairs, constants: FxHashMap::default(), nodes: NodeCopies::default() };
    functions.iter().map(|&it| retyper.function(it)).collect()
}

/// Erases an intrinsic that took a fat pointer, or moves its calls to the one for the new types.
pub fn redeclare(m: &mut Module, old: Function) {
    if m.is_unused(old) {
        return m.erase_global(old);
    }
    if let Some(intrinsic) = m[old].intrinsic()
        && let Ok(overloads) = m.match_intrinsic_signature(intrinsic, m[old].ty)
    {
        let new = m.declare_intrinsic(intrinsic, &overloads);
        m.replace_all_uses(old, new);
    }
}

impl Retyper<'_> {
    fn function(&mut self, old: Function) -> Lowered<Function> {
        let ty = self.pairs.of(self.m, self.m[old].ty);
        let new = if ty == self.m[old].ty { old } else { successor(self.m, old, ty) };
        self.nodes.copy_attachments(self.m, old.into(), new.into());
        for inst in self.m.function_insts(new).collect::<Vec<_>>() {
            self.inst(inst).ok_or_else(|| {
                let reason = "this constant cannot be split into a buffer resource and an offset";
                Message::llvm_aborts(reason).at(self.m.origin(inst))
            })?;
            self.m.records(inst).collect::<Vec<_>>().into_iter().for_each(|it| self.record(it));
        }
        if new != old {
            self.m.replace_all_uses(old, new);
            self.m.erase_global(old);
        }
        Ok(new)
    }

    fn inst(&mut self, inst: Inst) -> Option<()> {
        // Setting even the operands that stay puts the uses of each block in program order.
        for slot in self.m.operand_uses(inst.into()) {
            let new = self.operand(self.m.used_value(slot))?;
            self.m.set_use(slot, new);
        }
        self.nodes.copy_attachments(self.m, inst.into(), inst.into());
        self.m[inst].loc = self.m[inst].loc.map(|it| self.nodes.of(self.m, it));
        let mut op = self.m[inst].op;
        if let Some(site) = op.call_site_mut() {
            (site.ty, site.attrs) = (self.pairs.of(self.m, site.ty), self.attributes(site.attrs));
        }
        self.m[inst].op = op;
        let ty = self.pairs.of(self.m, self.m.ty(inst));
        self.m.set_type(inst, ty);
        Some(())
    }

    fn attributes(&mut self, mut list: AttrList) -> AttrList {
        for place in (0..self.m[list].params().len()).map(AttrPlace::Param) {
            for attribute in self.m.attrs_at(list, place).clone().iter() {
                if let &Attribute::Type(kind, ty) = attribute {
                    let ty = self.pairs.of(self.m, ty);
                    list = self.m.with_attrs(list, place, [Attribute::Type(kind, ty)]);
                }
            }
        }
        list
    }

    fn record(&mut self, record: Record) {
        let mut data = self.m[record].clone();
        for node in [&mut data.variable, &mut data.loc]
            .into_iter()
            .chain(data.assignment.iter_mut().map(|it| &mut it.id))
        {
            *node = self.nodes.of(self.m, *node);
        }
        for value in data.place.values_mut() {
            *value = self.operand(*value).unwrap_or(*value);
        }
        self.m.edit_record(record, |old| *old = data);
    }

    fn operand(&mut self, value: Value) -> Option<Value> {
        if let Some(node) = self.m.as_metadata(value) {
            let copy = self.nodes.of(self.m, node);
            return Some(self.m.metadata_arg(copy));
        }
        if value.as_const().is_none() {
            return (value.is_local() || !is_fat(self.m, self.m.ty(value))).then_some(value);
        }
        if let Some(&known) = self.constants.get(&value) {
            return Some(known);
        }
        let ty = self.pairs.of(self.m, self.m.ty(value));
        let is_kept = ty == self.m.ty(value);
        let new = match self.m.constant(value)?.clone() {
            Constant::Expr(expr) if is_kept => self.expression(value, expr)?,
            _ if is_kept && !self.m.lists_uses(value) => value,
            Constant::Null => self.m.null(ty),
            Constant::Undef => self.m.undef(ty),
            Constant::Poison => self.m.poison(ty),
            Constant::Aggregate if !is_fat(self.m, self.m.ty(value)) => {
                let members = self.operands_of(value)?;
                self.m.const_aggregate(ty, &members)
            }
            _ => is_kept.then_some(value)?,
        };
        self.constants.insert(value, new);
        Some(new)
    }

    fn operands_of(&mut self, constant: Value) -> Option<Values> {
        Values::from_slice(self.m.operands(constant))
            .into_iter()
            .map(|it| self.operand(it))
            .collect()
    }

    fn expression(&mut self, value: Value, mut expr: ConstExpr) -> Option<Value> {
        let takes_fat = self.m.operands(value).iter().any(|&it| is_fat(self.m, self.m.ty(it)));
        let operands = self.operands_of(value).filter(|_| !takes_fat)?;
        if let Op::Gep(source) = &mut expr.op {
            *source = self.pairs.of(self.m, *source);
        }
        Some(self.m.const_expr(expr, self.m.ty(value), &operands))
    }
}

/// A function of the type `ty`, which takes the name and the body of `old`.
fn successor(m: &mut Module, old: Function, ty: Type) -> Function {
    let new = declare_like(m, old, ty, m[old].attrs);
    m.take_name(new, old);
    m.move_function(new, m.next_function(old).filter(|&it| it != new));
    for block in m.blocks(old).collect::<Vec<_>>() {
        m.remove_block(block);
        m.insert_block(block, new, None);
    }
    let mut retyped =
        Vec::from_iter((m.return_type(old) != m.return_type(new)).then_some(AttrPlace::Return));
    for (index, (from, to)) in m.args(old).zip(m.args(new)).enumerate() {
        m.take_name(to, from);
        m.replace_all_uses(from, to);
        retyped.extend((m.ty(from) != m.ty(to)).then_some(AttrPlace::Param(index)));
    }
    if !m.has_intrinsic_name(new) {
        let is_unsuited =
            |it: &Attribute| it.kind().is_some_and(|kind| !FOR_ANY_TYPE.contains(&kind));
        m[new].attrs = retyped
            .into_iter()
            .fold(m[new].attrs, |list, place| m.without_attrs(list, place, is_unsuited));
    }
    new
}
