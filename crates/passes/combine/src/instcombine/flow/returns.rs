//! Rules that use what a function promises of its result.

use wavepass_analysis::tracking::is_null_defined;
use wavepass_ir::{AttrKind, AttrPlace};

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_classes;

pub static RULES: Rules = rules! {
    return_non_null,
    demanded_classes::simplify_returned_classes,
};

/// `ret nonnull (p ? q : null)` → `ret q`
#[rule]
fn return_non_null(c: &mut Combiner, end: Value) -> Outcome {
    let result = *c.operands(end).first().filter(|&&result| c.is_ptr(c.ty(result)))?;
    let promises = c.attrs_at(c[c.function].attrs, AttrPlace::Return);
    let is_read = promises.has(AttrKind::Dereferenceable);
    (promises.has(AttrKind::NonNull)
        || (is_read && !is_null_defined(c, Some(c.function), c.ty(result))))
    .then_some(())?;
    let simpler = c.without_null(result, is_read)?;
    c.change(0, simpler)
}
