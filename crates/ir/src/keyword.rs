//! Enumerations whose variants are spelt as keywords in the text.

macro_rules! keyword_enum {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $keyword:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            pub fn keyword(self) -> &'static str {
                const KEYWORDS: &[&str] = &[$($keyword,)*];
                KEYWORDS[self as usize]
            }

            pub fn from_keyword(word: &str) -> Option<$name> {
                match word {
                    $($keyword => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use keyword_enum;
