//! Rules that take vectors and aggregates apart, or put them together.

pub mod aggregates;
mod blends;
pub mod extract;
mod gather;
mod hoisted;
pub mod insert;
mod masks;
pub mod rebuilt;
pub mod shuffle;
mod subvectors;

use crate::instcombine::prelude::*;

/// How far a chain of operations on one vector is followed.
const MAX_CHAIN: u32 = 256;

/// `v[i32 1]` → `v[i64 1]`
#[rule]
pub fn widen_index(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extract(_, index @ int(lane)) | insert(_, _, index @ int(lane))
            if c.ty(index) != Type::I64 =>
        {
            let wide = c.const_u64(Type::I64, lane.to_u64()?);
            c.change(c.operands(value).len() - 1, wide)
        }
    }
}

/// The number of a lane that `vector` has.
fn lane_of(m: &Module, vector: Value, index: &ApInt) -> Option<u32> {
    index.to_u32().filter(|&lane| Some(lane) < m.fixed_lanes(m.ty(vector)))
}

/// The vector, the scalar and the constant lane.
fn as_insertion(m: &Module, value: Value) -> Option<(Value, Value, u32)> {
    find!(m, value, insert(vector, x, int(index)) => (vector, x, lane_of(m, vector, &index)?))
}

/// Whether the chain of insertions goes on after `insert`.
fn is_inner_link(m: &Module, insert: Value) -> bool {
    m.sole_use(insert).is_some_and(|slot| is!(m, m.user(slot), insert(_, _, _)))
}
