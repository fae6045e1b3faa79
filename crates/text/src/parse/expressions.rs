//! Constant expressions, and the typing rules that they share with instructions.

use wavepass_ir::{ApInt, BinOp, CastOp, ConstExpr, Flags, Op, Type, Value, Values};

use super::{At, Parser, Result};

/// An operation that is ready to be made.
pub(super) struct Typed {
    pub op: Op,
    pub ty: Type,
    pub operands: Values,
}

impl Parser<'_> {
    /// Those of the flags in `allowed` that stand here, in any order.
    #[inline]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        let known = |word: &str| {
            let found =
                Flags::KEYWORDS.iter().find(|known| allowed.contains(known.1) && known.0 == word);
            found.map(|known| known.1)
        };
        while let Some(flag) = self.eat_keyword(known) {
            flags |= flag;
        }
        flags
    }

    pub(super) fn const_expr(&mut self) -> Result<Value> {
        let (at, word) = (self.at, self.word().unwrap_or_default());
        let op = match word {
            "getelementptr" => return self.const_gep(),
            "extractelement" | "insertelement" | "shufflevector" => {
                self.advance();
                self.expect(b'(')?;
                let operands = self.constant_list(b')')?;
                let Typed { op, ty, operands } = self.vector_operation(word, &operands, at)?;
                return Ok(self.module.const_expr(
                    ConstExpr::new(op, Flags::empty()),
                    ty,
                    &operands,
                ));
            }
            _ => BinOp::from_keyword(word)
                .map(Op::Binary)
                .or(CastOp::from_keyword(word).map(Op::Cast)),
        };
        match op.filter(|op| op.has_const_expr()) {
            Some(Op::Cast(cast)) => self.const_cast(cast),
            Some(op) => self.const_binary(op),
            None if op.is_some() || REMOVED_EXPRESSIONS.contains(&word) => Err(self
                .error(format!("LLVM 22 has no `{word}` constant expression"))
                .hint(format!("compute it with a `{word}` instruction, and use the result here"))),
            None => Err(self.expected("a value")),
        }
    }

    fn const_cast(&mut self, op: CastOp) -> Result<Value> {
        let at = self.at;
        self.advance();
        self.expect(b'(')?;
        let value = self.typed_constant()?;
        self.expect_word("to")?;
        let to = self.ty()?;
        self.expect(b')')?;
        self.check_cast(op, value, to, at)?;
        Ok(self.module.const_cast(op, value, to))
    }

    pub(super) fn check_cast(&self, op: CastOp, value: Value, to: Type, at: At) -> Result<()> {
        let from = self.module.ty(value);
        if self.module.is_valid_cast(op, from, to) {
            return Ok(());
        }
        let (from, to) = (self.type_text(from), self.type_text(to));
        Err(self.error_at(at, format!("`{}` cannot turn `{from}` into `{to}`", op.keyword())))
    }

    fn const_binary(&mut self, op: Op) -> Result<Value> {
        let at = self.at;
        self.advance();
        let flags = self.flags(op.allowed_flags());
        self.expect(b'(')?;
        let left = self.typed_constant()?;
        self.expect(b',')?;
        let right = self.typed_constant()?;
        self.expect(b')')?;
        let ty = self.module.ty(left);
        self.require_same(ty, self.module.ty(right), at, "like the first, the second operand")?;
        self.require_type(self.module.is_int_like(ty), at, "integer operands", ty)?;
        Ok(self.module.const_expr(ConstExpr::new(op, flags), ty, &[left, right]))
    }

    fn const_gep(&mut self) -> Result<Value> {
        let at = self.at;
        self.advance();
        let flags = self.flags(Flags::INBOUNDS | Flags::NUW);
        let mut bounds = None;
        if self.eat_word("inrange") {
            bounds = Some(self.parenthesized(|parser| {
                let start = parser.int_literal()?;
                parser.expect(b',')?;
                Ok([start, parser.int_literal()?])
            })?);
        }
        self.expect(b'(')?;
        let source = self.gep_source_type()?;
        let operands = self.constant_list(b')')?;
        self.require(!operands.is_empty(), at, "`getelementptr` needs a base pointer")?;
        let ty = self.gep_type(source, &operands, at)?;
        self.check_lane_count(ty, at)?;

        let index_bits = self.module.scalar_bits(self.module.index_type(ty));
        let in_range = bounds.map(|bounds| {
            Box::new(<(ApInt, ApInt)>::from(bounds.map(|bound| bound.with_bits(index_bits))))
        });
        let rising = in_range.as_ref().is_none_or(|range| range.0.slt(&range.1));
        self.require(rising, at, "`inrange` must end after it starts")?;
        Ok(self.module.const_expr(
            ConstExpr { op: Op::Gep(source), flags, in_range },
            ty,
            &operands,
        ))
    }

    /// The type that a `getelementptr` starts with, and the comma after it.
    pub(super) fn gep_source_type(&mut self) -> Result<Type> {
        let source = self.ty()?;
        let hint = "the type of the elements comes first: `getelementptr <type>, ptr <base>, ...`";
        self.expect(b',').map_err(|error| error.hint(hint))?;
        Ok(source)
    }

    /// Checks the base and the indices, and gives the result type.
    pub(super) fn gep_type(&self, source: Type, operands: &[Value], at: At) -> Result<Type> {
        let module = &self.module;
        let (base, indices) = (module.ty(operands[0]), &operands[1..]);
        self.require_type(module.is_ptr_like(base), at, "a pointer as the base", base)?;
        let result = module.gep_type(operands);
        for &index in indices {
            let ty = module.ty(index);
            self.require_type(module.is_int_like(ty), at, "an integer as an index", ty)?;
            let fits = !module.is_vector(ty)
                || module.with_scalar_type(ty, module.scalar_type(base)) == result;
            self.require(
                fits,
                at,
                "all vectors in a `getelementptr` need the same number of lanes",
            )?;
        }
        if !indices.is_empty() {
            self.require_sized(source, at)?;
        }
        if module.gep_element_type(source, indices).is_none() {
            let message = format!("these indices do not lead into `{}`", self.type_text(source));
            return Err(self.error_at(at, message));
        }
        Ok(result)
    }

    /// Checks `extractelement`, `insertelement` or `shufflevector`.
    pub(super) fn vector_operation(&self, word: &str, operands: &[Value], at: At) -> Result<Typed> {
        let module = &self.module;
        let vector = operands.first().map_or(Type::VOID, |&vector| module.ty(vector));
        self.require_type(module.is_vector(vector), at, "a vector as the first operand", vector)?;
        let lane = module.scalar_type(vector);
        let check_index = |index| {
            self.require_type(
                module.is_int(module.ty(index)),
                at,
                "an integer index",
                module.ty(index),
            )
        };
        match (word, operands) {
            ("extractelement", &[_, index]) => {
                check_index(index)?;
                Ok(Typed { op: Op::ExtractElement, ty: lane, operands: operands.into() })
            }
            ("insertelement", &[_, element, index]) => {
                self.require_same(lane, module.ty(element), at, "the new lane")?;
                check_index(index)?;
                Ok(Typed { op: Op::InsertElement, ty: vector, operands: operands.into() })
            }
            ("shufflevector", &[_, other, mask]) => {
                self.require_same(
                    vector,
                    module.ty(other),
                    at,
                    "like the first, the second vector",
                )?;
                self.check_lane_count(module.ty(mask), at)?;
                let message =
                    "a mask is a constant vector of `i32`s that picks lanes of the operands";
                let lanes =
                    module.shuffle_mask(vector, mask).ok_or_else(|| self.error_at(at, message))?;
                let (op, ty) = (
                    Op::ShuffleVector(module.indices(&lanes)),
                    module.shuffle_type(vector, lanes.len()),
                );
                Ok(Typed { op, ty, operands: operands[..2].into() })
            }
            _ => Err(self.error_at(at, format!("`{word}` has the wrong number of operands"))),
        }
    }
}

/// Besides the arithmetic and casts that are instructions only.
const REMOVED_EXPRESSIONS: [&str; 6] =
    ["icmp", "fcmp", "select", "fneg", "extractvalue", "insertvalue"];
