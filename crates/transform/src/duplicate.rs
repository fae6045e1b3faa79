//! Makes a function after the pattern of another.

use rustc_hash::FxHashMap;
use wavepass_ir::{
    AttrList, Block, Field, Function, FunctionOperand, Global, Inst, Md, Module, NodeKind,
    Position, Type, Value, Visit, depth_first,
};

use crate::Copies;

/// Gives `to` the linkage, the section, the alignment and the like of `from`, but not its comdat.
pub fn copy_global_properties(m: &mut Module, to: impl Into<Global>, from: impl Into<Global>) {
    let (from, to) = (m.global(from).clone(), m.global_mut(to));
    (to.linkage, to.visibility, to.dso_local) = (from.linkage, from.visibility, from.dso_local);
    (to.dll_storage, to.thread_local) = (from.dll_storage, from.thread_local);
    (to.unnamed_addr, to.align, to.origin) = (from.unnamed_addr, from.align, from.origin);
    (to.section, to.partition) = (from.section, from.partition);
}

/// An unnamed declaration at the end of the module, like `pattern` but for its type and attributes.
pub fn declare_like(m: &mut Module, pattern: Function, ty: Type, attrs: AttrList) -> Function {
    let new = m.add_function_in(b"", ty, m.address_space(m.ty(pattern)).unwrap_or(0));
    copy_global_properties(m, new, pattern);
    (m[new].conv, m[new].gc, m[new].attrs) = (m[pattern].conv, m[pattern].gc, attrs);
    for which in [FunctionOperand::Personality, FunctionOperand::Prefix, FunctionOperand::Prologue]
    {
        if let Some(value) = m.function_operand(pattern, which) {
            m.set_function_operand(new, which, Some(value));
        }
    }
    new
}

/// A declaration that takes the name and the place of `old`.
pub fn declare_successor(m: &mut Module, old: Function, ty: Type, attrs: AttrList) -> Function {
    let new = declare_like(m, old, ty, attrs);
    m.move_function(new, Some(old));
    m.take_name(new, old);
    new
}

/// Moves the blocks and the metadata. The parameters are left to the caller.
pub fn move_body(m: &mut Module, old: Function, new: Function) {
    for block in m.blocks(old).collect::<Vec<_>>() {
        m.remove_block(block);
        m.insert_block(block, new, None);
    }
    let attachments = m.attachments(old).to_vec();
    m.set_attachments(new, &attachments);
    m.set_attachments(old, &[]);
}

/// An unnamed copy at the end of the module, with debug info of its own. Also gives what stands for
/// each value in it.
pub fn duplicate_function(m: &mut Module, old: Function) -> (Function, Copies) {
    let new = declare_like(m, old, m[old].ty, m[old].attrs);
    let mut copies = Copies::default();
    let mut pair = |m: &mut Module, old: Value, new: Value| {
        m.set_name(new, m.suffixed(old, ""));
        copies.insert(old, new);
    };
    m.args(old).zip(m.args(new)).for_each(|(old, new)| pair(m, old.into(), new.into()));
    let mut insts: Vec<(Inst, Inst)> = Vec::new();
    for block in m.blocks(old).collect::<Vec<Block>>() {
        let target = m.add_block(new, "", None);
        m.set_block_origin(target, m.origin(block));
        pair(m, block.into(), target.into());
        for inst in m.insts(block).collect::<Vec<_>>() {
            let copy = m.clone_inst(inst);
            m.insert_inst(copy, Position::End(target));
            pair(m, inst.into(), copy.into());
            insts.push((inst, copy));
        }
    }
    let mut nodes = NodeCopies { owner: Some(m.subprogram(old)), copies: FxHashMap::default() };
    nodes.copy_attachments(m, old.into(), new.into());
    for (inst, copy) in insts {
        for slot in m.operand_uses(copy.into()) {
            if let Some(&value) = copies.get(&m.used_value(slot)) {
                m.set_use(slot, value);
            } else if let Some(md) = m.as_metadata(m.used_value(slot)) {
                let node = nodes.of(m, md);
                let wrapped = m.metadata_arg(node);
                m.set_use(slot, wrapped);
            }
        }
        if m.as_phi(copy.into()).is_some() {
            for index in 0..m.operands(copy).len() {
                let from = copies[&m.incoming_block(copy, index).into()].as_block();
                m.set_incoming_block(copy, index, from.expect("the copy of a block is a block"));
            }
        }
        nodes.copy_attachments(m, inst.into(), copy.into());
        m[copy].loc = m[inst].loc.map(|it| nodes.of(m, it));
        for record in m.records(inst).collect::<Vec<_>>() {
            let mut data = m[record].clone();
            (data.variable, data.loc) = (nodes.of(m, data.variable), nodes.of(m, data.loc));
            let mut places = vec![&mut data.place];
            if let Some(assignment) = &mut data.assignment {
                assignment.id = nodes.of(m, assignment.id);
                places.push(&mut assignment.address);
            }
            let values = places.into_iter().flat_map(|it| it.values_mut());
            values.for_each(|value| *value = *copies.get(value).unwrap_or(value));
            m.add_record(data, copy.into());
        }
    }
    (new, copies)
}

/// Distinct nodes are made anew, and so is all that leads to them.
#[derive(Default)]
pub struct NodeCopies {
    /// The subprogram, if any, of the function whose nodes alone are copied. By default all are.
    owner: Option<Option<Md>>,
    copies: FxHashMap<Md, Md>,
}

impl NodeCopies {
    pub fn copy_attachments(&mut self, m: &mut Module, from: Value, to: Value) {
        let mut attachments = m.attachments(from).to_vec();
        attachments.iter_mut().for_each(|(_, node)| *node = self.of(m, *node));
        m.set_attachments(to, &attachments);
    }

    /// Units, types and what belongs to other functions are shared.
    fn is_shared(&self, m: &Module, md: Md) -> bool {
        let Some(subprogram) = self.owner else { return m.as_node(md).is_none() };
        let is_foreign = |scope| m.enclosing_subprogram(scope) != subprogram;
        match m.node_kind(md) {
            None | Some(NodeKind::CompileUnit) => true,
            Some(NodeKind::LocalVariable) => m.field(md, Field::Scope).is_some_and(is_foreign),
            Some(kind) => kind.is_type() || kind.is_local_scope() && is_foreign(md),
        }
    }

    pub fn of(&mut self, m: &mut Module, root: Md) -> Md {
        let is_new = |md: &Md| !self.copies.contains_key(md) && !self.is_shared(m, *md);
        let inner = |md| m.md_operands(md).iter().flatten().copied().filter(is_new);
        let order: Vec<Md> =
            depth_first(Some(root).filter(is_new), inner).filter_map(Visit::left).collect();
        let (distinct, mut uniqued): (Vec<Md>, Vec<Md>) =
            order.iter().partition(|&&it| m.is_distinct(it));
        // A uniqued node comes after those in it, other than by way of a distinct one.
        let inner = |md| {
            m.md_operands(md)
                .iter()
                .flatten()
                .copied()
                .filter(|it| is_new(it) && !m.is_distinct(*it))
        };
        uniqued = depth_first(uniqued, inner).filter_map(Visit::left).collect();
        for &md in distinct.iter().chain(&uniqued) {
            let (mut draft, is_distinct) = (m.draft(md), m.is_distinct(md));
            if !is_distinct {
                draft
                    .operands
                    .iter_mut()
                    .flatten()
                    .for_each(|it| *it = *self.copies.get(it).unwrap_or(it));
            }
            self.copies.insert(md, m.md_node(draft.parts(), is_distinct));
        }
        for md in distinct {
            for (index, operand) in m.md_operands(md).to_vec().into_iter().enumerate() {
                if let Some(&copy) = operand.and_then(|it| self.copies.get(&it)) {
                    m.set_md_operand(self.copies[&md], index, Some(copy));
                }
            }
        }
        self.copies.get(&root).copied().unwrap_or(root)
    }
}
