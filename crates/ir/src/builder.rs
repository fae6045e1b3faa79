//! A cursor that makes instructions, like LLVM's `IRBuilder`.

use std::ops::{Deref, DerefMut};

use crate::{
    Access, Align, BinOp, Block, CallSite, CastOp, Flags, FloatPredicate, Function, Inst,
    IntPredicate, Intrinsic, Md, Module, Op, Origin, Position, Type, Value, Values,
};

/// Tries to do an operation without an instruction. See [`Module::fold_op`], the default.
pub type Folder = fn(&mut Module, Op, Flags, Type, &[Value]) -> Option<Value>;

/// Makes instructions at a position. Methods that return a [`Value`] may fold instead, and then no
/// name is used up. The module is reachable through the builder.
pub struct Builder<'m> {
    module: &'m mut Module,
    /// With `None`, instructions are left outside any block.
    pub position: Option<Position>,
    pub loc: Option<Md>,
    pub origin: Origin,
    /// Given to each new instruction that can carry fast-math flags.
    pub fast_math: Flags,
    pub folder: Folder,
}

impl Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl Module {
    /// A builder that takes its debug location from the instruction at `position`, if any.
    pub fn build_at(&mut self, position: impl Into<Position>) -> Builder<'_> {
        let mut builder = self.build_detached();
        builder.folder = Module::fold_op;
        builder.go_to(position.into());
        builder
    }

    /// A builder that neither folds nor sets a debug location, like LLVM's `Create` functions.
    pub fn build_raw(&mut self, position: impl Into<Position>) -> Builder<'_> {
        Builder { loc: None, ..self.build_at(position).without_folding() }
    }

    /// A builder that does not fold, and leaves instructions outside any block.
    pub fn build_detached(&mut self) -> Builder<'_> {
        let (origin, fast_math) = (Origin::UNKNOWN, Flags::empty());
        Builder { module: self, position: None, loc: None, origin, fast_math, folder: never_fold }
    }
}

fn never_fold(_: &mut Module, _: Op, _: Flags, _: Type, _: &[Value]) -> Option<Value> {
    None
}

impl Builder<'_> {
    pub fn without_folding(self) -> Self {
        Builder { folder: never_fold, ..self }
    }

    /// Moves on, and takes the debug location of the instruction there, if any.
    pub fn go_to(&mut self, position: Position) {
        self.position = Some(position);
        match position {
            Position::Before(next) | Position::Ahead(next) => {
                (self.loc, self.origin) = (self.module[next].loc, self.module[next].origin);
            }
            Position::End(block) => self.origin = self.module.origin(block),
        }
    }

    /// Places, names and locates an instruction that was made elsewhere.
    pub fn insert(&mut self, inst: Inst, name: impl AsRef<[u8]>) -> Inst {
        self.place(inst, name.as_ref())
    }

    fn place(&mut self, inst: Inst, name: &[u8]) -> Inst {
        if let Some(position) = self.position {
            self.module.insert_inst(inst, position);
        }
        self.module.set_name(inst, name);
        let data = &mut self.module[inst];
        data.loc = self.loc.or(data.loc);
        if data.origin == Origin::UNKNOWN {
            data.origin = self.origin;
        }
        inst
    }

    /// Any instruction but a phi or a switch, never folded.
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value], name: impl AsRef<[u8]>) -> Inst {
        let inst = self.module.new_inst(op, ty, operands);
        self.finish(inst, name.as_ref())
    }

    fn finish(&mut self, inst: Inst, name: &[u8]) -> Inst {
        if !self.fast_math.is_empty() && self.module.is_fp_math(inst) {
            self.module[inst].flags = self.fast_math;
        }
        self.place(inst, name)
    }

    /// Any operation that may fold. `flags` come on top of the builder's fast-math flags.
    pub fn op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value], name: &[u8]) -> Value {
        (self.folder)(self.module, op, flags, ty, operands).unwrap_or_else(|| {
            let inst = self.inst(op, ty, operands, name);
            self.module[inst].flags |= flags;
            inst.into()
        })
    }

    pub fn binary(
        &mut self,
        op: BinOp,
        left: Value,
        right: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.binary_with(op, Flags::empty(), left, right, name)
    }

    pub fn binary_with(
        &mut self,
        op: BinOp,
        flags: Flags,
        left: Value,
        right: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.op(Op::Binary(op), flags, self.ty(left), &[left, right], name.as_ref())
    }

    /// `xor value, -1`
    pub fn not(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        let ones = self.module.all_ones(self.ty(value));
        self.binary(BinOp::Xor, value, ones, name)
    }

    /// `sub 0, value`
    pub fn neg(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        let zero = self.module.null(self.ty(value));
        self.binary(BinOp::Sub, zero, value, name)
    }

    pub fn fneg(&mut self, value: Value, name: impl AsRef<[u8]>) -> Value {
        self.op(Op::FNeg, Flags::empty(), self.ty(value), &[value], name.as_ref())
    }

    /// Gives `value` back if it has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type, name: impl AsRef<[u8]>) -> Value {
        if self.ty(value) == to {
            return value;
        }
        self.op(Op::Cast(op), Flags::empty(), to, &[value], name.as_ref())
    }

    /// Truncates or extends an integer, as its width needs.
    pub fn int_cast(
        &mut self,
        value: Value,
        to: Type,
        signed: bool,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let narrows = self.scalar_bits(to) < self.scalar_bits(self.ty(value));
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if narrows { CastOp::Trunc } else { extend }, value, to, name)
    }

    pub fn icmp(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let ty = self.compare_type(self.ty(left));
        self.op(Op::ICmp(predicate), Flags::empty(), ty, &[left, right], name.as_ref())
    }

    pub fn fcmp(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let ty = self.compare_type(self.ty(left));
        self.op(Op::FCmp(predicate), Flags::empty(), ty, &[left, right], name.as_ref())
    }

    pub fn select(
        &mut self,
        condition: Value,
        yes: Value,
        no: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.op(Op::Select, Flags::empty(), self.ty(yes), &[condition, yes, no], name.as_ref())
    }

    pub fn freeze(&mut self, value: Value, name: impl AsRef<[u8]>) -> Inst {
        self.inst(Op::Freeze, self.ty(value), &[value], name)
    }

    /// `operands` are the base, then the indices.
    pub fn gep(
        &mut self,
        source: Type,
        operands: &[Value],
        flags: Flags,
        name: impl AsRef<[u8]>,
    ) -> Value {
        self.op(Op::Gep(source), flags, self.gep_type(operands), operands, name.as_ref())
    }

    pub fn extract_element(
        &mut self,
        vector: Value,
        index: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let ty = self.scalar_type(self.ty(vector));
        self.op(Op::ExtractElement, Flags::empty(), ty, &[vector, index], name.as_ref())
    }

    pub fn insert_element(
        &mut self,
        vector: Value,
        lane: Value,
        index: Value,
        name: impl AsRef<[u8]>,
    ) -> Value {
        let operands = [vector, lane, index];
        self.op(Op::InsertElement, Flags::empty(), self.ty(vector), &operands, name.as_ref())
    }

    pub fn shuffle(
        &mut self,
        left: Value,
        right: Value,
        mask: &[u32],
        name: impl AsRef<[u8]>,
    ) -> Value {
        let (op, ty) =
            (Op::ShuffleVector(self.indices(mask)), self.shuffle_type(self.ty(left), mask.len()));
        self.op(op, Flags::empty(), ty, &[left, right], name.as_ref())
    }

    /// `scalar` in every lane of a vector shaped like `shape`, in two steps named `.splatinsert`
    /// and `.splat`.
    pub fn splat(&mut self, shape: Type, scalar: Value, name: impl AsRef<[u8]>) -> Value {
        let lanes = self.as_vector(shape).expect("the shape is a vector").len;
        let poison = self.module.poison(self.with_scalar_type(shape, self.ty(scalar)));
        let zero = self.module.null(Type::I64);
        let first =
            self.insert_element(poison, scalar, zero, [name.as_ref(), b".splatinsert"].concat());
        self.shuffle(first, poison, &vec![0; lanes as usize], [name.as_ref(), b".splat"].concat())
    }

    pub fn extract_value(
        &mut self,
        aggregate: Value,
        path: &[u32],
        name: impl AsRef<[u8]>,
    ) -> Value {
        let ty = self.extracted_type(self.ty(aggregate), path).expect("the path is in range");
        self.op(
            Op::ExtractValue(self.indices(path)),
            Flags::empty(),
            ty,
            &[aggregate],
            name.as_ref(),
        )
    }

    pub fn insert_value(
        &mut self,
        aggregate: Value,
        part: Value,
        path: &[u32],
        name: impl AsRef<[u8]>,
    ) -> Value {
        let op = Op::InsertValue(self.indices(path));
        self.op(op, Flags::empty(), self.ty(aggregate), &[aggregate, part], name.as_ref())
    }

    /// One `ty`, in the address space `space`.
    pub fn alloca(&mut self, ty: Type, space: u32, align: Align, name: impl AsRef<[u8]>) -> Inst {
        let one = self.module.const_u64(Type::I32, 1);
        let op = Op::Alloca { ty, align, in_alloca: false, swift_error: false };
        self.inst(op, self.ptr_type(space), &[one], name)
    }

    pub fn load(
        &mut self,
        ty: Type,
        pointer: Value,
        access: Access,
        name: impl AsRef<[u8]>,
    ) -> Inst {
        self.inst(Op::Load(access), ty, &[pointer], name)
    }

    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Inst {
        self.inst(Op::Store(access), Type::VOID, &[value, pointer], "")
    }

    /// A call with the C convention and no attributes of its own.
    pub fn call(&mut self, callee: Function, args: &[Value], name: impl AsRef<[u8]>) -> Inst {
        let operands: Values = args.iter().copied().chain([callee.into()]).collect();
        let op = Op::Call(CallSite::new(self.module[callee].ty));
        self.inst(op, self.return_type(callee), &operands, name)
    }

    /// Declares the intrinsic for the `overloads` types if need be, and calls it.
    pub fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
        args: &[Value],
        name: impl AsRef<[u8]>,
    ) -> Inst {
        let callee = self.module.declare_intrinsic(intrinsic, overloads);
        self.call(callee, args, name)
    }

    /// See [`Module::new_phi`] for `reserved`.
    pub fn phi(&mut self, ty: Type, reserved: usize, name: impl AsRef<[u8]>) -> Inst {
        let phi = self.module.new_phi(ty, reserved);
        self.finish(phi, name.as_ref())
    }

    pub fn jump(&mut self, target: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, &[target.into()], "")
    }

    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) -> Inst {
        self.inst(Op::Br, Type::VOID, &[condition, no.into(), yes.into()], "")
    }

    /// See [`Module::new_switch`] for `reserved`.
    pub fn switch(&mut self, value: Value, default: Block, reserved: usize) -> Inst {
        let switch = self.module.new_switch(value, default, reserved);
        self.place(switch, b"")
    }

    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.inst(Op::Ret, Type::VOID, value.as_slice(), "")
    }

    pub fn unreachable(&mut self) -> Inst {
        self.inst(Op::Unreachable, Type::VOID, &[], "")
    }
}
