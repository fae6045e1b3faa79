//! A call of an old intrinsic, and the steps from which its replacement is built.
//!
//! The input is not verified yet, so every step checks its types and gives `None` on a misfit.

use wavepass_ir::{
    Access, Align, Builder, CastOp, Function, Inst, Intrinsic, Md, Module, Op, Ordering, RmwOp,
    Type, Value, Values,
};

/// Emits what replaces a call, and gives the value that stands for its result.
pub(super) type Rewrite = fn(&mut OldCall) -> Option<Value>;

pub(super) struct OldCall<'a> {
    /// Inserts before the call, with its debug location.
    pub builder: Builder<'a>,
    pub inst: Inst,
    /// The callee's name, without `llvm.`.
    pub name: &'a str,
    pub args: Values,
    /// The type of the result.
    pub ty: Type,
    /// The declaration that replaces the callee, if there is just one.
    pub new: Option<Function>,
}

impl<'a> OldCall<'a> {
    pub fn new(module: &'a mut Module, inst: Inst, name: &'a str, new: Option<Function>) -> Self {
        let (args, ty) = (module.call_args(inst).into(), module.ty(inst));
        OldCall { builder: module.build_at(inst), inst, name, args, ty, new }
    }

    pub fn apply(mut self, rewrite: Rewrite) -> Option<()> {
        let result = rewrite(&mut self)?;
        if self.builder.ty(result) == self.ty && self.ty != Type::VOID {
            self.builder.replace_all_uses(self.inst, result);
        }
        self.builder.is_unused(self.inst).then(|| self.builder.erase_inst(self.inst))
    }

    pub fn module(&self) -> &Module {
        &self.builder
    }

    pub fn module_mut(&mut self) -> &mut Module {
        &mut self.builder
    }

    /// The arguments, if there are `N`.
    pub fn exactly<const N: usize>(&self) -> Option<[Value; N]> {
        self.args[..].try_into().ok()
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        self.builder.as_u64(value)
    }

    pub fn new_params(&self) -> Option<Box<[Type]>> {
        Some(self.builder.signature(self.builder[self.new?].ty).params.clone())
    }

    /// Puts nothing in the place of a call that has no result.
    pub fn discard(&mut self) -> Option<Value> {
        Some(Value::bool(false))
    }

    /// An unnamed call of `callee`.
    pub fn call(&mut self, callee: Function, args: &[Value]) -> Option<Inst> {
        let params = &self.builder.signature(self.builder[callee].ty).params;
        let fits = args.iter().map(|&arg| self.builder.ty(arg)).eq(params.iter().copied());
        fits.then(|| self.builder.call(callee, args, ""))
    }

    /// A call of the new declaration, which takes over the old call's name.
    pub fn call_new(&mut self, args: &[Value]) -> Option<Inst> {
        let new = self.call(self.new?, args)?;
        if self.builder.ty(new) != Type::VOID {
            self.builder.take_name(new, self.inst);
        }
        Some(new)
    }

    pub fn intrinsic(
        &mut self,
        id: Intrinsic,
        overloads: &[Type],
        args: &[Value],
    ) -> Option<Value> {
        self.builder.try_intrinsic_type(id, overloads)?;
        let callee = self.builder.declare_intrinsic(id, overloads);
        Some(self.call(callee, args)?.into())
    }

    /// Passes the arguments on to another intrinsic.
    pub fn forward(&mut self, id: Intrinsic, overloads: &[Type]) -> Option<Value> {
        self.intrinsic(id, overloads, &self.args.clone())
    }

    /// Gives `new` the old call's metadata and `tail` marker.
    pub fn pass_on_marks(&mut self, new: Inst) {
        self.builder.copy_metadata(new, self.inst);
        self.builder.call_site_mut(new).tail = self.builder.call_site(self.inst).tail;
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Option<Value> {
        let from = self.builder.ty(value);
        let fits = from == to || self.builder.is_valid_cast(op, from, to);
        fits.then(|| self.builder.cast(op, value, to, ""))
    }

    pub fn bitcast(&mut self, value: Value, to: Type) -> Option<Value> {
        self.cast(CastOp::BitCast, value, to)
    }

    /// A sequentially consistent `atomicrmw`, aligned to its size.
    pub fn atomic(&mut self, operation: RmwOp, pointer: Value, value: Value) -> Option<Inst> {
        let ty = self.builder.ty(value);
        let align = Align::new(self.builder.store_size(ty))?;
        let access = Access { ordering: Ordering::SeqCst, ..Access::simple(align) };
        let fits = self.builder.is_ptr(self.builder.ty(pointer));
        fits.then(|| self.builder.inst(Op::AtomicRmw(operation, access), ty, &[pointer, value], ""))
    }

    /// Attaches a tuple of constants.
    pub fn attach(&mut self, inst: Inst, kind: &str, values: &[Value]) {
        let module = self.module_mut();
        let operands: Vec<Option<Md>> =
            values.iter().map(|&value| Some(module.md_value(value))).collect();
        let (kind, node) = (module.md_kind(kind), module.md_tuple(&operands));
        module.set_attachment(inst, kind, Some(node));
    }
}
