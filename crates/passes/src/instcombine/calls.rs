//! Rules for calls.

use wavepass_target::Subtarget;

use super::prelude::*;

pub fn visit(c: &mut Combiner, call: Value) -> Option<Value> {
    match c.called_intrinsic(call)? {
        Intrinsic::AMDGCN_WAVEFRONTSIZE => rules!(c, call; known_wave_size),
        _ => None,
    }
}

/// `wavefrontsize()` → `32` or `64`, once the processor or a feature says which
fn known_wave_size(c: &mut Combiner, call: Value) -> Option<Value> {
    let size = Subtarget::of(c, c.function).known_wave_size()?;
    Some(c.int(call, i64::from(size)))
}
