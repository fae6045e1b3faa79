//! The debug info of older versions: records with other columns, and links that ran the other way.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wavepass_ir::expression::{CONSTU, DEREF, FRAGMENT, MINUS, PLUS, PLUS_UCONST, STACK_VALUE};
use wavepass_ir::{
    Field, Inst, Md, MdKind, Module, NodeDraft, NodeKind, NodeParts, Op, Type, Value, dwarf,
};

use super::{Reader, Result, require};
use crate::codes::metadata::EXPRESSION_VERSION;
use crate::codes::{fold_sign, unfold_sign};

const BIT_PIECE: u64 = 0x9d;
/// A subprogram once said among its other flags that it is the main one.
const OLD_MAIN_FLAG: u64 = 1 << 21;
const MAIN_FLAG: u64 = 1 << 8;

#[derive(Default)]
pub(super) struct OldDebugInfo {
    /// Each identifier that stands for a type, with the id that its uses have been given.
    type_references: IndexMap<Md, Md, FxBuildHasher>,
    /// Lists of types that may hold identifiers, each with the id that its user has been given.
    type_lists: Vec<(Md, Md)>,
    /// Each unit that lists its subprograms, and that list.
    subprogram_lists: Vec<(Md, Md)>,
    /// Each subprogram that names its function, and that function as metadata.
    functions: Vec<(Md, Md)>,
    has_bare_variables: bool,
    /// The `dbg.declare` of an indirect argument once started with a `DW_OP_deref`.
    has_dereferenced_arguments: bool,
}

/// The numbers of an old record in today's columns, or `None` if they are in those already.
pub(super) fn rearranged(kind: NodeKind, record: &[u64]) -> Result<Option<Vec<u64>>> {
    let first = record.first().copied().unwrap_or(0);
    let with_zero_at = |place: usize| [&record[..place], &[0], &record[place..]].concat();
    Ok(Some(match (kind, record) {
        (NodeKind::Subrange, _) if first >> 1 > 2 => return Err(UNKNOWN_VERSION.into()),
        (NodeKind::Subrange, &[0 | 1, _, _]) => vec![0, 0, 0],
        (NodeKind::Subrange, &[2 | 3, count, _]) => vec![0, count, 0],
        (NodeKind::Enumerator, &[..4, value, name]) => {
            vec![first, 64, name, fold_sign(old_signed(value))]
        }
        (NodeKind::StringType, _) if record.len() == 8 => with_zero_at(5),
        (NodeKind::Module, _) if (5..8).contains(&record.len()) => {
            with_zero_at(1).into_iter().take(7).collect()
        }
        (NodeKind::Namespace, &[_, scope, _, name, _]) => vec![first, scope, name],
        (NodeKind::TemplateValueParameter, _) if record.len() == 5 => with_zero_at(4),
        (NodeKind::ImportedEntity, &[_, tag, scope, entity, _, name]) => {
            vec![first, tag, scope, entity, 0, name]
        }
        // The first column was a tag, until that was always the same.
        (NodeKind::LocalVariable, [0 | 1, _, rest @ ..]) if record.len() > 8 => {
            [&[first], &rest[..7]].concat()
        }
        (NodeKind::DerivedType, _) if record.len() == 14 => record[..13].to_vec(),
        (NodeKind::GlobalVariable, _) if first >> 1 > 2 => return Err(UNKNOWN_VERSION.into()),
        (NodeKind::GlobalVariable, [..4, ..]) if record.len() >= 11 => {
            [&record[..9], &[record[10], 0, record.get(11).copied().unwrap_or(0)]].concat()
        }
        (NodeKind::Subprogram, _) if first & 4 == 0 => old_subprogram(record)?,
        _ => return Ok(None),
    }))
}

const UNKNOWN_VERSION: &str = "a node is of a version that LLVM 22 does not have";

/// Negative numbers were complemented, where they are now negated.
fn old_signed(folded: u64) -> i64 {
    if folded & 1 == 1 { !(folded >> 1) as i64 } else { unfold_sign(folded) }
}

/// From before `spFlags:`.
fn old_subprogram(record: &[u64]) -> Result<Vec<u64>> {
    require(record.len() >= 18, "the record of a node is too short")?;
    let (start, rest) = record.split_at(7);
    let (columns, rest) = rest.split_first_chunk().expect("the length has been checked");
    let [is_local, is_definition, scope_line, containing, virtuality, index, flags, is_optimized] =
        *columns;
    let flag = |is_set: u64, flag: u64| if is_set != 0 { flag } else { 0 };
    let own_flags = virtuality & dwarf::SP_FLAG_VIRTUALITY
        | flag(is_local, dwarf::SP_FLAG_LOCAL_TO_UNIT)
        | flag(is_definition, dwarf::SP_FLAG_DEFINITION)
        | flag(is_optimized, dwarf::SP_FLAG_OPTIMIZED);
    // The unit took the column that the function had had, and for a time there was neither.
    let (unit, rest) =
        if rest.len() > 3 { (flag(record[0] & 2, rest[0]), &rest[1..]) } else { (0, rest) };
    Ok([start, &[scope_line, containing, own_flags, index, flags, unit], rest].concat())
}

impl Reader<'_> {
    /// What a column of types stands for: old files name a type by its identifier.
    pub(super) fn type_reference(&mut self, operand: Md) -> Md {
        if !self.metadata.has_old_strings || self.module.md_text(operand).is_none() {
            return operand;
        }
        let reference = self.metadata.old.type_references.entry(operand);
        *reference.or_insert_with(|| self.module.reserve_node())
    }

    /// Fills the fields that the record held in a form that needs new metadata.
    pub(super) fn complete_old_node(
        &mut self,
        draft: &mut NodeDraft,
        written: &[u64],
    ) -> Result<()> {
        match (draft.kind, written) {
            (NodeKind::Subrange, &[version @ ..4, count, lower]) => {
                if version < 2 {
                    draft.set(Field::Count, Some(self.module.md_int(Type::I64, count)));
                }
                let lower = self.module.md_int(Type::I64, old_signed(lower) as u64);
                draft.set(Field::LowerBound, Some(lower));
            }
            (NodeKind::SubroutineType, &[0 | 1, _, types @ (1..), ..]) => {
                let (list, stand_in) = (self.md(types - 1)?, self.module.reserve_node());
                self.metadata.old.type_lists.push((list, stand_in));
                draft.set(Field::Types, Some(stand_in));
            }
            (NodeKind::Subprogram, _) => {
                let [flags, own] =
                    [Field::Flags, Field::SpFlags].map(|it| draft.parts().scalar(it));
                if flags & OLD_MAIN_FLAG != 0 {
                    draft.set_scalar(Field::Flags, flags & !OLD_MAIN_FLAG);
                    draft.set_scalar(Field::SpFlags, own | MAIN_FLAG);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds a node, and notes the links in its record that other nodes hold today.
    pub(super) fn add_upgraded_node(
        &mut self,
        parts: NodeParts<'_>,
        distinct: bool,
        written: &[u64],
    ) -> Result<()> {
        if parts.kind == NodeKind::GlobalVariable && written[0] < 2 {
            return self.add_bare_variable(parts, distinct, written[9]);
        }
        let node = self.add_node(parts, distinct);
        if parts.kind == NodeKind::CompileUnit {
            let list = self.optional_md(written[11])?;
            self.metadata.old.subprogram_lists.extend(list.map(|list| (node, list)));
        } else if parts.kind == NodeKind::Subprogram && written[0] < 2 && written.len() >= 19 {
            let function = self.optional_md(written[15])?;
            self.metadata.old.functions.extend(function.map(|function| (node, function)));
        }
        Ok(())
    }

    /// A variable once named its global, its constant value or its expression.
    fn add_bare_variable(&mut self, parts: NodeParts<'_>, distinct: bool, held: u64) -> Result<()> {
        self.metadata.old.has_bare_variables = true;
        let held = self.optional_md(held)?;
        let module = &mut self.module;
        let value = held.and_then(|held| module.md_as_value(held));
        let expression = match value.map(|value| module.as_u64(value)) {
            Some(number) => number.map(|number| module.expression(&[CONSTU, number, STACK_VALUE])),
            None => held,
        };
        let mut node = module.md_node(parts, distinct);
        if let Some(global) = value.and_then(Value::as_variable) {
            let described = (MdKind::DBG, with_expression(module, node, None));
            let all = [module.attachments(global), &[described]].concat();
            module.set_attachments(global, &all);
            self.spend(all.len())?;
        } else if expression.is_some() {
            node = with_expression(module, node, expression);
        }
        self.add_md(node);
        Ok(())
    }

    pub(super) fn upgraded_expression<'r>(
        &mut self,
        version: u64,
        elements: &'r [u64],
    ) -> Result<Cow<'r, [u64]>> {
        require(version <= EXPRESSION_VERSION, UNKNOWN_VERSION)?;
        if version == EXPRESSION_VERSION {
            return Ok(elements.into());
        }
        let mut elements = elements.to_vec();
        if let (0, [.., piece @ BIT_PIECE, _, _]) = (version, &mut elements[..]) {
            *piece = FRAGMENT;
        }
        if version <= 1 {
            self.metadata.old.has_dereferenced_arguments = true;
            if let [rest @ .., FRAGMENT, _, _] | rest = &mut elements[..]
                && rest.first() == Some(&DEREF)
            {
                rest.rotate_left(1);
            }
        }
        // `DW_OP_plus` and `DW_OP_minus` once had an argument.
        let (mut upgraded, mut rest) = (Vec::new(), &elements[..]);
        while let Some((&op, after)) = rest.split_first() {
            let count = match op {
                CONSTU | PLUS | MINUS => 1,
                FRAGMENT => 2,
                _ => 0,
            };
            let (arguments, after) = after.split_at(after.len().min(count));
            upgraded.push(match op {
                PLUS => PLUS_UCONST,
                MINUS => CONSTU,
                _ => op,
            });
            upgraded.extend(arguments.iter().chain((op == MINUS).then_some(&MINUS)));
            rest = after;
        }
        Ok(upgraded.into())
    }

    /// An identifier that no type has stays a string, for the verifier to find.
    pub(super) fn settle_type_references(&mut self) {
        let (old, module) = (&self.metadata.old, &mut self.module);
        let named = |md: Md| self.metadata.composites.get(&md).copied().unwrap_or(md);
        for (&identifier, &stand_in) in &old.type_references {
            module.forward(stand_in, named(identifier));
        }
        for &(list, stand_in) in &old.type_lists {
            let list = module.forwarded(list);
            let types = module.md_tuple_operands(list).filter(|_| !module.is_distinct(list));
            let types: Option<Vec<_>> = types.map(|it| it.iter().map(|ty| ty.map(named)).collect());
            let upgraded = types.map_or(list, |types| module.md_tuple(&types));
            module.forward(stand_in, upgraded);
        }
        let old = &mut self.metadata.old;
        for (owner, linked) in old.subprogram_lists.iter_mut().chain(&mut old.functions) {
            (*owner, *linked) = (module.forwarded(*owner), module.forwarded(*linked));
        }
    }

    pub(super) fn upgrade_debug_info(&mut self) -> Result<()> {
        let old = std::mem::take(&mut self.metadata.old);
        for (unit, list) in old.subprogram_lists {
            self.spend(self.module.md_operands(list).len())?;
            for subprogram in listed(&self.module, Some(list), NodeKind::Subprogram) {
                set_field(&mut self.module, subprogram, Field::Unit, unit);
            }
        }
        let module = &mut self.module;
        for (subprogram, function) in old.functions {
            let function = module.md_as_value(function).and_then(Value::as_function);
            if let Some(function) = function.filter(|&function| module.has_body(function)) {
                module.set_attachment(function, MdKind::DBG, Some(subprogram));
            }
        }
        let units: indexmap::IndexSet<Md, FxBuildHasher> =
            module.named_nodes("llvm.dbg.cu").iter().copied().collect();
        if old.has_bare_variables {
            wrap_bare_variables(module, units.iter().copied());
        }
        if old.has_dereferenced_arguments {
            module.insts_since(0).for_each(|inst| drop_leading_dereference(module, inst));
        }
        units.into_iter().try_for_each(|unit| self.move_local_imports(unit))
    }

    /// A unit once listed what its functions import too.
    fn move_local_imports(&mut self, unit: Md) -> Result<()> {
        let Some(imports) = self.module.field(unit, Field::Imports) else { return Ok(()) };
        self.spend(self.module.md_operands(imports).len())?;
        let module = &mut self.module;
        let mut moved: IndexMap<Md, Vec<Option<Md>>, FxBuildHasher> = IndexMap::default();
        let mut kept = module.md_operands(imports).to_vec();
        let count = kept.len();
        kept.retain(|&import| {
            let scope = import.and_then(|import| module.field(import, Field::Scope));
            let scope =
                scope.filter(|&it| module.node_kind(it).is_some_and(NodeKind::is_local_scope));
            if let Some(subprogram) = scope.and_then(|scope| module.enclosing_subprogram(scope)) {
                moved.entry(subprogram).or_default().push(import);
            }
            scope.is_none()
        });
        for (subprogram, imports) in moved {
            let retained = module.field(subprogram, Field::RetainedNodes);
            let all =
                [retained.map_or(&[][..], |list| module.md_operands(list)), &imports].concat();
            let all = module.md_tuple(&all);
            set_field(module, subprogram, Field::RetainedNodes, all);
        }
        if kept.len() != count {
            let kept = module.md_tuple(&kept);
            set_field(module, unit, Field::Imports, kept);
        }
        Ok(())
    }
}

fn listed(module: &Module, list: Option<Md>, kind: NodeKind) -> Vec<Md> {
    let all = list.into_iter().flat_map(|list| module.md_operands(list)).flatten().copied();
    all.filter(|&md| module.node_kind(md) == Some(kind)).collect()
}

fn set_field(module: &mut Module, node: Md, field: Field, operand: Md) {
    if let Some(spec) = module.node_kind(node).and_then(|kind| kind.spec(field)) {
        module.set_md_operand(node, spec.slot.into(), Some(operand));
    }
}

fn with_expression(module: &mut Module, variable: Md, expression: Option<Md>) -> Md {
    let expression = expression.unwrap_or_else(|| module.expression(&[]));
    let mut draft = NodeDraft::new(NodeKind::GlobalVariableExpression);
    draft.set(Field::Var, Some(variable)).set(Field::Expr, Some(expression));
    module.md_node(draft.parts(), true)
}

fn wrap_bare_variables(module: &mut Module, units: impl Iterator<Item = Md>) {
    let wrapped = |module: &mut Module, md: Md| match module.node_kind(md) {
        Some(NodeKind::GlobalVariable) => with_expression(module, md, None),
        _ => md,
    };
    for unit in units {
        let Some(list) = module.field(unit, Field::Globals) else { continue };
        for (index, variable) in module.md_operands(list).to_vec().into_iter().enumerate() {
            let upgraded = variable.map(|variable| wrapped(module, variable));
            if upgraded != variable {
                module.set_md_operand(list, index, upgraded);
            }
        }
    }
    for global in module.variables().collect::<Vec<_>>() {
        let mut attachments = module.attachments(global).to_vec();
        for (_, node) in attachments.iter_mut().filter(|(kind, _)| *kind == MdKind::DBG) {
            *node = wrapped(module, *node);
        }
        module.set_attachments(global, &attachments);
    }
}

fn drop_leading_dereference(module: &mut Module, inst: Inst) {
    let (Op::Call(_), &[address, _, expression, callee]) = (module[inst].op, module.operands(inst))
    else {
        return;
    };
    let address = module.as_metadata(address).and_then(|md| module.md_as_value(md));
    let elements = module.as_metadata(expression).map(|md| module.expression_elements(md).to_vec());
    if let Some([DEREF, rest @ ..]) = elements.as_deref()
        && module.name(callee) == b"llvm.dbg.declare"
        && address.is_some_and(|address| address.as_arg().is_some())
    {
        let expression = module.expression(rest);
        let argument = module.metadata_arg(expression);
        module.set_operand(inst, 2, argument);
    }
}
