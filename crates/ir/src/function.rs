//! Functions and their parameters.

use std::ops::{Index, IndexMut};
use std::rc::Weak;

use crate::chain::{Ends, ListIter};
use crate::entities::Run;
use crate::names::NameTable;
use crate::{
    Arg, AttrKind, AttrList, AttrPlace, Attribute, Attributes, Block, CallingConv, Function,
    GlobalData, Inst, Intrinsic, Journal, Linkage, Md, MdKind, Module, Symbol, Type, Value,
};

/// What only a function has. The rest is in its [`GlobalData`].
#[derive(Clone)]
pub struct FunctionData {
    /// The function type.
    pub ty: Type,
    pub conv: CallingConv,
    pub attrs: AttrList,
    pub gc: Option<Symbol>,
    pub(crate) blocks: Ends<Block>,
    pub(crate) block_numbers: u32,
    pub(crate) args: Run,
    pub(crate) names: NameTable,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) version: u32,
    pub(crate) journal: Weak<Journal>,
}

impl FunctionData {
    /// The intrinsic that the function's name stands for.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic
    }

    /// Moves with every edit of the function, so an equal version means an unchanged function.
    pub fn version(&self) -> u32 {
        self.version
    }
}

/// The constants that a function can refer to outside its body.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FunctionOperand {
    Personality,
    Prefix,
    Prologue,
}

impl Index<Function> for Module {
    type Output = FunctionData;

    #[inline]
    fn index(&self, function: Function) -> &FunctionData {
        &self.functions[function.index()].1
    }
}

impl IndexMut<Function> for Module {
    fn index_mut(&mut self, function: Function) -> &mut FunctionData {
        self.touch(function.into());
        &mut self.functions[function.index()].1
    }
}

impl Module {
    /// Appends an external declaration in the program address space. An intrinsic does not get its
    /// attributes here: see [`Self::declare_intrinsic`].
    pub fn add_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Function {
        self.add_function_in(name.as_ref(), ty, self.data_layout.program_address_space())
    }

    pub fn add_function_in(&mut self, name: &[u8], ty: Type, space: u32) -> Function {
        let function = Function::at(self.functions.len());
        self.add_value(function, self.ptr_type(space));
        let param_count = self.signature(ty).params.len();
        let args = Run::push(&mut self.arg_owners, std::iter::repeat_n(function, param_count));
        for (index, arg) in args.range().enumerate() {
            self.add_value(Arg::at(arg), self.signature(ty).params[index]);
        }
        let data = FunctionData {
            ty,
            conv: CallingConv::C,
            attrs: AttrList::EMPTY,
            gc: None,
            blocks: Ends::default(),
            block_numbers: 0,
            args,
            names: NameTable::default(),
            intrinsic: None,
            version: 0,
            journal: Weak::new(),
        };
        self.functions.push((GlobalData::default(), data));
        let (chain, ends) = &mut self.function_order;
        chain.grow();
        chain.insert(ends, function, None);
        self.set_name(function, name);
        function
    }

    pub fn functions(&self) -> ListIter<'_, Function> {
        self.function_order.0.iter(self.function_order.1)
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl DoubleEndedIterator<Item = Function> {
        self.functions().filter(|&function| self.has_body(function))
    }

    pub fn next_function(&self, function: Function) -> Option<Function> {
        self.function_order.0.next(function)
    }

    /// Moves `function` before `next`, or else to the end of the module.
    pub fn move_function(&mut self, function: Function, next: Option<Function>) {
        if next != Some(function) {
            let (chain, ends) = &mut self.function_order;
            chain.remove(ends, function);
            chain.insert(ends, function, next);
        }
    }

    #[inline]
    pub fn has_body(&self, function: Function) -> bool {
        self[function].blocks.first.is_some()
    }

    /// Whether the name starts with `llvm.`, be it a known intrinsic or not.
    pub fn has_intrinsic_name(&self, function: Function) -> bool {
        self.name(function).starts_with(b"llvm.")
    }

    pub fn args(
        &self,
        function: Function,
    ) -> impl DoubleEndedIterator<Item = Arg> + ExactSizeIterator + Clone + use<> {
        self[function].args.range().map(Arg::at)
    }

    pub fn return_type(&self, function: Function) -> Type {
        self.signature(self[function].ty).result
    }

    #[inline]
    pub fn blocks(&self, function: Function) -> ListIter<'_, Block> {
        self.block_order.iter(self[function].blocks)
    }

    /// The entry block of a function that has a body.
    #[inline]
    pub fn entry_block(&self, function: Function) -> Block {
        self[function].blocks.first.expect("the function has a body")
    }

    /// Every instruction, in layout order.
    #[inline]
    pub fn function_insts(&self, function: Function) -> impl DoubleEndedIterator<Item = Inst> {
        self.blocks(function).flat_map(|block| self.insts(block))
    }

    /// How many instructions there are. A table that starts at this size need not grow.
    pub fn function_size(&self, function: Function) -> usize {
        self.function_insts(function).count()
    }

    pub fn function_attrs(&self, function: Function) -> &Attributes {
        self.attrs_at(self[function].attrs, AttrPlace::Function)
    }

    pub fn arg_attrs(&self, arg: Arg) -> &Attributes {
        let list = self[self.arg_owners[arg.index()]].attrs;
        self.attrs_at(list, AttrPlace::Param(self.arg_index(arg)))
    }

    pub fn function_has_attr(&self, function: Function, kind: AttrKind) -> bool {
        self[self[function].attrs].has_on_function(kind)
    }

    pub fn function_string_attr(&self, function: Function, key: &str) -> Option<&[u8]> {
        self.string_attr(self[self[function].attrs].function(), key)
    }

    pub fn add_function_attr(&mut self, function: Function, attribute: impl Into<Attribute>) {
        let attrs = self.with_attrs(self[function].attrs, AttrPlace::Function, [attribute.into()]);
        self[function].attrs = attrs;
    }

    pub fn add_attr(
        &mut self,
        function: Function,
        place: AttrPlace,
        attribute: impl Into<Attribute>,
    ) {
        self[function].attrs = self.with_attrs(self[function].attrs, place, [attribute.into()]);
    }

    pub fn remove_attr(&mut self, function: Function, place: AttrPlace, kind: AttrKind) {
        self[function].attrs =
            self.without_attrs(self[function].attrs, place, |it| it.kind() == Some(kind));
    }

    /// The `!dbg` attachment.
    pub fn subprogram(&self, function: Function) -> Option<Md> {
        self.attachment(function, MdKind::DBG)
    }

    pub fn function_operand(&self, function: Function, which: FunctionOperand) -> Option<Value> {
        self.operands(function).get(which as usize).copied().filter(|&value| value != Value::VACANT)
    }

    pub fn set_function_operand(
        &mut self,
        function: Function,
        which: FunctionOperand,
        value: Option<Value>,
    ) {
        if self.operands(function).is_empty() {
            let operands = self.allocate_operands(function.into(), &[Value::VACANT; 3], 0);
            self.global_mut(function).operands = operands;
        }
        self.set_operand(function, which as usize, value.unwrap_or(Value::VACANT));
    }

    /// Turns a definition into an external declaration, without its attachments.
    pub fn delete_body(&mut self, function: Function) {
        self.drop_body(function);
        self.set_linkage(function, Linkage::External);
    }

    /// Erases the blocks and attachments, and lets go of the personality and the like.
    pub fn drop_body(&mut self, function: Function) {
        self.erase_blocks_of(function);
        self.drop_operands(function);
        self.retain_attachments(function, |_, _| false);
    }
}
