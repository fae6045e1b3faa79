//! OpenCL's math functions: their mangled names and their types.

use wavepass_ir::{
    AttrKind, AttrSet, Attribute, FloatKind, Function, Inst, MemoryEffects, Module, Type,
};

/// One overload of a function.
#[derive(Clone, Copy)]
pub(super) struct Builtin {
    /// `native_`, `half_` or nothing.
    pub prefix: &'static str,
    pub name: &'static str,
    pub real: Real,
    /// The address space of the pointer that `sincos` takes.
    pub space: u32,
}

/// The floating-point type that a function is overloaded on.
#[derive(Clone, Copy)]
pub(super) struct Real {
    pub kind: FloatKind,
    pub lanes: Option<u32>,
}

/// What follows the first parameter, which always has the result's type.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Reals(usize),
    Int,
    Pointer,
}

#[rustfmt::skip]
const NAMES: &[(Rest, &[&str])] = &[
    (Rest::Reals(1), &["copysign", "divide", "fmax", "fmin", "pow", "powr"]),
    (Rest::Reals(2), &["fma", "mad"]),
    (Rest::Int, &["ldexp", "pown", "rootn"]),
    (Rest::Pointer, &["sincos"]),
    (Rest::Reals(0), &[
        "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atanh", "atanpi", "cbrt",
        "ceil", "cos", "cosh", "cospi", "erf", "erfc", "exp", "exp10", "exp2", "expm1", "fabs",
        "floor", "log", "log10", "log2", "recip", "rint", "round", "rsqrt", "sin", "sinh", "sinpi",
        "sqrt", "tan", "tanh", "tanpi", "tgamma", "trunc",
    ]),
];

const LETTERS: [(FloatKind, &str); 3] =
    [(FloatKind::Float, "f"), (FloatKind::Double, "d"), (FloatKind::Half, "Dh")];

fn find(name: &str) -> Option<(Rest, &'static str)> {
    NAMES.iter().find_map(|&(rest, names)| Some((rest, *names.iter().find(|&&it| it == name)?)))
}

/// Takes a decimal number off the front of `text`.
fn take_number(text: &mut &str) -> Option<u32> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    text.split_at_checked(digits).and_then(|(number, rest)| {
        *text = rest;
        number.parse().ok()
    })
}

impl Real {
    fn take(text: &mut &str) -> Option<Real> {
        let mut lanes = None;
        if let Some(rest) = text.strip_prefix("Dv") {
            *text = rest;
            lanes = Some(take_number(text).filter(|len| matches!(len, 2 | 3 | 4 | 8 | 16))?);
            *text = text.strip_prefix('_')?;
        }
        let (kind, letters) = LETTERS.into_iter().find(|(_, letters)| text.starts_with(letters))?;
        *text = &text[letters.len()..];
        Some(Real { kind, lanes })
    }

    pub fn ty(self, m: &Module) -> Type {
        self.lanes.map_or(self.kind.into(), |len| m.vector_type(self.kind.into(), len))
    }

    fn mangle(self, letters: &str) -> String {
        self.lanes.map_or_else(|| letters.to_owned(), |len| format!("Dv{len}_{letters}"))
    }
}

impl Builtin {
    /// What `call` calls, if that has the name and the type of a built-in function.
    pub fn called_by(m: &Module, call: Inst) -> Option<Builtin> {
        let callee = m.called_function(call)?;
        Builtin::demangle(m.name(callee)).filter(|builtin| builtin.accepts(m, m[callee].ty))
    }

    fn demangle(symbol: &[u8]) -> Option<Builtin> {
        let mut text = std::str::from_utf8(symbol.strip_prefix(b"_Z")?).ok()?;
        let length = take_number(&mut text)?;
        let (full_name, mut params) = text.split_at_checked(length as usize)?;
        let prefix = ["native_", "half_", ""].into_iter().find(|it| full_name.starts_with(it))?;
        let (rest, name) = find(&full_name[prefix.len()..])?;
        let (real, mut space) = (Real::take(&mut params)?, 0);
        if rest == Rest::Pointer {
            let pointee = params.strip_prefix('P')?.trim_start_matches(['K', 'V']);
            if let Some(number) = pointee.strip_prefix("U3AS") {
                space = number.chars().next()?.to_digit(10)?;
            }
        }
        Some(Builtin { prefix, name, real, space })
    }

    pub fn mangle(self) -> String {
        let Builtin { prefix, name, real, space } = self;
        let letters = LETTERS.iter().find(|(kind, _)| *kind == real.kind).map_or("", |it| it.1);
        let again = if real.lanes.is_some() { "S_" } else { letters };
        let rest = match self.rest() {
            Rest::Reals(count) => again.repeat(count),
            Rest::Int => real.mangle("i"),
            Rest::Pointer => format!("PU3AS{space}{again}"),
        };
        format!("_Z{}{prefix}{name}{}{rest}", prefix.len() + name.len(), real.mangle(letters))
    }

    /// The function `name` for the same type.
    pub fn sibling(self, name: &'static str) -> Builtin {
        Builtin { name, ..self }
    }

    fn rest(self) -> Rest {
        find(self.name).map_or(Rest::Reals(0), |(rest, _)| rest)
    }

    fn ty(self, m: &Module) -> Type {
        let real = self.real.ty(m);
        match self.rest() {
            Rest::Reals(count) => m.function_type(real, &[real; 3][..=count], false),
            Rest::Int => m.function_type(real, &[real, m.with_scalar_type(real, Type::I32)], false),
            Rest::Pointer => m.function_type(real, &[real, m.ptr_type(self.space)], false),
        }
    }

    /// Whether `ty` is this function's type, give or take a scalar that stands for a whole vector.
    fn accepts(self, m: &Module, ty: Type) -> bool {
        let (own, given) = (m.signature(self.ty(m)), m.signature(ty));
        let may_splat = |index| matches!((self.name, index), ("fmin" | "fmax", _) | ("ldexp", 1));
        let fits = |(index, (&own, &given))| {
            own == given || may_splat(index) && m.scalar_type(own) == given
        };
        (own.result, own.params.len(), false) == (given.result, given.params.len(), given.variadic)
            && own.params.iter().zip(&given.params).enumerate().all(fits)
    }

    /// The function, if a call to it would link: because the module defines it, or because the
    /// library is still to come. In that case, merely asking declares it.
    pub fn resolve(self, m: &mut Module, is_prelink: bool) -> Option<Function> {
        let (name, ty) = (self.mangle(), self.ty(m));
        if let Some(global) = m.find_global(&name) {
            let is_usable = |&function: &Function| {
                m[function].ty == ty
                    && (is_prelink || m.has_body(function))
                    && !m.function_has_attr(function, AttrKind::NoBuiltin)
            };
            return global.value().as_function().filter(is_usable);
        }
        let function = is_prelink.then(|| m.add_function(&name, ty))?;
        if self.rest() != Rest::Pointer {
            let attrs =
                m.attr_set([AttrKind::NoUnwind.into(), Attribute::memory(MemoryEffects::READ)]);
            m[function].attrs = m.attr_list(attrs, AttrSet::EMPTY, &[]);
        }
        Some(function)
    }
}
