//! Random functions, as text.

pub mod addresses;
pub mod branches;
pub mod calls;
pub mod kernels;
pub mod memory;
pub mod straight;
pub mod vary;

#[rustfmt::skip]
const SUMS: &[&str] = &["add", "add", "add nsw", "add nuw", "add nuw nsw", "sub", "sub nsw", "sub nuw"];
const PRODUCTS: &[&str] = &["mul", "mul nsw", "mul nuw"];
const SHIFTS: &[&str] = &["shl", "shl nsw", "shl nuw", "lshr", "lshr exact", "ashr", "ashr exact"];
const LOGIC: &[&str] = &["and", "and", "or", "or", "or disjoint", "xor", "xor"];
const DIVISIONS: &[&str] = &["udiv", "udiv exact", "sdiv", "sdiv exact", "urem", "srem"];
const PREDICATES: &[&str] =
    &["eq", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult"];

fn operation(rng: &mut fastrand::Rng) -> &'static str {
    crate::numbers::pick(&[SUMS, PRODUCTS, SHIFTS, LOGIC, DIVISIONS].concat(), rng)
}

fn fast_math(rng: &mut fastrand::Rng) -> String {
    let odds = [("nnan", 4), ("ninf", 4), ("nsz", 4), ("reassoc", 8), ("arcp", 12), ("fast", 16)];
    let flags = odds.into_iter().filter(|&(_, odds)| rng.u8(..odds) == 0).map(|(flag, _)| flag);
    flags.collect::<Vec<_>>().join(" ")
}
