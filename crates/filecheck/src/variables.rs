//! The string and numeric variables of a run.

use rustc_hash::FxHashMap;

use crate::numeric::{Format, Numeric};
use crate::{eat, lossy, take_while};

#[derive(Default)]
pub(crate) struct Variables {
    kinds: FxHashMap<String, Kind>,
    values: FxHashMap<String, Value>,
}

/// What a name stands for, all through the check file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    Number(Format),
}

pub(crate) enum Value {
    Text(Vec<u8>),
    Number(i128),
}

impl Variables {
    /// Applies a `-D`: `NAME=text` or `#%x,NAME=expression`.
    pub fn define(&mut self, definition: &str) -> Result<(), String> {
        let (left, right) = definition.split_once('=').ok_or("expected NAME=VALUE")?;
        if let Some(left) = left.strip_prefix('#') {
            let numeric = Numeric::parse(format!("{left}:{right}").as_bytes(), None, self)?;
            let value = numeric.value(self)?.ok_or("expected an expression")?;
            self.set(&numeric.defines.unwrap_or_default(), Value::Number(value));
        } else {
            let name = whole_name(left.as_bytes())?;
            self.declare(&name, Kind::Text)?;
            self.set(&name, Value::Text(right.into()));
        }
        Ok(())
    }

    pub fn declare(&mut self, name: &str, kind: Kind) -> Result<(), String> {
        match self.kinds.insert(name.to_owned(), kind) {
            Some(old) if old != kind => {
                Err(format!("'{name}' is already a variable of another kind or format"))
            }
            _ => Ok(()),
        }
    }

    pub fn format_of(&self, name: &str) -> Format {
        match self.kinds.get(name) {
            Some(&Kind::Number(format)) => format,
            _ => Format::UNSIGNED,
        }
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.values.insert(name.to_owned(), value);
    }

    pub fn text(&self, name: &str) -> Result<&[u8], String> {
        match self.values.get(name) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(format!("the variable '{name}' is not defined")),
        }
    }

    pub fn number(&self, name: &str) -> Result<i128, String> {
        match self.values.get(name) {
            Some(&Value::Number(number)) => Ok(number),
            _ => Err(format!("the numeric variable '{name}' is not defined")),
        }
    }

    pub fn forget_locals(&mut self) {
        self.values.retain(|name, _| name.starts_with('$'));
    }
}

/// Takes a variable's name off the front of `rest`.
pub(crate) fn take_name(rest: &mut &[u8]) -> Option<String> {
    let mut after = *rest;
    let sigil = if eat(&mut after, "$") { "$" } else { "" };
    let word = take_while(&mut after, |&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (!word.first()?.is_ascii_digit()).then(|| {
        *rest = after;
        format!("{sigil}{}", lossy(word))
    })
}

pub(crate) fn whole_name(text: &[u8]) -> Result<String, String> {
    let mut rest = text;
    let name = take_name(&mut rest).filter(|_| rest.is_empty());
    name.ok_or_else(|| format!("'{}' is not the name of a variable", lossy(text)))
}
