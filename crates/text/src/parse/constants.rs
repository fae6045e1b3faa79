//! Values, and constants other than expressions.

use wavepass_ir::{Constant, MAX_EXPANDED_ELEMENTS, Type, TypeData, Value, Values};

use super::{At, Key, ParseErrorKind, Parser, Result, WaitingAddress};
use crate::lexer::Token;

impl<'s> Parser<'s> {
    #[inline]
    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A typed value, and where it starts.
    #[inline]
    pub(super) fn operand(&mut self) -> Result<(Value, At)> {
        let at = self.at;
        Ok((self.typed_value()?, at))
    }

    /// A comma, then [`Self::operand`].
    pub(super) fn next_operand(&mut self) -> Result<(Value, At)> {
        self.expect(b',')?;
        self.operand()
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        match self.token {
            Token::Local(name) => self.local(name, ty),
            _ => self.constant(ty),
        }
    }

    pub(super) fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Value> {
        let at = self.at;
        match self.token {
            Token::Int(_) => {
                let Some(bits) = self.module.int_bits(ty) else {
                    let wanted = "an integer type before this number";
                    return self.newer_float(ty).ok_or_else(|| self.wrong_type(at, wanted, ty));
                };
                let value = self.int_with_bits(bits)?;
                Ok(self.module.const_int(ty, value))
            }
            Token::Float(text) => {
                if matches!(self.source.get(self.token_end), Some(b'.' | b'p'))
                    && let Some(value) = self.newer_float(ty)
                {
                    return Ok(value);
                }
                let value = self.float_literal(text, ty)?;
                Ok(self.module.const_float(ty, value))
            }
            Token::Global(name) => self.global(name, ty),
            Token::Local(_) => Err(self.error("a constant cannot use a local value")),
            Token::Word(word @ ("null" | "none" | "undef" | "poison" | "zeroinitializer")) => {
                self.filler(word, ty)
            }
            _ => {
                if let Some(value) = self.newer_float(ty) {
                    return Ok(value);
                }
                let value = self.nested(|parser| parser.compound_constant(ty))?;
                self.require_same(ty, self.module.ty(value), at, "this constant")?;
                Ok(value)
            }
        }
    }

    /// A constant that is one word, and takes its type from its place.
    fn filler(&mut self, word: &str, ty: Type) -> Result<Value> {
        let suits = match (word, &self.module[ty]) {
            ("null", _) => self.module.is_ptr(ty),
            ("none", _) => ty == Type::TOKEN,
            ("zeroinitializer", TypeData::Target(target)) => {
                self.module.target_type_info(target).has_zero
            }
            _ => self.module.is_first_class(ty) && ty != Type::LABEL,
        };
        if !suits {
            return Err(self.error(format!("the type `{}` has no `{word}`", self.type_text(ty))));
        }
        self.advance();
        Ok(match word {
            "undef" => self.module.undef(ty),
            "poison" => self.module.poison(ty),
            _ => self.module.null(ty),
        })
    }

    /// The caller checks that the result has the type `ty`.
    fn compound_constant(&mut self, ty: Type) -> Result<Value> {
        let (at, token) = (self.at, self.token);
        match token {
            Token::Word(word @ ("true" | "false")) => {
                self.advance();
                Ok(Value::bool(word == "true"))
            }
            Token::Word("c") => {
                self.advance();
                let bytes = self.string()?;
                Ok(self.module.const_bytes(&bytes))
            }
            Token::Punct(b'{' | b'<' | b'[') => self.aggregate(ty),
            Token::Word("splat") => self.splat(ty),
            Token::Word("blockaddress") => self.block_address(ty),
            Token::Word(word @ ("dso_local_equivalent" | "no_cfi")) => {
                self.advance();
                let Token::Global(name) = self.token else { return Err(self.expected("a global")) };
                if word == "no_cfi" {
                    let global = self.global(name, ty)?;
                    return Ok(self.module.const_wrapper(Constant::NoCfi, &[global]));
                }
                self.equivalents.push((name.into(), self.at));
                let function = self.global(name, ty)?;
                Ok(self.module.const_wrapper(Constant::DsoLocalEquivalent, &[function]))
            }
            Token::Word("ptrauth") => self.pointer_auth(),
            Token::Word("asm") => Err(self.error_at(at, "inline assembly can only be called")),
            _ => self.const_expr(),
        }
    }

    /// Typed constants between commas, then `close`.
    pub(super) fn constant_list(&mut self, close: u8) -> Result<Values> {
        let mut elements = Values::new();
        self.list(close, |parser| {
            elements.push(parser.typed_constant()?);
            Ok(())
        })?;
        Ok(elements)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Value> {
        let at = self.at;
        let angled = self.eat(b'<');
        if self.eat(b'{') {
            let fields = self.constant_list(b'}')?;
            if angled {
                self.expect(b'>')?;
            }
            return self.struct_constant(ty, &fields, angled, at);
        }
        if !angled {
            self.advance();
        }
        let first_at = self.at;
        let elements = self.constant_list(if angled { b'>' } else { b']' })?;
        let Some(&first) = elements.first() else {
            let is_empty_array =
                !angled && matches!(self.module[ty], TypeData::Array { len: 0, .. });
            self.require_type(is_empty_array, at, "an array of no elements before this", ty)?;
            return Ok(self.module.poison(ty));
        };
        let element = self.module.ty(first);
        for &other in &elements {
            self.require_same(
                element,
                self.module.ty(other),
                first_at,
                "like the first, each element",
            )?;
        }
        let is_lane = self.module.is_single_value(element) && !self.module.is_vector(element);
        self.require_type(
            is_lane || !angled,
            first_at,
            "an integer, float or pointer lane",
            element,
        )?;
        Ok(if angled {
            self.module.const_vector(&elements)
        } else {
            self.module
                .const_aggregate(self.module.array_type(element, elements.len() as u64), &elements)
        })
    }

    fn struct_constant(
        &mut self,
        ty: Type,
        fields: &[Value],
        packed: bool,
        at: At,
    ) -> Result<Value> {
        let Some(wanted) = self.module.as_struct(ty) else {
            return Err(self.wrong_type(at, "a struct type before this constant", ty));
        };
        if wanted.fields.len() != fields.len() {
            let (wanted, found) = (wanted.fields.len(), fields.len());
            return Err(self.error_at(at, format!("expected {wanted} fields, found {found}")));
        }
        self.require(
            wanted.packed == packed,
            at,
            "a struct constant is packed exactly if its type is",
        )?;
        for (&wanted, &field) in wanted.fields.iter().zip(fields) {
            self.require_same(wanted, self.module.ty(field), at, "a field of this constant")?;
        }
        Ok(self.module.const_aggregate(ty, fields))
    }

    fn splat(&mut self, ty: Type) -> Result<Value> {
        let at = self.at;
        self.advance();
        let lane = self.parenthesized(Self::typed_constant)?;
        let Some(vector) = self.module.as_vector(ty) else {
            return Err(self.wrong_type(at, "a vector type before `splat`", ty));
        };
        self.require_same(vector.element, self.module.ty(lane), at, "the lane of this splat")?;
        if self.module.lists_uses(lane) {
            self.check_lane_count(ty, at)?;
        }
        Ok(self.module.splat_like(ty, lane))
    }

    /// For a vector that has to be held lane by lane, however short its text is.
    pub(super) fn check_lane_count(&self, ty: Type, at: At) -> Result<()> {
        if self
            .module
            .as_vector(ty)
            .is_some_and(|vector| u64::from(vector.len) > MAX_EXPANDED_ELEMENTS)
        {
            let message = format!("this vector may have at most {MAX_EXPANDED_ELEMENTS} lanes");
            return Err(self.error_at(at, message).of_kind(ParseErrorKind::Limit));
        }
        Ok(())
    }

    /// `@function, %block`, and where each stands.
    pub(super) fn block_reference(&mut self) -> Result<[(Key<'s>, At); 2]> {
        let Token::Global(name) = self.token else { return Err(self.expected("a function")) };
        let function = (name.into(), self.at);
        self.advance();
        self.expect(b',')?;
        let Token::Local(name) = self.token else { return Err(self.expected("a block")) };
        let block = (name.into(), self.at);
        self.advance();
        Ok([function, block])
    }

    /// A block of a function whose body has been read.
    pub(super) fn finished_block(&self, [function, block]: &[(Key<'s>, At); 2]) -> Result<Value> {
        let defined = self.defined_global(&function.0).and_then(Value::as_function);
        let Some(defined) = defined.filter(|&defined| self.module.has_body(defined)) else {
            return Err(self.error_at(function.1, "expected a function that has a body"));
        };
        let message = "outside its function, a block can only be found by name";
        self.require(matches!(block.0, Key::Text(_)), block.1, message)?;
        let found = self.module.find_local(defined, block.0.text());
        found
            .filter(|found| found.as_block().is_some())
            .ok_or_else(|| self.error_at(block.1, "the function has no such block"))
    }

    fn block_address(&mut self, ty: Type) -> Result<Value> {
        let at = self.at;
        self.advance();
        let reference = self.parenthesized(Self::block_reference)?;
        let Some(function) = self.defined_global(&reference[0].0) else {
            self.require_type(
                self.module.is_ptr(ty),
                at,
                "a pointer type before `blockaddress`",
                ty,
            )?;
            let [(function, function_at), (block, block_at)] = reference;
            let placeholder = self.module.add_placeholder(ty);
            let waiting = WaitingAddress { block, placeholder, function_at, block_at };
            self.block_addresses.entry(function).or_default().push(waiting);
            return Ok(placeholder);
        };
        if self.function.is_some_and(|current| function == current) {
            let [_, (block, block_at)] = reference;
            return self.own_block_address(function, block, block_at);
        }
        let block = self.finished_block(&reference)?.as_block().expect("it is a block");
        Ok(self.module.block_address(function, block))
    }

    /// The address of a block of the function that is being read.
    pub(super) fn own_block_address(
        &mut self,
        function: Value,
        block: Key<'s>,
        at: At,
    ) -> Result<Value> {
        let block = self.find_local(block, Type::LABEL, at)?.as_block();
        let block = block.ok_or_else(|| self.error_at(at, "this value is not a block"))?;
        Ok(self.module.block_address(function, block))
    }

    fn pointer_auth(&mut self) -> Result<Value> {
        let at = self.at;
        self.advance();
        self.expect(b'(')?;
        let mut operands = self.constant_list(b')')?;
        self.require(
            (2..=5).contains(&operands.len()),
            at,
            "`ptrauth` takes from two to five operands",
        )?;
        for ty in [Type::I64, Type::PTR, Type::PTR].into_iter().skip(operands.len() - 2) {
            operands.push(self.module.null(ty));
        }
        let module = &self.module;
        let is_int = |index: usize, ty| {
            module.ty(operands[index]) == ty && module.as_int(operands[index]).is_some()
        };
        let valid = is_int(1, Type::I32)
            && is_int(2, Type::I64)
            && [0, 3, 4].iter().all(|&index| module.is_ptr(module.ty(operands[index])));
        self.require(valid, at, "`ptrauth` takes a pointer, an `i32`, an `i64` and two pointers")?;
        Ok(self.module.const_wrapper(Constant::PtrAuth, &operands))
    }
}
