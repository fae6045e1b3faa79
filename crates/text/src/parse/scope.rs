//! Finding values by name or number, and standing in for those that are not defined yet.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wavepass_ir::{Block, Function, MAX_LOCAL_NAME, Origin, Type, Value};

use super::{At, Parser, Result};
use crate::lexer::{Name, Token, unescape};

/// A name without its quotes and escapes, or a number. Sorted as LLVM reports undefined ones.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Key<'s> {
    Text(Cow<'s, [u8]>),
    Number(u32),
}

impl<'s> From<Name<'s>> for Key<'s> {
    #[inline]
    fn from(name: Name<'s>) -> Self {
        match name {
            Name::Bare(text) => Key::Text(Cow::Borrowed(text)),
            Name::Quoted(text) => Key::Text(unescape(text)),
            Name::Number(number) => Key::Number(number),
        }
    }
}

impl Key<'_> {
    /// Empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Key::Text(text) => text,
            Key::Number(_) => b"",
        }
    }
}

/// What the module's own tables of names do not know of a function's values, or of the globals.
#[derive(Default)]
pub(super) struct Scope<'s> {
    /// In rising order. Numbers may be skipped.
    numbered: Vec<(u32, Value)>,
    /// Used but not defined: the stand-in, and the first use.
    pub forward: FxHashMap<Key<'s>, (Value, At)>,
}

impl<'s> Scope<'s> {
    pub fn next_number(&self) -> u32 {
        self.numbered.last().map_or(0, |last| last.0.saturating_add(1))
    }

    #[inline(always)]
    fn numbered(&self, number: u32) -> Option<Value> {
        let unskipped = self.numbered.get(number as usize).filter(|entry| entry.0 == number);
        let search = || self.numbered.binary_search_by_key(&number, |entry| entry.0).ok();
        unskipped.or_else(|| Some(&self.numbered[search()?])).map(|entry| entry.1)
    }

    pub fn first_undefined(&self) -> Option<At> {
        self.forward.iter().min_by_key(|entry| entry.0).map(|(_, &(_, at))| at)
    }

    pub fn clear(&mut self) {
        self.numbered.clear();
    }

    /// Notes a definition, and returns what stood in for it.
    #[inline(always)]
    pub fn define(&mut self, key: &Key<'s>, value: Value) -> Option<(Value, At)> {
        if let Key::Number(number) = *key {
            self.numbered.push((number, value));
        }
        if self.forward.is_empty() { None } else { self.forward.remove(key) }
    }
}

impl<'s> Parser<'s> {
    /// The key for a new definition. With no name, or an empty one, it takes the next number.
    #[inline]
    pub(super) fn new_key(&self, name: Option<Name<'s>>, next: u32, at: At) -> Result<Key<'s>> {
        match name {
            None | Some(Name::Quoted([])) => Ok(Key::Number(next)),
            Some(Name::Number(number)) if number < next => Err(self.error_at(
                at,
                format!("expected the number {next} or a higher one, found {number}"),
            )),
            Some(name) => Ok(name.into()),
        }
    }

    pub(super) fn defined_global(&self, key: &Key<'s>) -> Option<Value> {
        match key {
            Key::Text(name) => self.module.find_global(name).map(Value::from),
            Key::Number(number) => self.globals.numbered(*number),
        }
    }

    /// The current token, `@name`, as a value of type `ty`.
    pub(super) fn global(&mut self, name: Name<'s>, ty: Type) -> Result<Value> {
        let (key, at) = (Key::from(name), self.at);
        self.require_type(self.module.is_ptr(ty), at, "a pointer type before a global", ty)?;
        let value = self.defined_global(&key).unwrap_or_else(|| {
            let stand_in = || (self.module.add_placeholder(ty), at);
            self.globals.forward.entry(key).or_insert_with(stand_in).0
        });
        self.take_reference(value, ty)
    }

    #[inline(always)]
    fn take_reference(&mut self, value: Value, ty: Type) -> Result<Value> {
        let found = self.module.ty(value);
        if found != ty {
            let name = self.spelling(self.at);
            let (found, wanted) = (self.type_text(found), self.type_text(ty));
            return Err(self
                .error(format!("`{name}` has the type `{found}`, but `{wanted}` is needed here")));
        }
        self.advance();
        Ok(value)
    }

    /// The current token, `%name`, as a value of type `ty`.
    #[inline]
    pub(super) fn local(&mut self, name: Name<'s>, ty: Type) -> Result<Value> {
        let value = self.find_local(name.into(), ty, self.at)?;
        self.take_reference(value, ty)
    }

    /// The value, or a stand-in of type `ty`. One that exists may have another type.
    #[inline]
    pub(super) fn find_local(&mut self, key: Key<'s>, ty: Type, at: At) -> Result<Value> {
        let Some(function) = self.function else {
            return Err(self.error_at(at, "a local value cannot be used outside a function"));
        };
        let known = match &key {
            Key::Text(name) => self.module.find_local(function, name),
            Key::Number(number) => self.locals.numbered(*number),
        };
        match known {
            Some(value) => Ok(value),
            None => self.forward_local(function, key, ty, at),
        }
    }

    fn forward_local(
        &mut self,
        function: Function,
        key: Key<'s>,
        ty: Type,
        at: At,
    ) -> Result<Value> {
        if let Some(&(value, _)) = self.locals.forward.get(&key) {
            return Ok(value);
        }
        self.require_type(self.module.is_first_class(ty), at, "a type that a value can have", ty)?;
        self.check_local_name(&key, at)?;
        let value = match ty {
            Type::LABEL => self.module.add_block(function, key.text(), None).into(),
            _ => self.module.add_placeholder(ty),
        };
        self.locals.forward.insert(key, (value, at));
        Ok(value)
    }

    #[inline]
    fn check_local_name(&self, key: &Key<'s>, at: At) -> Result<()> {
        self.require(key.text().len() <= MAX_LOCAL_NAME, at, "a local name has at most 1024 bytes")
    }

    /// Gives an instruction or a parameter its name or number, and the uses that waited for it.
    #[inline]
    pub(super) fn define_local(
        &mut self,
        name: Option<Name<'s>>,
        value: Value,
        at: At,
    ) -> Result<()> {
        let key = self.new_key(name, self.locals.next_number(), at)?;
        if let Some((stand_in, _)) = self.locals.define(&key, value) {
            let (used_as, ty) = (self.module.ty(stand_in), self.module.ty(value));
            self.require_same(used_as, ty, at, "to suit an earlier use, this value")?;
            self.module.replace_all_uses(stand_in, value);
        }
        if let Key::Text(text) = &key {
            self.check_local_name(&key, at)?;
            self.module.set_name(value, text);
            if self.module.name(value).len() != text.len() {
                return Err(self.defined_twice(at));
            }
        }
        Ok(())
    }

    /// Reads a label if there is one, and starts its block at the end of the function.
    pub(super) fn define_block(&mut self) -> Result<Block> {
        let at = self.at;
        let name = match self.token {
            Token::Label(name) => {
                self.advance();
                Some(name)
            }
            _ => None,
        };
        let key = self.new_key(name, self.locals.next_number(), at)?;
        let value = self.find_local(key.clone(), Type::LABEL, at)?;
        let block = value.as_block().filter(|_| self.locals.define(&key, value).is_some());
        let block = block.ok_or_else(|| self.defined_twice(at))?;
        self.module.move_block(block, None);
        self.module.set_block_origin(block, Origin::at(at));
        Ok(block)
    }

    #[cold]
    pub(super) fn defined_twice(&self, at: At) -> Box<super::ParseError> {
        let name = self.spelling(at);
        self.error_at(at, format!("`{}` is already defined", name.trim_end_matches(':')))
    }

    #[cold]
    pub(super) fn never_defined(&self, at: At) -> Box<super::ParseError> {
        self.error_at(at, format!("`{}` is used but never defined", self.spelling(at)))
    }
}
