//! Rules for integer arithmetic and logic.

pub mod add;
pub mod conditions;
pub mod div;
pub mod logic;
pub mod mul;
pub mod shifts;
pub mod sub;

use wavepass_ir::BinOp;

/// `|` for `&`, and `&` for `|`.
pub fn dual(op: BinOp) -> BinOp {
    if op == BinOp::And { BinOp::Or } else { BinOp::And }
}
