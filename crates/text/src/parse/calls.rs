//! `call`, `invoke` and `callbr`.

use smallvec::SmallVec;
use wavepass_ir::{
    AttrPlace, AttrSet, Bundle, Bundles, CallSite, Flags, InlineAsm, Inst, Op, TailKind, Type,
    Value, Values,
};

use super::attributes::FunctionAttrs;
use super::{At, DebugFormat, Parser, Result};
use crate::lexer::{Name, Token};

/// What the three kinds of call share.
struct Call {
    site: CallSite,
    /// The arguments, then the inputs of the bundles.
    operands: Values,
    callee: Value,
    attrs: FunctionAttrs,
}

enum Callee {
    Value(Value),
    /// Its type is known only after the arguments.
    Asm(InlineAsm),
}

#[derive(Default)]
struct Arguments {
    values: Values,
    attrs: SmallVec<[AttrSet; 6]>,
    places: SmallVec<[At; 6]>,
}

impl Parser<'_> {
    pub(super) fn call(&mut self, tail: Option<TailKind>) -> Result<Inst> {
        let at = self.at;
        let flags = self.flags(Flags::FAST);
        let call = self.call_parts(tail)?;
        self.check_fast_math(flags, self.module.signature(call.site.ty).result, at)?;
        Ok(self.make_call(Op::Call, call, flags))
    }

    pub(super) fn invoke(&mut self) -> Result<Inst> {
        let mut call = self.call_parts(None)?;
        for word in ["to", "unwind"] {
            self.expect_word(word)?;
            call.operands.push(self.label()?);
        }
        Ok(self.make_call(Op::Invoke, call, Flags::empty()))
    }

    pub(super) fn call_branch(&mut self) -> Result<Inst> {
        let mut call = self.call_parts(None)?;
        self.expect_word("to")?;
        call.operands.push(self.label()?);
        self.labels(&mut call.operands)?;
        Ok(self.make_call(Op::CallBr, call, Flags::empty()))
    }

    fn make_call(&mut self, op: fn(CallSite) -> Op, mut call: Call, flags: Flags) -> Inst {
        call.operands.push(call.callee);
        let ty = self.module.signature(call.site.ty).result;
        let inst = self.flagged(op(call.site), flags, ty, &call.operands);
        self.note_attr_groups(inst, &call.attrs);
        inst
    }

    fn call_parts(&mut self, tail: Option<TailKind>) -> Result<Call> {
        let at = self.at;
        let conv = self.calling_conv()?;
        let result_attrs = self.value_attrs(AttrPlace::Return)?;
        let space = self.program_address_space()?;
        let (type_at, written) = (self.at, self.type_or_void()?);
        let (callee_at, callee) = (self.at, self.callee(space)?);
        let arguments = self.arguments(tail == Some(TailKind::MustTail))?;
        let attrs = self.function_attrs(false)?;

        let ty = if self.module.as_function_type(written).is_some() {
            self.check_arguments(written, &arguments, at)?;
            written
        } else {
            self.check_result_type(written, type_at)?;
            let types: SmallVec<[Type; 6]> =
                arguments.values.iter().map(|&value| self.module.ty(value)).collect();
            self.module.function_type(written, &types, false)
        };
        let callee = match callee {
            Callee::Value(value) => value,
            Callee::Asm(asm) => {
                let asm = InlineAsm { ty, ..asm };
                self.module.check_constraints(&asm).map_err(|why| self.error_at(callee_at, why))?;
                self.module.inline_asm(asm)
            }
        };
        let mut operands = arguments.values;
        let bundles = self.bundles(&mut operands)?;
        let list = self.module.attr_list(attrs.set, result_attrs, &arguments.attrs);
        Ok(Call {
            site: CallSite { ty, attrs: list, bundles, conv, tail },
            operands,
            callee,
            attrs,
        })
    }

    fn callee(&mut self, space: u32) -> Result<Callee> {
        if let Token::Global(Name::Bare(
            b"llvm.dbg.value" | b"llvm.dbg.declare" | b"llvm.dbg.assign" | b"llvm.dbg.label",
        )) = self.token
        {
            self.note_debug_format(DebugFormat::Intrinsics)?;
        }
        if !self.eat_word("asm") {
            return self.value(self.module.ptr_type(space)).map(Callee::Value);
        }
        let [side_effects, align_stack, intel_dialect, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.symbol()?;
        self.expect(b',')?;
        let (ty, constraints) = (Type::VOID, self.symbol()?);
        Ok(Callee::Asm(InlineAsm {
            ty,
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            can_unwind,
        }))
    }

    fn arguments(&mut self, must_tail: bool) -> Result<Arguments> {
        let forwards_varargs = must_tail
            && self
                .function
                .is_some_and(|caller| self.module.signature(self.module[caller].ty).variadic);
        let (mut arguments, mut ellipsis) = (Arguments::default(), false);
        let open_at = self.at;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let at = parser.at;
            if ellipsis {
                return Err(parser.expected("`)`"));
            } else if parser.token == Token::Ellipsis {
                ellipsis = true;
                parser.advance();
                return Ok(());
            }
            let ty = parser.ty()?;
            parser.check_param_type(ty, at)?;
            let (attrs, value) = if ty == Type::METADATA {
                (AttrSet::EMPTY, parser.metadata_value()?)
            } else {
                (parser.value_attrs(AttrPlace::Param(arguments.values.len()))?, parser.value(ty)?)
            };
            arguments.values.push(value);
            arguments.attrs.push(attrs);
            arguments.places.push(at);
            Ok(())
        })?;
        let message =
            "the arguments end in `...` exactly in a `musttail` call from a variadic function";
        self.require(ellipsis == forwards_varargs, open_at, message)?;
        Ok(arguments)
    }

    fn check_arguments(&self, ty: Type, arguments: &Arguments, call_at: At) -> Result<()> {
        let signature = self.module.signature(ty);
        for ((&value, &at), &param) in
            arguments.values.iter().zip(&arguments.places).zip(&signature.params)
        {
            self.require_same(param, self.module.ty(value), at, "this argument")?;
        }
        let (wanted, found) = (signature.params.len(), arguments.values.len());
        if found < wanted || (found > wanted && !signature.variadic) {
            let at = arguments.places.get(wanted).copied().unwrap_or(call_at);
            return Err(self.error_at(at, format!("expected {wanted} arguments, found {found}")));
        }
        Ok(())
    }

    /// `[ "tag"(inputs), ... ]`. The inputs are added to `operands`.
    fn bundles(&mut self, operands: &mut Values) -> Result<Bundles> {
        let at = self.at;
        if !self.eat(b'[') {
            return Ok(Bundles::NONE);
        }
        let mut bundles = Vec::new();
        self.list(b']', |parser| {
            let (tag, before) = (parser.symbol()?, operands.len());
            parser.expect(b'(')?;
            parser.list(b')', |parser| {
                operands.push(parser.value_or_metadata()?);
                Ok(())
            })?;
            bundles.push(Bundle { tag, len: (operands.len() - before) as u32 });
            Ok(())
        })?;
        self.require(!bundles.is_empty(), at, "a list of operand bundles cannot be empty")?;
        Ok(self.module.bundle_list(&bundles))
    }
}
