//! Patterns over the expression that computes a value, written as S-expressions.
//!
//! `find!(m, v, (and (or x y) (not x)))` gives `Some([x, y])`: the variables in order of first
//! mention. Commutative operations and comparisons match either way round.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `_`, `x`, `{value}` | anything; the same value wherever the letter stands; that value |
//! | `[c]` | an integer or a splat of one, which [`find_ints!`](crate::find_ints) returns |
//! | `0`, `1`, `ones`, `sign`, `undef` | those constants, poison lanes allowed; `sign` is the top bit |
//! | `fzero`, `pzero`, `nzero`, `fone` | ±0.0, +0.0, -0.0 and 1.0 |
//! | `(add p q)`, `(zext p)`, `(ult p q)`, `(select p q r)`, `(umax p q)` | that operation |
//! | `(not p)`, `(neg p)`, `(ext p)`, `(shr p q)` | `p ^ -1`; `0 - p`; either extension or right shift |
//! | `(sum p q)`, `(land p q)`, `(lor p q)` | `add` or `or disjoint`; `&&` and `\|\|`, as logic or `select` |
//! | `(call FABS p)` | an intrinsic, by its leading arguments |
//! | `(nsw p)`, `(once p)`, `(imm p)` | `p` with that flag; with one use; as a constant free of expressions |
//! | `(as x p)`, `(either p q)` | both patterns; one of two that name the same variables |
//!
//! Patterns are data for one small matcher, which keeps hundreds of rules cheap in code size.

mod inspect;
mod matcher;

pub use self::inspect::{Inspect, MinMax};
#[doc(hidden)]
pub use self::matcher::{Pattern, Shape, ir, search};

/// The values of a pattern's variables, if it matches.
#[macro_export]
macro_rules! find {
    ($m:expr, $value:expr, $pattern:tt) => {
        $crate::find_ints!($m, $value, $pattern).map(|(values, _)| values)
    };
}

/// The values of a pattern's variables and then its `[c]` integers, if it matches.
#[macro_export]
macro_rules! find_ints {
    ($m:expr, $value:expr, $pattern:tt) => {
        $crate::pattern::search(&$m, $value.into(), &$crate::pattern!($pattern)).map(|found| {
            const CENSUS: (u32, usize) = $crate::census!($pattern);
            (found.values::<{ CENSUS.0.count_ones() as usize }>(), found.ints::<{ CENSUS.1 }>(&$m))
        })
    };
}

/// Whether a pattern matches.
#[macro_export]
macro_rules! is {
    ($m:expr, $value:expr, $pattern:tt) => {
        $crate::pattern::search(&$m, $value.into(), &$crate::pattern!($pattern)).is_some()
    };
}

/// The set of a pattern's variables and the number of its integers, so that the compiler checks
/// what a match is taken apart into.
#[doc(hidden)]
#[macro_export]
macro_rules! census {
    ([$int:ident]) => { (0, 1) };
    ($word:ident) => { (match stringify!($word).as_bytes() { [c] => 1 << (*c - b'a'), _ => 0 }, 0) };
    ((either $first:tt $second:tt)) => { $crate::census!($first) };
    (($head:tt $($part:tt)*)) => {{
        let parts: &[(u32, usize)] = &[$($crate::census!($part)),*];
        $crate::pattern::Pattern::total(parts)
    }};
    ($other:tt) => { (0, 0) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! pattern {
    (@node $shape:ident $(($($detail:tt)*))?, $($part:tt)*) => {
        $crate::pattern::Pattern::Node(
            $crate::pattern::Shape::$shape $(($crate::pattern::ir::$($detail)*))?,
            &[$($crate::pattern!($part)),*],
        )
    };
    (_) => { $crate::pattern!(@node Any,) };
    (0) => { $crate::pattern!(@node Zero,) };
    (1) => { $crate::pattern!(@node One,) };
    (ones) => { $crate::pattern!(@node Ones,) };
    (sign) => { $crate::pattern!(@node Sign,) };
    (undef) => { $crate::pattern!(@node Undef,) };
    (fzero) => { $crate::pattern!(@node FloatZero,) };
    (pzero) => { $crate::pattern!(@node PositiveZero,) };
    (nzero) => { $crate::pattern!(@node NegativeZero,) };
    (fone) => { $crate::pattern!(@node FloatOne,) };
    ($letter:ident) => { const { $crate::pattern::Pattern::variable(stringify!($letter)) } };
    ([$int:ident]) => { $crate::pattern::Pattern::Int };
    ({$value:expr}) => { $crate::pattern::Pattern::Is($value) };
    ((not $p:tt)) => { $crate::pattern!((xor $p ones)) };
    ((neg $p:tt)) => { $crate::pattern!((sub 0 $p)) };
    ((either $p:tt $q:tt)) => {
        $crate::pattern::Pattern::Either(&[$crate::pattern!($p), $crate::pattern!($q)])
    };
    ((call $name:ident $($p:tt)*)) => { $crate::pattern!(@node Call(Intrinsic::$name), $($p)*) };
    ((as $p:tt $q:tt)) => { $crate::pattern!(@node Both, $p $q) };
    (($head:ident $($p:tt)*)) => {
        $crate::pattern::Pattern::Node($crate::pattern::Shape::$head, &[$($crate::pattern!($p)),*])
    };
}
