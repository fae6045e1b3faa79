//! The notation of `signatures.txt`.
//!
//! A line is the pattern of the result, then one for each parameter, then `.` if there may be more.
//! A pattern is a letter, its numbers, then any patterns inside it: `v4i32` is `<4 x i32>`.
//! In the upper-case ones, the first number is the index of an overloaded type.

use super::Intrinsic;
use super::tables::SIGNATURE_OF;
use crate::Type;

static SIGNATURES: &[u8] = include_bytes!("generated/signatures.txt");

pub(super) enum Pattern {
    Fixed(Type),
    Int(u32),
    Ptr(u32),
    SvCount,
    Vector {
        len: u32,
        scalable: bool,
        element: Box<Pattern>,
    },
    Struct(Vec<Pattern>),
    /// Where an overloaded type is chosen.
    Overload(usize, Class),
    /// A type that follows from an overloaded one.
    Derived(usize, Derivation),
    /// The inner pattern, with as many lanes as an overloaded type has, if it has any.
    LanesOf(usize, Box<Pattern>),
}

#[derive(Clone, Copy)]
pub(super) enum Class {
    Any,
    Int,
    Float,
    Vector,
    Ptr,
    /// A vector of pointers as long as another overloaded type.
    PtrsFor(usize),
}

#[derive(Clone, Copy)]
pub(super) enum Derivation {
    Same,
    Extended,
    Truncated,
    Lane,
    AsInts,
    /// Lanes are halved in width and doubled in number, so many times.
    Subdivided(u32),
    /// The number of lanes is divided by this.
    Shortened(u32),
}

pub(super) struct Signature {
    pub result: Pattern,
    pub params: Vec<Pattern>,
    pub variadic: bool,
}

impl Intrinsic {
    fn notation(self) -> &'static [u8] {
        let rest = &SIGNATURES[SIGNATURE_OF[self.index()].into()..];
        rest.split(|&byte| byte == b'\n').next().unwrap_or(rest)
    }

    /// Whether it has several forms, told apart by types at the end of the name.
    pub fn is_overloaded(self) -> bool {
        self.notation().iter().any(u8::is_ascii_uppercase)
    }

    /// Whether it returns several values, whatever its overloaded types.
    pub fn returns_struct(self) -> bool {
        self.notation().starts_with(b"r")
    }

    pub(super) fn signature(self) -> Signature {
        let mut reader = Reader(self.notation());
        let result = reader.pattern();
        let mut params = Vec::new();
        while !matches!(reader.0, b"" | b".") {
            params.push(reader.pattern());
        }
        Signature { result, params, variadic: !reader.0.is_empty() }
    }
}

struct Reader(&'static [u8]);

impl Reader {
    /// The next character, and the number after it or else 0.
    fn token(&mut self) -> (u8, u32) {
        let (letter, rest) = (self.0[0], &self.0[1..]);
        let digits;
        (digits, self.0) = rest.split_at(rest.iter().take_while(|c| c.is_ascii_digit()).count());
        (letter, digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')))
    }

    fn pattern(&mut self) -> Pattern {
        use Pattern::*;
        let (letter, number) = self.token();
        let index = number as usize;
        match letter {
            b'_' => Fixed(Type::VOID),
            b't' => Fixed(Type::TOKEN),
            b'm' => Fixed(Type::METADATA),
            b'h' => Fixed(Type::HALF),
            b'b' => Fixed(Type::BFLOAT),
            b'f' => Fixed(Type::FLOAT),
            b'd' => Fixed(Type::DOUBLE),
            b'q' => Fixed(Type::FP128),
            b'w' => Fixed(Type::PPC_FP128),
            b'x' => Fixed(Type::X86_AMX),
            b'c' => SvCount,
            b'i' => Int(number),
            b'p' => Ptr(number),
            b'v' | b's' => {
                Vector { len: number, scalable: letter == b's', element: self.pattern().into() }
            }
            b'r' => Struct((0..number).map(|_| self.pattern()).collect()),
            b'A' => Overload(index, Class::Any),
            b'I' => Overload(index, Class::Int),
            b'F' => Overload(index, Class::Float),
            b'V' => Overload(index, Class::Vector),
            b'P' => Overload(index, Class::Ptr),
            b'G' => Overload(index, Class::PtrsFor(self.token().1 as usize)),
            b'=' => Derived(index, Derivation::Same),
            b'E' => Derived(index, Derivation::Extended),
            b'T' => Derived(index, Derivation::Truncated),
            b'L' => Derived(index, Derivation::Lane),
            b'B' => Derived(index, Derivation::AsInts),
            b'S' => Derived(index, Derivation::Subdivided(self.token().1)),
            b'D' => Derived(index, Derivation::Shortened(self.token().1)),
            b'W' => LanesOf(index, self.pattern().into()),
            _ => unreachable!("the generator writes no other letter"),
        }
    }
}
