//! Patterns over the expression that computes a value, and lists of the rules that use them.
//!
//! A pattern is written in Rust's syntax, as an arm of a [`rule`] or within [`find!`] or [`is!`]:
//!
//! ```text
//! find!(m, value, and(or(x, y), not(x)) if m.has_one_use(y) => (x, y))
//! ```
//!
//! Commutative operations and comparisons match either way round. A guard that fails leads to the
//! other order.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `_`, `x`, `&x` | anything; the same wherever the name stands; a variable from outside |
//! | `x @ p`, `p \| q` | `p`, under a name; either |
//! | `int(n)`, `float(k)` | a number or a splat with no poison lane, as an `ApInt` or an `ApFloat` |
//! | `0`, `1`, `-1`, `SIGN`, `0.0`, `-0.0`, `ANY_ZERO` | that number in every lane that is not poison |
//! | `lax_int(n)` | the same as `int`, but lanes may be poison |
//! | `WIDTH`, `TOP`, `LAX_TOP` | the width of its own type; one less; that, or poison in some lanes |
//! | `1.0`, `UNDEF`, `POISON` | that number or its splat; undef or poison in every lane; poison |
//! | `constant(p)`, `imm(p)`, `splat(p)` | any constant; one free of expressions; one number, with no poison lane |
//! | `once(p)`, `boolean(p)`, `nsw(p)` | `p` with one use; of type `i1` or a vector of it; with that flag |
//! | `add(p, q)`, `zext(p)`, `ult(p, q)`, `select(p, q, r)`, `fabs(p)` | that operation |
//! | `not(p)`, `neg(p)`, `ext(p)`, `shr(p, q)` | `p ^ -1`; `0 - p`; either extension or right shift |
//! | `sum(p, q)`, `land(p, q)`, `umax(p, q)` | `add` or `or disjoint`; `&&` or a maximum, also as a `select` |
//! | `nuw_sum(p, q)`, `nsw_sum(p, q)` | a `sum` that does not wrap in that way |
//! | `signext(p)`, `lanewise(p)` | `sext` or `zext nneg`; a `bitcast` that keeps the number of lanes |
//! | `maybe_zext(p)`, `maybe_sext(p)`, `maybe_trunc(p)` | `p` under that cast, if there is one |
//! | `extract(v, i)`, `insert(v, x, i)`, `freeze(p)`, `br(p)`, `switch(p)` | that instruction |
//!
//! The heads below start with a label. It can be named, and an opcode, a predicate or an intrinsic
//! can also be chosen, as in `binary(op @ (Add | Sub), x, y)`.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `binary(op, p, q)`, `commuted(op, p, q)` | as written; also the other way round if `op` commutes |
//! | `icmp(predicate, p, q)`, `compare(predicate, p, q)` | as written; also swapped |
//! | `fcmp(predicate, p, q)`, `cast(op, p)` | as written |
//! | `logical(op, p, q)` | `And` or `Or` of booleans, or the `select` that does the same |
//! | `call(intrinsic, p, q)`, `min_max(kind, p, q)` | an intrinsic, by its leading arguments |
//! | `gep(source, base, index)`, `gep(source, base, ..)` | one index; any number |
//! | `phi(inst)`, `load(access, pointer)`, `store(access, p, pointer)` | that instruction |
//! | `shuffle(mask, p, q)`, `extractvalue(path, p)`, `insertvalue(path, p, q)` | that instruction |

mod dispatch;
mod inspect;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod view;

pub use wavepass_rules::{emit, find, is, make, replace, rule};

pub use self::dispatch::{Filter, Index, Keys, Kinds, Rule, RuleList};
pub use self::inspect::{Inspect, MinMax};
pub use self::view::Subject;
