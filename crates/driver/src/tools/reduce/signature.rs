//! Changes the arguments and the result of functions that nothing calls.

use rustc_hash::FxHashSet;
use wavepass_ir::{Arg, AttrSet, Block, Function, Inst, Module, Op, Position, Type, Value};

pub(super) fn is_free_to_change(m: &Module, function: Function) -> bool {
    m.is_unused(function) && !m.has_intrinsic_name(function)
}

/// The changes of one candidate, which are gathered so that each function is rebuilt once.
#[derive(Default)]
pub(super) struct Signatures(Vec<(Option<Function>, Change)>);

#[derive(Default)]
pub(super) struct Change {
    /// Arguments that nothing uses.
    pub dropped: FxHashSet<Arg>,
    /// Instructions that become arguments.
    pub added: Vec<Inst>,
    pub drops_result: bool,
}

impl Signatures {
    /// The change to the function that is, or holds, `value`. Edits come function by function.
    pub fn of(&mut self, m: &Module, value: Value) -> &mut Change {
        let function = value.as_function().or_else(|| m.function_of(value));
        if self.0.last().is_none_or(|(last, _)| *last != function) {
            self.0.push((function, Change::default()));
        }
        let last = self.0.len() - 1;
        &mut self.0[last].1
    }

    pub fn apply(self, m: &mut Module) {
        for (function, change) in self.0 {
            if let Some(function) = function {
                change.apply(m, function);
            }
        }
    }
}

impl Change {
    fn apply(&self, m: &mut Module, old: Function) {
        let kept: Vec<Arg> = m.args(old).filter(|arg| !self.dropped.contains(arg)).collect();
        let added = self.added.iter().map(|&inst| Value::from(inst));
        let sources: Vec<Value> = kept.iter().map(|&arg| arg.into()).chain(added).collect();
        let new = self.declare(m, old, &kept, &sources);
        for block in m.blocks(old).collect::<Vec<Block>>() {
            m.remove_block(block);
            m.insert_block(block, new, None);
            let terminator = m.terminator(block);
            if self.drops_result && m[terminator].op == Op::Ret {
                m.erase_inst(terminator);
                m.build_raw(Position::End(block)).ret(None);
            }
        }
        for (source, arg) in sources.into_iter().zip(m.args(new).collect::<Vec<Arg>>()) {
            let name = m.name(source).to_vec();
            m.replace_all_uses(source, arg);
            if let Some(inst) = source.as_inst() {
                m.erase_inst(inst);
            }
            m.set_name(arg, name);
        }
        m.take_name(new, old);
        m.erase_global(old);
    }

    /// A function like `old`, just before it, with an argument for each of `sources`.
    fn declare(&self, m: &mut Module, old: Function, kept: &[Arg], sources: &[Value]) -> Function {
        let attrs = &m[m[old].attrs];
        let (result, result_attrs) = match self.drops_result {
            true => (Type::VOID, AttrSet::EMPTY),
            false => (m.return_type(old), attrs.result()),
        };
        let params: Vec<AttrSet> = kept.iter().map(|&arg| attrs.param(m.arg_index(arg))).collect();
        let attrs = m.attr_list(attrs.function(), result_attrs, &params);
        let types: Vec<Type> = sources.iter().map(|&source| m.ty(source)).collect();
        let ty = m.function_type(result, &types, m.signature(m[old].ty).variadic);

        let new = m.add_function("", ty);
        m.move_function(new, Some(old));
        (m[new].attrs, m[new].conv) = (attrs, m[old].conv);
        m.set_linkage(new, m.global(old).linkage);
        let attachments = m.attachments(old).to_vec();
        m.set_attachments(new, &attachments);
        new
    }
}
