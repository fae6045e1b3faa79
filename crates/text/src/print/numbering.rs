//! The numbers of unnamed values, metadata nodes, attribute groups and unnamed structs. Each is
//! worked out when it is first needed.

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use wavepass_ir::{
    Arg, AttrSet, Block, Def, Field, Function, Global, Inst, Md, Module, NodeKind, Place, Type,
    Value,
};

use super::type_finder::used_structs;

#[derive(Default)]
pub(super) struct Numbering {
    insts: SecondaryMap<Inst, Option<u32>>,
    args: SecondaryMap<Arg, Option<u32>>,
    blocks: SecondaryMap<Block, Option<u32>>,
    numbered_functions: FxHashSet<Function>,
    globals: Option<FxHashMap<Global, u32>>,
    structs: Option<Structs>,
    node_numbers: SecondaryMap<Md, Option<u32>>,
    nodes: Vec<Md>,
    attr_groups: IndexSet<AttrSet, FxBuildHasher>,
    module_is_numbered: bool,
    /// The one function whose metadata counts, if not all do.
    pub only: Option<Function>,
    numbered_calls: FxHashSet<Function>,
}

/// The identified structs that the module uses, in the order in which they are found.
pub(super) struct Structs {
    pub numbered: IndexSet<Type, FxBuildHasher>,
    pub named: Vec<Type>,
}

impl Numbering {
    /// `None` for a value that is in no function.
    #[inline(always)]
    pub fn local(&mut self, module: &Module, value: Value) -> Option<u32> {
        self.known_local(value).or_else(|| {
            self.number_locals(module, module.function_of(value)?);
            self.known_local(value)
        })
    }

    #[inline(always)]
    fn known_local(&self, value: Value) -> Option<u32> {
        match value.def() {
            Def::Inst(inst) => self.insts[inst],
            Def::Arg(arg) => self.args[arg],
            Def::Block(block) => self.blocks[block],
            _ => None,
        }
    }

    fn number_locals(&mut self, module: &Module, function: Function) {
        if !self.numbered_functions.insert(function) {
            return;
        }
        let mut numbers = 0..;
        for arg in module.args(function).filter(|&arg| !module.has_name(arg)) {
            self.args[arg] = numbers.next();
        }
        for block in module.blocks(function) {
            if !module.has_name(block) {
                self.blocks[block] = numbers.next();
            }
            for inst in module.insts(block) {
                if !module.has_name(inst) && module.ty(inst) != Type::VOID {
                    self.insts[inst] = numbers.next();
                }
            }
        }
    }

    pub fn global(&mut self, module: &Module, global: Global) -> Option<u32> {
        let numbers = self.globals.get_or_insert_with(|| {
            let aliases = module.aliases().chain(module.ifuncs()).map(Global::from);
            let all = module.variables().map(Global::from).chain(aliases);
            let all = all.chain(module.functions().map(Global::from));
            all.filter(|&global| !module.has_name(global)).zip(0..).collect()
        });
        numbers.get(&global).copied()
    }

    pub fn structs(&mut self, module: &Module) -> &Structs {
        self.structs.get_or_insert_with(|| {
            let is_named =
                |&ty: &Type| module.as_struct(ty).is_some_and(|data| data.name.is_some());
            let (named, numbered): (Vec<Type>, _) =
                used_structs(module).into_iter().partition(is_named);
            Structs { numbered: numbered.into_iter().collect(), named }
        })
    }

    /// The first mention of a node numbers it, and then all that it leads to, in pre-order.
    /// `None` for metadata that is printed in place.
    #[inline]
    pub fn node(&mut self, module: &Module, md: Md) -> Option<u32> {
        if self.node_numbers[md].is_none() && has_number(module, md) {
            self.number_nodes_from(module, md);
        }
        self.node_numbers[md]
    }

    fn number_nodes_from(&mut self, module: &Module, root: Md) {
        let mut stack = smallvec::SmallVec::<[Md; 16]>::from_slice(&[root]);
        while let Some(md) = stack.pop() {
            if self.node_numbers[md].is_some() {
                continue;
            }
            self.node_numbers[md] = Some(self.nodes.len() as u32);
            self.nodes.push(md);
            // A generic node prints its list in place, so only what the list holds is numbered.
            let is_generic = module.node_kind(md) == Some(NodeKind::Generic);
            let holder = if is_generic { module.field(md, Field::Operands) } else { Some(md) };
            let operands = holder.map_or(&[][..], |holder| module.md_operands(holder));
            let operands = operands.iter().rev().flatten().copied();
            stack.extend(
                operands.filter(|&md| self.node_numbers[md].is_none() && has_number(module, md)),
            );
        }
    }

    pub fn nodes(&self) -> Vec<Md> {
        self.nodes.clone()
    }

    pub fn attr_group(&mut self, set: AttrSet) -> usize {
        self.attr_groups.insert_full(set).0
    }

    pub fn attr_groups(&self) -> Vec<AttrSet> {
        self.attr_groups.iter().copied().collect()
    }

    fn number_attrs(&mut self, sets: impl Iterator<Item = AttrSet>) {
        self.attr_groups.extend(sets.filter(|&set| set != AttrSet::EMPTY));
    }

    /// The groups of all functions come before those of any call.
    pub fn number_function_attrs(&mut self, module: &Module) {
        self.number_attrs(
            module.functions().map(|function| module[module[function].attrs].function()),
        );
    }

    pub fn number_call_attrs(&mut self, module: &Module, function: Function) {
        if self.numbered_calls.insert(function) {
            let calls =
                module.function_insts(function).filter_map(|inst| module[inst].op.call_site());
            self.number_attrs(calls.map(|call| module[call.attrs].function()));
        }
    }

    pub fn number_named_metadata(&mut self, module: &Module) {
        for &md in module.named_metadata.values().flatten() {
            self.node(module, md);
        }
    }

    /// Numbers the metadata, and the groups of globals, as printing the whole module would.
    pub fn number_module(&mut self, module: &Module) {
        if std::mem::replace(&mut self.module_is_numbered, true) {
            return;
        }
        self.number_attrs(module.variables().map(|variable| module[variable].attrs));
        self.number_function_attrs(module);
        for global in module.variables().map(Value::from).chain(module.ifuncs().map(Value::from)) {
            self.number_attachments(module, global);
        }
        self.number_named_metadata(module);
        let only = self.only;
        for function in module.functions().filter(|&it| only.is_none_or(|only| only == it)) {
            self.number_attachments(module, function.into());
            for inst in module.function_insts(function) {
                self.number_inst_metadata(module, inst);
            }
        }
    }

    fn number_attachments(&mut self, module: &Module, owner: Value) {
        for &(_, md) in module.attachments(owner) {
            self.node(module, md);
        }
    }

    fn number_inst_metadata(&mut self, module: &Module, inst: Inst) {
        let node = |place: &Place| if let Place::Other(md) = *place { Some(md) } else { None };
        let in_records = module.records(inst).flat_map(|record| {
            let (record, assignment) = (&module[record], module[record].assignment.as_ref());
            let (id, address) =
                (assignment.map(|it| it.id), assignment.and_then(|it| node(&it.address)));
            [node(&record.place), Some(record.variable), id, address, Some(record.loc)]
        });
        let arguments = module.operands(inst).iter().map(|&value| module.as_metadata(value));
        for md in in_records.chain(arguments).chain([module[inst].loc]).flatten() {
            self.node(module, md);
        }
        self.number_attachments(module, inst.into());
    }
}

#[inline]
fn has_number(module: &Module, md: Md) -> bool {
    !matches!(module.node_kind(md), None | Some(NodeKind::Expression | NodeKind::ArgList))
}
