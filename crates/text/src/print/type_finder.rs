//! Finds the identified structs that a module uses, in the order in which LLVM defines them.

use cranelift_entity::EntitySet;
use wavepass_ir::{AttrList, Attribute, Const, Function, Inst, Md, Module, Op, Type, Value};

struct Finder<'m> {
    module: &'m Module,
    found: Vec<Type>,
    types: EntitySet<Type>,
    constants: EntitySet<Const>,
    nodes: EntitySet<Md>,
    attr_lists: EntitySet<AttrList>,
}

pub(super) fn used_structs(module: &Module) -> Vec<Type> {
    let total = module.all_types().filter(|&ty| is_identified(module, ty)).count();
    let mut finder = Finder {
        module,
        found: Vec::new(),
        types: EntitySet::new(),
        constants: EntitySet::new(),
        nodes: EntitySet::new(),
        attr_lists: EntitySet::new(),
    };
    let variables = module.variables().map(wavepass_ir::Global::from);
    for global in variables.chain(module.aliases().chain(module.ifuncs()).map(Into::into)) {
        finder.ty(module.pointee_type(global));
        module.operands(global).iter().for_each(|&operand| finder.value(operand));
    }
    for function in module.functions() {
        if finder.found.len() == total {
            return finder.found;
        }
        finder.function(function);
    }
    module.named_metadata.values().flatten().for_each(|&md| finder.metadata(md));
    finder.found
}

fn is_identified(module: &Module, ty: Type) -> bool {
    module.as_struct(ty).is_some_and(|data| data.identified)
}

impl Finder<'_> {
    fn function(&mut self, function: Function) {
        let module = self.module;
        self.ty(module[function].ty);
        self.attrs(module[function].attrs);
        module.operands(function).iter().for_each(|&operand| self.value(operand));
        module.function_insts(function).for_each(|inst| self.inst(inst));
    }

    fn inst(&mut self, inst: Inst) {
        let module = self.module;
        self.ty(module.ty(inst));
        module.operands(inst).iter().for_each(|&operand| self.value(operand));
        match module[inst].op {
            Op::Gep(ty) | Op::Alloca { ty, .. } => self.ty(ty),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => self.attrs(call.attrs),
            _ => {}
        }
        module.attachments(inst).iter().for_each(|&(_, md)| self.metadata(md));
        for record in module.records(inst) {
            module[record].values().for_each(|value| self.value(value));
        }
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        if !self.types.insert(ty) {
            return;
        }
        let mut stack = vec![ty];
        while let Some(ty) = stack.pop() {
            self.found.extend(is_identified(self.module, ty).then_some(ty));
            stack.extend(self.module.subtypes(ty).rev().filter(|&part| self.types.insert(part)));
        }
    }

    fn attrs(&mut self, list: AttrList) {
        let module = self.module;
        if self.attr_lists.insert(list) {
            for attribute in module[list].all().iter().flat_map(|&set| module[set].iter()) {
                if let Attribute::Type(_, ty) = *attribute {
                    self.ty(ty);
                }
            }
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        if let Some(md) = self.module.as_metadata(value) {
            self.metadata(md);
        } else if value.as_const().is_some_and(|constant| self.constants.insert(constant)) {
            self.constant(value);
        }
    }

    fn constant(&mut self, constant: Value) {
        let module = self.module;
        self.ty(module.ty(constant));
        if let Some(Op::Gep(source)) = module.op(constant) {
            self.ty(source);
        }
        module.operands(constant).iter().for_each(|&operand| self.value(operand));
    }

    fn metadata(&mut self, root: Md) {
        if self.nodes.contains(root) {
            return;
        }
        let mut stack = vec![root];
        while let Some(md) = stack.pop() {
            if let Some(value) = self.module.md_as_value(md) {
                self.value(value);
            } else if self.nodes.insert(md) {
                stack.extend(self.module.md_operands(md).iter().rev().flatten());
            }
        }
    }
}
