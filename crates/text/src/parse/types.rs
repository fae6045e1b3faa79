//! Types, and the definitions of named ones.

use smallvec::SmallVec;
use wavepass_ir::{TargetType, Type, TypeData, VectorType};

use super::{At, Key, Parser, Result};
use crate::lexer::{Name, Token};

pub(super) struct NamedType {
    pub ty: Type,
    /// Its definition, or until then its first use.
    pub at: At,
    pub defined: bool,
}

type Types = SmallVec<[Type; 8]>;

impl<'s> Parser<'s> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let at = self.at;
        let ty = self.type_or_void()?;
        self.require(ty != Type::VOID, at, "only the result of a function can be `void`")?;
        Ok(ty)
    }

    pub(super) fn type_or_void(&mut self) -> Result<Type> {
        let ty = match self.token {
            Token::IntType(bits) => self.module.int_type(bits),
            Token::Word("ptr") => return self.pointer_type(),
            Token::Word("float") => Type::FLOAT,
            Token::Word("void") => Type::VOID,
            Token::Word("label") => Type::LABEL,
            Token::Word("double") => Type::DOUBLE,
            Token::Word("half") => Type::HALF,
            Token::Word("bfloat") => Type::BFLOAT,
            Token::Word("metadata") => Type::METADATA,
            Token::Word("token") => Type::TOKEN,
            Token::Word("x86_fp80") => Type::X86_FP80,
            Token::Word("fp128") => Type::FP128,
            Token::Word("ppc_fp128") => Type::PPC_FP128,
            Token::Word("x86_amx") => Type::X86_AMX,
            Token::Local(name) => self.named_type(name.into()).ty,
            Token::Punct(b'<' | b'[' | b'{') | Token::Word("target") => {
                let ty = self.nested(Self::compound_type)?;
                return self.type_suffixes(ty);
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        self.type_suffixes(ty)
    }

    fn pointer_type(&mut self) -> Result<Type> {
        self.advance();
        let space = self.optional_address_space()?.unwrap_or(0);
        let ty = self.module.ptr_type(space);
        match self.token {
            Token::Punct(b'*') => Err(self.error("`ptr` takes no `*`").hint("write `ptr` alone")),
            Token::Punct(b'(') => self.type_suffixes(ty),
            _ => Ok(ty),
        }
    }

    /// Parameter lists, and the stars of typed pointers, which are read as `ptr`.
    #[inline]
    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            ty = match self.token {
                Token::Punct(b'(') => self.function_type(ty)?,
                Token::Punct(b'*') | Token::Word("addrspace") => self.typed_pointer(ty)?,
                _ => return Ok(ty),
            }
        }
    }

    fn typed_pointer(&mut self, pointee: Type) -> Result<Type> {
        if matches!(
            pointee,
            Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX
        ) {
            let message = format!("there are no pointers to `{}`", self.type_text(pointee));
            return Err(self.error(message).hint("write `ptr`"));
        }
        let space = self.optional_address_space()?.unwrap_or(0);
        self.expect(b'*')?;
        Ok(self.module.ptr_type(space))
    }

    pub(super) fn check_result_type(&self, ty: Type, at: At) -> Result<()> {
        let valid = self.module.can_be_result(ty);
        self.require_type(valid, at, "a type that a function can return", ty)
    }

    pub(super) fn check_param_type(&self, ty: Type, at: At) -> Result<()> {
        let valid = self.module.can_be_param(ty);
        self.require_type(valid, at, "a type that a parameter can have", ty)
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.check_result_type(result, self.at)?;
        let (params, variadic) = self.nested(Self::parameters)?;
        for param in &params {
            let bare = param.name.is_none_or(|name| matches!(name, Name::Number(_)))
                && param.attrs == wavepass_ir::AttrSet::EMPTY;
            self.require(bare, param.at, "a function type has no names or attributes")?;
        }
        let params: Types = params.iter().map(|param| param.ty).collect();
        Ok(self.module.function_type(result, &params, variadic))
    }

    fn compound_type(&mut self) -> Result<Type> {
        if self.eat_word("target") {
            return self.target_type();
        }
        if let Some((fields, packed)) = self.struct_body()? {
            return Ok(self.module.struct_type(&fields, packed));
        }
        let is_vector = self.is_at(b'<');
        self.advance();
        let scalable = is_vector && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len_at = self.at;
        let len = self.unsigned(if is_vector { u32::MAX.into() } else { u64::MAX })?;
        self.expect_word("x")?;
        let element_at = self.at;
        let element = self.ty()?;
        self.expect(if is_vector { b'>' } else { b']' })?;
        if !is_vector {
            let valid = self.module.can_be_field(element) && element != Type::X86_AMX;
            self.require_type(valid, element_at, "a type that an array can hold", element)?;
            return Ok(self.module.array_type(element, len));
        }
        self.require(len > 0, len_at, "a vector needs at least one lane")?;
        let valid = self.module.can_be_lane(element);
        self.require_type(
            valid,
            element_at,
            "an integer, float or pointer type for lanes",
            element,
        )?;
        Ok(self.module.shaped_vector_type(VectorType { element, len: len as u32, scalable }))
    }

    /// The fields of `{...}` or `<{...}>` and whether they are packed, if one starts here.
    fn struct_body(&mut self) -> Result<Option<(Types, bool)>> {
        let packed = self.is_at(b'<') && self.peek() == Token::Punct(b'{') && self.eat(b'<');
        if !self.eat(b'{') {
            return Ok(None);
        }
        let mut fields = Types::new();
        self.list(b'}', |parser| {
            let (at, field) = (parser.at, parser.ty()?);
            fields.push(field);
            parser.require_type(
                parser.module.can_be_field(field),
                at,
                "a type that a struct can hold",
                field,
            )
        })?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, packed)))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.expect(b'(')?;
        let name = self.symbol()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if !ints.is_empty() || matches!(self.token, Token::Int(_)) {
                ints.push(self.u32()?);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        self.expect(b')')?;
        let counts = TargetType::parameter_counts(&self.module[name]);
        if let Some((t, i)) = counts.filter(|&counts| counts != (types.len(), ints.len())) {
            return Err(self.error(format!("this target type takes {t} types and {i} integers")));
        }
        let target = TargetType { name, types: types.into(), ints: ints.into() };
        Ok(self.module.intern_type(TypeData::Target(target)))
    }

    /// The type of this name. One that is not defined yet is taken to be a struct.
    fn named_type(&mut self, key: Key<'s>) -> &mut NamedType {
        self.types.entry(key).or_insert_with_key(|key| {
            let name = (!key.text().is_empty()).then(|| self.module.symbol(key.text()));
            NamedType { ty: self.module.add_struct(name), at: self.at, defined: false }
        })
    }

    pub(super) fn type_definition(&mut self, name: Name<'s>) -> Result<()> {
        let (key, at) = (Key::from(name), self.at);
        self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.types.get(&key).is_some_and(|named| named.defined) {
            return Err(self.defined_twice(at));
        }
        let is_struct = matches!(self.token, Token::Word("opaque") | Token::Punct(b'{'))
            || (self.is_at(b'<') && self.peek() == Token::Punct(b'{'));
        if !is_struct {
            let named = NamedType { ty: self.ty()?, at, defined: true };
            let is_new = self.types.insert(key, named).is_none();
            return self.require(
                is_new,
                at,
                "only a struct type can be used before its definition",
            );
        }
        let named = self.named_type(key);
        (named.at, named.defined) = (at, true);
        let ty = named.ty;
        let Some((fields, packed)) = self.struct_body()? else { return self.expect_word("opaque") };
        self.module.set_struct_body(ty, &fields, packed);
        if !self.module.nests_too_deep(ty) {
            Ok(())
        } else if self.contains_itself(ty) {
            Err(self.error(format!("the struct `{}` contains itself", self.spelling(at))))
        } else {
            Err(self.too_deep(at))
        }
    }

    fn contains_itself(&self, ty: Type) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut stack = vec![ty];
        while let Some(outer) = stack.pop() {
            stack.extend(self.module.subtypes(outer).filter(|&part| seen.insert(part)));
        }
        seen.contains(&ty)
    }

    pub(super) fn require_sized(&self, ty: Type, at: At) -> Result<()> {
        match self.module.is_sized(ty) {
            true => Ok(()),
            false if self.module.nests_too_deep(ty) => Err(self.too_deep(at)),
            false => Err(self.wrong_type(at, "a type that has a size", ty)),
        }
    }
}
