//! One library call under rewrite, and the building blocks that the rules share.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use wavepass_analysis::Conditions;
use wavepass_ir::{
    AttrKind, AttrPlace, BinOp, Builder, CastOp, DomTree, Flags, Function, Inst, Intrinsic, Module,
    Type, Value, Values,
};
use wavepass_pipeline::Message;

use super::library::Builtin;

/// What is the same for every call of a function.
pub(super) struct Surroundings {
    pub function: Function,
    pub is_prelink: bool,
    /// Only if an earlier pass left it behind, as in LLVM.
    pub dominators: Option<Rc<DomTree>>,
    pub assumptions: OnceCell<Conditions>,
    pub warnings: RefCell<Vec<Message>>,
}

/// A rule is a method that gives `None` if it does not apply.
pub(super) struct Rewrite<'a> {
    /// Builds before the call, with its fast-math flags.
    pub b: Builder<'a>,
    pub call: Inst,
    pub builtin: Builtin,
    pub around: &'a Surroundings,
    is_strict: bool,
}

impl<'a> Rewrite<'a> {
    pub fn new(m: &'a mut Module, call: Inst, builtin: Builtin, around: &'a Surroundings) -> Self {
        let (is_strict, flags) = (m.call_has_attr(call, AttrKind::StrictFP), m.flags(call));
        let mut b = m.build_at(call);
        b.fast_math = flags;
        Self { b, call, builtin, around, is_strict }
    }

    pub fn warn(&self, message: Message) {
        self.around.warnings.borrow_mut().push(message.at(self.b.origin(self.call)));
    }

    pub fn arg(&self, index: usize) -> Value {
        self.b.operand(self.call, index)
    }

    pub fn ty(&self) -> Type {
        self.b.ty(self.call)
    }

    pub fn flags(&self) -> Flags {
        self.b.flags(self.call)
    }

    pub fn caller_has(&self, kind: AttrKind) -> bool {
        self.b.function_has_attr(self.around.function, kind)
    }

    pub fn resolve(&mut self, builtin: Builtin) -> Option<Function> {
        builtin.resolve(&mut self.b, self.around.is_prelink)
    }

    pub fn resolve_sibling(&mut self, name: &'static str) -> Option<Function> {
        self.resolve(self.builtin.sibling(name))
    }

    pub fn declare(&mut self, intrinsic: Intrinsic) -> Function {
        let ty = self.ty();
        self.b.declare_intrinsic(intrinsic, &[ty])
    }

    pub fn constant(&mut self, value: f64) -> Value {
        let ty = self.ty();
        self.b.const_f64(ty, value)
    }

    pub fn replace(&mut self, value: impl Into<Value>) -> Option<()> {
        let value = value.into();
        // Unreachable code can pass a call its own result.
        let value = if value == self.call { self.constant(0.0) } else { value };
        self.b.replace_all_uses(self.call, value);
        self.b.erase_inst(self.call);
        Some(())
    }

    pub fn emit_call(&mut self, callee: Function, args: &[Value], name: &str) -> Inst {
        let (call, conv) = (self.b.call(callee, args, name), self.b[callee].conv);
        self.b.call_site_mut(call).conv = conv;
        if self.is_strict {
            self.b.add_call_attr(call, AttrPlace::Function, AttrKind::StrictFP);
        }
        call
    }

    pub fn multiply(&mut self, left: Value, right: Value, name: &str) -> Value {
        if !self.is_strict {
            return self.b.binary(BinOp::FMul, left, right, name);
        }
        self.constrained(
            Intrinsic::EXPERIMENTAL_CONSTRAINED_FMUL,
            &[self.ty()],
            &[left, right],
            name,
        )
    }

    pub fn reciprocal(&mut self, value: Value, name: &str) -> Value {
        let one = self.constant(1.0);
        if !self.is_strict {
            return self.b.binary(BinOp::FDiv, one, value, name);
        }
        self.constrained(
            Intrinsic::EXPERIMENTAL_CONSTRAINED_FDIV,
            &[self.ty()],
            &[one, value],
            name,
        )
    }

    /// `op` is `sitofp` or `fptosi`.
    pub fn convert(&mut self, op: CastOp, value: Value, to: Type, name: &str) -> Value {
        let intrinsic = match op {
            _ if !self.is_strict => return self.b.cast(op, value, to, name),
            CastOp::SIToFP => Intrinsic::EXPERIMENTAL_CONSTRAINED_SITOFP,
            _ => Intrinsic::EXPERIMENTAL_CONSTRAINED_FPTOSI,
        };
        self.constrained(intrinsic, &[to, self.b.ty(value)], &[value], name)
    }

    fn constrained(
        &mut self,
        intrinsic: Intrinsic,
        types: &[Type],
        args: &[Value],
        name: &str,
    ) -> Value {
        let rounds = intrinsic != Intrinsic::EXPERIMENTAL_CONSTRAINED_FPTOSI;
        let mut args = Values::from_slice(args);
        for mode in rounds.then_some("round.dynamic").into_iter().chain(["fpexcept.strict"]) {
            let mode = self.b.md_string(mode);
            args.push(self.b.metadata_arg(mode));
        }
        let callee = self.b.declare_intrinsic(intrinsic, types);
        self.emit_call(callee, &args, name).into()
    }
}
