//! Picks the rule for an instruction, and reads those that only compute.

use smallvec::SmallVec;
use wavepass_ir::{
    BinOp, Block, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Op, TailKind, Type, Value,
    Values,
};

use super::expressions::Typed;
use super::{At, Parser, Result};
use crate::lexer::Token;

impl<'s> Parser<'s> {
    pub(super) fn instruction(&mut self) -> Result<Inst> {
        let (at, before) = (self.at, (self.token, self.token_end));
        let word = self.word().unwrap_or_default();
        self.advance();
        match word {
            "call" => self.call(None),
            "load" => self.load(),
            "store" => self.store(),
            "br" => self.branch(),
            "getelementptr" => self.gep(),
            "alloca" => self.alloca(),
            "icmp" => self.icmp(),
            "fcmp" => self.fcmp(),
            "phi" => self.phi(at),
            "select" => self.select(at),
            "ret" => self.ret(),
            "extractelement" | "insertelement" | "shufflevector" => self.vector_inst(word),
            "extractvalue" | "insertvalue" => self.aggregate_inst(word == "insertvalue"),
            "fneg" => self.fneg(),
            "freeze" => {
                let value = self.typed_value()?;
                Ok(self.module.new_inst(Op::Freeze, self.module.ty(value), &[value]))
            }
            "va_arg" => self.va_arg(),
            "fence" => self.fence(),
            "cmpxchg" => self.compare_exchange(),
            "atomicrmw" => self.atomic_rmw(),
            "switch" => self.switch(),
            "indirectbr" => self.indirect_branch(),
            "unreachable" => Ok(self.module.new_inst(Op::Unreachable, Type::VOID, &[])),
            "invoke" => self.invoke(),
            "callbr" => self.call_branch(),
            "resume" => {
                let exception = self.typed_value()?;
                Ok(self.module.new_inst(Op::Resume, Type::VOID, &[exception]))
            }
            "landingpad" => self.landing_pad(),
            "cleanupret" => self.cleanup_return(),
            "catchret" => self.catch_return(),
            "catchswitch" => self.catch_switch(),
            "catchpad" => self.funclet_pad(Op::CatchPad),
            "cleanuppad" => self.funclet_pad(Op::CleanupPad),
            _ => {
                if let Some(op) = BinOp::from_keyword(word) {
                    self.binary(op)
                } else if let Some(op) = CastOp::from_keyword(word) {
                    self.cast(op)
                } else if let Some(tail) = TailKind::from_keyword(word) {
                    self.expect_word("call")?;
                    self.call(Some(tail))
                } else {
                    (self.at, (self.token, self.token_end)) = (at, before);
                    Err(self.no_instruction())
                }
            }
        }
    }

    #[cold]
    fn no_instruction(&self) -> Box<super::ParseError> {
        let error = self.expected("an instruction");
        match self.token {
            Token::Label(_) | Token::Punct(b'}') => {
                error.hint("the block before this needs a terminator, such as `br` or `ret`")
            }
            _ => error,
        }
    }

    #[inline]
    pub(super) fn flagged(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.module.new_inst(op, ty, operands);
        self.module[inst].flags = flags;
        inst
    }

    /// `type left, right`
    fn operand_pair(&mut self) -> Result<([Value; 2], Type, At)> {
        let (at, ty) = (self.at, self.ty()?);
        let left = self.value(ty)?;
        self.expect(b',')?;
        Ok(([left, self.value(ty)?], ty, at))
    }

    fn require_floats(&self, ty: Type, at: At) -> Result<()> {
        self.require_type(self.module.is_float_like(ty), at, "floating-point operands", ty)
    }

    fn binary(&mut self, op: BinOp) -> Result<Inst> {
        let flags =
            self.flags(if op.is_float() { Flags::FAST } else { Op::Binary(op).allowed_flags() });
        let (operands, ty, at) = self.operand_pair()?;
        if op.is_float() {
            self.require_floats(ty, at)?;
        } else {
            self.require_type(self.module.is_int_like(ty), at, "integer operands", ty)?;
        }
        Ok(self.flagged(Op::Binary(op), flags, ty, &operands))
    }

    fn fneg(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::FAST);
        let (value, at) = self.operand()?;
        let ty = self.module.ty(value);
        self.require_floats(ty, at)?;
        Ok(self.flagged(Op::FNeg, flags, ty, &[value]))
    }

    fn icmp(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::SAMESIGN);
        let predicate =
            self.keyword("a predicate, such as `eq` or `ult`", IntPredicate::from_keyword)?;
        let (operands, ty, at) = self.operand_pair()?;
        let comparable = self.module.is_int_like(ty) || self.module.is_ptr_like(ty);
        self.require_type(comparable, at, "integers or pointers", ty)?;
        Ok(self.flagged(Op::ICmp(predicate), flags, self.module.compare_type(ty), &operands))
    }

    fn fcmp(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::FAST);
        let predicate =
            self.keyword("a predicate, such as `oeq` or `ult`", FloatPredicate::from_keyword)?;
        let (operands, ty, at) = self.operand_pair()?;
        self.require_floats(ty, at)?;
        Ok(self.flagged(Op::FCmp(predicate), flags, self.module.compare_type(ty), &operands))
    }

    fn cast(&mut self, op: CastOp) -> Result<Inst> {
        let is_float = matches!(op, CastOp::FPTrunc | CastOp::FPExt);
        if matches!(op, CastOp::SIToFP | CastOp::UIToFP) {
            self.skip_fast_math_on_conversion();
        }
        let flags = self.flags(if is_float { Flags::FAST } else { Op::Cast(op).allowed_flags() });
        let (value, at) = self.operand()?;
        self.expect_word("to")?;
        let to = self.ty()?;
        self.check_cast(op, value, to, at)?;
        Ok(self.flagged(Op::Cast(op), flags, to, &[value]))
    }

    /// For a phi, select or call, whose type decides whether it may have fast-math flags.
    pub(super) fn check_fast_math(&self, flags: Flags, ty: Type, at: At) -> Result<()> {
        let valid = flags.is_empty() || self.module.takes_fast_math(ty);
        self.require_type(valid, at, "a floating-point result, for the fast-math flags", ty)
    }

    fn select(&mut self, keyword_at: At) -> Result<Inst> {
        let flags = self.flags(Flags::FAST);
        let (condition, at) = self.operand()?;
        let (yes, no) = (self.next_operand()?.0, self.next_operand()?.0);
        let [condition_type, ty, other] = [condition, yes, no].map(|value| self.module.ty(value));
        self.require_same(ty, other, at, "like the first, the second choice")?;
        self.require(ty != Type::TOKEN, at, "`select` cannot choose between tokens")?;
        let suits = condition_type == Type::I1 || condition_type == self.module.compare_type(ty);
        self.require_type(
            suits,
            at,
            "`i1`, or an `i1` for each lane, as the condition",
            condition_type,
        )?;
        self.check_fast_math(flags, ty, keyword_at)?;
        Ok(self.flagged(Op::Select, flags, ty, &[condition, yes, no]))
    }

    fn phi(&mut self, keyword_at: At) -> Result<Inst> {
        let flags = self.flags(Flags::FAST);
        let (at, ty) = (self.at, self.ty()?);
        self.require_type(self.module.is_first_class(ty), at, "a type that a value can have", ty)?;
        let mut entries: SmallVec<[(Value, Block); 4]> = SmallVec::new();
        while if entries.is_empty() { self.is_at(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            entries.push((value, self.block()?));
            self.expect(b']')?;
        }
        self.check_fast_math(flags, ty, keyword_at)?;
        let phi = self.module.new_phi(ty, entries.len());
        self.module[phi].flags = flags;
        for (value, from) in entries {
            self.module.add_incoming(phi, value, from);
        }
        Ok(phi)
    }

    fn gep(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::INBOUNDS | Flags::NUW);
        let source = self.gep_source_type()?;
        let (base, at) = self.operand()?;
        let mut operands = Values::from_slice(&[base]);
        while self.eat_operand_comma() {
            operands.push(self.typed_value()?);
        }
        let ty = self.gep_type(source, &operands, at)?;
        Ok(self.flagged(Op::Gep(source), flags, ty, &operands))
    }

    fn vector_inst(&mut self, word: &str) -> Result<Inst> {
        let (vector, at) = self.operand()?;
        let mut operands = Values::from_slice(&[vector, self.next_operand()?.0]);
        if word != "extractelement" {
            operands.push(self.next_operand()?.0);
        }
        let Typed { op, ty, operands } = self.vector_operation(word, &operands, at)?;
        Ok(self.module.new_inst(op, ty, &operands))
    }

    fn aggregate_inst(&mut self, inserts: bool) -> Result<Inst> {
        let (aggregate, at) = self.operand()?;
        let part = if inserts { Some(self.next_operand()?) } else { None };
        self.expect(b',')?;
        let mut path: SmallVec<[u32; 4]> = SmallVec::from_slice(&[self.u32()?]);
        while self.eat_operand_comma() {
            path.push(self.u32()?);
        }
        let ty = self.module.ty(aggregate);
        let Some(part_type) = self.module.extracted_type(ty, &path) else {
            return Err(self
                .error_at(at, format!("these indices do not lead into `{}`", self.type_text(ty))));
        };
        let path = self.module.indices(&path);
        let Some((part, part_at)) = part else {
            return Ok(self.module.new_inst(Op::ExtractValue(path), part_type, &[aggregate]));
        };
        self.require_same(part_type, self.module.ty(part), part_at, "the inserted value")?;
        Ok(self.module.new_inst(Op::InsertValue(path), ty, &[aggregate, part]))
    }

    fn va_arg(&mut self) -> Result<Inst> {
        let list = self.typed_value()?;
        self.expect(b',')?;
        let (at, ty) = (self.at, self.ty()?);
        self.require_type(self.module.is_first_class(ty), at, "a type that a value can have", ty)?;
        Ok(self.module.new_inst(Op::VaArg, ty, &[list]))
    }
}
