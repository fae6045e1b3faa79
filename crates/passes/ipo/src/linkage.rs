//! When a global may be erased.

use rustc_hash::FxHashSet;
use wavepass_ir::{Function, Module, Use, Value};

/// The uses other than by constants that nothing needs.
pub fn live_uses(m: &Module, value: impl Into<Value>) -> impl Iterator<Item = Use> {
    m.uses(value)
        .filter(|&slot| m.user(slot).as_const().is_none() || m.is_constant_live(m.user(slot)))
}

/// Those of the `dead` functions whose comdat has nothing else in it, as it goes whole or not at all.
pub fn in_dead_comdats(m: &Module, mut dead: Vec<Function>) -> Vec<Function> {
    if !dead.is_empty() {
        let gone: FxHashSet<Value> = dead.iter().map(|&it| it.into()).collect();
        let live = m.globals().filter(|it| !gone.contains(&it.value()));
        let kept: FxHashSet<_> = live.map(|it| m.global(it).comdat).collect();
        dead.retain(|&it| !kept.contains(&m.global(it).comdat));
    }
    dead
}
