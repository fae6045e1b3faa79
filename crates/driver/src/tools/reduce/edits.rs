//! The edits that make a candidate. They need not keep the module valid: it is verified afterwards.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    Arg, AttrList, AttrPlace, Attribute, Block, DataLayout, Flags, Function, Global, Inst, Linkage,
    MdKind, Module, Position, Symbol, Type, Value, Variable, Visibility,
};
use wavepass_transform::{
    erase_dead_blocks, merge_into_predecessor, remove_predecessor_keeping_phis, strip_debug_info,
};

use super::signature::Signatures;

/// Most name what they remove. Ids are the same in a module and in its clone.
pub(super) enum Edit {
    DebugInfo,
    SourceName,
    Layout,
    NamedMetadata(Symbol),
    Attachment(Value, MdKind),
    Global(Global),
    Initializer(Variable),
    /// With the section, the visibility and the like.
    Linkage(Global),
    Body(Function),
    /// Returns at the end of the block.
    Return(Block),
    /// Replaces a terminator by a jump to one of its successors.
    Jump(Inst, Block),
    /// Appends the block to its only predecessor.
    Merge(Block),
    /// Its users get zero.
    Instruction(Inst),
    /// Its users get this operand of it.
    Bypass(Inst, usize),
    /// Its users get a new argument, which no pass can fold as it would a constant.
    ToArgument(Inst),
    /// Sets the operand to zero.
    Operand(Inst, usize),
    Flags(Inst),
    Argument(Arg),
    Result(Function),
    Attribute(Value, AttrPlace, Attribute),
}

pub(super) fn apply(m: &mut Module, edits: &[Edit]) {
    let mut editor = Editor { m, rewired: Vec::new(), signatures: Signatures::default() };
    for edit in edits {
        editor.apply(edit);
    }
    let Editor { m, mut rewired, signatures } = editor;
    rewired.dedup();
    for function in rewired {
        let reached: FxHashSet<Block> = m.preorder(function).into_iter().collect();
        let dead: Vec<Block> = m.blocks(function).filter(|it| !reached.contains(it)).collect();
        erase_dead_blocks(m, &dead);
    }
    signatures.apply(m);
}

struct Editor<'m> {
    m: &'m mut Module,
    /// The functions that may now have unreachable blocks.
    rewired: Vec<Function>,
    signatures: Signatures,
}

impl Editor<'_> {
    fn apply(&mut self, edit: &Edit) {
        let m = &mut *self.m;
        match *edit {
            Edit::DebugInfo => _ = strip_debug_info(m),
            Edit::SourceName => m.source_filename.clear(),
            Edit::Layout => m.data_layout = DataLayout::default(),
            Edit::NamedMetadata(name) => _ = m.named_metadata.shift_remove(&name),
            Edit::Attachment(owner, kind) => m.retain_attachments(owner, |other, _| other != kind),
            Edit::Global(global) => m.erase_global(global),
            Edit::Initializer(variable) if !m.is_erased(variable) => {
                m.set_initializer(variable, None);
                make_plain(m, variable.into());
            }
            Edit::Linkage(global) => make_plain(m, global),
            Edit::Body(function) => {
                m.delete_body(function);
                make_plain(m, function.into());
            }
            Edit::Return(block) => self.end_block(block, None),
            Edit::Jump(terminator, target) if !m.is_erased(terminator) => {
                let block = m.block_of(terminator);
                self.end_block(block, Some(target));
            }
            Edit::Merge(block) => _ = merge_into_predecessor(m, block),
            Edit::Instruction(inst) => {
                if has_zero(m, m.ty(inst)) {
                    let zero = m.null(m.ty(inst));
                    m.replace_all_uses(inst, zero);
                }
                m.erase_inst(inst);
            }
            Edit::Bypass(inst, index) if !m.is_erased(inst) => {
                m.replace_all_uses(inst, m.operand(inst, index));
                m.erase_inst(inst);
            }
            Edit::Operand(inst, index) => {
                let zero = m.null(m.ty(m.operand(inst, index)));
                m.set_operand(inst, index, zero);
            }
            Edit::Flags(inst) => {
                m[inst].flags = Flags::empty();
                if let Some(site) = m[inst].op.call_site_mut() {
                    site.tail = None;
                }
            }
            Edit::ToArgument(inst) => self.signatures.of(m, inst.into()).added.push(inst),
            Edit::Argument(arg) => _ = self.signatures.of(m, arg.into()).dropped.insert(arg),
            Edit::Result(function) => self.signatures.of(m, function.into()).drops_result = true,
            Edit::Attribute(owner, place, ref attribute) => {
                drop_attribute(m, owner, place, attribute)
            }
            Edit::Initializer(_) | Edit::Jump(..) | Edit::Bypass(..) => {}
        }
    }

    /// Ends `block` with a jump to `target`, or else with a return.
    fn end_block(&mut self, block: Block, target: Option<Block>) {
        let m = &mut *self.m;
        let Some(function) = m.function_of(block) else { return };
        let mut lost: Vec<Block> = m.successors(block).collect();
        if let Some(kept) = lost.iter().position(|&successor| Some(successor) == target) {
            lost.swap_remove(kept);
        }
        for successor in lost {
            remove_predecessor_keeping_phis(m, successor, block);
        }
        m.erase_inst(m.terminator(block));
        let ty = m.return_type(function);
        let result = (ty != Type::VOID).then(|| m.poison(ty));
        let mut builder = m.build_raw(Position::End(block));
        match target {
            Some(target) => builder.jump(target),
            None => builder.ret(result),
        };
        self.rewired.push(function);
    }
}

pub(super) fn has_zero(m: &Module, ty: Type) -> bool {
    m.is_int_like(ty) || m.is_float_like(ty) || m.is_ptr_like(ty)
}

fn make_plain(m: &mut Module, global: Global) {
    let data = m.global_mut(global);
    if data.linkage != Linkage::Appending {
        data.linkage = Linkage::External;
    }
    (data.visibility, data.dso_local, data.unnamed_addr) = (Visibility::Default, false, None);
    (data.section, data.partition, data.comdat, data.align) = (None, None, None, None);
}

/// The attributes of a function or a call.
pub(super) fn attribute_list(m: &Module, owner: Value) -> Option<AttrList> {
    match owner.as_function() {
        Some(function) => Some(m[function].attrs),
        None => Some(m.op(owner)?.call_site()?.attrs),
    }
}

fn drop_attribute(m: &mut Module, owner: Value, place: AttrPlace, attribute: &Attribute) {
    let Some(old) = attribute_list(m, owner) else { return };
    let new = m.without_attrs(old, place, |other| other == attribute);
    if let Some(function) = owner.as_function() {
        m[function].attrs = new;
    } else if let Some(call) = owner.as_inst() {
        m.call_site_mut(call).attrs = new;
    }
}
