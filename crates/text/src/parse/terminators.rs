//! Branches, returns and exception handling.

use rustc_hash::FxHashSet;
use wavepass_ir::{Block, Inst, Op, Type, TypeData, Value, Values};

use super::{Parser, Result};
use crate::lexer::Token;

impl Parser<'_> {
    /// `%name`
    pub(super) fn block(&mut self) -> Result<Block> {
        let Token::Local(name) = self.token else { return Err(self.expected("a block")) };
        let at = self.at;
        self.local(name, Type::LABEL)?
            .as_block()
            .ok_or_else(|| self.error_at(at, "expected a block"))
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Result<Value> {
        self.expect_word("label")?;
        self.block().map(Value::from)
    }

    /// `[label %a, ...]`, added to `operands`.
    pub(super) fn labels(&mut self, operands: &mut Values) -> Result<()> {
        self.expect(b'[')?;
        self.list(b']', |parser| {
            operands.push(parser.label()?);
            Ok(())
        })
    }

    pub(super) fn ret(&mut self) -> Result<Inst> {
        let (at, ty) = (self.at, self.type_or_void()?);
        let value = if ty == Type::VOID { None } else { Some(self.value(ty)?) };
        let result = self.function.map_or(Type::VOID, |function| self.module.return_type(function));
        self.require_same(result, ty, at, "what this function returns")?;
        Ok(self.module.new_inst(Op::Ret, Type::VOID, value.as_slice()))
    }

    pub(super) fn branch(&mut self) -> Result<Inst> {
        if self.word() == Some("label") {
            let target = self.label()?;
            return Ok(self.module.new_inst(Op::Br, Type::VOID, &[target]));
        }
        let (condition, at) = self.operand()?;
        self.require_same(Type::I1, self.module.ty(condition), at, "the condition")?;
        self.expect(b',')?;
        let yes = self.label()?;
        self.expect(b',')?;
        let no = self.label()?;
        Ok(self.module.new_inst(Op::Br, Type::VOID, &[condition, no, yes]))
    }

    pub(super) fn switch(&mut self) -> Result<Inst> {
        let (value, at) = self.operand()?;
        self.expect(b',')?;
        self.expect_word("label")?;
        let default = self.block()?;
        self.expect(b'[')?;
        let ty = self.module.ty(value);
        self.require_type(self.module.is_int(ty), at, "an integer to switch on", ty)?;
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        while !self.eat(b']') {
            let (case, at) = self.operand()?;
            self.expect(b',')?;
            self.expect_word("label")?;
            cases.push((case, self.block()?));
            self.require(seen.insert(case), at, "the switch has this case already")?;
            self.require(self.module.as_int(case).is_some(), at, "a case is a constant integer")?;
        }
        let switch = self.module.new_switch(value, default, cases.len());
        for (case, target) in cases {
            self.module.add_case(switch, case, target);
        }
        Ok(switch)
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Inst> {
        let (address, at) = self.operand()?;
        let ty = self.module.ty(address);
        self.require_type(self.module.is_ptr(ty), at, "a pointer", ty)?;
        self.expect(b',')?;
        let mut operands = Values::from_slice(&[address]);
        self.labels(&mut operands)?;
        Ok(self.module.new_inst(Op::IndirectBr, Type::VOID, &operands))
    }

    pub(super) fn landing_pad(&mut self) -> Result<Inst> {
        let ty = self.ty()?;
        let cleanup = self.eat_word("cleanup");
        let mut clauses = Values::new();
        while let Some(kind @ ("catch" | "filter")) = self.word() {
            self.advance();
            let (at, clause) = (self.at, self.typed_constant()?);
            let is_array = matches!(self.module[self.module.ty(clause)], TypeData::Array { .. });
            self.require(
                is_array == (kind == "filter"),
                at,
                "a filter is an array, and a catch is not",
            )?;
            clauses.push(clause);
        }
        Ok(self.module.new_inst(Op::LandingPad { cleanup }, ty, &clauses))
    }

    /// `unwind to caller`, or `unwind label %name`.
    fn unwind_target(&mut self) -> Result<Option<Value>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    /// `word %pad`
    fn pad_after(&mut self, word: &str) -> Result<Value> {
        self.expect_word(word)?;
        self.value(Type::TOKEN)
    }

    pub(super) fn cleanup_return(&mut self) -> Result<Inst> {
        let mut operands = Values::from_slice(&[self.pad_after("from")?]);
        operands.extend(self.unwind_target()?);
        Ok(self.module.new_inst(Op::CleanupRet, Type::VOID, &operands))
    }

    pub(super) fn catch_return(&mut self) -> Result<Inst> {
        let pad = self.pad_after("from")?;
        self.expect_word("to")?;
        let target = self.label()?;
        Ok(self.module.new_inst(Op::CatchRet, Type::VOID, &[pad, target]))
    }

    fn parent_pad(&mut self, may_be_none: bool) -> Result<Value> {
        self.expect_word("within")?;
        match self.token {
            Token::Local(_) => self.value(Type::TOKEN),
            Token::Word("none") if may_be_none => self.value(Type::TOKEN),
            _ => Err(self.expected("the enclosing pad")),
        }
    }

    pub(super) fn catch_switch(&mut self) -> Result<Inst> {
        let mut operands = Values::from_slice(&[self.parent_pad(true)?]);
        let at = self.at;
        self.labels(&mut operands)?;
        self.require(operands.len() > 1, at, "`catchswitch` needs at least one handler")?;
        let unwind = self.unwind_target()?;
        operands.insert_many(1, unwind);
        Ok(self.module.new_inst(
            Op::CatchSwitch { has_unwind: unwind.is_some() },
            Type::TOKEN,
            &operands,
        ))
    }

    pub(super) fn funclet_pad(&mut self, op: Op) -> Result<Inst> {
        let parent = self.parent_pad(op == Op::CleanupPad)?;
        let mut operands = Values::new();
        self.expect(b'[')?;
        self.list(b']', |parser| {
            operands.push(parser.value_or_metadata()?);
            Ok(())
        })?;
        operands.push(parent);
        Ok(self.module.new_inst(op, Type::TOKEN, &operands))
    }
}
