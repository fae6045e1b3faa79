//! Takes the vendor's prefix and the types off the name of a function.

/// The functions of C's library that are known under their own names.
#[rustfmt::skip]
const C: &[&str] = &[
    "printf", "vprintf", "puts", "putchar", "strcmp", "strlen", "memcmp", "abort", "abs", "__syncthreads",
    "__nvvm_reflect", "sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "fmin", "fmax", "fmod",
    "fma", "copysign", "ldexp", "sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow", "tanh",
];

pub struct Name {
    pub plain: String,
    pub is_signed: bool,
    /// What a mangled name says of its first parameter, unless that is a pointer.
    pub vector_len: Option<usize>,
}

impl Name {
    /// `None` if it is no known library's.
    pub fn of(symbol: &str) -> Option<Self> {
        let name =
            |plain: &str, is_signed| Self { plain: plain.to_owned(), is_signed, vector_len: None };
        if let Some(mangled) = symbol.strip_prefix("_Z") {
            return Self::demangled(mangled);
        } else if let Some(rest) = symbol.strip_prefix("__ocml_").or(symbol.strip_prefix("__ockl_"))
        {
            let is_type = |word: &str| word.ends_with(|it: char| it.is_ascii_digit());
            return Some(match rest.rsplit_once('_').filter(|&(_, last)| is_type(last)) {
                Some((plain, ty)) => name(plain, !ty.starts_with('u')),
                None => name(rest, true),
            });
        } else if let Some(rest) = symbol.strip_prefix("__nv_") {
            return Some(match rest.trim_start_matches("ll") {
                "umin" | "ullmin" => name("min", false),
                "umax" | "ullmax" => name("max", false),
                "umul24" => name("mul24", false),
                "umulhi" | "umul64hi" => name("mul_hi", false),
                "mulhi" | "mul64hi" => name("mul_hi", true),
                "popc" | "popcll" => name("popcount", true),
                "clzll" => name("clz", true),
                "isnand" => name("isnan", true),
                "isinfd" => name("isinf", true),
                "finitef" | "isfinited" => name("isfinite", true),
                plain @ ("min" | "max" | "abs" | "erf" | "modf") => name(plain, true),
                _ => name(
                    &rest.strip_suffix('f').unwrap_or(rest).replacen("fast_", "native_", 1),
                    true,
                ),
            });
        }
        let stems = [symbol, symbol.strip_suffix('f').unwrap_or(symbol)];
        stems.into_iter().find(|stem| C.contains(stem)).map(|plain| name(plain, true))
    }

    fn demangled(mangled: &str) -> Option<Self> {
        let (length, rest) = leading_number(mangled)?;
        let (plain, mut types) = rest.split_at_checked(length)?;
        let is_pointer = types.starts_with('P');
        // The address space and the qualifiers of what a pointer leads to.
        loop {
            types = types.trim_start_matches(['P', 'V', 'K']);
            let Some((length, rest)) = types.strip_prefix('U').and_then(leading_number) else {
                break;
            };
            types = rest.get(length..)?;
        }
        let (len, element) =
            types.strip_prefix("Dv").and_then(leading_number).unwrap_or((1, types));
        Some(Self {
            plain: plain.to_owned(),
            is_signed: !element.trim_start_matches('_').starts_with(['h', 't', 'j', 'm', 'y']),
            vector_len: (!is_pointer && !matches!(types, "" | "v")).then_some(len),
        })
    }
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest))
}
