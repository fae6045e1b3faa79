//! Differences of addresses.

use crate::instcombine::prelude::*;

/// `ptrtoint (gep p, i) - ptrtoint p` → `i * size`
#[rule]
pub fn subtract_addresses(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(ptrtoint(address @ gep(_, base, index)), ptrtoint(base))
            if c.ty(index) == c.ty(difference) =>
        {
            c.byte_offset(address).map(Replaced)
        }
    }
}
